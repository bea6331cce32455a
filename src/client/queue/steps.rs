//! The steps that have been sent, until the map shows what came of them.
//!
//! An acknowledgement does not say whether a step has worked. The map's scroll does, and may come
//! before or after it. A relay's screen can show several steps at once.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::pace::TICK;
use crate::protocol::{Direction, Point};
use crate::world::map::Map;

/// How long to wait for the map to scroll after a step is acknowledged. A blocked step may have no other sign.
pub const SCROLL_TIMEOUT: Duration = Duration::from_millis(400);

#[derive(Clone, Debug)]
pub struct SentStep {
    pub direction: Direction,
    /// How far the picture has moved the character for it: nowhere, for a step at a wall.
    pub prediction: Option<Point>,
    /// How long the character will need to rest after it, and how much longer slow ground makes that.
    duration: Duration,
    pub ground_delay: Duration,
    /// Whether a relay has been asked to drop it.
    pub is_cancelled: bool,
    pub(super) serial: u16,
    sent_at: Instant,
    /// `Some` once it is acknowledged. A character may be faster than we reckon.
    latest_due: Option<Instant>,
}

impl SentStep {
    pub fn offset(&self) -> Point {
        self.prediction.unwrap_or(self.direction.offset())
    }
}

#[derive(Debug, Default)]
pub struct StepTracker {
    pub unconfirmed: VecDeque<SentStep>,
    /// Counts the steps that have failed or have led to another map, and gives the ends of the last.
    pub failures: u64,
    pub last_failure: Option<(Point, Point)>,
    /// The map's visit, and where the first unconfirmed step starts.
    start: (u32, Point),
    /// When the character, by our reckoning, has rested from the steps before the unconfirmed ones.
    rested_at: Option<Instant>,
    /// The last step that was acknowledged.
    last_taken: Option<SentStep>,
    /// Whether slow ground has not slowed the character, who may be flying or a woodsman.
    ignores_ground: bool,
    /// When the acknowledged steps count as failed.
    deadline: Option<Instant>,
    /// How many steps in a row have worked, and how many must before the next is predicted.
    streak: u32,
    required_streak: u32,
}

impl StepTracker {
    pub(super) fn push(
        &mut self,
        serial: u16,
        direction: Direction,
        duration: Duration,
        now: Instant,
    ) {
        let (prediction, ground_delay, is_cancelled, latest_due) = Default::default();
        let step = SentStep {
            direction,
            prediction,
            duration,
            ground_delay,
            is_cancelled,
            serial,
            sent_at: now,
            latest_due,
        };
        self.unconfirmed.push_back(step);
    }

    /// The server has taken the step, no later than if it had been `due` then.
    pub(super) fn acknowledge(&mut self, serial: u16, due: Instant, deadline: Instant) {
        if let Some(step) = self.unconfirmed.iter_mut().find(|step| step.serial == serial) {
            step.latest_due = Some(due);
            self.deadline.get_or_insert(deadline);
            if let Some(last) = self.last_taken.replace(step.clone())
                && let Some(rested_at) = last.latest_due.map(|due| due + last.duration)
                && !last.ground_delay.is_zero()
            {
                // The server acts on its ticks, so a rest can be a tick shorter or longer than it should.
                if due + TICK * 3 / 4 < rested_at + last.ground_delay {
                    self.ignores_ground = true;
                } else if due > rested_at.max(step.sent_at) + TICK * 3 / 2 {
                    self.ignores_ground = false;
                }
            }
        }
    }

    /// The server will never take this step.
    pub(super) fn forget(&mut self, serial: u16) {
        self.unconfirmed.retain(|step| step.serial != serial);
    }

    fn rest_after(&self, step: &SentStep) -> Duration {
        step.duration + if self.ignores_ground { Duration::ZERO } else { step.ground_delay }
    }

    /// For each unconfirmed step, when the character would take it if the link had no delay.
    pub fn schedule(&self) -> impl Iterator<Item = (Instant, &SentStep)> {
        self.unconfirmed.iter().scan(self.rested_at, |rested_at, step| {
            let due = rested_at.map_or(step.sent_at, |at| at.max(step.sent_at));
            let due = step.latest_due.map_or(due, |latest| latest.min(due));
            *rested_at = Some(due + self.rest_after(step));
            Some((due, step))
        })
    }

    /// Suspends prediction until this many steps in a row have worked.
    pub fn require_streak(&mut self, steps: u32) {
        (self.streak, self.required_streak) = (0, steps);
    }

    pub fn is_reliable(&self) -> bool {
        self.required_streak == 0
    }

    /// How many of the unconfirmed steps have been acknowledged.
    pub fn answered(&self) -> usize {
        self.unconfirmed
            .iter()
            .rposition(|step| step.latest_due.is_some())
            .map_or(0, |last| last + 1)
    }

    fn offset_of(&self, steps: usize) -> Point {
        self.unconfirmed.iter().take(steps).fold(Point::default(), |sum, step| sum + step.offset())
    }

    /// Matches the player's place with the steps. Call after each map, and each screen of a relay.
    pub(super) fn handle_map(&mut self, map: &Map) {
        let (answered, (visit, start)) = (self.answered(), self.start);
        let moved = map.player() - start;
        let counts = (1..=answered).rev().chain(answered + 1..=self.unconfirmed.len());
        // A step that is yet to be answered has shown only if the player has moved.
        let mut counts = counts.filter(|&count| count <= answered || moved != Point::default());
        match counts.find(|&count| self.offset_of(count) == moved) {
            _ if visit != map.visit() => self.fail(answered.saturating_sub(1), answered),
            Some(count) => self.confirm(count),
            None if moved == Point::default() => {}
            None => self.fail(0, answered),
        }
        self.start = (map.visit(), map.player());
    }

    /// No scroll is to come for the acknowledged steps.
    pub(super) fn settle(&mut self) {
        let answered = self.answered();
        let is_expected = |step: &SentStep| step.offset() == Point::default();
        match self.unconfirmed.iter().take(answered).position(|step| !is_expected(step)) {
            Some(first) => self.fail(first, answered),
            None => self.remove(answered),
        }
    }

    pub(super) fn poll_timeout(&self) -> Option<Instant> {
        self.deadline
    }

    fn confirm(&mut self, count: usize) {
        self.streak = self.streak.saturating_add(count as u32);
        if self.streak >= self.required_streak {
            self.required_streak = 0;
        }
        self.remove(count);
    }

    /// The step at `index` has failed, and the first `count` are over.
    fn fail(&mut self, index: usize, count: usize) {
        let from = self.start.1 + self.offset_of(index);
        let step = self.unconfirmed.get(index).filter(|_| index < count);
        self.last_failure = step.map(|step| (from, from + step.direction.offset()));
        self.failures += u64::from(!self.unconfirmed.is_empty());
        // The later predictions started from the wrong place.
        let predictions = self.unconfirmed.iter_mut().filter_map(|step| step.prediction.take());
        let was_predicted = predictions.count() > 0;
        self.require_streak(self.required_streak.max(was_predicted.into()));
        self.remove(count);
    }

    fn remove(&mut self, count: usize) {
        let last = self.schedule().take(count).last();
        self.rested_at = last.map(|(due, step)| due + self.rest_after(step)).or(self.rested_at);
        self.unconfirmed.drain(..count);
        self.deadline = self.deadline.filter(|_| self.answered() > 0);
    }
}
