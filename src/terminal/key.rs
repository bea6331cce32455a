//! Keys as the rest of the program sees them, and their names in keymaps.

use std::fmt;
use std::str::FromStr;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    /// Shift is already applied: `A` and `?` are keys of their own.
    Char(char),
    /// A digit on the numeric keypad.
    Keypad(u8),
    Function(u8),
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    Insert,
    Delete,
    Backspace,
    Enter,
    Tab,
    Escape,
}

/// The first name of each key is the one that is shown.
const NAMES: [(&str, Code); 22] = [
    ("up", Code::Up),
    ("down", Code::Down),
    ("left", Code::Left),
    ("right", Code::Right),
    ("home", Code::Home),
    ("end", Code::End),
    ("pageup", Code::PageUp),
    ("pagedown", Code::PageDown),
    ("insert", Code::Insert),
    ("delete", Code::Delete),
    ("backspace", Code::Backspace),
    ("enter", Code::Enter),
    ("tab", Code::Tab),
    ("esc", Code::Escape),
    ("space", Code::Char(' ')),
    ("escape", Code::Escape),
    ("return", Code::Enter),
    ("pgup", Code::PageUp),
    ("pgdn", Code::PageDown),
    ("del", Code::Delete),
    ("ins", Code::Insert),
    ("minus", Code::Char('-')),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub code: Code,
    pub ctrl: bool,
    pub alt: bool,
    /// Never set for a [`Code::Char`].
    pub shift: bool,
}

/// Only terminals with the kitty keyboard protocol report more than presses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Press,
    Repeat,
    Release,
}

impl Key {
    pub const fn plain(code: Code) -> Self {
        Self { code, ctrl: false, alt: false, shift: false }
    }

    /// Folds Shift into a character, as terminals without the kitty protocol do.
    pub fn normalised(self) -> Self {
        match self.code {
            Code::Char(character) if self.shift => {
                Self { code: Code::Char(character.to_ascii_uppercase()), shift: false, ..self }
            }
            _ => self,
        }
    }

    /// The character that this key types, if any.
    pub fn text(self) -> Option<char> {
        match self.code {
            _ if self.ctrl || self.alt => None,
            Code::Char(character) => Some(character),
            Code::Keypad(digit) => char::from_digit(digit.into(), 10),
            _ => None,
        }
    }

    /// Whether both may be one physical key. Shift may be released first, and which symbols share a
    /// key depends on the layout.
    pub fn may_be_same_button(self, other: Self) -> bool {
        match (self.code, other.code) {
            (Code::Char(one), Code::Char(other)) => {
                one.eq_ignore_ascii_case(&other)
                    || !(one.is_ascii_alphabetic() || other.is_ascii_alphabetic())
            }
            (one, other) => one == other,
        }
    }

    /// Whether Shift is held, as far as that can be known: symbols depend on the layout.
    pub fn is_shifted(self) -> bool {
        self.shift || matches!(self.code, Code::Char(letter) if letter.is_uppercase())
    }

