//! Learns which map the character is on, by a `mapinfo` that neither the player nor scripts hear.

use super::{Client, Command, Event, Phase, ScriptId};
use crate::protocol::Message;
use crate::text::Text;
use crate::world::MapName;

#[derive(Default)]
pub(super) struct MapInfo {
    /// Whether the answer has begun. It has a second message if the map has a header.
    is_reading: bool,
    /// Whether the server has given an answer that names no map.
    is_useless: bool,
}

/// The answer reads `NAME (PATH) in REGION`, where the name is free text.
fn parse(message: &Message) -> Option<MapName> {
    let text = message.plain_text();
    let text = text.lines().next()?;
    let start = text.rfind(" (/").max(text.rfind(" (~"))?;
    let rest = &text[start + 2..];
    let path = rest.rsplit_once(") in ").map(|(path, _region)| path).or(rest.strip_suffix(')'))?;
    Some(MapName { path: path.into(), name: text[..start].into() })
}

fn region(message: &Message, map: &MapName) -> Option<Text> {
    let text = message.plain_text();
    Some(text.lines().next()?.split_once(&format!("({}) in ", map.path))?.1.into())
}

impl Client {
    /// The server answers in order, so all that earlier commands caused has come before the answer.
    pub fn ask_map_name(&mut self) {
        let _queue_is_full = self.queue.push(Some(ScriptId::CLIENT), Command::MapInfo);
    }

    pub fn awaits_map_name(&self) -> bool {
        self.queue.pending(Some(ScriptId::CLIENT)) > 0
    }

    /// Asks for the name of the map if it may have changed. Call after each packet.
    pub fn identify_map(&mut self) {
        let map = &self.world.map;
        let is_due = self.phase == Phase::Playing && !map.is_incomplete() && !map.is_identified();
        if !is_due || self.is_spectator() || self.awaits_map_name() || self.repeated_skill.is_some()
        {
            return;
        }
        match self.map_info.is_useless || !self.dialect().has_acknowledgements() {
            true => self.world.map.set_identified(true),
            false => self.ask_map_name(),
        }
    }

    /// Other commands share the answer's topic. A server that lacks the command quotes it in its refusal.
    pub(super) fn is_map_info(&self, message: &Message) -> bool {
        let is_part = || self.map_info.is_reading || parse(message).is_some();
        let is_refusal = || self.queue.is_next_answer(&Command::MapInfo);
        match (message.topic.kind, message.topic.subtype) {
            _ if !self.awaits_map_name() => false,
            (0 | 10, 0) if is_part() => true,
            (0 | 10, _) => is_refusal() && message.plain_text().contains("mapinfo"),
            _ => false,
        }
    }

    pub(super) fn handle_map_info(&mut self, message: &Message) {
        if let Some(name) = parse(message).filter(|_| !self.map_info.is_reading) {
            self.map_info = MapInfo { is_reading: true, is_useless: false };
            self.world.region = region(message, &name).unwrap_or_default();
            self.identify(Some(name));
        }
    }

    /// Call for each acknowledgement, before the queue forgets its command.
    pub(super) fn end_map_info(&mut self, serial: u16) {
        let has_read = std::mem::take(&mut self.map_info.is_reading);
        if !has_read && self.queue.sent(serial) == Some(&Command::MapInfo) {
            self.map_info.is_useless = true;
            self.identify(None);
        }
    }

    fn identify(&mut self, name: Option<MapName>) {
        self.world.map_name = name;
        self.world.map.set_identified(true);
        self.events.push_back(Event::MapNamed);
    }
}
