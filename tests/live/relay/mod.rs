//! Games through a relay, behind a real sshd.

pub mod connecting;
mod cuts;
mod drops;
mod host;
mod play;

use crate::support::relay_host::{RelayHost, as_vera, kill};
use crate::support::sshd::save_vera;
use crate::support::tap::Tap;
use crate::support::{Home, Player, Server, wait_until};

pub const OUT_OF_TOUCH: &str = "Out of touch";

/// A server with Vera on it, a relay's host, and a player's machine.
pub struct Stage {
    pub home: Home,
    pub host: RelayHost,
    pub server: Server,
}

impl Stage {
    pub fn set() -> Self {
        let server = Server::start();
        save_vera(&server);
        Self { home: Home::new(), host: RelayHost::start(), server }
    }

    pub fn connect(&self, server: &str) -> Player {
        Player::recorded(as_vera(self.host.client(&self.home), server), (120, 40), &self.home)
    }

    pub fn vera(&self) -> Player {
        in_play(self.connect(&self.server.address))
    }

    /// The tap is between the relay and the server.
    pub fn tapped_vera(&self) -> (Player, Tap) {
        let tap = Tap::before(&self.server.address);
        (in_play(self.connect(&tap.address)), tap)
    }

    fn install_lua(&self, source: &str) {
        self.home.configure("keymap = 'mine.toml'");
        let write = |name, text| std::fs::write(self.home.path(name), text).unwrap();
        write(".config/glyphfire/mine.toml", "script = 'mine.lua'");
        write(".config/glyphfire/mine.lua", source);
    }

    pub fn kill_ssh(&self) -> bool {
        kill(&self.home, "ssh")
    }

    /// Cuts the link, and keeps it down until the proxy is unbarred.
    fn strand(&self) {
        self.host.proxy.bar(true);
        assert!(self.kill_ssh());
    }

    pub fn wait_for_no_relay(&self) {
        wait_until("the daemon to end", || self.host.daemons().is_empty());
        assert_eq!(self.host.sockets(), [] as [std::path::PathBuf; 0]);
    }

    /// The player leaves, and sits down at a machine that has never seen the game.
    fn change_machines(&mut self, mut player: Player) {
        // Changes go to the save space one request at a time, each ahead of the next command.
        assert!(player.settles().settles().commands("save").types("\x03").ends().success());
        self.wait_for_no_relay();
        self.home = Home::new();
    }
}

pub fn in_play(mut player: Player) -> Player {
    player.sees("? help").sees("@").settles();
    player
}

pub fn says(player: &mut Player, words: &str) {
    player.types(&format!("'say {words}\r")).sees(&format!("You say: {words}"));
}
