//! The client's end of [known ground](super::known): it claims what it remembers ahead of the
//! player, fills in what the relay leaves out, and takes back a claim that proves wrong.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::face_rows::{has_other_frames, is_item};
use super::known::{CHUNK_SIDE, Claims, Ground, LEFT_OUT, Rows, area_of, checksum, chunk_of};
use super::partial::KEPT_RADIUS;
use super::screen::{Screen, Tile, wrapped};
use crate::protocol::map::Sprite;
use crate::protocol::{Area, Point};
use crate::relay::wire::Claim;
use crate::world::World;

/// How far beyond the view squares are claimed: a second and a half of walking.
const LOOKAHEAD: i32 = 12;
const STEPS_BETWEEN_LOOKS: i32 = 4;

/// The uplink is narrow too, so a chunk is claimed only for the sake of this many squares.
const MIN_SQUARES_TO_CLAIM: usize = 24;
const MAX_CLAIMS_A_SCREEN: usize = 2;

/// A wrong checksum adds to the doubt, and each screen takes one off. Three in a row end the claims
/// for a while, as on a map that was edited.
const DOUBT_OF_A_MISS: u32 = 100;
const MAX_DOUBT: u32 = 250;

#[derive(Default)]
pub struct Recall {
    claims: Claims,
    /// The ground that the relay has sent or left out. `None` while it is being asked for.
    grounds: FxHashMap<Point, Option<Ground>>,
    doubt: u32,
    /// How things stood when there was last nothing to claim. Looking is too slow for every screen.
    settled: Option<(Point, Area, bool)>,
}

/// The map memory, in a screen's places and in this connection's faces.
struct Memory<'a> {
    world: &'a World,
    /// From a screen's places to the map's.
    shift: Point,
    words: FxHashMap<Sprite, Option<u16>>,
    lasts: FxHashMap<Sprite, bool>,
}

impl Memory<'_> {
    fn sprites(&self, place: Point) -> Option<[Option<Sprite>; 3]> {
        let cell = self.world.map.remembered(place + self.shift)?;
        cell.layers.first_chunk().copied().filter(|layers| cell.seen && layers[0].is_some())
    }

    fn ground(&mut self, place: Point) -> Option<Ground> {
        let [floor, lower, upper] = self.sprites(place)?.map(|sprite| {
            let Some(sprite) = sprite else { return Some(0) };
            let word = || self.world.faces.announced(sprite).map(|it| Sprite::to_word(Some(it)));
            *self.words.entry(sprite).or_insert_with(word)
        });
        Some([floor?, lower?, upper?])
    }

    /// A reset brings other items, even on shelves. A face with other frames, such as a gate's, may
    /// have changed too, unless it is the client that animates it.
    fn is_reliable(&mut self, place: Point) -> bool {
        let faces = &self.world.faces;
        let lasts = |sprite| {
            let is_animated = || matches!(faces.announced(sprite), Some(Sprite::Animation(_)));
            let name = faces.of_sprite(sprite).map(|face| &face.name);
            name.is_some_and(|name| !is_item(name) && (!has_other_frames(name) || is_animated()))
        };
        self.sprites(place).is_some_and(|sprites| {
            let mut sprites = sprites.into_iter().flatten();
            sprites.all(|sprite| *self.lasts.entry(sprite).or_insert_with(|| lasts(sprite)))
        })
    }
}

