//! The latest messages, under the map.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::unread::Unread;
use crate::action::{Action, Panel};
use crate::game::{Game, Replies};
use crate::ui::style;
use crate::ui::widgets::taps::Tap;
use crate::ui::widgets::{Canvas, after, prose};
use crate::world::messages::Entry;

fn rows(entry: &Entry, replies: &Replies, width: u16) -> Vec<Line<'static>> {
    let lines = match replies.number(entry.serial) {
        Some(number) => {
            let offer = entry.message.plain_text().replacen(" - ", " ", 1);
            vec![Span::styled(format!(" {number}"), style::KEY) + Span::raw(offer)]
        }
        None => prose::message(entry),
    };
    prose::wrap(&lines, width)
}

/// The rows that it takes to show all of any sign, book or speech since the player last acted.
pub fn rows_for_unread(game: &Game, unread: &Unread, width: u16) -> u16 {
    const MAX_EXAMINED: usize = 30;
    let (latest, replies) = (game.world().messages.iter().rev().take(MAX_EXAMINED), game.replies());
    let new: Vec<_> = latest.take_while(|entry| entry.serial > unread.read).collect();
    let is_to_be_read =
        |entry: &&Entry| entry.message.topic.is_prose() || replies.number(entry.serial).is_some();
    let Some(earliest) = new.iter().rposition(is_to_be_read) else { return 0 };
    let heights = new[..=earliest].iter().map(|entry| rows(entry, replies, width).len());
    u16::try_from(heights.sum::<usize>() + unread.tells.len()).unwrap_or(u16::MAX)
}

/// The newest message is at the bottom. A tell that would scroll away stays at the top.
pub fn draw(canvas: &mut Canvas, area: Rect, game: &Game, unread: &Unread) {
    let (messages, replies) = (&game.world().messages, game.replies());
    canvas.may_scroll(area);
    canvas.on_tap(area, Tap::OnMap(Action::Open(Panel::Messages)));
    let newest_first = messages.iter().rev().flat_map(|entry| {
        rows(entry, replies, area.width).into_iter().rev().map(|row| (entry.serial, row))
    });
    let shown: Vec<_> = newest_first.take(area.height.into()).collect();

    // A tell in the upper half is pinned already, because other pinned tells may cover that half.
    let half = usize::from(area.height / 2);
    let safe_from = shown.get(usize::from(area.height) - half).map_or(0, |&(serial, _)| serial);
    let leaving: Vec<_> = unread.tells.iter().filter(|tell| tell.serial <= safe_from).collect();
    let each = (half / leaving.len().max(1)).max(1);
    let first_rows = |tell: &&Entry| rows(tell, replies, area.width).into_iter().take(each);
    let pinned: Vec<_> = leaving.iter().flat_map(first_rows).collect();

    let unpinned =
        shown.into_iter().filter(|(serial, _)| !leaving.iter().any(|tell| tell.serial == *serial));
    for (row, (serial, line)) in after(area, 0, pinned.len() as u16).rows().rev().zip(unpinned) {
        canvas.line(row, line);
        if let Some(digit) = replies.number(serial).and_then(|it| it.try_into().ok()) {
            canvas.on_tap(row, Tap::OnMap(Action::Count(digit)));
        }
    }
    canvas.lines(area, pinned.into_iter().map(|line| line.patch_style(style::HEADING)));
}
