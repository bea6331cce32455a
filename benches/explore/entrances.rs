//! Finds the maps that a player can enter, and the squares where exits land on them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::objects::{Archetypes, kind, read, records};
use crate::truth::Point;

/// Where new characters begin. Styles, editor palettes, tests and unlinked maps are left out because
/// no chain of exits and tile edges leads to them from here.
const STARTS: [&str; 2] = ["/world/world_105_115", "/start/newbieshouse"];

/// These turn whoever walks in them into another character.
const HALLS_OF_SELECTION: &str = "OfSelection";

/// By map. A map without any is entered at its default entry, or over a tile's edge.
pub type Entrances = BTreeMap<String, BTreeSet<Point>>;

pub fn find(maps: &Path, archetypes: &Archetypes) -> Entrances {
    let mut found = Entrances::from(STARTS.map(|it| (it.into(), BTreeSet::new())));
    let mut unread = Vec::from(STARTS.map(String::from));
    while let Some(path) = unread.pop() {
        for (target, landing) in ways_out(&read(&maps.join(&path[1..])).unwrap(), archetypes) {
            let target = resolve(&path, &target);
            let is_map = maps.join(&target[1..]).is_file();
            if is_map && target != path && !target.contains(HALLS_OF_SELECTION) {
                if !found.contains_key(&target) {
                    unread.push(target.clone());
                }
                found.entry(target).or_default().extend(landing);
            }
        }
    }
    found
}

/// Searches the text, since parsing every map whole would take longer than the rest of the run.
fn ways_out(text: &str, archetypes: &Archetypes) -> Vec<(String, Option<Point>)> {
    let mut ways = Vec::new();
    let mut add_named = |key: &str, text: &str| {
        let lines = text.lines().filter(|line| line.starts_with(key));
        ways.extend(lines.filter_map(|line| Some((line.split_once(' ')?.1.trim().into(), None))));
    };
    add_named("tile_path_", text.split("\nend\n").next().unwrap());
    let mut exits = Vec::new();
    for (at, _) in text.match_indices("\nslaying ") {
        let (Some(start), Some(len)) = (text[..at].rfind("\narch "), text[at..].find("\nend\n"))
        else {
            continue;
        };
        let own_fields = text[start + 1..at + len].split("\narch ").next().unwrap();
        // The last level of a random dungeon is named in the message of the exit that leads in.
        add_named("final_map ", own_fields);
        let object = format!("{own_fields}\nend\n");
        for thing in records(&object).iter().filter_map(|it| archetypes.head(it)) {
            if let (kind::EXIT | kind::TELEPORTER, Some(target)) =
                (thing.number("type"), thing.get("slaying"))
            {
                let landing = (thing.number("hp"), thing.number("sp"));
                exits.push((target.into(), Some(landing).filter(|&it| it > (0, 0))));
            }
        }
    }
    ways.extend(exits);
    ways
}

/// The full path of a map that is named on the map `from`.
pub fn resolve(from: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { from.rsplit_once('/').unwrap().0 };
    let mut parts = Vec::new();
    for part in folder.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}
