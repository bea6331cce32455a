//! The whole program on a simulated clock: terminal bytes and packets in, requests and a screen out.

mod binding;
mod company;
mod death;
mod headless;
mod item_facts;
mod items;
mod keys;
mod link;
mod lobby;
mod lua;
mod monkey;
mod newer_server;
mod overview;
mod phone;
mod pictures;
mod places;
mod programs;
mod reader;
mod screens;
mod sounds;
mod talk;
mod terminals;
mod typing;
mod yielding;

use std::path::Path;
use std::time::Duration;

use ratatui::layout::Size;

use super::*;
use crate::client::Client;
use crate::client::tests::{GREETING, PLAYER, SETUP};
use crate::faces::Atlas;
use crate::game::{self, Credentials, Target};
use crate::script::{Programs, Scripts};
use crate::storage::KeyFiles;
use crate::storage::maps::MapStore;
use crate::terminal::{Capabilities, ColourDepth, DEFAULT_ESCAPE_TIMEOUT, Encoder, Input, Pacer};
use crate::testing::{Server, mill};
use crate::ui::glyphs::Glyphs;
use crate::ui::glyphs::tests::stock_theme;
use crate::ui::{Options, Ui};

const MILLISECOND: Duration = Duration::from_millis(1);

struct TestApp {
    app: App,
    now: Instant,
    terminal: avt::Terminal,
    server: Server,
    maps: MapStore,
    /// With a home folder, what is asked of the keymap files is really done.
    home: Option<(tempfile::TempDir, KeyFiles)>,
}

impl TestApp {
    fn start(keymap: &str, credentials: Credentials, target: Option<Target>) -> Self {
        Self::with_options(keymap, game::Options { target, credentials, ..Default::default() })
    }

    fn with_options(keymap: &str, options: game::Options) -> Self {
        let keymap = crate::keymap::load("test", Path::new(""), &|_| Ok(keymap.into())).unwrap();
        let glyphs = Glyphs::new(Atlas::builtin(), stock_theme(Default::default()));
        let ui = Ui::new(Options::default(), keymap, glyphs);
        let encoder = Encoder::new(
            ColourDepth::Indexed,
            Capabilities { edits_lines: true, ..Capabilities::default() },
        );
        let (input, display) =
            (Input::new(DEFAULT_ESCAPE_TIMEOUT), Display::new(encoder, Pacer::default(), false));
        let game = game::Game::new(
            Client::new(Atlas::builtin(), Default::default()),
            Scripts::new(Programs::new(Vec::new()), lua::cpu_time),
            options,
        );
        let mut game = Self {
            app: App::new(game, FrontEnd::Screen(Screen::new(ui, input, display).into())),
            now: Instant::now(),
            terminal: avt::Terminal::new(80, 24).unwrap(),
            server: Server::new(),
            maps: MapStore::new(None),
            home: None,
        };
        game.resize(80, 24);
        game
    }

    /// The server has not said anything yet.
    fn connected(keymap: &str, credentials: Credentials) -> Self {
        let target = Target { address: "marches.test".parse().unwrap(), is_private: false };
        let mut game = Self::start(keymap, credentials, Some(target));
        game.app.handle_connected(game.now);
        game
    }

    /// Connected, loaded, and at the login screen or past it.
    fn connect(keymap: &str, credentials: Credentials) -> Self {
        let mut game = Self::connected(keymap, credentials);
        game.receive(GREETING).receive(SETUP);
        game.app.take_intents();
        game.server.received.retain(|request| request.starts_with("account"));
        game
    }

    fn playing_with(keymap: &str) -> Self {
        let mut game = Self::connect(keymap, Credentials::default());
        game.receive(PLAYER).wait(50).app.take_intents();
        game
    }

    fn playing() -> Self {
        Self::playing_with("")
    }

    fn in_the_mill() -> Self {
        let mut game = Self::playing();
        for packet in mill::packets() {
            game.receive(&packet);
        }
        game.screen();
        game.take_sent();
        game
    }

    fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.terminal.resize(columns.into(), rows.into());
        let now = self.now;
        self.front_end().handle_resize(Size::new(columns, rows), now);
        self.wait(0)
    }

    fn receive(&mut self, packet: &[u8]) -> &mut Self {
        self.app.handle_packet(packet, self.now);
        self.serve()
    }

    fn serve(&mut self) -> &mut Self {
        while let Some((_, files)) = &self.home
            && let Some(Intent::Keys(owner, task)) = {
                self.app.intents.extract_if(.., |intent| matches!(intent, Intent::Keys(..))).next()
            }
        {
            self.app.handle_key_outcome(files.perform(owner.as_ref(), task), self.now);
        }
        while let Some(Intent::Maps(request)) =
            { self.app.intents.extract_if(.., |intent| matches!(intent, Intent::Maps(_))).next() }
        {
            let (reply, now) = (self.maps.run(vec![request]).remove(0), self.now);
            self.app.with_game(now, |game| game.handle_maps_reply(reply, now));
        }
        while let Some(request) = self.app.poll_request(self.now) {
            self.server.handle_request(request, self.now);
            while let Some(packet) = self.server.poll_packet(self.now) {
                self.app.handle_packet(&packet, self.now);
            }
        }
        self
    }

    fn front_end(&mut self) -> &mut Screen {
        self.app.screen().unwrap()
    }

    /// Jumps from one deadline to the next, so a deadline that is not announced is missed.
    fn wait(&mut self, milliseconds: u32) -> &mut Self {
        let end = self.now + milliseconds * MILLISECOND;
        self.app.handle_timeout(self.now);
        let mut turns_without_sleep = 0;
        while let Some(due) = self.serve().next_deadline().filter(|&due| due <= end) {
            turns_without_sleep = if due > self.now { 0 } else { turns_without_sleep + 1 };
            assert!(turns_without_sleep < 100, "the loop would spin");
            self.now = self.now.max(due);
            while let Some(packet) = self.server.poll_packet(self.now) {
                self.app.handle_packet(&packet, self.now);
            }
            self.app.handle_timeout(self.now);
        }
        self.now = end;
        self
    }

    fn next_deadline(&self) -> Option<Instant> {
        self.server.poll_timeout().into_iter().chain(self.app.poll_timeout(false)).min()
    }

    fn input(&mut self, bytes: &str) -> &mut Self {
        self.app.handle_input(bytes.as_bytes(), self.now);
        self.serve()
    }

    /// Types, and leaves time for the answer.
    fn press(&mut self, bytes: &str) -> &mut Self {
        self.input(bytes).wait(200)
    }

    fn types(&mut self, line: &str) -> &mut Self {
        self.press(&format!("'{line}\r"))
    }

    /// As a keyboard does: once, and after half a second 30 times a second.
    fn hold(&mut self, bytes: &str, milliseconds: u32) -> &mut Self {
        self.input(bytes).wait(467);
        for _ in 0..(milliseconds - 467) / 33 {
            self.wait(33).input(bytes);
        }
        self
    }

    fn take_sent(&mut self) -> Vec<String> {
        std::mem::take(&mut self.server.received)
    }

    fn screen(&mut self) -> String {
        let mut bytes = Vec::new();
        self.wait(40);
        self.app.poll_output(self.now, &mut bytes);
        self.terminal.feed(str::from_utf8(&bytes).unwrap());
        self.check_kept_panes();
        let screen = self.terminal.screen();
        screen
            .visible_rows()
            .map(|row| row.text().trim_end().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Whatever a test does, a frame that keeps panes must equal one that is drawn whole.
    fn check_kept_panes(&mut self) {
        let App { game, front_end: FrontEnd::Screen(screen), .. } = &mut self.app else {
            unreachable!()
        };
        let Screen { ui, display, .. } = &mut **screen;
        let mut kept = display.frame().clone();
        ui.draw(&mut kept, game);
        ui.forget_frame();
        let mut whole = kept.clone();
        ui.draw(&mut whole, game);
        assert_eq!(kept, whole);
        assert_eq!(*display.frame(), whole, "no frame was drawn for a change");
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }
}

#[test]
fn idle_game_sets_no_timer_and_writes_nothing() {
    let mut game = TestApp::playing();
    game.press("l").press("\x1b[1;5C").wait(1000).screen();
    assert_eq!(game.app.poll_timeout(true), None);

    let mut bytes = Vec::new();
    game.receive(b"stats ");
    game.app.poll_output(game.now, &mut bytes);
    assert_eq!(bytes, b"");
}

#[test]
fn messages_are_wrapped_marked_up_folded_and_cleaned() {
    let mut game = TestApp::playing();
    game.receive(
        format!("drawextinfo 0 15 2 [b]Moth[/b] hums:\x1b[2J {}", "la ".repeat(30)).as_bytes(),
    );
    game.receive(b"drawextinfo 3 14 1 You swat at it.")
        .receive(b"drawextinfo 3 14 1 You swat at it.");
    game.shows(" Moth hums:[2J la la").shows("la\n la la").shows("You swat at it. (x2)");
}

#[test]
fn every_screen_survives_every_size() {
    let mut game = TestApp::connect("", Credentials::default());
    let steps: [&dyn Fn(&mut TestApp) -> &mut TestApp; 5] = [
        &|game| game,
        &|game| game.receive(b"accountplayers \0"),
        &|game| game.receive(PLAYER),
        &|game| game.press("?"),
        &|game| game.receive(format!("query 0 {}", "Why?\n".repeat(90)).as_bytes()),
    ];
    for step in steps {
        step(&mut game);
        for (columns, rows) in [(1, 1), (39, 40), (40, 18), (59, 40), (60, 18), (61, 19), (250, 70)]
        {
            let too_small = game.resize(columns, rows).screen().contains("glyphfire needs");
            assert_eq!(too_small, columns == 39);
        }
    }
}
