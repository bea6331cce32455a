//! What a front end asks of the world outside it.

use crate::game::profile::{Change, Owner};
use crate::protocol::Address;
use crate::storage::{KeyTask, Setting};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Exit,
    /// Exit, with this error.
    Fail(String),
    Connect(Address),
    Disconnect,
    StartPrivateWorld,
    FetchServerList,
    Remember(Change),
    /// With no owner, there are no layers of a server or a character.
    Keys(Option<Owner>, KeyTask),
    /// Keys of `config.toml`, and their values.
    SaveSettings(Vec<(&'static str, Setting)>),
    LogChat(String),
    CachePicture(String),
    Suspend,
    Repaint,
    Bell,
    Playback(Playback),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Playback {
    Pause,
    Faster,
    Slower,
}
