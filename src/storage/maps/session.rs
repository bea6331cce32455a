//! Puts each visit on a piece, and joins pieces as soon as they are known to overlap.
//!
//! A visit always begins as a piece of its own. So whatever the player has seen is kept, whether or
//! not the position is ever found.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::params;
use rustc_hash::FxHashMap;

use super::chunk::{CHUNK, Chunks, chunks_of, corner};
use super::database::Database;
use super::matching;
use super::rows::{Frame, Link, Location, MapRow, nearest_map};
use super::tiles::{Edit, recall, view};
use crate::game::maps::{Arrival, Cause, Changes, Exit, Reply, Tiles};
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::world::MapName;
use crate::world::marks::Mark;
use crate::world::spot::{Origin, PieceId, Spot, VisitId};

/// How far around the player each save recalls, and the most that a request may.
const RECALL_RADIUS: i32 = 64;
const MAX_RECALL_RADIUS: i32 = 320;

/// How far around the player a visit is compared with other pieces.
const OWN_VIEW_RADIUS: i32 = 40;

/// How far from where the player has stood on a map its tiles are looked for, and the widest such area.
const OTHER_VIEW_MARGIN: i32 = 64;
const MAX_OTHER_VIEW_RADIUS: i32 = 160;

/// An exit and the landing of the exit that leads back are at most this far apart.
const MAX_EXIT_GAP: u32 = 4;

/// A visit leaves its piece when this many tiles of one save, and a quarter of them, contradict it.
const MIN_CONTRADICTIONS: usize = 12;

/// Beyond this, a map's smallest piece without notes is dropped.
const MAX_PIECES_OF_A_MAP: usize = 24;

/// Beyond this, the oldest piece of those that last for the run is dropped, if it has no notes.
const MAX_TEMPORARY_PIECES: usize = 1_000;

/// How many visits back a [`Spot`] can still be found.
const MAX_VISITS_KEPT: VisitId = 1_000;

/// What the store knows of this run. It is restored if a transaction fails.
#[derive(Clone, Default)]
pub struct Session {
    /// The visits, and the pieces that have been joined to others.
    frames: FxHashMap<Origin, Frame>,
    visit: VisitId,
    character: Text,
    player: Point,
    /// Whether the visit shares its piece with earlier ones.
    is_joined: bool,
    /// The chunks that the last save recalled.
    recalled: Option<Area>,
    last_temporary_piece: PieceId,
}

/// Random maps reuse their paths, and a map with no path cannot be told from its like.
fn is_temporary(map: &MapName) -> bool {
    map.path.is_empty() || map.path.starts_with("/random/")
}

/// As much of `area` as lies within `radius` of its centre.
fn limited(area: Area, radius: i32) -> Area {
    let limit = Area::from(area.centre()).grown(radius);
    Area { low: limit.nearest(area.low), high: limit.nearest(area.high) }
}

impl Session {
    fn frame_of(&self, origin: Origin) -> Option<Frame> {
        let mut frame = match origin {
            Origin::Piece(piece) => Frame { piece, offset: Point::default() },
            Origin::Visit(_) => *self.frames.get(&origin)?,
        };
        while let Some(next) = self.frames.get(&Origin::Piece(frame.piece)) {
            frame = Frame { piece: next.piece, offset: frame.offset + next.offset };
        }
        Some(frame)
    }

    /// The present visit's frame, and where the player stands.
    pub fn position(&self) -> Option<(Frame, Location)> {
        self.frame_of(Origin::Visit(self.visit)).map(|frame| (frame, frame.locate(self.player)))
    }

    pub fn resolve(&self, spot: Spot) -> Option<(PieceId, Area)> {
        self.frame_of(spot.origin).map(|frame| (frame.piece, spot.area.moved(frame.offset)))
    }

    /// The pieces of other characters' own maps, such as apartments, unless the player is on one.
    pub fn closed_pieces(&self, database: &Database) -> Result<Vec<PieceId>> {
        let (own, here) = (format!("~{}/", self.character), self.position().map(|it| it.0.piece));
        let rows = database.maps("path >= '~'", [])?.into_iter();
        let closed = rows.filter(|row| !row.map.path.starts_with(&own) && Some(row.piece) != here);
        Ok(closed.map(|row| row.piece).collect())
    }

