//! Spells and skills.

use ratatui::text::Line;

use super::{Row, Source, lettered, run_command};
use crate::action::{Action, Verb};
use crate::protocol::{Spell, SpellArgument, Stat, Tag};
use crate::text::Text;
use crate::ui::outcome::Outcome;
use crate::ui::widgets::gauge::Gauge;
use crate::ui::widgets::prose;
use crate::world::World;

pub struct Spells {
    /// The choice is written on the marked scroll, not cast.
    pub inscribing: bool,
}

fn cost(spell: &Spell) -> String {
    let costs =
        [(spell.mana, "mana"), (spell.grace, "grace")].into_iter().filter(|&(cost, _)| cost > 0);
    costs.map(|(cost, pool)| format!("{cost} {pool}")).collect::<Vec<_>>().join(", ")
}

/// How the character stands with the spell's paths.
fn affinity(spell: &Spell, world: &World) -> &'static str {
    let affinities =
        [(Stat::DENIED, "denied"), (Stat::REPELLED, "repelled"), (Stat::ATTUNED, "attuned")];
    let found = affinities
        .into_iter()
        .find(|&(paths, _)| world.stats.get(paths) & i64::from(spell.paths) != 0);
    found.map_or("", |(_, word)| word)
}

impl Source for Spells {
    fn title(&self, _: &World) -> String {
        if self.inscribing { "Write which spell on the scroll?" } else { "Spells" }.into()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let mut spells: Vec<&Spell> = world.spells.values().collect();
        spells.sort_by_key(|spell| (spell.skill, spell.level, &spell.name));
        lettered(
            spells.into_iter().map(|spell| Row {
                id: spell.tag.0,
                group: world
                    .rules
                    .skills
                    .get(&spell.skill.into())
                    .map(Text::to_string)
                    .unwrap_or_default(),
                text: spell.name.to_string(),
                detail: format!("(level {}) {}", spell.level, affinity(spell, world)),
                figure: cost(spell),
                ..Row::default()
            }),
        )
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        match self.inscribing {
            true => vec![(Verb::Inscribe, "")],
            false => vec![(Verb::Ready, "Ready it, to fire"), (Verb::Use, "Cast it at once")],
        }
    }

    fn act(&mut self, verb: Verb, ids: &[u32], _: u32, world: &World) -> Outcome {
        match (verb, ids) {
            (Verb::Inscribe, &[id]) => Outcome::Perform(vec![Action::Inscribe(Tag(id))]),
            _ => run_command(self, verb, ids, world),
        }
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        let spell = world.spells.get(&Tag(id))?;
        // 1.75 never says which spells take an argument.
        let known_to = [
            "marking rune",
            "create food",
            "create missile",
            "magic rune",
            "glyph",
            "dimension door",
        ];
        let takes_argument =
            spell.argument != SpellArgument::None || known_to.contains(&spell.name.as_str());
        let command = if verb == Verb::Use { "invoke" } else { "cast" };
        Some(format!("{command} {}{}", spell.name, if takes_argument { " " } else { "" }))
    }

    fn describe(&self, id: u32, world: &World) -> Vec<Line<'static>> {
        let Some(spell) = world.spells.get(&Tag(id)) else { return Vec::new() };
        let facts = [
            format!("Level {}", spell.level),
            cost(spell),
            if spell.damage > 0 { format!("damage {}", spell.damage) } else { String::new() },
            format!("{} {}", world.rules.path_names(spell.paths), affinity(spell, world))
                .trim()
                .into(),
            if spell.requirements.is_empty() {
                String::new()
            } else {
                format!("needs {}", spell.requirements)
            },
        ];
        let facts: Vec<String> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
        [vec![facts.join(", ").into(), Line::default()], prose::paragraphs(&spell.description)]
            .concat()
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

    fn act(&mut self, verb: Verb, ids: &[u32], _: u32, world: &World) -> Outcome {
        run_command(self, verb, ids, world)
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        let command = if verb == Verb::Use { "use_skill" } else { "ready_skill" };
        Some(format!("{command} {}", world.rules.skills.get(&id)?))
    }
}
