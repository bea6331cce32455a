//! A journey's stages: finding its target, planning each map's leg, walking it, and taking its exit.

use std::time::{Duration, Instant};

use super::goal::{Ending, Goal};
use super::lookout::{Lookout, as_subject};
use super::loot::Loot;
use super::road::Road;
use super::terrain::{Rules, Terrain, building_at, entrance_tiles};
use super::walk::{Progress, Surroundings, Walk};
use crate::client::{Command, CommandQueue, SCROLL_TIMEOUT};
use crate::faces::things::{Survey, things_at, underfoot};
use crate::faces::{Class, Classifier, Look, Sighting};
use crate::game::maps::{
    FoundKind, Leg, LegEnd, Maps, Query, Reply, Request, STEPS_BETWEEN_SAVES, TELEPORTER_DELAY,
};
use crate::protocol::{Act, Area, Direction, Extent, ItemFlags, Point, Tag};
use crate::text::Text;
use crate::world::World;
use crate::world::spot::{Origin, Spot, VisitId};

/// How long a journey that needs no plan waits for the map to be recalled.
const RECALL_TIMEOUT: Duration = Duration::from_secs(2);

/// What is remembered within this distance of the player has been recalled, so a walk can aim there.
const REACH: u32 = 3 * STEPS_BETWEEN_SAVES;

/// With this few steps left to a waypoint, the walk aims at the next, so that it cuts the corner.
const LOOKAHEAD: usize = 16;

/// On maps that adjoin, how far exploring goes from where it began. The overworld's are this wide.
const EXPLORE_RADIUS: i32 = 50;

/// After a hidden exit, exploring goes back only by an exit that is this near.
const MAX_WAY_BACK: u32 = 3;

/// How far from the landing a hidden way out is looked for.
const WAY_OUT_RADIUS: i32 = 6;
/// A journey to a place that cannot be reached must not wander from one map to the next.
const MAX_SEARCHES: u32 = 2;

/// Ends a journey whose exits lead in a circle.
const MAX_LEGS: u32 = 200;

const NO_WAY: &str = "You know of no way there.";
const STILL_ABOARD: &str = "This is as near as you can get aboard. `apply` gets you off.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// With `may_enter`, an exit there is stepped on even if that takes the player away.
    Spot {
        spot: Spot,
        may_enter: bool,
    },
    /// Whatever matches this text best.
    Best(Text),
    Unseen,
    Fork,
    Loot,
}

impl Target {
    pub fn is_place(&self) -> bool {
        matches!(self, Self::Spot { .. } | Self::Best(_))
    }
}

/// What the game is to do for the journey, before it advances it again.
pub enum Next {
    /// Nothing, until a packet, a reply or the timeout.
    Wait,
    Again,
    Send(Command),
    /// A step of a path, and whether it is the first.
    SendAhead(Direction, bool),
    SendAll(Vec<Command>),
    /// Sends a query of the client's own, whose answer comes after all that earlier commands caused.
    AwaitEffects,
    Ask(Request),
    Tell(String),
    /// The target's text has been resolved to a spot.
    Chosen(String),
    MarkBlocked(Point),
    ForgetExit(Point),
    /// With a remark, or with why the journey has stopped short.
    End(Result<String, String>),
}

enum Stage {
    /// Commands from before the journey may still move the player.
    Settling(Option<Instant>),
    /// Waits until then for the map to be recalled.
    Starting(Instant),
    Asking(Option<Reply>),
    Walking,
    Gathering,
    /// Waits until then for the ground list to show that this tile enters the building.
    AtBuilding(Instant),
    /// Waits until then for the ground list to show the exit. It comes after the map.
    AtExit(Instant),
    /// Waits for the exit to work, until some time after the last command is answered.
    Leaving(Option<Instant>),
}

pub struct Journey {
    pub target: Target,
    stage: Stage,
    visit: VisitId,
    lookout: Lookout,
    walk: Walk,
    /// `None` while the target is near enough to be walked to without a plan.
    leg: Option<Leg>,
    legs: u32,
    /// Where the player stood when a leg last failed.
    stuck_at: Option<Point>,
    has_told_no_way: bool,
    /// Whether the walk's goal has tiles that may not enter the building on them.
    has_new_goal: bool,
    /// How often a way out has been looked for.
    searches: u32,
    has_forgotten_exit: bool,
    /// Where exploring was, before a hidden exit took the player away.
    return_to: Option<Spot>,
    loot: Loot,
}

