//! The server's static data: skills, races, classes and so on.

use std::collections::BTreeMap;

use crate::protocol::info::{Origin, PointRules};
use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub skills: BTreeMap<u32, Text>,
    /// By their bit in a spell's paths.
    pub spell_paths: BTreeMap<u32, Text>,
    /// The experience needed for level 1, 2 and so on.
    pub experience: Vec<i64>,
    pub races: Vec<Origin>,
    pub classes: Vec<Origin>,
    pub start_maps: Vec<Origin>,
    pub points: PointRules,
    pub motd: Vec<Text>,
    pub news: Vec<Text>,
    /// The server's rules of conduct.
    pub conduct: Vec<Text>,
}

impl Rules {
    pub fn path_names(&self, paths: u32) -> String {
        let names = self.spell_paths.iter().filter(|&(bit, _)| paths & bit != 0);
        names.map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// The experience at which `level` begins and ends; `None` at the highest level.
    pub fn level_span(&self, level: i64) -> Option<(i64, i64)> {
        let next = usize::try_from(level).ok()?;
        Some((*self.experience.get(next.checked_sub(1)?)?, *self.experience.get(next)?))
    }
}
