//! The world as scripts read it. Later releases may add keys, but must not change or remove any.

use serde_json::{Value, json};

use crate::faces::Class;
use crate::faces::things::things_at;
use crate::faces::{Classifier, Sighting};
use crate::protocol::{Item, ItemFlags, Message, Point, Sound, Tag};
use crate::world::{World, json};

pub fn stats(world: &World) -> Value {
    let mut stats = json::stats(world);
    stats["name"] = json!(world.player.name);
    stats["weight"] = json!(world.player.weight);
    json::add_money(&mut stats, world);
    stats
}

pub fn item(item: &Item, world: &World) -> Value {
    let is = |flag: ItemFlags| item.flags.any_of(flag);
    let flags = [
        ("applied", is(ItemFlags::APPLIED)),
        ("blessed", is(ItemFlags::BLESSED)),
        ("cursed", is(ItemFlags::CURSED) || is(ItemFlags::DAMNED)),
        ("damned", is(ItemFlags::DAMNED)),
        ("locked", is(ItemFlags::LOCKED)),
        ("magic", is(ItemFlags::MAGIC)),
        ("open", is(ItemFlags::OPEN)),
        ("unidentified", is(ItemFlags::UNIDENTIFIED)),
        ("unpaid", is(ItemFlags::UNPAID)),
    ];
    let mut described = json::item(item, flags.map(|(key, holds)| (key, holds.into())));
    json::add_facts(&mut described, item, world);
    described
}

pub fn items(world: &World, location: Tag) -> Value {
    world
        .items
        .at(location)
        .filter(|thing| !thing.is_next_page())
        .map(|it| item(it, world))
        .collect()
}

pub fn spells(world: &World) -> Value {
    let described = world.spells.values().map(|spell| {
        json!({
            "name": spell.name,
            "level": spell.level,
            "mana": spell.mana,
            "grace": spell.grace,
            "damage": spell.damage,
            "skill": world.rules.skills.get(&spell.skill.into()),
        })
    });
    described.collect()
}

pub fn sighting(seen: &Sighting, world: &World) -> Value {
    let player = world.map.player();
    let Point { x, y } = seen.place - player;
    json!({
        "name": seen.name,
        "class": seen.class.name(),
        "x": x,
        "y": y,
        "distance": seen.place.distance(player),
        "is_player": seen.is_player,
        "attitude": (seen.class == Class::Creature).then(|| seen.attitude.name()),
        "health": seen.health,
    })
}

pub fn tile(offset: Point, world: &World, classifier: &mut Classifier) -> Value {
    let place = world.map.player() + offset;
    let things = things_at(world, classifier, place);
    let described = things
        .iter()
        .map(|look| json!({ "name": look.name, "class": look.class.name(), "kind": look.kind }));
    json!({
        "in_sight": world.map.is_in_sight(place),
        "blocks": things.iter().any(|look| look.blocks),
        "things": described.collect::<Value>(),
    })
}

pub fn sound(sound: &Sound) -> Value {
    json!({
        "action": sound.action,
        "source": sound.source,
        "kind": <&str>::from(sound.kind),
        "x": sound.offset.x,
        "y": sound.offset.y,
        "distance": sound.offset.distance(Point::default()),
        "direction": sound.offset.compass(),
        "volume": sound.volume,
    })
}

pub fn message(message: &Message) -> Value {
    json!({
        "text": message.plain_text(),
        "color": message.colour,
        "type": message.topic.kind,
        "subtype": message.topic.subtype,
        "channel": message.topic.channel().name(),
    })
}
