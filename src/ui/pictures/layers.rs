//! Which parts of which sprites lie on each square of a window.

use arrayvec::ArrayVec;

use crate::faces::cover::occupied;
use crate::faces::{Class, Classifier};
use crate::protocol::{Extent, Point};
use crate::world::World;
use crate::world::faces::Sprite;
use crate::world::map::with_margin;

/// Ten layers of its own, and a few of large things that reach into it.
pub const MAX_PIECES: usize = 12;

/// One tile of a sprite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    pub sprite: Sprite,
    /// How many tiles left of and above the sprite's head it is.
    pub offset: [u8; 2],
    /// Whether the server keeps changing its face, as it does for creatures and spells.
    pub is_restless: bool,
    layer: u8,
}

/// Bottom first.
pub type Pieces = ArrayVec<Piece, MAX_PIECES>;

/// The window's squares, row by row. The player's own sprite is put at `player`, which may be predicted.
pub fn gather(
    world: &World,
    classifier: &mut Classifier,
    origin: Point,
    size: Extent,
    player: Point,
) -> Vec<Pieces> {
    let (map, mut squares) = (&world.map, vec![Pieces::new(); size.area()]);
    for head in with_margin(size).points().map(|offset| origin + offset) {
        let remembered = map.remembered(head).filter(|_| !map.is_in_sight(head));
        let cells =
            [remembered.map(|it| (&it.layers, false)), map.cell(head).map(|it| (&it.layers, true))];
        for (layers, is_live) in cells.into_iter().flatten() {
            for (layer, sprite) in occupied(layers) {
                let look = classifier.look(&world.faces, sprite, layer);
                let is_restless = matches!(look.class, Class::Creature | Class::Effect);
                // A speech bubble or a health bar goes with its creature.
                if !is_live && (is_restless || !look.drawn) {
                    continue;
                }
                let is_player = look.class == Class::Creature && head == map.player();
                let head = if is_player { player } else { head };
                for offset in look.size.points() {
                    let piece = Piece {
                        sprite,
                        offset: [offset.x as u8, offset.y as u8],
                        is_restless,
                        layer: layer as u8,
                    };
                    // A remembered sprite is gone from any tile in sight, or the server would send it.
                    if let Some(square) =
                        size.index(head - offset - origin).map(|index| &mut squares[index])
                        && (is_live || !map.is_in_sight(head - offset))
                        && !square.is_full()
                        && !square.contains(&piece)
                    {
                        // On one layer, what stands further south is in front.
                        square.insert(square.partition_point(|it| it.layer <= piece.layer), piece);
                    }
                }
            }
        }
    }
    squares
}
