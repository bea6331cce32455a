//! Gathers the items that were in view when the journey began, by the rules of automatic pickup.
//!
//! The map shows only pictures, so a picture decides where to go, and the ground list what to take.

use std::ops::Range;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::journey::{Next, Target};
use super::route::Route;
use super::terrain::{Rules, Terrain};
use crate::client::{Command, CommandQueue, ScriptId};
use crate::faces::things::Survey;
use crate::faces::{Class, Classifier};
use crate::game::Game;
use crate::game::perform::{Result, impossible};
use crate::protocol::{Act, Item, ItemFlags, Point, Stat, Tag};
use crate::text::Text;
use crate::world::World;
use crate::world::faces::Sprite;

/// A bit of the `pickup` command, item types that it takes, and the kinds of their pictures.
const KINDS: &[(u32, Range<u16>, &[&str])] = &[
    (4, 600..610, &["food"]),
    (5, 610..620, &["food", "potion"]),
    (6, 2000..2050, &["money", "gem"]),
    (7, 150..159, &["bow"]),
    (7, 160..165, &["bow"]),
    (8, 159..160, &["missile"]),
    (8, 165..200, &["missile"]),
    (9, 270..280, &["armour"]),
    (10, 260..270, &["armour"]),
    (11, 250..260, &["armour"]),
    (12, 290..300, &["armour"]),
    (13, 300..310, &["armour"]),
    (14, 280..290, &["armour"]),
    (15, 800..850, &["key"]),
    // Only the server knows which weapons are for throwing. It takes them when they are stepped on.
    (16, 0..0, &["weapon"]),
    (17, 100..150, &["weapon"]),
    (19, 650..660, &["potion"]),
    (20, 1000..1010, &["book"]),
    (21, 1020..1030, &["scroll"]),
    (22, 661..662, &["scroll", "book"]),
    (22, 1040..1050, &["scroll", "book"]),
    (23, 450..460, &["wand", "scroll"]),
    (23, 700..750, &["wand", "scroll"]),
    (23, 1010..1020, &["wand", "scroll"]),
    (25, 380..400, &["ring", "amulet"]),
    (26, 620..640, &["flesh"]),
    (27, 50..100, &["container"]),
];

const BY_KIND: u32 = 1 << 31;
const BY_WORTH: u32 = 0xf;
const VALUABLES: u32 = 1 << 6;
const MAGICAL: u32 = 1 << 18;
const NOT_CURSED: u32 = 1 << 24;
/// The bits that say what to take.
const GOODS: u32 = ((1 << 28) - 1) & !NOT_CURSED;
/// With no rules set: all but drink, flesh, containers and what is known to be cursed.
const USUAL: u32 =
    GOODS & !(BY_WORTH | MAGICAL | 1 << 5 | 1 << 16 | 1 << 26 | 1 << 27) | NOT_CURSED;

/// With no rules set, a heavier stack is left once the load would pass half the limit.
const LIGHT_GRAMS: i64 = 2_000;

/// Ends a journey on which the server keeps showing new items.
const MAX_TAKEN: usize = 500;
const MAX_NAMED: usize = 5;

const IN_SHOP: &str = "This is a shop, where goods must be bought.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wish {
    Usual,
    Everything,
    Bits(u32),
}

impl Wish {
    /// Without [`BY_KIND`], the setting is one of the old modes.
    fn of(pickup: u32) -> Self {
        match pickup {
            1 | 2 | 4 | 5 => Self::Everything,
            6 => Self::Bits(MAGICAL),
            7 => Self::Bits(VALUABLES),
            8..BY_KIND => Self::Bits(BY_WORTH),
            BY_KIND.. if pickup & GOODS != 0 => Self::Bits(pickup),
            _ => Self::Usual,
        }
    }

    fn has(self, bits: u32) -> bool {
        match self {
            Self::Usual => USUAL & bits != 0,
            Self::Everything => bits != NOT_CURSED,
            Self::Bits(set) => set & bits != 0,
        }
    }

    fn wants_picture(self, kind: &str) -> bool {
        KINDS.iter().any(|(bit, _, kinds)| self.has(1 << bit) && kinds.contains(&kind))
    }

    fn wants(self, item: &Item, world: &World, classifier: &mut Classifier) -> bool {
        let is_cursed = item.flags.any_of(ItemFlags(ItemFlags::CURSED.0 | ItemFlags::DAMNED.0));
        let is_of_kind = match item.kind {
            0 => self.wants_picture(classifier.look(&world.faces, Sprite::Face(item.face), 3).kind),
            _ => {
                KINDS.iter().any(|(bit, types, _)| self.has(1 << bit) && types.contains(&item.kind))
            }
        };
        let is_magical = self.has(MAGICAL) && item.flags.any_of(ItemFlags::MAGIC) && !is_cursed;
        item.can_be_taken()
            && !(is_cursed && self.has(NOT_CURSED))
            && (self == Self::Everything || is_of_kind || is_magical)
    }
}

#[derive(Default)]
pub struct Loot {
    /// `None` until the first tile is chosen.
    places: Option<FxHashSet<Point>>,
    /// Whether the ground list is known to be that of this tile, with all takes done.
    has_asked_for_ground: bool,
    tried: FxHashSet<Tag>,
    /// The names of what was wanted but is still there.
    left: Vec<Text>,
    unreached: usize,
}

