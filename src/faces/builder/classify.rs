//! Says what an archetype is, from its own fields and the folder of its picture.

use super::data::{Archetype, Part};
use crate::faces::facts::{Band, Class, Entrances, PLAIN, joins_in, stem};
use crate::protocol::{Extent, Point};

/// One use of a face.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub band: Band,
    pub class: Class,
    pub kind: String,
    pub name: String,
    pub blocks: bool,
    pub joins: Option<u8>,
    /// `None` for what is not a monster.
    pub is_peaceful: Option<bool>,
    pub rolls: bool,
}

/// The server's object type numbers. Those used only once appear beside their kind instead.
mod types {
    pub const PLAYER: u16 = 1;
    pub const TIMED_GATE: u16 = 26;
    pub const GOD: u16 = 50;
    pub const EXIT: u16 = 66;
    pub const GATE: u16 = 91;
    pub const SPELL: u16 = 101;
    pub const SPELL_EFFECT: u16 = 102;
}

/// Older maps give ways of moving as a number.
const WALKING_BIT: u8 = 1;
const FLYING_BITS: u8 = 2 | 4;

/// Gods and known spells borrow faces, but never stand on a map.
pub fn can_be_seen(archetype: &Archetype) -> bool {
    !matches!(archetype.type_number(), types::GOD | types::SPELL)
}

/// `frames` is the archetype's animation. Gates and pits are shut in its second half, and levers
/// pulled.
pub fn meaning(archetype: &Archetype, face: &str, folder: &str, frames: &[&str]) -> Meaning {
    let index = frames.iter().position(|&frame| frame == face);
    let is_late_frame = index.map(|index| index * 2 >= frames.len());
    let mut blocks = archetype.flag("alive") || stops_walkers(archetype);
    if matches!(archetype.type_number(), types::GATE | types::TIMED_GATE) {
        blocks = is_late_frame.unwrap_or(blocks);
    }
    let (class, kind) = class_and_kind(archetype, folder, blocks, is_late_frame == Some(true));
    // A gravestone bears writing like any sign, but can be carried off.
    let is_portable = band(archetype) == Band::Item && archetype.type_number() != 0 && !blocks;
    let class = if class == Class::Scenery && is_portable { Class::Item } else { class };
    let mut name = tidy_name(archetype.field("name").unwrap_or(archetype.id));
    if class == Class::Generator && name == "generator" {
        name = format!("{} generator", tidy_name(kind));
    }
    let joins = joins_in(stem(face)).filter(|_| class == Class::Wall && kind == PLAIN);
    let is_calm = archetype.flag("unaggressive") || archetype.flag("friendly");
    let is_peaceful = archetype.flag("monster").then_some(is_calm);
    Meaning {
        band: band(archetype),
        class,
        kind: kind.to_owned(),
        name,
        blocks,
        joins,
        is_peaceful,
        rolls: archetype.flag("can_roll"),
    }
}

/// The meaning of a face that no archetype uses, going by its folder.
pub fn unused(face: &str, folder: &str) -> Meaning {
    let (band, class, kind) = match top_folder(folder) {
        "floor" | "ground" | "road" => (Band::Floor, Class::Floor, PLAIN),
        "wall" => (Band::Fixed, Class::Wall, PLAIN),
        "door" => (Band::Living, Class::Door, PLAIN),
        "exit" => (Band::Fixed, Class::Exit, PLAIN),
        "construct" => (Band::Fixed, Class::Building, PLAIN),
        "monster" | "player" => (Band::Living, Class::Creature, PLAIN),
        "spell" => (Band::Flying, Class::Effect, PLAIN),
        "traps" => (Band::Fixed, Class::Scenery, "trap"),
        other if let Some(kind) = item_kind_of_folder(other) => (Band::Item, Class::Item, kind),
        _ => (Band::Fixed, Class::Scenery, PLAIN),
    };
    let blocks = matches!(class, Class::Wall | Class::Door | Class::Creature);
    let joins = joins_in(stem(face)).filter(|_| class == Class::Wall);
    let name = tidy_name(stem(face));
    Meaning {
        band,
        class,
        kind: kind.to_owned(),
        name,
        blocks,
        joins,
        is_peaceful: None,
        rolls: false,
    }
}

