//! What `replay --json` prints, and Lua reads the stats from. Keys may be added, but none changes or goes.

use serde_json::{Map, Value, json};

use crate::protocol::{Extent, Item, Point, Stat, Tag};
use crate::world::faces::FaceId;
use crate::world::map::with_margin;
use crate::world::{World, money};

pub fn describe(world: &World) -> Value {
    let messages = world.messages.iter().map(|entry| {
        let message = &entry.message;
        json!({
            "text": message.plain_text(),
            "count": entry.count,
            "color": message.colour,
            "type": message.topic.kind,
            "subtype": message.topic.subtype,
        })
    });
    let spells = world.spells.values().map(|spell| {
        json!({ "tag": spell.tag, "name": spell.name, "level": spell.level, "mana": spell.mana, "grace": spell.grace })
    });
    let player = Some(world.player.tag).filter(|&tag| tag != Tag::GROUND);
    json!({
        "version": 1,
        "player": { "name": world.player.name, "tag": world.player.tag, "weight": world.player.weight },
        "view": grid(world, |offset| json!(faces_at(world, offset))),
        "light": light(world),
        "outside": outside(world),
        "large": large(world),
        "labels": labels(world),
        "stats": stats(world),
        "inventory": player.map_or(json!([]), |tag| items(world, tag)),
        "ground": items(world, Tag::GROUND),
        "spells": spells.collect::<Value>(),
        "messages": messages.collect::<Value>(),
    })
}

/// What headless `state` prints. A recording holds no answers to hidden queries, so a replay has no facts.
pub fn describe_with_facts(world: &World) -> Value {
    let mut state = describe(world);
    add_money(&mut state, world);
    for (key, location) in [("inventory", world.player.tag), ("ground", Tag::GROUND)] {
        let described = state[key].as_array_mut().into_iter().flatten();
        described.zip(world.items.at(location)).for_each(|(it, item)| add_facts(it, item, world));
    }
    state
}

pub fn add_money(described: &mut Value, world: &World) {
    described["money"] = money::carried(world).into();
    described["unpaid"] = money::owed(world).0.into();
}

pub fn add_facts(described: &mut Value, item: &Item, world: &World) {
    let facts = world.facts(item).map(|facts| {
        let numbers = facts.numbers.iter().map(|(name, value)| {
            (name.clone(), if value.fract() == 0.0 { json!(*value as i64) } else { json!(value) })
        });
        json!({
            "numbers": numbers.collect::<Map<_, _>>(),
            "traits": facts.traits,
            "spell": facts.spell,
            "worth": facts.worth,
            "price": world.price(item),
            "text": facts.text,
        })
    });
    described["facts"] = facts.into();
    described["poisonous"] = world.is_poisonous(item).into();
}

fn faces_at(world: &World, offset: Point) -> Vec<FaceId> {
    let cell = world.map.cell(world.map.view_origin() + offset);
    let sprites = cell.into_iter().flat_map(|cell| cell.layers).flatten();
    sprites.filter_map(|sprite| world.faces.resolve(sprite)).collect()
}

fn grid(world: &World, describe: impl Fn(Point) -> Value) -> Value {
    let size = world.map.view();
    let row = |y: u16| (0..size.width).map(move |x| Point::new(x.into(), y.into()));
    (0..size.height).map(|y| row(y).map(&describe).collect::<Value>()).collect()
}

fn light(world: &World) -> Value {
    let map = &world.map;
    grid(world, |offset| json!(map.cell(map.view_origin() + offset).map(|cell| cell.light)))
}

fn outside(world: &World) -> Value {
    let view = world.map.view();
    let margin = with_margin(view).points().filter(|&offset| !view.contains(offset));
    let cells = margin.map(|offset| (offset, faces_at(world, offset)));
    let heads = cells.filter(|(_, faces)| !faces.is_empty());
    heads.map(|(Point { x, y }, faces)| json!({ "x": x, "y": y, "faces": faces })).collect()
}

fn large(world: &World) -> Value {
    let things = with_margin(world.map.view()).points().flat_map(|head| {
        faces_at(world, head).into_iter().filter_map(move |face| {
            let Extent { width, height } = world.faces.get(face)?.size;
            let (x, y) = (head.x + 1 - i32::from(width), head.y + 1 - i32::from(height));
            (width.max(height) > 1)
                .then(|| json!({ "face": face, "x": x, "y": y, "width": width, "height": height }))
        })
    });
    things.collect()
}

fn labels(world: &World) -> Value {
    let map = &world.map;
    let labels = map.view().points().flat_map(|Point { x, y }| {
        let labels = map.labels(map.view_origin() + Point::new(x, y));
        labels.iter().map(move |label| json!({ "x": x, "y": y, "text": label.text }))
    });
    labels.collect()
}

pub fn stats(world: &World) -> Value {
    let stats = &world.stats;
    let number = |(stat, name): (Stat, &str)| (name.to_owned(), stats.get(stat).into());
    let name =
        |id: u8| world.rules.skills.get(&id.into()).map_or(id.to_string(), |it| it.to_string());
    let skills = stats.skills.iter().map(|(&id, progress)| (name(id), json!(progress)));
    let mut object: Map<String, Value> = Stat::NAMED.iter().copied().map(number).collect();
    object.extend([
        ("range".into(), json!(stats.range)),
        ("title".into(), json!(stats.title)),
        ("god".into(), json!(stats.god)),
        ("resistances".into(), Stat::resistances().map(number).collect::<Map<_, _>>().into()),
        ("skills".into(), skills.collect::<Map<_, _>>().into()),
    ]);
    object.into()
}

/// The keys that `replay --json` and Lua share, and then `others`.
pub fn item<const N: usize>(item: &Item, others: [(&str, Value); N]) -> Value {
    let mut described = json!({
            "tag": item.tag,
            "name": item.name.singular,
            "plural": item.name.plural,
            "count": item.count,
            "weight": item.weight,
            "type": item.kind,
    });
    for (key, value) in others {
        described[key] = value;
    }
    described
}

fn items(world: &World, location: Tag) -> Value {
    let describe = |it: &Item| item(it, [("face", json!(it.face)), ("flags", json!(it.flags))]);
    world.items.at(location).map(describe).collect()
}
