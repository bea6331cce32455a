//! The room that the player stands in, and the ways out of it.
//!
//! The server knows no rooms. Ground on which a square of 3 by 3 tiles fits counts as open space, and
//! the rest as passages. A room is all that hangs together and is of the same sort as the player's tile.

use itertools::Itertools;
use pathfinding::directed::bfs::bfs_reach;
use rustc_hash::{FxHashMap, FxHashSet};

use super::terrain::{Rules, Terrain};
use crate::faces::Classifier;
use crate::faces::things::Survey;
use crate::game::maps::Kind;
use crate::protocol::{Area, Direction, Point};
use crate::text::Text;
use crate::world::World;

const RADIUS: i32 = 15;

/// A dead end that reaches no further than this is part of the room, as the space behind furniture is.
const MAX_ALCOVE_DEPTH: i32 = 3;

/// Each list is nearest first.
pub struct WaysOut {
    /// Doors, exits and passages.
    pub ways: Vec<(Text, Point)>,
    /// Where the room goes on into ground that has not been seen, once for each side.
    pub unexplored: Vec<Point>,
    pub is_passage: bool,
}

struct Floor {
    tiles: FxHashSet<Point>,
    open_space: FxHashSet<Point>,
}

impl Floor {
    fn new(window: Area, terrain: &mut Terrain) -> Self {
        let map = terrain.map();
        let is_floor = |&place: &Point| {
            let tile = terrain.tile(place);
            tile.is_free() && !tile.is_doorway
        };
        let tiles: FxHashSet<_> = window.grown(2).points().filter(is_floor).collect();
        let squares = window.grown(1).points().map(|centre| Area::from(centre).grown(1));
        let is_clear = |it: &Area| it.points().all(|it| tiles.contains(&it) || !map.is_seen(it));
        let open_space = squares.filter(is_clear).flat_map(Area::points).collect();
        Self { tiles: tiles.into_iter().filter(|&it| window.contains(it)).collect(), open_space }
    }

    /// The tiles that hang together with `start`, and are of its sort.
    fn part(&self, start: Point) -> FxHashSet<Point> {
        let is_open = self.open_space.contains(&start);
        let is_alike =
            |it: &Point| self.tiles.contains(it) && self.open_space.contains(it) == is_open;
        bfs_reach(start, |place| place.neighbours().into_iter().filter(is_alike)).collect()
    }
}

/// The tiles that touch `part`, nearest first.
fn border(part: &FxHashSet<Point>, player: Point) -> Vec<Point> {
    let touching = part.iter().flat_map(|place| place.neighbours()).filter(|it| !part.contains(it));
    touching.unique().sorted_by_key(|&place| nearness(place, player)).collect()
}

/// Of tiles that are equally many steps away, the one in a straight line is easiest to walk to.
fn nearness(place: Point, player: Point) -> (u32, u32, i32, i32) {
    let blocks = place.x.abs_diff(player.x) + place.y.abs_diff(player.y);
    (place.distance(player), blocks, place.y, place.x)
}

/// The name and the head of each door and exit, for every tile of it that leads on.
fn doors_and_exits(window: Area, survey: &mut Survey) -> FxHashMap<Point, (Text, Point)> {
    let (map, mut found) = (survey.map(), FxHashMap::default());
    survey.visit(window.low, window.size(), |thing| {
        let is_way = |kind: Kind| kind.is_entrance() || kind.is_door();
        if Kind::of(thing.look).is_some_and(is_way) || thing.look.kind == "weak" {
            let places = thing.places(map).filter(|&it| thing.look.may_enter_at(thing.head - it));
            found.extend(places.map(|place| (place, (thing.name(map), thing.head))));
        }
    });
    found
}

pub fn ways_out(world: &World, classifier: &mut Classifier) -> WaysOut {
    let (map, player, rules) = (&world.map, world.map.player(), Rules::default());
    let window = Area::from(player).grown(RADIUS);
    let doors = doors_and_exits(window, &mut Survey::new(world, classifier));
    let floor = Floor::new(window, &mut Terrain::new(Survey::new(world, classifier), &rules));

    let (mut room, mut beyond, mut ways) = (floor.part(player), FxHashSet::default(), Vec::new());
    for place in border(&room, player).into_iter().filter(|it| floor.tiles.contains(it)) {
        if room.contains(&place) || beyond.contains(&place) {
            continue;
        }
        let part = floor.part(place);
        let leads_on =
            |it: &Point| !room.contains(it) && (floor.tiles.contains(it) || !map.is_seen(*it));
        let is_near = |&it: &Point| {
            Area::from(it).grown(MAX_ALCOVE_DEPTH).points().any(|it| room.contains(&it))
        };
        if !part.iter().all(is_near) || border(&part, player).iter().any(leads_on) {
            let name = if floor.open_space.contains(&place) { "open space" } else { "passage" };
            ways.push((name.into(), place));
            beyond.extend(part);
        } else {
            room.extend(part);
        }
    }

    let border = border(&room, player);
    let reached = room.iter().chain(&border).sorted_by_key(|&&place| nearness(place, player));
    let reached = reached.filter_map(|place| Some((doors.get(place)?, *place)));
    let mut listed: Vec<(&Text, Point)> = Vec::new();
    for ((name, _), place) in reached.unique_by(|&(door, _)| door) {
        // The tiles of a wide gate are one way.
        if !listed.iter().any(|&(other, at)| other == name && at.distance(place) == 1) {
            ways.push((name.clone(), place));
        }
        listed.push((name, place));
    }
    ways.sort_by_key(|&(_, place)| nearness(place, player));

    // What only touches a corner of the room is the back of a wall.
    let is_beside = |place: Point| {
        Direction::ALL.iter().step_by(2).any(|way| room.contains(&(place + way.offset())))
    };
    let side = |&place: &Point| {
        let Point { x, y } = place - player;
        if x.abs() > y.abs() { (x.signum(), 0) } else { (0, y.signum()) }
    };
    let unexplored = border.into_iter().filter(|&it| !map.is_seen(it) && is_beside(it));
    let is_passage = !floor.open_space.contains(&player);
    WaysOut { ways, unexplored: unexplored.unique_by(side).collect(), is_passage }
}
