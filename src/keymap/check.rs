//! Warnings about a keymap that loads, but probably does not do what was meant.

use std::ops::Range;
use std::path::Path;

use super::file::{self, Entry};
use super::layers::KEYMAPS;
use super::{Keymap, Mode, names};
use crate::action::{Action, PROSE, actions, play_actions, server_commands};
use crate::protocol::Direction;
use crate::terminal::key::Code;
use crate::text::toml_file::{Diagnostic, ReadFile, TomlFile};

pub struct Checked {
    pub keymap: Keymap,
    /// In the order of the files.
    pub warnings: Vec<Diagnostic>,
}

/// Loads a keymap as [`load`](super::load) does.
pub fn check(name: &str, folder: &Path, read: ReadFile) -> anyhow::Result<Checked> {
    let chain = KEYMAPS.chain(name, folder, read)?;
    let (mut keymap, mut warnings) = (Keymap::default(), Vec::new());
    for (index, source) in chain.iter().enumerate() {
        if !source.is_shipped || index + 1 == chain.len() {
            let entries = file::parse(source, read)?.entries;
            let mut linter = Linter { file: source.file(), entries: &entries, found: Vec::new() };
            linter.run(keymap.clone());
            linter.found.sort_by_key(|(start, _)| *start);
            warnings.extend(linter.found.into_iter().map(|(_, warning)| warning));
        }
        keymap.apply_file(source, None, read)?;
    }
    Ok(Checked { keymap, warnings })
}

struct Linter<'a> {
    file: TomlFile<'a>,
    entries: &'a [Entry],
    found: Vec<(usize, Diagnostic)>,
}

