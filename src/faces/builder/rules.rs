//! Applies the corrections in `rules.txt`, whose first lines give its syntax.

use anyhow::{Context, Result};
use strum::VariantArray;
use wildmatch::WildMatch;

use super::classify::{self, Meaning};
use crate::faces::facts::Class;

pub struct Rules<'a>(Vec<Rule<'a>>);

struct Rule<'a> {
    classes: Vec<Class>,
    /// Each glob, and whether it applies to the whole path rather than the face's name.
    patterns: Vec<(WildMatch, bool)>,
    /// Words such as `kind=rock`, which [`apply`] is known to accept.
    changes: Vec<&'a str>,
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
                rule.changes.iter().for_each(|change| _ = apply(change, meaning));
            }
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
    let changes: Vec<_> = changes.split_whitespace().collect();
    changes.iter().try_for_each(|change| apply(change, &mut classify::unused("", "")))?;
    let glob = |prefix: &str| (WildMatch::new(&format!("{prefix}*")), prefix.contains('/'));
    Some(Rule { classes, patterns: patterns.split_whitespace().map(glob).collect(), changes })
}

/// `None` if the change is malformed.
fn apply(change: &str, meaning: &mut Meaning) -> Option<()> {
    match change.split_once('=')? {
        ("class", class) => meaning.class = class.parse().ok()?,
        ("kind", kind) => meaning.kind = kind.to_owned(),
        ("name", name) => meaning.name = name.replace('_', " "),
        ("blocks", answer @ ("y" | "n")) => meaning.blocks = answer == "y",
        ("joins", "-") => meaning.joins = None,
        ("joins", digit) => meaning.joins = Some(u8::from_str_radix(digit, 16).ok()?),
        _ => return None,
    }
    Some(())
}