    pub fn save(&mut self, database: &Database, changes: &Changes) -> Result<Reply> {
        let (mut chunks, map) = (Chunks::new(database), changes.map.clone().unwrap_or_default());
        let (origin, is_new) = (Origin::Visit(changes.visit), changes.arrival.is_some());
        (self.visit, self.player) = (changes.visit, changes.player);
        self.character.clone_from(&changes.character);
        if is_new {
            self.begin_visit(database, &map)?;
        }
        let Some(frame) = self.frame_of(origin) else { return Ok(Reply::Lost) };
        // Another client may have joined the piece to another, or forgotten it.
        let is_there = is_new || !database.maps("piece = ? LIMIT 1", [frame.piece])?.is_empty();
        let is_sound = is_there && is_temporary(&map) == (frame.piece < 0);
        if !is_sound || !self.write_tiles(&mut chunks, frame, &changes.tiles)? {
            self.frames.remove(&origin);
            return Ok(Reply::Lost);
        }
        let stood = frame.locate(changes.player).place.into();
        database.add_map(&MapRow { piece: frame.piece, map: map.clone(), stood })?;
        for (place, mark, text) in &changes.marks {
            database.set_mark(frame.locate(*place), *mark, text.as_deref())?;
            if (*mark, text) == (Mark::WalkOnExit, &None) {
                database.remove_links(frame.locate(*place), &[])?;
            }
        }
        if is_new || !changes.tiles.is_empty() {
            self.join_pieces(&mut chunks, &map, changes)?;
        }
        let Some((frame, player)) = self.position() else { return Ok(Reply::Lost) };
        if let Some(arrival) = &changes.arrival {
            self.record_arrival(database, frame, arrival, &map)?;
        }
        database.set_landing(&login_cause(changes), player)?;

        let window = chunks_of(Area::from(player.place).grown(RECALL_RADIUS));
        match self.recalled.replace(window) {
            Some(before) if before == window => Ok(Reply::Nothing),
            before => recall(&mut chunks, frame, window, before),
        }
    }

    pub fn recall(&self, database: &Database, area: Area) -> Result<Reply> {
        let Some((frame, _)) = self.position() else { return Ok(Reply::Nothing) };
        let window = chunks_of(limited(area.moved(frame.offset), MAX_RECALL_RADIUS));
        recall(&mut Chunks::new(database), frame, window, None)
    }

    /// Makes the next save recall all that is around the player.
    pub fn forget_recall(&mut self) {
        self.recalled = None;
    }

    fn begin_visit(&mut self, database: &Database, map: &MapName) -> Result<()> {
        let piece = if is_temporary(map) {
            let sql = "SELECT DISTINCT piece FROM temp.maps ORDER BY piece DESC";
            let oldest_first = database.rows(sql, [], |row| row.get(0))?;
            if oldest_first.len() > MAX_TEMPORARY_PIECES {
                drop_least(database, oldest_first.into_iter().enumerate().collect())?;
            }
            self.last_temporary_piece -= 1;
            self.last_temporary_piece
        } else {
            database.execute("INSERT INTO pieces DEFAULT VALUES", [])?;
            database.0.last_insert_rowid()
        };
        // A small map then fits in one chunk.
        let offset = CHUNK.centre() - self.player;
        self.frames.insert(Origin::Visit(self.visit), Frame { piece, offset });
        self.frames.remove(&Origin::Visit(self.visit.wrapping_sub(MAX_VISITS_KEPT)));
        (self.is_joined, self.recalled) = (false, None);
        Ok(())
    }

    /// Returns false, and writes nothing, if the tiles show that the visit is on the wrong piece.
    fn write_tiles(&self, chunks: &mut Chunks, frame: Frame, tiles: &Tiles) -> Result<bool> {
        let stacks: Vec<_> = tiles.iter().map(|(tile, _)| chunks.stack_of(tile)).try_collect()?;
        let placed = stacks.iter().zip(tiles).flat_map(|(stack, (_, places))| {
            places.iter().map(move |&place| (place + frame.offset, stack))
        });
        let edit = Edit::new(chunks, frame.piece, placed, true)?;
        let contradicts =
            edit.different >= MIN_CONTRADICTIONS && edit.different * 4 >= edit.compared;
        if self.is_joined && contradicts {
            return Ok(false);
        }
        edit.write(chunks).map(|()| true)
    }

