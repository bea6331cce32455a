//! How the client reaches its relay, and where it caches what the relay has sent.

use std::path::PathBuf;
use std::time::Instant;

use super::blocks::Blocks;
use super::client::{Options, RelayClient};
use super::greeting::GameId;
use super::hash::hash;
use super::via::Via;
use super::wire::ClientRequest;
use crate::protocol::{Address, Packing};

pub struct RelayConfig {
    pub via: Via,
    pub options: Options,
    pub packing: Packing,
    /// The folder with one file of [`Blocks`] for each server.
    pub cache: PathBuf,
}

impl RelayConfig {
    /// The name is a hash, so that no address can lead out of the folder.
    pub fn block_file(&self, server: &Address) -> PathBuf {
        self.cache.join(hex::encode(hash(format!("{} {server}", self.via).as_bytes())))
    }

    pub fn new_game(&self, server: &Address, now: Instant) -> RelayClient {
        let blocks = Blocks::parse(&std::fs::read(self.block_file(server)).unwrap_or_default());
        let mut link =
            RelayClient::new(GameId(fastrand::u64(..)), server, self.options.clone(), blocks, now);
        if self.packing == Packing::Stack {
            link.send(ClientRequest::StackPacking(true), now);
        }
        link
    }
}
