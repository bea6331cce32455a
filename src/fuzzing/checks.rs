//! What may reach a terminal. It is spelt out apart from `Text` and the encoder, which it checks.

use crate::terminal::modes;

fn is_harmless(character: char) -> bool {
    !matches!(
        u32::from(character),
        0..0x20 | 0x7f..0xa0 | 0x61c | 0x200e | 0x200f | 0x202a..=0x202e | 0x2066..=0x2069
    )
}

#[track_caller]
pub fn assert_harmless(line: &str) {
    assert!(line.chars().all(is_harmless), "{line:?}");
}

#[track_caller]
pub fn assert_harmless_lines(text: &str) {
    text.split('\n').for_each(assert_harmless);
}

/// Besides those that move, scroll, erase and colour.
const OWN_MODES: [&[u8]; 8] = [
    b"\x1bM",
    b"\x1b[?25h",
    b"\x1b[?25l",
    b"\x1b[?69h",
    b"\x1b[?69l",
    b"\x1b[?2026h",
    b"\x1b[?2026l",
    modes::PING,
];

/// A frame holds text, and only such sequences as the encoder and the display write.
pub fn assert_own_frame(frame: &[u8]) {
    let switches = [false, true].map(|on| [modes::mouse(on), modes::kitty_keyboard(on)]);
    let mut rest = str::from_utf8(frame).expect("a frame is UTF-8");
    while let Some(character) = rest.chars().next() {
        let length = match character {
            '\x1b' => {
                let mut known = OWN_MODES.iter().chain(switches.as_flattened());
                let mode = known.find(|mode| rest.as_bytes().starts_with(mode));
                mode.map(|mode| mode.len()).or_else(|| drawing_sequence_length(rest))
            }
            '\r' | '\n' | '\x08' => Some(1),
            _ => is_harmless(character).then_some(character.len_utf8()),
        };
        rest = &rest[length.unwrap_or_else(|| panic!("not the encoder's: {rest:?}"))..];
    }
}

fn drawing_sequence_length(text: &str) -> Option<usize> {
    let is_parameter = |character: char| character.is_ascii_digit() || character == ';';
    let function = text.strip_prefix("\x1b[")?.trim_start_matches(is_parameter);
    let rest = function.strip_prefix(|character| "@ABCDHJKLMPXbmrs".contains(character))?;
    Some(text.len() - rest.len())
}
