//! The cells that stand for an image in kitty's graphics protocol.
//!
//! Such a cell holds U+10EEEE. Its colour gives the low byte of the image's id, and combining marks give
//! the row, the column and the high byte. A frame has one character a cell, so there the three numbers
//! are packed into a character of the same plane.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

const PLACEHOLDER: char = '\u{10eeee}';
const PLANE: u32 = 0x10_0000;

/// No text has this attribute, so text that holds a character of the plane cannot pass for a picture.
const ATTRIBUTE: Modifier = Modifier::HIDDEN;

/// The protocol's marks for the numbers from 0 up.
#[rustfmt::skip]
pub(super) const MARKS: [u16; 65] = [
    0x305, 0x30d, 0x30e, 0x310, 0x312, 0x33d, 0x33e, 0x33f, 0x346, 0x34a, 0x34b, 0x34c, 0x350, 0x351, 0x352, 0x357,
    0x35b, 0x363, 0x364, 0x365, 0x366, 0x367, 0x368, 0x369, 0x36a, 0x36b, 0x36c, 0x36d, 0x36e, 0x36f, 0x483, 0x484,
    0x485, 0x486, 0x487, 0x592, 0x593, 0x594, 0x595, 0x597, 0x598, 0x599, 0x59c, 0x59d, 0x59e, 0x59f, 0x5a0, 0x5a1,
    0x5a8, 0x5a9, 0x5ab, 0x5ac, 0x5af, 0x5c4, 0x610, 0x611, 0x612, 0x613, 0x614, 0x615, 0x616, 0x617, 0x657, 0x658,
    0x659,
];

/// The id's middle bytes are 0. They would need a 24-bit colour, which tmux may round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId {
    pub(super) high: u8,
    pub(super) low: u8,
}

impl ImageId {
    pub(super) fn number(self) -> u32 {
        u32::from_be_bytes([self.high, 0, 0, self.low])
    }

    /// Shows the image in `area`, which must be of the size that it was sent for, and at most 16 by 16.
    pub fn draw(self, area: Rect, buffer: &mut Buffer) {
        for place in area.intersection(buffer.area).positions() {
            let (row, column) = (u32::from(place.y - area.y), u32::from(place.x - area.x));
            let packed = PLANE | u32::from(self.high) << 8 | row << 4 | column;
            let cell = &mut buffer[place];
            cell.set_char(char::from_u32(packed).unwrap_or(' '));
            (cell.fg, cell.modifier) = (Color::Indexed(self.low), ATTRIBUTE);
        }
    }
}

pub fn is_picture(cell: &Cell) -> bool {
    cell.modifier.contains(ATTRIBUTE)
}

pub fn is_in_plane(symbol: char) -> bool {
    u32::from(symbol) >= PLANE
}

/// The column of its image that a packed character shows.
pub fn column(symbol: char) -> usize {
    (u32::from(symbol) & 0xf) as usize
}

/// What the terminal is sent for a packed character. Only a row's first cell needs marks.
pub fn unpack(symbol: char) -> impl Iterator<Item = char> {
    let [_, _, high, place] = u32::from(symbol).to_be_bytes();
    let numbers = (place & 0xf == 0).then_some([place >> 4, 0, high]).into_iter().flatten();
    let marks = numbers.filter_map(|it| char::from_u32((*MARKS.get(usize::from(it))?).into()));
    [PLACEHOLDER].into_iter().chain(marks)
}
