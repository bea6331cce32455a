//! Gives Lua and external scripts their turns, and performs what they ask for.

use std::io;
use std::time::Instant;

use super::perform::{Refusal, Result, impossible};
use super::profile::Change;
use super::{Event, Game, Response, Source};
use crate::action::{Action, MapAction};
use crate::client::ScriptId;
use crate::script::lua::GameView;
use crate::script::store::differences;
use crate::script::{Parsed, Programs, ScriptFile, Scripts};

pub(super) const REPLACED: &str = "Another journey has begun.";

impl Game {
    pub fn scripts(&self) -> &Scripts {
        &self.scripts
    }

    /// Lets the event loop connect external scripts to their processes.
    pub fn programs_mut(&mut self) -> &mut Programs {
        &mut self.scripts.programs
    }

    pub fn handle_failed_start(&mut self, script: ScriptId, error: &io::Error, now: Instant) {
        self.scripts.programs.handle_failed_start(script, error, &mut self.client);
        self.update(now);
    }

    /// Loads the keymap's Lua files, and the shipped ones that are switched on. With `restart`, unchanged
    /// ones start again too. Returns whether all have compiled.
    pub fn load_scripts(&mut self, files: &[ScriptFile], restart: bool, now: Instant) -> bool {
        self.keymap_scripts = files.into();
        let files = &self.script_files();
        let have_compiled =
            self.is_playing() && self.scripts.lua.load(files, restart, &mut self.client);
        self.run_lua(now);
        have_compiled
    }

    pub(super) fn start_programs(&mut self) {
        let server = self.target.as_ref().map(|target| target.address.to_string());
        self.scripts.programs.handle_play(&server.unwrap_or_default(), &mut self.client);
    }

    pub(super) fn call_lua(&mut self, source: Source, line: &str) -> Result<()> {
        if !self.is_playing() {
            return impossible("Scripts run only while you play a character.");
        }
        let name = line.split_whitespace().next();
        if source != Source::HeldKey || self.scripts.lua.running().all(|it| Some(it) != name) {
            self.record(source, &format!("lua {line}"), 0);
            self.scripts.lua.call(line, source.script().is_none());
        }
        Ok(())
    }

    pub(super) fn run_lua(&mut self, now: Instant) {
        if self.scripts.lua.is_idle() {
            return;
        }
        let owner = self.owner().profile_key();
        let before = self.profile.stores.get(&owner).cloned().unwrap_or_default();
        let mut store = before.clone();
        let (client, classifier) = (&mut self.client, &mut self.classifier);
        let mut view = GameView { client, classifier, is_appraising: self.appraisal.is_busy() };
        let actions = self.scripts.lua.step(&mut view, &mut store, now);
        if store != before {
            self.remember(Change::Stored { owner, values: differences(&before, &store) });
        }
        for (task, action) in actions {
            match action {
                Ok(action) if self.scripts.lua.awaits_answer(task) => {
                    self.perform_and_answer(task, &action, now)
                }
                _ => self.perform_for(Source::Lua(task), action, now),
            }
        }
    }

    /// Begins a search or a journey whose outcome the Lua function waits for.
    fn perform_and_answer(&mut self, task: ScriptId, action: &Action, now: Instant) {
        if !matches!(action, Action::Map(MapAction::Find(_) | MapAction::Places)) {
            self.stop_travel(REPLACED);
            self.traveller = Some(task);
        }
        if let Response::Refused(reason) = self.perform(Source::Lua(task), action, now) {
            self.traveller.take_if(|it| *it == task);
            self.scripts.lua.answer(task, vec![false.into(), reason.into()]);
        }
    }

    /// Tells the Lua function that waits for the journey, if any, how it has ended.
    pub(super) fn answer_traveller(&mut self, ending: &std::result::Result<String, String>) {
        let (Ok(text) | Err(text)) = ending;
        if let Some(task) = self.traveller.take() {
            self.scripts.lua.answer(task, vec![ending.is_ok().into(), text.as_str().into()]);
        }
    }

    /// Carries out as many lines of the external scripts as their limits allow.
    pub fn run_programs(&mut self, now: Instant) {
        while let Some((script, action)) = self.scripts.programs.poll_action(&mut self.client, now)
        {
            self.perform_for(Source::Program(script), action, now);
        }
        self.update(now);
    }

    /// Performs a script's action. One whose effect depends on what is open on the screen becomes an event.
    fn perform_for(&mut self, source: Source, action: Parsed, now: Instant) {
        let response = match action {
            Ok(action @ (Action::Cancel | Action::Count(_) | Action::Hold(_, None))) => {
                Response::Unhandled(action)
            }
            Ok(action) => self.perform(source, &action, now),
            Err(usage) => self.refuse(source, &Refusal::Invalid(usage), now),
        };
        if let Response::Unhandled(action) | Response::Confirm(_, action) = response {
            self.events.push_back(Event::Requested(source, action));
        }
    }

    pub(super) fn refuse(&mut self, source: Source, refusal: &Refusal, now: Instant) -> Response {
        let Self { scripts: Scripts { lua, programs }, client, .. } = self;
        let reason = refusal.to_string();
        match (source, refusal) {
            (Source::Program(id), _) => programs.refuse(id, &complaint(refusal), client, now),
            (Source::Lua(_), Refusal::Locked(_) | Refusal::Impossible(_)) => self.warn(&reason),
            (Source::Lua(task), _) => lua.refuse(task, &reason, client),
            _ => self.warn(&reason),
        }
        Response::Refused(reason)
    }
}

/// Completes a sentence that begins with an external script's name.
fn complaint(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Locked(name) => {
            format!("may not drop your {name}, which is locked. Unlock it first.")
        }
        Refusal::DeleteCommand(it) => {
            format!("may not send `{}`, which can erase your character.", it.word())
        }
        _ => format!("was refused: {refusal}"),
    }
}
