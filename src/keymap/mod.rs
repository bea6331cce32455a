//! Keys to actions. The files in `keymaps/` are the only source of default keys.

mod check;
pub mod document;
pub mod edit;
mod file;
pub mod gtk;
mod layers;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::check;
pub use layers::{is_shipped, load, load_layers};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::action::{Action, yielding_action};
use crate::script::ScriptFile;
use crate::terminal::key::{Code, Key};

/// A table in a keymap file. The focused screen chooses which modes apply.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Global,
    Play,
    Look,
    Command,
    List,
    Verbs,
    Line,
    Form,
    Menu,
    Confirm,
    Replay,
}

impl Mode {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Binding {
    pub actions: Vec<Action>,
    /// The binding as it was written, for help.
    pub text: String,
    /// The binding's position in the files. Hints show the earliest key.
    order: usize,
    /// The file that holds the binding; `None` for a shipped keymap.
    pub file: Option<Arc<Path>>,
}

impl Binding {
    /// The binding's text, with text to edit marked so that it does not look like a command.
    pub fn label(&self) -> String {
        match self.actions.as_slice() {
            [Action::Command(text)] if !text.is_empty() => edit_label(text),
            _ => self.text.clone(),
        }
    }

    /// Whether this is a shipped key of a yielding action. Players' files are older than such a key,
    /// so they may take it without a warning.
    fn yields(&self) -> bool {
        self.file.is_none() && yielding_action(&self.text).is_some()
    }

    fn does(&self, action: &Action) -> bool {
        match (self.actions.as_slice(), action) {
            ([Action::Send(line)], Action::Map(_) | Action::Items(_)) => {
                matches!(Action::parse_yielding(line), Some(Ok(its)) if its == *action)
            }
            (steps, _) => matches!(steps, [only] if only == action),
        }
    }
}

fn edit_label(text: &str) -> String {
    format!("edit \"{text}\"")
}

#[derive(Debug, PartialEq, Eq)]
pub enum Lookup {
    Bound(Arc<Binding>),
    /// The keys so far begin a longer sequence.
    Pending,
    Unbound,
}

#[derive(Clone, Debug, Default)]
pub struct Keymap {
    bindings: BTreeMap<(Mode, Vec<Key>), Arc<Binding>>,
    bound_so_far: usize,
    scripts: Vec<ScriptFile>,
    /// Lowest layer first, and within a layer in the file's order.
    pub own: Vec<UserEntry>,
}

/// Why this key must be left as it is, if it must.
fn reserved(mode: Mode, key: Key) -> Option<String> {
    let is = |code| key == Key::plain(code);
    let is_for_typing = key.text().is_some() || is(Code::Enter) || is(Code::Backspace);
    if is(Code::Escape) {
        return Some("Escape always stops what is going on".into());
    }
    (mode == Mode::Command && is_for_typing)
        .then(|| format!("The command line needs `{key}` for typing"))
}

/// The layers that a player can change, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Global,
    Server,
    Character,
}

/// An entry in the `[play]` table of one of the player's own layers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserEntry {
    pub scope: Scope,
    pub keys: Vec<Key>,
    /// `None` if the entry unbinds.
    pub text: Option<String>,
    /// Two files can share [`Scope::Global`].
    pub file: PathBuf,
}

impl Keymap {
    /// Lowest layer first.
    pub fn scripts(&self) -> &[ScriptFile] {
        &self.scripts
    }

    /// Each key that can follow `keys` in a sequence, and what it does; `None` if more must follow.
    pub fn continuations(&self, modes: &[Mode], keys: &[Key]) -> Vec<(Key, Option<&Binding>)> {
        let mut found: Vec<(Key, Option<&Binding>)> = Vec::new();
        for &mode in modes.iter().chain([&Mode::Global]) {
            let mut longer: Vec<_> = self.beginning_with(mode, keys).collect();
            longer.sort_by_key(|(_, binding)| binding.order);
            for (sequence, binding) in longer {
                if let [next, rest @ ..] = &sequence[keys.len()..]
                    && found.iter().all(|(known, _)| known != next)
                {
                    found.push((*next, rest.is_empty().then_some(binding)));
                }
            }
        }
        found
    }