    /// The places where the arrival may have landed, going by earlier ones, each with how far its
    /// exit is from the one taken. The likeliest comes first.
    fn expected_landings(
        &self,
        database: &Database,
        changes: &Changes,
        map: &MapName,
    ) -> Result<Vec<(u32, Location)>> {
        let by_cause =
            |cause: &str| Ok(database.landing(cause)?.into_iter().map(|it| (0, it)).collect());
        let (left, exit) = match changes.arrival.as_ref().map(|arrival| &arrival.cause) {
            Some(Cause::Login) => return by_cause(&login_cause(changes)),
            Some(Cause::Command(command)) => return by_cause(command),
            Some(Cause::Unknown) => {
                let landings = database.landing(&unknown_cause(map))?;
                return Ok(landings.into_iter().map(|it| (MAX_EXIT_GAP, it)).collect());
            }
            Some(Cause::Exit(left, exit)) => (left, exit),
            None => return Ok(Vec::new()),
        };
        let Some(from) = self.frame_of(Origin::Visit(*left)).map(|it| it.locate(exit.place)) else {
            return Ok(Vec::new());
        };
        let gap = |near: Location| near.place.distance(from.place);
        let there = database.links("piece = ?", [from.piece])?.into_iter();
        let back = database.links("to_piece = ?", [from.piece])?.into_iter();
        let all = (there.map(|it| (gap(it.from), it.to)))
            .chain(back.map(|it| (gap(it.to).max(1), it.from)));
        Ok(all.filter(|&(gap, _)| gap <= MAX_EXIT_GAP).sorted_by_key(|&(gap, _)| gap).collect())
    }

    fn join_pieces(&mut self, chunks: &mut Chunks, map: &MapName, changes: &Changes) -> Result<()> {
        let database = chunks.database;
        let expected = self.expected_landings(database, changes, map)?;
        let landing = changes.arrival.as_ref().map_or(changes.player, |arrival| arrival.landing);
        let mut others = database.maps("path = ?", [map.path.as_str()])?;
        // Only the likeliest counts: neighbouring exits may lead to rooms that look alike.
        let expected =
            expected.into_iter().find(|(_, it)| others.iter().any(|row| row.piece == it.piece));
        let is_expected = |piece| expected.is_some_and(|(_, landing)| landing.piece == piece);
        // With no path to go by, any two shops of one design would match.
        others.retain(|other| !map.path.is_empty() || is_expected(other.piece));
        others.sort_by_key(|other| !is_expected(other.piece));
        let mut unjoined = Vec::new();
        for MapRow { piece, stood, .. } in others {
            let position = self.position().filter(|(frame, _)| frame.piece != piece);
            let Some((frame, player)) = position else { continue };
            let own = view(chunks, frame.piece, Area::from(player.place).grown(OWN_VIEW_RADIUS))?;
            let mut offset = None;
            if let Some((gap, Location { place, .. })) = expected.filter(|_| is_expected(piece)) {
                let other = view(chunks, piece, Area::from(place).grown(OWN_VIEW_RADIUS))?;
                let is_exact =
                    gap == 0 && changes.arrival.as_ref().is_some_and(|it| !it.is_crowded);
                let expected = place - frame.locate(landing).place;
                offset = matching::offset_near(&own, &other, expected, is_exact);
            }
            if offset.is_none() && !map.path.is_empty() {
                let area = limited(stood.grown(OTHER_VIEW_MARGIN), MAX_OTHER_VIEW_RADIUS);
                let other = view(chunks, piece, area)?;
                offset = matching::offset_anywhere(&own, &other);
                unjoined.extend(offset.is_none().then_some((other.len(), piece)));
            }
            if let Some(offset) = offset {
                self.join(chunks, frame.piece, Frame { piece, offset })?;
            }
        }
        if unjoined.len() > MAX_PIECES_OF_A_MAP {
            drop_least(database, unjoined)?;
        }
        Ok(())
    }

