//! `request`: what the client knows, in the stock client's shapes.

use super::map;
use super::traffic::spaced;
use crate::client::{Client, Latch};
use crate::protocol::stats::{FIRST_SKILL, LAST_SKILL};
use crate::protocol::{Item, ItemFlags, Point, Spell, Stat, Tag};
use crate::world::World;

/// The stock client has room for more resistances than there are.
const RESISTANCE_PLACES: usize = 30;

/// An item's flags, from the highest bit of the number that scripts get down to its second,
/// which means "is or was open". The lowest is the stock client's own cue to redraw.
const ITEM_FLAGS: [ItemFlags; 9] = [
    ItemFlags::UNIDENTIFIED,
    ItemFlags::MAGIC,
    ItemFlags::CURSED,
    ItemFlags::DAMNED,
    ItemFlags::UNPAID,
    ItemFlags::LOCKED,
    ItemFlags::APPLIED,
    ItemFlags::OPEN,
    ItemFlags::OPEN,
];

const COUNTS_FROM_TWO: &str = "two three four five six seven eight nine ten eleven twelve thirteen \
                               fourteen fifteen sixteen seventeen eighteen nineteen twenty";

/// The lines of the answer, each without its leading `request`.
pub fn answer(request: &str, client: &Client) -> Option<Vec<String>> {
    let world = &client.world;
    let (stats, player) = (&world.stats, &world.player);
    let line = match request.split_whitespace().collect::<Vec<_>>()[..] {
        ["player", ..] => format!("player {} {}", player.tag.0, stats.labelled_title),
        ["range", ..] => format!("range {}", stats.labelled_range),
        ["weight", ..] => format!("weight {} {}", stats.get(Stat::WEIGHT_LIMIT), player.weight),
        ["flags", ..] => {
            let holds = |latch| client.queue.latch() == Some(latch);
            let hidden = client.query().is_some_and(|query| query.hidden);
            let own = [holds(Latch::Fire), holds(Latch::Run), hidden].map(u8::from);
            format!("flags {}{}", stats.get(Stat::LATCHES), spaced(own))
        }
        ["stat", group, ..] => format!("stat {group}{}", spaced(stat_group(group, world)?)),
        ["items", place, ..] => {
            return Some(list(&format!("items {place}"), items(place, world)?.map(item_fields)));
        }
        ["skills", ..] => {
            let skills = world.rules.skills.iter().map(|(id, name)| format!("{id} {name}"));
            return Some(list("skills", skills));
        }
        ["spells", ..] => return Some(list("spells", world.spells.values().map(spell_fields))),
        ["map", "pos", ..] => format!("map pos {} {}", world.map.player().x, world.map.player().y),
        ["map", "near", ..] => return Some(map::lines(world, world.map.player(), 1)),
        ["map", "all", ..] => {
            let cells = map::lines(world, world.map.player(), map::REACH_OF_ALL);
            return Some([cells, vec!["map end".into()]].concat());
        }
        ["map", x, y, ..] => {
            let place = Point::new(x.parse().ok()?, y.parse().ok()?) - map::ENTRANCE;
            return Some(map::lines(world, place, 0));
        }
        _ => return None,
    };
    Some(vec![line])
}

fn list(name: &str, entries: impl Iterator<Item = String>) -> Vec<String> {
    entries.chain(["end".into()]).map(|entry| format!("{name} {entry}")).collect()
}

fn stat_group(group: &str, world: &World) -> Option<Vec<i64>> {
    use Stat as S;
    let stats = &world.stats;
    let values = |list: &[Stat]| list.iter().map(|&stat| stats.get(stat)).collect::<Vec<_>>();
    Some(match group {
        "stats" => values(&[S::STR, S::CON, S::DEX, S::INT, S::WIS, S::POW, S::CHA]),
        "cmbt" => values(&[S::WC, S::AC, S::DAMAGE, S::SPEED, S::WEAPON_SPEED]),
        "hp" => values(&[S::HP, S::MAX_HP, S::MANA, S::MAX_MANA, S::GRACE, S::MAX_GRACE, S::FOOD]),
        "paths" => values(&[S::ATTUNED, S::REPELLED, S::DENIED]),
        "xp" => {
            let skills = (FIRST_SKILL..=LAST_SKILL)
                .map(|id| stats.skills.get(&id).copied().unwrap_or_default())
                .flat_map(|skill| [skill.level.into(), skill.exp]);
            values(&[S::LEVEL, S::EXP]).into_iter().chain(skills).collect()
        }
        "resists" => {
            let known = Stat::resistances().map(|(stat, _)| stats.get(stat));
            known.chain(std::iter::repeat(0)).take(RESISTANCE_PLACES).collect()
        }
        _ => return None,
    })
}

fn items<'a>(place: &str, world: &'a World) -> Option<impl Iterator<Item = &'a Item> + use<'a>> {
    let mut items: Vec<_> = match place {
        "inv" => world.inventory().collect(),
        "actv" => world.inventory().filter(|item| item.flags.any_of(ItemFlags::APPLIED)).collect(),
        "on" => world.items.at(Tag::GROUND).collect(),
        "cont" => world.open_container().iter().flat_map(|open| world.items.at(open.tag)).collect(),
        _ => return None,
    };
    if place != "on" {
        items.sort_by_key(|item| (item.kind, item.name.singular.to_lowercase()));
    }
    Some(items.into_iter())
}

fn item_fields(item: &Item) -> String {
    let Item { tag, count, kind, name, .. } = item;
    let flags =
        ITEM_FLAGS.iter().fold(0, |sum, &flag| sum << 1 | u16::from(item.flags.any_of(flag)));
    let name = match count.checked_sub(2).map(|n| COUNTS_FROM_TWO.split(' ').nth(n as usize)) {
        None => name.singular.to_string(),
        Some(Some(word)) => format!("{word} {}", name.plural),
        Some(None) => format!("{count} {}", name.plural),
    };
    format!("{} {count} {} {} {kind} {name}", tag.0 as i32, item.weight.unwrap_or(0), flags << 1)
}

fn spell_fields(spell: &Spell) -> String {
    let Spell { tag, level, mana, grace, skill, paths, casting_time, damage, name, .. } = spell;
    format!("{} {level} {mana} {grace} {skill} {paths} {casting_time} {damage} {name}", tag.0)
}
