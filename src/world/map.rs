//! The view that the server maintains, and the player's memory of what has left it.
//!
//! The server never says where the player is, so places are counted from where this map was entered.

use std::collections::HashMap;

use super::attitudes::Attitudes;
use super::faces::Faces;
use super::marks::Marks;
use super::memory::Memory;
pub use super::memory::Remembered;
use crate::protocol::map::{CellChange, MapChange, Sprite};
pub use crate::protocol::map::{LAYERS, Label, LabelKind};
use crate::protocol::{Area, Extent, Point};

/// The lowest layer of living things. Doors and breakable walls count as living.
pub const FIRST_LIVING_LAYER: usize = 6;

/// A large face is sent in its bottom-right cell, which may be this far beyond the view.
pub const HEAD_MARGIN: u16 = 8;

pub const FULL_LIGHT: u8 = 255;

pub const MAX_LABELS_PER_CELL: usize = 8;

/// This many changed floor tiles suggest a new map. Fewer can change in play.
const MIN_SIGNS_OF_A_NEW_MAP: usize = 6;

pub const DEFAULT_VIEW: Extent = Extent::new(11, 11);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub layers: [Option<Sprite>; LAYERS],
    pub light: u8,
    /// The head of a large face is sent for hidden cells too, so a face alone does not prove this.
    pub in_sight: bool,
}

impl Cell {
    const EMPTY: Self = Self { layers: [None; LAYERS], light: FULL_LIGHT, in_sight: false };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    view: Extent,
    /// The view and its margin, row by row.
    cells: Vec<Cell>,
    /// Labels outlast a clear, because the server does not repeat an unchanged label.
    labels: HashMap<Point, Vec<Label>>,
    player: Point,
    memory: Memory,
    /// The remembered cells that the latest packet has changed, as they were before it.
    changes: Vec<(Point, Remembered)>,
    visit: u32,
    revision: u64,
    /// What `newmap` took away, until it is known whether it only announced a new view size.
    set_aside: Option<(Point, Memory)>,
    is_incomplete: bool,
    may_have_jumped: bool,
    pub attitudes: Attitudes,
}

impl Default for Map {
    fn default() -> Self {
        Self {
            view: DEFAULT_VIEW,
            cells: vec![Cell::EMPTY; with_margin(DEFAULT_VIEW).area()],
            labels: HashMap::new(),
            player: Point::default(),
            memory: Memory::default(),
            changes: Vec::new(),
            visit: 0,
            revision: 0,
            set_aside: None,
            is_incomplete: false,
            may_have_jumped: false,
            attitudes: Attitudes::default(),
        }
    }
}

pub fn with_margin(view: Extent) -> Extent {
    Extent::new(view.width.saturating_add(HEAD_MARGIN), view.height.saturating_add(HEAD_MARGIN))
}

impl Map {
    pub fn view(&self) -> Extent {
        self.view
    }

    pub fn player(&self) -> Point {
        self.player
    }

    /// The place of the view's top left cell.
    pub fn view_origin(&self) -> Point {
        self.player - self.view.centre()
    }

    /// Changes whenever earlier places lose their meaning.
    pub fn visit(&self) -> u32 {
        self.visit
    }

    /// Rises with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What the server says is at `place` now, if that is in the view or its margin.
    pub fn cell(&self, place: Point) -> Option<&Cell> {
        self.cells.get(with_margin(self.view).index(place - self.view_origin())?)
    }

    pub fn is_in_sight(&self, place: Point) -> bool {
        self.cell(place).is_some_and(|cell| cell.in_sight)
    }

    pub fn remembered(&self, place: Point) -> Option<&Remembered> {
        self.memory.get(place)
    }

    pub fn is_seen(&self, place: Point) -> bool {
        self.remembered(place).is_some_and(|cell| cell.seen)
    }

    pub fn all_remembered(&self) -> impl Iterator<Item = (Point, Remembered)> {
        self.memory.iter()
    }

    /// The smallest area around all that is remembered.
    pub fn remembered_bounds(&self) -> Area {
        self.memory.bounds().unwrap_or(self.player.into())
    }

    /// The places whose memory the latest packet has changed, and what was remembered before.
    pub fn changes(&self) -> &[(Point, Remembered)] {
        &self.changes
    }

    /// Fills in a cell from an earlier visit, unless this visit has seen it.
    pub fn recall(&mut self, place: Point, mut cell: Remembered) {
        if self.remembered(place).is_none_or(|known| known.is_recalled || !known.seen) {
            cell.is_recalled = true;
            self.memory.insert(place, cell);
        }
    }

