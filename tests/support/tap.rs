//! Sits between one client at a time and the server, and notes what the latest connection has carried.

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
    pub commands: Vec<String>,
    /// Each read from the server, and when it returned.
    pub reads: Vec<(Instant, Vec<u8>)>,
    bytes_to_server: usize,
    pub is_closed: bool,
    pub listed_characters: bool,
    pub in_play: bool,
    answers: usize,
    last_answer: Option<Instant>,
}

impl Traffic {
    /// Whether the server has done every command, and then heard no more.
    pub fn is_at_rest(&self) -> bool {
        self.answers >= self.commands.len()
            && self.last_answer.is_none_or(|at| at.elapsed() > STANDSTILL)
    }

    /// Upstream and downstream.
    pub fn bytes(&self) -> [usize; 2] {
        [self.bytes_to_server, self.reads.iter().map(|(_, bytes)| bytes.len()).sum()]
    }

    fn note(&mut self, packet: &[u8]) {
        let mut parts = packet.splitn(2, |&byte| byte == b' ');
        match (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()) {
            _ if super::is_step(packet) => self.steps.push(Instant::now()),
            (b"ncom", body) => self.commands.push(String::from_utf8_lossy(&body[6..]).into()),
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
            for client in listener.incoming().flatten() {
                *traffic.lock().unwrap() = Traffic::default();
                carry(&client, &TcpStream::connect(&server).unwrap(), &traffic);
            }
        });
        tap
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic.lock().unwrap().clone()
    }
}

fn carry(client: &TcpStream, server: &TcpStream, traffic: &Mutex<Traffic>) {
    std::thread::scope(|scope| {
        for (from, to, is_servers) in [(client, server, false), (server, client, true)] {
            scope.spawn(move || {
                let _closed = pass_packets(from, to, is_servers, traffic);
                traffic.lock().unwrap().is_closed = true;
                let _already_closed = to.shutdown(Shutdown::Both);
            });
        }
    });
}

/// Passes on each read whole, so that the client wakes no more often than without the tap.
fn pass_packets(
    mut from: &TcpStream,
    mut to: &TcpStream,
    is_servers: bool,
    traffic: &Mutex<Traffic>,
) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (mut buffer, mut unfinished) = (vec![0; 1 << 16], Vec::new());
    while let length @ 1.. = from.read(&mut buffer)? {
        match traffic.lock().unwrap() {
            mut it if is_servers => it.reads.push((Instant::now(), buffer[..length].to_vec())),
            mut it => it.bytes_to_server += length,
        }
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
