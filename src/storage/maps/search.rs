//! Finds places, notes, signs and items on all maps.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::chunk::{Chunks, corner, things};
use super::database::Database;
use super::pattern::{Likeness, Pattern};
use super::rows::{Frame, Location, MapRow, location, nearest_map};
use super::targets::EXIT_COST;
use crate::game::maps::{Found, FoundKind, Kind, Query};
use crate::protocol::{Area, Extent};
use crate::text::Text;
use crate::world::marks::{ITEM_SEPARATOR, Mark, place_name};
use crate::world::spot::{Origin, PieceId, Spot};

const MAX_RESULTS: usize = 300;

/// Things of one name that are this near each other are one place, as the tiles of a wide gate are.
const SAME_PLACE: u32 = 2;

struct Candidate<'a> {
    name: &'a str,
    leads_to: Option<&'a Text>,
    kind: FoundKind,
    likeness: Likeness,
    piece: PieceId,
    area: Area,
}

/// Collects what matches.
struct Candidates<'a> {
    /// `None` matches every place, and nothing else.
    pattern: Option<Pattern>,
    list: Vec<Candidate<'a>>,
}

impl<'a> Candidates<'a> {
    fn likeness(&self, name: &str) -> Option<Likeness> {
        self.pattern.as_ref().map_or(Some(Likeness::Same), |pattern| pattern.likeness(name))
    }

    fn wants(&self, kind: FoundKind) -> bool {
        self.pattern.is_some() || kind <= FoundKind::Place
    }

    fn add_text(&mut self, name: &'a str, kind: FoundKind, Location { piece, place }: Location) {
        if let Some(likeness) = self.likeness(name).filter(|_| self.wants(kind)) {
            self.list.push(Candidate {
                name,
                leads_to: None,
                kind,
                likeness,
                piece,
                area: place.into(),
            });
        }
    }

    fn add_marks(&mut self, marks: &'a [(Location, Mark, Text)]) {
        for (at, mark, text) in marks {
            match mark {
                Mark::Note => self.add_text(text, FoundKind::Note, *at),
                Mark::Sign => self.add_text(text, FoundKind::Sign, *at),
                Mark::Items => text
                    .split(ITEM_SEPARATOR)
                    .for_each(|it| self.add_text(it, FoundKind::Item, *at)),
                _ => {}
            }
        }
    }

    /// Adds a thing by the name of its picture, or by the names among its tile's `marks`.
    fn add_thing(&mut self, thing: &'a Thing, at: Location, marks: &'a [(Location, Mark, Text)]) {
        let text =
            |wanted| marks.iter().find(|(_, mark, _)| *mark == wanted).map(|(.., text)| text);
        let (kind, real, leads_to) = match thing.kind {
            Kind::Item => (FoundKind::Item, text(Mark::Items), None),
            Kind::Sign => (FoundKind::Sign, text(Mark::Sign), None),
            Kind::Feature if self.pattern.is_none() => return,
            Kind::Feature => (FoundKind::Place, None, None),
            _ => (FoundKind::Place, text(Mark::Name), text(Mark::LeadsTo)),
        };
        // A picture's name is less telling than a real one.
        let of_picture = thing.likeness.map(|it| real.map_or(it, |_| it.max(Likeness::Words)));
        let of_names = || real.into_iter().chain(leads_to).filter_map(|it| self.likeness(it)).min();
        let likeness = match kind {
            FoundKind::Place => of_names().into_iter().chain(of_picture).min(),
            // What matches by its real name has been added with the marks.
            _ => of_picture.filter(|_| self.wants(kind) && of_names().is_none()),
        };
        let (name, area) = (real.unwrap_or(&thing.name), Area::of_head(at.place, thing.size));
        let candidate =
            |likeness| Candidate { name, leads_to, kind, likeness, piece: at.piece, area };
        self.list.extend(likeness.map(candidate));
    }
}

/// An object that can be searched for, and how well the name of its picture matches.
struct Thing {
    kind: Kind,
    name: Text,
    size: Extent,
    likeness: Option<Likeness>,
}

/// For each piece to which exits are known to lead: where they land, and after how many steps as the crow flies.
fn landings(database: &Database, start: Location) -> Result<FxHashMap<PieceId, (Location, u32)>> {
    let links = database.links("true", [])?.into_iter().into_group_map_by(|link| link.from.piece);
    let (mut landings, mut queue) = (FxHashMap::default(), VecDeque::from([(start, 0_u32)]));
    while let Some((landing, steps)) = queue.pop_front() {
        let Entry::Vacant(entry) = landings.entry(landing.piece) else { continue };
        entry.insert((landing, steps));
        let onward = links.get(&landing.piece).into_iter().flatten().map(|link| {
            let walk = link.from.place.distance(landing.place);
            (link.to, steps.saturating_add(walk).saturating_add(EXIT_COST))
        });
        queue.extend(onward.sorted_by_key(|&(_, steps)| steps));
    }
    Ok(landings)
}

