//! The character and its surroundings in words, for a player who does not see the map.

use itertools::{Itertools, chain};

use super::Game;
use super::combat::Ready;
use super::maps::Kind;
use super::perform::{self, impossible};
use super::travel::room::{WaysOut, ways_out};
use super::travel::{Rules, Terrain};
use crate::action::Subject;
use crate::faces::things::{Survey, things_at};
use crate::faces::{Class, Look, Sighting};
use crate::protocol::{Direction, Message, Point, Stat, Tag, Topic};
use crate::text::Text;
use crate::text::english::counted;
use crate::world::attitudes::Attitude;
use crate::world::faces::Sprite;
use crate::world::{World, money};

/// More than this is tiring to hear. Hostile creatures are listed all the same.
const MAX_LISTED: usize = 10;
const MAX_DISTANCE: usize = 20;
const LAST_MESSAGES: usize = 3;

/// The map layer of things that cannot be picked up.
const FIXED_LAYER: usize = 1;

/// What the server lists under the player.
#[derive(Default, PartialEq, Eq)]
pub struct Underfoot {
    pub things: Vec<String>,
    pub floor: Text,
}

/// What a name does not say: a creature's health, its attitude unless it is hostile, and that a sign is one.
pub fn remarks(seen: &Sighting) -> impl Iterator<Item = String> + use<> {
    let attitude = match seen.attitude {
        _ if seen.is_sign && !seen.name.contains("sign") => Some("sign"),
        _ if seen.class != Class::Creature => None,
        Attitude::Hostile => None,
        _ if seen.talks => Some("talks"),
        attitude => Some(attitude.name()),
    };
    chain!(attitude.map(String::from), seen.health.map(|percent| format!("health {percent}%")))
}

/// The nearest of `count` things that are alike, such as "2 kobolds, nearest 3 north 1 east".
pub fn sighting(seen: &Sighting, count: usize, player: Point) -> String {
    let way =
        format!("{}{}", if count > 1 { "nearest " } else { "" }, (seen.place - player).in_words());
    chain!([counted(count, &seen.name)], remarks(seen), [way]).join(", ")
}

fn vitals(world: &World, is_confused: bool) -> Vec<String> {
    let stat = |stat: Stat| world.stats.get(stat);
    let pools = [
        ("Health", Stat::HP, Stat::MAX_HP),
        ("Mana", Stat::MANA, Stat::MAX_MANA),
        ("Grace", Stat::GRACE, Stat::MAX_GRACE),
    ];
    let pools = pools.map(|(name, now, most)| format!("{name} {} of {}.", stat(now), stat(most)));
    let conditions = chain!(world.stats.conditions(), is_confused.then_some("confused")).unique();
    let conditions = conditions.map(|it| format!("You are {it}."));
    let food = format!("Food {}.", stat(Stat::FOOD));
    let ready = Ready::of(world);
    let supply = Some(ready.remark(world)).filter(|it| !it.is_empty());
    let ready = chain!([ready.name().to_owned()], supply).join(", ");
    let (level, money) =
        (stat(Stat::LEVEL), money::spell_out(&money::format(money::carried(world))));
    let place = Some(world.whereabouts()).filter(|it| !it.is_empty()).map(|it| format!("In {it}."));
    let rest = format!("Ready: {ready}. Level {level}. Money {money}.");
    chain!([chain!(pools, [food], conditions).join(" "), rest], place).collect()
}

fn last_messages(world: &World) -> Vec<String> {
    let messages = world.messages.iter().rev().map(|entry| &entry.message);
    let messages = messages
        .filter(|it| !matches!(it.topic, Topic::DESCRIPTION | Topic::CAPTION))
        .take(LAST_MESSAGES);
    messages.map(Message::plain_text).collect_vec().into_iter().rev().collect()
}

impl Game {
    pub(super) fn describe(&mut self, subject: Subject) -> perform::Result<()> {
        if !self.client.has_player() {
            return impossible("You are not playing a character.");
        }
        let (lines, nothing) = match subject {
            Subject::Vitals => {
                let status = self.scripts.lua.status().map(Text::to_string);
                (chain!(vitals(self.world(), self.is_confused()), status).collect(), "")
            }
            Subject::Around => (self.around(), "Nothing is in view."),
            Subject::WaysOut => (self.ways_out(), "You see no way out."),
            Subject::Distances => (vec![self.distances()], ""),
            Subject::LastMessages => (last_messages(self.world()), "There are no messages."),
        };
        let text = if lines.is_empty() { nothing.into() } else { lines.join("\n") };
        self.client
            .world
            .messages
            .push(Message { topic: Topic::DESCRIPTION, ..Message::local(0, &text) });
        Ok(())
    }

