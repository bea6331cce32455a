//! Learns which map the character is on, by a `mapinfo` that neither the player nor scripts hear.

use super::{Client, Command, Event, ScriptId};
use crate::protocol::{Message, split_command};
use crate::text::Text;

/// The query waits in the scripts' lane, so that it never delays a command of the player's.
const OWN_ID: Option<ScriptId> = Some(ScriptId(0));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapName {
    pub path: Text,
    pub name: Text,
}

impl MapName {
    /// The answer reads `NAME (PATH) in REGION`, where the name is free text.
    fn parse(message: &Message) -> Option<Self> {
        let text = message.plain_text();
        let start = text.rfind(" (/").max(text.rfind(" (~"))?;
        let (path, _region) = text[start + 2..].rsplit_once(") in ")?;
        Some(Self { path: path.into(), name: text[..start].into() })
    }
}

impl Client {
    /// The server answers in order, so all that earlier commands caused has come before the answer.
    pub fn ask_map_name(&mut self) {
        let _queue_is_full = self.queue.push(OWN_ID, Command::MapInfo);
    }

    pub fn awaits_map_name(&self) -> bool {
        self.queue.pending(OWN_ID) > 0
    }

    /// The answer has a second message if the map has a header. Other commands share its topic.
    fn is_map_info(&self, message: &Message) -> bool {
        matches!((message.topic.kind, message.topic.subtype), (0 | 10, 0))
            && self.awaits_map_name()
            && (self.is_reading_map_info || MapName::parse(message).is_some())
    }

    /// Returns whether the message belongs to the answer, and so must not be shown.
    pub(super) fn take_map_info(&mut self, message: &Message) -> bool {
        let is_map_info = self.is_map_info(message);
        if is_map_info && !std::mem::replace(&mut self.is_reading_map_info, true) {
            self.events.extend(MapName::parse(message).map(Event::MapNamed));
        }
        is_map_info
    }

    /// Whether the client sent the command with this serial for its own needs.
    pub fn is_own_command(&self, serial: u16) -> bool {
        matches!(self.queue.sent(serial), Some(Command::Stop(_) | Command::MapInfo))
    }

    /// Whether a packet, which is yet to be handled, answers something that the client sent for itself.
    pub fn is_own_answer(&self, packet: &[u8]) -> bool {
        let message = match split_command(packet) {
            (b"comc", mut body) => return body.u16().is_ok_and(|it| self.is_own_command(it)),
            _ if !self.awaits_map_name() => None,
            (b"drawextinfo", mut body) => Message::decode(&mut body).ok(),
            (b"drawinfo", mut body) => {
                Message::decode_plain(&mut body, self.dialect().encoding()).ok()
            }
            _ => None,
        };
        message.is_some_and(|it| self.is_map_info(&it)) || packet.starts_with(b"setup tick ")
    }
}
