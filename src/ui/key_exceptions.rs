//! The cases in which a key does not do what the focused screen binds it to.

use std::time::{Duration, Instant};

use super::Ui;
use super::dialog::Dialog;
use crate::action::Action;
use crate::game::{FIRST_REPEAT, Game};
use crate::keymap::{Lookup, Mode};
use crate::terminal::key::{Code, Key};

/// For this long after a key in a list or a form, an Enter was probably meant for that too.
const SPARE_ENTER_TIME: Duration = Duration::from_secs(5);

impl Ui {
    fn first_action(&self, modes: &[Mode], key: Key) -> Option<Action> {
        let Lookup::Bound(binding) = self.keymap.lookup(modes, &[key]) else { return None };
        binding.actions.first().cloned()
    }

    /// A letter of another alphabet acts as the key that it lies on, unless it is text or is bound itself.
    pub fn meant_key(&self, typed: Key, on_us_keyboard: Option<Key>) -> Key {
        let Some(place) = on_us_keyboard else { return typed };
        let is_binding = matches!(self.dialog, Some(Dialog::Key(_)));
        let modes = if is_binding { &[Mode::Play] } else { self.modes() };
        let is_text = self.is_typing() && typed.text().is_some();
        if is_text || self.sequence.goes_on_with(typed, &self.keymap, modes) {
            typed
        } else {
            place
        }
    }

    /// Whether the key is an Enter too many, which would open a line that swallows the next steps.
    /// Call for every key that is pressed.
    pub(super) fn is_spare_enter(&mut self, key: Key, game: &mut Game, now: Instant) -> bool {
        let is_early = self.spare_enter_until.take().is_some_and(|until| now < until);
        if !self.is_on_map() {
            // Escape leaves no doubt that the list has gone, and one remark often follows another.
            let is_over = key.code == Code::Escape || self.play.is_talking();
            self.spare_enter_until = (!is_over).then_some(now + SPARE_ENTER_TIME);
        } else if is_early
            && key == Key::plain(Code::Enter)
            && matches!(self.first_action(&[Mode::Play], key), Some(Action::Command(_)))
        {
            self.spare_enter_until = Some(now + FIRST_REPEAT);
            game.inform("That Enter is ignored. If you meant it, press it again.");
            return true;
        }
        false
    }

    /// A key that types nothing fills its quick slot even while a list is being narrowed. In a
    /// replay, the reader mode has the keys of play that ask for something in words.
    pub(super) fn modes_for(&self, key: Key) -> &'static [Mode] {
        let fills_slot = matches!(self.dialog, Some(Dialog::Picker(_)))
            && self.is_typing()
            && key.text().is_none()
            && matches!(self.first_action(&[Mode::List], key), Some(Action::Slot(_)));
        let asks_in_replay = self.options.reader
            && self.modes() == [Mode::Replay]
            && matches!(self.first_action(&[Mode::Play], key), Some(Action::Send(line))
                if matches!(Action::parse_yielding(&line), Some(Ok(Action::Describe(_)))));
        match (fills_slot, asks_in_replay) {
            (true, _) => &[Mode::List],
            (_, true) => &[Mode::Play],
            _ => self.modes(),
        }
    }
}
