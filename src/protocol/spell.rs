//! The spells that a character knows, in the layout of `spellmon 2`.

use itertools::Itertools;

use super::face::FaceId;
use super::item::Tag;
use super::{DecodeError, Reader};
use crate::text::Text;

const SUMMONING_PATH: u32 = 0x40;

/// Whether text may follow the spell's name when it is cast.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpellArgument {
    #[default]
    None,
    Spell,
    Text,
    OptionalText,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spell {
    pub tag: Tag,
    pub level: i16,
    pub casting_time: i16,
    pub mana: i16,
    pub grace: i16,
    pub damage: i16,
    pub skill: u8,
    pub paths: u32,
    pub face: FaceId,
    pub name: Text,
    pub description: Vec<Text>,
    pub argument: SpellArgument,
    pub requirements: Text,
}

impl Spell {
    pub fn is_summoning(&self) -> bool {
        self.paths & SUMMONING_PATH != 0
    }

    /// Such as "5 mana".
    pub fn cost(&self) -> String {
        let costs = [(self.mana, "mana"), (self.grace, "grace")].into_iter();
        costs.filter(|&(cost, _)| cost > 0).map(|(cost, pool)| format!("{cost} {pool}")).join(", ")
    }

    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self {
            tag: Tag::decode(body)?,
            level: body.i16()?,
            casting_time: body.i16()?,
            mana: body.i16()?,
            grace: body.i16()?,
            damage: body.i16()?,
            skill: body.u8()?,
            paths: body.u32()?,
            face: FaceId::decode_wide(body)?,
            name: body.text8()?,
            description: body.lines16()?,
            argument: match body.u8()? {
                1 => SpellArgument::Spell,
                2 => SpellArgument::Text,
                3 => SpellArgument::OptionalText,
                _ => SpellArgument::None,
            },
            requirements: body.text8()?,
        })
    }
}

/// `updspell`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpellUpdate {
    pub tag: Tag,
    pub mana: Option<i16>,
    pub grace: Option<i16>,
    pub damage: Option<i16>,
}

impl SpellUpdate {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let mask = body.u8()?;
        Ok(Self {
            tag: Tag::decode(body)?,
            mana: body.when(mask & 1 != 0, Reader::i16)?,
            grace: body.when(mask & 2 != 0, Reader::i16)?,
            damage: body.when(mask & 4 != 0, Reader::i16)?,
        })
    }
}
