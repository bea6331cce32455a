//! Which part of the map is on the screen.
//!
//! Scrolling redraws the whole map, and a step within it only a few cells. So the camera rests
//! while the player is inside a dead zone, and recentres when the player leaves it.

use crate::geometry::{Extent, Point};

/// The tiles that are always in sight beyond the player, if the pane has room for them.
const CLEARANCE: u16 = 7;
const SMALLEST_DEAD_ZONE: u16 = 2;

#[derive(Default)]
pub struct Camera {
    centre: Point,
    visit: Option<u32>,
}

/// How far from the pane's centre the player may go along one side.
pub fn dead_zone(side: u16) -> u16 {
    let half = side.saturating_sub(1) / 2;
    half.saturating_sub(CLEARANCE).max(SMALLEST_DEAD_ZONE.min(half / 3))
}

impl Camera {
    /// The place of the pane's top left tile.
    pub fn follow(&mut self, player: Point, visit: u32, pane: Extent) -> Point {
        let offset = player - self.centre;
        let outside = offset.x.unsigned_abs() > dead_zone(pane.width).into()
            || offset.y.unsigned_abs() > dead_zone(pane.height).into();
        if self.visit.replace(visit) != Some(visit) || outside {
            self.centre = player;
        }
        self.centre - pane.centre()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn camera_rests_until_the_player_leaves_the_dead_zone() {
        let mut camera = Camera::default();
        let lefts: Vec<i32> =
            (0..8).map(|x| camera.follow(Point::new(x, 0), 1, Extent::new(25, 18)).x).collect();
        assert_eq!(lefts, [-12, -12, -12, -12, -12, -12, -6, -6]);
    }

    #[test]
    fn new_map_is_centred() {
        let (mut camera, pane) = (Camera::default(), Extent::new(25, 25));
        camera.follow(Point::new(3, 3), 1, pane);
        assert_eq!(camera.follow(Point::new(0, 0), 2, pane), Point::new(-12, -12));
    }
}
