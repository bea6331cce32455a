//! The link between a client and a relay, and both of its ends. Nothing here touches a socket or a pipe.

pub mod blocks;
pub mod client;
pub mod codec;
pub mod config;
pub mod greeting;
mod hash;
pub mod host;
pub mod server;
pub mod space;
pub mod sync;
#[cfg(test)]
mod tests;
mod throttle;
pub mod transcript;
pub mod via;
pub mod wire;

pub use codec::Screen;
