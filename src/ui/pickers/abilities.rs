//! Spells and skills.

use itertools::Itertools;
use ratatui::text::Line;

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::protocol::{Spell, SpellArgument, Stat, Tag};
use crate::text::Text;
use crate::ui::outcome::Outcome;
use crate::ui::widgets::gauge::Gauge;
use crate::ui::widgets::prose;
use crate::world::World;

/// Spells that take an argument. Server 1.75 does not mark them.
const TAKE_AN_ARGUMENT: [&str; 6] =
    ["marking rune", "create food", "create missile", "magic rune", "glyph", "dimension door"];

pub struct Spells {
    /// The choice is written on the marked scroll, not cast.
    pub inscribing: bool,
}

/// Whether the character is denied, repelled by or attuned to the spell's paths.
fn affinity(spell: &Spell, world: &World) -> &'static str {
    let affinities =
        [(Stat::DENIED, "denied"), (Stat::REPELLED, "repelled"), (Stat::ATTUNED, "attuned")];
    let applies = |&(paths, _): &(Stat, _)| world.stats.get(paths) & i64::from(spell.paths) != 0;
    affinities.into_iter().find(applies).map_or("", |(_, word)| word)
}

impl Source for Spells {
    fn title(&self, _: &World) -> String {
        if self.inscribing { "Write which spell on the scroll?" } else { "Spells" }.into()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let spells = world.spells.values().sorted_by_key(|it| (it.skill, it.level, &it.name));
        let skill = |spell: &Spell| world.rules.skills.get(&spell.skill.into());
        lettered(spells.map(|spell| Row {
            id: spell.tag.0,
            group: skill(spell).map(Text::to_string).unwrap_or_default(),
            text: spell.name.to_string(),
            detail: format!("(level {}) {}", spell.level, affinity(spell, world)),
            figure: spell.cost(),
            ..Row::default()
        }))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        match self.inscribing {
            true => vec![(Verb::Inscribe, "")],
            false => vec![(Verb::Ready, "Ready it, to fire"), (Verb::Use, "Cast it at once")],
        }
    }

    fn act(&mut self, verb: Verb, ids: &[u32], _: u32, world: &World) -> Outcome {
        let action = ids.first().and_then(|&id| match verb {
            Verb::Inscribe => Some(Action::Inscribe(Tag(id))),
            _ => self.command(verb, id, world).map(|line| Action::parse_or_edit(&line)),
        });
        action.map_or(Outcome::Stay, |action| Outcome::Perform(vec![action]))
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        let spell = world.spells.get(&Tag(id))?;
        let takes_argument = spell.argument != SpellArgument::None
            || TAKE_AN_ARGUMENT.contains(&spell.name.as_str());
        let command = if verb == Verb::Use { "invoke" } else { "cast" };
        Some(format!("{command} {}{}", spell.name, if takes_argument { " " } else { "" }))
    }

    fn describe(&self, id: u32, world: &World) -> Vec<Line<'static>> {
        let Some(spell) = world.spells.get(&Tag(id)) else { return Vec::new() };
        let paths = format!("{} {}", world.rules.path_names(spell.paths), affinity(spell, world));
        let facts = [
            Some(format!("Level {}", spell.level)),
            Some(spell.cost()),
            (spell.damage > 0).then(|| format!("damage {}", spell.damage)),
            Some(paths.trim().into()),
            (!spell.requirements.is_empty()).then(|| format!("needs {}", spell.requirements)),
        ];
        let facts = facts.into_iter().flatten().filter(|fact| !fact.is_empty()).join(", ");
        [vec![facts.into(), Line::default()], prose::paragraphs(&spell.description)].concat()
    }
}

pub struct Skills;

impl Source for Skills {
    fn title(&self, _: &World) -> String {
        "Skills".into()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        lettered(world.known_skills().into_iter().map(|(id, name, progress)| Row {
            id: id.into(),
            text: name.to_string(),
            detail: format!("(level {})", progress.level),
            figure: Gauge::experience(progress.exp, progress.level.into(), &world.rules).text,
            ..Row::default()
        }))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Use, "Use it at once"), (Verb::Ready, "Ready it, to fire")]
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        let command = if verb == Verb::Use { "use_skill" } else { "ready_skill" };
        Some(format!("{command} {}", world.rules.skills.get(&id)?))
    }
}
