//! Which part of the map is on the screen.
//!
//! Moving the camera costs far more bytes than a step within its picture. So it rests while the
//! player is inside a dead zone, and recentres only when the player leaves it.

use crate::protocol::{Extent, Point};

/// The tiles that are always in sight beyond the player, if the pane has room for them.
const CLEARANCE: u16 = 6;
const MIN_CLEARANCE: u16 = 4;

/// The rows that must be left below the player when messages or a dialog shorten the pane.
const COVERED_CLEARANCE: i32 = 3;

/// A creature this near is never left outside the pane for the sake of bytes.
const NEARBY: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum CameraMode {
    #[default]
    DeadZone,
    #[value(alias = "centered")]
    Centred,
}

#[derive(Default)]
pub struct Camera {
    mode: CameraMode,
    centre: Point,
    /// The sign of the last jump along each side.
    heading: Point,
    visit: Option<u32>,
    pane: Option<Extent>,
    /// Where the player stood when the pane's height last changed.
    resized_at: Option<Point>,
}

/// How far from the pane's centre the player may go along one side.
pub fn dead_zone(side: u16) -> u16 {
    let half = side.saturating_sub(1) / 2;
    half.saturating_sub((half / 2).clamp(MIN_CLEARANCE, CLEARANCE))
}

/// The camera's offset from the player along one axis.
fn lead(offset: i32, side: u16, heading: &mut i32) -> i32 {
    let zone = i32::from(dead_zone(side));
    // A pane with an even side has one more tile before its centre than after it.
    let spare = i32::from(side.is_multiple_of(2));
    if (-zone - spare..=zone).contains(&offset) {
        return -offset;
    }
    // Looking ahead pays on a journey, and costs a second jump if the player turns back.
    let is_on_a_journey = std::mem::replace(heading, offset.signum()) == offset.signum();
    if is_on_a_journey { offset.signum() * (zone - 1).max(0) } else { 0 }
}

impl Camera {
    pub fn new(mode: CameraMode) -> Self {
        Self { mode, ..Self::default() }
    }

    pub fn forget(&mut self) {
        self.visit = None;
    }

    /// Moves the camera if need be, and returns the map position of the pane's top left tile.
    pub fn follow(
        &mut self,
        player: Point,
        visit: u32,
        pane: Extent,
        creatures: impl Iterator<Item = Point>,
    ) -> Point {
        // A sign shortens the pane for only a step. The top row stays, if the player does not need the room.
        let last_pane = self.pane.replace(pane);
        if let Some(last) = last_pane.filter(|&last| last.width == pane.width && last != pane) {
            self.centre = self.centre + (pane.centre() - last.centre());
            self.resized_at = Some(player);
        }
        self.resized_at.take_if(|place| *place != player);
        let offset = player - self.centre;
        let rows_below = i32::from(pane.height) - 1 - pane.centre().y - offset.y;
        let stays = self.resized_at.is_some() && offset.y > 0 && rows_below >= COVERED_CLEARANCE;
        let lead = Point::new(
            lead(offset.x, pane.width, &mut self.heading.x),
            if stays { -offset.y } else { lead(offset.y, pane.height, &mut self.heading.y) },
        );
        self.centre = player + lead;

        let shows = |centre: Point, place: Point| pane.contains(place - (centre - pane.centre()));
        let mut nearby = creatures.filter(|place| place.distance(player) <= NEARBY);
        let cuts_off = nearby.any(|place| !shows(self.centre, place) && shows(player, place));
        if self.visit.replace(visit) != Some(visit) || cuts_off || self.mode == CameraMode::Centred
        {
            self.centre = player;
        }
        self.centre - pane.centre()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PANE: Extent = Extent::new(25, 18);

    fn tops(camera: &mut Camera, creature: Option<Point>) -> Vec<i32> {
        (0..12).map(|y| camera.follow(Point::new(0, y), 1, PANE, creature.into_iter()).y).collect()
    }

    #[test]
    fn camera_rests_until_the_player_leaves_the_dead_zone_and_looks_ahead_on_a_journey() {
        assert_eq!(
            tops(&mut Camera::default(), None),
            [-9, -9, -9, -9, -9, -4, -4, -4, -4, -4, 4, 4]
        );
    }

    #[test]
    fn player_comes_equally_near_to_the_top_and_the_bottom() {
        for (way, last_row) in [(-1, 4), (1, 13)] {
            let mut camera = Camera::default();
            let mut top = |y| camera.follow(Point::new(0, y), 1, PANE, std::iter::empty()).y;
            let rests = (0..).take_while(|&steps| top(way * steps) == -9).last();
            assert_eq!(rests.map(|steps| 9 + way * steps), Some(last_row));
        }
    }

    #[test]
    fn shortened_pane_keeps_its_top_row_unless_the_player_is_near_the_bottom() {
        let tops = |y| {
            let mut camera = Camera::default();
            let mut top = |y, rows| {
                camera.follow(Point::new(0, y), 1, Extent::new(25, rows), std::iter::empty()).y
            };
            [top(0, 18), top(y, 15), top(y, 15), top(y, 18)]
        };
        assert_eq!([2, 3].map(tops), [[-9; 4], [-9, -4, -4, -4]]);
    }

    #[test]
    fn centred_camera_follows_every_step() {
        assert_eq!(tops(&mut Camera::new(CameraMode::Centred), None), Vec::from_iter(-9..3));
    }

    #[test]
    fn nearby_creature_is_never_cut_off() {
        for creature in [Point::new(0, 9), Point::new(3, -3)] {
            for (y, top) in (0..).zip(tops(&mut Camera::default(), Some(creature))) {
                assert!(
                    creature.distance(Point::new(0, y)) > NEARBY
                        || (top..top + 18).contains(&creature.y),
                    "{creature:?} from {y}"
                );
            }
        }
    }

    #[test]
    fn new_map_is_centred() {
        let mut camera = Camera::default();
        tops(&mut camera, None);
        assert_eq!(
            camera.follow(Point::new(0, 5), 2, PANE, std::iter::empty()),
            Point::new(-12, -4)
        );
    }
}
