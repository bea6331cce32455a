//! The whole program on a simulated clock, with a check on all that it writes.

use std::path::Path;
use std::time::{Duration, Instant};

use ratatui::layout::Size;

use super::checks::{assert_harmless, assert_own_frame};
use super::steps::{self, Step, kind};
use super::{classic_mill, mill};
use crate::app::{App, Display, FrontEnd, Screen};
use crate::client::{Client, PictureCache};
use crate::faces::Atlas;
use crate::game::{self, Target};
use crate::keymap::{self, Keymap};
use crate::protocol::{Packing, Request};
use crate::script::{Programs, Scripts};
use crate::terminal::{
    Capabilities, ColourDepth, DEFAULT_ESCAPE_TIMEOUT, Encoder, Input, Pacer, modes,
};
use crate::ui::glyphs::Glyphs;
use crate::ui::glyphs::theme::{self, Limits};
use crate::ui::{Intent, Options, Ui};

/// Bits of the byte of options. The lowest two say how far the game has come.
pub const LOGGED_OUT: u8 = 1;
pub const CHOOSING: u8 = 2;
pub const PLAYING: u8 = 3;
pub const LOW_BANDWIDTH: u8 = 4;
pub const ABLE_TERMINAL: u8 = 8;
pub const REPLAYING: u8 = 16;
pub const STACK_PACKING: u8 = 32;
/// Multiples of this choose among the classic servers.
pub const CLASSIC: u8 = 64;

const PONG: &[u8] = b"\x1b[?62c";

thread_local! {
    static STOCK: (Keymap, Atlas, Glyphs) = {
        let theme = theme::load("dark", Path::new(""), Limits::default(), &|_| unreachable!());
        let atlas = Atlas::builtin();
        (keymap::load_default().unwrap(), atlas.clone(), Glyphs::new(atlas, theme.unwrap()))
    };
}

pub struct Game {
    pub app: App,
    pub now: Instant,
    /// Requests for the server, until a target takes them.
    pub requests: Vec<Request>,
}

impl Game {
    /// Connected, with nothing said yet.
    pub fn new(options: u8) -> Self {
        let (keymap, atlas, glyphs) = STOCK.with(Clone::clone);
        let [low_bandwidth, is_able, replaying, stacks] =
            [LOW_BANDWIDTH, ABLE_TERMINAL, REPLAYING, STACK_PACKING].map(|bit| options & bit != 0);
        let mut client =
            if replaying { Client::spectator } else { Client::new }(atlas, PictureCache::default());
        client.use_packing(if stacks { Packing::Stack } else { Packing::Layer });
        let options = Options { low_bandwidth, mouse: Some(true), replaying, ..Options::default() };
        let abilities = Capabilities {
            edits_lines: true,
            repeats: is_able,
            has_margins: is_able,
            synchronises: is_able,
        };
        let depth = if is_able { ColourDepth::Truecolor } else { ColourDepth::Basic };
        let target = Target { address: "marches.test".parse().unwrap(), is_private: false };
        let game = game::Game::new(
            client,
            Scripts::new(Programs::default(), Duration::default),
            game::Options {
                target: (!replaying).then_some(target),
                sounds: game::SoundSettings { plays: false, captions: true },
                ..Default::default()
            },
        );
        let mut screen = Screen::new(
            Ui::new(options, keymap, glyphs),
            Input::new(DEFAULT_ESCAPE_TIMEOUT),
            Display::new(Encoder::new(depth, abilities), Pacer::default(), false),
        );
        let now = Instant::now();
        screen.handle_resize(Size::new(80, 24), now);
        let mut app = App::new(game, FrontEnd::Screen(screen.into()));
        app.handle_connected(now);
        Self { app, now, requests: Vec::new() }
    }

    /// As far into the mill as the options say, so that a mutation seldom spoils the way there.
    pub fn with_head_start(options: u8) -> Self {
        let mut game = Self::new(options);
        let stages = match usize::from(options / CLASSIC) {
            0 => [mill::LOADING, &[mill::CHARACTERS], mill::SCENE],
            number => classic_mill::SERVERS[number - 1],
        };
        for packet in stages[..usize::from(options & PLAYING)].concat() {
            game.receive(packet);
        }
        game
    }

    pub fn take(&mut self, (kind, data): Step) {
        match kind {
            kind::KEYS => {
                // Each key has the processor time of a step.
                self.app.handle_input(&data[..data.len().min(64)], self.now);
                self.wait(Duration::from_millis(60));
            }
            kind::WAIT => self.wait(steps::pause(data)),
            kind::RESIZE => {
                let side = |index: usize| u16::from(data.get(index).copied().unwrap_or_default());
                self.app
                    .screen()
                    .unwrap()
                    .handle_resize(Size::new(side(0) % 160, side(1) % 64), self.now);
                self.wait(Duration::ZERO);
            }
            kind::RECORDED_REQUEST => self.app.handle_recorded_request(data, self.now),
            kind::CUT => self.app.handle_disconnected(&String::from_utf8_lossy(data), self.now),
            _ => self.receive(data),
        }
    }

    pub fn receive(&mut self, packet: &[u8]) {
        self.app.handle_packet(packet, self.now);
        self.serve();
    }

    pub fn serve(&mut self) {
        self.requests.extend(std::iter::from_fn(|| self.app.poll_request(self.now)));
        for intent in self.app.take_intents() {
            if let Intent::LogChat(line) | Intent::CachePicture(line) = intent {
                assert_harmless(&line);
            }
        }
    }

    /// Ends with a frame, if one is due.
    pub fn wait(&mut self, time: Duration) {
        self.now += time;
        self.app.handle_timeout(self.now);
        self.serve();
        let mut frame = Vec::new();
        self.app.poll_output(self.now, &mut frame);
        assert_own_frame(&frame);
        if frame.ends_with(modes::PING) {
            self.app.screen().unwrap().drain_reports(PONG, self.now);
        }
    }

    pub fn finish(&mut self) {
        self.wait(Duration::from_millis(100));
    }
}
