//! How far the picture is behind the game, through a real sshd and a slow link.
//!
//! Step N is behind from when its scroll packet is handed to the client until the terminal at the
//! terminal shows the player at step N or later. What the terminal shows is judged from its screen
//! alone, against pictures of the same walk taken without a link: once by the 7x7 tiles around
//! the player, and once by the whole map.

#[path = "parts/picture.rs"]
mod picture;
#[path = "../tests/support/mod.rs"]
mod support;
#[path = "parts/throttle.rs"]
mod throttle;

use std::io::{Read, Write};
use std::process::Child;
use std::time::{Duration, Instant};

use picture::{Album, Reach};
use pty_process::blocking::{Command, Pty};
use rustix::event::{PollFd, PollFlags, Timespec};
use support::sshd::{Sshd, save_vera};
use support::tap::Tap;
use support::{GLYPHFIRE, Home, PASSWORD, Player, Server, TIMEOUT, scorn_walk};
use throttle::Line;

const LINE: Line = Line { bits_per_second: 9_600, round_trip: Duration::from_millis(300) };
const SIZE: (u16, u16) = (80, 24);
const FLAGS: [&str; 6] = ["--bandwidth", "low", "--account", "ada", "--character", "Vera"];

/// The terminal at the player's end of the link. It keeps every screen that it has shown.
struct RemoteTerminal {
    ssh: Child,
    pty: Pty,
    answers_da1: bool,
    terminal: avt::Terminal,
    /// The start of a character or a query whose end has not been read yet.
    unfinished: Vec<u8>,
    bytes_shown: usize,
    screens: Vec<(Instant, String)>,
}

impl RemoteTerminal {
    fn spawn(ssh: Command, answers_da1: bool) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(SIZE.1, SIZE.0)).unwrap();
        Self {
            ssh: ssh.spawn(pts).unwrap(),
            pty,
            answers_da1,
            terminal: avt::Terminal::new(SIZE.0.into(), SIZE.1.into()).unwrap(),
            unfinished: Vec::new(),
            bytes_shown: 0,
            screens: vec![(Instant::now(), String::new())],
        }
    }

    fn latest(&self) -> &(Instant, String) {
        self.screens.last().unwrap()
    }

    fn show_arrivals(&mut self) {
        let timeout = Timespec::try_from(Duration::from_millis(2)).unwrap();
        if rustix::event::poll(&mut [PollFd::new(&self.pty, PollFlags::IN)], Some(&timeout))
            != Ok(1)
        {
            return;
        }
        let mut buffer = [0; 4096];
        let Ok(length @ 1..) = self.pty.read(&mut buffer) else {
            panic!("ssh ended:\n{}", self.latest().1)
        };
        self.bytes_shown += length;
        self.unfinished.extend(&buffer[..length]);
        let answers =
            support::emulator::show(&mut self.terminal, &mut self.unfinished, self.answers_da1);
        self.pty.write_all(answers.as_bytes()).unwrap();
        let rows: Vec<_> = self.terminal.screen().visible_rows().map(avt::Row::text).collect();
        self.screens.push((Instant::now(), rows.join("\n")));
    }

    fn waits_for(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + TIMEOUT;
        while !holds(self) {
            assert!(Instant::now() < deadline, "waited in vain for {what}:\n{}", self.latest().1);
            self.show_arrivals();
        }
    }

    /// Types each leg as a count, so that the server alone sets the pace. The next leg is typed
    /// when the server has done the last one, without waiting for the picture.
    fn walks(&mut self, tap: &Tap) {
        let mut goal = 0;
        for leg in scorn_walk().chunk_by(String::eq) {
            goal += leg.len();
            let deadline = Instant::now() + TIMEOUT;
            // More than once only if somebody stands in the way.
            while let before = tap.traffic()
                && before.steps.len() < goal
            {
                assert!(Instant::now() < deadline, "the way is barred:\n{}", self.latest().1);
                let keys = format!("{}{}", goal - before.steps.len(), leg[0]);
                self.pty.write_all(keys.as_bytes()).unwrap();
                self.waits_for("the end of a leg", |_| {
                    let now = tap.traffic();
                    now.steps.len() >= goal
                        || (now.commands.len() > before.commands.len() && now.is_at_rest())
                });
            }
        }
    }
}

