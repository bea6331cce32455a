//! Lua scripts, and when each gets to run.
//!
//! Scripts are stepped once in a turn of the loop, after its packets and keys, so they never see half
//! of a server's tick. Nothing here acts on the game: what a script wants done is returned as actions.

mod events;
mod host;
mod sandbox;
mod script;
mod task;
mod values;
pub mod view;

use std::time::{Duration, Instant};

use events::{Events, Kind};
pub use host::GameView;
pub use sandbox::CpuClock;
use script::{Script, Turn};
use serde_json::Value as Json;
use task::{Task, Wait};

use crate::client::{Client, ScriptId};
use crate::protocol::{Message, Sound, Stat};
use crate::script::store::Store;
use crate::script::{Parsed, ScriptFile};
use crate::text::Text;

/// After this much processor time the remaining tasks wait for the next turn, and keys are read.
const MAX_TURN: Duration = Duration::from_millis(20);

/// The least time for which the loop sleeps on a script's account, so that none can make it spin.
const MIN_SLEEP: Duration = Duration::from_millis(10);

/// Checks a file's syntax without running it.
pub fn check(file: &ScriptFile) -> Result<(), String> {
    Script::compile(file, Duration::default).map(drop)
}

/// A function that the player has asked for.
struct Call {
    name: String,
    argument: String,
    by_player: bool,
}

pub struct LuaScripts {
    clock: CpuClock,
    /// Lowest layer first.
    scripts: Vec<Script>,
    events: Events,
    calls: Vec<Call>,
    /// When `game.now` was 0.
    epoch: Option<Instant>,
    last_step: Option<Instant>,
    has_work: bool,
}

impl LuaScripts {
    pub fn new(clock: CpuClock) -> Self {
        Self {
            clock,
            scripts: Vec::new(),
            events: Events::default(),
            calls: Vec::new(),
            epoch: None,
            last_step: None,
            has_work: false,
        }
    }

    /// Replaces the loaded scripts by `files`. An unchanged script keeps running unless `restart` is set,
    /// as does the old version of one that does not compile. Returns whether all have compiled.
    pub fn load(&mut self, files: &[ScriptFile], restart: bool, client: &mut Client) -> bool {
        let (mut earlier, mut all_compile) = (std::mem::take(&mut self.scripts), true);
        for file in files {
            let previous = earlier.iter().position(|script| script.file.name == file.name);
            if restart || previous.is_none_or(|index| earlier[index].file != *file) {
                match Script::compile(file, self.clock) {
                    Ok(script) => {
                        self.scripts.push(script);
                        self.events.reset_snapshot();
                        continue;
                    }
                    Err(fault) => client.print(Message::RED, &fault),
                }
                all_compile = false;
            }
            self.scripts.extend(previous.map(|index| earlier.swap_remove(index)));
        }
        earlier.iter_mut().for_each(|script| script.cancel(&self.events, client));
        self.has_work = !self.scripts.is_empty();
        all_compile
    }

    /// Drops every script, when the character leaves the game.
    pub fn unload(&mut self, client: &mut Client) {
        self.cancel(client);
        *self = Self::new(self.clock);
    }

    /// Ends every task. Returns whether there was one.
    pub fn cancel(&mut self, client: &mut Client) -> bool {
        let was_running = self.running().next().is_some();
        self.calls.clear();
        self.scripts.iter_mut().for_each(|script| script.cancel(&self.events, client));
        was_running
    }

    /// `line` is the name of a command or a global function, and then its argument.
    pub fn call(&mut self, line: &str, by_player: bool) {
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        self.calls.push(Call { name: name.into(), argument: argument.trim().into(), by_player });
        self.has_work = true;
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.scripts.iter().flat_map(|it| it.definitions.commands.keys()).map(String::as_str)
    }

    /// Whether the first word of `line` is a command of a script's.
    pub fn defines(&self, line: &str) -> bool {
        let word = line.split_whitespace().next().unwrap_or_default();
        self.commands().any(|name| name.eq_ignore_ascii_case(word))
    }

    /// Whether a function that the player has called is yet to end.
    pub fn is_calling(&self) -> bool {
        !self.calls.is_empty() || self.tasks().any(|task| task.by_player)
    }

    fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.scripts.iter().flat_map(|script| &script.tasks)
    }

    /// The names of the tasks that wait for something.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        self.tasks().map(|task| task.name.as_str())
    }

    pub fn status(&self) -> impl Iterator<Item = &Text> {
        self.scripts.iter().flat_map(|script| script.definitions.status.values())
    }

    pub fn handle_message(&mut self, message: &Message) {
        if !self.scripts.is_empty() {
            self.events.handle_message(message);
        }
    }

    pub fn wants_sounds(&self) -> bool {
        self.scripts.iter().any(|script| script.wants(Kind::Sound))
    }

    pub fn handle_sound(&mut self, sound: &Sound) {
        if self.wants_sounds() {
            self.events.handle_sound(sound);
        }
    }

    pub fn refuse(&mut self, task: ScriptId, reason: &str, client: &mut Client) {
        self.scripts.iter_mut().for_each(|script| script.refuse(task, reason, client));
    }

    /// Whether the task has called `game.find`, `game.places` or `game.travel`, and waits for the outcome.
    pub fn awaits_answer(&self, task: ScriptId) -> bool {
        self.tasks().any(|it| it.id == task && matches!(it.wait, Wait::Answer(None)))
    }

    /// Lets such a call return `values`.
    pub fn answer(&mut self, task: ScriptId, values: Vec<Json>) {
        let mut tasks = self.scripts.iter_mut().flat_map(|script| &mut script.tasks);
        if let Some(Task { wait: Wait::Answer(answer), .. }) = tasks.find(|it| it.id == task) {
            answer.get_or_insert(values);
        }
    }

    pub fn is_idle(&self) -> bool {
        self.scripts.is_empty() && self.calls.is_empty()
    }

    /// Runs whatever is due, and changes `store` as the scripts do. The actions must be performed or refused
    /// before the next step.
    pub fn step(
        &mut self,
        game: &mut GameView,
        store: &mut Store,
        now: Instant,
    ) -> Vec<(ScriptId, Parsed)> {
        (self.last_step, self.has_work) = (Some(now), false);
        // The stats come last at login, so a script that begins with them finds the items there too.
        if !game.client.world.stats.is_known(Stat::MAX_HP) && self.calls.is_empty() {
            return Vec::new();
        }
        let seconds = (now - *self.epoch.get_or_insert(now)).as_secs_f64();
        let is_wanted = |kind| self.scripts.iter().any(|script| script.wants(kind));
        self.events.observe(&game.client.world, game.classifier, is_wanted);
        let mut turn =
            Turn { game, events: &self.events, seconds, requests: Vec::new(), has_work: false };

        // A call waits until every file has had its chance to define what is called.
        if self.scripts.iter().all(Script::has_begun) {
            self.calls.drain(..).for_each(|call| start(&mut self.scripts, call, &mut turn));
        }
        let (clock, ends_at) = (self.clock, (self.clock)() + MAX_TURN);
        for script in &mut self.scripts {
            script.begin(&mut turn);
            script.start_handlers(&mut turn);
            if !script.tasks.is_empty() {
                script.fill_store(store);
                run_tasks(script, &mut turn, || clock() < ends_at);
                script.save_store(store, turn.game.client);
            }
        }
        for mut script in self.scripts.extract_if(.., |script| script.is_low_on_memory) {
            script.cancel(&self.events, turn.game.client);
            let notice = format!("{} is off until `reload`, to free its memory.", script.file.name);
            turn.game.client.print(Message::RED, &notice);
        }
        self.has_work = turn.has_work;
        turn.requests
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let earliest = self.last_step.filter(|_| !self.is_idle())? + MIN_SLEEP;
        if self.has_work {
            return Some(earliest);
        }
        let instant = |seconds| self.epoch?.checked_add(Duration::try_from_secs_f64(seconds).ok()?);
        Some(self.tasks().filter_map(Task::deadline).filter_map(instant).min()?.max(earliest))
    }
}

/// Starts the called command or function. The script of the highest keymap layer wins.
fn start(scripts: &mut [Script], Call { name, argument, by_player }: Call, turn: &mut Turn) {
    for script in scripts.iter_mut().rev() {
        let command = script.definitions.commands.get(&name.to_lowercase()).cloned();
        if let Some(function) = command.or_else(|| script.global_function(&name)) {
            if let Some(task) = script.spawn(name, function, argument, turn) {
                task.by_player = by_player;
            }
            return;
        }
    }
    let advice = "Define it in a file that your keymap names by `script = \"FILE.lua\"`.";
    turn.game.client.fail_action(format!("There is no Lua function `{name}`. {advice}"));
}

/// Resumes each task once, and lets handlers work through their events, for as long as there is time.
fn run_tasks(script: &mut Script, turn: &mut Turn, has_time: impl Fn() -> bool) {
    let mut due = script.tasks.len();
    while due > 0 {
        for _ in 0..due {
            script.resume_first(turn);
            if !has_time() {
                return turn.has_work = true;
            }
        }
        let waiting = script.tasks.len();
        script.start_handlers(turn);
        due = script.tasks.len() - waiting;
        script.tasks.rotate_right(due);
    }
}
