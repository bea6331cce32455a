//! Finds where one key's bytes end, and says which key they are.
//!
//! termina does the decoding. It is given one sequence at a time, because on a stream it swallows
//! the keys that follow an unknown sequence.

use ratatui::layout::Position;
use termina::escape::csi::{Csi, Device, Keyboard};
use termina::event::{
    KeyCode, KeyEvent, KeyEventKind, KeyEventState, Modifiers, MouseButton, MouseEventKind,
};
use termina::style::RgbColor;

use super::event::{Event, Report};
use super::graphics::TerminalName;
use super::layout;
use super::modes::AMBIGUOUS_SYMBOLS;
use crate::terminal::key::{Code, Key, Stroke};
use crate::text;

pub const ESC: u8 = 0x1b;

/// Longer than any real sequence.
pub const MAX_SEQUENCE_LEN: usize = 128;

/// The length of the sequence that `bytes` begins with, if all of it has come.
pub fn length(bytes: &[u8]) -> Option<usize> {
    let length = match bytes {
        [] | [ESC] | [ESC, ESC] => return None,
        // The old mouse report, from a terminal that lacks the newer one.
        [ESC, b'[', b'M', ..] => 6,
        // The Linux console's F1 to F5.
        [ESC, b'[', b'[', ..] => 4,
        [ESC, b'[' | b'O', rest @ ..] => {
            // rxvt ends a shifted key with `$`, which elsewhere is part of a mode's report.
            let is_parameter = |byte: &u8| {
                (0x20..0x40).contains(byte) && (*byte != b'$' || rest.starts_with(b"?"))
            };
            match rest.iter().take(MAX_SEQUENCE_LEN).position(|byte| !is_parameter(byte)) {
                // A control character begins something else.
                Some(end) if !(0x20..0x7f).contains(&rest[end]) => 2 + end,
                Some(end) => 3 + end,
                None => 2 + MAX_SEQUENCE_LEN,
            }
        }
        // Some terminals send Alt with an arrow as Escape, then the arrow.
        [ESC, ESC, b'[' | b'O', ..] => 1 + length(&bytes[1..])?,
        [ESC, ESC, ..] => 1,
        [ESC, rest @ ..] => 1 + length(rest)?,
        [first, rest @ ..] => {
            let continuations = match first.leading_ones() {
                ones @ 2..=4 => ones as usize - 1,
                _ => 0,
            };
            let broken = rest.iter().take(continuations).position(|byte| byte.leading_ones() != 1);
            1 + broken.unwrap_or(continuations)
        }
    };
    (length <= bytes.len()).then_some(length)
}

/// Whether `bytes` begins an OSC, DCS or APC string; `None` until that can be told. Alt with `]`,
/// `P` or `_` begins with the same two bytes, so the third must be one that a reply can have.
pub fn begins_string(bytes: &[u8]) -> Option<bool> {
    match bytes {
        [ESC, b']' | b'P' | b'_'] => None,
        [ESC, b']', b'0'..=b'9', ..]
        | [ESC, b'P', b'!'..=b'?', ..]
        | [ESC, b'_', b'!'..=b'~', ..] => Some(true),
        _ => Some(false),
    }
}

/// `string` has neither its first Escape nor its terminator.
pub fn decode_string(string: &[u8]) -> Option<Event> {
    let string = str::from_utf8(string).ok().filter(|it| it.is_ascii())?;
    if let Some(name) = string.strip_prefix("P>|") {
        return Some(Event::Report(Report::Name(TerminalName::parse(name))));
    } else if let Some(answer) = string.strip_prefix("_Gi=1;") {
        return Some(Event::Report(Report::Graphics(answer == "OK")));
    }
    let colour = string.strip_prefix("]11;")?;
    // rxvt adds the opacity, which is ignored.
    let RgbColor { red, green, blue } = colour.replace("rgba:", "rgb:").parse().ok()?;
    Some(Event::Report(Report::Background([red, green, blue])))
}

pub fn decode(sequence: &[u8]) -> Option<Event> {
    match sequence {
        [ESC] => Some(Event::Key(Key::plain(Code::Escape), Stroke::Press, None)),
        b"\x1b[?69;1$y" | b"\x1b[?69;2$y" => Some(Event::Report(Report::Margins)),
        b"\x1b[?2026;1$y" | b"\x1b[?2026;2$y" => Some(Event::Report(Report::Synchronises)),
        // Three characters, narrow or wide.
        [ESC, b'[', b'2', b';', column @ .., b'R'] => {
            matches!(column, b"4" | b"7").then_some(Event::Report(Report::Repeats))
        }
        [ESC, b'[', b'3', b';', column @ .., b'R'] => {
            let column: usize = str::from_utf8(column).ok()?.parse().ok()?;
            (column > AMBIGUOUS_SYMBOLS.len() + 1).then_some(Event::Report(Report::WideSymbols))
        }
        [ESC, b'[' | b'O', _, ..] => match standardise(sequence) {
            Some(standard) => parse(standard.as_bytes()),
            None => parse(sequence),
        },
        [ESC, rest @ ..] => match decode(rest)? {
            Event::Key(key, _, on_us_keyboard) => {
                let with_alt = |key| Key { alt: true, ..key };
                Some(Event::Key(with_alt(key), Stroke::Press, on_us_keyboard.map(with_alt)))
            }
            other => Some(other),
        },
        _ => parse(sequence),
    }
}

