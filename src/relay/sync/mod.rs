//! Syncs a character's quick slots, Lua store and bindings between machines, through the relay.
//!
//! docs/save-space.md gives the rules and the format.

mod allowed;
pub mod entry;
mod job;
pub mod layout;
pub mod merge;
mod syncer;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use job::{SyncDriver, SyncJob};

/// Values by name. A name's first character gives its kind. Unknown kinds are kept as they are.
pub type Entries = BTreeMap<String, Vec<u8>>;
