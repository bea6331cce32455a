//! The colours of everything but the map.
//!
//! The terminal's background is unknown, so each ink is of middle brightness: it keeps a contrast
//! of 3:1 on black and on white.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use unicode_width::UnicodeWidthChar;

use crate::protocol::markup::Emphasis;
use crate::ui::glyphs::Glyph;
use crate::ui::glyphs::theme::ink;

const fn ink(index: u8) -> Style {
    Style::new().fg(Color::Indexed(index))
}

pub const PLAIN: Style = Style::reset();
pub const QUIET: Style = ink(244);
pub const KEY: Style = Style::new().bold();
pub const HEADING: Style = Style::new().bold();
pub const CHOSEN: Style = Style::new().reversed();
pub const DETAIL: Style = ink(136);
pub const ALARM: Style = ink(196).reversed().bold();
pub const ERROR: Style = ink(196);
pub const HEALTH: Style = ink(160);
pub const MANA: Style = ink(32);
pub const GRACE: Style = ink(136);
pub const FOOD: Style = ink(28);
pub const EXPERIENCE: Style = ink(133);

/// Replacements for the server's colours 2 to 12, which were chosen for a white page.
const MESSAGE_INKS: [u8; 11] = [62, 196, 166, 32, 130, 28, 65, 244, 94, 136, 137];

pub fn message(colour: u8) -> Style {
    match colour {
        0 => Style::new(),
        1 => Style::new().bold(),
        _ => MESSAGE_INKS.get(usize::from(colour - 2)).copied().map_or(Style::new(), ink),
    }
}

pub fn emphasised(style: Style, emphasis: Emphasis) -> Style {
    let mut modifier = Modifier::empty();
    modifier.set(Modifier::BOLD, emphasis.bold);
    modifier.set(Modifier::ITALIC, emphasis.italic);
    modifier.set(Modifier::UNDERLINED, emphasis.underline || emphasis.is_help_topic);
    emphasis.colour.map_or(style, |colour| style.fg(readable(colour))).add_modifier(modifier)
}

pub fn glyph(glyph: Glyph) -> Style {
    let style = Style::new().fg(glyph.colour);
    match glyph {
        Glyph { dim: true, .. } => style.dim(),
        Glyph { bold: true, .. } => style.bold(),
        _ => style,
    }
}

fn is_readable(index: u8) -> bool {
    let colour = ink::rgb(Color::Indexed(index)).unwrap_or_default();
    [[0; 3], [255; 3]].iter().all(|&page| ink::contrast(colour, page) >= ink::MIN_CONTRAST)
}

/// The nearest readable colour. Black, white and grey become the terminal's own ink.
fn readable(colour: [u8; 3]) -> Color {
    static INKS: std::sync::LazyLock<Vec<u8>> =
        std::sync::LazyLock::new(|| (16..232).filter(|&index| is_readable(index)).collect());
    if colour.iter().all(|channel| channel.abs_diff(colour[0]) < 24) {
        return Color::Reset;
    }
    let distance = |&index: &u8| {
        let channels = ink::rgb(Color::Indexed(index)).unwrap_or_default().into_iter().zip(colour);
        channels.map(|(ours, theirs)| u32::from(ours.abs_diff(theirs)).pow(2)).sum::<u32>()
    };
    INKS.iter().copied().min_by_key(distance).map_or(Color::Reset, Color::Indexed)
}

/// Whether a character is as wide as usual even where those of ambiguous width take two columns.
pub fn has_one_width(character: char) -> bool {
    match character {
        // Terminals widen many of the letters and symbols here, though `width_cjk` does not.
        '\u{a0}'..='\u{451}' | '\u{2000}'..='\u{2bff}' => character.width() == Some(2),
        _ => character.width() == character.width_cjk(),
    }
}

/// Redraws part of a frame, with ASCII in place of each character that the terminal cannot keep.
pub fn fall_back_to_ascii(buffer: &mut Buffer, area: Rect, keeps: fn(char) -> bool) {
    for place in area.positions() {
        let cell = &mut buffer[place];
        cell.set_char(match cell.symbol() {
            symbol if symbol.chars().all(keeps) => continue,
            "─" | "░" | "·" => '-',
            "│" => '|',
            "├" | "┬" | "┴" => '+',
            "█" => '#',
            "‹" => '<',
            "›" => '>',
            "…" => '.',
            _ => '?',
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ink_is_readable_on_black_and_on_white() {
        let panes =
            [QUIET, ERROR, HEALTH, MANA, GRACE, FOOD, EXPERIENCE].map(|style| style.fg.unwrap());
        let marked_up = [[0, 0, 128], [255, 255, 0], [0, 255, 255]].map(readable);
        for colour in MESSAGE_INKS.map(Color::Indexed).into_iter().chain(panes).chain(marked_up) {
            assert!(matches!(colour, Color::Indexed(index) if is_readable(index)), "{colour}");
        }
        assert_eq!([[0; 3], [255; 3]].map(readable), [Color::Reset; 2]);
    }
}