fn stop(reason: impl Into<String>) -> Next {
    Next::End(Err(reason.into()))
}

fn wait(deadline: &mut Option<Instant>, until: Instant) -> Next {
    *deadline = Some(until);
    Next::Wait
}

fn barred_by(obstacle: Option<Text>) -> String {
    obstacle.map_or(String::new(), |name| format!(" {} is in the way.", as_subject(&name)))
}

impl Journey {
    pub fn new(
        target: Target,
        world: &World,
        sightings: &[Sighting],
        visit: VisitId,
        is_answered: bool,
        now: Instant,
    ) -> Self {
        Self {
            target,
            stage: if is_answered {
                Stage::Starting(now + RECALL_TIMEOUT)
            } else {
                Stage::Settling(None)
            },
            visit,
            lookout: Lookout::new(world, sightings),
            walk: Walk::new(Goal::Explore(None), Rules::default()),
            leg: None,
            legs: 0,
            stuck_at: None,
            has_told_no_way: false,
            has_new_goal: false,
            searches: 0,
            has_forgotten_exit: false,
            return_to: None,
            loot: Loot::default(),
        }
    }

    pub fn handle_reply(&mut self, reply: Reply) {
        if let Stage::Asking(answer) = &mut self.stage {
            *answer = Some(reply);
        }
    }

    pub fn set_vessel(&mut self, size: Option<Extent>) {
        self.walk.rules.vessel = size;
    }

    pub fn handle_effort(&mut self) {
        self.walk.handle_effort();
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        match self.stage {
            Stage::Settling(until) | Stage::Leaving(until) => until,
            Stage::Starting(until) | Stage::AtBuilding(until) | Stage::AtExit(until) => Some(until),
            Stage::Asking(_) | Stage::Gathering => None,
            Stage::Walking => self.walk.poll_timeout(),
        }
    }

    /// Whether a path of the journey's is under way.
    pub fn is_ahead(&self) -> bool {
        self.walk.is_ahead()
    }

    pub(super) fn advance(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        maps: &mut Maps,
        queue: &CommandQueue,
        now: Instant,
    ) -> Next {
        let is_answered = queue.is_idle();
        if self.lookout.is_hurt(world) {
            return stop("You are hurt.");
        }
        if world.map.is_incomplete() {
            let is_overdue = self.poll_timeout().is_some_and(|at| at <= now);
            return if is_overdue { stop("The server does not show the map.") } else { Next::Wait };
        }
        if maps.visit() != self.visit {
            return self.handle_new_map(maps.visit(), queue, now);
        }
        match &mut self.stage {
            Stage::Settling(until @ None) if is_answered => wait(until, now + SCROLL_TIMEOUT),
            Stage::Settling(Some(until)) if *until <= now => self.restart(now),
            Stage::Starting(until) if maps.is_recalled() || *until <= now => {
                self.start(world, classifier, maps)
            }
            Stage::Asking(answer) => {
                answer.take().map_or(Next::Wait, |it| self.follow_reply(it, world, maps, now))
            }
            Stage::Walking => self.advance_walk(world, classifier, maps, queue, now),
            Stage::Gathering => {
                self.loot.gather(world, classifier, queue).unwrap_or_else(|| self.restart(now))
            }
            Stage::AtBuilding(_) if underfoot(world, classifier, Look::is_entrance).is_some() => {
                Next::End(Ok(String::new()))
            }
            Stage::AtBuilding(until) if *until <= now => self.try_other_tiles(world.map.player()),
            &mut Stage::AtExit(until) => self.apply_exit(world, classifier, until <= now),
            Stage::Leaving(until @ None) if is_answered => {
                let end = self.leg.as_ref().map(|leg| leg.end);
                let is_applied = matches!(end, Some(LegEnd::Exit { is_applied: true, .. }));
                // The server does not acknowledge the applying of an item.
                let delay = SCROLL_TIMEOUT + queue.pace.step_time() + 2 * queue.pace.round_trip();
                wait(until, now + if is_applied { delay } else { TELEPORTER_DELAY })
            }
            Stage::Leaving(Some(until)) if *until <= now => {
                self.restart(now);
                (self.leg, self.has_forgotten_exit) = (None, true);
                Next::ForgetExit(world.map.player())
            }
            _ => Next::Wait,
        }
    }

