//! Messages and screens to the fewest bytes, and back. docs/link-encoding.md gives the format.
//!
//! Both ends remember what has passed and refer back to it, so an [`Encoder`] and its [`Decoder`]
//! start together, and neither is of use after an error or a lost frame.

mod face_rows;
mod full;
mod known;
mod locations;
mod modelled;
mod objects;
mod partial;
mod recall;
mod recent;
mod screen;
#[cfg(test)]
mod tests;
mod varint;
mod zip;

pub use face_rows::builtin_atlas_hash;
use known::{KnownGround, LeftOut};
use modelled::{MAX_PIECE_BYTES, Modelled, Part, is_range_coded};
use partial::History;
pub use recall::Recall;
use recent::Recent;
pub use screen::Screen;
use varint::{put_sized, sized};
pub use zip::{Unzipper, Zipper};

use super::wire::{Block, Claim, ServerEvent, ServerMessage, Version};
use crate::protocol::{DecodeError, Reader, split_command};
use crate::world::map::Map;

/// Unzipped bytes after which either end leaves the rest for its next frame.
pub const FULL_FRAME: usize = 16 << 10;

/// The most memory that the pieces of one frame may take.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// Once a run has this many bytes of pieces, the rest of the frame is left to deflate.
const MAX_MODELLED_BYTES: usize = 4 << 10;

// The first byte of each piece.
const MESSAGE: u8 = 0;
const PACKET: u8 = 1;
const FACE: u8 = 2;
const FULL_SCREEN: u8 = 3;
const PARTIAL_SCREEN: u8 = 4;
const RUN: u8 = 5;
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
    /// `Some` once [`ServerMessage::Version`] has been pushed.
    modelled: Option<Box<Modelled>>,
    /// The size of the pieces in the run that is being written.
    run_len: usize,
    known: KnownGround,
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
        let bytes = postcard::to_stdvec(message).expect("every message has a postcard form");
        let piece = sized_piece(MESSAGE, &bytes);
        match message {
            // Static data has long repeats, which deflate is better at.
            ServerMessage::Event(ServerEvent::Info(Block::Whole(_))) => self.zip_piece(&piece),
            _ => self.push_piece(&piece),
        }
        begin_modelling(&mut self.modelled, message);
    }

    fn push_packet(&mut self, packet: &[u8]) {
        self.is_wiped |= split_command(packet).0 == b"newmap";
        let piece = if self.shares_atlas
            && let Some(face) = face_rows::shorten(packet)
        {
            [vec![FACE], face].concat()
        } else if let Some((slot, patch)) = self.recent.shorten(packet) {
            [vec![FIRST_PATCH + slot], patch].concat()
        } else {
            self.recent.insert(packet);
            sized_piece(PACKET, packet)
        };
        self.push_piece(&piece);
        self.modelled.iter_mut().for_each(|modelled| modelled.handle_packet(packet));
    }

    fn push_piece(&mut self, piece: &[u8]) {
        // Going back and forth between the two ways would cost more than it saves.
        let is_small = piece.len() <= MAX_PIECE_BYTES && self.run_len < MAX_MODELLED_BYTES;
        if let Some(modelled) = self.modelled.as_mut().filter(|_| is_small && self.plain.is_empty())
        {
            modelled.write_bytes(piece);
            self.run_len += piece.len();
        } else {
            self.zip_piece(piece);
        }
    }

    fn zip_piece(&mut self, piece: &[u8]) {
        let run = self.end_run();
        self.plain.extend(run.iter().flat_map(|run| sized_piece(RUN, run)));
        self.plain.extend(piece);
    }

    fn end_run(&mut self) -> Option<Vec<u8>> {
        self.run_len = 0;
        self.modelled.as_mut()?.end_run()
    }

    /// Returns whether a screen is due, to give the client ground that it turns out to lack.
    pub fn handle_claim(&mut self, claim: &Claim) -> bool {
        self.modelled.as_ref().is_some_and(|modelled| modelled.screens.visit == claim.visit)
            && self.known.handle_claim(claim)
    }

    /// In version 1, `whole` asks for a full screen, and forgets the ground that was sent before.
    /// Otherwise a screen that equals the last adds nothing, unless a `newmap` was pushed in between.
    pub fn push_screen(&mut self, map: &Map, whole: bool) {
        let mut screen = Screen::of(map);
        let is_wiped = std::mem::take(&mut self.is_wiped);
        if let Some(modelled) = &mut self.modelled {
            let is_first = is_wiped || modelled.screens.last.view != screen.view;
            if is_first {
                self.known = KnownGround::default();
            }
            let checksum = self.known.leave_out(&mut screen, &modelled.screens);
            if is_first || modelled.screens.last != screen {
                let left_out = LeftOut { is_first, checksum, ..LeftOut::default() };
                self.run_len += 1 + modelled.write_screen(&screen, &left_out);
            }
            return;
        }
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
        self.plain.len() + self.run_len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A frame of all that was pushed, or a heartbeat if nothing was.
    pub fn frame(&mut self) -> Vec<u8> {
        match self.end_run() {
            Some(run) if self.plain.is_empty() => {
                let mut frame = Vec::new();
                put_sized(&mut frame, &run);
                return frame;
            }
            Some(run) => self.plain.extend(sized_piece(RUN, &run)),
            None => {}
        }
        self.zipper.frame(&std::mem::take(&mut self.plain))
    }
}

