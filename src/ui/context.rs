//! What a screen is given with each input, and what it can ask for in return.

use std::time::Instant;

use crate::client::Client;
use crate::keymap::action::Action;
use crate::protocol::message::Message;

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
    Suspend,
    Repaint,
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

pub struct Context<'a> {
    pub client: &'a mut Client,
    pub now: Instant,
    pub cause: Cause,
    pub intents: &'a mut Vec<Intent>,
}

impl Context<'_> {
    pub fn intend(&mut self, intent: Intent) {
        self.intents.push(intent);
    }

    pub fn complain(&mut self, text: &str) {
        self.client.print(Message::RED, text);
    }

    /// Queues a command for the server, or says why not.
    pub fn send(&mut self, command: &str, count: u32) {
        if let Err(refusal) = self.client.queue.push(command, count) {
            self.complain(&refusal.to_string());
        }
    }
}
