//! What a front end asks the event loop to do.

use crate::game::maps;
use crate::game::profile::{Change, Owner};
use crate::protocol::{Address, Sound};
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
    /// Loads or edits the keymap files. With no owner, the server's and character's files are left out.
    Keys(Option<Owner>, KeyTask),
    /// Keys of `config.toml`, and their values.
    SaveSettings(Vec<(&'static str, Setting)>),
    LogChat(String),
    CachePicture(String),
    CachePng(String),
    ReadPngCache,
    /// Bytes for the terminal, for when it is given back.
    SendOnLeaving(Vec<u8>),
    Maps(maps::Request),
    Suspend,
    Repaint,
    Bell,
    Play(Sound),
    /// The bytes that make the terminal raise a desktop notification.
    Notify(Vec<u8>),
    Playback(Playback),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Playback {
    Pause,
    Faster,
    Slower,
}
