//! Reads and writes the rows of maps, links, marks and landings.

use anyhow::Result;
use rusqlite::types::Type;
use rusqlite::{Params, Row, params};

use super::database::{Database, TABLES};
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::world::MapName;
use crate::world::marks::Mark;
use crate::world::spot::PieceId;

/// A tile of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub piece: PieceId,
    pub place: Point,
}

/// Where a set of coordinates lies: on which piece, and what to add to get the piece's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub piece: PieceId,
    pub offset: Point,
}

impl Frame {
    pub fn locate(self, place: Point) -> Location {
        Location { piece: self.piece, place: place + self.offset }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: Location,
    pub to: Location,
    pub is_applied: bool,
}

#[derive(Clone, Debug)]
pub struct MapRow {
    pub piece: PieceId,
    pub map: MapName,
    /// The area in which the player has stood on the map.
    pub stood: Area,
}

impl MapRow {
    /// All that may have been seen from the map. A save is due every few steps, and sight is short.
    pub fn surroundings(&self) -> Area {
        self.stood.grown(48)
    }
}

/// Of a piece's maps, the one that `place` is taken to be on.
pub fn nearest_map<'r>(
    rows: impl IntoIterator<Item = &'r MapRow>,
    place: Point,
) -> Option<&'r MapName> {
    // Counting a diagonal as one step would make ties along the edge between two maps.
    let gap = |row: &&MapRow| {
        let Point { x, y } = row.stood.nearest(place);
        x.abs_diff(place.x).saturating_add(y.abs_diff(place.y))
    };
    rows.into_iter().min_by_key(gap).map(|row| &row.map)
}

/// The schema that holds a piece's rows.
pub fn schema(piece: PieceId) -> &'static str {
    if piece < 0 { "temp" } else { "main" }
}

pub fn point(row: &Row, first: usize) -> rusqlite::Result<Point> {
    Ok(Point::new(row.get(first)?, row.get(first + 1)?))
}

pub fn location(row: &Row, first: usize) -> rusqlite::Result<Location> {
    Ok(Location { piece: row.get(first)?, place: point(row, first + 1)? })
}

/// Text is cleaned again, since anyone may have written the file.
pub fn text(row: &Row, index: usize) -> rusqlite::Result<Text> {
    Ok(row.get_ref(index)?.as_str()?.into())
}

/// Reads a column that holds one of an enum's names.
pub fn named<T: std::str::FromStr>(row: &Row, index: usize) -> rusqlite::Result<T> {
    let name = row.get_ref(index)?.as_str()?;
    name.parse().map_err(|_| rusqlite::Error::InvalidColumnType(index, name.into(), Type::Text))
}

impl Database {
    /// The rows of `maps` for which `condition` holds.
    pub fn maps(&self, condition: &str, params: impl Params) -> Result<Vec<MapRow>> {
        self.rows(&format!("SELECT * FROM all_maps WHERE {condition}"), params, |row| {
            let map = MapName { path: text(row, 1)?, name: text(row, 2)? };
            let stood = Area { low: point(row, 3)?, high: point(row, 5)? };
            Ok(MapRow { piece: row.get(0)?, map, stood })
        })
    }

    /// Adds a map to a piece, or widens the area in which the player has stood on it.
    pub fn add_map(&self, row: &MapRow) -> Result<()> {
        let MapRow { piece, map: MapName { path, name }, stood: Area { low, high } } = row;
        let sql = format!(
            "INSERT INTO {}.maps VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
             name = excluded.name, x = min(x, excluded.x), y = min(y, excluded.y),
             last_x = max(last_x, excluded.last_x), last_y = max(last_y, excluded.last_y)",
            schema(*piece)
        );
        self.execute(&sql, (piece, path.as_str(), name.as_str(), low.x, low.y, high.x, high.y))
    }

