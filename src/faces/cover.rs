//! The tiles and layers that a sprite covers. A large sprite is sent only at its bottom right tile,
//! its "head".

use crate::protocol::{Extent, Point};
use crate::world::faces::Sprite;

/// Each covered tile's offset within the sprite, and its place on the map.
pub fn footprint(head: Point, size: Extent) -> impl Iterator<Item = (Point, Point)> {
    let corner = head - Point::new(i32::from(size.width) - 1, i32::from(size.height) - 1);
    size.points().map(move |offset| (offset, corner + offset))
}

pub fn occupied(layers: &[Option<Sprite>]) -> impl Iterator<Item = (usize, Sprite)> {
    layers.iter().enumerate().filter_map(|(layer, sprite)| Some((layer, (*sprite)?)))
}
