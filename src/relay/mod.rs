//! The link between a client and a relay, and both of its ends. Nothing here does I/O.

pub mod blocks;
pub mod codec;
pub mod far;
pub mod greeting;
mod hash;
pub mod message;
pub mod near;
pub mod roam;
pub mod space;
#[cfg(test)]
mod tests;
mod trickle;
pub mod via;

pub use codec::Screen;
