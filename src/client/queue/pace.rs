//! How fast the character and the link are, and so when a held key may act again.

use std::time::{Duration, Instant};

/// A little over the server's tick. If no acknowledgement comes faster, the link is the cause.
const SLOW_LINK: Duration = Duration::from_millis(130);

/// Up to this round trip to a relay, a held key can wait for each acknowledgement at full speed.
const SHORT_ROUND_TRIP: Duration = Duration::from_millis(60);

/// Keys repeat at their own rate, so a repeat that is at most this late does not delay the next.
const MAX_LATENESS: Duration = Duration::from_millis(60);

#[derive(Debug, Default)]
pub struct Pace {
    /// How long the server says that the character needs for a step.
    pub action_time: Duration,
    /// Zero without a relay.
    pub relay_round_trip: Duration,
    fastest_answer: Option<Duration>,
    next_repeat: Option<Instant>,
}

impl Pace {
    pub(super) fn handle_answer(&mut self, took: Duration, action_time: Duration) {
        self.fastest_answer = Some(self.fastest_answer.map_or(took, |fastest| fastest.min(took)));
        self.action_time = action_time;
    }

    pub(super) fn handle_repeat(&mut self, now: Instant) {
        let due = self.next_repeat.filter(|&due| due <= now && now < due + MAX_LATENESS);
        self.next_repeat = Some(due.unwrap_or(now) + self.action_time.min(Duration::from_secs(1)));
    }

    pub fn is_slow(&self) -> bool {
        self.fastest_answer.is_some_and(|fastest| fastest > SLOW_LINK)
    }

    /// Commands in flight overshoot when the key is released, so a second one goes out only where
    /// walking speed needs it. A distant relay is fed by the clock instead.
    pub(super) fn allows_repeat(&self, in_flight: usize, window: u8, now: Instant) -> bool {
        match self.relay_round_trip > SHORT_ROUND_TRIP {
            true => self.next_repeat.is_none_or(|next| next <= now),
            false => in_flight < if self.is_slow() { window.into() } else { 1 },
        }
    }
}
