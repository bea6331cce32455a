//! `issue`: turns a script's commands and packets into actions.

use super::split_word;
use crate::action::Action;
use crate::client::{Client, Command};
use crate::protocol::{Act, Request, Tag};
use crate::text::{Secret, Text};

/// The stock client's window. Beyond it, a repeated command that need not be sent is dropped.
const STOCK_WINDOW: usize = 10;

/// The action that a script's line asks for, if any, or a complaint about the line.
pub type LineResult = Result<Option<Action>, String>;

#[derive(Default)]
pub struct Issuer {
    last_command: Text,
    /// The unsent commands that had `must_send`, which `monitor` repeats.
    pub must_send: Vec<Text>,
}

impl Issuer {
    /// Whether this request is a command of the script's that had `must_send`.
    pub fn claim(&mut self, request: &Request) -> bool {
        let (Request::Command { text, .. } | Request::PlainCommand { text, .. }) = request else {
            return false;
        };
        let index = self.must_send.iter().position(|unsent| unsent == text);
        index.map(|index| self.must_send.remove(index)).is_some()
    }

    /// `pending` counts the script's commands that are unsent or unanswered.
    pub fn command(&mut self, repeat: i64, rest: &str, pending: usize) -> LineResult {
        let (must_send, text) = split_word(rest);
        let Ok(must_send) = must_send.parse().map(|number: i64| number != 0) else {
            return Err("left out a number: issue REPEAT MUST_SEND COMMAND".into());
        };
        let is_surplus =
            !must_send && text == self.last_command.as_str() && pending >= STOCK_WINDOW;
        // The stock client discards a repeat of -1 without a word.
        if repeat == -1 || is_surplus {
            return Ok(None);
        }
        self.last_command = text.into();
        self.must_send.extend(must_send.then(|| text.into()));
        Ok(Some(Action::Queue(Command::parse(text.into(), repeat.try_into().unwrap_or(0)))))
    }
}

pub fn packet(line: &str, client: &Client) -> Result<Action, String> {
    let (name, rest) = split_word(line);
    let numbers: Result<Vec<u32>, _> = rest.split_whitespace().map(str::parse).collect();
    let to = if name == "take" { client.world.player.tag } else { Tag::GROUND };
    let act = match (name, numbers.unwrap_or_default().as_slice()) {
        ("lock", &[locked, item]) => Act::Lock(Tag(item), locked != 0),
        ("mark", &[item]) => Act::Mark(Tag(item)),
        ("take" | "drop", &[item]) => Act::Move { item: Tag(item), to, count: 0 },
        ("take" | "drop", &[item, count]) => Act::Move { item: Tag(item), to, count },
        ("move", &[to, item, count]) => Act::Move { item: Tag(item), to: Tag(to), count },
        ("lock", _) => return Err("got this wrong: issue lock 0|1 TAG".into()),
        ("move", _) => return Err("got this wrong: issue move TO TAG COUNT".into()),
        ("mark", _) => return Err("got this wrong: issue mark TAG".into()),
        ("take" | "drop", _) => return Err(format!("got this wrong: issue {name} TAG [COUNT]")),
        // Raw command packets would bypass the checks, and the count of unanswered commands.
        ("" | "ncom" | "command", _) => {
            return Err("must send commands as: issue REPEAT MUST_SEND COMMAND".into());
        }
        ("reply", _) if client.query().is_none() => {
            return Err("replied, but the server has asked nothing.".into());
        }
        // A one-key question may be whether to erase the character.
        ("reply", _) if client.query().is_some_and(|query| query.one_key) => {
            return Err("may not answer a one-key question; that is for you.".into());
        }
        ("reply", _) => return Ok(Action::Answer(Secret::new(rest))),
        _ => return Ok(Action::Raw(line.into())),
    };
    Ok(Action::Queue(Command::Act(act)))
}
