//! Passes bytes between clients and the server, and acknowledges the server's at once.
//!
//! The server leaves Nagle's algorithm on, so once steps follow each other closely, each waits 40 ms
//! for the kernel's delayed acknowledgement. That would undo the short tick.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use rustix::net::sockopt::set_tcp_quickack;

/// Returns the address for clients. It serves until the program ends.
pub fn start(server: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, server) = (listener.local_addr().unwrap().to_string(), server.to_owned());
    thread::spawn(move || {
        for client in listener.incoming() {
            let (client, server) = (client.unwrap(), TcpStream::connect(&server).unwrap());
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || {
                    let _ = copy(&from, &to);
                    to.shutdown(Shutdown::Both)
                });
            }
        }
    });
    address
}

fn copy(mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 1 << 16];
    loop {
        let len = from.read(&mut buffer)?;
        if len == 0 {
            return Ok(());
        }
        // The option does not last, and setting it sends any acknowledgement that is owed.
        set_tcp_quickack(from, true)?;
        to.write_all(&buffer[..len])?;
    }
}
