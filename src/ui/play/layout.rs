//! How the play screen is divided. No pane follows the length of its list, so a step moves none.

use ratatui::layout::{Rect, Size};

use super::camera::dead_zone;
use crate::protocol::Extent;
use crate::ui::widgets::{after, cut, hint_rows, is_narrow};

/// The height of the vitals pane. No dialog covers these rows.
const VITALS_ROWS: u16 = 7;
const NARROW_VITALS_ROWS: u16 = 2;

/// A pane that does not fit is empty.
#[derive(Default, Hash)]
pub struct Layout {
    pub map: Rect,
    /// Each column of panes includes the border on its left.
    pub side: Rect,
    pub far_side: Rect,
    pub vitals: Rect,
    /// Scripts' lines, under the vitals.
    pub status: Rect,
    pub in_view: Rect,
    pub ground: Rect,
    pub inventory: Rect,
    pub resistances: Rect,
    /// The full width, so that the terminal can scroll it: a rule, messages, and the hints.
    pub bottom: Rect,
}

impl Layout {
    pub fn usual_bottom_rows(window: Size) -> u16 {
        (window.height / 4).clamp(4 + hint_rows(window.width), 14)
    }

    pub fn new(area: Rect, wanted_bottom_rows: u16) -> Self {
        let kept_rows = match is_narrow(area.width) {
            true if area.height < 30 => NARROW_VITALS_ROWS,
            _ => VITALS_ROWS.max(area.height / 3),
        };
        let rows = wanted_bottom_rows.max(Self::usual_bottom_rows(area.as_size()));
        let mut top = area;
        let bottom = cut(&mut top, rows.min(area.height.saturating_sub(kept_rows)));
        if is_narrow(area.width) {
            return Self::stacked(top, bottom);
        }

        let (side_columns, far_columns) = match area.width {
            ..80 => (26, 0),
            80..140 => (30, 0),
            140..180 => (30, 32),
            _ => (36, 40),
        };
        let map =
            Rect { width: area.width.saturating_sub(side_columns + far_columns) / 2 * 2, ..top };
        let far_side = after(top, area.width - far_columns, 0);
        let side = Rect { width: area.width - map.width - far_columns, ..after(top, map.width, 0) };

        let (mut in_view, mut inventory) = (after(side, 0, VITALS_ROWS), far_side);
        let rows = in_view.height;
        let resistances = if far_columns > 0 {
            cut(&mut inventory, (top.height / 3).min(19))
        } else {
            cut(&mut in_view, if rows >= 20 { 4 } else { 0 })
        };
        if far_columns == 0 && rows >= 20 {
            inventory = cut(&mut in_view, rows / 3);
        }
        if rows < 2 {
            in_view.height = 0;
        }
        let least = if rows < 8 { 3 } else { 4 };
        let ground_rows = if rows < 6 { rows } else { (in_view.height * 2 / 5).max(least) };
        let ground = cut(&mut in_view, ground_rows);
        let status = Rect { height: 0, ..in_view };
        let vitals = Rect { height: VITALS_ROWS, ..side };
        Self {
            map,
            side,
            far_side,
            vitals,
            status,
            in_view,
            ground,
            inventory,
            resistances,
            bottom,
        }
    }

    /// The vitals above a map of the full width, and under it "In view" beside "Here".
    fn stacked(top: Rect, bottom: Rect) -> Self {
        let vitals = Rect { height: NARROW_VITALS_ROWS, ..top };
        let mut map = after(top, 0, NARROW_VITALS_ROWS);
        let rows = if map.height < 10 { 0 } else { (map.height / 5).clamp(2, 7) };
        let lists = cut(&mut map, rows);
        let in_view = Rect { width: lists.width / 2, ..lists };
        let ground = after(lists, in_view.width, 0);
        let status = Rect { height: 0, ..map };
        map.width -= map.width % 2;
        Self { map, side: ground, vitals, status, in_view, ground, bottom, ..Self::default() }
    }

    /// Makes room for scripts' status lines. The "In view" pane gives way, but keeps its title and
    /// two rows. In a narrow window the map does, by up to a quarter.
    pub fn with_status(mut self, lines: usize) -> Self {
        let (room, pane) = match is_narrow(self.bottom.width) {
            true => (self.map.height / 4, &mut self.map),
            false => (self.in_view.height.saturating_sub(3), &mut self.in_view),
        };
        self.status.height = u16::try_from(lines).map_or(room, |lines| lines.min(room));
        *pane = after(*pane, 0, self.status.height);
        self
    }

    /// A tile is two columns wide.
    pub fn tiles(&self) -> Extent {
        Extent::new(self.map.width / 2, self.map.height)
    }
}

/// The view that fills the map pane wherever in the dead zone the player stands.
pub fn wanted_view(size: Size) -> Extent {
    let tiles = Layout::new(Rect::new(0, 0, size.width, size.height), 0).tiles();
    let side = |side: u16| side.saturating_add(2 * dead_zone(side)) | 1;
    Extent::new(side(tiles.width), side(tiles.height))
}
