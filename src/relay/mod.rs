//! The link between a client and a relay, and both of its ends. Nothing here does I/O.

pub mod codec;
pub mod message;
pub mod roam;
pub mod space;
