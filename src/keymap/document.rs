//! Changes the text of a keymap file, and leaves the rest of it as its author wrote it.

pub mod portable;

use std::fmt;

use toml_edit::{Array, Decor, InlineTable, Item, RawString, Table, Value};

use super::file::sequence;
use super::{Mode, edit_label, names};
use crate::action::{Action, BadArgument, split_line};
use crate::terminal::key::Key;
use crate::text::toml_file::{Diagnostic, Editable, TomlFile, setting_name};

/// The text of a file that does not exist yet.
pub const BLANK: &str = "version = 1\n";

/// What a key is made to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    Commands(Vec<String>),
    /// Opens the command line with this text.
    Edit(String),
}

impl Meaning {
    pub fn command(line: &str) -> Self {
        Self::Commands(vec![line.into()])
    }

    /// Divides `line` at `;`, as the GTK client does.
    pub fn of_line(line: &str) -> Result<Self, BadArgument> {
        let meaning = Self::Commands(split_line(line).into_iter().map(String::from).collect());
        meaning.steps().map(|_| meaning)
    }

    pub fn steps(&self) -> Result<Vec<Action>, BadArgument> {
        match self {
            Self::Commands(lines) => lines.iter().map(|line| Action::parse(line)).collect(),
            Self::Edit(text) => Ok(vec![Action::Command(text.clone())]),
        }
    }

    /// Equal to [`Binding::label`](super::Binding::label) of the resulting binding.
    pub fn label(&self) -> String {
        match self {
            Self::Commands(lines) => lines.join("; "),
            Self::Edit(text) => edit_label(text),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Commands(lines) if let [only] = lines.as_slice() => only.into(),
            Self::Commands(lines) => Array::from_iter(lines).into(),
            Self::Edit(text) => InlineTable::from_iter([("edit", text)]).into(),
        }
    }
}

pub struct Document(Editable);

impl Document {
    pub fn parse(file: TomlFile) -> Result<Self, Diagnostic> {
        Editable::parse(file).map(Self)
    }

    /// Whether an entry begins with this key.
    pub fn mentions(&self, mode: Mode, key: Key) -> bool {
        !self.find(mode, |keys| keys.starts_with(&[key])).is_empty()
    }

    /// Binds `key`, or sets it to `false` if `meaning` is `None`.
    pub fn set(&mut self, mode: Mode, key: Key, meaning: Option<&Meaning>) {
        let value = meaning.map_or(false.into(), Meaning::value);
        // Later entries win, so one can be changed where it stands only if it is the last for its key.
        let last = self.find(mode, |keys| keys.starts_with(&[key])).pop();
        let last = last.filter(|(_, name)| sequence(name).is_ok_and(|keys| keys == [key]));
        self.put(mode, &[key], value, last);
        let mut spellings = self.find(mode, |keys| keys == [key]);
        spellings.pop();
        spellings.iter().for_each(|(table, name)| self.remove_entry(table, name));
    }

    /// Overwrites the entry at `place` if it is a plain value, and otherwise adds one at the end.
    fn put(&mut self, mode: Mode, keys: &[Key], mut value: Value, place: Option<(String, String)>) {
        if let Some(old) = place.and_then(|(table, name)| self.0.toml[&table][&name].as_value_mut())
        {
            *value.decor_mut() = old.decor().clone();
            *old = value;
            return;
        }
        self.remove(mode, keys);
        let table = self.tables(mode).pop().unwrap_or_else(|| self.add_table(mode));
        if let Some(table) = self.0.toml[&table].as_table_like_mut() {
            table.insert(&names(keys), Item::Value(value));
        }
    }

    /// Removes the entry for `keys`, and returns whether there was one.
    pub fn remove(&mut self, mode: Mode, keys: &[Key]) -> bool {
        let found = self.find(mode, |its_keys| its_keys == keys);
        found.iter().for_each(|(table, name)| self.remove_entry(table, name));
        !found.is_empty()
    }

    /// The names of a mode's tables. There can be several, since letter case is ignored.
    fn tables(&self, mode: Mode) -> Vec<String> {
        let tables = self.0.toml.iter().filter(|(name, _)| setting_name(name) == mode.name());
        tables.map(|(name, _)| name.to_owned()).collect()
    }

