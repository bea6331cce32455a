//! Tells which packets are chat, which nothing else depends on, and which may therefore be overtaken.

use super::game::Game;
use crate::protocol::{Channel, Message, split_command};

#[derive(Default)]
pub struct Chat {
    /// Whether the character has spoken since the last acknowledgement.
    is_answer: bool,
}

impl Chat {
    /// What the character says, and the replies to it, are a command's output and must precede its `comc`.
    pub fn can_wait(&mut self, packet: &[u8], game: &Game) -> bool {
        let message = match split_command(packet) {
            (b"drawextinfo", mut body) => Message::decode(&mut body).ok(),
            (b"drawinfo", mut body) => {
                Message::decode_plain(&mut body, game.client.dialect().encoding()).ok()
            }
            (command, _) => {
                self.is_answer &= command != b"comc";
                None
            }
        };
        let Some(chat) = message.filter(|it| it.topic.channel() == Channel::Chat) else {
            return false;
        };
        let text = chat.plain_text();
        let speaker = text.split(": ").next().unwrap_or_default();
        let is_own = |word| word == "You" || game.character.as_deref() == Some(word);
        self.is_answer |= !game.client.queue.is_empty() && speaker.split(' ').any(is_own);
        !self.is_answer
    }
}
