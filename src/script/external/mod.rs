//! External scripts, without their processes: lines in, lines and orders out.

use crate::client::Client;
use crate::keymap::action::ProgramAction;
use crate::protocol::request::Request;

pub struct Programs {}

impl Programs {
    /// `at_start` holds the command lines of `--script`.
    pub fn new(_at_start: Vec<String>) -> Self {
        Self {}
    }

    /// A character has entered play on `server`.
    pub fn handle_play(&mut self, _server: &str, _client: &mut Client) {}

    /// The connection has ended.
    pub fn handle_disconnected(&mut self, _client: &mut Client) {}

    /// Whether it is allowed has been checked.
    pub fn perform(&mut self, _action: &ProgramAction, _client: &mut Client) {}

    /// Called just before the client handles the packet.
    pub fn handle_packet(&mut self, _packet: &[u8], _client: &Client) {}

    /// Called for everything that is sent to the server.
    pub fn handle_request(&mut self, _request: &Request) {}

    /// Called after every event.
    pub fn advance(&mut self, _client: &mut Client) {}

    /// The next `localcmd`, and who asked for it.
    pub fn poll_local_command(&mut self) -> Option<(crate::client::ScriptId, String)> {
        None
    }

    /// Short names of those that are running, for the screen.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }
}
