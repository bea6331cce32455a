//! The client's cache of one server's static data. The relay sends only the index of a cached block.

use super::wire::{Block, Hash, hash};

const MAX_BLOCKS: usize = 256;
pub const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Blocks {
    cached: Vec<Vec<u8>>,
    /// The blocks that this game has used, which make up the next cache. `None` once saved.
    used: Option<Vec<Vec<u8>>>,
}

impl Blocks {
    /// Blocks are identified by the hash of their content, so a damaged file costs only a download.
    pub fn parse(file: &[u8]) -> Self {
        let cached: Vec<&[u8]> = postcard::from_bytes(file).unwrap_or_default();
        let cached = cached.into_iter().take(MAX_BLOCKS).map(Vec::from).collect();
        Self { cached, used: Some(Vec::new()) }
    }

    pub fn hashes(&self) -> Vec<Hash> {
        self.cached.iter().map(|block| hash(block)).collect()
    }

    /// Gives the block's content, or `None` if the relay names an index that is not in the cache.
    pub fn resolve(&mut self, block: Block) -> Option<Vec<u8>> {
        let content = match block {
            Block::Whole(content) => content,
            Block::Cached(index) => self.cached.get(usize::from(index))?.clone(),
        };
        if let Some(used) = &mut self.used
            && used.len() < MAX_BLOCKS
            && used.iter().map(Vec::len).sum::<usize>() + content.len() <= MAX_BYTES
        {
            used.push(content.clone());
        }
        Some(content)
    }

    /// Call when loading is done. Gives the new cache file once, if it differs from the old one.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        postcard::to_stdvec(&self.used.take().filter(|used| *used != self.cached)?).ok()
    }
}
