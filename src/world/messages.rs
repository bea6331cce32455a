//! The message log: repeats folded, and the oldest forgotten.

use std::collections::VecDeque;

use crate::protocol::Message;

const MAX_MESSAGES: usize = 2_000;
const MAX_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub message: Message,
    /// How many times in a row the message came.
    pub count: u32,
    /// Rises with each message, repeats included.
    pub serial: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Messages {
    entries: VecDeque<Entry>,
    bytes: usize,
    latest: u64,
    has_forgotten: bool,
}

fn size_in_bytes(message: &Message) -> usize {
    let spans = message.lines.iter().flatten();
    size_of_val(message.lines.as_slice())
        + spans.map(|span| size_of_val(span) + span.text.len()).sum::<usize>()
}

impl Messages {
    pub fn push(&mut self, message: Message) {
        self.latest += 1;
        if let Some(last) = self.entries.back_mut().filter(|last| last.message == message) {
            last.count = last.count.saturating_add(1);
            last.serial = self.latest;
            return;
        }
        self.bytes += size_in_bytes(&message);
        self.entries.push_back(Entry { message, count: 1, serial: self.latest });
        while (self.entries.len() > MAX_MESSAGES || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= size_in_bytes(&oldest.message);
            self.has_forgotten = true;
        }
    }

    pub fn clear(&mut self) {
        *self = Self { latest: self.latest + 1, ..Self::default() };
    }

    /// What to say above the oldest message, once there have been older ones.
    pub fn truncation_notice(&self) -> Option<String> {
        self.has_forgotten.then(|| {
            format!("Only the last {MAX_MESSAGES} messages or {} MB are kept.", MAX_BYTES >> 20)
        })
    }

    /// The serial of the newest message.
    pub fn latest(&self) -> u64 {
        self.latest
    }

    /// What has come since the message with this serial, oldest first.
    pub fn after(&self, serial: u64) -> impl Iterator<Item = &Entry> {
        self.entries.range(self.entries.partition_point(|entry| entry.serial <= serial)..)
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_in_a_row_fold_into_a_count() {
        let mut messages = Messages::default();
        for text in ["Thud.", "Thud.", "Clang.", "Thud."] {
            messages.push(Message::local(0, text));
        }
        assert_eq!(messages.iter().map(|entry| entry.count).collect::<Vec<_>>(), [2, 1, 1]);
    }

    #[test]
    fn huge_messages_push_old_ones_out_sooner() {
        let mut messages = Messages::default();
        for number in 0..100 {
            messages.push(Message::local(0, &format!("{number:060000}")));
        }
        assert_eq!(messages.iter().count(), 34);
        assert!(messages.iter().last().unwrap().message.plain_text().ends_with("99"));
    }
}
