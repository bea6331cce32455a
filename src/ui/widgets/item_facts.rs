//! How the facts and the price of an item are worded.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use crate::game::appraisal::would_try_skill;
use crate::game::comparison::compare;
use crate::protocol::{Item, ItemFlags};
use crate::ui::style;
use crate::world::item_facts::ItemFacts;
use crate::world::{World, money};

pub fn numbers(facts: &ItemFacts) -> String {
    facts.numbers.iter().map(|(name, value)| format!("{name} {value}")).join(", ")
}

/// A shop's price, or the character's guess behind a `~`.
pub fn value(item: &Item, world: &World) -> Option<String> {
    let is_exact = world.price(item).or(money::coin(&item.name.singular)).is_some();
    Some(format!("{}{}", if is_exact { "" } else { "~" }, money::format(world.value(item)?)))
}

/// The money that is carried, and what is owed.
pub fn purse(world: &World) -> String {
    let carried = format!("money {}", money::format(money::carried(world)));
    match money::owed(world) {
        (0, false) => carried,
        (0, true) => format!("{carried}, unpaid ?"),
        (owed, is_more) => {
            format!(
                "{carried}, unpaid {}{}",
                money::format(owed),
                if is_more { " + ?" } else { "" }
            )
        }
    }
}

/// What matters most comes first, since a small window has room for little.
pub fn lines(item: &Item, world: &World) -> Vec<Line<'static>> {
    let Some(facts) = world.facts(item) else {
        let advice = "Examine it to learn more. That tries your skill at identifying it.";
        let advice = would_try_skill(item, world).then(|| Line::styled(advice, style::QUIET));
        return Vec::from_iter(advice);
    };
    let spell = facts.spell.iter().map(|spell| format!("spell: {spell}"));
    let parts = spell.chain([numbers(facts)]).chain(facts.traits.iter().cloned());
    let properties = parts.filter(|part| !part.is_empty()).join(", ");
    let properties = (!properties.is_empty()).then(|| Line::raw(properties + "."));
    let comparisons = compare(item, world).into_iter().map(|it| {
        let heading = Span::styled(format!("Against your {}: ", it.worn.name.singular), style::KEY);
        heading + Span::raw(it.summary() + ".")
    });
    let worth = match (world.price(item), value(item, world)) {
        (Some(_), Some(sum)) if item.flags.any_of(ItemFlags::UNPAID) => format!("It costs {sum}."),
        (Some(_), Some(sum)) => format!("The shop offers {sum}."),
        (_, sum) => sum.map(|sum| format!("Worth {sum}.")).unwrap_or_default(),
    };
    let worth = (!worth.is_empty()).then(|| Line::raw(worth));
    let text = facts.text.iter().map(|line| Line::raw(line.to_string()));
    properties.into_iter().chain(comparisons).chain(worth).chain(text).collect()
}
