//! The entries of `[play]` in a canonical form, so that they can be copied to another file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml_edit::{Array, InlineTable, Item, TableLike, Value};

use super::Document;
use crate::action::Action;
use crate::keymap::file::sequence;
use crate::keymap::{Mode, names};
use crate::terminal::key::Key;
use crate::text::toml_file::setting_name;

/// One step of a binding. The order of the variants is part of the save space's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Command(String),
    Edit(String),
    Lua(String),
}

/// `None` unbinds.
pub type Portable = Option<Vec<Part>>;

/// Bindings by the names of their keys. An entry that a later one hides is `None`.
pub type Bindings = BTreeMap<String, Option<Portable>>;

impl Part {
    pub fn text(&self) -> &str {
        let (Self::Command(text) | Self::Edit(text) | Self::Lua(text)) = self;
        text
    }

    /// The step's action; `None` if a keymap with this step would not load.
    pub fn step(&self) -> Option<Action> {
        match self {
            Self::Command(line) => Action::parse(line).ok(),
            Self::Edit(text) => Some(Action::Command(text.clone())),
            Self::Lua(call) => Action::parse(&format!("lua {call}")).ok(),
        }
    }

    fn of_value(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(line) => Some(Self::Command(line.into())),
            None => Self::of_table(value.as_inline_table()?),
        }
    }

    fn of_table(table: &dyn TableLike) -> Option<Self> {
        let (kind, text) = table.iter().next()?;
        match setting_name(kind).as_str() {
            "edit" => Some(Self::Edit(text.as_str()?.into())),
            "lua" => Some(Self::Lua(text.as_str()?.into())),
            _ => None,
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Command(line) => line.into(),
            Self::Edit(text) => InlineTable::from_iter([("edit", text)]).into(),
            Self::Lua(call) => InlineTable::from_iter([("lua", call)]).into(),
        }
    }
}

/// Whether `name` is spelt as [`Bindings`] spells its keys.
pub fn is_canonical(name: &str) -> bool {
    sequence(name).is_ok_and(|keys| !keys.is_empty() && names(&keys) == name)
}

fn portable(item: &Item) -> Option<Portable> {
    let parts = match item {
        _ if item.as_bool() == Some(false) => return Some(None),
        Item::Value(Value::Array(list)) => list.iter().map(Part::of_value).collect(),
        Item::Value(value) => Part::of_value(value).map(|part| vec![part]),
        Item::Table(table) => Part::of_table(table).map(|part| vec![part]),
        Item::ArrayOfTables(list) => list.iter().map(|table| Part::of_table(table)).collect(),
        Item::None => None,
    };
    parts.map(Some)
}

impl Document {
    pub fn bindings(&self) -> Bindings {
        let mut found: BTreeMap<Vec<Key>, Option<Portable>> = BTreeMap::new();
        for (table, name) in self.find(Mode::Play, |_| true) {
            let Ok(keys) = sequence(&name) else { continue };
            let binding = portable(&self.0.toml[&table][&name]);
            let binds = |binding: &Option<Portable>| matches!(binding, Some(Some(_)));
            for (earlier, its) in &mut found {
                if earlier.starts_with(&keys)
                    || keys.starts_with(earlier) && binds(&binding) && binds(its)
                {
                    *its = None;
                }
            }
            found.insert(keys, binding);
        }
        found.into_iter().map(|(keys, binding)| (names(&keys), binding)).collect()
    }

    /// Sets the entry `name`, or removes it if `binding` is `None`.
    pub fn copy_in(&mut self, name: &str, binding: Option<&Portable>) {
        let Ok(keys) = sequence(name) else { return };
        let value = match binding.map(Option::as_deref) {
            None => {
                self.remove(Mode::Play, &keys);
                return;
            }
            Some(None) => false.into(),
            Some(Some([only])) => only.value(),
            Some(Some(parts)) => Value::Array(Array::from_iter(parts.iter().map(Part::value))),
        };
        // The last spelling is the one in force.
        let last = self.find(Mode::Play, |its| its == keys).pop();
        self.put(Mode::Play, &keys, value, last);
    }
}
