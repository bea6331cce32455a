//! One Lua file: its state, what it has defined, and its tasks.

use std::collections::VecDeque;

use mlua::{Function, IntoLuaMulti, MultiValue, Value};

use super::events::{Event, Events, Kind};
use super::host::{Definitions, GameView, Handler, Host};
use super::sandbox::{CpuClock, LuaError, Sandbox};
use super::task::{Progress, Task, Wait};
use super::values::{to_lua, to_store};
use crate::client::{Cancel, Client, ScriptId};
use crate::protocol::Message;
use crate::script::store::{Store, differences, update};
use crate::script::{Parsed, ScriptFile};

const MAX_TASKS: usize = 200;

pub struct Script {
    pub file: ScriptFile,
    pub definitions: Definitions,
    pub tasks: VecDeque<Task>,
    /// The script's `store` table as it was last saved or filled.
    stored: Store,
    /// Why `store` cannot be saved, once the player has been told.
    store_fault: Option<String>,
    /// The file's own code, until it is run.
    main: Option<Function>,
    /// Whether the script holds so much memory that it must be unloaded.
    pub is_low_on_memory: bool,
    sandbox: Sandbox,
}

/// What one step of the scheduler shares among scripts.
pub struct Turn<'a, 'o> {
    pub game: &'a mut GameView<'o>,
    pub events: &'a Events,
    pub seconds: f64,
    pub requests: Vec<(ScriptId, Parsed)>,
    /// Whether a task has made progress, so that others may have more to do.
    pub has_work: bool,
}

impl Script {
    pub fn compile(file: &ScriptFile, clock: CpuClock) -> Result<Self, String> {
        let sandbox = Sandbox::new(&file.name, clock).map_err(|error| error.to_string())?;
        Ok(Self {
            file: file.clone(),
            definitions: Definitions::default(),
            tasks: VecDeque::new(),
            stored: Store::new(),
            store_fault: None,
            main: Some(sandbox.compile(&file.source).map_err(|fault| fault.text)?),
            is_low_on_memory: false,
            sandbox,
        })
    }

    /// The file's name without `.lua`.
    fn title(&self) -> String {
        self.sandbox.name.trim_end_matches(".lua").into()
    }

    pub fn has_begun(&self) -> bool {
        self.main.is_none()
    }

    /// Makes a task of the file's own code, once.
    pub fn begin(&mut self, turn: &mut Turn) {
        if let Some(main) = self.main.take() {
            self.spawn(self.title(), main, (), turn);
        }
    }

    pub fn global_function(&self, name: &str) -> Option<Function> {
        self.sandbox.lua.globals().raw_get(name).ok()
    }

    pub fn spawn(
        &mut self,
        name: String,
        function: Function,
        arguments: impl IntoLuaMulti,
        turn: &mut Turn,
    ) -> Option<&mut Task> {
        let lua = &self.sandbox.lua;
        let made = self.sandbox.run(|| match self.tasks.len() {
            MAX_TASKS.. => Err(mlua::Error::runtime(format!(
                "{MAX_TASKS} of its functions are running already; Escape cancels them"
            ))),
            _ => Ok((lua.create_thread(function)?, arguments.into_lua_multi(lua)?)),
        });
        let (thread, arguments) =
            made.map_err(|fault| self.report(&fault, false, turn.game.client)).ok()?;
        let (id, cursor) = (turn.game.client.queue.new_script(), turn.events.end());
        let wait = Wait::Start(arguments);
        self.tasks.push_back(Task { id, name, by_player: false, thread, wait, line: 0, cursor });
        self.tasks.back_mut()
    }

    /// Starts each idle handler on the next event that it wants.
    pub fn start_handlers(&mut self, turn: &mut Turn) {
        let mut handlers = std::mem::take(&mut self.definitions.handlers);
        handlers.retain_mut(|handler| {
            if handler.task.is_some_and(|id| self.tasks.iter().any(|task| task.id == id)) {
                return true;
            }
            while let Some(event) = turn.events.next(handler.kind, &mut handler.cursor) {
                match self.arguments(handler, event) {
                    Ok(None) => continue,
                    Ok(Some(arguments)) => {
                        let task =
                            self.spawn(self.title(), handler.function.clone(), arguments, turn);
                        handler.task = task.map(|task| task.id);
                    }
                    Err(error) => {
                        let line = handler.function.info().line_defined.unwrap_or(0);
                        let cause = error.to_string();
                        let cause = cause.lines().next().unwrap_or_default();
                        let name = &self.sandbox.name;
                        let text = format!("{name}:{line}: this handler is switched off: {cause}");
                        self.report(&LuaError { text, hit_limit: false }, false, turn.game.client);
                        return false;
                    }
                }
                break;
            }
            true
        });
        self.definitions.handlers = handlers;
    }

