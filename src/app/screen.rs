//! The front end for a terminal: its input, the screens, and the frames that are sent to it.

use std::time::{Duration, Instant};

use ratatui::layout::Size;

use super::display::{Display, WantedModes};
use crate::action::Motion;
use crate::game::{self, Game};
use crate::terminal::{Event, Input};
use crate::ui::Ui;

pub struct Screen {
    pub display: Display,
    pub(super) ui: Ui,
    pub(super) input: Input,
    /// The serial of the newest message for which a frame was asked.
    latest_message: u64,
    /// [`Ui::idle_serial`] from before the latest key. If the key leaves it unchanged, no frame is needed.
    idle_before_key: Option<u64>,
    /// Set by a frame that has lacked pictures, so that the server is asked for them at once.
    fetch_due: Option<Instant>,
}

impl Screen {
    pub fn new(ui: Ui, input: Input, display: Display) -> Self {
        Self { display, ui, input, latest_message: 0, idle_before_key: None, fetch_due: None }
    }

    pub(super) fn handle_event(&mut self, event: game::Event, game: &mut Game, now: Instant) {
        if !matches!(event, game::Event::Sent(_) | game::Event::Save(_)) {
            self.display.want_frame(now);
        }
        self.ui.handle_event(event, game, now);
    }

    /// Asks for a frame if the screen has changed, and handles one input. Returns whether there was one, or
    /// the screen has caused an event.
    pub(super) fn advance(&mut self, game: &mut Game, now: Instant) -> bool {
        self.fetch_due = None;
        let mut has_changed = self.ui.advance(self.display.pacer.link(), game, now);
        let latest = game.world().messages.latest();
        has_changed |= std::mem::replace(&mut self.latest_message, latest) != latest;
        has_changed |=
            self.idle_before_key.take().is_some_and(|it| Some(it) != self.ui.idle_serial(game));
        if has_changed {
            self.display.want_frame(now);
        }
        if self.ui.have_marks_changed(game) {
            self.display.want_frame_later(now);
        }
        self.input.poll_event().map(|event| self.handle_input(event, game, now)).is_some()
            || game.has_events()
    }

    fn handle_input(&mut self, event: Event, game: &mut Game, now: Instant) {
        match event {
            Event::Key(key, stroke, on_us_keyboard) => {
                // A plain step shows nothing until the server answers, so it is not worth a frame.
                self.idle_before_key = self.ui.idle_serial(game);
                self.ui.handle_key(self.ui.meant_key(key, on_us_keyboard), stroke, game, now);
            }
            Event::Paste(text) => self.ui.handle_paste(&text, game, now),
            Event::Click(position) => self.ui.handle_click(position, game, now),
            Event::WheelUp => self.ui.handle_wheel(Motion::Previous, game, now),
            Event::WheelDown => self.ui.handle_wheel(Motion::Next, game, now),
            // No release will be reported now. Travel needs no key, and goes on.
            Event::FocusLost => game.release(),
            Event::FocusGained => return,
            Event::Report(report) => {
                self.display.handle_report(report, now);
                self.ui.pictures.handle_report(report, now);
                if self.ui.handle_terminal_report(report) {
                    self.display.want_frame(now);
                }
                return;
            }
        }
        self.display.pacer.handle_key(now);
        if self.idle_before_key.is_none() {
            self.display.want_frame(now);
        }
    }

    /// Asks the terminal what it can do. Call it once the terminal's modes have been set.
    pub fn handle_takeover(&mut self, now: Instant, out: &mut Vec<u8>) {
        self.ui.pictures.handle_takeover();
        self.display.handle_takeover(now, out);
    }

    /// In pixels.
    pub fn handle_cell_size(&mut self, size: Size) {
        self.ui.pictures.handle_cell_size(size);
    }

    /// Repaints the whole screen at `size`. Also call this when the terminal's contents are unknown.
    pub fn handle_resize(&mut self, size: Size, now: Instant) {
        self.ui.handle_resize(size, now);
        self.display.repaint(size, now);
    }

    pub(super) fn poll_timeout(&self, can_draw: bool) -> Option<Instant> {
        let frame = self.display.poll_timeout().filter(|_| can_draw);
        [self.input.poll_timeout(), self.ui.poll_timeout(), self.fetch_due, frame]
            .into_iter()
            .flatten()
            .min()
    }

    pub(super) fn draw(&mut self, game: &Game, now: Instant, out: &mut Vec<u8>) {
        let modes = WantedModes { typing: self.ui.is_typing(), mouse: self.ui.wants_mouse() };
        self.display.draw(now, modes, out, |frame, room| {
            self.ui.pictures.begin_frame(room, game.client());
            let mut hints = self.ui.draw(frame, game);
            self.ui.pictures.end_frame(&mut hints);
            hints
        });
        self.fetch_due = self.ui.pictures.lacks_faces().then_some(now);
    }

    /// Reads the terminal's answers at exit, and ignores keys. Returns how long to wait for the remaining answers.
    pub fn drain_reports(&mut self, bytes: &[u8], now: Instant) -> Option<Duration> {
        self.input.handle_bytes(bytes, now);
        while let Some(event) = self.input.poll_event() {
            if let Event::Report(report) = event {
                self.display.handle_report(report, now);
            }
        }
        self.display.pacer.exit_timeout(now)
    }
}
