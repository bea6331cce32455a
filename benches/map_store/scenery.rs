//! The stock maps as a client would be shown them, without their creatures.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use crate::objects::{Archetypes, kind, read, records};
use crate::support::server_root;

pub type Point = (i32, i32);

const SIGN: i32 = 98;

/// A face's number and its layer.
pub type Sprite = (u16, u8);

pub struct Exit {
    pub place: Point,
    pub target: String,
    /// `(0, 0)` stands for the target's own entry.
    pub landing: Point,
}

#[derive(Default)]
pub struct Map {
    pub name: String,
    pub size: Point,
    pub entry: Point,
    pub sprites: HashMap<Point, Vec<Sprite>>,
    pub exit_names: HashMap<Point, String>,
    pub exits: Vec<Exit>,
    pub signs: BTreeMap<Point, String>,
    pub items: BTreeMap<Point, Vec<String>>,
}

pub struct Scenery {
    folder: PathBuf,
    archetypes: Archetypes,
    /// Each face's number and checksum. With those of the atlas, the client fetches no pictures.
    pub faces: HashMap<&'static str, (u16, u32)>,
}

impl Scenery {
    pub fn load() -> Self {
        let data = Path::new(server_root()).join("usr/share/games/crossfire");
        let rows =
            include_str!("../../src/faces/atlas.tsv").lines().filter(|it| !it.starts_with('#'));
        let faces = rows.zip(1..).filter_map(|(row, number)| {
            let mut fields = row.split('\t');
            Some((fields.next()?, (number, u32::from_str_radix(fields.next()?, 16).ok()?)))
        });
        Self {
            folder: data.join("maps"),
            archetypes: Archetypes::load(&data),
            faces: faces.collect(),
        }
    }

    /// The path of every map, in order.
    pub fn paths(&self) -> Vec<String> {
        let (mut paths, mut unread) = (Vec::new(), vec![self.folder.clone()]);
        while let Some(path) = unread.pop() {
            if path.is_dir() {
                unread.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else if read(&path).is_some_and(|text| text.starts_with("arch map\n")) {
                paths.push(format!("/{}", path.strip_prefix(&self.folder).unwrap().display()));
            }
        }
        paths.sort();
        paths
    }

    pub fn map(&self, path: &str) -> Map {
        let text = read(&self.folder.join(&path[1..])).unwrap();
        let records = records(&text);
        let (header, objects) = records.split_first().unwrap();
        let pair = |x, y| (header.number(x), header.number(y));
        let (size, entry) = (pair("width", "height"), pair("enter_x", "enter_y"));
        let name = header.get("name").unwrap_or_default().into();
        let mut map = Map { name, size, entry, ..Map::default() };
        for object in objects {
            let Some(thing) = self.archetypes.head(object) else { continue };
            // A large object is sent at its bottom right square.
            let place = self.archetypes.parts(object).map(|(x, y, _)| (x, y)).max().unwrap();
            let name = thing.get("name").unwrap_or(object.arch).to_string();
            let is_exit = matches!(thing.number("type"), kind::EXIT | kind::TELEPORTER);
            if let Some(target) = thing.get("slaying").filter(|_| is_exit) {
                let landing = (thing.number("hp"), thing.number("sp"));
                map.exits.push(Exit { place, target: resolve(path, target), landing });
            }
            let face = thing.get("face").and_then(|face| self.faces.get(face));
            let is_shown = !thing.is("invisible") && !thing.is("monster");
            let Some(&(face, _)) = face.filter(|_| is_shown) else { continue };
            let sprites = map.sprites.entry(place).or_default();
            let layers = if thing.is("is_floor") {
                sprites.clear();
                0..1
            } else if thing.is("no_pick") || !thing.is("weight") {
                1..3
            } else {
                map.items.entry(place).or_default().push(name.clone());
                3..6
            };
            let free = layers.into_iter().find(|&layer| sprites.iter().all(|it| it.1 != layer));
            sprites.extend(free.map(|layer| (face, layer)));
            map.exit_names.extend(is_exit.then_some((place, name)));
            let message =
                object.text.split_once("\nmsg\n").and_then(|it| it.1.split_once("endmsg"));
            let message = message.filter(|_| thing.number("type") == SIGN);
            map.signs.extend(message.map(|(text, _)| (place, text.into())));
        }
        map
    }
}

/// The full path of a map that is named on the map `from`.
fn resolve(from: &str, target: &str) -> String {
    let mut full = PathBuf::new();
    for part in Path::new(from).with_file_name("").join(target).iter() {
        if part == ".." { _ = full.pop() } else { full.push(part) }
    }
    full.display().to_string()
}
