//! What the "In view" list shows, in an order that a step changes little.
//!
//! A town street has dozens of doors in sight. Listed by distance, they would all change rows at
//! every step, which is unreadable and costs more bytes than the map does.

use itertools::Itertools;

use crate::faces::{Class, Sighting};
use crate::text::Text;
use crate::text::english::counted;

const MAX_EXITS: usize = 3;

/// The nearest of some things that are alike, and how many they are.
#[derive(Hash)]
pub struct Row {
    pub seen: Sighting,
    pub count: usize,
}

impl Row {
    /// Such as "4 kobolds".
    pub fn name(&self) -> String {
        counted(self.count, &self.seen.name)
    }
}

/// A wounded creature's health is its own, so it gets a row of its own.
fn grouped<'a>(nearest_first: impl Iterator<Item = &'a Sighting>) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let key = |it: &Sighting| (it.class, it.attitude, it.talks, it.health);
    for seen in nearest_first {
        match rows.iter_mut().find(|row| key(&row.seen) == key(seen) && row.seen.name == seen.name)
        {
            Some(row) => row.count += 1,
            None => rows.push(Row { seen: seen.clone(), count: 1 }),
        }
    }
    rows
}

#[derive(Default)]
pub struct InView {
    /// The name in each row of exits.
    exits: Vec<Text>,
}

impl InView {
    /// Creatures, hostile and nearest first; then the nearest exit, sign or lever of a few kinds, and then items.
    pub fn arrange(&mut self, nearest_first: &[Sighting]) -> Vec<Row> {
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
        let creatures = of(&[Class::Creature, Class::Generator])
            .sorted_by_key(|seen| (seen.attitude, seen.class == Class::Generator));
        grouped(creatures.chain(exits).chain(of(&[Class::Item])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::geometry::Point;
    use crate::world::attitudes::Attitude;

    /// Capitals are creatures, of which P is peaceful, digits are items, and the rest are exits.
    fn arrange(list: &mut InView, nearest_first: &str) -> String {
        let sighting = |name: char| Sighting {
            place: Point::default(),
            head: Point::default(),
            attitude: if name == 'P' { Attitude::Peaceful } else { Attitude::Hostile },
            class: match name {
                'A'..='Z' => Class::Creature,
                '0'..='9' => Class::Item,
                _ => Class::Exit,
            },
            name: name.to_string().as_str().into(),
            sprite: crate::world::faces::Sprite::Animation(0),
            layer: 0,
            size: crate::protocol::Extent::ONE,
            is_sign: false,
            is_player: false,
            may_be_player: false,
            is_party_member: false,
            health: None,
            talks: false,
        };
        let sightings: Vec<_> = nearest_first.chars().map(sighting).collect();
        list.arrange(&sightings).iter().map(|row| row.seen.name.repeat(row.count)).collect()
    }

    #[test]
    fn creatures_lead_by_distance_and_exits_keep_their_rows() {
        let mut list = InView::default();
        assert_eq!(arrange(&mut list, "1aaBbcAde"), "BAabc1");
        assert_eq!(arrange(&mut list, "cAdebBa"), "ABabc");
        assert_eq!(arrange(&mut list, "edcab"), "aec");
    }

    #[test]
    fn hostile_creatures_lead_and_those_of_one_name_share_a_row() {
        assert_eq!(arrange(&mut InView::default(), "PBA1BP1"), "BBAPP11");
    }
}
