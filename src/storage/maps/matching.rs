//! Finds how two pieces of a map lie to each other, by comparing their tiles.
//!
//! A wrong map is worse than none, so a match must be both rich in detail and the only one.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHasher};

use crate::protocol::{Area, Extent, Point};

/// How much detail two pieces must share when nothing says where to expect the match, in bits.
/// A bare room of 15 by 15 tiles has about this much, and many maps repeat smaller ones.
const MIN_BITS: f64 = 260.0;

/// A long plain corridor has many bits too, but repeats a few blocks.
const MIN_DISTINCT_BLOCKS: usize = 30;

/// If the landing is occupied, the server puts the character up to this far from it.
const MAX_DISPLACEMENT: i32 = 3;

/// Where a match is expected, one differing tile in this many is put down to a change in the map.
const TILES_PER_FAULT_IF_EXPECTED: usize = 16;
const TILES_PER_FAULT: usize = 100;

/// A block that occurs more often than this says too little about where it is.
const MAX_OCCURRENCES: usize = 64;
const MAX_CANDIDATES: usize = 32;

const BLOCK: Extent = Extent::new(3, 3);

/// The signatures of the seen tiles of a part of a piece.
pub type View = FxHashMap<Point, u32>;

#[derive(Clone, Copy, Debug)]
struct Fit {
    offset: Point,
    same: usize,
    different: usize,
}

fn fit(own: &View, other: &View, offset: Point) -> Fit {
    let pairs = own.iter().filter_map(|(&place, own)| Some(own == other.get(&(place + offset))?));
    let (same, all) =
        pairs.fold((0, 0), |(same, all), is_same| (same + usize::from(is_same), all + 1));
    Fit { offset, same, different: all - same }
}

/// The best of the fits that have few enough faults, unless another comes near it.
fn only_fit(fits: impl Iterator<Item = Fit>, tiles_per_fault: usize) -> Option<Fit> {
    let sound = fits.filter(|fit| fit.same > 0 && fit.different * tiles_per_fault <= fit.same);
    let sound = sound.collect_vec();
    let most = sound.iter().map(|fit| fit.same).max()?;
    let large = sound.into_iter().filter(|fit| fit.same * 2 >= most);
    let mut ranked = large.sorted_by_key(|fit| fit.different);
    let best = ranked.next()?;
    ranked.all(|other| other.different > best.different * 2).then_some(best)
}

/// What to add to a place of `own` to get the place in `other`, given that it is about `expected`.
///
/// With `is_exact`, a faultless fit there is enough, as it must be in a corridor that has no features.
pub fn offset_near(own: &View, other: &View, expected: Point, is_exact: bool) -> Option<Point> {
    let overlaps = |fit: &Fit| fit.same * 2 >= own.len().clamp(1, 100);
    if is_exact
        && Some(fit(own, other, expected)).is_some_and(|it| it.different == 0 && overlaps(&it))
    {
        return Some(expected);
    }
    let offsets = Area::from(expected).grown(MAX_DISPLACEMENT).points();
    let fits = offsets.map(|offset| fit(own, other, offset));
    only_fit(fits.filter(overlaps), TILES_PER_FAULT_IF_EXPECTED).map(|fit| fit.offset)
}

/// As [`offset_near`], with no expectation.
pub fn offset_anywhere(own: &View, other: &View) -> Option<Point> {
    let owns = blocks(own).into_group_map();
    let others = blocks(other).filter(|(block, _)| owns.contains_key(block)).into_group_map();
    let pairs = owns.into_iter().filter_map(|(block, places)| {
        let matches =
            others.get(&block).filter(|it| it.len().max(places.len()) <= MAX_OCCURRENCES)?;
        Some(places.into_iter().cartesian_product(matches).map(|(own, &other)| other - own))
    });
    let votes = pairs.flatten().counts().into_iter();
    let candidates = votes.k_largest_by_key(MAX_CANDIDATES, |&(at, votes)| (votes, at.x, at.y));
    let Fit { offset, .. } =
        only_fit(candidates.map(|(it, _)| fit(own, other, it)), TILES_PER_FAULT)?;
    let shared = own.iter().filter(|&(&place, own)| other.get(&(place + offset)) == Some(own));
    let shared: View = shared.map(|(&place, &signature)| (place, signature)).collect();
    let shapes = blocks(&shared).unique_by(|&(block, _)| block).count();
    (bits(shared.into_values()) >= MIN_BITS && shapes >= MIN_DISTINCT_BLOCKS).then_some(offset)
}

/// A hash of each block of tiles that has been seen whole, and its place.
fn blocks(view: &View) -> impl Iterator<Item = (u64, Point)> {
    view.keys().filter_map(|&corner| {
        let mut hasher = FxHasher::default();
        for within in BLOCK.points() {
            view.get(&(corner + within))?.hash(&mut hasher);
        }
        Some((hasher.finish(), corner))
    })
}

/// The information in these tiles: common ones count for little, and a plain field for nothing.
fn bits(signatures: impl Iterator<Item = u32>) -> f64 {
    let counts = signatures.counts();
    let total = counts.values().sum::<usize>() as f64;
    counts.into_values().map(|count| count as f64 * (total / count as f64).log2()).sum()
}
