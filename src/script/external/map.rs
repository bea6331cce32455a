//! The lines of `request map`.

use std::collections::HashMap;

use super::traffic::spaced;
use crate::protocol::Point;
use crate::protocol::map::Sprite;
use crate::world::World;
use crate::world::map::{FULL_LIGHT, HEAD_MARGIN, Remembered};

/// What scripts call the cell where the map was entered: the middle of the stock client's buffer.
pub const ENTRANCE: Point = Point::new(256, 256);

/// How far from the player `map all` goes.
pub const REACH_OF_ALL: i32 = 32;

/// The protocol has room for the lowest layers only.
const SHOWN_LAYERS: usize = 3;

/// A line for each cell within `reach` of `centre`, row by row.
pub fn lines(world: &World, centre: Point, reach: i32) -> Vec<String> {
    let square = |beyond: i32| {
        let side = -reach..=reach + beyond;
        side.clone().flat_map(move |y| side.clone().map(move |x| centre + Point::new(x, y)))
    };
    let face = |sprite: Option<Sprite>| {
        sprite.and_then(|sprite| world.faces.resolve(sprite)).unwrap_or_default().0
    };
    // A large face is in its bottom right cell, its head. The others that it covers are its tails.
    let mut tails: HashMap<Point, [u16; SHOWN_LAYERS]> = HashMap::new();
    for head in square(HEAD_MARGIN.into()) {
        for (layer, sprite) in heads(world, head).into_iter().enumerate() {
            let Some(picture) = sprite.and_then(|sprite| world.faces.of_sprite(sprite)) else {
                continue;
            };
            for offset in picture.size.points().skip(1) {
                tails.entry(head - offset).or_default()[layer] = face(sprite);
            }
        }
    }
    let line = |place: Point| {
        let seen = world.map.cell(place).filter(|cell| cell.in_sight);
        let darkness = seen.map_or(0, |cell| FULL_LIGHT - cell.light);
        let is_remembered = seen.is_none() && remembered(world, place).is_some();
        let Point { x, y } = place + ENTRANCE;
        let marks = [false, darkness > 0, false, is_remembered];
        format!(
            "map {x} {y}  {darkness}{} smooth 0 0 0 heads{} tails{}",
            spaced(marks.map(|mark| if mark { 'y' } else { 'n' })),
            spaced(heads(world, place).map(face)),
            spaced(tails.get(&place).copied().unwrap_or_default()),
        )
    };
    square(0).map(line).collect()
}

/// Tiles from earlier visits are left out, because their faces have no numbers on this connection.
fn remembered(world: &World, place: Point) -> Option<&Remembered> {
    world.map.remembered(place).filter(|cell| !cell.is_recalled)
}

fn heads(world: &World, place: Point) -> [Option<Sprite>; SHOWN_LAYERS] {
    let seen = world.map.cell(place).filter(|cell| cell.in_sight).map(|cell| cell.layers);
    let layers = seen.or_else(|| Some(remembered(world, place)?.layers)).unwrap_or_default();
    std::array::from_fn(|layer| layers[layer])
}
