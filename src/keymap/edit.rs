//! Changes made in play by `bind`, `unbind` and `macro`, and the checks that refuse some of them.

use std::path::{Path, PathBuf};

use super::document::{Document, Meaning};
use super::gtk::{self, Role};
use super::{Keymap, Lookup, Mode, Scope, UserEntry, names, reserved};
use crate::terminal::key::Key;

const USAGE: &str = "Write `bind [-egis] COMMAND`: -e to edit it first, -g for all characters, \
                     -s for this server, -i with any modifiers.";

pub const NO_COMMAND_KEY_LEFT: &str = "That would leave no key to open the command line. \
                               First give it another, with `bind commandkey`.";

impl Keymap {
    /// Refuses a change that would take away the last key for the command line.
    pub fn check_command_line_stays(&self, after: &Self) -> Result<(), &'static str> {
        let stays = after.can_open_command_line() || !self.can_open_command_line();
        stays.then_some(()).ok_or(NO_COMMAND_KEY_LEFT)
    }
}

/// What `bind` or `macro` asks for, before the key is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindRequest {
    scope: Scope,
    mode: Mode,
    meaning: Meaning,
    any_modifiers: bool,
    /// A macro is bound as recorded: Shift on its key does not turn a step into a shot.
    is_recorded: bool,
}

impl BindRequest {
    /// Reads the argument of `bind`. The error tells the player what to write.
    pub fn parse(argument: &str) -> Result<Self, String> {
        let mut request = Self { is_recorded: false, ..Self::of_commands(Vec::new()) };
        let (mut line, mut is_edited) = (argument.trim(), false);
        while let Some(flagged) = line.strip_prefix('-') {
            let (flags, rest) = flagged.split_once(char::is_whitespace).unwrap_or((flagged, ""));
            for flag in flags.chars() {
                match (flag, request.scope) {
                    ('e', _) => is_edited = true,
                    ('i', _) => request.any_modifiers = true,
                    ('g', Scope::Server) | ('s', Scope::Global) => {
                        return Err("Give -g or -s, not both.".into());
                    }
                    ('g', _) => request.scope = Scope::Global,
                    ('s', _) => request.scope = Scope::Server,
                    _ => return Err(format!("There is no -{flag}. {USAGE}")),
                }
            }
            line = rest.trim_start();
        }
        (request.mode, request.meaning) = match Role::named(line) {
            _ if line.trim_matches([';', ' ']).is_empty() => return Err(USAGE.into()),
            _ if is_edited => (Mode::Play, Meaning::Edit(format!("{line} "))),
            Some(role) => role.binding().ok_or("A terminal has its own Alt and Meta keys.")?,
            None => (Mode::Play, Meaning::of_line(line).map_err(not_understood)?),
        };
        Ok(request)
    }

    /// A recorded macro, for the current character.
    pub fn of_commands(commands: Vec<String>) -> Self {
        let (scope, meaning) = (Scope::Character, Meaning::Commands(commands));
        Self { scope, mode: Mode::Play, meaning, any_modifiers: false, is_recorded: true }
    }

    /// What the key will do, for a prompt.
    pub fn text(&self) -> String {
        self.meaning.label()
    }

    /// The edit that binds `key`, or the reason why that key must stay as it is.
    pub fn on(&self, key: Key, keymap: &Keymap) -> Result<Edit, String> {
        let keys = if self.any_modifiers { modifier_variants(key, keymap) } else { vec![key] };
        let (mut after, mut changes) = (keymap.clone(), Vec::new());
        for &key in &keys {
            if let Some(reason) = reserved(self.mode, key) {
                return Err(format!("{reason}. Choose another key."));
            }
            let runs = key.ctrl || self.any_modifiers && gtk::alt_runs(key);
            let meaning = match self.is_recorded {
                true => self.meaning.clone(),
                false => gtk::under(&self.meaning, key.is_shifted(), runs),
            };
            let steps = meaning.steps().map_err(not_understood)?;
            after.bind(self.mode, vec![key], (steps, String::new()), None);
            changes.push(Change::Set(self.mode, key, Some(meaning)));
        }
        keymap.check_command_line_stays(&after)?;
        let summary = match changes.as_slice() {
            [Change::Set(_, key, Some(meaning))] => format!("`{key}` is now `{}`", meaning.label()),
            _ => format!("`{}` with any modifiers is now `{}`", keys[0], self.text()),
        };
        let note = self.note(key, keymap);
        Ok(Edit { scope: self.scope, file: None, changes, summary, note })
    }

