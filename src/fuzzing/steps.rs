//! The input of a target that holds a conversation: a byte of options, and then steps.
//!
//! A mark parts the steps, not a length, so that bytes can be put in and taken out anywhere.

use std::time::Duration;

const MARK: [u8; 2] = [0xfe, 0xfd];

/// So that an input is slow only if one of its steps is.
const MAX_STEPS: usize = 80;

/// A step's first byte. Any other stands for what its target is mainly about.
pub mod kind {
    pub const PACKET: u8 = b'p';
    /// See [`stretch`](super::stretch).
    pub const LONG_PACKET: u8 = b'l';
    pub const RECORDED_REQUEST: u8 = b'q';
    pub const KEYS: u8 = b'k';
    pub const WAIT: u8 = b'w';
    pub const RESIZE: u8 = b'r';
    pub const CUT: u8 = b'c';
    /// Bytes of the link, as they are.
    pub const RAW: u8 = b'b';
    pub const MAIN: u8 = b'm';
}

pub type Step<'a> = (u8, &'a [u8]);

pub fn split(input: &[u8]) -> (u8, impl Iterator<Item = Step<'_>>) {
    let (options, mut rest) = input.split_first().map_or((0, input), |(&byte, rest)| (byte, rest));
    let steps = std::iter::from_fn(move || {
        let (&kind, after) = rest.split_first()?;
        let length = after.windows(MARK.len()).position(|pair| pair == MARK).unwrap_or(after.len());
        rest = after.get(length + MARK.len()..).unwrap_or_default();
        Some((kind, &after[..length]))
    });
    (options, steps.take(MAX_STEPS))
}

pub fn join<'a>(options: u8, steps: impl IntoIterator<Item = Step<'a>>) -> Vec<u8> {
    let steps = steps.into_iter().flat_map(|(kind, data)| [&[kind], data, &MARK].concat());
    [options].into_iter().chain(steps).collect()
}

/// Up to 65 seconds, which outlasts every timeout but a relay's hold.
pub fn pause(data: &[u8]) -> Duration {
    Duration::from_millis(data.first().map_or(50, |&byte| u64::from(byte).pow(2)))
}

/// The first byte says how much of the end to repeat, until the packet is as long as one can be.
pub fn stretch(data: &[u8]) -> Vec<u8> {
    let Some((&length, packet)) = data.split_first() else { return Vec::new() };
    let end = &packet[packet.len().saturating_sub(length.into())..];
    let room = usize::from(u16::MAX).saturating_sub(packet.len());
    [packet, &end.repeat(room / end.len().max(1))].concat()
}
