//! Derives an atlas from a server's archetypes, animations, pictures and maps.

mod classify;
mod data;
mod maps;
mod rules;
#[cfg(test)]
mod tests;
mod weigh;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

use self::classify::Meaning;
use self::data::Data;
use self::maps::ObjectCounts;
use self::rules::Rules;
use super::atlas::{ENTRANCE, HEADER, PEACEFUL, ROLLS, SLOW};
use super::facts::{Entrances, stem};
use super::picture::{self, Picture};
use crate::text::Text;

/// Builds the atlas from the folder that holds `archetypes`, `animations` and `crossfire.0`. If the
/// folder has `maps`, they decide between the uses of a shared face.
pub fn build(data_dir: &Path) -> Result<String> {
    let read = |name: &str| {
        let path = data_dir.join(name);
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    };
    let (archetypes, animations) = (read("archetypes")?, read("animations")?);
    let pictures = read("crossfire.0")?;
    let (mut counts, maps) = (ObjectCounts::new(), data_dir.join("maps"));
    if maps.is_dir() {
        maps::count_folder(&maps, &mut counts)?;
    }
    let [archetypes, animations] = [&archetypes, &animations].map(|it| String::from_utf8_lossy(it));
    let images = data::images(&pictures).context("cannot read crossfire.0")?;
    let (archetypes, animations) = (data::archetypes(&archetypes), data::animations(&animations));
    let rules = Rules::parse(include_str!("../rules.txt"))?;
    derive(&Data { archetypes, animations, images }, &counts, &rules)
}

fn derive(data: &Data, counts: &ObjectCounts, rules: &Rules) -> Result<String> {
    let (uses, mut placed) = (uses_by_face(data), weigh::placed_uses(counts, data));
    let (mut table, [mut entrances, mut peaceful, mut rolls, mut slow]) =
        (HEADER.to_owned(), [const { String::new() }; 4]);
    let by_face = data.archetypes.iter().into_group_map_by(|archetype| archetype.field("face"));
    for (&face, image) in &data.images {
        let left_out = |error: &_| log::warn!("{face} is left out of the atlas: {error}");
        let Ok(picture) = picture::inspect(image.png).inspect_err(left_out) else { continue };
        // A frame that no archetype names is most likely another pose of one that is named.
        let prefix = format!("{}.", stem(face));
        let sibling = uses.range(prefix.as_str()..).next();
        let sibling = sibling.filter(|(name, _)| name.starts_with(&prefix)).map(|(_, uses)| uses);
        let known = uses.get(face).or(sibling).cloned();
        let mut intended = known.unwrap_or_else(|| vec![classify::unused(face, image.folder)]);
        let mut placed = placed.remove(face).unwrap_or_default();
        let path = format!("{}/{face}", image.folder);
        for meaning in intended.iter_mut().chain(placed.iter_mut().map(|(meaning, _)| meaning)) {
            rules.correct(&path, meaning);
        }
        for meaning in weigh::choose_meanings(&intended, &placed) {
            let checksum = picture::checksum(image.png);
            writeln!(table, "{face}\t{checksum:08x}\t{}", columns(picture, &meaning))?;
        }
        let wearers = || by_face.get(&Some(face)).into_iter().flatten();
        // Archetypes that share a face may differ, so the one that it is named after decides.
        let own = wearers().find(|it| it.id == stem(face)).map(|it| classify::delay(it));
        if let Some(delay @ 1..) = own.or(wearers().map(|it| classify::delay(it)).min()) {
            writeln!(slow, "{SLOW}{face} {delay}")?;
        }
        if let Some(Entrances(mask)) =
            wearers().find_map(|it| classify::entrances(it, picture.size))
        {
            writeln!(entrances, "{ENTRANCE}{face} {mask:x}")?;
        }
        if weigh::is_peaceful(&intended, &placed) {
            writeln!(peaceful, "{PEACEFUL}{face}")?;
        }
        if weigh::rolls(&intended, &placed) {
            writeln!(rolls, "{ROLLS}{face}")?;
        }
    }
    Ok(table + &entrances + &peaceful + &rolls + &slow)
}

/// Every use of every face, the likeliest first.
fn uses_by_face<'a>(data: &Data<'a>) -> BTreeMap<&'a str, Vec<Meaning>> {
    let mut ranked = Vec::new();
    for archetype in data.archetypes.iter().filter(|archetype| classify::can_be_seen(archetype)) {
        for part in &archetype.parts {
            let frames = part.get("animation").and_then(|name| data.animations.get(name));
            let frames = frames.map_or(&[][..], Vec::as_slice);
            let own_face = part.get("face").copied();
            for face in own_face.into_iter().chain(frames.iter().copied()) {
                let Some(image) = data.images.get(face) else { continue };
                let meaning = classify::meaning(archetype, face, image.folder, frames);
                let (is_frame, is_borrowed) = (own_face != Some(face), archetype.id != stem(face));
                let rank = (archetype.flag("invisible"), is_frame, is_borrowed, meaning.name.len());
                ranked.push((rank, face, meaning));
            }
        }
    }
    ranked.sort_by_key(|&(rank, ..)| rank);
    let mut uses: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((invisible, ..), face, meaning) in ranked {
        // A map may reveal an invisible thing, but that is the last explanation to try.
        if !invisible || !uses.contains_key(face) {
            uses.entry(face).or_default().push(meaning);
        }
    }
    uses
}

/// The columns of an atlas row that follow the face's name and checksum.
fn columns(Picture { size, colour }: Picture, meaning: &Meaning) -> String {
    let (size, colour) = (format!("{}x{}", size.width, size.height), hex::encode(colour));
    let (kind, name) = (Text::clean(&meaning.kind), Text::clean(&meaning.name));
    let blocks = if meaning.blocks { "y" } else { "n" };
    let joins = meaning.joins.map_or("-".to_owned(), |joins| format!("{joins:X}"));
    [&*size, meaning.band.into(), meaning.class.name(), &kind, blocks, &joins, &colour, &name]
        .join("\t")
}
