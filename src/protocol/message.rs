//! `drawextinfo` and `drawinfo`: the text that the server prints for the player.

use super::encoding::Encoding;
use super::markup::{self, Span};
use super::{DecodeError, Reader};
use crate::text::Text;

/// What a message is about: the server's type and subtype.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topic {
    pub kind: u8,
    pub subtype: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Channel {
    Chat,
    Story,
    Combat,
    Other,
}

impl Channel {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Topic {
    /// The type that the protocol reserves for a client's own messages.
    pub const CLIENT: Self = Self { kind: 20, subtype: 0 };

    pub const EXPLANATION: Self = Self { kind: 20, subtype: 1 };
    /// The answer to an action such as `vitals`.
    pub const DESCRIPTION: Self = Self { kind: 20, subtype: 2 };
    /// A sound in words.
    pub const CAPTION: Self = Self { kind: 20, subtype: 3 };
    pub const PLAYER_NEWS: Self = Self { kind: 8, subtype: 3 };
    pub const WHO: Self = Self { kind: 10, subtype: 1 };
    pub const INFO: Self = Self { kind: 10, subtype: 8 };
    pub const ERROR: Self = Self { kind: 10, subtype: 11 };
    pub const SUCCESS: Self = Self { kind: 10, subtype: 12 };
    pub const EXAMINE: Self = Self { kind: 10, subtype: 14 };
    pub const DID_HIT: Self = Self { kind: 14, subtype: 1 };
    pub const PET_HIT: Self = Self { kind: 14, subtype: 2 };
    pub const DID_KILL: Self = Self { kind: 14, subtype: 4 };
    pub const PET_DIED: Self = Self { kind: 14, subtype: 5 };
    pub const MISSED: Self = Self { kind: 14, subtype: 9 };
    pub const SPELL_INFO: Self = Self { kind: 16, subtype: 9 };
    pub const SAY: Self = Self { kind: 15, subtype: 2 };
    pub const TELL: Self = Self { kind: 15, subtype: 4 };
    pub const WAS_HIT: Self = Self { kind: 19, subtype: 2 };
    pub const DIED: Self = Self { kind: 19, subtype: 5 };

    /// `drawinfo` has no topics, so chat is recognised by its wording.
    fn of_wording(line: &str) -> Self {
        match line.split_once(' ').map_or("", |(_speaker, rest)| rest).split_once(": ") {
            Some(("tells you", _)) => Self::TELL,
            Some(("says" | "shouts" | "chats", _)) => Self::SAY,
            _ => Self::default(),
        }
    }

    pub fn channel(self) -> Channel {
        match self.kind {
            15 => Channel::Chat,
            1..=6 => Channel::Story,
            14 | 19 => Channel::Combat,
            _ => Channel::Other,
        }
    }

    /// What a player or a townsperson says to those nearby.
    pub fn is_speech(self) -> bool {
        self == Self::SAY || self.kind == 6
    }

    /// The start of poison, confusion and the like, and harm other than blows.
    pub fn is_harm(self) -> bool {
        matches!((self.kind, self.subtype), (11, 7) | (19, _))
    }

    /// The client's own words, and changes to the character's state.
    pub fn is_urgent(self) -> bool {
        matches!(self.kind, 11 | 20)
    }

    /// Signs and monuments.
    pub fn is_inscription(self) -> bool {
        matches!(self.kind, 4 | 5)
    }

    /// Attacks and the use of skills, such as picking a lock.
    pub fn is_effort(self) -> bool {
        matches!(self.kind, 12 | 14)
    }

    /// Books, cards, papers, signs, monuments and dialogue: text that is meant to be read whole.
    pub fn is_prose(self) -> bool {
        self.channel() == Channel::Story || self == Self::EXPLANATION
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// One of the server's 13 colours, which assume a white page; 0 is plain.
    pub colour: u8,
    pub topic: Topic,
    pub lines: Vec<Vec<Span>>,
}

impl Message {
    pub const RED: u8 = 3;
    pub const BLUE: u8 = 5;
    pub const GREY: u8 = 9;

    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        // Bits above the low byte are delivery flags that some servers leave in.
        let [colour, ..] = body.decimal::<u32>()?.to_le_bytes();
        let topic = Topic { kind: body.decimal()?, subtype: body.decimal()? };
        Ok(Self { colour, topic, lines: markup::parse(&Text::lines(body.rest())) })
    }

    /// `drawinfo`, which has no markup.
    pub fn decode_plain(body: &mut Reader, encoding: Encoding) -> Result<Self, DecodeError> {
        let [colour, ..] = body.decimal::<u32>()?.to_le_bytes();
        let lines = Text::lines(encoding.decode(body.rest()).as_bytes());
        let topic = Topic::of_wording(lines.first().map_or("", Text::as_str));
        Ok(Self { colour, topic, lines: lines.iter().map(|it| vec![Span::plain(it)]).collect() })
    }

    /// A message of the client's own. Brackets in it are not markup.
    pub fn local(colour: u8, text: &str) -> Self {
        let lines = text.lines().map(|line| vec![Span::plain(line)]).collect();
        Self { colour, topic: Topic::CLIENT, lines }
    }

    /// Whether another player has sent this. The server echoes our own tells under the same topic.
    pub fn is_tell(&self) -> bool {
        self.topic == Topic::TELL && !self.plain_text().starts_with("You ")
    }

    /// The topics of the server's `help` that the text refers to.
    pub fn help_topics(&self) -> impl Iterator<Item = Text> {
        let topics = self.lines.iter().flatten().filter(|span| span.emphasis.is_help_topic);
        topics.map(|span| span.text.trim().into())
    }

    /// The words without their styles, with a newline between lines.
    pub fn plain_text(&self) -> String {
        let line = |spans: &Vec<Span>| spans.iter().map(|span| span.text.as_str()).collect();
        self.lines.iter().map(line).collect::<Vec<String>>().join("\n")
    }
}
