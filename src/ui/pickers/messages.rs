//! Earlier messages, newest first, for the reader mode.

use super::{Row, Source};
use crate::action::Verb;
use crate::protocol::Topic;
use crate::ui::outcome::Outcome;
use crate::world::World;

pub struct Messages(Vec<String>);

impl Messages {
    pub fn new(world: &World) -> Self {
        let messages = world.messages.iter().rev().map(|entry| &entry.message);
        let messages = messages.filter(|message| message.topic != Topic::DESCRIPTION);
        Self(messages.map(|message| message.plain_text().replace('\n', " ")).collect())
    }
}

impl Source for Messages {
    fn title(&self, _: &World) -> String {
        "Messages, newest first".into()
    }

    fn rows(&self, _: &World) -> Vec<Row> {
        (0..)
            .zip(&self.0)
            .map(|(id, text)| Row { id, text: text.clone(), ..Row::default() })
            .collect()
    }

    fn act(&mut self, _: Verb, _: &[u32], _: u32, _: &World) -> Outcome {
        Outcome::Close
    }
}
