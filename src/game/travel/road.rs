//! Follows a road, a street or a corridor to where it forks, opens out or ends.
//!
//! A front of tiles spreads along the way, one step at a time. At a fork it falls into parts.

use itertools::Itertools;
use pathfinding::undirected::connected_components::connected_components;
use rustc_hash::FxHashSet;

use super::terrain::{Passability, Terrain};
use super::unseen::Voids;
use crate::protocol::Point;
use crate::text::Text;

/// A wider front has left the way for a room or a square.
const MAX_WIDTH: usize = 6;

/// For this many steps the front still surrounds the start, and the heading chooses among its parts.
const STEPS_TO_SET_OFF: u32 = 3;

/// A branch that ends within this many steps is only a niche.
const NICHE_DEPTH: usize = 2;

#[derive(Clone, Debug)]
enum Surface {
    Road,
    /// A street, by the name of its paving.
    Paving(Text),
    /// A corridor, where walls make the way.
    Any,
}

#[derive(Clone, Debug)]
pub struct Road {
    surface: Surface,
    start: Point,
    heading: Point,
    front: Vec<Point>,
    behind: FxHashSet<Point>,
    steps: u32,
    pub has_ended: bool,
}

impl Road {
    /// `heading` is the player's last step. `None` if no way leads on from here.
    pub fn find(terrain: &mut Terrain, voids: &Voids, heading: Point) -> Option<Self> {
        let start = terrain.map().player();
        let road = terrain.tile(start).is_road.then_some(Surface::Road);
        let surfaces = [road, Some(Surface::Any), terrain.ground(start).map(Surface::Paving)];
        surfaces.into_iter().flatten().find_map(|surface| {
            let (front, behind) = (vec![start], FxHashSet::from_iter([start]));
            let mut road =
                Self { surface, start, heading, front, behind, steps: 0, has_ended: false };
            road.advance(terrain, voids);
            let is_narrow = road.front.len() <= MAX_WIDTH && (road.steps > 0 || !road.has_ended);
            is_narrow.then_some(road)
        })
    }

    /// Moves the front on, as far as the way has been seen.
    pub fn advance(&mut self, terrain: &mut Terrain, voids: &Voids) {
        while !self.has_ended && !self.front.iter().any(|&place| voids.is_edge(terrain, place)) {
            let next = self.beyond(terrain, &self.front, &FxHashSet::default());
            let adjoining =
                |a: &Point| next.iter().copied().filter(|b| a.distance(*b) == 1).collect_vec();
            let parts = connected_components(&next, adjoining).into_iter();
            let parts =
                parts.map(|part| part.into_iter().sorted_by_key(|it| (it.y, it.x)).collect_vec());
            let (mut ways, niches): (Vec<_>, Vec<_>) =
                parts.partition(|part| self.leads_on(terrain, voids, part, &next));
            if ways.is_empty() {
                ways = niches;
                ways.sort_by_key(|part| -self.progress(part));
                ways.truncate(1);
            }
            if self.steps < STEPS_TO_SET_OFF {
                ways.sort_by_key(|part| -self.progress(part));
                ways.truncate(1);
            }
            match ways.into_iter().exactly_one() {
                Ok(way) if way.len() <= MAX_WIDTH || self.steps < STEPS_TO_SET_OFF => {
                    (self.front, self.steps) = (way, self.steps + 1);
                    self.behind.extend(next);
                }
                _ => self.has_ended = true,
            }
        }
    }

    /// The place to walk to: the middle of the front, or an edge of the unseen that holds it up.
    pub fn goal(&self, terrain: &mut Terrain, voids: &Voids) -> Point {
        let spread = |a: &Point| self.front.iter().map(|b| a.distance(*b)).sum::<u32>();
        let rank = |place: Point| {
            let sides = place.neighbours().into_iter().step_by(2);
            let shut_sides = sides.filter(|&side| !self.is_on_way(terrain, side)).count();
            (self.has_ended || !voids.is_edge(terrain, place), spread(&place), shut_sides)
        };
        self.front.iter().copied().map(rank).position_min().map_or(self.start, |it| self.front[it])
    }

    fn is_on_way(&self, terrain: &mut Terrain, place: Point) -> bool {
        let tile = terrain.tile(place);
        tile.passability == Passability::Open
            && match &self.surface {
                Surface::Road => tile.is_road,
                Surface::Paving(name) => terrain.ground(place).as_ref() == Some(name),
                Surface::Any => true,
            }
    }

    fn beyond(
        &self,
        terrain: &mut Terrain,
        front: &[Point],
        passed: &FxHashSet<Point>,
    ) -> Vec<Point> {
        let around = front.iter().flat_map(|place| place.neighbours()).unique();
        let new = around.filter(|place| !self.behind.contains(place) && !passed.contains(place));
        new.filter(|&place| self.is_on_way(terrain, place)).collect()
    }

    fn leads_on(
        &self,
        terrain: &mut Terrain,
        voids: &Voids,
        part: &[Point],
        all: &[Point],
    ) -> bool {
        let (mut front, mut passed) = (part.to_vec(), FxHashSet::from_iter(all.iter().copied()));
        for _ in 0..NICHE_DEPTH {
            let is_door = |terrain: &mut Terrain, place| {
                matches!(terrain.tile(place).passability, Passability::Door | Passability::Gate)
            };
            if front.iter().any(|&place| {
                voids.is_edge(terrain, place)
                    || place.neighbours().into_iter().any(|near| is_door(terrain, near))
            }) {
                return true;
            }
            front = self.beyond(terrain, &front, &passed);
            passed.extend(&front);
        }
        !front.is_empty()
    }

    /// How far a part of the front lies along the heading.
    fn progress(&self, part: &[Point]) -> i32 {
        let along = |it: Point| it.x * self.heading.x + it.y * self.heading.y;
        let total: i32 = part.iter().map(|&place| along(place - self.start)).sum();
        total * 16 / part.len().max(1) as i32
    }
}