/// Rewrites the dialects that termina lacks as sequences that it knows.
fn standardise(sequence: &[u8]) -> Option<String> {
    const KITTY_KEYPAD_0: u32 = 57399;
    let [ESC, introducer, parameters @ .., last] = sequence else {
        return None;
    };
    let parameters = str::from_utf8(parameters).ok()?;
    let modifiers = parameters.rsplit(';').next().filter(|last| !last.is_empty()).unwrap_or("1");
    let kitty = |code: u32| format!("\x1b[{code};{modifiers}u");
    Some(match (introducer, last) {
        // The application keypad.
        (b'O', b'p'..=b'y') => kitty(KITTY_KEYPAD_0 + u32::from(last - b'p')),
        (b'O', b'j'..=b'o' | b'M' | b'X') => {
            kitty(if *last == b'X' { 61 } else { u32::from(last - 0x40) })
        }
        // Keypad 5 without NumLock; the second is the Linux console's and PuTTY's.
        (_, b'E' | b'G') => kitty(KITTY_KEYPAD_0 + 5),
        // rxvt's arrows with Shift, and with Ctrl. `CSI ? ... c` is a reply, not a key.
        (_, b'a'..=b'd') if parameters.is_empty() => {
            let modifiers = if *introducer == b'[' { 2 } else { 5 };
            format!("\x1b[1;{modifiers}{}", char::from(last.to_ascii_uppercase()))
        }
        (b'[', b'$') if !parameters.starts_with('?') => format!("\x1b[{parameters};2~"),
        // F3 looks like a cursor report from the first row, which we never ask for.
        (b'[', b'R') => format!("\x1b[13;{modifiers}~"),
        // xterm's modifyOtherKeys.
        (b'[', b'~') => {
            let (modifiers, code) = parameters.strip_prefix("27;")?.split_once(';')?;
            format!("\x1b[{code};{modifiers}u")
        }
        _ => return None,
    })
}

fn parse(sequence: &[u8]) -> Option<Event> {
    let mut parser = termina::Parser::default();
    parser.parse(sequence, false);
    match parser.pop()? {
        termina::Event::Key(event) => key(&event, base_layout_key(sequence)),
        termina::Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                Some(Event::Click(Position::new(mouse.column, mouse.row)))
            }
            MouseEventKind::ScrollUp => Some(Event::WheelUp),
            MouseEventKind::ScrollDown => Some(Event::WheelDown),
            _ => None,
        },
        termina::Event::FocusOut => Some(Event::FocusLost),
        termina::Event::FocusIn => Some(Event::FocusGained),
        termina::Event::Csi(Csi::Keyboard(Keyboard::ReportFlags(_))) => {
            Some(Event::Report(Report::Releases))
        }
        termina::Event::Csi(Csi::Device(Device::DeviceAttributes(()))) => {
            Some(Event::Report(Report::Pong))
        }
        _ => None,
    }
}

/// termina skips the third code of kitty's `CSI code:shifted:base ; modifiers u`.
fn base_layout_key(sequence: &[u8]) -> Option<char> {
    let codes = str::from_utf8(sequence).ok()?.strip_suffix('u')?.split(';').next()?;
    char::from_u32(codes.split(':').nth(2)?.parse().ok()?)
}

fn key(event: &KeyEvent, base: Option<char>) -> Option<Event> {
    // Such keys are the desktop's. A release still counts, since the key may have been down before.
    let is_shortcut =
        event.modifiers.intersects(Modifiers::SUPER | Modifiers::HYPER | Modifiers::META);
    if is_shortcut && event.kind != KeyEventKind::Release {
        return None;
    }
    let on_keypad = event.state.contains(KeyEventState::KEYPAD);
    let code = match event.code {
        KeyCode::Char(digit @ '0'..='9') if on_keypad => Code::Keypad(digit as u8 - b'0'),
        KeyCode::KeypadBegin => Code::Keypad(5),
        KeyCode::Char(character) if text::is_safe(character) => Code::Char(character),
        KeyCode::Function(number) => Code::Function(number),
        KeyCode::Up => Code::Up,
        KeyCode::Down => Code::Down,
        KeyCode::Left => Code::Left,
        KeyCode::Right => Code::Right,
        KeyCode::Home => Code::Home,
        KeyCode::End => Code::End,
        KeyCode::PageUp => Code::PageUp,
        KeyCode::PageDown => Code::PageDown,
        KeyCode::Insert => Code::Insert,
        KeyCode::Delete => Code::Delete,
        KeyCode::Backspace => Code::Backspace,
        KeyCode::Enter => Code::Enter,
        KeyCode::Tab | KeyCode::BackTab => Code::Tab,
        KeyCode::Escape => Code::Escape,
        _ => return None,
    };
    let key = Key {
        code,
        ctrl: event.modifiers.contains(Modifiers::CONTROL),
        alt: event.modifiers.contains(Modifiers::ALT),
        shift: event.modifiers.contains(Modifiers::SHIFT) || event.code == KeyCode::BackTab,
    };
    let stroke = match event.kind {
        KeyEventKind::Press => Stroke::Press,
        KeyEventKind::Repeat => Stroke::Repeat,
        KeyEventKind::Release => Stroke::Release,
    };
    let place = match code {
        Code::Char(letter) => layout::on_us_keyboard(letter, base, key.shift),
        _ => None,
    };
    let on_us_keyboard = place.map(|it| Key { code: Code::Char(it), shift: false, ..key });
    Some(Event::Key(key.normalised(), stroke, on_us_keyboard))
}
