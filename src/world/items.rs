//! Items by where they are: the ground, the player, or a container.

use std::collections::{BTreeMap, HashMap};

use crate::protocol::{Item, ItemFlags, ItemUpdate, Tag};

/// Far above the few hundred that a hoarder carries.
pub const MAX_ITEMS: usize = 50_000;

/// The number of inventory letters, small and capital.
const LETTERS: usize = 52;

/// A location, and the order of arrival there.
type Slot = (Tag, u64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Items {
    items: BTreeMap<Slot, Item>,
    slots: HashMap<Tag, Slot>,
    arrivals: u64,
    /// For each location, the item that has each letter. An item keeps its letter until it leaves.
    letters: HashMap<Tag, [Option<Tag>; LETTERS]>,
}

impl Items {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// In the server's order, which for the ground is topmost first.
    pub fn at(&self, location: Tag) -> impl Iterator<Item = &Item> {
        self.items.range((location, 0)..=(location, u64::MAX)).map(|(_, item)| item)
    }

    /// Each item with its location, in the server's order.
    pub fn iter(&self) -> impl Iterator<Item = (Tag, &Item)> {
        self.items.iter().map(|(&(location, _), item)| (location, item))
    }

    pub fn get(&self, tag: Tag) -> Option<&Item> {
        self.items.get(self.slots.get(&tag)?)
    }

    pub fn location(&self, tag: Tag) -> Option<Tag> {
        self.slots.get(&tag).map(|&(location, _)| location)
    }

    /// The index of the item's letter in its location. `None` if all were taken when it arrived.
    pub fn letter_index(&self, location: Tag, tag: Tag) -> Option<usize> {
        self.letters.get(&location)?.iter().position(|&owner| owner == Some(tag))
    }

    /// An item whose tag is known moves, and takes its contents along.
    pub fn insert(&mut self, location: Tag, item: Item) {
        self.arrivals += 1;
        let (slot, tag) = ((location, self.arrivals), item.tag);
        let earlier = self.slots.insert(tag, slot);
        self.items.insert(slot, item);
        if let Some(earlier) = earlier {
            self.items.remove(&earlier);
            if earlier.0 == location {
                return;
            }
            self.free_letter(earlier.0, tag);
        }
        let letters = self.letters.entry(location).or_insert([None; LETTERS]);
        if let Some(owner) = letters.iter_mut().find(|owner| owner.is_none()) {
            *owner = Some(tag);
        }
    }

    fn free_letter(&mut self, location: Tag, tag: Tag) {
        if let Some(letters) = self.letters.get_mut(&location) {
            letters.iter_mut().filter(|owner| **owner == Some(tag)).for_each(|owner| *owner = None);
            if *letters == [None; LETTERS] {
                self.letters.remove(&location);
            }
        }
    }

    pub fn update(&mut self, update: ItemUpdate) {
        let Some(&slot) = self.slots.get(&update.tag) else { return };
        let Some(item) = self.items.get_mut(&slot) else { return };
        if let Some(flags) = update.flags {
            // Updates never carry this flag.
            item.flags = ItemFlags(flags.0 | item.flags.0 & ItemFlags::FIXED.0);
        }
        item.weight = update.weight.unwrap_or(item.weight);
        item.face = update.face.unwrap_or(item.face);
        item.count = update.count.unwrap_or(item.count);
        if let Some(name) = update.name {
            item.name = name;
        }
        if let Some(location) = update.location.filter(|&location| location != slot.0) {
            let item = item.clone();
            self.insert(location, item);
        }
    }

    /// Removes an item and all that is inside it.
    pub fn remove(&mut self, tag: Tag) {
        let mut to_remove = vec![tag];
        while let Some(tag) = to_remove.pop() {
            if let Some(slot) = self.slots.remove(&tag) {
                self.items.remove(&slot);
                self.free_letter(slot.0, tag);
                to_remove.extend(self.at(tag).map(|item| item.tag));
            }
        }
    }

    /// Empties a location, but not the containers that were there: the ground is redrawn whole
    /// while a chest on it stays open, and the chest's contents are not sent again.
    pub fn clear(&mut self, location: Tag) {
        self.letters.remove(&location);
        let cleared = self.items.extract_if((location, 0)..=(location, u64::MAX), |_, _| true);
        for (_, item) in cleared {
            self.slots.remove(&item.tag);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAYER: Tag = Tag(1);

    fn item(tag: u32) -> Item {
        Item { tag: Tag(tag), ..Item::default() }
    }

    fn tags(items: &Items, location: Tag) -> Vec<u32> {
        items.at(location).map(|item| item.tag.0).collect()
    }

    #[test]
    fn known_tag_moves_rather_than_doubles() {
        let mut items = Items::default();
        items.insert(Tag::GROUND, item(9));
        items.insert(Tag::GROUND, item(7));
        items.insert(Tag::GROUND, item(8));
        items.insert(PLAYER, item(7));
        assert_eq!(tags(&items, Tag::GROUND), [9, 8]);
        assert_eq!(tags(&items, PLAYER), [7]);
    }

    #[test]
    fn removing_containers_that_hold_each_other_ends() {
        let mut items = Items::default();
        items.insert(Tag(2), item(3));
        items.insert(Tag(3), item(2));
        items.remove(Tag(2));
        assert_eq!(items.len(), 0);
    }

    #[test]
    fn flag_update_leaves_a_fixed_item_fixed() {
        let mut items = Items::default();
        let lever = Item { flags: ItemFlags::FIXED, ..item(5) };
        items.insert(Tag::GROUND, lever);
        items.update(ItemUpdate {
            tag: Tag(5),
            flags: Some(ItemFlags(0x2000)),
            ..ItemUpdate::default()
        });
        assert_eq!(items.at(Tag::GROUND).next().unwrap().flags, ItemFlags(0x6000));
    }
}
