//! When the lists of players and parties are asked for.

use super::perform::{Result, impossible};
use super::{Game, Response};
use crate::action::{Action, Panel};
use crate::client::{Command, Report};

impl Game {
    /// Asks for what the panel lists, and leaves the showing to the front end.
    pub(super) fn list_company(&mut self, panel: Panel) -> Result<Response> {
        if self.client.dialect().is_classic() {
            return impossible("This server's lists cannot be read. Try `who` or `party list`.");
        }
        self.client.ask_for(match panel {
            Panel::Parties => &Report::OF_PARTIES,
            _ => &[Report::Players],
        });
        Ok(Response::Unhandled(Action::Open(panel)))
    }

    /// Keeps the list of parties true after a command that changes it, once the player has shown interest.
    pub(super) fn follow_party(&mut self, done: &Command) {
        let changes = ["party form ", "party join ", "party leave"];
        if matches!(done, Command::Text(text, _) if changes.iter().any(|it| text.starts_with(it)))
            && self.world().company.parties.is_some()
        {
            self.client.ask_for(&Report::OF_PARTIES);
        }
    }
}
