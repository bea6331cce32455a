//! Decides what each tile of a window shows, and lists what is in sight.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::facts::{self, Band, Class, Facts};
use super::{Figure, Glyph, Glyphs, ink, readable, shapes};
use crate::geometry::{Extent, Point};
use crate::text::Text;
use crate::world::faces::{Faces, Sprite};
use crate::world::map::{Cell, FULL_LIGHT, HEAD_MARGIN, Map};

/// One threshold only: each shade more would be a ring of tiles to redraw at every step.
const POOR_LIGHT: u8 = FULL_LIGHT / 2;

/// Scenery that does something.
const USEFUL: [&str; 8] =
    ["sign", "lever", "lever-pulled", "button", "altar", "save-bed", "service", "trap"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    size: Extent,
    tiles: Vec<(Rank, Glyph)>,
    sightings: Vec<Sighting>,
}

/// Something in sight that can hurt, be taken, be used or be entered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// For a large thing, its nearest tile in sight.
    pub place: Point,
    pub class: Class,
    pub name: Text,
    pub glyph: Glyph,
}

impl Scene {
    /// `offset` counts from the window's top left corner.
    pub fn glyph(&self, offset: Point) -> Glyph {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get(index));
        tile.map_or(Glyph::BLANK, |&(_, glyph)| glyph)
    }

    /// Nearest first.
    pub fn sightings(&self) -> &[Sighting] {
        &self.sightings
    }

    fn put(&mut self, offset: Point, rank: Rank, glyph: Glyph) {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get_mut(index));
        if let Some(tile) = tile.filter(|(shown, _)| *shown <= rank) {
            *tile = (rank, glyph);
        }
    }
}

/// What wins a tile. Between equals, the later row and then the higher layer does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Ground,
    Decoration,
    /// These share a rank, so that a wall keeps the secret of a button under it.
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
    fn of(facts: &Facts) -> Self {
        match facts.class {
            Class::Floor | Class::Water => Self::Ground,
            Class::Scenery
                if matches!(facts.kind, facts::PLAIN | "fog" | "stones") && !facts.blocks =>
            {
                Self::Decoration
            }
            Class::Door if facts.blocks => Self::ShutDoor,
            Class::Scenery | Class::Wall | Class::Door | Class::Exit => Self::Fixture,
            Class::Building => Self::Building,
            Class::Effect => Self::Effect,
            Class::Item => Self::Item,
            Class::Generator => Self::Generator,
            Class::Creature => Self::Creature,
        }
    }
}

pub fn paint(glyphs: &mut Glyphs, map: &Map, faces: &Faces, origin: Point, size: Extent) -> Scene {
    let tiles = vec![(Rank::Ground, Glyph::BLANK); size.area()];
    let scene = Scene { size, tiles, sightings: Vec::new() };
    let mut painter = Painter { glyphs, map, faces, origin, scene, figures: HashMap::default() };
    for offset in with_heads(size).points() {
        painter.draw_place(origin + offset);
    }
    for offset in with_heads(map.view()).points() {
        painter.note_sightings(map.view_origin() + offset);
    }
    let mut scene = painter.scene;
    scene.put(map.player() - origin, Rank::Player, Glyph::PLAYER);
    scene.sightings.sort_by_key(|sighting| sighting.place.distance(map.player()));
    scene
}

fn with_heads(size: Extent) -> Extent {
    Extent::new(size.width.saturating_add(HEAD_MARGIN), size.height.saturating_add(HEAD_MARGIN))
}

/// Each tile's offset within a thing, and its place. The head is the bottom right tile.
fn footprint(head: Point, size: Extent) -> impl Iterator<Item = (Point, Point)> {
    let corner = head - Point::new(i32::from(size.width) - 1, i32::from(size.height) - 1);
    size.points().map(move |offset| (offset, corner + offset))
}

fn occupied(layers: &[Option<Sprite>]) -> impl Iterator<Item = (usize, Sprite)> {
    layers.iter().enumerate().filter_map(|(layer, sprite)| Some((layer, (*sprite)?)))
}

struct Painter<'a> {
    glyphs: &'a mut Glyphs,
    map: &'a Map,
    faces: &'a Faces,
    origin: Point,
    scene: Scene,
    /// Kept for one frame only, so that it cannot go stale when a face changes.
    figures: HashMap<(Sprite, Band), (Rank, Figure<'a>), BuildHasherDefault<QuickHasher>>,
}

