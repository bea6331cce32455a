//! A simulated server that acknowledges every command after a fixed time.

use std::time::{Duration, Instant};

use super::Land;
use crate::client::tests::info;
use crate::protocol::{Acknowledgement, Request, Secrets};

pub struct Server {
    pub lag: Duration,
    /// What has been sent but for `mapinfo`, with each command reduced to its count, if any, and its text.
    pub received: Vec<String>,
    /// The first line of the answer to `mapinfo`, and how often it has been asked for.
    pub map: String,
    pub map_queries: usize,
    pub land: Option<Land>,
    pub answers: Vec<(Instant, Vec<u8>)>,
}

impl Server {
    pub fn new() -> Self {
        Self {
            lag: Duration::from_millis(20),
            received: Vec::new(),
            map: "Old (Mill) (/mill) in The Marches".into(),
            map_queries: 0,
            land: None,
            answers: Vec::new(),
        }
    }

    pub fn handle_request(&mut self, request: Request, now: Instant) {
        let due = now + self.lag;
        let (before, after) = self.land.as_mut().map(|it| it.answer(&request)).unwrap_or_default();
        if let Some(Land { here: (path, _), .. }) = self.land {
            self.map = format!("{} ({path}) in The Marches", path.rsplit('/').next().unwrap());
        }
        self.answers.extend(before.into_iter().map(|packet| (due, packet)));
        match request {
            Request::Info(subject) => self.answers.extend(info(&subject).map(|it| (now, it))),
            Request::Command { serial, count, text } => {
                if text.as_str() == "mapinfo" {
                    let answers = [&self.map, "Drawn by nobody."];
                    let packets = answers.map(|it| format!("drawextinfo 0 10 0 {it}").into_bytes());
                    self.answers.extend(packets.map(|packet| (due, packet)));
                    self.map_queries += 1;
                } else if count == 0 {
                    self.received.push(text.to_string());
                } else {
                    self.received.push(format!("{count} {text}"));
                }
                let done = Acknowledgement { serial, action_time: Duration::ZERO };
                self.answers.push((due, done.encode()));
            }
            other => {
                self.received.push(String::from_utf8_lossy(&other.encode(Secrets::Send)).into())
            }
        }
        self.answers.extend(after.into_iter().map(|packet| (due, packet)));
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.answers.iter().map(|&(due, _)| due).min()
    }

    pub fn poll_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.answers.extract_if(.., |(due, _)| *due <= now).next().map(|(_, packet)| packet)
    }
}
