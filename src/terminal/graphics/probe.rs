//! Finds out whether the terminal draws pictures for placeholders.
//!
//! The protocol has no query for that, and some terminals know its other commands only. So the terminal
//! is asked for its name first. That also keeps graphics commands from one that would print them.

use std::time::{Duration, Instant};

use crate::terminal::modes::through_tmux;

const ASK_NAME: &[u8] = b"\x1b[>q";
const ASK_GRAPHICS: &[u8] = b"\x1b_Gi=1,s=1,v=1,a=q,f=24;AAAA\x1b\\";
const TIMEOUT: Duration = Duration::from_secs(4);

/// The first kitty with placeholders.
const MIN_KITTY: [u32; 2] = [0, 28];

const CANNOT: &str = "this terminal cannot draw them. kitty 0.28 or later can, and so can Ghostty";
const REFUSES: &str = "this terminal has them switched off";
const SILENT: &str = "this terminal did not say that it can draw them. kitty and Ghostty can";
const SILENT_IN_TMUX: &str =
    "no answer came through tmux. It needs `set -g allow-passthrough on`, in kitty or Ghostty";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerminalName {
    Kitty,
    Ghostty,
    Tmux,
    Other,
}

impl TerminalName {
    /// Reads an answer such as `kitty(0.41.1)`.
    pub fn parse(answer: &str) -> Self {
        let (name, version) = answer.split_once([' ', '(']).unwrap_or((answer, ""));
        let version = version.split('.').map_while(|number| number.parse::<u32>().ok());
        match name {
            "kitty" if version.ge(MIN_KITTY) => Self::Kitty,
            "ghostty" => Self::Ghostty,
            "tmux" => Self::Tmux,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
pub struct Probe {
    /// `None` while it is unknown. An error says why there can be no pictures.
    pub verdict: Option<Result<(), &'static str>>,
    pub name: Option<TerminalName>,
    has_asked: bool,
    is_in_tmux: bool,
    deadline: Option<Instant>,
}

impl Probe {
    pub fn begin(&mut self, now: Instant, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.has_asked, true) {
            self.ask(ASK_NAME, now, out);
        }
    }

    fn ask(&mut self, question: &[u8], now: Instant, out: &mut Vec<u8>) {
        self.deadline = Some(now + TIMEOUT);
        self.pass(question, out);
    }

    /// Appends a sequence for the terminal itself.
    pub fn pass(&self, sequence: &[u8], out: &mut Vec<u8>) {
        match self.is_in_tmux {
            true => out.extend(through_tmux(sequence)),
            false => out.extend(sequence),
        }
    }

    /// An answer counts even after the deadline, since the link may only have been slow.
    pub fn handle_name(&mut self, name: TerminalName, now: Instant, out: &mut Vec<u8>) {
        match name {
            _ if !self.has_asked || self.name.is_some() => {}
            TerminalName::Tmux if !self.is_in_tmux => {
                self.is_in_tmux = true;
                self.ask(ASK_NAME, now, out);
            }
            TerminalName::Kitty | TerminalName::Ghostty => {
                self.name = Some(name);
                self.ask(ASK_GRAPHICS, now, out);
            }
            _ => (self.verdict, self.deadline) = (Some(Err(CANNOT)), None),
        }
    }

    pub fn handle_graphics(&mut self, is_ok: bool) {
        if self.name.is_some() {
            (self.verdict, self.deadline) = (Some(if is_ok { Ok(()) } else { Err(REFUSES) }), None);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        if self.deadline.take_if(|at| *at <= now).is_some() {
            self.verdict = Some(Err(if self.is_in_tmux { SILENT_IN_TMUX } else { SILENT }));
        }
    }
}
