//! Faces (the server's name for pictures) and animations.

use super::{DecodeError, Reader};
use crate::text::Text;

/// A face's number on this connection; other servers number them differently. 0 is no face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct FaceId(pub u16);

impl FaceId {
    /// Outside map packets the same number is sent in 32 bits.
    pub fn decode_wide(body: &mut Reader) -> Result<Self, DecodeError> {
        let number = u16::try_from(body.u32()?);
        number.map(Self).map_err(|_| DecodeError::Invalid("face"))
    }
}

/// `face2`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaceName {
    pub id: FaceId,
    pub checksum: u32,
    pub name: Text,
}

impl FaceName {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let id = FaceId(body.u16()?);
        let _face_set = body.u8()?;
        let checksum = body.u32()?;
        match body.rest() {
            name if name.len() > 255 => Err(DecodeError::Invalid("face name")),
            name => Ok(Self { id, checksum, name: Text::from_bytes(name) }),
        }
    }
}

/// `image2`: a face and its PNG.
pub fn decode_image<'a>(body: &mut Reader<'a>) -> Result<(FaceId, &'a [u8]), DecodeError> {
    let id = FaceId::decode_wide(body)?;
    let _face_set = body.u8()?;
    let length = body.u32()?;
    Ok((id, body.take(length as usize)?))
}

/// `anim`: an animation's number and its frames.
pub fn decode_animation(body: &mut Reader) -> Result<(u16, Vec<FaceId>), DecodeError> {
    let id = body.u16()?;
    let _flags = body.u16()?;
    Ok((id, body.until_end(|body| body.u16().map(FaceId))?))
}
