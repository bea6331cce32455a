//! Events for the client, numbered from the start of the game and kept until it confirms them.

use std::collections::VecDeque;

use crate::relay::wire::{Block, ServerEvent};

/// Enough for hours of events in a busy town.
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Outbox {
    kept: VecDeque<ServerEvent>,
    /// The number of the first event in `kept`.
    first: u64,
    bytes: usize,
}

impl Outbox {
    pub fn push(&mut self, event: ServerEvent) {
        self.bytes += size_in_bytes(&event);
        self.kept.push_back(event);
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// The number that the next event will get.
    pub fn end(&self) -> u64 {
        self.first + self.kept.len() as u64
    }

    pub fn unconfirmed(&self) -> impl Iterator<Item = &ServerEvent> {
        self.kept.iter()
    }

    pub fn get(&self, number: u64) -> Option<&ServerEvent> {
        self.kept.get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    /// Forgets the events before `number`. Returns whether a client can resume from that number.
    pub fn confirm(&mut self, number: u64) -> bool {
        let is_known = (self.first..=self.end()).contains(&number);
        while is_known
            && self.first < number
            && let Some(event) = self.kept.pop_front()
        {
            (self.first, self.bytes) = (self.first + 1, self.bytes - size_in_bytes(&event));
        }
        is_known
    }
}

fn size_in_bytes(event: &ServerEvent) -> usize {
    let payload = match event {
        ServerEvent::Packet(bytes)
        | ServerEvent::Info(Block::Whole(bytes))
        | ServerEvent::Atlas(Block::Whole(bytes), _) => bytes.len(),
        ServerEvent::Space(answer) => postcard::to_stdvec(answer).map_or(0, |bytes| bytes.len()),
        _ => 0,
    };
    size_of::<ServerEvent>() + payload
}
