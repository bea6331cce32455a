//! Which commands a server supports, going by the two numbers in its `version`.
//!
//! Servers up to 2008 close the connection on a command that they do not know.

use super::encoding::Encoding;
use super::{DecodeError, Reader, split_command};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub client_to_server: u16,
    pub server_to_client: u16,
}

impl Default for Dialect {
    fn default() -> Self {
        Self::OURS
    }
}

impl Dialect {
    const OURS: Self = Self { client_to_server: 1023, server_to_client: 1030 };

    /// `version`. The earliest servers give one number for both directions.
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let client_to_server = body.decimal()?;
        Ok(Self { client_to_server, server_to_client: body.decimal().unwrap_or(client_to_server) })
    }

    /// The version that we announce. A classic server is sent its own numbers, so that it accepts them.
    pub fn answer(self) -> Self {
        if self.is_classic() { self } else { Self::OURS }
    }

    /// Whether the server dates from before `map2` was the only map command.
    pub fn is_classic(self) -> bool {
        self.server_to_client < 1028 || !self.has_setup()
    }

    pub fn encoding(self) -> Encoding {
        if self.is_classic() { Encoding::Latin1 } else { Encoding::Utf8 }
    }

    pub fn may_have_accounts(self) -> bool {
        !self.is_classic() && self.server_to_client >= 1029
    }

    pub fn has_setup(self) -> bool {
        self.client_to_server >= 1023
    }

    pub fn has_info(self) -> bool {
        self.has_setup() && self.server_to_client >= 1027
    }

    /// Whether a second `examine` in a row gives an item's story in place of its facts.
    pub fn examines_in_turns(self) -> bool {
        self.server_to_client >= 1030
    }

    /// Whether `lookat` is sure to be answered for a tile that is not fully lit.
    pub fn looks_in_dim_light(self) -> bool {
        self.server_to_client >= 1030
    }

    pub fn has_png(self) -> bool {
        self.server_to_client >= 1023
    }

    /// 1021 is the oldest that is known to have `ncom` and `comc`.
    pub fn has_acknowledgements(self) -> bool {
        self.client_to_server >= 1021
    }

    /// Whether the packet is safe to send. Servers older than any capture are assumed to know little.
    pub fn knows(self, packet: &[u8]) -> bool {
        match split_command(packet).0 {
            _ if !self.is_classic() => true,
            b"version" | b"addme" | b"reply" | b"command" | b"apply" | b"examine" | b"move" => true,
            b"ncom" => self.has_acknowledgements(),
            b"setfacemode" | b"askface" | b"lookat" | b"lock" | b"mark" | b"mapredraw" => {
                self.client_to_server >= 1021
            }
            b"setup" => self.has_setup(),
            b"requestinfo" => self.has_info(),
            _ => false,
        }
    }
}
