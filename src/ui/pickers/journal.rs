//! Quests and knowledge.

use super::{Row, Source, lettered};
use crate::action::Verb;
use crate::ui::outcome::Outcome;
use crate::ui::widgets::pager::Pager;
use crate::ui::widgets::prose;
use crate::world::World;

pub struct Quests;

impl Source for Quests {
    fn title(&self, _: &World) -> String {
        "Quests".into()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let mut quests: Vec<_> = world.quests.values().collect();
        quests.sort_by_key(|quest| quest.state.finished);
        lettered(quests.into_iter().map(|quest| Row {
            id: quest.state.code,
            group: if quest.state.finished { "Done" } else { "Open" }.into(),
            text: quest.title.to_string(),
            detail: quest.state.step.first().map(|step| format!("- {step}")).unwrap_or_default(),
            ..Row::default()
        }))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Examine, "")]
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, world: &World) -> Outcome {
        let Some(quest) = ids.first().and_then(|id| world.quests.get(id)) else {
            return Outcome::Stay;
        };
        Outcome::Read(Pager::new(&quest.title, prose::paragraphs(&quest.state.step)))
    }
}

pub struct Knowledge;

impl Source for Knowledge {
    fn title(&self, _: &World) -> String {
        "Knowledge".into()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let mut entries: Vec<_> = world.knowledge.values().collect();
        entries.sort_by_key(|entry| (&entry.kind, &entry.title));
        lettered(entries.into_iter().map(|entry| Row {
            id: entry.code,
            group: entry.kind.to_string(),
            text: entry.title.to_string(),
            ..Row::default()
        }))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Examine, "")]
    }

    fn command(&self, _: Verb, id: u32, _: &World) -> Option<String> {
        Some(format!("knowledge show {id}"))
    }
}
