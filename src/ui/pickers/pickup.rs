//! Automatic pickup, as a checklist over the bits that the `pickup` command takes.

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::ui::outcome::Outcome;
use crate::world::World;

/// Without it, the value is one of eight old modes.
const BY_KIND: u32 = 1 << 31;
/// The low bits are a least value for the weight, in fives; 0 is off.
const RATIO: u32 = 0xf;
const RATIO_ROW: u32 = 0;

const CHOICES: [(&str, &[(u32, &str)]); 5] = [
    (
        "Rules",
        &[
            (29, "pick up nothing for now"),
            (30, "stop before picking up"),
            (24, "leave what is known to be cursed"),
        ],
    ),
    (
        "Goods",
        &[
            (6, "money and gems"),
            (25, "jewellery"),
            (4, "food"),
            (5, "drink"),
            (26, "flesh"),
            (15, "keys"),
            (27, "containers"),
        ],
    ),
    (
        "Magic",
        &[
            (18, "anything known to be magical"),
            (19, "potions"),
            (23, "wands, rods and horns"),
            (20, "spellbooks"),
            (21, "skill scrolls"),
            (22, "scrolls and books"),
        ],
    ),
    ("Weapons", &[(17, "melee weapons"), (16, "thrown weapons"), (7, "bows"), (8, "arrows")]),
    (
        "Armour",
        &[
            (11, "body armour"),
            (9, "helmets"),
            (10, "shields"),
            (12, "boots"),
            (13, "gloves"),
            (14, "cloaks"),
        ],
    ),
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
        let ratio = bits(world) & RATIO;
        let by_value = row(
            RATIO_ROW,
            "Rules",
            ratio > 0,
            &format!("anything worth {} silver a kilogram or more", ratio.max(1) * 5),
        );
        let choices = CHOICES.iter().flat_map(|(group, choices)| {
            choices
                .iter()
                .map(move |&(bit, label)| row(bit, group, bits(world) >> bit & 1 == 1, label))
        });
        lettered([by_value].into_iter().chain(choices))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Use, "")]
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
