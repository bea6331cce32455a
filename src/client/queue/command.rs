//! What can wait in the command queue.

use crate::protocol::{Act, Direction, Request};
use crate::text::Text;

/// Running or firing, which the server keeps doing until it is told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latch {
    Run,
    Fire,
}

impl Latch {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Fire => "fire",
        }
    }
}

/// A list that the server prints, and the client asks for on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Report {
    #[strum(serialize = "who")]
    Players,
    #[strum(serialize = "party list")]
    Parties,
    #[strum(serialize = "party who")]
    Members,
}

impl Report {
    /// What it takes to list the parties.
    pub const OF_PARTIES: [Self; 2] = [Self::Members, Self::Parties];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Step(Direction),
    Start(Latch, Direction),
    /// The queue never drops a stop, and sends it even when the window is full.
    Stop(Latch),
    /// The client's own `mapinfo`, which neither the player nor a script hears of.
    MapInfo,
    /// As hidden as `MapInfo`.
    Report(Report),
    /// A command as the player or a script wrote it, with a number of items (0 means all).
    Text(Text, u32),
    Act(Act),
    /// A whole packet. The server acknowledges neither this nor an `Act`.
    Raw(Vec<u8>),
}

impl Command {
    pub fn parse(text: Text, count: u32) -> Self {
        let is_named = |direction: &Direction| count == 0 && direction.name() == text.as_str();
        Direction::ALL.into_iter().find(is_named).map_or(Self::Text(text, count), Self::Step)
    }

    pub fn request(&self, serial: u16) -> Request {
        let (text, count) = match self {
            Self::Act(act) => return Request::Act(*act),
            Self::Raw(packet) => return Request::Raw(packet.clone()),
            Self::Text(text, count) => (text.clone(), *count),
            Self::Step(direction) => (direction.name().into(), 0),
            Self::Start(latch, way) => (format!("{} {}", latch.name(), way.number()).into(), 0),
            Self::Stop(latch) => (format!("{}_stop", latch.name()).into(), 0),
            Self::MapInfo => ("mapinfo".into(), 0),
            Self::Report(report) => (<&str>::from(report).into(), 0),
        };
        Request::Command { serial, count, text }
    }

    pub fn step(&self) -> Option<Direction> {
        if let Self::Step(direction) = self { Some(*direction) } else { None }
    }

    /// Whether it is a query of the client's own, which takes no game time.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::MapInfo | Self::Report(_))
    }

    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Stop(_))
    }

    /// Whether the command makes sense only where the player last saw the character.
    pub fn is_move(&self) -> bool {
        let mut moves =
            Direction::ALL.into_iter().map(Direction::name).chain(["run", "fire", "stay"]);
        matches!(self, Self::Step(_) | Self::Start(..))
            || moves.any(|name| self.first_word().eq_ignore_ascii_case(name))
    }

    /// `Some(true)` if the command starts `latch`, and `Some(false)` if it stops it.
    pub(super) fn sets(&self, latch: Latch) -> Option<bool> {
        match (self, self.first_word().strip_prefix(latch.name())) {
            (Self::Start(started, _), _) if *started == latch => Some(true),
            (_, Some(suffix @ ("" | "_stop"))) => Some(suffix.is_empty()),
            _ => None,
        }
    }

    pub fn first_word(&self) -> &str {
        let Self::Text(text, _) = self else { return "" };
        text.split_whitespace().next().unwrap_or_default()
    }
}

impl From<&str> for Command {
    fn from(text: &str) -> Self {
        Self::parse(text.into(), 0)
    }
}
