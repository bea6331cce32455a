//! What stands on a tile, whether it is in sight or only remembered.

use std::collections::BTreeMap;

use crate::faces::{Class, Classifier, Look};
use crate::protocol::{Extent, Point};
use crate::text::Text;
use crate::world::World;
use crate::world::map::{Map, with_margin};

/// What is or is remembered at `place`, topmost first, without overlays or the player.
pub fn things_at(world: &World, classifier: &mut Classifier, place: Point) -> Vec<Look> {
    let mut things = Vec::new();
    Survey::new(world, classifier).visit(place, Extent::ONE, |thing| {
        if thing.covers(&world.map, place) {
            things.push((thing.layer, thing.look.clone()));
        }
    });
    things.sort_by_key(|&(layer, _)| layer);
    things.into_iter().rev().map(|(_, look)| look).collect()
}

pub struct Thing<'a> {
    pub look: &'a Look,
    /// Its bottom right tile.
    head: Point,
    layer: usize,
    is_live: bool,
}

impl Thing<'_> {
    pub fn places(&self, map: &Map) -> impl Iterator<Item = Point> {
        // Were a remembered thing still on a tile in sight, the server would be sending its head.
        let places = self.look.size.points().map(|offset| self.head - offset);
        places.filter(move |&place| self.is_live || !map.is_in_sight(place))
    }

    pub fn covers(&self, map: &Map, place: Point) -> bool {
        self.places(map).any(|covered| covered == place)
    }
}

/// Finds the things in a part of the map.
pub struct Survey<'a> {
    world: &'a World,
    classifier: &'a mut Classifier,
}

impl<'a> Survey<'a> {
    pub fn new(world: &'a World, classifier: &'a mut Classifier) -> Self {
        Self { world, classifier }
    }

    pub fn map(&self) -> &'a Map {
        &self.world.map
    }

    /// Visits, once each, the things near enough to reach into a window.
    pub fn visit(&mut self, origin: Point, size: Extent, mut visitor: impl FnMut(Thing)) {
        let map = self.map();
        for head in with_margin(size).points().map(|offset| origin + offset) {
            let live = map.cell(head).map(|cell| cell.layers).unwrap_or_default();
            let remembered = map.remembered(head).filter(|_| !map.is_in_sight(head));
            let remembered = remembered.map(|cell| cell.layers).unwrap_or_default();
            for (layer, (now, before)) in live.into_iter().zip(remembered).enumerate() {
                let before = before.filter(|_| !live.contains(&before));
                for (sprite, is_live) in [(before, false), (now, true)] {
                    let Some(sprite) = sprite else { continue };
                    let look = self.classifier.look(&self.world.faces, sprite, layer);
                    let is_there = match look.class {
                        Class::Creature => is_live && head != map.player(),
                        Class::Effect => is_live,
                        _ => true,
                    };
                    if is_there && look.drawn {
                        visitor(Thing { look, head, layer, is_live });
                    }
                }
            }
        }
    }

    /// How many creatures of each name are in view.
    pub fn creatures(&mut self) -> BTreeMap<Text, usize> {
        let map = self.map();
        let mut counts = BTreeMap::new();
        self.visit(map.view_origin(), map.view(), |thing| {
            if thing.look.class == Class::Creature {
                *counts.entry(thing.look.name.clone()).or_default() += 1;
            }
        });
        counts
    }
}
