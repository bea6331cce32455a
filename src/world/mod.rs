//! What the player knows. Nothing here sees bytes or the screen.

pub mod faces;
pub mod items;
pub mod map;
mod memory;
pub mod messages;
pub mod rules;
pub mod stats;

use std::collections::BTreeMap;

use crate::protocol::item::{ItemUpdate, Player, Tag};
use crate::protocol::spell::{Spell, SpellUpdate};

/// The stock game has about 250.
const MOST_SPELLS: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    pub rules: rules::Rules,
    pub faces: faces::Faces,
    pub map: map::Map,
    pub messages: messages::Messages,
    pub player: Player,
    pub stats: stats::Stats,
    pub items: items::Items,
    pub spells: BTreeMap<Tag, Spell>,
}

impl World {
    /// Forgets the character. What the server sends only once per connection stays.
    pub fn leave_character(&mut self) {
        self.player = Player::default();
        self.stats.reset();
        self.items = items::Items::default();
        self.spells.clear();
        self.map.enter_new_map();
    }

    pub fn update_item(&mut self, update: ItemUpdate) {
        if update.tag != self.player.tag {
            return self.items.update(update);
        }
        self.player.weight = update.weight.flatten().unwrap_or(self.player.weight);
        self.player.face = update.face.unwrap_or(self.player.face);
        if let Some(name) = update.name {
            self.player.name = name.singular;
        }
    }

    pub fn add_spells(&mut self, spells: Vec<Spell>) {
        let room = MOST_SPELLS.saturating_sub(self.spells.len());
        self.spells.extend(spells.into_iter().take(room).map(|spell| (spell.tag, spell)));
    }

    pub fn update_spell(&mut self, update: &SpellUpdate) {
        if let Some(spell) = self.spells.get_mut(&update.tag) {
            spell.mana = update.mana.unwrap_or(spell.mana);
            spell.grace = update.grace.unwrap_or(spell.grace);
            spell.damage = update.damage.unwrap_or(spell.damage);
        }
    }
}
