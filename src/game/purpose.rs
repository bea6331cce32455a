//! Eating, drinking, reading, wielding and selling: which items serve each, and which a name means.

use std::cmp::Reverse;
use std::time::Instant;

use itertools::Itertools;
use serde_json::{Value, json};

use super::comparison::compare;
use super::perform::{Result, impossible};
use super::{Game, Response, Source};
use crate::action::{Action, ItemsAction, Panel, Purpose, Verb};
use crate::protocol::{Item, ItemFlags, Tag};
use crate::script::lua::view;
use crate::text::Text;
use crate::world::{World, money};

const NO_SHOP: &str = "No shop buys here. Stand on a shop's own floor, past its mat.";
pub const NO_OFFERS: &str = "This server's offers cannot be read. To sell, drop an item in a shop.";
const RINGS: std::ops::Range<u16> = 390..400;

impl Purpose {
    pub fn lack(self) -> &'static str {
        match self {
            Self::Eat => "You carry nothing to eat.",
            Self::Quaff => "You carry nothing to drink.",
            Self::Read => "You carry nothing to read.",
            Self::Wield => "You carry nothing to wield or wear.",
            Self::Sell => "You carry nothing to sell that is unlocked and not in use.",
            Self::Appraise => "You carry nothing.",
        }
    }

    fn is_served_by(self, item: &Item, world: &World) -> bool {
        match (self, item.kind) {
            (Self::Eat, 600..610 | 620..640) | (Self::Read, 661 | 1000..1050) => true,
            (Self::Quaff, 610..620 | 650..652) => !item.name.singular.starts_with("empty "),
            (Self::Quaff, 652) => !item.name.singular.starts_with("dust"),
            (Self::Wield, 100..=158 | 160..165 | 250..400 | 700..750) | (Self::Appraise, _) => true,
            // The guides in the starting gear have no type.
            (Self::Read, 0) => {
                world.faces.get(item.face).is_some_and(|it| it.name.contains("book"))
            }
            // A container would be sold with all that is in it, locked or not.
            (Self::Sell, _) => {
                let kept = ItemFlags::LOCKED.0 | ItemFlags::APPLIED.0 | ItemFlags::UNPAID.0;
                !item.flags.any_of(ItemFlags(kept))
                    && !world.is_container(item)
                    && money::coin(&item.name.singular).is_none()
                    && world.price(item) != Some(0)
            }
            _ => false,
        }
    }

    /// The carried items that serve this purpose. If the server tells no types, any may.
    pub fn items(self, world: &World) -> Vec<&Item> {
        let is_untyped = self != Self::Sell && world.inventory().all(|item| item.kind == 0);
        let items = world.inventory().filter(|item| is_untyped || self.is_served_by(item, world));
        let is_last = |item: &Item| match self {
            Self::Sell => !is_loot(item, world),
            Self::Wield | Self::Appraise => false,
            _ => risk(item, world).is_some(),
        };
        items.sorted_by_key(|item| (is_last(item), item.kind)).collect()
    }
}

/// The word for why an item is not used unless the player chooses it, or says that word.
fn risk(item: &Item, world: &World) -> Option<&'static str> {
    let grave = ItemFlags::CURSED.0 | ItemFlags::DAMNED.0 | ItemFlags::UNPAID.0;
    let word = |flags: u32| ItemFlags(item.flags.0 & flags).words().next();
    let poisonous = world.is_poisonous(item).then_some("poisonous");
    word(grave).or(poisonous).or(word(ItemFlags::UNIDENTIFIED.0))
}

/// Whether `sell` proposes the item: the shop wants it, and it is not the kind that is kept for later.
pub fn is_loot(item: &Item, world: &World) -> bool {
    let is_provision = matches!(
        item.kind,
        159 | 165..200 | 450..470 | 600..620 | 650..660 | 800..850 | 1100..1150
    );
    // Unidentified, a magic item fetches the price of a plain one.
    let is_kept = is_provision || item.flags.any_of(ItemFlags::MAGIC);
    !is_kept && world.price(item).is_some_and(|price| price > 0)
}

/// The purpose's list, for headless play.
pub fn to_json(purpose: Purpose, world: &World) -> Vec<Value> {
    let describe = |item: &Item| {
        let comparisons = compare(item, world).into_iter().map(|it| {
            json!({ "tag": it.worn.tag, "better": it.better, "worse": it.worse, "other": it.other })
        });
        let mut described = view::item(item, world);
        described["compared"] = comparisons.collect();
        if purpose == Purpose::Sell {
            described["proposed"] = is_loot(item, world).into();
        }
        described
    };
    let mut items = purpose.items(world);
    if purpose == Purpose::Appraise {
        items.sort_by_key(|item| Reverse(world.value(item)));
    }
    items.into_iter().map(describe).collect()
}

