//! What each verb does to an item, and what keeps gear from being lost.

use super::perform::{Refusal, Result, impossible};
use super::{Event, Game, Source};
use crate::action::Verb;
use crate::client::Command;
use crate::protocol::{Act, Item, ItemFlags, Tag};
use crate::world::World;

const CONSUMABLES: std::ops::Range<u16> = 600..700;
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
    let underfoot = || world.items.at(Tag::GROUND).filter(|item| item.is_container());
    let open = underfoot().find(|item| item.flags.any_of(ItemFlags::OPEN));
    open.or(underfoot().next()).or(world.open_container())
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
        Verb::Drop => vec![move_to(Tag::GROUND)],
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
        let items: Vec<Item> =
            tags.iter().filter_map(|&tag| self.world().items.get(tag)).cloned().collect();
        let (locks, mut refusal) = (!items.iter().all(is_locked), None);
        for item in &items {
            if let Some(line) = command_line(verb, item.tag, self.world()) {
                self.record(source, &line, count);
            }
            let mut acts = acts(verb, item, count, locks, self.world()).into_iter();
            if let Err(latest) = acts.try_for_each(|act| self.enqueue(source, Command::Act(act))) {
                refusal.replace(latest).inspect(|earlier| self.warn(&earlier.to_string()));
            }
        }
        self.events.extend(source.script().is_none().then(|| Event::Sent("".into())));
        refusal.map_or(Ok(()), Err)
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

    pub(super) fn forget_confirmed_locks(&mut self) {
        let items = &self.client.world.items;
        self.pending_locks
            .retain(|&(_, tag), locked| items.get(tag).map(is_locked) == Some(!*locked));
    }
}
