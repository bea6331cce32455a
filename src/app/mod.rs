//! The whole program but its descriptors and its clock: bytes and `now` in, values out.

mod display;
mod relayed;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub use display::Display;
use display::Wishes;
use ratatui::layout::Size;

use crate::action::Motion;
use crate::client::{Client, Redraw};
use crate::protocol::dialect::Dialect;
use crate::protocol::message::Message;
use crate::protocol::metaserver;
use crate::protocol::request::Request;
use crate::script::{Programs, Scripts};
use crate::storage::KeyOutcome;
use crate::terminal::{Event, Input, Report};
use crate::ui::{Cause, Context, Intent, Session, Ui};

pub struct App {
    client: Client,
    session: Session,
    scripts: Scripts,
    ui: Ui,
    input: Input,
    display: Display,
    intents: Vec<Intent>,
}

impl App {
    pub fn new(
        client: Client,
        session: Session,
        scripts: Scripts,
        ui: Ui,
        input: Input,
        display: Display,
    ) -> Self {
        Self { client, session, scripts, ui, input, display, intents: Vec::new() }
    }

    /// Runs `act`, and then lets the interface hear of whatever has happened to the client.
    fn with_ui(&mut self, now: Instant, act: impl FnOnce(&mut Ui, &mut Context)) {
        let Self { client, session, scripts, intents, .. } = self;
        let mut context = Context { client, session, scripts, now, cause: Cause::Other, intents };
        let latest_before = context.client.world.messages.latest();
        act(&mut self.ui, &mut context);
        while let Some(event) = context.client.poll_event() {
            self.ui.handle_event(event, &mut context);
            self.display.want_frame(now);
        }
        let has_changed = self.ui.advance(self.display.pacer.link(), &mut context);
        if has_changed || context.client.world.messages.latest() != latest_before {
            self.display.want_frame(now);
        }
        if self.ui.have_marks_changed(context.client) {
            self.display.want_frame_unhurried(now);
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.client.dialect()
    }

    pub fn programs(&self) -> &Programs {
        &self.scripts.programs
    }

    /// For what the processes of external scripts do.
    pub fn with_programs(&mut self, now: Instant, act: impl FnOnce(&mut Programs, &mut Client)) {
        self.with_ui(now, |_, context| act(&mut context.scripts.programs, context.client));
    }

    pub fn begin(&mut self, now: Instant) {
        self.with_ui(now, Ui::begin);
    }

    pub fn handle_server_lists(&mut self, pages: Result<Vec<Vec<u8>>, String>, now: Instant) {
        self.ui.handle_listings(pages.map(|pages| metaserver::parse(&pages)));
        self.display.want_frame(now);
    }

    pub fn handle_key_outcome(&mut self, news: KeyOutcome, now: Instant) {
        self.with_ui(now, |ui, context| ui.handle_key_outcome(news, context));
        self.with_ui(now, Ui::run_lua);
        self.display.want_frame(now);
    }

    pub fn handle_connected(&mut self, now: Instant) {
        self.with_ui(now, |_, context| context.client.handle_connected(now));
    }

    pub fn handle_disconnected(&mut self, reason: &str, now: Instant) {
        self.with_ui(now, |_, context| context.client.handle_disconnected(reason));
    }

    pub fn handle_trouble(&mut self, trouble: Option<&str>, now: Instant) {
        self.with_ui(now, |ui, context| ui.handle_trouble(trouble.map(String::from), context));
        self.display.want_frame(now);
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) {
        self.scripts.programs.handle_packet(packet, &self.client);
        match self.client.handle_packet(packet, now) {
            Redraw::No => {}
            Redraw::Soon => self.display.want_frame_soon(now),
            Redraw::Now => self.display.want_frame(now),
        }
        self.with_ui(now, |_, _| {});
    }

    pub fn handle_recorded_request(&mut self, packet: &[u8]) {
        self.client.handle_recorded_request(packet);
    }

    pub fn handle_terminal_bytes(&mut self, bytes: &[u8], now: Instant) {
        self.input.handle_bytes(bytes, now);
        self.dispatch_input(now);
    }

    fn dispatch_input(&mut self, now: Instant) {
        while let Some(event) = self.input.poll_event() {
            match event {
                Event::Key(key, stroke) => {
                    let calm_before = self.ui.calm(&self.client);
                    self.with_ui(now, |ui, context| ui.handle_key(key, stroke, context));
                    // A plain step shows nothing until the server answers, so it is not worth a frame.
                    if calm_before.is_some() && calm_before == self.ui.calm(&self.client) {
                        self.display.pacer.handle_key(now);
                        continue;
                    }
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
                Event::Report(report) => {
                    self.display.handle_report(report, now);
                    if report != Report::Releases {
                        continue;
                    }
                    self.ui.expect_key_releases();
                }
            }
            self.display.pacer.handle_key(now);
            self.display.want_frame(now);
        }
    }

    pub fn handle_takeover(&mut self, now: Instant, out: &mut Vec<u8>) {
        self.display.handle_takeover(now, out);
    }

    /// Also for a terminal whose contents are unknown.
    pub fn handle_resize(&mut self, size: Size, now: Instant) {
        self.with_ui(now, |ui, context| ui.handle_resize(size, context));
        self.display.repaint(size, now);
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        self.input.handle_timeout(now);
        self.dispatch_input(now);
        self.client.handle_timeout(now);
        while let Some(packet) = self.client.poll_own_packet(now) {
            self.handle_packet(&packet, now);
        }
        self.with_ui(now, Ui::run_lua);
    }

    pub fn announce(&mut self, text: &str, now: Instant) {
        self.client.print(Message::BLUE, text);
        self.display.want_frame(now);
    }

    /// Stops all that the player has set going, for nobody is at the keys any more.
    pub fn let_go(&mut self, now: Instant) {
        self.with_ui(now, Ui::let_go);
        self.scripts.lua.cancel(&mut self.client);
        self.client.queue.cancel_all();
        self.client.queue.cancel_scripts();
    }

    /// A frame is a deadline only if the terminal `can_draw` it.
    pub fn poll_timeout(&self, can_draw: bool) -> Option<Instant> {
        let frame = self.display.poll_timeout().filter(|_| can_draw);
        let lua = self.scripts.lua.poll_timeout();
        [self.input.poll_timeout(), self.client.poll_timeout(), self.ui.poll_timeout(), lua, frame]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        let latest_before = self.client.world.messages.latest();
        let request = self.client.poll_request(now);
        if self.client.world.messages.latest() != latest_before {
            self.display.want_frame(now);
        }
        request.inspect(|request| self.scripts.programs.handle_request(request))
    }

    pub fn take_intents(&mut self) -> Vec<Intent> {
        std::mem::take(&mut self.intents)
    }

    /// Appends a frame, if one is due.
    pub fn draw(&mut self, now: Instant, out: &mut Vec<u8>) {
        let wishes = Wishes { typing: self.ui.is_typing(), mouse: self.ui.wants_mouse() };
        self.display
            .draw(now, wishes, out, |frame| self.ui.draw(frame, &self.client, &self.session));
    }

    pub fn ping(&mut self, now: Instant, out: &mut Vec<u8>) {
        self.display.ping(now, out);
    }

    /// Reads the terminal's answers, and ignores its keys. Gives the time to allow for the rest.
    pub fn collect_answers(&mut self, bytes: &[u8], now: Instant) -> Option<Duration> {
        self.input.handle_bytes(bytes, now);
        while let Some(event) = self.input.poll_event() {
            if let Event::Report(report) = event {
                self.display.handle_report(report, now);
            }
        }
        self.display.pacer.patience_on_leaving(now)
    }
}
