//! When a frame is drawn, how much of it is sent, and the modes that go with it.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};

use crate::client::Redraw;
use crate::terminal::{Encoder, FrameHints, Pacer, Report, modes};

/// How long a half-finished update may hold a frame back. The rest normally comes at once.
const MAX_DELAY: Duration = Duration::from_millis(30);

/// What the interface wants of the terminal's modes.
#[derive(Clone, Copy, Default)]
pub struct WantedModes {
    pub typing: bool,
    pub mouse: bool,
}

pub struct Display {
    pub pacer: Pacer,
    encoder: Encoder,
    frame: Buffer,
    due: Option<Instant>,
    /// Since when images have waited for the link to be idle.
    images_due: Option<Instant>,
    /// Whether the kitty keyboard is set for text; `None` if the terminal has no such thing.
    kitty_typing: Option<bool>,
    reports_mouse: bool,
    ascii: bool,
}

impl Display {
    pub fn new(encoder: Encoder, pacer: Pacer, ascii: bool) -> Self {
        Self {
            pacer,
            encoder,
            frame: Buffer::default(),
            due: None,
            images_due: None,
            kitty_typing: None,
            reports_mouse: false,
            ascii,
        }
    }

    #[cfg(test)]
    pub fn frame(&self) -> &Buffer {
        &self.frame
    }

    pub fn want_frame(&mut self, now: Instant) {
        self.due = Some(now);
    }

    /// Asks for a frame after a short delay, since the next packets will probably cause one anyway.
    pub fn want_frame_later(&mut self, now: Instant) {
        self.due.get_or_insert(now + MAX_DELAY);
    }

    pub fn handle_redraw(&mut self, redraw: Redraw, now: Instant) {
        self.due = match redraw {
            Redraw::No => self.due,
            Redraw::Soon => Some(self.due.filter(|&due| due > now).unwrap_or(now + MAX_DELAY)),
            Redraw::Now => Some(now),
        };
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let due = self.due.or(self.images_due.filter(|_| self.pacer.is_idle()));
        due.map(|due| self.pacer.next_frame_at().map_or(due, |opens| opens.max(due)))
    }

    pub fn handle_report(&mut self, report: Report, now: Instant) {
        let abilities = &mut self.encoder.abilities;
        match report {
            Report::Pong => self.pacer.handle_pong(now),
            Report::Releases => self.kitty_typing = Some(true),
            Report::Repeats => abilities.repeats = true,
            Report::Margins => abilities.has_margins = true,
            Report::Synchronises => abilities.synchronises = true,
            // What has been drawn so far did not land where it was meant to.
            Report::WideSymbols => self.encoder.forget_screen(),
            Report::Background(_) | Report::Name(_) | Report::Graphics(_) => {}
        }
    }

    /// Queries the terminal's capabilities. Call it once the terminal's modes have been set.
    pub fn handle_takeover(&mut self, now: Instant, out: &mut Vec<u8>) {
        self.reports_mouse = false;
        out.extend(modes::queries(self.ascii));
        self.ping(now, out);
    }

    pub fn repaint(&mut self, size: Size, now: Instant) {
        self.frame.resize(Rect::from((Position::ORIGIN, size)));
        self.encoder.forget_screen();
        self.want_frame(now);
    }

    pub fn ping(&mut self, now: Instant, out: &mut Vec<u8>) {
        self.pacer.handle_ping(now);
        out.extend(modes::PING);
    }

    /// Appends a frame of the newest state, if one is due and the link has room for it. `paint` is
    /// told how many bytes of images may go with it.
    pub fn draw(
        &mut self,
        now: Instant,
        wanted: WantedModes,
        out: &mut Vec<u8>,
        paint: impl FnOnce(&mut Buffer, usize) -> FrameHints,
    ) {
        if self.poll_timeout().is_none_or(|due| due > now) {
            return;
        }
        let room = self.pacer.room_for_images(self.due.is_none());
        let (hints, start) = (paint(&mut self.frame, room), out.len());
        self.images_due = hints.has_more_images.then_some(now);
        let budget = self.pacer.budget().map(|bytes| bytes.saturating_sub(hints.images.len()));
        let is_whole = self.encoder.encode(&self.frame, &hints, budget, out);
        self.due = (!is_whole).then_some(now);

        if std::mem::replace(&mut self.reports_mouse, wanted.mouse) != wanted.mouse {
            out.extend(modes::mouse(wanted.mouse));
        }
        if self.kitty_typing == Some(!wanted.typing) {
            self.kitty_typing = Some(wanted.typing);
            out.extend(modes::kitty_keyboard(wanted.typing));
        }
        if out.len() > start && self.pacer.handle_frame(out.len() - start, now) {
            self.ping(now, out);
        }
    }
}