    /// A note on side effects, such as the binding that is replaced.
    fn note(&self, key: Key, keymap: &Keymap) -> String {
        let covers = |own: &UserEntry| own.scope > self.scope && own.keys.starts_with(&[key]);
        let is_covered = self.mode == Mode::Play && keymap.own.iter().any(covers);
        match keymap.lookup(&[self.mode], &[key]) {
            _ if is_covered => {
                " Here another binding of yours lies over it; `unbind` removes that.".into()
            }
            Lookup::Bound(binding) => format!(" It was `{}`.", binding.label()),
            Lookup::Pending => " It began key sequences, which are hidden now.".into(),
            Lookup::Unbound => String::new(),
        }
    }
}

fn not_understood(bad: impl std::fmt::Display) -> String {
    format!("Not understood: {bad}.")
}

/// The keys that `bind -i` takes: never one that works on every screen, such as Ctrl-c.
fn modifier_variants(key: Key, keymap: &Keymap) -> Vec<Key> {
    let mut keys = key.with_any_modifiers();
    keys.retain(|&other| keymap.lookup(&[], &[other]) == Lookup::Unbound);
    if !keys.contains(&key) {
        keys.push(key);
    }
    keys
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Change {
    /// `None` sets the key to `false`.
    Set(Mode, Key, Option<Meaning>),
    Remove(Vec<Key>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub scope: Scope,
    /// The file to change, if it is not simply that of the scope.
    pub file: Option<PathBuf>,
    changes: Vec<Change>,
    summary: String,
    note: String,
}

impl Edit {
    /// Takes one of the player's own entries out of its file, so that what lay under it is back.
    pub fn forget(own: &UserEntry) -> Self {
        let (name, text) = (names(&own.keys), own.text.as_deref().unwrap_or("false"));
        let changes = vec![Change::Remove(own.keys.clone())];
        let summary = format!("`{name}` is no longer `{text}`");
        Self { scope: own.scope, file: Some(own.file.clone()), changes, summary, note: "".into() }
    }

    /// Takes out the player's own binding of `key` in `[play]`; or, if it is a shipped one, sets it to
    /// `false` for this character. Refuses a key that is unbound, or that the player could not do without.
    pub fn unbind(key: Key, keymap: &Keymap) -> Result<Self, String> {
        let bound = keymap.beginning_with(Mode::Play, &[key]).next().map(|(_, binding)| binding);
        let Some(binding) = bound else {
            return Err(match keymap.lookup(&[], &[key]) {
                Lookup::Unbound => format!("`{key}` is not bound."),
                _ => format!(
                    "`{key}` works on every screen. Change it in a keymap's [global] table."
                ),
            });
        };
        let last = keymap.own.iter().rev().find(|own| own.keys.starts_with(&[key]));
        let is_in_force = |own: &&UserEntry| binding.file.as_deref() == Some(&own.file);
        if let Some(own) = last.filter(|own| own.keys == [key]).filter(is_in_force) {
            return Ok(Self::forget_with_variants(own, key, keymap));
        }
        if let Some(reason) = reserved(Mode::Play, key) {
            return Err(format!("{reason}, so it stays."));
        }
        let mut after = keymap.clone();
        after.unbind(Mode::Play, &[key]);
        keymap.check_command_line_stays(&after)?;
        let changes = vec![Change::Set(Mode::Play, key, None)];
        let summary = format!("`{key}` is now unbound");
        Ok(Self { scope: Scope::Character, file: None, changes, summary, note: "".into() })
    }

    /// Like [`Self::forget`], but also removes the variants that one `bind -i` made.
    fn forget_with_variants(own: &UserEntry, key: Key, keymap: &Keymap) -> Self {
        let (mut edit, keys) = (Self::forget(own), modifier_variants(key, keymap));
        let variant = |key| UserEntry { keys: vec![key], ..own.clone() };
        if keys.iter().all(|&key| keymap.own.contains(&variant(key))) {
            edit.changes = keys.into_iter().map(|key| Change::Remove(vec![key])).collect();
        }
        edit
    }

    /// Fails if an entry to take out is not there.
    pub fn apply(&self, document: &mut Document) -> Result<(), String> {
        for change in &self.changes {
            match change {
                Change::Set(mode, key, meaning) => document.set(*mode, *key, meaning.as_ref()),
                Change::Remove(keys) if document.remove(Mode::Play, keys) => {}
                Change::Remove(keys) => {
                    let name = names(keys);
                    return Err(format!("`{name}` has already left its file. Type `reload`."));
                }
            }
        }
        Ok(())
    }

    /// The confirmation to show once the edit is saved in `file`, or is made for a guest.
    pub fn report(&self, file: Option<&Path>) -> String {
        let whom = match self.scope {
            Scope::Global => "all characters",
            Scope::Server => "this server",
            Scope::Character => "this character",
        };
        let kept = file
            .map_or("It lasts until you leave".into(), |it| format!("Saved in {}", it.display()));
        format!("{} for {whom}.{} {kept}.", self.summary, self.note)
    }
}
