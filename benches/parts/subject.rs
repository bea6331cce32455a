//! A program between a pty and a socket, both of which the benchmark holds.

use std::net::{SocketAddr, TcpListener, TcpStream};

use pty_process::blocking::Command;

use crate::support::Player;
pub use crate::support::tap::on_the_wire;

/// A program in a pty, and the other end of the socket that it connects to.
pub struct Subject {
    pub player: Player,
    pub socket: TcpStream,
}

impl Subject {
    pub fn start(size: (u16, u16), command: impl FnOnce(SocketAddr) -> Command) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut player = Player::spawn(command(listener.local_addr().unwrap()), size);
        // Unlike a blocking accept, this gives up if the program does not start.
        listener.set_nonblocking(true).unwrap();
        let mut connection = None;
        player.waits_for("the connection", |_| {
            connection = listener.accept().ok();
            connection.is_some()
        });
        let (socket, _) = connection.unwrap();
        socket.set_nonblocking(false).and_then(|()| socket.set_nodelay(true)).unwrap();
        Self { player, socket }
    }
}
