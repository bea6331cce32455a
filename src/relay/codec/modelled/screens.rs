//! A screen, as the changes since the last. The relay and the client run the same code.

use rustc_hash::FxHashMap;

use super::bytes::Bytes;
use super::faces::Faces;
use super::grid::{Grid, Square};
use super::model::{Model, Question, context, joined};
use super::sight;
use crate::protocol::handshake::MAX_VIEW_SIDE;
use crate::protocol::{Extent, Point};
use crate::relay::codec::known::{CHECKSUM_BITS, LEFT_OUT, LeftOut};
use crate::relay::codec::partial::{KEPT_RADIUS, MAX_GROUND};
use crate::relay::codec::screen::{Screen, wrapped};
use crate::relay::codec::{LinkError, Result};

/// A step of this length or more is given as a plain number.
const LONG_STEP: u32 = 8;

pub struct Screens {
    pub last: Screen,
    pub faces: Faces,
    /// Counts the screens that began afresh.
    pub visit: u8,
    squares: FxHashMap<Point, Square>,
    outwards: Vec<usize>,
    /// A hash of the last step that went anywhere.
    step: u32,
}

impl Default for Screens {
    fn default() -> Self {
        let last = Screen::empty(Extent::new(0, 0), Point::default());
        let (faces, squares, outwards) = Default::default();
        Self { last, faces, visit: 0, squares, outwards, step: 0 }
    }
}

impl Screens {
    /// The floor that was last sent for `place`, or 0.
    pub fn floor(&self, place: Point) -> u16 {
        self.squares.get(&place).map_or(0, |square| square.layers[0])
    }

    /// Makes `wanted` the last screen. When reading it is `None`, and the other end's is taken.
    pub fn code(
        &mut self,
        model: &mut Model,
        bytes: &mut Bytes,
        wanted: Option<(&Screen, &LeftOut)>,
    ) -> Result<LeftOut> {
        let (wanted, left_out) = wanted.unzip();
        let is_first = left_out.is_some_and(|it| it.is_first);
        let is_first = model.bit(Question::IsFirst, &[0], is_first);
        if is_first {
            self.begin_visit(model, wanted.map_or(Extent::ONE, |it| it.view))?;
        } else if self.last.view.area() == 0 {
            return Err(LinkError::Garbled);
        }
        let step = wanted.map(|it| wrapped(it.player - self.last.player)).unwrap_or_default();
        let step = self.code_step(model, bytes, step);
        let is_all_lit = |screen: &Screen| screen.tiles.iter().all(|tile| tile.darkness == 0);
        let was_all_lit = is_all_lit(&self.last).into();
        let is_all_lit =
            model.bit(Question::IsAllLit, &[was_all_lit], wanted.is_some_and(is_all_lit));
        let screen = Screen::empty(self.last.view, self.last.player + step);
        let spots = 0..screen.tiles.len();
        let square = |spot| self.squares.get(&screen.place(spot)).copied().unwrap_or_default();
        let mut grid = Grid {
            squares: spots.clone().map(square).collect(),
            is_all_lit,
            is_done: vec![false; spots.len()],
            last: &self.last,
            faces: &mut self.faces,
            heading: self.step,
            screen,
            step,
            wanted,
            model,
        };
        grid.code_tiles(&self.outwards)?;
        grid.code_labels(bytes)?;
        let Grid { screen, squares, .. } = grid;

        let is_new = |&spot: &usize| {
            screen.tiles[spot].layers[0] == LEFT_OUT && self.floor(screen.place(spot)) == 0
        };
        let spots: Vec<usize> = spots.filter(is_new).collect();
        let length = if spots.is_empty() { 0 } else { CHECKSUM_BITS };
        let checksum = model.random_bits(length, left_out.map_or(0, |it| it.checksum));
        let known = squares.into_iter().enumerate().filter(|(_, it)| *it != Square::default());
        self.squares.extend(known.map(|(spot, square)| (screen.place(spot), square)));
        let forgets = self.squares.len() > MAX_GROUND;
        if forgets {
            self.squares.retain(|place, _| place.distance(screen.player) <= KEPT_RADIUS);
        }
        self.last = screen;
        self.faces.handle_end_of_screen();
        Ok(LeftOut { visit: self.visit, is_first, forgets, spots, checksum })
    }

    fn begin_visit(&mut self, model: &mut Model, view: Extent) -> Result<()> {
        let sides = [view.width, view.height];
        let sides = sides.map(|side| model.bits(Question::Side, [0], 6, side.into()) as u16);
        if !sides.iter().all(|side| (1..=MAX_VIEW_SIDE).contains(side)) {
            return Err(LinkError::Garbled);
        }
        self.last = Screen::empty(Extent::new(sides[0], sides[1]), Point::default());
        self.outwards = sight::outwards(&self.last);
        self.squares.clear();
        self.visit = self.visit.wrapping_add(1);
        Ok(())
    }

    /// A step is mostly in the direction of the last, and several long if screens were skipped.
    fn code_step(&mut self, model: &mut Model, bytes: &Bytes, step: Point) -> Point {
        let [last, last_two] = bytes.latest();
        if !model.bit(Question::HasMoved, &[0, last, last_two], step != Point::default()) {
            return Point::default();
        }
        let mut so_far = 1;
        let [x, y] = [step.x, step.y].map(|wanted| {
            let mut flag = |model: &mut Model, bit| {
                let contexts = [so_far, context([so_far, self.step])];
                let bit = model.bit(Question::Step, &contexts, bit);
                so_far = joined(so_far, bit.into());
                bit
            };
            let distance = wanted.unsigned_abs();
            let short = (0..LONG_STEP).find(|&length| flag(model, length == distance));
            let distance = short.unwrap_or_else(|| model.random_bits(16, distance)) as i32;
            if distance != 0 && flag(model, wanted < 0) { -distance } else { distance }
        });
        self.step = so_far;
        Point::new(x, y)
    }
}
