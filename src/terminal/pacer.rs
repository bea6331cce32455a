//! Keeps the picture from falling behind on a slow link.
//!
//! sshd takes a megabyte before it refuses a write, so only the terminal can say how far it has got.
//! Frames are followed by a ping, and no new one is drawn while two pings are unanswered. Whatever
//! happened meanwhile is then drawn as one frame, of a size that the link can carry soon.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

const MAX_UNANSWERED: usize = 2;

/// Fewer bytes than this are not worth a ping of their own.
const PING_EVERY: usize = 96;

/// How long one frame may occupy the link.
const FRAME_TIME: Duration = Duration::from_millis(250);
const MIN_BUDGET: usize = 120;

/// How long the images of one frame may occupy the link. It is longer than [`JITTER`], so that a rate
/// that was measured in a hiccup is corrected.
const IMAGE_TIME: Duration = Duration::from_millis(200);

/// The least and the most bytes of images with a frame, on a fast link.
const IMAGE_BYTES: RangeInclusive<usize> = 256..=16_384;

/// Bytes a second above which frames have no budget and no rate is shown.
const FAST_RATE: f64 = 50_000.0;

/// A silent terminal may only have lost a ping, so it still gets a frame this often. The shorter
/// gap applies while keys still arrive.
const STALLED_FRAME_GAPS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(10)];

/// An ordinary wireless link delays an answer by this much now and then, whatever its rate.
const JITTER: Duration = Duration::from_millis(150);

/// A ping that is overdue by this much, when a later one could be answered, was probably lost.
const OVERDUE: Duration = Duration::from_secs(1);

