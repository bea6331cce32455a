//! The whole program but its descriptors and its clock: bytes and `now` in, values out.
//!
//! [`App`] joins the [`Game`] to a front end, and collects the [`Intent`]s of both for the event loop.

mod display;
mod headless;
mod notifier;
mod reader;
mod relayed;
mod screen;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use display::Display;
pub use headless::Headless;
pub use notifier::Notifier;
pub use reader::Reader;
pub use screen::Screen;

use crate::client;
use crate::game::{Event, Game};
use crate::metaserver;
use crate::protocol::Request;
use crate::storage::KeyOutcome;
use crate::terminal::Input;
use crate::ui::{Intent, Ui};

pub enum FrontEnd {
    Screen(Box<Screen>),
    Reader(Box<Reader>),
    Headless(Box<Headless>),
}

impl FrontEnd {
    /// What the front ends for a terminal have in common.
    fn interactive(&mut self) -> Option<(&mut Ui, &mut Input)> {
        match self {
            Self::Screen(screen) => Some((&mut screen.ui, &mut screen.input)),
            Self::Reader(reader) => Some((&mut reader.ui, &mut reader.input)),
            Self::Headless(_) => None,
        }
    }
}

pub struct App {
    game: Game,
    front_end: FrontEnd,
    intents: Vec<Intent>,
    pub notifier: Option<Notifier>,
}

