//! `setup`: the options that the two ends agree on.

use super::{DecodeError, Reader};
use crate::protocol::geometry::Extent;
use crate::text::Text;

/// Coordinates in `map2` cannot address a larger view.
pub const MAX_VIEW_SIDE: u16 = 41;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapCommand {
    Map,
    /// `map1` or `map1a`.
    Map1,
    Map2,
}

/// The options that we asked for, or the server's answers to them.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Setup {
    pub view: Option<Extent>,
    /// A classic server marks a refusal by two spaces before its largest size.
    pub is_view_refused: bool,
    pub login_method: Option<u8>,
    pub map_command: Option<MapCommand>,
    pub announces_new_maps: bool,
    pub refused: Vec<Text>,
}

impl Setup {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let text = Text::from_bytes(body.rest());
        let mut words = text.split_whitespace();
        let mut setup = Self { is_view_refused: text.contains("mapsize  "), ..Self::default() };
        while let (Some(option), Some(value)) = (words.next(), words.next()) {
            match (option, value) {
                (_, "FALSE") => setup.refused.push(option.into()),
                ("mapsize", _) => {
                    setup.view = Some(view_size(value).ok_or(DecodeError::Invalid("map size"))?);
                }
                ("loginmethod", _) => setup.login_method = value.parse().ok(),
                ("map1cmd" | "map1acmd", "1") => setup.map_command = Some(MapCommand::Map1),
                ("map2cmd", "1") => setup.map_command = Some(MapCommand::Map2),
                ("newmapcmd", "1") => setup.announces_new_maps = true,
                _ => {}
            }
        }
        Ok(setup)
    }

    pub fn refuses(&self, option: &str) -> bool {
        self.refused.iter().any(|refused| refused.as_str() == option)
    }
}

fn view_size(value: &str) -> Option<Extent> {
    let side = |text: &str| {
        let side: u16 = text.parse().ok()?;
        (side > 0).then_some(side.min(MAX_VIEW_SIDE))
    };
    let (width, height) = value.split_once('x')?;
    Some(Extent::new(side(width)?, side(height)?))
}
