//! The ways in which a player far from the server can play.

use std::net::UdpSocket;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use crate::support::relay_host::{RelayHost, as_vera};
use crate::support::sshd::save_vera;
use crate::support::tap::Tap;
use crate::support::{Home, PASSWORD, Player, Server};
use crate::throttle::Line;

pub const SIZE: (u16, u16) = (120, 40);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Direct,
    Relay,
    /// The client runs beside the server, and mosh carries its screen.
    Mosh,
}

/// Vera in Scorn's square. The tap is beside the server.
pub struct Game {
    pub vera: Player,
    pub tap: Tap,
    pub round_trip: Duration,
    pub home: Home,
    _host: Option<RelayHost>,
    _server: Server,
}

impl Game {
    pub fn start(program: &str, way: Way, round_trip: Duration) -> Self {
        let (server, home) = (Server::start(), Home::new());
        save_vera(&server);
        let (tap, host) =
            (Tap::before(&server.address), (way == Way::Relay).then(RelayHost::start));
        let line = Line { bits_per_second: 100_000_000, round_trip };
        let command = match &host {
            Some(host) => {
                as_vera(host.client_by(line.lead_to(host.proxy.port), &home), &tap.address)
            }
            None if way == Way::Mosh => mosh(program, &tap.address, round_trip, &home),
            None => {
                let port = line.lead_to(tap.address.rsplit_once(':').unwrap().1.parse().unwrap());
                as_vera(home.command(program), &format!("127.0.0.1:{port}"))
            }
        };
        let mut vera = Player::spawn(command, SIZE);
        vera.sees("? help").sees("@").watches_for(Duration::from_secs(2) + 4 * round_trip);
        Self { vera, tap, round_trip, home, _host: host, _server: server }
    }

    /// Waits until the server has been idle for long enough that all is on the screen.
    pub fn rests(&mut self) {
        self.vera.watches_for(Duration::from_millis(300) + self.round_trip);
        let (tap, round_trip) = (&self.tap, self.round_trip);
        let is_still = |at: &Instant| at.elapsed() > Duration::from_millis(700) + 2 * round_trip;
        self.vera.waits_for("a standstill", |_| tap.traffic().steps.last().is_none_or(is_still));
    }
}

fn mosh(
    program: &str,
    server: &str,
    round_trip: Duration,
    home: &Home,
) -> pty_process::blocking::Command {
    let mut mosh = std::process::Command::new("mosh-server");
    mosh.args(["new", "-c", "256", "-i", "127.0.0.1", "--", program, server]);
    mosh.args(["--account", "ada", "--character", "Vera"]).env_clear().env("HOME", home.path(""));
    // mosh-server detaches, and ends this long after its client has.
    mosh.envs([
        ("LANG", "C.UTF-8"),
        ("GLYPHFIRE_PASSWORD", PASSWORD),
        ("MOSH_SERVER_NETWORK_TMOUT", "8"),
    ]);
    let mosh = mosh.env("PATH", std::env::var("PATH").unwrap());
    let output = String::from_utf8(mosh.output().expect("install mosh").stdout).unwrap();
    let (port, key) = output.split_once("MOSH CONNECT ").unwrap().1.split_once(' ').unwrap();
    let port = delay_datagrams(port.parse().unwrap(), round_trip / 2).to_string();
    let client = home.command("mosh-client").args(["127.0.0.1", &port]);
    client.env("MOSH_KEY", key.lines().next().unwrap())
}

/// Gives a UDP port that leads to `port`, for one client.
fn delay_datagrams(port: u16, delay: Duration) -> u16 {
    let socket = Arc::new(UdpSocket::bind("127.0.0.1:0").unwrap());
    let (entrance, (queue, under_way)) = (socket.local_addr().unwrap().port(), mpsc::channel());
    let (receiver, client) = (socket.clone(), OnceLock::new());
    std::thread::spawn(move || {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = receiver.recv_from(&mut buffer) {
            let client = *client.get_or_init(|| from.port());
            let to = if from.port() == port { client } else { port };
            queue.send((Instant::now() + delay, to, buffer[..length].to_vec())).unwrap();
        }
    });
    std::thread::spawn(move || {
        for (arrival, to, datagram) in under_way {
            std::thread::sleep(arrival.saturating_duration_since(Instant::now()));
            let _gone = socket.send_to(&datagram, ("127.0.0.1", to));
        }
    });
    entrance
}
