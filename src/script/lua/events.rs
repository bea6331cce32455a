//! The queue of recent events for Lua. Each handler and task has its own cursor into it, so one
//! that is busy misses nothing, and nothing is copied for it.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::view;
use crate::faces::{Class, Classifier};
use crate::protocol::{Item, Message, Sound, Tag};
use crate::text::Text;
use crate::world::World;
use crate::world::stats::Stats;

const MAX_EVENTS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Message,
    Stats,
    Item,
    Map,
    Creature,
    Sound,
}

pub struct Event {
    kind: Kind,
    /// What a handler is called with.
    pub arguments: Vec<Value>,
}

impl Event {
    /// The text of a message event; empty for other events.
    pub fn text(&self) -> &str {
        self.arguments.first().and_then(|message| message["text"].as_str()).unwrap_or_default()
    }
}

/// The number of the first event that is still unread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor(u64);

#[derive(Default)]
pub struct Events {
    recent: VecDeque<Event>,
    forgotten: u64,
    /// The world as it was last compared, in the parts that some handler asks for.
    stats: Option<Stats>,
    carried: Option<BTreeMap<Tag, Item>>,
    visit: Option<u32>,
    /// How many of each name were in view, and at which revision of the map.
    creatures: (BTreeMap<Text, usize>, Option<u64>),
}

impl Events {
    pub fn end(&self) -> Cursor {
        Cursor(self.forgotten + self.recent.len() as u64)
    }

    pub fn next(&self, kind: Kind, cursor: &mut Cursor) -> Option<&Event> {
        let read = usize::try_from(cursor.0.saturating_sub(self.forgotten)).ok()?;
        let mut unread = (self.forgotten + read as u64..).zip(self.recent.iter().skip(read));
        let found = unread.find(|(_, event)| event.kind == kind);
        *cursor = match found {
            // A handler reads the stats as they are now, so once is enough.
            Some((number, _)) if kind != Kind::Stats => Cursor(number + 1),
            _ => self.end(),
        };
        found.map(|(_, event)| event)
    }

    fn push(&mut self, kind: Kind, arguments: Vec<Value>) {
        self.recent.push_back(Event { kind, arguments });
        if self.recent.len() > MAX_EVENTS {
            self.recent.pop_front();
            self.forgotten += 1;
        }
    }

    /// Forgets the stats and creatures last seen, so that a new script's handlers are told of the current ones.
    pub fn reset_snapshot(&mut self) {
        (self.stats, self.creatures) = Default::default();
    }

    pub fn handle_message(&mut self, message: &Message) {
        self.push(Kind::Message, vec![view::message(message)]);
    }

    pub fn handle_sound(&mut self, sound: &Sound) {
        self.push(Kind::Sound, vec![view::sound(sound)]);
    }

    /// Notes how the world differs from last time.
    pub fn observe(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        is_wanted: impl Fn(Kind) -> bool,
    ) {
        if self.visit.replace(world.map.visit()).is_some_and(|last| last != world.map.visit()) {
            self.creatures.0.clear();
            self.push(Kind::Map, Vec::new());
        }
        if is_wanted(Kind::Stats) && self.stats.as_ref() != Some(&world.stats) {
            self.stats = Some(world.stats.clone());
            self.push(Kind::Stats, Vec::new());
        }
        if is_wanted(Kind::Item) {
            self.observe_items(world);
        }
        let revision = Some(world.map.revision());
        if is_wanted(Kind::Creature)
            && std::mem::replace(&mut self.creatures.1, revision) != revision
        {
            self.observe_creatures(world, classifier);
        }
    }

    fn observe_items(&mut self, world: &World) {
        let is_same = |last: &BTreeMap<Tag, Item>| {
            world.inventory().count() == last.len()
                && world.inventory().all(|item| last.get(&item.tag) == Some(item))
        };
        if self.carried.as_ref().is_some_and(is_same) {
            return;
        }
        let carried = world.inventory().map(|item| (item.tag, item.clone())).collect();
        let Some(mut last) = self.carried.replace(carried) else { return };
        let mut tell = |item: &Item, change: &str| {
            self.push(Kind::Item, vec![view::item(item, world), json!(change)])
        };
        for item in world.inventory() {
            match last.remove(&item.tag) {
                None => tell(item, "added"),
                Some(before) if before != *item => tell(item, "changed"),
                Some(_) => {}
            }
        }
        last.values().for_each(|item| tell(item, "removed"));
    }

    /// Creatures have no ids, so one counts as new when more of its name are in view than before.
    fn observe_creatures(&mut self, world: &World, classifier: &mut Classifier) {
        let before = std::mem::take(&mut self.creatures.0);
        let sightings = classifier.sightings(&world.map, &world.faces);
        for seen in sightings.iter().filter(|seen| seen.class == Class::Creature) {
            let count = self.creatures.0.entry(seen.name.clone()).or_default();
            *count += 1;
            if *count > before.get(&seen.name).copied().unwrap_or(0) {
                self.push(Kind::Creature, vec![view::sighting(seen, world)]);
            }
        }
    }
}
