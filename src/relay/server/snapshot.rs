//! The packets that bring a client, which has only just loaded, to the state of a game under way.
//!
//! They are written from the world that the relay follows, so they do not grow with the game's length.

use std::collections::BTreeMap;

use crate::client::Client;
use crate::protocol::encoding::Encoding;
use crate::protocol::item::ItemName;
use crate::protocol::journal::{Knowledge, Quest, QuestState};
use crate::protocol::map::{CellChange, MapChange, encode_map2};
use crate::protocol::request::counted;
use crate::protocol::{Character, Extent, Item, Player, Query, Spell, Tag, split_command};
use crate::text::Text;
use crate::world::World;
use crate::world::map::{FULL_LIGHT, Map, with_margin};

/// Ten times the stock game's faces and animations.
const MAX_FACE_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Name,
    /// Kept only from a server that sends pictures in place of names.
    Picture,
    Animation,
}

/// The latest packet about each face and animation. A server announces each only once.
#[derive(Default)]
pub struct FacePackets {
    kept: BTreeMap<(Kind, u16), Vec<u8>>,
    bytes: usize,
}

impl FacePackets {
    pub fn handle_packet(&mut self, packet: &[u8]) {
        let (command, mut body) = split_command(packet);
        let key = match command {
            b"face" | b"face1" | b"face2" => body.u16().map(|id| (Kind::Name, id)),
            b"anim" => body.u16().map(|id| (Kind::Animation, id)),
            b"bitmap" | b"pixmap" | b"image" | b"image2" => {
                body.u32().map(|id| (Kind::Picture, id as u16))
            }
            _ => return,
        };
        let can_be_fetched = |&(kind, id): &(Kind, u16)| {
            kind == Kind::Picture && self.kept.contains_key(&(Kind::Name, id))
        };
        if let Some(key) = key.ok().filter(|key| self.is_whole() && !can_be_fetched(key)) {
            self.bytes += packet.len();
            self.bytes -= self.kept.insert(key, packet.into()).map_or(0, |old| old.len());
        }
    }

    /// False once some may have been left out.
    pub fn is_whole(&self) -> bool {
        self.bytes <= MAX_FACE_BYTES
    }
}

/// All but the messages and an open question.
pub fn state(faces: &FacePackets, client: &Client) -> Vec<Vec<u8>> {
    let World { player, stats, items, spells, quests, knowledge, pickup, map, .. } = &client.world;
    let encoding = client.dialect().encoding();
    let Player { tag, weight, face, name } = player;
    let mut packets: Vec<_> = faces.kept.values().cloned().collect();
    packets.extend([
        [b"player ", &words([tag.0, *weight, face.0.into()])[..], &counted(name.as_str())].concat(),
        b"stats ".iter().copied().chain(stats.changes().flat_map(|it| it.encode())).collect(),
        [b"pickup ", &words([*pickup])[..]].concat(),
        b"delinv 0".into(),
    ]);
    packets.extend(items.iter().map(|(location, it)| item(location, it, encoding)));
    packets.extend(spells.values().map(spell));
    packets.extend(quests.values().map(quest));
    packets.extend(knowledge.values().map(|Knowledge { code, kind, title }| {
        [b"addknowledge ", &words([*code])[..], &long(kind), &long(title), &[0; 4]].concat()
    }));
    // A view's size counts only after a `newmap`, and takes that back.
    let Extent { width, height } = map.view();
    let size = format!("setup mapsize {width}x{height}");
    packets.extend([b"newmap".into(), size.into(), b"newmap".into()]);
    packets.extend(view(map));
    packets
}

pub fn question(Query { prompt, one_key, hidden }: &Query, encoding: Encoding) -> Vec<u8> {
    let flags = 2 * u8::from(*one_key) + 4 * u8::from(*hidden);
    encoding.encode(&format!("query {flags} {}", joined(prompt)))
}

pub fn characters(list: &[Character]) -> Vec<u8> {
    let mut packet = [b"accountplayers ", &[list.len() as u8][..]].concat();
    for Character { name, class, race, level, map } in list {
        for (key, text) in [(1, name), (2, class), (3, race), (7, map)] {
            packet.extend(counted(&[&[key], text.as_bytes()].concat()));
        }
        packet.extend([&[3, 4][..], &level.to_be_bytes(), &[0]].concat());
    }
    packet
}

fn item(location: Tag, item: &Item, encoding: Encoding) -> Vec<u8> {
    let Item { tag, flags, weight, face, name: ItemName { singular, plural }, count, kind } = item;
    let numbers = words([location.0, tag.0, flags.0, weight.unwrap_or(u32::MAX), face.0.into()]);
    let plural = if plural == singular { "" } else { plural };
    let name = counted(&encoding.encode(&format!("{singular}\0{plural}")));
    [b"item2 ", &numbers[..], &name, &[0; 3], &words([*count]), &kind.to_be_bytes()].concat()
}

fn spell(spell: &Spell) -> Vec<u8> {
    let Spell { tag, level, casting_time, mana, grace, damage, skill, paths, face, .. } = *spell;
    [
        b"addspell ",
        &words([tag.0])[..],
        [level, casting_time, mana, grace, damage].map(i16::to_be_bytes).as_flattened(),
        &[skill],
        &words([paths, face.0.into()]),
        &counted(spell.name.as_str()),
        &long(&joined(&spell.description)),
        &[spell.argument as u8],
        &counted(spell.requirements.as_str()),
    ]
    .concat()
}

fn quest(Quest { title, state: QuestState { code, finished, step } }: &Quest) -> Vec<u8> {
    let (unread, finished) = ([0; 9], [u8::from(*finished)]);
    [b"addquest ", &words([*code])[..], &long(title), &unread, &finished, &long(&joined(step))]
        .concat()
}

fn view(map: &Map) -> Vec<Vec<u8>> {
    let mut changes = Vec::new();
    for offset in with_margin(map.view()).points() {
        let place = map.view_origin() + offset;
        let (Some(cell), labels) = (map.cell(place), map.kept_labels(place)) else { continue };
        let layers = (0..).zip(cell.layers).filter(|(_, sprite)| sprite.is_some());
        let all = (layers.map(|(layer, sprite)| CellChange::Layer(layer, sprite)))
            .chain((cell.light != FULL_LIGHT).then_some(CellChange::Light(cell.light)))
            .chain((!labels.is_empty()).then(|| CellChange::Labels(labels.into())));
        changes.extend(all.map(|change| MapChange::Cell(offset, change)));
    }
    // A client waits for a `map2` even if nothing is in view.
    if changes.is_empty() { vec![b"map2 ".into()] } else { encode_map2(&changes) }
}

fn words<const N: usize>(numbers: [u32; N]) -> Vec<u8> {
    numbers.map(u32::to_be_bytes).concat()
}

fn joined(lines: &[Text]) -> String {
    itertools::join(lines, "\n")
}

fn long(text: &str) -> Vec<u8> {
    let length = u16::try_from(text.len()).unwrap_or(u16::MAX);
    [&length.to_be_bytes(), &text.as_bytes()[..length.into()]].concat()
}
