//! `version` and `setup`: what the two ends agree on before anything else.

use super::{DecodeError, Reader};
use crate::geometry::Extent;
use crate::text::Text;

/// The protocol versions that we announce: client to server, then server to client.
pub const OUR_VERSIONS: (u16, u16) = (1023, 1030);

/// Coordinates in `map2` cannot address a larger view.
pub const LARGEST_VIEW_SIDE: u16 = 41;

#[derive(Debug, PartialEq, Eq)]
pub struct Version {
    pub client_to_server: u16,
    pub server_to_client: u16,
}

impl Version {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self { client_to_server: body.decimal()?, server_to_client: body.decimal()? })
    }
}

/// The server's answers to the options that we asked for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Setup {
    pub view: Option<Extent>,
    pub login_method: Option<u8>,
    pub refused: Vec<Text>,
}

impl Setup {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let text = Text::from_bytes(body.rest());
        let mut words = text.split_whitespace();
        let mut setup = Self::default();
        while let (Some(option), Some(value)) = (words.next(), words.next()) {
            match (option, value) {
                (_, "FALSE") => setup.refused.push(option.into()),
                ("mapsize", _) => {
                    setup.view = Some(view_size(value).ok_or(DecodeError::Invalid("map size"))?);
                }
                ("loginmethod", _) => setup.login_method = value.parse().ok(),
                _ => {}
            }
        }
        Ok(setup)
    }
}

fn view_size(value: &str) -> Option<Extent> {
    let side = |text: &str| {
        let side: u16 = text.parse().ok()?;
        (side > 0).then_some(side.min(LARGEST_VIEW_SIDE))
    };
    let (width, height) = value.split_once('x')?;
    Some(Extent::new(side(width)?, side(height)?))
}
