//! Plays invented maps against the store, as the game would report them.

mod faults;
mod file;
mod positions;
mod travel;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tempfile::{TempDir, tempdir};

use super::{MapFile, MapStore};
use crate::game::maps::*;
use crate::protocol::{Area, Extent, Point};
use crate::text::Text;
use crate::world::MapName;
use crate::world::faces::Face;
use crate::world::marks::{Mark, MarkChange};
use crate::world::spot::VisitId;

const SERVER: &str = "play.example";
const SIGHT: i32 = 12;

fn at(x: i32, y: i32) -> Point {
    Point::new(x, y)
}

fn file_in(folder: &TempDir) -> PathBuf {
    folder.path().join("play.example.sqlite")
}

fn tile(symbol: char) -> Tile {
    let object = |name: &str, layer, kind| {
        let face = format!("{name}.111").into();
        let (size, colour) = match name {
            "hay barn" => (Extent::new(2, 2), Some([200, 150, 30])),
            _ => (Extent::ONE, None),
        };
        let face = Face { name: face, checksum: 1, size, colour };
        Object { face, layer, kind, name: name.into() }
    };
    let (floor, thing) = match symbol {
        '#' => ("loam", Some(object("wattle", 1, Kind::Wall))),
        '>' => ("loam", Some(object("rope ladder", 1, Kind::Down))),
        'B' => ("loam", Some(object("dovecote", 1, Kind::Building))),
        'H' => ("loam", Some(object("hay barn", 1, Kind::Building))),
        '*' => ("loam", Some(object("spoon", 3, Kind::Item))),
        ',' => ("moss", None),
        ';' => ("chaff", None),
        ':' => ("peat", None),
        _ => ("loam", None),
    };
    Tile {
        is_seen: true,
        objects: [object(floor, 0, Kind::Ground)].into_iter().chain(thing).collect(),
    }
}

/// A map as the server has it.
#[derive(Clone)]
struct Map {
    name: Option<MapName>,
    tiles: HashMap<Point, char>,
}

impl Map {
    /// A walled field, whose floors make a pattern that only this seed gives.
    fn field(path: &str, size: (u16, u16), seed: u64) -> Self {
        // A fixture holds such a field, so the numbers cannot come from a library that may change.
        let mut state = seed;
        Self::walled(path, size, |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            b".,;:"[(state >> 62) as usize].into()
        })
    }

    /// A small room, of a design that any map may repeat.
    fn room(path: &str) -> Self {
        Self::walled(path, (7, 5), |_| '.')
    }

    fn walled(path: &str, size: (u16, u16), mut floor: impl FnMut(Point) -> char) -> Self {
        let size = Extent::new(size.0, size.1);
        let is_edge = |place: Point| place.neighbours().iter().any(|&it| !size.contains(it));
        let tiles = size.points().map(|it| (it, if is_edge(it) { '#' } else { floor(it) }));
        Self { name: None, tiles: tiles.collect() }.called(path)
    }

    /// The name is the end of the path. With no path, the server does not name the map.
    fn called(mut self, path: &str) -> Self {
        self.name =
            path.rsplit_once('/').map(|it| MapName { path: path.into(), name: it.1.into() });
        self
    }

    fn with(mut self, place: Point, symbol: char) -> Self {
        self.tiles.insert(place, symbol);
        self
    }
}

/// A client. Its methods take the map's own coordinates, which the store is never told.
struct Player {
    store: MapStore,
    character: &'static str,
    visit: VisitId,
    map: Map,
    place: Point,
    /// Where the visit's coordinates count from.
    landing: Point,
    cause: Cause,
    seen: HashMap<Point, char>,
    marks: Vec<MarkChange>,
    recalled: HashMap<Point, Tile>,
    times_lost: usize,
}

impl Player {
    fn new(folder: &Path) -> Self {
        Self::on_server(folder, SERVER)
    }

    fn on_server(folder: &Path, server: &str) -> Self {
        let mut store = MapStore::new(Some(folder.into()));
        store.run(vec![Request::Open(server.into())]);
        Self {
            store,
            character: "Vera",
            visit: 0,
            map: Map::room(""),
            place: Point::default(),
            landing: Point::default(),
            cause: Cause::Unknown,
            seen: HashMap::new(),
            marks: Vec::new(),
            recalled: HashMap::new(),
            times_lost: 0,
        }
    }

    fn asks(&mut self, request: Request) -> Reply {
        self.store.run(vec![request]).into_iter().exactly_one().unwrap()
    }

    fn logs_in(&mut self, map: &Map, place: Point) -> &mut Self {
        self.arrives(Cause::Login, map, place)
    }

    fn appears(&mut self, map: &Map, place: Point) -> &mut Self {
        self.arrives(Cause::Unknown, map, place)
    }

    /// Walks to `exit` and applies it.
    fn takes(&mut self, exit: Point, map: &Map, place: Point) -> &mut Self {
        let exit = exit - self.walks_to(exit).landing;
        let exit = Exit { place: exit, head: exit, is_applied: true };
        self.arrives(Cause::Exit(self.visit, exit), map, place)
    }

    fn arrives(&mut self, cause: Cause, map: &Map, place: Point) -> &mut Self {
        (self.visit, self.cause, self.map) = (self.visit + 1, cause, map.clone());
        (self.place, self.landing) = (place, place);
        (self.seen, self.marks, self.recalled) = Default::default();
        let tiles = self.looks();
        self.saves(true, tiles, Vec::new())
    }

    /// Saves every few steps.
    fn walks_to(&mut self, goal: Point) -> &mut Self {
        while self.place != goal {
            self.place = Area::from(self.place).grown(8).nearest(goal);
            let tiles = self.looks();
            self.saves(false, tiles, Vec::new());
        }
        self
    }