impl App {
    pub fn new(mut game: Game, mut front_end: FrontEnd) -> Self {
        front_end.interactive().into_iter().for_each(|(ui, _)| ui.begin(&game));
        game.target().cloned().into_iter().for_each(|target| game.connect(target));
        Self { game, front_end, intents: Vec::new(), notifier: None }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn screen(&mut self) -> Option<&mut Screen> {
        if let FrontEnd::Screen(screen) = &mut self.front_end { Some(screen) } else { None }
    }

    pub fn reader(&mut self) -> Option<&mut Reader> {
        if let FrontEnd::Reader(reader) = &mut self.front_end { Some(reader) } else { None }
    }

    pub fn is_headless(&self) -> bool {
        matches!(self.front_end, FrontEnd::Headless(_))
    }

    pub fn has_had_key(&mut self) -> bool {
        self.front_end.interactive().is_some_and(|(ui, _)| ui.keyboard.has_had_key())
    }

    /// Whether headless play can take more of stdin.
    pub fn wants_stdin(&self) -> bool {
        matches!(&self.front_end, FrontEnd::Headless(headless) if headless.wants_input())
    }

    /// Runs `change`, and then passes the resulting events to the front end.
    pub fn with_game(&mut self, now: Instant, change: impl FnOnce(&mut Game)) {
        change(&mut self.game);
        self.dispatch(now);
    }

    fn with_client(&mut self, now: Instant, change: impl FnOnce(&mut client::Client)) {
        self.with_game(now, |game| game.with_client(now, change));
    }

    /// Passes on the game's events and the waiting input, until there is neither.
    fn dispatch(&mut self, now: Instant) {
        let Self { game, front_end, intents, notifier } = self;
        let mut has_acted = true;
        while has_acted {
            while let Some(event) = game.poll_event() {
                // These two change nothing that a front end shows.
                if let Event::Maps(request) = event {
                    intents.push(Intent::Maps(request));
                    continue;
                } else if let Event::Play(sound) = event {
                    intents.push(Intent::Play(sound));
                    continue;
                }
                notifier.iter_mut().for_each(|notifier| notifier.handle_event(&event, game));
                intents.extend(intent_for(&event));
                match front_end {
                    FrontEnd::Screen(screen) => screen.handle_event(event, game, now),
                    FrontEnd::Reader(reader) => reader.handle_event(event, game, now),
                    FrontEnd::Headless(headless) => headless.handle_event(event, game, now),
                }
            }
            has_acted = match front_end {
                FrontEnd::Screen(screen) => screen.advance(game, now),
                FrontEnd::Reader(reader) => reader.advance(game, now),
                FrontEnd::Headless(headless) => headless.advance(game, now),
            };
        }
        if let (Some(notifier), Some((_, input))) = (notifier, front_end.interactive()) {
            let bytes = notifier.poll(game, !input.is_unfocused, now);
            intents.extend((!bytes.is_empty()).then_some(Intent::Notify(bytes)));
        }
        intents.append(match front_end {
            FrontEnd::Screen(screen) => &mut screen.ui.intents,
            FrontEnd::Reader(reader) => &mut reader.ui.intents,
            FrontEnd::Headless(headless) => &mut headless.intents,
        });
    }

    /// Bytes from the terminal, or from stdin.
    pub fn handle_input(&mut self, bytes: &[u8], now: Instant) {
        match &mut self.front_end {
            FrontEnd::Screen(screen) => screen.input.handle_bytes(bytes, now),
            FrontEnd::Reader(reader) => reader.input.handle_bytes(bytes, now),
            FrontEnd::Headless(headless) => headless.handle_bytes(bytes),
        }
        self.dispatch(now);
    }

    pub fn handle_server_lists(&mut self, pages: Result<Vec<Vec<u8>>, String>, now: Instant) {
        if let Some((ui, _)) = self.front_end.interactive() {
            ui.lobby.handle_listings(pages.map(|pages| metaserver::parse(&pages)));
        }
        self.screen().into_iter().for_each(|screen| screen.display.want_frame(now));
    }

    pub fn handle_png_cache(&mut self, pngs: client::Pngs, now: Instant) {
        self.game.pngs_mut().merge(pngs);
        if let Some(screen) = self.screen() {
            screen.ui.pictures.handle_cache_read();
            screen.display.want_frame(now);
        }
    }

    pub fn handle_key_outcome(&mut self, outcome: KeyOutcome, now: Instant) {
        match &mut self.front_end {
            FrontEnd::Screen(screen) => {
                screen.ui.handle_key_outcome(outcome, &mut self.game, now);
                screen.display.want_frame(now);
            }
            FrontEnd::Reader(reader) => reader.ui.handle_key_outcome(outcome, &mut self.game, now),
            FrontEnd::Headless(headless) => headless.handle_keymap(outcome, &mut self.game, now),
        }
        self.dispatch(now);
    }

    pub fn handle_connected(&mut self, now: Instant) {
        self.with_client(now, |client| client.handle_connected(now));
    }

    pub fn handle_disconnected(&mut self, reason: &str, now: Instant) {
        self.with_client(now, |client| client.handle_disconnected(reason));
    }

    pub fn handle_trouble(&mut self, trouble: Option<&str>, now: Instant) {
        self.with_game(now, |game| game.handle_trouble(trouble.map(String::from)));
    }

    pub fn handle_packet(&mut self, packet: &[u8], now: Instant) {
        let redraw = self.game.handle_packet(packet, now);
        self.screen().into_iter().for_each(|screen| screen.display.handle_redraw(redraw, now));
        self.dispatch(now);
    }

    pub fn handle_recorded_request(&mut self, packet: &[u8], now: Instant) {
        self.game.with_client(now, |client| client.handle_recorded_request(packet));
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        self.front_end.interactive().into_iter().for_each(|(_, input)| input.handle_timeout(now));
        self.dispatch(now);
        self.with_game(now, |game| game.handle_timeout(now));
    }

    pub fn announce(&mut self, text: &str, now: Instant) {
        self.with_game(now, |game| game.inform(text));
    }

    /// The earliest deadline. A pending frame counts only if the terminal `can_draw` it.
    pub fn poll_timeout(&self, can_draw: bool) -> Option<Instant> {
        let front_end = match &self.front_end {
            FrontEnd::Screen(screen) => screen.poll_timeout(can_draw),
            FrontEnd::Reader(reader) => reader.poll_timeout(can_draw),
            FrontEnd::Headless(_) => None,
        };
        self.game.poll_timeout().into_iter().chain(front_end).min()
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        let latest = self.game.world().messages.latest();
        let request = self.game.poll_request(now);
        // Update now: a refusal has added a message, a step is predicted, or no acknowledgement will follow.
        if self.game.world().messages.latest() != latest
            || self.game.has_events()
            || request.as_ref().is_some_and(Request::is_unacknowledged)
        {
            self.with_client(now, |_| {});
        }
        request
    }

    pub fn take_intents(&mut self) -> Vec<Intent> {
        std::mem::take(&mut self.intents)
    }

    /// Appends a frame if one is due, or the lines or JSON events that wait.
    pub fn poll_output(&mut self, now: Instant, out: &mut Vec<u8>) {
        match &mut self.front_end {
            FrontEnd::Screen(screen) => screen.draw(&self.game, now, out),
            FrontEnd::Reader(reader) => reader.poll_output(&mut self.game, now, out),
            FrontEnd::Headless(headless) => out.append(&mut headless.output),
        }
    }
}

fn intent_for(event: &Event) -> Option<Intent> {
    Some(match event {
        Event::Connect(address) => Intent::Connect(address.clone()),
        Event::Disconnect => Intent::Disconnect,
        Event::Save(change) => Intent::Remember(change.clone()),
        Event::Chat(line) => Intent::LogChat(line.to_string()),
        Event::Bell => Intent::Bell,
        Event::Client(client::Event::Pictured(line)) => Intent::CachePicture(line.clone()),
        Event::Client(client::Event::GotPng(line)) => Intent::CachePng(line.clone()),
        _ => return None,
    })
}
