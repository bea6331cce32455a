//! The inventory, the ground and the open container.

use ratatui::text::Line;

use super::{Row, Source, letter};
use crate::action::{Action, Panel, Verb};
use crate::game::items;
use crate::protocol::{Item, ItemFlags, Stat, Tag};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::item;
use crate::world::World;

const SCROLL: u16 = 661;
const BOOK: u16 = 1041;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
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

pub struct Items {
    shelf: Shelf,
    filter: usize,
    /// The container that was asked to open. A treasure chest spills and vanishes instead.
    opening: Option<Tag>,
}

impl Items {
    pub fn new(shelf: Shelf) -> Self {
        Self { shelf, filter: 0, opening: None }
    }

    /// The inventory, as the GTK client's `show` has it.
    pub fn filtered(name: &str) -> Result<Self, String> {
        let names = FILTERS.map(|(name, ..)| name);
        let name = if matches!(name, "" | "icons") { "all" } else { name };
        match names.iter().position(|known| known.starts_with(name)) {
            Some(filter) => Ok(Self { filter, ..Self::new(Shelf::Inventory) }),
            None => Err(format!("`show` takes one of {}.", names.join(", "))),
        }
    }

    pub fn container(tag: Tag) -> Self {
        Self { opening: Some(tag), ..Self::new(Shelf::Container) }
    }

    fn shelf(&self, world: &World) -> Shelf {
        let has_spilled = self.opening.is_some_and(|tag| world.items.get(tag).is_none());
        if has_spilled { Shelf::Ground } else { self.shelf }
    }

    fn location(&self, world: &World) -> Option<Tag> {
        match self.shelf(world) {
            Shelf::Inventory => Some(world.player.tag),
            Shelf::Ground => Some(Tag::GROUND),
            Shelf::Container => world.open_container().map(|container| container.tag),
        }
    }
}

impl Source for Items {
    fn title(&self, world: &World) -> String {
        let place = match (self.shelf(world), world.open_container()) {
            (Shelf::Inventory, _) => "Inventory".into(),
            (Shelf::Ground, _) => "On the ground".into(),
            (Shelf::Container, Some(container)) => format!("In the {}", container.name.singular),
            (Shelf::Container, None) => "No container is open".into(),
        };
        let filter = if self.filter == 0 {
            String::new()
        } else {
            format!(": only {}", FILTERS[self.filter].0)
        };
        let [carried, limit] =
            [world.player.weight.into(), world.stats.get(Stat::WEIGHT_LIMIT)].map(item::kilograms);
        format!("{place}{filter} ─ carrying {carried} of {limit}")
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        let Some(location) = self.location(world) else { return Vec::new() };
        let (_, flags, wanted) = FILTERS[self.filter];
        let shown = world
            .items
            .at(location)
            .filter(|item| item.is_next_page() || item.flags.any_of(flags) == wanted);
        let mut items: Vec<&Item> = shown.collect();
        items.sort_by_key(|item| {
            (item.is_next_page(), item::group(item).0, item.weight.is_none(), item.kind)
        });
        let row = |item: &Item| Row {
            id: item.tag.0,
            letter: world.items.letter_index(location, item.tag).and_then(letter),
            group: item::group(item).1.into(),
            text: item::name(item),
            detail: item::state(item),
            figure: item::weight(item),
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
            (self.shelf(world) == Shelf::Inventory, self.shelf(world) == Shelf::Container);
        let all = |flag: ItemFlags| items.iter().all(|item| item.flags.any_of(flag));
        let movable = !all(ItemFlags::FIXED) && items.iter().any(|item| item.weight.is_some());
        let has_target = world.open_container().is_some() && !all(ItemFlags::OPEN);
        let offers = [
            (
                Verb::Open,
                if all(ItemFlags::OPEN) { "Close" } else { "Open" },
                only.is_some_and(Item::is_container) && !inside,
            ),
            (Verb::Take, if inside { "Take out" } else { "Pick up" }, movable && !carried),
            (
                Verb::Apply,
                if all(ItemFlags::APPLIED) {
                    "Take off, or stop using"
                } else {
                    "Apply: wear, eat, read"
                },
                true,
            ),
            (Verb::Examine, "Examine, or ask its price", true),
            (Verb::Drop, "Drop, or sell in a shop", carried || inside),
            (Verb::Put, "Put in the open container", movable && has_target && !inside),
            (
                Verb::Lock,
                if all(ItemFlags::LOCKED) { "Unlock" } else { "Lock against dropping" },
                carried,
            ),
            (Verb::Mark, "Mark, for a skill to use", carried && only.is_some()),
            (
                Verb::Inscribe,
                "Write on it",
                carried && only.is_some_and(|item| [SCROLL, BOOK].contains(&item.kind)),
            ),
        ];
        offers
            .into_iter()
            .filter(|&(.., offered)| offered)
            .map(|(verb, label, _)| (verb, label))
            .collect()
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
        let item = world.items.get(Tag(id));
        let facts = |item: &Item| {
            let advice =
                if item.count > 1 { "For only some of them, type a number first." } else { "" };
            [item::weight(item).into(), item::state(item).into(), advice.into()]
        };
        item.into_iter().flat_map(facts).collect()
    }

    fn handle(&mut self, action: &Action, world: &World) -> Outcome {
        let has_container = world.open_container().is_some();
        (self.shelf, self.opening) = (self.shelf(world), None);
        match (action, self.shelf) {
            (Action::Increase, _) => self.filter = (self.filter + 1) % FILTERS.len(),
            (Action::Decrease, _) => {
                self.filter = (self.filter + FILTERS.len() - 1) % FILTERS.len()
            }
            (_, Shelf::Inventory) => self.shelf = Shelf::Ground,
            (_, Shelf::Ground) if has_container => self.shelf = Shelf::Container,
            _ => self.shelf = Shelf::Inventory,
        }
        Outcome::Stay
    }

    fn hints(&self) -> Vec<(Action, &'static str)> {
        vec![(Action::NextTab, "next list"), (Action::Increase, "filter")]
    }

    fn takes_several(&self) -> bool {
        true
    }
}
