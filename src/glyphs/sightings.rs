//! What is in sight that can hurt, be taken, be used or be entered.

use super::cover::{footprint, occupied, with_heads};
use super::facts::{self, Class};
use super::theme::Special;
use super::{Figure, Figures, Glyph, Look, marks};
use crate::protocol::geometry::Point;
use crate::text::Text;
use crate::world::map::{Cell, Label, LabelKind, Map};

/// Scenery that does something.
const USEFUL: [&str; 8] =
    ["sign", "lever", "lever-pulled", "button", "altar", "save-bed", "service", "trap"];

/// The server draws a probed creature's health as one of this many bars.
const FULL_HEALTH_BAR: u16 = 30;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sighting {
    /// For a large thing, its nearest tile in sight.
    pub place: Point,
    pub class: Class,
    pub name: Text,
    pub glyph: Glyph,
    pub is_player: bool,
    /// In percent, if the server shows it.
    pub health: Option<u16>,
    /// Whether the server marks it as having something to say.
    pub talks: bool,
}

/// Nearest first.
pub(super) fn find(figures: &mut Figures, map: &Map) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for head in with_heads(map.view()).points().map(|offset| map.view_origin() + offset) {
        if let Some(cell) = map.cell(head) {
            let first_here = sightings.len();
            note_things(figures, map, head, cell, &mut sightings);
            if sightings.len() > first_here {
                annotate(figures, cell, map.labels(head), &mut sightings[first_here..]);
            }
        }
    }
    sightings.sort_by_key(|sighting| sighting.place.distance(map.player()));
    sightings
}

fn note_things(
    figures: &mut Figures,
    map: &Map,
    head: Point,
    cell: &Cell,
    sightings: &mut Vec<Sighting>,
) {
    let first_here = sightings.len();
    for (layer, sprite) in occupied(&cell.layers) {
        let Figure { look: Look { class, kind, name, glyph, drawn, .. }, size, .. } =
            figures.get(sprite, layer);
        let (class, glyph, size) = (*class, *glyph, *size);
        match class {
            _ if !drawn => continue,
            Class::Creature if head == map.player() => continue,
            Class::Creature | Class::Generator | Class::Item | Class::Exit | Class::Building => {}
            Class::Scenery if USEFUL.contains(kind) => {}
            // A wall keeps the secret of what is under it.
            Class::Wall if sightings.len() > first_here => {
                let covered = sightings.split_off(first_here).into_iter();
                sightings.extend(
                    covered.filter(|seen| !matches!(seen.class, Class::Exit | Class::Scenery)),
                );
                continue;
            }
            _ => continue,
        }
        let in_sight = |&place: &Point| map.cell(place).is_some_and(|cell| cell.in_sight);
        let places = footprint(head, size).map(|(_, place)| place).filter(in_sight);
        if let Some(place) = places.min_by_key(|place| place.distance(map.player())) {
            sightings.push(Sighting {
                place,
                class,
                name: name.clone(),
                glyph,
                is_player: false,
                health: None,
                talks: false,
            });
        }
    }
}

/// Labels and overlays are not things: they tell about the creature or the sign in their cell.
fn annotate(figures: &Figures, cell: &Cell, labels: &[Label], here: &mut [Sighting]) {
    for label in labels {
        let (class, role) = match label.kind {
            LabelKind::PartyMember => (Class::Creature, Some(Special::PartyMember)),
            LabelKind::Player | LabelKind::DungeonMaster => {
                (Class::Creature, Some(Special::OtherPlayer))
            }
            LabelKind::Other => (Class::Scenery, None),
        };
        if let Some(thing) = here.iter_mut().rfind(|thing| thing.class == class) {
            (thing.name, thing.is_player) = (label.text.clone(), role.is_some());
            thing.glyph = role
                .map_or(thing.glyph, |role| marks::other_player(figures.theme, role, &label.text));
        }
    }
    if let Some(creature) = here.iter_mut().rfind(|thing| thing.class == Class::Creature) {
        for stem in occupied(&cell.layers)
            .filter_map(|(_, sprite)| Some(facts::stem(&figures.faces.of_sprite(sprite)?.name)))
        {
            let bar = stem
                .strip_prefix("hpbar_")
                .and_then(|rest| rest.rsplit('_').next()?.parse::<u16>().ok());
            creature.health =
                bar.map(|bar| bar.min(FULL_HEALTH_BAR) * 100 / FULL_HEALTH_BAR).or(creature.health);
            creature.talks |= stem == "speech";
        }
    }
}
