//! The cells of one map that the player has seen, kept in square chunks.

use rustc_hash::FxHashMap;

use crate::protocol::map::{LAYERS, Sprite};
use crate::protocol::{Extent, Point};

const SIDE: i32 = 16;
const CHUNK: Extent = Extent::new(SIDE as u16, SIDE as u16);

/// 131,072 tiles in about 5 MB. Beyond that, the farthest chunk is forgotten.
const MAX_CHUNKS: usize = 512;

/// A cell as it last looked. Creatures are kept too, because doors share their layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remembered {
    pub layers: [Option<Sprite>; LAYERS],
    /// False if all that is known is the head of a large face that was seen elsewhere.
    pub seen: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    chunks: FxHashMap<Point, Vec<Remembered>>,
}

fn locate(place: Point) -> (Point, usize) {
    let chunk = Point::new(place.x.div_euclid(SIDE), place.y.div_euclid(SIDE));
    let index = place.y.rem_euclid(SIDE) * SIDE + place.x.rem_euclid(SIDE);
    (chunk, index as usize)
}

impl Memory {
    pub fn is_full(&self) -> bool {
        self.chunks.len() >= MAX_CHUNKS
    }

    pub fn get(&self, place: Point) -> Option<&Remembered> {
        let (chunk, index) = locate(place);
        self.chunks.get(&chunk).map(|cells| &cells[index])
    }

    /// The top left and bottom right corners of all that has been seen.
    pub fn bounds(&self) -> Option<(Point, Point)> {
        let places = self.chunks.iter().flat_map(|(chunk, cells)| {
            let corner = Point::new(chunk.x * SIDE, chunk.y * SIDE);
            let seen = CHUNK.points().zip(cells).filter(|(_, cell)| cell.seen);
            seen.map(move |(offset, _)| corner + offset)
        });
        places.map(|place| (place, place)).reduce(|(low, high), (place, _)| {
            let low = Point::new(low.x.min(place.x), low.y.min(place.y));
            (low, Point::new(high.x.max(place.x), high.y.max(place.y)))
        })
    }

    pub fn entry(&mut self, place: Point) -> &mut Remembered {
        let (chunk, index) = locate(place);
        if self.is_full() && !self.chunks.contains_key(&chunk) {
            let chunks = self.chunks.keys().copied();
            if let Some(farthest) =
                chunks.max_by_key(|other| (other.distance(chunk), other.x, other.y))
            {
                self.chunks.remove(&farthest);
            }
        }
        let blank = || vec![Remembered::default(); CHUNK.area()];
        &mut self.chunks.entry(chunk).or_insert_with(blank)[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_journey_forgets_its_start_and_keeps_its_end() {
        let mut memory = Memory::default();
        for x in (-20_000..0).rev() {
            memory.entry(Point::new(x, -3)).seen = true;
        }
        assert_eq!(memory.chunks.len(), MAX_CHUNKS);
        assert_eq!(memory.get(Point::new(-1, -3)), None);
        assert!(memory.get(Point::new(-19_000, -3)).unwrap().seen);
    }
}
