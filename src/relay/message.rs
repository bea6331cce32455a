//! What the two ends of a link say to each other. docs/link.md gives the format.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::space;
use crate::client::Directive;
use crate::protocol::classic_map::Packing;
use crate::text::Text;

/// Either end takes a link for dropped when it has heard nothing for this long.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(15);

pub const LARGEST_ATLAS: usize = 4 << 20;

/// From the client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Up {
    /// The first hello of a game.
    Begin(Terms),
    /// Each later hello, with how much [`News`] has arrived since the game began.
    Resume(u64),
    /// This many more frames have arrived.
    Ack(u32),
    Ping,
    /// The game is over, and is not to be held.
    Bye,
    Order(Order),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub server: String,
    pub hold_seconds: u32,
    pub on_drop: Vec<Text>,
    /// Of the blocks that the client has.
    pub cached: Vec<Hash>,
    pub builtin_atlas: Hash,
    pub wants_atlas: bool,
}

/// It is obeyed exactly once and in order, however often the link drops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// For the server, at once.
    Packet(Vec<u8>),
    Directive(Directive),
    Space(space::Request),
    /// How to read a classic `map`.
    Packing(Packing),
}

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
    Pong,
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
    /// The server floods or stalls, or has ceased to.
    Trouble(Option<Text>),
}

/// Static data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Block {
    Whole(Vec<u8>),
    /// Its place among the hashes in the first hello.
    Cached(u16),
}
