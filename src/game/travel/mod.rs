//! Journeys: to a place on any remembered map, along a road, or to whatever is still unseen.
//!
//! Nothing here does I/O or reads a clock. The store of maps plans which exits to take, one map at a
//! time, and a [`Walk`] finds the steps.

mod goal;
mod journey;
mod lookout;
mod loot;
#[cfg(test)]
mod loot_tests;
mod road;
pub mod room;
mod route;
mod terrain;
#[cfg(test)]
pub mod tests;
mod unseen;
mod vessel;
mod walk;

use std::time::{Duration, Instant};

pub use goal::nearest_way;
use journey::Next;
pub use journey::{Journey, Target};
pub use lookout::Lookout;
pub use lookout::{as_subject, track_creatures};
pub use route::Route;
use terrain::building_at;
pub use terrain::{Rules, Terrain};
pub use walk::Lessons;

use super::maps::{Asker, Reply};
use super::scripts::REPLACED;
use super::{Event, Game, Source};
use crate::client::{Cancel, Command};
use crate::faces::Sighting;
use crate::faces::things::Survey;
use crate::protocol::Point;
use crate::text::Text;
use crate::world::marks::Mark;
use crate::world::spot::Spot;

/// Some peaceful creatures have a monster's face. One that stands by for this long without a blow is such.
const HARMLESS_AFTER: Duration = Duration::from_secs(3);

impl Game {
    /// Travels to a tile of this map, or to any tile that enters the building on it.
    pub(super) fn travel_to_tile(&mut self, place: Point, now: Instant) {
        let player = self.world().map.player();
        let building =
            building_at(&mut Survey::new(&self.client.world, &mut self.classifier), place);
        let area = building.filter(|area| !area.contains(player)).unwrap_or(place.into());
        self.start_journey(Target::Spot { spot: self.maps.spot(area), may_enter: true }, now);
    }

    pub(super) fn travel_to(&mut self, spot: Spot, now: Instant) {
        self.start_journey(Target::Spot { spot, may_enter: false }, now);
    }

    pub(super) fn start_journey(&mut self, target: Target, now: Instant) {
        self.replace_journey();
        self.begin_action(Source::Player);
        self.client.queue.cancel_all();
        let (sightings, player) = (self.in_view(), self.world().map.player());
        let neighbour =
            sightings.iter().find(|it| it.is_hostile() && it.place.distance(player) <= 1);
        let is_roaming = matches!(target, Target::Unseen | Target::Loot);
        if let Some(Sighting { name, place, .. }) = neighbour.filter(|_| is_roaming) {
            self.neighbour.take_if(|(other, _)| other != place);
            let &mut (_, since) = self.neighbour.get_or_insert((*place, now));
            if now < since + HARMLESS_AFTER {
                return self.end_journey(Err(format!("{} is beside you.", as_subject(name))));
            }
        }
        self.neighbour = None;
        self.remember_target(&target);
        self.journeys += 1;
        let (world, is_answered) = (&self.client.world, self.client.queue.is_idle());
        self.journey =
            Some(Journey::new(target, world, &sightings, self.maps.visit(), is_answered, now));
    }

    /// Drops the journey, rest or turn that is under way, for another that takes its place.
    pub(super) fn replace_journey(&mut self) {
        if self.journey.take().is_some() | self.combat.stop() {
            self.answer_traveller(&Err(REPLACED.into()));
        }
    }

    /// Neither a look round nor a text that may match nothing takes the place of an unfinished journey.
    fn remember_target(&mut self, target: &Target) {
        let is_spot = matches!(target, Target::Spot { .. });
        if is_spot || !self.has_unfinished_journey {
            (self.last_target, self.has_unfinished_journey) = (Some(target.clone()), is_spot);
        }
    }

    /// Ends the journey, rest or turn for a reason that the player knows already.
    pub fn stop_travel(&mut self, reason: &str) {
        self.client.queue.cancel(Cancel::Path);
        self.answer_traveller(&Err(reason.into()));
        if self.journey.take().is_some() | self.combat.stop() {
            self.events.push_back(Event::TravelEnded(Err(reason.into())));
        }
    }

    pub(super) fn end_journey(&mut self, ending: Result<String, String>) {
        self.client.queue.cancel(Cancel::Path);
        self.combat.stop();
        let (Ok(text) | Err(text)) = &ending;
        if !text.is_empty() {
            self.inform(text);
        }
        if self.journey.take().is_some_and(|journey| journey.target.is_place()) && ending.is_ok() {
            self.has_unfinished_journey = false;
        }
        self.answer_traveller(&ending);
        self.events.push_back(Event::TravelEnded(ending));
    }

    pub(super) fn handle_journey_reply(&mut self, number: u32, reply: Reply) {
        if let Some(journey) = self.journey.as_mut().filter(|_| number == self.journeys) {
            journey.handle_reply(reply);
        }
    }

    pub(super) fn advance_travel(&mut self, now: Instant) {
        while let Some(journey) = &mut self.journey {
            let (world, queue) = (&self.client.world, &self.client.queue);
            journey.set_vessel(self.vessel);
            match journey.advance(world, &mut self.classifier, &mut self.maps, queue, now) {
                Next::Wait => return,
                Next::Again => {}
                Next::Send(command) => {
                    // The last step has shown, so this is the one moment at which the position is certain.
                    if matches!(command, Command::Step(_)) {
                        self.ask_for_names(now);
                    }
                    if let Err(refusal) = self.client.queue.push(None, command) {
                        self.end_journey(Err(refusal.to_string()));
                    }
                }
                Next::SendAhead(direction, is_first) => {
                    if is_first {
                        self.ask_for_names(now);
                    }
                    if let Err(refusal) = self.client.queue.push_path_step(direction, is_first) {
                        self.end_journey(Err(refusal.to_string()));
                    }
                }
                Next::SendAll(commands) => {
                    let mut commands = commands.into_iter();
                    if let Err(refusal) =
                        commands.try_for_each(|it| self.client.queue.push(None, it))
                    {
                        self.end_journey(Err(refusal.to_string()));
                    }
                }
                Next::AwaitEffects => self.client.ask_map_name(),
                Next::Ask(request) => self.ask_store(request, Asker::Journey(self.journeys), now),
                Next::Tell(text) => self.inform(&text),
                Next::Chosen(text) => {
                    let target = journey.target.clone();
                    self.remember_target(&target);
                    self.inform(&text);
                }
                // What stops a ship says nothing about a walker.
                Next::MarkBlocked(_) if self.vessel.is_some() => {}
                Next::MarkBlocked(place) => {
                    self.set_mark(place, Mark::Blocked, Some(Text::default()), now)
                }
                Next::ForgetExit(place) => self.forget_exit(place, now),
                Next::End(ending) => self.end_journey(ending),
            }
        }
    }
}
