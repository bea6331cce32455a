//! The Lua scripts that are built in.

use itertools::Itertools;

use super::ScriptFile;

/// Each script's name, which has no `.lua`, and its source.
pub const SCRIPTS: &[(&str, &str)] = &[
    ("disarm", include_str!("../../keymaps/scripts/disarm.lua")),
    ("eat", include_str!("../../keymaps/scripts/eat.lua")),
    ("gear", include_str!("../../keymaps/scripts/gear.lua")),
    ("heal", include_str!("../../keymaps/scripts/heal.lua")),
    ("pray", include_str!("../../keymaps/scripts/pray.lua")),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    SCRIPTS.iter().map(|&(name, _)| name)
}

pub fn find(name: &str) -> Option<ScriptFile> {
    let (name, source) = SCRIPTS.iter().find(|(it, _)| it.eq_ignore_ascii_case(name))?;
    Some(ScriptFile { name: format!("{name}.lua"), source: (*source).into() })
}

/// The comment that a script begins with.
pub fn summary(source: &str) -> String {
    source.lines().map_while(|line| line.strip_prefix("-- ")).join(" ")
}
