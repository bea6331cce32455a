//! Text that is safe to show.
//!
//! Servers pass on whatever other players type, escape codes included. Such text is cleaned once,
//! into a [`Text`], so nothing further on has to think about it.

pub mod english;
pub mod stderr;
pub mod toml_file;
pub mod user_file;

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// One line that holds no control character and no direction override.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Text(String);

impl Text {
    pub const EMPTY: Self = Self(String::new());

    /// Tabs and line breaks become spaces; other unsafe characters are dropped.
    pub fn clean(raw: &str) -> Self {
        let safe = raw.chars().filter_map(|character| match character {
            '\t' | '\n' | '\u{2028}' | '\u{2029}' => Some(' '),
            _ => is_safe(character).then_some(character),
        });
        Self(safe.collect())
    }

    pub fn from_bytes(raw: &[u8]) -> Self {
        Self::clean(&String::from_utf8_lossy(raw))
    }

    /// Splits at line breaks, and leaves out blank lines at either end.
    pub fn lines(raw: &[u8]) -> Vec<Self> {
        let text = String::from_utf8_lossy(raw);
        let text = text.trim_end_matches(['\n', '\r', ' ', '\0']).trim_start_matches(['\n', '\r']);
        text.lines().map(Self::clean).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Drops unsafe characters, except the control characters in `kept`.
pub fn clean_except(raw: &str, kept: &[char]) -> String {
    raw.chars().filter(|it| kept.contains(it) || is_safe(*it)).collect()
}

/// Neither a control character nor a direction override.
pub fn is_safe(character: char) -> bool {
    !character.is_control() && !steers_direction(character)
}

fn steers_direction(character: char) -> bool {
    matches!(
        character,
        '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(raw: &str) -> Self {
        Self::clean(raw)
    }
}

impl From<String> for Text {
    fn from(raw: String) -> Self {
        Self::clean(&raw)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Where a password may be given in the environment.
pub const PASSWORD_VARIABLE: &str = "GLYPHFIRE_PASSWORD";

/// A password, with no `Display` and a `Debug` that shows nothing, so that it cannot reach a log.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(password: impl Into<String>) -> Self {
        Self(password.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("<secret>")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_direction_overrides_are_dropped() {
        let text = Text::from_bytes("a\x1b[31m\u{9b}b\u{202e}c\td\x07".as_bytes());
        assert_eq!(text.as_str(), "a[31mbc d");
    }

    #[test]
    fn invalid_utf8_is_replaced() {
        assert_eq!(Text::from_bytes(b"caf\xe9").as_str(), "caf\u{fffd}");
    }

    #[test]
    fn lines_keep_inner_blanks_and_indents() {
        let lines = Text::lines(b"\n one\r\n\ntwo\n\n\0");
        assert_eq!(lines, [" one".into(), "".into(), "two".into()]);
    }
}
