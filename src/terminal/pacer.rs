//! Keeps the picture from falling behind on a slow link.
//!
//! sshd takes a megabyte before it refuses a write, so only the terminal can say how far it has got.
//! Frames are followed by a ping, and no new one is drawn while two pings are unanswered. Whatever
//! happened meanwhile is then drawn as one frame, of a size that the link can carry soon.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MOST_UNANSWERED: usize = 2;

/// Fewer bytes than this are not worth a ping of their own.
const PING_EVERY: usize = 96;

/// The link's time that one frame may take.
const FRAME_TIME: Duration = Duration::from_millis(250);
const LEAST_BUDGET: usize = 120;

/// In bytes a second. A faster link needs no budget, and is not worth a word.
const AMPLE_RATE: f64 = 50_000.0;

/// A terminal that has stopped answering still gets a frame this often: it may only have lost a
/// ping. The first is for when keys still come, which shows that somebody is there.
const TRICKLE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(10)];

#[derive(Debug)]
struct Ping {
    sent: Instant,
    /// What was written since the ping before it.
    bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// From the last answered frame's write to its answer.
    pub lag: Duration,
    /// In bytes a second; `None` if no limit has been felt.
    pub rate: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Pacer {
    /// In bytes a second, where the user has set one.
    cap: Option<f64>,
    /// Until a terminal has answered once, it is not waited for.
    answers: bool,
    unanswered: VecDeque<Ping>,
    /// Pings that were given up on, whose answers may still come.
    written_off: usize,
    unpinged_bytes: usize,
    last_frame: Option<Instant>,
    last_key: Option<Instant>,
    last_answer: Option<Instant>,
    /// When the cap has let the last frame through.
    paid_until: Option<Instant>,
    round_trip: Option<Duration>,
    lag: Duration,
    rate: Option<f64>,
}

impl Pacer {
    pub fn new(most_bits_a_second: Option<u32>) -> Self {
        Self {
            cap: most_bits_a_second.map(|bits| f64::from(bits.max(300)) / 8.0),
            ..Self::default()
        }
    }

    pub fn link(&self) -> Link {
        Link {
            lag: self.lag,
            rate: self
                .rate
                .into_iter()
                .chain(self.cap)
                .reduce(f64::min)
                .filter(|&rate| rate < AMPLE_RATE),
        }
    }

    pub fn budget(&self) -> Option<usize> {
        self.link().rate.map(|rate| ((rate * FRAME_TIME.as_secs_f64()) as usize).max(LEAST_BUDGET))
    }

    /// The earliest time for the next frame, unless an answer comes sooner.
    pub fn opens_at(&self) -> Option<Instant> {
        let is_behind = self.answers && self.unanswered.len() >= MOST_UNANSWERED;
        let since = self.last_frame.max(self.last_answer).filter(|_| is_behind);
        let trickle = since.map(|since| {
            since + if self.last_key > self.last_frame { TRICKLE[0] } else { TRICKLE[1] }
        });
        trickle.max(self.paid_until)
    }

    /// Says whether a ping should follow these bytes.
    pub fn handle_frame(&mut self, bytes: usize, now: Instant) -> bool {
        self.unpinged_bytes += bytes;
        self.last_frame = Some(now);
        self.paid_until = self.cap.map(|cap| now + Duration::from_secs_f64(bytes as f64 / cap));
        if self.unanswered.len() >= MOST_UNANSWERED && self.answers {
            self.unanswered.pop_front();
            self.written_off += 1;
            return true;
        }
        self.answers && self.unpinged_bytes >= PING_EVERY
    }

    pub fn handle_ping(&mut self, now: Instant) {
        self.unanswered
            .push_back(Ping { sent: now, bytes: std::mem::take(&mut self.unpinged_bytes) });
    }

    pub fn handle_key(&mut self, now: Instant) {
        self.last_key = Some(now);
    }

