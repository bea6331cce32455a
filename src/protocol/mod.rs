//! Crossfire's wire format: bytes to typed messages, and back.
//!
//! Every decoder reads a whole packet into a value before anyone acts on it, so a malformed packet
//! changes nothing. Nothing here keeps game state or does I/O.

pub mod account;
pub mod acknowledgement;
pub mod address;
pub mod classic_map;
pub mod dialect;
pub mod encoding;
pub mod face;
pub mod frame;
pub mod geometry;
pub mod handshake;
pub mod info;
pub mod item;
pub mod journal;
pub mod magic_map;
pub mod map;
pub mod markup;
pub mod message;
pub mod passwords;
mod reader;
pub mod request;
pub mod sound;
pub mod spell;
pub mod stats;

pub use account::{Character, Failure, Query};
pub use acknowledgement::Acknowledgement;
pub use address::Address;
pub use classic_map::Packing;
pub use dialect::Dialect;
pub use geometry::{Area, Direction, Extent, Point};
pub use item::{Item, ItemCommand, ItemFlags, ItemUpdate, Player, Tag};
pub use message::{Channel, Message, Topic};
pub use reader::{DecodeError, Reader};
pub use request::{Act, DeleteCommand, NewCharacter, Request, Secrets};
pub use sound::{Sound, SoundKind};
pub use spell::{Spell, SpellArgument, SpellUpdate};
pub use stats::{SkillProgress, Stat, StatChange};

/// Splits a packet into its command word and its data.
pub fn split_command(packet: &[u8]) -> (&[u8], Reader<'_>) {
    let mut body = Reader::new(packet);
    let command = body.until(b" ");
    (command, body)
}
