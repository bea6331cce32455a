//! One Lua state that reaches nothing outside itself, and is stopped when it takes too much.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use mlua::chunk::ChunkMode;
use mlua::{Function, HookTriggers, Lua, LuaOptions, StdLib, Table, VmState};

use crate::text::Text;

/// The most processor time between two waits. Unlike the wall clock, it stands still on a busy machine.
const MAX_RUN: Duration = Duration::from_millis(200);
const MAX_MEMORY: usize = 16 << 20;

/// Reading the clock is a system call.
const LINES_BETWEEN_CHECKS: u32 = 32;

/// The processor time that this thread has used.
pub type CpuClock = fn() -> Duration;

#[derive(Clone, Copy)]
enum Limit {
    Time,
    Memory,
}

#[derive(Default)]
struct Guard {
    line: Cell<usize>,
    lines_run: Cell<u32>,
    ends_at: Cell<Duration>,
    /// The limit that was exceeded. While it is set every line fails, so that no `pcall` can keep a script going.
    exceeded: Cell<Option<Limit>>,
}

impl Guard {
    fn check_line(&self, line: Option<usize>, clock: CpuClock) -> mlua::Result<VmState> {
        if self.exceeded.get().is_some() {
            return Err(mlua::Error::runtime("stopped"));
        }
        self.line.update(|last| line.unwrap_or(last));
        self.lines_run.update(|count| count.wrapping_add(1));
        if self.lines_run.get().is_multiple_of(LINES_BETWEEN_CHECKS) && clock() > self.ends_at.get()
        {
            self.exceeded.set(Some(Limit::Time));
        }
        Ok(VmState::Continue)
    }
}

pub struct LuaError {
    /// The message, which begins with the file and the line.
    pub text: String,
    /// Whether the script exceeded a limit, and would hold up play if it ran again.
    pub hit_limit: bool,
}

pub struct Sandbox {
    pub lua: Lua,
    /// The file's name without its folder, since Lua cuts long names short.
    pub name: String,
    /// Where the prelude finds the host's functions.
    pub host: Table,
    guard: Rc<Guard>,
    clock: CpuClock,
}

impl Sandbox {
    pub fn new(path: &str, clock: CpuClock) -> mlua::Result<Self> {
        let libraries =
            StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let (host, guard) = (lua.create_table()?, Rc::new(Guard::default()));

        let memory_guard = Rc::clone(&guard);
        let out_of_memory = move |_: &Lua, (): ()| {
            memory_guard.exceeded.update(|exceeded| exceeded.or(Some(Limit::Memory)));
            Ok(())
        };
        host.set("out_of_memory", lua.create_function(out_of_memory)?)?;

        // Without its line numbers, the prelude is never blamed for a script's fault.
        let prelude = lua.load(include_str!("prelude.lua")).into_function()?.dump(true);
        lua.load(prelude).set_mode(ChunkMode::Binary).call::<()>(&host)?;

        let hook_guard = Rc::clone(&guard);
        lua.set_global_hook(HookTriggers::EVERY_LINE, move |_, debug| {
            hook_guard.check_line(debug.current_line(), clock)
        })?;
        lua.set_memory_limit(MAX_MEMORY)?;
        let name = Text::clean(path.rsplit('/').next().unwrap_or(path)).to_string();
        Ok(Self { lua, name, host, guard, clock })
    }

    pub fn compile(&self, source: &str) -> Result<Function, LuaError> {
        self.run(|| {
            let chunk = self.lua.load(source).set_name(format!("={}", self.name));
            chunk.set_mode(ChunkMode::Text).into_function()
        })
    }

    /// Every entry into Lua goes through here.
    pub fn run<T>(&self, enter: impl FnOnce() -> mlua::Result<T>) -> Result<T, LuaError> {
        self.guard.ends_at.set((self.clock)() + MAX_RUN);
        match (enter(), self.guard.exceeded.take()) {
            (_, Some(exceeded)) => Err(self.limit_error(exceeded)),
            (Ok(value), None) => Ok(value),
            (Err(error), None) => Err(self.explain(&error)),
        }
    }

    /// The line that ran last.
    pub fn line(&self) -> usize {
        self.guard.line.get()
    }

    /// Whether the script's live data leaves too little memory to go on.
    pub fn is_low_on_memory(&self) -> bool {
        self.lua.gc_collect().is_err() || self.lua.used_memory() > MAX_MEMORY / 4
    }

    fn limit_error(&self, exceeded: Limit) -> LuaError {
        let cause = match exceeded {
            Limit::Time => format!(
                "stopped after {} ms without a wait. A long loop needs a `game.wait` or a `game.send`",
                MAX_RUN.as_millis()
            ),
            Limit::Memory => {
                format!("stopped for needing over {} MB of memory", MAX_MEMORY >> 20)
            }
        };
        LuaError { text: format!("{}:{}: {cause}", self.name, self.line()), hit_limit: true }
    }

    fn explain(&self, error: &mlua::Error) -> LuaError {
        let whole = match error {
            mlua::Error::CallbackError { cause, .. } => return self.explain(cause),
            mlua::Error::MemoryError(_) => return self.limit_error(Limit::Memory),
            mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => {
                message.clone()
            }
            other => other.to_string(),
        };
        let message = whole.split("\nstack traceback:").next().unwrap_or_default();
        let message = message.trim_start_matches("?:-1: ").trim_start_matches("?:?: ");
        let has_place = message.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with(':'));
        let place =
            if has_place { String::new() } else { format!("{}:{}: ", self.name, self.line()) };
        LuaError { text: place + message, hit_limit: false }
    }
}