    /// This key under each set of modifiers that any terminal can tell apart, the plain key first.
    pub fn with_any_modifiers(self) -> Vec<Self> {
        let code = match self.code {
            Code::Char(letter) => Code::Char(letter.to_ascii_lowercase()),
            code => code,
        };
        let mut keys = vec![Self::plain(code)];
        for held in 1..8 {
            let key = Self { code, shift: held & 1 != 0, ctrl: held & 2 != 0, alt: held & 4 != 0 };
            let key = key.normalised();
            if key.why_unsendable().is_none() && !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// Why a terminal without the kitty keyboard protocol cannot send this key, if it cannot.
    pub fn why_unsendable(self) -> Option<&'static str> {
        Some(match self.code {
            Code::Char('i') if self.ctrl => "it arrives as `tab`",
            Code::Char('m') if self.ctrl => "it arrives as `enter`",
            Code::Char('[') if self.ctrl => "it arrives as `esc`",
            Code::Char('a'..='z' | ' ') => return None,
            Code::Char('A'..='Z') if self.ctrl => "Shift is lost when Ctrl is held",
            Code::Char(_) if self.ctrl => "Ctrl goes only with the letters a to z",
            Code::Char('[' | 'O') if self.alt => "other keys' codes begin with the same bytes",
            Code::Tab if self.ctrl => "Ctrl is lost",
            Code::Enter | Code::Escape | Code::Backspace if self.ctrl || self.shift => {
                "Ctrl and Shift are lost"
            }
            Code::Escape if self.alt => "it arrives as `esc` twice",
            Code::Function(13..) => "function keys end at F12",
            _ => return None,
        })
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(name, _)| *name)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown key `{0}`")]
pub struct UnknownKey(pub String);

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(name: &str) -> Result<Self, UnknownKey> {
        let mut key = Self::plain(Code::Escape);
        let mut rest = name;
        while let Some((modifier, after)) =
            rest.split_once(['-', '+']).filter(|parts| !parts.1.is_empty())
        {
            match modifier.to_ascii_lowercase().as_str() {
                "ctrl" => key.ctrl = true,
                "alt" => key.alt = true,
                "shift" => key.shift = true,
                _ => return Err(UnknownKey(name.into())),
            }
            rest = after;
        }
        key.code = match code(rest).ok_or_else(|| UnknownKey(name.into()))? {
            // `Ctrl-C` is how people write it, and it does not mean that Shift is held.
            Code::Char(letter) if key.ctrl => Code::Char(letter.to_ascii_lowercase()),
            code => code,
        };
        Ok(key.normalised())
    }
}

fn code(name: &str) -> Option<Code> {
    if let Ok(character) = name.parse::<char>() {
        return text::is_safe(character).then_some(Code::Char(character));
    }
    let name = name.to_ascii_lowercase();
    let numbered = |prefix: &str| name.strip_prefix(prefix)?.parse::<u8>().ok();
    match (numbered("f"), numbered("kp")) {
        (Some(number @ 1..=35), _) => Some(Code::Function(number)),
        (_, Some(digit @ 0..=9)) => Some(Code::Keypad(digit)),
        _ => NAMES.iter().find(|(known, _)| *known == name).map(|(_, code)| *code),
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let capital = matches!(self.code, Code::Char('A'..='Z')) && self.ctrl;
        let prefixes =
            [(self.ctrl, "ctrl-"), (self.alt, "alt-"), (self.shift || capital, "shift-")];
        prefixes.iter().filter(|it| it.0).try_for_each(|it| formatter.write_str(it.1))?;
        match self.code {
            Code::Char(character) if character != ' ' => write!(formatter, "{character}"),
            Code::Keypad(digit) => write!(formatter, "kp{digit}"),
            Code::Function(number) => write!(formatter, "F{number}"),
            code => formatter
                .write_str(NAMES.iter().find(|name| name.1 == code).map_or("", |name| name.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_key_agree() {
        for (spelling, shown) in [
            ("CTRL+Up", "ctrl-up"),
            ("Ctrl-C", "ctrl-c"),
            ("shift-a", "A"),
            ("alt--", "alt--"),
            ("-", "-"),
            ("+", "+"),
            ("f12", "F12"),
            ("KP7", "kp7"),
            ("Return", "enter"),
            ("shift-ctrl-k", "ctrl-shift-K"),
        ] {
            let key: Key = spelling.parse().unwrap();
            assert_eq!(key.to_string(), shown);
            assert_eq!(shown.parse(), Ok(key));
        }
    }

    #[test]
    fn any_modifiers_are_those_that_a_terminal_tells_apart() {
        let names = |name: &str| {
            let keys = name.parse::<Key>().unwrap().with_any_modifiers();
            keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(names("W"), "w W ctrl-w alt-w alt-W ctrl-alt-w");
        assert_eq!(names("i"), "i I alt-i alt-I");
        assert_eq!(names("alt-,"), ", alt-,");
        assert_eq!(names("F4").split(' ').count(), 8);
    }

    #[test]
    fn nonsense_is_not_a_key() {
        for name in ["", "hyper-a", "F0", "kp10", "ab", "ctrl-", "\x1b", "alt-\u{202e}"] {
            assert_eq!(name.parse::<Key>(), Err(UnknownKey(name.into())));
        }
    }
}
