//! Walks towards a goal on one map.
//!
//! A step from the wrong place could be an attack, so on a fast link each is chosen once the last has
//! shown on the map. On a slow one, the steps over plain ground go ahead as a path.

use std::ops::Add;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::goal::{Ending, Goal};
use super::lookout::{Lookout, track_creatures};
use super::route::Route;
use super::terrain::{Passability, Rules, Terrain, Tile};
use super::unseen::Voids;
use crate::client::{Command, CommandQueue, SCROLL_TIMEOUT};
use crate::faces::Classifier;
use crate::faces::things::{Survey, underfoot};
use crate::game::maps::is_lever;
use crate::protocol::{Act, Direction, Point, Stat};
use crate::world::World;

/// How long to wait for a creature to step aside or a spell to pass, and for a gate to open.
const CREATURE_TIMEOUT: Duration = Duration::from_secs(4);
const GATE_TIMEOUT: Duration = Duration::from_secs(10);

const OFF_COURSE: &str = "You are moved off your course.";

/// A blow at a door is not announced if the weapon was not ready, and some doors open slowly by themselves.
const MAX_SILENT_TRIES: u32 = 2;
const MAX_SILENT_TRIES_AT_A_DOOR: u32 = 10;
/// A gate looks open a while before it is.
const MAX_SILENT_TRIES_AT_A_DOORWAY: u32 = 12;
/// A vessel may be slower than its captain, and some take a step for each eighth of a turn.
const MAX_SILENT_TRIES_ABOARD: u32 = 10;
const MAX_BLOWS_AT_A_DOOR: u32 = 500;

/// Ends a walk that goes back and forth, as when gates block two routes in turn.
const MAX_PASSES_OVER_A_TILE: u8 = 8;

/// What walks have learnt that holds for this visit to the map only.
#[derive(Clone, Debug, Default)]
pub struct Lessons {
    pub voids: Voids,
    /// Tiles that have pushed the player off, or where the way kept being blocked.
    troublesome: FxHashSet<Point>,
}

pub struct Surroundings<'a> {
    pub world: &'a World,
    pub classifier: &'a mut Classifier,
    pub lessons: &'a mut Lessons,
    pub lookout: &'a Lookout,
    pub queue: &'a CommandQueue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Wait,
    Send(Command),
    /// A step of a path, and whether it is the first.
    SendAhead(Direction, bool),
    /// This tile would not yield. The walk goes on.
    Blocked(Point),
    Ended(Ending),
    /// Holds one sentence for the player.
    Stopped(String),
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Ready,
    Stepping {
        from: Point,
        to: Point,
    },
    /// A path is under way to this tile. Holds the queue's count of failed steps at its start.
    Ahead(Point, u64),
    /// For a creature, a spell or a gate on this tile, until then.
    Waiting(Point, Instant),
}

#[derive(Clone, Debug)]
pub struct Walk {
    pub goal: Goal,
    pub rules: Rules,
    route: Route,
    phase: Phase,
    /// The map's revision when the walk last looked.
    revision: u64,
    passes: FxHashMap<Point, u8>,
    /// The tile that is being tried, with the silent tries in a row and the blows so far.
    tries: (Point, u32, u32),
    /// The tile that the step under way is onto.
    next_tile: Tile,
    /// The lever that the walk has turned aside for, and those that it has pulled.
    lever: Option<Point>,
    pulled: Vec<Point>,
    has_struck: bool,
    /// A character who is braced moves nowhere, so failures count only once a step has worked.
    has_moved: bool,
    failures: Vec<Point>,
    /// Tiles at which a path has failed. They are stepped on singly, as is the next after a failure.
    doubtful: FxHashSet<Point>,
    has_failed: bool,
    path_start: Point,
    /// Whether the path cannot be made longer until the map changes.
    is_path_stuck: bool,
}

fn stopped(reason: &str) -> Progress {
    Progress::Stopped(reason.to_owned())
}

