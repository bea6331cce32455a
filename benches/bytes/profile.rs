//! Sorts terminal output by what each byte is for.

#[derive(Clone, Copy)]
enum Purpose {
    Text,
    Colour,
    CursorMove,
    ScrollOrErase,
    Ping,
    Other,
}

/// In the order of [`Purpose`].
pub const HEADINGS: [&str; 6] =
    ["Text", "Colour", "Cursor moves", "Scroll and erase", "Pings", "Other"];

/// Bytes under each of [`HEADINGS`].
pub struct Profile(pub [usize; HEADINGS.len()]);

impl Profile {
    pub fn of(mut output: &[u8]) -> Self {
        let mut totals = [0; HEADINGS.len()];
        while !output.is_empty() {
            let (purpose, length) = first_item(output);
            totals[purpose as usize] += length;
            output = &output[length..];
        }
        Self(totals)
    }
}

/// A line feed counts as a move even where it scrolls, and a gap that is rewritten counts as text.
fn first_item(output: &[u8]) -> (Purpose, usize) {
    match output {
        [0x1b, b'[', rest @ ..] => match rest.iter().position(|&byte| byte >= b'@') {
            Some(end) => (control_sequence(&rest[..=end]), end + 3),
            None => (Purpose::Other, output.len()),
        },
        [0x1b, b'M' | b'D', ..] => (Purpose::ScrollOrErase, 2),
        [0x1b, b'7' | b'8' | b'E', ..] => (Purpose::CursorMove, 2),
        [0x1b, _, ..] => (Purpose::Other, 2),
        [b'\r' | b'\n' | b'\t' | 0x08, ..] => (Purpose::CursorMove, 1),
        [..b' ', ..] => (Purpose::Other, 1),
        _ => (Purpose::Text, 1),
    }
}

fn control_sequence(body: &[u8]) -> Purpose {
    match body {
        [.., b'm'] => Purpose::Colour,
        [.., b'b'] => Purpose::Text,
        [.., b'c'] => Purpose::Ping,
        [.., b'@' | b'J'..=b'M' | b'P' | b'S' | b'T' | b'X' | b'r' | b's']
        | [.., b' ', b'A']
        | [.., b'\'', b'}' | b'~']
        | b"?69h"
        | b"?69l" => Purpose::ScrollOrErase,
        [.., b'A'..=b'H' | b'`' | b'a' | b'd'..=b'f'] => Purpose::CursorMove,
        _ => Purpose::Other,
    }
}
