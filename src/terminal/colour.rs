//! Styles, reduced to what the terminal can show, and the shortest way from one to the next.

use anstyle::{Ansi256Color, RgbColor};
use arrayvec::ArrayVec;
use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ColourDepth {
    Truecolor,
    #[value(name = "256")]
    Indexed,
    #[value(name = "16")]
    Basic,
    None,
}

impl ColourDepth {
    /// The colour to send, and whether to send it faint.
    fn reduce(self, colour: Color) -> (Colour, bool) {
        let converted = Colour::from(colour);
        match (self, converted) {
            (Self::None, _) => (Colour::Default, false),
            (Self::Indexed, Colour::Rgb(rgb)) => {
                (Colour::Palette(anstyle_lossy::rgb_to_xterm(rgb).0), false)
            }
            (Self::Basic, Colour::Rgb(rgb)) => basic(rgb),
            (Self::Basic, Colour::Palette(index @ 16..)) => {
                basic(anstyle_lossy::xterm_to_rgb(Ansi256Color(index), anstyle_lossy::palette::VGA))
            }
            _ => (converted, false),
        }
    }
}

/// The one of 16 colours with the same hue. By distance alone, every muted colour would turn grey.
fn basic(RgbColor(red, green, blue): RgbColor) -> (Colour, bool) {
    let (max, min) = (red.max(green).max(blue), red.min(green).min(blue));
    if max - min < 32 {
        // A middle grey is not colour 8, which in Solarized is the background.
        return (Colour::Default, (96..136).contains(&max));
    }
    let is_lit = |part: u8| u8::from(part - min >= (max - min) / 2);
    let hue = is_lit(red) | is_lit(green) << 1 | is_lit(blue) << 2;
    // Plain blue vanishes on black. Other dark colours stay dark, as they suit a light background.
    (Colour::Palette(if hue == 4 || max == 255 { hue + 8 } else { hue }), false)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Colour {
    #[default]
    Default,
    Palette(u8),
    Rgb(RgbColor),
}

impl From<Color> for Colour {
    fn from(colour: Color) -> Self {
        Self::Palette(match colour {
            Color::Reset => return Self::Default,
            Color::Rgb(red, green, blue) => return Self::Rgb(RgbColor(red, green, blue)),
            Color::Indexed(index) => index,
            Color::Black => 0,
            Color::Red => 1,
            Color::Green => 2,
            Color::Yellow => 3,
            Color::Blue => 4,
            Color::Magenta => 5,
            Color::Cyan => 6,
            Color::Gray => 7,
            Color::DarkGray => 8,
            Color::LightRed => 9,
            Color::LightGreen => 10,
            Color::LightYellow => 11,
            Color::LightBlue => 12,
            Color::LightMagenta => 13,
            Color::LightCyan => 14,
            Color::White => 15,
        })
    }
}

impl Colour {
    /// Uses 25 bits.
    fn pack(self) -> u32 {
        u32::from_be_bytes(match self {
            Self::Default => [0; 4],
            Self::Palette(index) => [0, 0, 1, index],
            Self::Rgb(RgbColor(red, green, blue)) => [1, red, green, blue],
        })
    }

    fn unpack(bits: u32) -> Self {
        match bits.to_be_bytes() {
            [1, red, green, blue] => Self::Rgb(RgbColor(red, green, blue)),
            [.., 1, index] => Self::Palette(index),
            _ => Self::Default,
        }
    }

    fn push_parameters(self, parameters: &mut Parameters) {
        match self {
            Self::Default => parameters.push(39),
            Self::Palette(index @ 0..8) => parameters.push(30 + index),
            Self::Palette(index @ 8..16) => parameters.push(82 + index),
            Self::Palette(index) => parameters.extend([38, 5, index]),
            Self::Rgb(RgbColor(red, green, blue)) => parameters.extend([38, 2, red, green, blue]),
        }
    }
}

/// SGR parameters: at most one for each attribute, and five for the colour.
type Parameters = ArrayVec<u8, { ATTRIBUTES.len() + 5 }>;

/// Each attribute, and the parameters that set and clear it. Bold and dim are cleared together.
const ATTRIBUTES: [(Modifier, u8, u8); 5] = [
    (Modifier::BOLD, 1, 22),
    (Modifier::DIM, 2, 22),
    (Modifier::ITALIC, 3, 23),
    (Modifier::UNDERLINED, 4, 24),
    (Modifier::REVERSED, 7, 27),
];

/// A colour and attributes, packed because whole screens are compared at every frame. Pens of one
/// colour sort together, since changing attributes costs fewer bytes than changing colour.
///
/// No screen paints a background, so a pen has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pen(u32);

/// Up to `Modifier::REVERSED`, the highest that is used.
const ATTRIBUTE_BITS: u32 = 7;

impl Pen {
    pub const PLAIN: Self = Self(0);

    /// Equal to no pen that is ever used.
    pub const UNKNOWN: Self = Self(u32::MAX);

    pub fn of(cell: &Cell, depth: ColourDepth) -> Self {
        let mut attributes =
            cell.modifier & ATTRIBUTES.iter().map(|attribute| attribute.0).collect();
        let (colour, is_faint) = depth.reduce(cell.fg);
        if is_faint {
            attributes.insert(Modifier::DIM);
        }
        // Terminals disagree about both at once.
        if attributes.contains(Modifier::DIM) {
            attributes.remove(Modifier::BOLD);
        }
        Self(colour.pack() << ATTRIBUTE_BITS | u32::from(attributes.bits()))
    }

    pub fn attributes(self) -> Modifier {
        Modifier::from_bits_truncate(self.0 as u16 & ((1 << ATTRIBUTE_BITS) - 1))
    }

    fn colour(self) -> Colour {
        Colour::unpack(self.0 >> ATTRIBUTE_BITS)
    }

    /// Whether a space drawn with this pen looks like an erased cell.
    pub fn leaves_spaces_blank(self) -> bool {
        !self.attributes().intersects(Modifier::REVERSED | Modifier::UNDERLINED)
    }

    pub fn change_length(self, next: Self) -> usize {
        let mut change = Vec::new();
        self.write_change(next, &mut change);
        change.len()
    }

    /// Writes the shorter of two ways to `next`: by the differences, or from a reset.
    pub fn write_change(self, next: Self, out: &mut Vec<u8>) {
        if self == next {
            return;
        }
        let length = |parameters: &[u8]| {
            parameters.iter().map(|&number| number.checked_ilog10().unwrap_or(0) + 2).sum::<u32>()
        };
        let (by_differences, from_plain) =
            (self.parameters_to(next), Self::PLAIN.parameters_to(next));
        out.extend(b"\x1b[");
        // An empty first parameter is a reset.
        let resets = length(&from_plain) + 1 < length(&by_differences);
        let parameters = if resets { from_plain } else { by_differences };
        for (index, parameter) in parameters.into_iter().enumerate() {
            out.extend((index > 0 || resets).then_some(b';'));
            out.extend(itoa::Buffer::new().format(parameter).bytes());
        }
        out.push(b'm');
    }

    fn parameters_to(self, next: Self) -> Parameters {
        let unwanted = self.attributes() - next.attributes();
        let wanted = next.attributes() - self.attributes();
        let cleared = ATTRIBUTES.iter().filter(|it| unwanted.contains(it.0)).map(|it| it.2);
        let set = ATTRIBUTES.iter().filter(|it| wanted.contains(it.0)).map(|it| it.1);
        let mut parameters: Parameters = cleared.chain(set).collect();
        if self.colour() != next.colour() {
            next.colour().push_parameters(&mut parameters);
        }
        parameters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_colours_use_none_that_solarized_has_as_a_background() {
        for index in 16..=255 {
            let (colour, _) = ColourDepth::Basic.reduce(Color::Indexed(index));
            assert!(!matches!(colour, Colour::Palette(0 | 7 | 8 | 15)), "{index}");
        }
        assert_eq!(ColourDepth::Basic.reduce(Color::Indexed(244)), (Colour::Default, true));
    }
}
