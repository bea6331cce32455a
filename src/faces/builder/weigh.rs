//! Chooses what a shared face means on each band, and whether it is peaceful, by how often the maps use it so.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use super::classify::{self, Meaning};
use super::data::Data;
use super::maps::ObjectCounts;
use crate::faces::facts::{Band, Class, PLAIN};
use crate::faces::guess::class_on;

/// A use of a face, and how often the maps place it.
type Placed = (Meaning, u64);

/// The uses to which the maps put each face.
pub fn placed_uses<'a>(counts: &ObjectCounts, data: &Data<'a>) -> HashMap<&'a str, Vec<Placed>> {
    let Data { archetypes, animations, images } = data;
    let by_id: HashMap<_, _> = archetypes.iter().map(|known| (known.id, known)).collect();
    let mut uses: HashMap<_, Vec<_>> = HashMap::new();
    for (text, &count) in counts {
        let text = String::from_utf8_lossy(text);
        let (id, changes) = text.split_once('\n').unwrap_or((&text, ""));
        let Some(archetype) = by_id.get(id.trim()) else { continue };
        let object = archetype.changed(changes);
        if object.flag("invisible") {
            continue;
        }
        let picture = archetype.field("face").and_then(|face| images.get(face));
        let home = archetype.field("editor_folder").or(picture.map(|image| image.folder));
        let frames = object.field("animation").and_then(|name| animations.get(name));
        let frames = frames.map_or(&[][..], Vec::as_slice);
        let faces = frames.iter().copied().chain(object.field("face")).unique();
        for (&face, image) in faces.filter_map(|face| images.get_key_value(face)) {
            let mut meaning = classify::meaning(&object, face, image.folder, frames);
            let folder = home.unwrap_or(image.folder);
            if meaning.class == Class::Scenery && classify::is_wall(&object, folder) {
                meaning.class = Class::Wall;
            }
            let uses = uses.entry(face).or_default();
            let elsewhere =
                classify::other_band(&object).map(|band| Meaning { band, ..meaning.clone() });
            uses.extend([meaning].into_iter().chain(elsewhere).map(|meaning| (meaning, count)));
        }
    }
    uses
}

/// One meaning for each band that needs a row, the likeliest first. `intended` holds the
/// archetypes' meanings in the same order, and decides when no map places the face.
pub fn choose_meanings(intended: &[Meaning], placed: &[Placed]) -> Vec<Meaning> {
    let Some(depicted) = intended.first() else { return Vec::new() };
    let mut weights: HashMap<(Band, Class), u64> = HashMap::new();
    let mut candidates = intended.to_vec();
    for (meaning, count) in placed {
        // A wall that can be walked through, or a decorative door, still depicts one.
        let is_imitation = meaning.class == Class::Scenery
            && meaning.band == depicted.band
            && matches!(depicted.class, Class::Wall | Class::Door | Class::Exit | Class::Building);
        let class = if is_imitation { depicted.class } else { meaning.class };
        *weights.entry((meaning.band, class)).or_default() += count;
        if !is_imitation {
            candidates.push(disguised(meaning, depicted));
        }
    }
    let weight = |meaning: &Meaning| weights.get(&(meaning.band, meaning.class)).copied();
    let mut ranked: Vec<_> = candidates.into_iter().enumerate().collect();
    // Spells and treasure arise in play, so the maps cannot say which band is the commonest.
    ranked.sort_by_key(|(_, meaning)| (meaning.band != depicted.band, Reverse(weight(meaning))));

    let mut rows: Vec<Meaning> = Vec::new();
    for (index, meaning) in ranked.into_iter().unique_by(|(_, meaning)| meaning.band) {
        let implied = rows.first().map(|first| class_on(meaning.band, first.class));
        if index < intended.len() || implied != Some(meaning.class) {
            rows.push(meaning);
        }
    }
    rows
}

/// Whether most of the monsters that the maps place with a face are peaceful. A tie counts as
/// hostile, which is the safer mistake, unless players wear the face.
pub fn is_peaceful(intended: &[Meaning], placed: &[Placed]) -> bool {
    let count = |is_peaceful| -> u64 {
        let alike = placed.iter().filter(|(meaning, _)| meaning.is_peaceful == Some(is_peaceful));
        alike.map(|(_, count)| count).sum()
    };
    let is_worn = |meaning: &Meaning| meaning.class == Class::Creature && meaning.kind == "player";
    match (count(true), count(false)) {
        (peaceful, hostile) if intended.iter().any(is_worn) => peaceful >= hostile,
        (0, 0) => intended.iter().find_map(|meaning| meaning.is_peaceful).unwrap_or(false),
        (peaceful, hostile) => peaceful > hostile,
    }
}

/// Whether something with a face can be rolled, and no creature has that face.
pub fn rolls(intended: &[Meaning], placed: &[Placed]) -> bool {
    let uses = || intended.iter().chain(placed.iter().map(|(meaning, _)| meaning));
    uses().any(|meaning| meaning.rolls) && uses().all(|meaning| meaning.class != Class::Creature)
}

/// A thing that borrows a face has its own class, but is named for what the player sees. A door
/// or a wall that borrows a wall's face is drawn as that wall.
fn disguised(meaning: &Meaning, depicted: &Meaning) -> Meaning {
    let mut disguised = Meaning { name: depicted.name.clone(), ..meaning.clone() };
    if depicted.class == Class::Wall && matches!(meaning.class, Class::Door | Class::Wall) {
        (disguised.kind, disguised.joins) = (depicted.kind.clone(), depicted.joins);
    } else if [meaning.class, depicted.class] == [Class::Item; 2] && depicted.kind != PLAIN {
        disguised.kind = depicted.kind.clone();
    }
    disguised
}
