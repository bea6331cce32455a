//! The inventory, the ground and the open container.

use ratatui::text::Line;

use super::{Row, Source, letter};
use crate::action::{Action, Panel, Verb};
use crate::protocol::item::{Item, ItemFlags, Tag};
use crate::protocol::request::Act;
use crate::protocol::stats::Stat;
use crate::ui::Context;
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::item;
use crate::world::World;

const CONSUMABLES: std::ops::Range<u16> = 600..700;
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

    pub fn act_on(verb: Verb, tag: Tag, count: u32, context: &mut Context) {
        Self::new(Shelf::Inventory).act(verb, &[tag.0], count, context);
    }

    /// The container underfoot, which is opened if need be; or else the one that is open.
    pub fn container(context: &mut Context) -> Option<Self> {
        let world = &context.client.world;
        let is_open = |item: &&Item| item.flags.any_of(ItemFlags::OPEN);
        let underfoot = || world.items.at(Tag::GROUND).filter(|item| item.is_container());
        let container =
            underfoot().find(is_open).or(underfoot().next()).or(world.open_container())?.clone();
        if !is_open(&&container) {
            open(&container, context);
        }
        Some(Self { opening: Some(container.tag), ..Self::new(Shelf::Container) })
    }

    /// For a quick slot. The server's own search by name would take any sword for any other.
    pub fn act_on_named(verb: Verb, wanted: &str, count: u32, context: &mut Context) -> Outcome {
        let named = context
            .client
            .world
            .inventory()
            .filter(|item| identity(item).eq_ignore_ascii_case(wanted));
        // Of two that look alike, the one that the player has kept by a lock is meant.
        match named.max_by_key(|item| item.flags.any_of(ItemFlags::LOCKED)).map(|item| item.tag) {
            Some(tag) => Self::act_on(verb, tag, count, context),
            None => context.complain(&format!("You carry no {wanted}.")),
        }
        Outcome::Asked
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

/// What tells one kind of item from another, and lasts longer than its tag does.
fn identity(item: &Item) -> String {
    let lasting = ItemFlags(
        item.flags.0 & (ItemFlags::UNIDENTIFIED.0 | ItemFlags::CURSED.0 | ItemFlags::DAMNED.0),
    );
    [item.name.singular.to_string()]
        .into_iter()
        .chain(lasting.words().map(|word| format!("({word})")))
        .collect::<Vec<_>>()
        .join(" ")
}

fn is_carried(item: &Item, world: &World) -> bool {
    world.items.location(item.tag) == Some(world.player.tag)
}

/// A carried container takes one apply to ready it, and another to open it.
fn open(container: &Item, context: &mut Context) {
    if is_carried(container, &context.client.world) && !container.flags.any_of(ItemFlags::APPLIED) {
        context.act(Act::Apply(container.tag));
    }
    context.act(Act::Apply(container.tag));
}

/// The server does not enforce locks on `move`, and starting gear vanishes when it leaves the player.
fn part_with(item: &Item, to: Tag, count: u32, context: &mut Context) {
    if item.flags.any_of(ItemFlags::LOCKED) {
        let name = &item.name.singular;
        return context.complain(&format!(
            "Your {name} is locked, so it stays with you. Starting gear vanishes for good when it is dropped; \
             unlock it first if you are sure."
        ));
    }
    context.act(Act::Move { item: item.tag, to, count });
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
            .filter(|item| item.turns_the_page() || item.flags.any_of(flags) == wanted);
        let mut items: Vec<&Item> = shown.collect();
        items.sort_by_key(|item| {
            (item.turns_the_page(), item::group(item).0, item.weight.is_none(), item.kind)
        });
        let row = |item: &Item| Row {
            id: item.tag.0,
            letter: world.items.seat(location, item.tag).and_then(letter),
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
            [only] if only.turns_the_page() => return vec![(Verb::Apply, "")],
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

    fn act(&mut self, verb: Verb, ids: &[u32], count: u32, context: &mut Context) -> Outcome {
        let world = &context.client.world;
        let mut items: Vec<Item> =
            ids.iter().filter_map(|&id| world.items.get(Tag(id))).cloned().collect();
        let (player, container) =
            (world.player.tag, world.open_container().map(|container| container.tag));
        if let [page] = &*items
            && page.turns_the_page()
        {
            context.act(Act::Apply(page.tag));
            return Outcome::Stay;
        }
        // "Tick all" also ticks the floor, and the entries that turn the page.
        items.retain(|item| !item.turns_the_page() && (ids.len() == 1 || item.weight.is_some()));
        let locks = !items.iter().all(|item| item.flags.any_of(ItemFlags::LOCKED));

        for item in &items {
            if let Some(line) = self.command(verb, item.tag.0, &context.client.world) {
                context.record(&line, count);
            }
            match (verb, container) {
                (Verb::Apply, _) => {
                    // A second apply would take gear off again.
                    let times = if CONSUMABLES.contains(&item.kind) {
                        count.clamp(1, item.count.min(100))
                    } else {
                        1
                    };
                    (0..times).for_each(|_| context.act(Act::Apply(item.tag)));
                }
                (Verb::Examine, _) => context.act(Act::Examine(item.tag)),
                (Verb::Take, _) => context.act(Act::Move { item: item.tag, to: player, count }),
                (Verb::Drop, _) => part_with(item, Tag::GROUND, count, context),
                (Verb::Put, Some(to)) if to == item.tag => {}
                (Verb::Put, Some(to))
                    if context.client.world.items.location(to) == Some(player) =>
                {
                    context.act(Act::Move { item: item.tag, to, count });
                }
                (Verb::Put, Some(to)) => part_with(item, to, count, context),
                (Verb::Lock, _) => context.act(Act::Lock(item.tag, locks)),
                (Verb::Mark | Verb::Inscribe, _) => context.act(Act::Mark(item.tag)),
                (Verb::Open, _) if item.flags.any_of(ItemFlags::OPEN) => {
                    context.act(Act::Apply(item.tag))
                }
                (Verb::Open, _) => {
                    open(item, context);
                    *self = Self { opening: Some(item.tag), ..Self::new(Shelf::Container) };
                }
                _ => {}
            }
        }
        match (verb, items.first().map(|item| item.kind)) {
            (Verb::Lock | Verb::Open | Verb::Take | Verb::Put | Verb::Drop, _) => Outcome::Stay,
            (Verb::Inscribe, Some(BOOK)) => {
                Outcome::Perform(Action::Command("use_skill inscription ".into()))
            }
            (Verb::Inscribe, _) => Outcome::Perform(Action::Open(Panel::Inscription)),
            _ => Outcome::Asked,
        }
    }

    fn command(&self, verb: Verb, id: u32, world: &World) -> Option<String> {
        let verb = match verb {
            Verb::Apply | Verb::Open => "apply",
            Verb::Examine => "examine",
            Verb::Drop => "drop",
            Verb::Mark => "mark",
            _ => return None,
        };
        let item = world.items.get(Tag(id)).filter(|item| is_carried(item, world))?;
        Some(format!("item {verb} {}", identity(item)))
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

    fn handle(&mut self, action: &Action, context: &mut Context) {
        let has_container = context.client.world.open_container().is_some();
        (self.shelf, self.opening) = (self.shelf(&context.client.world), None);
        match (action, self.shelf) {
            (Action::Increase, _) => self.filter = (self.filter + 1) % FILTERS.len(),
            (Action::Decrease, _) => {
                self.filter = (self.filter + FILTERS.len() - 1) % FILTERS.len()
            }
            (_, Shelf::Inventory) => self.shelf = Shelf::Ground,
            (_, Shelf::Ground) if has_container => self.shelf = Shelf::Container,
            _ => self.shelf = Shelf::Inventory,
        }
    }

    fn hints(&self) -> Vec<(Action, &'static str)> {
        vec![(Action::NextTab, "next list"), (Action::Increase, "filter")]
    }

    fn takes_several(&self) -> bool {
        true
    }
}
