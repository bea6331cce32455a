//! What a screen is given with each input, and what it can ask for in return.

use std::time::Instant;

use crate::address::Address;
use crate::client::{Client, TooLong};
use crate::keymap::action::Action;
use crate::profile::{Change, Profile, Slots};
use crate::protocol::message::Message;
use crate::protocol::request::Act;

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
}

impl Session {
    /// The private world has another port each time, so it goes by a name.
    fn slot_owner(&self, client: &Client) -> String {
        let remote = self.target.as_ref().filter(|target| !target.is_private);
        format!("{}/{}", remote.map_or("solo".into(), Target::label), client.world.player.name)
    }

    pub fn slots(&self, client: &Client) -> Slots {
        self.profile.slots.get(&self.slot_owner(client)).cloned().unwrap_or_default()
    }
}

pub struct Context<'a> {
    pub client: &'a mut Client,
    pub session: &'a mut Session,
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
        self.remember(Change::Slot { owner: self.session.slot_owner(self.client), slot, command });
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
