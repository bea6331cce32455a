//! Tracks the messages that the player must not miss: tells, and long answers to commands.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use itertools::Itertools;
use ratatui::text::Line;

use crate::protocol::{Message, Topic};
use crate::text::Text;
use crate::ui::widgets::pager::Pager;
use crate::ui::widgets::prose;
use crate::world::World;
use crate::world::messages::Entry;

/// How long after a command a text can still be its answer.
const ANSWER_WINDOW: Duration = Duration::from_secs(5);
/// A long answer comes as many messages. A gap of more than the server's tick means that it is whole.
const ANSWER_GAP: Duration = Duration::from_millis(150);
const MAX_ANSWER_LEN: usize = 5_000;
const MAX_TOPICS: usize = 500;

const MAX_TELLS: usize = 2;

/// The answer so far to the player's last command.
struct PendingAnswer {
    until: Instant,
    about_quests: bool,
    /// The map that the command was sent on. Entering another prints signs, which are no answer.
    visit: u32,
    lines: Vec<Line<'static>>,
    topics: Vec<Text>,
    complete_at: Option<Instant>,
}

#[derive(Default)]
pub struct Unread {
    /// The serial of the newest message that the player has acted after, or seen in a pager.
    pub read: u64,
    /// Tells stay in the message pane until they are answered or dismissed.
    pub tells: VecDeque<Entry>,
    asked: Option<PendingAnswer>,
}

fn can_be_an_answer(topic: Topic, about_quests: bool) -> bool {
    match (topic.kind, topic.subtype) {
        // A magic mouth, and a quest that moves on, speak up by themselves.
        (4, 5) => false,
        // A classic server gives no topics.
        (0, 0) => true,
        (10, 9) => about_quests,
        (1..=5 | 7, _) | (8, 1 | 2 | 5 | 8) | (9, 1) | (10, 1..=8 | 14..=16) | (12, 6) => true,
        _ => false,
    }
}

impl Unread {
    /// Begins to collect the answer to `command`, which is empty for an item verb such as examining.
    pub fn ask(&mut self, command: &str, world: &World, now: Instant) {
        if command.starts_with("reply ") || command.starts_with("tell ") {
            self.tells.clear();
        }
        self.asked = Some(PendingAnswer {
            until: now + ANSWER_WINDOW,
            about_quests: command.starts_with("quest"),
            visit: world.map.visit(),
            lines: Vec::new(),
            topics: Vec::new(),
            complete_at: None,
        });
    }

    /// Stops collecting the answer, so that no pager interrupts the player's next action.
    pub fn cancel_answer(&mut self) {
        self.asked = None;
    }

    pub fn handle_message(&mut self, message: &Message, serial: u64, now: Instant) {
        let entry = Entry { message: message.clone(), count: 1, serial };
        if let Some(asked) = &mut self.asked
            && now < asked.until
            && asked.lines.len() < MAX_ANSWER_LEN
            && can_be_an_answer(message.topic, asked.about_quests)
        {
            asked.lines.extend(prose::message(&entry));
            asked.topics.extend(message.help_topics().take(MAX_TOPICS - asked.topics.len()));
            asked.complete_at = Some(now + ANSWER_GAP);
        }
        if message.is_tell() {
            self.tells.push_back(entry);
            self.tells.drain(..self.tells.len().saturating_sub(MAX_TELLS));
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.asked.as_ref()?.complete_at
    }

    pub fn poll_answer(&mut self, world: &World, now: Instant) -> Option<Pager> {
        let asked = self.asked.take_if(|asked| asked.complete_at.is_some_and(|at| at <= now))?;
        let mut pager = Pager::new("", asked.lines);
        pager.topics = asked.topics.into_iter().unique().collect();
        (asked.visit == world.map.visit()).then_some(pager)
    }
}
