//! Has the terminal move what it already shows, in place of sending it again.

use std::ops::Range;

use ratatui::layout::{Offset, Rect};

use super::Capabilities;
use super::grid::{Grid, GridCell};
use super::screen::Screen;

/// A part of the screen whose contents may have moved since the last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub area: Rect,
    /// If `None`, the encoder searches for a vertical move.
    pub by: Option<Offset>,
}

/// What deleting and inserting in one row costs, in cells that could be drawn instead.
const ROW_SHIFT_COST: usize = 4;

fn columns(area: Rect) -> Range<usize> {
    area.left().into()..area.right().into()
}

/// The vertical move that puts the most non-blank cells in the right place; `None` for no move.
pub fn find(shown: &Grid, wanted: &Grid, area: Rect) -> Option<Offset> {
    let filled =
        |y: u16| wanted.row(y)[columns(area)].iter().filter(|cell| !cell.is_blank()).count();
    let rows = area.top()..area.bottom();
    let is_same = |from, to| shown.row(from)[columns(area)] == wanted.row(to)[columns(area)];
    if rows.clone().all(|y| is_same(y, y)) {
        return None;
    }
    let kept = |&down: &i32| -> usize {
        let source =
            |y: u16| u16::try_from(i32::from(y) - down).ok().filter(|it| rows.contains(it));
        rows.clone().filter(|&y| source(y).is_some_and(|from| is_same(from, y))).map(filled).sum()
    };
    let height = i32::from(area.height);
    let best = (1 - height..height).chain([0]).max_by_key(kept)?;
    (best != 0).then_some(Offset { x: 0, y: best })
}

/// Moves as much of `area` as saves bytes. Other cells may change too; `screen` records which.
pub fn apply(screen: &mut Screen, wanted: &Grid, area: Rect, by: Offset, abilities: Capabilities) {
    let distance = |cells: i32| u16::try_from(cells.unsigned_abs()).unwrap_or(u16::MAX);
    let (across, down) = (distance(by.x), distance(by.y));
    // Terminals differ on what becomes of a wide character that is cut in two.
    let is_covered = |cell: &GridCell| cell.symbol == GridCell::COVERED;
    let has_wide = area.rows().any(|row| screen.grid.row(row.y).iter().any(is_covered));
    if across >= area.width || down >= area.height || has_wide {
        return;
    }
    // What moves in is blank, but on some terminals in the pen's background colour.
    screen.set_pen_for(GridCell::BLANK);
    let has_margins =
        abilities.has_margins && area.width < screen.grid.size.width && area.width > 1;
    if has_margins {
        screen.out.extend(b"\x1b[?69h");
        screen.csi_pair(area.left() + 1, area.right(), 's');
        (screen.column, screen.row) = (Some(0), 0);
    }
    if down > 0 {
        let moved =
            if has_margins { area } else { Rect { x: 0, width: screen.grid.size.width, ..area } };
        scroll(screen, moved, by.y, down);
    }
    if across > 0 {
        slide(screen, wanted, area, by.x, has_margins);
    }
    if has_margins {
        // Not every terminal forgets the margins along with the mode.
        screen.out.extend(b"\x1b[s\x1b[?69l");
        (screen.column, screen.row) = (Some(0), 0);
    }
}

/// Moves the cursor inside margins, where most relative moves would stop short.
fn jump(screen: &mut Screen, x: u16, y: u16) {
    match (screen.column, y.checked_sub(screen.row)) {
        (Some(column), Some(0)) if column == x => {}
        (Some(column), Some(1)) if column == x => screen.out.push(b'\n'),
        _ => screen.csi_pair(y + 1, x + 1, 'H'),
    }
    (screen.column, screen.row) = (Some(x), y);
}

/// Deletes or inserts lines at the top of a scroll region, which every terminal since the VT102 can.
fn scroll(screen: &mut Screen, area: Rect, down: i32, lines: u16) {
    screen.csi_pair(area.top() + 1, area.bottom(), 'r');
    (screen.column, screen.row) = (Some(0), 0);
    jump(screen, area.left(), area.top());
    screen.csi_count(lines, if down > 0 { 'L' } else { 'M' });
    screen.csi_count(1, 'r');
    (screen.column, screen.row) = (Some(0), 0);

    let rows: Vec<Vec<GridCell>> =
        area.rows().map(|row| screen.grid.row(row.y)[columns(area)].to_vec()).collect();
    for (index, y) in (0..).zip(area.top()..area.bottom()) {
        let cells = &mut screen.grid.row_mut(y)[columns(area)];
        match usize::try_from(index - down).ok().and_then(|from| rows.get(from)) {
            Some(source) => cells.copy_from_slice(source),
            None => cells.fill(GridCell::BLANK),
        }
    }
}

/// Deletes characters at one end of each row's part, and inserts as many at the other.
fn slide(screen: &mut Screen, wanted: &Grid, area: Rect, by: i32, has_margins: bool) {
    let (leftward, count) = (by < 0, by.unsigned_abs() as u16);
    let (blanks, kept) = (vec![GridCell::BLANK; count.into()], usize::from(area.width - count));
    let slid = |y: u16| {
        let (old, wanted) = (&screen.grid.row(y)[columns(area)], &wanted.row(y)[columns(area)]);
        let parts =
            if leftward { [&old[count.into()..], &blanks] } else { [&blanks[..], &old[..kept]] };
        let new = parts.concat();
        let wrong = |cells: &[GridCell]| {
            cells.iter().zip(wanted).filter(|(cell, wanted)| cell != wanted).count()
        };
        (wrong(&new) + ROW_SHIFT_COST < wrong(old)).then_some((y, new))
    };
    let rows: Vec<_> = (area.top()..area.bottom()).filter_map(slid).collect();
    let (start, end) = (area.left(), area.right() - count);
    if has_margins {
        for &(y, _) in &rows {
            jump(screen, start, y);
            screen.csi_count(count, if leftward { 'P' } else { '@' });
        }
    } else {
        // Deleting comes first, so that nothing is pushed off the screen's edge. Down a column,
        // each move is one byte.
        let (delete_at, insert_at) = if leftward { (start, end) } else { (end, start) };
        for &(y, _) in &rows {
            screen.move_to(delete_at, y);
            screen.csi_count(count, 'P');
            let (row, width) = (screen.grid.row_mut(y), usize::from(count));
            row[delete_at.into()..].rotate_left(width);
            row.iter_mut().rev().take(width).for_each(|cell| *cell = GridCell::BLANK);
        }
        for &(y, _) in &rows {
            screen.move_to(insert_at, y);
            screen.csi_count(count, '@');
            screen.grid.row_mut(y)[insert_at.into()..].rotate_right(count.into());
        }
    }
    for (y, new) in rows {
        screen.grid.row_mut(y)[columns(area)].copy_from_slice(&new);
    }
}
