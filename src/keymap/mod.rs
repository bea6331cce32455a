//! Keys to actions. The files in `keymaps/` are the only source of default keys.

pub mod action;
pub mod edit;
mod file;
mod server_commands;

use std::collections::BTreeMap;
use std::rc::Rc;

use action::{Action, Step};
pub use file::load;
pub use server_commands::SERVER_COMMANDS;

use crate::key::Key;

/// Each is a table in a keymap file. What has the keys names the modes that apply to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    pub const NAMED: &[(Self, &str)] = &[
        (Self::Global, "global"),
        (Self::Play, "play"),
        (Self::Look, "look"),
        (Self::Command, "command"),
        (Self::List, "list"),
        (Self::Verbs, "verbs"),
        (Self::Line, "line"),
        (Self::Form, "form"),
        (Self::Menu, "menu"),
        (Self::Confirm, "confirm"),
        (Self::Replay, "replay"),
    ];
}

#[derive(Debug, PartialEq, Eq)]
pub struct Binding {
    pub steps: Vec<Step>,
    /// As it was written, for help.
    pub text: String,
    /// Its place in the files. The key that comes first is the one that hints show.
    order: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Lookup {
    Bound(Rc<Binding>),
    /// The keys so far begin a longer sequence.
    Pending,
    Unbound,
}

#[derive(Clone, Debug, Default)]
pub struct Keymap {
    bindings: BTreeMap<(Mode, Vec<Key>), Rc<Binding>>,
    bound_so_far: usize,
}

/// Whose keys are in force.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// As the player named it, with any port; `solo` for the private world.
    pub server: String,
    pub character: String,
}

/// The layers that a player can change, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Global,
    Server,
    Character,
}

/// A Lua file that a keymap names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptFile {
    /// Its path, for messages.
    pub name: String,
    pub source: String,
}

/// An entry in the `[play]` table of one of the player's own layers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Own {
    pub scope: Scope,
    pub keys: Vec<Key>,
    /// `None` if it unbinds.
    pub text: Option<String>,
}

impl Keymap {
    /// Lowest layer first.
    pub fn scripts(&self) -> &[ScriptFile] {
        &[]
    }

    /// Lowest layer first, and within a layer in the file's order.
    pub fn own(&self) -> &[Own] {
        &[]
    }

    /// Each key that can follow `keys` in a sequence, and what it does; `None` if more must follow.
    pub fn continuations(&self, _modes: &[Mode], _keys: &[Key]) -> Vec<(Key, Option<&Binding>)> {
        Vec::new()
    }

    /// Tries the modes in order, and then the global one.
    pub fn lookup(&self, modes: &[Mode], keys: &[Key]) -> Lookup {
        let in_mode = |&mode: &Mode| {
            let ((next_mode, next_keys), binding) =
                self.bindings.range((mode, keys.to_vec())..).next()?;
            (*next_mode == mode && next_keys.starts_with(keys)).then(|| match next_keys == keys {
                true => Lookup::Bound(Rc::clone(binding)),
                false => Lookup::Pending,
            })
        };
        modes.iter().chain([&Mode::Global]).find_map(in_mode).unwrap_or(Lookup::Unbound)
    }

    /// With the names of their keys, in the order of the files.
    pub fn bindings(&self, mode: Mode) -> Vec<(String, &Binding)> {
        let mut bindings: Vec<_> =
            self.in_mode(mode).map(|(keys, binding)| (names(keys), binding)).collect();
        bindings.sort_by_key(|(_, binding)| binding.order);
        bindings
    }

    /// The first key that does exactly this.
    pub fn key_for(&self, modes: &[Mode], action: &Action) -> Option<String> {
        modes.iter().chain([&Mode::Global]).find_map(|&mode| {
            let does_it = |binding: &Binding| matches!(binding.steps.as_slice(), [Step::Action(only)] if only == action);
            let found = self.in_mode(mode).filter(|(_, binding)| does_it(binding));
            found.min_by_key(|(_, binding)| binding.order).map(|(keys, _)| names(keys))
        })
    }

    fn in_mode(&self, mode: Mode) -> impl Iterator<Item = (&[Key], &Binding)> {
        let from_first = self.bindings.range((mode, Vec::new())..);
        from_first.map_while(move |((its_mode, keys), binding)| {
            (*its_mode == mode).then_some((&keys[..], &**binding))
        })
    }

    /// Also removes whatever the new binding would shadow, or be shadowed by.
    fn bind(&mut self, mode: Mode, keys: Vec<Key>, steps: Vec<Step>, text: String) {
        for length in 1..keys.len() {
            self.bindings.remove(&(mode, keys[..length].to_vec()));
        }
        self.unbind(mode, &keys);
        self.bound_so_far += 1;
        self.bindings
            .insert((mode, keys), Rc::new(Binding { steps, text, order: self.bound_so_far }));
    }

    /// Removes `keys`, and every sequence that begins with them.
    fn unbind(&mut self, mode: Mode, keys: &[Key]) {
        while let Some((found, _)) = self.bindings.range((mode, keys.to_vec())..).next()
            && found.0 == mode
            && found.1.starts_with(keys)
        {
            self.bindings.remove(&found.clone());
        }
    }
}

fn names(keys: &[Key]) -> String {
    keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
}
