//! Tells the unseen tiles that could still be seen from those where there is nothing to see.
//!
//! The server sends nothing for a tile beyond the map's border, just as for a hidden one.

use rustc_hash::FxHashSet;

use super::terrain::Terrain;
use crate::protocol::{Direction, Point};
use crate::world::map::FULL_LIGHT;

#[derive(Clone, Debug, Default)]
pub struct Voids {
    /// Places that stayed unseen when they should have shown.
    sure: FxHashSet<Point>,
    /// Places that seem to lie beyond the border, for as long as nothing as far out has been seen.
    /// Exits that cannot be seen often line a border, so it is not walked to for a better look.
    beyond_border: FxHashSet<Point>,
}

impl Voids {
    /// Call at each place that the player stands on.
    pub fn survey(&mut self, terrain: &mut Terrain) {
        let map = terrain.map();
        for place in map.view().points().map(|offset| map.view_origin() + offset) {
            if !map.is_seen(place)
                && !self.sure.contains(&place)
                && is_in_clear_view(terrain, place)
            {
                self.sure.insert(place);
            }
        }
        // A slanting gap between two walls can be walked through, but not seen through.
        for step in Direction::ALL.map(Direction::offset).into_iter().step_by(2) {
            let (near, far) = (map.player() + step, map.player() + step + step);
            let is_lit = map.cell(near).is_some_and(|it| it.in_sight && it.light == FULL_LIGHT);
            if is_lit && !terrain.tile(near).may_block_sight && !map.is_seen(far) {
                self.beyond_border.extend(far.neighbours().into_iter().chain([far]));
            }
        }
    }

    pub fn hides_something(&self, terrain: &mut Terrain, place: Point) -> bool {
        let (tile, bounds) = (terrain.tile(place), terrain.map().remembered_bounds());
        let is_beyond_border = !bounds.contains(place) && self.beyond_border.contains(&place);
        !tile.is_seen && !tile.is_built_on && !self.sure.contains(&place) && !is_beyond_border
    }

    /// Whether standing at `place` may show something new.
    pub fn is_edge(&self, terrain: &mut Terrain, place: Point) -> bool {
        place.neighbours().into_iter().any(|near| self.hides_something(terrain, near))
    }
}

/// Whether nothing hides `place`, so that going nearer would not help.
fn is_in_clear_view(terrain: &mut Terrain, place: Point) -> bool {
    let map = terrain.map();
    let offset = place - map.player();
    let steps = offset.x.abs().max(offset.y.abs());
    let mut has_left_the_ground = false;
    let is_lit = |near| map.cell(near).is_none_or(|cell| cell.light == FULL_LIGHT);
    (1..steps).all(|step| {
        let along = |length: i32| (2 * length * step + steps).div_euclid(2 * steps);
        let between = map.player() + Point::new(along(offset.x), along(offset.y));
        let cell = map.cell(between).filter(|cell| cell.in_sight);
        // A slanting line meets a border a few tiles before its end.
        has_left_the_ground |= cell.is_none();
        let mut around = between.neighbours().into_iter().chain([between]);
        cell.is_none_or(|cell| cell.light == FULL_LIGHT && !has_left_the_ground)
            && around.all(|near| !terrain.tile(near).may_block_sight)
    }) && (steps <= 1 || place.neighbours().into_iter().all(is_lit))
}
