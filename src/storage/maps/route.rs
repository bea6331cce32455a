//! Plans a route across maps: which exits to take, and roughly where to walk between them.
//!
//! The overworld has too many tiles to search one by one. So the search goes from one region to the
//! next, where a region is all that can be walked to within one chunk.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Row;
use rustc_hash::{FxHashMap, FxHashSet};

use super::chunk::{Bitmap, CHUNK, SIDE, corner, locate, open_tiles};
use super::database::Database;
use super::rows::{Frame, Link, Location, schema};
use super::targets::{EXIT_COST, Targets};
use crate::game::maps::{Leg, LegEnd};
use crate::protocol::{Area, Direction, Point};
use crate::world::marks::Mark;
use crate::world::spot::PieceId;

/// A place at which the search has entered a region.
struct Node {
    at: Location,
    steps: u32,
    parent: Option<usize>,
    /// The exit by which it was entered.
    link: Option<Link>,
}

struct Search<'d> {
    database: &'d Database,
    targets: Targets,
    /// For each chunk that has been read, the open tiles that the search has yet to reach.
    unreached: FxHashMap<(PieceId, Point), Bitmap>,
    /// By chunk, the tiles that marks open or shut.
    overrides: FxHashMap<(PieceId, Point), Vec<(Point, bool)>>,
    nodes: Vec<Node>,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
}

fn has(bitmap: &Bitmap, within: Point) -> bool {
    CHUNK.contains(within) && bitmap[within.y as usize] >> within.x & 1 == 1
}

/// The tiles of `open` that can be walked to from `start`.
fn flood(open: &Bitmap, start: Point) -> Bitmap {
    let (mut region, rows) = (Bitmap::default(), open.len());
    region[start.y as usize] = 1 << start.x;
    loop {
        let before = region;
        for y in (0..rows).chain((0..rows).rev()) {
            let mut row = region[y.saturating_sub(1)] | region[y] | region[(y + 1).min(rows - 1)];
            while std::mem::replace(&mut region[y], (row | row << 1 | row >> 1) & open[y])
                != region[y]
            {
                row = region[y];
            }
        }
        if region == before {
            return region;
        }
    }
}

/// The tiles just outside a chunk in this direction.
fn beyond(direction: Point) -> Area {
    let span = |side: i32| match side {
        0 => (0, SIDE - 1),
        1 => (SIDE, SIDE),
        _ => (-1, -1),
    };
    let ((left, right), (top, bottom)) = (span(direction.x), span(direction.y));
    Area { low: Point::new(left, top), high: Point::new(right, bottom) }
}

impl Search<'_> {
    fn unreached(&mut self, piece: PieceId, chunk: Point) -> Result<&mut Bitmap> {
        let entry = match self.unreached.entry((piece, chunk)) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let sql =
            format!("SELECT open FROM {}.summaries WHERE (piece, x, y) = (?, ?, ?)", schema(piece));
        let read = |row: &Row| Ok(open_tiles(row.get_ref(0)?.as_blob()?));
        let mut open =
            self.database.rows(&sql, (piece, chunk.x, chunk.y), read)?.pop().unwrap_or_default();
        for &(Point { x, y }, is_open) in self.overrides.get(&(piece, chunk)).into_iter().flatten()
        {
            open[y as usize] = open[y as usize] & !(1 << x) | u32::from(is_open) << x;
        }
        Ok(entry.insert(open))
    }

    fn push(&mut self, node: Node) {
        if let Some((_, left)) = self.targets.best(node.at) {
            // Leaning on the estimate keeps the search out of most of the maps along the way.
            let estimate = node.steps.saturating_add(left).saturating_add(left / 4);
            self.queue.push(Reverse((estimate, self.nodes.len())));
            self.nodes.push(node);
        }
    }

    /// A landing may itself be shut, as a shop's mat is, so the search goes on from the tiles around it.
    fn land(&mut self, landing: Node) {
        for place in landing.at.place.neighbours() {
            self.push(Node {
                at: Location { place, ..landing.at },
                steps: landing.steps + 1,
                ..landing
            });
        }
        self.push(landing);
    }

    /// Queues a tile of each stretch along which the region meets the chunk in this direction.
    fn cross(&mut self, index: usize, region: &Bitmap, direction: Point, aim: Point) -> Result<()> {
        let Node { at: Location { piece, place: from }, steps, .. } = self.nodes[index];
        let (chunk, along) =
            (locate(from).0, Point::new((direction.x == 0).into(), (direction.y == 0).into()));
        let touches =
            |inside| [inside, inside + along, inside - along].into_iter().any(|it| has(region, it));
        let touching = beyond(direction).points().filter(|&it| touches(it - direction));
        let mut entries = touching.map(|within| corner(chunk) + within).collect_vec();
        if !entries.is_empty() {
            let open = self.unreached(piece, chunk + direction)?;
            entries.retain(|&place| has(open, locate(place).1));
        }
        for stretch in entries.chunk_by(|a, b| a.distance(*b) == 1) {
            let length = |it: Point| (f64::from(it.x).powi(2) + f64::from(it.y).powi(2)).sqrt();
            let detour =
                |&&place: &&Point| ((length(place - from) + length(aim - place)) * 16.0) as u32;
            if let Some(&place) = stretch.iter().min_by_key(detour) {
                let (at, steps) = (Location { piece, place }, steps + from.distance(place));
                self.push(Node { at, steps, parent: Some(index), link: None });
            }
        }
        Ok(())
    }

    /// The route to node `last` and on to `aim`, as far as its first exit.
    fn first_leg(&self, last: usize, aim: Area, is_complete: bool, frame: Frame) -> Leg {
        let backwards = std::iter::successors(Some(last), |&index| self.nodes[index].parent);
        let path = backwards.collect_vec().into_iter().rev().map(|index| &self.nodes[index]);
        let back = Point::default() - frame.offset;
        let end = match path.clone().find_map(|node| node.link) {
            Some(Link { from, is_applied, .. }) => {
                LegEnd::Exit { place: from.place + back, is_applied }
            }
            None if is_complete => LegEnd::Goal(aim.moved(back)),
            None => LegEnd::Toward(aim.moved(back)),
        };
        let on_this_map = path.skip(1).take_while(|node| node.link.is_none());
        Leg { waypoints: on_this_map.map(|node| node.at.place + back).collect(), end, is_complete }
    }
}

