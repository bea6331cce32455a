//! What the environment's variables say of the terminal, by the usual conventions.
//!
//! Each function takes a look-up that returns an empty string for an unset variable.

use super::{Capabilities, ColourDepth};

pub fn colour_depth(variable: impl Fn(&str) -> String) -> ColourDepth {
    let term = variable("TERM");
    let modern = ["256", "kitty", "alacritty", "foot", "ghostty", "wezterm", "direct"];
    let is_monochrome = term == "dumb" || term.starts_with("vt") && !term.starts_with("vte");
    if is_monochrome || !variable("NO_COLOR").is_empty() {
        ColourDepth::None
    } else if matches!(variable("COLORTERM").as_str(), "truecolor" | "24bit") {
        ColourDepth::Truecolor
    } else if modern.iter().any(|name| term.contains(name)) {
        ColourDepth::Indexed
    } else {
        ColourDepth::Basic
    }
}

/// Only `edits_lines` comes from `TERM`. The terminal itself is asked about the rest.
pub fn abilities(variable: impl Fn(&str) -> String) -> Capabilities {
    let term = variable("TERM");
    let is_too_old = ["", "dumb", "vt52"].contains(&term.as_str())
        || term.starts_with("vt10")
        || term.starts_with("ansi");
    Capabilities { edits_lines: !is_too_old, ..Capabilities::default() }
}

pub fn has_utf8(variable: impl Fn(&str) -> String) -> bool {
    let locale =
        ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().map(variable).find(|locale| !locale.is_empty());
    locale.is_some_and(|locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

pub fn is_light(variable: impl Fn(&str) -> String) -> bool {
    matches!(variable("COLORFGBG").rsplit(';').next(), Some("7" | "15"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variables: &str) -> impl Fn(&str) -> String {
        move |name| {
            variables
                .split(' ')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
                .unwrap_or("")
                .into()
        }
    }

    #[test]
    fn no_color_beats_whatever_the_terminal_can_do() {
        let depths = [
            "NO_COLOR=1 COLORTERM=truecolor",
            "NO_COLOR= COLORTERM=truecolor",
            "TERM=vte-256color",
            "TERM=linux",
            "TERM=vt100",
        ];
        let expected = [
            ColourDepth::None,
            ColourDepth::Truecolor,
            ColourDepth::Indexed,
            ColourDepth::Basic,
            ColourDepth::None,
        ];
        assert_eq!(depths.map(|variables| colour_depth(with(variables))), expected);
    }

    #[test]
    fn first_locale_that_is_set_decides_on_utf8() {
        let locales = ["LANG=de_DE.utf8", "LC_ALL=C LANG=C.UTF-8", "LC_CTYPE=UTF-8 LANG=C", ""];
        assert_eq!(locales.map(|variables| has_utf8(with(variables))), [true, false, true, false]);
    }
}
