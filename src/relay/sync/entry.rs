//! Turns quick slots, stored values and bindings into entries, and back.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Entries, allowed};
use crate::action::SLOTS;
use crate::game::profile::{Base, Slots};
use crate::keymap::document::portable::{Bindings, Portable, is_canonical};
use crate::script::store::Store;
use crate::text::Text;

const SLOT: char = 's';
const STORED: char = 'v';
const BINDING: char = Base::BINDING;

/// The same limit as in Lua's `store`. A much deeper value would make the profile unreadable.
const MAX_DEPTH: usize = 32;

/// A change to make on this machine.
pub enum Import {
    Slot(usize, String),
    Stored(String, Option<Value>),
    Binding(String, Option<Portable>),
}

/// This machine's entries.
#[derive(Default, PartialEq, Eq)]
pub struct Local {
    pub entries: Entries,
    /// The names of entries that may not be synced. They are neither sent nor replaced.
    local_only: BTreeSet<String>,
    knows_bindings: bool,
}

impl Local {
    /// `bindings` is `None` if they cannot be read, so that they do not count as deleted.
    pub fn new(slots: &Slots, store: &Store, bindings: Option<&Bindings>) -> Self {
        let mut local = Self { knows_bindings: bindings.is_some(), ..Self::default() };
        for (slot, line) in slots.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
            local.add(format!("{SLOT}{slot}"), allowed::line(line).then(|| line.clone().into()));
        }
        for (key, value) in store {
            local.add(format!("{STORED}{key}"), serde_json::to_vec(value).ok());
        }
        for (keys, binding) in bindings.into_iter().flatten() {
            let synced = binding.as_ref().filter(|binding| may_sync(binding));
            let value = synced.and_then(|it| postcard::to_stdvec(it).ok());
            local.add(format!("{BINDING}{keys}"), value);
        }
        local
    }

    fn add(&mut self, name: String, value: Option<Vec<u8>>) {
        match value {
            Some(value) => drop(self.entries.insert(name, value)),
            None => drop(self.local_only.insert(name)),
        }
    }

    /// Whether the entry of this name takes part in the merge.
    pub fn merges(&self, name: &str) -> bool {
        let is_known =
            name.starts_with([SLOT, STORED]) || self.knows_bindings && name.starts_with(BINDING);
        is_known && !self.local_only.contains(name)
    }
}

impl Import {
    /// No `value` means a deletion. Gives `None` if the entry is malformed or may not be synced.
    pub fn of(name: &str, value: Option<&[u8]>) -> Option<Self> {
        match split(name)? {
            (SLOT, digit) => {
                let line = str::from_utf8(value.unwrap_or_default()).ok()?;
                allowed::line(line).then_some(Self::Slot(slot(digit)?, line.into()))
            }
            (STORED, key) => {
                let value = value.map(serde_json::from_slice).transpose().ok()?;
                let is_shallow = value.iter().all(|it| depth(it) <= MAX_DEPTH);
                is_shallow.then(|| Self::Stored(key.into(), value))
            }
            (BINDING, keys) if is_canonical(keys) => {
                let binding = value.map(postcard::from_bytes).transpose().ok()?;
                binding.iter().all(may_sync).then(|| Self::Binding(keys.into(), binding))
            }
            _ => None,
        }
    }
}

/// Names an entry in words for the player.
pub fn describe(name: &str) -> String {
    let shown = |text: &str| Text::clean(text).chars().take(40).collect::<String>();
    match split(name) {
        Some((SLOT, digit)) if let Some(slot) = slot(digit) => format!("quick slot {}", slot + 1),
        Some((STORED, key)) => format!("`store.{}`", shown(key)),
        Some((BINDING, keys)) => format!("the key `{}`", shown(keys)),
        _ => format!("`{}`", shown(name)),
    }
}

fn split(name: &str) -> Option<(char, &str)> {
    let mut rest = name.chars();
    Some((rest.next()?, rest.as_str()))
}

fn slot(digit: &str) -> Option<usize> {
    (0..SLOTS).find(|slot| slot.to_string() == digit)
}

fn may_sync(binding: &Portable) -> bool {
    binding.as_deref().is_none_or(allowed::binding)
}

fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(members) => members.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        _ => return 0,
    };
    deepest.unwrap_or(0) + 1
}
