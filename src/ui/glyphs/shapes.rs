//! Things drawn with lines: walls that join, and the outlines of buildings.

use crate::faces::facts::PLAIN;
use crate::faces::facts::joins::{EAST, NORTH, SOUTH, WEST};
use crate::protocol::{Extent, Point};

/// Indexed by a wall's joins. A stub is drawn as a whole line, which every font has.
const LINES: [char; 16] =
    ['■', '│', '─', '└', '│', '│', '┌', '├', '─', '┘', '─', '┴', '┐', '┤', '┬', '┼'];

pub fn wall(joins: u8, weak: bool, ascii: bool) -> [char; 2] {
    let upright = joins & (NORTH | SOUTH) != 0;
    let level = joins & (EAST | WEST) != 0;
    let line = match (ascii, weak, upright, level) {
        (false, true, true, false) => '┆',
        (false, true, false, true) => '┄',
        (false, ..) => LINES[usize::from(joins) % LINES.len()],
        (true, true, ..) => ':',
        (true, _, true, false) => '|',
        (true, _, false, true) => '-',
        // Not `+`, which is a door.
        (true, ..) => '#',
    };
    // A wall that ends from the west fills its tile, or it would seem to leave a gap.
    let eastward = match (joins & EAST != 0 || joins == WEST, ascii) {
        (false, _) => ' ',
        (true, true) => '-',
        (true, false) if weak => '┄',
        (true, false) => '─',
    };
    [line, eastward]
}

/// The tile at `offset` of a building larger than one tile. Its sign is the start of its kind.
pub fn building(kind: &str, size: Extent, offset: Point, ascii: bool) -> [char; 2] {
    let (columns, rows) = (i32::from(size.width) * 2, i32::from(size.height));
    // Four letters are the fewest that can be read, so a narrow sign covers the outline.
    let room = if columns < 4 || kind == PLAIN { 0 } else { (columns - 2).max(4) };
    let length = room.min(i32::try_from(kind.len()).unwrap_or(room));
    let start = (columns - length) / 2;
    [0, 1].map(|half| {
        let column = offset.x * 2 + half;
        let on_sign = offset.y == rows / 2 && (start..start + length).contains(&column);
        let letter = usize::try_from(column - start).ok().and_then(|n| kind.as_bytes().get(n));
        match letter.filter(|letter| on_sign && letter.is_ascii_graphic()) {
            Some(letter) if column == start => char::from(letter.to_ascii_uppercase()),
            Some(&letter) => char::from(letter),
            None if rows == 1 && length > 0 && columns - length < 2 => ' ',
            None => outline(Point::new(column, offset.y), Point::new(columns - 1, rows - 1), ascii),
        }
    })
}

fn outline(at: Point, last: Point, ascii: bool) -> char {
    let [left, middle, right] = match (at.y == 0, at.y == last.y, ascii) {
        (true, true, false) => ['[', '⌂', ']'],
        (true, false, false) => ['╭', '─', '╮'],
        (false, false, false) => ['│', ' ', '│'],
        (false, true, false) => ['╰', '─', '╯'],
        (true, true, true) => ['[', '^', ']'],
        (true, false, true) => ['/', '^', '\\'],
        (false, false, true) => ['|', ' ', '|'],
        (false, true, true) => ['|', '_', '|'],
    };
    match at.x {
        0 => left,
        x if x == last.x => right,
        _ => middle,
    }
}