    fn around(&mut self) -> Vec<String> {
        let (sightings, player) = (self.in_view(), self.world().map.player());
        let kind = |seen: &Sighting| (seen.name.clone(), seen.class, seen.attitude, seen.talks);
        let counts = sightings.iter().map(kind).counts();
        let nearest = sightings.iter().unique_by(|seen| kind(seen)).enumerate();
        let listed = nearest.filter(|(index, seen)| *index < MAX_LISTED || seen.is_hostile());
        let mut lines = listed.map(|(_, it)| sighting(it, counts[&kind(it)], player)).collect_vec();
        let more = counts.len() - lines.len();
        lines.extend((more > 0).then(|| format!("And {more} more, which `in-view` lists.")));
        lines
    }

    fn ways_out(&mut self) -> Vec<String> {
        let (world, player) = (&self.client.world, self.client.world.map.player());
        let WaysOut { ways, unexplored, is_passage } = ways_out(world, &mut self.classifier);
        let words = |place: &Point| (*place - player).in_words();
        let listed =
            ways.iter().take(MAX_LISTED).map(|(name, at)| format!("{name}, {}", words(at)));
        let more = ways.len().checked_sub(MAX_LISTED + 1).map(|it| format!("And {} more.", it + 1));
        let unexplored = Some(unexplored.iter().map(words).join(", ")).filter(|it| !it.is_empty());
        let passage = is_passage.then(|| "You are in a passage.".to_owned());
        chain!(passage, listed, more, unexplored.map(|it| format!("Unexplored: {it}."))).collect()
    }

    /// The free steps in each direction, and what ends them unless that is a wall.
    fn distances(&mut self) -> String {
        let (world, rules) = (&self.client.world, Rules::default());
        let mut terrain = Terrain::new(Survey::new(world, &mut self.classifier), &rules);
        let ends = Direction::ALL.map(|way| {
            let (mut steps, mut place) = (0, world.map.player() + way.offset());
            while steps < MAX_DISTANCE
                && terrain.tile(place).is_free()
                && !terrain.shows_creature(place)
            {
                (steps, place) = (steps + 1, place + way.offset());
            }
            (way, steps, place, terrain.tile(place).is_wall)
        });
        let words = ends.map(|(way, steps, end, is_wall)| match (way.name(), self.blocker(end)) {
            (way, _) if is_wall => format!("{way} {steps}."),
            (way, Some(look)) if steps < MAX_DISTANCE => {
                format!("{way} {steps}, then {}.", look.name)
            }
            (way, _) => format!("{way} {steps} or more."),
        });
        words.join(" ")
    }

    /// What on `place` is most likely to stop a walker. `None` if the tile has not been seen.
    pub fn blocker(&mut self, place: Point) -> Option<Look> {
        let things = things_at(&self.client.world, &mut self.classifier, place).into_iter();
        things.min_by_key(|it| (it.class != Class::Creature, !it.blocks, it.class == Class::Item))
    }

    /// The doors and gates in sight, each with its name and whether it is shut.
    pub fn doors(&mut self) -> Vec<(Point, Text, bool)> {
        let (map, mut doors) = (&self.client.world.map, Vec::new());
        Survey::new(&self.client.world, &mut self.classifier).visit(
            map.view_origin(),
            map.view(),
            |thing| {
                let kind = Kind::of(thing.look)
                    .filter(|_| thing.look.class == Class::Door && map.is_in_sight(thing.head));
                if let Some(kind) = kind.filter(|kind| kind.is_door()) {
                    doors.push((thing.head, thing.look.name.clone(), kind != Kind::Doorway));
                }
            },
        );
        doors
    }

    pub fn underfoot(&mut self) -> Underfoot {
        let (world, mut here) = (&self.client.world, Underfoot::default());
        for item in world.items.at(Tag::GROUND).filter(|item| !item.is_next_page()) {
            let look = self.classifier.look(&world.faces, Sprite::Face(item.face), FIXED_LAYER);
            if item.weight.is_none() && matches!(look.class, Class::Floor | Class::Water) {
                here.floor = item.name.singular.clone();
            } else if look.kind == "sign" && !item.name.singular.contains("sign") {
                here.things.push(format!("{} sign", item.name.singular));
            } else {
                here.things.push(item.counted_name());
            }
        }
        here
    }
}
