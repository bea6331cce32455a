//! Events for the client, numbered from the start of the game and kept until it confirms them.
//!
//! Chat gets its number only when a frame has room for it, and so other events can overtake it.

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
    /// Each with its place among the events that are not chat.
    chat: VecDeque<(u64, ServerEvent)>,
    numbered_chat: u64,
    /// The number after that of the last chat.
    chat_end: u64,
}

impl Outbox {
    pub fn push(&mut self, event: ServerEvent) {
        self.bytes += size_in_bytes(&event);
        self.kept.push_back(event);
    }

    pub fn push_chat(&mut self, event: ServerEvent) {
        self.bytes += size_in_bytes(&event);
        self.chat.push_back((self.end() - self.numbered_chat, event));
    }

    pub fn waiting_chat(&self) -> usize {
        self.chat.len()
    }

    /// Gives the oldest chat this number, unless that would put it ahead of something earlier.
    /// The client must have none of the events from this number on, since they move up.
    pub fn number_chat(&mut self, number: u64) -> bool {
        let earliest = |place: u64| (place + self.numbered_chat).max(self.chat_end).max(self.first);
        let is_due = self.chat.front().is_some_and(|&(place, _)| earliest(place) <= number);
        if is_due && let Some((_, event)) = self.chat.pop_front() {
            self.kept.insert((number - self.first) as usize, event);
            (self.numbered_chat, self.chat_end) = (self.numbered_chat + 1, number + 1);
        }
        is_due
    }

    /// Puts the event behind all chat, since the client reads no further.
    pub fn push_last(&mut self, event: ServerEvent) {
        while self.number_chat(self.end()) {}
        self.push(event);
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
        self.kept.iter().chain(self.chat.iter().map(|(_, event)| event))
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