fn sized_piece(tag: u8, bytes: &[u8]) -> Vec<u8> {
    let mut piece = vec![tag];
    put_sized(&mut piece, bytes);
    piece
}

fn begin_modelling(modelled: &mut Option<Box<Modelled>>, message: &ServerMessage) {
    if matches!(message, ServerMessage::Version(version) if *version > Version::One) {
        modelled.get_or_insert_default();
    }
}

/// The client's end of one session.
#[derive(Default)]
pub struct Decoder {
    unzipper: Unzipper,
    recent: Recent,
    history: Option<History>,
    modelled: Option<Box<Modelled>>,
}

/// The pieces of one frame.
#[derive(Default)]
struct Pieces {
    all: Vec<Piece>,
    weight: usize,
}

impl Decoder {
    pub fn handle_bytes(&mut self, bytes: &[u8]) {
        self.modelled.iter_mut().for_each(|modelled| modelled.handle_read());
        self.unzipper.handle_bytes(bytes);
    }

    /// The pieces of the next frame, once all of it has arrived. A heartbeat has none.
    pub fn poll_frame(&mut self) -> Result<Option<Vec<Piece>>> {
        let Some(body) = self.unzipper.poll_body()? else { return Ok(None) };
        let plain = match is_range_coded(&body) {
            true => sized_piece(RUN, &body),
            false => self.unzipper.unzip(&body)?,
        };
        self.pieces(&plain).map(Some)
    }

    fn pieces(&mut self, plain: &[u8]) -> Result<Vec<Piece>> {
        let (mut body, mut pieces) = (Reader::new(plain), Pieces::default());
        while !body.is_empty() {
            if body.clone().u8()? == RUN {
                body.u8()?;
                self.read_run(sized(&mut body)?, &mut pieces)?;
            } else {
                let piece = self.piece(&mut body)?;
                self.add(piece, &mut pieces)?;
            }
        }
        Ok(pieces.all)
    }

    fn read_run(&mut self, run: &[u8], pieces: &mut Pieces) -> Result<()> {
        self.modelled.as_mut().ok_or(LinkError::Garbled)?.begin_reading(run);
        while let Some(modelled) = &mut self.modelled
            && let Some(part) = modelled.read()?
        {
            let piece = match part {
                Part::Bytes(bytes) => self.piece(&mut Reader::new(&bytes))?,
                Part::Screen(screen) => Piece::Screen(screen),
            };
            self.add(piece, pieces)?;
        }
        Ok(())
    }

    fn add(&mut self, piece: Piece, pieces: &mut Pieces) -> Result<()> {
        match &piece {
            Piece::Message(ServerMessage::Event(ServerEvent::Packet(packet))) => {
                self.modelled.iter_mut().for_each(|modelled| modelled.handle_packet(packet))
            }
            Piece::Message(message) => begin_modelling(&mut self.modelled, message),
            Piece::Screen(_) => {}
        }
        pieces.weight += piece.weight();
        pieces.all.push(piece);
        if pieces.weight > MAX_EXPANDED_BYTES { Err(LinkError::TooLarge) } else { Ok(()) }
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
