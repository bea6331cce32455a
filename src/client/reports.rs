//! Learns of players and parties, by commands that neither the player nor scripts hear.
//!
//! A relay may reorder commands, so an answer is known by its topic and wording, not by its place.

use super::{Client, Command, Event, Report, ScriptId};
use crate::protocol::{Message, Topic};
use crate::text::Text;

const MAX_PENDING: usize = 8;
const MAX_LINES: usize = 1_000;
const MAX_LINE_LEN: usize = 300;

/// What the server says in place of a list. In another language it is shown to the player.
const EMPTY_ANSWERS: [&str; 2] = ["There are no parties", "You are not a member of any party"];

impl Client {
    /// Each answer goes to the world's `company`, and is announced by an [`Event::Reported`].
    pub fn ask_for(&mut self, reports: &[Report]) {
        // A classic server gives its messages no topics.
        let can_ask = !self.dialect().is_classic() && !self.is_spectator();
        if can_ask && self.queue.pending(Some(ScriptId::REPORTS)) < MAX_PENDING {
            for &report in reports {
                let _queue_is_full =
                    self.queue.push(Some(ScriptId::REPORTS), Command::Report(report));
            }
        }
    }

    pub fn awaits_report(&self) -> bool {
        self.queue.pending(Some(ScriptId::REPORTS)) > 0
    }

    /// The report that is being answered, unless someone else has asked the like before it.
    pub(super) fn due_report(&self) -> Option<Report> {
        let is_alike = |command: &&Command| {
            let is = |word| command.first_word().eq_ignore_ascii_case(word);
            matches!(command, Command::Report(_)) || is("who") || is("party")
        };
        match self.queue.unanswered().find(is_alike)? {
            Command::Report(report) => Some(*report),
            _ => None,
        }
    }

    pub(super) fn is_report(&self, message: &Message) -> bool {
        let is_heading = || message.plain_text().contains("\n---");
        match (self.due_report(), message.topic) {
            (Some(Report::Players | Report::Members), Topic::WHO) => true,
            (Some(Report::Parties), Topic::SUCCESS) => !self.report.is_empty() || is_heading(),
            (Some(Report::Parties | Report::Members), Topic::ERROR) => {
                EMPTY_ANSWERS.iter().any(|words| message.plain_text().starts_with(words))
            }
            _ => false,
        }
    }

    pub(super) fn handle_report(&mut self, message: &Message) {
        if message.topic != Topic::ERROR && self.report.len() < MAX_LINES {
            let line = message.plain_text().trim_end().replace('\n', " ");
            self.report.push(Text::clean(&line[..line.floor_char_boundary(MAX_LINE_LEN)]));
        }
    }

    /// Call for each acknowledgement, before the queue forgets its command.
    pub(super) fn end_report(&mut self, serial: u16) {
        let lines = std::mem::take(&mut self.report);
        let Some(&Command::Report(report)) = self.queue.sent(serial) else { return };
        let (company, own_name) = (&mut self.world.company, &self.world.player.name);
        match report {
            Report::Players => company.read_players(&lines, own_name),
            Report::Parties => company.read_parties(&lines),
            Report::Members => company.read_members(&lines, own_name),
        }
        self.events.push_back(Event::Reported(report));
    }
}
