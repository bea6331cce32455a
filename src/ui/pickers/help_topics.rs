//! The topics that a page of the server's help refers to.

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::text::Text;
use crate::ui::outcome::Outcome;
use crate::world::World;

pub struct HelpTopics(pub Vec<Text>);

impl Source for HelpTopics {
    fn title(&self, _: &World) -> String {
        "Help on what?".into()
    }

    fn rows(&self, _: &World) -> Vec<Row> {
        let row = |(id, topic): (u32, &Text)| Row { id, text: topic.to_string(), ..Row::default() };
        lettered((0..).zip(&self.0).map(row))
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, _: &World) -> Outcome {
        let topic = ids.first().and_then(|&id| self.0.get(id as usize));
        let ask = |topic| Outcome::Perform(vec![Action::Send(format!("help {topic}").into())]);
        topic.map_or(Outcome::Stay, ask)
    }
}
