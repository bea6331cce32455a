//! A screen as its difference from the last one.
//!
//! Most of a step's changes are cells that go out of sight or come back, and most new cells look
//! like old ones. So both ends keep the ground and a palette of tiles, and send only the rest.

use rustc_hash::FxHashMap;

use super::locations::{self, Update};
use super::screen::{Screen, Tile, wrapped};
use super::varint::{long, put_signed, signed};
use super::{LinkError, Result, objects};
use crate::protocol::{Point, Reader};

const PALETTE_SLOTS: usize = 256;

/// With more places than this, those beyond [`KEPT_RADIUS`] are forgotten.
pub const MAX_GROUND: usize = 14_000;
pub const KEPT_RADIUS: u32 = 48;

// The first byte holds the step, as one of nine or as `LONG_STEP`, and these flags.
const STEP_MASK: u8 = 0x0f;
const LONG_STEP: u8 = 9;
const HAS_OBJECTS: u8 = 0x10;
const HAS_LABELS: u8 = 0x20;

/// What both ends know of the screens since the last full one.
pub struct History {
    pub screen: Screen,
    /// The last tile with a floor at each place.
    ground: FxHashMap<Point, Tile>,
    palette: Vec<Tile>,
    next_slot: usize,
}

impl History {
    pub fn new(screen: Screen) -> Self {
        let ground = FxHashMap::default();
        let mut history = Self { screen, ground, palette: Vec::new(), next_slot: 0 };
        history.learn(0..history.screen.tiles.len());
        history
    }

    /// `new` must have the same view as the last screen.
    pub fn write(&mut self, new: Screen, out: &mut Vec<u8>) {
        let step = wrapped(new.player - self.screen.player);
        self.scroll(step);
        let order = self.scan_order(step);
        let updates: Vec<Update> =
            order.iter().map(|&spot| self.update(spot, new.tiles[spot])).collect();
        let literals = self.settle(&order, &updates).expect("the slots come from the palette");
        let differs = |&at: &usize| self.screen.tiles[at].layers[1..] != new.tiles[at].layers[1..];
        let has_objects = literals.iter().any(differs);
        let has_labels = new.labels != self.screen.labels;

        let flags = u8::from(has_objects) * HAS_OBJECTS + u8::from(has_labels) * HAS_LABELS;
        if step.distance(Point::default()) <= 1 {
            out.push(flags | (step.x + 1 + 3 * (step.y + 1)) as u8);
        } else {
            out.push(flags | LONG_STEP);
            put_signed(out, step.x);
            put_signed(out, step.y);
        }
        locations::write(&updates, out);
        out.extend(literals.iter().flat_map(|&spot| new.tiles[spot].terrain().to_le_bytes()));
        if has_objects {
            objects::write(&self.screen.tiles, &new.tiles, out);
        }
        if has_labels {
            new.write_labels(out);
        }
        self.screen = new;
        self.learn(literals);
    }

    pub fn read(&mut self, body: &mut Reader) -> Result<()> {
        let first = body.u8()?;
        let step = match first & STEP_MASK {
            step @ ..LONG_STEP => Point::new(i32::from(step % 3) - 1, i32::from(step / 3) - 1),
            LONG_STEP => Point::new(signed(body)?, signed(body)?),
            _ => return Err(LinkError::Garbled),
        };
        self.scroll(step);
        let order = self.scan_order(step);
        let literals = self.settle(&order, &locations::read(body, order.len())?)?;
        for &spot in &literals {
            self.screen.tiles[spot].set_terrain(long(body)?);
        }
        if first & HAS_OBJECTS != 0 {
            objects::read(body, &mut self.screen.tiles)?;
        }
        if first & HAS_LABELS != 0 {
            self.screen.read_labels(body)?;
        }
        self.learn(literals);
        Ok(())
    }

    /// Heads in the margin move along, because the server sends them again after each scroll.
    fn scroll(&mut self, step: Point) {
        let old = &self.screen;
        let moved = |spot| {
            let from = old.spot(old.offset(spot) + step)?;
            (old.in_view(spot) || !old.in_view(from)).then(|| old.tiles[from])
        };
        self.screen.tiles =
            (0..old.tiles.len()).map(|spot| moved(spot).unwrap_or_default()).collect();
        self.screen.player = wrapped(self.screen.player + step);
    }

    /// The view before its margin, along the edge that the step uncovers.
    fn scan_order(&self, step: Point) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.screen.tiles.len()).collect();
        let by_rows = step.x == 0;
        order.sort_by_cached_key(|&spot| {
            (!self.screen.in_view(spot), by_rows.then(|| self.screen.offset(spot).y))
        });
        order
    }

    fn update(&self, spot: usize, new: Tile) -> Update {
        if new == self.screen.tiles[spot] {
            Update::Kept
        } else if new == self.flipped(spot) {
            Update::Flipped
        } else {
            let slot = self.palette.iter().position(|&known| known == new);
            slot.map_or(Update::Literal, |slot| Update::Known(slot as u8))
        }
    }

    fn flipped(&self, spot: usize) -> Tile {
        let may_return = self.screen.in_view(spot) && !self.screen.tiles[spot].has_floor();
        let ground = self.ground.get(&self.screen.place(spot)).filter(|_| may_return);
        ground.copied().unwrap_or_default()
    }

    /// Changes the tiles that need no literal, and returns the spots of the others.
    fn settle(&mut self, order: &[usize], updates: &[Update]) -> Result<Vec<usize>> {
        let mut literals = Vec::new();
        for (&spot, &update) in order.iter().zip(updates) {
            match update {
                Update::Kept => {}
                Update::Flipped => self.screen.tiles[spot] = self.flipped(spot),
                Update::Known(slot) => {
                    let known = self.palette.get(usize::from(slot));
                    self.screen.tiles[spot] = *known.ok_or(LinkError::Garbled)?;
                }
                Update::Literal => literals.push(spot),
            }
        }
        Ok(literals)
    }

    fn learn(&mut self, literals: impl IntoIterator<Item = usize>) {
        let screen = &self.screen;
        for tile in literals.into_iter().map(|spot| screen.tiles[spot]) {
            if !self.palette.contains(&tile) {
                match self.palette.get_mut(self.next_slot) {
                    Some(oldest) => *oldest = tile,
                    None => self.palette.push(tile),
                }
                self.next_slot = (self.next_slot + 1) % PALETTE_SLOTS;
            }
        }
        for (spot, tile) in screen.tiles.iter().enumerate() {
            if tile.has_floor() && screen.in_view(spot) {
                self.ground.insert(screen.place(spot), *tile);
            }
        }
        if self.ground.len() > MAX_GROUND {
            self.ground.retain(|place, _| place.distance(screen.player) <= KEPT_RADIUS);
        }
    }
}
