//! Decides which items to ask the server about, and when.
//!
//! Only what someone wants to know is asked, a few items at a time, and only while no command
//! waits. The answers are the only thing that moves this on, so an idle client stays idle.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use itertools::{Itertools, chain};

use super::perform::impossible;
use super::{Game, Source};
use crate::action::Purpose;
use crate::protocol::{Act, Item, ItemFlags, Request, Tag};
use crate::text::Text;
use crate::world::World;

/// How many items one list or action may ask about.
pub const MAX_WANTED: usize = 200;

/// An answer has a few hundred bytes, and whatever the player does next is answered after it.
const MAX_AT_ONCE: usize = 6;
const MAX_AT_ONCE_ON_NARROW_LINK: usize = 2;

/// How long an action waits for the next answers.
const PATIENCE: Duration = Duration::from_secs(10);

const WANDS: std::ops::Range<u16> = 700..750;

#[derive(Default)]
pub(super) struct Appraisal {
    is_link_narrow: bool,
    /// What an open list shows, the most wanted first.
    shown: Vec<Tag>,
    /// What an action waits for, and until when.
    required: Vec<Tag>,
    deadline: Option<Instant>,
    /// The actions that are carried out once their facts are in, each with its name and count.
    waiting: Vec<(Source, Purpose, Text, u32)>,
    /// The unidentified items that the player has examined, and so has tried to identify.
    tried: HashSet<Tag>,
}

impl Appraisal {
    pub fn new(is_link_narrow: bool) -> Self {
        Self { is_link_narrow, ..Self::default() }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn is_busy(&self) -> bool {
        self.deadline.is_some()
    }

    pub fn cancel(&mut self) {
        (self.required, self.deadline, self.waiting) = Default::default();
    }

    fn may_ask(&self, item: &Item, world: &World) -> bool {
        !item.is_next_page() && (self.tried.contains(&item.tag) || !would_try_skill(item, world))
    }

    /// Those of the items that the server could tell more about.
    fn unknown(&self, tags: impl Iterator<Item = Tag>, world: &World) -> Vec<Tag> {
        let items = tags.filter_map(|tag| world.items.get(tag));
        // One answer tells whether this tile is a shop's, and only then are the others worth asking again.
        let mut is_shop = world.is_on_shop_floor();
        let is_unknown = |item: &&Item| match is_shop {
            _ if world.facts(item).is_none() => true,
            _ if !world.has_facts_from_elsewhere(item) => false,
            Some(is_shop) => is_shop && world.price(item).is_none(),
            None => is_shop.replace(false).is_none(),
        };
        items.filter(|it| self.may_ask(it, world)).filter(is_unknown).map(|it| it.tag).collect()
    }
}

/// Whether `examine` would use a skill on the item. Identifying may be tried only once, so that is the player's to do.
pub fn would_try_skill(item: &Item, world: &World) -> bool {
    const ALL: [&str; 7] =
        ["smithery", "bowyer", "jeweler", "literacy", "thaumaturgy", "alchemy", "woodsman"];
    let skills: &[&str] = match item.kind {
        _ if !item.flags.any_of(ItemFlags::UNIDENTIFIED) => return false,
        100..150 | 250..380 => &["smithery"],
        150..200 => &["bowyer"],
        380..400 | 2010..2050 => &["jeweler"],
        661 | 1000..1050 => &["literacy"],
        700..750 => &["thaumaturgy"],
        50..100 | 600..=660 => &["alchemy", "woodsman"],
        2000..2010 => &["alchemy", "jeweler"],
        _ => &ALL,
    };
    let applies = |name: &str| skills.contains(&name) || name.starts_with("sense ");
    world.known_skills().iter().any(|(_, name, _)| applies(name))
}

impl Game {
    /// Says which items a list shows. Their facts are asked for while it does.
    pub fn show_items(&mut self, mut tags: Vec<Tag>) {
        tags.truncate(MAX_WANTED);
        self.appraisal.shown = tags;
    }

    /// Asks about the items, and keeps the game busy until their facts are in.
    pub(super) fn require_facts(&mut self, tags: Vec<Tag>, now: Instant) {
        if self.is_playing() && !self.client.dialect().is_classic() {
            let all = chain(tags, std::mem::take(&mut self.appraisal.required));
            self.appraisal.required = all.unique().take(MAX_WANTED).collect();
        }
        self.appraisal.deadline = Some(now + PATIENCE);
    }

