//! The static data of one server that a client has, so that a relay need only name it.

use super::wire::{Block, Hash, hash};

const MAX_BLOCKS: usize = 256;
pub const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Blocks {
    cached: Vec<Vec<u8>>,
    /// Those that this game has used, which are the ones to keep. `None` once they are saved.
    used: Option<Vec<Vec<u8>>>,
}

impl Blocks {
    /// Blocks go by the hash of their content, so a damaged file costs only a download.
    pub fn parse(file: &[u8]) -> Self {
        let cached: Vec<&[u8]> = postcard::from_bytes(file).unwrap_or_default();
        Self {
            cached: cached.into_iter().take(MAX_BLOCKS).map(Vec::from).collect(),
            used: Some(Vec::new()),
        }
    }

    pub fn hashes(&self) -> Vec<Hash> {
        self.cached.iter().map(|block| hash(block)).collect()
    }

    /// `None` for a block that was never offered.
    pub fn resolve(&mut self, block: Block) -> Option<Vec<u8>> {
        let content = match block {
            Block::Whole(content) => content,
            Block::Cached(place) => self.cached.get(usize::from(place))?.clone(),
        };
        if let Some(used) = &mut self.used
            && used.len() < MAX_BLOCKS
            && used.iter().map(Vec::len).sum::<usize>() + content.len() <= MAX_BYTES
        {
            used.push(content.clone());
        }
        Some(content)
    }

    /// For when loading is done. Gives the new file once, if it differs from the old.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        postcard::to_stdvec(&self.used.take().filter(|used| *used != self.cached)?).ok()
    }
}
