//! What the player knows. Nothing here sees bytes or the screen.

pub mod attitudes;
pub mod company;
pub mod faces;
pub mod item_facts;
pub mod items;
pub mod json;
pub mod map;
pub mod map_name;
pub mod marks;
mod memory;
pub mod messages;
pub mod money;
pub mod rules;
pub mod spot;
pub mod stats;

use std::collections::BTreeMap;

pub use self::map_name::MapName;
use crate::protocol::journal::{Knowledge, Quest, QuestState};
use crate::protocol::magic_map::MagicMap;
use crate::protocol::{
    Item, ItemFlags, ItemUpdate, Player, SkillProgress, Spell, SpellUpdate, Tag,
};
use crate::text::Text;

/// The limit for each of spells, quests and knowledge. The stock game has a few hundred of each.
pub const MAX_LIST_LEN: usize = 5_000;

/// Words in the face names of the containers to which the server gives no type.
const UNTYPED_CONTAINERS: [&str; 5] = ["attache", "container", "depositbox", "frypan_", "mailbox"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    pub rules: rules::Rules,
    pub faces: faces::Faces,
    pub map: map::Map,
    /// Of the map that the player was last known to be on. See [`map::Map::is_identified`].
    pub map_name: Option<MapName>,
    /// The part of the world that this map lies in; empty if the server does not say.
    pub region: Text,
    pub messages: messages::Messages,
    pub company: company::Company,
    pub player: Player,
    pub stats: stats::Stats,
    pub items: items::Items,
    pub item_facts: item_facts::KnownFacts,
    pub spells: BTreeMap<Tag, Spell>,
    pub quests: BTreeMap<u32, Quest>,
    pub knowledge: BTreeMap<u32, Knowledge>,
    /// What is picked up automatically, as the `pickup` command takes it.
    pub pickup: u32,
    /// The latest magic map, which may show a map that the player has left.
    pub magic_map: Option<MagicMap>,
}

impl World {
    /// The present map's name, which on the overworld gives the region. Empty if it is unknown.
    pub fn whereabouts(&self) -> String {
        match &self.map_name {
            Some(map) if map.name.is_empty() || self.region.is_empty() => map.title(),
            Some(map) => map_name::with_numbers(&map.name, &self.region),
            None => String::new(),
        }
    }

    /// Forgets the character. What the server sends only once per connection stays.
    pub fn leave_character(&mut self) {
        self.player = Player::default();
        self.stats.reset();
        self.items = items::Items::default();
        self.item_facts = item_facts::KnownFacts::default();
        self.spells.clear();
        self.quests.clear();
        self.knowledge.clear();
        self.pickup = 0;
        self.company = company::Company::default();
        (self.magic_map, self.map_name) = (None, None);
        self.map.enter_new_map();
    }

    /// Server 0.95.3 reports the player's weight by listing the player among the items on the ground.
    pub fn add_item(&mut self, location: Tag, item: Item) {
        if item.tag == self.player.tag && item.tag != Tag::GROUND {
            self.player.weight = item.weight.unwrap_or(self.player.weight);
        } else {
            self.faces.name_if_nameless(item.face, &item.name.singular);
            self.items.insert(location, item);
        }
    }

    pub fn update_item(&mut self, update: ItemUpdate) {
        if update.tag != self.player.tag {
            return self.update_and_forget(update);
        }
        self.player.weight = update.weight.flatten().unwrap_or(self.player.weight);
        self.player.face = update.face.unwrap_or(self.player.face);
        if let Some(name) = update.name {
            self.player.name = name.singular;
        }
    }

    /// What the player carries outside containers.
    pub fn inventory(&self) -> impl Iterator<Item = &Item> {
        self.items.at(self.player.tag).filter(|_| self.player.tag != Tag::GROUND)
    }

    pub fn is_container(&self, item: &Item) -> bool {
        let face = self.faces.get(item.face).map_or("", |face| &face.name);
        (50..100).contains(&item.kind)
            || item.flags.is_active()
            || item.kind == 0 && UNTYPED_CONTAINERS.iter().any(|word| face.contains(word))
    }

    pub fn open_container(&self) -> Option<&Item> {
        let mut in_reach = self.inventory().chain(self.items.at(Tag::GROUND));
        in_reach.find(|item| item.flags.any_of(ItemFlags::OPEN))
    }

    /// Sorted by name. The server reports an unlearnt skill as level 0.
    pub fn known_skills(&self) -> Vec<(u8, &Text, SkillProgress)> {
        let known = self.stats.skills.iter().filter(|(_, progress)| progress.level > 0);
        let mut skills: Vec<_> = known
            .filter_map(|(&id, &progress)| Some((id, self.rules.skills.get(&id.into())?, progress)))
            .collect();
        skills.sort_by_key(|&(_, name, _)| name);
        skills
    }

    pub fn update_quest(&mut self, state: QuestState) {
        if let Some(quest) = self.quests.get_mut(&state.code) {
            quest.state = state;
        }
    }

    pub fn update_spell(&mut self, update: &SpellUpdate) {
        if let Some(spell) = self.spells.get_mut(&update.tag) {
            spell.mana = update.mana.unwrap_or(spell.mana);
            spell.grace = update.grace.unwrap_or(spell.grace);
            spell.damage = update.damage.unwrap_or(spell.damage);
        }
    }
}

/// Adds to the spells, quests or knowledge, up to [`MAX_LIST_LEN`] entries.
pub fn extend_list<K: Ord, V>(list: &mut BTreeMap<K, V>, entries: Vec<V>, key: fn(&V) -> K) {
    for entry in entries {
        if list.len() < MAX_LIST_LEN || list.contains_key(&key(&entry)) {
            list.insert(key(&entry), entry);
        }
    }
}
