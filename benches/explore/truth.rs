//! What the map files say about each square, once hostile creatures are gone.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::entrances::resolve;
use crate::objects::{Archetypes, Thing, kind, read, records};

pub type Point = (i32, i32);

pub const DIRECTIONS: [(&str, Point); 8] = [
    ("north", (0, -1)),
    ("east", (1, 0)),
    ("south", (0, 1)),
    ("west", (-1, 0)),
    ("northeast", (1, -1)),
    ("southeast", (1, 1)),
    ("southwest", (-1, 1)),
    ("northwest", (-1, -1)),
];

pub const OVERWORLD: &str = "/world/world_";
const TILE_SIDE: i32 = 50;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub map: String,
    pub at: Point,
}

impl Place {
    pub fn new(map: &str, at: Point) -> Self {
        Self { map: map.into(), at }
    }

    /// The frame that it can be compared in, and its position there. The overworld is one frame.
    fn in_frame(&self) -> (&str, Point) {
        let tile = self.map.strip_prefix(OVERWORLD).and_then(|it| it.split_once('_'));
        let Some((column, row)) = tile else { return (&self.map, self.at) };
        let start = |number: &str| number.parse::<i32>().unwrap() * TILE_SIDE;
        (OVERWORLD, (start(column) + self.at.0, start(row) + self.at.1))
    }

    pub fn offset_to(&self, other: &Self) -> Option<Point> {
        let ((frame, from), (other_frame, to)) = (self.in_frame(), other.in_frame());
        (frame == other_frame).then_some((to.0 - from.0, to.1 - from.1))
    }
}

#[derive(Clone, Default)]
pub struct Square {
    /// The archetype of the topmost thing that can be seen.
    pub top: Option<String>,
    pub is_slow: bool,
    blocks: bool,
    /// A boat lets walkers onto the sea under it.
    allows: bool,
    /// A door, a creature that stays put, or something that hurts or moves a walker.
    has_obstacle: bool,
    /// Unlike an exit, a mat or a pit, it also acts on someone who is put there.
    moves_arrivals: bool,
}

impl Square {
    pub fn is_plain(&self) -> bool {
        (!self.blocks || self.allows) && !self.has_obstacle
    }

    pub fn can_be_landed_on(&self) -> bool {
        (!self.blocks || self.allows) && !self.moves_arrivals
    }

    fn add(&mut self, arch: &str, part: &Thing, head: &Thing) {
        let is_visible =
            !part.is("invisible") && part.get("face").is_some_and(|face| face != "blank.111");
        let is_set_off = part.has_walking("move_on", "walk_on");
        // A sleeper wakes only for an enemy.
        let wanders = (head.is("random_movement") || head.number("attack_movement") & 0xf0 != 0)
            && head.is("speed")
            && !head.is("stand_still")
            && !head.is("sleep");
        self.has_obstacle |= match part.number("type") {
            _ if head.is("monster") => !wanders,
            _ if head.is("alive") => true,
            kind::TELEPORTER | kind::MOVER | kind::PLAYER_CHANGER => true,
            kind::EXIT => is_set_off && head.get("slaying").is_some(),
            kind::SHOP_MAT | kind::PIT | kind::TRAPDOOR => is_set_off,
            kind::SPELL_EFFECT | kind::DEEP_SWAMP => is_set_off,
            kind::RUNE | kind::TRAP => is_set_off && is_visible,
            _ => false,
        };
        self.moves_arrivals |=
            matches!(part.number("type"), kind::TELEPORTER | kind::MOVER) && part.is("speed");
        self.blocks |= part.has_walking("move_block", "no_pass");
        self.allows |= part.has_walking("move_allow", "");
        self.is_slow |= part.is("move_slow_penalty");
        if is_visible && !head.is("monster") {
            self.top = Some(arch.into());
        }
    }
}

pub struct Map {
    pub size: Point,
    pub default_entry: Point,
    /// North, east, south and west.
    pub tiles: [Option<String>; 4],
    /// A building on a tile's edge has squares beyond `size`. A square with nothing on it has none.
    squares: HashMap<Point, Square>,
}

