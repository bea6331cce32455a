//! The inventory, the ground and the open container.

use std::cmp::Reverse;

use itertools::chain;
use ratatui::text::Line;

use super::{Row, Source, letter};
use crate::action::{Action, Panel, Verb};
use crate::game::appraisal::MAX_WANTED;
use crate::game::comparison::worn_in_place_of;
use crate::game::items;
use crate::protocol::{Item, ItemFlags, Stat, Tag};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::{item, item_facts};
use crate::world::faces::Sprite;
use crate::world::{World, money};

const SCROLL: u16 = 661;
const BOOK: u16 = 1041;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Inventory,
    Ground,
    Container,
}

/// The GTK client's filters: a name, flags, and whether an item must have any of them or none.
const FILTERS: [(&str, ItemFlags, bool); 10] = [
    ("all", ItemFlags(0), false),
    ("applied", ItemFlags::APPLIED, true),
    ("unapplied", ItemFlags::APPLIED, false),
    ("unpaid", ItemFlags::UNPAID, true),
    ("cursed", ItemFlags(ItemFlags::CURSED.0 | ItemFlags::DAMNED.0), true),
    ("magical", ItemFlags::MAGIC, true),
    ("nonmagical", ItemFlags::MAGIC, false),
    ("locked", ItemFlags::LOCKED, true),
    ("unlocked", ItemFlags::LOCKED, false),
    ("unidentified", ItemFlags::UNIDENTIFIED, true),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Kind,
    Weight,
    Value,
    ValueForWeight,
}

/// A row that has the item's own letter, and any price that a shop has named.
pub fn row(thing: &Item, location: Tag, world: &World) -> Row {
    let price = world.price(thing).map(money::format);
    Row {
        id: thing.tag.0,
        letter: world.items.letter_index(location, thing.tag).and_then(letter),
        group: item::group(thing, world).1.into(),
        text: item::name(thing),
        detail: item::state(thing),
        figure: figure(price, thing),
    }
}

fn figure(sum: Option<String>, thing: &Item) -> String {
    sum.map_or(item::weight(thing), |sum| format!("{sum} {:>8}", item::weight(thing)))
}

pub fn notes(id: Option<u32>, world: &World) -> Vec<Line<'static>> {
    let item = id.and_then(|id| world.items.get(Tag(id)));
    item.map(|item| item_facts::lines(item, world)).unwrap_or_default()
}

/// The item at the cursor and what it is compared with, then the others, and then all that is worn.
pub fn with_worn<'w>(
    current: Option<u32>,
    others: impl Iterator<Item = &'w Item>,
    world: &'w World,
) -> Vec<Tag> {
    let current = current.and_then(|id| world.items.get(Tag(id)));
    let counterparts = current.into_iter().flat_map(|it| worn_in_place_of(it, world));
    let worn = world.inventory().filter(|it| it.flags.any_of(ItemFlags::APPLIED));
    let items = chain!(current, counterparts, others, worn).take(MAX_WANTED);
    items.filter(|it| it.can_be_taken()).map(|it| it.tag).collect()
}

pub struct Items {
    tab: Tab,
    order: Order,
    filter: usize,
    /// The container that was asked to open. A treasure chest spills and vanishes instead.
    opening: Option<Tag>,
}

impl Items {
    pub fn new(tab: Tab) -> Self {
        Self { tab, order: Order::Kind, filter: 0, opening: None }
    }

    pub fn by_value() -> Self {
        Self { order: Order::Value, ..Self::new(Tab::Inventory) }
    }

    /// The inventory, as the GTK client's `show` has it.
    pub fn filtered(name: &str) -> Result<Self, String> {
        let names = FILTERS.map(|(name, ..)| name);
        let name = if matches!(name, "" | "icons") { "all" } else { name };
        match names.iter().position(|known| known.starts_with(name)) {
            Some(filter) => Ok(Self { filter, ..Self::new(Tab::Inventory) }),
            None => Err(format!("`show` takes one of {}.", names.join(", "))),
        }
    }

    pub fn container(tag: Tag) -> Self {
        Self { opening: Some(tag), ..Self::new(Tab::Container) }
    }

