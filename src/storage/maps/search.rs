//! Finds places, notes, signs and items on all maps.
//!
//! Rows are matched as they are read, and only the results get their full names, so that a search
//! of the whole world takes little memory.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::chunk::{ObjectId, corner, size, things};
use super::database::Database;
use super::pattern::{Likeness, Pattern};
use super::rows::{Frame, Location, location, named, nearest_map, point, text};
use super::targets::{EXIT_COST, exits_of};
use crate::game::maps::{Found, FoundKind, Kind, Query};
use crate::protocol::{Area, Extent, Point};
use crate::text::Text;
use crate::world::marks::{ITEM_SEPARATOR, Mark, place_name};
use crate::world::spot::{Origin, PieceId, Spot};

const MAX_RESULTS: usize = 300;

/// Many more are kept than are listed, since most may turn out to be repeats.
const MAX_CANDIDATES: usize = 4_000;

/// Things of one name that are this near each other are one place, as the tiles of a wide gate are.
const SAME_PLACE: u32 = 2;

/// An object that can be searched for, and how well the name of its picture matches.
struct Thing {
    kind: Kind,
    name: Text,
    size: Extent,
    likeness: Option<Likeness>,
}

#[derive(Clone)]
enum Source<'a> {
    Text(Rc<Text>),
    Thing(&'a Thing),
}

struct Candidate<'a> {
    source: Source<'a>,
    kind: FoundKind,
    likeness: Likeness,
    piece: PieceId,
    area: Area,
    distance: Option<u32>,
}

struct Search<'a> {
    database: &'a Database,
    /// `None` matches every place, and nothing else.
    pattern: Option<&'a Pattern>,
    wants_best: bool,
    closed: &'a [PieceId],
    landings: FxHashMap<PieceId, (Location, u32)>,
    candidates: Vec<Candidate<'a>>,
    first_dropped: Option<Candidate<'a>>,
}

fn likeness(pattern: Option<&Pattern>, name: &str) -> Option<Likeness> {
    pattern.map_or(Some(Likeness::Same), |pattern| pattern.likeness(name))
}

/// What may have a real name, and whatever else matches by its picture.
fn read_things(
    database: &Database,
    pattern: Option<&Pattern>,
) -> Result<FxHashMap<ObjectId, Thing>> {
    let sql = "SELECT id, kind, name, width, height FROM objects
               WHERE kind NOT IN ('ground', 'road', 'water', 'wall', 'scenery')";
    let mut things = FxHashMap::default();
    database.rows(sql, [], |row| {
        let (kind, name): (Kind, _) = (named(row, 1)?, text(row, 2)?);
        // A picture's name is less telling than a real one.
        let likeness = likeness(pattern, &name).map(|it| it.max(Likeness::Picture));
        if kind.is_entrance() || pattern.is_some() && (likeness.is_some() || kind == Kind::Sign) {
            things.insert(row.get(0)?, Thing { kind, name, size: size(row, 3)?, likeness });
        }
        Ok(())
    })?;
    Ok(things)
}

/// For each piece to which exits are known to lead: where they land, and after how many steps as the crow flies.
fn landings(database: &Database, start: Location) -> Result<FxHashMap<PieceId, (Location, u32)>> {
    let links = database.all_links()?;
    let (mut landings, mut queue) = (FxHashMap::default(), VecDeque::from([(start, 0_u32)]));
    while let Some((landing, steps)) = queue.pop_front() {
        let Entry::Vacant(entry) = landings.entry(landing.piece) else { continue };
        entry.insert((landing, steps));
        let onward = exits_of(&links, landing.piece).iter().map(|link| {
            let walk = link.from.place.distance(landing.place);
            (link.to, steps.saturating_add(walk).saturating_add(EXIT_COST))
        });
        queue.extend(onward.sorted_by_key(|&(_, steps)| steps));
    }
    Ok(landings)
}

impl<'a> Search<'a> {
    fn add(&mut self, source: Source<'a>, kind: FoundKind, likeness: Likeness, at: Location) {
        let size = if let Source::Thing(thing) = source { thing.size } else { Extent::ONE };
        let (piece, area) = (at.piece, Area::of_head(at.place, size));
        let landing = self.landings.get(&piece);
        let distance = landing.map(|(at, steps)| steps.saturating_add(area.distance(at.place)));
        let candidate = Candidate { source, kind, likeness, piece, area, distance };
        let order = |it: &Candidate| rank(it, self.wants_best);
        if !self.closed.contains(&piece)
            && self.first_dropped.as_ref().is_none_or(|it| order(&candidate) < order(it))
        {
            self.candidates.push(candidate);
        }
        if self.candidates.len() >= 2 * MAX_CANDIDATES {
            self.candidates.select_nth_unstable_by_key(MAX_CANDIDATES, order);
            self.first_dropped = self.candidates.drain(MAX_CANDIDATES..).next();
        }
    }

