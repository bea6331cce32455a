//! Follows a skill that the server repeats by itself, as those of 2026 do with praying, meditating and harvesting.
//!
//! Any command, look or examination ends the repeat, even one of the client's own. The skill's own
//! command starts it again, but does nothing else: sent without pause, it would never be carried out.

use super::{Client, Command, Latch};
use crate::protocol::{Message, Topic, split_command};

impl Client {
    /// Whether a hidden query could end a repeat, which the server may have yet to announce.
    pub fn may_be_repeating(&self) -> bool {
        self.repeated_skill.is_some() || self.queue.unanswered().any(|it| skill_of(it).is_some())
    }

    pub fn stop_repeating(&mut self) {
        if self.may_be_repeating() {
            let _queue_is_full = self.queue.push(None, Command::Stop(Latch::Fire));
        }
    }

    /// Whether the server is doing by itself what all the unanswered commands ask for.
    pub(super) fn is_repeating_commands(&self) -> bool {
        let Some(skill) = &self.repeated_skill else { return false };
        let is_repeated = |command| skill_of(command).is_some_and(|it| skill.starts_with(&it));
        self.queue.forwards.is_none() && self.queue.unanswered().all(is_repeated)
    }

    /// For a relay, which passes messages on unread.
    pub fn follow_repeat_in(&mut self, packet: &[u8]) {
        if let (b"drawextinfo", mut body) = split_command(packet)
            && let Ok(message) = Message::decode(&mut body)
        {
            self.follow_repeat(&message);
        }
    }

    /// The server does not translate these sentences.
    pub(super) fn follow_repeat(&mut self, message: &Message) {
        if message.topic != Topic::INFO {
            return;
        }
        let text = message.plain_text();
        if let Some(skill) = text.strip_prefix("You start ") {
            self.repeated_skill = Some(skill.into());
        } else if text.starts_with("You stop ") {
            self.repeated_skill = None;
        }
    }
}

/// The name of the skill that a command uses, or its start.
fn skill_of(command: &Command) -> Option<String> {
    let Command::Text(text, _) = command else { return None };
    Some(text.to_lowercase().strip_prefix("use_skill ")?.trim().into())
}
