//! The kiosk behind a real sshd, set up by the very lines that `docs/ssh.md` gives.

use crate::support::sshd::{Sshd, save_vera, user_name};
use crate::support::{GLYPHFIRE, PASSWORD, Player, Server};

const LOGIN_SCREEN: &str = "Create a new account";

struct Kiosk {
    sshd: Sshd,
    server: Server,
}

/// The documented block, with only its user, program and server changed.
fn documented_rules(server: &Server) -> String {
    let (_, block) = include_str!("../../docs/ssh.md").split_once("```sshd_config\n").unwrap();
    let mut rules = block.split_once("```").unwrap().0.to_owned();
    for (example, ours) in [
        ("User play", format!("User {}", user_name())),
        ("/usr/local/bin/glyphfire", format!("'{GLYPHFIRE}'")),
        ("localhost:13327", server.address.clone()),
    ] {
        assert!(rules.contains(example), "docs/ssh.md no longer has `{example}`");
        rules = rules.replace(example, &ours);
    }
    rules
}

impl Kiosk {
    fn open() -> Self {
        let server = Server::start();
        Self { sshd: Sshd::start(&documented_rules(&server)), server }
    }

    fn guest(&self, ssh_arguments: &[&str]) -> Player {
        Player::spawn(self.sshd.ssh(self.sshd.port).args(ssh_arguments), (80, 24))
    }

    fn vera(&self, ssh_arguments: &[&str]) -> Player {
        save_vera(&self.server);
        let mut vera = self.guest(ssh_arguments);
        vera.sees(LOGIN_SCREEN).types(&format!("ada\r{PASSWORD}\r")).sees("› Vera").types("\r");
        vera.sees("? help").sees("@");
        vera
    }
}

/// Waits for the server's echo, which the command line's own cannot be taken for.
fn says(player: &mut Player, words: &str) {
    player.types(&format!("'say {words}\r")).sees(&format!(": {words}"));
}

#[test]
#[ignore = "needs the real server"]
fn guest_plays_on_after_ctrl_z_and_leaving_ends_the_connection() {
    let kiosk = Kiosk::open();
    let mut vera = kiosk.vera(&[]);
    says(&mut vera, "well met");
    says(vera.types("\x1a").sees("There is no shell here."), "still here");
    assert!(vera.types("\x03").ends().success());
}

#[test]
#[ignore = "needs the real server"]
fn command_given_to_ssh_is_not_run() {
    let kiosk = Kiosk::open();
    let marker = kiosk.sshd.home.path("marker");
    let touch = format!("touch '{}'", marker.display());
    assert!(kiosk.guest(&["-t", &touch]).sees(LOGIN_SCREEN).types("\x03").ends().success());
    assert!(!kiosk.guest(&["-T", &touch]).sees("terminal").ends().success());
    assert!(!marker.exists());
}

#[test]
#[ignore = "needs the real server"]
fn guest_cannot_forward_a_port() {
    let kiosk = Kiosk::open();
    assert!(!kiosk.guest(&["-W", &kiosk.server.address]).sees("prohibited").ends().success());
}

#[test]
#[ignore = "needs the real server"]
fn second_guest_sees_nothing_of_the_first() {
    let kiosk = Kiosk::open();
    let mut vera = kiosk.vera(&[]);
    says(&mut vera, "a private matter");
    vera.types("'\x1b[A").sees("say a private matter");
    assert!(vera.types("\r\x03").ends().success());

    let mut second = kiosk.guest(&[]);
    second.sees(LOGIN_SCREEN).types("bob").sees("bob");
    assert!(!second.screen().split_whitespace().any(|word| word.starts_with("ada")));
    // The same account is the hardest case: even its own history is not kept.
    second.types(&format!("\x7f\x7f\x7fada\r{PASSWORD}\r")).sees("› Vera").types("\r");
    second.sees("? help").types("'\x1b[Atyped afresh").sees("typed afresh");
    assert!(!second.screen().contains("private matter"), "{}", second.screen());
}

#[test]
#[ignore = "needs the real server"]
fn nothing_is_written_but_the_log_wherever_the_guest_points() {
    let kiosk = Kiosk::open();
    let home = &kiosk.sshd.home;
    home.configure("chat-log = '~/chat'");
    let move_the_log = format!("SetEnv=XDG_STATE_HOME={}", home.path("chosen").display());
    let mut vera = kiosk.vera(&["-o", &move_the_log]);
    vera.types("'chat good morning\r").sees(": good morning");
    assert!(vera.types("\x03").ends().success());

    let log = home.path(".local/state/glyphfire/log");
    assert_eq!(home.files(), [home.path(".config/glyphfire/config.toml"), log.clone()]);
    let log = std::fs::read_to_string(log).unwrap();
    assert!(!log.contains(PASSWORD) && !log.contains("good morning"), "{log}");
}