fn is_shop_floor(world: &World, place: Point) -> bool {
    let sprites = world.map.cell(place).into_iter().flat_map(|cell| cell.layers).flatten();
    sprites.filter_map(|it| world.faces.of_sprite(it)).any(|face| face.name.starts_with("shop_"))
}

fn is_on_goods(world: &World) -> bool {
    world.items.at(Tag::GROUND).any(|item| item.flags.any_of(ItemFlags::UNPAID))
}

fn wanted_places(world: &World, classifier: &mut Classifier) -> FxHashSet<Point> {
    let (wish, player) = (Wish::of(world.pickup), world.map.player());
    let is_lying_here = world.items.at(Tag::GROUND).any(|item| wish.wants(item, world, classifier));
    let sightings = classifier.sightings(&world.map, &world.faces);
    let items = sightings.iter().filter(|seen| seen.class == Class::Item && seen.place != player);
    // Neither worth nor magic shows in a picture.
    let wanted = items.filter(|seen| {
        let kind = classifier.look(&world.faces, seen.sprite, seen.layer).kind;
        wish.has(BY_WORTH | MAGICAL) || wish.wants_picture(kind)
    });
    let places = wanted.map(|seen| seen.place).chain(is_lying_here.then_some(player));
    places.filter(|&place| !is_shop_floor(world, place)).collect()
}

impl Loot {
    /// The wanted tile that takes the fewest steps, or else the journey's last words.
    pub fn next_place(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        rules: &Rules,
    ) -> std::result::Result<Point, String> {
        let places = self.places.get_or_insert_with(|| wanted_places(world, classifier));
        let mut terrain = Terrain::new(Survey::new(world, classifier), rules);
        if !places.is_empty()
            && let Ok(route) = Route::search(&mut terrain, None, |_, it| places.contains(&it))
        {
            let place = route.destination().unwrap_or(world.map.player());
            places.remove(&place);
            return Ok(place);
        }
        let mut remark = "Nothing more to gather.".to_owned();
        if !self.left.is_empty() {
            let names = self.left.iter().unique().collect_vec();
            let more = if names.len() > MAX_NAMED { " and more" } else { "" };
            remark += &format!(" Too heavy: {}{more}.", names.iter().take(MAX_NAMED).join(", "));
        }
        match places.len() + self.unreached {
            0 => Err(remark),
            count => Err(format!("{remark} Squares out of reach: {count}.")),
        }
    }

    pub fn end_walk(&mut self, has_arrived: bool) {
        self.unreached += usize::from(!has_arrived);
    }

    /// Takes the wanted items underfoot, one step at a time. `None` when the tile is done.
    pub fn gather(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        queue: &CommandQueue,
    ) -> Option<Next> {
        if !queue.is_idle() || queue.pending(Some(ScriptId::CLIENT)) > 0 {
            return Some(Next::Wait);
        }
        if !std::mem::replace(&mut self.has_asked_for_ground, true) {
            return Some(Next::AwaitEffects);
        }
        self.has_asked_for_ground = false;
        if is_on_goods(world) {
            return Some(Next::End(Err(IN_SHOP.into())));
        }
        let wish = Wish::of(world.pickup);
        let wanted = world.items.at(Tag::GROUND).filter(|it| wish.wants(it, world, classifier));
        let wanted = wanted.collect_vec();
        let mut room = world.stats.get(Stat::WEIGHT_LIMIT) / 2 - i64::from(world.player.weight);
        let fits = |item: &&&Item| {
            let grams = i64::from(item.weight.unwrap_or(0)).saturating_mul(item.count.into());
            let fits = wish != Wish::Usual || grams <= LIGHT_GRAMS || grams <= room;
            room -= if fits && wish == Wish::Usual { grams } else { 0 };
            fits
        };
        let untried = wanted.iter().filter(|item| !self.tried.contains(&item.tag));
        let tags = untried.filter(fits).map(|item| item.tag).collect_vec();
        if tags.is_empty() {
            self.left.extend(wanted.iter().take(MAX_NAMED + 1).map(|it| it.name.singular.clone()));
            return None;
        }
        self.tried.extend(&tags);
        let take = |item| Command::Act(Act::Move { item, to: world.player.tag, count: 0 });
        Some(match self.tried.len() > MAX_TAKEN {
            true => Next::End(Err("There is too much to gather at once.".into())),
            false => Next::SendAll(tags.into_iter().map(take).collect()),
        })
    }
}

impl Game {
    pub(in crate::game) fn start_looting(&mut self, now: Instant) -> Result<()> {
        let world = &self.client.world;
        // The old modes of automatic pickup take unpaid goods from each tile that is crossed.
        if is_on_goods(world) || is_shop_floor(world, world.map.player()) {
            return impossible(IN_SHOP);
        }
        if self.client.queue.is_idle() && wanted_places(world, &mut self.classifier).is_empty() {
            return impossible("You see nothing to gather. `auto-pickup` says what you want.");
        }
        self.start_journey(Target::Loot, now);
        Ok(())
    }
}
