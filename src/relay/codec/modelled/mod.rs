//! Version 2's way to send screens and short pieces: as answers to questions, whose chances both
//! ends learn as they go. A *run* is a sequence of such pieces in one range coder's bytes.

mod bytes;
mod faces;
mod grid;
mod model;
mod range;
mod screens;
mod sight;

use bytes::Bytes;
use model::{Model, Question};
use range::RangeCoder;
pub use range::is_range_coded;
pub use screens::Screens;

use super::known::LeftOut;
use super::{PARTIAL_SCREEN, Result, Screen};

/// Longer pieces are left to deflate, which is much faster.
pub const MAX_PIECE_BYTES: usize = 1024;

pub enum Part {
    Bytes(Vec<u8>),
    Screen(Screen),
}

#[derive(Default)]
pub struct Modelled {
    pub screens: Screens,
    model: Model,
    bytes: Bytes,
    is_in_run: bool,
}

impl Modelled {
    /// Call for every packet on the link, in order.
    pub fn handle_packet(&mut self, packet: &[u8]) {
        self.screens.faces.handle_packet(packet);
    }

    fn flag(&mut self, question: Question, bit: bool) -> bool {
        let [last, last_two] = self.bytes.latest();
        self.model.bit(question, &[0, last, last_two], bit)
    }

    /// A run is never empty, so that is not asked at its start.
    fn has_more(&mut self, has_more: bool) -> bool {
        let has_more = !self.is_in_run || self.flag(Question::HasMore, has_more);
        self.is_in_run = has_more;
        has_more
    }

    fn code_screen(&mut self, wanted: Option<(&Screen, &LeftOut)>) -> Result<LeftOut> {
        let left_out = self.screens.code(&mut self.model, &mut self.bytes, wanted);
        self.bytes.note(PARTIAL_SCREEN);
        left_out
    }

    pub fn write_bytes(&mut self, piece: &[u8]) {
        self.has_more(true);
        self.flag(Question::IsScreen, false);
        self.bytes.code(&mut self.model, piece, MAX_PIECE_BYTES).expect("the piece is short");
    }

    /// Gives the bytes that it took.
    pub fn write_screen(&mut self, screen: &Screen, left_out: &LeftOut) -> usize {
        let before = self.model.coder.len();
        self.has_more(true);
        self.flag(Question::IsScreen, true);
        self.code_screen(Some((screen, left_out))).expect("a map's screen is within the limits");
        self.model.coder.len() - before
    }

    /// The bytes of what was written since the last call, if anything was.
    pub fn end_run(&mut self) -> Option<Vec<u8>> {
        self.is_in_run.then(|| {
            self.has_more(false);
            std::mem::replace(&mut self.model.coder, RangeCoder::writing()).finish()
        })
    }

    /// The work of reading is limited for each read from the link.
    pub fn handle_read(&mut self) {
        self.model.answers = 0;
    }

    pub fn begin_reading(&mut self, run: &[u8]) {
        self.model.coder = RangeCoder::reading(run);
    }

    /// `None` at the end of the run.
    pub fn read(&mut self) -> Result<Option<Part>> {
        let part = if !self.has_more(false) {
            None
        } else if self.flag(Question::IsScreen, false) {
            let left_out = Some(self.code_screen(None)?);
            Some(Part::Screen(Screen { left_out, ..self.screens.last.clone() }))
        } else {
            Some(Part::Bytes(self.bytes.code(&mut self.model, &[], MAX_PIECE_BYTES)?))
        };
        self.model.check().map(|()| part)
    }
}
