//! What the player should not miss among the messages: tells and long answers.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ratatui::text::Line;

use crate::protocol::{Message, Topic};
use crate::ui::widgets::prose;
use crate::world::World;
use crate::world::messages::Entry;

/// How long after a command a text can still be its answer.
const ANSWER_WINDOW: Duration = Duration::from_secs(5);
/// A long answer comes as many messages. A gap of more than the server's tick means that it is whole.
const ANSWER_GAP: Duration = Duration::from_millis(150);
const MAX_ANSWER_LEN: usize = 5_000;

const MAX_TELLS: usize = 2;

/// A question that the player has put, and the answer so far.
struct Asked {
    until: Instant,
    about_quests: bool,
    /// Entering a map prints its signs, which nobody asked for.
    visit: u32,
    lines: Vec<Line<'static>>,
    whole_at: Option<Instant>,
}

#[derive(Default)]
pub struct Reading {
    /// The serial of the newest message that the player has acted after, or seen in a pager.
    pub read: u64,
    /// Kept in sight until they are answered or dismissed.
    pub tells: VecDeque<Entry>,
    asked: Option<Asked>,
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

impl Reading {
    /// `command` is empty for what has no command line, such as examining an item.
    pub fn ask(&mut self, command: &str, world: &World, now: Instant) {
        if command.starts_with("reply ") || command.starts_with("tell ") {
            self.tells.clear();
        }
        self.asked = Some(Asked {
            until: now + ANSWER_WINDOW,
            about_quests: command.starts_with("quest"),
            visit: world.map.visit(),
            lines: Vec::new(),
            whole_at: None,
        });
    }

    /// The player has gone on to something else, which a pager must not interrupt.
    pub fn forget_question(&mut self) {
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
            asked.whole_at = Some(now + ANSWER_GAP);
        }
        if message.is_tell() {
            self.tells.push_back(entry);
            self.tells.drain(..self.tells.len().saturating_sub(MAX_TELLS));
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.asked.as_ref()?.whole_at
    }

    pub fn poll_answer(&mut self, world: &World, now: Instant) -> Option<Vec<Line<'static>>> {
        let asked = self.asked.take_if(|asked| asked.whole_at.is_some_and(|at| at <= now))?;
        (asked.visit == world.map.visit()).then_some(asked.lines)
    }
}
