//! Decides what each tile of a window shows.

use super::theme::Special;
use super::{Appearance, Glyph, Glyphs, marks, shapes};
use crate::faces::cover::{footprint, occupied, with_heads};
use crate::faces::{Class, Look, Sighting, facts};
use crate::protocol::{Extent, Point};
use crate::world::faces::{Faces, Sprite};
use crate::world::map::{Cell, FULL_LIGHT, Map};

/// There is only one threshold, since each shade adds a ring of tiles to redraw at every step.
const POOR_LIGHT: u8 = FULL_LIGHT / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileSource {
    pub sprite: Sprite,
    pub layer: u8,
    pub is_remembered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    size: Extent,
    tiles: Vec<(Rank, Glyph, Option<TileSource>)>,
    sightings: Vec<Sighting>,
}

impl Scene {
    /// `offset` counts from the window's top left corner.
    pub fn glyph(&self, offset: Point) -> Glyph {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get(index));
        tile.map_or(Glyph::BLANK, |&(_, glyph, _)| glyph)
    }

    /// Nearest first.
    pub fn sightings(&self) -> &[Sighting] {
        &self.sightings
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = (Glyph, TileSource)> {
        self.tiles.iter().filter_map(|&(_, glyph, source)| Some((glyph, source?)))
    }

    fn put(&mut self, offset: Point, rank: Rank, glyph: Glyph, source: Option<TileSource>) {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get_mut(index));
        if let Some(tile) = tile.filter(|(shown, ..)| *shown <= rank) {
            *tile = (rank, glyph, source);
        }
    }
}

/// The highest rank on a tile is shown. Ties go to the later row, and then to the higher layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Ground,
    Decoration,
    /// Walls, exits and scenery share a rank, so that a wall hides a button under it.
    Fixture,
    Building,
    Effect,
    Item,
    ShutDoor,
    Generator,
    Creature,
    Player,
}

impl Rank {
    fn of(look: &Look) -> Self {
        match look.class {
            Class::Floor | Class::Water => Self::Ground,
            Class::Scenery
                if matches!(look.kind, facts::PLAIN | "fog" | "stones") && !look.blocks =>
            {
                Self::Decoration
            }
            Class::Door if look.blocks => Self::ShutDoor,
            Class::Scenery | Class::Wall | Class::Door | Class::Exit => Self::Fixture,
            Class::Building => Self::Building,
            Class::Effect => Self::Effect,
            Class::Item => Self::Item,
            Class::Generator => Self::Generator,
            Class::Creature => Self::Creature,
        }
    }
}

pub(super) fn paint(
    glyphs: &mut Glyphs,
    map: &Map,
    faces: &Faces,
    origin: Point,
    size: Extent,
    sightings: Vec<Sighting>,
) -> Scene {
    let scene = Scene {
        size,
        tiles: vec![(Rank::Ground, Glyph::BLANK, None); size.area()],
        sightings: Vec::new(),
    };
    let mut painter = Painter { glyphs, map, faces, origin, scene };
    for offset in with_heads(size).points() {
        painter.draw_place(origin + offset);
    }
    let mut scene = painter.scene;
    for player in sightings.iter().filter(|seen| seen.is_player) {
        scene.put(player.place - origin, Rank::Player, glyphs.of_sighting(faces, player), None);
    }
    let player = marks::special(&glyphs.theme, Special::Player, Glyph::BLANK);
    scene.put(map.player() - origin, Rank::Player, player, None);
    Scene { sightings, ..scene }
}

struct Painter<'a> {
    glyphs: &'a mut Glyphs,
    faces: &'a Faces,
    map: &'a Map,
    origin: Point,
    scene: Scene,
}

impl Painter<'_> {
    fn draw_place(&mut self, place: Point) {
        let cell = self.map.cell(place);
        if !cell.is_some_and(|cell| cell.in_sight)
            && let Some(remembered) = self.map.remembered(place)
        {
            self.draw_layers(place, &remembered.layers, true, FULL_LIGHT);
        }
        if let Some(Cell { layers, light, .. }) = cell {
            let faces = self.faces;
            let shade = || occupied(layers).find_map(|(_, sprite)| faces.shade(sprite));
            let shade = faces.repeats_large_faces().then(shade).flatten();
            self.draw_layers(place, layers, false, shade.unwrap_or(*light));
        }
    }

    fn draw_layers(
        &mut self,
        head: Point,
        layers: &[Option<Sprite>],
        is_remembered: bool,
        light: u8,
    ) {
        for (layer, sprite) in occupied(layers) {
            self.draw(head, TileSource { sprite, layer: layer as u8, is_remembered }, light);
        }
    }

    fn draw(&mut self, head: Point, source: TileSource, light: u8) {
        let (map, ascii) = (self.map, self.glyphs.theme.limits.ascii);
        let Appearance { look, glyph, remembered, in_poor_light, .. } =
            self.glyphs.on_layer(self.faces, source.sprite, source.layer.into());
        let mut glyph = match look.class {
            _ if !look.drawn => return,
            Class::Creature | Class::Effect if source.is_remembered => return,
            _ if source.is_remembered => *remembered,
            _ if light <= POOR_LIGHT => *in_poor_light,
            _ => *glyph,
        };
        let rank = Rank::of(look);
        if look.size == Extent::ONE {
            return self.scene.put(head - self.origin, rank, glyph, Some(source));
        }
        for (offset, place) in footprint(head, look.size) {
            if look.class == Class::Building {
                glyph.chars = shapes::building(look.kind, look.size, offset, ascii);
            }
            // A remembered sprite is gone from any tile in sight, or the server would send it.
            if !(source.is_remembered && map.cell(place).is_some_and(|cell| cell.in_sight)) {
                self.scene.put(place - self.origin, rank, glyph, Some(source));
            }
        }
    }
}
