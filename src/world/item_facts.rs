//! What `examine` has said about items. It is kept for as long as the item stays the same.

use std::collections::HashMap;

use itertools::Itertools;

use super::items::Items;
use super::{World, money};
use crate::protocol::{Item, ItemFlags, ItemUpdate, Point, Tag};
use crate::text::Text;

/// At this many, the items that are out of reach are forgotten.
const MAX_KEPT: usize = 1_000;

/// The words in brackets that only repeat an item's flags.
const STATES: &str = "active applied blessed cursed damned magic open readied unidentified unpaid \
    wielded worn";

/// Lines that say what the list shows anyway, or how to use `examine`.
const NEEDLESS: [&str; 4] = ["It weighs ", "They weigh ", "Examine again ", "You examine the "];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ItemFacts {
    /// By the server's names, such as `dam`, `ac`, `armour` and `resist fire`.
    pub numbers: Vec<(String, f64)>,
    /// Whatever else was in brackets, such as `Attacks: physical`.
    pub traits: Vec<String>,
    pub spell: Option<String>,
    /// What the character takes the whole stack to be worth, in silver. It may be far out.
    pub worth: Option<u64>,
    /// What a shop asked or offered for the whole stack. See [`World::price`].
    price: Option<u64>,
    /// The lines that were not understood, as they came.
    pub text: Vec<Text>,
}

impl ItemFacts {
    pub fn parse(item: &Item, lines: &[Text]) -> Self {
        let mut facts = Self::default();
        for line in lines.iter().filter(|line| !line.trim().is_empty()).unique() {
            if facts.read(item, line).is_none() {
                facts.text.push(line.clone());
            }
        }
        facts
    }

    fn read(&mut self, item: &Item, line: &str) -> Option<()> {
        let after = |starts: [&str; 2]| starts.iter().find_map(|start| line.strip_prefix(start));
        let sum = |text: &str| money::parse(text.strip_suffix('.').unwrap_or(text));
        if let Some(description) = after(["That is", "Those are"]) {
            self.read_description(item, description)?;
        } else if let Some(rest) = after(["You lack the skill to", "You fail to understand"]) {
            self.read_description(item, rest.split_once(": ")?.1)?;
        } else if let Some(rest) = after(["You reckon it is worth ", "You reckon they are worth "])
        {
            self.worth = Some(sum(rest)?);
        } else if let Some(rest) = after(["It would cost you ", "They would cost you "]) {
            self.price = Some(sum(rest)?);
        } else if let Some(rest) = line.strip_prefix("You are offered ") {
            self.price = Some(sum(rest.rsplit_once(" for ")?.0)?);
        } else if !NEEDLESS.iter().any(|start| line.starts_with(start)) {
            return None;
        }
        Some(())
    }

    /// A description reads `NAME (dam+4)(Attacks: physical)`.
    fn read_description(&mut self, item: &Item, description: &str) -> Option<()> {
        let mut parts = description.split('(');
        let name = parts.next()?.trim_end_matches([' ', '*']);
        let groups = parts.map(|part| {
            let (group, rest) = part.split_once(')')?;
            rest.trim_matches([' ', '*']).is_empty().then_some(group)
        });
        // A ring's numbers are in its name too.
        for group in groups.collect::<Option<Vec<_>>>()?.into_iter().unique() {
            match number(group) {
                Some(number) => self.numbers.push(number),
                None if STATES.split(' ').contains(&group) => {}
                None => self.traits.push(group.into()),
            }
        }
        let holds_spell = matches!(item.kind, 661 | 700..750 | 1000..1010);
        self.spell = name.split_once(" of ").filter(|_| holds_spell).map(|(_, it)| it.into());
        Some(())
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}

fn number(group: &str) -> Option<(String, f64)> {
    let (name, digits) = group.split_at(group.find(|it: char| "+-0123456789".contains(it))?);
    let value = digits.parse().ok().filter(|value: &f64| value.abs() < 1e9)?;
    Some((name.trim().to_owned(), value)).filter(|(name, _)| !name.is_empty())
}

/// The map's visit and the tile. Prices hold for one shop, and only some of its tiles buy.
type Standpoint = (u32, Point);

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    /// The ground is sent anew at each change, so an item there is compared with what it was.
    item: Item,
    facts: ItemFacts,
    asked_at: Standpoint,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownFacts {
    entries: HashMap<Tag, Entry>,
    /// Where an answer has last shown whether a shop buys there.
    shop: Option<(Standpoint, bool)>,
}

impl KnownFacts {
    pub fn forget(&mut self, tag: Tag) {
        self.entries.remove(&tag);
    }

    fn make_room(&mut self, items: &Items) {
        if self.entries.len() >= MAX_KEPT {
            self.entries.retain(|&tag, _| items.get(tag).is_some());
        }
        if self.entries.len() >= MAX_KEPT {
            self.entries.clear();
        }
    }
}

/// A new frame of its picture, or a lock, does not change what an item is.
fn are_alike(one: &Item, other: &Item) -> bool {
    let flags = |item: &Item| item.flags.0 & !ItemFlags::LOCKED.0;
    (&one.name, one.count, one.weight, flags(one))
        == (&other.name, other.count, other.weight, flags(other))
}

impl World {
    fn standpoint(&self) -> Standpoint {
        (self.map.visit(), self.map.player())
    }

    fn entry(&self, item: &Item) -> Option<&Entry> {
        self.item_facts.entries.get(&item.tag).filter(|entry| are_alike(&entry.item, item))
    }