fn direction(from: Point, to: Point) -> Option<Direction> {
    Direction::ALL.into_iter().find(|direction| from + direction.offset() == to)
}

impl Walk {
    pub fn new(goal: Goal, rules: Rules) -> Self {
        Self {
            goal,
            rules,
            route: Route::default(),
            phase: Phase::Ready,
            revision: 0,
            passes: FxHashMap::default(),
            tries: Default::default(),
            next_tile: Tile::default(),
            lever: None,
            pulled: Vec::new(),
            has_struck: false,
            has_moved: false,
            failures: Vec::new(),
            doubtful: FxHashSet::default(),
            has_failed: false,
            path_start: Point::default(),
            is_path_stuck: false,
        }
    }

    /// Goes on to another goal, and keeps what has been learnt.
    pub fn redirect(&mut self, goal: Goal, tiles: Vec<Point>, may_enter: bool) {
        (self.goal, self.rules.goal, self.rules.may_enter) = (goal, tiles, may_enter);
        (self.route, self.lever, self.is_path_stuck) = (Route::default(), None, false);
        self.passes.clear();
    }

    /// `None` until the route is known.
    pub fn steps_left(&self) -> Option<usize> {
        Some(self.route.len()).filter(|&steps| steps > 0 && self.lever.is_none())
    }

    /// The step that has taken the player to another map, if one has.
    pub fn last_step(&self, queue: &CommandQueue) -> Option<(Point, Point)> {
        match self.phase {
            Phase::Stepping { from, to } => Some((from, to)),
            Phase::Ahead(..) => queue.tracker.last_failure,
            _ => None,
        }
    }

    pub fn is_ahead(&self) -> bool {
        matches!(self.phase, Phase::Ahead(..))
    }

    /// The server has told of a blow or of an attempt at a lock.
    pub fn handle_effort(&mut self) {
        self.has_struck = self.next_tile.passability == Passability::Door;
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        if let Phase::Waiting(_, until) = self.phase { Some(until) } else { None }
    }

    /// Call at once, after every packet and at [`Self::poll_timeout`], until it ends or stops.
    pub fn advance(&mut self, mut around: Surroundings, now: Instant) -> Progress {
        if let Some(place) = self.failures.pop_if(|_| self.has_moved) {
            return Progress::Blocked(place);
        }
        let is_settled = around.queue.tracker.unconfirmed.is_empty();
        let player = around.world.map.player();
        let shows_creature = |around: &mut Surroundings, place| {
            Terrain::new(Survey::new(around.world, around.classifier), &Rules::default())
                .shows_creature(place)
        };
        match self.phase {
            Phase::Ahead(end, failures) => return self.follow_path(end, failures, around, now),
            Phase::Stepping { from, to } if player != from && player != to => {
                around.lessons.troublesome.insert(if player.distance(from) == 1 {
                    from
                } else {
                    to
                });
                return stopped(OFF_COURSE);
            }
            Phase::Waiting(place, until) if until <= now => drop(self.rules.barred.insert(place)),
            Phase::Waiting(place, _)
                if place != player && self.revision == around.world.map.revision() =>
            {
                return Progress::Wait;
            }
            Phase::Waiting(..) => {}
            _ if !around.queue.is_idle() => return Progress::Wait,
            Phase::Ready => {}
            Phase::Stepping { from, to } if player == to => {
                *self.passes.entry(from).or_default() += 1;
                (self.has_moved, self.has_failed, self.tries) = (true, false, (to, 0, 0));
                if self.route.next_step() == Some(to) {
                    self.route.take_step();
                }
            }
            // A creature that has stepped in the way says nothing about the tile.
            Phase::Stepping { to, .. } if is_settled && shows_creature(&mut around, to) => {}
            Phase::Stepping { to, .. } if self.has_struck => self.count_try(to, true),
            Phase::Stepping { .. } if !is_settled => return Progress::Wait,
            Phase::Stepping { to, .. } => self.count_try(to, false),
        }
        if let Some(place) = self.failures.pop_if(|_| self.has_moved) {
            self.phase = Phase::Ready;
            return Progress::Blocked(place);
        }
        self.step(around, now)
    }

