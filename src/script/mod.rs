//! Scripts: Lua inside the program, and external ones that speak the stock clients' line protocol.

pub mod external;
pub mod lua;
pub mod shipped;
pub mod store;

pub use external::Programs;
pub use lua::LuaScripts;

/// A Lua file that a keymap names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptFile {
    /// The file's path, for messages.
    pub name: String,
    pub source: String,
}

/// The action that a script asks for, or why its line cannot be parsed.
pub type Parsed = Result<crate::action::Action, String>;

pub struct Scripts {
    pub lua: LuaScripts,
    pub programs: Programs,
}

impl Scripts {
    pub fn new(programs: Programs, clock: lua::CpuClock) -> Self {
        Self { lua: LuaScripts::new(clock), programs }
    }
}
