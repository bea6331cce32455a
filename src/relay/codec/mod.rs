//! Messages and screens to the fewest bytes, and back. docs/link-encoding.md gives the format.
//!
//! Both ends remember what has passed and refer back to it, so an [`Encoder`] and its [`Decoder`]
//! start together, and neither is of use after an error or a lost frame.

mod face_rows;
mod full;
mod locations;
mod objects;
mod partial;
mod recent;
mod screen;
#[cfg(test)]
mod tests;
mod varint;
mod zip;

pub use face_rows::builtin_atlas_hash;
use partial::History;
use recent::Recent;
pub use screen::Screen;
use varint::{put_sized, sized};
pub use zip::{Unzipper, Zipper};

use super::wire::{ServerEvent, ServerMessage};
use crate::protocol::{DecodeError, Reader, split_command};
use crate::world::map::Map;

/// Unzipped bytes after which either end leaves the rest for its next frame.
pub const FULL_FRAME: usize = 16 << 10;

/// The most memory that the pieces of one frame may take.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

// The first byte of each piece.
const MESSAGE: u8 = 0;
const PACKET: u8 = 1;
const FACE: u8 = 2;
const FULL_SCREEN: u8 = 3;
const PARTIAL_SCREEN: u8 = 4;
/// This tag and all above it name the slot of a recent packet.
const FIRST_PATCH: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("the other end sent more at once than the link allows")]
    TooLarge,
    #[error("the link's data is garbled")]
    Garbled,
}

impl From<DecodeError> for LinkError {
    fn from(_: DecodeError) -> Self {
        Self::Garbled
    }
}

type Result<T> = std::result::Result<T, LinkError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Message(ServerMessage),
    Screen(Screen),
}

impl Piece {
    /// Roughly the memory that the piece takes. Only packets and screens grow in decoding.
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Message(ServerMessage::Event(ServerEvent::Packet(packet))) => packet.len(),
                Self::Message(_) => 0,
                Self::Screen(screen) => screen.weight(),
            }
    }
}

/// The relay's end of one session.
#[derive(Default)]
pub struct Encoder {
    zipper: Zipper,
    plain: Vec<u8>,
    shares_atlas: bool,
    recent: Recent,
    history: Option<History>,
    /// A `newmap` has emptied the client's view since the last screen.
    is_wiped: bool,
}

impl Encoder {
    /// `shares_atlas` says that the client has the same [`builtin_atlas_hash`].
    pub fn new(shares_atlas: bool) -> Self {
        Self { shares_atlas, ..Self::default() }
    }

    pub fn push(&mut self, message: &ServerMessage) {
        if let ServerMessage::Event(ServerEvent::Packet(packet)) = message {
            return self.push_packet(packet);
        }
        self.plain.push(MESSAGE);
        let bytes = postcard::to_stdvec(message).expect("every message has a postcard form");
        put_sized(&mut self.plain, &bytes);
    }

    fn push_packet(&mut self, packet: &[u8]) {
        self.is_wiped |= split_command(packet).0 == b"newmap";
        if self.shares_atlas
            && let Some(face) = face_rows::shorten(packet)
        {
            self.plain.push(FACE);
            self.plain.extend(face);
        } else if let Some((slot, patch)) = self.recent.shorten(packet) {
            self.plain.push(FIRST_PATCH + slot);
            self.plain.extend(patch);
        } else {
            self.recent.insert(packet);
            self.plain.push(PACKET);
            put_sized(&mut self.plain, packet);
        }
    }

    /// `whole` asks for a full screen, and forgets the ground that was sent before. Without it a
    /// screen that equals the last one adds nothing, unless a `newmap` was pushed in between.
    pub fn push_screen(&mut self, map: &Map, whole: bool) {
        let screen = Screen::of(map);
        let is_wiped = std::mem::take(&mut self.is_wiped);
        match &mut self.history {
            Some(history) if !whole && history.screen.view == screen.view => {
                if is_wiped || history.screen != screen {
                    self.plain.push(PARTIAL_SCREEN);
                    history.write(screen, &mut self.plain);
                }
            }
            _ => {
                self.plain.push(FULL_SCREEN);
                full::write(&screen, &mut self.plain);
                self.history = Some(History::new(screen));
            }
        }
    }

    /// The unzipped bytes pushed since the last frame. The caller must cut a frame well before
    /// [`zip::MAX_FRAME_BYTES`], because the other end refuses a larger one.
    pub fn len(&self) -> usize {
        self.plain.len()
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty()
    }

    /// A frame of all that was pushed, or a heartbeat if nothing was.
    pub fn frame(&mut self) -> Vec<u8> {
        self.zipper.frame(&std::mem::take(&mut self.plain))
    }
}

/// The client's end of one session.
#[derive(Default)]
pub struct Decoder {
    unzipper: Unzipper,
    recent: Recent,
    history: Option<History>,
}

impl Decoder {
    pub fn handle_bytes(&mut self, bytes: &[u8]) {
        self.unzipper.handle_bytes(bytes);
    }

    /// The pieces of the next frame, once all of it has arrived. A heartbeat has none.
    pub fn poll_frame(&mut self) -> Result<Option<Vec<Piece>>> {
        self.unzipper.poll_frame()?.map(|plain| self.pieces(&plain)).transpose()
    }

    fn pieces(&mut self, plain: &[u8]) -> Result<Vec<Piece>> {
        let mut body = Reader::new(plain);
        let (mut pieces, mut room) = (Vec::new(), MAX_EXPANDED_BYTES);
        while !body.is_empty() {
            let piece = self.piece(&mut body)?;
            room = room.checked_sub(piece.weight()).ok_or(LinkError::TooLarge)?;
            pieces.push(piece);
        }
        Ok(pieces)
    }

    fn piece(&mut self, body: &mut Reader) -> Result<Piece> {
        let packet = |packet| Piece::Message(ServerMessage::Event(ServerEvent::Packet(packet)));
        Ok(match body.u8()? {
            MESSAGE => postcard::from_bytes(sized(body)?)
                .map(Piece::Message)
                .or(Err(LinkError::Garbled))?,
            PACKET => {
                let bytes = sized(body)?;
                self.recent.insert(bytes);
                packet(bytes.to_vec())
            }
            FACE => packet(face_rows::expand(body)?),
            FULL_SCREEN => {
                let history = self.history.insert(History::new(full::read(body)?));
                Piece::Screen(history.screen.clone())
            }
            PARTIAL_SCREEN => {
                let history = self.history.as_mut().ok_or(LinkError::Garbled)?;
                history.read(body)?;
                Piece::Screen(history.screen.clone())
            }
            tag @ FIRST_PATCH.. => packet(self.recent.expand(tag - FIRST_PATCH, body)?),
            _ => return Err(LinkError::Garbled),
        })
    }
}
