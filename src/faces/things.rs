//! What stands on a tile, whether it is in sight or only remembered.

use crate::faces::{Class, Classifier, Look};
use crate::protocol::{Area, Extent, Point, Tag};
use crate::text::Text;
use crate::world::World;
use crate::world::faces::Sprite;
use crate::world::map::{Map, with_margin};
use crate::world::marks::Mark;

/// What is or is remembered at `place`, topmost first, without overlays or the player.
pub fn things_at(world: &World, classifier: &mut Classifier, place: Point) -> Vec<Look> {
    let named = |thing: &Thing| Some(Look { name: thing.name(&world.map), ..thing.look.clone() });
    Survey::new(world, classifier).covering(place, named)
}

/// The item on the ground list that is the wanted thing under the player.
pub fn underfoot(
    world: &World,
    classifier: &mut Classifier,
    is_wanted: fn(&Look) -> bool,
) -> Option<Tag> {
    let wanted = |thing: &Thing| is_wanted(thing.look).then_some(thing.sprite);
    let sprites = Survey::new(world, classifier).covering(world.map.player(), wanted);
    let is_listed_as =
        |face| sprites.iter().any(|&it| world.faces.are_alike(it, Sprite::Face(face)));
    world.items.at(Tag::GROUND).find(|item| is_listed_as(item.face)).map(|item| item.tag)
}

/// The name that the server has given for the building, exit or sign whose head is at `head`.
pub fn real_name<'m>(map: &'m Map, head: Point, look: &Look) -> Option<&'m Text> {
    (look.is_entrance() || look.kind == "sign").then(|| map.marks().get(head, Mark::Name)).flatten()
}

pub struct Thing<'a> {
    pub look: &'a Look,
    /// Its bottom right tile.
    pub head: Point,
    pub sprite: Sprite,
    pub layer: usize,
    is_live: bool,
}

impl Thing<'_> {
    pub fn places(&self, map: &Map) -> impl Iterator<Item = Point> {
        // Were a remembered thing still on a tile in sight, the server would be sending its head.
        let places = self.look.size.points().map(|offset| self.head - offset);
        places.filter(move |&place| self.is_live || !map.is_in_sight(place))
    }

    pub fn area(&self) -> Area {
        Area::of_head(self.head, self.look.size)
    }

    /// The real name, if it is known, and else the name of its picture.
    pub fn name(&self, map: &Map) -> Text {
        real_name(map, self.head, self.look).unwrap_or(&self.look.name).clone()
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

    /// What `describe` makes of each thing that covers `place`, topmost first.
    pub fn covering<T>(&mut self, place: Point, describe: impl Fn(&Thing) -> Option<T>) -> Vec<T> {
        let (map, mut things) = (self.map(), Vec::new());
        self.visit(place, Extent::ONE, |thing| {
            if thing.places(map).any(|covered| covered == place) {
                things.extend(describe(&thing).map(|described| (thing.layer, described)));
            }
        });
        things.sort_by_key(|&(layer, _)| layer);
        things.into_iter().rev().map(|(_, described)| described).collect()
    }

    /// Visits, once each, the things near enough to reach into a window.
    pub fn visit(&mut self, origin: Point, size: Extent, mut visitor: impl FnMut(Thing)) {
        let map = self.map();
        for head in with_margin(size).points().map(|offset| origin + offset) {
            let cell = map.cell(head);
            let remembered =
                if cell.is_some_and(|it| it.in_sight) { None } else { map.remembered(head) };
            let live = cell.map(|cell| cell.layers).unwrap_or_default();
            let remembered = remembered.map(|cell| cell.layers).unwrap_or_default();
            for (layer, (now, before)) in live.into_iter().zip(remembered).enumerate() {
                if now.or(before).is_none() {
                    continue;
                }
                let is_live = |&old: &Sprite| {
                    live.iter().flatten().any(|&new| self.world.faces.are_alike(old, new))
                };
                let before = before.filter(|old| !is_live(old));
                for (sprite, is_live) in [(before, false), (now, true)] {
                    let Some(sprite) = sprite else { continue };
                    let look = self.classifier.look(&self.world.faces, sprite, layer);
                    let is_there = match look.class {
                        Class::Creature => is_live && head != map.player(),
                        Class::Effect => is_live,
                        _ => true,
                    };
                    if is_there && look.drawn {
                        visitor(Thing { look, head, sprite, layer, is_live });
                    }
                }
            }
        }
    }
}
