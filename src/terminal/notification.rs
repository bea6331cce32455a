//! The sequences by which a terminal raises a desktop notification.

use super::modes::{BELL, through_tmux};
use crate::text;

const TITLE: &str = "glyphfire";
const MAX_CHARACTERS: usize = 200;

/// The number of the operating system command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum NotifyMethod {
    Osc9,
    Osc99,
    Osc777,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notifications {
    method: NotifyMethod,
    is_in_tmux: bool,
    ascii: bool,
}

impl Notifications {
    /// `variable` gives an empty string for an unset variable. `TERM` is the one that crosses SSH.
    pub fn new(
        method: Option<NotifyMethod>,
        ascii: bool,
        variable: impl Fn(&str) -> String,
    ) -> Self {
        let term = variable("TERM");
        let is_set = |name| !variable(name).is_empty();
        let is_in_tmux = is_set("TMUX") || term.starts_with("tmux");
        let has_777 = ["foot", "ghostty", "rxvt", "wezterm"].iter().any(|name| term.contains(name))
            || ["VTE_VERSION", "KONSOLE_VERSION"].into_iter().any(is_set);
        let usual = match () {
            _ if term.contains("kitty") => NotifyMethod::Osc99,
            _ if has_777 => NotifyMethod::Osc777,
            _ => NotifyMethod::Osc9,
        };
        Self { method: method.unwrap_or(usual), is_in_tmux, ascii }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let body = self.defuse(text);
        let sequence = match self.method {
            // The title comes first, since a number there would make it another command.
            NotifyMethod::Osc9 => format!("\x1b]9;{TITLE}: {body}\x1b\\"),
            NotifyMethod::Osc99 => format!("\x1b]99;;{TITLE}: {body}\x1b\\"),
            NotifyMethod::Osc777 => format!("\x1b]777;notify;{TITLE};{body}\x1b\\"),
        };
        if !self.is_in_tmux {
            return sequence.into();
        }
        // tmux passes nothing on from a hidden window, but a bell marks that window.
        [&through_tmux(sequence.as_bytes()), BELL].concat()
    }

    /// Terminals split at `;`, and may hand the text to a command that reads options and backslashes.
    /// Desktops read markup in it.
    fn defuse(self, text: &str) -> String {
        let text = text::Text::clean(text);
        let characters = text.trim_start_matches(['-', ' ']).chars().take(MAX_CHARACTERS);
        let harmless = characters.map(|character| match character {
            ';' => ',',
            '<' => '(',
            '>' => ')',
            '&' => '+',
            '\\' => '/',
            _ if self.ascii && !character.is_ascii() => '?',
            _ => character,
        });
        harmless.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(term: &str, ascii: bool, text: &str) -> String {
        let variable = |name: &str| if name == "TERM" { term.into() } else { String::new() };
        String::from_utf8(Notifications::new(None, ascii, variable).encode(text)).unwrap()
    }

    #[test]
    fn each_terminal_gets_the_sequence_that_it_knows() {
        assert_eq!(encoded("xterm-kitty", false, "Hé"), "\x1b]99;;glyphfire: Hé\x1b\\");
        assert_eq!(encoded("foot", true, "Hé"), "\x1b]777;notify;glyphfire;H?\x1b\\");
        assert_eq!(encoded("xterm-256color", false, "4"), "\x1b]9;glyphfire: 4\x1b\\");
        assert_eq!(
            encoded("tmux-256color", false, "Hi"),
            "\x1bPtmux;\x1b\x1b]9;glyphfire: Hi\x1b\x1b\\\x1b\\\x07"
        );
    }

    #[test]
    fn text_is_neither_codes_nor_fields_nor_options_nor_markup() {
        assert_eq!(
            encoded("foot", false, "--icon a\x07\x1b\\\u{9c};<b>&amp\nz"),
            "\x1b]777;notify;glyphfire;icon a/,(b)+amp z\x1b\\"
        );
        assert_eq!(encoded("foot", false, &"é".repeat(9_999)).matches('é').count(), MAX_CHARACTERS);
    }
}
