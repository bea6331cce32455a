//! Walks the player to a place, or to whatever is still unseen, one step at a time.
//!
//! Nothing here does I/O or reads a clock. A step is chosen only once the last one has shown on
//! the map, because a step from the wrong place could be an attack.

mod route;
mod terrain;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use self::route::{NoRoute, Route};
use self::terrain::Terrain;
use crate::faces::Classifier;
use crate::faces::things::Survey;
use crate::protocol::{Direction, Point, Stat};
use crate::text::Text;
use crate::world::World;

/// How long to wait for the map to scroll after a step is acknowledged. A blocked step has no other sign.
const SCROLL_TIMEOUT: Duration = Duration::from_millis(400);

/// Ends a journey that goes back and forth because creatures block two routes in turn.
const MAX_PASSES_OVER_A_TILE: u8 = 4;

const NO_WAY: &str = "You know of no way there without a door, a gate or a shop mat.";
const ALL_EXPLORED: &str =
    "There is nothing left to explore, except behind doors, gates and exits.";
const NEARBY_EXPLORED: &str = "There is nothing left to explore nearby.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Travel ends beside a place that cannot be stood on.
    Place(Point),
    Explore,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Wait,
    Step(Direction),
    Arrived,
    /// Nothing is left to explore. This and `Stopped` hold one sentence for the player.
    Explored(&'static str),
    Stopped(String),
}

/// While `Settling`, commands from before the journey may still move the player.
#[derive(Clone, Copy, Debug)]
enum Phase {
    Ready,
    Settling,
    Stepping { from: Point, to: Point },
}

#[derive(Clone, Debug)]
pub struct Travel {
    goal: Goal,
    visit: u32,
    health: i64,
    /// Counted by name, since creatures move and the server does not tell them apart.
    creatures_at_start: BTreeMap<Text, usize>,
    phase: Phase,
    scroll_deadline: Option<Instant>,
    route: Route,
    /// Places that stayed unseen when they should have shown.
    voids: HashSet<Point>,
    passes: HashMap<Point, u8>,
}

fn stopped(reason: &str) -> Progress {
    Progress::Stopped(reason.to_owned())
}

impl Travel {
    pub fn new(goal: Goal, world: &World, classifier: &mut Classifier) -> Self {
        Self {
            goal,
            visit: world.map.visit(),
            health: world.stats.get(Stat::HP),
            creatures_at_start: Survey::new(world, classifier).creatures(),
            phase: Phase::Ready,
            scroll_deadline: None,
            route: Route::default(),
            voids: HashSet::new(),
            passes: HashMap::new(),
        }
    }

    /// Call at once, after every packet and at [`Self::poll_timeout`], until it arrives or stops.
    /// `is_answered` says that no command is unsent or unacknowledged.
    pub fn advance(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        is_answered: bool,
        now: Instant,
    ) -> Progress {
        let deadline = self.scroll_deadline.take().unwrap_or(now + SCROLL_TIMEOUT);
        if world.map.is_incomplete() {
            return Progress::Wait;
        }
        if world.map.visit() != self.visit {
            // The new map on the screen says it better than a message would.
            return Progress::Arrived;
        }
        let health = world.stats.get(Stat::HP);
        if health < std::mem::replace(&mut self.health, health) {
            return stopped("You are hurt.");
        }
        let player = world.map.player();
        match self.phase {
            Phase::Stepping { from, to } if player != from && player != to => {
                stopped("You are moved off your course.")
            }
            Phase::Ready if !is_answered => {
                self.phase = Phase::Settling;
                Progress::Wait
            }
            _ if !is_answered => Progress::Wait,
            Phase::Ready => self.step(world, classifier),
            Phase::Stepping { to, .. } if player == to => self.step(world, classifier),
            _ if now < deadline => {
                self.scroll_deadline = Some(deadline);
                Progress::Wait
            }
            Phase::Settling => self.step(world, classifier),
            Phase::Stepping { .. } => stopped("Something is in the way."),
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.scroll_deadline
    }

    fn step(&mut self, world: &World, classifier: &mut Classifier) -> Progress {
        let from = world.map.player();
        if self.goal == Goal::Place(from) {
            return Progress::Arrived;
        }
        // While either is latched, the server takes a step for a charge or a shot.
        if world.stats.get(Stat::LATCHES) != 0 {
            return stopped("You cannot travel while running or firing.");
        }
        let mut survey = Survey::new(world, classifier);
        if let Some(name) = self.newcomer(&mut survey) {
            return Progress::Stopped(format!("{} comes into view.", as_subject(&name)));
        }
        match self.goal {
            Goal::Place(goal) => match self.plan_to(goal, &mut Terrain::new(survey, Some(goal))) {
                Err(NoRoute::Unreachable) => return stopped(NO_WAY),
                Err(NoRoute::TooFar) => return stopped("That is too far to find a way."),
                Ok(()) => {}
            },
            Goal::Explore => match self.plan_exploring(&mut Terrain::new(survey, None)) {
                Err(NoRoute::Unreachable) => return Progress::Explored(ALL_EXPLORED),
                Err(NoRoute::TooFar) => return Progress::Explored(NEARBY_EXPLORED),
                Ok(()) => {}
            },
        }
        let Some(to) = self.route.take_step() else { return Progress::Arrived };
        let passes = self.passes.entry(from).or_default();
        *passes = passes.saturating_add(1);
        match Direction::ALL.into_iter().find(|direction| from + direction.offset() == to) {
            Some(direction) if *passes <= MAX_PASSES_OVER_A_TILE => {
                self.phase = Phase::Stepping { from, to };
                Progress::Step(direction)
            }
            _ => stopped("The way keeps being blocked."),
        }
    }

    fn newcomer(&self, survey: &mut Survey) -> Option<Text> {
        let at_start = |name: &Text| self.creatures_at_start.get(name).copied().unwrap_or(0);
        let mut creatures = survey.creatures().into_iter();
        creatures.find(|(name, count)| *count > at_start(name)).map(|(name, _)| name)
    }

    fn plan_to(&mut self, goal: Point, terrain: &mut Terrain) -> Result<(), NoRoute> {
        if !self.route.is_clear(terrain) {
            self.route = Route::to_place(terrain, goal)?;
        }
        Ok(())
    }

    /// Heads for the same edge of the unseen until nothing is hidden there. Seen tiles stay seen, so exploring ends.
    fn plan_exploring(&mut self, terrain: &mut Terrain) -> Result<(), NoRoute> {
        self.voids.extend(terrain.plain_voids());
        let edge = self.route.destination();
        if !edge.is_some_and(|edge| route::is_edge(terrain, &self.voids, edge)) {
            self.passes.clear();
        } else if self.route.is_clear(terrain) {
            return Ok(());
        }
        self.route = Route::to_nearest_edge(terrain, &self.voids)?;
        Ok(())
    }
}

/// A creature's name as the start of a sentence.
fn as_subject(name: &str) -> String {
    match name.chars().next().map(|first| first.to_ascii_lowercase()) {
        _ if name == "something" => "Something".to_owned(),
        Some('a' | 'e' | 'i' | 'o' | 'u') => format!("An {name}"),
        _ => format!("A {name}"),
    }
}
