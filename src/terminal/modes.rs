//! The sequences that take a terminal over, and give it back.

#[derive(Clone, Copy)]
pub struct Modes {
    pub enter: &'static [u8],
    pub leave: &'static [u8],
}

pub const SCREEN: Modes = Modes { enter: ENTER, leave: LEAVE };

/// Only the application keypad and bracketed paste, which change nothing that is shown.
pub const READER: Modes = Modes { enter: b"\x1b=\x1b[?2004h", leave: b"\x1b[?2004l\x1b>" };

/// As [`READER`], with the focus reports that notifications need.
pub const READER_WITH_FOCUS: Modes =
    Modes { enter: b"\x1b=\x1b[?2004h\x1b[?1004h", leave: b"\x1b[?1004l\x1b[?2004l\x1b>" };

/// Alternate screen, no line wrap, application keypad, bracketed paste, focus reports, and the
/// kitty keyboard protocol as it is for text.
pub const ENTER: &[u8] = b"\x1b[?1049h\x1b[?7l\x1b=\x1b[?2004h\x1b[?1004h\x1b[>5u";

/// One of each sort that terminals may draw wide, for some widen only one sort.
pub const AMBIGUOUS_SYMBOLS: [char; 5] = ['─', '○', '♣', '§', 'Ω'];

/// Asks about the kitty keyboard, left and right margins, synchronised output and the background.
///
/// What has no query is tried, and the first frame erases the trials. REP is tried in row 2, on a
/// character that some terminals cannot repeat. The width of symbols is tried in row 3.
pub fn queries(ascii: bool) -> Vec<u8> {
    let repeated = if ascii { '-' } else { '─' };
    let mut queries =
        format!("\x1b[?u\x1b[?69$p\x1b[?2026$p\x1b]11;?\x1b\\\x1b[2H{repeated}\x1b[2b\x1b[6n");
    if !ascii {
        queries += &format!("\x1b[3H{}\x1b[6n", String::from_iter(AMBIGUOUS_SYMBOLS));
    }
    queries.into()
}

/// Undoes [`ENTER`] and all that a frame may have left. CAN ends a sequence that was cut short.
pub const LEAVE: &[u8] =
    b"\x18\x1b[?2026;69l\x1b[r\x1b[<u\x1b[?1000;1006l\x1b[?1004l\x1b[?2004l\x1b>\x1b[?7h\x1b[m\x1b[?25h\x1b[?1049l";

/// Every terminal answers this, and in order: the answer proves that all before it has arrived.
pub const PING: &[u8] = b"\x1b[c";

/// Kitty's "report all keys" tells keypad digits from others, but bypasses dead keys and input
/// methods. So it is on for commands, and off for text. So are releases: without "all keys", kitty 0.26
/// sends the release of Enter, Tab or Backspace as a second press.
pub fn kitty_keyboard(typing: bool) -> &'static [u8] {
    if typing { b"\x1b[=5u" } else { b"\x1b[=15u" }
}

pub const BELL: &[u8] = b"\x07";

/// While clicks are reported, the terminal's own text selection is out of reach.
pub fn mouse(on: bool) -> &'static [u8] {
    if on { b"\x1b[?1000;1006h" } else { b"\x1b[?1000;1006l" }
}

/// Wraps a sequence so that tmux passes it on to the terminal, if `allow-passthrough` lets it.
pub fn through_tmux(sequence: &[u8]) -> Vec<u8> {
    let doubled = sequence.split(|&byte| byte == 0x1b).collect::<Vec<_>>().join(&b"\x1b\x1b"[..]);
    [b"\x1bPtmux;", &doubled[..], b"\x1b\\"].concat()
}