    pub fn forget_recalled(&mut self) {
        self.memory.forget_recalled();
    }

    pub fn marks(&self) -> &Marks {
        &self.memory.marks
    }

    pub fn marks_mut(&mut self) -> &mut Marks {
        &mut self.memory.marks
    }

    /// Whether the world's `map_name` is that of the map which the player is on now.
    pub fn is_identified(&self) -> bool {
        self.memory.is_identified
    }

    pub fn set_identified(&mut self, is_identified: bool) {
        self.memory.is_identified = is_identified;
    }

    pub fn labels(&self, place: Point) -> &[Label] {
        if self.is_in_sight(place) { self.kept_labels(place) } else { &[] }
    }

    pub fn all_labels(&self) -> impl Iterator<Item = (Point, &Label)> {
        self.labels.keys().flat_map(|&place| self.labels(place).iter().map(move |it| (place, it)))
    }

    /// The labels at `place`, even while its cell is hidden.
    pub fn kept_labels(&self, place: Point) -> &[Label] {
        self.labels.get(&place).map_or(&[], Vec::as_slice)
    }

    pub fn enter_new_map(&mut self) {
        self.cells.fill(Cell::EMPTY);
        self.labels.clear();
        self.changes.clear();
        self.is_incomplete = true;
        self.revision += 1;
        self.visit = self.visit.wrapping_add(1);
        self.set_aside = Some((std::mem::take(&mut self.player), std::mem::take(&mut self.memory)));
    }

    /// Takes the server's answer about the view size. Only an accepted size follows a `newmap`; a
    /// refused one is answered with the largest allowed, and changes nothing.
    pub fn confirm_view(&mut self, view: Extent) {
        if let Some((player, memory)) = self.set_aside.take() {
            (self.player, self.memory) = (player, memory);
            self.visit = self.visit.wrapping_sub(1);
            self.view = view;
            self.revision += 1;
            self.cells = vec![Cell::EMPTY; with_margin(view).area()];
        }
    }

    /// Resizes the view, for a server that sends no `newmap` with a new size. Such a server expects
    /// each cell to keep its offset from the top left corner.
    pub fn resize(&mut self, view: Extent) {
        let (old_view, old_origin) = (self.view, self.view_origin());
        let kept = |offset| self.cell(old_origin + offset).filter(|_| old_view.contains(offset));
        let cells = with_margin(view).points().map(|offset| *kept(offset).unwrap_or(&Cell::EMPTY));
        (self.cells, self.view) = (cells.collect(), view);
        self.revision += 1;
    }

    /// `map_scroll`. Until the changes that follow it, even the player's own face is out of place.
    pub fn begin_step(&mut self, step: Point) {
        self.apply(vec![MapChange::Scroll(step)], &Faces::default());
        self.is_incomplete = true;
    }

    /// Whether the changes that follow a scroll or a `newmap` are still to come. Until they have,
    /// a new [visit](Self::visit) may yet turn out to be only a new view size.
    pub fn is_incomplete(&self) -> bool {
        self.is_incomplete
    }

    /// The next unannounced changes may show another place, though on the same ground.
    pub fn expect_jump(&mut self) {
        self.may_have_jumped = true;
    }

    /// Applies changes from a server that does not announce new maps. If most of the floor in sight
    /// differs from memory, the memory is cleared. The view stays, since it is not sent again.
    pub fn apply_unannounced(&mut self, changes: Vec<MapChange>, faces: &Faces) {
        let touched = self.change(changes);
        let (mut compared, mut changed) = (0, 0);
        let origin = self.view_origin();
        for place in self.view.points().map(|offset| origin + offset) {
            let now = self.cell(place).and_then(|cell| cell.layers[0]);
            let before = self.remembered(place).and_then(|cell| cell.layers[0]);
            if let (Some(now), Some(before)) = (now, before) {
                compared += 1;
                changed += usize::from(!faces.are_alike(now, before));
            }
        }
        let differs = changed >= MIN_SIGNS_OF_A_NEW_MAP && changed * 2 > compared;
        if std::mem::take(&mut self.may_have_jumped) || differs {
            self.memory = Memory::default();
            self.visit = self.visit.wrapping_add(1);
            let stored = with_margin(self.view).points();
            stored.for_each(|offset| self.memorise(origin + offset, faces));
        } else {
            touched.into_iter().for_each(|place| self.memorise(place, faces));
        }
    }

