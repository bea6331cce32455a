//! What a journey does where a walk ends: at a building, on an exit, or on another map.

use std::time::Instant;

use super::{Journey, Next, RECALL_TIMEOUT, STILL_ABOARD, Stage, Target, stop};
use crate::client::{Command, CommandQueue, SCROLL_TIMEOUT};
use crate::faces::things::{Survey, things_at, underfoot};
use crate::faces::{Class, Classifier, Look};
use crate::game::maps::{Leg, LegEnd};
use crate::game::travel::goal::Goal;
use crate::game::travel::terrain::{Rules, building_at};
use crate::game::travel::walk::Walk;
use crate::protocol::{Act, Extent, Point, Tag};
use crate::world::World;
use crate::world::spot::{Origin, Spot, VisitId};

impl Journey {
    pub(super) fn arrive(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        now: Instant,
    ) -> Next {
        let player = world.map.player();
        match (self.leg.as_ref().map(|leg| leg.end), &self.walk.goal) {
            (_, Goal::Toward(area, _))
                if self.walk.rules.vessel.is_some() && !area.contains(player) =>
            {
                stop(STILL_ABOARD)
            }
            (Some(LegEnd::Exit { place, .. }), _) if place != player => {
                let has_stepped_off = self.walk.rules.goal != [place];
                if has_stepped_off { self.walk_leg(player) } else { stop("The exit is blocked.") }
            }
            (Some(LegEnd::Exit { is_applied: true, .. }), _) => {
                self.stage = Stage::AtExit(now + SCROLL_TIMEOUT);
                Next::Again
            }
            (Some(LegEnd::Exit { .. }), _) => {
                self.stage = Stage::Leaving(None);
                Next::Again
            }
            (_, &Goal::Toward(area, _)) if !world.map.is_seen(area.nearest(player)) => {
                stop("This is as near as you can get.")
            }
            (_, &(Goal::Place(area) | Goal::Toward(area, _)))
                if area.size() != Extent::ONE
                    && building_at(&mut Survey::new(world, classifier), player) == Some(area) =>
            {
                self.stage = Stage::AtBuilding(now + SCROLL_TIMEOUT);
                Next::Again
            }
            _ => Next::End(Ok(String::new())),
        }
    }

    pub(super) fn apply_exit(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        is_overdue: bool,
    ) -> Next {
        // A plain `apply` takes whatever lies on top, which could be a cursed scroll or a bed.
        let is_bare = world.items.at(Tag::GROUND).all(|item| item.weight.is_none())
            && underfoot(world, classifier, |look| look.class != Class::Floor).is_none();
        let next = match underfoot(world, classifier, Look::is_entrance) {
            Some(exit) => Next::Send(Command::Act(Act::Apply(exit))),
            None if !is_overdue => return Next::Wait,
            None if is_bare => Next::Send("apply".into()),
            None if is_on_entrance(world, classifier) => stop("Too much lies on the exit."),
            None => Next::Again,
        };
        self.stage = Stage::Leaving(None);
        next
    }

    /// A building's picture may cover more tiles than the building does.
    pub(super) fn try_other_tiles(&mut self, player: Point) -> Next {
        let Rules { goal: tiles, may_enter, .. } = &self.walk.rules;
        let others: Vec<_> = tiles.iter().copied().filter(|&place| place != player).collect();
        if others.is_empty() || others.len() == tiles.len() {
            return stop("The entrance is blocked.");
        }
        self.redirect(self.walk.goal.clone(), others, *may_enter)
    }

    pub(super) fn handle_new_map(
        &mut self,
        visit: VisitId,
        queue: &CommandQueue,
        now: Instant,
    ) -> Next {
        let left = std::mem::replace(&mut self.visit, visit);
        let (step, leg) = (self.walk.last_step(queue), self.leg.take());
        let is_stepping_on_goal = step.is_some_and(|(_, to)| self.walk.rules.goal.contains(&to));
        let is_planned = matches!(leg, Some(Leg { end: LegEnd::Exit { .. }, .. }));
        match (&self.stage, &self.target) {
            (Stage::Settling(_), Target::Best(_) | Target::Spot { .. }) => {}
            (Stage::Leaving(_), _) => {}
            (Stage::Walking, _) if matches!(self.walk.goal, Goal::WayOut(..)) => {}
            (Stage::Walking, _) if is_stepping_on_goal && is_planned => {}
            // The new map on the screen says it better than a message would.
            (Stage::Walking, _) if is_stepping_on_goal => return Next::End(Ok(String::new())),
            (Stage::Walking, Target::Unseen)
                if let Some((from, _)) = step.filter(|_| leg.is_none()) =>
            {
                self.return_to = Some(Spot { origin: Origin::Visit(left), area: from.into() });
            }
            _ => return stop("You are taken somewhere else."),
        }
        self.lookout.handle_new_map();
        self.has_forgotten_exit = false;
        (self.walk, self.stuck_at) = (Walk::new(Goal::Explore(None), Rules::default()), None);
        self.stage = if queue.is_idle() {
            Stage::Starting(now + RECALL_TIMEOUT)
        } else {
            Stage::Settling(None)
        };
        Next::Again
    }
}

fn is_on_entrance(world: &World, classifier: &mut Classifier) -> bool {
    things_at(world, classifier, world.map.player()).iter().any(Look::is_entrance)
}