/// The items whose name and flags have all the words. A safe one comes first, then the nearest name.
fn matches<'w>(purpose: Purpose, text: &str, world: &'w World) -> Vec<&'w Item> {
    let text = text.to_lowercase();
    let words = text.split([' ', '(', ')', ',']).filter(|word| !word.is_empty()).collect_vec();
    let has_words = |item: &&Item| {
        let states = item.flags.words().chain(risk(item, world)).join(" ");
        let all = format!("{} {} {states}", item.name.singular, item.name.plural).to_lowercase();
        !words.is_empty() && words.iter().all(|word| all.contains(word))
    };
    let mut items = purpose.items(world).into_iter().filter(has_words).collect_vec();
    items.sort_by_key(|item| {
        let risk = risk(item, world).map(|word| word != "unidentified");
        // There is a finger for a second ring of the same name.
        let is_in_use = item.flags.any_of(ItemFlags::APPLIED) != RINGS.contains(&item.kind);
        let is_exact = item.name.singular.eq_ignore_ascii_case(&text);
        (risk, Reverse(is_exact), item.name.singular.len(), Reverse(is_in_use))
    });
    items
}

impl Game {
    pub(super) fn perform_on_items(
        &mut self,
        source: Source,
        action: ItemsAction,
        now: Instant,
    ) -> Result<Response> {
        match action {
            _ if source == Source::HeldKey => {}
            ItemsAction::Loot => self.start_looting(now)?,
            ItemsAction::Sell(tags, count) => self.sell(source, &tags, count)?,
            // Only food and prices can turn on what the server says, and a potion must not wait for it.
            ItemsAction::For(purpose @ (Purpose::Quaff | Purpose::Read | Purpose::Wield), name)
                if !name.is_empty() =>
            {
                let count = self.begin_action(source);
                self.use_best_match(source, purpose, &name, count)?
            }
            ItemsAction::For(purpose, name) => return Ok(self.appraise(source, purpose, name, now)),
        }
        Ok(Response::Accepted)
    }

    /// Asks about the items that serve the purpose, and then lists them or uses the one that is named.
    fn appraise(&mut self, source: Source, purpose: Purpose, name: Text, now: Instant) -> Response {
        let world = self.world();
        let ground = world.items.at(Tag::GROUND).filter(|it| it.weight.is_some());
        let ground = ground.filter(|_| purpose == Purpose::Appraise);
        let tags = purpose.items(world).into_iter().chain(ground).map(|item| item.tag).collect();
        // A mere list must not end a prayer.
        if !name.is_empty() || !self.client.may_be_repeating() {
            self.require_facts(tags, now);
        }
        if !name.is_empty() {
            self.when_appraised(source, purpose, name);
        } else if purpose != Purpose::Appraise || source.script().is_none() {
            return Response::Unhandled(Action::Open(Panel::ItemsFor(purpose)));
        }
        Response::Accepted
    }

    pub(super) fn use_best_match(
        &mut self,
        source: Source,
        purpose: Purpose,
        name: &str,
        count: u32,
    ) -> Result<()> {
        let world = self.world();
        if purpose == Purpose::Sell && name.eq_ignore_ascii_case("all") {
            let loot = purpose.items(world).into_iter().filter(|item| is_loot(item, world));
            return self.sell(source, &loot.map(|item| item.tag).collect_vec(), 0);
        }
        let verb: &str = purpose.into();
        let items = matches(purpose, name, world);
        let Some(&item) = items.first() else {
            return impossible(format!("You carry nothing like `{name}` to {verb}."));
        };
        let (tag, found) = (item.tag, &item.name.singular);
        // Most gear and scrolls are found unidentified, and using them is how one finds out.
        let is_usual = |word| word == "unidentified" && matches!(verb, "read" | "wield");
        let is_ambiguous = !found.eq_ignore_ascii_case(name)
            && items.iter().any(|other| other.name.singular != *found);
        let is_in_shop = world.is_on_shop_floor() == Some(true);
        match risk(item, world) {
            _ if purpose == Purpose::Sell && is_ambiguous => {
                impossible(format!("Several things are like `{name}`. Give the whole name."))
            }
            // A gift of the gods gets no offer, and vanishes when it is dropped.
            _ if purpose == Purpose::Sell && is_in_shop && world.price(item).is_none() => {
                impossible(format!(
                    "No offer is known for your {found}. Examine it to ask for one."
                ))
            }
            _ if purpose == Purpose::Sell => self.sell(source, &[tag], count),
            _ if item.flags.any_of(ItemFlags::APPLIED) => {
                self.inform(&format!("Your {found} is in use already."));
                Ok(())
            }
            Some(word) if !is_usual(word) && !name.to_lowercase().contains(word) => impossible(
                format!("Your {found} is {word}. If you mean it, write `{verb} {word} {name}`."),
            ),
            _ => self.use_items(source, Verb::Apply, &[tag], count),
        }
    }

    /// Drops the items, but only where the server has said that a shop buys them.
    fn sell(&mut self, source: Source, tags: &[Tag], count: u32) -> Result<()> {
        let world = self.world();
        let wares = Purpose::Sell.items(world).into_iter().map(|item| item.tag);
        let wares = wares.filter(|tag| tags.contains(tag)).collect_vec();
        match world.is_on_shop_floor().filter(|_| !self.client.queue.is_stepping()) {
            Some(false) => impossible(NO_SHOP),
            _ if self.client.dialect().is_classic() => impossible(NO_OFFERS),
            _ if wares.is_empty() && !tags.is_empty() => {
                impossible("You have none of that to sell.")
            }
            _ if wares.is_empty() => impossible("You carry no loot that a shop has priced."),
            None => impossible("No shop has made an offer here. Examine an item to ask for one."),
            Some(true) => self.use_items(source, Verb::Drop, &wares, count),
        }
    }
}
