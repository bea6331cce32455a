//! What a screen is given with each input, and what it can ask for in return.

use std::time::Instant;

use crate::action::Action;
use crate::client::{Client, TooLong};
use crate::game::profile::Owner;
use crate::game::profile::{Change, Profile, Slots};
use crate::protocol::address::Address;
use crate::protocol::message::Message;
use crate::protocol::request::{Act, password_command};
use crate::script::Scripts;
use crate::storage::KeyTask;
use crate::storage::Setting;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input<'a> {
    Action(&'a Action),
    /// A key that is not bound, or a paste.
    Text(&'a str),
}

/// What the interface asks of the world outside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Exit,
    /// Exit, with this error.
    Fail(String),
    Connect(Address),
    Disconnect,
    StartPrivateWorld,
    FetchServerList,
    Remember(Change),
    /// With no owner, there are no layers of a server or a character.
    Keys(Option<Owner>, KeyTask),
    /// Keys of `config.toml`, and their values.
    SaveSettings(Vec<(&'static str, Setting)>),
    LogChat(String),
    CachePicture(String),
    Suspend,
    Repaint,
    Bell,
    Playback(Playback),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Playback {
    Pause,
    Faster,
    Slower,
}

/// How sure it is that the player means this input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    FreshKey,
    /// The last key again: a second tap, or the first repeat of a held key.
    SameKey,
    HeldKey,
    Other,
}

/// Where the game is played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub address: Address,
    pub is_private: bool,
}

impl Target {
    pub fn label(&self) -> String {
        if self.is_private { "your private world".into() } else { self.address.to_string() }
    }
}

/// What outlasts a connection.
#[derive(Default)]
pub struct Session {
    pub target: Option<Target>,
    pub profile: Profile,
    /// The lines of the macro that is being recorded.
    pub recorded: Option<Vec<String>>,
}

impl Session {
    /// The private world has another port each time, so it goes by a name.
    pub fn owner(&self, client: &Client) -> Owner {
        let remote = self.target.as_ref().filter(|target| !target.is_private);
        Owner {
            server: remote.map_or("solo".into(), Target::label),
            character: client.world.player.name.to_string(),
        }
    }

    pub fn slots(&self, client: &Client) -> Slots {
        self.profile.slots.get(&self.owner(client).profile_key()).cloned().unwrap_or_default()
    }
}

pub struct Context<'a> {
    pub client: &'a mut Client,
    pub session: &'a mut Session,
    pub scripts: &'a mut Scripts,
    pub now: Instant,
    pub cause: Cause,
    pub intents: &'a mut Vec<Intent>,
}

impl Context<'_> {
    pub fn intend(&mut self, intent: Intent) {
        self.intents.push(intent);
    }

    pub fn remember(&mut self, change: Change) {
        self.session.profile.apply(change.clone());
        self.intend(Intent::Remember(change));
    }

    pub fn fill_slot(&mut self, slot: usize, command: String) {
        self.inform(&format!("Quick slot {} is now `{command}`.", slot + 1));
        self.remember(Change::Slot {
            owner: self.session.owner(self.client).profile_key(),
            slot,
            command,
        });
    }

    /// Adds what the player has just done to the macro, if one is being recorded.
    pub fn record(&mut self, line: &str, count: u32) {
        let is_players = self.client.queue.speaker().is_none();
        if let Some(lines) = &mut self.session.recorded
            && is_players
            && password_command(line).is_none()
        {
            let digits = if count == 0 { String::new() } else { count.to_string() };
            lines.extend(digits.chars().map(|digit| format!("count {digit}")).chain([line.into()]));
        }
    }

    pub fn inform(&mut self, text: &str) {
        self.client.print(Message::BLUE, text);
    }

    pub fn complain(&mut self, text: &str) {
        self.client.print(Message::RED, text);
    }

    /// Queues a command for the server, or says why not.
    pub fn send(&mut self, command: &str, count: u32) {
        let queued = self.client.queue.push(command, count);
        self.report(queued);
    }

    pub fn act(&mut self, act: Act) {
        let queued = self.client.queue.push_act(act);
        self.report(queued);
    }

    pub fn report(&mut self, queued: Result<(), TooLong>) {
        if let Err(refusal) = queued {
            self.complain(&refusal.to_string());
        }
    }
}
