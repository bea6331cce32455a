//! Where a route should head on each piece, and how far it then has to go, as the crow flies.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::database::Database;
use super::rows::{Link, Location};
use crate::protocol::{Area, Point};
use crate::world::spot::PieceId;

/// What taking an exit counts as, in steps.
pub const EXIT_COST: u32 = 8;

/// The side of each map of the overworld, whose paths are `/world/world_X_Y`.
const OVERWORLD_MAP_SIDE: i32 = 50;

/// For each piece from which the goal may be reached: places to head for, and the steps left from each.
pub struct Targets(FxHashMap<PieceId, Vec<(Area, u32)>>);

/// Of links that are in order of the piece that they leave, those that leave `piece`.
pub fn exits_of(links: &[Link], piece: PieceId) -> &[Link] {
    let rest = &links[links.partition_point(|link| link.from.piece < piece)..];
    &rest[..rest.partition_point(|link| link.from.piece == piece)]
}

/// Drops the links of pieces that lead only back to where they were entered, as most houses and dungeons do.
pub fn drop_dead_ends(links: &mut Vec<Link>, kept: &FxHashSet<PieceId>) {
    loop {
        // For each piece, the far end of its links, or `None` if they have several.
        let mut ends = FxHashMap::<PieceId, Option<Location>>::default();
        let between = links.iter().filter(|link| link.from.piece != link.to.piece);
        for (near, far) in between.flat_map(|it| [(it.from, it.to), (it.to, it.from)]) {
            let end = ends.entry(near.piece).or_insert(Some(far));
            end.take_if(|end| end.piece != far.piece || end.place.distance(far.place) > 1);
        }
        let is_through = |piece| kept.contains(&piece) || ends.get(&piece) == Some(&None);
        let count = links.len();
        links.retain(|link| is_through(link.from.piece) && is_through(link.to.piece));
        if links.len() == count {
            return;
        }
    }
}

/// The pieces of the overworld, each with roughly what to add to its places to get the overworld's.
pub fn overworld(database: &Database) -> Result<Vec<(PieceId, Point)>> {
    let rows = database
        .maps("path GLOB '/world/world_*' GROUP BY piece", [])?
        .into_iter()
        .filter_map(|row| {
            let (x, y) = row.map.overworld_index()?;
            let along = |index| i32::from(index) * OVERWORLD_MAP_SIDE;
            Some((row.piece, Point::new(along(x), along(y)) - row.stood.centre()))
        });
    Ok(rows.collect())
}

impl Targets {
    pub fn new(
        links: &[Link],
        overworld: &[(PieceId, Point)],
        start: Location,
        goal: (PieceId, Area),
    ) -> Self {
        let mut targets = Self(FxHashMap::from_iter([(goal.0, vec![(goal.1, 0)])]));
        targets.spread(links);
        if targets.best(start).is_none() {
            targets.add_overworld(overworld);
            targets.spread(links);
        }
        targets
    }

    /// The best target from `from`, and the steps left by way of it.
    pub fn best(&self, from: Location) -> Option<(Area, u32)> {
        let total =
            |&(area, left): &(Area, u32)| (area, left.saturating_add(area.distance(from.place)));
        self.0.get(&from.piece)?.iter().map(total).min_by_key(|&(_, total)| total)
    }

    /// Adds the exits that lead to pieces with targets, then the exits that lead to theirs, and so on.
    fn spread(&mut self, links: &[Link]) {
        let by_target = links.iter().into_group_map_by(|link| link.to.piece);
        let mut newest = self.0.keys().copied().collect_vec();
        while !newest.is_empty() {
            let inward = newest.iter().filter_map(|piece| by_target.get(piece)).flatten();
            let new = inward.filter(|link| !self.0.contains_key(&link.from.piece));
            let targets = new.filter_map(|link| {
                let left = self.best(link.to)?.1.saturating_add(EXIT_COST);
                Some((link.from.piece, (link.from.place.into(), left)))
            });
            let targets = targets.into_group_map();
            newest = targets.keys().copied().collect();
            self.0.extend(targets);
        }
    }

    /// Pieces of the overworld that have not been joined still lie roughly where their maps' paths say.
    fn add_overworld(&mut self, offsets: &[(PieceId, Point)]) {
        let moved = |targets: &[(Area, u32)], by| {
            targets.iter().map(|&(area, left)| (area.moved(by), left)).collect_vec()
        };
        let known = offsets.iter().filter_map(|(piece, by)| Some(moved(self.0.get(piece)?, *by)));
        let global = known.concat();
        for &(piece, offset) in offsets.iter().filter(|_| !global.is_empty()) {
            self.0.entry(piece).or_insert_with(|| moved(&global, Point::default() - offset));
        }
    }
}
