//! Tells the player when the server has gone past a limit. docs/limits.md lists them.

use super::Client;
use crate::protocol::{DecodeError, Message};
use crate::world::MAX_LIST_LEN;
use crate::world::items::MAX_ITEMS;

impl Client {
    /// Call after each packet.
    pub(super) fn check_limits(&mut self) {
        let world = &self.world;
        if world.items.len() > MAX_ITEMS {
            return self.fail(format!("the server sent more than {MAX_ITEMS} items."));
        }
        let lists = [
            ("spells", world.spells.len()),
            ("quests", world.quests.len()),
            ("pieces of knowledge", world.knowledge.len()),
        ];
        for (what, _) in lists.into_iter().filter(|&(_, length)| length >= MAX_LIST_LEN) {
            self.tell_once(what, || {
                format!("The server has sent {MAX_LIST_LEN} {what}. Any more are left out.")
            });
        }
        if self.loader.saw_oversized_picture {
            self.tell_once("picture", || {
                "The server has sent a picture that is too large. Its face is guessed by name."
                    .into()
            });
        }
    }

    pub(super) fn handle_skipped_packet(&mut self, error: &DecodeError) {
        if let DecodeError::PastLimit(what, _) = error {
            self.tell_once(what, || format!("A packet of the server's is left out: {error}."));
        }
    }

    /// Prints a limit's warning, once in each connection.
    fn tell_once(&mut self, limit: &'static str, text: impl FnOnce() -> String) {
        if !self.told_limits.contains(&limit) {
            self.told_limits.push(limit);
            self.print(Message::RED, &text());
        }
    }
}
