//! Follows the creatures in view, and learns from what they do which are hostile.
//!
//! The server gives creatures no ids. One is taken to be the nearest of its name in the last view.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::faces::{Class, Sighting};
use crate::protocol::{Channel, Message, Point, Spell, Stat, Topic};
use crate::text::Text;
use crate::world::World;
use crate::world::attitudes::Attitude;
use crate::world::map::Map;

/// How far a creature can move between two views.
const MAX_MOVE: u32 = 2;

/// A creature that cannot be attacked gives no message. A weapon that is not ready gives none either, but not so often.
const MAX_SILENT_BLOWS: u8 = 6;

/// A map with peaceful creatures of this many names is inhabited.
const MIN_KINDS_OF_INHABITANTS: usize = 2;

const MAX_OUT_OF_SIGHT: usize = 64;
const MAX_PETS: usize = 64;
const MAX_NAMES: usize = 256;

const REFUSALS_TO_ATTACK: [&str; 4] =
    ["You avoid attacking", "You can't push", "You pushed", "You withhold your attack"];

struct Creature {
    seen: Sighting,
    observed: Option<Attitude>,
    silent_blows: u8,
    is_target: bool,
    is_in_sight: bool,
    /// Whether it counts as a pet only because of its name, or of when it appeared.
    is_presumed_pet: bool,
}

impl Creature {
    fn is_pet(&self) -> bool {
        self.observed == Some(Attitude::Pet)
    }
}

#[derive(Default)]
pub struct Creatures {
    all: Vec<Creature>,
    player: Point,
    health: i64,
    /// The names of those on this map that have fought the player, or been shot at as the target.
    enemies: FxHashSet<Text>,
    inhabitants: FxHashSet<Text>,
    /// The names of the pets that are out of sight. Pets wander, turn invisible and follow through exits.
    missing_pets: Vec<Text>,
    magic: i64,
    may_have_summoned: bool,
}

impl Creatures {
    pub fn handle_new_map(&mut self) {
        let Self { all, mut missing_pets, .. } = std::mem::take(self);
        missing_pets.extend(all.into_iter().filter(Creature::is_pet).map(|it| it.seen.name));
        self.missing_pets = missing_pets;
    }

    pub fn follow(&mut self, mut sightings: Vec<Sighting>, map: &Map) {
        sightings.retain(|seen| matches!(seen.class, Class::Creature | Class::Generator));
        let (mut earlier, left) =
            (std::mem::take(&mut self.all), std::mem::replace(&mut self.player, map.player()));
        for reach in 0..=MAX_MOVE {
            sightings.retain(|seen| {
                let is_same = |old: &Creature| {
                    old.seen.head.distance(seen.head) <= reach && old.seen.name == seen.name
                };
                let Some(index) = earlier.iter().position(is_same) else { return true };
                let old = earlier.swap_remove(index);
                // Only a pet changes places with the player.
                let has_swapped = (old.seen.head, seen.head) == (map.player(), left);
                let observed = old.observed.or(has_swapped.then_some(Attitude::Pet));
                self.all.push(Creature { seen: seen.clone(), observed, is_in_sight: true, ..old });
                false
            });
        }
        self.missing_pets.extend(earlier.extract_if(.., |it| it.is_pet()).map(|it| it.seen.name));
        self.missing_pets.truncate(MAX_PETS);
        for seen in sightings {
            let is_presumed_pet = self.claim_as_pet(&seen);
            self.all.push(Creature {
                seen,
                observed: is_presumed_pet.then_some(Attitude::Pet),
                silent_blows: 0,
                is_target: false,
                is_in_sight: true,
                is_presumed_pet,
            });
        }
        self.may_have_summoned = false;
        let peaceful = self.all.iter().filter(|it| it.seen.attitude == Attitude::Peaceful);
        let room = MIN_KINDS_OF_INHABITANTS.saturating_sub(self.inhabitants.len());
        let names = peaceful.map(|it| &it.seen.name).filter(|it| !self.inhabitants.contains(*it));
        self.inhabitants.extend(names.take(room).cloned().collect::<Vec<_>>());
        earlier.retain(|old| old.observed.is_some() && !map.is_in_sight(old.seen.place));
        let hidden = earlier.into_iter().take(MAX_OUT_OF_SIGHT);
        self.all.extend(hidden.map(|old| Creature { is_in_sight: false, is_target: false, ..old }));
    }

    /// Whether a newcomer is a missing pet, or has just been summoned. Both appear beside their owner.
    fn claim_as_pet(&mut self, seen: &Sighting) -> bool {
        let is_near = seen.place.distance(self.player) <= MAX_MOVE;
        let may_be_missing = is_near || !self.enemies.contains(&seen.name);
        seen.class == Class::Creature
            && (is_near && self.may_have_summoned
                || may_be_missing && self.forget_missing_pet(&seen.name))
    }

    fn forget_missing_pet(&mut self, name: &str) -> bool {
        let index = self.missing_pets.iter().position(|it| it.as_str() == name);
        index.map(|index| self.missing_pets.swap_remove(index)).is_some()
    }

    fn handle_pet_death(&mut self, name: &str) {
        if !self.forget_missing_pet(name) {
            let pet = self.all.iter_mut().find(|it| it.is_pet() && it.seen.name.as_str() == name);
            pet.into_iter().for_each(|pet| pet.observed = None);
        }
    }

    fn in_sight(&mut self) -> impl Iterator<Item = &mut Creature> {
        self.all.iter_mut().filter(|it| it.is_in_sight)
    }

