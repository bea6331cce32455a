//! What a shot would fire, and how much of it is left.

use std::ops::RangeInclusive;

use crate::protocol::{Item, ItemFlags, Spell};
use crate::world::World;

/// The server's client types of arrows, bolts and other missiles.
const MISSILES: RangeInclusive<u16> = 150..=169;

pub enum Ready<'a> {
    Nothing,
    /// With the word for what it fires, such as "arrows".
    Bow(&'a str, &'a str),
    Spell(&'a str, Option<&'a Spell>),
    Skill(&'a str),
    /// A wand, rod or horn, or something stranger.
    Other(&'a str),
}

impl<'a> Ready<'a> {
    pub fn of(world: &'a World) -> Self {
        let (range, label) = (world.stats.range.as_str(), &world.stats.labelled_range);
        match range.strip_suffix(')').and_then(|range| range.rsplit_once(" (")) {
            _ if matches!(range, "" | "nothing" | "none") => Self::Nothing,
            _ if label.starts_with("Skill") => Self::Skill(range),
            Some(("spell" | "Holding spell" | "Casting spell", name)) => {
                Self::Spell(name, world.spells.values().find(|it| it.name.as_str() == name))
            }
            Some((bow, missiles))
                if missiles.ends_with("arrows") || missiles.ends_with("bolts") =>
            {
                Self::Bow(bow, missiles)
            }
            _ => Self::Other(range),
        }
    }

    pub fn name(&self) -> &'a str {
        match *self {
            Self::Nothing => "nothing",
            Self::Bow(name, _) | Self::Spell(name, _) | Self::Skill(name) | Self::Other(name) => {
                name
            }
        }
    }

    /// The missiles left, or the spell's cost. A `+` stands for what a closed quiver may hold.
    pub fn remark(&self, world: &World) -> String {
        match *self {
            Self::Bow(_, missiles) => {
                let noun = missiles.rsplit(' ').next().unwrap_or(missiles);
                let one = noun.trim_end_matches('s');
                let is_missile =
                    |it: &&Item| MISSILES.contains(&it.kind) && it.name.singular.contains(one);
                let quivers = || {
                    let is_active = |it: &&Item| it.flags.any_of(ItemFlags::APPLIED);
                    world.inventory().filter(|it| world.is_container(it)).filter(is_active)
                };
                let packed = quivers().flat_map(|quiver| world.items.at(quiver.tag));
                let missiles = world.inventory().chain(packed).filter(is_missile);
                let count: u64 = missiles.map(|it| u64::from(it.count)).sum();
                match quivers().any(|quiver| world.items.at(quiver.tag).next().is_none()) {
                    true => format!("{count}+ {noun}"),
                    false => format!("{count} {}", if count == 1 { one } else { noun }),
                }
            }
            Self::Spell(_, Some(spell)) => spell.cost(),
            _ => String::new(),
        }
    }
}
