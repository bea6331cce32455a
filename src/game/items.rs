//! What each verb does to an item, and what keeps gear from being lost.

use std::iter::repeat_n;

use super::perform::{Refusal, Result, impossible};
use super::{Event, Game, Source};
use crate::action::Verb;
use crate::client::Command;
use crate::protocol::{Act, Item, ItemFlags, Tag};
use crate::world::World;

const CONSUMABLES: std::ops::Range<u16> = 600..700;
const WANDS: std::ops::Range<u16> = 700..750;
const MAX_APPLIES: u32 = 100;

/// Tells one kind of item from another, and lasts longer than the item's tag does.
fn identity(item: &Item) -> String {
    let lasting = ItemFlags::UNIDENTIFIED.0 | ItemFlags::CURSED.0 | ItemFlags::DAMNED.0;
    let words = ItemFlags(item.flags.0 & lasting).words().map(|word| format!(" ({word})"));
    item.name.singular.to_string() + &words.collect::<String>()
}

fn is_carried(tag: Tag, world: &World) -> bool {
    world.items.location(tag) == Some(world.player.tag)
}

fn is_locked(item: &Item) -> bool {
    item.flags.any_of(ItemFlags::LOCKED)
}

/// The line that does `verb` to a carried item from a quick slot or a macro.
pub fn command_line(verb: Verb, tag: Tag, world: &World) -> Option<String> {
    let verb = match verb {
        Verb::Apply | Verb::Open => "apply",
        Verb::Examine => "examine",
        Verb::Drop => "drop",
        Verb::Mark => "mark",
        _ => return None,
    };
    let item = world.items.get(tag).filter(|_| is_carried(tag, world))?;
    Some(format!("item {verb} {}", identity(item)))
}

/// The container underfoot, an open one first; or else the open one that is carried.
pub fn nearest_container(world: &World) -> Option<&Item> {
    let underfoot = || world.items.at(Tag::GROUND).filter(|item| world.is_container(item));
    let open = underfoot().find(|item| item.flags.any_of(ItemFlags::OPEN));
    open.or(underfoot().next()).or(world.open_container())
}

/// How many applies take an item out of use before it is dropped. Of an item in use, the server drops
/// only what is inside: a sack's contents, a wand's spell, or the script of a magic sword.
fn applies_before_drop(item: &Item, world: &World) -> usize {
    let is_twin = |other: &Item| other.tag != item.tag && other.name == item.name;
    match item.flags {
        _ if !is_carried(item.tag, world) => 0,
        flags if flags.any_of(ItemFlags::OPEN) => 1,
        // A container must be opened before it can be closed.
        flags if flags.is_active() => 2,
        flags if flags.is_readied() && WANDS.contains(&item.kind) => 1,
        // Gear that is taken off joins its twin's stack, and its tag then names nothing.
        _ if world.inventory().any(is_twin) => 0,
        flags => (flags.is_readied() || flags.is_worn()).into(),
    }
}

/// What to send for `verb`. `locks` says whether `Verb::Lock` locks or unlocks.
fn acts(verb: Verb, item: &Item, count: u32, locks: bool, world: &World) -> Vec<Act> {
    let (tag, is) = (item.tag, |flag: ItemFlags| item.flags.any_of(flag));
    let move_to = |to: Tag| Act::Move { item: tag, to, count };
    let container = world.open_container().map(|open| open.tag).filter(|&open| open != tag);
    match verb {
        _ if item.is_next_page() => vec![Act::Apply(tag)],
        // Only these are applied several times: a second apply would take gear off again.
        Verb::Apply if CONSUMABLES.contains(&item.kind) => {
            vec![Act::Apply(tag); count.min(item.count).clamp(1, MAX_APPLIES) as usize]
        }
        // A carried container takes one apply to ready it, and another to open it.
        Verb::Open if is_carried(tag, world) && !is(ItemFlags::OPEN) && !is(ItemFlags::APPLIED) => {
            vec![Act::Apply(tag); 2]
        }
        Verb::Apply | Verb::Open => vec![Act::Apply(tag)],
        Verb::Examine => vec![Act::Examine(tag)],
        Verb::Take => vec![move_to(world.player.tag)],
        Verb::Drop => repeat_n(Act::Apply(tag), applies_before_drop(item, world))
            .chain([move_to(Tag::GROUND)])
            .collect(),
        Verb::Put => container.map(move_to).into_iter().collect(),
        Verb::Lock => vec![Act::Lock(tag, locks)],
        Verb::Mark | Verb::Inscribe => vec![Act::Mark(tag)],
        Verb::Ready | Verb::Use | Verb::Travel | Verb::Sort => Vec::new(),
    }
}