    fn tab(&self, world: &World) -> Tab {
        let has_spilled = self.opening.is_some_and(|tag| world.items.get(tag).is_none());
        if has_spilled { Tab::Ground } else { self.tab }
    }

    fn location(&self, world: &World) -> Option<Tag> {
        match self.tab(world) {
            Tab::Inventory => Some(world.player.tag),
            Tab::Ground => Some(Tag::GROUND),
            Tab::Container => world.open_container().map(|container| container.tag),
        }
    }
}

impl Source for Items {
    fn title(&self, world: &World) -> String {
        let place = match (self.tab(world), world.open_container()) {
            (Tab::Inventory, _) => "Inventory".into(),
            (Tab::Ground, _) => "On the ground".into(),
            (Tab::Container, Some(container)) => format!("In the {}", container.name.singular),
            (Tab::Container, None) if self.opening.is_some() => "Not open yet".into(),
            (Tab::Container, None) => "No container is open".into(),
        };
        let only = format!(": only {}", FILTERS[self.filter].0);
        let filter = if self.filter == 0 { "" } else { &only };
        let [carried, limit] =
            [world.player.weight.into(), world.stats.get(Stat::WEIGHT_LIMIT)].map(item::kilograms);
        let order = match self.order {
            Order::Kind => "",
            Order::Weight => " by weight",
            Order::Value => " by value",
            Order::ValueForWeight => " by value for weight",
        };
        let purse = item_facts::purse(world);
        format!("{place}{order}{filter} ─ {purse} ─ carrying {carried} of {limit}")
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let Some(location) = self.location(world) else { return Vec::new() };
        let (_, flags, wanted) = FILTERS[self.filter];
        let is_shown = |item: &&Item| item.is_next_page() || item.flags.any_of(flags) == wanted;
        let mut items: Vec<&Item> = world.items.at(location).filter(is_shown).collect();
        items.sort_by_key(|item| {
            (item.is_next_page(), item::group(item, world).0, item.weight.is_none(), item.kind)
        });
        items.sort_by_cached_key(|item| {
            let grams = item.weight.map(|each| u128::from(each) * u128::from(item.count));
            let value = || world.value(item).map(u128::from);
            Reverse(match self.order {
                Order::Kind => None,
                Order::Weight => grams,
                Order::Value => value(),
                Order::ValueForWeight => value().zip(grams).map(|(sum, g)| (sum << 32) / g.max(1)),
            })
        });
        let row = |item: &Item| match (self.order, row(item, location, world)) {
            (Order::Kind, row) => row,
            (Order::Weight, row) => Row { group: String::new(), ..row },
            (_, row) => Row {
                group: String::new(),
                figure: figure(item_facts::value(item, world), item),
                ..row
            },
        };
        items.into_iter().map(row).collect()
    }

    fn verbs(&self, ids: &[u32], world: &World) -> Vec<(Verb, &'static str)> {
        let items: Vec<&Item> = ids.iter().filter_map(|&id| world.items.get(Tag(id))).collect();
        let only = match *items {
            [] => return Vec::new(),
            [only] if only.is_next_page() => return vec![(Verb::Apply, "")],
            [only] => Some(only),
            _ => None,
        };
        let (carried, inside) =
            (self.tab(world) == Tab::Inventory, self.tab(world) == Tab::Container);
        let all = |flag: ItemFlags| items.iter().all(|item| item.flags.any_of(flag));
        let movable = !all(ItemFlags::FIXED) && items.iter().any(|item| item.weight.is_some());
        let has_target = world.open_container().is_some() && !all(ItemFlags::OPEN);
        let is_writable = only.is_some_and(|item| [SCROLL, BOOK].contains(&item.kind));
        let label = |flag, if_set, if_clear| if all(flag) { if_set } else { if_clear };
        let apply = label(ItemFlags::APPLIED, "Take off, or stop using", "Apply: wear, eat, read");
        let opens = only.is_some_and(|item| world.is_container(item)) && !inside;
        let offers = [
            (Verb::Open, label(ItemFlags::OPEN, "Close", "Open"), opens),
            (Verb::Take, if inside { "Take out" } else { "Pick up" }, movable && !carried),
            (Verb::Apply, apply, true),
            (Verb::Examine, "Examine, or ask its price", true),
            (Verb::Drop, "Drop, or sell in a shop", carried || inside),
            (Verb::Put, "Put in the open container", movable && has_target && !inside),
            (Verb::Lock, label(ItemFlags::LOCKED, "Unlock", "Lock against dropping"), carried),
            (Verb::Mark, "Mark, for a skill to use", carried && only.is_some()),
            (Verb::Inscribe, "Write on it", carried && is_writable),
        ];
        offers.into_iter().filter(|offer| offer.2).map(|(verb, label, _)| (verb, label)).collect()
    }