    fn add_notes(&mut self) -> Result<()> {
        for (at, _, text) in self.database.marks("mark = 'note'", [])? {
            if let Some(likeness) = likeness(self.pattern, &text) {
                self.add(Source::Text(text.into()), FoundKind::Note, likeness, at);
            }
        }
        Ok(())
    }

    /// Adds signs and items. Gives the tiles whose entrances or signs match by a real name.
    fn add_marks(&mut self, pattern: &Pattern) -> Result<FxHashMap<Location, Likeness>> {
        let (database, mut entrances) = (self.database, FxHashMap::default());
        for schema in ["main", "temp"] {
            let sql = format!("SELECT piece, x, y, mark FROM {schema}.marks WHERE text = ?");
            // Most texts are on many tiles, so each is matched once.
            database.rows(&format!("SELECT DISTINCT text FROM {schema}.marks"), [], |row| {
                let text = row.get_ref(0)?.as_str()?;
                let Some(of_all) = pattern.likeness(text) else { return Ok(()) };
                let source = |text: &str| Source::Text(Text::from(text).into());
                let items = text.split(ITEM_SEPARATOR);
                let items = items.filter_map(|it| Some((pattern.likeness(it)?, source(it))));
                let (items, mut statement) =
                    (items.collect_vec(), database.0.prepare_cached(&sql)?);
                for row in
                    statement.query_map([text], |row| Ok((location(row, 0)?, named(row, 3)?)))?
                {
                    match row? {
                        (at, Mark::Sign) => self.add(source(text), FoundKind::Sign, of_all, at),
                        (at, Mark::Items) => items.iter().for_each(|(likeness, item)| {
                            self.add(item.clone(), FoundKind::Item, *likeness, at)
                        }),
                        (at, Mark::Name | Mark::LeadsTo) => {
                            let best = entrances.entry(at).or_insert(of_all);
                            *best = of_all.min(*best);
                        }
                        _ => {}
                    }
                }
                Ok(())
            })?;
        }
        Ok(entrances)
    }

    fn add_maps(&mut self, pattern: &Pattern) -> Result<()> {
        let sql = "SELECT name, piece, x, y, last_x, last_y FROM all_maps WHERE name != ''";
        let rows = self.database.rows(sql, [], |row| {
            if let Some(likeness) = pattern.likeness(row.get_ref(0)?.as_str()?) {
                let place = Area { low: point(row, 2)?, high: point(row, 4)? }.centre();
                let at = Location { piece: row.get(1)?, place };
                self.add(Source::Text(text(row, 0)?.into()), FoundKind::Map, likeness, at);
            }
            Ok(())
        });
        rows.map(drop)
    }

    fn add_things(
        &mut self,
        known: &'a FxHashMap<ObjectId, Thing>,
        entrances: &FxHashMap<Location, Likeness>,
    ) -> Result<()> {
        let sql = "SELECT piece, x, y, things FROM all_summaries WHERE length(things) > 1";
        let rows = self.database.rows(sql, [], |row| {
            let Location { piece, place: chunk } = location(row, 0)?;
            for (id, within) in things(row.get_ref(3)?.as_blob()?) {
                let Some(thing) = known.get(&id) else { continue };
                let at = Location { piece, place: corner(chunk) + within };
                let (kind, by_name) = match thing.kind {
                    Kind::Item => (FoundKind::Item, None),
                    Kind::Sign => (FoundKind::Sign, entrances.get(&at).copied()),
                    Kind::Feature => (FoundKind::Place, None),
                    _ => (FoundKind::Place, entrances.get(&at).copied()),
                };
                if let Some(likeness) = by_name.into_iter().chain(thing.likeness).min() {
                    self.add(Source::Thing(thing), kind, likeness, at);
                }
            }
            Ok(())
        });
        rows.map(drop)
    }

