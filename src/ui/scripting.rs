//! Does what scripts ask for, without disturbing whatever the player has open.

use super::dialog::Dialog;
use super::pickers::Items;
use super::play::ScriptSigns;
use super::{Cause, Context, Intent, Ui};
use crate::action::{Action, ProgramAction};
use crate::client::{Latch, Phase, ScriptId};
use crate::game::profile::{Change, differences};
use crate::protocol::request::Erasure;
use crate::script::lua::{Deed, Outlook};
use crate::storage::KeyTask;
use crate::text::Text;

impl Ui {
    /// A character has entered play. Its Lua begins when its keymap has been read.
    pub(super) fn begin_scripts(&mut self, context: &mut Context) {
        let server = context.session.target.as_ref().map(|target| target.address.to_string());
        context.scripts.programs.handle_play(&server.unwrap_or_default(), context.client);
        self.ask_for_keys(KeyTask::Load, context);
    }

    /// The connection has ended.
    pub(super) fn end_scripts(&mut self, context: &mut Context) {
        context.scripts.programs.handle_disconnected(context.client);
        context.scripts.lua.unload(context.client);
    }

    /// Its keys and its Lua must not pass to the next one.
    pub(super) fn leave_character(&mut self, context: &mut Context) {
        context.scripts.lua.unload(context.client);
        context.session.recorded = None;
        context.intend(Intent::Keys(None, KeyTask::Load));
    }

    pub(super) fn manage_programs(&mut self, action: &ProgramAction, context: &mut Context) {
        context.scripts.programs.perform(action, context.client);
        let running: Vec<&str> = context.scripts.lua.running().collect();
        if *action == ProgramAction::List && !running.is_empty() {
            let listed = format!("In Lua: {}.", running.join(", "));
            context.inform(&listed);
        }
    }

    pub(super) fn call_lua(&mut self, line: &str, context: &mut Context) {
        let name = line.split_whitespace().next();
        let is_running = context.scripts.lua.running().any(|running| Some(running) == name);
        if context.client.phase() == Phase::Playing
            && !(is_running && context.cause == Cause::HeldKey)
        {
            context.record(&format!("lua {line}"), 0);
            context.scripts.lua.call(line);
        }
    }

    pub(super) fn cancel_lua(&mut self, context: &mut Context) {
        if context.scripts.lua.cancel(context.client) {
            context.inform("Cancelled.");
        }
    }

    pub(super) fn refuse_script(&mut self, reason: &str, context: &mut Context) {
        if let Some(task) = context.client.queue.speaker() {
            context.scripts.lua.refuse(task, reason, context.client);
        }
    }

    /// Called once in a turn.
    pub fn run_lua(&mut self, context: &mut Context) {
        if context.scripts.lua.is_at_rest() {
            return;
        }
        let owner = context.session.owner(context.client).profile_key();
        let before = context.session.profile.stores.get(&owner).cloned().unwrap_or_default();
        let mut store = before.clone();
        let mut outlook =
            Outlook { client: context.client, classifier: &mut self.play.glyphs.classifier };
        let deeds = context.scripts.lua.step(&mut outlook, &mut store, context.now);
        if store != before {
            context.remember(Change::Stored { owner, values: differences(&before, &store) });
        }
        self.is_sandboxed = true;
        for (task, deed) in deeds {
            if let Err(reason) = self.do_for(task, deed, context) {
                context.scripts.lua.refuse(task, &reason, context.client);
            }
        }
        self.is_sandboxed = false;
    }

    /// Says whether the screen has changed.
    pub(super) fn advance_programs(&mut self, context: &mut Context) -> bool {
        context.scripts.programs.advance(context.client);
        while let Some((script, line)) = context.scripts.programs.poll_local_command() {
            if let Err(reason) = self.do_for(script, Deed::Run(line), context) {
                context.complain(&format!("A script's `localcmd` is refused: {reason}."));
            }
        }
        // A script may have answered the server's question.
        let is_answered = |dialog: &mut Dialog| {
            matches!(dialog, Dialog::Question(..)) && context.client.query().is_none()
        };
        self.script_has_acted |= self.dialog.take_if(is_answered).is_some();
        let signs = ScriptSigns::of(context.scripts, context.session.recorded.is_some());
        let has_changed = std::mem::take(&mut self.script_has_acted) || self.play.signs != signs;
        self.play.signs = signs;
        has_changed
    }

    fn do_for(
        &mut self,
        script: ScriptId,
        deed: Deed,
        context: &mut Context,
    ) -> Result<(), String> {
        context.client.queue.speak_for(Some(script));
        let done = match deed {
            Deed::Send(command, count) => send(&command, count, context),
            Deed::Act(verb, tag, count) => {
                Items::act_on(verb, tag, count, context);
                Ok(())
            }
            Deed::Run(line) => self.run_line(&line, context),
        };
        context.client.queue.speak_for(None);
        done
    }

    /// What needs no screen goes straight to the queue, where a key would act on an open list.
    fn run_line(&mut self, line: &str, context: &mut Context) -> Result<(), String> {
        let parse = |line: &str| Action::parse(line).map_err(|usage| usage.to_string());
        let step = match parse(line)? {
            Action::Slot(slot) => {
                parse(context.session.slots(context.client).get(slot).map_or("", String::as_str))?
            }
            step => step,
        };
        match &step {
            Action::Send(command) => send(command, 0, context)?,
            Action::Move(direction) => send(direction.name(), 0, context)?,
            &Action::Hold(latch, Some(direction)) => {
                send(&format!("{} {}", latch.name(), direction.number()), 0, context)?;
                if latch == Latch::Fire {
                    send("fire_stop", 0, context)?;
                }
            }
            Action::Item(verb, name) => drop(Items::act_on_named(*verb, name, 0, context)),
            _ => {
                self.script_has_acted = true;
                self.perform(&step, context);
            }
        }
        Ok(())
    }
}

fn send(command: &str, count: u32, context: &mut Context) -> Result<(), String> {
    // What is judged must be what is sent, and the queue drops control characters.
    let command = &Text::clean(command);
    if Erasure::of(command).is_some() {
        return Err("a command that can erase the character is yours to type".into());
    }
    context.client.queue.push(command, count).map_err(|refusal| refusal.to_string())
}
