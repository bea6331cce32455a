//! Colour arithmetic: hues, and the contrast that keeps text readable.

use anstyle::RgbColor;
use anstyle_lossy::palette::VGA;
use ratatui::style::Color;

pub const MIN_CONTRAST: f32 = 3.0;
pub const MIN_CREATURE_CONTRAST: f32 = 4.5;

/// The names in a theme's `[colors]` that a picture's colour is rounded to.
pub const HUES: [&str; 8] =
    ["plain", "red", "orange", "yellow", "green", "cyan", "blue", "magenta"];

/// An index into [`HUES`]. A grey picture is plain, which stands out from the floor.
pub fn hue(colour: [u8; 3]) -> usize {
    const MIN_CHROMA: u8 = 28;
    let [red, green, blue] = colour;
    if red.max(green).max(blue) - red.min(green).min(blue) < MIN_CHROMA {
        return 0;
    }
    match csscolorparser::Color::from_rgba8(red, green, blue, 255).to_hsva()[0] {
        14.0..36.0 => 2,
        36.0..70.0 => 3,
        70.0..160.0 => 4,
        160.0..205.0 => 5,
        205.0..260.0 => 6,
        260.0..335.0 => 7,
        _ => 1,
    }
}

/// `None` for the colours that the terminal itself defines.
pub fn rgb(colour: Color) -> Option<[u8; 3]> {
    match colour {
        Color::Rgb(red, green, blue) => Some([red, green, blue]),
        Color::Indexed(index @ 16..) => {
            let RgbColor(red, green, blue) = anstyle_lossy::xterm_to_rgb(index.into(), VGA);
            Some([red, green, blue])
        }
        _ => None,
    }
}

/// The WCAG contrast ratio: from 1 for equal colours to 21 for black on white.
pub fn contrast(one: [u8; 3], other: [u8; 3]) -> f32 {
    let luminance = |[red, green, blue]: [u8; 3]| {
        let [red, green, blue, _] =
            csscolorparser::Color::from_rgba8(red, green, blue, 255).to_linear_rgba();
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    };
    let (one, other) = (luminance(one), luminance(other));
    one.max(other) / one.min(other)
}

pub fn is_light(background: [u8; 3]) -> bool {
    contrast([0; 3], background) >= contrast([255; 3], background)
}

/// Lightens or darkens `colour` just enough to reach `min_contrast` on the background.
pub fn legible(colour: Color, background: [u8; 3], min_contrast: f32) -> Color {
    const STEPS: u16 = 20;
    let is_legible = |&colour: &[u8; 3]| contrast(colour, background) >= min_contrast;
    let Some(original) = rgb(colour).filter(|it| !is_legible(it)) else { return colour };
    let goal: u16 = if is_light(background) { 0 } else { 255 };
    let mut steps = (1..=STEPS).map(|step| {
        let [red, green, blue] =
            original.map(|part| ((u16::from(part) * (STEPS - step) + goal * step) / STEPS) as u8);
        Color::Indexed(anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue)).0)
    });
    steps.find(|&moved| rgb(moved).as_ref().is_some_and(is_legible)).unwrap_or(Color::Reset)
}
