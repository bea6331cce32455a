//! Dialogue: the replies that a non-player character offers, which the digit keys choose among.

use crate::protocol::Message;

const MAX_REPLIES: usize = 9;

/// The serial of each message that offers a reply, and the word to say.
#[derive(Default)]
pub struct Replies(Vec<(u64, String)>);

/// The server offers a reply as ` - word: sentence`. Players' chat has other topics.
fn offered_word(message: &Message) -> Option<String> {
    let text = message.plain_text();
    let (word, _sentence) = text.strip_prefix(" - ")?.split_once(": ")?;
    let is_dialogue = message.topic.is_speech();
    (is_dialogue && message.lines.len() == 1).then(|| word.into())
}

impl Replies {
    pub(super) fn handle_message(&mut self, message: &Message, serial: u64) {
        let Some(word) = offered_word(message) else { return };
        // A list that does not follow straight on is another speaker's, and starts again at 1.
        if self.0.last().is_some_and(|&(last, _)| last + 1 != serial) {
            self.clear();
        }
        self.0.extend((self.0.len() < MAX_REPLIES).then_some((serial, word)));
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn word(&self, number: u8) -> Option<&str> {
        Some(&self.0.get(usize::from(number).checked_sub(1)?)?.1)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn prompt(&self) -> Option<String> {
        match self.count() {
            0 => None,
            1 => Some("Press 1 to answer.".into()),
            last => Some(format!("Press 1 to {last} to answer.")),
        }
    }

    /// The digit that chooses the reply in the message with this serial.
    pub fn number(&self, serial: u64) -> Option<usize> {
        Some(self.0.iter().position(|&(offer, _)| offer == serial)? + 1)
    }
}
