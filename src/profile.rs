//! What is remembered from one game to the next.
//!
//! It is only ever altered by a [`Change`], so that the same change can be made to the copy on disk,
//! which another client may have altered meanwhile.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use crate::keymap::action::SLOTS;

const VERSION: u32 = 1;
const MOST_SERVERS: usize = 8;
const MOST_HISTORY: usize = 500;

/// A command line for each quick slot; an empty one is unfilled.
pub type Slots = [String; SLOTS];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    version: u32,
    /// The latest last, as in `history`.
    pub servers: Vec<String>,
    pub history: Vec<String>,
    /// By `server/character`.
    pub slots: BTreeMap<String, Slots>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Visited(String),
    Typed(String),
    Slot { owner: String, slot: usize, command: String },
}

impl Default for Profile {
    fn default() -> Self {
        Self { version: VERSION, servers: Vec::new(), history: Vec::new(), slots: BTreeMap::new() }
    }
}

impl Profile {
    pub fn parse(json: &str) -> anyhow::Result<Self> {
        let profile: Self = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        ensure!(profile.version == VERSION, "it has format version {}", profile.version);
        Ok(profile)
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Visited(server) => push_latest(&mut self.servers, server, MOST_SERVERS),
            Change::Typed(line) => push_latest(&mut self.history, line, MOST_HISTORY),
            Change::Slot { owner, slot, command } => {
                if let Some(slot) = self.slots.entry(owner).or_default().get_mut(slot) {
                    *slot = command;
                }
            }
        }
    }
}

fn push_latest(list: &mut Vec<String>, entry: String, most: usize) {
    list.retain(|earlier| *earlier != entry);
    list.push(entry);
    list.drain(..list.len().saturating_sub(most));
}