fn class_and_kind<'a>(
    archetype: &Archetype<'a>,
    folder: &str,
    blocks: bool,
    is_late_frame: bool,
) -> (Class, &'a str) {
    let number = archetype.type_number();
    let folder = top_folder(folder);
    let is_floor = archetype.flag("is_floor");
    if archetype.flag("monster") || number == types::PLAYER {
        return (Class::Creature, PLAIN);
    }
    if archetype.flag("generator") {
        return (Class::Generator, archetype.field("other_arch").unwrap_or(PLAIN));
    }
    match number {
        20 => (Class::Door, "locked"),
        23 => (Class::Door, PLAIN),
        types::GATE | types::TIMED_GATE => (Class::Door, "gate"),
        2 | types::EXIT if folder == "transport" => (Class::Building, "ship"),
        types::EXIT if matches!(folder, "construct" | "shop" | "planes" | "wall") => {
            (Class::Building, PLAIN)
        }
        types::EXIT => (Class::Exit, PLAIN),
        41 | 57 => (Class::Exit, "portal"),
        69 => (Class::Exit, "mat"),
        94 if !is_late_frame => (Class::Exit, "pit"),
        _ if archetype.flag("is_water") && blocks => (Class::Water, PLAIN),
        _ if is_floor => (Class::Floor, PLAIN),
        27 | 93 => (Class::Scenery, if is_late_frame { "lever-pulled" } else { "lever" }),
        17 | 30 | 32 | 51 | 92 => (Class::Scenery, "button"),
        18 | 31 | 56 | 139 => (Class::Scenery, "altar"),
        62 => (Class::Wall, "turret"),
        94 | 95 => (Class::Scenery, "hatch"),
        98 | 150 if folder != "spell" => (Class::Scenery, "sign"),
        103 => (Class::Scenery, "service"),
        106 => (Class::Scenery, "save-bed"),
        154 | 155 => (Class::Scenery, "trap"),
        types::SPELL_EFFECT => (Class::Effect, PLAIN),
        _ if folder == "wall" && blocks => (Class::Wall, PLAIN),
        _ if folder == "player" && item_kind(number).is_none() => (Class::Creature, PLAIN),
        _ if !archetype.flag("no_pick") && !blocks => {
            (Class::Item, item_kind(number).or(item_kind_of_folder(folder)).unwrap_or(PLAIN))
        }
        _ if folder == "spell" => (Class::Effect, PLAIN),
        _ if folder == "road" => (Class::Floor, "road"),
        _ => (Class::Scenery, item_kind(number).unwrap_or(PLAIN)),
    }
}

fn item_kind(type_number: u16) -> Option<&'static str> {
    Some(match type_number {
        3 | 109 => "wand",
        4 | 121 | 122 | 162 => "container",
        5 => "potion",
        6 | 7 | 54 => "food",
        8 | 111 | 123 | 124 | 130 => "scroll",
        13 => "missile",
        14 => "bow",
        15 => "weapon",
        16 | 33 | 34 | 87 | 99 | 100 | 104 | 113 => "armour",
        21 | 24 => "key",
        36 => "money",
        39 => "amulet",
        60 => "gem",
        70 => "ring",
        72 | 157 => "flesh",
        85 => "book",
        _ => return None,
    })
}

fn item_kind_of_folder(folder: &str) -> Option<&'static str> {
    Some(match folder {
        "armour" => "armour",
        "flesh" => "flesh",
        "food" => "food",
        "jewel" => "gem",
        "potion" => "potion",
        "readable" => "book",
        "talisman" => "amulet",
        "weapon" => "weapon",
        "inorganic" | "skills" => PLAIN,
        _ => return None,
    })
}

