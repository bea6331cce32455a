//! A simulated server that acknowledges every command after a fixed time.

use std::time::{Duration, Instant};

use crate::client::tests::info;
use crate::protocol::{Acknowledgement, Request, Secrets};

pub struct Server {
    pub lag: Duration,
    /// What has been sent, with each command reduced to its count, if any, and its text.
    pub received: Vec<String>,
    pub answers: Vec<(Instant, Vec<u8>)>,
}

impl Server {
    pub fn new() -> Self {
        Self { lag: Duration::from_millis(20), received: Vec::new(), answers: Vec::new() }
    }

    pub fn handle_request(&mut self, request: Request, now: Instant) {
        match request {
            Request::Info(subject) => self.answers.extend(info(&subject).map(|it| (now, it))),
            Request::Command { serial, count, text } => {
                if text.as_str() == "mapinfo" {
                    let answers = ["Old (Mill) (/mill) in The Marches", "Drawn by nobody."];
                    let packets = answers.map(|it| format!("drawextinfo 0 10 0 {it}").into_bytes());
                    self.answers.extend(packets.map(|packet| (now + self.lag, packet)));
                }
                let done = Acknowledgement { serial, action_time: Duration::ZERO };
                self.answers.push((now + self.lag, done.encode()));
                self.received.push(if count == 0 {
                    text.to_string()
                } else {
                    format!("{count} {text}")
                });
            }
            other => {
                self.received.push(String::from_utf8_lossy(&other.encode(Secrets::Send)).into())
            }
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.answers.iter().map(|&(due, _)| due).min()
    }

    pub fn poll_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.answers.extract_if(.., |(due, _)| *due <= now).next().map(|(_, packet)| packet)
    }
}
