//! The Lua scripts that are built in.

/// Names and sources. A keymap names one without `.lua`.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("disarm", include_str!("../../keymaps/scripts/disarm.lua")),
    ("eat", include_str!("../../keymaps/scripts/eat.lua")),
    ("gear", include_str!("../../keymaps/scripts/gear.lua")),
    ("heal", include_str!("../../keymaps/scripts/heal.lua")),
    ("pray", include_str!("../../keymaps/scripts/pray.lua")),
];
