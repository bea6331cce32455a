//! Where a journey walks next: to its target, or along the leg that the store of maps has planned.

use std::time::Instant;

use super::{Journey, NO_WAY, Next, STILL_ABOARD, Stage, Target, stop};
use crate::faces::Classifier;
use crate::faces::things::Survey;
use crate::game::maps::{FoundKind, Leg, LegEnd, Maps, Query, Reply, Request, STEPS_BETWEEN_SAVES};
use crate::game::travel::goal::Goal;
use crate::game::travel::lookout::as_subject;
use crate::game::travel::road::Road;
use crate::game::travel::terrain::Terrain;
use crate::protocol::{Area, ItemFlags, Point};
use crate::text::Text;
use crate::world::World;
use crate::world::spot::{Origin, Spot};

/// What is remembered within this distance of the player has been recalled, so a walk can aim there.
const REACH: u32 = 3 * STEPS_BETWEEN_SAVES;

/// After a hidden exit, exploring goes back only by an exit that is this near.
const MAX_WAY_BACK: u32 = 3;

/// How far from the landing a hidden way out is looked for.
const WAY_OUT_RADIUS: i32 = 6;

/// A journey to a place that cannot be reached must not wander from one map to the next.
const MAX_SEARCHES: u32 = 2;

/// Ends a journey whose exits lead in a circle.
const MAX_LEGS: u32 = 200;

impl Journey {
    fn ask(&mut self, request: Request) -> Next {
        (self.stage, self.legs) = (Stage::Asking(None), self.legs + 1);
        if self.legs > MAX_LEGS { stop("The way keeps changing.") } else { Next::Ask(request) }
    }

    /// The spot that the journey is bound for just now.
    fn destination(&self) -> Option<(Spot, bool)> {
        match self.target {
            Target::Spot { spot, may_enter } => Some((spot, may_enter)),
            _ => self.return_to.map(|spot| (spot, false)),
        }
    }

    pub(super) fn start(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        maps: &mut Maps,
    ) -> Next {
        let player = world.map.player();
        let goal = match (self.destination(), &self.target) {
            (Some((Spot { origin, area }, _)), _)
                if origin == Origin::Visit(self.visit) && self.walk.rules.vessel.is_some() =>
            {
                return self.head_toward(area);
            }
            (Some((Spot { origin, area }, _)), _)
                if origin == Origin::Visit(self.visit)
                    && self.legs == 0
                    && area.distance(player) <= REACH =>
            {
                return self.walk_to_goal(area);
            }
            (Some((spot, _)), _) => return self.ask(Request::Route(spot)),
            (_, Target::Best(text)) => return self.ask(Request::Find(Query::Best(text.clone()))),
            (_, Target::Loot) => {
                return match self.loot.next_place(world, classifier, &self.walk.rules) {
                    Ok(place) => self.redirect(Goal::Place(place.into()), vec![place], false),
                    Err(remark) => Next::End(Ok(remark)),
                };
            }
            (_, Target::Fork) => {
                let heading = maps.heading();
                let Some(lessons) = maps.lessons() else { return stop(NO_WAY) };
                let mut terrain = Terrain::new(Survey::new(world, classifier), &self.walk.rules);
                lessons.voids.survey(&mut terrain);
                match Road::find(&mut terrain, &lessons.voids, heading) {
                    Some(road) => Goal::Fork(road.into()),
                    None => return stop("There is no road or corridor here to follow."),
                }
            }
            _ => Goal::Explore(None),
        };
        self.walk.rules.is_exploring = matches!(goal, Goal::Explore(_));
        self.redirect(goal, Vec::new(), false)
    }

    pub(super) fn redirect(&mut self, goal: Goal, tiles: Vec<Point>, may_enter: bool) -> Next {
        self.walk.redirect(goal, tiles, may_enter);
        self.stage = Stage::Walking;
        Next::Again
    }

    fn walk_to_goal(&mut self, area: Area) -> Next {
        let may_enter = self.destination().is_some_and(|(_, may_enter)| may_enter);
        self.has_new_goal = true;
        self.redirect(Goal::Place(area), area.points().collect(), may_enter)
    }

    fn head_toward(&mut self, area: Area) -> Next {
        self.walk_to_goal(area);
        self.walk.goal = Goal::Toward(area, u32::MAX);
        Next::Again
    }

