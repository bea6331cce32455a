//! Accounts, character lists, refusals and the server's questions.

use super::encoding::Encoding;
use super::{DecodeError, Reader};
use crate::text::Text;

/// One entry of an account's character list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Character {
    pub name: Text,
    pub class: Text,
    pub race: Text,
    pub level: u16,
    pub map: Text,
}

/// `accountplayers`. The leading count includes characters that are left out, so it is not used.
pub fn decode_characters(body: &mut Reader) -> Result<Vec<Character>, DecodeError> {
    body.u8()?;
    body.until_end(|body| {
        let mut character = Character::default();
        while let Some((key, value)) = body.bytes8()?.split_first() {
            match key {
                1 => character.name = Text::from_bytes(value),
                2 => character.class = Text::from_bytes(value),
                3 => character.race = Text::from_bytes(value),
                4 => character.level = Reader::new(value).u16()?,
                7 => character.map = Text::from_bytes(value),
                _ => {}
            }
        }
        Ok(character)
    })
}

/// The server refused a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub command: Text,
    pub reason: Text,
    /// The same request may succeed if it is forced.
    pub can_force: bool,
}

impl Failure {
    /// The wording differs between servers, so this is only a guess.
    pub fn is_about_password(&self) -> bool {
        self.reason.to_lowercase().contains("password")
    }

    pub fn decode(body: &mut Reader) -> Self {
        let (command, text) = (body.word(), Text::from_bytes(body.rest()));
        let (reason, can_force) = match text.split_once(' ') {
            Some((flag @ ("0" | "1"), reason)) if &*command == "accountaddplayer" => {
                (reason, flag == "1")
            }
            _ => (text.as_str(), false),
        };
        Self { command, reason: reason.trim().into(), can_force }
    }
}

/// A question from the server, which discards commands until it gets a `reply`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub prompt: Vec<Text>,
    pub one_key: bool,
    pub hidden: bool,
}

impl Query {
    pub fn decode(body: &mut Reader, encoding: Encoding) -> Result<Self, DecodeError> {
        const YES_OR_NO: u8 = 1;
        const ONE_KEY: u8 = 2;
        const HIDDEN: u8 = 4;
        let flags: u8 = body.decimal()?;
        let text = encoding.decode(body.rest());
        Ok(Self {
            // A colon on its own line is only an input prompt.
            prompt: Text::lines(text.strip_suffix("\n:").unwrap_or(&text).as_bytes()),
            one_key: flags & (YES_OR_NO | ONE_KEY) != 0,
            hidden: flags & HIDDEN != 0,
        })
    }
}
