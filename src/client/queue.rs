//! Commands on their way to the server.
//!
//! The server reads in order, at the character's pace, and nothing sent can be recalled. So commands
//! wait here, where they can still be dropped, and only a couple are ever unacknowledged.
//! Scripts have a lane of their own, which moves only while the player's is empty.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::geometry::Direction;
use crate::protocol::request::{Act, LONGEST_COMMAND, Request};
use crate::text::Text;

pub const DEFAULT_WINDOW: u8 = 2;
pub const LARGEST_WINDOW: u8 = 127;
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

/// One running script, as the source of commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScriptId(u64);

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
    /// A whole packet, likewise.
    Raw(Vec<u8>),
}

#[derive(Clone, Debug)]
struct Command {
    order: Order,
    batch: Batch,
    script: Option<ScriptId>,
}

impl Command {
    fn stop(latch: Latch, batch: Batch) -> Self {
        Self { order: Order::Stop(latch), batch, script: None }
    }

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

#[derive(Debug)]
pub struct CommandQueue {
    /// How many commands may be unacknowledged.
    pub window: u8,
    waiting: VecDeque<Command>,
    scripted: VecDeque<Command>,
    unanswered: VecDeque<Sent>,
    serial: u16,
    batch: Batch,
    latch: Option<Latch>,
    fastest_answer: Option<Duration>,
    scripts_so_far: u64,
    /// The script on whose behalf commands are being pushed.
    speaker: Option<ScriptId>,
    /// What scripts have set going, to be stopped when they end.
    script_latches: Vec<(ScriptId, Latch)>,
}

impl Default for CommandQueue {
    fn default() -> Self {
        Self {
            window: DEFAULT_WINDOW,
            waiting: VecDeque::new(),
            scripted: VecDeque::new(),
            unanswered: VecDeque::new(),
            serial: 0,
            batch: Batch::default(),
            latch: None,
            fastest_answer: None,
            scripts_so_far: 0,
            speaker: None,
            script_latches: Vec::new(),
        }
    }
}

impl CommandQueue {
    /// For a new connection. No script's id is given out again.
    pub(super) fn fresh(&self) -> Self {
        Self { window: self.window, scripts_so_far: self.scripts_so_far, ..Self::default() }
    }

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

    pub fn push_raw(&mut self, packet: Vec<u8>) -> Result<(), TooLong> {
        self.enqueue(Order::Raw(packet))
    }

    fn enqueue(&mut self, order: Order) -> Result<(), TooLong> {
        let command = Command { order, batch: self.batch, script: self.speaker };
        if self.speaker.map_or(self.waiting.len(), |_| self.scripted.len()) >= MOST_WAITING {
            return Err(TooLong::Queue);
        }
        if self.speaker.is_some() {
            self.scripted.push_back(command);
        } else {
            // While latched, the server would take a plain step as a turn of the run.
            self.release();
            self.waiting.push_back(command);
        }
        Ok(())
    }

    pub fn new_script(&mut self) -> ScriptId {
        self.scripts_so_far += 1;
        ScriptId(self.scripts_so_far)
    }

    /// Until it is called again with `None`, whatever is pushed is that script's.
    pub fn speak_for(&mut self, script: Option<ScriptId>) {
        self.speaker = script;
    }

    pub fn speaker(&self) -> Option<ScriptId> {
        self.speaker
    }

    pub fn push_for(
        &mut self,
        script: ScriptId,
        push: impl FnOnce(&mut Self) -> Result<(), TooLong>,
    ) -> Result<(), TooLong> {
        let speaker = self.speaker.replace(script);
        let pushed = push(self);
        self.speaker = speaker;
        pushed
    }

    /// How many of a script's commands are unsent or unanswered.
    pub fn pending_for(&self, script: ScriptId) -> usize {
        let unanswered = self.unanswered.iter().map(|sent| &sent.command);
        self.scripted
            .iter()
            .chain(unanswered)
            .filter(|command| command.script == Some(script))
            .count()
    }

    /// Drops what a script has left unsent, and stops any run or stream of shots that it began.
    pub fn cancel_script(&mut self, script: ScriptId) {
        self.scripted.retain(|command| command.script != Some(script));
        for (_, latch) in self.script_latches.extract_if(.., |(owner, _)| *owner == script) {
            self.waiting.push_back(Command::stop(latch, self.batch));
        }
    }

    /// For when nobody is left to watch over them.
    pub fn cancel_scripts(&mut self) {
        self.scripted.clear();
        while let Some(&(script, _)) = self.script_latches.first() {
            self.cancel_script(script);
        }
    }

