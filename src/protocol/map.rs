//! Changes to the view, as `map2` sends them.

use super::face::FaceId;
use super::{DecodeError, Reader};
use crate::geometry::Point;
use crate::text::Text;

/// Bottom to top: the floor, 2 for fixed objects, 3 for items, 2 for the living, 2 for the flying.
pub const LAYERS: usize = 10;

/// What stands on one layer of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sprite {
    Face(FaceId),
    Animation(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    Player,
    PartyMember,
    DungeonMaster,
    Other,
}

/// A caption on a cell, such as a player's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub kind: LabelKind,
    pub text: Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MapChange {
    /// The player moved by this much.
    Scroll(Point),
    /// A place in the view, counted from its top left corner.
    Cell(Point, CellChange),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CellChange {
    Clear,
    /// 255 is fully lit.
    Light(u8),
    Layer(u8, Option<Sprite>),
    /// Replaces all of the cell's labels.
    Labels(Vec<Label>),
}

const COORDINATE_OFFSET: i32 = 15;
const END_OF_CELL: u8 = 0xff;
const LENGTH_FOLLOWS: u8 = 7;
const FIRST_LAYER: u8 = 0x10;
const LAST_LAYER: u8 = FIRST_LAYER + LAYERS as u8 - 1;

pub fn decode_map2(body: &mut Reader) -> Result<Vec<MapChange>, DecodeError> {
    let mut changes = Vec::new();
    while !body.is_empty() {
        let word = body.u16()?;
        let coordinate = |shift: u16| i32::from(word >> shift & 0x3f) - COORDINATE_OFFSET;
        let point = Point::new(coordinate(10), coordinate(4));
        match word & 0xf {
            0 => decode_cell(body, |change| changes.push(MapChange::Cell(point, change)))?,
            1 => changes.push(MapChange::Scroll(point)),
            _ => return Err(DecodeError::Invalid("coordinate")),
        }
    }
    Ok(changes)
}

fn decode_cell(body: &mut Reader, mut emit: impl FnMut(CellChange)) -> Result<(), DecodeError> {
    let mut labels: Option<Vec<Label>> = None;
    loop {
        let header = body.u8()?;
        if header == END_OF_CELL {
            break;
        }
        let mut data = Reader::new(match header >> 5 {
            LENGTH_FOLLOWS => body.bytes8()?,
            length => body.take(length.into())?,
        });
        match header & 0x1f {
            0 => emit(CellChange::Clear),
            1 => emit(CellChange::Light(data.u8()?)),
            2 => labels.get_or_insert_default().extend(label(&mut data)?),
            kind @ FIRST_LAYER..=LAST_LAYER => {
                emit(CellChange::Layer(kind - FIRST_LAYER, sprite(data.u16()?)));
            }
            _ => {}
        }
    }
    if let Some(labels) = labels {
        emit(CellChange::Labels(labels));
    }
    Ok(())
}

fn sprite(word: u16) -> Option<Sprite> {
    match word {
        0 => None,
        0x8000.. => Some(Sprite::Animation(word & 0x1fff)),
        _ => Some(Sprite::Face(FaceId(word))),
    }
}

fn label(data: &mut Reader) -> Result<Option<Label>, DecodeError> {
    let kind = match data.u8()? {
        0 => return Ok(None),
        1 => LabelKind::Player,
        2 => LabelKind::PartyMember,
        3 => LabelKind::DungeonMaster,
        _ => LabelKind::Other,
    };
    let text = data.text8()?;
    Ok(Some(Label { kind, text }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> Result<Vec<MapChange>, DecodeError> {
        decode_map2(&mut Reader::new(bytes))
    }

    #[test]
    fn scroll_word_has_no_terminator() {
        let east = (16u16 << 10 | 15 << 4 | 1).to_be_bytes();
        let changes = decode(&[east, east].concat()).unwrap();
        assert_eq!(changes, vec![MapChange::Scroll(Point::new(1, 0)); 2]);
    }

    #[test]
    fn cell_entries_of_every_kind_are_read_and_unknown_ones_skipped() {
        let mut bytes = (17u16 << 10 | 18 << 4).to_be_bytes().to_vec();
        bytes.extend([0x00, 0x21, 127, 0x50, 0x01, 0x02, 0x76, 0xc0, 0x05, 9]);
        bytes.extend([0x47, 1, 2, 0xe2, 4, 1, 2, b'A', b'l', 0xff]);

        let label = Label { kind: LabelKind::Player, text: "Al".into() };
        let expected = [
            CellChange::Clear,
            CellChange::Light(127),
            CellChange::Layer(0, Some(Sprite::Face(FaceId(0x102)))),
            CellChange::Layer(6, Some(Sprite::Animation(5))),
            CellChange::Labels(vec![label]),
        ];
        let expected = expected.map(|change| MapChange::Cell(Point::new(2, 3), change));
        assert_eq!(decode(&bytes).unwrap(), expected);
    }

    #[test]
    fn cell_without_its_terminator_is_an_error() {
        assert_eq!(decode(&[0x44, 0xf0, 0x00]), Err(DecodeError::Truncated));
    }
}
