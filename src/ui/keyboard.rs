//! Tells a held key from a tapped one, and says when it has been released.
//!
//! Most terminals report only presses, and send a held key again and again after a first delay. So
//! a key counts as let go when its repeats cease. The kitty protocol reports releases outright.

use std::time::{Duration, Instant};

use crate::action::Action;
use crate::client::Latch;
use crate::game::{FIRST_REPEAT, Game, Source};
use crate::protocol::Direction;
use crate::terminal::key::{Code, Key, Stroke};

/// Keyboards repeat faster than this, and fingers do not.
const REPEAT_GAP: Duration = Duration::from_millis(110);

/// A key is let go when three repeats fail to come, but within these bounds.
const MIN_RELEASE_GAP: Duration = Duration::from_millis(100);
const MAX_RELEASE_GAP: Duration = Duration::from_millis(250);

/// Where releases are reported, one was lost if the first repeat, or a later one, takes longer than this.
const FIRST_REPEAT_TIMEOUT: Duration = Duration::from_secs(3);
const REPEAT_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Fresh,
    /// The last key again: a second tap, or the first repeat of a held key.
    Again,
    Held,
}

impl Press {
    pub fn source(self) -> Source {
        if self == Self::Held { Source::HeldKey } else { Source::Player }
    }
}

struct Pressed {
    key: Key,
    at: Instant,
    /// The run or shot that the key has started, and starts again for as long as it may be held.
    started: Option<Action>,
}

#[derive(Default)]
pub struct Keyboard {
    pub reports_releases: bool,
    /// How the key that is being handled was pressed.
    pub press: Option<Press>,
    pressed: Option<Pressed>,
    /// Whether the key that is being handled keeps a run or a stream of shots going.
    is_holding: bool,
}

impl Keyboard {
    pub fn has_had_key(&self) -> bool {
        self.pressed.is_some()
    }

    /// Classifies a key, or returns `None` if it is used up. An action that is returned replaces its binding.
    pub fn handle_key(
        &mut self,
        key: Key,
        stroke: Stroke,
        on_map: bool,
        game: &mut Game,
        now: Instant,
    ) -> Option<(Press, Option<Action>)> {
        if stroke == Stroke::Release {
            if self.pressed.as_ref().is_some_and(|pressed| pressed.key.may_be_same_button(key)) {
                game.release();
            }
            return None;
        }
        let is_same = |pressed: &&mut Pressed| {
            let may_be_a_repeat = !self.reports_releases && now < pressed.at + FIRST_REPEAT;
            pressed.key == key && (stroke == Stroke::Repeat || may_be_a_repeat)
        };
        let Some(pressed) = self.pressed.as_mut().filter(is_same) else {
            self.pressed = Some(Pressed { key, at: now, started: None });
            game.begin_press();
            return Some((Press::Fresh, None));
        };
        let gap = now.saturating_duration_since(std::mem::replace(&mut pressed.at, now));
        let is_held = stroke == Stroke::Repeat || gap < REPEAT_GAP;
        let guessed = (gap * 3).clamp(MIN_RELEASE_GAP, MAX_RELEASE_GAP);
        let silence = if self.reports_releases { REPEAT_TIMEOUT } else { guessed };
        let press = if is_held { Press::Held } else { Press::Again };
        (!on_map || game.begin_repeat(is_held, now + silence, now))
            .then(|| (press, pressed.started.clone().filter(|_| on_map)))
    }

    /// Notes that the key has started a run or a stream of shots, and sets when that ends.
    pub fn handle_holding(&mut self, latch: Latch, way: Direction, game: &mut Game, now: Instant) {
        // A command that was typed has no key to hold, and its Enter reports no release.
        let held = self.pressed.as_mut().filter(|pressed| pressed.key.code != Code::Enter);
        let has_key = held.map(|it| it.started = Some(Action::Hold(latch, Some(way))));
        let timeout = match has_key {
            Some(()) if self.reports_releases => Some(FIRST_REPEAT_TIMEOUT),
            _ => (self.press == Some(Press::Held)).then_some(MAX_RELEASE_GAP),
        };
        timeout.inspect(|&timeout| game.hold_until(now + timeout));
        self.is_holding = timeout.is_some() || latch == Latch::Run;
    }

    /// Any key ends a run, unless it has just started or turned one.
    pub fn finish_key(&mut self, game: &mut Game) {
        if !std::mem::take(&mut self.is_holding) {
            game.release();
        }
    }
}
