//! Prediction, and a server or a link that falls silent.

use rustix::process::{Signal, kill_process};

use crate::support::proxy::Condition;
use crate::support::relay_host::{RelayHost, as_vera};
use crate::support::sshd::save_vera;
use crate::support::tap::Tap;
use crate::support::{Home, Player, Server};

const NO_ANSWER: &str = "No answer for";

/// The server is stopped for as long as this lives.
struct Stopped<'a>(&'a Server);

impl<'a> Stopped<'a> {
    fn new(server: &'a Server) -> Self {
        kill_process(server.process(), Signal::STOP).unwrap();
        Self(server)
    }
}

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        kill_process(self.0.process(), Signal::CONT).unwrap();
    }
}

fn stage() -> (Server, Tap, Home) {
    let server = Server::start();
    save_vera(&server);
    let tap = Tap::before(&server.address);
    (server, tap, Home::new())
}

fn play(command: pty_process::blocking::Command, tap: &Tap, home: &Home) -> Player {
    let mut vera = Player::recorded(as_vera(command, &tap.address), (120, 40), home);
    vera.sees("? help").sees("@").settles();
    vera
}

fn row_of_player(vera: &Player) -> Option<usize> {
    vera.screen().lines().position(|row| row.contains('@'))
}

fn steps_south(tap: &Tap) -> usize {
    tap.traffic().commands.iter().filter(|command| *command == "south").count()
}

fn is_answered(vera: &mut Player) -> &mut Player {
    vera.waits_for("the answer", |vera| !vera.screen().contains(NO_ANSWER))
}

#[test]
#[ignore = "needs the real server"]
fn step_shows_before_a_stopped_server_answers_and_later_moves_never_run() {
    let (server, tap, home) = stage();
    let mut vera = play(home.glyphfire(&["--predict", "always"]), &tap, &home);
    let (start, stopped) = (row_of_player(&vera).unwrap(), Stopped::new(&server));
    vera.types("j").waits_for("the prediction", |vera| row_of_player(vera) == Some(start + 1));
    assert_eq!(vera.steps_taken(), 0, "the recording holds only what the server has said");

    vera.sees("s from the server.").types("j'say awake\r").sees("No answer for 5 s");
    drop(stopped);
    is_answered(&mut vera).sees("were dropped").types("'say again\r").sees("You say: again");
    assert!(vera.screen().contains("You say: awake"));
    assert_eq!(steps_south(&tap), 1);
}

#[test]
#[ignore = "needs the real server"]
fn script_is_told_of_its_moves_that_have_gone_stale() {
    let (server, tap, home) = stage();
    let script = "for step in 1 2 3 4; do echo issue 1 1 south; done; read -r line; echo \"draw 0 Heard $line.\"";
    std::fs::write(home.path("walk"), script).unwrap();
    let mut vera = play(home.glyphfire(&[]), &tap, &home);
    let stopped = Stopped::new(&server);
    vera.types("'script sh walk\r").sees("Heard scripttell dropped ");
    drop(stopped);
    is_answered(&mut vera).settles();
    assert!(steps_south(&tap) < 4);
}

#[test]
#[ignore = "needs the real server"]
fn relayed_game_says_which_leg_is_silent() {
    let ((server, tap, home), host) = (stage(), RelayHost::start());
    let mut vera = play(host.client(&home), &tap, &home);
    let stopped = Stopped::new(&server);
    vera.types("9j").sees("No answer for 4 s from the server. The relay answers.");
    drop(stopped);
    is_answered(&mut vera).settles();
    assert!(steps_south(&tap) < 9);

    host.proxy.set(Condition::Silent);
    vera.types("k").sees("s from the relay.");
    host.proxy.set(Condition::Open);
    is_answered(&mut vera);
}

#[test]
#[ignore = "needs the real server"]
fn kernel_watches_an_idle_connection() {
    let (_server, tap, home) = stage();
    let mut vera = play(home.glyphfire(&[]), &tap, &home);
    let port: u16 = tap.address.rsplit_once(':').unwrap().1.parse().unwrap();
    // The columns are the peer and, three further on, the timer. Timer 2 is keepalive's.
    let has_keepalive = |row: &str| {
        let columns: Vec<&str> = row.split_whitespace().collect();
        columns[2].ends_with(&format!(":{port:04X}")) && columns[5].starts_with("02:")
    };
    let sockets = || std::fs::read_to_string("/proc/net/tcp").unwrap();
    vera.waits_for("the keepalive timer", |_| sockets().lines().any(has_keepalive));
}
