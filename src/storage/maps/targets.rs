//! Where a route should head on each piece, and how far it then has to go, as the crow flies.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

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

impl Targets {
    pub fn new(
        database: &Database,
        links: &[Link],
        start: Location,
        goal: (PieceId, Area),
    ) -> Result<Self> {
        let mut targets = Self(FxHashMap::from_iter([(goal.0, vec![(goal.1, 0)])]));
        targets.spread(links);
        if targets.best(start).is_none() {
            targets.add_overworld(database)?;
            targets.spread(links);
        }
        Ok(targets)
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
    fn add_overworld(&mut self, database: &Database) -> Result<()> {
        let rows = database.maps("path GLOB '/world/world_*'", [])?.into_iter().filter_map(|row| {
            let (x, y) = row.map.path.strip_prefix("/world/world_")?.split_once('_')?;
            let along =
                |index: &str| Some(i32::from(index.parse::<i16>().ok()?) * OVERWORLD_MAP_SIDE);
            Some((row.piece, Point::new(along(x)?, along(y)?) - row.stood.centre()))
        });
        let offsets = rows.unique_by(|&(piece, _)| piece).collect_vec();
        let moved = |targets: &[(Area, u32)], by| {
            targets.iter().map(|&(area, left)| (area.moved(by), left)).collect_vec()
        };
        let known = offsets.iter().filter_map(|(piece, by)| Some(moved(self.0.get(piece)?, *by)));
        let global = known.concat();
        for (piece, offset) in offsets.into_iter().filter(|_| !global.is_empty()) {
            self.0.entry(piece).or_insert_with(|| moved(&global, Point::default() - offset));
        }
        Ok(())
    }
}