    /// Some key must open the command line, or nothing could be bound or reloaded again.
    pub fn can_open_command_line(&self) -> bool {
        self.key_for(&[Mode::Play], &Action::Command(String::new())).is_some()
    }

    /// Tries the modes in order, and then the global one.
    pub fn lookup(&self, modes: &[Mode], keys: &[Key]) -> Lookup {
        let in_mode = |&mode: &Mode| {
            let ((next_mode, next_keys), binding) =
                self.bindings.range((mode, keys.to_vec())..).next()?;
            (*next_mode == mode && next_keys.starts_with(keys)).then(|| match next_keys == keys {
                true => Lookup::Bound(Arc::clone(binding)),
                false => Lookup::Pending,
            })
        };
        modes.iter().chain([&Mode::Global]).find_map(in_mode).unwrap_or(Lookup::Unbound)
    }

    /// A mode's bindings and the names of their keys, in the order of the files.
    pub fn bindings(&self, mode: Mode) -> Vec<(String, &Binding)> {
        let mut bindings: Vec<_> =
            self.beginning_with(mode, &[]).map(|(keys, binding)| (names(keys), binding)).collect();
        bindings.sort_by_key(|(_, binding)| binding.order);
        bindings
    }

    /// The first key that does exactly this.
    pub fn key_for(&self, modes: &[Mode], action: &Action) -> Option<String> {
        modes.iter().chain([&Mode::Global]).find_map(|&mode| {
            let found = self.beginning_with(mode, &[]).filter(|(_, binding)| binding.does(action));
            found.min_by_key(|(_, binding)| binding.order).map(|(keys, _)| names(keys))
        })
    }

    fn beginning_with(&self, mode: Mode, keys: &[Key]) -> impl Iterator<Item = (&[Key], &Binding)> {
        let from_first = self.bindings.range((mode, keys.to_vec())..);
        from_first.map_while(move |((its_mode, its_keys), binding)| {
            (*its_mode == mode && its_keys.starts_with(keys)).then_some((&its_keys[..], &**binding))
        })
    }

    /// Also removes whatever the new binding would shadow, or be shadowed by.
    fn bind(
        &mut self,
        mode: Mode,
        keys: Vec<Key>,
        (steps, text): (Vec<Action>, String),
        file: Option<Arc<Path>>,
    ) -> Arc<Binding> {
        for length in 1..keys.len() {
            self.bindings.remove(&(mode, keys[..length].to_vec()));
        }
        self.unbind(mode, &keys);
        // [play] is looked up before [global], so a key there has to be taken away to yield.
        if mode == Mode::Global {
            self.bindings.retain(|(_, its), binding| {
                !((its.starts_with(&keys) || keys.starts_with(its)) && binding.yields())
            });
        }
        self.bound_so_far += 1;
        let binding = Arc::new(Binding { actions: steps, text, order: self.bound_so_far, file });
        self.bindings.insert((mode, keys), Arc::clone(&binding));
        binding
    }

    fn without_yielding_keys(&self) -> Self {
        let mut keymap = self.clone();
        keymap.bindings.retain(|_, binding| !binding.yields());
        keymap
    }

    /// Removes `keys`, and every sequence that begins with them.
    fn unbind(&mut self, mode: Mode, keys: &[Key]) {
        let sequences: Vec<_> =
            self.beginning_with(mode, keys).map(|(it, _)| it.to_vec()).collect();
        sequences.into_iter().for_each(|keys| drop(self.bindings.remove(&(mode, keys))));
    }
}

pub fn load_default() -> anyhow::Result<Keymap> {
    load("default", Path::new(""), &|_| Err(std::io::ErrorKind::NotFound.into()))
}

/// A key sequence as a keymap file spells it.
pub fn names(keys: &[Key]) -> String {
    keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
}