impl Recall {
    /// Fills in the ground that `screen` leaves out, and gives the claims to send. A square whose
    /// ground is in doubt is put out of sight until the relay has sent it.
    pub fn complete(&mut self, screen: &mut Screen, world: &World) -> Vec<Claim> {
        let Some(left_out) = screen.left_out.take() else { return Vec::new() };
        if left_out.is_first {
            *self = Self::default();
        }
        let player = world.map.player() + wrapped(screen.player - world.map.player());
        let (words, lasts) = Default::default();
        let mut memory = Memory { world, shift: player - screen.player, words, lasts };

        let places = left_out.spots.iter().map(|&spot| screen.place(spot)).collect_vec();
        let grounds: Option<Vec<Ground>> = places.iter().map(|&it| memory.ground(it)).collect();
        self.doubt = self.doubt.saturating_sub(1);
        match grounds.filter(|it| checksum(it) == left_out.checksum) {
            _ if places.is_empty() => {}
            Some(all) => {
                log::debug!("relay: {} squares taken from memory", places.len());
                self.grounds.extend(places.into_iter().zip(all.into_iter().map(Some)));
            }
            None => {
                log::debug!("relay: {} squares asked for, as memory is stale", places.len());
                places.iter().for_each(|place| _ = self.grounds.remove(place));
                self.doubt = self.doubt.min(MAX_DOUBT) + DOUBT_OF_A_MISS;
            }
        }
        let mut chunks = self.fill_in(screen);
        let roughly = Point::new(player.x / STEPS_BETWEEN_LOOKS, player.y / STEPS_BETWEEN_LOOKS);
        let state = Some((roughly, world.map.remembered_bounds(), self.doubt > MAX_DOUBT));
        // A classic map's lowest layers hold whatever is there, creatures too.
        if chunks.is_empty() && self.settled != state && !world.faces.has_classic_layers() {
            chunks = self.chunks_to_claim(screen, &mut memory);
            self.settled = state.filter(|_| chunks.len() < MAX_CLAIMS_A_SCREEN);
        }
        let claims = chunks.into_iter().map(|it| self.claim(left_out.visit, it, &mut memory));
        let claims = claims.collect();
        if left_out.forgets {
            self.grounds.retain(|place, _| place.distance(screen.player) <= KEPT_RADIUS);
        }
        claims
    }

    /// Gives the chunks in which ground must be asked for.
    fn fill_in(&mut self, screen: &mut Screen) -> Vec<Point> {
        let mut lacking = Vec::new();
        for spot in 0..screen.tiles.len() {
            let (place, tile) = (screen.place(spot), &mut screen.tiles[spot]);
            if tile.layers[0] == LEFT_OUT {
                let ground = self.grounds.entry(place).or_insert_with(|| {
                    lacking.push(chunk_of(place));
                    None
                });
                match *ground {
                    Some(ground) => tile.set_ground(ground),
                    None => *tile = Tile::default(),
                }
            } else if tile.has_floor() {
                self.grounds.insert(place, Some(tile.ground()));
            }
        }
        lacking.into_iter().unique().collect()
    }

    fn has(&self, place: Point, memory: &mut Memory) -> bool {
        match self.grounds.get(&place) {
            Some(ground) => ground.is_some(),
            None => self.doubt <= MAX_DOUBT && memory.is_reliable(place),
        }
    }

    /// The nearest chunks of which the relay has much to learn.
    fn chunks_to_claim(&self, screen: &Screen, memory: &mut Memory) -> Vec<Point> {
        let reach = i32::from(screen.view.width.max(screen.view.height) / 2) + LOOKAHEAD;
        let Area { low, high } = Area::from(screen.player).grown(reach);
        let chunks = Area { low: chunk_of(low), high: chunk_of(high) }.points();
        let nearest_first = chunks.sorted_by_key(|&chunk| area_of(chunk).distance(screen.player));
        let is_news = |&chunk: &Point| {
            let unsent = area_of(chunk).points().filter(|place| !self.grounds.contains_key(place));
            let news = unsent.filter(|&it| self.has(it, memory) != self.claims.contains(it));
            news.count() >= MIN_SQUARES_TO_CLAIM
        };
        nearest_first.filter(is_news).take(MAX_CLAIMS_A_SCREEN).collect()
    }

    fn claim(&mut self, visit: u8, chunk: Point, memory: &mut Memory) -> Claim {
        let corner = area_of(chunk).low;
        let rows: Rows = std::array::from_fn(|y| {
            let has = |&x: &i32| self.has(corner + Point::new(x, y as i32), memory);
            (0..CHUNK_SIDE).filter(has).map(|x| 1 << x).sum()
        });
        self.claims.insert(chunk, rows);
        let changes = std::array::from_fn(|y| rows[y] ^ y.checked_sub(1).map_or(0, |y| rows[y]));
        Claim { visit, chunk: (chunk.x as i16, chunk.y as i16), changes }
    }
}