pub fn find(
    database: &Database,
    position: Option<(Frame, Location)>,
    closed: &[PieceId],
    query: &Query,
) -> Result<Vec<Found>> {
    let pattern = match query {
        Query::Text(text) | Query::Best(text) => Some(Pattern::new(text)),
        Query::Places => None,
    };
    let (maps, marks) = (database.maps("true", [])?, database.marks("text != ''", [])?);
    let marks_at: FxHashMap<_, _> =
        marks.chunk_by(|a, b| a.0 == b.0).map(|it| (it[0].0, it)).collect();
    let kinds = "kind NOT IN ('ground', 'road', 'water', 'wall', 'scenery')";
    let objects = Chunks::new(database).read_objects(kinds, [])?.into_iter();
    let mut candidates = Candidates { pattern, list: Vec::new() };
    let objects = objects.map(|(id, object)| {
        let likeness = candidates.likeness(&object.name);
        (id, Thing { kind: object.kind, name: object.name, size: object.face.size, likeness })
    });
    let objects: FxHashMap<_, _> = objects.collect();

    candidates.add_marks(&marks);
    for MapRow { piece, map, stood } in maps.iter().filter(|row| !row.map.name.is_empty()) {
        candidates.add_text(
            &map.name,
            FoundKind::Map,
            Location { piece: *piece, place: stood.centre() },
        );
    }
    database.rows("SELECT piece, x, y, things FROM all_summaries", [], |row| {
        let Location { piece, place: chunk } = location(row, 0)?;
        for (id, within) in things(row.get_ref(3)?.as_blob()?) {
            let at = Location { piece, place: corner(chunk) + within };
            if let Some(thing) =
                objects.get(&id).filter(|it| it.likeness.is_some() || it.kind.is_entrance())
            {
                candidates.add_thing(thing, at, marks_at.get(&at).copied().unwrap_or_default());
            }
        }
        Ok(())
    })?;
    candidates.list.retain(|it| !closed.contains(&it.piece));
    rank(database, candidates.list, &maps, position, matches!(query, Query::Best(_)))
}

fn rank(
    database: &Database,
    mut candidates: Vec<Candidate>,
    maps: &[MapRow],
    position: Option<(Frame, Location)>,
    wants_best: bool,
) -> Result<Vec<Found>> {
    let landings =
        position.map(|(_, player)| landings(database, player)).transpose()?.unwrap_or_default();
    let distance = |it: &Candidate| {
        landings.get(&it.piece).map(|(at, steps)| steps.saturating_add(it.area.distance(at.place)))
    };
    if candidates.iter().any(|it| it.likeness < Likeness::Misspelt) {
        candidates.retain(|it| it.likeness < Likeness::Misspelt);
    }
    candidates.sort_by_cached_key(|it| {
        let merit = wants_best.then_some((it.likeness == Likeness::Parts, it.kind, it.likeness));
        (merit, distance(it).unwrap_or(u32::MAX), it.kind, it.piece, it.area.low.y, it.area.low.x)
    });

    let maps = maps.iter().into_group_map_by(|row| row.piece);
    let mut listed = FxHashMap::<_, Vec<Area>>::default();
    let results = candidates.iter().filter_map(|candidate| {
        let &Candidate { name, leads_to, kind, piece, area, .. } = candidate;
        let alike = listed.entry((name, leads_to, kind, piece)).or_default();
        let is_repeat = alike.iter().any(|other| match kind {
            FoundKind::Note => false,
            // Of each item, the nearest on a map is enough.
            FoundKind::Item => other.distance(area.high) <= 50,
            _ => other.distance(area.high) <= SAME_PLACE,
        });
        alike.extend((!is_repeat || kind != FoundKind::Item).then_some(area));
        let rows = maps.get(&piece).filter(|_| !is_repeat)?;
        let here = position.filter(|(frame, _)| frame.piece == piece);
        Some(Found {
            name: place_name(name, leads_to),
            kind,
            map: nearest_map(rows.iter().copied(), area.high)?.clone(),
            spot: Spot { origin: Origin::Piece(piece), area },
            place: here.map(|(frame, player)| area.nearest(player.place) - frame.offset),
            distance: distance(candidate),
        })
    });
    Ok(results.take(if wants_best { 1 } else { MAX_RESULTS }).collect())
}