    /// Walks over an edge, onto the map with this path.
    fn crosses_to(&mut self, path: &str, goal: Point) -> &mut Self {
        self.map = self.map.clone().called(path);
        self.walks_to(goal)
    }

    fn marks(&mut self, place: Point, mark: Mark, text: Option<&str>) -> &mut Self {
        let change = (place - self.landing, mark, text.map(Text::from));
        self.marks.push(change.clone());
        self.saves(false, HashMap::new(), vec![change])
    }

    fn notes(&mut self, text: &str) -> &mut Self {
        self.marks(self.place, Mark::Note, Some(text))
    }

    /// What is in sight, and new to this visit.
    fn looks(&mut self) -> HashMap<Point, char> {
        let sight = Area::from(self.place).grown(SIGHT).points();
        let tiles = sight.filter_map(|place| Some((place, *self.map.tiles.get(&place)?)));
        tiles.filter(|&(place, symbol)| self.seen.insert(place, symbol) != Some(symbol)).collect()
    }

    fn saves(
        &mut self,
        is_first: bool,
        tiles: HashMap<Point, char>,
        marks: Vec<MarkChange>,
    ) -> &mut Self {
        let groups = tiles.into_iter().map(|(place, it)| (it, place - self.landing));
        let groups = groups.into_group_map().into_iter().sorted_by_key(|it| it.0);
        let landing = Point::default();
        let way_back = Some(Exit { place: landing, head: landing, is_applied: true })
            .filter(|_| matches!(self.map.tiles[&self.landing], '>' | 'B'));
        let changes = Changes {
            visit: self.visit,
            map: self.map.name.clone(),
            character: self.character.into(),
            player: self.place - self.landing,
            arrival: is_first.then(|| Arrival {
                cause: self.cause.clone(),
                landing,
                is_crowded: false,
                way_back,
            }),
            tiles: groups.map(|(symbol, places)| (tile(symbol), places)).collect(),
            marks,
        };
        match self.asks(Request::Save(changes.into())) {
            Reply::Lost => {
                assert!(!is_first, "a visit that begins cannot be lost");
                (self.times_lost, self.recalled) = (self.times_lost + 1, HashMap::new());
                self.saves(true, self.seen.clone(), self.marks.clone())
            }
            reply => self.keeps(reply),
        }
    }

    fn keeps(&mut self, reply: Reply) -> &mut Self {
        if let Reply::Recalled(tiles, _) = reply {
            for (tile, places) in tiles {
                self.recalled.extend(places.iter().map(|&it| (it + self.landing, tile.clone())));
            }
        }
        self
    }

    /// How many tiles the store has given that this visit has not seen. Each must be true.
    #[track_caller]
    fn remembered(&self) -> usize {
        let unseen = self.recalled.iter().filter(|(place, _)| !self.seen.contains_key(place));
        let check = |(place, it): &(&Point, &Tile)| {
            assert_eq!(
                Some(*it),
                self.map.tiles.get(place).map(|&it| tile(it)).as_ref(),
                "{place:?}"
            )
        };
        unseen.inspect(check).count()
    }

    fn searches(&mut self, query: Query) -> Vec<Found> {
        match self.asks(Request::Find(query)) {
            Reply::Found(results) => results,
            reply => panic!("{reply:?}"),
        }
    }

    fn finds(&mut self, text: &str) -> Vec<String> {
        self.searches(Query::Text(text.into())).iter().map(|it| it.name.to_string()).collect()
    }

    /// Where on this map the store has the one thing of this name, if it knows.
    #[track_caller]
    fn locates(&mut self, text: &str) -> Option<Point> {
        let found = self.searches(Query::Text(text.into())).into_iter().exactly_one().unwrap();
        found.place.map(|place| place + self.landing)
    }

    fn plans(&mut self, text: &str) -> Option<Leg> {
        let spot = self.searches(Query::Best(text.into()))[0].spot;
        let Reply::Route(leg) = self.asks(Request::Route(spot)) else { return None };
        let by = self.landing;
        let end = match leg.end {
            LegEnd::Goal(area) => LegEnd::Goal(area.moved(by)),
            LegEnd::Toward(area) => LegEnd::Toward(area.moved(by)),
            LegEnd::Exit { place, is_applied } => LegEnd::Exit { place: place + by, is_applied },
        };
        Some(Leg { waypoints: leg.waypoints.iter().map(|&it| it + by).collect(), end, ..leg })
    }

    /// The exit that a whole route to `text` takes first.
    fn exit_towards(&mut self, text: &str) -> Option<Point> {
        match self.plans(text)? {
            Leg { end: LegEnd::Exit { place, .. }, is_complete: true, .. } => Some(place),
            _ => None,
        }
    }
}

const DOOR: Point = Point::new(5, 5);
const LADDER: Point = Point::new(3, 2);
const FAR_END: Point = Point::new(54, 14);

fn meadow() -> Map {
    Map::field("/vale/meadow", (60, 20), 1).with(DOOR, 'B')
}

fn loft() -> Map {
    Map::room("/vale/loft").with(LADDER, '>')
}

/// A folder in which Vera has crossed the meadow, and left the note `beehive` at its far end.
fn after_a_walk() -> TempDir {
    let folder = tempdir().unwrap();
    Player::new(folder.path()).logs_in(&meadow(), DOOR).walks_to(FAR_END).notes("beehive");
    folder
}

/// The name and bytes of each file in a folder.
fn contents(folder: &TempDir) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).sorted();
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}
