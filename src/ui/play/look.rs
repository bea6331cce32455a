//! A cursor that names what is on a tile.

use itertools::{Itertools, chain};

use crate::action::{Action, CombatAction, Motion, Verb};
use crate::client::Command;
use crate::faces::Class;
use crate::game::describe;
use crate::protocol::{Act, Point};
use crate::ui::glyphs::Glyphs;
use crate::ui::outcome::Outcome;
use crate::ui::page::{Page, plain};
use crate::ui::widgets::place;
use crate::world::World;

/// How many tiles a run key moves the cursor.
const RUN_DISTANCE: i32 = 5;

pub const HINTS: [(Action, &str); 4] = [
    (Action::Select(Motion::Next), "next thing"),
    (Action::Accept, "travel there"),
    (Action::Verb(Verb::Examine), "ask the server"),
    (Action::Cancel, "done"),
];

pub struct Look {
    pub cursor: Point,
}

impl Look {
    pub fn handle(&mut self, action: &Action, glyphs: &mut Glyphs, world: &World) -> Outcome {
        match action {
            Action::Move(direction) => self.cursor = self.cursor + direction.offset(),
            Action::Hold(_, Some(direction)) => {
                (0..RUN_DISTANCE).for_each(|_| self.cursor = self.cursor + direction.offset())
            }
            Action::Select(motion) => {
                self.cursor = next_place(places_of_interest(world, glyphs), self.cursor, *motion)
            }
            Action::Verb(Verb::Examine) if world.map.is_in_sight(self.cursor) => {
                let look = Act::Look(self.cursor - world.map.player());
                return Outcome::PerformAndStay(Action::Queue(Command::Act(look)));
            }
            Action::Verb(Verb::Examine) => {
                return Outcome::Refuse("You cannot see that tile from here.".into());
            }
            Action::Combat(CombatAction::Target(_)) => {
                return Outcome::Perform(vec![Action::Combat(CombatAction::Target(Some(
                    self.cursor,
                )))]);
            }
            &Action::Combat(CombatAction::Correct(attitude, _)) => {
                let mut things = glyphs.classifier.sightings(&world.map, &world.faces).into_iter();
                let there =
                    things.find(|it| it.class == Class::Creature && it.place == self.cursor);
                return there.map_or(Outcome::Refuse("No creature is there.".into()), |seen| {
                    Outcome::PerformAndStay(Action::Combat(CombatAction::Correct(
                        attitude, seen.name,
                    )))
                });
            }
            Action::Accept => return Outcome::Perform(vec![Action::Travel(self.cursor)]),
            Action::Cancel => return Outcome::Close,
            _ => {}
        }
        Outcome::Stay
    }

    pub fn page(&self, glyphs: &mut Glyphs, world: &World) -> Page {
        let (names, remarks) = place::describe(self.cursor, world, &mut glyphs.classifier);
        let things = glyphs.classifier.sightings(&world.map, &world.faces);
        let creature = things.iter().filter(|it| it.place == self.cursor).flat_map(|it| {
            chain!(it.is_hostile().then(|| "hostile".to_owned()), describe::remarks(it))
        });
        let way = (self.cursor - world.map.player()).in_words();
        let names = plain(names);
        let mut names = names.trim_end_matches('.').split(", ").map(String::from);
        let sentence = chain!(names.next(), creature, names, [way]).join(", ") + ".";
        let chosen = chain!([sentence], remarks.map(plain)).join(" ");
        Page { title: "Looking".into(), chosen, ..Page::default() }
    }
}

/// The place after or before `cursor`, going round at the ends.
pub fn next_place(mut places: Vec<Point>, cursor: Point, motion: Motion) -> Point {
    if motion == Motion::Previous {
        places.reverse();
    }
    let next = places.iter().skip_while(|&&place| place != cursor).nth(1);
    next.or(places.first()).copied().unwrap_or(cursor)
}

/// The places of the things in view, nearest first and each only once.
fn places_of_interest(world: &World, glyphs: &mut Glyphs) -> Vec<Point> {
    let sightings = glyphs.classifier.sightings(&world.map, &world.faces);
    let places = sightings.iter().map(|seen| seen.place);
    places.filter(|&place| place != world.map.player()).unique().collect()
}
