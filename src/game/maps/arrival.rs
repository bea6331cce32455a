//! Works out what has taken the player to another map. The server only says that something has.

use std::time::{Duration, Instant};

use super::{Arrival, Cause, Exit, Kind};
use crate::client::Command;
use crate::faces::Class;
use crate::faces::things::Survey;
use crate::protocol::request::may_hold_password;
use crate::protocol::{Point, Stat};
use crate::world::World;
use crate::world::spot::VisitId;

/// A teleporter looks for passengers only now and then.
pub const TELEPORTER_DELAY: Duration = Duration::from_secs(3);

/// Where the player stands, and what they have done there.
pub struct Departure {
    pub place: Point,
    /// `None` if the player has not left the landing.
    walked_here_at: Option<Instant>,
    /// The head and kind of the building or exit underfoot.
    entrance: Option<(Point, Kind)>,
    pub has_applied: bool,
    /// The command that the server was carrying out when the map changed.
    command: Option<Command>,
    /// Whether `place` may be out of date, or the character has died there.
    pub is_unsure: bool,
}

/// The topmost building or exit that covers `place`.
fn entrance_at(survey: &mut Survey, place: Point) -> Option<(Point, Kind)> {
    let things = survey.covering(place, |thing| Some((thing.head, Kind::of(thing.look)?)));
    things.into_iter().find(|(_, kind)| kind.is_entrance())
}

impl Departure {
    pub fn new(survey: &mut Survey, walked_here_at: Option<Instant>) -> Self {
        let place = survey.map().player();
        let entrance = entrance_at(survey, place);
        Self {
            place,
            walked_here_at,
            entrance,
            has_applied: false,
            command: None,
            is_unsure: false,
        }
    }

    /// Whether leaving on foot shows that the tile takes nobody away. A teleporter may just have been slow.
    pub fn was_passed_over(&self) -> bool {
        self.walked_here_at.is_some() && !matches!(self.entrance, Some((_, Kind::Portal)))
    }

    /// The server announces the new map, then acknowledges the command that caused it, and then shows the map.
    pub fn handle_acknowledged(&mut self, command: Command, has_left: bool, is_relayed: bool) {
        if !has_left {
            // A relay may never show the outcome of this step.
            self.is_unsure |= is_relayed && command.is_move();
        } else if !command.is_hidden() {
            self.command.get_or_insert(command);
        }
    }

    /// `world` shows the new map. `path_end` is the tile at which a relayed path has ended with the old one.
    pub fn cause(
        &self,
        visit: VisitId,
        world: &World,
        path_end: Option<Point>,
        now: Instant,
    ) -> Cause {
        let exit = |place, head, is_applied| Cause::Exit(visit, Exit { place, head, is_applied });
        let step = |step: Point| exit(self.place + step, self.place + step, false);
        let here = |is_applied| match self.entrance {
            Some((head, kind)) => exit(self.place, head, is_applied && kind != Kind::Portal),
            None => exit(self.place, self.place, false),
        };
        let has_just_come = self.walked_here_at.is_some_and(|at| now < at + TELEPORTER_DELAY);
        // A running character's last step shows as a scroll of the new map.
        let scroll = Some(world.map.player()).filter(|it| it.distance(Point::default()) == 1);
        match &self.command {
            Some(Command::Text(text, _)) if !text.trim().eq_ignore_ascii_case("apply") => {
                if may_hold_password(text) {
                    Cause::Unknown
                } else {
                    Cause::Command(text.clone())
                }
            }
            // A relay may show none of a path's last steps, but would have stopped it had one failed.
            Some(Command::Step(_)) if let Some(end) = path_end => exit(end, end, false),
            _ if self.is_unsure => Cause::Unknown,
            Some(Command::Step(way) | Command::Start(_, way)) => step(way.offset()),
            Some(Command::Text(..)) => here(true),
            _ if world.stats.get(Stat::LATCHES) != 0 => scroll.map_or(Cause::Unknown, step),
            _ => match self.entrance {
                Some((_, Kind::Portal)) => here(false),
                Some(_) if self.has_applied => here(true),
                None if has_just_come && !self.has_applied => here(false),
                _ => Cause::Unknown,
            },
        }
    }
}

/// Describes the arrival on the map that `survey` shows.
pub fn arrival(cause: Cause, survey: &mut Survey) -> Arrival {
    let landing = survey.map().player();
    let has_applied = matches!(cause, Cause::Exit(_, Exit { is_applied: true, .. }));
    let (mut way_back, mut is_crowded) = (None, false);
    for place in [landing].into_iter().chain(landing.neighbours()) {
        let looks = survey.covering(place, |it| Some((it.look.class, it.look.kind)));
        is_crowded |= looks.iter().any(|&(class, _)| class == Class::Creature);
        let Some((head, kind)) = entrance_at(survey, place) else { continue };
        // A building beside the landing is more often a neighbour, and a shop's mat leads further in.
        let is_neighbour = place != landing && kind == Kind::Building;
        if !(is_neighbour || has_applied && looks.contains(&(Class::Exit, "mat"))) {
            way_back.get_or_insert(Exit { place, head, is_applied: kind != Kind::Portal });
        }
    }
    let hidden = has_applied.then_some(Exit { place: landing, head: landing, is_applied: true });
    Arrival { cause, landing, is_crowded, way_back: way_back.or(hidden) }
}
