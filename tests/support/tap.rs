//! A proxy before the server that knows packets. It notes what the latest connection has carried,
//! and can make the server seem to misbehave.

use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use super::proxy::{Ends, TO_CLIENT, forward, reset};

/// Several of the server's ticks: a walk that is silent for this long has been stopped.
const STANDSTILL: Duration = Duration::from_millis(400);

#[derive(Clone, Default)]
pub struct Traffic {
    /// When each scroll packet was handed to the client.
    pub steps: Vec<Instant>,
    /// The sum of the scrolls.
    pub place: (i32, i32),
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

    /// Gives the length of the whole packets in `unsent`, which ends with `read`.
    fn note_read(&mut self, way: usize, read: &[u8], unsent: &[u8]) -> usize {
        match way {
            _ if read.is_empty() => self.is_closed = true,
            TO_CLIENT => self.reads.push((Instant::now(), read.into())),
            _ => self.bytes_to_server += read.len(),
        }
        let mut whole = 0;
        while let [high, low, rest @ ..] = &unsent[whole..]
            && let Some(packet) = rest.get(..u16::from_be_bytes([*high, *low]).into())
        {
            self.note(packet);
            whole += 2 + packet.len();
        }
        whole
    }

    fn note(&mut self, packet: &[u8]) {
        let mut parts = packet.splitn(2, |&byte| byte == b' ');
        match (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()) {
            (_, &[high, low, ..]) if super::is_step(packet) => {
                let word = i32::from(u16::from_be_bytes([high, low]));
                self.place =
                    (self.place.0 + (word >> 10) - 15, self.place.1 + (word >> 4 & 63) - 15);
                self.steps.push(Instant::now());
            }
            (b"ncom", body) if body.ends_with(b"mapinfo") => {}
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

pub fn on_the_wire(packets: &[Vec<u8>]) -> Vec<u8> {
    let length = |packet: &[u8]| u16::try_from(packet.len()).unwrap().to_be_bytes();
    packets.iter().flat_map(|packet| [&length(packet)[..], packet].concat()).collect()
}

#[derive(Clone, Default)]
pub struct Tap {
    pub address: String,
    /// One for each connection so far.
    traffic: Arc<Mutex<Vec<Traffic>>>,
    /// Weak, so that the socket closes when the connection ends.
    client: Arc<Mutex<Weak<TcpStream>>>,
}

impl Tap {
    pub fn before(server: &str) -> Self {
        let tap = Self::default();
        let shared = tap.clone();
        let port = forward(server, move |client| {
            *shared.client() = Arc::downgrade(client);
            let mut traffic = shared.traffic.lock().unwrap();
            let (tap, number, mut unsent) = (shared.clone(), traffic.len(), Vec::new());
            traffic.push(Traffic::default());
            Some(move |way: usize, bytes: &[u8], ends: &Ends| {
                unsent.extend(bytes);
                let whole = tap.traffic.lock().unwrap()[number].note_read(way, bytes, &unsent);
                let _between_packets = (way == TO_CLIENT).then(|| tap.client());
                // In one write, so that the client wakes no more often than without the tap.
                (&*ends[1 - way]).write_all(unsent.drain(..whole).as_slice())
            })
        });
        Self { address: format!("127.0.0.1:{port}"), ..tap }
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic.lock().unwrap().last().cloned().unwrap_or_default()
    }

    /// The server is not heard for as long as this is held.
    pub fn client(&self) -> MutexGuard<'_, Weak<TcpStream>> {
        self.client.lock().unwrap()
    }

    pub fn says(&self, packets: &[Vec<u8>]) -> io::Result<()> {
        let client = self.client();
        (&*client.upgrade().ok_or(io::ErrorKind::NotConnected)?).write_all(&on_the_wire(packets))
    }

    pub fn resets(&self) {
        reset(&self.client().upgrade().unwrap());
    }
}