    fn act(&mut self, verb: Verb, ids: &[u32], count: u32, world: &World) -> Outcome {
        let Some(first) = ids.first().and_then(|&id| world.items.get(Tag(id))) else {
            return Outcome::Stay;
        };
        let action = Action::UseItems(verb, ids.iter().copied().map(Tag).collect(), count);
        if verb == Verb::Open && !first.flags.any_of(ItemFlags::OPEN) {
            *self = Self::container(first.tag);
        }
        match verb {
            Verb::Lock | Verb::Open | Verb::Take | Verb::Put | Verb::Drop => {
                Outcome::PerformAndStay(action)
            }
            _ if ids.len() == 1 && first.is_next_page() => Outcome::PerformAndStay(action),
            Verb::Inscribe if first.kind == BOOK => {
                Outcome::Perform(vec![action, Action::Command("use_skill inscription ".into())])
            }
            Verb::Inscribe => Outcome::Perform(vec![action, Action::Open(Panel::Inscription)]),
            _ => Outcome::Perform(vec![action]),
        }
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        items::command_line(verb, Tag(id), world)
    }

    fn glyph(&self, id: u32, world: &World, glyphs: &mut Glyphs) -> Option<Glyph> {
        Some(item::glyph(world.items.get(Tag(id))?, &world.faces, glyphs))
    }

    fn describe(&self, id: u32, world: &World) -> Vec<Line<'static>> {
        let Some(item) = world.items.get(Tag(id)) else { return Vec::new() };
        let advice =
            if item.count > 1 { "For only some of them, type a number first." } else { "" };
        let own = [item::weight(item), item::state(item), advice.into()];
        let own = own.into_iter().filter(|line| !line.is_empty()).map(Line::raw);
        own.chain(item_facts::lines(item, world)).collect()
    }

    fn sprite(&self, id: u32, world: &World) -> Option<Sprite> {
        Some(Sprite::Face(world.items.get(Tag(id))?.face))
    }

    fn notes(&self, id: Option<u32>, world: &World) -> Option<Vec<Line<'static>>> {
        Some(notes(id, world))
    }

    fn items_shown(&self, current: Option<u32>, world: &World) -> Vec<Tag> {
        let items = self.location(world).into_iter().flat_map(|it| world.items.at(it));
        with_worn(current, items, world)
    }

    fn can_tick(&self, id: u32, world: &World) -> bool {
        let is_carried = self.tab(world) == Tab::Inventory;
        world.items.get(Tag(id)).is_some_and(|it| it.can_be_taken() || is_carried)
    }

    fn sort(&mut self) {
        self.order = match self.order {
            Order::Kind => Order::Weight,
            Order::Weight => Order::Value,
            Order::Value => Order::ValueForWeight,
            Order::ValueForWeight => Order::Kind,
        };
    }

    fn handle(&mut self, action: &Action, world: &World) -> Outcome {
        let has_container = world.open_container().is_some();
        (self.tab, self.opening) = (self.tab(world), None);
        match (action, self.tab) {
            (Action::Increase, _) => self.filter = (self.filter + 1) % FILTERS.len(),
            (Action::Decrease, _) => {
                self.filter = (self.filter + FILTERS.len() - 1) % FILTERS.len()
            }
            (_, Tab::Inventory) => self.tab = Tab::Ground,
            (_, Tab::Ground) if has_container => self.tab = Tab::Container,
            _ => self.tab = Tab::Inventory,
        }
        Outcome::Stay
    }

    fn hints(&self) -> Vec<(Action, &'static str)> {
        let sort = (Action::Verb(Verb::Sort), "sort");
        vec![(Action::NextTab, "next list"), sort, (Action::Increase, "filter")]
    }

    fn takes_several(&self) -> bool {
        true
    }
}
