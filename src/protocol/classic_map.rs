//! Changes to the view, as `map`, `map1`, `map1a` and `map_scroll` send them.
//!
//! These commands decode to the same changes as `map2`, but their layers give only the stacking
//! order of a cell's faces.

use std::collections::BTreeMap;

use super::face::FaceId;
use super::handshake::MAX_VIEW_SIDE;
use super::map::{CellChange, LAYERS, MapChange, Sprite};
use super::{DecodeError, Reader};
use crate::protocol::geometry::{Extent, Point};

/// Servers of 1999 send the face of a bare floor twice. The second goes here, and nothing else does.
pub const ECHO_LAYER: usize = 1;

/// The layers for `map1`'s floor, middle and top faces.
const SLOT_LAYERS: [u8; 3] = [0, 2, 3];

const END_OF_BLANKS: u8 = 0xff;
const LAST_GROUP: u16 = 0x8000;
const LAST_POSITION: u8 = 0x80;

/// How `map` is laid out. Nothing that a server sends tells one from the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Packing {
    #[default]
    Layer,
    Stack,
}

/// The faces of each changed cell by its position, top first.
type Stacks = BTreeMap<u8, Vec<u16>>;

type Changes = Result<Vec<MapChange>, DecodeError>;

pub fn decode_map(body: &mut Reader, view: Extent, packing: Packing) -> Changes {
    let stacks = match packing {
        Packing::Layer => by_layer(body)?,
        Packing::Stack => by_stack(body)?,
    };
    let height = i32::from(view.height.max(1));
    let mut changes = Vec::new();
    for (position, stack) in stacks {
        let offset = Point::new(i32::from(position) / height, i32::from(position) % height);
        if view.contains(offset) {
            changes.extend(replacement(&stack).map(|change| MapChange::Cell(offset, change)));
        }
    }
    Ok(changes)
}

fn by_layer(body: &mut Reader) -> Result<Stacks, DecodeError> {
    let blanked = body.until(&[END_OF_BLANKS]);
    let mut stacks: Stacks = blanked.iter().map(|&position| (position, Vec::new())).collect();
    // Each face goes under the cell's previous one, so the layer boundaries can be ignored.
    while !body.is_empty() {
        let face = body.u16()? & !LAST_GROUP;
        loop {
            let position = body.u8()?;
            stacks.entry(position & !LAST_POSITION).or_default().push(face);
            if position & LAST_POSITION != 0 {
                break;
            }
        }
    }
    Ok(stacks)
}

fn by_stack(body: &mut Reader) -> Result<Stacks, DecodeError> {
    let cells = body.until_end(|body| {
        let (position, count) = (body.u8()?, body.u8()?);
        Ok((position, (0..count).map(|_| body.u16()).collect::<Result<_, _>>()?))
    })?;
    Ok(cells.into_iter().collect())
}

/// A pile that is too deep for a cell keeps its floor and its top.
fn replacement(top_first: &[u16]) -> impl Iterator<Item = CellChange> {
    let (floor, rest) = top_first.split_last().unwrap_or((&0, &[]));
    let (echo, above) = rest.split_last().filter(|(next, _)| *next == floor).unwrap_or((&0, rest));
    let above = above.iter().take(LAYERS - ECHO_LAYER - 1).rev();
    let layers = (0..).zip([floor, echo].into_iter().chain(above)).filter(|(_, face)| **face != 0);
    let layers = layers.map(|(layer, &face)| CellChange::Layer(layer, sprite(face)));
    [CellChange::Clear].into_iter().chain(layers)
}

fn sprite(face: u16) -> Option<Sprite> {
    (face != 0).then_some(Sprite::Face(FaceId(face)))
}

/// Decodes `map1`, and `map1a`, which also sends large faces whose head is beyond the view.
pub fn decode_map1(body: &mut Reader) -> Changes {
    let mut changes = Vec::new();
    while !body.is_empty() {
        let word = body.u16()?;
        let offset = Point::new((word >> 10).into(), (word >> 4 & 0x3f).into());
        let mut emit = |change| changes.push(MapChange::Cell(offset, change));
        let light = body.when(word & 0x8 != 0, Reader::u8)?;
        // Servers of 2002 treat a fully dark cell as cleared.
        if word & 0xf == 0 || light == Some(0) {
            emit(CellChange::Clear);
        }
        light.map(CellChange::Light).into_iter().for_each(&mut emit);
        for (bit, layer) in [0x4, 0x2, 0x1].into_iter().zip(SLOT_LAYERS) {
            if let Some(face) = body.when(word & bit != 0, Reader::u16)? {
                emit(CellChange::Layer(layer, sprite(face)));
            }
        }
    }
    Ok(changes)
}

/// `map_scroll`: the player's step. Any step longer than the view simply clears it.
pub fn decode_scroll(body: &mut Reader) -> Result<Point, DecodeError> {
    let longest = i32::from(MAX_VIEW_SIDE);
    let mut distance = || body.decimal().map(|tiles: i32| tiles.clamp(-longest, longest));
    Ok(Point::new(distance()?, distance()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use CellChange::{Clear, Layer, Light};

    fn map(bytes: &[u8], packing: Packing) -> Changes {
        decode_map(&mut Reader::new(bytes), Extent::new(11, 9), packing)
    }

    fn at<const N: usize>(x: i32, y: i32, changes: [CellChange; N]) -> Vec<MapChange> {
        changes.map(|change| MapChange::Cell(Point::new(x, y), change)).into()
    }

    #[test]
    fn both_packings_give_a_cell_whole_and_bottom_first() {
        let stack = [Clear, Layer(0, sprite(7)), Layer(2, sprite(8)), Layer(3, sprite(9))];
        let expected = [at(0, 3, [Clear]), at(2, 1, stack)].concat();
        let layers = [3, 0xff, 0x80, 9, 0x93, 0x80, 8, 0x93, 0x80, 7, 0x93];
        assert_eq!(map(&layers, Packing::Layer).unwrap(), expected);
        assert_eq!(map(&[19, 3, 0, 9, 0, 8, 0, 7, 3, 0], Packing::Stack).unwrap(), expected);
    }

    #[test]
    fn floor_that_is_sent_twice_has_a_layer_of_its_own() {
        let expected = at(0, 0, [Clear, Layer(0, sprite(7)), Layer(1, sprite(7))]);
        assert_eq!(map(&[0, 2, 0, 7, 0, 7], Packing::Stack).unwrap(), expected);
    }

    #[test]
    fn empty_map_and_positions_beyond_the_view_change_nothing() {
        assert_eq!(map(&[], Packing::Layer).unwrap(), []);
        assert_eq!(map(&[200, 0xff, 0x80, 7, 0x80 | 99], Packing::Layer).unwrap(), []);
        assert_eq!(map(&[0xff, 0x80, 7, 5], Packing::Layer), Err(DecodeError::Truncated));
    }

    #[test]
    fn black_cell_is_emptied_before_its_faces_apply() {
        let changes = decode_map1(&mut Reader::new(&[0x04, 0x29, 0, 0, 7])).unwrap();
        assert_eq!(changes, at(1, 2, [Clear, Light(0), Layer(3, sprite(7))]));
    }
}