    pub(super) fn follow_reply(
        &mut self,
        reply: Reply,
        world: &World,
        maps: &Maps,
        now: Instant,
    ) -> Next {
        let (player, is_returning) = (world.map.player(), self.return_to.is_some());
        let is_lost = match &reply {
            Reply::Route(leg) => matches!(leg.end, LegEnd::Toward(_)) && self.has_forgotten_exit,
            Reply::Nothing => self.destination().is_some(),
            _ => false,
        };
        // The way out of a house often cannot be seen, and is a few steps from where the player came in.
        if is_lost && !is_returning && !maps.has_adjoining_maps() && self.searches < MAX_SEARCHES {
            self.searches += 1;
            let areas = [maps.landing(), player].map(|it| Area::from(it).grown(WAY_OUT_RADIUS));
            self.redirect(Goal::WayOut(areas, Vec::new()), Vec::new(), false);
            return Next::Tell("You look for a way out.".into());
        }
        match (reply, &self.target) {
            (Reply::Found(found), Target::Best(text)) => {
                let Some(best) = found.into_iter().next() else {
                    return stop(format!("You know of nothing like `{text}`."));
                };
                self.target = Target::Spot { spot: best.spot, may_enter: false };
                self.restart(now);
                Next::Chosen(match best.place.is_some() || best.kind == FoundKind::Map {
                    true => format!("Going to {}.", best.name),
                    false => format!("Going to {}, in {}.", best.name, best.map.title()),
                })
            }
            // The store's routes are for walkers.
            (Reply::Route(Leg { end, .. }), _) if self.walk.rules.vessel.is_some() => {
                self.head_toward(end.area())
            }
            (Reply::Route(Leg { end: LegEnd::Goal(_), .. }), _) if is_returning => {
                self.return_to = None;
                self.restart(now)
            }
            (Reply::Route(Leg { end: LegEnd::Exit { .. }, .. }), _) if has_unpaid_goods(world) => {
                stop("You carry unpaid goods, and leaving the shop would buy them.")
            }
            (Reply::Route(leg), _) if !is_returning || is_short(&leg, player) => {
                // A cursor on unseen ground asks for no more than to head that way.
                let is_blind = matches!(leg.end, LegEnd::Toward(area) if !world.map.is_seen(area.low))
                    && self.destination().is_some_and(|(_, may_enter)| may_enter);
                let must_tell = !leg.is_complete && !is_blind && !self.has_told_no_way;
                self.has_told_no_way |= must_tell;
                self.leg = Some(leg);
                let next = self.walk_leg(player);
                match must_tell {
                    true => {
                        Next::Tell("You know of no way there, and go as near as you can.".into())
                    }
                    false => next,
                }
            }
            _ if is_returning => stop("A hidden exit has led here. Exploring will keep off it."),
            _ => stop(NO_WAY),
        }
    }

    /// Aims at the farthest waypoint within reach, or at the leg's end.
    pub(super) fn walk_leg(&mut self, player: Point) -> Next {
        let Some(Leg { waypoints, end, .. }) = &mut self.leg else { return stop(NO_WAY) };
        let near = waypoints.iter().take_while(|place| place.distance(player) <= REACH).count();
        let end_area = end.area();
        let is_last = near == waypoints.len() && end_area.distance(player) <= REACH;
        let waypoint = waypoints.drain(..near.max(1).min(waypoints.len())).next_back();
        match (waypoint.filter(|_| !is_last), *end) {
            (Some(waypoint), _) => self.redirect(Goal::Place(waypoint.into()), Vec::new(), false),
            (_, LegEnd::Goal(area)) => self.walk_to_goal(area),
            (_, LegEnd::Toward(area)) => self.head_toward(area),
            // An exit that works by a step onto it must be left first.
            (_, LegEnd::Exit { place, is_applied: false }) if place == player => {
                let around = end_area.grown(1);
                let beside = around.points().filter(|&it| it != place);
                self.redirect(Goal::Place(around), beside.collect(), false)
            }
            (_, LegEnd::Exit { place, .. }) => {
                self.redirect(Goal::Place(end_area), vec![place], true)
            }
        }
    }

    pub(super) fn handle_no_way(&mut self, obstacle: Option<Text>, player: Point) -> Next {
        let is_stuck = self.stuck_at.replace(player) == Some(player);
        match (self.destination(), &self.walk.goal, self.leg.as_ref().map(|leg| leg.end)) {
            (_, Goal::WayOut(..), _) => stop(NO_WAY),
            (_, Goal::Toward(..), _) if self.walk.rules.vessel.is_some() => stop(STILL_ABOARD),
            (_, Goal::Toward(..), _) => {
                stop(format!("This is as near as you can get.{}", barred_by(obstacle)))
            }
            (Some((spot, _)), ..) if !is_stuck => self.ask(Request::Route(spot)),
            (Some(_), _, Some(LegEnd::Goal(area))) => self.head_toward(area),
            _ => stop(format!("{NO_WAY}{}", barred_by(obstacle))),
        }
    }
}

fn barred_by(obstacle: Option<Text>) -> String {
    obstacle.map_or(String::new(), |name| format!(" {} is in the way.", as_subject(&name)))
}

fn has_unpaid_goods(world: &World) -> bool {
    world.items.at(world.player.tag).any(|item| item.flags.any_of(ItemFlags::UNPAID))
}

fn is_short(leg: &Leg, player: Point) -> bool {
    matches!(leg.end, LegEnd::Exit { place, .. } if place.distance(player) <= MAX_WAY_BACK)
        && leg.is_complete
}