/// The first leg of the way to `goal`, or of the way that comes nearest. `None` if nothing says where it lies.
pub fn plan(
    database: &Database,
    (frame, start): (Frame, Location),
    closed: &[PieceId],
    goal: (PieceId, Area),
) -> Result<Option<Leg>> {
    let mut marks = database.marks("mark IN ('passed', 'blocked', 'walk-on-exit', 'avoid')", [])?;
    marks.sort_by_key(|&(_, mark, _)| mark != Mark::Passed);
    let avoided: FxHashSet<_> =
        marks.iter().filter(|it| it.1 == Mark::Avoid).map(|it| it.0).collect();
    let mut links = database.links("true", [])?;
    links.retain(|link| !avoided.contains(&link.from) && !closed.contains(&link.to.piece));
    let overrides = marks.into_iter().map(|(Location { piece, place }, mark, _)| {
        let (chunk, within) = locate(place);
        ((piece, chunk), (within, mark == Mark::Passed))
    });
    let overrides = overrides.into_group_map().into_iter().collect();
    let exits = links.iter().into_group_map_by(|link| link.from.piece);

    let (targets, (unreached, nodes, queue)) =
        (Targets::new(database, &links, start, goal)?, Default::default());
    let mut search = Search { database, targets, unreached, overrides, nodes, queue };
    let mut nearest: Option<(u32, usize, Area)> = None;
    search.land(Node { at: start, steps: 0, parent: None, link: None });
    while let Some(Reverse((_, index))) = search.queue.pop() {
        let Node { at, steps, .. } = search.nodes[index];
        let (chunk, within) = locate(at.place);
        let Some((aim, left)) = search.targets.best(at) else { continue };
        let unreached = search.unreached(at.piece, chunk)?;
        if !has(unreached, within) {
            continue;
        }
        let region = flood(unreached, within);
        unreached.iter_mut().zip(region).for_each(|(row, reached)| *row &= !reached);
        let bounds = Area::of_head(corner(chunk) + Point::new(SIDE - 1, SIDE - 1), CHUNK);
        let touches = |area: Area| area.grown(1).points().any(|it| has(&region, it - bounds.low));
        if at.piece == goal.0 && touches(goal.1) {
            return Ok(Some(search.first_leg(index, goal.1, true, frame)));
        }
        let beyond_aim = left.saturating_sub(aim.distance(at.place));
        if nearest.is_none_or(|(least, ..)| {
            beyond_aim.saturating_add(bounds.distance(aim.centre())) < least
        }) {
            let tiles = bounds.points().filter(|&place| has(&region, place - bounds.low));
            let left = tiles.map(|place| beyond_aim.saturating_add(aim.distance(place))).min();
            nearest =
                nearest.into_iter().chain(left.map(|it| (it, index, aim))).min_by_key(|it| it.0);
        }
        for &&link in exits.get(&at.piece).into_iter().flatten() {
            if bounds.distance(link.from.place) <= 1 && touches(link.from.place.into()) {
                let steps = steps + at.place.distance(link.from.place) + EXIT_COST;
                search.land(Node { at: link.to, steps, parent: Some(index), link: Some(link) });
            }
        }
        for direction in Direction::ALL {
            search.cross(index, &region, direction.offset(), aim.centre())?;
        }
    }
    Ok(nearest.map(|(_, index, aim)| search.first_leg(index, aim, false, frame)))
}
