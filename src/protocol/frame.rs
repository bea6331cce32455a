//! Packets on a byte stream: a big-endian 16-bit length, then that many bytes.

use bytes::{Buf, Bytes, BytesMut};

#[derive(Debug, Default)]
pub struct Deframer {
    received: BytesMut,
}

impl Deframer {
    pub fn handle_bytes(&mut self, bytes: &[u8]) {
        self.received.extend_from_slice(bytes);
    }

    /// Whether part of a packet is buffered. Valid once all whole packets have been taken.
    pub fn is_mid_packet(&self) -> bool {
        !self.received.is_empty()
    }

    pub fn buffered(&self) -> &[u8] {
        &self.received
    }

    pub fn poll_packet(&mut self) -> Option<Bytes> {
        let (length, rest) = self.received.split_first_chunk()?;
        let length = usize::from(u16::from_be_bytes(*length));
        if rest.len() < length {
            return None;
        }
        self.received.advance(2);
        Some(self.received.split_to(length).freeze())
    }
}

/// Appends `packet` to `stream`. Requests are far shorter than the longest packet.
pub fn write_packet(stream: &mut Vec<u8>, packet: &[u8]) {
    let length = u16::try_from(packet.len()).unwrap_or(u16::MAX);
    stream.extend(length.to_be_bytes());
    stream.extend(packet.iter().take(length.into()));
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn packets_survive_any_split(packets in vec(vec(any::<u8>(), 0..300), 0..8), piece in 1..40usize) {
            let mut stream = Vec::new();
            packets.iter().for_each(|packet| write_packet(&mut stream, packet));

            let mut deframer = Deframer::default();
            let mut received = Vec::new();
            for bytes in stream.chunks(piece) {
                deframer.handle_bytes(bytes);
                received.extend(std::iter::from_fn(|| deframer.poll_packet()));
            }
            prop_assert_eq!(received, packets);
        }
    }
}
