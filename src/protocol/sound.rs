//! `sound2`: that something within earshot has made a noise. The server sends no audio.

use super::{DecodeError, Point, Reader};
use crate::text::Text;

/// The volume of a sound on the player's own tile.
const FULL_VOLUME: u8 = 50;

/// Numbered as the server numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum SoundKind {
    Other,
    Living,
    Spell,
    Item,
    Ground,
    Hit,
    HitBy,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sound {
    /// From the player. Walls do not stop a sound, so the place may be out of sight.
    pub offset: Point,
    /// In percent. It falls with distance.
    pub volume: u8,
    pub kind: SoundKind,
    /// Such as `step` or `gate moving`, or the name of a spell or of a fighting skill.
    pub action: Text,
    /// The name of what made the sound; for a player, the race.
    pub source: Text,
}

impl Sound {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let (x, y, _heading) = (body.u8()?.cast_signed(), body.u8()?.cast_signed(), body.u8()?);
        Ok(Self {
            offset: Point::new(x.into(), y.into()),
            volume: body.u8()?.min(FULL_VOLUME) * (100 / FULL_VOLUME),
            kind: SoundKind::from_repr(body.u8()?).unwrap_or(SoundKind::Other),
            action: body.text8()?,
            source: body.text8()?,
        })
    }

    pub fn is_step(&self) -> bool {
        self.action.as_str() == "step"
    }

    pub fn is_here(&self) -> bool {
        self.offset == Point::default()
    }
}

/// The value of `setup`'s option `sound2`. The names of tunes are always wanted, to follow the map.
pub fn option(wants_effects: bool) -> u8 {
    2 | u8::from(wants_effects)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offset_is_signed_and_odd_values_are_tamed() {
        let sound =
            Sound::decode(&mut Reader::new(b"\xfd\x02\0\xff\x63\x03hum\x05mo\x1bth")).unwrap();
        let (action, source) = ("hum".into(), "moth".into());
        let offset = Point::new(-3, 2);
        assert_eq!(sound, Sound { offset, volume: 100, kind: SoundKind::Other, action, source });
        let cut = Sound::decode(&mut Reader::new(b"\0\0\0\x32\x04\x04step\x05mo"));
        assert_eq!(cut, Err(DecodeError::Truncated));
    }
}