impl Map {
    pub fn contains(&self, (x, y): Point) -> bool {
        (0..self.size.0).contains(&x) && (0..self.size.1).contains(&y)
    }
}

/// The stock maps, each read when it is first needed.
pub struct World {
    pub folder: PathBuf,
    pub archetypes: Archetypes,
    maps: Mutex<HashMap<String, Arc<Map>>>,
}

impl World {
    pub fn new(data: PathBuf) -> Self {
        let archetypes = Archetypes::load(&data);
        Self { folder: data.join("maps"), archetypes, maps: Mutex::default() }
    }

    pub fn text(&self, path: &str) -> Option<String> {
        read(&self.folder.join(&path[1..]))
    }

    pub fn map(&self, path: &str) -> Arc<Map> {
        let mut maps = self.maps.lock().unwrap();
        maps.entry(path.into()).or_insert_with(|| Arc::new(self.load(path))).clone()
    }

    fn load(&self, path: &str) -> Map {
        let text = self.text(path).unwrap_or_else(|| panic!("there is no map {path}"));
        let records = records(&text);
        let (header, objects) = records.split_first().unwrap();
        let mut squares = HashMap::<_, Square>::new();
        for object in objects {
            let head = self.archetypes.head(object).filter(|it| !it.is_hostile());
            let Some(head) = head else { continue };
            for (x, y, part) in self.archetypes.parts(object) {
                squares.entry((x, y)).or_default().add(object.arch, &part, &head);
            }
        }
        let tile = |side| Some(resolve(path, header.get(&format!("tile_path_{side}"))?));
        Map {
            size: (header.number("width"), header.number("height")),
            default_entry: (header.number("enter_x"), header.number("enter_y")),
            tiles: [1, 2, 3, 4]
                .map(|it| tile(it).filter(|it| self.folder.join(&it[1..]).is_file())),
            squares,
        }
    }

    pub fn square(&self, path: &str, at: Point) -> Square {
        let map = self.map(path);
        let mut square = map.squares.get(&at).cloned().unwrap_or_default();
        // A large object is listed on the tile of its top left square, and none is over 5 squares a side.
        for (side, is_near) in [(0, at.1 < 5), (3, at.0 < 5)] {
            let Some(tile) = map.tiles[side].as_ref().filter(|_| is_near) else { continue };
            let tile = self.map(tile);
            let there =
                if side == 0 { (at.0, at.1 + tile.size.1) } else { (at.0 + tile.size.0, at.1) };
            if let Some(overhang) = tile.squares.get(&there) {
                square.blocks |= overhang.blocks;
                square.has_obstacle |= overhang.has_obstacle;
            }
        }
        square
    }

    /// Where a step leads, over a tile's edge if need be.
    pub fn beside(&self, from: &Place, (east, south): Point) -> Option<Place> {
        let mut to = Place::new(&from.map, (from.at.0 + east, from.at.1 + south));
        loop {
            let ((x, y), map) = (to.at, self.map(&to.map));
            let beyond = [y < 0, x >= map.size.0, y >= map.size.1, x < 0];
            let Some(side) = beyond.iter().position(|&it| it) else { return Some(to) };
            to.map = map.tiles[side].clone()?;
            to.at = match side {
                0 => (x, y + self.map(&to.map).size.1),
                1 => (x - map.size.0, y),
                2 => (x, y - map.size.1),
                _ => (x + self.map(&to.map).size.0, y),
            };
        }
    }

    /// The squares of its own map that plain walking reaches, nearest first, each with the one before it.
    pub fn reached_from(&self, start: &Place) -> Vec<(Point, Point)> {
        let map = self.map(&start.map);
        let (mut reached, mut tried) = (vec![(start.at, start.at)], HashSet::from([start.at]));
        let mut next = 0;
        while let Some(&(from, _)) = reached.get(next) {
            next += 1;
            for (_, (east, south)) in DIRECTIONS {
                let to = (from.0 + east, from.1 + south);
                if map.contains(to) && tried.insert(to) && self.square(&start.map, to).is_plain() {
                    reached.push((to, from));
                }
            }
        }
        reached
    }
}
