//! The carried items that can be eaten, drunk, read, wielded or sold.

use ratatui::text::Line;

use super::items::{notes, row, with_worn};
use super::{Row, Source};
use crate::action::{Action, ItemsAction, Purpose, Verb};
use crate::game::comparison::compare;
use crate::game::items::command_line;
use crate::game::purpose::is_loot;
use crate::protocol::{Item, Tag};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::{item, item_facts};
use crate::world::faces::Sprite;
use crate::world::{World, money};

pub struct ItemsFor(pub Purpose);

impl ItemsFor {
    /// What tells the rows apart without moving to each.
    fn gist(&self, thing: &Item, world: &World) -> String {
        let Some(facts) = world.facts(thing) else { return String::new() };
        match (self.0, compare(thing, world).first()) {
            (Purpose::Wield, Some(comparison)) => comparison.summary(),
            (Purpose::Wield | Purpose::Eat | Purpose::Quaff, _) => item_facts::numbers(facts),
            _ => String::new(),
        }
    }
}

impl Source for ItemsFor {
    fn title(&self, world: &World) -> String {
        match self.0 {
            Purpose::Eat => "Eat what?".into(),
            Purpose::Quaff => "Drink what?".into(),
            Purpose::Read => "Read what?".into(),
            Purpose::Wield => "Wield, wear or take off what?".into(),
            _ if world.is_on_shop_floor() == Some(false) => "Sell ─ no shop buys here".into(),
            _ => format!("Sell ─ {}", item_facts::purse(world)),
        }
    }

    fn total(&self, ids: &[u32], world: &World) -> Option<String> {
        let prices = ids.iter().filter_map(|&id| world.price(world.items.get(Tag(id))?));
        Some(format!("for {}", money::format(money::total(prices))))
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let row = |thing: &Item| {
            let row = row(thing, world.player.tag, world);
            let detail = format!("{} {}", row.detail, self.gist(thing, world)).trim().into();
            Row { detail, group: String::new(), ..row }
        };
        self.0.items(world).into_iter().map(row).collect()
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(if self.0 == Purpose::Sell { Verb::Drop } else { Verb::Apply }, "")]
    }

    fn act(&mut self, verb: Verb, ids: &[u32], count: u32, _: &World) -> Outcome {
        let tags = ids.iter().copied().map(Tag).collect();
        Outcome::Perform(vec![match self.0 {
            Purpose::Sell => Action::Items(ItemsAction::Sell(tags, count)),
            _ => Action::UseItems(verb, tags, count),
        }])
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        command_line(verb, Tag(id), world).filter(|_| self.0 != Purpose::Sell)
    }

    fn glyph(&self, id: u32, world: &World, glyphs: &mut Glyphs) -> Option<Glyph> {
        Some(item::glyph(world.items.get(Tag(id))?, &world.faces, glyphs))
    }

    fn sprite(&self, id: u32, world: &World) -> Option<Sprite> {
        Some(Sprite::Face(world.items.get(Tag(id))?.face))
    }

    fn notes(&self, id: Option<u32>, world: &World) -> Option<Vec<Line<'static>>> {
        Some(notes(id, world))
    }

    fn items_shown(&self, current: Option<u32>, world: &World) -> Vec<Tag> {
        with_worn(current, self.0.items(world).into_iter(), world)
    }

    fn proposed(&self, world: &World) -> Option<Vec<u32>> {
        let loot = || self.0.items(world).into_iter().filter(|it| is_loot(it, world));
        (self.0 == Purpose::Sell).then(|| loot().map(|it| it.tag.0).collect())
    }

    fn takes_several(&self) -> bool {
        self.0 == Purpose::Sell
    }

    fn keeps_detail(&self) -> bool {
        true
    }
}
