//! What the "In view" list shows, in an order that a step changes little.
//!
//! A town street has dozens of doors in sight. Listed by distance, they would all change rows at
//! every step, which is unreadable and costs more bytes than the map does.

use itertools::Itertools;

use crate::faces::{Class, Sighting};
use crate::text::Text;

const MAX_EXITS: usize = 3;

#[derive(Default)]
pub struct InView {
    /// The name in each row of exits.
    exits: Vec<Text>,
}

impl InView {
    /// Creatures, nearest first; then the nearest exit, sign or lever of a few kinds, and then items.
    pub fn arrange(&mut self, nearest_first: &[Sighting]) -> Vec<Sighting> {
        let of = |classes: &'static [Class]| {
            nearest_first.iter().filter(|seen| classes.contains(&seen.class))
        };
        let exits = || of(&[Class::Exit, Class::Building, Class::Scenery]);
        let nearest: Vec<_> = exits().map(|exit| &exit.name).unique().take(2 * MAX_EXITS).collect();
        // An exit keeps its row while it is anywhere near, unless the very nearest needs one.
        let rank =
            |name: &Text| nearest.iter().position(|near| *near == name).unwrap_or(usize::MAX);
        for (place, &newcomer) in nearest.iter().enumerate().take(MAX_EXITS) {
            if self.exits.contains(newcomer) {
                continue;
            } else if self.exits.len() < MAX_EXITS {
                self.exits.push(newcomer.clone());
            } else if let Some(farthest) = self.exits.iter_mut().max_by_key(|name| rank(name))
                && (place == 0 || rank(farthest) == usize::MAX)
            {
                farthest.clone_from(newcomer);
            }
        }
        self.exits.retain(|name| nearest.contains(&name));

        let exits = self.exits.iter().filter_map(|name| exits().find(|exit| exit.name == *name));
        let creatures = of(&[Class::Creature, Class::Generator]);
        creatures.chain(exits).chain(of(&[Class::Item])).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::geometry::Point;

    /// Capitals are creatures, digits are items, and the rest are exits.
    fn arrange(list: &mut InView, nearest_first: &str) -> String {
        let sighting = |name: char| Sighting {
            place: Point::default(),
            looks_peaceful: false,
            class: match name {
                'A'..='Z' => Class::Creature,
                '0'..='9' => Class::Item,
                _ => Class::Exit,
            },
            name: name.to_string().as_str().into(),
            sprite: crate::world::faces::Sprite::Animation(0),
            layer: 0,
            is_player: false,
            is_party_member: false,
            health: None,
            talks: false,
        };
        let sightings: Vec<_> = nearest_first.chars().map(sighting).collect();
        list.arrange(&sightings).iter().map(|seen| seen.name.as_str()).collect()
    }

    #[test]
    fn creatures_lead_by_distance_and_exits_keep_their_rows() {
        let mut list = InView::default();
        assert_eq!(arrange(&mut list, "1aaBbcAde"), "BAabc1");
        assert_eq!(arrange(&mut list, "cAdebBa"), "ABabc");
        assert_eq!(arrange(&mut list, "edcab"), "aec");
    }
}
