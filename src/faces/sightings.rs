//! What is in sight that can hurt, be taken, be used or be entered.

use super::cover::{footprint, occupied};
use super::facts::{self, Class, Look};
use super::things::real_name;
use crate::protocol::{Extent, Point};
use crate::text::Text;
use crate::world::attitudes::{Attitude, Attitudes};
use crate::world::faces::{Faces, Sprite};
use crate::world::map::{Cell, Label, LabelKind, Map, with_margin};

/// The kinds of scenery that a player can use or set off.
const USEFUL: [&str; 9] = [
    "sign",
    "lever",
    "lever-pulled",
    "button",
    "altar",
    "save-bed",
    "service",
    "trap",
    "container",
];

/// The server draws a probed creature's health as one of this many bars.
const FULL_HEALTH_BAR: u16 = 30;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sighting {
    /// For a large thing, its nearest tile in sight.
    pub place: Point,
    pub head: Point,
    pub size: Extent,
    pub class: Class,
    pub is_sign: bool,
    pub name: Text,
    pub sprite: Sprite,
    pub layer: usize,
    pub is_player: bool,
    /// Whether it has a face that players can have, on a server that does not label them.
    pub may_be_player: bool,
    pub is_party_member: bool,
    /// In percent, if the server shows it.
    pub health: Option<u16>,
    /// Whether the server marks it as having something to say.
    pub talks: bool,
    /// Means something only for a creature or a generator.
    pub attitude: Attitude,
}

impl Sighting {
    pub fn new(place: Point, name: Text, sprite: Sprite, layer: usize, look: &Look) -> Self {
        Self {
            place,
            head: place,
            size: look.size,
            class: look.class,
            is_sign: look.kind == "sign",
            name,
            sprite,
            layer,
            is_player: false,
            may_be_player: false,
            is_party_member: false,
            health: None,
            talks: false,
            attitude: if look.is_peaceful { Attitude::Peaceful } else { Attitude::Hostile },
        }
    }

    pub fn is_hostile(&self) -> bool {
        self.class == Class::Creature && self.attitude == Attitude::Hostile
    }
}

/// Nearest first. `look` finds a sprite on a layer in `cache`.
pub fn find<C>(
    map: &Map,
    faces: &Faces,
    cache: &mut C,
    look: impl Fn(&mut C, Sprite, usize) -> &Look,
) -> Vec<Sighting> {
    let mut sightings: Vec<Sighting> = Vec::new();
    for head in with_margin(map.view()).points().map(|offset| map.view_origin() + offset) {
        let Some(cell) = map.cell(head) else { continue };
        let first_here = sightings.len();
        for (layer, sprite) in occupied(&cell.layers) {
            let look @ &Look { class, kind, drawn, size, .. } = look(cache, sprite, layer);
            match class {
                _ if !drawn => continue,
                Class::Creature if head == map.player() => continue,
                Class::Creature | Class::Generator | Class::Item => {}
                Class::Exit | Class::Building => {}
                Class::Scenery if USEFUL.contains(&kind) => {}
                // A wall hides exits and buttons under it.
                Class::Wall if sightings.len() > first_here => {
                    let mut covered = sightings.split_off(first_here);
                    covered.retain(|seen| !matches!(seen.class, Class::Exit | Class::Scenery));
                    sightings.extend(covered);
                    continue;
                }
                _ => continue,
            }
            let places =
                footprint(head, size).map(|(_, place)| place).filter(|&it| map.is_in_sight(it));
            if let Some(place) = places.min_by_key(|place| place.distance(map.player())) {
                let name = real_name(map, head, look).unwrap_or(&look.name).clone();
                let mut seen = Sighting { head, ..Sighting::new(place, name, sprite, layer, look) };
                // A server that labels players labels ours too.
                seen.may_be_player = kind == "player" && map.labels(map.player()).is_empty();
                if seen.may_be_player && look.is_peaceful {
                    seen.attitude = Attitude::Player;
                }
                sightings.push(seen);
            }
        }
        if sightings.len() > first_here {
            annotate(faces, cell, map.labels(head), &mut sightings[first_here..]);
            sightings[first_here..].iter_mut().for_each(|seen| seen.attitude = attitude(seen, map));
        }
    }
    sightings.sort_by_key(|sighting| sighting.place.distance(map.player()));
    sightings
}

/// What the server shows outweighs the player's word, which outweighs deeds, which outweigh the face.
fn attitude(seen: &Sighting, map: &Map) -> Attitude {
    let Attitudes { corrections, observed } = &map.attitudes;
    match (corrections.get(seen.name.as_str()), observed.get(&seen.head)) {
        _ if seen.is_player => Attitude::Player,
        (_, Some(Attitude::Pet)) => Attitude::Pet,
        _ if seen.talks => Attitude::Peaceful,
        // A player is pushed as a peaceful creature is.
        (None, Some(Attitude::Peaceful)) if seen.may_be_player => Attitude::Player,
        (corrected, observed) => *corrected.or(observed).unwrap_or(&seen.attitude),
    }
}

/// Applies a cell's labels, health bar and speech bubble to the creature, sign or exit in that cell.
fn annotate(faces: &Faces, cell: &Cell, labels: &[Label], here: &mut [Sighting]) {
    for label in labels {
        let is_player = label.kind != LabelKind::Other;
        let fits = |thing: &&mut Sighting| match thing.class {
            Class::Creature => is_player,
            Class::Scenery | Class::Exit | Class::Building => !is_player,
            _ => false,
        };
        if let Some(thing) = here.iter_mut().rfind(fits) {
            (thing.name, thing.is_player) = (label.text.clone(), is_player);
            thing.is_party_member = label.kind == LabelKind::PartyMember;
        }
    }
    if let Some(creature) = here.iter_mut().rfind(|thing| thing.class == Class::Creature) {
        for face in occupied(&cell.layers).filter_map(|(_, sprite)| faces.of_sprite(sprite)) {
            creature.health = health_shown_by(&face.name).or(creature.health);
            creature.talks |= facts::stem(&face.name) == "speech";
        }
    }
}

/// Half health is `hpbar_standard_15.111` on 1.75, and in base 36 `hpbar_standard.11f` on newer servers.
fn health_shown_by(face_name: &str) -> Option<u16> {
    let numbered = facts::stem(face_name).strip_prefix("hpbar_")?.rsplit('_').next()?.parse().ok();
    let bar = numbered.or_else(|| Some(face_name.chars().last()?.to_digit(36)? as u16))?;
    Some(bar.min(FULL_HEALTH_BAR) * 100 / FULL_HEALTH_BAR)
}
