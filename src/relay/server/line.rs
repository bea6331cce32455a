//! How long one direction of the link takes over a frame, learnt from when frames left and arrived.
//!
//! A line carries one frame at a time at a fixed rate, and then delays it. The rate is the one that
//! best explains the recent arrivals. Only differences between neighbouring frames count, so the
//! two ends' clocks need not agree, and a longer delay is not taken for a narrower line.

use std::collections::VecDeque;
use std::time::Duration;

const REMEMBERED_FRAMES: usize = 24;

/// The rates that are tried, in bytes a second. The fastest is that of `Throttle`.
const FASTEST: f64 = 51_200.0;
const SLOWEST: f64 = 100.0;
const RATE_RATIO: f64 = 1.05;

/// What a frame costs on top of its own bytes: ssh's packet, with more or less of TCP's and IP's.
const OVERHEADS: [f64; 3] = [40.0, 70.0, 100.0];

/// Another rate is believed only if it leaves this share of the error, or less. Jitter seldom does.
const CONVINCING: f64 = 0.8;

/// The error in seconds that any rate is taken to have, since clocks and processes are not exact.
const LEAST_ERROR: f64 = 0.05;

/// ssh pads its packets, so on a narrow line the delay seems to vary by the time of this many bytes.
const PADDING_BYTES: f64 = 4.0;

#[derive(Clone, Copy)]
struct Speed {
    bytes_a_second: f64,
    overhead: f64,
}

impl Speed {
    fn seconds_for(self, bytes: usize) -> f64 {
        (bytes as f64 + self.overhead) / self.bytes_a_second
    }
}

/// Each time is by the clock of its own end.
pub struct Passage {
    pub sent: Duration,
    pub arrived: Duration,
    pub bytes: usize,
}

pub struct Line {
    speed: Speed,
    recent: VecDeque<Passage>,
}

impl Default for Line {
    fn default() -> Self {
        let speed = Speed { bytes_a_second: FASTEST, overhead: OVERHEADS[0] };
        Self { speed, recent: VecDeque::new() }
    }
}

impl Line {
    pub fn learn(&mut self, passages: impl IntoIterator<Item = Passage>) {
        self.recent.extend(passages);
        self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED_FRAMES));
        let rates = std::iter::successors(Some(FASTEST), |rate| Some(rate / RATE_RATIO));
        let speeds = rates.take_while(|&rate| rate >= SLOWEST).flat_map(|bytes_a_second| {
            OVERHEADS.map(|overhead| Speed { bytes_a_second, overhead })
        });
        let (old, frames) = (self.speed, self.recent.len() as f64);
        let mut least = CONVINCING * self.error(old, f64::INFINITY);
        for speed in speeds {
            // Frames of about one size that never queue say nothing for a faster line.
            let gain = (1.0 / old.bytes_a_second - 1.0 / speed.bytes_a_second).max(0.0);
            let error = self.error(speed, least) + frames * PADDING_BYTES * gain;
            if error < least {
                (self.speed, least) = (speed, error);
            }
        }
    }

    /// How much the delay must have varied, if the line has this speed. Counting stops at `limit`.
    /// The largest change is left out, since the delay may really have changed once.
    fn error(&self, speed: Speed, limit: f64) -> f64 {
        let (mut free_at, mut last_delay, mut error) = (0.0, None, LEAST_ERROR);
        let mut largest = 0.0;
        for Passage { sent, arrived, bytes } in &self.recent {
            if error >= limit {
                break;
            }
            free_at = sent.as_secs_f64().max(free_at) + speed.seconds_for(*bytes);
            let delay = arrived.as_secs_f64() - free_at;
            let change: f64 = (delay - last_delay.replace(delay).unwrap_or(delay)).abs();
            error += change.min(largest);
            largest = change.max(largest);
        }
        error
    }

    /// A little too long, so that any queue drains.
    pub fn time_for(&self, bytes: usize) -> Duration {
        Duration::from_secs_f64(RATE_RATIO * self.speed.seconds_for(bytes))
    }

    pub fn bytes_in(&self, time: Duration) -> usize {
        (time.as_secs_f64() * self.speed.bytes_a_second) as usize
    }

    /// When the line has carried the frames that have arrived, and then these: each a time and a length.
    pub fn free_at(&self, later: impl IntoIterator<Item = (Duration, usize)>) -> Duration {
        let frames = self.recent.iter().map(|it| (it.sent, it.bytes)).chain(later);
        frames
            .fold(Duration::ZERO, |free_at, (sent, bytes)| free_at.max(sent) + self.time_for(bytes))
    }
}
