//! Commands on their way to the server.
//!
//! The server reads in order, at the character's pace, and nothing sent can be recalled. So commands
//! wait here, where they can still be dropped, and only a couple are ever unacknowledged.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::geometry::Direction;
use crate::protocol::request::{Act, LONGEST_COMMAND, Request};
use crate::text::Text;

const WINDOW: usize = 2;
const MOST_WAITING: usize = 5_000;

/// A little over the server's tick: an acknowledgement that is never faster was slowed by the link.
const SLOW_LINK: Duration = Duration::from_millis(130);

/// Something that the server keeps doing until it is told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latch {
    Run,
    Fire,
}

impl Latch {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Fire => "fire",
        }
    }
}

/// The commands that came from one key press.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Batch(u64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLong {
    #[error("Not sent: the server takes {LONGEST_COMMAND} bytes at most, and this has {0}.")]
    Command(usize),
    #[error("Not sent: {MOST_WAITING} commands are waiting already.")]
    Queue,
}

#[derive(Clone, Debug)]
enum Order {
    Command {
        text: Text,
        count: u32,
    },
    /// It is never dropped and never held back.
    Stop(Latch),
    /// It waits its turn, but is not acknowledged.
    Act(Act),
}

#[derive(Clone, Debug)]
struct Command {
    order: Order,
    batch: Batch,
}

impl Command {
    fn is_stop(&self) -> bool {
        matches!(self.order, Order::Stop(_))
    }
}

#[derive(Debug)]
struct Sent {
    command: Command,
    serial: u16,
    at: Instant,
}

#[derive(Debug, Default)]
pub struct CommandQueue {
    waiting: VecDeque<Command>,
    unanswered: VecDeque<Sent>,
    serial: u16,
    batch: Batch,
    latch: Option<Latch>,
    fastest_answer: Option<Duration>,
}

impl CommandQueue {
    /// What is pushed from now on can be cancelled together.
    pub fn begin_batch(&mut self) -> Batch {
        self.batch.0 += 1;
        self.batch
    }

    /// `count` is a number of items, where 0 means all.
    pub fn push(&mut self, text: &str, count: u32) -> Result<(), TooLong> {
        let text = Text::clean(text);
        if text.len() > LONGEST_COMMAND {
            return Err(TooLong::Command(text.len()));
        }
        // An empty command would never be acknowledged.
        if text.trim().is_empty() { Ok(()) } else { self.enqueue(Order::Command { text, count }) }
    }

    pub fn push_act(&mut self, act: Act) -> Result<(), TooLong> {
        self.enqueue(Order::Act(act))
    }

    fn enqueue(&mut self, order: Order) -> Result<(), TooLong> {
        if self.waiting.len() >= MOST_WAITING {
            return Err(TooLong::Queue);
        }
        // While latched, the server would take a plain step as a turn of the run.
        self.release();
        self.waiting.push_back(Command { order, batch: self.batch });
        Ok(())
    }

    pub fn engage(&mut self, latch: Latch, direction: Direction) -> Result<(), TooLong> {
        // A turn needs no stop in between.
        let turning = self.latch.take_if(|engaged| *engaged == latch);
        let pushed = self.push(&format!("{} {}", latch.name(), direction.number()), 0);
        self.latch = if pushed.is_ok() { Some(latch) } else { self.latch.or(turning) };
        pushed
    }

    pub fn latch(&self) -> Option<Latch> {
        self.latch
    }

    pub fn release(&mut self) {
        if let Some(latch) = self.latch.take() {
            self.waiting.push_back(Command { order: Order::Stop(latch), batch: self.batch });
        }
    }

    pub fn cancel_since(&mut self, first: Batch) {
        self.waiting.retain(|command| command.is_stop() || command.batch.0 < first.0);
    }

    /// Drops all that is unsent, and stops running and firing.
    pub fn cancel_all(&mut self) {
        self.waiting.retain(Command::is_stop);
        self.release();
    }

    /// The steps that the server has yet to take, in order.
    pub fn steps(&self) -> impl Iterator<Item = Direction> {
        let commands = self.unanswered.iter().map(|sent| &sent.command).chain(&self.waiting);
        commands.filter_map(|command| match &command.order {
            Order::Command { text, .. } => {
                Direction::ALL.into_iter().find(|direction| direction.name() == text.as_str())
            }
            _ => None,
        })
    }

    pub fn is_slow(&self) -> bool {
        self.fastest_answer.is_some_and(|fastest| fastest > SLOW_LINK)
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.unanswered.is_empty()
    }

