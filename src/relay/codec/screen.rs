//! The state of the view at one moment, and the `map2` packets that lead to it.
//!
//! A screen's grid is the view with its margin. A *spot* is an index in it, column after column.

use std::collections::BTreeMap;

use super::known::LeftOut;
use super::varint::{put_varint, put_word, varint, word};
use super::{LinkError, Result};
use crate::protocol::map::{self, CellChange, MAX_LABEL_LEN, MapChange, Sprite};
use crate::protocol::{Extent, Point, Reader};
use crate::world::map::{
    Cell, FULL_LIGHT, LAYERS, Label, LabelKind, MAX_LABELS_PER_CELL, Map, with_margin,
};

/// Places wrap at 2 to this power either way, which bounds the scrolls that one screen can ask for.
const PLACE_BITS: u32 = 15;

/// Labels past this many in one screen are left out, so that a screen always fits a frame.
const MAX_LABELS: usize = 512;

/// A cell as the link carries it. The default is an empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// As `map2` words, with 0 for nothing. The floor is terrain and the rest are objects.
    pub layers: [u16; LAYERS],
    pub darkness: u8,
}

impl Tile {
    fn of(cell: &Cell) -> Self {
        Self { layers: cell.layers.map(Sprite::to_word), darkness: FULL_LIGHT - cell.light }
    }

    pub fn has_floor(&self) -> bool {
        self.layers[0] != 0
    }

    pub fn terrain(&self) -> u32 {
        u32::from(self.layers[0]) | u32::from(self.darkness) << 16
    }

    pub fn set_terrain(&mut self, record: u32) {
        (self.layers[0], self.darkness) = (record as u16, (record >> 16) as u8);
    }

    fn changes_from(self, old: Self) -> Vec<CellChange> {
        if self == Self::default() && self != old {
            return vec![CellChange::Clear];
        }
        let light = (self.darkness != old.darkness).then(|| FULL_LIGHT - self.darkness);
        let layers = (0..).zip(self.layers).filter(|&(at, word)| word != old.layers[at as usize]);
        let layers = layers.map(|(layer, word)| CellChange::Layer(layer, Sprite::from_word(word)));
        light.map(CellChange::Light).into_iter().chain(layers).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Screen {
    pub(super) view: Extent,
    pub(super) player: Point,
    /// By spot.
    pub(super) tiles: Vec<Tile>,
    /// By spot. No list is empty.
    pub(super) labels: BTreeMap<usize, Vec<Label>>,
    /// `Some` from when a screen of version 2 is read until [`super::Recall`] completes it.
    pub(super) left_out: Option<LeftOut>,
}

pub fn wrapped(place: Point) -> Point {
    let wrap = |coordinate: i32| coordinate << (31 - PLACE_BITS) >> (31 - PLACE_BITS);
    Point::new(wrap(place.x), wrap(place.y))
}

impl Screen {
    pub(super) fn empty(view: Extent, player: Point) -> Self {
        let tiles = vec![Tile::default(); with_margin(view).area()];
        Self { view, player: wrapped(player), tiles, labels: BTreeMap::new(), left_out: None }
    }

    pub(super) fn of(map: &Map) -> Self {
        let mut screen = Self::empty(map.view(), map.player());
        let mut room = MAX_LABELS;
        for spot in 0..screen.tiles.len() {
            let place = map.view_origin() + screen.offset(spot);
            screen.tiles[spot] = map.cell(place).map(Tile::of).unwrap_or_default();
            let labels: Vec<_> = map.kept_labels(place).iter().take(room).map(shortened).collect();
            if !labels.is_empty() {
                room -= labels.len();
                screen.labels.insert(spot, labels);
            }
        }
        screen
    }

    /// From the view's top left corner.
    pub(super) fn offset(&self, spot: usize) -> Point {
        let height = usize::from(with_margin(self.view).height);
        Point::new((spot / height) as i32, (spot % height) as i32)
    }

    pub(super) fn spot(&self, offset: Point) -> Option<usize> {
        let grid = with_margin(self.view);
        Extent::new(grid.height, grid.width).index(Point::new(offset.y, offset.x))
    }

    pub(super) fn place(&self, spot: usize) -> Point {
        self.player - self.view.centre() + self.offset(spot)
    }

    pub(super) fn in_view(&self, spot: usize) -> bool {
        self.view.contains(self.offset(spot))
    }

    pub(super) fn weight(&self) -> usize {
        let labels: usize = self.labels.values().map(Vec::len).sum();
        size_of_val(self.tiles.as_slice()) + labels * (size_of::<Label>() + MAX_LABEL_LEN)
    }

    /// The `map2` packets that bring `shown` to this screen; none if it is there already.
    pub fn packets(&self, shown: &Map) -> Vec<Vec<u8>> {
        let view = shown.view();
        let step = wrapped(self.player - shown.player());
        let scrolls = map::split_scroll(step);
        let mut changes: Vec<_> = scrolls.iter().copied().map(MapChange::Scroll).collect();
        for offset in with_margin(view).points() {
            // A scroll keeps the cells that were in view before it and are after it, and the labels
            // that are after it. Every part goes the same way, so the first and last decide.
            let stays =
                |since: Point| view.contains(offset) && view.contains(offset + step - since);
            let (cell_stays, labels_stay) = (scrolls.first())
                .map_or((true, true), |&first| (stays(Point::default()), stays(first)));
            let place = shown.view_origin() + step + offset;
            let old = shown.cell(place).filter(|_| cell_stays).map(Tile::of).unwrap_or_default();
            let old_labels = if labels_stay { shown.kept_labels(place) } else { &[] };

            let spot = self.spot(offset - view.centre() + self.view.centre());
            let tile = spot.map(|spot| self.tiles[spot]).unwrap_or_default();
            let labels =
                spot.and_then(|spot| self.labels.get(&spot)).map_or(&[][..], Vec::as_slice);
            let labels = (labels != old_labels).then(|| CellChange::Labels(labels.to_vec()));
            let cell_changes = tile.changes_from(old).into_iter().chain(labels);
            changes.extend(cell_changes.map(|change| MapChange::Cell(offset, change)));
        }
        map::encode_map2(&changes)
    }

    pub(super) fn write_labels(&self, out: &mut Vec<u8>) {
        put_varint(out, self.labels.values().map(Vec::len).sum());
        for (&spot, labels) in &self.labels {
            for label in labels {
                put_word(out, spot as u16);
                out.extend([label.kind.number(), label.text.len() as u8]);
                out.extend(label.text.as_bytes());
            }
        }
    }

    pub(super) fn read_labels(&mut self, body: &mut Reader) -> Result<()> {
        let count = varint(body)?;
        if count > MAX_LABELS {
            return Err(LinkError::TooLarge);
        }
        self.labels.clear();
        for _ in 0..count {
            let spot = usize::from(word(body)?);
            let kind = LabelKind::from_number(body.u8()?).ok_or(LinkError::Garbled)?;
            let labels = self.labels.entry(spot).or_default();
            if spot >= self.tiles.len() || labels.len() == MAX_LABELS_PER_CELL {
                return Err(LinkError::Garbled);
            }
            labels.push(shortened(&Label { kind, text: body.text8()? }));
        }
        Ok(())
    }
}

fn shortened(label: &Label) -> Label {
    Label { kind: label.kind, text: label.wire_text().into() }
}
