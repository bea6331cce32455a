//! Taps, clicks and the wheel.

use std::time::Instant;

use ratatui::layout::Position;

use super::Ui;
use super::outcome::Input;
use super::widgets::is_narrow;
use super::widgets::taps::Tap;
use crate::action::{Action, Motion};
use crate::game::Game;
use crate::keymap::Mode;
use crate::terminal::key::Stroke;

impl Ui {
    /// Unless the player has chosen, the mouse is on in a window that is likely to be a phone's.
    pub fn wants_mouse(&self) -> bool {
        self.options.mouse.unwrap_or(is_narrow(self.size.width))
    }

    pub(super) fn explain_taps(&self, game: &mut Game) {
        if is_narrow(self.size.width) && !self.options.reader && !self.options.replaying {
            game.inform(match self.wants_mouse() {
                true => "Tap the map to travel, and a hint or a row to choose it.",
                false => "To play by taps, type `toggle-mouse` on the command line.",
            });
        }
    }

    pub fn handle_click(&mut self, position: Position, game: &mut Game, now: Instant) {
        let tap = self.panes.taps.at(position);
        if !matches!(tap, Some(Tap::Press(_))) {
            self.sequence = Default::default();
        }
        if self.modes().contains(&Mode::Play) {
            game.interrupt();
            self.play.unread.cancel_answer();
        }
        match tap {
            Some(Tap::Perform(action)) => self.perform(&action, game, now),
            Some(Tap::OnMap(action)) if self.is_on_map() => self.perform(&action, game, now),
            Some(Tap::Row(id, then)) => {
                self.deliver(Input::Row(id), game, now);
                self.perform_all(then.as_slice(), game, now);
            }
            Some(Tap::Press(key)) => self.handle_key(key, Stroke::Press, game, now),
            None if self.modes().contains(&Mode::Play) => {
                let action = self.play.handle_click(position, game.world());
                self.perform_all(action.as_slice(), game, now);
            }
            _ => {}
        }
    }

    pub fn handle_wheel(&mut self, motion: Motion, game: &mut Game, now: Instant) {
        if self.dialog.is_some() || !self.in_game {
            self.deliver(Input::Action(&Action::Select(motion)), game, now);
        } else if self.modes().contains(&Mode::Look) {
            let zoom = if motion == Motion::Previous { Action::ZoomIn } else { Action::ZoomOut };
            self.deliver(Input::Action(&zoom), game, now);
        }
    }
}