    pub fn apply(&mut self, changes: Vec<MapChange>, faces: &Faces) {
        for place in self.change(changes) {
            self.memorise(place, faces);
        }
    }

    /// Gives the places that were touched.
    fn change(&mut self, changes: Vec<MapChange>) -> Vec<Point> {
        (self.set_aside, self.is_incomplete) = (None, false);
        self.changes.clear();
        self.revision += 1;
        let mut touched = Vec::with_capacity(changes.len());
        for change in changes {
            match change {
                MapChange::Scroll(step) => self.scroll(step),
                MapChange::Cell(offset, change) => {
                    self.change_cell(offset, change);
                    touched.push(self.view_origin() + offset);
                }
            }
        }
        touched.dedup();
        touched
    }

    /// The server forgets all that is outside the view, heads included, and resends what matters.
    fn scroll(&mut self, step: Point) {
        // If a jump has changed nothing in view, no map has come for it, and a step must not be taken for it.
        self.may_have_jumped &= step == Point::default();
        let (view, stored) = (self.view, with_margin(self.view));
        let width = usize::from(stored.width);
        let places = step.y.saturating_mul(stored.width.into()).saturating_add(step.x);
        let count = (places.unsigned_abs() as usize).min(self.cells.len());
        match places > 0 {
            true => self.cells.rotate_left(count),
            false => self.cells.rotate_right(count),
        }
        for (y, row) in (0..).zip(self.cells.chunks_mut(width)) {
            for (offset, cell) in (0..).map(|x| Point::new(x, y)).zip(row) {
                if !view.contains(offset) || !view.contains(offset + step) {
                    *cell = Cell::EMPTY;
                }
            }
        }
        self.player = self.player + step;
        let origin = self.view_origin();
        self.labels.retain(|&place, _| view.contains(place - origin));
    }

    fn change_cell(&mut self, offset: Point, change: CellChange) {
        let place = self.view_origin() + offset;
        let Some(index) = with_margin(self.view).index(offset) else { return };
        let cell = &mut self.cells[index];
        match change {
            CellChange::Clear => *cell = Cell::EMPTY,
            CellChange::Light(light) => cell.light = light,
            CellChange::Layer(layer, sprite) => {
                if let Some(slot) = cell.layers.get_mut(usize::from(layer)) {
                    *slot = sprite;
                }
            }
            CellChange::Labels(mut labels) => {
                labels.truncate(MAX_LABELS_PER_CELL);
                self.labels.insert(place, labels);
            }
        }
    }