    pub fn handle_pong(&mut self, now: Instant) {
        self.answers = true;
        let previous = self.last_answer.replace(now);
        // Whether a written-off ping was lost or late cannot be told, so no answer is held back for it.
        let Some(ping) = self.unanswered.pop_front() else {
            self.written_off = self.written_off.saturating_sub(1);
            return;
        };
        self.lag = now.saturating_duration_since(ping.sent);
        let round_trip =
            *self.round_trip.insert(self.round_trip.map_or(self.lag, |least| least.min(self.lag)));

        // These bytes had the link to themselves from when they, or those before them, could first be answered.
        let took = now
            .saturating_duration_since((ping.sent + round_trip).max(previous.unwrap_or(ping.sent)));
        let sample = (ping.bytes as f64 / took.as_secs_f64().max(1e-6)).min(4.0 * AMPLE_RATE);
        // A few bytes that came late tell of a hiccup, and not of the rate.
        if ping.bytes >= PING_EVERY && self.written_off == 0 {
            // Times add up, and rates do not.
            self.rate = Some(self.rate.map_or(sample, |rate| 1.0 / (0.6 / rate + 0.4 / sample)));
        }
    }

    /// How long to wait for the answers that are still due, so that none lands in the shell.
    pub fn patience_on_leaving(&self) -> Option<Duration> {
        let patience =
            if self.answers { Duration::from_secs(5) } else { Duration::from_millis(600) };
        (self.unanswered.len() + self.written_off > 0).then_some(patience)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Duration = Duration::from_millis(1);

    /// Offers a frame of 2,000 bytes every 10 ms. Gives the worst lag after the first few seconds, and the bytes sent.
    fn flood(pacer: &mut Pacer, bytes_a_second: u32, round_trip: Duration) -> (Duration, usize) {
        let start = Instant::now();
        let (mut link_free, mut pongs) = (start, VecDeque::from([start + round_trip]));
        let (mut worst, mut sent) = (Duration::ZERO, 0);
        pacer.handle_ping(start);
        for now in (1..6000).map(|step| start + round_trip + step * 10 * MILLISECOND) {
            while let Some(due) = pongs.pop_front_if(|due| *due <= now) {
                pacer.handle_pong(due);
            }
            if pacer.opens_at().is_none_or(|at| at <= now) {
                let bytes = pacer.budget().unwrap_or(usize::MAX).min(2000);
                link_free =
                    link_free.max(now) + Duration::from_secs(1) * bytes as u32 / bytes_a_second;
                sent += bytes;
                if now > start + Duration::from_secs(10) {
                    worst = worst.max(link_free - now + round_trip / 2);
                }
                if pacer.handle_frame(bytes, now) {
                    pacer.handle_ping(now);
                    pongs.push_back(link_free + round_trip);
                }
            }
        }
        (worst, sent)
    }

    #[test]
    fn slow_link_is_kept_busy_and_never_far_behind() {
        let mut pacer = Pacer::default();
        let (worst, sent) = flood(&mut pacer, 1200, 300 * MILLISECOND);
        assert!(worst < 700 * MILLISECOND, "{worst:?}");
        assert!(sent > 60 * 1200 * 3 / 4, "{sent}");
        assert!((1000.0..1400.0).contains(&pacer.link().rate.unwrap()));
    }

    #[test]
    fn fast_link_gets_whole_frames_however_far_it_is() {
        let mut pacer = Pacer::default();
        flood(&mut pacer, 10_000_000, 300 * MILLISECOND);
        assert_eq!(pacer.budget(), None);
    }

    #[test]
    fn cap_holds_even_if_the_terminal_answers_at_once() {
        let (_, sent) = flood(&mut Pacer::new(Some(9600)), 10_000_000, MILLISECOND);
        assert!((65_000..73_000).contains(&sent), "{sent}");
    }

    #[test]
    fn terminal_that_never_answers_is_neither_awaited_nor_pinged_again() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        pacer.handle_ping(now);
        assert!((0..100).all(|_| pacer.opens_at().is_none() && !pacer.handle_frame(2000, now)));
    }

    #[test]
    fn minute_of_silence_costs_a_few_frames_and_one_answer_ends_it() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        pacer.handle_pong(start);
        let mut frames = 0;
        for now in (0..600).map(|step| start + step * 100 * MILLISECOND) {
            if pacer.opens_at().is_none_or(|at| at <= now) && pacer.handle_frame(500, now) {
                pacer.handle_ping(now);
                frames += 1;
            }
        }
        assert_eq!(frames, 7);
        pacer.handle_pong(start + Duration::from_secs(60));
        assert_eq!(pacer.opens_at(), None);
    }
}
