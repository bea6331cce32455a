//! How one daemon asks another for its game, and is given the socket to the game server.
//!
//! Both wait for each other, but not for long: the one has no game yet, and the other no more.

use std::fs;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mio::net::UnixListener;
use mio::{Interest, Registry};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::{ANY, Daemon};
use crate::event_loop::connection::{Connection, Leftovers};
use crate::relay::server::{Claim, Packets};
use crate::relay::wire::Hash;

/// Inside the folder of the daemons' own sockets. A connection to one of those would pass for a client.
pub const FOLDER: &str = "offers";

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_CLAIM_BYTES: u64 = 1 << 10;
const MAX_ANSWER_BYTES: usize = 16 << 20;

type Answer = (Packets, Leftovers);

/// The socket at which a game in play can be claimed. Its name is the offer's and the daemon's id.
pub struct Offer {
    name: Hash,
    path: PathBuf,
    /// `None` if it could not be made. The game goes on without.
    listener: Option<UnixListener>,
}

impl Offer {
    fn open(name: Hash, registry: &Registry) -> Self {
        let path = Path::new(FOLDER).join(format!("{}-{}", hex::encode(name), std::process::id()));
        // A daemon that was killed may have had the same id.
        let _none_was_there = fs::remove_file(&path);
        let listener = UnixListener::bind(&path).and_then(|mut listener| {
            registry.register(&mut listener, ANY, Interest::READABLE).map(|()| listener)
        });
        let listener = listener.inspect_err(|error| log::warn!("relay: no offer: {error}")).ok();
        Self { name, path, listener }
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        let _already_gone = fs::remove_file(&self.path);
    }
}

fn blocking(stream: UnixStream) -> io::Result<UnixStream> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    Ok(stream)
}

impl Daemon {
    /// Call when the relay has had every whole packet of the server's.
    pub(super) fn serve_claims(&mut self) {
        while let Some(Offer { listener: Some(listener), .. }) = &self.offer
            && let Ok((stream, _)) = listener.accept()
        {
            if let Err(error) = self.answer_claim(stream.into()) {
                log::warn!("relay: a claim on the game has failed: {error}");
            }
        }
        let wanted = self.relay.offer();
        if wanted != self.offer.as_ref().map(|offer| offer.name) {
            self.offer = wanted.map(|name| Offer::open(name, self.poll.registry()));
        }
    }

    /// The socket goes last, so the game stays here if anything fails.
    fn answer_claim(&mut self, stream: UnixStream) -> io::Result<()> {
        let (mut stream, mut bytes) = (blocking(stream)?, Vec::new());
        (&stream).take(MAX_CLAIM_BYTES).read_to_end(&mut bytes)?;
        let claim: Claim = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
        let server = self.server.as_mut().and_then(Connection::parts);
        let Some((packets, (socket, leftovers))) = self.relay.answer(&claim).zip(server) else {
            return Ok(());
        };
        let answer: Answer = (packets, leftovers);
        stream.write_all(&postcard::to_stdvec(&answer).map_err(io::Error::other)?)?;
        if claim.takes_game() {
            let (mut space, sockets) =
                ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [socket.as_fd()]);
            let mut control = SendAncillaryBuffer::new(&mut space);
            control.push(SendAncillaryMessage::ScmRights(&sockets));
            sendmsg(&stream, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
            // Closing would not end the wake-ups, since the socket lives on.
            let _only_wakes = self.poll.registry().deregister(socket);
            self.server = None;
            self.relay.handle_taken_over();
        }
        Ok(())
    }
}

/// Gives the answers of the daemons that grant the claim. A game's connection replaces `server`.
pub fn ask(claim: &Claim, server: &mut Connection, registry: &Registry) -> Vec<Packets> {
    let (start, mut answers) = (hex::encode(claim.offer()), Vec::new());
    let offers = fs::read_dir(FOLDER).into_iter().flatten().flatten();
    for offer in offers.filter(|offer| offer.file_name().to_string_lossy().starts_with(&start)) {
        match ask_one(&offer.path(), claim) {
            Ok(((packets, _), _)) if !claim.takes_game() => answers.push(packets),
            Ok(((packets, leftovers), Some(socket))) => {
                let replaced = server.replace(socket.into(), leftovers, registry);
                return replaced.map(|()| packets).into_iter().collect();
            }
            _ => {}
        }
    }
    answers
}

/// A daemon refuses by closing the connection.
fn ask_one(path: &Path, claim: &Claim) -> io::Result<(Answer, Option<OwnedFd>)> {
    let mut stream = blocking(UnixStream::connect(path)?)?;
    stream.write_all(&postcard::to_stdvec(claim).map_err(io::Error::other)?)?;
    stream.shutdown(Shutdown::Write)?;
    let (mut bytes, mut socket, mut buffer) = (Vec::new(), None, [0; 16 << 10]);
    while socket.is_none() && bytes.len() <= MAX_ANSWER_BYTES {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let parts = &mut [IoSliceMut::new(&mut buffer)];
        let length = recvmsg(&stream, parts, &mut control, RecvFlags::empty())?.bytes;
        if length == 0 {
            break;
        }
        bytes.extend(&buffer[..length]);
        if let Some(RecvAncillaryMessage::ScmRights(mut sockets)) = control.drain().next() {
            socket = sockets.next();
        }
    }
    Ok((postcard::from_bytes(&bytes).map_err(io::Error::other)?, socket))
}