    pub fn links(&self, condition: &str, params: impl Params) -> Result<Vec<Link>> {
        self.rows(&format!("SELECT * FROM all_links WHERE {condition}"), params, |row| {
            Ok(Link { from: location(row, 0)?, to: location(row, 3)?, is_applied: row.get(6)? })
        })
    }

    pub fn remove_link(&self, Link { from, to, .. }: Link) -> Result<()> {
        let sql = "DELETE FROM SCHEMA.links WHERE (piece, x, y, to_piece) = (?, ?, ?, ?)";
        self.execute_on_both(sql, params![from.piece, from.place.x, from.place.y, to.piece])
    }

    pub fn links_from(&self, Location { piece, place }: Location) -> Result<Vec<Link>> {
        self.links("(piece, x, y) = (?, ?, ?)", (piece, place.x, place.y))
    }

    /// Removes the links of an exit, except those that lead to the pieces `kept`.
    pub fn remove_links(&self, from: Location, kept: &[PieceId]) -> Result<()> {
        let links = self.links_from(from)?.into_iter();
        links.filter(|it| !kept.contains(&it.to.piece)).try_for_each(|it| self.remove_link(it))
    }

    pub fn add_link(&self, Link { from, to, is_applied }: Link) -> Result<()> {
        let (schema, here, there) = (schema(from.piece.min(to.piece)), from.place, to.place);
        let sql = format!("REPLACE INTO {schema}.links VALUES (?, ?, ?, ?, ?, ?, ?)");
        self.execute(&sql, (from.piece, here.x, here.y, to.piece, there.x, there.y, is_applied))
    }

    pub fn marks(
        &self,
        condition: &str,
        params: impl Params,
    ) -> Result<Vec<(Location, Mark, Text)>> {
        let sql = format!("SELECT * FROM all_marks WHERE {condition}");
        self.rows(&sql, params, |row| Ok((location(row, 0)?, named(row, 3)?, text(row, 4)?)))
    }

    pub fn marks_in(&self, piece: PieceId, area: Area) -> Result<Vec<(Location, Mark, Text)>> {
        let condition = "piece = ? AND x BETWEEN ? AND ? AND y BETWEEN ? AND ?";
        self.marks(condition, (piece, area.low.x, area.high.x, area.low.y, area.high.y))
    }

    /// With no `text`, removes the mark.
    pub fn set_mark(&self, at: Location, mark: Mark, text: Option<&str>) -> Result<()> {
        let (Location { piece, place: Point { x, y } }, mark) = (at, <&str>::from(mark));
        let table = format!("{}.marks", schema(piece));
        let Some(text) = text else {
            let sql = format!("DELETE FROM {table} WHERE (piece, x, y, mark) = (?, ?, ?, ?)");
            return self.execute(&sql, (piece, x, y, mark));
        };
        self.execute(
            &format!("REPLACE INTO {table} VALUES (?, ?, ?, ?, ?)"),
            (piece, x, y, mark, text),
        )
    }

    pub fn landing(&self, cause: &str) -> Result<Vec<Location>> {
        self.rows("SELECT * FROM all_landings WHERE cause = ?", [cause], |row| location(row, 1))
    }

    pub fn set_landing(&self, cause: &str, Location { piece, place }: Location) -> Result<()> {
        let sql = format!("REPLACE INTO {}.landings VALUES (?, ?, ?, ?)", schema(piece));
        self.execute(&sql, (cause, piece, place.x, place.y))
    }

    /// Removes a piece, with all that is on it and all that leads to it.
    pub fn remove_piece(&self, piece: PieceId) -> Result<()> {
        for table in TABLES {
            self.execute_on_both(
                &format!("DELETE FROM SCHEMA.{table} WHERE piece = ?"),
                &[&piece],
            )?;
        }
        self.execute_on_both("DELETE FROM SCHEMA.links WHERE to_piece = ?", &[&piece])?;
        self.execute("DELETE FROM pieces WHERE id = ?", [piece])
    }
}
