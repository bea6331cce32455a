//! The character's numbers. The server sends only changes, so one never sent is 0.

use std::collections::BTreeMap;

use crate::protocol::{SkillProgress, Stat, StatChange};
use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stats {
    numbers: BTreeMap<Stat, i64>,
    /// By the ids in [`Rules::skills`](super::rules::Rules::skills).
    pub skills: BTreeMap<u8, SkillProgress>,
    /// What firing would use, such as `spell (icestorm)`.
    pub range: Text,
    /// The character's title, such as `Vera the human`.
    pub title: Text,
    /// `range` and `title` as the server sent them, with their labels.
    pub labelled_range: Text,
    pub labelled_title: Text,
    /// Empty if there is none, or the server does not say.
    pub god: Text,
}

impl Stats {
    pub fn get(&self, stat: Stat) -> i64 {
        self.numbers.get(&stat).copied().unwrap_or(0)
    }

    pub fn is_known(&self, stat: Stat) -> bool {
        self.numbers.contains_key(&stat)
    }

    /// The resistances that are not 0, in percent.
    pub fn resistances(&self) -> impl Iterator<Item = (&'static str, i64)> {
        let all = Stat::resistances().map(|(stat, name)| (name, self.get(stat)));
        all.filter(|&(_, value)| value != 0)
    }

    /// The character's conditions, the worst first. Only newer servers send them.
    pub fn conditions(&self) -> impl Iterator<Item = &'static str> {
        let names = [
            (0x100, "paralysed"),
            (0x1, "confused"),
            (0x2, "poisoned"),
            (0x4, "blind"),
            (0x10, "diseased"),
            (0x40, "hostile"),
            (0x80, "stealthy"),
            (0x8, "x-ray vision"),
            (0x200, "dungeon master"),
        ];
        let flags = self.get(Stat::CONDITIONS);
        names.into_iter().filter(move |(bit, _)| flags & bit != 0).map(|(_, name)| name)
    }

    /// The changes that lead from nothing to these stats.
    pub fn changes(&self) -> impl Iterator<Item = StatChange> {
        let numbers = self.numbers.iter().map(|(&stat, &value)| StatChange::Number(stat, value));
        let skills = self.skills.iter().map(|(&id, &progress)| StatChange::Skill(id, progress));
        numbers.chain(skills).chain([
            StatChange::Range(self.labelled_range.clone()),
            StatChange::Title(self.labelled_title.clone()),
            StatChange::God(self.god.clone()),
        ])
    }

    pub fn apply(&mut self, change: StatChange) {
        match change {
            StatChange::Number(stat, value) => drop(self.numbers.insert(stat, value)),
            StatChange::Skill(id, progress) => drop(self.skills.insert(id, progress)),
            StatChange::Range(text) => {
                (self.range, self.labelled_range) = (without_label(&text), text)
            }
            StatChange::Title(text) => {
                (self.title, self.labelled_title) = (without_label(&text), text)
            }
            StatChange::God(name) if name.as_str() == "none" => self.god = Text::default(),
            StatChange::God(name) => self.god = name,
        }
    }

    /// Keeps the texts, which the server does not repeat for the next character if they are equal.
    pub fn reset(&mut self) {
        self.numbers.clear();
        self.skills.clear();
    }
}

fn without_label(text: &str) -> Text {
    text.split_once(": ").map_or(text, |(_, value)| value).trim().into()
}
