//! When tiles that have left the player's sight are greyed.
//!
//! In a town, sight changes at some sixty tiles a step, and many are back in sight soon after.
//! So while the player moves they keep their colour for a while. Whatever stood on them still
//! vanishes at once.

use std::time::{Duration, Instant};

use crate::protocol::{Extent, Point};
use crate::ui::glyphs::Glyph;

/// After standing still for this long, the player sees everything as it is.
const IDLE_DELAY: Duration = Duration::from_secs(1);
const STEPS_UNTIL_FADED: u32 = 12;

#[derive(Default)]
pub struct Fading {
    low_bandwidth: bool,
    place: Point,
    rests_at: Option<Instant>,
    steps: u32,
    /// For the places on the screen, how each last looked in sight, and at which step.
    seen: Vec<Option<(Point, Glyph, u32)>>,
}

impl Fading {
    pub fn new(low_bandwidth: bool) -> Self {
        Self { low_bandwidth, ..Self::default() }
    }

    pub fn forget(&mut self) {
        self.seen.clear();
    }

    /// Returns whether the player has just come to rest, which calls for a frame.
    pub fn advance(&mut self, player: Point, now: Instant) -> bool {
        if std::mem::replace(&mut self.place, player) != player {
            self.rests_at = Some(now + IDLE_DELAY);
            self.steps = self.steps.wrapping_add(1);
        }
        self.rests_at.take_if(|at| *at <= now).is_some()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.rests_at
    }

    /// Whether the terminal may keep any tile as it is that has only faded, or stopped being faded.
    pub fn can_wait(&self) -> bool {
        self.low_bandwidth && self.rests_at.is_some()
    }

    /// What to draw for `glyph`, in a pane of this size. `faded` has the style of remembered tiles.
    pub fn glyph(&mut self, place: Point, glyph: Glyph, faded: Glyph, pane: Extent) -> Glyph {
        if self.low_bandwidth { glyph } else { self.delay(place, glyph, faded, pane) }
    }

    /// How the tile last looked in sight, if that was only a few steps ago, and else `glyph`.
    pub fn delay(&mut self, place: Point, glyph: Glyph, faded: Glyph, pane: Extent) -> Glyph {
        if glyph == Glyph::BLANK {
            return glyph;
        }
        self.seen.resize(pane.area(), None);
        // By wrapping round, a place keeps its slot when the camera moves.
        let wrap = |along: i32, side: u16| along.rem_euclid(side.max(1).into());
        let slot = pane.index(Point::new(wrap(place.x, pane.width), wrap(place.y, pane.height)));
        let Some(seen) = slot.and_then(|slot| self.seen.get_mut(slot)) else { return glyph };
        if (Glyph { chars: glyph.chars, ..faded }) != glyph {
            *seen = Some((place, glyph, self.steps));
            return glyph;
        }
        *seen = seen.filter(|&(at, lit, step)| {
            let is_recent = self.steps.wrapping_sub(step) < STEPS_UNTIL_FADED;
            self.rests_at.is_some() && is_recent && (at, lit.chars) == (place, glyph.chars)
        });
        seen.map_or(glyph, |(_, lit, _)| lit)
    }
}

#[cfg(test)]
mod tests {
    use ratatui::style::Color;

    use super::*;

    const GRASS: Glyph = Glyph { chars: ['.', ' '], colour: Color::Green, ..Glyph::BLANK };
    const MOTH: Glyph = Glyph { chars: ['m', 'o'], colour: Color::Green, ..Glyph::BLANK };
    const FADED: Glyph = Glyph { chars: ['.', ' '], colour: Color::DarkGray, ..Glyph::BLANK };

    fn shown(fading: &mut Fading, glyph: Glyph) -> Glyph {
        fading.glyph(Point::new(-3, 40), glyph, FADED, Extent::new(9, 9))
    }

    #[test]
    fn tile_fades_after_some_steps_out_of_sight() {
        let (mut fading, now) = (Fading::default(), Instant::now());
        shown(&mut fading, GRASS);
        let fades_at = (1..).find(|&x| {
            fading.advance(Point::new(x, 0), now);
            shown(&mut fading, FADED) == FADED
        });
        assert_eq!(fades_at, Some(12));
        assert_eq!(shown(&mut fading, GRASS), GRASS);
    }

    #[test]
    fn tile_fades_at_rest_and_stays_faded() {
        let (mut fading, now) = (Fading::default(), Instant::now());
        shown(&mut fading, GRASS);
        fading.advance(Point::new(1, 0), now);
        assert!(fading.advance(Point::new(1, 0), now + IDLE_DELAY));
        assert_eq!((shown(&mut fading, FADED), fading.poll_timeout()), (FADED, None));
        fading.advance(Point::new(2, 0), now + IDLE_DELAY);
        assert_eq!(shown(&mut fading, FADED), FADED);
    }

    #[test]
    fn creature_vanishes_at_once() {
        let mut fading = Fading::default();
        shown(&mut fading, MOTH);
        fading.advance(Point::new(1, 0), Instant::now());
        assert_eq!(shown(&mut fading, FADED), FADED);
    }
}
