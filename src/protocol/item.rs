//! Items, and the player as the thing that carries them.

use super::encoding::Encoding;
use super::face::FaceId;
use super::{DecodeError, Reader};
use crate::text::Text;

/// The server's handle for an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Tag(pub u32);

impl Tag {
    /// As a location: the tile under the player.
    pub const GROUND: Self = Self(0);

    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        body.u32().map(Self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct ItemFlags(pub u32);

impl ItemFlags {
    pub const APPLIED: Self = Self(0xf);
    pub const UNIDENTIFIED: Self = Self(0x10);
    pub const READ: Self = Self(0x20);
    pub const BLESSED: Self = Self(0x100);
    pub const UNPAID: Self = Self(0x200);
    pub const MAGIC: Self = Self(0x400);
    pub const CURSED: Self = Self(0x800);
    pub const DAMNED: Self = Self(0x1000);
    pub const OPEN: Self = Self(0x2000);
    pub const FIXED: Self = Self(0x4000);
    pub const LOCKED: Self = Self(0x8000);

    pub fn any_of(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// Whether the item is a wand, rod or bow that is ready to fire.
    pub fn is_readied(self) -> bool {
        self.0 & Self::APPLIED.0 == 1
    }

    /// Whether the item is wielded or worn.
    pub fn is_worn(self) -> bool {
        matches!(self.0 & Self::APPLIED.0, 2 | 3)
    }

    /// Whether the item is a container that is in use. No other item gets these flags.
    pub fn is_active(self) -> bool {
        self.0 & Self::APPLIED.0 == 4 || self.any_of(Self::OPEN)
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let applied = match self.0 & Self::APPLIED.0 {
            0 => None,
            1 => Some("readied"),
            2 => Some("wielded"),
            3 => Some("worn"),
            4 => Some("active"),
            _ => Some("applied"),
        };
        let others = [
            (Self::UNPAID, "unpaid"),
            (Self::OPEN, "open"),
            (Self::DAMNED, "damned"),
            (Self::CURSED, "cursed"),
            (Self::BLESSED, "blessed"),
            (Self::MAGIC, "magic"),
            (Self::UNIDENTIFIED, "unidentified"),
            (Self::READ, "read"),
            (Self::LOCKED, "locked"),
        ];
        let set = others.into_iter().filter(move |&(flag, _)| self.any_of(flag));
        applied.into_iter().chain(set.map(|(_, word)| word))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ItemName {
    pub singular: Text,
    pub plural: Text,
}

impl ItemName {
    fn decode(body: &mut Reader, encoding: Encoding) -> Result<Self, DecodeError> {
        let text = |bytes| Text::clean(&encoding.decode(bytes));
        let mut names = Reader::new(body.bytes8()?);
        let singular = text(names.until(b"\0"));
        let plural = match names.rest() {
            [] => singular.clone(),
            plural => text(plural),
        };
        Ok(Self { singular, plural })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Item {
    pub tag: Tag,
    pub flags: ItemFlags,
    /// Grams for one piece; `None` if it cannot be lifted.
    pub weight: Option<u32>,
    pub face: FaceId,
    pub name: ItemName,
    pub count: u32,
    /// The server's "client type": a number that sorts similar things together. 0 if it is not sent.
    pub kind: u16,
}

impl Item {
    /// Such as "sword" and "3 arrows".
    pub fn counted_name(&self) -> String {
        match self.count {
            1 => self.name.singular.to_string(),
            count => format!("{count} {}", self.name.plural),
        }
    }

    /// Whether this is the pseudo-item that shows the next page of a long list when applied.
    pub fn is_next_page(&self) -> bool {
        self.tag.0 >> 31 == 1
    }

    /// False for the floor, a lever and the like.
    pub fn can_be_taken(&self) -> bool {
        self.weight.is_some() && !self.flags.any_of(ItemFlags::FIXED) && !self.is_next_page()
    }
}

fn weight(body: &mut Reader) -> Result<Option<u32>, DecodeError> {
    Ok(u32::try_from(body.i32()?).ok())
}

fn count(body: &mut Reader) -> Result<u32, DecodeError> {
    Ok(body.u32()?.max(1))
}

/// The versions of the `item` command. Each adds fields to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemCommand {
    Item,
    Item1,
    Item2,
}

/// A location, and items that are now there.
pub fn decode_items(
    body: &mut Reader,
    command: ItemCommand,
    encoding: Encoding,
) -> Result<(Tag, Vec<Item>), DecodeError> {
    let location = Tag::decode(body)?;
    let items = body.until_end(|body| {
        let tag = Tag::decode(body)?;
        let flags = ItemFlags(body.u32()?);
        let weight = weight(body)?;
        let face = FaceId::decode_wide(body)?;
        let name = ItemName::decode(body, encoding)?;
        let _animation_and_speed = body.when(command >= ItemCommand::Item1, |body| body.take(3))?;
        let count = body.when(command >= ItemCommand::Item1, count)?.unwrap_or(1);
        let kind = body.when(command == ItemCommand::Item2, Reader::u16)?.unwrap_or(0);
        Ok(Item { tag, flags, weight, face, name, count, kind })
    })?;
    Ok((location, items))
}

/// `upditem`. The tag may be the player's own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ItemUpdate {
    pub tag: Tag,
    pub location: Option<Tag>,
    pub flags: Option<ItemFlags>,
    pub weight: Option<Option<u32>>,
    pub face: Option<FaceId>,
    pub name: Option<ItemName>,
    pub count: Option<u32>,
}

impl ItemUpdate {
    pub fn decode(body: &mut Reader, encoding: Encoding) -> Result<Self, DecodeError> {
        let mask = body.u8()?;
        let has = |bit: u8| mask & bit != 0;
        let mut update = Self {
            tag: Tag::decode(body)?,
            location: body.when(has(0x01), Tag::decode)?,
            flags: body.when(has(0x02), Reader::u32)?.map(ItemFlags),
            weight: body.when(has(0x04), weight)?,
            face: body.when(has(0x08), FaceId::decode_wide)?,
            name: body.when(has(0x10), |body| ItemName::decode(body, encoding))?,
            count: None,
        };
        let _animation = body.when(has(0x20), Reader::u16)?;
        let _animation_speed = body.when(has(0x40), Reader::u8)?;
        update.count = body.when(has(0x80), count)?;
        Ok(update)
    }
}

/// `player`. A tag of 0 means that the character has left the game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    pub tag: Tag,
    /// Grams carried.
    pub weight: u32,
    pub face: FaceId,
    pub name: Text,
}

impl Player {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let (tag, weight, face) = (Tag::decode(body)?, body.u32()?, FaceId::decode_wide(body)?);
        Ok(Self { tag, weight, face, name: body.text8()? })
    }
}
