//! Reckons how far behind the screen reader's voice is, which the program cannot hear.

use std::time::{Duration, Instant};

/// Three words a second.
const WORD_TIME: Duration = Duration::from_millis(333);

/// How far the voice may be behind when a line that can wait is added.
const MAX_BACKLOG: Duration = Duration::from_secs(1);

/// Nobody sits out more than this, so a flood of urgent lines does not hold the others back for longer.
const MAX_DEBT: Duration = Duration::from_secs(6);

/// An alarm that has to wait for longer than this comes with the bell.
const MAX_ALARM_DELAY: Duration = Duration::from_secs(3);

const MAX_RECENT: usize = 8;

#[derive(Default)]
pub struct Voice {
    pub lines: Vec<String>,
    /// The earliest time at which something that has had to wait can be said.
    pub due: Option<Instant>,
    pub wants_bell: bool,
    /// When it will have said all that is paced.
    silent_at: Option<Instant>,
    /// When it will have finished the texts that are not paced, unless a key silences it.
    reading_until: Option<Instant>,
    recent: Vec<(String, Instant)>,
}

fn after_saying(text: &str, start: Option<Instant>, now: Instant) -> Instant {
    let words = u32::try_from(text.split_whitespace().count()).unwrap_or(u32::MAX);
    start.map_or(now, |at| at.max(now)) + WORD_TIME * words
}

impl Voice {
    /// Says a line, and counts the time that it takes.
    pub fn say(&mut self, line: String, now: Instant) {
        self.silent_at = Some(after_saying(&line, self.silent_at, now).min(now + MAX_DEBT));
        self.lines.push(line);
    }

    /// Says a line that must not be heard late.
    pub fn alarm(&mut self, line: String, now: Instant) {
        self.wants_bell |= self.reading_until.take().is_some_and(|at| now + MAX_ALARM_DELAY < at);
        self.say(line, now);
    }

    /// Says a text that the player hears at leisure, and that therefore holds nothing back.
    pub fn read(&mut self, text: String, now: Instant) {
        self.handle_reading(&text, now);
        self.lines.push(text);
    }

    /// Notes such a text that has been printed by other means.
    pub fn handle_reading(&mut self, text: &str, now: Instant) {
        self.reading_until = Some(after_saying(text, self.reading_until, now));
    }

    pub fn handle_key(&mut self) {
        self.reading_until = None;
    }

    /// Whether there is time for a line that can wait. If not, a deadline is set for when there is.
    pub fn has_time(&mut self, now: Instant) -> bool {
        let opens = self.silent_at.and_then(|at| at.checked_sub(MAX_BACKLOG));
        self.has_come(opens.unwrap_or(now), now)
    }

    /// Like [`Self::has_time`], for a line that must not delay any other.
    pub fn is_silent(&mut self, now: Instant) -> bool {
        self.has_come(self.silent_at.max(self.reading_until).unwrap_or(now), now)
    }

    /// If `at` is still to come, it becomes a deadline.
    pub fn has_come(&mut self, at: Instant, now: Instant) -> bool {
        if at > now {
            self.due = Some(self.due.map_or(at, |due| due.min(at)));
        }
        at <= now
    }

    /// Whether `text` has come so lately that the voice is still on it.
    pub fn is_echo(&mut self, text: &str, now: Instant) -> bool {
        self.recent.retain(|&(_, until)| now < until);
        let is_echo = self.recent.iter().any(|(recent, _)| recent == text);
        if !is_echo && self.recent.len() < MAX_RECENT {
            self.recent.push((text.into(), after_saying(text, None, now)));
        }
        is_echo
    }
}
