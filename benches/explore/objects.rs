//! Reads the server's archetype and map files. It shares no code with the client, which it judges.

use std::collections::HashMap;
use std::path::Path;

/// The kinds of object that matter here, by the number in their `type` field.
pub mod kind {
    pub const PLAYER_CHANGER: i32 = 37;
    pub const MOVER: i32 = 40;
    pub const TELEPORTER: i32 = 41;
    pub const MOOD_FLOOR: i32 = 65;
    pub const EXIT: i32 = 66;
    pub const SHOP_MAT: i32 = 69;
    pub const PIT: i32 = 94;
    pub const TRAPDOOR: i32 = 95;
    pub const SPELL_EFFECT: i32 = 102;
    pub const DEEP_SWAMP: i32 = 138;
    pub const RUNE: i32 = 154;
    pub const TRAP: i32 = 155;
}

pub fn read(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned())
}

/// One object, without the fields of those that it holds.
#[derive(Default)]
pub struct Record<'a> {
    pub arch: &'a str,
    /// All of it as written, with what it holds and any `More` before it.
    pub text: &'a str,
    fields: Vec<(&'a str, &'a str)>,
}

impl<'a> Record<'a> {
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().rev().find(|field| field.0 == key).map(|field| field.1)
    }

    pub fn number(&self, key: &str) -> i32 {
        self.get(key).and_then(|it| it.parse().ok()).unwrap_or(0)
    }
}

pub fn records(text: &str) -> Vec<Record<'_>> {
    let (mut records, mut record) = (Vec::new(), Record::default());
    let (mut start, mut end, mut depth, mut is_prose) = (0, 0, 0, false);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let line = line.trim_ascii();
        match line.split_once(' ').unwrap_or((line, "")) {
            ("endmsg" | "endlore" | "endmaplore", _) => is_prose = false,
            _ if is_prose => {}
            ("msg" | "lore" | "maplore", _) => is_prose = true,
            ("arch" | "Object", name) => {
                depth += 1;
                if depth == 1 {
                    record.arch = name;
                }
            }
            ("end", _) if depth == 1 => {
                record.text = &text[start..end];
                records.push(std::mem::take(&mut record));
                (start, depth) = (end, 0);
            }
            ("end", _) if depth > 1 => depth -= 1,
            field if depth == 1 => record.fields.push(field),
            _ => {}
        }
    }
    records
}

/// Each archetype's parts, head first. Only a large object has more than one.
pub struct Archetypes(HashMap<&'static str, Vec<Record<'static>>>);

impl Archetypes {
    pub fn load(data: &Path) -> Self {
        let (mut all, mut head) = (HashMap::<_, Vec<_>>::new(), "");
        for record in records(read(&data.join("archetypes")).unwrap().leak()) {
            if !record.text.trim_start().starts_with("More") {
                head = record.arch;
            }
            all.entry(head).or_default().push(record);
        }
        Self(all)
    }

    /// The parts of an object on a map, each with its square. A map's changes touch only the head.
    pub fn parts<'a>(&'a self, placed: &'a Record) -> impl Iterator<Item = (i32, i32, Thing<'a>)> {
        let (x, y) = (placed.number("x"), placed.number("y"));
        self.0.get(placed.arch).into_iter().flatten().enumerate().map(move |(index, arch)| {
            let thing = Thing { own: if index == 0 { placed } else { arch }, arch };
            (x + arch.number("x"), y + arch.number("y"), thing)
        })
    }

    pub fn head<'a>(&'a self, placed: &'a Record) -> Option<Thing<'a>> {
        self.parts(placed).next().map(|part| part.2)
    }
}

/// An object with its archetype's defaults.
pub struct Thing<'a> {
    own: &'a Record<'a>,
    arch: &'a Record<'a>,
}

impl<'a> Thing<'a> {
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.own.get(key).or_else(|| self.arch.get(key))
    }

    pub fn number(&self, key: &str) -> i32 {
        self.get(key).and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    pub fn is(&self, flag: &str) -> bool {
        self.get(flag).and_then(|it| it.parse::<f32>().ok()).is_some_and(|it| it != 0.0)
    }

    /// Whether a set of ways to move, such as `all -swim`, has walking in it. Some maps still use
    /// the flag that the set replaced.
    pub fn has_walking(&self, key: &str, old_flag: &str) -> bool {
        let set = self.own.get(key).or(self.own.get(old_flag)).or(self.arch.get(key));
        set.unwrap_or("").split(' ').fold(false, |has, word| match word {
            "walk" | "all" => true,
            "-walk" | "-all" => false,
            _ => word.parse::<u8>().map_or(has, |bits| bits & 1 == 1),
        })
    }

    /// Whether it attacks, or makes creatures that do.
    pub fn is_hostile(&self) -> bool {
        let is_peaceful = self.is("unaggressive") || self.is("friendly");
        self.is("generator") && !self.is("monster")
            || self.is("monster") && !is_peaceful
            || self.number("type") == kind::MOOD_FLOOR
    }
}
