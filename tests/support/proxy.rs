//! A TCP proxy on loopback that counts bytes, and fails when it is told to.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

pub const TO_SERVER: usize = 0;
pub const TO_CLIENT: usize = 1;

/// The client and the server.
pub type Ends = [Arc<TcpStream>; 2];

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
    /// From the end that connected, and to it.
    bytes: [usize; 2],
}

pub struct Proxy {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    pub fn before(port: u16) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let port = forward(&format!("127.0.0.1:{port}"), move |_| {
            let mut state = shared.lock().unwrap();
            if state.is_barred {
                return None;
            }
            let (number, shared) = (state.connections.len(), shared.clone());
            state.connections.push(Condition::Open);
            Some(move |way: usize, bytes: &[u8], ends: &Ends| {
                let condition = || shared.lock().unwrap().connections[number];
                while condition() == Condition::Silent {
                    thread::sleep(Duration::from_millis(20));
                }
                if condition() == Condition::Reset {
                    reset(&ends[way]);
                    return Err(io::ErrorKind::ConnectionReset.into());
                }
                shared.lock().unwrap().bytes[way] += bytes.len();
                (&*ends[1 - way]).write_all(bytes)
            })
        });
        Self { port, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Applies to the existing connections. Later ones are open.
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

/// Gives a port that leads to `server`. `accept` gives each client a hook, or turns it away.
///
/// Each way, [`TO_SERVER`] or [`TO_CLIENT`], has a copy of the hook, which must pass on what
/// was read from `ends[way]`. An empty read is the last, and an error ends the connection.
pub fn forward<H>(
    server: &str,
    accept: impl Fn(&Arc<TcpStream>) -> Option<H> + Send + 'static,
) -> u16
where
    H: FnMut(usize, &[u8], &Ends) -> io::Result<()> + Clone + Send + 'static,
{
    let (listener, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.to_owned());
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming().flatten().map(Arc::new) {
            let Some(hook) = accept(&client) else { continue };
            let Ok(server) = TcpStream::connect(&server) else { continue };
            let ends = [client, Arc::new(server)];
            for way in [TO_SERVER, TO_CLIENT] {
                let (ends, mut hook) = (ends.clone(), hook.clone());
                thread::spawn(move || {
                    let (mut buffer, _) = (vec![0; 1 << 16], ends[1 - way].set_nodelay(true));
                    while let length = (&*ends[way]).read(&mut buffer).unwrap_or(0)
                        && hook(way, &buffer[..length], &ends).is_ok()
                        && length > 0
                    {}
                    // This ends the other thread, and so closes both sockets.
                    let _already_closed = ends[1 - way].shutdown(Shutdown::Read);
                });
            }
        }
    });
    port
}

/// Ends a forwarded connection with a reset for this end, and not with a close.
pub fn reset(end: &TcpStream) {
    rustix::net::sockopt::set_socket_linger(end, Some(Duration::ZERO)).unwrap();
    let _already_closed = end.shutdown(Shutdown::Read);
}
