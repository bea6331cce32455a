//! Frames on one deflate stream that lasts as long as the link.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use super::varint::{put_sized, varint};
use super::{LinkError, Result};
use crate::protocol::Reader;

/// The most that a frame may hold, zipped or unzipped.
pub const MAX_FRAME_BYTES: usize = 1 << 20;

/// A varint of this many bytes can say [`MAX_FRAME_BYTES`].
const MAX_PREFIX_LEN: usize = 3;

/// Every sync flush ends with this, so it is not sent.
const FLUSH_TAIL: [u8; 4] = [0, 0, 0xff, 0xff];

pub struct Zipper(Compress);

impl Default for Zipper {
    fn default() -> Self {
        Self(Compress::new(Compression::best(), false))
    }
}

impl Zipper {
    /// An empty `plain` gives a heartbeat, of one byte. The other end refuses a frame of more than
    /// [`MAX_FRAME_BYTES`].
    pub fn frame(&mut self, mut plain: &[u8]) -> Vec<u8> {
        let (mut zipped, mut is_flushed) = (Vec::new(), plain.is_empty());
        while !is_flushed {
            zipped.reserve(plain.len() + plain.len() / 8 + 512);
            let before = self.0.total_in();
            let status = self.0.compress_vec(plain, &mut zipped, FlushCompress::Sync);
            status.expect("an unfinished stream takes any bytes");
            plain = &plain[(self.0.total_in() - before) as usize..];
            is_flushed = plain.is_empty() && zipped.len() < zipped.capacity();
        }
        let mut frame = Vec::new();
        put_sized(&mut frame, zipped.strip_suffix(&FLUSH_TAIL).unwrap_or(&zipped));
        frame
    }
}

pub struct Unzipper {
    stream: Decompress,
    received: Vec<u8>,
    /// How much of `received` has been given out.
    taken: usize,
}

impl Default for Unzipper {
    fn default() -> Self {
        Self { stream: Decompress::new(false), received: Vec::new(), taken: 0 }
    }
}

impl Unzipper {
    pub fn handle_bytes(&mut self, bytes: &[u8]) {
        self.received.drain(..std::mem::take(&mut self.taken));
        self.received.extend(bytes);
    }

    /// The next frame, once all of it has arrived. A heartbeat is empty.
    pub fn poll_frame(&mut self) -> Result<Option<Vec<u8>>> {
        self.poll_body()?.map(|body| self.unzip(&body)).transpose()
    }

    /// The next frame as it came, without its length.
    pub(super) fn poll_body(&mut self) -> Result<Option<Vec<u8>>> {
        let waiting = &self.received[self.taken..];
        let mut prefix = Reader::new(&waiting[..waiting.len().min(MAX_PREFIX_LEN)]);
        let prefix_room = prefix.len();
        let length = match varint(&mut prefix) {
            Ok(length @ ..=MAX_FRAME_BYTES) => length,
            Err(_) if prefix_room < MAX_PREFIX_LEN => return Ok(None),
            _ => return Err(LinkError::TooLarge),
        };
        let start = prefix_room - prefix.len();
        let Some(body) = waiting.get(start..start + length) else { return Ok(None) };
        self.taken += start + length;
        Ok(Some(body.to_vec()))
    }

    pub(super) fn unzip(&mut self, zipped: &[u8]) -> Result<Vec<u8>> {
        if zipped.is_empty() {
            return Ok(Vec::new());
        }
        inflate(&mut self.stream, &[zipped, &FLUSH_TAIL].concat())
    }
}

fn inflate(stream: &mut Decompress, mut zipped: &[u8]) -> Result<Vec<u8>> {
    let (mut plain, mut chunk) = (Vec::new(), [0; 4096]);
    loop {
        let before = (stream.total_in(), stream.total_out());
        let status = stream.decompress(zipped, &mut chunk, FlushDecompress::None);
        if matches!(status, Err(_) | Ok(Status::StreamEnd)) {
            return Err(LinkError::Garbled);
        }
        let read = (stream.total_in() - before.0) as usize;
        let written = (stream.total_out() - before.1) as usize;
        if read == 0 && written == 0 {
            return if zipped.is_empty() { Ok(plain) } else { Err(LinkError::Garbled) };
        }
        if plain.len() + written > MAX_FRAME_BYTES {
            return Err(LinkError::TooLarge);
        }
        plain.extend(&chunk[..written]);
        zipped = &zipped[read..];
    }
}
