//! A simulated server that acknowledges every command after a set time.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use super::Land;
use crate::client::tests::info;
use crate::protocol::face::FaceId;
use crate::protocol::{Acknowledgement, Direction, Request, Secrets};

pub struct Server {
    pub lag: Duration,
    /// What acknowledgements say that a step takes, and what it really does. Requests wait meanwhile.
    pub action_time: Duration,
    pub step_time: Duration,
    pub sends_ticks: bool,
    unread: VecDeque<Request>,
    rested_at: Option<Instant>,
    /// What has been sent but for `mapinfo`, with each command reduced to its count, if any, and its text.
    pub received: Vec<String>,
    /// The first line of the answer to `mapinfo`, and how often it has been asked for.
    pub map: String,
    pub map_queries: usize,
    /// What `examine` says of each tag, and the tags that the client has asked about by itself.
    pub descriptions: HashMap<u32, String>,
    pub examined: Vec<u32>,
    /// What commands print, as the topic and text of each message.
    pub prints: Vec<(&'static str, &'static str)>,
    /// Whether `use_skill` starts a repeat, and the skill that is being repeated.
    pub repeats_skills: bool,
    pub repeated_skill: Option<String>,
    pub land: Option<Land>,
    pub pictures_asked: VecDeque<FaceId>,
    pub answers: Vec<(Instant, Vec<u8>)>,
}

impl Server {
    pub fn new() -> Self {
        Self {
            lag: Duration::from_millis(20),
            action_time: Duration::ZERO,
            step_time: Duration::ZERO,
            sends_ticks: false,
            unread: VecDeque::new(),
            rested_at: None,
            received: Vec::new(),
            map: "Old (Mill) (/mill) in The Marches".into(),
            map_queries: 0,
            descriptions: HashMap::new(),
            examined: Vec::new(),
            prints: Vec::new(),
            repeats_skills: false,
            repeated_skill: None,
            land: None,
            pictures_asked: VecDeque::new(),
            answers: Vec::new(),
        }
    }

    pub fn handle_request(&mut self, request: Request, now: Instant) {
        self.unread.push_back(request);
        self.read(now);
    }

    fn read(&mut self, now: Instant) {
        while self.rested_at.is_none_or(|at| at <= now)
            && let Some(request) = self.unread.pop_front()
        {
            self.carry_out(request, now);
        }
    }

    /// When a packet that is sent now arrives. A paced server's packets never overtake each other.
    fn arrival(&self, now: Instant) -> Instant {
        let last = self.answers.last().filter(|_| !self.step_time.is_zero());
        last.map_or(now + self.lag, |&(last, _)| last.max(now + self.lag))
    }

    pub fn says(&mut self, packets: Vec<Vec<u8>>, now: Instant) {
        let due = self.arrival(now);
        self.answers.extend(packets.into_iter().map(|packet| (due, packet)));
    }

    fn carry_out(&mut self, request: Request, now: Instant) {
        let due = self.arrival(now);
        let (before, after) = self.land.as_mut().map(|it| it.answer(&request)).unwrap_or_default();
        if let Some(Land { here: (path, _), .. }) = self.land {
            self.map = format!("{} ({path}) in The Marches", path.rsplit('/').next().unwrap());
        }
        self.answers.extend(before.into_iter().map(|packet| (due, packet)));
        self.restart_repeat(&request, due);
        if let Request::Picture(face) = request {
            self.pictures_asked.push_back(face);
        }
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
                let printed = self.prints.iter().filter(|(command, _)| *command == text.as_str());
                self.answers
                    .extend(printed.map(|(_, it)| (due, format!("drawextinfo 0 {it}").into())));
                if Direction::ALL.iter().any(|way| way.name() == text.as_str()) {
                    self.rested_at = Some(now + self.step_time);
                }
                let done = Acknowledgement { serial, action_time: self.action_time };
                self.answers.push((due, done.encode()));
            }
            Request::Ticks(wanted) if !self.step_time.is_zero() => self.sends_ticks = wanted,
            Request::Echo if !self.step_time.is_zero() => {}
            Request::Echo if self.land.is_none() => {
                self.answers.push((due, request.encode(Secrets::Send)))
            }
            Request::HiddenExamine(tag) => {
                let lines = self.descriptions.get(&tag.0).into_iter().flat_map(|it| it.lines());
                let packets = lines.map(|line| format!("drawextinfo 0 10 14 {line}").into_bytes());
                self.answers.extend(packets.map(|packet| (due, packet)));
                self.examined.push(tag.0);
            }
            other => {
                self.received.push(String::from_utf8_lossy(&other.encode(Secrets::Send)).into())
            }
        }
        self.answers.extend(after.into_iter().map(|packet| (due, packet)));
    }

    fn restart_repeat(&mut self, request: &Request, due: Instant) {
        let skill = match request {
            Request::Info(_) | Request::Echo | Request::Ticks(_) => return,
            Request::Command { text, .. } if self.repeats_skills => text.strip_prefix("use_skill "),
            _ => None,
        };
        let stopped = std::mem::replace(&mut self.repeated_skill, skill.map(Into::into));
        for (verb, skill) in [("stop", stopped.as_deref()), ("start", skill)] {
            let message = skill.map(|it| format!("drawextinfo 0 10 8 You {verb} {it}."));
            self.answers.extend(message.map(|it| (due, it.into())));
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let read = self.rested_at.filter(|_| !self.unread.is_empty());
        self.answers.iter().map(|&(due, _)| due).chain(read).min()
    }

    pub fn poll_packet(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.read(now);
        self.answers.extract_if(.., |(due, _)| *due <= now).next().map(|(_, packet)| packet)
    }
}
