//! The whole program but its descriptors and its clock: bytes and `now` in, values out.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};

use crate::client::{Client, Redraw};
use crate::keymap::action::Motion;
use crate::metaserver;
use crate::protocol::message::Message;
use crate::protocol::request::Request;
use crate::terminal::{Encoder, Event, Input, modes};
use crate::ui::{Cause, Context, Intent, Session, Ui};

/// How long a half-finished update may hold a frame back. The rest normally comes at once.
const SETTLE: Duration = Duration::from_millis(30);

pub struct App {
    client: Client,
    session: Session,
    ui: Ui,
    input: Input,
    encoder: Encoder,
    frame: Buffer,
    intents: Vec<Intent>,
    frame_due: Option<Instant>,
    /// Whether the kitty keyboard is set for text; `None` if the terminal has no such thing.
    kitty_typing: Option<bool>,
    reports_mouse: bool,
    unanswered_pings: u32,
}

impl App {
    pub fn new(client: Client, session: Session, ui: Ui, input: Input, encoder: Encoder) -> Self {
        Self {
            client,
            session,
            ui,
            input,
            encoder,
            frame: Buffer::default(),
            intents: Vec::new(),
            frame_due: None,
            kitty_typing: None,
            reports_mouse: false,
            unanswered_pings: 0,
        }
    }

    /// Runs `act`, and then lets the interface hear of whatever has happened to the client.
    fn with_ui(&mut self, now: Instant, act: impl FnOnce(&mut Ui, &mut Context)) {
        let mut context = Context {
            client: &mut self.client,
            session: &mut self.session,
            now,
            cause: Cause::Other,
            intents: &mut self.intents,
        };
        act(&mut self.ui, &mut context);
        while let Some(event) = context.client.poll_event() {
            self.ui.handle_event(event, &mut context);
            self.frame_due = Some(now);
        }
        if self.ui.advance(&mut context) {
            self.frame_due = Some(now);
        }
    }

    pub fn begin(&mut self, now: Instant) {
        self.with_ui(now, Ui::begin);
    }

    pub fn handle_server_lists(&mut self, pages: Result<Vec<Vec<u8>>, String>, now: Instant) {
        self.ui.handle_listings(pages.map(|pages| metaserver::parse(&pages)));
        self.frame_due = Some(now);
    }

    pub fn handle_connected(&mut self, now: Instant) {
        self.client.handle_connected(now);
    }

    pub fn handle_disconnected(&mut self, reason: &str, now: Instant) {
        self.with_ui(now, |_, context| context.client.handle_disconnected(reason));
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) {
        match self.client.handle_packet(packet, now) {
            Redraw::No => {}
            Redraw::Soon => {
                self.frame_due =
                    Some(self.frame_due.filter(|&due| due > now).unwrap_or(now + SETTLE))
            }
            Redraw::Now => self.frame_due = Some(now),
        }
        self.with_ui(now, |_, _| {});
    }

    pub fn handle_terminal_bytes(&mut self, bytes: &[u8], now: Instant) {
        self.input.handle_bytes(bytes, now);
        self.dispatch_input(now);
    }

    fn dispatch_input(&mut self, now: Instant) {
        while let Some(event) = self.input.poll_event() {
            match event {
                Event::Key(key, stroke) => {
                    self.with_ui(now, |ui, context| ui.handle_key(key, stroke, context))
                }
                Event::Paste(text) => {
                    self.with_ui(now, |ui, context| ui.handle_paste(&text, context))
                }
                Event::Click(position) => {
                    self.with_ui(now, |ui, context| ui.handle_click(position, context))
                }
                Event::WheelUp => {
                    self.with_ui(now, |ui, context| ui.handle_wheel(Motion::Previous, context))
                }
                Event::WheelDown => {
                    self.with_ui(now, |ui, context| ui.handle_wheel(Motion::Next, context))
                }
                Event::FocusLost => self.with_ui(now, Ui::handle_focus_lost),
                Event::ReportsReleases => {
                    self.ui.expect_key_releases();
                    self.kitty_typing = Some(true);
                }
                Event::Pong => {
                    self.unanswered_pings = self.unanswered_pings.saturating_sub(1);
                    continue;
                }
            }
            self.frame_due = Some(now);
        }
    }

    /// Also for a terminal that has been taken over anew, whose contents are unknown.
    pub fn handle_resize(&mut self, size: Size, now: Instant) {
        self.frame.resize(Rect::from((Position::ORIGIN, size)));
        self.with_ui(now, |ui, context| ui.handle_resize(size, context));
        self.encoder.forget_screen();
        self.reports_mouse &= !self.ui.wants_mouse();
        self.frame_due = Some(now);
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        self.input.handle_timeout(now);
        self.dispatch_input(now);
        self.client.handle_timeout(now);
        self.with_ui(now, |_, _| {});
    }

    pub fn announce(&mut self, text: &str, now: Instant) {
        self.client.print(Message::BLUE, text);
        self.frame_due = Some(now);
    }

    /// Stops all that the player has set going, for nobody is at the keys any more.
    pub fn let_go(&mut self, now: Instant) {
        self.with_ui(now, Ui::let_go);
        self.client.queue.cancel_all();
    }

    /// A frame is a deadline only if the terminal `can_draw` it.
    pub fn poll_timeout(&self, can_draw: bool) -> Option<Instant> {
        let frame_due = self.frame_due.filter(|_| can_draw);
        [self.input.poll_timeout(), self.client.poll_timeout(), self.ui.poll_timeout(), frame_due]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        self.client.poll_request(now)
    }

    pub fn take_intents(&mut self) -> Vec<Intent> {
        std::mem::take(&mut self.intents)
    }

    /// Appends a frame, if one is due.
    pub fn draw(&mut self, now: Instant, out: &mut Vec<u8>) {
        if self.frame_due.take_if(|due| *due <= now).is_none() {
            return;
        }
        self.frame.reset();
        let cursor = self.ui.draw(&mut self.frame, &self.client, &self.session);
        self.encoder.encode(&self.frame, cursor, out);
        if std::mem::replace(&mut self.reports_mouse, self.ui.wants_mouse()) != self.reports_mouse {
            out.extend(modes::mouse(self.reports_mouse));
        }
        let typing = self.ui.is_typing();
        if let Some(was_typing) = self.kitty_typing.as_mut().filter(|was| **was != typing) {
            *was_typing = typing;
            out.extend(modes::kitty_keyboard(typing));
        }
    }

    pub fn ping(&mut self, out: &mut Vec<u8>) {
        self.unanswered_pings += 1;
        out.extend(modes::PING);
    }

    /// Reads the terminal's answers, and ignores its keys. Says whether all have come.
    pub fn collect_answers(&mut self, bytes: &[u8], now: Instant) -> bool {
        self.input.handle_bytes(bytes, now);
        while let Some(event) = self.input.poll_event() {
            self.unanswered_pings =
                self.unanswered_pings.saturating_sub(u32::from(event == Event::Pong));
        }
        self.unanswered_pings == 0
    }
}

#[cfg(test)]
mod tests;
