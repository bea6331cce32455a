//! Watches for what should stop a journey: damage, and hostile creatures.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::terrain::Creature;
use crate::faces::things::Survey;
use crate::faces::{Class, Classifier, Sighting};
use crate::protocol::{Point, Stat};
use crate::text::Text;
use crate::world::World;

#[derive(Clone, Debug)]
pub struct Lookout {
    health: i64,
    /// Counted by name, since creatures move and the server does not tell them apart.
    known_hostiles: FxHashMap<Text, usize>,
}

fn count_hostiles(sightings: &[Sighting]) -> FxHashMap<Text, usize> {
    let hostiles = sightings.iter().filter(|seen| seen.is_hostile());
    hostiles.map(|seen| seen.name.clone()).counts().into_iter().collect()
}

impl Lookout {
    /// The player has seen the creatures that are in view now, and sets off all the same.
    pub fn new(world: &World, sightings: &[Sighting]) -> Self {
        Self { health: world.stats.get(Stat::HP), known_hostiles: count_hostiles(sightings) }
    }

    pub fn is_hurt(&mut self, world: &World) -> bool {
        let health = world.stats.get(Stat::HP);
        health < std::mem::replace(&mut self.health, health)
    }

    pub fn handle_new_map(&mut self) {
        self.known_hostiles.clear();
    }

    /// A sentence about the nearest hostile creature that the player has not reckoned with.
    pub fn alarm(&self, sightings: &[Sighting]) -> Option<String> {
        let counts = count_hostiles(sightings);
        let is_new = |name| counts.get(name) > self.known_hostiles.get(name);
        let newcomer = sightings.iter().find(|seen| seen.is_hostile() && is_new(&seen.name))?;
        Some(format!("{} comes into view.", as_subject(&newcomer.name)))
    }
}

/// Brings the creatures on the tiles in sight up to date.
pub fn track_creatures(
    creatures: &mut FxHashMap<Point, Creature>,
    sightings: &[Sighting],
    world: &World,
    classifier: &mut Classifier,
) {
    let map = &world.map;
    creatures.retain(|&place, _| !map.is_in_sight(place));
    Survey::new(world, classifier).visit(map.view_origin(), map.view(), |thing| {
        if thing.look.class == Class::Creature {
            let mut seen = sightings.iter().filter(|seen| thing.area().contains(seen.place));
            let is_hostile = seen.any(Sighting::is_hostile);
            let creature = Creature { name: thing.look.name.clone(), is_hostile };
            creatures.extend(thing.places(map).map(|place| (place, creature.clone())));
        }
    });
}

/// A name as the start of a sentence.
pub fn as_subject(name: &str) -> String {
    match name.chars().next().map(|first| first.to_ascii_lowercase()) {
        _ if name == "something" => "Something".to_owned(),
        Some('a' | 'e' | 'i' | 'o' | 'u') => format!("An {name}"),
        _ => format!("A {name}"),
    }
}