    fn memorise(&mut self, place: Point, faces: &Faces) {
        let offset = place - self.view_origin();
        let Some(index) = with_margin(self.view).index(offset) else { return };
        let cell = &mut self.cells[index];
        cell.in_sight = self.view.contains(offset)
            && cell.layers.iter().flatten().any(|&sprite| !faces.is_large(sprite));
        let before = self.memory.get(place).copied().unwrap_or_default();
        let mut after = Remembered { layers: cell.layers, seen: true, is_recalled: false };
        if !cell.in_sight {
            after = before;
            // A building that was seen is remembered, even if the cell of its head never was.
            for (layer, &head) in cell.layers.iter().enumerate().take(FIRST_LIVING_LAYER) {
                let mut known = before.layers.into_iter().flatten();
                if head.is_some_and(|head| !known.any(|other| faces.are_alike(head, other))) {
                    after.layers[layer] = head;
                }
            }
        }
        if after != before {
            self.memory.insert(place, after);
            self.changes.push((place, before));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::face::FaceId;
    use crate::world::faces::Face;

    const GRASS: Option<Sprite> = Some(Sprite::Face(FaceId(1)));
    const BARN: Option<Sprite> = Some(Sprite::Face(FaceId(2)));

    fn apply(map: &mut Map, changes: Vec<MapChange>) {
        let mut faces = Faces::default();
        let barn =
            Face { name: "shed.x11".into(), checksum: 0, size: Extent::new(2, 2), colour: None };
        faces.insert(FaceId(2), barn);
        map.apply(changes, &faces);
    }

    fn at(x: i32, y: i32, change: CellChange) -> MapChange {
        MapChange::Cell(Point::new(x, y), change)
    }

    #[test]
    fn cell_that_scrolls_out_of_view_is_remembered_in_its_place() {
        let mut map = Map::default();
        apply(&mut map, vec![at(0, 5, CellChange::Layer(0, GRASS))]);
        apply(&mut map, vec![MapChange::Scroll(Point::new(1, 0))]);

        let place = Point::new(-5, 0);
        assert_eq!(map.cell(place), None);
        assert_eq!(map.remembered(place).unwrap().layers[0], GRASS);
    }

    #[test]
    fn cleared_cell_is_empty_and_fully_lit_but_still_remembered() {
        let mut map = Map::default();
        apply(
            &mut map,
            vec![at(5, 5, CellChange::Light(63)), at(5, 5, CellChange::Layer(0, GRASS))],
        );
        apply(&mut map, vec![at(5, 5, CellChange::Clear)]);

        assert_eq!(map.cell(map.player()), Some(&Cell::EMPTY));
        assert!(map.remembered(map.player()).unwrap().seen);
    }

    #[test]
    fn head_in_a_hidden_cell_does_not_make_it_seen() {
        let mut map = Map::default();
        apply(&mut map, vec![at(6, 6, CellChange::Layer(1, BARN))]);

        let place = Point::new(1, 1);
        let remembered = map.remembered(place).unwrap();
        assert!(!map.cell(place).unwrap().in_sight);
        assert_eq!((remembered.seen, remembered.layers[1]), (false, BARN));
    }

    #[test]
    fn scroll_drops_heads_beyond_the_view() {
        let mut map = Map::default();
        apply(&mut map, vec![at(11, 5, CellChange::Layer(6, BARN))]);
        assert_eq!(map.cell(Point::new(6, 0)).unwrap().layers[6], BARN);

        apply(&mut map, vec![MapChange::Scroll(Point::new(1, 0))]);
        assert_eq!(map.cell(Point::new(6, 0)), Some(&Cell::EMPTY));
    }

    #[test]
    fn label_hides_with_its_cell_and_returns_unsent() {
        let mut map = Map::default();
        let label = Label { kind: LabelKind::Player, text: "Ada".into() };
        let floor = || at(5, 5, CellChange::Layer(0, GRASS));
        apply(&mut map, vec![floor(), at(5, 5, CellChange::Labels(vec![label.clone()]))]);
        apply(&mut map, vec![at(5, 5, CellChange::Clear)]);
        assert_eq!(map.labels(map.player()), []);

        apply(&mut map, vec![floor()]);
        assert_eq!(map.labels(map.player()), [label]);
    }

    #[test]
    fn new_view_size_keeps_the_memory_and_a_new_map_does_not() {
        let mut map = Map::default();
        apply(&mut map, vec![at(5, 5, CellChange::Layer(0, GRASS))]);
        map.enter_new_map();
        map.confirm_view(Extent::new(25, 15));
        assert_eq!(map.view(), Extent::new(25, 15));
        assert!(map.remembered(map.player()).is_some());

        map.enter_new_map();
        assert_eq!(map.remembered(map.player()), None);
    }

    #[test]
    fn other_ground_with_no_new_map_ends_the_memory_but_not_the_view() {
        let (mut map, faces) = (Map::default(), Faces::default());
        let row = |ground| (0..8).map(move |x| at(x, 5, CellChange::Layer(0, ground)));
        let corner = |y| at(0, y, CellChange::Layer(0, GRASS));
        map.apply_unannounced(row(GRASS).chain([corner(0), corner(1)]).collect(), &faces);
        map.apply_unannounced(vec![at(0, 0, CellChange::Clear)], &faces);
        assert!(map.remembered(Point::new(-5, -5)).unwrap().seen);

        map.apply_unannounced(row(BARN).collect(), &faces);
        assert!(!map.remembered(Point::new(-5, -5)).unwrap().seen);
        assert_eq!(map.cell(Point::new(-5, -4)).unwrap().layers[0], GRASS);
    }

    #[test]
    fn refused_view_size_changes_nothing() {
        let mut map = Map::default();
        map.confirm_view(Extent::new(25, 25));
        assert_eq!(map.view(), DEFAULT_VIEW);
    }

    #[test]
    fn step_is_not_taken_for_an_expected_jump_that_has_not_shown() {
        let (mut map, faces) = (Map::default(), Faces::default());
        map.expect_jump();
        map.apply_unannounced(vec![MapChange::Scroll(Point::new(1, 0))], &faces);
        assert_eq!(map.visit(), 0);
        map.expect_jump();
        map.apply_unannounced(Vec::new(), &faces);
        assert_eq!(map.visit(), 1);
    }
}