impl<'a> Painter<'a> {
    fn figure(&mut self, sprite: Sprite, layer: usize) -> (Rank, Figure<'a>) {
        let band = Band::of_layer(layer);
        *self.figures.entry((sprite, band)).or_insert_with(|| {
            let figure = self.glyphs.figure(self.faces, sprite, band);
            (Rank::of(&figure.facts), figure)
        })
    }

    fn in_sight(&self, place: Point) -> bool {
        self.map.cell(place).is_some_and(|cell| cell.in_sight)
    }

    fn draw_place(&mut self, place: Point) {
        let map = self.map;
        let cell = map.cell(place);
        if !cell.is_some_and(|cell| cell.in_sight)
            && let Some(remembered) = map.remembered(place)
        {
            for (layer, sprite) in occupied(&remembered.layers) {
                self.draw_remembered(place, sprite, layer);
            }
        }
        if let Some(cell) = cell {
            for (layer, sprite) in occupied(&cell.layers) {
                self.draw_live(place, cell, sprite, layer);
            }
        }
    }

    fn draw_remembered(&mut self, head: Point, sprite: Sprite, layer: usize) {
        let (rank, figure) = self.figure(sprite, layer);
        let colour = match figure.facts.class {
            Class::Creature | Class::Effect => return,
            Class::Floor | Class::Wall | Class::Scenery => ink::GREY,
            Class::Door if figure.glyph.colour == ink::PLAIN => ink::GREY,
            _ => figure.glyph.colour,
        };
        for (offset, place) in footprint(head, figure.facts.size) {
            // Were it still on a tile in sight, the server would be sending its head.
            if figure.drawn && (place == head || !self.in_sight(place)) {
                let chars = self.chars(&figure, offset);
                let glyph = Glyph { dim: true, ..Glyph::new(chars, colour) };
                self.scene.put(place - self.origin, rank, glyph);
            }
        }
    }

    fn draw_live(&mut self, head: Point, cell: &Cell, sprite: Sprite, layer: usize) {
        let (rank, figure) = self.figure(sprite, layer);
        if !figure.drawn {
            return;
        }
        let mut glyph = figure.glyph;
        let warns = glyph.colour == ink::RED;
        if cell.light <= POOR_LIGHT && figure.facts.class == Class::Floor && !warns {
            glyph.colour = ink::DUSK;
        }
        for (offset, place) in footprint(head, figure.facts.size) {
            glyph.chars = self.chars(&figure, offset);
            self.scene.put(place - self.origin, rank, glyph);
        }
    }

    fn chars(&self, figure: &Figure, offset: Point) -> [char; 2] {
        let Facts { class, kind, size, .. } = figure.facts;
        if class == Class::Building && size != Extent::ONE {
            return shapes::building(kind, size, offset, self.glyphs.ascii);
        }
        figure.glyph.chars
    }

    fn note_sightings(&mut self, head: Point) {
        let map = self.map;
        let Some(cell) = map.cell(head) else { return };
        let first_here = self.scene.sightings.len();
        for (layer, sprite) in occupied(&cell.layers) {
            let (_, Figure { facts, glyph, drawn }) = self.figure(sprite, layer);
            match facts.class {
                Class::Creature if head == map.player() => continue,
                Class::Creature | Class::Generator | Class::Item if drawn => {}
                Class::Exit | Class::Building if drawn => {}
                Class::Scenery if drawn && USEFUL.contains(&facts.kind) => {}
                Class::Wall => {
                    let uncovered = self.scene.sightings.split_off(first_here).into_iter();
                    self.scene.sightings.extend(
                        uncovered
                            .filter(|seen| !matches!(seen.class, Class::Exit | Class::Scenery)),
                    );
                    continue;
                }
                _ => continue,
            }
            let places = footprint(head, facts.size).map(|(_, place)| place);
            let nearest = places.filter(|&place| self.in_sight(place));
            if let Some(place) = nearest.min_by_key(|place| place.distance(map.player())) {
                let name = readable(facts.name);
                self.scene.sightings.push(Sighting { place, class: facts.class, name, glyph });
            }
        }
    }
}

/// A frame looks up some ten thousand small keys, and the standard hasher would double its cost.
#[derive(Default)]
struct QuickHasher(u64);

impl Hasher for QuickHasher {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_usize(byte.into());
        }
    }

    fn write_usize(&mut self, word: usize) {
        self.0 = (self.0 ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
