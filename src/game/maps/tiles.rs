//! Turns remembered cells into tiles that can be stored, and back.

use itertools::Itertools;

use super::{Kind, Object, Tile, Tiles};
use crate::faces::Classifier;
use crate::faces::cover::occupied;
use crate::protocol::Point;
use crate::world::World;
use crate::world::map::Remembered;

pub fn to_tiles(
    cells: impl Iterator<Item = (Point, Remembered)>,
    world: &World,
    classifier: &mut Classifier,
) -> Tiles {
    let groups = cells.map(|(place, cell)| (cell, place)).into_group_map();
    let mut to_tile = |cell: Remembered| {
        let objects = occupied(&cell.layers).filter_map(|(layer, sprite)| {
            let look = classifier.look(&world.faces, sprite, layer);
            let (kind, face) = (Kind::of(look)?, world.faces.of_sprite(sprite)?.clone());
            Some(Object { face, layer: layer as u8, kind, name: look.name.clone() })
        });
        Tile { is_seen: cell.seen, objects: objects.collect() }
    };
    groups.into_iter().map(|(cell, places)| (to_tile(cell), places)).collect()
}

pub fn recall(tiles: Tiles, world: &mut World) {
    for (tile, places) in tiles {
        let mut cell = Remembered { seen: tile.is_seen, ..Remembered::default() };
        for Object { face, layer, .. } in tile.objects {
            if let Some(slot) = cell.layers.get_mut(usize::from(layer)) {
                *slot = world.faces.recall(face);
            }
        }
        places.into_iter().for_each(|place| world.map.recall(place, cell));
    }
}

/// Whether two states of a cell differ in more than the creatures and spells that pass through it.
pub fn differ(cells: [&Remembered; 2], world: &World, classifier: &mut Classifier) -> bool {
    let [before, after] = cells;
    let pairs = before.layers.into_iter().zip(after.layers).enumerate();
    let changed = pairs.filter(|(_, (before, after))| before != after);
    let mut sprites =
        changed.flat_map(|(layer, (before, after))| [(layer, before), (layer, after)]);
    (before.seen, before.is_recalled) != (after.seen, after.is_recalled)
        || sprites.any(|(layer, sprite)| {
            sprite.is_some_and(|it| Kind::of(classifier.look(&world.faces, it, layer)).is_some())
        })
}
