//! How the play screen is divided.

use ratatui::layout::{Rect, Size};

use super::camera::dead_zone;
use crate::geometry::Extent;
use crate::ui::widgets::after;

/// The vitals, and with them the player's surroundings, are never covered.
pub const LEAST_TOP_ROWS: u16 = 7;

pub struct Layout {
    pub map: Rect,
    /// With the border on its left.
    pub side: Rect,
    /// The full width, so that the terminal can scroll it: a rule, messages, and the last row.
    pub bottom: Rect,
}

impl Layout {
    pub fn usual_bottom_rows(height: u16) -> u16 {
        (height / 4).clamp(5, 14)
    }

    pub fn new(area: Rect, wanted_bottom_rows: u16) -> Self {
        let most = area.height.saturating_sub(LEAST_TOP_ROWS.max(area.height / 3));
        let top_rows =
            area.height - wanted_bottom_rows.max(Self::usual_bottom_rows(area.height)).min(most);
        let side_columns = match area.width {
            ..80 => 26,
            80..140 => 30,
            _ => 38,
        };
        let map_columns = area.width.saturating_sub(side_columns) / 2 * 2;
        let top = Rect { height: top_rows, ..area };
        Self {
            map: Rect { width: map_columns, ..top },
            side: after(top, map_columns, 0),
            bottom: after(area, 0, top_rows),
        }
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