    /// `marks` are the piece's, by column. `None` for an item or a sign that is also a candidate by its real name.
    fn name_of(&self, candidate: &Candidate, marks: &[(Location, Mark, Text)]) -> Option<Text> {
        let thing = match &candidate.source {
            Source::Text(text) => return Some(Text::clone(text)),
            Source::Thing(thing) => thing,
        };
        let Point { x, y } = candidate.area.high;
        let from_here =
            &marks[marks.partition_point(|(at, ..)| (at.place.x, at.place.y) < (x, y))..];
        let here = from_here.iter().take_while(|(at, ..)| at.place == candidate.area.high);
        let text = |wanted| here.clone().find(|it| it.1 == wanted).map(|(.., text)| text);
        let real = match thing.kind {
            Kind::Item => text(Mark::Items),
            Kind::Sign => text(Mark::Sign),
            Kind::Feature => None,
            _ => {
                let name = text(Mark::Name).unwrap_or(&thing.name);
                return Some(place_name(name, text(Mark::LeadsTo)));
            }
        };
        let is_repeat = real.is_some_and(|real| likeness(self.pattern, real).is_some());
        let title = text(Mark::Name).filter(|it| thing.kind == Kind::Sign && **it != thing.name);
        (!is_repeat).then(|| title.or(real).unwrap_or(&thing.name).clone())
    }

    fn results(mut self, position: Option<(Frame, Location)>) -> Result<Vec<Found>> {
        self.candidates.sort_unstable_by_key(|it| rank(it, self.wants_best));
        if self.candidates.first().is_some_and(|it| it.likeness < Likeness::Misspelt) {
            self.candidates.retain(|it| it.likeness < Likeness::Misspelt);
        }
        let (mut listed, mut pieces) = (FxHashMap::<_, Vec<Area>>::default(), FxHashMap::default());
        let mut results = Vec::new();
        for candidate in &self.candidates {
            let &Candidate { kind, piece, area, distance, .. } = candidate;
            let (maps, marks) = match pieces.entry(piece) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let marks =
                        self.database.marks("piece = ? AND text != '' ORDER BY x, y", [piece])?;
                    entry.insert((self.database.maps("piece = ?", [piece])?, marks))
                }
            };
            let Some(name) = self.name_of(candidate, marks) else { continue };
            let alike = listed.entry((name.clone(), kind, piece)).or_default();
            let is_repeat = alike.iter().any(|other| match kind {
                FoundKind::Note => false,
                // Of each item, the nearest on a map is enough.
                FoundKind::Item => other.distance(area.high) <= 50,
                _ => other.distance(area.high) <= SAME_PLACE,
            });
            alike.extend((!is_repeat || kind != FoundKind::Item).then_some(area));
            let Some(map) = (!is_repeat).then(|| nearest_map(&*maps, area.high)).flatten().cloned()
            else {
                continue;
            };
            let here = position.filter(|(frame, _)| frame.piece == piece);
            let place = here.map(|(frame, player)| area.nearest(player.place) - frame.offset);
            let spot = Spot { origin: Origin::Piece(piece), area };
            results.push(Found { name, kind, map, spot, place, distance });
            if self.wants_best || results.len() == MAX_RESULTS {
                break;
            }
        }
        Ok(results)
    }
}

/// The lowest comes first.
fn rank(it: &Candidate, wants_best: bool) -> impl Ord + use<> {
    let merit = wants_best.then_some((it.likeness == Likeness::Parts, it.kind, it.likeness));
    let (is_misspelt, distance) =
        (it.likeness == Likeness::Misspelt, it.distance.unwrap_or(u32::MAX));
    (is_misspelt, merit, distance, it.kind, it.piece, it.area.low.y, it.area.low.x)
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
    let (pattern, wants_best) = (pattern.as_ref(), matches!(query, Query::Best(_)));
    let landings = position.map(|(_, player)| landings(database, player)).transpose()?;
    let (landings, candidates) = (landings.unwrap_or_default(), Vec::new());
    let mut search =
        Search { database, pattern, wants_best, closed, landings, candidates, first_dropped: None };
    search.add_notes()?;
    // Nothing is better than a note that matches by its words.
    if wants_best && search.candidates.iter().any(|it| it.likeness <= Likeness::Words) {
        return search.results(position);
    }
    let entrances = pattern.map(|it| search.add_marks(it)).transpose()?.unwrap_or_default();
    pattern.map(|pattern| search.add_maps(pattern)).transpose()?;
    let things = read_things(database, pattern)?;
    search.add_things(&things, &entrances)?;
    search.results(position)
}
