//! Reads the three files of a server's data folder that describe faces.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};

pub struct Data<'a> {
    pub archetypes: Vec<Archetype<'a>>,
    pub animations: HashMap<&'a str, Vec<&'a str>>,
    pub images: BTreeMap<&'a str, Image<'a>>,
}

pub type Part<'a> = HashMap<&'a str, &'a str>;

pub struct Archetype<'a> {
    pub id: &'a str,
    /// The fields of each tile. The first part holds those of the whole object.
    pub parts: Vec<Part<'a>>,
}

impl<'a> Archetype<'a> {
    pub fn field(&self, key: &str) -> Option<&'a str> {
        self.parts.first()?.get(key).copied()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.field(key).is_some_and(|value| value != "0")
    }

    /// The object with a map's overrides, which `changes` lists one to a line.
    pub fn changed(&self, changes: &'a str) -> Self {
        let mut parts = self.parts.clone();
        parts.iter_mut().for_each(|part| part.extend(changes.lines().map(key_and_value)));
        Self { id: self.id, parts }
    }

    /// 0 for an untyped object.
    pub fn type_number(&self) -> u16 {
        self.field("type").and_then(|number| number.parse().ok()).unwrap_or(0)
    }
}

pub struct Image<'a> {
    /// Such as `monster/goblin`.
    pub folder: &'a str,
    pub png: &'a [u8],
}

fn key_and_value(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(' ').map_or((line, ""), |(key, value)| (key, value.trim()))
}

pub fn archetypes(text: &str) -> Vec<Archetype<'_>> {
    let mut all: Vec<Archetype> = Vec::new();
    let mut lines = text.lines().map(key_and_value);
    let mut continues = false;
    // Deeper than 1 is inside something that the archetype carries.
    let mut depth = 0_usize;
    while let Some((key, value)) = lines.next() {
        match key {
            "msg" => _ = lines.find(|&(key, _)| key == "endmsg"),
            "lore" => _ = lines.find(|&(key, _)| key == "endlore"),
            "More" => continues = true,
            "Object" => {
                match all.last_mut().filter(|_| continues) {
                    Some(whole) => whole.parts.push(HashMap::new()),
                    None => all.push(Archetype { id: value, parts: vec![HashMap::new()] }),
                }
                (continues, depth) = (false, 1);
            }
            "arch" => depth += 1,
            "end" => depth = depth.saturating_sub(1),
            _ if depth == 1 => {
                if let Some(part) = all.last_mut().and_then(|whole| whole.parts.last_mut()) {
                    part.insert(key, value);
                }
            }
            _ => {}
        }
    }
    all
}

/// The frames of each animation, by its name.
pub fn animations(text: &str) -> HashMap<&str, Vec<&str>> {
    let mut all = HashMap::new();
    let mut lines = text.lines().map(key_and_value);
    while let Some((_, name)) = lines.find(|&(key, _)| key == "anim") {
        let body = lines.by_ref().map(|(key, _)| key).take_while(|&key| key != "mina");
        all.insert(name, body.filter(|&key| key != "facings").collect());
    }
    all
}

/// The pictures by face name. Each follows a line `IMAGE <length> ./arch/<folder>/<face>`.
pub fn images(mut rest: &[u8]) -> Result<BTreeMap<&str, Image<'_>>> {
    let mut all = BTreeMap::new();
    while !rest.is_empty() {
        let (face, image, after) =
            next_image(rest).with_context(|| format!("picture {} is malformed", all.len() + 1))?;
        all.insert(face, image);
        rest = after;
    }
    Ok(all)
}

fn next_image(bytes: &[u8]) -> Option<(&str, Image<'_>, &[u8])> {
    let (header, rest) = bytes.split_at_checked(bytes.iter().position(|&b| b == b'\n')? + 1)?;
    let mut words = str::from_utf8(header).ok()?.strip_prefix("IMAGE ")?.split_whitespace();
    let (png, rest) = rest.split_at_checked(words.next()?.parse().ok()?)?;
    let path = words.next()?.trim_start_matches("./").trim_start_matches("arch/");
    let (folder, face) = path.rsplit_once('/').unwrap_or(("", path));
    // A name that sorted among the header's lines would break the search of the table.
    (face > "$").then_some((face, Image { folder, png }, rest))
}
