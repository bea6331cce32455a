//! Changes to the view, as `map2` sends them.

use super::face::FaceId;
use super::{DecodeError, Reader};
use crate::protocol::geometry::Point;
use crate::text::Text;

/// Bottom to top: the floor, 2 for fixed objects, 3 for items, 2 for the living, 2 for the flying.
pub const LAYERS: usize = 10;

/// The most bytes of text that a label's entry has room for.
pub const MAX_LABEL_LEN: usize = 253;

/// What stands on one layer of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sprite {
    Face(FaceId),
    Animation(u16),
}

impl Sprite {
    pub fn from_word(word: u16) -> Option<Self> {
        match word {
            0 => None,
            0x8000.. => Some(Self::Animation(word & 0x1fff)),
            _ => Some(Self::Face(FaceId(word))),
        }
    }

    pub fn to_word(sprite: Option<Self>) -> u16 {
        match sprite {
            None => 0,
            Some(Self::Animation(id)) => 0x8000 | id,
            Some(Self::Face(FaceId(id))) => id,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    Player = 1,
    PartyMember,
    DungeonMaster,
    Other,
}

impl LabelKind {
    /// 0 stands for no label.
    pub fn from_number(number: u8) -> Option<Self> {
        let known = [Self::Player, Self::PartyMember, Self::DungeonMaster];
        (number != 0)
            .then(|| known.into_iter().find(|it| it.number() == number).unwrap_or(Self::Other))
    }

    pub fn number(self) -> u8 {
        self as u8
    }
}

/// A caption on a cell, such as a player's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub kind: LabelKind,
    pub text: Text,
}

impl Label {
    /// The text, cut to fit an entry. Text that was not UTF-8 grew when it was decoded.
    pub fn wire_text(&self) -> &str {
        &self.text[..self.text.floor_char_boundary(MAX_LABEL_LEN)]
    }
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

const MAX_PACKET_LEN: usize = 60_000;
const COORDINATE_OFFSET: i32 = 15;
const END_OF_CELL: u8 = 0xff;
const LENGTH_FOLLOWS: u8 = 7;
const CLEAR: u8 = 0;
const LIGHT: u8 = 1;
const LABEL: u8 = 2;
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
    while let header = body.u8()?
        && header != END_OF_CELL
    {
        let mut data = Reader::new(match header >> 5 {
            LENGTH_FOLLOWS => body.bytes8()?,
            length => body.take(length.into())?,
        });
        match header & 0x1f {
            CLEAR => emit(CellChange::Clear),
            LIGHT => emit(CellChange::Light(data.u8()?)),
            LABEL => labels.get_or_insert_default().extend(label(&mut data)?),
            kind @ FIRST_LAYER..=LAST_LAYER => {
                emit(CellChange::Layer(kind - FIRST_LAYER, Sprite::from_word(data.u16()?)));
            }
            _ => {}
        }
    }
    if let Some(labels) = labels {
        emit(CellChange::Labels(labels));
    }
    Ok(())
}

fn label(data: &mut Reader) -> Result<Option<Label>, DecodeError> {
    let Some(kind) = LabelKind::from_number(data.u8()?) else { return Ok(None) };
    Ok(Some(Label { kind, text: data.text8()? }))
}

/// Splits a scroll into steps that each fit a scroll word and add up to `rest`.
pub fn split_scroll(mut rest: Point) -> Vec<Point> {
    let part = |distance: i32| distance.clamp(-COORDINATE_OFFSET, COORDINATE_OFFSET);
    let mut steps = Vec::new();
    while rest != Point::default() {
        let step = Point::new(part(rest.x), part(rest.y));
        steps.push(step);
        rest = rest - step;
    }
    steps
}

/// Whole `map2` packets, command included. Every coordinate must lie in -15..=48.
pub fn encode_map2(changes: &[MapChange]) -> Vec<Vec<u8>> {
    let same_cell = |a: &MapChange, b: &MapChange| matches!((a, b), (MapChange::Cell(a, _), MapChange::Cell(b, _)) if a == b);
    let mut packets: Vec<Vec<u8>> = Vec::new();
    for record in changes.chunk_by(same_cell).map(encode_record) {
        match packets.last_mut() {
            Some(packet) if packet.len() + record.len() <= MAX_PACKET_LEN => packet.extend(record),
            _ => packets.push([b"map2 ", record.as_slice()].concat()),
        }
    }
    packets
}

/// One scroll, or the changes to one cell.
fn encode_record(changes: &[MapChange]) -> Vec<u8> {
    let word = |point: &Point, kind: u16| {
        let field = |coordinate: i32| (coordinate + COORDINATE_OFFSET) as u16 & 0x3f;
        (field(point.x) << 10 | field(point.y) << 4 | kind).to_be_bytes()
    };
    let mut record = Vec::new();
    for change in changes {
        match change {
            MapChange::Scroll(step) => return word(step, 1).to_vec(),
            MapChange::Cell(offset, change) => {
                if record.is_empty() {
                    record.extend(word(offset, 0));
                }
                encode_entry(change, &mut record);
            }
        }
    }
    record.push(END_OF_CELL);
    record
}

fn encode_entry(change: &CellChange, out: &mut Vec<u8>) {
    let header = |length: u8, kind: u8| length << 5 | kind;
    match change {
        CellChange::Clear => out.push(header(0, CLEAR)),
        CellChange::Light(light) => out.extend([header(1, LIGHT), *light]),
        CellChange::Layer(layer, sprite) => {
            out.push(header(2, FIRST_LAYER + layer));
            out.extend(Sprite::to_word(*sprite).to_be_bytes());
        }
        CellChange::Labels(labels) if labels.is_empty() => {
            out.extend([header(LENGTH_FOLLOWS, LABEL), 2, 0, 0]);
        }
        CellChange::Labels(labels) => {
            for label in labels {
                let (kind, text) = (label.kind.number(), label.wire_text());
                let length = text.len() as u8;
                out.extend([header(LENGTH_FOLLOWS, LABEL), length + 2, kind, length]);
                out.extend(text.as_bytes());
            }
        }
    }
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
