//! A command in the queue, with where it came from.

use std::time::Duration;

use super::Command;

/// Identifies the commands that came from one key press.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Batch(pub u64);

/// Identifies one running script, as the source of commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScriptId(pub u64);

impl ScriptId {
    /// The client's own `mapinfo` waits in the scripts' lane, so that it never delays a command of the player's.
    pub const CLIENT: Self = Self(0);
    /// Reports wait there too, but a relay takes every command of [`Self::CLIENT`] for `mapinfo`.
    pub const REPORTS: Self = Self(u64::MAX);
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub command: Command,
    pub batch: Batch,
    pub script: Option<ScriptId>,
    /// Whether a held key caused the command.
    pub is_repeat: bool,
    /// Whether the command is a step of a path, which is of no use once an earlier one has failed.
    pub is_path: bool,
    /// Whether a step has failed since the command was queued.
    pub follows_failure: bool,
    /// On a relay: the serial that the relay's client gave the command, for its [`Receipt`].
    pub client_serial: Option<u16>,
}

impl Entry {
    /// A command of the player's.
    pub fn new(command: Command, batch: Batch) -> Self {
        let (script, is_repeat, is_path, follows_failure, client_serial) = Default::default();
        Self { command, batch, script, is_repeat, is_path, follows_failure, client_serial }
    }

    pub(super) fn receipt(&self, action_time: Option<Duration>) -> Option<Receipt> {
        Some((self.client_serial?, action_time))
    }
}

/// A command's `client_serial`, and its action time, or `None` if it will never be acknowledged.
pub type Receipt = (u16, Option<Duration>);

/// Which unsent commands to drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancel {
    /// The player's, from this batch on.
    Since(Batch),
    Script(ScriptId),
    AllScripts,
    Path,
}

impl Cancel {
    pub(super) fn covers(self, entry: &Entry) -> bool {
        match self {
            Self::Since(first) => entry.script.is_none() && entry.batch.0 >= first.0,
            Self::Script(script) => entry.script == Some(script),
            Self::AllScripts => entry.script.is_some(),
            Self::Path => entry.is_path,
        }
    }
}
