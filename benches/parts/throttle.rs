//! A slow link as a TCP proxy. Its queue has no end, so a sender is never pushed back.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Small, so that the start of a burst does not wait for its end.
const PIECE: usize = 16;

#[derive(Clone, Copy)]
pub struct Line {
    /// The rate in each direction, counting TCP payload at eight bits a byte.
    pub bits_per_second: u32,
    pub round_trip: Duration,
}

impl Line {
    /// Gives a port at which one connection reaches `port` through this link.
    pub fn lead_to(self, port: u16) -> u16 {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let entrance = listener.local_addr().unwrap().port();
        thread::spawn(move || {
            let client = listener.accept().unwrap().0;
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            self.carry(client.try_clone().unwrap(), server.try_clone().unwrap());
            self.carry(server, client);
        });
        entrance
    }

    fn carry(self, mut from: TcpStream, mut to: TcpStream) {
        to.set_nodelay(true).unwrap();
        let (queue, under_way) = mpsc::channel();
        thread::spawn(move || {
            let (mut piece, mut free_at) = ([0; PIECE], Instant::now());
            while let Ok(length @ 1..) = from.read(&mut piece) {
                let sending = Duration::from_secs(8 * length as u64) / self.bits_per_second;
                free_at = free_at.max(Instant::now()) + sending;
                if queue.send((free_at + self.round_trip / 2, piece[..length].to_vec())).is_err() {
                    break;
                }
            }
        });
        thread::spawn(move || {
            for (arrival, piece) in under_way {
                thread::sleep(arrival.saturating_duration_since(Instant::now()));
                if to.write_all(&piece).is_err() {
                    break;
                }
            }
            let _already_closed = to.shutdown(Shutdown::Both);
        });
    }
}
