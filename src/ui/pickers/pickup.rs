//! Automatic pickup, as a checklist over the bits that the `pickup` command takes.

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::ui::outcome::Outcome;
use crate::world::World;

/// Selects pickup by kind. Without this bit, the value is one of eight old modes.
const BY_KIND: u32 = 1 << 31;
/// These bits hold the least value per kilogram to pick up, in units of fifty silver; 0 is off.
const RATIO: u32 = 0xf;
const RATIO_ROW: u32 = 0;

/// A group, a bit's number, and its label.
const CHOICES: [(&str, u32, &str); 26] = [
    ("Rules", 29, "pick up nothing for now"),
    ("Rules", 30, "stop before picking up"),
    ("Rules", 24, "leave what is known to be cursed"),
    ("Goods", 6, "money and gems"),
    ("Goods", 25, "jewellery"),
    ("Goods", 4, "food"),
    ("Goods", 5, "drink"),
    ("Goods", 26, "flesh"),
    ("Goods", 15, "keys"),
    ("Goods", 27, "containers"),
    ("Magic", 18, "anything known to be magical"),
    ("Magic", 19, "potions"),
    ("Magic", 23, "wands, rods and horns"),
    ("Magic", 20, "spellbooks"),
    ("Magic", 21, "skill scrolls"),
    ("Magic", 22, "scrolls and books"),
    ("Weapons", 17, "melee weapons"),
    ("Weapons", 16, "thrown weapons"),
    ("Weapons", 7, "bows"),
    ("Weapons", 8, "arrows"),
    ("Armour", 11, "body armour"),
    ("Armour", 9, "helmets"),
    ("Armour", 10, "shields"),
    ("Armour", 12, "boots"),
    ("Armour", 13, "gloves"),
    ("Armour", 14, "cloaks"),
];

pub struct Pickup;

fn bits(world: &World) -> u32 {
    if world.pickup & BY_KIND == 0 { 0 } else { world.pickup }
}

fn set(bits: u32) -> Outcome {
    Outcome::PerformAndStay(Action::SetPickup(bits | BY_KIND))
}

impl Source for Pickup {
    fn title(&self, world: &World) -> String {
        match world.pickup {
            mode @ 1..BY_KIND => format!("Pick up automatically ─ a tick ends the old mode {mode}"),
            _ => "Pick up automatically".into(),
        }
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let row = |id: u32, group: &str, on: bool, label: &str| Row {
            id,
            group: group.into(),
            text: format!("[{}] {label}", if on { 'x' } else { ' ' }),
            ..Row::default()
        };
        let (bits, ratio) = (bits(world), bits(world) & RATIO);
        let by_value = format!("anything worth {} silver a kilogram or more", ratio.max(1) * 50);
        let choices = CHOICES.map(|(group, bit, text)| row(bit, group, bits >> bit & 1 == 1, text));
        lettered([row(RATIO_ROW, "Rules", ratio > 0, &by_value)].into_iter().chain(choices))
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, world: &World) -> Outcome {
        let bits = bits(world);
        match ids {
            [RATIO_ROW] if bits & RATIO > 0 => set(bits & !RATIO),
            [bit] => set(bits ^ 1 << bit),
            _ => Outcome::Stay,
        }
    }

    fn handle(&mut self, action: &Action, world: &World) -> Outcome {
        let bits = bits(world);
        match action {
            Action::Increase if bits & RATIO < RATIO => set(bits + 1),
            Action::Decrease if bits & RATIO > 0 => set(bits - 1),
            _ => Outcome::Stay,
        }
    }

    fn hints(&self) -> Vec<(Action, &'static str)> {
        vec![(Action::Increase, "raise the worth")]
    }
}
