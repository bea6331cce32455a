//! How the link to the terminal is doing.

use std::time::Duration;

use crate::terminal::Link;

/// The gauge appears and goes at different lags, since a flickering one would waste scarce bytes.
const POOR_LAG: Duration = Duration::from_millis(700);
const NOTICEABLE_LAG: Duration = Duration::from_millis(200);
const GOOD_LAG: Duration = Duration::from_millis(400);

/// In bytes a second: about what walking takes at normal bandwidth.
const POOR_RATE: f64 = 3_000.0;

/// Frames in a row that must be late before the link counts as poor, and not as having hiccuped.
const MAX_LATE_FRAMES: u8 = 3;

#[derive(Default)]
pub struct LinkGauge {
    pub asked_for: bool,
    link: Option<Link>,
    late_frames: u8,
    /// The values on the screen, which change only when the measured ones have moved well away.
    shown: Option<Link>,
    has_advised: bool,
}

fn differs(one: f64, other: f64) -> bool {
    one.max(other) > 1.5 * one.min(other)
}

impl LinkGauge {
    /// Takes a new measurement. Returns true the first time that the link turns out to be too slow.
    pub fn update(&mut self, link: Link) -> bool {
        let is_narrow = link.rate.is_some_and(|rate| rate < POOR_RATE);
        if self.link.replace(link) != Some(link) {
            self.late_frames = match link.lag {
                lag if lag > POOR_LAG || is_narrow && lag > NOTICEABLE_LAG => {
                    (self.late_frames + 1).min(MAX_LATE_FRAMES)
                }
                lag if lag < GOOD_LAG && !is_narrow || lag < NOTICEABLE_LAG => 0,
                _ => self.late_frames,
            };
        }
        let seconds = |link: Link| link.lag.as_secs_f64() + 0.1;
        let rate = |link: Link| link.rate.unwrap_or(f64::MAX);
        let is_close = |shown: &Link| {
            !differs(seconds(*shown), seconds(link)) && !differs(rate(*shown), rate(link))
        };
        self.shown = self.shown.filter(is_close).or(Some(link));
        is_narrow
            && self.late_frames == MAX_LATE_FRAMES
            && !std::mem::replace(&mut self.has_advised, true)
    }

    /// Whether the link has been measured to limit frames.
    pub fn is_narrow(&self) -> bool {
        self.link.is_some_and(|link| link.rate.is_some())
    }

    pub fn text(&self) -> Option<String> {
        let Link { lag, rate } =
            self.shown.filter(|_| self.asked_for || self.late_frames == MAX_LATE_FRAMES)?;
        let rate = rate.map_or("fast".into(), |rate| format!("{:.0} kbit/s", rate * 8.0 / 1000.0));
        Some(format!("lag {:.1} s, {rate}", lag.as_secs_f64()))
    }
}
