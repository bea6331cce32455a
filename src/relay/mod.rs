//! The link between a client and a relay, and both of its ends. Nothing here does I/O.

pub mod blocks;
pub mod client;
pub mod codec;
pub mod daemon;
pub mod greeting;
mod hash;
pub mod server;
pub mod space;
pub mod sync;
#[cfg(test)]
mod tests;
mod throttle;
pub mod via;
pub mod wire;

pub use codec::Screen;
