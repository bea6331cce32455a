//! How an item compares with what is worn in its place.

use itertools::Itertools;

use crate::protocol::{Item, ItemFlags};
use crate::world::World;
use crate::world::item_facts::ItemFacts;

/// The server's "weapon speed" is the time between blows.
const BETTER_WHEN_LOWER: [&str; 3] = ["weapon speed", "Spell regen penalty", "item_power"];

/// A limit, so an item that lacks it does not have 0.
const MAX_SPEED: &str = "Max speed";

/// Each difference reads like `dam +3`, and a trait that is gained or lost like `+glowing`.
#[derive(Debug)]
pub struct Comparison<'w> {
    pub worn: &'w Item,
    pub better: Vec<String>,
    pub worse: Vec<String>,
    pub other: Vec<String>,
    /// The server gives damage and armour class early, so the first difference says the most.
    is_first_better: bool,
}

/// The same number for all that is worn on the same part of the body.
fn place(item: &Item) -> Option<u16> {
    match item.kind {
        100..150 => Some(10),
        150..=158 | 160..165 => Some(15),
        250..400 => Some(item.kind / 10),
        _ => None,
    }
}

/// There can be two rings.
pub fn worn_in_place_of<'w>(item: &Item, world: &'w World) -> impl Iterator<Item = &'w Item> {
    let is_worn = |it: &Item| it.flags.any_of(ItemFlags::APPLIED);
    let wanted = place(item).filter(|_| !is_worn(item));
    world.inventory().filter(move |it| is_worn(it) && wanted.is_some() && place(it) == wanted)
}

/// Empty if nothing is worn there, or if the numbers of either are not known.
pub fn compare<'w>(item: &Item, world: &'w World) -> Vec<Comparison<'w>> {
    let known = |it: &Item| {
        let is_identified = !it.flags.any_of(ItemFlags::UNIDENTIFIED);
        let is_read = |facts: &ItemFacts| facts.text.is_empty() || !facts.traits.is_empty();
        world.facts(it).filter(|facts| !facts.numbers.is_empty() || is_identified && is_read(facts))
    };
    let Some(new) = known(item) else { return Vec::new() };
    let comparisons = worn_in_place_of(item, world).filter_map(|worn| {
        let old = known(worn)?;
        let (mut better, mut worse, mut is_first_better) = (Vec::new(), Vec::new(), false);
        for name in new.numbers.iter().chain(&old.numbers).map(|(name, _)| name).unique() {
            let gain = match (new.number(name), old.number(name)) {
                (None, _) | (_, None) if name == MAX_SPEED => continue,
                (new, old) => ((new.unwrap_or(0.0) - old.unwrap_or(0.0)) * 100.0).round() / 100.0,
            };
            let is_better = (gain > 0.0) != BETTER_WHEN_LOWER.contains(&name.as_str());
            let side = if is_better { &mut better } else { &mut worse };
            side.extend((gain != 0.0).then(|| format!("{name} {gain:+}")));
            is_first_better |= worse.is_empty() && !better.is_empty();
        }
        let only_in = |sign: char, one: &ItemFacts, other: &ItemFacts| {
            let traits = one.traits.iter().filter(|it| !other.traits.contains(it));
            traits.map(|it| format!("{sign}{it}")).collect_vec()
        };
        let other = [only_in('+', new, old), only_in('-', old, new)].concat();
        Some(Comparison { worn, better, worse, other, is_first_better })
    });
    comparisons.collect()
}

impl Comparison<'_> {
    /// Such as `better dam +3; worse weapon speed +1`. A narrow row shows only its start.
    pub fn summary(&self) -> String {
        let mut sides = [("worse ", &self.worse), ("better ", &self.better), ("", &self.other)];
        sides.swap(0, self.is_first_better.into());
        let sides = sides.into_iter().filter(|(_, changes)| !changes.is_empty());
        let text = sides.map(|(word, changes)| format!("{word}{}", changes.join(", "))).join("; ");
        if text.is_empty() { "the same".into() } else { text }
    }
}
