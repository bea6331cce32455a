//! One call of a Lua function, which may wait many times before it ends.

use mlua::{FromLuaMulti, Lua, LuaString, MultiValue, Thread, Value};
use serde_json::Value as Json;

use super::events::Cursor;
use super::host::{Host, bounded};
use super::sandbox::{LuaError, Sandbox};
use super::values::to_lua;
use crate::action::{Action, CombatAction, ItemsAction, MapAction};
use crate::client::{Command, CommandQueue, ScriptId};
use crate::protocol::Tag;
use crate::script::Parsed;

const TRAVEL_USAGE: &str = "`game.travel` takes `go TEXT`, `go-result NUMBER`, `resume`, `follow-road`, `<`, `>`, `loot` or `explore`";

/// What a task waits for. Times are in seconds, as `game.now` gives them.
pub enum Wait {
    Start(MultiValue),
    /// The acknowledgement of all of the task's commands.
    Server,
    Time(f64),
    /// A condition, with any deadline. The task tests it after every event.
    Condition(Option<f64>),
    /// The end of a search or a journey, and then what the call returns.
    Answer(Option<Vec<Json>>),
}

pub enum Progress {
    /// The task's condition is still false.
    None,
    Waits(Option<Parsed>),
    Ended,
}

pub struct Task {
    pub id: ScriptId,
    /// Shown to the player while the task runs.
    pub name: String,
    /// Whether the player started the task.
    pub by_player: bool,
    pub thread: Thread,
    pub wait: Wait,
    /// The source line at which the task waits.
    pub line: usize,
    pub cursor: Cursor,
}

impl Task {
    pub fn deadline(&self) -> Option<f64> {
        match self.wait {
            Wait::Start(_) | Wait::Answer(Some(_)) => Some(0.0),
            Wait::Server | Wait::Answer(None) => None,
            Wait::Time(deadline) => Some(deadline),
            Wait::Condition(deadline) => deadline,
        }
    }

    pub fn is_due(&self, seconds: f64, queue: &CommandQueue) -> bool {
        match self.wait {
            Wait::Start(_) | Wait::Condition(_) => true,
            Wait::Server => queue.pending(Some(self.id)) == 0,
            Wait::Time(deadline) => deadline <= seconds,
            Wait::Answer(ref answer) => answer.is_some(),
        }
    }

    /// `host` holds a copy of the task's cursor, which the caller writes back.
    pub fn resume(&mut self, sandbox: &Sandbox, mut host: Host) -> Result<Progress, LuaError> {
        let progress = sandbox.run(|| {
            let arguments = match std::mem::replace(&mut self.wait, Wait::Server) {
                Wait::Start(arguments) => arguments,
                Wait::Answer(Some(values)) => {
                    values.iter().map(|it| to_lua(&sandbox.lua, it)).collect::<mlua::Result<_>>()?
                }
                _ => MultiValue::new(),
            };
            let mut yielded: MultiValue = sandbox.lua.scope(|scope| {
                let ask = scope.create_function_mut(|lua, (question, rest): (LuaString, _)| {
                    host.answer(lua, &question.to_str()?, rest)
                })?;
                sandbox.host.raw_set("ask", ask)?;
                self.thread.resume(arguments)
            })?;
            if !self.thread.is_resumable() {
                return Ok(Progress::Ended);
            }
            if yielded.pop_front() != Some(sandbox.host.raw_get::<Value>("WAIT")?) {
                let advice = "to pause, use `game.wait`, not `coroutine.yield`";
                return Err(mlua::Error::runtime(advice));
            }
            self.begin_wait(&sandbox.lua, yielded)
        });
        self.line = sandbox.line();
        progress
    }

    fn begin_wait(&mut self, lua: &Lua, yielded: MultiValue) -> mlua::Result<Progress> {
        let (kind, rest) = <(String, MultiValue)>::from_lua_multi(yielded, lua)?;
        if let "time" | "condition" | "same condition" = kind.as_str() {
            let deadline = Option::<f64>::from_lua_multi(rest, lua)?.map(|time| time.max(0.0));
            self.wait = match deadline {
                Some(deadline) if kind == "time" => Wait::Time(deadline),
                _ => Wait::Condition(deadline),
            };
            let is_unchanged = kind == "same condition";
            return Ok(if is_unchanged { Progress::None } else { Progress::Waits(None) });
        }
        let (text, first, second) =
            <(LuaString, Option<u32>, Option<u32>)>::from_lua_multi(rest, lua)?;
        let (text, first) = (bounded(&text), first.unwrap_or(0));
        if let "search" | "travel" = kind.as_str() {
            self.wait = Wait::Answer(None);
        }
        Ok(Progress::Waits(Some(match (kind.as_str(), text.parse()) {
            ("act", Ok(verb)) => Ok(Action::UseItems(verb, vec![Tag(first)], second.unwrap_or(0))),
            ("run", _) => Action::parse(&text).map_err(|usage| usage.to_string()),
            ("search", _) => own_action(&text).ok_or("write `game.find(TEXT)`".into()),
            ("travel", _) => own_action(&text).filter(is_travel).ok_or(TRAVEL_USAGE.into()),
            _ => Ok(Action::Queue(Command::parse(text.into(), first))),
        })))
    }
}

/// The client's action, even if a script has taken its name.
fn own_action(line: &str) -> Option<Action> {
    Action::parse_yielding(line).unwrap_or_else(|| Action::parse(line)).ok()
}

fn is_travel(action: &Action) -> bool {
    use CombatAction::{Fight, Rest, Shoot};
    use MapAction::{Down, FollowRoad, Go, GoToResult, Resume, Up};
    matches!(
        action,
        Action::Explore | Action::Map(Go(_) | GoToResult(_) | Resume | FollowRoad | Up | Down)
    ) || matches!(action, Action::Combat(Fight | Shoot | Rest { .. }))
        || *action == Action::Items(ItemsAction::Loot)
}