    /// Moves the smaller of the two pieces onto the larger. Where both know a tile, `own` is right.
    fn join(&mut self, chunks: &mut Chunks, own: PieceId, onto: Frame) -> Result<()> {
        let database = chunks.database;
        let is_own_moved = chunks.list(own)?.len() <= chunks.list(onto.piece)?.len();
        let (moved, onto) = match is_own_moved {
            true => (own, onto),
            false => (onto.piece, Frame { piece: own, offset: Point::default() - onto.offset }),
        };
        for at in chunks.list(moved)? {
            let chunk = chunks.read_one(moved, at)?;
            let placed = CHUNK.points().map(|it| (corner(at) + it + onto.offset, chunk.get(it)));
            Edit::new(chunks, onto.piece, placed, is_own_moved)?.write(chunks)?;
        }
        for row in database.maps("piece = ?", [moved])? {
            let stood = row.stood.moved(onto.offset);
            database.add_map(&MapRow { piece: onto.piece, stood, ..row })?;
        }
        for (at, _, text) in database.marks("piece = ? AND mark = 'note'", [moved])? {
            let there = onto.locate(at.place);
            let mut marks = database.marks_in(there.piece, there.place.into())?.into_iter();
            if let Some((.., other)) = marks.find(|it| it.1 == Mark::Note && it.2 != text) {
                let both = format!("{other}; {text}");
                [at, there]
                    .into_iter()
                    .try_for_each(|it| database.set_mark(it, Mark::Note, Some(&both)))?;
            }
        }
        let conflict = if is_own_moved { "REPLACE" } else { "IGNORE" };
        for (table, prefix) in [("marks", ""), ("links", ""), ("links", "to_"), ("landings", "")] {
            let sql = format!(
                "UPDATE OR {conflict} SCHEMA.{table} SET {prefix}piece = ?,
                 {prefix}x = {prefix}x + ?, {prefix}y = {prefix}y + ? WHERE {prefix}piece = ?"
            );
            database
                .execute_on_both(&sql, params![onto.piece, onto.offset.x, onto.offset.y, moved])?;
        }
        self.frames.insert(Origin::Piece(moved), onto);
        (self.is_joined, self.recalled) = (true, None);
        database.remove_piece(moved)
    }

    fn record_arrival(
        &self,
        database: &Database,
        frame: Frame,
        arrival: &Arrival,
        map: &MapName,
    ) -> Result<()> {
        let landing = frame.locate(arrival.landing);
        let (left, Exit { place, head, is_applied }) = match &arrival.cause {
            Cause::Exit(left, exit) => (self.frame_of(Origin::Visit(*left)), *exit),
            Cause::Command(command) => return database.set_landing(command, landing),
            Cause::Login | Cause::Unknown => {
                return database.set_landing(&unknown_cause(map), landing);
            }
        };
        let Some(left) = left else { return Ok(()) };
        let (from, maps_left) = (left.locate(place), database.maps("piece = ?", [left.piece])?);
        let Some(map_left) = nearest_map(&maps_left, from.place) else {
            return Ok(());
        };
        // One door leads each character to an apartment of their own.
        database.remove_links(from, &self.closed_pieces(database)?)?;
        database.add_link(Link { from, to: landing, is_applied })?;
        database.set_mark(from, Mark::WalkOnExit, (!is_applied).then_some(""))?;
        let name = Some(map.name.as_str()).filter(|_| map_left != map && !is_temporary(map));
        database.set_mark(left.locate(head), Mark::LeadsTo, name)?;

        let Some(Exit { place, is_applied, .. }) = arrival.way_back else { return Ok(()) };
        let back = frame.locate(place);
        let known = database.links("(piece, to_piece) = (?, ?)", (back.piece, from.piece))?;
        let is_known = known.iter().any(|it| it.to.place.distance(from.place) <= MAX_EXIT_GAP);
        if database.links_from(back)?.is_empty() && !(is_known && back == landing) {
            database.add_link(Link { from: back, to: from, is_applied })?;
        }
        Ok(())
    }
}

/// No command has a line break, so this is no command's text.
fn login_cause(changes: &Changes) -> String {
    format!("login\n{}", changes.character)
}

/// Death and a word of recall lead to the same bed each time, which is often where a login has led.
fn unknown_cause(map: &MapName) -> String {
    format!("unknown\n{}", map.path)
}

/// Of these pieces, each with its worth, drops the least that has no note and no other map.
fn drop_least(database: &Database, pieces: Vec<(usize, PieceId)>) -> Result<()> {
    for (_, piece) in pieces.into_iter().sorted() {
        if database.marks("piece = ? AND mark IN ('note', 'avoid')", [piece])?.is_empty()
            && database.maps("piece = ?", [piece])?.len() == 1
        {
            return database.remove_piece(piece);
        }
    }
    Ok(())
}
