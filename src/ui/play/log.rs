//! The latest messages, under the map.

use ratatui::layout::Rect;

use crate::ui::widgets::{Canvas, prose};
use crate::world::messages::Messages;

/// The rows that it takes to show all of any sign, book or speech that came after `read`.
pub fn rows_for_unread_prose(messages: &Messages, read: u64, width: u16) -> u16 {
    const LOOKED_AT: usize = 30;
    let unread: Vec<_> =
        messages.iter().rev().take(LOOKED_AT).take_while(|entry| entry.serial > read).collect();
    let Some(earliest) = unread.iter().rposition(|entry| entry.message.topic.is_prose()) else {
        return 0;
    };
    let rows =
        unread[..=earliest].iter().map(|entry| prose::wrap(&prose::message(entry), width).len());
    u16::try_from(rows.sum::<usize>()).unwrap_or(u16::MAX)
}

/// The newest message is at the bottom.
pub fn draw(canvas: &mut Canvas, area: Rect, messages: &Messages) {
    let newest_first = messages.iter().rev();
    let rows = newest_first
        .flat_map(|entry| prose::wrap(&prose::message(entry), area.width).into_iter().rev());
    for (row, line) in area.rows().rev().zip(rows) {
        canvas.line(row, line);
    }
}
