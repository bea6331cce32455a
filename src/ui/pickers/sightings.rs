//! The list of travel destinations: what is in view, and the doors and remembered items nearby.
//!
//! A row stays for as long as the list is open, so that its letter never comes to mean another thing.

use itertools::Itertools;

use super::{Row, Source, letter};
use crate::action::{Action, Verb};
use crate::faces::things::Survey;
use crate::faces::{Class, Classifier, Sighting};
use crate::game::describe;
use crate::game::maps::Kind;
use crate::protocol::Area;
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::{item, place};
use crate::world::World;

/// How far doors and remembered items are looked for.
const RADIUS: i32 = 24;

/// Of things that have one name and stay put, only the nearest few are listed.
const MAX_ALIKE: usize = 3;

/// Past this many rows, newcomers are left out.
const MAX_ROWS: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
enum Group {
    Creatures,
    Exits,
    Doors,
    #[strum(serialize = "To use")]
    ToUse,
    Items,
    Remembered,
}

struct Entry {
    seen: Sighting,
    group: Group,
    is_lost: bool,
}

/// A row's id and letter follow from its index.
pub struct Sightings(Vec<Entry>);

fn doors_and_remembered_items(world: &World, classifier: &mut Classifier) -> Vec<Sighting> {
    let (map, mut found) = (&world.map, Vec::new());
    let window = Area::from(map.player()).grown(RADIUS);
    Survey::new(world, classifier).visit(window.low, window.size(), |thing| {
        let name = match (thing.look.class, Kind::of(thing.look)) {
            (Class::Door, Some(kind)) if kind.is_door() => None,
            (Class::Item, _) if !map.is_in_sight(thing.head) => place::items(thing.head, world),
            _ => return,
        };
        let name = name.map_or_else(|| thing.name(map), Into::into);
        found.push(Sighting::new(thing.head, name, thing.sprite, thing.layer, thing.look));
    });
    found.sort_by_key(|seen| seen.place.distance(map.player()));
    found
}

/// By group, and nearest first within each.
fn survey(world: &World, classifier: &mut Classifier) -> Vec<Entry> {
    let in_view = classifier.sightings(&world.map, &world.faces).into_iter();
    let mut entries: Vec<Entry> = Vec::new();
    for seen in in_view.chain(doors_and_remembered_items(world, classifier)) {
        let group = match seen.class {
            Class::Creature | Class::Generator => Group::Creatures,
            Class::Item if world.map.is_in_sight(seen.place) => Group::Items,
            Class::Item => Group::Remembered,
            Class::Scenery => Group::ToUse,
            Class::Door => Group::Doors,
            _ => Group::Exits,
        };
        let alike = || entries.iter().filter(|it| it.group == group && it.seen.name == seen.name);
        // The tiles of a wide gate or of a heap are one row.
        let is_new = alike().all(|it| it.seen.place.distance(seen.place) > 1);
        if group == Group::Creatures || is_new && alike().count() < MAX_ALIKE {
            entries.push(Entry { seen, group, is_lost: false });
        }
    }
    entries.sort_by_key(|entry| entry.group);
    entries
}

impl Sightings {
    pub fn new(world: &World, classifier: &mut Classifier) -> Self {
        Self(survey(world, classifier))
    }
}

impl Source for Sightings {
    fn title(&self, _: &World) -> String {
        "Travel to".into()
    }

    /// Things have no ids, so a row takes the nearest that could be the same. Those that stood still go first.
    fn refresh(&mut self, world: &World, glyphs: &mut Glyphs) {
        let mut fresh = survey(world, &mut glyphs.classifier);
        self.0.iter_mut().for_each(|entry| entry.is_lost = true);
        for reach in [0, 1, u32::MAX] {
            for entry in self.0.iter_mut().filter(|entry| entry.is_lost) {
                let Sighting { place, class, ref name, layer, .. } = entry.seen;
                let could_be = |new: &Sighting| match class {
                    Class::Creature => new.name == *name && new.place.distance(place) <= reach,
                    // A building learns its name, and a door opens.
                    Class::Building | Class::Door => new.place == place,
                    _ => new.place == place && (new.name == *name || new.layer == layer),
                };
                let same =
                    fresh.iter().positions(|it| it.seen.class == class && could_be(&it.seen));
                if let Some(index) = same.min_by_key(|&it| fresh[it].seen.place.distance(place)) {
                    *entry = fresh.remove(index);
                }
            }
        }
        let room = MAX_ROWS.saturating_sub(self.0.len());
        self.0.extend(fresh.into_iter().take(room));
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let entries = self.0.iter().enumerate().sorted_by_key(|(_, entry)| entry.group);
        let rows = entries.map(|(index, Entry { seen, group, is_lost })| Row {
            id: index as u32,
            letter: letter(index),
            group: <&str>::from(group).into(),
            text: seen.name.to_string(),
            detail: match is_lost {
                true => "(last seen)".into(),
                false => describe::remarks(seen).map(|it| format!("({it})")).join(" "),
            },
            figure: item::bearing(seen.place - world.map.player()),
        });
        rows.collect()
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Travel, "")]
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, _: &World) -> Outcome {
        let entry = ids.first().and_then(|&id| self.0.get(id as usize));
        entry.map_or(Outcome::Stay, |it| Outcome::Perform(vec![Action::Travel(it.seen.place)]))
    }

    fn spoken_figure(&self, row: &Row, world: &World) -> String {
        let place = self.0.get(row.id as usize).map(|entry| entry.seen.place);
        place.map(|place| (place - world.map.player()).in_words()).unwrap_or_default()
    }

    fn holds_places(&self) -> bool {
        true
    }

    fn glyph(&self, id: u32, world: &World, glyphs: &mut Glyphs) -> Option<Glyph> {
        self.0.get(id as usize).map(|entry| glyphs.of_sighting(&world.faces, &entry.seen))
    }
}