fn top_folder(folder: &str) -> &str {
    folder.split_once('/').map_or(folder, |(top, _)| top)
}

pub fn is_wall(archetype: &Archetype, folder: &str) -> bool {
    top_folder(folder) == "wall" && archetype.type_number() == 0 && stops_walkers(archetype)
}

/// The band on which the 1.75 server puts the object.
fn band(archetype: &Archetype) -> Band {
    let ways = archetype.field("move_type").unwrap_or_default();
    let flies = ways.parse().map_or(ways.contains("fly"), |bits: u8| bits & FLYING_BITS != 0);
    match archetype.field("map_layer") {
        Some("fly") => Band::Flying,
        Some("living") => Band::Living,
        Some("item") => Band::Item,
        Some("no_pick") => Band::Fixed,
        Some("floor") => Band::Floor,
        _ if flies => Band::Flying,
        _ if archetype.flag("monster") || archetype.type_number() == types::PLAYER => Band::Living,
        _ if archetype.flag("is_floor") => Band::Floor,
        _ if archetype.flag("no_pick") => Band::Fixed,
        _ => Band::Item,
    }
}

/// Other servers may put doors and generators, which can be attacked, among the living.
pub fn other_band(archetype: &Archetype) -> Option<Band> {
    let is_door_or_generator =
        archetype.flag("generator") || matches!(archetype.type_number(), 20 | 23);
    let is_grounded = matches!(band(archetype), Band::Fixed | Band::Item);
    (is_door_or_generator && is_grounded && archetype.flag("alive")).then_some(Band::Living)
}

/// A thing of several tiles blocks only if all of them do, since one face stands for them all.
fn stops_walkers(archetype: &Archetype) -> bool {
    archetype.parts.iter().all(part_stops_walkers)
}

fn part_stops_walkers(part: &Part) -> bool {
    let ways = || part.get("move_block").into_iter().flat_map(|ways| ways.split(' '));
    let has_walking_bit = |way: &str| way.parse().is_ok_and(|bits: u8| bits & WALKING_BIT != 0);
    ways().any(|way| way == "all" || way == "walk" || has_walking_bit(way))
        && !ways().any(|way| way == "-walk")
}

/// The tiles that enter an exit whose picture has this size, unless all or none do.
pub fn entrances(archetype: &Archetype, size: Extent) -> Option<Entrances> {
    let place = |part: &Part| {
        let along = |axis| part.get(axis).and_then(|it| it.parse::<i8>().ok()).unwrap_or(0).into();
        Point::new(along("x"), along("y"))
    };
    let places = archetype.parts.iter().map(place);
    let head = places.reduce(|a, b| Point::new(a.x.max(b.x), a.y.max(b.y)))?;
    let open = archetype.parts.iter().filter(|part| !part_stops_walkers(part));
    let mask = open.fold(0, |mask, part| mask | Entrances::bit(head - place(part)));
    let is_some = (1..size.area()).contains(&(mask.count_ones() as usize));
    (archetype.type_number() == types::EXIT && is_some).then_some(Entrances(mask))
}

/// Many names are identifiers, such as `biglake_2_1`.
fn tidy_name(name: &str) -> String {
    let bare = name.trim_end_matches(|end: char| end.is_ascii_digit() || end == '_' || end == ' ');
    if bare.is_empty() { name } else { bare }.replace('_', " ")
}

/// How many ticks longer a walker's step onto it takes.
pub fn delay(archetype: &Archetype) -> u8 {
    let slows_walkers = |moves: &str| moves.contains("walk") || moves.contains("all");
    let penalty = archetype.field("move_slow_penalty").and_then(|it| it.parse::<f32>().ok());
    penalty.filter(|_| archetype.field("move_slow").is_some_and(slows_walkers)).unwrap_or(0.0) as u8
}
