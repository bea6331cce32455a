//! What the two ends of a link say to each other. docs/link.md gives the format.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use super::hash::{Hash, hash};
use super::space;
use crate::client::Directive;
use crate::protocol::classic_map::Packing;
use crate::text::Text;

/// Either end takes a link for dropped when it has heard nothing for this long.
pub const MAX_SILENCE: Duration = Duration::from_secs(15);

pub const MAX_ATLAS_BYTES: usize = 4 << 20;

/// From the client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// The first hello of a game.
    Begin(Hello),
    /// Each later hello, with how much [`ServerEvent`] has arrived since the game began.
    Resume(u64),
    /// This many more frames have arrived.
    Ack(u32),
    Ping,
    /// The game is over, and is not to be held.
    Bye,
    Request(ClientRequest),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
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
pub enum ClientRequest {
    /// For the server, at once.
    Packet(Vec<u8>),
    Directive(Directive),
    Space(space::Request),
    /// How to read a classic `map`.
    Packing(Packing),
}

/// From the relay, besides screens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerMessage {
    Event(ServerEvent),
    /// How many orders have arrived since the game began. It also answers a hello.
    Received(u64),
    /// The hello is not accepted, for this reason.
    Refused(String),
    Pong,
}

/// It arrives exactly once and in order, however often the link drops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerEvent {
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
