//! The loopback port that players use. It passes bytes to and from the server unchanged.
//!
//! The server saves a character when its connection ends, but not when the server shuts down. The
//! proxy lets the supervisor end every connection and see when the server has closed its side,
//! whatever state the client is in.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::wait_for;

/// Call after each read from a server. 1.75 holds the rest of an answer back until its first packet is
/// acknowledged, which the kernel would put off for 40 ms. Other systems have no such option.
pub fn acknowledge_now(_server: impl AsFd) {
    #[cfg(target_os = "linux")]
    let _only_slower = rustix::net::sockopt::set_tcp_quickack(_server, true);
}

pub(super) struct Proxy {
    pub address: SocketAddr,
    registry: Arc<Registry>,
}

/// The connections so far, or `None` once the proxy has closed.
struct Registry(Mutex<Option<Vec<Weak<Connection>>>>);

/// Lives until both directions have ended. An error is just one more way for them to end.
struct Connection {
    player: TcpStream,
    server: TcpStream,
}

impl Proxy {
    pub fn open(server: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let registry = Arc::new(Registry(Mutex::new(Some(Vec::new()))));
        let proxy = Self { address: listener.local_addr()?, registry: Arc::clone(&registry) };
        thread::Builder::new().spawn(move || {
            for player in listener.incoming().flatten() {
                // A player who cannot be admitted sees the connection close.
                let _ = registry.accept(player, server);
            }
        })?;
        Ok(proxy)
    }

    /// Disconnects everyone. Returns whether the server let go of them all within `timeout`.
    pub fn close(self, timeout: Duration) -> Result<bool> {
        let connections = self.registry.lock().take().unwrap_or_default();
        for connection in connections.iter().filter_map(Weak::upgrade) {
            let _ = connection.player.shutdown(Shutdown::Both);
        }
        let all_gone = || connections.iter().all(|connection| connection.strong_count() == 0);
        Ok(wait_for(timeout, || Ok(all_gone().then_some(())))?.is_some())
    }
}

impl Registry {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<Weak<Connection>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn accept(&self, player: TcpStream, server: SocketAddr) -> io::Result<()> {
        let server = TcpStream::connect(server)?;
        player.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let inward = Arc::new(Connection { player, server });
        let outward = Arc::clone(&inward);

        let mut registry = self.lock();
        let Some(connections) = registry.as_mut() else { return Ok(()) };
        connections.retain(|connection| connection.strong_count() > 0);
        connections.push(Arc::downgrade(&inward));
        thread::Builder::new().spawn(move || inward.forward_commands())?;
        thread::Builder::new().spawn(move || outward.forward_replies())?;
        Ok(())
    }
}

impl Connection {
    fn forward_commands(&self) {
        let _ = io::copy(&mut &self.player, &mut &self.server);
        let _ = self.server.shutdown(Shutdown::Write);
    }

    fn forward_replies(&self) {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = (&self.server).read(&mut buffer)
            && (&self.player).write_all(&buffer[..length]).is_ok()
        {
            acknowledge_now(&self.server);
        }
        let _ = self.player.shutdown(Shutdown::Both);
        // The server closes its end only after it has saved the character.
        let _ = io::copy(&mut &self.server, &mut io::sink());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A proxy, and the player's and the server's end of one connection through it.
    fn connected() -> (Proxy, TcpStream, TcpStream) {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let proxy = Proxy::open(listener.local_addr().unwrap()).unwrap();
        let mut player = TcpStream::connect(proxy.address).unwrap();
        let (mut server, _) = listener.accept().unwrap();
        server.write_all(b"hello").unwrap();
        let mut greeting = [0; 5];
        player.read_exact(&mut greeting).unwrap();
        assert_eq!(&greeting, b"hello");
        (proxy, player, server)
    }

    #[test]
    fn last_commands_arrive_before_the_disconnection() {
        let (_proxy, mut player, server) = connected();
        player.write_all(b"save").unwrap();
        drop(player);
        assert_eq!(io::read_to_string(server).unwrap(), "save");
    }

    #[test]
    fn closing_disconnects_a_player_who_is_still_there() {
        let (proxy, player, server) = connected();
        let server = thread::spawn(|| io::read_to_string(server).unwrap());
        assert!(proxy.close(Duration::from_secs(30)).unwrap());
        assert_eq!(server.join().unwrap(), "");
        assert_eq!(io::read_to_string(player).unwrap(), "");
    }

    #[test]
    fn a_player_who_left_counts_until_the_server_lets_go() {
        let (proxy, player, server) = connected();
        drop(player);
        assert_eq!(io::read_to_string(&server).unwrap(), "");
        assert!(!proxy.close(Duration::ZERO).unwrap());
    }
}
