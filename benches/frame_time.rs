//! How long a step takes from the server's packets to the written frame, at 200x60.
//!
//! The Scorn walk is recorded from the real server, then fed to the real binary from a loopback
//! socket. The clock runs from just before a step's packets are written until the first read from
//! the pty returns. The client encodes a whole frame before it writes, so that takes in decoding,
//! drawing and encoding, and also the socket, the pty and the waking of both processes.

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::{self, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use support::{Home, Player, Server, is_step, packets, scorn_walk};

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

fn on_the_wire(packets: &[Vec<u8>]) -> Vec<u8> {
    let length = |packet: &[u8]| u16::try_from(packet.len()).unwrap().to_be_bytes();
    packets.iter().flat_map(|packet| [&length(packet)[..], packet].concat()).collect()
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

fn time_each_step(walk: &Walk, config: &str) -> Vec<Duration> {
    let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    home.configure(config);
    let address = listener.local_addr().unwrap().to_string();
    let mut player = Player::spawn(home.glyphfire(&[&address]), SIZE);
    // Unlike a blocking accept, this gives up if the client does not start.
    listener.set_nonblocking(true).unwrap();
    let mut connection = None;
    player.waits_for("the connection", |_| {
        connection = listener.accept().ok();
        connection.is_some()
    });
    let (mut client, _) = connection.unwrap();
    client.set_nonblocking(false).and_then(|()| client.set_nodelay(true)).unwrap();
    let mut requests = client.try_clone().unwrap();
    std::thread::spawn(move || io::copy(&mut requests, &mut io::sink()));

    client.write_all(&walk.login).unwrap();
    player.sees("? help").sees("@").watches_for(Duration::from_secs(1));
    let time_step = |step: &Vec<u8>| {
        let before = player.screen();
        player.reads.clear();
        let start = Instant::now();
        client.write_all(step).unwrap();
        player.watches_for(BETWEEN_STEPS);
        player.waits_for("the step to show", |player| player.screen() != before);
        // A lone ping is no frame.
        let frame = player.reads.iter().find(|(_, bytes)| bytes != b"\x1b[c");
        frame.unwrap().0 - start
    };
    walk.steps.iter().map(time_step).collect()
}

fn main() {
    let walk = record_the_walk();
    println!("| Camera | Steps | Median | 99th percentile |\n|---|---|---|---|");
    for (camera, config) in [("default", ""), ("centred", "camera = 'centred'")] {
        let mut times: Vec<_> = (0..ROUNDS).flat_map(|_| time_each_step(&walk, config)).collect();
        times.sort();
        let [median, slowest] =
            [50, 99].map(|share| times[(times.len() - 1) * share / 100].as_secs_f64() * 1000.0);
        println!("| {camera} | {} | {median:.2} ms | {slowest:.2} ms |", times.len());
    }
}
