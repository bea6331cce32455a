//! How fast the character and the link are, and so how many commands must be on their way.
//!
//! An acknowledgement takes a round trip, plus the time that its command waited for the character.
//! So any answer can lower the estimate, but only one that cannot have waited may raise it.
//! Otherwise slow ground would pass for a slow link.

use std::time::{Duration, Instant};

pub const TICK: Duration = Duration::from_millis(120);

/// Up to this round trip, a command can wait for the last one's acknowledgement at full speed.
const SHORT_ROUND_TRIP: Duration = Duration::from_millis(80);

/// Keys repeat at their own rate, so a repeat that is at most this late does not delay the next.
const MAX_LATENESS: Duration = Duration::from_millis(60);

/// Packets that the server has sent together arrive within this time.
const BURST: Duration = Duration::from_millis(20);

/// After this long and one action, the character has rested even on the slowest ground.
const REST: Duration = Duration::from_millis(2_500);

/// One answer that is later by this much shows a stall, and only a second a slower link.
const STALL: Duration = Duration::from_millis(1_500);

const MAX_IN_FLIGHT: usize = 32;

#[derive(Debug, Default)]
pub struct Pace {
    /// How long the server says that the character needs for a step.
    pub action_time: Duration,
    /// Zero without a relay.
    pub relay_round_trip: Duration,
    round_trip: Duration,
    last_answer: Option<Instant>,
    /// Whether the last answer was later than the estimate explains.
    is_late: bool,
    /// When the server showed, since the last answer, that the character had rested.
    rested_at: Option<Instant>,
    next_repeat: Option<Instant>,
}

impl Pace {
    /// `ahead` commands were unanswered when this one was `sent`.
    pub(super) fn measure(&mut self, sent: Instant, ahead: u32, now: Instant) {
        let (took, step) = (now - sent, self.step_time());
        let was_idle = ahead == 0 && self.last_answer.is_none_or(|at| at + step + REST <= sent);
        let is_exact = self.rested_at.take().is_some_and(|at| at + BURST < now) || was_idle;
        let is_stall = took > self.round_trip + STALL && !self.is_late;
        self.round_trip = if is_exact && !is_stall { took } else { self.round_trip.min(took) };
        self.is_late = took > self.round_trip + step * (ahead + 1) + BURST;
        self.last_answer = Some(now);
    }

    /// Whether to send an echo behind the next step. The server gives it when the character has rested.
    pub fn needs_echo(&self) -> bool {
        self.is_late
    }

    pub fn handle_echo(&mut self, now: Instant) {
        self.rested_at = Some(now);
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.max(self.relay_round_trip)
    }

    pub fn is_slow(&self) -> bool {
        self.round_trip() > SHORT_ROUND_TRIP
    }

    /// [`Self::action_time`], within the bounds of what a character that can walk needs.
    pub fn step_time(&self) -> Duration {
        let known = Some(self.action_time).filter(|time| !time.is_zero());
        known.unwrap_or(TICK).clamp(TICK / 8, Duration::from_secs(1))
    }

    /// How many commands must be unanswered for the character never to wait. More only overshoot.
    pub fn needed_in_flight(&self) -> usize {
        self.needed_on_ground(0)
    }

    /// The same, on ground where a step takes `delay` ticks longer.
    pub(super) fn needed_on_ground(&self, delay: u8) -> usize {
        let step = self.step_time() + TICK * delay.into();
        let steps = (self.round_trip() + MAX_LATENESS).div_duration_f32(step).ceil();
        if self.is_slow() { (steps as usize).clamp(1, MAX_IN_FLIGHT) } else { 1 }
    }

    pub(super) fn handle_repeat(&mut self, now: Instant) {
        let due = self.next_repeat.filter(|&due| due <= now && now < due + MAX_LATENESS);
        self.next_repeat = Some(due.unwrap_or(now) + self.step_time());
    }

    /// On a slow link a held key goes by the clock, or a short hold would fill the window.
    pub(super) fn allows_repeat(&self, in_flight: usize, now: Instant) -> bool {
        let is_due = self.next_repeat.is_none_or(|next| next <= now);
        match self.is_slow() {
            // A relay drops the repeats that it has no use for.
            true if self.relay_round_trip > SHORT_ROUND_TRIP => is_due,
            true => is_due && in_flight <= self.needed_in_flight(),
            false => in_flight == 0,
        }
    }
}
