//! The rules of play.

pub mod profile;
pub mod travel;
