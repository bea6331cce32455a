//! The list of travel destinations: whatever was in view when it was opened.

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::faces::{Class, Sighting};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::item;
use crate::world::World;

pub struct Sightings(Vec<Sighting>);

fn group(class: Class) -> &'static str {
    match class {
        Class::Creature | Class::Generator => "Creatures",
        Class::Item => "Items",
        Class::Scenery => "To use",
        _ => "Exits",
    }
}

impl Sightings {
    pub fn new(mut nearest_first: Vec<Sighting>) -> Self {
        nearest_first.sort_by_key(|sighting| group(sighting.class));
        Self(nearest_first)
    }
}

impl Source for Sightings {
    fn title(&self, _: &World) -> String {
        "Travel to".into()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        lettered((0..).zip(&self.0).map(|(id, sighting)| Row {
            id,
            group: group(sighting.class).into(),
            text: sighting.name.to_string(),
            figure: item::bearing(sighting.place - world.map.player()),
            ..Row::default()
        }))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Travel, "")]
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, _: &World) -> Outcome {
        let sighting = ids.first().and_then(|&id| self.0.get(id as usize));
        sighting.map_or(Outcome::Stay, |it| Outcome::Perform(vec![Action::Travel(it.place)]))
    }

    fn holds_places(&self) -> bool {
        true
    }

    fn glyph(&self, id: u32, world: &World, glyphs: &mut Glyphs) -> Option<Glyph> {
        self.0.get(id as usize).map(|sighting| glyphs.of_sighting(&world.faces, sighting))
    }
}
