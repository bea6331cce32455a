//! The messages between a client and a relay. docs/link.md describes them.
//!
//! These types are the link's format: postcard writes fields and variants by their order. They hold
//! no type of the game's, so that changing one of those cannot change the format.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use super::hash::{Hash, hash};
use super::space;
use crate::text::Text;

/// Either end takes the connection for lost when it has heard nothing for this long.
pub const MAX_SILENCE: Duration = Duration::from_secs(15);

/// How long a client may keep a [`TimedAck`] back, for it to share a write with a request.
pub const MAX_ACK_DELAY: Duration = Duration::from_millis(300);

pub const MAX_ATLAS_BYTES: usize = 4 << 20;

/// Which messages the two ends of a game may use. It is agreed by the game's first hello.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Version {
    #[default]
    One,
    Two,
}

impl Version {
    /// A client offers version 2 by this last hash in [`Hello::cached`], which an older relay takes for a block's.
    pub fn offer() -> Hash {
        hash(b"glyphfire link 2")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// Opens the first connection of a game.
    Begin(Hello),
    /// Opens each later connection, with the number of events received since the game began.
    Resume(u64),
    /// This many more frames have arrived.
    Ack(u32),
    Ping,
    /// The player has left, so the relay need not hold the game.
    Bye,
    Request(ClientRequest),
    Claim(Claim),
    /// Ends each write, in place of `Ack`.
    TimedAck(TimedAck),
}

/// The squares of a chunk of 16 by 16 whose ground the client remembers, in place of those that it
/// named before. It lasts for one visit on one connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// How many screens have begun a visit on this connection, wrapped.
    pub visit: u8,
    pub chunk: (i16, i16),
    /// For each row, the bits that differ from the row above. The lowest bit is the westmost.
    pub changes: [u16; 16],
}

/// Times are in milliseconds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimedAck {
    /// Since the last of these was written, or the connection was begun.
    pub since_last: u32,
    /// For each further frame that has arrived, how long ago it did.
    pub ages: Vec<u32>,
}

/// What the relay has measured, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    pub round_trip: u32,
    /// How long the line to the relay takes over a small write.
    pub write: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub server: String,
    pub hold_seconds: u32,
    pub on_drop: Vec<Text>,
    /// The hashes of the blocks that the client has.
    pub cached: Vec<Hash>,
    pub builtin_atlas: Hash,
    pub wants_atlas: bool,
}

impl Hello {
    pub fn version(&self) -> Version {
        if self.cached.contains(&Version::offer()) { Version::Two } else { Version::One }
    }
}

/// A request is carried out exactly once and in order, however often the link drops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientRequest {
    /// A packet for the game server, which does not wait in the command queue.
    Packet(Vec<u8>),
    Queue(QueueUpdate),
    Space(space::Request),
    /// Whether a classic `map` is packed by stack, and not by layer.
    StackPacking(bool),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum QueueUpdate {
    Push(Batch),
    Cancel(Cancel),
    Window(u8),
    /// Version 2: steps that the relay drops once one fails or there is danger. Later ones of the batch go too.
    Path(Batch),
    /// Version 2: the link has been silent, so the moves that wait are stale.
    DiscardMoves,
}

/// The commands of one key press or script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    pub id: u64,
    pub script: Option<u64>,
    pub is_repeat: bool,
    /// Each has the serial under which the relay answers it.
    pub commands: Vec<(u16, Command)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    Text { text: Text, count: u32 },
    Stop(Latch),
    Packet(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Latch {
    Run,
    Fire,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cancel {
    /// The player's commands, from this batch on.
    Since(u64),
    Script(u64),
    AllScripts,
    /// Version 2.
    Path,
}

impl ClientRequest {
    /// Whether the request may wait a moment, to share a write with the next. A stop may not.
    pub fn can_wait(&self) -> bool {
        match self {
            Self::Queue(QueueUpdate::Push(batch) | QueueUpdate::Path(batch)) => {
                !batch.commands.iter().any(|(_, command)| matches!(command, Command::Stop(_)))
            }
            other => matches!(other, Self::Queue(QueueUpdate::Window(_))),
        }
    }
}

/// All that the relay sends, apart from screens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerMessage {
    Event(ServerEvent),
    /// The number of requests received since the game began. It also accepts a new connection.
    Received(u64),
    /// The new connection is not accepted, for this reason.
    Refused(String),
    Pong,
    /// Opens each connection of a game whose client has offered this version.
    Version(Version),
    Timing(Timing),
    /// How many messages of chat the relay is holding back.
    ChatWaiting(u32),
}

/// An event arrives exactly once and in order, however often the link drops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerEvent {
    /// A packet as the game server sent it.
    Packet(Vec<u8>),
    /// A `replyinfo` packet.
    Info(Block),
    /// A part of the atlas for this server, and how many parts follow.
    Atlas(Block, u16),
    Connected,
    Closed(String),
    /// The serial of a command that will never be acknowledged.
    Dropped(u16),
    Space(space::Answer),
    /// The game server floods or stalls; `None` once that has ended.
    Trouble(Option<Text>),
}

/// Static data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Block {
    Whole(Vec<u8>),
    /// An index into [`Hello::cached`].
    Cached(u16),
}
