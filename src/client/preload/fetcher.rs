//! Asks the server for files, and finds out which ones it will never send.
//!
//! The server says nothing about a file that it lacks. But it answers in order, so any answer
//! proves that the unanswered requests before it are void.

use std::collections::VecDeque;
use std::fmt;
use std::time::Instant;

use crate::client::ANSWER_TIMEOUT;
use crate::protocol::Request;
use crate::protocol::face::FaceId;
use crate::text::Text;

/// Few pictures are requested at once, because the next move queues behind them.
const MAX_PICTURES_IN_FLIGHT: usize = 4;

/// Room for a picture of each face that a server can number.
const MAX_WANTED: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// The subject of a `requestinfo`.
    Info(Text),
    Picture(FaceId),
}

impl fmt::Display for File {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Info(subject) => write!(formatter, "`{subject}`"),
            Self::Picture(face) => write!(formatter, "picture {}", face.0),
        }
    }
}

#[derive(Debug, Default)]
pub struct Fetcher {
    wanted: VecDeque<File>,
    asked: VecDeque<File>,
    /// How many files have come, or have turned out to be absent.
    pub settled: usize,
    /// When the unanswered requests time out.
    pub deadline: Option<Instant>,
}

impl Fetcher {
    pub fn want(&mut self, file: File) {
        if self.wanted.len() < MAX_WANTED {
            self.wanted.push_back(file);
        }
    }

    pub fn outstanding(&self) -> usize {
        self.wanted.len() + self.asked.len()
    }

    pub fn is_waiting(&self) -> bool {
        !self.asked.is_empty()
    }

    /// `spare` gives a picture to ask for when no other file is wanted.
    pub fn poll_request(
        &mut self,
        now: Instant,
        spare: impl FnOnce() -> Option<FaceId>,
    ) -> Option<Request> {
        let has_room = self.asked.len() < MAX_PICTURES_IN_FLIGHT;
        let file = self.wanted.pop_front_if(|file| has_room || matches!(file, File::Info(_)));
        let file = file.or_else(|| has_room.then(spare)?.map(File::Picture))?;
        self.asked.push_back(file.clone());
        self.deadline.get_or_insert(now + ANSWER_TIMEOUT);
        Some(match file {
            File::Info(subject) => Request::Info(subject),
            File::Picture(face) => Request::Picture(face),
        })
    }

    /// Returns the files that the server skipped, or `None` if `file` was not asked for.
    pub fn handle_answer(&mut self, file: &File, now: Instant) -> Option<Vec<File>> {
        let index = self.asked.iter().position(|asked| asked == file)?;
        self.settled += index + 1;
        let skipped = self.asked.drain(..=index).take(index).collect();
        self.deadline = (!self.asked.is_empty()).then(|| now + ANSWER_TIMEOUT);
        Some(skipped)
    }

    pub fn handle_delay(&mut self, now: Instant) {
        self.deadline = self.deadline.map(|_| now + ANSWER_TIMEOUT);
    }

    /// Returns the files that have timed out.
    pub fn handle_timeout(&mut self, now: Instant) -> Vec<File> {
        let is_due = self.deadline.take_if(|deadline| *deadline <= now).is_some();
        if is_due { self.asked.drain(..).collect() } else { Vec::new() }
    }
}
