//! What the player knows of the map that they are on: its cells, in square chunks, and its marks.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::marks::Marks;
use crate::protocol::map::{LAYERS, Sprite};
use crate::protocol::{Area, Extent, Point};

const SIDE: i32 = 16;
const CHUNK: Extent = Extent::new(SIDE as u16, SIDE as u16);

/// 524,288 tiles in 1 MB. Beyond that, the farthest chunk is dropped.
const MAX_CHUNKS: usize = 2048;

/// How many different cells there may be before the unused ones are dropped.
const MAX_DISTINCT_CELLS: usize = 1 << 14;

/// A cell as it last looked. Creatures are kept too, because doors share their layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Remembered {
    pub layers: [Option<Sprite>; LAYERS],
    /// False if all that is known is the head of a large face that was seen elsewhere.
    pub seen: bool,
    /// Whether it comes from an earlier visit.
    pub is_recalled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Indices into `cells`, since most tiles look like many others.
    chunks: FxHashMap<Point, Vec<u16>>,
    cells: IndexSet<Remembered, FxBuildHasher>,
    bounds: Option<Area>,
    pub marks: Marks,
    /// Whether the server has been asked which map this is, and has answered.
    pub is_identified: bool,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            chunks: FxHashMap::default(),
            cells: IndexSet::from_iter([Remembered::default()]),
            bounds: None,
            marks: Marks::default(),
            is_identified: false,
        }
    }
}

fn locate(place: Point) -> (Point, usize) {
    let chunk = Point::new(place.x.div_euclid(SIDE), place.y.div_euclid(SIDE));
    let index = place.y.rem_euclid(SIDE) * SIDE + place.x.rem_euclid(SIDE);
    (chunk, index as usize)
}

impl Memory {
    pub fn get(&self, place: Point) -> Option<&Remembered> {
        let (chunk, index) = locate(place);
        self.cells.get_index(self.chunks.get(&chunk)?[index].into())
    }

    /// The smallest area around all that has been seen.
    pub fn bounds(&self) -> Option<Area> {
        self.bounds
    }

    pub fn iter(&self) -> impl Iterator<Item = (Point, Remembered)> {
        self.chunks.iter().flat_map(move |(chunk, indices)| {
            let corner = Point::new(chunk.x * SIDE, chunk.y * SIDE);
            let known = CHUNK.points().zip(indices).filter(|&(_, &index)| index != 0);
            known.map(move |(offset, &index)| (corner + offset, self.cells[usize::from(index)]))
        })
    }

    pub fn insert(&mut self, place: Point, cell: Remembered) {
        if self.cells.len() >= MAX_DISTINCT_CELLS && !self.cells.contains(&cell) {
            self.drop_unused_cells();
        }
        let (chunk, index) = locate(place);
        if self.chunks.len() >= MAX_CHUNKS && !self.chunks.contains_key(&chunk) {
            let chunks = self.chunks.keys().copied();
            let farthest = chunks.max_by_key(|other| (other.distance(chunk), other.x, other.y));
            farthest.and_then(|farthest| self.chunks.remove(&farthest));
        }
        let indices = self.chunks.entry(chunk).or_insert_with(|| vec![0; CHUNK.area()]);
        indices[index] = self.cells.insert_full(cell).0 as u16;
        if cell.seen {
            self.bounds = Some(self.bounds.unwrap_or(Area::from(place)).union(place.into()));
        }
    }

    /// Leaves the table at most half full, even if tiles must be forgotten for it.
    fn drop_unused_cells(&mut self) {
        let old = std::mem::replace(&mut self.cells, Self::default().cells);
        let mut renumbered = vec![None; old.len()];
        for index in self.chunks.values_mut().flatten() {
            *index = *renumbered[usize::from(*index)].get_or_insert_with(|| {
                let has_room = self.cells.len() < MAX_DISTINCT_CELLS / 2;
                let cell = if has_room { old[usize::from(*index)] } else { Remembered::default() };
                self.cells.insert_full(cell).0 as u16
            });
        }
    }

    /// Forgets all that came from earlier visits.
    pub fn forget_recalled(&mut self) {
        let old = std::mem::take(self);
        let own = old.iter().filter(|(_, cell)| !cell.is_recalled);
        own.for_each(|(place, cell)| self.insert(place, cell));
        (self.marks, self.is_identified) = (old.marks, old.is_identified);
        self.marks.forget_recalled();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(face: u16) -> Remembered {
        Remembered { layers: [Sprite::from_word(face); LAYERS], seen: true, is_recalled: false }
    }

    #[test]
    fn long_journey_forgets_its_start_and_keeps_its_end() {
        let mut memory = Memory::default();
        (-40_000..0).rev().for_each(|x| memory.insert(Point::new(x, -3), cell(1)));
        assert_eq!(memory.chunks.len(), MAX_CHUNKS);
        assert_eq!(memory.get(Point::new(-1, -3)), None);
        assert!(memory.get(Point::new(-39_000, -3)).unwrap().seen);
    }

    #[test]
    fn tile_that_keeps_changing_costs_the_others_nothing() {
        let mut memory = Memory::default();
        memory.insert(Point::new(1, 1), cell(7));
        (1..30_000).for_each(|face| memory.insert(Point::default(), cell(face)));
        assert!(memory.cells.len() <= MAX_DISTINCT_CELLS);
        assert_eq!(memory.get(Point::new(1, 1)), Some(&cell(7)));
        assert_eq!(memory.get(Point::default()), Some(&cell(29_999)));
    }
}
