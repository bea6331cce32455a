//! Leaves out the ground that the client says it remembers.
//!
//! The relay never sees that memory, so it adds a checksum of what it has left out. The model sees
//! only [`LEFT_OUT`] in its place, so a wrong memory cannot put the two ends out of step.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::modelled::Screens;
use super::partial::MAX_GROUND;
use super::screen::{Screen, Tile};
use crate::protocol::{Area, Point};
use crate::relay::wire::{Claim, hash};

/// The floor and the two layers of fixed objects. The others change too often to be remembered.
pub type Ground = [u16; 3];

/// Stands for the floor of a square whose ground is left out. No `map2` word has this value.
pub const LEFT_OUT: u16 = u16::MAX;

/// A wrong memory passes for a right one once in a million screens that rely on it.
pub const CHECKSUM_BITS: u32 = 20;

/// Squares this near are always sent, so that a wrong memory never hides what can strike the player.
const NEAR: u32 = 2;

/// Past this, the chunk that was claimed longest ago is dropped.
const MAX_CHUNKS: usize = 64;

pub const CHUNK_SIDE: i32 = 16;

/// A bit for each square of a chunk, the westmost lowest.
pub type Rows = [u16; CHUNK_SIDE as usize];

/// What a screen of version 2 says besides its tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LeftOut {
    pub visit: u8,
    /// Whether the visit begins with this screen.
    pub is_first: bool,
    /// Whether the places far from the player are forgotten after this screen.
    pub forgets: bool,
    /// The spots whose ground is left out for the first time, and which the checksum covers.
    pub spots: Vec<usize>,
    pub checksum: u32,
}

impl Tile {
    pub(super) fn ground(&self) -> Ground {
        [self.layers[0], self.layers[1], self.layers[2]]
    }

    pub(super) fn set_ground(&mut self, ground: Ground) {
        self.layers[..ground.len()].copy_from_slice(&ground);
    }
}

pub fn checksum(grounds: &[Ground]) -> u32 {
    let bytes: Vec<u8> = grounds.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
    let [a, b, c, ..] = hash(&bytes);
    u32::from_le_bytes([a, b, c, 0]) % (1 << CHECKSUM_BITS)
}

pub fn chunk_of(place: Point) -> Point {
    Point::new(place.x.div_euclid(CHUNK_SIDE), place.y.div_euclid(CHUNK_SIDE))
}

pub fn area_of(chunk: Point) -> Area {
    let low = Point::new(chunk.x * CHUNK_SIDE, chunk.y * CHUNK_SIDE);
    Area { low, high: low + Point::new(CHUNK_SIDE - 1, CHUNK_SIDE - 1) }
}

/// The squares that the client has claimed. It keeps a copy, to know what the relay has.
#[derive(Default)]
pub struct Claims(IndexMap<Point, Rows>);

impl Claims {
    pub fn insert(&mut self, chunk: Point, rows: Rows) {
        self.0.shift_remove(&chunk);
        if self.0.len() == MAX_CHUNKS {
            self.0.shift_remove_index(0);
        }
        self.0.insert(chunk, rows);
    }

    pub fn contains(&self, place: Point) -> bool {
        let (x, y) = (place.x.rem_euclid(CHUNK_SIDE), place.y.rem_euclid(CHUNK_SIDE));
        self.0.get(&chunk_of(place)).is_some_and(|rows| rows[y as usize] >> x & 1 == 1)
    }
}

/// The relay's end, for one visit.
#[derive(Default)]
pub struct KnownGround {
    claims: Claims,
    /// The ground that the client is taken to have at each place.
    left_out: FxHashMap<Point, Ground>,
}

impl KnownGround {
    /// Returns whether the client has taken back ground that was left out.
    pub fn handle_claim(&mut self, claim: &Claim) -> bool {
        let (chunk, mut row) = (Point::new(claim.chunk.0.into(), claim.chunk.1.into()), 0);
        let rows = claim.changes.map(|change| {
            row ^= change;
            row
        });
        self.claims.insert(chunk, rows);
        let unclaimed = area_of(chunk).points().filter(|&place| !self.claims.contains(place));
        unclaimed.filter_map(|place| self.left_out.remove(&place)).count() > 0
    }

    /// Takes the known ground out of `screen`, and gives the checksum of what is new among it.
    pub fn leave_out(&mut self, screen: &mut Screen, sent: &Screens) -> u32 {
        if self.left_out.len() > MAX_GROUND {
            self.left_out.retain(|&place, _| sent.floor(place) == LEFT_OUT);
        }
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (spot, tile) in screen.tiles.iter().enumerate().filter(|(_, tile)| tile.has_floor()) {
            let place = screen.place(spot);
            match sent.floor(place) {
                0 if self.claims.contains(place) && place.distance(screen.player) > NEAR => {
                    new.push(spot)
                }
                LEFT_OUT if self.left_out.get(&place) == Some(&tile.ground()) => old.push(spot),
                _ => {}
            }
        }
        let mut grounds: Vec<Ground> = new.iter().map(|&it| screen.tiles[it].ground()).collect();
        // Ground that is all alike costs less than its checksum.
        if grounds.iter().all_equal() {
            (new, grounds) = Default::default();
        }
        self.left_out.extend(new.iter().map(|&spot| screen.place(spot)).zip(grounds.clone()));
        old.into_iter().chain(new).for_each(|it| screen.tiles[it].set_ground([LEFT_OUT, 0, 0]));
        checksum(&grounds)
    }
}