    /// Has [`Self::use_best_match`] called when the required facts are in.
    pub(super) fn when_appraised(&mut self, source: Source, purpose: Purpose, name: Text) {
        let count = self.begin_action(source);
        match self.appraisal.waiting.len() < MAX_WANTED {
            true => self.appraisal.waiting.push((source, purpose, name, count)),
            false => self.client.fail_action("Too many actions wait for the server.".into()),
        }
    }

    pub(super) fn advance_appraisal(&mut self, now: Instant) {
        let appraisal = &self.appraisal;
        let Some(deadline) = appraisal.deadline else { return };
        // What the player has sent may still change the items, or the tile.
        let is_done =
            appraisal.unknown(appraisal.required.iter().copied(), self.world()).is_empty()
                && (appraisal.waiting.is_empty() || !self.client.queue.is_stepping());
        if !is_done && now < deadline {
            return;
        }
        let waiting = std::mem::take(&mut self.appraisal.waiting);
        self.appraisal.cancel();
        for (source, purpose, name, count) in waiting {
            let result = match is_done {
                true => self.use_best_match(source, purpose, &name, count),
                false => impossible("The server has not described your items."),
            };
            if let Err(refusal) = result {
                self.client.fail_action(refusal.to_string());
            }
        }
    }

    /// Call when nothing else is to be sent. Returns whether it has asked.
    pub(super) fn ask_about_items(&mut self, now: Instant) -> bool {
        let (client, appraisal) = (&self.client, &self.appraisal);
        let (world, queue) = (&client.world, &client.queue);
        let is_resting =
            queue.is_empty() && !queue.is_stepping() && queue.tracker.unconfirmed.is_empty();
        let can_answer = !client.dialect().is_classic() && client.query().is_none();
        if !self.is_playing() || !can_answer || !is_resting || client.is_looking() {
            return false;
        }
        // A shopper sees the price of the goods underfoot without opening a list.
        let is_shopping = !appraisal.is_link_narrow && !self.is_travelling();
        let goods = chain(world.items.at(Tag::GROUND), world.inventory()).take(MAX_WANTED);
        let goods = goods.filter(|it| is_shopping && it.flags.any_of(ItemFlags::UNPAID));
        let goods = goods.filter(|it| world.facts(it).is_none()).map(|it| it.tag);
        let wanted = chain(&appraisal.shown, &appraisal.required).copied().chain(goods);
        let is_repeating = client.may_be_repeating();
        let wanted = wanted.filter(|tag| !is_repeating || appraisal.required.contains(tag));
        let mut tags = appraisal.unknown(wanted.unique(), world);
        tags.truncate(match appraisal.is_link_narrow {
            true => MAX_AT_ONCE_ON_NARROW_LINK,
            false => MAX_AT_ONCE,
        });
        if tags.iter().any(|tag| appraisal.required.contains(tag)) {
            self.appraisal.deadline = Some(now + PATIENCE);
        }
        if !tags.is_empty() {
            self.client.examine(&tags);
        }
        !tags.is_empty()
    }

    /// Nothing marks the end of the answer to a player's `examine`, so it is asked for again, to keep.
    pub(super) fn handle_item_request(&mut self, request: &Request, now: Instant) {
        let world = &mut self.client.world;
        let examined = match request {
            &Request::Act(Act::Examine(tag)) => {
                self.appraisal.tried.retain(|&it| world.items.get(it).is_some());
                self.appraisal.tried.insert(tag);
                vec![tag]
            }
            Request::Command { text, .. } => match text.trim().split_once(' ') {
                Some(("examine", name)) => {
                    let name = name.trim().to_lowercase();
                    let is_named = |it: &&Item| it.name.singular.to_lowercase().contains(&name);
                    world.inventory().filter(is_named).map(|it| it.tag).collect()
                }
                _ if text.trim() == "examine" => {
                    world.items.at(Tag::GROUND).take(1).map(|it| it.tag).collect()
                }
                // No update tells that a shot has spent a charge.
                _ if text.contains("fire") || text.ends_with(" f") => {
                    let is_ready = |it: &&Item| it.flags.any_of(ItemFlags::APPLIED);
                    let wands = world.inventory().filter(|it| WANDS.contains(&it.kind));
                    let spent = wands.filter(is_ready).map(|it| it.tag).collect_vec();
                    return spent.into_iter().for_each(|tag| world.item_facts.forget(tag));
                }
                _ => return,
            },
            _ => return,
        };
        self.require_facts(examined, now);
    }
}