    /// Keeps the path as long as the link needs. Once it has ended or failed, the walk goes on from there.
    fn follow_path(
        &mut self,
        end: Point,
        failures: u64,
        around: Surroundings,
        now: Instant,
    ) -> Progress {
        let (map, queue) = (&around.world.map, around.queue);
        let (steps, has_failed) = (queue.steps().count(), queue.tracker.failures != failures);
        let is_intact = !has_failed && queue.steps().fold(map.player(), Point::add) == end;
        if has_failed && !std::mem::replace(&mut self.has_failed, true) {
            self.doubtful.extend(queue.tracker.last_failure.map(|(_, to)| to));
        }
        if steps == 0 {
            self.has_moved |= is_intact;
            // A relay that drops the first step would drop it again.
            self.has_failed |= !is_intact && map.player() == self.path_start;
            self.route = if is_intact { std::mem::take(&mut self.route) } else { Route::default() };
            (self.phase, self.rules.ahead) = (Phase::Ready, None);
            return self.advance(around, now);
        }
        let has_news = self.revision != map.revision();
        let can_grow = is_intact && steps < queue.path_window(self.next_tile.delay);
        if !has_news && (self.is_path_stuck || !can_grow) {
            return Progress::Wait;
        }
        self.revision = map.revision();
        let sightings = around.classifier.sightings(map, &around.world.faces);
        if let Some(alarm) = around.lookout.alarm(&sightings) {
            return Progress::Stopped(alarm);
        }
        self.is_path_stuck = false;
        if !can_grow {
            return Progress::Wait;
        }
        // What ends the walk, or needs care, waits until the player is there.
        self.rules.ahead = Some(end);
        let step = self.step(around, now);
        self.is_path_stuck = !matches!(step, Progress::SendAhead(..));
        if self.is_path_stuck {
            self.phase = Phase::Ahead(end, failures);
            return Progress::Wait;
        }
        step
    }

    fn count_try(&mut self, place: Point, has_struck: bool) {
        let (_, silent, blows) = if self.tries.0 == place { self.tries } else { (place, 0, 0) };
        self.tries = if has_struck { (place, 0, blows + 1) } else { (place, silent + 1, blows) };
        let limit = match self.next_tile {
            _ if self.rules.vessel.is_some() => MAX_SILENT_TRIES_ABOARD,
            Tile { passability: Passability::Door, .. } => MAX_SILENT_TRIES_AT_A_DOOR,
            Tile { is_doorway: true, .. } => MAX_SILENT_TRIES_AT_A_DOORWAY,
            _ => MAX_SILENT_TRIES,
        };
        if self.tries.1 >= limit || self.tries.2 >= MAX_BLOWS_AT_A_DOOR {
            self.rules.barred.insert(place);
            self.failures.push(place);
        }
    }

