//! Finds a route over the terrain, and notices when it has become blocked.

use std::cell::RefCell;
use std::collections::VecDeque;

use arrayvec::ArrayVec;
use itertools::Itertools;
use pathfinding::directed::astar::astar;
use rustc_hash::FxHashSet;

use super::terrain::{Passability, Terrain};
use crate::protocol::{Area, Point};
use crate::world::marks::Mark;

/// A search runs between two packets, so it gives up before the player would notice it.
const MAX_TILES_SEARCHED: usize = 40_000;

/// How much of a route is checked before each step. Only tiles in view can change.
const STEPS_RECHECKED: usize = 16;

const MAX_GATE_WIDTH: i32 = 3;

const STEP_COST: u64 = 1_000;
/// A diagonal step takes no longer, but needless ones make a zigzag.
const DIAGONAL_COST: u64 = 200;
/// Small enough only to choose between routes that are otherwise equal.
const MAX_STRAYING_COST: u64 = 16;

#[derive(Clone, Debug, Default)]
pub struct NoRoute {
    pub reached: FxHashSet<Point>,
    /// False if the search was given up, and more could be reached.
    pub is_exhausted: bool,
}

/// The places still to be stepped on, each with the cost that it had. A route is empty at its destination.
#[derive(Clone, Debug, Default)]
pub struct Route(VecDeque<(Point, Option<u32>)>);

impl Route {
    /// Finds the cheapest route to a place that `is_end` accepts. It searches towards `aim` first.
    pub fn search(
        terrain: &mut Terrain,
        aim: Option<Area>,
        is_end: impl Fn(&mut Terrain, Point) -> bool,
    ) -> Result<Self, NoRoute> {
        let start = terrain.start();
        let least_cost = |&place: &Point| {
            let goal = aim.map_or(place, |aim| aim.nearest(place));
            let (across, down) = (place.x.abs_diff(goal.x), place.y.abs_diff(goal.y));
            u64::from(across.max(down)) * STEP_COST + u64::from(across.min(down)) * DIAGONAL_COST
        };
        let straying =
            |place| aim.map_or(0, |it| straying_cost(place - start, it.centre() - start));
        let shared = RefCell::new(terrain);
        let steps_from = |&from: &Point| {
            let mut terrain = shared.borrow_mut();
            let steps = from.neighbours().into_iter().filter_map(|to| {
                let steps = 1 + u64::from(terrain.extra_cost(to)?);
                // A door that opens by itself has its button straight in front of it.
                let is_door = terrain.tile(to).is_doorway;
                let cost = if is_door { 2 * STEP_COST } else { DIAGONAL_COST };
                let slant = u64::from(from.x != to.x && from.y != to.y) * cost;
                Some((to, steps * STEP_COST + slant + straying(to)))
            });
            steps.collect::<ArrayVec<_, 8>>()
        };
        let mut reached = FxHashSet::default();
        let is_over = |&place: &Point| {
            reached.insert(place);
            reached.len() > MAX_TILES_SEARCHED || is_end(&mut shared.borrow_mut(), place)
        };
        match astar(&start, steps_from, least_cost, is_over) {
            Some((places, _)) if reached.len() <= MAX_TILES_SEARCHED => {
                let terrain = shared.into_inner();
                Ok(Self(
                    places.into_iter().skip(1).map(|it| (it, terrain.extra_cost(it))).collect(),
                ))
            }
            found => Err(NoRoute { reached, is_exhausted: found.is_none() }),
        }
    }

    /// If a shut gate lies just ahead that a lever has opened before: that lever, and the way to it.
    pub fn to_lever(&self, terrain: &mut Terrain, pulled: &[Point]) -> Option<(Point, Self)> {
        let map = terrain.map();
        let is_shut =
            |terrain: &mut Terrain, place| terrain.tile(place).passability == Passability::Gate;
        let mut ahead = self.0.iter().take(STEPS_RECHECKED).map(|&(place, _)| place);
        let gate =
            ahead.find(|&place| is_shut(terrain, place)).filter(|&it| map.is_in_sight(it))?;
        // The lever may have been noted at another tile of a wide gate.
        let levers = Area::from(gate).grown(MAX_GATE_WIDTH).points().filter_map(|place| {
            let (x, y) = map.marks().get(place, Mark::Passed)?.split_once(' ')?;
            Some(place + Point::new(x.parse().ok()?, y.parse().ok()?))
        });
        levers.unique().filter(|lever| !pulled.contains(lever)).find_map(|lever| {
            let route =
                Self::search(terrain, Some(lever.into()), |_, place| place == lever).ok()?;
            route.0.iter().all(|&(place, _)| !is_shut(terrain, place)).then_some((lever, route))
        })
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn destination(&self) -> Option<Point> {
        self.0.back().map(|&(place, _)| place)
    }

    /// Whether there are steps left, and the next of them have got no worse.
    pub fn is_clear(&self, terrain: &mut Terrain) -> bool {
        let mut ahead = self.0.iter().take(STEPS_RECHECKED);
        !self.0.is_empty()
            && ahead
                .all(|&(place, cost)| terrain.extra_cost(place).is_some_and(|it| Some(it) <= cost))
    }

    pub fn next_step(&self) -> Option<Point> {
        self.0.front().map(|&(place, _)| place)
    }

    pub fn take_step(&mut self) {
        self.0.pop_front();
    }
}

/// Grows with each quarter tile between `offset` and the straight line along `heading`.
fn straying_cost(offset: Point, heading: Point) -> u64 {
    let product = |a: i32, b: i32| i64::from(a) * i64::from(b);
    let area = product(offset.x, heading.y).abs_diff(product(offset.y, heading.x));
    let length = u64::from(heading.distance(Point::default()).max(1));
    (area.saturating_mul(4) / length).min(MAX_STRAYING_COST)
}
