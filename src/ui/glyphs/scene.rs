//! Decides what each tile of a window shows.

use super::theme::Special;
use super::{Appearance, Glyph, Glyphs, marks, shapes};
use crate::faces::cover::{footprint, occupied};
use crate::faces::{Class, Look, Sighting, facts, sightings};
use crate::game::maps::Kind;
use crate::protocol::{Extent, Point};
use crate::world::faces::{Faces, Sprite};
use crate::world::map::{Cell, FULL_LIGHT, Map, with_margin};
use crate::world::marks::Mark;

/// There is only one threshold, since each shade adds a ring of tiles to redraw at every step.
pub const POOR_LIGHT: u8 = FULL_LIGHT / 2;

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
    /// The kinds of the player's own marks that are in the window.
    pub(super) marks: Vec<Mark>,
    /// The tiles with such a mark, or with a danger that something covers.
    warnings: Vec<Point>,
}

impl Scene {
    /// `offset` counts from the window's top left corner.
    pub fn glyph(&self, offset: Point) -> Glyph {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get(index));
        tile.map_or(Glyph::BLANK, |&(_, glyph, _)| glyph)
    }

    pub fn has_warning(&self, offset: Point) -> bool {
        self.warnings.contains(&offset)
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

    /// Takes the tile's first column, and moves what has covered the danger to the second.
    fn uncover(&mut self, offset: Point, glyph: Glyph, source: TileSource) {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get_mut(index));
        if let Some((rank, shown, cover)) = tile.filter(|(.., cover)| *cover != Some(source))
            && *rank != Rank::Building
            && *rank < Rank::Generator
        {
            *shown = Glyph { chars: [glyph.chars[0], shown.chars[0]], ..glyph };
            (*rank, *cover) = (Rank::Fixture.max(*rank), Some(source));
            self.warnings.push(offset);
        }
    }

    /// Takes the tile's second column, unless a creature's letters need it.
    fn add_mark(&mut self, offset: Point, mark: Mark, glyph: Glyph) {
        let tile = self.size.index(offset).and_then(|index| self.tiles.get_mut(index));
        if let Some((rank, shown, source)) = tile.filter(|(rank, ..)| *rank != Rank::Creature) {
            let ink = if *rank <= Rank::Decoration { glyph } else { *shown };
            *shown = Glyph { chars: [shown.chars[0], glyph.chars[0]], ..ink };
            source.take_if(|_| *rank <= Rank::Decoration);
            self.marks.push(mark);
            self.warnings.push(offset);
        }
    }
}

/// The highest rank on a tile is shown. Ties go to the later row, and then to the higher layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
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
    pub(super) fn of(look: &Look) -> Self {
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

/// Whether it hurts, holds or carries off whoever steps on it.
pub(super) fn is_danger(look: &Look) -> bool {
    look.class == Class::Effect
        || matches!(look.kind, "lava" | "spikes")
        || matches!(Kind::of(look), Some(Kind::Hazard | Kind::Portal))
}

impl Glyphs {
    /// Draws the window of `size` tiles whose top left place is `origin`.
    pub fn paint(&mut self, map: &Map, faces: &Faces, origin: Point, size: Extent) -> Scene {
        self.paint_with_origin(map, faces, size, map.player(), |_| origin)
    }

    /// Like [`Self::paint`], but the player is drawn at `place`, and `aim` picks the origin from what is in sight.
    pub fn paint_with_origin(
        &mut self,
        map: &Map,
        faces: &Faces,
        size: Extent,
        place: Point,
        aim: impl FnOnce(&[Sighting]) -> Point,
    ) -> Scene {
        if std::mem::replace(&mut self.visit, map.visit()) != map.visit() {
            self.initials = Default::default();
            self.cache.clear();
        }
        // Sightings come first, so that creatures in sight get the best letters.
        let sightings = sightings::find(map, faces, self, |this, sprite, layer| {
            &this.on_layer(faces, sprite, layer).look
        });
        let origin = aim(&sightings);
        let tiles = vec![(Rank::Ground, Glyph::BLANK, None); size.area()];
        let scene =
            Scene { size, tiles, sightings: Vec::new(), marks: Vec::new(), warnings: Vec::new() };
        let mut painter = Painter { glyphs: self, map, faces, origin, scene, dangers: Vec::new() };
        for offset in with_margin(size).points() {
            painter.draw_place(origin + offset);
        }
        let mut scene = painter.scene;
        for (offset, glyph, source) in painter.dangers {
            scene.uncover(offset, glyph, source);
        }
        for seen in sightings.iter().filter(|it| it.class == Class::Creature && !it.is_hostile()) {
            let glyph = self.of_sighting(faces, seen);
            for (_, place) in footprint(seen.head, seen.size) {
                scene.put(place - origin, Rank::Creature, glyph, None);
            }
        }
        let player = marks::special(&self.theme, Special::Player, Glyph::BLANK);
        scene.put(place - origin, Rank::Player, player, None);
        for (place, mark, _) in map.marks().iter() {
            // A note shows rather than `avoid`, whichever comes first.
            if let Some(glyph) = self.of_mark(mark)
                && (mark == Mark::Note || !map.marks().has(place, Mark::Note))
            {
                scene.add_mark(place - origin, mark, glyph);
            }
        }
        Scene { sightings, ..scene }
    }
}

struct Painter<'a> {
    glyphs: &'a mut Glyphs,
    faces: &'a Faces,
    map: &'a Map,
    origin: Point,
    scene: Scene,
    /// The topmost danger of each tile, by its offset.
    dangers: Vec<(Point, Glyph, TileSource)>,
}

