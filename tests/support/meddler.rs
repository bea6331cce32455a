//! Sits between one client and the real server, and can make that server seem to misbehave.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub fn on_the_wire(packets: &[Vec<u8>]) -> Vec<u8> {
    let length = |packet: &[u8]| u16::try_from(packet.len()).unwrap().to_be_bytes();
    packets.iter().flat_map(|packet| [&length(packet)[..], packet].concat()).collect()
}

#[derive(Clone)]
pub struct Meddler {
    pub address: String,
    client: Arc<Mutex<Option<TcpStream>>>,
}

impl Meddler {
    pub fn before(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let meddler =
            Self { address: listener.local_addr().unwrap().to_string(), client: Arc::default() };
        let (mut server, shared) = (TcpStream::connect(server).unwrap(), meddler.clone());
        std::thread::spawn(move || -> io::Result<()> {
            let client = listener.accept()?.0;
            client.set_nodelay(true)?;
            *shared.client() = Some(client.try_clone()?);
            let upward = server.try_clone()?;
            std::thread::spawn(move || {
                let _closed = io::copy(&mut &client, &mut &upward);
                upward.shutdown(std::net::Shutdown::Both)
            });
            loop {
                let mut length = [0; 2];
                server.read_exact(&mut length)?;
                let mut packet = vec![0; u16::from_be_bytes(length).into()];
                server.read_exact(&mut packet)?;
                shared.says(&[packet])?;
            }
        });
        meddler
    }

    /// The server is not heard for as long as this is held.
    pub fn client(&self) -> MutexGuard<'_, Option<TcpStream>> {
        self.client.lock().unwrap()
    }

    pub fn says(&self, packets: &[Vec<u8>]) -> io::Result<()> {
        self.client().as_ref().ok_or(io::ErrorKind::NotConnected)?.write_all(&on_the_wire(packets))
    }

    /// Ends the connection with a reset, and not with a close.
    pub fn resets(&self) {
        let client = self.client().take().unwrap();
        rustix::net::sockopt::set_socket_linger(&client, Some(Duration::ZERO)).unwrap();
        // This ends the thread that holds the other handle.
        client.shutdown(std::net::Shutdown::Read).unwrap();
    }
}