    pub fn observed(&self) -> FxHashMap<Point, Attitude> {
        let in_sight = self.all.iter().filter(|it| it.is_in_sight);
        in_sight.filter_map(|it| Some((it.seen.head, it.observed?))).collect()
    }

    /// `stepped_at` is the tile of the player's step that the server is carrying out, if any.
    pub fn handle_message(&mut self, message: &Message, stepped_at: Option<Point>) {
        if message.topic.channel() == Channel::Chat {
            return;
        }
        let (text, player) = (message.plain_text(), self.player);
        let is_bumped = |seen: &Sighting| Some(seen.place) == stepped_at;
        let acts = |seen: &Sighting, prefix: &str| {
            let rest = text.strip_prefix(prefix).and_then(|it| it.strip_prefix(seen.name.as_str()));
            rest.is_some_and(|rest| rest.starts_with([' ', '\'']))
        };
        match message.topic {
            _ if REFUSALS_TO_ATTACK.iter().any(|words| text.starts_with(words)) => {
                self.observe(is_bumped, Attitude::Peaceful)
            }
            Topic::DID_HIT | Topic::MISSED if text.starts_with("You ") => {
                self.observe(is_bumped, Attitude::Hostile)
            }
            Topic::PET_HIT => self.observe(|seen| acts(seen, "Your "), Attitude::Pet),
            Topic::PET_DIED => {
                let name = text.strip_prefix("Your pet, the ").and_then(|it| it.split(',').next());
                name.inspect(|name| self.handle_pet_death(name));
            }
            Topic::WAS_HIT | Topic::MISSED => {
                let attacker = self.in_sight().find(|it| acts(&it.seen, ""));
                attacker.map(|it| it.seen.name.clone()).inspect(|name| self.add_enemy(name));
                let is_beside = |seen: &Sighting| seen.place.distance(player) <= 1;
                self.observe(|seen| acts(seen, "") && is_beside(seen), Attitude::Hostile)
            }
            _ => {}
        }
    }

    /// Does nothing unless exactly one creature fits.
    fn observe(&mut self, fits: impl Fn(&Sighting) -> bool, attitude: Attitude) {
        let mut fitting = self.all.iter_mut().filter(|it| it.is_in_sight && fits(&it.seen));
        if let (Some(creature), None) = (fitting.next(), fitting.next()) {
            (creature.observed, creature.silent_blows) = (Some(attitude), 0);
            creature.is_presumed_pet = false;
            let name = creature.seen.name.clone();
            // An angered townsman does not make enemies of all who look like him.
            if attitude == Attitude::Hostile && creature.seen.attitude == Attitude::Hostile {
                self.add_enemy(&name);
            }
        }
    }

    /// The server seldom says who has struck. Those beside the player who look hostile are suspected.
    pub fn handle_stats(&mut self, world: &World) {
        let health = world.stats.get(Stat::HP);
        let magic = world.stats.get(Stat::MANA) + world.stats.get(Stat::GRACE);
        if magic < std::mem::replace(&mut self.magic, magic) {
            self.may_have_summoned = world.spells.values().any(Spell::is_summoning);
        }
        if health < std::mem::replace(&mut self.health, health) {
            let player = self.player;
            if !self.in_sight().any(|it| it.seen.is_hostile() && !it.is_pet()) {
                let beside = self.in_sight().filter(|it| it.seen.place.distance(player) <= 1);
                beside.filter(|it| it.is_presumed_pet).for_each(|it| it.observed = None);
            }
            let is_suspect =
                |seen: &Sighting| seen.is_hostile() && seen.place.distance(player) <= 1;
            let suspects = self.in_sight().filter(|it| is_suspect(&it.seen));
            let names: Vec<_> = suspects.map(|it| it.seen.name.clone()).collect();
            names.iter().for_each(|name| self.add_enemy(name));
        }
    }

    pub fn add_enemy(&mut self, name: &Text) {
        if self.enemies.len() < MAX_NAMES {
            self.enemies.insert(name.clone());
        }
    }

    pub fn handle_blow(&mut self, place: Point) {
        for creature in self.in_sight().filter(|it| it.seen.place == place) {
            creature.silent_blows = creature.silent_blows.saturating_add(1);
            if creature.silent_blows > MAX_SILENT_BLOWS {
                creature.observed.get_or_insert(Attitude::Peaceful);
            }
        }
    }

    /// Whether only its face speaks against a creature that may be a player, or lives among the peaceful.
    pub fn is_doubtful(&self, seen: &Sighting, is_called_foe: bool) -> bool {
        let is_peaceful = |it: &Creature| it.is_in_sight && it.seen.attitude == Attitude::Peaceful;
        let is_inhabited =
            self.inhabitants.len() >= MIN_KINDS_OF_INHABITANTS || self.all.iter().any(is_peaceful);
        let is_certain = |it: &Creature| it.is_target || it.observed == Some(Attitude::Hostile);
        let is_of_enemy_kind = is_called_foe || self.enemies.contains(&seen.name);
        seen.class == Class::Creature
            && (seen.may_be_player || is_inhabited && !is_of_enemy_kind)
            && !self.all.iter().any(|it| it.seen.head == seen.head && is_certain(it))
    }

    /// The tile of the target's head.
    pub fn target(&self) -> Option<Point> {
        self.all.iter().find(|it| it.is_target).map(|it| it.seen.head)
    }

    pub fn set_target(&mut self, target: Option<&Sighting>) {
        let is_it = |seen: &Sighting| {
            target.is_some_and(|target| (target.head, target.layer) == (seen.head, seen.layer))
        };
        self.in_sight().for_each(|it| it.is_target = is_it(&it.seen));
    }
}
