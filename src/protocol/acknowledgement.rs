//! `comc`: the server has carried out a command.

use std::time::Duration;

use super::{DecodeError, Reader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acknowledgement {
    pub serial: u16,
    /// How long the character needs for a step, at its present speed.
    pub action_time: Duration,
}

impl Acknowledgement {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self { serial: body.u16()?, action_time: Duration::from_micros(body.u32()?.into()) })
    }

    pub fn encode(self) -> Vec<u8> {
        let time = u32::try_from(self.action_time.as_micros()).unwrap_or(u32::MAX);
        [b"comc ", &self.serial.to_be_bytes()[..], &time.to_be_bytes()].concat()
    }
}
