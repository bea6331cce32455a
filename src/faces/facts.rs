//! The vocabulary for what a face depicts: class, kind and layer.

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::protocol::{Extent, Point};
use crate::text::Text;
use crate::world::map::FIRST_LIVING_LAYER;

/// The kind of a face that has only a class.
pub const PLAIN: &str = "-";

/// The kind of a face that is no object: an overlay, or an empty picture.
pub const UNDRAWN: &str = "undrawn";

/// The sides on which a wall continues, as the bits of the hex digit in a wall's face name.
pub mod joins {
    pub const NORTH: u8 = 1;
    pub const EAST: u8 = 2;
    pub const SOUTH: u8 = 4;
    pub const WEST: u8 = 8;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    Floor,
    Water,
    Wall,
    Door,
    Exit,
    /// An exit that is seen from outside.
    Building,
    Scenery,
    Item,
    Creature,
    Generator,
    Effect,
}

impl Class {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A group of map layers that the server fills with one sort of thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Band {
    Floor,
    Fixed,
    Item,
    Living,
    Flying,
}

impl Band {
    pub fn of_layer(layer: usize) -> Self {
        match layer {
            0 => Self::Floor,
            1..3 => Self::Fixed,
            3..FIRST_LIVING_LAYER => Self::Item,
            FIRST_LIVING_LAYER..8 => Self::Living,
            _ => Self::Flying,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Category {
    pub class: Class,
    pub kind: &'static str,
}

/// The tiles that enter a large building, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entrances(pub u64);

impl Entrances {
    /// The bit for the tile that lies this far left of and above the head. 0 if there is none.
    pub fn bit(offset: Point) -> u64 {
        Extent::new(8, 8).index(offset).map_or(0, |index| 1 << index)
    }
}

/// What a face depicts on one band: a row of the atlas, or a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts<'a> {
    pub band: Band,
    pub class: Class,
    /// Narrows the class, as `potion` does an item. For a generator, it is what is bred.
    pub kind: &'static str,
    pub name: &'a str,
    pub size: Extent,
    pub blocks: bool,
    pub joins: Option<u8>,
    pub colour: [u8; 3],
    /// Whether most creatures that have this face leave the player alone.
    pub is_peaceful: bool,
    /// `None` if all of its tiles are alike.
    pub entrances: Option<Entrances>,
    /// How many ticks longer a step onto it takes.
    pub delay: u8,
}

impl Facts<'_> {
    /// Whether this is a door that looks like a wall, and so is named and drawn as one.
    pub fn is_secret(&self) -> bool {
        self.class == Class::Door && self.blocks && (self.joins.is_some() || self.kind == "rock")
    }

    /// A guessed name is part of a face's name, which has underscores for spaces.
    pub fn readable_name(&self) -> Text {
        Text::clean(&self.name.replace('_', " "))
    }

    pub fn look(&self) -> Look {
        let Self { class, kind, blocks, size, entrances, delay, .. } = *self;
        let name = if self.is_secret() { "wall".into() } else { self.readable_name() };
        let is_peaceful = self.is_peaceful && class == Class::Creature;
        Look {
            class,
            kind,
            name,
            blocks,
            drawn: kind != UNDRAWN,
            size,
            is_peaceful,
            entrances,
            delay,
        }
    }
}

/// What the player is told about a sprite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    pub class: Class,
    pub kind: &'static str,
    pub name: Text,
    /// Whether it stops a walker. A map may override this without telling the client.
    pub blocks: bool,
    /// False for an overlay, such as a speech bubble or a health bar.
    pub drawn: bool,
    pub size: Extent,
    /// Whether it is a creature that probably leaves the player alone. The server does not say, so
    /// this goes by the face.
    pub is_peaceful: bool,
    pub entrances: Option<Entrances>,
    pub delay: u8,
}

impl Look {
    /// Whether the tile that lies this far left of and above the head may enter it.
    pub fn may_enter_at(&self, offset: Point) -> bool {
        self.entrances.is_none_or(|Entrances(mask)| mask & Entrances::bit(offset) != 0)
    }

    pub fn is_in_the_way(&self) -> bool {
        self.blocks || matches!(self.class, Class::Creature | Class::Generator | Class::Water)
    }

    pub fn is_entrance(&self) -> bool {
        matches!(self.class, Class::Exit | Class::Building)
    }
}

/// A face's name without its frame: `orc` for `orc.111`.
pub fn stem(face_name: &str) -> &str {
    face_name.split_once('.').map_or(face_name, |(stem, _)| stem)
}

/// The lone hex digit in a stem such as `wall_A` or `wall_2_ruin`.
pub fn joins_in(stem: &str) -> Option<u8> {
    let digit = stem.split('_').skip(1).filter(|word| word.len() == 1).last()?;
    u8::from_str_radix(digit, 16).ok()
}

/// Splits a stem into lower-case words, without numbers, joins and compass points: `Stone_wall2_C`
/// gives `stone` and `wall`.
pub fn words(stem: &str) -> Vec<String> {
    let all = stem.split(|letter: char| !letter.is_ascii_alphabetic());
    let is_compass_point =
        |word: &str| word.len() <= 3 && word.bytes().all(|byte| b"nsew".contains(&byte));
    let kept = all.filter(|word| word.len() > 1 && !is_compass_point(word));
    kept.map(str::to_ascii_lowercase).collect()
}
