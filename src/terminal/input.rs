//! Turns the terminal's bytes into keys and pastes, however a slow link splits them.
//!
//! A deadline exists only while a sequence is unfinished, so an idle terminal sets no timer.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::event::Event;
use super::sequence::{self, ESC, MAX_SEQUENCE_LEN};

/// How long a lone Escape waits to see whether it begins a sequence.
pub const DEFAULT_ESCAPE_TIMEOUT: Duration = Duration::from_millis(50);
const SEQUENCE_TIMEOUT: Duration = Duration::from_secs(2);
/// Long, because the rest of a paste that is given up on would be played as keys.
const PASTE_TIMEOUT: Duration = Duration::from_secs(10);

const BEL: u8 = 0x07;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// The rest of a longer paste is read and dropped.
const MAX_PASTE_LEN: usize = 64 * 1024;

#[derive(Debug, Default)]
pub struct Input {
    unfinished: Vec<u8>,
    paste: Option<Vec<u8>>,
    /// The start of a reply that is a control string, while the rest is being read.
    string: Option<Vec<u8>>,
    events: VecDeque<Event>,
    deadline: Option<Instant>,
    escape_timeout: Duration,
    /// Whether the terminal has last said that its window lacks the focus.
    pub is_unfocused: bool,
}

impl Input {
    pub fn new(escape_timeout: Duration) -> Self {
        Self { escape_timeout, ..Self::default() }
    }

    pub fn handle_bytes(&mut self, bytes: &[u8], now: Instant) {
        let mut buffer = std::mem::take(&mut self.unfinished);
        buffer.extend_from_slice(bytes);
        let mut rest = buffer.as_slice();
        while let used @ 1.. = self.consume(rest) {
            rest = &rest[used..];
        }
        self.unfinished = rest.to_vec();
        let timeout = match rest {
            _ if self.paste.is_some() => Some(PASTE_TIMEOUT),
            _ if self.string.is_some() => Some(SEQUENCE_TIMEOUT),
            [] => None,
            [ESC] | [ESC, ESC] => Some(self.escape_timeout),
            _ if sequence::begins_string(rest).is_none() => Some(self.escape_timeout),
            _ => Some(SEQUENCE_TIMEOUT.max(self.escape_timeout)),
        };
        self.deadline = timeout.map(|timeout| now + timeout);
    }

    /// Consumes one sequence, or as much of a paste or a string as has come, and returns its length.
    fn consume(&mut self, bytes: &[u8]) -> usize {
        if let Some(paste) = &mut self.paste {
            if bytes.starts_with(PASTE_END) {
                self.finish_paste();
                return PASTE_END.len();
            }
            if PASTE_END.starts_with(bytes) {
                return 0;
            }
            let length =
                bytes.iter().skip(1).position(|&byte| byte == ESC).map_or(bytes.len(), |at| at + 1);
            paste.extend(bytes[..length].iter().take(MAX_PASTE_LEN - paste.len()));
            return length;
        }
        if let Some(string) = &mut self.string {
            let length = bytes.iter().position(u8::is_ascii_control).unwrap_or(bytes.len());
            string.extend(bytes[..length].iter().take(MAX_SEQUENCE_LEN - string.len()));
            let terminator = match bytes[length..] {
                [] | [ESC] => return length,
                [BEL, ..] => 1,
                [ESC, b'\\', ..] => 2,
                // Any other control character is a key, so Ctrl-C works even if the end was lost.
                _ => {
                    self.string = None;
                    return length + self.consume(&bytes[length..]);
                }
            };
            self.events.extend(self.string.take().and_then(|it| sequence::decode_string(&it)));
            return length + terminator;
        }
        match sequence::begins_string(bytes) {
            None => return 0,
            Some(true) => {
                self.string = Some(Vec::new());
                return 1;
            }
            Some(false) => {}
        }
        // An Escape just ahead of a paste or a report is a key of its own, not Alt.
        let is_no_key = |rest: &[u8]| {
            rest.starts_with(&[ESC]) && !matches!(sequence::decode(rest), Some(Event::Key(..)))
        };
        let length = match sequence::length(bytes) {
            Some(length) if is_no_key(&bytes[1..length]) => 1,
            Some(length) => length,
            None => return 0,
        };
        match &bytes[..length] {
            PASTE_START => self.paste = Some(Vec::new()),
            sequence => self.events.extend(sequence::decode(sequence)),
        }
        length
    }

