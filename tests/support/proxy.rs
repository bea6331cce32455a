//! A TCP proxy on loopback that counts bytes, and fails when it is told to.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Open,
    /// Nothing passes, and neither end is told.
    Silent,
    /// The next bytes are lost, and their sender gets a reset.
    Reset,
}

#[derive(Default)]
struct State {
    connections: Vec<Condition>,
    is_barred: bool,
    /// From the end that dialled, and to it.
    bytes: [usize; 2],
}

pub struct Proxy {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    pub fn before(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let shared = proxy.state.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                if !state.is_barred {
                    let (number, shared) = (state.connections.len(), shared.clone());
                    state.connections.push(Condition::Open);
                    thread::spawn(move || carry(near, port, number, &shared));
                }
            }
        });
        proxy
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Of the connections so far. Later ones are open.
    pub fn set(&self, condition: Condition) {
        self.state().connections.fill(condition);
    }

    /// While it is barred, new connections are closed at once.
    pub fn bar(&self, is_barred: bool) {
        self.state().is_barred = is_barred;
    }

    pub fn connections(&self) -> usize {
        self.state().connections.len()
    }

    /// Upstream and downstream.
    pub fn bytes(&self) -> [usize; 2] {
        self.state().bytes
    }
}

fn carry(near: TcpStream, port: u16, number: usize, state: &Mutex<State>) -> io::Result<()> {
    let ends = [near, TcpStream::connect(("127.0.0.1", port))?];
    ends.iter().try_for_each(|end| end.set_nodelay(true))?;
    let mut buffer = [0; 1 << 14];
    loop {
        let mut polled = ends.each_ref().map(|end| PollFd::new(end, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut polled, None))?;
        let condition = state.lock().unwrap().connections[number];
        match condition {
            Condition::Silent => thread::sleep(Duration::from_millis(20)),
            // Closing a socket that has unread bytes is what resets it.
            Condition::Reset => return Ok(()),
            Condition::Open => {
                for from in (0..2).filter(|&end| !polled[end].revents().is_empty()) {
                    let length @ 1.. = (&ends[from]).read(&mut buffer)? else { return Ok(()) };
                    state.lock().unwrap().bytes[from] += length;
                    (&ends[1 - from]).write_all(&buffer[..length])?;
                }
            }
        }
    }
}
