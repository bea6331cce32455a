//! What a map is called.

use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapName {
    /// Tells the map from all others on its server.
    pub path: Text,
    pub name: Text,
}

impl MapName {
    /// The column and row of a map of the overworld.
    pub fn overworld_index(&self) -> Option<(i16, i16)> {
        let (x, y) = numbers(self.path.strip_prefix("/world/")?)?;
        x.parse().ok().zip(y.parse().ok())
    }

    /// The name as a player is shown it.
    pub fn title(&self) -> String {
        with_numbers(if self.name.is_empty() { &self.path } else { &self.name }, "World")
    }
}

/// The overworld's maps are named only by their column and row, as in `world_105_115`.
fn numbers(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("world_")?.split_once('_')
}

pub fn is_overworld(name: &str) -> bool {
    numbers(name).is_some()
}

pub fn with_numbers(name: &str, overworld: &str) -> String {
    match numbers(name) {
        Some((x, y)) => format!("{overworld} ({x},{y})"),
        None => name.into(),
    }
}
