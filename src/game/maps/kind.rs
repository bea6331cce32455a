//! What a thing on the map means to a walker.

use crate::faces::{Class, Look};

/// The kinds of scenery that a player may want to find again.
const FEATURES: [&str; 5] = ["altar", "save-bed", "service", "lever", "lever-pulled"];

/// The names are stored in the map file and printed as JSON, and must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Ground,
    Road,
    Water,
    Hazard,
    Wall,
    /// Blocks the way, but may be moved or destroyed.
    Obstacle,
    /// A shut door that yields to a walker who keeps trying.
    Door,
    /// A shut gate or a locked door.
    Gate,
    /// An open door or gate, or a closed pit.
    Doorway,
    Up,
    Down,
    Building,
    /// Any other exit. Some take whoever steps on them.
    Exit,
    /// Takes whoever steps on it.
    Portal,
    Sign,
    Feature,
    Scenery,
    Item,
}

pub fn is_lever(look: &Look) -> bool {
    matches!(look.kind, "lever" | "lever-pulled")
}

impl Kind {
    /// `None` for what does not stay: creatures, spells and weather.
    pub fn of(look: &Look) -> Option<Self> {
        Some(match (look.class, look.kind) {
            (Class::Creature | Class::Effect, _) => return None,
            (Class::Scenery, "fog") if !look.blocks => return None,
            (Class::Water, _) => Self::Water,
            (Class::Generator, _) | (Class::Wall, "weak" | "earthwall") => Self::Obstacle,
            (Class::Door, _) if !look.blocks => Self::Doorway,
            // A secret door passes for a wall.
            (Class::Door, _) if look.name.as_str() == "wall" => Self::Obstacle,
            (Class::Door, "-") if look.name.contains("door") => Self::Door,
            (Class::Door, _) => Self::Gate,
            (Class::Wall | Class::Floor | Class::Building, _) if look.blocks => Self::Wall,
            _ if look.blocks => Self::Obstacle,
            (_, "lava" | "trap" | "fire" | "web") => Self::Hazard,
            (_, "hatch") if look.name.contains("trap") => Self::Hazard,
            (_, "hatch") => Self::Doorway,
            (Class::Floor, "road" | "bridge") => Self::Road,
            (Class::Floor, _) => Self::Ground,
            (Class::Building, _) => Self::Building,
            (Class::Exit, "up") => Self::Up,
            (Class::Exit, "down") => Self::Down,
            (Class::Exit, "portal" | "mat") => Self::Portal,
            (Class::Exit, "pit") if look.name.as_str() == "pit" => Self::Portal,
            (Class::Exit, _) => Self::Exit,
            (Class::Item, _) => Self::Item,
            (_, "sign") => Self::Sign,
            (_, kind) if FEATURES.contains(&kind) => Self::Feature,
            _ => Self::Scenery,
        })
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_entrance(self) -> bool {
        matches!(self, Self::Up | Self::Down | Self::Building | Self::Exit | Self::Portal)
    }

    /// Whether it is a door or a gate, shut or open.
    pub fn is_door(self) -> bool {
        matches!(self, Self::Door | Self::Gate | Self::Doorway)
    }

    /// Whether a route may lead over it on the way to somewhere else.
    pub fn can_be_crossed(self) -> bool {
        use Kind::{Exit, Gate, Hazard, Obstacle, Portal, Wall, Water};
        !matches!(self, Water | Hazard | Wall | Obstacle | Gate | Exit | Portal)
    }
}
