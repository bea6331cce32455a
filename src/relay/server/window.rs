//! The frames that the client has not acknowledged, and when the line has room for another.
//!
//! A frame that waits in the line grows old there, so it is better made later, from a newer map.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::line::{Line, Passage};
use crate::relay::codec::FULL_FRAME;
use crate::relay::wire::{MAX_ACK_DELAY, TimedAck, Timing};

/// This many frames may always be unacknowledged. With one, the line would idle for each round trip.
const MIN_FRAMES: usize = 2;
const MAX_FRAMES: usize = 32;

/// Nothing is waiting behind static data, so this much of it may stand in the line.
const MAX_LOADING_BYTES: usize = 2 * FULL_FRAME;

/// An acknowledgement that is this much later than expected shows that the line has changed.
const PATIENCE: Duration = MAX_ACK_DELAY.saturating_add(Duration::from_millis(100));

/// How long a frame's chat may keep the next screen waiting.
const CHAT_TIME: Duration = Duration::from_millis(150);

/// Small frames may give too high a rate, so the bytes in flight grow from here by doubling.
const MIN_CHAT_BYTES: usize = 512;

/// The zipped length of a write with a step or two in it.
const USUAL_WRITE: usize = 20;

/// The round trip of a frame that was in the line for longer is too uncertain.
const MAX_TIME_IN_LINE: Duration = Duration::from_secs(1);

/// A smaller change of a time is not worth reporting.
const LEAST_CHANGE_MILLIS: u32 = 15;

struct Frame {
    /// Since the window was made.
    sent: Duration,
    /// When the line is expected to have carried it.
    carried: Duration,
    bytes: usize,
    /// The bytes in flight once it was sent.
    load: usize,
    /// The number of the first event after it.
    next_event: u64,
}

pub struct Window {
    /// Whether the client times its acknowledgements. If not, nothing is known of the line.
    pub is_timed: bool,
    start: Instant,
    frames: VecDeque<Frame>,
    downlink: Line,
    uplink: Line,
    /// When the client last wrote, by its own clock.
    clients_clock: Duration,
    /// What has come since the last [`TimedAck`].
    pub bytes_heard: usize,
    /// The last two, since one frame may have been held up.
    round_trips: [Option<Duration>; 2],
    carried_load: usize,
    reported: Option<Timing>,
}

impl Window {
    pub fn new(is_timed: bool, now: Instant) -> Self {
        Self {
            is_timed,
            start: now,
            frames: VecDeque::new(),
            downlink: Line::default(),
            uplink: Line::default(),
            clients_clock: Duration::ZERO,
            bytes_heard: 0,
            round_trips: [None; 2],
            carried_load: 0,
            reported: None,
        }
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    fn bytes(&self) -> usize {
        self.frames.iter().map(|frame| frame.bytes).sum()
    }

    pub fn oldest_sent_at(&self) -> Option<Instant> {
        Some(self.start + self.frames.front()?.sent)
    }

    pub fn push(&mut self, bytes: usize, next_event: u64, now: Instant) {
        let (sent, load) = (now - self.start, self.bytes() + bytes);
        let carried = self.free_at().max(sent) + self.downlink.time_for(bytes);
        self.frames.push_back(Frame { sent, carried, bytes, load, next_event });
    }

    /// Gives the number of the first event that the client may lack.
    pub fn acknowledge(&mut self, frames: usize) -> Option<u64> {
        let last = self.frames.drain(..frames.min(self.frames.len())).next_back()?;
        self.carried_load = last.load;
        Some(last.next_event)
    }

    /// Call before the frames are acknowledged.
    pub fn learn(&mut self, ack: &TimedAck, now: Instant) {
        let (now, millis) = (now - self.start, |count: u32| Duration::from_millis(count.into()));
        self.clients_clock = self.clients_clock.saturating_add(millis(ack.since_last));
        let clients_clock = self.clients_clock;
        if let bytes @ 1.. = std::mem::take(&mut self.bytes_heard) {
            self.uplink.learn([Passage { sent: clients_clock, arrived: now, bytes }]);
        }
        let arrivals = self.frames.iter().zip(ack.ages.iter().copied().map(millis));
        let Some((newest, age)) = arrivals.clone().next_back() else { return };
        self.downlink.learn(arrivals.map(|(&Frame { sent, bytes, .. }, age)| Passage {
            sent,
            arrived: clients_clock.saturating_sub(age),
            bytes,
        }));
        // As if the frame had been empty, and had found the line free.
        let carried = self.downlink.free_at([]).max(newest.sent);
        let round_trip = (now + self.downlink.time_for(0)).saturating_sub(carried + age);
        if carried - newest.sent <= MAX_TIME_IN_LINE {
            self.round_trips = [self.round_trips[1], Some(round_trip)];
        }
    }

    fn round_trip(&self) -> Option<Duration> {
        self.round_trips.into_iter().flatten().min()
    }

    fn free_at(&self) -> Duration {
        match self.frames.is_empty() {
            true => Duration::ZERO,
            false => self.downlink.free_at(self.frames.iter().map(|it| (it.sent, it.bytes))),
        }
    }

    /// When a frame that is ready at `ready` can go. `None` if it must wait for an acknowledgement.
    pub fn opens_at(&self, ready: Instant, is_loading: bool) -> Option<Instant> {
        if !self.is_timed {
            return (self.len() < MIN_FRAMES).then_some(ready);
        } else if is_loading {
            return (self.len() < MAX_FRAMES && self.bytes() < MAX_LOADING_BYTES).then_some(ready);
        }
        let at = ready.max(self.start + self.free_at());
        let is_on_time = |(oldest, round_trip): (&Frame, Duration)| {
            at <= self.start + oldest.carried + round_trip + PATIENCE
        };
        let is_flowing = self.frames.front().zip(self.round_trip()).is_some_and(is_on_time);
        (self.len() < MIN_FRAMES || self.len() < MAX_FRAMES && is_flowing).then_some(at)
    }

    /// How long the line takes over a frame that holds nothing.
    pub fn frame_overhead(&self) -> Duration {
        self.downlink.time_for(0)
    }

    /// How many zipped bytes of chat the next frame may hold.
    pub fn room_for_chat(&self) -> usize {
        let most = MIN_CHAT_BYTES.max(2 * self.carried_load);
        most.saturating_sub(self.bytes()).min(self.downlink.bytes_in(CHAT_TIME))
    }

    /// What to tell the client, if that has changed.
    pub fn poll_timing(&mut self) -> Option<Timing> {
        let millis = |time: Duration| u32::try_from(time.as_millis()).unwrap_or(u32::MAX);
        // Writes differ too little in size to show a narrow uplink before a queue stands in it.
        let write = self.uplink.time_for(USUAL_WRITE).max(self.downlink.time_for(USUAL_WRITE));
        let timing = Timing { round_trip: millis(self.round_trip()?), write: millis(write) };
        let differs = |old: u32, new: u32| old.abs_diff(new) > LEAST_CHANGE_MILLIS.max(old / 6);
        let is_news = self.reported.is_none_or(|old| {
            differs(old.round_trip, timing.round_trip) || differs(old.write, timing.write)
        });
        is_news.then(|| *self.reported.insert(timing))
    }
}