impl Painter<'_> {
    fn draw_place(&mut self, place: Point) {
        let cell = self.map.cell(place);
        if !cell.is_some_and(|cell| cell.in_sight)
            && let Some(remembered) = self.map.remembered(place)
        {
            for (layer, sprite) in occupied(&remembered.layers) {
                let source = TileSource { sprite, layer: layer as u8, is_remembered: true };
                self.draw(place, source, FULL_LIGHT);
            }
        }
        if let Some(Cell { layers, light, .. }) = cell {
            let faces = self.faces;
            let shade = || occupied(layers).find_map(|(_, sprite)| faces.shade(sprite));
            let shade = faces.repeats_large_faces().then(shade).flatten();
            for (layer, sprite) in occupied(layers) {
                let source = TileSource { sprite, layer: layer as u8, is_remembered: false };
                self.draw(place, source, shade.unwrap_or(*light));
            }
        }
    }

    fn draw(&mut self, head: Point, source: TileSource, light: u8) {
        let (map, ascii) = (self.map, self.glyphs.theme.limits.ascii);
        let appearance = self.glyphs.on_layer(self.faces, source.sprite, source.layer.into());
        let &Appearance { ref look, rank, is_danger, is_secret, .. } = appearance;
        let mut glyph = match look.class {
            _ if !look.drawn => return,
            Class::Creature | Class::Effect if source.is_remembered => return,
            Class::Creature if head == map.player() && look.size == Extent::ONE => return,
            _ if source.is_remembered => appearance.remembered,
            _ if light <= POOR_LIGHT => appearance.in_poor_light,
            _ => appearance.glyph,
        };
        if look.size == Extent::ONE {
            let offset = head - self.origin;
            // Nobody can step on what is under a bridge or a wall.
            if is_danger || rank == Rank::Ground || look.class == Class::Wall || is_secret {
                self.dangers.pop_if(|(other, ..)| *other == offset);
            }
            self.dangers.extend(is_danger.then_some((offset, glyph, source)));
            return self.scene.put(head - self.origin, rank, glyph, Some(source));
        }
        for (offset, place) in footprint(head, look.size) {
            if look.class == Class::Building {
                glyph.chars = shapes::building(look.kind, look.size, offset, ascii);
            }
            // A remembered sprite is gone from any tile in sight, or the server would send it.
            if !(source.is_remembered && map.is_in_sight(place)) {
                self.dangers.extend(is_danger.then_some((place - self.origin, glyph, source)));
                self.scene.put(place - self.origin, rank, glyph, Some(source));
            }
        }
    }
}
