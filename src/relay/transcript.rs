//! What a transport has written to stderr, kept so that the player gets all of it, and gets it once.

use crate::text::{Text, clean_except};

/// ssh's longest warning has about a kilobyte, and a host's banner a few.
const MAX_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Transcript {
    bytes: Vec<u8>,
    /// How many of the bytes the terminal has shown.
    shown: usize,
    /// How many of them have been given out in either way.
    told: usize,
    /// What the transport before this one wrote.
    earlier: Vec<u8>,
}

/// A transport may quote the remote host, so all control characters but line editing are dropped.
pub fn sanitize(bytes: &[u8]) -> String {
    clean_except(&String::from_utf8_lossy(bytes), &['\r', '\n', '\x08'])
}

impl Transcript {
    /// Another transport has been started.
    pub fn restart(&mut self) {
        *self = Self { earlier: std::mem::take(&mut self.bytes), ..Self::default() };
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let surplus = self.bytes.len().saturating_sub(MAX_BYTES);
        self.bytes.drain(..surplus);
        [self.shown, self.told] = [self.shown, self.told].map(|it| it.saturating_sub(surplus));
    }

    /// Adds a line of glyphfire's own.
    pub fn remark(&mut self, text: &str) {
        self.end_line();
        self.push(format!("{text}\r\n").as_bytes());
    }

    pub fn end_line(&mut self) {
        if self.bytes.last().is_some_and(|&last| last != b'\n') {
            self.push(b"\r\n");
        }
    }

    pub fn lines(&self) -> Vec<Text> {
        Text::lines(&self.bytes)
    }

    pub fn last_line(&self) -> Text {
        self.lines().pop().unwrap_or_default()
    }

    /// All that the terminal has not shown. A question may be about lines that it follows.
    pub fn take_for_terminal(&mut self) -> String {
        self.told = self.bytes.len();
        sanitize(&self.bytes[std::mem::replace(&mut self.shown, self.told)..])
    }

    /// The new whole lines. There are none for as long as this try only repeats the last.
    pub fn take_lines(&mut self) -> Vec<Text> {
        let end = self.bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        if end <= self.told || self.earlier.starts_with(&self.bytes[..end]) {
            return Vec::new();
        }
        Text::lines(&self.bytes[std::mem::replace(&mut self.told, end)..end])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompt_keeps_its_lines_and_loses_its_escape_codes() {
        assert_eq!(sanitize(b"a\x1b]0;t\x07\r\nyes\x08 \x08: "), "a]0;t\r\nyes\x08 \x08: ");
    }

    #[test]
    fn lines_come_whole_and_a_try_that_only_repeats_them_adds_none() {
        let mut transcript = Transcript::default();
        let mut hears = |parts: [&str; 2]| {
            transcript.restart();
            let lines = parts.map(|part| {
                transcript.push(part.as_bytes());
                transcript.take_lines()
            });
            lines.concat().iter().map(Text::as_str).collect::<Vec<_>>().join("|")
        };
        assert_eq!(hears(["@@\nBew", "are\n@@\n"]), "@@|Beware|@@");
        assert_eq!(hears(["@@\nBeware\n", "@@\n"]), "");
        assert_eq!(hears(["@@\n", "Welcome\n"]), "@@|Welcome");
    }

    #[test]
    fn terminal_gets_the_lines_before_a_question_though_they_were_told() {
        let mut transcript = Transcript::default();
        transcript.push(b"Beware\r\n");
        assert_eq!(transcript.take_lines().len(), 1);
        assert_eq!(transcript.take_for_terminal(), "Beware\r\n");
        assert_eq!(transcript.take_for_terminal(), "");
    }

    #[test]
    fn endless_output_is_passed_on_and_not_kept() {
        let mut transcript = Transcript::default();
        for _ in 0..100 {
            transcript.push(&b"debug\n".repeat(100));
            assert_eq!(transcript.take_lines().len(), 100);
        }
        assert_eq!(transcript.bytes.len(), MAX_BYTES);
    }
}
