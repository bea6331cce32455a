//! ServerEvent, numbered from the start of the game, and kept until the client is known to have it.

use std::collections::VecDeque;

use crate::relay::wire::{Block, ServerEvent};

/// Hours of a busy town.
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Outbox {
    kept: VecDeque<ServerEvent>,
    /// The number of the first that is kept.
    first: u64,
    bytes: usize,
}

impl Outbox {
    pub fn push(&mut self, news: ServerEvent) {
        self.bytes += weight(&news);
        self.kept.push_back(news);
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// The number that the next will get.
    pub fn end(&self) -> u64 {
        self.first + self.kept.len() as u64
    }

    pub fn get(&self, number: u64) -> Option<&ServerEvent> {
        self.kept.get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    /// Forgets all before `number`. Says whether a client that has that many can go on from here.
    pub fn confirm(&mut self, number: u64) -> bool {
        let is_known = (self.first..=self.end()).contains(&number);
        while is_known
            && self.first < number
            && let Some(news) = self.kept.pop_front()
        {
            (self.first, self.bytes) = (self.first + 1, self.bytes - weight(&news));
        }
        is_known
    }
}

fn weight(news: &ServerEvent) -> usize {
    size_of::<ServerEvent>()
        + match news {
            ServerEvent::Packet(bytes)
            | ServerEvent::Info(Block::Whole(bytes))
            | ServerEvent::Atlas(Block::Whole(bytes), _) => bytes.len(),
            ServerEvent::Space(answer) => {
                postcard::to_stdvec(answer).map_or(0, |bytes| bytes.len())
            }
            _ => 0,
        }
}