    fn note_latch(&mut self, script: ScriptId, text: &str) {
        let word = text.split_whitespace().next().unwrap_or_default();
        for latch in [Latch::Run, Latch::Fire] {
            if let Some(suffix @ ("" | "_stop")) = word.strip_prefix(latch.name()) {
                self.script_latches.retain(|&(_, other)| other != latch);
                self.script_latches.extend(suffix.is_empty().then_some((script, latch)));
            }
        }
    }

    /// Whether the client sent this one for its own needs, and nobody asked for it.
    pub fn is_own(&self, serial: u16) -> bool {
        self.unanswered.iter().any(|sent| sent.serial == serial && sent.command.is_stop())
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
            self.waiting.push_back(Command::stop(latch, self.batch));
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

    /// The player's commands that the server has yet to acknowledge.
    fn players_unanswered(&self) -> impl Iterator<Item = &Command> {
        self.unanswered.iter().map(|sent| &sent.command).filter(|command| command.script.is_none())
    }

    /// Whether all of the player's commands are done.
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.players_unanswered().next().is_none()
    }

    /// Whether any of the batch is unsent or unanswered.
    pub fn is_busy_with(&self, batch: Batch) -> bool {
        self.waiting.iter().chain(self.players_unanswered()).any(|command| command.batch == batch)
    }

    /// Whether a held key may act again. Whatever is unanswered when the key is let go overshoots,
    /// so a second command goes out only on a link where it is needed to keep walking speed.
    pub fn wants_repeat(&self) -> bool {
        let most = if self.is_slow() { self.window.into() } else { 1 };
        self.waiting.is_empty() && self.players_unanswered().count() < most
    }

    pub(super) fn poll_request(&mut self, now: Instant) -> Option<Request> {
        let (unanswered, window) = (self.unanswered.len(), usize::from(self.window));
        let command = match self.waiting.is_empty() {
            false => self.waiting.pop_front_if(|next| unanswered < window || next.is_stop())?,
            // One place is kept free, so that a key never waits for a script's acknowledgement.
            true => self.scripted.pop_front_if(|_| unanswered < window.max(2) - 1)?,
        };
        if command.script.is_some() {
            // Scripts take turns, so that a long list from one does not hold up another.
            self.scripted.make_contiguous().sort_by_key(|next| next.script == command.script);
        }
        let (text, count) = match &command.order {
            Order::Act(act) => return Some(Request::Act(*act)),
            Order::Raw(packet) => return Some(Request::Raw(packet.clone())),
            Order::Stop(latch) => (Text::clean(&format!("{}_stop", latch.name())), 0),
            Order::Command { text, count } => (text.clone(), *count),
        };
        command.script.into_iter().for_each(|script| self.note_latch(script, &text));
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
    fn key_goes_ahead_of_a_script_and_never_waits_for_it() {
        let (mut queue, now) = (CommandQueue::default(), Instant::now());
        let script = queue.new_script();
        for text in ["a", "b"] {
            queue.push_for(script, |queue| queue.push(text, 0)).unwrap();
        }
        assert_eq!(sent(&mut queue, now), ["a"]);
        queue.push("north", 0).unwrap();
        queue.push("east", 0).unwrap();
        assert_eq!(sent(&mut queue, now), ["north"]);
        queue.acknowledge(2, now);
        assert_eq!(sent(&mut queue, now), ["east"]);
        queue.acknowledge(3, now);
        assert_eq!((sent(&mut queue, now), queue.pending_for(script)), (vec!["b".into()], 1));
    }

    #[test]
    fn scripts_take_turns() {
        let mut queue = CommandQueue { window: 10, ..CommandQueue::default() };
        for texts in [&["a1", "a2", "a3"][..], &["b1", "b2"], &["c1"]] {
            let script = queue.new_script();
            for text in texts {
                queue.push_for(script, |queue| queue.push(text, 0)).unwrap();
            }
        }
        assert_eq!(sent(&mut queue, Instant::now()), ["a1", "b1", "c1", "a2", "b2", "a3"]);
    }

    #[test]
    fn run_that_a_script_began_ends_with_it() {
        let (mut queue, now) = (CommandQueue::default(), Instant::now());
        let script = queue.new_script();
        for text in ["run 3", "never sent"] {
            queue.push_for(script, |queue| queue.push(text, 0)).unwrap();
        }
        sent(&mut queue, now);
        queue.cancel_script(script);
        queue.acknowledge(1, now);
        assert_eq!(sent(&mut queue, now), ["run_stop"]);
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
