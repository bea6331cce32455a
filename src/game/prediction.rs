//! Where the steps that are under way will take the player.
//!
//! The picture shows the player there, if the way is known to be free. The world itself is never
//! changed, so scripts, recordings and headless play see only what the server has said.

use std::time::{Duration, Instant};

use super::travel::{Rules, Terrain};
use super::{Event, Game};
use crate::client::TICK;
use crate::faces::things::Survey;
use crate::protocol::{Channel, Message, Point, Stat};

/// A step is shown this much before it is due, so that the jitter of a held key delays none.
const EARLINESS: Duration = Duration::from_millis(40);

/// A prediction is overdue after a round trip, a half more, and this.
const OVERDUE_MARGIN: Duration = Duration::from_millis(300);

const CONFUSED: &str = "You suddenly feel very confused";
const NOT_CONFUSED: &str = "You regain your senses";

/// What 1.75 says when steps stop working as usual or do again, and how many in a row must then work
/// before the next is predicted. A confused character may step right by chance.
const HINDRANCES: [(&str, u32); 6] = [
    (CONFUSED, 8),
    (NOT_CONFUSED, 0),
    ("You are braced", 1),
    ("Not braced", 0),
    ("You limbs stop moving", 1),
    ("You can stretch your stiff joints", 0),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Predict {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Default)]
pub(super) struct Prediction {
    mode: Predict,
    /// The place and [`Game::is_prediction_overdue`], as the front end last heard of them.
    shown: (Point, bool),
    /// Whether that place was not yet the server's.
    is_ahead: bool,
    /// When the next step will be shown, if it can be.
    next_at: Option<Instant>,
    overdue_at: Option<Instant>,
    /// As the messages tell it, since 1.75 sends no conditions.
    pub is_confused: bool,
}

impl Prediction {
    pub fn new(mode: Predict) -> Self {
        Self { mode, ..Self::default() }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.next_at.into_iter().chain(self.overdue_at.filter(|_| !self.shown.1)).min()
    }
}

impl Game {
    fn predictions(&self) -> impl Iterator<Item = Point> {
        self.client.queue.tracker.unconfirmed.iter().map_while(|step| step.prediction)
    }

    /// Where to draw the player.
    pub fn predicted_place(&self) -> Point {
        let map = &self.world().map;
        self.predictions()
            .filter(|_| !map.is_incomplete())
            .fold(map.player(), |place, step| place + step)
    }

    /// How many of the queued steps the picture has taken, or is only waiting to take.
    pub fn predicted_steps(&self) -> usize {
        let sent = self.client.queue.tracker.unconfirmed.len();
        if self.prediction.next_at.is_some() { sent } else { self.predictions().count() }
    }

    /// Whether the server should have confirmed a predicted step by now.
    pub fn is_prediction_overdue(&self) -> bool {
        self.prediction.shown.1
    }

    pub(super) fn note_hindrance(&mut self, message: &Message) {
        if message.topic.channel() != Channel::Chat
            && let text = message.plain_text()
            && let Some(&(words, steps)) =
                HINDRANCES.iter().find(|(words, _)| text.starts_with(words))
        {
            self.client.queue.tracker.require_streak(steps);
            self.prediction.is_confused |= words == CONFUSED;
            self.prediction.is_confused &= words != NOT_CONFUSED;
        }
    }

    pub(super) fn is_confused(&self) -> bool {
        self.prediction.is_confused || self.world().stats.conditions().any(|it| it == "confused")
    }

    fn may_predict(&self) -> bool {
        let (client, world) = (&self.client, self.world());
        let is_wanted = match self.prediction.mode {
            Predict::Auto => client.queue.pace.is_slow(),
            mode => mode == Predict::Always,
        };
        let is_hindered = world.stats.conditions().any(|it| matches!(it, "paralysed" | "confused"));
        // While running or firing, a step only turns the character.
        let is_latched = client.queue.latch().is_some() || world.stats.get(Stat::LATCHES) != 0;
        is_wanted
            && client.queue.tracker.is_reliable()
            && client.dialect().has_acknowledgements()
            && client.query().is_none()
            && !(is_hindered || is_latched || world.map.is_incomplete())
            && !client.queue.has_unpredictable_command()
            && self.vessel.is_none()
            && self.trouble().is_none()
    }

    /// Shows the steps that are due.
    pub(super) fn predict(&mut self, now: Instant) {
        self.prediction.next_at = None;
        while self.predictions().count() < self.client.queue.tracker.unconfirmed.len()
            && self.may_predict()
            && self.predict_next(now)
        {}
        let (queue, place) = (&self.client.queue, self.predicted_place());
        let oldest = queue.tracker.schedule().next().filter(|_| place != self.world().map.player());
        let patience = queue.pace.round_trip() * 3 / 2 + OVERDUE_MARGIN;
        self.prediction.overdue_at = oldest.map(|(due, _)| due + patience);
        let shown = (place, self.prediction.overdue_at.is_some_and(|at| at <= now));
        let (earlier, is_ahead) =
            (std::mem::replace(&mut self.prediction.shown, shown), oldest.is_some());
        // A confirmed step needs no event, since its packet asks for a frame.
        let was_ahead = std::mem::replace(&mut self.prediction.is_ahead, is_ahead);
        if earlier != shown && (is_ahead || was_ahead) {
            self.events.push_back(Event::Predicted);
        }
    }

    /// Returns whether the first step that lacked a prediction now has one.
    fn predict_next(&mut self, now: Instant) -> bool {
        let (index, from, rules) =
            (self.predictions().count(), self.predicted_place(), Rules::default());
        let (queue, world) = (&mut self.client.queue, &self.client.world);
        let Some((due, step)) = queue.tracker.schedule().nth(index) else { return false };
        let (mut terrain, offset) = (
            Terrain::new(Survey::new(world, &mut self.classifier), &rules),
            step.direction.offset(),
        );
        let tile = terrain.tile(from + offset);
        // A link that has stalled must not let the picture run away.
        let is_too_far = index >= 2 * queue.pace.needed_in_flight() + 2;
        let is_free = tile.is_plain() && !terrain.shows_creature(from + offset);
        if step.is_cancelled || is_too_far || !(is_free || tile.is_wall) {
            return false;
        }
        if now + EARLINESS < due {
            self.prediction.next_at = Some(due - EARLINESS);
            return false;
        }
        let step = &mut queue.tracker.unconfirmed[index];
        step.prediction = Some(if is_free { offset } else { Point::default() });
        step.ground_delay = TICK * u32::from(if is_free { tile.delay } else { 0 });
        true
    }
}
