//! The short hash by which the two ends name contents.

use sha2::{Digest, Sha256};

/// The start of a SHA-256.
pub type Hash = [u8; 8];

pub fn hash(content: &[u8]) -> Hash {
    Sha256::digest(content).first_chunk().copied().unwrap_or_default()
}
