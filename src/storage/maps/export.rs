//! Pieces as `glyphfire maps export` prints them.
//!
//! Later releases may add keys and characters, but must not change or remove any.

use std::cmp::Reverse;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::chunk::{CHUNK, Chunks, chunks_of, corner};
use super::database::Database;
use super::rows::{Link, MapRow, nearest_map};
use crate::game::maps::{Kind, Object};
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::world::map::HEAD_MARGIN;
use crate::world::spot::PieceId;

/// The overworld has 1,500 tiles a side.
const MAX_SIDE: u16 = 8_192;

#[derive(Serialize)]
pub struct Piece {
    pub id: PieceId,
    pub maps: Vec<Map>,
    pub left: i32,
    pub top: i32,
    pub rows: Vec<String>,
    pub marks: Vec<Mark>,
    pub exits: Vec<Exit>,
}

#[derive(Serialize)]
pub struct Map {
    pub id: Text,
    pub name: Text,
    /// A tile on the map, which tells where it lies among those that adjoin it.
    pub x: i32,
    pub y: i32,
}

#[derive(Serialize)]
pub struct Mark {
    pub kind: &'static str,
    pub x: i32,
    pub y: i32,
    pub text: Text,
}

#[derive(Serialize)]
pub struct Exit {
    pub x: i32,
    pub y: i32,
    pub by: &'static str,
    pub to: Landing,
}

#[derive(Serialize)]
pub struct Landing {
    pub piece: PieceId,
    pub map: Text,
    pub map_name: Text,
    pub x: i32,
    pub y: i32,
}

/// Which of a tile's things is shown, where the highest wins, and as what.
fn symbol(kind: Kind) -> (u8, u8) {
    match kind {
        Kind::Ground => (1, b'.'),
        Kind::Water => (2, b'~'),
        Kind::Road => (3, b':'),
        Kind::Scenery => (4, b'"'),
        Kind::Item => (5, b'*'),
        Kind::Hazard => (6, b'^'),
        Kind::Obstacle => (7, b'0'),
        Kind::Wall => (8, b'#'),
        Kind::Feature => (9, b'_'),
        Kind::Sign => (10, b'?'),
        Kind::Doorway => (11, b'\''),
        Kind::Door => (12, b'+'),
        Kind::Gate => (13, b'='),
        Kind::Building => (14, b'B'),
        Kind::Exit => (15, b'E'),
        Kind::Portal => (16, b'P'),
        Kind::Up => (17, b'<'),
        Kind::Down => (18, b'>'),
    }
}

/// The pieces of the map with this path, or of all maps, in order of path and then largest first.
pub fn export(database: &Database, path: Option<&str>) -> Result<Vec<Piece>> {
    let maps = database.maps("true ORDER BY path", [])?.into_iter();
    let (maps, mut chunks) = (maps.into_group_map_by(|row| row.piece), Chunks::new(database));
    let exit = |Link { from, to, is_applied }| {
        let (Point { x, y }, map) = (to.place, nearest_map(maps.get(&to.piece)?, to.place)?);
        let (map, map_name) = (map.path.clone(), map.name.clone());
        let (by, Point { x: from_x, y: from_y }) =
            (if is_applied { "apply" } else { "step" }, from.place);
        Some(Exit {
            x: from_x,
            y: from_y,
            by,
            to: Landing { piece: to.piece, map, map_name, x, y },
        })
    };
    let mut pieces = Vec::new();
    for (&id, rows) in &maps {
        let is_wanted = |row: &&MapRow| path.is_none_or(|path| row.map.path.as_str() == path);
        let wanted = rows.iter().filter(is_wanted).collect_vec();
        let Some(first) = wanted.first() else { continue };
        let area = match wanted.len() < rows.len() {
            true => first.surroundings(),
            false => bounds(&chunks, id)?.union(first.stood),
        };
        let (Point { x: left, y: top }, rows) = draw(&mut chunks, id, area)?;
        let maps = wanted.iter().map(|MapRow { map, stood, .. }| {
            let Point { x, y } = stood.centre();
            Map { id: map.path.clone(), name: map.name.clone(), x, y }
        });
        let marks = database.marks_in(id, area)?.into_iter().map(|(at, mark, text)| Mark {
            kind: mark.into(),
            x: at.place.x,
            y: at.place.y,
            text,
        });
        let marks = marks.sorted_by_key(|it| (it.y, it.x, it.kind)).collect();
        let links = database.links("piece = ? ORDER BY y, x, to_piece", [id])?.into_iter();
        let exits = links.filter(|link| area.contains(link.from.place)).filter_map(exit).collect();
        pieces.push(Piece { id, maps: maps.collect(), left, top, rows, marks, exits });
    }
    pieces.sort_by_cached_key(|Piece { id, maps, rows, .. }| {
        let size = rows.iter().flat_map(|row| row.bytes()).filter(|&it| it != b' ').count();
        (maps.first().map(|map| map.id.clone()), Reverse(size), *id)
    });
    Ok(pieces)
}

/// The tiles of all of a piece's chunks.
fn bounds(chunks: &Chunks, piece: PieceId) -> Result<Area> {
    let corners = chunks.list(piece)?.into_iter().map(corner);
    let areas = corners.map(|low| Area { low, high: low + corner(Point::new(1, 1)) });
    Ok(areas.reduce(Area::union).unwrap_or(CHUNK.centre().into()))
}

/// The rows of the smallest rectangle that holds all that was seen of `area`, and its top left tile.
fn draw(chunks: &mut Chunks, piece: PieceId, area: Area) -> Result<(Point, Vec<String>)> {
    let size = area.size();
    ensure!(size.width.max(size.height) <= MAX_SIDE, "a piece is over {MAX_SIDE} tiles a side");
    let (mut symbols, mut seen) = (vec![(0, b'.'); size.area()], vec![false; size.area()]);
    let (index, mut frame) = (|place| size.index(place - area.low), None::<Area>);
    for (at, chunk) in chunks.read(piece, chunks_of(area.grown(HEAD_MARGIN.into())))? {
        for (stack, places) in chunk.groups() {
            let places = places.iter().map(|&within| corner(at) + within);
            for &id in &stack.objects {
                let Object { kind, face, .. } = chunks.object(id)?;
                let covered = places.clone().flat_map(|it| Area::of_head(it, face.size).points());
                covered
                    .filter_map(index)
                    .for_each(|it| symbols[it] = symbols[it].max(symbol(*kind)));
            }
            for place in places.filter(|_| stack.is_seen) {
                let Some(index) = index(place) else { continue };
                seen[index] = true;
                frame = Some(frame.map_or(place.into(), |frame| frame.union(place.into())));
            }
        }
    }
    let Some(Area { low, high }) = frame else { return Ok((area.low, Vec::new())) };
    let character =
        |place| index(place).filter(|&it| seen[it]).map_or(' ', |it| symbols[it].1.into());
    let row = |y| (low.x..=high.x).map(|x| character(Point::new(x, y))).collect();
    Ok((low, (low.y..=high.y).map(row).collect()))
}
