//! Applies the corrections in `rules.txt`, whose first lines give its syntax.

use anyhow::{Context, Result};
use strum::VariantArray;
use wildmatch::WildMatch;

use super::classify::Meaning;
use crate::faces::facts::Class;

pub struct Rules<'a>(Vec<Rule<'a>>);

struct Rule<'a> {
    classes: Vec<Class>,
    /// Each glob, and whether it applies to the whole path rather than the face's name.
    patterns: Vec<(WildMatch, bool)>,
    changes: Vec<Change<'a>>,
}

#[derive(Clone, Copy)]
enum Change<'a> {
    Class(Class),
    Kind(&'a str),
    Name(&'a str),
    Blocks(bool),
    Joins(Option<u8>),
}

impl<'a> Rules<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let lines = text.lines().zip(1..);
        let rules = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let rules = rules.map(|(line, number)| {
            parse_rule(line).with_context(|| format!("line {number} of the rules is malformed"))
        });
        rules.collect::<Result<_>>().map(Self)
    }

    /// `path` is the face with its folder, such as `ground/grass.111`.
    pub fn correct(&self, path: &str, meaning: &mut Meaning) {
        let face = path.rsplit_once('/').map_or(path, |(_, face)| face);
        let matches =
            |(glob, is_path): &(WildMatch, bool)| glob.matches(if *is_path { path } else { face });
        for rule in &self.0 {
            if rule.classes.contains(&meaning.class) && rule.patterns.iter().any(matches) {
                rule.changes.iter().for_each(|change| change.apply(meaning));
            }
        }
    }
}

impl Change<'_> {
    fn apply(self, meaning: &mut Meaning) {
        match self {
            Self::Class(class) => meaning.class = class,
            Self::Kind(kind) => meaning.kind = kind.to_owned(),
            Self::Name(name) => meaning.name = name.replace('_', " "),
            Self::Blocks(blocks) => meaning.blocks = blocks,
            Self::Joins(joins) => meaning.joins = joins,
        }
    }
}

fn parse_rule(line: &str) -> Option<Rule<'_>> {
    let (classes, rest) = line.split_once('|')?;
    let (patterns, changes) = rest.split_once('|')?;
    let classes = match classes.trim() {
        "any" => Class::VARIANTS.to_vec(),
        listed => listed.split_whitespace().map(str::parse).collect::<Result<_, _>>().ok()?,
    };
    let changes = changes.split_whitespace().map(parse_change).collect::<Option<_>>()?;
    let glob = |prefix: &str| (WildMatch::new(&format!("{prefix}*")), prefix.contains('/'));
    Some(Rule { classes, patterns: patterns.split_whitespace().map(glob).collect(), changes })
}

fn parse_change(word: &str) -> Option<Change<'_>> {
    Some(match word.split_once('=')? {
        ("class", class) => Change::Class(class.parse().ok()?),
        ("kind", kind) => Change::Kind(kind),
        ("name", name) => Change::Name(name),
        ("blocks", "y") => Change::Blocks(true),
        ("blocks", "n") => Change::Blocks(false),
        ("joins", "-") => Change::Joins(None),
        ("joins", digit) => Change::Joins(Some(u8::from_str_radix(digit, 16).ok()?)),
        _ => return None,
    })
}