    /// The table and the name of each entry whose keys are `wanted`.
    fn find(&self, mode: Mode, wanted: impl Fn(&[Key]) -> bool) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for table in self.tables(mode) {
            let entries = self.0.toml[&table].as_table_like().into_iter().flat_map(|it| it.iter());
            let matching = entries.filter(|(name, _)| sequence(name).is_ok_and(|it| wanted(&it)));
            found.extend(matching.map(|(name, _)| (table.clone(), name.to_owned())));
        }
        found
    }

    fn add_table(&mut self, mode: Mode) -> String {
        let mut table = Table::new();
        // Comments that end the file stay ahead of what is added.
        let ending = text(Some(self.0.toml.trailing())).trim_end();
        let gap = if ending.is_empty() { "\n" } else { "\n\n" };
        table.decor_mut().set_prefix(format!("{ending}{gap}"));
        self.0.toml.set_trailing("");
        self.0.toml.insert(mode.name(), Item::Table(table));
        mode.name().into()
    }

    /// Removes an entry. Its comments move to whatever follows, since they may head a whole group.
    fn remove_entry(&mut self, table_name: &str, name: &str) {
        let position = self.0.toml[table_name].as_table().and_then(Table::position);
        let Some(table) = self.0.toml[table_name].as_table_like_mut() else { return };
        let above = table.key(name).map_or("", |key| text(key.leaf_decor().prefix()));
        let mut comments = above.trim_end_matches([' ', '\t']).to_owned();
        let mut following = table.iter().skip_while(|(its_name, _)| *its_name != name).skip(1);
        let next = following.find(|(_, item)| item.is_value()).map(|(name, _)| name.to_owned());
        drop(following);
        if let Some(Item::Value(value)) = table.remove(name)
            && let beside = text(value.decor().suffix()).trim()
            && !beside.is_empty()
        {
            comments.extend([beside, "\n"]);
        }
        if !comments.contains('#') {
            return;
        }
        let put_ahead =
            |decor: &mut Decor| decor.set_prefix(comments.clone() + text(decor.prefix()));
        if let Some(mut key) = next.and_then(|next| table.key_mut(&next)) {
            return put_ahead(key.leaf_decor_mut());
        }
        let tables = self.0.toml.iter_mut().filter_map(|(_, item)| item.as_table_mut());
        match tables.filter(|it| it.position() > position).min_by_key(|it| it.position()) {
            Some(next) => put_ahead(next.decor_mut()),
            None => {
                let ending = comments + text(Some(self.0.toml.trailing()));
                self.0.toml.set_trailing(ending);
            }
        }
    }
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

impl fmt::Display for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(source: &str, change: impl FnOnce(&mut Document)) -> String {
        let mut document = Document::parse(TomlFile { name: "mine.toml", source }).unwrap();
        change(&mut document);
        document.to_string()
    }

    fn bound(source: &str, key: &str) -> String {
        let meaning = Meaning::command("who");
        changed(source, |document| document.set(Mode::Play, key.parse().unwrap(), Some(&meaning)))
    }

    fn removed(source: &str, keys: &str) -> String {
        changed(source, |document| assert!(document.remove(Mode::Play, &sequence(keys).unwrap())))
    }

    #[test]
    fn entry_is_replaced_where_it_stands_however_it_is_spelt() {
        let source = "\u{feff}# Mine\r\n[Play]\r\n'CTRL+f1'  = 'time' # old\r\nw = 'stay'\r\n";
        assert_eq!(bound(source, "ctrl-F1"), source.replace("'time'", "\"who\""));
        assert_eq!(bound("[play]\nf1 = 'a'\nF1 = 'b'\n", "F1"), "[play]\nF1 = \"who\"\n");
    }

    #[test]
    fn new_entry_goes_at_the_end_of_its_table() {
        let source = "[play]\nw = 'stay'\n\n# Lists\n[list]\n";
        assert_eq!(bound(source, "'"), "[play]\nw = 'stay'\n\"'\" = \"who\"\n\n# Lists\n[list]\n");
        assert_eq!(bound("# To do", "w"), "# To do\n\n[play]\nw = \"who\"\n");
        assert_eq!(bound(BLANK, "w"), "version = 1\n\n[play]\nw = \"who\"\n");
    }

    #[test]
    fn key_is_set_after_the_sequences_that_would_shadow_it() {
        let source = "[play]\nw = 'stay'\n'w a' = 'time'\n";
        assert_eq!(bound(source, "w"), "[play]\n'w a' = 'time'\nw = \"who\"\n");
    }

    #[test]
    fn inline_dotted_and_nested_tables_are_changed_too() {
        for source in ["play = { w = 'a' }", "play.w = 'a'", "[play.w]\nedit = 'a'"] {
            let table: toml::Table = bound(&bound(source, "w"), "F1").parse().unwrap();
            assert_eq!(table, "play = { w = 'who', F1 = 'who' }".parse().unwrap(), "{source}");
        }
    }

    #[test]
    fn comments_outlive_the_entry_that_they_stood_by() {
        let source = "[play]\n# Spells\nF1 = 'a' # cold\n# Rest\nF2 = 'b'\n";
        assert_eq!(removed(source, "F1"), "[play]\n# Spells\n# cold\n# Rest\nF2 = 'b'\n");
        assert_eq!(removed(source, "F2"), source.replace("F2 = 'b'\n", ""));
        let source = "[play]\n# Rest\nF2 = 'b'\n\n[list]\n";
        assert_eq!(removed(source, "F2"), "[play]\n# Rest\n\n[list]\n");
    }
}
