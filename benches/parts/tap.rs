//! Sits between one client and the server, and notes what passes without changing it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Several of the server's ticks: a walk that is silent for this long has been stopped.
const STANDSTILL: Duration = Duration::from_millis(400);

#[derive(Clone, Default)]
pub struct Traffic {
    /// When each scroll packet was handed to the client.
    pub steps: Vec<Instant>,
    pub commands: usize,
    pub listed_characters: bool,
    pub in_play: bool,
    answers: usize,
    last_answer: Option<Instant>,
}

impl Traffic {
    /// Whether the server has done every command, and then heard no more.
    pub fn is_at_rest(&self) -> bool {
        self.answers >= self.commands && self.last_answer.is_none_or(|at| at.elapsed() > STANDSTILL)
    }

    fn note(&mut self, packet: &[u8]) {
        let mut parts = packet.splitn(2, |&byte| byte == b' ');
        match (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()) {
            _ if crate::support::is_step(packet) => self.steps.push(Instant::now()),
            (b"ncom", _) => self.commands += 1,
            (b"comc", _) => {
                (self.answers, self.last_answer) = (self.answers + 1, Some(Instant::now()))
            }
            (b"accountplayers", _) => self.listed_characters = true,
            (b"map2", _) => self.in_play = true,
            _ => {}
        }
    }
}

pub struct Tap {
    pub address: String,
    traffic: Arc<Mutex<Traffic>>,
}

impl Tap {
    pub fn before(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let tap = Self { address, traffic: Arc::default() };
        let (server, traffic) = (server.to_owned(), tap.traffic.clone());
        std::thread::spawn(move || {
            let (client, server) =
                (listener.accept().unwrap().0, TcpStream::connect(server).unwrap());
            std::thread::scope(|scope| {
                for (from, to) in [(&client, &server), (&server, &client)] {
                    scope.spawn(|| {
                        let _closed = pass_packets(from, to, &traffic);
                        let _already_closed = to.shutdown(Shutdown::Both);
                    });
                }
            });
        });
        tap
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic.lock().unwrap().clone()
    }
}

/// Passes on each read whole, so that the client wakes no more often than without the tap.
fn pass_packets(
    mut from: &TcpStream,
    mut to: &TcpStream,
    traffic: &Mutex<Traffic>,
) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (mut buffer, mut unfinished) = (vec![0; 1 << 16], Vec::new());
    while let length @ 1.. = from.read(&mut buffer)? {
        unfinished.extend(&buffer[..length]);
        while let [high, low, rest @ ..] = &unfinished[..]
            && let Some(packet) = rest.get(..u16::from_be_bytes([*high, *low]).into())
        {
            traffic.lock().unwrap().note(packet);
            unfinished.drain(..2 + packet.len());
        }
        to.write_all(&buffer[..length])?;
    }
    Ok(())
}
