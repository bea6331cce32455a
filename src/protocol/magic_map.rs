//! `magicmap`: the rough picture that the magic mapping spell gives.

use super::{DecodeError, Reader};
use crate::protocol::geometry::{Extent, Point};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MagicMap {
    pub size: Extent,
    /// Where the player stood.
    pub player: Point,
    squares: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    /// One of the message colours.
    pub colour: u8,
    pub is_wall: bool,
}

impl MagicMap {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let size = Extent::new(body.decimal()?, body.decimal()?);
        let player = Point::new(body.decimal()?, body.decimal()?);
        Ok(Self { size, player, squares: body.take(size.area())?.to_vec() })
    }

    /// `None` where nothing was revealed, which the server does not tell from a black floor.
    pub fn square(&self, place: Point) -> Option<Square> {
        let byte = *self.squares.get(self.size.index(place)?)?;
        (byte != 0).then_some(Square { colour: byte & 0x0f, is_wall: byte & 0x40 != 0 })
    }
}