impl Drop for RemoteTerminal {
    fn drop(&mut self) {
        let _already_gone = self.ssh.kill();
        self.ssh.wait().unwrap();
    }
}

fn walk_without_a_link() -> Album {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let command =
        home.glyphfire(&[&server.address]).args(FLAGS).env("GLYPHFIRE_PASSWORD", PASSWORD);
    let mut vera = Player::recorded(command, SIZE, &home);
    let mut album = Album::starting_with(&vera.sees("? help").sees("@").settles().screen());
    for key in scorn_walk() {
        album.add(&key, &vera.steps(&key).screen());
    }
    album
}

/// Gives a row of the table.
fn walk_over_the_link(album: &Album, answers_da1: bool) -> String {
    let (server, sshd) = (Server::start(), Sshd::start("AcceptEnv LANG"));
    save_vera(&server);
    let tap = Tap::before(&server.address);
    let play = format!("GLYPHFIRE_PASSWORD={PASSWORD} exec '{GLYPHFIRE}' {}", tap.address);
    let ssh = sshd.ssh(LINE.lead_to(sshd.port)).args(["-t", &play]).args(FLAGS);
    let mut terminal = RemoteTerminal::spawn(ssh, answers_da1);
    let shows = |step: usize, terminal: &RemoteTerminal| {
        let (since, screen) = terminal.latest();
        // A still screen means an empty link, and spares the CPU while frames are timed.
        since.elapsed() > LINE.round_trip
            && album.step_on(screen, Reach::WholeMap, step..=step).is_some()
    };
    terminal.waits_for("Scorn's square", |terminal| shows(0, terminal));
    let bytes_before = terminal.bytes_shown;
    terminal.walks(&tap);
    let steps = tap.traffic().steps;
    assert_eq!(steps.len(), scorn_walk().len());
    terminal.waits_for("the last step", |terminal| shows(steps.len(), terminal));

    let [surroundings, whole_map] = [Reach::Surroundings, Reach::WholeMap].map(|reach| {
        let mut delays = delays(album, reach, &steps, &terminal.screens);
        delays.sort();
        assert_eq!(delays.len(), steps.len(), "the last step was never shown");
        assert!(delays[0] >= LINE.round_trip / 2, "a step was recognised before it could arrive");
        let (median, worst) = (delays[delays.len() / 2], delays[delays.len() - 1]);
        format!("{:.2} s | {:.2} s", median.as_secs_f64(), worst.as_secs_f64())
    });
    format!(
        "{surroundings} | {whole_map} | {} | {:.1}",
        (terminal.bytes_shown - bytes_before) / steps.len(),
        (steps.len() - 1) as f64 / (steps[steps.len() - 1] - steps[0]).as_secs_f64(),
    )
}

/// For each step, how long it took until that step or a later one was on the screen.
fn delays(
    album: &Album,
    reach: Reach,
    steps: &[Instant],
    screens: &[(Instant, String)],
) -> Vec<Duration> {
    let mut delays = Vec::new();
    for (at, screen) in screens {
        let (shown, taken) = (delays.len(), steps.partition_point(|step| step < at));
        if let Some(step) = album.step_on(screen, reach, shown..=taken) {
            delays.extend(steps[shown..step].iter().map(|&taken| *at - taken));
        }
    }
    delays
}

fn main() {
    let album = walk_without_a_link();
    println!(
        "| Terminal | Surroundings, median | Worst | Whole map, median | Worst | Bytes a step | Steps a second |"
    );
    println!("{}|\n| Target | 0.70 s | 1.50 s | 0.70 s | 1.50 s | | |", "|---".repeat(7));
    for (terminal, answers_da1) in [("Answers DA1", true), ("Never answers DA1", false)] {
        println!("| {terminal} | {} |", walk_over_the_link(&album, answers_da1));
    }
}
