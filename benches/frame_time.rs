//! How long a step takes from the server's packets to the written frame, at 200x60.
//!
//! The Scorn walk is recorded from the real server, then fed to the real binary from a loopback
//! socket. The clock runs from just before a step's packets are written until the first read from
//! the pty returns. The client encodes a whole frame before it writes, so that takes in decoding,
//! drawing and encoding, and also the socket, the pty and the waking of both processes.
//! To show the share of those, `cat` passes a few bytes the same way after each step.

#[path = "parts/subject.rs"]
mod subject;
#[path = "../tests/support/mod.rs"]
mod support;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use subject::{Subject, on_the_wire};
use support::{Home, Player, Server, cpu_time, is_step, median_and_99th, packets, scorn_walk};

const SIZE: (u16, u16) = (200, 60);
const ROUNDS: usize = 2;
/// The server's tick, and so the fastest that steps can come.
const BETWEEN_STEPS: Duration = Duration::from_millis(120);

/// As it is sent, with each packet's length before it.
struct Walk {
    login: Vec<u8>,
    /// All that came since the step before, up to the map packet that scrolls.
    steps: Vec<Vec<u8>>,
}

fn record_the_walk() -> Walk {
    let (server, home, route) = (Server::start(), Home::new(), scorn_walk());
    let mut player = Player::new_in_scorn(&server, &home, SIZE);
    let login_length = packets(&player.recording, "s2c").len();
    for key in &route {
        player.steps(key);
    }
    let received = packets(&player.recording, "s2c");
    let (login, walk) = received.split_at(login_length);
    let steps = walk.split_inclusive(|packet| is_step(packet)).take(route.len());
    Walk { login: on_the_wire(login), steps: steps.map(on_the_wire).collect() }
}

impl Subject {
    /// The time until `bytes` show, and the processor time that they take.
    fn time(&mut self, bytes: &[u8]) -> [Duration; 2] {
        let player = &mut self.player;
        let (before, cpu_before) = (player.screen(), cpu_time(player.child.id()));
        player.reads.clear();
        let start = Instant::now();
        self.socket.write_all(bytes).unwrap();
        player.watches_for(BETWEEN_STEPS / 2);
        player.waits_for("the step to show", |player| player.screen() != before);
        // A lone ping is no frame.
        let frame = player.reads.iter().find(|(_, bytes)| bytes != b"\x1b[c");
        [frame.unwrap().0 - start, cpu_time(player.child.id()) - cpu_before]
    }
}

/// For each step: the time to its frame, the processor time, and the time that `cat` takes.
fn time_each_step(walk: &Walk, config: &str) -> Vec<[Duration; 3]> {
    let home = Home::new();
    home.configure(config);
    let mut client = Subject::start(SIZE, |address| home.glyphfire(&[&address.to_string()]));
    let mut control = Subject::start(SIZE, |address| {
        home.command("bash")
            .args(["-c", &format!("exec cat </dev/tcp/127.0.0.1/{}", address.port())])
    });
    let mut requests = client.socket.try_clone().unwrap();
    std::thread::spawn(move || io::copy(&mut requests, &mut io::sink()));
    client.socket.write_all(&walk.login).unwrap();
    client.player.sees("? help").sees("@").watches_for(Duration::from_secs(1));
    let time_step = |step: &Vec<u8>| {
        let ([frame, cpu], [floor, _]) = (client.time(step), control.time(b"step "));
        [frame, cpu, floor]
    };
    walk.steps.iter().map(time_step).collect()
}

fn main() {
    let walk = record_the_walk();
    println!("Median and 99th percentile of {} steps, in ms\n", ROUNDS * walk.steps.len());
    println!("| Camera | Packets to frame | Processor time | `cat` |\n|---|--:|--:|--:|");
    for (camera, config) in [("default", ""), ("centred", "camera = 'centred'")] {
        let steps: Vec<_> = (0..ROUNDS).flat_map(|_| time_each_step(&walk, config)).collect();
        let columns = [0, 1, 2].map(|column| {
            let (median, slowest) = median_and_99th(steps.iter().map(|step| step[column]));
            format!("{median:.2}, {slowest:.2}")
        });
        println!("| {camera} | {} |", columns.join(" | "));
    }
}
