//! The Lua scripts that are built in.

/// Names and sources. A keymap names one without `.lua`.
pub const EXAMPLES: &[(&str, &str)] = &[];
