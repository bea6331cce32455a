//! A place on any remembered map.

use crate::protocol::Area;

/// Counts the visits to maps in one run. Each visit has coordinates of its own.
pub type VisitId = u32;

/// Identifies a piece: tiles whose places are known relative to each other. It may be a part of one
/// map, or many maps that adjoin. A negative one lasts for the run only.
pub type PieceId = i64;

/// What a [`Spot`]'s coordinates count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Visit(VisitId),
    Piece(PieceId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub origin: Origin,
    pub area: Area,
}
