//! Passes an action to whatever is open or to the game, and carries out what the game hands back.

use std::time::Instant;

use super::dialog::Dialog;
use super::outcome::{Input, Outcome};
use super::pickers::{Items, Picker};
use super::{Intent, Playback, Ui, panels};
use crate::action::{Action, ClientSetting, KeysAction, TileMode, Verbosity};
use crate::game::profile::Change;
use crate::game::{Game, Response, Source};
use crate::keymap::Mode;
use crate::protocol::request::may_hold_password;
use crate::storage::{KeyTask, Setting};

/// Limits recursion, since a line may open the command line and submit another.
const MAX_NESTING: u8 = 8;

impl Ui {
    pub(super) fn perform_all(&mut self, actions: &[Action], game: &mut Game, now: Instant) {
        if self.nesting < MAX_NESTING {
            self.nesting += 1;
            actions.iter().for_each(|action| self.perform(action, game, now));
            self.nesting -= 1;
        }
    }

    pub(super) fn perform(&mut self, action: &Action, game: &mut Game, now: Instant) {
        use Action::{Cancel, Count, Explore, Hold, Item, Move, Slot};
        match action {
            Move(_) | Hold(..) | Count(_) | Slot(_) | Item(..) | Explore | Cancel
                if !self.is_on_map() =>
            {
                return self.deliver(Input::Action(action), game, now);
            }
            // Look mode falls back on the map's keys only for directions, so server commands are ignored.
            // `<` and `>` move the overview's cursor.
            Action::Send(text)
                if self.modes().contains(&Mode::Look) && !game.scripts().lua.defines(text) =>
            {
                if let Some(Ok(action)) = Action::parse_yielding(text) {
                    self.deliver(Input::Action(&action), game, now);
                }
                return;
            }
            Cancel => self.play.unread.tells.clear(),
            _ => {}
        }
        // Asking to leave a second time is as good as a yes.
        let is_confirmed = matches!(action, Action::Exit | Action::Disconnect)
            && matches!(&self.dialog, Some(Dialog::Confirm(_, asked)) if asked == action)
            && self.source.script().is_none();
        let source = if is_confirmed { Source::Confirmed } else { self.source };
        self.perform_as(source, action, game, now);
    }

    fn perform_as(&mut self, source: Source, action: &Action, game: &mut Game, now: Instant) {
        match game.perform(source, action, now) {
            Response::Accepted | Response::Refused(_) => {}
            Response::Holding(latch, way) => self.keyboard.handle_holding(latch, way, game, now),
            Response::Confirm(question, action) => self.open(Dialog::Confirm(question, action)),
            Response::Unhandled(action) => self.carry_out(&action, game, now),
        }
    }