    /// Whether any of the batch is unsent or unanswered.
    pub fn is_busy_with(&self, batch: Batch) -> bool {
        let unanswered = self.unanswered.iter().map(|sent| &sent.command);
        self.waiting.iter().chain(unanswered).any(|command| command.batch == batch)
    }

    /// Whether a held key may act again. Whatever is unanswered when the key is let go overshoots,
    /// so a second command goes out only on a link where it is needed to keep walking speed.
    pub fn wants_repeat(&self) -> bool {
        self.waiting.is_empty() && self.unanswered.len() < if self.is_slow() { WINDOW } else { 1 }
    }

    pub(super) fn poll_request(&mut self, now: Instant) -> Option<Request> {
        let has_room = self.unanswered.len() < WINDOW;
        let command = self.waiting.pop_front_if(|next| has_room || next.is_stop())?;
        let (text, count) = match &command.order {
            Order::Act(act) => return Some(Request::Act(*act)),
            Order::Stop(latch) => (Text::clean(&format!("{}_stop", latch.name())), 0),
            Order::Command { text, count } => (text.clone(), *count),
        };
        self.serial = self.serial.wrapping_add(1);
        let request = Request::Command { serial: self.serial, count, text };
        self.unanswered.push_back(Sent { command, serial: self.serial, at: now });
        Some(request)
    }

    pub(super) fn acknowledge(&mut self, serial: u16, now: Instant) {
        let Some(index) = self.unanswered.iter().position(|sent| sent.serial == serial) else {
            return;
        };
        let took = now.saturating_duration_since(self.unanswered[index].at);
        self.fastest_answer = Some(self.fastest_answer.map_or(took, |fastest| fastest.min(took)));
        self.unanswered.drain(..=index);
    }

    /// The server has stopped taking commands, and discards those that are on their way.
    pub(super) fn handle_interruption(&mut self) {
        for lost in self.unanswered.drain(..).rev() {
            self.waiting.push_front(lost.command);
        }
        self.cancel_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(queue: &mut CommandQueue, now: Instant) -> Vec<String> {
        let text = |request| match request {
            Request::Command { text, .. } => text.to_string(),
            other => panic!("{other:?}"),
        };
        std::iter::from_fn(|| queue.poll_request(now)).map(text).collect()
    }

    #[test]
    fn third_command_waits_for_an_acknowledgement() {
        let (mut queue, now) = (CommandQueue::default(), Instant::now());
        for text in ["a", "", "b", "c"] {
            queue.push(text, 0).unwrap();
        }
        assert_eq!(sent(&mut queue, now), ["a", "b"]);
        queue.acknowledge(1, now);
        assert_eq!(sent(&mut queue, now), ["c"]);
    }

    #[test]
    fn stop_passes_a_full_window() {
        let (mut queue, now) = (CommandQueue::default(), Instant::now());
        queue.engage(Latch::Run, Direction::East).unwrap();
        queue.engage(Latch::Run, Direction::South).unwrap();
        assert_eq!(sent(&mut queue, now), ["run 3", "run 5"]);
        queue.cancel_all();
        assert_eq!(sent(&mut queue, now), ["run_stop"]);
    }

    #[test]
    fn stop_that_a_question_swallowed_is_sent_again() {
        let (mut queue, now) = (CommandQueue::default(), Instant::now());
        queue.engage(Latch::Fire, Direction::North).unwrap();
        queue.push("west", 0).unwrap();
        assert_eq!(sent(&mut queue, now), ["fire 1", "fire_stop"]);
        queue.handle_interruption();
        assert_eq!(sent(&mut queue, now), ["fire_stop"]);
    }

    #[test]
    fn held_key_gets_a_second_command_in_flight_only_on_a_slow_link() {
        for (round_trip, expected) in [(20, false), (300, true)] {
            let (mut queue, now) = (CommandQueue::default(), Instant::now());
            queue.push("east", 0).unwrap();
            queue.push("east", 0).unwrap();
            sent(&mut queue, now);
            queue.acknowledge(1, now + Duration::from_millis(round_trip));
            assert_eq!(queue.wants_repeat(), expected);
        }
    }

    #[test]
    fn command_that_the_server_would_cut_is_refused() {
        let refusal = CommandQueue::default().push(&"é".repeat(120), 0);
        assert_eq!(refusal, Err(TooLong::Command(240)));
    }
}
