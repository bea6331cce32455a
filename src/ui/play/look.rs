//! A cursor that names what is on a tile.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use crate::action::{Action, Motion, Verb};
use crate::client::Command;
use crate::faces::things::things_at;
use crate::protocol::{Act, Point};
use crate::ui::glyphs::Glyphs;
use crate::ui::outcome::Outcome;
use crate::ui::style;
use crate::ui::widgets::item;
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
                let mut places = places_of_interest(world, glyphs);
                if *motion == Motion::Previous {
                    places.reverse();
                }
                let next = places.iter().skip_while(|&&place| place != self.cursor).nth(1);
                self.cursor = next.or(places.first()).copied().unwrap_or(self.cursor);
            }
            Action::Verb(Verb::Examine) if world.map.is_in_sight(self.cursor) => {
                let look = Act::Look(self.cursor - world.map.player());
                return Outcome::PerformAndStay(Action::Queue(Command::Act(look)));
            }
            Action::Verb(Verb::Examine) => {
                return Outcome::Refuse("You cannot see that tile from here.".into());
            }
            Action::Accept => return Outcome::Perform(vec![Action::Travel(self.cursor)]),
            Action::Cancel => return Outcome::Close,
            _ => {}
        }
        Outcome::Stay
    }

    pub fn describe(&self, world: &World, glyphs: &mut Glyphs) -> Line<'static> {
        let offset = self.cursor - world.map.player();
        let labels = world.map.labels(self.cursor).iter().map(|label| label.text.to_string());
        let things = things_at(world, &mut glyphs.classifier, self.cursor);
        let names = labels.chain(things.iter().map(|it| it.name.to_string())).dedup().collect_vec();
        let remark = match world.map.cell(self.cursor) {
            _ if names.is_empty() => "You have not seen this tile.",
            Some(cell) if cell.in_sight => "",
            _ => " (remembered)",
        };
        let bearing = Span::styled(format!("{}: ", item::bearing(offset).trim()), style::QUIET);
        let names = Span::styled(names.join(", "), style::HEADING);
        bearing + names + Span::styled(remark, style::QUIET)
    }
}

/// The places of the things in view, nearest first and each only once.
fn places_of_interest(world: &World, glyphs: &mut Glyphs) -> Vec<Point> {
    let sightings = glyphs.classifier.sightings(&world.map, &world.faces);
    let places = sightings.iter().map(|seen| seen.place);
    places.filter(|&place| place != world.map.player()).unique().collect()
}