impl Linter<'_> {
    fn warn(&mut self, span: &Range<usize>, title: &str, advice: &str) {
        self.found.push((span.start, self.file.error(span.clone(), title, advice)));
    }

    /// `keymap` holds the layers under the file.
    fn run(&mut self, mut keymap: Keymap) {
        let (inherited, mut took_command_line) = (keymap.bound_so_far, None);
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some((steps, _)) = &entry.binding {
                self.hidden_by_later(entry, &self.entries[index + 1..]);
                self.hides_inherited(entry, &keymap, inherited);
                self.hides_other_uses(entry, &keymap);
                self.cannot_be_sent(entry);
                steps.iter().zip(&entry.step_spans).for_each(|(step, span)| self.typo(step, span));
            }
            let could_open = keymap.can_open_command_line();
            keymap.apply(entry, None);
            if could_open && !keymap.can_open_command_line() {
                took_command_line = Some(entry);
            }
        }
        if let Some(entry) = took_command_line.filter(|_| !keymap.can_open_command_line()) {
            let title = "no key opens the command line any more";
            self.warn(&entry.key_span, title, "bind another key to `command`");
        }
    }

    fn hidden_by_later(&mut self, entry: &Entry, later: &[Entry]) {
        let hides = |other: &&Entry| {
            other.mode == entry.mode
                && (entry.keys.starts_with(&other.keys)
                    || other.binding.is_some() && other.keys.starts_with(&entry.keys))
        };
        if let Some(other) = later.iter().find(hides) {
            let line = self.file.source[..other.key_span.start].matches('\n').count() + 1;
            let (name, other) = (names(&entry.keys), names(&other.keys));
            let title = format!("`{name}` is shadowed by `{other}` on line {line}");
            self.warn(&entry.key_span, &title, "remove one, or give it another key");
        }
    }

    /// Rebinding a key is deliberate, but hiding a different inherited binding may not be.
    fn hides_inherited(&mut self, entry: &Entry, keymap: &Keymap, inherited: usize) {
        let shorter = (1..entry.keys.len()).filter_map(|length| {
            let keys = &entry.keys[..length];
            Some((keys, &**keymap.bindings.get(&(entry.mode, keys.to_vec()))?))
        });
        let is_moved = |steps: &[Action]| {
            let mut in_mode = self.entries.iter().filter(|other| other.mode == entry.mode);
            in_mode.any(|other| other.binding.as_ref().is_some_and(|(its, _)| its == steps))
        };
        let hidden =
            shorter.chain(keymap.beginning_with(entry.mode, &entry.keys)).find(|(keys, it)| {
                *keys != entry.keys
                    && it.order <= inherited
                    && !it.yields()
                    && !is_moved(&it.actions)
            });
        if let Some((keys, binding)) = hidden {
            let (name, hidden, label) = (names(&entry.keys), names(keys), binding.label());
            let advice = format!("bind `{label}` to another key, or set `{hidden}` to false above");
            self.warn(&entry.key_span, &format!("`{name}` shadows `{hidden}`"), &advice);
        }
    }

    fn hides_other_uses(&mut self, entry: &Entry, keymap: &Keymap) {
        let Some(&first) = entry.keys.first() else { return };
        let (name, table) = (names(&entry.keys), entry.mode.name());
        let everywhere =
            keymap.beginning_with(Mode::Global, &[first]).next().map(|it| it.1.label());
        let is_typed_in =
            matches!(entry.mode, Mode::Global | Mode::Command | Mode::Line | Mode::Form);
        let title = match (everywhere, first.text()) {
            (Some(label), _) if entry.mode != Mode::Global => {
                format!("`{name}` in [{table}] shadows `{label}` in [global]")
            }
            (_, Some(_)) if is_typed_in => format!("`{first}` can no longer be typed as text"),
            (_, Some(letter)) if entry.mode == Mode::List && letter.is_ascii_alphabetic() => {
                format!("`{first}` no longer chooses its row")
            }
            _ => return,
        };
        self.warn(&entry.key_span, &title, "choose another key, unless that is meant");
    }

    fn cannot_be_sent(&mut self, entry: &Entry) {
        let spelt = self.file.source[entry.key_span.clone()].to_lowercase();
        for (key, spelt) in entry.keys.iter().zip(spelt.split_whitespace()) {
            let is_symbol = matches!(key.code, Code::Char(it) if !it.is_ascii_alphabetic());
            if is_symbol && spelt.contains("shift") {
                let title = format!("Shift is not seen here, so this binds plain `{key}`");
                self.warn(&entry.key_span, &title, "write the character that Shift gives");
            } else if let Some(fault) = key.why_unsendable() {
                let advice = format!("{fault}, unless it has the kitty keyboard protocol");
                let title = format!("a plain terminal cannot send `{key}`");
                self.warn(&entry.key_span, &title, &advice);
            }
        }
    }

    fn typo(&mut self, step: &Action, span: &Range<usize>) {
        let Action::Send(command) = step else { return };
        let word = command.split([' ', ';']).next().unwrap_or_default().to_lowercase();
        if command.contains(';') && !PROSE.contains(&&*word) {
            let advice = r#"for several commands, write a list: ["one", "two"]"#;
            self.warn(span, "this is sent as one command, with its `;`", advice);
        }
        if command.is_empty() {
            self.warn(span, "this command is empty", "to unbind a key, write false");
        } else if command.contains('\u{a0}') {
            self.warn(span, "this command holds a no-break space", "type its spaces anew");
        } else if let Some(meant) = suggest_command(&word) {
            let title = format!("`{word}` is no action, and no server command that is known here");
            self.warn(span, &title, &format!("did you mean `{meant}`?"));
        }
    }
}

/// Servers differ in their commands, so only a near miss is suspect.
fn suggest_command(word: &str) -> Option<&'static str> {
    if actions().any(|spec| spec.name == word) {
        return None;
    }
    let known = play_actions().map(|spec| spec.name).chain(server_commands::names());
    let known = known.chain(Direction::ALL.map(Direction::name));
    let distances = known.map(|name| (strsim::osa_distance(word, name), name));
    let (distance, nearest) = distances.min_by_key(|(distance, _)| *distance)?;
    (1..=(word.len() / 3).min(2)).contains(&distance).then_some(nearest)
}
