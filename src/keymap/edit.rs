//! Changes that are made in play, and how they are written into a keymap file.

use super::Scope;
use crate::key::Key;

/// What `bind` or `macro` asks for, before the key is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wish {}

impl Wish {
    /// Reads the argument of `bind`. The error tells the player what to write.
    pub fn parse(_argument: &str) -> Result<Self, String> {
        Ok(Self {})
    }

    /// For this character.
    pub fn of_commands(_commands: Vec<String>) -> Self {
        Self {}
    }

    /// What the key will do, for a prompt.
    pub fn text(&self) -> String {
        String::new()
    }

    /// Refuses a key that the player could not do without, and says why.
    pub fn on(&self, _key: Key, _keymap: &super::Keymap) -> Result<Edit, String> {
        Err(String::new())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub scope: Scope,
}

impl Edit {
    /// Takes one of the player's own entries out of its file, so that what lay under it is back.
    pub fn forget(own: &super::Own) -> Self {
        Self { scope: own.scope }
    }

    /// Takes out the player's own binding of `key` in `[play]`; or, if it is a shipped one, sets it to
    /// `false` for this character. Refuses a key that is unbound, or that the player could not do without.
    pub fn unbind(_key: Key, _keymap: &super::Keymap) -> Result<Self, String> {
        Err(String::new())
    }
}
