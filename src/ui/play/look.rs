//! A cursor that names what is on a tile.

use itertools::Itertools;

use crate::action::{Action, CombatAction, Motion, Verb};
use crate::client::Command;
use crate::faces::Class;
use crate::protocol::{Act, Point};
use crate::ui::glyphs::Glyphs;
use crate::ui::outcome::Outcome;
use crate::world::World;

/// How many tiles a run key moves the cursor.
const RUN_DISTANCE: i32 = 5;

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
