//! How the play screen is divided. No pane follows the length of its list, so a step moves none.

use ratatui::layout::{Rect, Size};

use super::camera::dead_zone;
use crate::protocol::Extent;
use crate::ui::widgets::after;

/// The height of the vitals pane. No dialog covers these rows.
pub const VITALS_ROWS: u16 = 7;

/// A pane that does not fit is empty.
#[derive(Hash)]
pub struct Layout {
    pub map: Rect,
    /// Each column of panes includes the border on its left.
    pub side: Rect,
    pub far_side: Rect,
    /// Scripts' lines, under the vitals.
    pub status: Rect,
    pub in_view: Rect,
    pub ground: Rect,
    pub inventory: Rect,
    pub resistances: Rect,
    /// The full width, so that the terminal can scroll it: a rule, messages, and the last row.
    pub bottom: Rect,
}

/// Cuts `rows` off the bottom of `area`.
fn cut(area: &mut Rect, rows: u16) -> Rect {
    let piece = after(*area, 0, area.height.saturating_sub(rows));
    area.height -= piece.height;
    piece
}

impl Layout {
    pub fn usual_bottom_rows(height: u16) -> u16 {
        (height / 4).clamp(5, 14)
    }

    pub fn new(area: Rect, wanted_bottom_rows: u16) -> Self {
        let most = area.height.saturating_sub(VITALS_ROWS.max(area.height / 3));
        let mut top = area;
        let bottom =
            cut(&mut top, wanted_bottom_rows.max(Self::usual_bottom_rows(area.height)).min(most));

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
        Self { map, side, far_side, status, in_view, ground, inventory, resistances, bottom }
    }

    /// Makes room for scripts' status lines. The "In view" pane gives way, but keeps its title and two rows.
    pub fn with_status(self, lines: usize) -> Self {
        let room = self.in_view.height.saturating_sub(3);
        let height = u16::try_from(lines).map_or(room, |lines| lines.min(room));
        let (status, in_view) = (Rect { height, ..self.status }, after(self.in_view, 0, height));
        Self { status, in_view, ..self }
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
