//! `issue`: a script's commands and packets, and those that it may not send.

use std::collections::HashMap;

use super::split_word;
use crate::client::{Client, CommandQueue, ScriptId, TooLong};
use crate::protocol::item::{ItemFlags, Tag};
use crate::protocol::request::{Act, Erasure, Request};
use crate::text::Text;

/// The stock client's window. Beyond it, a repeated command that need not be sent is dropped.
const STOCK_WINDOW: usize = 10;

#[derive(PartialEq, Eq)]
pub enum Issued {
    Command,
    Packet,
}

pub struct Issuer {
    id: ScriptId,
    last_command: Text,
    /// The unsent commands that had `must_send`, which `monitor` repeats.
    insisted: Vec<Text>,
    /// Locks that the script has changed, until the server confirms it.
    locks: HashMap<Tag, bool>,
}

impl Issuer {
    pub fn new(id: ScriptId) -> Self {
        Self { id, last_command: Text::default(), insisted: Vec::new(), locks: HashMap::new() }
    }

    /// Whether this request is a command of the script's that had `must_send`.
    pub fn claim(&mut self, request: &Request) -> bool {
        let (Request::Command { text, .. } | Request::PlainCommand { text, .. }) = request else {
            return false;
        };
        let index = self.insisted.iter().position(|insisted| insisted == text);
        index.map(|index| self.insisted.remove(index)).is_some()
    }

    pub fn advance(&mut self, client: &Client) {
        self.locks.retain(|&tag, wanted| is_locked(tag, client) == Some(!*wanted));
        if !self.insisted.is_empty() && client.queue.pending_for(self.id) == 0 {
            self.insisted.clear();
        }
    }

    pub fn issue(&mut self, line: &str, client: &mut Client) -> Result<Issued, String> {
        let (first, rest) = split_word(line);
        match first.parse() {
            Ok(repeat) => self.command(repeat, rest, client).map(|()| Issued::Command),
            Err(_) => self.packet(line, client).map(|()| Issued::Packet),
        }
    }

    fn command(&mut self, repeat: i64, rest: &str, client: &mut Client) -> Result<(), String> {
        let (must_send, text) = split_word(rest);
        let Ok(must_send) = must_send.parse().map(|number: i64| number != 0) else {
            return Err("left out a number: issue REPEAT MUST_SEND COMMAND".into());
        };
        if let Some(word) = Erasure::of(text).map(Erasure::word) {
            return Err(format!("may not send `{word}`, which can erase your character."));
        }
        let is_surplus = !must_send
            && text == self.last_command.as_str()
            && client.queue.pending_for(self.id) >= STOCK_WINDOW;
        // The stock client discards a repeat of -1 without a word.
        if repeat == -1 || is_surplus {
            return Ok(());
        }
        self.push(client, |queue| queue.push(text, repeat.try_into().unwrap_or(0)))?;
        self.last_command = text.into();
        self.insisted.extend(must_send.then(|| text.into()));
        Ok(())
    }

    fn packet(&mut self, line: &str, client: &mut Client) -> Result<(), String> {
        let (name, rest) = split_word(line);
        let numbers: Result<Vec<u32>, _> = rest.split_whitespace().map(str::parse).collect();
        let whole = |item, to| Act::Move { item: Tag(item), to, count: 0 };
        let act = match (name, numbers.unwrap_or_default().as_slice()) {
            ("lock", &[locked, item]) => Act::Lock(Tag(item), locked != 0),
            ("mark", &[item]) => Act::Mark(Tag(item)),
            ("take", &[item]) => whole(item, client.world.player.tag),
            ("drop", &[item]) => whole(item, Tag::GROUND),
            ("move", &[to, item, count]) => Act::Move { item: Tag(item), to: Tag(to), count },
            ("lock", _) => return Err("got this wrong: issue lock 0|1 TAG".into()),
            ("move", _) => return Err("got this wrong: issue move TO TAG COUNT".into()),
            ("mark" | "take" | "drop", _) => {
                return Err(format!("got this wrong: issue {name} TAG"));
            }
            // These would get past the checks, and the count of what is unanswered.
            ("" | "ncom" | "command", _) => {
                return Err("must send commands as: issue REPEAT MUST_SEND COMMAND".into());
            }
            ("reply", _) if client.query().is_none() => {
                return Err("replied, but the server has asked nothing.".into());
            }
            // Such as whether to erase the character.
            ("reply", _) if client.query().is_some_and(|query| query.one_key) => {
                return Err("may not answer a one-key question; that is for you.".into());
            }
            ("reply", _) => {
                client.reply(rest);
                return Ok(());
            }
            _ => return self.push(client, |queue| queue.push_raw(line.into())),
        };
        match act {
            Act::Lock(item, locked) => drop(self.locks.insert(item, locked)),
            Act::Move { item, to, .. } => self.check_move(item, to, client)?,
            _ => {}
        }
        self.push(client, |queue| queue.push_act(act))
    }

    /// The server does not check the lock here, and dropped starting gear vanishes.
    fn check_move(&self, tag: Tag, to: Tag, client: &Client) -> Result<(), String> {
        let (items, player) = (&client.world.items, client.world.player.tag);
        let stays_carried = to == player || items.location(to) == Some(player);
        let locked = self.locks.get(&tag).copied().or_else(|| is_locked(tag, client));
        match items.get(tag) {
            Some(item) if locked == Some(true) && !stays_carried => Err(format!(
                "may not drop your {}, which is locked. Unlock it first.",
                item.name.singular
            )),
            _ => Ok(()),
        }
    }

    fn push(
        &self,
        client: &mut Client,
        push: impl FnOnce(&mut CommandQueue) -> Result<(), TooLong>,
    ) -> Result<(), String> {
        client.queue.push_for(self.id, push).map_err(|refusal| format!("was refused. {refusal}"))
    }
}

fn is_locked(tag: Tag, client: &Client) -> Option<bool> {
    client.world.items.get(tag).map(|item| item.flags.any_of(ItemFlags::LOCKED))
}
