//! The bodies of `replyinfo`: data that does not change while a server runs.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::stats::Stat;
use super::{DecodeError, Reader};
use crate::text::Text;

/// Splits `replyinfo` into the request that it answers, such as `race_info elf`, and its body.
pub fn decode_subject(body: &mut Reader) -> Text {
    let topic = body.word();
    match topic.as_str() {
        "race_info" | "class_info" => {
            Text::clean(&format!("{topic} {}", Text::from_bytes(body.until(b"\n"))))
        }
        _ => topic,
    }
}

/// `skill_info` and `spell_paths`: lines of `number:name`.
pub fn decode_names(body: &mut Reader) -> Result<BTreeMap<u32, Text>, DecodeError> {
    let entry = |line: &Text| {
        let mut fields = line.split(':');
        Some((fields.next()?.parse().ok()?, fields.next()?.into()))
    };
    let entries: Option<_> = Text::lines(body.rest()).iter().map(entry).collect();
    entries.ok_or(DecodeError::Invalid("list of names"))
}

/// `exp_table`: the experience needed for level 1, 2 and so on. Its own count is one too high.
pub fn decode_experience(body: &mut Reader) -> Result<Vec<i64>, DecodeError> {
    body.u16()?;
    body.until_end(Reader::i64)
}

/// `race_list` and `class_list`: archetype names, each after a `|`.
pub fn decode_archetypes(body: &mut Reader) -> Vec<Text> {
    let list = Text::from_bytes(body.rest());
    let names = list.split('|').map(str::trim).filter(|name| !name.is_empty());
    names.map(Text::from).collect()
}

/// A race, a class or a start map.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub archetype: Text,
    pub name: Text,
    pub description: Vec<Text>,
    pub bonuses: Vec<(Stat, i16)>,
    pub choices: Vec<Choice>,
}

/// A further decision that a race or class brings, such as a dragon's element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub key: Text,
    pub question: Text,
    /// Archetype and description.
    pub options: Vec<(Text, Text)>,
}

impl Origin {
    fn named(archetype: Text) -> Self {
        Self { name: archetype.clone(), archetype, ..Self::default() }
    }

    /// `race_info` and `class_info`. An unknown keyword has no known length, so it ends the record.
    pub fn decode(archetype: &Text, body: &mut Reader) -> Result<Self, DecodeError> {
        let mut origin = Self::named(archetype.clone());
        loop {
            match body.word().as_str() {
                "name" => origin.name = body.text8()?,
                "msg" => origin.description = body.lines16()?,
                "stats" => {
                    while let id @ 1.. = body.u8()? {
                        origin.bonuses.push((Stat(id), body.i16()?));
                    }
                }
                "choice" => origin.choices.push(Choice::decode(body)?),
                _ => return Ok(origin),
            }
        }
    }
}

impl Choice {
    fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let mut choice = Self { key: body.text8()?, question: body.text8()?, options: Vec::new() };
        while let archetype @ [_, ..] = body.bytes8()? {
            choice.options.push((Text::from_bytes(archetype), body.text8()?));
        }
        Ok(choice)
    }
}

/// `startingmap`: keyed fields, of which an archetype begins each map.
pub fn decode_start_maps(body: &mut Reader) -> Result<Vec<Origin>, DecodeError> {
    let mut maps: Vec<Origin> = Vec::new();
    while !body.is_empty() {
        match (body.u8()?, body.bytes16()?, maps.last_mut()) {
            (1, archetype, _) => maps.push(Origin::named(Text::from_bytes(archetype))),
            (2, name, Some(map)) => map.name = Text::from_bytes(name),
            (3, description, Some(map)) => map.description = Text::lines(description),
            _ => {}
        }
    }
    Ok(maps)
}

/// `newcharinfo`: how a new character's stats may be spread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointRules {
    pub points: i16,
    pub range: RangeInclusive<i16>,
    pub stat_names: Vec<Text>,
}

impl Default for PointRules {
    fn default() -> Self {
        Self { points: 0, range: 0..=0, stat_names: Vec::new() }
    }
}

impl PointRules {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number| (0..=999).contains(number));
            number.ok_or(DecodeError::Invalid("number"))
        };
        let mut rules = Self::default();
        for line in body.until_end(Reader::text8)? {
            match line.split_whitespace().collect::<Vec<_>>().as_slice() {
                ["V", "points", points] => rules.points = number(points)?,
                ["V", "statrange", low, high] => rules.range = number(low)?..=number(high)?,
                ["V", "statname", names @ ..] => {
                    rules.stat_names = names.iter().copied().map(Text::from).collect();
                }
                _ => {}
            }
        }
        Ok(rules)
    }
}