    /// The handler's arguments for `event`; `None` if it is a trigger that does not match.
    fn arguments(&self, handler: &Handler, event: &Event) -> mlua::Result<Option<MultiValue>> {
        let Some(pattern) = &handler.pattern else {
            let values = event.arguments.iter().map(|json| to_lua(&self.sandbox.lua, json));
            return values.collect::<mlua::Result<_>>().map(Some);
        };
        let matches: Function = self.sandbox.host.raw_get("match")?;
        let captures: MultiValue = matches.call((event.text(), pattern))?;
        Ok(captures.front().is_some_and(|first| !first.is_nil()).then_some(captures))
    }

    /// Resumes the first task if it is due, and makes it the last.
    pub fn resume_first(&mut self, turn: &mut Turn) {
        let Some(mut task) = self.tasks.pop_front() else { return };
        if !task.is_due(turn.seconds, &turn.game.client.queue) {
            return self.tasks.push_back(task);
        }
        let mut cursor = task.cursor;
        let (game, events, seconds) = (&mut *turn.game, turn.events, turn.seconds);
        let definitions = &mut self.definitions;
        let host = Host { game, definitions, events, cursor: &mut cursor, seconds };
        let progress = task.resume(&self.sandbox, host);
        task.cursor = cursor;
        turn.has_work |= !matches!(progress, Ok(Progress::None));
        match progress {
            Ok(Progress::None | Progress::Waits(None)) => self.tasks.push_back(task),
            Ok(Progress::Waits(Some(request))) => {
                // An answer comes before its acknowledgement, so a later wait for it looks from here.
                task.cursor = turn.events.end();
                turn.requests.push((task.id, request));
                self.tasks.push_back(task);
            }
            Ok(Progress::Ended) => turn.game.client.queue.cancel(Cancel::Script(task.id)),
            Err(mut fault) => {
                let (id, by_player) = (task.id, task.by_player);
                drop(task);
                turn.game.client.queue.cancel(Cancel::Script(id));
                let is_culprit =
                    |handler: &mut Handler| fault.hit_limit && handler.task == Some(id);
                if self.definitions.handlers.extract_if(.., is_culprit).count() > 0 {
                    fault.text.push_str(". Its handler is off until `reload`");
                }
                self.report(&fault, by_player, turn.game.client);
            }
        }
    }

    fn report(&mut self, fault: &LuaError, by_player: bool, client: &mut Client) {
        match by_player {
            true => client.fail_action(fault.text.clone()),
            false => client.print(Message::RED, &fault.text),
        }
        self.is_low_on_memory |= fault.hit_limit && self.sandbox.is_low_on_memory();
    }

    /// Ends a task whose request was refused.
    pub fn refuse(&mut self, id: ScriptId, reason: &str, client: &mut Client) {
        let place = self.tasks.iter().position(|task| task.id == id);
        if let Some(task) = place.and_then(|place| self.tasks.remove(place)) {
            client.queue.cancel(Cancel::Script(id));
            let text = format!("{}:{}: {reason}", self.sandbox.name, task.line);
            self.report(&LuaError { text, hit_limit: false }, task.by_player, client);
        }
    }

    /// Ends every task. Handlers stay, but skip the events so far.
    pub fn cancel(&mut self, events: &Events, client: &mut Client) {
        self.tasks.drain(..).for_each(|task| client.queue.cancel(Cancel::Script(task.id)));
        self.definitions.handlers.iter_mut().for_each(|handler| handler.cursor = events.end());
    }

    pub fn wants(&self, kind: Kind) -> bool {
        self.definitions.handlers.iter().any(|handler| handler.kind == kind)
    }

    /// Copies changed values into the script's `store` table. Unchanged tables keep their identity.
    pub fn fill_store(&mut self, store: &Store) {
        let lua = &self.sandbox.lua;
        if let Ok(table) = lua.globals().raw_get::<mlua::Table>("store") {
            for (key, value) in differences(&self.stored, store) {
                let value = to_lua(lua, &value.unwrap_or_default());
                if let Err(error) = value.and_then(|value| table.raw_set(key, value)) {
                    return log::warn!("cannot fill the store of {}: {error}", self.sandbox.name);
                }
            }
        }
        self.stored.clone_from(store);
    }

    /// Each script has a copy of the store, so only what it has changed there is taken over.
    pub fn save_store(&mut self, store: &mut Store, client: &mut Client) {
        match to_store(self.sandbox.lua.globals().raw_get("store").unwrap_or(Value::Nil)) {
            Ok(changed) => {
                update(store, differences(&self.stored, &changed));
                (self.stored, self.store_fault) = (changed, None);
            }
            Err(reason) if self.store_fault.as_ref() == Some(&reason) => {}
            Err(reason) => {
                let name = &self.sandbox.name;
                client.print(Message::RED, &format!("{name}: `store` is not saved: it {reason}."));
                self.store_fault = Some(reason);
            }
        }
    }
}
