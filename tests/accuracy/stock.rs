//! Reads what the stock maps place. It shares no code with the atlas's builder, so that a mistake
//! there is not repeated here.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

type Fields = HashMap<String, String>;

/// Alike objects, whose own fields say what they are.
pub struct Placement {
    pub truth: &'static str,
    pub is_peaceful: bool,
    pub count: u64,
    /// The face and layer that the 1.75 server sends when the map is loaded.
    pub loaded: (String, u8),
    /// The first frame if it is animated, and a living layer for a door or generator that is alive.
    pub alternative: (String, u8),
}

pub fn placements(data: &Path) -> Vec<Placement> {
    let read = |name| String::from_utf8_lossy(&fs::read(data.join(name)).unwrap()).into_owned();
    let (paths, animations) = (read("bmaps.paths"), read("animations"));
    let faces: HashSet<_> = paths.lines().filter_map(|line| line.rsplit('/').next()).collect();
    let first_frames: HashMap<_, _> = format!("\n{animations}")
        .split("\nanim ")
        .filter_map(|body| {
            let mut lines = body.lines().filter(|line| !line.starts_with("facings"));
            Some((lines.next()?.trim().to_owned(), lines.next()?.trim().to_owned()))
        })
        .collect();
    let mut archetypes = HashMap::new();
    for_each_object(read("archetypes").as_bytes(), |text| {
        let (name, fields) = parse(text);
        archetypes.insert(name, fields);
    });
    let mut counts = HashMap::new();
    count_objects(&data.join("maps"), &mut counts);

    let placement = |(text, count): (Vec<u8>, u64)| {
        let (name, changes) = parse(&text);
        let mut object = archetypes.get(&name)?.clone();
        let is_from_wall_folder = field(&object, "editor_folder").split('/').next() == Some("wall");
        object.extend(changes);
        let face = field(&object, "face");
        if flag(&object, "invisible") || face == "blank.111" || !faces.contains(face) {
            return None;
        }
        let truth = truth(&name, &object, is_from_wall_folder)?;
        let layer = layer(&object);
        let moves = field(&object, "speed").parse().is_ok_and(|speed: f32| speed != 0.0);
        let is_animated = moves && field(&object, "is_animated") != "0";
        let frame = first_frames.get(field(&object, "animation")).filter(|_| is_animated);
        let may_live = matches!(truth, "door" | "generator") && flag(&object, "alive") && layer < 6;
        let alternative =
            (frame.map_or(face, |frame| frame).to_owned(), if may_live { 6 } else { layer });
        let is_peaceful = flag(&object, "unaggressive") || flag(&object, "friendly");
        Some(Placement { truth, is_peaceful, count, loaded: (face.to_owned(), layer), alternative })
    };
    counts.into_iter().filter_map(placement).collect()
}

fn truth(name: &str, object: &Fields, is_from_wall_folder: bool) -> Option<&'static str> {
    let flag = |key| flag(object, key);
    let type_number = field(object, "type").parse().unwrap_or(0);
    let blocks = moves_by(field(object, "move_block"), "walk", 1);
    Some(match type_number {
        _ if flag("monster") => "creature",
        _ if flag("generator") && !name.contains("fog") => "generator",
        20 | 23 if !field(object, "face").starts_with("icecube") => "door",
        66 => "exit",
        _ if flag("is_floor") && blocks && flag("is_water") => "water",
        _ if flag("is_floor") && !blocks && !flag("is_water") => "floor",
        0 if blocks && is_from_wall_folder => "wall",
        1.. if !flag("no_pick") && !flag("is_floor") && !flag("alive") => "item",
        _ => return None,
    })
}

/// The first layer of the run that the server uses.
fn layer(object: &Fields) -> u8 {
    match field(object, "map_layer") {
        "floor" => 0,
        "no_pick" => 1,
        "item" => 3,
        "living" => 6,
        "fly" => 8,
        _ if moves_by(field(object, "move_type"), "fly", 2 | 4) => 8,
        _ if flag(object, "monster") => 6,
        _ if flag(object, "is_floor") => 0,
        _ if flag(object, "no_pick") => 1,
        _ => 3,
    }
}

/// Ways of moving are given as words, or as bits.
fn moves_by(ways: &str, way: &str, bits: u8) -> bool {
    let is_named = ways.split(' ').any(|word| word == "all" || word.starts_with(way));
    ways.parse().map_or(is_named && !ways.contains(&format!("-{way}")), |set: u8| set & bits != 0)
}

fn field<'a>(object: &'a Fields, key: &str) -> &'a str {
    object.get(key).map_or("", String::as_str)
}

fn flag(object: &Fields, key: &str) -> bool {
    !matches!(field(object, key), "" | "0")
}

fn parse(text: &[u8]) -> (String, Fields) {
    let text = String::from_utf8_lossy(text);
    let pairs = text.lines().filter_map(|line| line.split_once(' '));
    let mut pairs = pairs.map(|(key, value)| (key.to_owned(), value.trim().to_owned()));
    (pairs.next().unwrap_or_default().1, pairs.collect())
}

fn count_objects(path: &Path, counts: &mut HashMap<Vec<u8>, u64>) {
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| count_objects(&entry.unwrap().path(), counts));
        return;
    }
    let text = fs::read(path).unwrap();
    if text.starts_with(b"arch map") {
        for_each_object(&text, |object| match counts.get_mut(object) {
            Some(count) => *count += 1,
            None => _ = counts.insert(object.to_vec(), 1),
        });
    }
}

/// Gives the lines of each object, without its place, its prose and what it carries. The loops are
/// plain, so that a debug build gets through 270 MB in good time.
fn for_each_object(text: &[u8], mut visit: impl FnMut(&[u8])) {
    let (mut object, mut depth, mut in_prose) = (Vec::new(), 0, false);
    let (mut start, length) = (0, text.len());
    while start < length {
        let mut end = start;
        while end < length && text[end] != b'\n' {
            end += 1;
        }
        let line = &text[start..end];
        start = end + 1;
        match line {
            [b'x' | b'y', b' ', ..] | [b'e', b'l', b'e', b'v', ..] => continue,
            b"endmsg" | b"endlore" | b"endmaplore" => in_prose = false,
            _ if in_prose => continue,
            b"msg" | b"lore" | b"maplore" => in_prose = true,
            [b'a', b'r', b'c', b'h', b' ', ..] | [b'O', b'b', b'j', b'e', b'c', b't', b' ', ..] => {
                depth += 1
            }
            b"end" if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    visit(&object);
                    object.clear();
                }
                continue;
            }
            _ => {}
        }
        if depth == 1 {
            object.extend_from_slice(line);
            object.push(b'\n');
        }
    }
}