    fn carry_out(&mut self, action: &Action, game: &mut Game, now: Instant) {
        // A guest must not get to choose another server, and a private world has no other.
        let has_other_servers = !game.is_kiosk() && game.target().is_some_and(|it| !it.is_private);
        match action {
            Action::Keys(action) => self.change_keys(action, game),
            Action::Disconnect if has_other_servers => {
                game.disconnect();
                self.ask_for_keys(KeyTask::Load, game);
                self.lobby.return_to_start();
                (self.in_game, self.dialog) = (false, None);
            }
            Action::Exit | Action::Disconnect => self.intents.push(Intent::Exit),
            Action::Suspend => self.intents.push(Intent::Suspend),
            Action::Redraw => self.intents.push(Intent::Repaint),
            Action::Pause => self.intents.push(Intent::Playback(Playback::Pause)),
            Action::Faster => self.intents.push(Intent::Playback(Playback::Faster)),
            Action::Slower => self.intents.push(Intent::Playback(Playback::Slower)),
            Action::Verbosity(_) if !self.options.reader => {
                game.inform("That is a setting of the reader mode, which `--reader` starts.")
            }
            Action::Verbosity(level) => {
                self.options.verbosity = level.unwrap_or(match self.options.verbosity {
                    Verbosity::Brief => Verbosity::Normal,
                    Verbosity::Normal => Verbosity::Full,
                    Verbosity::Full => Verbosity::Brief,
                });
                game.inform(&format!("Verbosity: {:?}.", self.options.verbosity));
            }
            Action::ToggleMouse | Action::ToggleGauge | Action::Tiles(_) if self.options.reader => {
                game.inform(panels::NO_PICTURE)
            }
            Action::Tiles(mode) => {
                game.inform(match self.pictures.switch(*mode, &mut self.intents) {
                    TileMode::Off => "Pictures are off.",
                    TileMode::Portraits => {
                        "Pictures: portraits of what you look at, choose, target or hear."
                    }
                    TileMode::Map => "Pictures: the map, and portraits.",
                })
            }
            Action::ToggleMouse => {
                self.options.mouse = Some(!self.wants_mouse());
                game.inform(match self.wants_mouse() {
                    true => "The mouse is on: click to travel and to choose.",
                    false => "The mouse is off.",
                });
            }
            Action::Setting(ClientSetting::Save) => {
                let mut settings = vec![
                    ("command-window", Setting::Number(game.client().queue.window)),
                    ("bell-on-hunger", Setting::Switch(game.alerts().rings_for_hunger())),
                ];
                settings.extend(self.options.mouse.map(|on| ("mouse", Setting::Switch(on))));
                self.intents.push(Intent::SaveSettings(settings))
            }
            Action::Setting(ClientSetting::SaveWindowPlaces) => {
                game.inform("There is nothing to save: the panes follow the terminal's size.")
            }
            // A dialog that waits for an answer is not covered by one that does not.
            Action::Open(_) | Action::Show(_)
                if matches!(self.dialog, Some(Dialog::Lost(_) | Dialog::Question(..))) => {}
            Action::Open(panel) => {
                match panels::open(*panel, self.options.reader, &mut self.play, &self.keymap, game)
                {
                    Ok((dialog, action)) => {
                        self.dialog = dialog;
                        self.perform_all(action.as_slice(), game, now);
                    }
                    Err(advice) => {
                        self.dialog = None;
                        game.inform(advice);
                    }
                }
            }
            Action::Show(filter) => match Items::filtered(filter) {
                Ok(items) => self.open(Dialog::Picker(Picker::new(items))),
                Err(advice) => game.warn(&advice),
            },
            _ => self.deliver(Input::Action(action), game, now),
        }
    }

    /// Passes an input to the dialog or screen that has the focus.
    pub(super) fn deliver(&mut self, input: Input, game: &mut Game, now: Instant) {
        let is_cancel = input == Input::Action(&Action::Cancel);
        let outcome = match &mut self.dialog {
            // Only the player may say yes.
            Some(Dialog::Confirm(..)) if self.source.script().is_some() => return,
            Some(Dialog::Lost(reason)) if is_cancel => {
                return self.intents.push(Intent::Fail(reason.clone()));
            }
            Some(Dialog::Question(query, _)) if !self.in_game && !query.one_key && is_cancel => {
                self.dialog = None;
                return self.deliver(input, game, now);
            }
            Some(Dialog::Picker(list)) if self.options.reader => {
                list.handle_numbered(input, game.world())
            }
            Some(dialog) => dialog.handle(input, self.keyboard.press, game.client()),
            None if self.in_game => self.play.handle(input, game),
            None => return self.intents.extend(self.lobby.handle(input, game, now)),
        };
        // Closing a dialog brings back the server's question, if one is unanswered.
        let question = || game.client().query().cloned().map(Dialog::question);
        let closed =
            outcome.closes().then(|| std::mem::replace(&mut self.dialog, question())).flatten();
        if matches!(closed, Some(Dialog::Confirm(_, Action::Keys(KeysAction::Import)))) {
            self.import_offer = None;
            game.remember(Change::OfferedImport);
        }
        match (outcome, closed) {
            (Outcome::Close, Some(Dialog::Lost(_))) => {
                (self.in_game, self.dialog) = (false, None);
                game.reconnect();
            }
            (Outcome::Yes, Some(Dialog::Confirm(_, action))) => {
                self.perform_as(Source::Confirmed, &action, game, now)
            }
            (Outcome::Refuse(reason), _) => game.warn(&reason),
            (Outcome::Read(pager), _) => self.open(Dialog::Pager(pager)),
            (Outcome::PerformAndStay(action), _) => self.perform(&action, game, now),
            (Outcome::Perform(actions), _) => self.perform_all(&actions, game, now),
            (Outcome::Submit(line, actions), _) => {
                if !line.is_empty() && !may_hold_password(&line) {
                    game.remember(Change::Typed(line));
                }
                self.perform_all(&actions, game, now);
            }
            _ => {}
        }
    }
}