    pub fn facts(&self, item: &Item) -> Option<&ItemFacts> {
        self.entry(item).map(|entry| &entry.facts)
    }

    /// The server sends the name again, changed or not, when it has altered an item.
    pub(super) fn update_and_forget(&mut self, update: ItemUpdate) {
        let (tag, is_altered) = (update.tag, update.name.is_some());
        self.items.update(update);
        if is_altered || self.items.get(tag).is_none_or(|item| self.entry(item).is_none()) {
            self.item_facts.forget(tag);
        }
    }

    /// Keeps the server's whole answer to `examine`.
    pub fn learn_facts(&mut self, tag: Tag, lines: &[Text]) {
        let Some(item) = self.items.get(tag).cloned() else { return };
        let (mut facts, asked_at) = (ItemFacts::parse(&item, lines), self.standpoint());
        if facts.worth.is_some() {
            self.item_facts.shop = Some((asked_at, facts.price.is_some()));
        }
        // The server makes an offer for coins, but never buys them.
        if let Some(each) = money::coin(&item.name.singular) {
            (facts.worth, facts.price) = (Some(each * u64::from(item.count)), None);
        }
        self.item_facts.make_room(&self.items);
        self.item_facts.entries.insert(tag, Entry { item, facts, asked_at });
    }

    /// What this shop asks for an unpaid item, or offers for another.
    pub fn price(&self, item: &Item) -> Option<u64> {
        self.entry(item).filter(|entry| entry.asked_at.0 == self.map.visit())?.facts.price
    }

    /// The price, or else the character's guess.
    pub fn value(&self, item: &Item) -> Option<u64> {
        self.price(item).or(self.facts(item)?.worth)
    }

    /// Whether what is dropped here is sold. `None` until something of worth has been examined here.
    pub fn is_on_shop_floor(&self) -> Option<bool> {
        self.item_facts.shop.filter(|&(at, _)| at == self.standpoint()).map(|(_, buys)| buys)
    }

    /// Whether the item has some worth and was examined elsewhere, where its price may differ.
    pub fn has_facts_from_elsewhere(&self, item: &Item) -> bool {
        self.entry(item)
            .is_some_and(|it| it.facts.worth.is_some() && it.asked_at != self.standpoint())
    }

    /// Whether a food or a drink is known to do harm. The server tells no food value for a poison.
    pub fn is_poisonous(&self, item: &Item) -> bool {
        let is_identified = !item.flags.any_of(ItemFlags::UNIDENTIFIED);
        let harms = |facts: &ItemFacts| {
            facts.traits.iter().any(|it| it == "damages")
                || is_identified
                    && (620..640).contains(&item.kind)
                    && facts.number("food").is_none()
        };
        (600..650).contains(&item.kind)
            && (item.name.singular.to_lowercase().contains("poison")
                || self.facts(item).is_some_and(harms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<Text> {
        Text::lines(text.as_bytes())
    }

    fn parse(kind: u16, text: &str) -> ItemFacts {
        ItemFacts::parse(&Item { kind, ..Item::default() }, &lines(text))
    }

    #[test]
    fn description_gives_numbers_traits_and_sums() {
        let facts = parse(
            100,
            "That is: flail +1 * (wielded) (dam+6)(Max speed 1.50)(Attacks: rust)(resist fog -5)\n\
             It smells of chaff.\nIt weighs 1.500 kg.\n \n\
             You reckon it is worth several gold coins.\nYou are offered 1 gold coin for it.",
        );
        let numbers = [("dam", 6.0), ("Max speed", 1.5), ("resist fog", -5.0)];
        assert_eq!(facts.numbers, numbers.map(|(name, value)| (name.to_owned(), value)));
        assert_eq!(facts.traits, ["Attacks: rust"]);
        assert_eq!((facts.worth, facts.price), (Some(70), Some(10)));
        assert_eq!(facts.text, lines("It smells of chaff."));
    }

    #[test]
    fn spell_is_read_from_the_name_of_what_can_hold_one() {
        let text = "That is: twig of kindle (lvl 2) (readied)";
        assert_eq!(parse(711, text).spell.as_deref(), Some("kindle"));
        assert_eq!(parse(100, text).spell, None);
    }

    #[test]
    fn what_is_not_understood_is_kept_as_it_came() {
        let text = "Voici un fléau (dam+6)\nThat is: flail (dam+6\nThat is: flail (old) and bent\n\
            It would cost you 3 groats.";
        assert_eq!(parse(100, text), ItemFacts { text: lines(text), ..ItemFacts::default() });
    }

    #[test]
    fn facts_outlast_a_new_ground_list_and_a_lock_but_no_other_change() {
        let (mut world, tag) = (World::default(), Tag(5));
        let flail = Item { tag, count: 1, ..Item::default() };
        let is_known = |world: &World| world.facts(world.items.get(tag).unwrap()).is_some();
        let update = ItemUpdate { tag, ..ItemUpdate::default() };
        world.add_item(Tag::GROUND, flail.clone());
        world.learn_facts(tag, &lines("That is: flail (dam+6)"));
        world.items.clear(Tag::GROUND);
        world.add_item(Tag::GROUND, flail);
        world.update_item(ItemUpdate { flags: Some(ItemFlags::LOCKED), ..update.clone() });
        assert!(is_known(&world));
        for count in [2, 1] {
            world.update_item(ItemUpdate { count: Some(count), ..update.clone() });
            assert!(!is_known(&world));
        }
    }
}
