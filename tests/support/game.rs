//! One character in a world of its own, played through the real binary.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use super::kitty::Kitty;
use super::relay_host::as_vera;
use super::sshd::save_vera;
use super::{Home, Player, Server, TIMEOUT, is_step};

/// Text that only the play screen shows.
pub const PLAY_SCREEN: &str = "? help";

/// Longer than the gap at which the client takes a key for a held one.
const BETWEEN_TAPS: Duration = Duration::from_millis(130);

/// F12, bound to a command that changes nothing. Typing the command would cost terminal bytes.
const IDLE_KEY: &str = "\x1b[24~";

pub struct Setup {
    pub name: &'static str,
    pub size: (u16, u16),
    pub config: &'static str,
    pub arguments: &'static [&'static str],
}

pub const DEFAULTS: Setup =
    Setup { name: "120x40 defaults", size: (120, 40), config: "", arguments: &[] };
pub const CENTRED: Setup =
    Setup { name: "120x40 centred", config: "camera = 'centred'", ..DEFAULTS };
pub const TILES: Setup = Setup { name: "120x40 tiles", arguments: &["--tiles", "map"], ..DEFAULTS };
pub const READER: Setup = Setup { name: "reader", arguments: &["--reader"], ..DEFAULTS };
pub const SMALL: Setup = Setup { name: "80x24 defaults", size: (80, 24), ..DEFAULTS };
pub const SMALL_LOW: Setup =
    Setup { name: "80x24 low", arguments: &["--bandwidth", "low"], ..SMALL };

/// What the server has sent so far.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub acknowledgements: usize,
    pub steps: usize,
    pub messages: usize,
    pub map_bytes: usize,
}

pub struct Game {
    pub player: Player,
    /// Followed as it grows: many games at once cannot each afford to parse it anew for every key.
    recording: BufReader<File>,
    unfinished_line: String,
    tally: Tally,
    server: Server,
    pub home: Home,
}

impl Game {
    /// A warrior in Scorn's square, who has just logged in again and sees the whole screen.
    pub fn start(setup: &Setup) -> Self {
        let (server, home) = (Server::start(), Home::new());
        save_vera(&server);
        home.configure(&format!("keymap = 'idle.toml'\n{}", setup.config));
        std::fs::write(home.path(".config/glyphfire/idle.toml"), "play.F12 = 'run_stop'").unwrap();
        Self::log_in(setup, server, home)
    }

    /// Leaves the game, and comes back in a new run of the client.
    pub fn in_a_later_run(mut self, setup: &Setup) -> Self {
        assert!(self.player.types("\x03").ends().success());
        Self::log_in(setup, self.server, self.home)
    }

    fn log_in(setup: &Setup, server: Server, home: Home) -> Self {
        let login = as_vera(home.glyphfire(setup.arguments), &server.address);
        let mut player = Player::recorded(login.env("TMUX_PANE", "%0"), setup.size, &home);
        player.kitty = setup.arguments.contains(&"--tiles").then(Kitty::new);
        match setup.arguments.first() {
            Some(&"--reader") => player.sees("Here: "),
            Some(&"--tiles") => player.sees(PLAY_SCREEN).sees("Scorn"),
            _ => player.sees(PLAY_SCREEN).sees("Vera").sees("@"),
        };
        let mut game = Self {
            recording: BufReader::new(File::open(&player.recording).unwrap()),
            player,
            unfinished_line: String::new(),
            tally: Tally::default(),
            server,
            home,
        };
        game.rests();
        game
    }

    pub fn tally(&mut self) -> Tally {
        while self.recording.read_line(&mut self.unfinished_line).unwrap() > 0
            && self.unfinished_line.ends_with('\n')
        {
            let line = std::mem::take(&mut self.unfinished_line);
            let entry: serde_json::Value = serde_json::from_str(&line).unwrap();
            let packet = hex::decode(entry["hex"].as_str().unwrap()).unwrap();
            self.tally.acknowledgements += usize::from(packet.starts_with(b"comc "));
            self.tally.messages += usize::from(packet.starts_with(b"drawextinfo "));
            if let Some(map) = packet.strip_prefix(b"map2 ") {
                self.tally.steps += usize::from(is_step(&packet));
                self.tally.map_bytes += map.len();
            }
        }
        self.tally
    }

    /// Types keys that send a command, and waits until the server has done it.
    pub fn does(&mut self, keys: &str) {
        let (before, deadline) = (self.tally().acknowledgements, Instant::now() + TIMEOUT);
        self.player.types(keys);
        while self.tally().acknowledgements == before {
            assert!(Instant::now() < deadline, "{keys:?} was not done:\n{}", self.player.screen());
            self.player.watches_for(Duration::from_millis(20));
        }
        self.player.watches_for(BETWEEN_TAPS);
    }

    pub fn commands(&mut self, commands: &[&str]) {
        commands.iter().for_each(|command| self.does(&format!("'{command}\r")));
    }

    /// Tries again while somebody stands in the way.
    pub fn steps(&mut self, key: &str) {
        let (before, deadline) = (self.tally().steps, Instant::now() + TIMEOUT);
        while self.tally().steps == before {
            assert!(Instant::now() < deadline, "step {before} failed:\n{}", self.player.screen());
            self.does(key);
            // A step's map can come after its acknowledgement, but not after the next command's.
            if self.tally().steps == before {
                self.does(IDLE_KEY);
            }
        }
    }

    /// Takes exactly one step for each key.
    pub fn walks(&mut self, keys: &[String]) {
        let before = self.tally().steps;
        keys.iter().for_each(|key| self.steps(key));
        assert_eq!(self.tally().steps - before, keys.len());
    }

    /// Lets the frames that are still due arrive.
    pub fn rests(&mut self) {
        self.player.watches_for(Duration::from_millis(500));
    }

    pub fn into_reads(mut self) -> Vec<(Instant, Vec<u8>)> {
        std::mem::take(&mut self.player.reads)
    }
}
