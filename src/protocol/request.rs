//! What the client sends.

use itertools::Itertools;

use super::dialect::Dialect;
use super::face::FaceId;
use super::item::Tag;
use super::{sound, split_command};
use crate::protocol::geometry::{Extent, Point};
use crate::text::{Secret, Text};

/// The server silently truncates longer commands.
pub const MAX_COMMAND_LEN: usize = 239;

/// Sets an option that is set already, so that the server only sends the same packet back.
pub const ECHO: &str = "setup darkness 1";

/// Commands whose argument is a password.
const PASSWORD_COMMANDS: [&str; 5] = ["accountpasswd", "dm", "dmhide", "passwd", "party passwd"];

/// Newer servers can take the start of a command's name. These are the shortest starts that name
/// nothing else.
const ABBREVIATIONS: [&str; 2] = ["acco", "dmh"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewCharacter {
    pub name: Text,
    /// Each is `key value`, such as `race elf_player` or `Str 14`.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Version(Dialect),
    /// Options and their values.
    Setup(String),
    /// Asks a classic server for the names of faces, and for pictures only on request.
    FaceNames {
        png: bool,
    },
    /// Begins the login by questions.
    AddMe,
    ViewSize(Extent),
    /// Whether the server is to announce each of its ticks.
    Ticks(bool),
    /// Whether the server is to report sounds.
    Sounds(bool),
    /// Marks a place among the server's answers.
    Echo,
    /// Like [`Act::Look`], but not through the command queue.
    HiddenLook(Point),
    HiddenExamine(Tag),
    Info(Text),
    Picture(FaceId),
    LogIn(Text, Secret),
    CreateAccount(Text, Secret),
    Play(Text),
    CreateCharacter(NewCharacter, Secret),
    ChangePassword {
        old: Secret,
        new: Secret,
    },
    /// Takes a character from before accounts, or with `force` from another account, into this one.
    AddCharacter {
        name: Text,
        password: Secret,
        force: bool,
    },
    Act(Act),
    /// A packet that a script or the player has written out.
    Raw(Vec<u8>),
    Reply(Text),
    HiddenReply(Secret),
    Command {
        serial: u16,
        count: u32,
        text: Text,
    },
    /// A command for a server that sends no acknowledgements.
    PlainCommand {
        count: u32,
        text: Text,
    },
}

/// An action on an item or a tile. The server does not acknowledge these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Apply(Tag),
    Examine(Tag),
    /// A count of 0 moves all.
    Move {
        item: Tag,
        to: Tag,
        count: u32,
    },
    Lock(Tag, bool),
    Mark(Tag),
    /// Looks at the tile at this offset from the player.
    Look(Point),
}

impl Act {
    fn encode(self) -> Vec<u8> {
        match self {
            Self::Apply(item) => format!("apply {}", item.0).into(),
            Self::Examine(item) => format!("examine {}", item.0).into(),
            Self::Move { item, to, count } => format!("move {} {} {count}", to.0, item.0).into(),
            Self::Lock(item, locked) => {
                [b"lock ", &[locked.into()][..], &item.0.to_be_bytes()].concat()
            }
            Self::Mark(item) => [b"mark ", &item.0.to_be_bytes()[..]].concat(),
            Self::Look(offset) => format!("lookat {} {}", offset.x, offset.y).into(),
        }
    }
}

/// Whether passwords are written out or replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Send,
    Mask,
}

impl Secrets {
    pub const MASK: &str = "********";

    fn show(self, secret: &Secret) -> &str {
        match self {
            Self::Send => secret.expose(),
            Self::Mask => Self::MASK,
        }
    }

    pub fn show_command(self, text: &str) -> String {
        match password_command(text).filter(|_| self == Self::Mask) {
            Some(command) => format!("{command} {}", Self::MASK),
            None => text.into(),
        }
    }
}

/// The command word or words of `text`, if what follows them is a password.
pub fn password_command(text: &str) -> Option<&'static str> {
    PASSWORD_COMMANDS.into_iter().find(|command| {
        let mut words = text.split_whitespace();
        let mut matches = |part: &str| words.next().is_some_and(|word| names(word, part));
        command.split(' ').all(&mut matches) && words.next().is_some()
    })
}

