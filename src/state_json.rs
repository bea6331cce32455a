//! What `replay --json` prints, and Lua reads the stats from. Keys may be added, but none changes or goes.

use serde_json::{Map, Value, json};

use crate::geometry::Point;
use crate::protocol::item::{Item, Tag};
use crate::protocol::stats::Stat;
use crate::world::World;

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
    let carrier = Some(world.player.tag).filter(|&tag| tag != Tag::GROUND);
    json!({
        "version": 1,
        "player": { "name": world.player.name, "tag": world.player.tag, "weight": world.player.weight },
        "view": view(world),
        "labels": labels(world),
        "stats": stats(world),
        "inventory": carrier.map_or(json!([]), |tag| items(world, tag)),
        "ground": items(world, Tag::GROUND),
        "spells": spells.collect::<Value>(),
        "messages": messages.collect::<Value>(),
    })
}

fn view(world: &World) -> Value {
    let (map, size) = (&world.map, world.map.view());
    let faces = |x: u16, y: u16| {
        let cell = map.cell(map.view_origin() + Point::new(x.into(), y.into()));
        let sprites = cell.into_iter().flat_map(|cell| cell.layers).flatten();
        sprites.filter_map(|sprite| Some(world.faces.resolve(sprite)?.0)).collect::<Value>()
    };
    (0..size.height).map(|y| (0..size.width).map(|x| faces(x, y)).collect::<Value>()).collect()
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
    let skills = stats.skills.iter().map(|(&id, progress)| {
        (
            world.rules.skills.get(&id.into()).map_or(id.to_string(), ToString::to_string),
            json!(progress),
        )
    });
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
    let described = world
        .items
        .at(location)
        .map(|it| item(it, [("face", json!(it.face)), ("flags", json!(it.flags))]));
    described.collect()
}