    fn restart(&mut self, now: Instant) -> Next {
        self.stage = Stage::Starting(now + RECALL_TIMEOUT);
        Next::Again
    }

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

    fn start(&mut self, world: &World, classifier: &mut Classifier, maps: &mut Maps) -> Next {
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

    fn redirect(&mut self, goal: Goal, tiles: Vec<Point>, may_enter: bool) -> Next {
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

    fn follow_reply(&mut self, reply: Reply, world: &World, maps: &Maps, now: Instant) -> Next {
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
    fn walk_leg(&mut self, player: Point) -> Next {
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

    fn advance_walk(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        maps: &mut Maps,
        queue: &CommandQueue,
        now: Instant,
    ) -> Next {
        let player = world.map.player();
        let is_to_waypoint =
            matches!(self.walk.goal, Goal::Place(_)) && self.walk.rules.goal.is_empty();
        if is_to_waypoint && self.walk.steps_left().is_some_and(|steps| steps <= LOOKAHEAD) {
            return self.walk_leg(player);
        }
        if let Goal::Place(area) | Goal::Toward(area, _) = self.walk.goal
            && std::mem::take(&mut self.has_new_goal)
        {
            self.walk.rules.goal = entrance_tiles(&mut Survey::new(world, classifier), area);
        }
        if let Goal::Explore(limit @ None) = &mut self.walk.goal {
            *limit = maps.has_adjoining_maps().then(|| Area::from(player).grown(EXPLORE_RADIUS));
        }
        let Some(lessons) = maps.lessons() else { return stop(NO_WAY) };
        let around = Surroundings { world, classifier, lessons, lookout: &self.lookout, queue };
        match self.walk.advance(around, now) {
            Progress::Wait => Next::Wait,
            Progress::Send(command) => Next::Send(command),
            Progress::SendAhead(direction, is_first) => Next::SendAhead(direction, is_first),
            Progress::Blocked(place) => Next::MarkBlocked(place),
            Progress::Stopped(reason) => stop(reason),
            Progress::Ended(_) if self.target == Target::Loot => {
                self.loot.end_walk(self.walk.rules.goal == [player]);
                self.stage = Stage::Gathering;
                Next::Again
            }
            Progress::Ended(Ending::Arrived) if is_to_waypoint => self.walk_leg(player),
            Progress::Ended(Ending::Arrived) => self.arrive(world, classifier, now),
            Progress::Ended(Ending::NoWay { obstacle }) => self.handle_no_way(obstacle, player),
            Progress::Ended(Ending::Explored { obstacles, is_all }) => {
                let nearby = if is_all { "" } else { " nearby" };
                Next::End(Ok(match obstacles.is_empty() {
                    true => format!("Nothing more to explore{nearby}."),
                    false => format!("Nothing more to explore{nearby}. Not passed: {obstacles}."),
                }))
            }
        }
    }

    fn arrive(&mut self, world: &World, classifier: &mut Classifier, now: Instant) -> Next {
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

    fn apply_exit(&mut self, world: &World, classifier: &mut Classifier, is_overdue: bool) -> Next {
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
    fn try_other_tiles(&mut self, player: Point) -> Next {
        let Rules { goal: tiles, may_enter, .. } = &self.walk.rules;
        let others: Vec<_> = tiles.iter().copied().filter(|&place| place != player).collect();
        if others.is_empty() || others.len() == tiles.len() {
            return stop("The entrance is blocked.");
        }
        self.redirect(self.walk.goal.clone(), others, *may_enter)
    }

    fn handle_no_way(&mut self, obstacle: Option<Text>, player: Point) -> Next {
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

    fn handle_new_map(&mut self, visit: VisitId, queue: &CommandQueue, now: Instant) -> Next {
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

fn has_unpaid_goods(world: &World) -> bool {
    world.items.at(world.player.tag).any(|item| item.flags.any_of(ItemFlags::UNPAID))
}

fn is_on_entrance(world: &World, classifier: &mut Classifier) -> bool {
    things_at(world, classifier, world.map.player()).iter().any(Look::is_entrance)
}

fn is_short(leg: &Leg, player: Point) -> bool {
    matches!(leg.end, LegEnd::Exit { place, .. } if place.distance(player) <= MAX_WAY_BACK)
        && leg.is_complete
}