fn names(word: &str, command: &str) -> bool {
    let word = word.to_ascii_lowercase();
    // `account` is a command of its own.
    let is_short = word != "account" && ABBREVIATIONS.iter().any(|start| word.starts_with(start));
    word == command || is_short && command.starts_with(&word)
}

/// Whether a typed line has a password command, even after a `;`, a `bind` or the like.
pub fn may_hold_password(line: &str) -> bool {
    let words: Vec<&str> = line.split([';', '\'', '"']).flat_map(str::split_whitespace).collect();
    let is_raw = words.iter().any(|word| word.eq_ignore_ascii_case("cmd"));
    is_raw || words.windows(2).any(|pair| password_command(&pair.join(" ")).is_some())
}

/// The commands that can erase a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum DeleteCommand {
    /// Erases the character only on some servers.
    Quit,
    Delete,
}

impl DeleteCommand {
    pub fn of(command: &str) -> Option<Self> {
        command.split_whitespace().next()?.parse().ok()
    }

    pub fn word(self) -> &'static str {
        self.into()
    }
}

fn command_secret(text: &str) -> Option<Secret> {
    let command_words = password_command(text)?.split(' ').count();
    // A password may have several words.
    Some(Secret::new(text.split_whitespace().skip(command_words).join(" ")))
}

/// Splits a raw packet that may hold a password into the start that is safe to show, and the
/// password. All after that start counts as secret, even in a malformed packet.
fn split_secret(packet: &[u8]) -> Option<(Vec<u8>, Option<Secret>)> {
    let (name, mut body) = split_command(packet);
    let secret = |bytes: &[u8]| Secret::new(String::from_utf8_lossy(bytes));
    let text = match name {
        b"accountlogin" | b"accountnew" | b"accountpw" | b"createplayer" | b"accountaddplayer" => {
            let force = body.take(usize::from(name == b"accountaddplayer"));
            let password = force.and_then(|_| body.bytes8()).and_then(|_| body.bytes8());
            return Some(([name, b" "].concat(), password.ok().map(secret)));
        }
        // Nothing says whether the question was a hidden one.
        b"reply" => return Some((b"reply ".into(), None)),
        b"ncom" => body.rest().get(6..)?,
        b"command" => (body.until(b" "), body.rest()).1,
        _ => packet,
    };
    let (header, text) = (packet.strip_suffix(text)?, Text::from_bytes(text));
    let open = [header, password_command(&text)?.as_bytes(), b" "].concat();
    Some((open, command_secret(&text)))
}

impl Request {
    /// Whether the request goes through the command queue.
    pub fn is_queued(&self) -> bool {
        self.is_unacknowledged() || matches!(self, Self::Command { .. } | Self::PlainCommand { .. })
    }

    pub fn is_unacknowledged(&self) -> bool {
        matches!(self, Self::Act(_) | Self::Raw(_))
    }

    /// The password that this request carries, if any.
    pub fn secret(&self) -> Option<Secret> {
        match self {
            Self::LogIn(_, secret)
            | Self::CreateAccount(_, secret)
            | Self::CreateCharacter(_, secret)
            | Self::ChangePassword { new: secret, .. }
            | Self::AddCharacter { password: secret, .. }
            | Self::HiddenReply(secret) => Some(secret.clone()),
            Self::Command { text, .. } | Self::PlainCommand { text, .. } => command_secret(text),
            Self::Raw(packet) => split_secret(packet)?.1,
            _ => None,
        }
    }

    /// The packet's bytes. Names and passwords are sent as typed, in any dialect.
    pub fn encode_for(&self, dialect: Dialect) -> Vec<u8> {
        let mut packet = self.encode(Secrets::Send);
        if let Self::Command { text, .. } | Self::PlainCommand { text, .. } = self
            && self.secret().is_none()
        {
            packet.truncate(packet.len() - text.len());
            packet.extend(dialect.encoding().encode(text));
        }
        packet
    }

