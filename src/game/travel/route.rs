//! Finds a route over the terrain, and notices when it has become blocked.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};

use arrayvec::ArrayVec;
use pathfinding::directed::astar::astar;

use super::terrain::{Terrain, neighbours};
use crate::protocol::Point;

/// A search runs between two packets, so it gives up before the player would notice it.
const MAX_TILES_SEARCHED: usize = 40_000;

/// How much of a route is checked before each step. Only tiles in view can change.
const STEPS_RECHECKED: usize = 16;

const STEP_COST: u64 = 1_000;
/// A diagonal step takes no longer, but needless ones make a zigzag.
const DIAGONAL_COST: u64 = 200;
const BESIDE_CREATURE_COST: u64 = 4 * STEP_COST;
/// Small enough only to choose between routes that are otherwise equal.
const MAX_STRAYING_COST: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoute {
    Unreachable,
    TooFar,
}

#[derive(Clone, Copy, Debug)]
struct Waypoint {
    place: Point,
    was_beside_creature: bool,
}

/// The places still to be stepped on. A route is empty at its destination.
#[derive(Clone, Debug, Default)]
pub struct Route(VecDeque<Waypoint>);

impl Route {
    /// Ends beside `goal` if that cannot be stood on.
    pub fn to_place(terrain: &mut Terrain, goal: Point) -> Result<Self, NoRoute> {
        let start = terrain.map().player();
        let reach = u32::from(!terrain.is_walkable(goal));
        if start.distance(goal) > 1 && !neighbours(goal).iter().any(|&at| terrain.is_walkable(at)) {
            return Err(NoRoute::Unreachable);
        }
        let least_cost = |place: Point| {
            let across = place.x.abs_diff(goal.x).saturating_sub(reach);
            let down = place.y.abs_diff(goal.y).saturating_sub(reach);
            u64::from(across.max(down)) * STEP_COST + u64::from(across.min(down)) * DIAGONAL_COST
        };
        let straying = |place| straying_cost(place - start, goal - start);
        Self::search(terrain, least_cost, straying, |_, place| place.distance(goal) <= reach)
    }

    pub fn to_nearest_edge(terrain: &mut Terrain, voids: &HashSet<Point>) -> Result<Self, NoRoute> {
        Self::search(terrain, |_| 0, |_| 0, |terrain, place| is_edge(terrain, voids, place))
    }

    fn search(
        terrain: &mut Terrain,
        least_cost: impl Fn(Point) -> u64,
        extra_cost: impl Fn(Point) -> u64,
        is_end: impl Fn(&mut Terrain, Point) -> bool,
    ) -> Result<Self, NoRoute> {
        let start = terrain.map().player();
        let shared = RefCell::new(terrain);
        let mut searched = 0;
        let steps_from = |&from: &Point| {
            let mut terrain = shared.borrow_mut();
            let mut steps = ArrayVec::<_, 8>::new();
            for to in neighbours(from) {
                if terrain.is_walkable(to) {
                    let slant = u64::from(from.x != to.x && from.y != to.y) * DIAGONAL_COST;
                    let risk = u64::from(terrain.is_beside_creature(to)) * BESIDE_CREATURE_COST;
                    steps.push((to, STEP_COST + slant + risk + extra_cost(to)));
                }
            }
            steps
        };
        let is_over = |&place: &Point| {
            searched += 1;
            searched > MAX_TILES_SEARCHED || is_end(&mut shared.borrow_mut(), place)
        };
        let found = astar(&start, steps_from, |&place| least_cost(place), is_over);
        let (places, _) = found.ok_or(NoRoute::Unreachable)?;
        if searched > MAX_TILES_SEARCHED {
            return Err(NoRoute::TooFar);
        }
        let terrain = shared.into_inner();
        let waypoint =
            |place| Waypoint { place, was_beside_creature: terrain.is_beside_creature(place) };
        Ok(Self(places.into_iter().skip(1).map(waypoint).collect()))
    }

    pub fn destination(&self) -> Option<Point> {
        self.0.back().map(|waypoint| waypoint.place)
    }

    /// Whether there are steps left, and nothing has moved into or beside the next of them.
    pub fn is_clear(&self, terrain: &mut Terrain) -> bool {
        !self.0.is_empty()
            && self.0.iter().take(STEPS_RECHECKED).all(|waypoint| {
                terrain.is_walkable(waypoint.place)
                    && (waypoint.was_beside_creature || !terrain.is_beside_creature(waypoint.place))
            })
    }

    pub fn take_step(&mut self) -> Option<Point> {
        self.0.pop_front().map(|waypoint| waypoint.place)
    }
}

/// Whether standing at `place` may show something new.
pub fn is_edge(terrain: &mut Terrain, voids: &HashSet<Point>, place: Point) -> bool {
    neighbours(place).into_iter().any(|near| !terrain.is_seen(near) && !voids.contains(&near))
}

/// Grows with each quarter tile between `offset` and the straight line along `heading`.
fn straying_cost(offset: Point, heading: Point) -> u64 {
    let product = |a: i32, b: i32| i64::from(a) * i64::from(b);
    let area = product(offset.x, heading.y).abs_diff(product(offset.y, heading.x));
    let length = u64::from(heading.distance(Point::default()).max(1));
    (area.saturating_mul(4) / length).min(MAX_STRAYING_COST)
}
