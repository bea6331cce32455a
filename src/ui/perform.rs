//! Carries out a step, or passes it to whatever has the keys.

use super::dialog::{Confirmed, Dialog};
use super::outcome::Outcome;
use super::pickers::{Items, Picker};
use super::{Context, Input, Intent, Playback, Ui, panels};
use crate::action::{Action, Tuning, actions};
use crate::client::Phase;
use crate::game::travel::Goal;
use crate::keymap::Mode;
use crate::protocol::request::Erasure;
use crate::protocol::stats::Stat;
use crate::storage::Setting;
use crate::text::Text;

/// A quick slot may name another, but not for ever.
const MAX_NESTING: u8 = 8;

fn on_or_off(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

impl Ui {
    pub(super) fn perform(&mut self, action: &Action, context: &mut Context) {
        match action {
            Action::Send(command) => self.send(command, context),
            Action::Suspend if self.kiosk => context.inform("There is no shell here."),
            _ if self.kiosk && action.reaches_outside() => {
                context.complain("Guests can neither run programs nor change files here.")
            }
            _ if self.is_sandboxed && action.reaches_outside() => {
                self.refuse_script("Lua may not start a program or change a file", context)
            }
            // It could hold `delete`, and then the answer to the server's question.
            Action::Raw(_) if self.is_sandboxed => {
                self.refuse_script("Lua may not send a raw packet; use `game.send`", context)
            }
            Action::Program(action) => self.manage_programs(action, context),
            Action::Lua(line) => self.call_lua(line, context),
            Action::Keys(action) => self.change_keys(action, context),
            Action::Tune(tuning) => self.tune(*tuning, context),
            Action::Exit | Action::Disconnect => self.leave(action, context),
            Action::Suspend => context.intend(Intent::Suspend),
            Action::Redraw => context.intend(Intent::Repaint),
            Action::Pause => context.intend(Intent::Playback(Playback::Pause)),
            Action::Faster => context.intend(Intent::Playback(Playback::Faster)),
            Action::Slower => context.intend(Intent::Playback(Playback::Slower)),
            Action::ToggleMouse => {
                self.mouse = !self.mouse;
                context.inform(match self.mouse {
                    true => "The mouse is on: click to travel.",
                    false => "The mouse is off.",
                });
            }
            Action::ClearMessages => context.client.world.messages.clear(),
            Action::Raw(packet) => {
                let queued = context.client.queue.push_raw(packet.clone().into());
                context.report(queued);
            }
            Action::Explain(name) => {
                for action in actions().filter(|action| action.name == *name) {
                    context.inform(&format!("{}: {}.", action.usage(), action.help));
                }
            }
            // A dialog that waits for an answer is not covered by one that does not.
            Action::Open(_) | Action::Show(_)
                if matches!(self.dialog, Some(Dialog::Lost(_) | Dialog::Question(..))) => {}
            Action::Open(panel) => {
                self.dialog = panels::open(*panel, &mut self.play, &self.keymap, context)
            }
            Action::Show(filter) => match Items::filtered(filter) {
                Ok(items) => self.open(Dialog::Picker(Picker::new(items))),
                Err(advice) => context.complain(&advice),
            },
            Action::Cancel if self.in_game && self.modes() == [Mode::Play] => {
                self.cancel_lua(context);
                self.deliver(Input::Action(action), context);
            }
            _ => self.deliver(Input::Action(action), context),
        }
    }

    fn send(&mut self, command: &Text, context: &mut Context) {
        let word = command.split_whitespace().next().unwrap_or_default();
        if context.scripts.lua.commands().any(|name| name.eq_ignore_ascii_case(word)) {
            self.call_lua(command, context);
        } else if let Some(erasure) = Erasure::of(command) {
            let warning = match erasure {
                Erasure::Quit => {
                    "On some servers `quit` erases your character. To stop playing, type `exit`. Send `quit`?"
                }
                Erasure::Delete => "`delete` erases your character for good. Send it?",
            };
            self.open(Dialog::Confirm(warning.into(), Confirmed::Send(command.clone())));
        } else {
            self.play.send(command, context);
        }
    }

    fn tune(&mut self, tuning: Tuning, context: &mut Context) {
        let window = &mut context.client.queue.window;
        let told = match tuning {
            Tuning::Window(size) => {
                *window = size.unwrap_or(*window);
                format!("The command window is {window}.")
            }
            Tuning::FoodBell => {
                self.play.toggle_hunger_bell();
                format!("The bell for low food is {}.", on_or_off(self.play.rings_for_hunger()))
            }
            Tuning::Save => {
                let settings = vec![
                    ("command-window", Setting::Number(*window)),
                    ("bell-on-hunger", Setting::Switch(self.play.rings_for_hunger())),
                    ("mouse", Setting::Switch(self.mouse)),
                ];
                return context.intend(Intent::SaveSettings(settings));
            }
            Tuning::SaveWindowPlaces => {
                "There is nothing to save: the panes follow the terminal's size.".into()
            }
        };
        context.inform(&told);
    }

    /// Asks first if the character would be lost.
    fn leave(&mut self, action: &Action, context: &mut Context) {
        let client = &context.client;
        let would_be_lost =
            client.phase() == Phase::Playing && client.world.stats.get(Stat::EXP) == 0;
        let how = if *action == Action::Exit { Confirmed::Exit } else { Confirmed::Disconnect };
        let was_asked = matches!(&self.dialog, Some(Dialog::Confirm(_, asked)) if *asked == how);
        if would_be_lost && !was_asked && !self.replaying {
            let name = &client.world.player.name;
            let warning = format!(
                "{name} has no experience yet, so the server will not save this character. Leave anyway?"
            );
            self.open(Dialog::Confirm(warning, how));
        } else {
            self.confirm(how, context);
        }
    }

    fn confirm(&mut self, confirmed: Confirmed, context: &mut Context) {
        let is_private = context.session.target.as_ref().is_some_and(|target| target.is_private);
        match confirmed {
            Confirmed::Send(command) => context.send(&command, 0),
            Confirmed::Exit => context.intend(Intent::Exit),
            // A guest must not get to choose another server, and a private world has no other.
            Confirmed::Disconnect if self.kiosk || self.replaying || is_private => {
                context.intend(Intent::Exit)
            }
            Confirmed::Import => self.import_keys(context),
            Confirmed::Disconnect => {
                self.let_go(context);
                self.end_scripts(context);
                self.leave_character(context);
                self.lobby.return_to_start(context);
                (self.in_game, self.dialog) = (false, None);
            }
        }
    }

    pub(super) fn deliver(&mut self, input: Input, context: &mut Context) {
        let outcome = match &mut self.dialog {
            // What needs a second thought needs the player's.
            Some(Dialog::Confirm(..)) if context.client.queue.speaker().is_some() => return,
            Some(Dialog::Question(query, _))
                if !self.in_game && !query.one_key && input == Input::Action(&Action::Cancel) =>
            {
                self.dialog = None;
                return self.lobby.handle(input, context);
            }
            Some(dialog) => dialog.handle(input, context),
            None if self.in_game => self.play.handle(input, context),
            None => return self.lobby.handle(input, context),
        };
        if matches!(outcome, Outcome::Stay) {
            return;
        }
        // A question stays open behind whatever covered it.
        let question = context.client.query().cloned().map(Dialog::question);
        let closed = std::mem::replace(&mut self.dialog, question);
        if matches!(closed, Some(Dialog::Confirm(_, Confirmed::Import))) {
            self.close_offer(context);
        }
        match (outcome, closed) {
            (Outcome::Close, Some(Dialog::Lost(_))) => {
                (self.in_game, self.dialog) = (false, None);
                self.lobby.reconnect(context);
            }
            (Outcome::Yes, Some(Dialog::Confirm(_, confirmed))) => self.confirm(confirmed, context),
            (Outcome::Asked, _) => self.play.expect_answer(context),
            (Outcome::Read(pager), _) => self.open(Dialog::Pager(pager)),
            (Outcome::Travel(place), _) => self.play.set_out(Goal::Place(place), context),
            (Outcome::Perform(step), _) => self.perform_nested(&[step], context),
            (Outcome::PerformAll(steps), _) => self.perform_nested(&steps, context),
            _ => {}
        }
    }

    fn perform_nested(&mut self, steps: &[Action], context: &mut Context) {
        if self.nesting < MAX_NESTING {
            self.nesting += 1;
            steps.iter().for_each(|step| self.perform(step, context));
            self.nesting -= 1;
        }
    }
}