    pub fn encode(&self, secrets: Secrets) -> Vec<u8> {
        let credentials = |start: &str, name: &str, password: &Secret| {
            [start.as_bytes(), &counted(name), &counted(secrets.show(password))].concat()
        };
        match self {
            Self::Version(Dialect { client_to_server, server_to_client }) => {
                let release = env!("CARGO_PKG_VERSION");
                format!("version {client_to_server} {server_to_client} glyphfire {release}").into()
            }
            Self::Setup(options) => format!("setup {options}").into(),
            Self::FaceNames { png: true } => b"setfacemode 19".into(),
            Self::FaceNames { png: false } => b"setfacemode 18".into(),
            Self::AddMe => b"addme".into(),
            Self::ViewSize(view) => format!("setup mapsize {}x{}", view.width, view.height).into(),
            Self::Sounds(wanted) => format!("setup sound2 {}", sound::option(*wanted)).into(),
            Self::Ticks(wanted) => format!("setup tick {}", u8::from(*wanted)).into(),
            Self::Echo => ECHO.into(),
            Self::HiddenLook(offset) => Act::Look(*offset).encode(),
            Self::HiddenExamine(item) => Act::Examine(*item).encode(),
            Self::Info(subject) => format!("requestinfo {subject}").into(),
            Self::Picture(face) => format!("askface {}", face.0).into(),
            Self::LogIn(name, password) => credentials("accountlogin ", name, password),
            Self::CreateAccount(name, password) => credentials("accountnew ", name, password),
            Self::Play(name) => format!("accountplay {name}").into(),
            Self::CreateCharacter(character, password) => {
                let mut packet = credentials("createplayer ", &character.name, password);
                packet.extend(character.fields.iter().flat_map(|it| counted(&format!("{it}\0"))));
                packet
            }
            Self::ChangePassword { old, new } => credentials("accountpw ", secrets.show(old), new),
            Self::AddCharacter { name, password, force } => {
                let start = if *force { "accountaddplayer \x01" } else { "accountaddplayer \0" };
                credentials(start, name, password)
            }
            Self::Act(act) => act.encode(),
            Self::Raw(packet) => match split_secret(packet).filter(|_| secrets == Secrets::Mask) {
                Some((open, _)) => [&open, Secrets::MASK.as_bytes()].concat(),
                None => packet.clone(),
            },
            Self::Reply(text) => format!("reply {text}").into(),
            Self::HiddenReply(text) => format!("reply {}", secrets.show(text)).into(),
            Self::Command { serial, count, text } => {
                let text = secrets.show_command(text);
                [b"ncom ", &serial.to_be_bytes()[..], &count.to_be_bytes(), text.as_bytes()]
                    .concat()
            }
            Self::PlainCommand { count, text } => {
                format!("command {count} {}", secrets.show_command(text)).into()
            }
        }
    }
}

/// `text` after its one-byte length.
pub fn counted(text: &(impl AsRef<[u8]> + ?Sized)) -> Vec<u8> {
    let length = u8::try_from(text.as_ref().len()).unwrap_or(u8::MAX);
    [&[length], &text.as_ref()[..length.into()]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masked_requests_hold_no_password() {
        let password = || Secret::new("hunter2");
        let command = |text: &str| Request::Command { serial: 1, count: 0, text: text.into() };
        for request in [
            Request::LogIn("ada".into(), password()),
            Request::CreateAccount("ada".into(), password()),
            Request::CreateCharacter(NewCharacter::default(), password()),
            Request::ChangePassword { old: password(), new: password() },
            Request::AddCharacter { name: "Vera".into(), password: password(), force: false },
            Request::HiddenReply(password()),
            command("dm hunter2"),
            command("accountpasswd ada hunter2"),
            command("AccountP ada hunter2"),
            command("dmh hunter2"),
            Request::PlainCommand { count: 0, text: "dm hunter2".into() },
            command("Party  passwd hunter2"),
            Request::Raw(Request::LogIn("ada".into(), password()).encode(Secrets::Send)),
            Request::Raw(command("dmhide hunter2").encode(Secrets::Send)),
            Request::Raw(b"accountpw hunter2 hunter2".into()),
            Request::Raw(b"command 0 dm hunter2".into()),
            Request::Raw(b"reply hunter2".into()),
            Request::Raw(b"dm hunter2".into()),
        ] {
            let holds_it =
                |secrets| String::from_utf8_lossy(&request.encode(secrets)).contains("hunter2");
            assert!(holds_it(Secrets::Send), "{request:?}");
            assert!(!holds_it(Secrets::Mask), "{request:?}");
        }
    }
}
