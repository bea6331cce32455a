//! The terminal's language: modes, keys and frames. Nothing here knows the game, or does I/O.

mod colour;
mod encoder;
pub mod environment;
mod input;
pub mod modes;
mod pacer;
mod sequence;

pub use colour::ColourDepth;
pub use encoder::{Abilities, Advice, Encoder, Lenience, Shift};
pub use input::{DEFAULT_ESCAPE_TIMEOUT, Event, Input, Report};
pub use pacer::{Link, Pacer};
