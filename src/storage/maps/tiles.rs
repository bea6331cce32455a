//! Writes tiles onto a piece, and reads them back, whichever chunks they lie in.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::chunk::{Chunk, Chunks, Stack, chunks_of, corner, locate};
use super::matching::View;
use super::rows::{Frame, Location};
use crate::game::maps::Reply;
use crate::protocol::{Area, Point};
use crate::world::marks::Mark;
use crate::world::spot::PieceId;

/// Changes to the chunks of one piece, which are yet to be written.
#[derive(Default)]
pub struct Edit {
    piece: PieceId,
    changed: Vec<(Point, Chunk)>,
    /// The places whose items are gone.
    emptied: Vec<Point>,
    /// How many tiles were known already, and how many of those looked otherwise.
    pub compared: usize,
    pub different: usize,
}

impl Edit {
    /// With `is_newer`, a tile replaces one that is known already.
    pub fn new<'s>(
        chunks: &mut Chunks,
        piece: PieceId,
        tiles: impl Iterator<Item = (Point, &'s Stack)>,
        is_newer: bool,
    ) -> Result<Self> {
        let mut edit = Self { piece, ..Self::default() };
        let mut by_chunk = FxHashMap::<_, Vec<_>>::default();
        for (place, stack) in tiles.filter(|(_, stack)| **stack != Stack::default()) {
            by_chunk.entry(locate(place).0).or_default().push((place, stack));
        }
        for (at, tiles) in by_chunk {
            let (mut chunk, mut has_changed) = (chunks.read_one(piece, at)?, false);
            for (place, new) in tiles {
                let within = locate(place).1;
                let old = chunk.get(within);
                if old.is_seen && !(new.is_seen && is_newer) {
                    continue;
                }
                edit.compared += usize::from(old.is_seen);
                if old.is_seen && old != new {
                    edit.different += usize::from(chunks.signature(old)? != chunks.signature(new)?);
                    let is_emptied = chunks.has_items(old)? && !chunks.has_items(new)?;
                    edit.emptied.extend(is_emptied.then_some(place));
                }
                has_changed |= chunk.set(within, new);
            }
            edit.changed.extend(has_changed.then_some((at, chunk)));
        }
        Ok(edit)
    }

    pub fn write(self, chunks: &mut Chunks) -> Result<()> {
        for place in self.emptied {
            chunks.database.set_mark(Location { piece: self.piece, place }, Mark::Items, None)?;
        }
        self.changed.iter().try_for_each(|(at, chunk)| chunks.write(self.piece, *at, chunk))
    }
}

pub fn view(chunks: &mut Chunks, piece: PieceId, area: Area) -> Result<View> {
    let mut view = View::default();
    for (at, chunk) in chunks.read(piece, chunks_of(area))? {
        for (stack, places) in chunk.groups().filter(|(stack, _)| stack.is_seen) {
            let signature = chunks.signature(stack)?;
            let places = places.into_iter().map(|within| corner(at) + within);
            view.extend(places.filter(|&it| area.contains(it)).map(|place| (place, signature)));
        }
    }
    Ok(view)
}

/// The tiles of the chunks in `window` but not in `except`, and the window's marks, in the visit's coordinates.
pub fn recall(
    chunks: &mut Chunks,
    frame: Frame,
    window: Area,
    except: Option<Area>,
) -> Result<Reply> {
    let mut groups = FxHashMap::<Stack, Vec<Point>>::default();
    for at in window.points().filter(|&at| except.is_none_or(|except| !except.contains(at))) {
        for (stack, places) in chunks.read_one(frame.piece, at)?.groups() {
            let places = places.into_iter().map(|within| corner(at) + within - frame.offset);
            groups.entry(stack.clone()).or_default().extend(places);
        }
    }
    let tiles =
        groups.into_iter().map(|(stack, places)| chunks.tile_of(&stack).map(|it| (it, places)));
    let tiles = tiles.try_collect()?;
    let high = corner(window.high + Point::new(1, 1)) - Point::new(1, 1);
    let marks = chunks.database.marks_in(frame.piece, Area { low: corner(window.low), high })?;
    let marks = marks.into_iter().map(|(at, mark, text)| (at.place - frame.offset, mark, text));
    Ok(Reply::Recalled(tiles, marks.collect()))
}