#[derive(Debug)]
struct Ping {
    sent: Instant,
    /// What was written since the ping before it.
    bytes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Link {
    /// From the last answered frame's write to its answer.
    pub lag: Duration,
    /// Bytes a second; `None` if no limit has been measured.
    pub rate: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Pacer {
    /// The user's limit, in bytes a second.
    cap: Option<f64>,
    /// Until a terminal has answered once, it is not waited for.
    answers: bool,
    unanswered: VecDeque<Ping>,
    /// When a ping was last given up on. Its answer may still come.
    ping_lost_at: Option<Instant>,
    unpinged_bytes: usize,
    last_frame: Option<Instant>,
    last_key: Option<Instant>,
    last_answer: Option<Instant>,
    /// When `cap` allows the next frame.
    capped_until: Option<Instant>,
    round_trip: Option<Duration>,
    lag: Duration,
    rate: Option<f64>,
    /// The most bytes that have been answered for promptly.
    prompt_bytes: usize,
}

impl Pacer {
    pub fn new(max_bits_per_second: Option<u32>) -> Self {
        let cap = max_bits_per_second.map(|bits| f64::from(bits.max(300)) / 8.0);
        Self { cap, ..Self::default() }
    }

    pub fn link(&self) -> Link {
        let rate = self.rate.into_iter().chain(self.cap).reduce(f64::min);
        Link { lag: self.lag, rate: rate.filter(|&rate| rate < FAST_RATE) }
    }

    pub fn budget(&self) -> Option<usize> {
        self.link().rate.map(|rate| ((rate * FRAME_TIME.as_secs_f64()) as usize).max(MIN_BUDGET))
    }

    /// How many bytes of images may go ahead of a frame. On a narrow link only a frame that nothing else
    /// has asked for takes any. A link that seems fast has to prove it, by doubling.
    pub fn room_for_images(&self, is_only_for_images: bool) -> usize {
        let measured = self.rate.into_iter().chain(self.cap).reduce(f64::min);
        let fitting =
            measured.map_or(usize::MAX, |rate| (rate * IMAGE_TIME.as_secs_f64()) as usize);
        match self.budget() {
            Some(_) if is_only_for_images => fitting.max(1),
            Some(_) => 0,
            None => {
                (2 * self.prompt_bytes).min(fitting).clamp(*IMAGE_BYTES.start(), *IMAGE_BYTES.end())
            }
        }
    }

    /// Whether all that has been pinged for has arrived.
    pub fn is_idle(&self) -> bool {
        self.unanswered.is_empty() || !self.answers
    }

    /// The earliest time for the next frame, unless an answer comes sooner.
    pub fn next_frame_at(&self) -> Option<Instant> {
        let is_behind = self.answers && self.unanswered.len() >= MAX_UNANSWERED;
        let since = self.last_frame.max(self.last_answer).filter(|_| is_behind);
        let [typing, idle] = STALLED_FRAME_GAPS;
        let gap = if self.last_key > self.last_frame { typing } else { idle };
        since.map(|since| since + gap).max(self.capped_until)
    }

    /// Returns whether a ping should follow these bytes.
    pub fn handle_frame(&mut self, bytes: usize, now: Instant) -> bool {
        self.unpinged_bytes += bytes;
        self.last_frame = Some(now);
        self.capped_until = self.cap.map(|cap| now + Duration::from_secs_f64(bytes as f64 / cap));
        if self.unanswered.len() >= MAX_UNANSWERED && self.answers {
            self.unanswered.pop_front();
            self.ping_lost_at = Some(now);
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
        // Without this, one lost answer would leave every later one matched to the wrong ping.
        let usual = self.round_trip.unwrap_or(Duration::MAX);
        let rate = self.rate.unwrap_or(FAST_RATE);
        let allowed =
            |ping: &Ping| self.lag + OVERDUE + Duration::from_secs_f64(ping.bytes as f64 / rate);
        if let (Some(oldest), Some(next)) = (self.unanswered.front(), self.unanswered.get(1))
            && next.sent > oldest.sent + allowed(oldest)
            && now.saturating_duration_since(next.sent) >= usual / 2
        {
            self.unanswered.pop_front();
            self.ping_lost_at = Some(now);
        }
        let Some(ping) = self.unanswered.pop_front() else { return };
        self.lag = now.saturating_duration_since(ping.sent);
        let round_trip = *self.round_trip.insert(usual.min(self.lag));

        // Transmission time: from the earliest possible answer, or the previous answer if that was later.
        let took = now
            .saturating_duration_since((ping.sent + round_trip).max(previous.unwrap_or(ping.sent)));
        self.prompt_bytes = self.prompt_bytes.max(if took < JITTER { ping.bytes } else { 0 });
        let sample = ping.bytes as f64 / took.max(JITTER).as_secs_f64();
        self.rate = match self.rate {
            // A small frame that came late shows a hiccup, not the rate.
            unchanged if ping.bytes < PING_EVERY => unchanged,
            // A prompt answer shows only that the link is at least this fast.
            Some(rate) if took < JITTER => {
                Some(if sample > rate { 2.0 * rate } else { rate }).filter(|&rate| rate < FAST_RATE)
            }
            None if took < JITTER => None,
            None => Some(sample),
            // A harmonic mean, because it is the times that are averaged.
            Some(rate) => Some(1.0 / (0.6 / rate + 0.4 / sample)),
        };
    }

    /// How long to wait on exit for the next outstanding answer, so that none lands in the shell.
    pub fn exit_timeout(&self, now: Instant) -> Option<Duration> {
        match self.unanswered.front() {
            Some(_) if self.answers => Some(Duration::from_secs(5).max(2 * self.lag)),
            Some(first) if now < first.sent + STALLED_FRAME_GAPS[1] => Some(Duration::from_secs(1)),
            Some(_) => None,
            None => {
                (now < self.ping_lost_at? + STALLED_FRAME_GAPS[1]).then(|| self.lag + OVERDUE / 2)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Duration = Duration::from_millis(1);

    /// Offers a frame of 2,000 bytes every 10 ms. Gives the worst lag after the first few seconds, and the bytes sent.
    fn flood(pacer: &mut Pacer, bytes_per_second: u32, round_trip: Duration) -> (Duration, usize) {
        let start = Instant::now();
        let (mut link_free, mut pongs) = (start, VecDeque::from([start + round_trip]));
        let (mut worst, mut sent) = (Duration::ZERO, 0);
        pacer.handle_ping(start);
        for now in (1..6000).map(|step| start + round_trip + step * 10 * MILLISECOND) {
            while let Some(due) = pongs.pop_front_if(|due| *due <= now) {
                pacer.handle_pong(due);
            }
            if pacer.next_frame_at().is_none_or(|at| at <= now) {
                let bytes = pacer.budget().unwrap_or(usize::MAX).min(2000);
                link_free =
                    link_free.max(now) + Duration::from_secs(1) * bytes as u32 / bytes_per_second;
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

    /// Draws 300 bytes at each of these intervals; each answer takes its delay, or is lost.
    fn play(gap: u32, delays: impl IntoIterator<Item = Option<u32>>) -> Pacer {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        for (step, delay) in (0..).zip(delays) {
            let now = start + step * gap * MILLISECOND;
            pacer.handle_frame(300, now);
            pacer.handle_ping(now);
            delay.into_iter().for_each(|delay| pacer.handle_pong(now + delay * MILLISECOND));
        }
        pacer
    }

    #[test]
    fn jitter_is_not_taken_for_a_narrow_link_and_a_hiccup_is_forgotten() {
        assert_eq!(play(200, [30, 130, 70, 120, 130].map(Some)).budget(), None);
        assert!(play(1000, [30, 900, 30, 30, 30, 30].map(Some)).budget() > Some(300));
    }

    #[test]
    fn one_lost_answer_does_not_shift_all_the_later_ones() {
        let pacer = play(1500, [Some(20), None, Some(20), Some(20)]);
        assert_eq!(
            (pacer.link(), pacer.unanswered.len()),
            (Link { lag: 20 * MILLISECOND, rate: None }, 0)
        );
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
        assert!(
            (0..100).all(|_| pacer.next_frame_at().is_none() && !pacer.handle_frame(2000, now))
        );
    }

    #[test]
    fn minute_of_silence_costs_a_few_frames_and_one_answer_ends_it() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        pacer.handle_pong(start);
        let mut frames = 0;
        for now in (0..600).map(|step| start + step * 100 * MILLISECOND) {
            if pacer.next_frame_at().is_none_or(|at| at <= now) && pacer.handle_frame(500, now) {
                pacer.handle_ping(now);
                frames += 1;
            }
        }
        assert_eq!(frames, 7);
        pacer.handle_pong(start + Duration::from_secs(60));
        assert_eq!(pacer.next_frame_at(), None);
    }
}