    fn step(&mut self, around: Surroundings, now: Instant) -> Progress {
        let Surroundings { world, classifier, lessons, lookout, queue } = around;
        let (from, phase) = (
            self.rules.ahead.unwrap_or(world.map.player()),
            std::mem::replace(&mut self.phase, Phase::Ready),
        );
        self.revision = world.map.revision();
        let sightings = classifier.sightings(&world.map, &world.faces);
        track_creatures(&mut self.rules.creatures, &sightings, world, classifier);
        if self.lever == Some(from) && self.rules.ahead.is_some() {
            return Progress::Wait;
        } else if self.lever == Some(from) {
            // The ground list follows the map.
            let until =
                if let Phase::Waiting(_, until) = phase { until } else { now + SCROLL_TIMEOUT };
            let listed = underfoot(world, classifier, is_lever);
            if listed.is_none() && now < until {
                self.phase = Phase::Waiting(from, until);
                return Progress::Wait;
            }
            self.pulled.extend(self.lever.take());
            self.rules.barred.remove(&from);
            if let Some(lever) = listed {
                return Progress::Send(Command::Act(Act::Apply(lever)));
            }
        }
        if self.rules.is_exploring {
            self.rules.barred.extend(&lessons.troublesome);
            self.rules.suspects =
                Terrain::new(Survey::new(world, classifier), &self.rules).suspects();
        }
        let mut terrain = Terrain::new(Survey::new(world, classifier), &self.rules);
        if !matches!(self.goal, Goal::Place(_)) {
            lessons.voids.survey(&mut terrain);
        }
        let destination = self.route.destination();
        let mut planned = Ok(());
        if self.lever.is_none() || !self.route.is_clear(&mut terrain) {
            self.lever = None;
            planned = self.goal.plan(&mut self.route, &mut terrain, &self.rules, &lessons.voids);
            if let Some((lever, route)) = self.route.to_lever(&mut terrain, &self.pulled) {
                (self.lever, self.route) = (Some(lever), route);
            }
        }
        if self.lever == Some(from) {
            return self.step(Surroundings { world, classifier, lessons, lookout, queue }, now);
        }
        let to = match planned.map(|()| self.route.next_step()) {
            Ok(Some(to)) => to,
            Ok(None) => return Progress::Ended(Ending::Arrived),
            Err(ending) => return Progress::Ended(ending),
        };
        if let Some(alarm) = lookout.alarm(&sightings) {
            return Progress::Stopped(alarm);
        }
        // While either is latched, the server takes a step for a charge or a shot.
        if world.stats.get(Stat::LATCHES) != 0 {
            return stopped("You cannot travel while running or firing.");
        }
        // Each edge of the unseen that has been looked at is progress, however often a tile is passed.
        let is_edge = |place| lessons.voids.is_edge(&mut terrain, place);
        if !matches!(self.goal, Goal::Place(_)) && !destination.is_some_and(is_edge) {
            self.passes.clear();
        }
        if self.passes.get(&from).is_some_and(|&passes| passes >= MAX_PASSES_OVER_A_TILE) {
            lessons.troublesome.extend(self.route.destination());
            return stopped("The way keeps being blocked.");
        }
        self.next_tile = terrain.tile(to);
        let (health, most) = (world.stats.get(Stat::HP), world.stats.get(Stat::MAX_HP));
        if self.next_tile.passability == Passability::Door && health < most / 2 {
            return stopped("You are too weak to risk a trap on the door.");
        }
        let is_gate = self.next_tile.passability == Passability::Gate;
        if is_gate || self.next_tile.has_spell || terrain.creature(to).is_some() {
            self.phase = match phase {
                Phase::Waiting(_, until) if now < until => Phase::Waiting(to, until),
                _ => {
                    Phase::Waiting(to, now + if is_gate { GATE_TIMEOUT } else { CREATURE_TIMEOUT })
                }
            };
            return Progress::Wait;
        }
        let Some(direction) = direction(from, to) else { return stopped(OFF_COURSE) };
        // Each step of a search for a way out is tried for its own sake.
        let is_sure = !self.has_failed
            && !self.doubtful.contains(&to)
            && !matches!(self.goal, Goal::WayOut(..));
        let is_easy =
            self.next_tile.passability <= Passability::Stairs && self.rules.vessel.is_none();
        if is_sure
            && is_easy
            && queue.path_window(0) > 1
            && (self.rules.ahead.is_some() || queue.steps().next().is_none())
        {
            *self.passes.entry(from).or_default() += 1;
            self.route.take_step();
            self.phase = Phase::Ahead(to, queue.tracker.failures);
            let is_first = !matches!(phase, Phase::Ahead(..));
            self.path_start = if is_first { from } else { self.path_start };
            self.is_path_stuck = false;
            return Progress::SendAhead(direction, is_first);
        }
        (self.phase, self.has_struck) = (Phase::Stepping { from, to }, false);
        Progress::Send(Command::Step(direction))
    }
}
