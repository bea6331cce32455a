//! The map's colours.
//!
//! They are few, because each change of colour costs terminal bytes, and of middle brightness, so
//! that each has a contrast of 3:1 on both black and white.

use ratatui::style::Color;

/// The terminal's own foreground.
pub const PLAIN: Color = Color::Reset;
pub const GREY: Color = Color::Indexed(244);
pub const RED: Color = Color::Indexed(196);
pub const ORANGE: Color = Color::Indexed(166);
pub const GOLD: Color = Color::Indexed(136);
pub const BROWN: Color = Color::Indexed(94);
pub const GREEN: Color = Color::Indexed(28);
pub const TEAL: Color = Color::Indexed(31);
pub const BLUE: Color = Color::Indexed(27);
pub const MAGENTA: Color = Color::Indexed(164);
/// Floors in poor light.
pub const DUSK: Color = Color::Indexed(61);

/// The ink nearest in hue to a picture's colour. It is never one that recedes.
pub fn vivid(colour: [u8; 3]) -> Color {
    const LEAST_CHROMA: i32 = 28;
    let [red, green, blue] = colour.map(i32::from);
    let most = red.max(green).max(blue);
    let chroma = most - red.min(green).min(blue);
    if chroma < LEAST_CHROMA {
        return PLAIN;
    }
    let hue = if most == red {
        60 * (green - blue) / chroma
    } else if most == green {
        120 + 60 * (blue - red) / chroma
    } else {
        240 + 60 * (red - green) / chroma
    };
    match hue.rem_euclid(360) {
        14..36 => ORANGE,
        36..70 => GOLD,
        70..160 => GREEN,
        160..205 => TEAL,
        205..260 => BLUE,
        260..335 => MAGENTA,
        _ => RED,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn luminance(ink: Color) -> f64 {
        let Color::Indexed(index) = ink else { panic!("{ink:?} is not indexed") };
        let rgb = anstyle_lossy::xterm_to_rgb(index.into(), anstyle_lossy::palette::VGA);
        let linear = |part: u8| ((f64::from(part) / 255.0 + 0.055) / 1.055).powf(2.4);
        0.2126 * linear(rgb.r()) + 0.7152 * linear(rgb.g()) + 0.0722 * linear(rgb.b())
    }

    #[test]
    fn every_ink_is_legible_on_black_and_on_white() {
        for ink in [GREY, RED, ORANGE, GOLD, BROWN, GREEN, TEAL, BLUE, MAGENTA, DUSK] {
            let level = luminance(ink) + 0.05;
            assert!(level / 0.05 >= 3.0 && 1.05 / level >= 3.0, "{ink:?}");
        }
    }

    #[test]
    fn picture_keeps_its_hue_and_a_grey_one_stands_out_from_the_floor() {
        let colours = [[90, 10, 20], [20, 80, 30], [10, 10, 200], [70, 70, 75]];
        assert_eq!(colours.map(vivid), [RED, GREEN, BLUE, PLAIN]);
    }
}