    fn finish_paste(&mut self) {
        if let Some(paste) = self.paste.take() {
            self.events.push_back(Event::Paste(String::from_utf8_lossy(&paste).into_owned()));
        }
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        if self.deadline.take_if(|deadline| *deadline <= now).is_none() {
            return;
        }
        self.string = None;
        match std::mem::take(&mut self.unfinished).as_slice() {
            _ if self.paste.is_some() => self.finish_paste(),
            [ESC, ESC] => {
                self.events.extend([[ESC]; 2].iter().filter_map(|one| sequence::decode(one)))
            }
            whole @ ([ESC] | [ESC, _]) => self.events.extend(sequence::decode(whole)),
            _ => {}
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        let event = self.events.pop_front()?;
        if matches!(event, Event::FocusLost | Event::FocusGained) {
            self.is_unfocused = event == Event::FocusLost;
        }
        Some(event)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::terminal::key::Stroke;

    /// Feeds the pieces 20 ms apart, and then waits for good.
    fn events<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Event> {
        let (mut input, mut now) = (Input::new(DEFAULT_ESCAPE_TIMEOUT), Instant::now());
        for piece in pieces {
            now += Duration::from_millis(20);
            input.handle_timeout(now);
            input.handle_bytes(piece, now);
        }
        input.handle_timeout(now + PASTE_TIMEOUT);
        assert_eq!(input.poll_timeout(), None, "an idle terminal sets no timer");
        std::iter::from_fn(|| input.poll_event()).collect()
    }

    fn keys(bytes: &str) -> String {
        let name = |event| match event {
            Event::Key(key, Stroke::Press, None) => key.to_string(),
            Event::Key(key, Stroke::Press, Some(place)) => format!("{key}={place}"),
            Event::Key(key, stroke, _) => format!("{key}:{stroke:?}"),
            other => format!("{other:?}"),
        };
        let whole = events([bytes.as_bytes()]);
        assert_eq!(events(bytes.as_bytes().chunks(1)), whole, "split into single bytes");
        whole.into_iter().map(name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn application_keypad_is_never_letters() {
        let bytes: String = ('q'..='y').map(|last| format!("\x1bO{last}")).collect();
        assert_eq!(keys(&bytes), "kp1 kp2 kp3 kp4 kp5 kp6 kp7 kp8 kp9");
        assert_eq!(keys("\x1bOM\x1bOk\x1bO5x"), "enter + ctrl-kp8");
    }

    #[test]
    fn keypad_five_and_other_dialects_are_keys() {
        assert_eq!(keys("\x1b[E\x1b[G\x1b[1;2E"), "kp5 kp5 shift-kp5");
        assert_eq!(
            keys("\x1b[a\x1bOd\x1b[1;2R\x1b[27;5;13~"),
            "shift-up ctrl-left shift-F3 ctrl-enter"
        );
        assert_eq!(keys("\x1b[1;5A\x1bOB\x1b[Z\x1b\x1b[C"), "ctrl-up down shift-tab alt-right");
    }

    #[test]
    fn unknown_sequences_swallow_no_keys() {
        assert_eq!(
            keys("\x1b]a\x1bPb\x1b[>1;2;3cc\x1b[0nd\x1b[1;\x03"),
            "alt-] a alt-P b c d ctrl-c"
        );
    }

    #[test]
    fn control_strings_are_never_keys() {
        let clipboard = format!("\x1b]52;c;{}\x07", "amtsaGpr".repeat(100));
        for reply in ["\x1b_Gi=7;OK\x1b\\", "\x1bP!|hjkl(1)\x1b\\", "\x1bP1$r0m\x1b\\", &clipboard]
        {
            assert_eq!(keys(&format!("a{reply}\x1b{reply}b")), "a esc b");
        }
    }

    #[test]
    fn string_that_lacks_its_end_stops_at_a_control_key_or_a_pause() {
        assert_eq!(keys("\x1b_Gi=1\x03a\x1b]11;rgb\x1b[Ab\x1b_Gi"), "ctrl-c a up b");
    }

    #[test]
    fn alt_with_the_start_of_a_string_waits_no_longer_than_escape() {
        let (mut input, now) = (Input::new(DEFAULT_ESCAPE_TIMEOUT), Instant::now());
        input.handle_bytes(b"\x1b_", now);
        input.handle_timeout(now + DEFAULT_ESCAPE_TIMEOUT);
        assert_eq!(
            input.poll_event(),
            Some(Event::Key("alt-_".parse().unwrap(), Stroke::Press, None))
        );
    }

    #[test]
    fn background_is_reported_in_each_spelling() {
        for colour in
            ["rgb:fdfd/f6f6/e3e3\x1b\\", "rgb:fd/f6/e3\x07", "rgba:fdfd/f6f6/e3e3/cccc\x07"]
        {
            assert_eq!(keys(&format!("\x1b]11;{colour}")), "Report(Background([253, 246, 227]))");
        }
        assert_eq!(keys("\x1b]11;?\x07\x1b]11;rgb:é/1/\x07\x1b]10;rgb:0/0/0\x07"), "");
    }

    #[test]
    fn one_wide_symbol_is_reported() {
        assert_eq!(
            keys("\x1b[3;6R\x1b[3;2R\x1b[3;7R\x1b[2;7R"),
            "Report(WideSymbols) Report(Repeats)"
        );
    }

    #[test]
    fn super_makes_a_key_nothing_but_hides_no_release() {
        assert_eq!(
            keys("\x1b[106;9u\x1b[1;9A\x1b[99;13:2u\x1b[106;9:3u\x1b[106;193u"),
            "j:Release j"
        );
    }

    #[test]
    fn letters_of_other_alphabets_come_with_their_place() {
        assert_eq!(keys("оОбЖіξΞ\x1bо"), "о=j О=J б=, Ж=: і=s ξ=j Ξ=J alt-о=alt-j");
        // A phonetic layout, with Shift and with Ctrl, and then Hebrew.
        assert_eq!(
            keys("\x1b[1086::111u\x1b[1086:1054:111;2u\x1b[1094::99;5u\x1b[1495::106u"),
            "о=o О=O ctrl-ц=ctrl-c ח=j"
        );
    }

    #[test]
    fn latin_layouts_mean_what_they_type() {
        assert_eq!(keys("\x1b[97::113u\x1b[233::50u\x1b[8364::101u"), "a é €");
    }

    #[test]
    fn escapes_and_control_keys_keep_their_identity() {
        assert_eq!(keys("\x08\n\r\x7fé\x1b\x1b"), "ctrl-h ctrl-j enter backspace é esc esc");
    }

    #[test]
    fn direction_override_is_no_key() {
        assert_eq!(keys("a\u{202e}\x1b[8238ub"), "a b");
    }

    #[test]
    fn kitty_replies_and_releases_are_reported() {
        let expected = "Report(Releases) Report(Pong) L ctrl-up:Repeat l:Release kp1";
        assert_eq!(
            keys("\x1b[?7u\x1b[?62;4c\x1b[108:76;2u\x1b[1;5:2A\x1b[108;1:3u\x1b[57400;129u"),
            expected
        );
    }

    #[test]
    fn escape_is_not_lost_to_a_report_that_follows_it() {
        assert_eq!(keys("\x1b\x1b[?62c\x1b\x1b[O"), "esc Report(Pong) esc FocusLost");
    }

    #[test]
    fn only_a_yes_reports_an_ability() {
        assert_eq!(
            keys("\x1b[?69;2$y\x1b[?2026;1$y\x1b[2;4R"),
            "Report(Margins) Report(Synchronises) Report(Repeats)"
        );
        assert_eq!(keys("\x1b[?69;0$y\x1b[?2026;4$y\x1b[2;2R\x1b[2;10R\x1b[2$z"), "shift-insert z");
    }

    #[test]
    fn clicks_and_the_wheel_are_events_in_both_encodings() {
        let expected =
            "Click(Position { x: 4, y: 2 }) WheelDown Click(Position { x: 64, y: 75 }) z";
        assert_eq!(keys("\x1b[<0;5;3M\x1b[<0;5;3m\x1b[<65;1;1M\x1b[<2;0;0M\x1b[M alz"), expected);
    }

    #[test]
    fn paste_is_one_event_whatever_it_holds() {
        assert_eq!(keys("a\x1b[200~x\x1b[A\ry\x1b[201~b"), r#"a Paste("x\u{1b}[A\ry") b"#);
        assert_eq!(keys("\x1b\x1b[200~x\x1b[201~"), r#"esc Paste("x")"#);
    }

    #[test]
    fn huge_paste_is_cut_and_none_of_it_becomes_keys() {
        let bytes = [PASTE_START, &vec![b'q'; 1 << 20], PASTE_END].concat();
        assert_eq!(events(bytes.chunks(4096)), [Event::Paste("q".repeat(MAX_PASTE_LEN))]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn any_bytes_give_the_same_events_however_they_are_split(
            bytes in prop::collection::vec(prop_oneof![
                any::<u8>(), prop::sample::select(b"\x1b\x1b\x1b[[[O;:?<0012~uMRc]P_\\\x07".to_vec())], 0..60),
            piece in 1..5usize,
        ) {
            prop_assert_eq!(events(bytes.chunks(piece)), events([bytes.as_slice()]));
        }
    }
}
