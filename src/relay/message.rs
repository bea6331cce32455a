//! What the two ends of a link say to each other. docs/link.md gives the format.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::space;

/// The start of a SHA-256.
pub type Hash = [u8; 8];

pub fn hash(content: &[u8]) -> Hash {
    Sha256::digest(content).first_chunk().copied().unwrap_or_default()
}

/// From the relay, besides screens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Down {
    News(News),
    /// How many orders have arrived since the game began. It also answers a hello.
    Received(u64),
    /// The hello is not accepted, for this reason.
    Refused(String),
}

/// It arrives exactly once and in order, however often the link drops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum News {
    /// As the server sent it.
    Packet(Vec<u8>),
    /// A `replyinfo` packet.
    Info(Block),
    /// A part of the atlas for this server, and how many follow.
    Atlas(Block, u16),
    Connected,
    Closed(String),
    /// The serial of a command that will never be acknowledged.
    Dropped(u16),
    Space(space::Answer),
}

/// Static data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Block {
    Whole(Vec<u8>),
    /// Its place among the hashes in the first hello.
    Cached(u16),
}