impl Game {
    /// Finds the item by its [`identity`]. The server's own search by name would take any sword for any other.
    pub(super) fn use_named_item(&mut self, source: Source, verb: Verb, name: &str) -> Result<()> {
        let count = self.begin_action(source);
        let named = self.world().inventory().filter(|it| identity(it).eq_ignore_ascii_case(name));
        // Of two items that look alike, the player means the one that is locked.
        match named.max_by_key(|item| is_locked(item)) {
            Some(item) => self.use_items(source, verb, &[item.tag], count),
            None => impossible(format!("You carry no {name}.")),
        }
    }

    /// Does `verb` to each item. A refusal for one item does not stop the others.
    pub(super) fn use_items(
        &mut self,
        source: Source,
        verb: Verb,
        tags: &[Tag],
        count: u32,
    ) -> Result<()> {
        let mut items: Vec<Item> =
            tags.iter().filter_map(|&tag| self.world().items.get(tag)).cloned().collect();
        if verb == Verb::Drop {
            // Opening one container closes another, so the open one must go first.
            items.sort_by_key(|item| !item.flags.any_of(ItemFlags::OPEN));
            let has_container = items.iter().any(|item| self.world().is_container(item));
            if self.applied_container.take_if(|_| has_container).is_some() {
                return impossible("A container is still opening or closing. Try again.");
            }
        }
        let (locks, mut refusal) = (!items.iter().all(is_locked), None);
        for item in &items {
            if let Some(line) = command_line(verb, item.tag, self.world()) {
                self.record(source, &line, count);
            }
            if let Err(latest) = self.use_item(source, verb, item, count, locks) {
                refusal.replace(latest).inspect(|earlier| self.warn(&earlier.to_string()));
            }
        }
        self.events.extend(source.script().is_none().then(|| Event::Sent("".into())));
        refusal.map_or(Ok(()), Err)
    }

    fn use_item(
        &mut self,
        source: Source,
        verb: Verb,
        item: &Item,
        count: u32,
        locks: bool,
    ) -> Result<()> {
        let world = self.world();
        let (acts, is_container) =
            (acts(verb, item, count, locks, world), world.is_container(item));
        if let Some(&Act::Move { to, .. }) = acts.last() {
            // What may not be dropped is not taken off either.
            self.check_lock(source, item.tag, to)?;
            if verb == Verb::Put && is_container && !is_carried(to, world) {
                return impossible(format!(
                    "One container cannot hold another: the server would empty your {} into it, \
                     locked things too.",
                    item.name.singular
                ));
            }
        }
        if is_container && is_carried(item.tag, world) && acts.contains(&Act::Apply(item.tag)) {
            self.applied_container = Some((item.tag, item.flags));
        }
        acts.into_iter().try_for_each(|act| self.enqueue(source, Command::Act(act)))
    }

    /// Writes a spell on the marked scroll.
    pub(super) fn inscribe(&mut self, source: Source, spell: Tag) -> Result<()> {
        let world = self.world();
        let has_skill = world.spells.get(&spell).is_some_and(|spell| {
            let skill = world.stats.skills.get(&spell.skill);
            skill.is_some_and(|skill| i16::from(skill.level) >= spell.level.max(1))
        });
        if !has_skill {
            return impossible("You lack the skill to cast that spell, so you cannot write it.");
        }
        // Newer servers ignore the `inscribe` packet; the skill writes whichever spell is ready.
        self.enqueue(source, format!("cast {}", spell.0).as_str().into())?;
        self.enqueue(source, "use_skill inscription".into())
    }

    /// Refuses to part with a locked item. The server ignores locks on `move`, and dropped starting gear vanishes.
    pub(super) fn check_lock(&self, source: Source, tag: Tag, to: Tag) -> Result<()> {
        let world = self.world();
        let pending = source.script().and_then(|script| self.pending_locks.get(&(script, tag)));
        let stays_carried = to == world.player.tag || is_carried(to, world);
        match world.items.get(tag) {
            Some(item) if pending.copied().unwrap_or(is_locked(item)) && !stays_carried => {
                Err(Refusal::Locked(item.name.singular.clone()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn forget_confirmed_changes(&mut self) {
        let items = &self.client.world.items;
        self.applied_container
            .take_if(|(tag, old)| items.get(*tag).map(|it| it.flags) != Some(*old));
        self.pending_locks
            .retain(|&(_, tag), locked| items.get(tag).map(is_locked) == Some(!*locked));
    }
}
