//! One server, the walker whose client is measured, and a dungeon master who moves and watches her.
//!
//! They are two characters because a dungeon master sees through walls, and the client would remember it.

use std::process::Output;
use std::time::Duration;

use crate::overlay::{Overlay, WARD};
use crate::support::headless::{self, Bot, Reply};
use crate::support::{GLYPHFIRE, Home, Player, Server};
use crate::truth::Place;
use crate::{Options, forwarder};

const WALKER: (&str, &str) = ("ada", "Vera");
const MASTER: (&str, &str) = ("bea", "Odo");

pub struct Stage<'a> {
    walker: Option<Bot>,
    /// The server's number for the walker, which changes at each login.
    tag: u64,
    master: Bot,
    server: Server,
    /// The walker's, through all her logins.
    pub home: Home,
    _master_home: Home,
    overlay: &'a Overlay,
    options: &'a Options,
}

fn log_in(program: &str, who: (&str, &str), server: &Server, more: &[&str], home: &Home) -> Bot {
    let login = [&server.address, "--account", who.0, "--character", who.1];
    Bot::start(program, &[&login, more].concat(), home)
}

impl<'a> Stage<'a> {
    /// `gifts` are arguments for `create`, for the walker to carry.
    pub fn new(overlay: &'a Overlay, options: &'a Options, gifts: &[&str]) -> Self {
        let mut server = Server::start_from(overlay.root());
        server.address = forwarder::start(&server.own_address());
        for (who, gifts) in [(MASTER, &[][..]), (WALKER, gifts)] {
            // The server saves no character without experience.
            let mut commands = vec![format!("addexp {} 100", who.1)];
            commands.extend([WARD].iter().chain(gifts).map(|it| format!("create {it}")));
            let home = Home::new();
            let mut player = Player::new_named(who, "warrior", &server, &home, (80, 24));
            player.arranges(&Vec::from_iter(commands.iter().map(String::as_str)));
            assert!(player.types("\x03").ends().success());
        }
        let master_home = Home::new();
        let mut master = log_in(GLYPHFIRE, MASTER, &server, &[], &master_home);
        master.does("dm secret");
        let (home, _master_home) = (Home::new(), master_home);
        let mut stage =
            Self { walker: None, tag: 0, master, server, home, _master_home, overlay, options };
        stage.set_tick(options.tick_ms);
        stage.restart_client(&[]);
        stage
    }

    pub fn set_tick(&mut self, milliseconds: u64) {
        // The server's help says milliseconds, but it takes microseconds.
        let reply = self.master.does(&format!("server_speed {}", milliseconds * 1000));
        assert!(reply.lines().any(|line| line.starts_with("The speed is changed")), "{reply:?}");
    }

    pub fn stop_client(&mut self) {
        self.walker = None;
        crate::support::wait_until("the walker to leave", || {
            !self
                .master
                .does("who")
                .lines()
                .any(|line| line.contains(WALKER.1) && line.contains('<'))
        });
    }

    pub fn restart_client(&mut self, arguments: &[&str]) {
        self.stop_client();
        let mut walker = log_in(&self.options.binary, WALKER, &self.server, arguments, &self.home);
        let state = walker.does("state");
        self.tag = state.of("state").next().unwrap()["player"]["tag"].as_u64().unwrap();
        self.walker = Some(walker);
    }

    pub fn walker(&mut self) -> &mut Bot {
        self.walker.as_mut().expect("the client is stopped")
    }

    /// `None` if the line outlasts the time limit, and then a new client has taken over.
    pub fn tries(&mut self, line: &str) -> Option<Reply> {
        let limit = Duration::from_secs(self.options.seconds);
        let Some(reply) = self.walker().tries(line, limit) else {
            self.restart_client(&[]);
            return None;
        };
        if reply.of("question").next().is_some() {
            self.walker().does("answer n");
        }
        Some(reply)
    }

    /// Where the walker really is.
    pub fn position(&mut self) -> Place {
        let dump = self.master.does(&format!("dump {}", self.tag));
        assert!(dump.lines().any(|line| line == format!("name {}", WALKER.1)), "{dump:?}");
        // A field that is zero is left out.
        let field = |key| dump.lines().find_map(|it| it.strip_prefix(key)?.parse().ok());
        let at = (field("x ").unwrap_or(0), field("y ").unwrap_or(0));
        Place::new(&self.walker().map, at)
    }

    /// Brings the walker in by an exit. Returns where she has landed, if that is on the right map.
    pub fn put(&mut self, place: &Place) -> Option<Place> {
        let porch = self.overlay.porch(place);
        // Going where he already is would put him aside, onto the stairs.
        if self.master.map != porch {
            self.master.does(&format!("goto {porch}"));
        }
        self.master.does(&format!("summon {}", WALKER.1));
        // An empty line waits until the client has heard where it is.
        crate::support::wait_until("the summons", || {
            self.walker().does("");
            self.walker().map == porch
        });
        self.walker().does("apply");
        Some(self.position()).filter(|it| it.map == place.map)
    }

    pub fn reset(&mut self, map: &str) {
        let reply = self.master.does(&format!("reset {map}"));
        assert!(reply.lines().any(|line| line.starts_with("Resetting")), "{reply:?}");
    }

    /// Runs `maps export`, for which the client should be stopped.
    pub fn export(&self, map: &str) -> Output {
        let arguments = ["maps", "export", &self.server.address, map, "--json"];
        headless::run(&self.options.binary, &arguments, "", "", &self.home)
    }
}
