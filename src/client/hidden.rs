//! Tells the client's own traffic, which scripts and recordings do not get, from the player's.

use super::{Client, Command};
use crate::protocol::request::ECHO;
use crate::protocol::{Message, Request, split_command};

impl Client {
    /// Call right after [`Client::poll_request`] has given the request.
    pub fn is_hidden_request(&self, request: &Request) -> bool {
        match request {
            Request::Command { serial, .. } => {
                self.queue.sent(*serial).is_some_and(Command::is_hidden)
            }
            _ => matches!(
                request,
                Request::Echo | Request::HiddenLook(_) | Request::HiddenExamine(_)
            ),
        }
    }

    /// Whether a packet, which is yet to be handled, answers a hidden request.
    pub fn is_hidden_answer(&self, packet: &[u8]) -> bool {
        let message = match split_command(packet) {
            (b"comc", _) => return self.acknowledged_by(packet).is_some_and(Command::is_hidden),
            _ if !self.awaits_map_name() && !self.awaits_echo() && self.due_report().is_none() => {
                None
            }
            (b"drawextinfo", mut body) => Message::decode(&mut body).ok(),
            (b"drawinfo", mut body) => {
                Message::decode_plain(&mut body, self.dialect().encoding()).ok()
            }
            _ => return packet == ECHO.as_bytes(),
        };
        message.is_some_and(|it| self.is_map_info(&it) || self.is_look(&it) || self.is_report(&it))
    }

    /// As [`Self::is_hidden_answer`], and for all else that the client asks for its own needs.
    pub fn is_own_answer(&self, packet: &[u8]) -> bool {
        self.is_hidden_answer(packet)
            || self.acknowledged_by(packet).is_some_and(Command::is_stop)
            || packet.starts_with(b"setup tick ")
            || packet.starts_with(b"setup sound2 ")
            || packet.starts_with(b"music ")
    }

    fn acknowledged_by(&self, packet: &[u8]) -> Option<&Command> {
        let (b"comc", mut body) = split_command(packet) else { return None };
        self.queue.sent(body.u16().ok()?)
    }
}
