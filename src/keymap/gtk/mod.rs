//! What the GTK client's bindings mean, and their translation into ours.

mod keysym;
mod lines;
#[cfg(test)]
mod tests;
mod translate;

pub use translate::{Translated, Translation, translate};

use super::Mode;
use super::document::Meaning;
use crate::protocol::Direction;
use crate::terminal::key::{Code, Key};

/// A job that the GTK client gives to a key outside its bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Command,
    Fire,
    Run,
    Alt,
    Meta,
    Complete,
    Prev,
    Next,
}

impl Role {
    /// A modifier has two keys, which files number from 0 and `bind` from 1.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        name.strip_suffix(['0', '1', '2']).unwrap_or(&name).strip_suffix("key")?.parse().ok()
    }

    /// Few terminals report a held key, so the fire and run keys become prefixes.
    pub fn binding(self) -> Option<(Mode, Meaning)> {
        let (mode, action) = match self {
            Self::Command => (Mode::Play, "command"),
            Self::Fire => (Mode::Play, "fire"),
            Self::Run => (Mode::Play, "run"),
            Self::Complete => (Mode::Command, "complete"),
            Self::Prev => (Mode::Command, "previous"),
            Self::Next => (Mode::Command, "next"),
            Self::Alt | Self::Meta => return None,
        };
        Some((mode, Meaning::command(action)))
    }
}

fn only_word(meaning: &Meaning) -> Option<String> {
    match meaning {
        Meaning::Commands(lines) if let [only] = lines.as_slice() => Some(only.to_lowercase()),
        _ => None,
    }
}

fn is_direction(meaning: &Meaning) -> bool {
    only_word(meaning).is_some_and(|word| Direction::ALL.iter().any(|it| it.name() == word))
}

/// Whether Alt should also run, because terminals cannot send Ctrl with this key.
pub fn alt_runs(key: Key) -> bool {
    key.alt && matches!(key.code, Code::Char(_))
}

/// A bare direction fires under Shift, and runs under Ctrl.
pub fn under(meaning: &Meaning, shift: bool, ctrl: bool) -> Meaning {
    match only_word(meaning) {
        Some(word) if is_direction(meaning) && (shift || ctrl) => {
            Meaning::command(&format!("{} {word}", if shift { "fire" } else { "run" }))
        }
        Some(word) if word == "stay" && shift => Meaning::command("stay fire"),
        _ => meaning.clone(),
    }
}
