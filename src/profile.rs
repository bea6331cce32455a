//! What is remembered from one game to the next.
//!
//! It is only ever altered by a [`Change`], so that the same change can be made to the copy on disk,
//! which another client may have altered meanwhile.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::keymap::action::SLOTS;

const VERSION: u32 = 1;
const MOST_SERVERS: usize = 8;
const MOST_HISTORY: usize = 500;

/// A command line for each quick slot; an empty one is unfilled.
pub type Slots = [String; SLOTS];

/// What Lua scripts keep for one character.
pub type Store = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    version: u32,
    /// The latest last, as in `history`.
    pub servers: Vec<String>,
    pub history: Vec<String>,
    /// By `server/character`.
    pub slots: BTreeMap<String, Slots>,
    pub stores: BTreeMap<String, Store>,
    /// Whether importing the GTK client's keys has been offered.
    pub offered_import: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Visited(String),
    Typed(String),
    Slot { owner: String, slot: usize, command: String },
    Stored { owner: String, values: Vec<(String, Option<Value>)> },
    OfferedImport,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            version: VERSION,
            servers: Vec::new(),
            history: Vec::new(),
            slots: BTreeMap::new(),
            stores: BTreeMap::new(),
            offered_import: false,
        }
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
            Change::Stored { owner, values } => {
                update(self.stores.entry(owner).or_default(), values)
            }
            Change::OfferedImport => self.offered_import = true,
            Change::Slot { owner, slot, command } => {
                if let Some(slot) = self.slots.entry(owner).or_default().get_mut(slot) {
                    *slot = command;
                }
            }
        }
    }
}

/// The keys whose values differ, each with its new value unless it has gone.
pub fn differences(old: &Store, new: &Store) -> Vec<(String, Option<Value>)> {
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    let changed = new.keys().filter(|key| old.get(*key) != new.get(*key));
    gone.chain(changed).map(|key| (key.clone(), new.get(key).cloned())).collect()
}

pub fn update(store: &mut Store, differences: Vec<(String, Option<Value>)>) {
    for (key, value) in differences {
        match value {
            Some(value) => store.insert(key, value),
            None => store.remove(&key),
        };
    }
}

fn push_latest(list: &mut Vec<String>, entry: String, most: usize) {
    list.retain(|earlier| *earlier != entry);
    list.push(entry);
    list.drain(..list.len().saturating_sub(most));
}
