//! Faces (the server's name for pictures) and animations.

use super::{DecodeError, Reader};
use crate::text::Text;

const MAX_NAME_LEN: usize = 255;

/// A face's number on this connection; other servers number them differently. 0 is no face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct FaceId(pub u16);

impl FaceId {
    /// Outside map packets the same number is sent in 32 bits.
    pub fn decode_wide(body: &mut Reader) -> Result<Self, DecodeError> {
        let number = u16::try_from(body.u32()?);
        number.map(Self).map_err(|_| DecodeError::PastLimit("a face's number", u16::MAX.into()))
    }
}

/// The versions of the `face` command. Each adds a field to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaceCommand {
    Face,
    Face1,
    Face2,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaceName {
    pub id: FaceId,
    pub checksum: Option<u32>,
    pub name: Text,
}

impl FaceName {
    pub fn decode(body: &mut Reader, command: FaceCommand) -> Result<Self, DecodeError> {
        let id = FaceId(body.u16()?);
        let _face_set = body.when(command == FaceCommand::Face2, Reader::u8)?;
        let checksum = body.when(command >= FaceCommand::Face1, Reader::u32)?;
        match body.rest() {
            name if name.len() > MAX_NAME_LEN => {
                Err(DecodeError::PastLimit("the length of a face's name", MAX_NAME_LEN))
            }
            name => Ok(Self { id, checksum, name: Text::from_bytes(name) }),
        }
    }
}

/// The side of a `bitmap`, in pixels.
pub const BITMAP_SIDE: usize = 24;

/// A face's picture, as it came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Image<'a> {
    Png(&'a [u8]),
    Xpm(&'a [u8]),
    /// `colour` indexes the message colours. In each byte of `rows` the low bit is leftmost.
    Bitmap {
        colour: u8,
        rows: &'a [u8],
    },
}

type DecodedImage<'a> = Result<(FaceId, Image<'a>), DecodeError>;

fn bytes32<'a>(body: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let length = body.u32()?;
    body.take(length as usize)
}

pub fn decode_image<'a>(body: &mut Reader<'a>) -> DecodedImage<'a> {
    Ok((FaceId::decode_wide(body)?, Image::Png(bytes32(body)?)))
}

pub fn decode_image2<'a>(body: &mut Reader<'a>) -> DecodedImage<'a> {
    let (id, _face_set) = (FaceId::decode_wide(body)?, body.u8()?);
    Ok((id, Image::Png(bytes32(body)?)))
}

pub fn decode_pixmap<'a>(body: &mut Reader<'a>) -> DecodedImage<'a> {
    Ok((FaceId::decode_wide(body)?, Image::Xpm(Reader::new(bytes32(body)?).until(b"\0"))))
}

pub fn decode_bitmap<'a>(body: &mut Reader<'a>) -> DecodedImage<'a> {
    let (id, colour, _paper) = (FaceId::decode_wide(body)?, body.u8()?, body.u8()?);
    Ok((id, Image::Bitmap { colour, rows: body.take(BITMAP_SIDE * BITMAP_SIDE / 8)? }))
}

/// `anim`: an animation's number and its frames.
pub fn decode_animation(body: &mut Reader) -> Result<(u16, Vec<FaceId>), DecodeError> {
    let id = body.u16()?;
    let _flags = body.u16()?;
    Ok((id, body.until_end(|body| body.u16().map(FaceId))?))
}
