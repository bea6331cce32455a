//! The character sheet.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use super::style;
use super::widgets::gauge::Gauge;
use super::widgets::item;
use crate::action::Action;
use crate::game::profile::Slots;
use crate::keymap::{Keymap, Mode};
use crate::protocol::Stat;
use crate::world::World;

/// Speeds and the overload are sent as whole numbers, times this.
const FIXED_POINT: f64 = 100_000.0;

fn section(title: &str, text: String) -> Line<'static> {
    Span::styled(format!("{title:<12}"), style::HEADING)
        + Span::raw(if text.is_empty() { "none".into() } else { text })
}

pub fn lines(world: &World, slots: &Slots, keymap: &Keymap) -> Vec<Line<'static>> {
    let (stats, rules) = (&world.stats, &world.rules);
    let list = |entries: &[(&str, Stat)]| {
        entries.iter().map(|&(name, stat)| format!("{name} {}", stats.get(stat))).join("  ")
    };
    let [speed, weapon_speed] =
        [Stat::SPEED, Stat::WEAPON_SPEED].map(|it| stats.get(it) as f64 / FIXED_POINT);
    let mut combat = vec![("Damage", Stat::DAMAGE), ("Wc", Stat::WC), ("Ac", Stat::AC)];
    // Only servers from before resistances send an armour value.
    combat.extend(stats.is_known(Stat::ARMOUR).then_some(("Armour", Stat::ARMOUR)));
    let combat = list(&combat);
    let [carried, limit] =
        [world.player.weight.into(), stats.get(Stat::WEIGHT_LIMIT)].map(item::kilograms);
    let mut resistances = stats.resistances().map(|(name, value)| format!("{name} {value:+}%"));
    let paths =
        [("attuned", Stat::ATTUNED), ("repelled", Stat::REPELLED), ("denied", Stat::DENIED)];
    let paths = paths.into_iter().filter(|&(_, stat)| stats.get(stat) != 0);
    let mut paths =
        paths.map(|(word, it)| format!("{word}: {}", rules.path_names(stats.get(it) as u32)));
    let [level, exp] = [Stat::LEVEL, Stat::EXP].map(|stat| stats.get(stat));

    let mut lines = vec![
        section("Level", format!("{level}, with {exp} experience")),
        section("Body", list(&Stat::ABILITIES[..3])),
        section("Mind", list(&Stat::ABILITIES[3..])),
        section("Combat", format!("{combat}  (low Wc and Ac are good)")),
        section("Speed", format!("{speed:.2}, and {weapon_speed:.2} with a weapon")),
        section("Carrying", format!("{carried} of {limit}")),
        section("Resistances", resistances.join(", ")),
        section("Spell paths", paths.join("; ")),
    ];
    // Only newer servers send these.
    if stats.is_known(Stat::CONDITIONS) {
        lines.push(section("Conditions", stats.conditions().join(", ")));
    }
    if stats.is_known(Stat::CONDITIONS) || !stats.god.is_empty() {
        lines.push(section("God", stats.god.to_string()));
    }

    lines.extend([Line::default(), Span::styled("Skills", style::HEADING).into()]);
    for (_, name, progress) in world.known_skills() {
        let gauge = Gauge::experience(progress.exp, progress.level.into(), rules);
        let mut line = Line::raw(format!("  {name:<24}level {:<4}", progress.level));
        line.extend(gauge.bar(10, style::EXPERIENCE));
        lines.push(line + Span::raw(format!(" {}", gauge.text)));
    }

    lines.extend([Line::default(), Span::styled("Quick slots", style::HEADING).into()]);
    let key = |slot: usize| keymap.key_for(&[Mode::Play], &Action::Slot(slot)).unwrap_or_default();
    let filled = slots.iter().enumerate().filter(|(_, command)| !command.is_empty());
    lines.extend(filled.map(|(slot, command)| Line::raw(format!("  {:<6}{command}", key(slot)))));
    let advice = format!("  To fill one, press its key, such as {}, on a row of any list.", key(0));
    lines.push(Span::styled(advice, style::QUIET).into());
    lines
}
