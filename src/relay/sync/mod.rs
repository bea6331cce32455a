//! What follows a character from one machine to the next, and how two copies of it are merged.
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

/// Values by name. The first character of a name tells its kind, which may be one that we do not know.
pub type Entries = BTreeMap<String, Vec<u8>>;
