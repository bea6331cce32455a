//! Commands on their way to the server.
//!
//! The server reads in order, at the character's pace, and nothing sent can be recalled. So commands
//! wait here, where they can still be dropped, and only a couple are ever unacknowledged.
//! Scripts have a lane of their own, which moves only while the player's is empty.

mod delegation;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub use delegation::Directive;
use delegation::{Delegation, Recall};
use serde::{Deserialize, Serialize};

use crate::protocol::acknowledgement::Acknowledgement;
use crate::protocol::geometry::Direction;
use crate::protocol::request::{Act, MAX_COMMAND_LEN, Request};
use crate::text::Text;

pub const DEFAULT_WINDOW: u8 = 2;
pub const MAX_WINDOW: u8 = 127;
const MAX_WAITING: usize = 5_000;

/// A little over the server's tick: an acknowledgement that is never faster was slowed by the link.
const SLOW_LINK: Duration = Duration::from_millis(130);

/// Something that the server keeps doing until it is told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch(u64);

/// One running script, as the source of commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScriptId(u64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLong {
    #[error("Not sent: the server takes {MAX_COMMAND_LEN} bytes at most, and this has {0}.")]
    Command(usize),
    #[error("Not sent: {MAX_WAITING} commands are waiting already.")]
    Queue,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Order {
    Command {
        text: Text,
        count: u32,
    },
    /// It is never dropped and never held back.
    Stop(Latch),
    /// A whole packet. It waits its turn, but is not acknowledged.
    Raw(Vec<u8>),
    /// Likewise. It goes to a relay as a packet.
    #[serde(skip)]
    Act(Act),
}

#[derive(Clone, Debug)]
struct Command {
    order: Order,
    batch: Batch,
    script: Option<ScriptId>,
    /// On a relay, the serial that its client knows this by.
    ticket: Option<u16>,
}

impl Command {
    fn stop(latch: Latch, batch: Batch) -> Self {
        Self { order: Order::Stop(latch), batch, script: None, ticket: None }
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
    /// How long the server says that the character needs for a step.
    action_time: Duration,
    /// Set if a relay runs the real queue.
    delegation: Option<Delegation>,
    /// On a relay, the tickets that will never be acknowledged.
    dropped: Vec<u16>,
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
            action_time: Duration::ZERO,
            delegation: None,
            dropped: Vec::new(),
        }
    }
}

impl CommandQueue {
    /// For a new connection. No script's id is given out again.
    pub(super) fn fresh(&self) -> Self {
        Self {
            window: self.window,
            scripts_so_far: self.scripts_so_far,
            delegation: self.delegation.as_ref().map(|_| Delegation::default()),
            ..Self::default()
        }
    }

    /// What is pushed from now on can be cancelled together.
    pub fn begin_batch(&mut self) -> Batch {
        self.batch.0 += 1;
        self.batch
    }

    /// `count` is a number of items, where 0 means all.
    pub fn push(&mut self, text: &str, count: u32) -> Result<(), TooLong> {
        let text = Text::clean(text);
        if text.len() > MAX_COMMAND_LEN {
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
        let command = Command { order, batch: self.batch, script: self.speaker, ticket: None };
        if self.speaker.map_or(self.waiting.len(), |_| self.scripted.len()) >= MAX_WAITING {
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
        self.recall(Recall::Script(script));
        for (_, latch) in self.script_latches.extract_if(.., |(owner, _)| *owner == script) {
            self.waiting.push_back(Command::stop(latch, self.batch));
        }
    }

    /// For when nobody is left to watch over them.
    pub fn cancel_scripts(&mut self) {
        self.recall(Recall::Scripts);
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
        self.recall(Recall::Since(first));
    }

    /// Drops all that is unsent, and stops running and firing.
    pub fn cancel_all(&mut self) {
        self.cancel_since(Batch::default());
        self.release();
    }

    /// Of those that are unsent. No stop is dropped.
    fn drop_where(&mut self, is_unwanted: impl Fn(&Command) -> bool) {
        for lane in [&mut self.waiting, &mut self.scripted] {
            lane.retain(|command| {
                let stays = command.is_stop() || !is_unwanted(command);
                self.dropped.extend(command.ticket.filter(|_| !stays));
                stays
            });
        }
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
    pub fn wants_repeat(&self, now: Instant) -> bool {
        let most = if self.is_slow() { self.window.into() } else { 1 };
        let is_due = self.delegation.as_ref().and_then(|delegation| delegation.is_repeat_due(now));
        self.waiting.is_empty()
            && is_due.unwrap_or_else(|| self.players_unanswered().count() < most)
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        let (window, scripts_window) = match self.delegation {
            Some(_) => delegation::WINDOWS,
            // One place is kept free, so that a key never waits for a script's acknowledgement.
            None => (self.window.into(), usize::from(self.window.max(2) - 1)),
        };
        let unanswered = self.unanswered.len();
        let command = match self.waiting.is_empty() {
            false => self.waiting.pop_front_if(|next| unanswered < window || next.is_stop())?,
            true => self.scripted.pop_front_if(|_| unanswered < scripts_window)?,
        };
        if command.script.is_some() {
            // Scripts take turns, so that a long list from one does not hold up another.
            self.scripted.make_contiguous().sort_by_key(|next| next.script == command.script);
        }
        let serial = self.serial.wrapping_add(1);
        let request = match &command.order {
            Order::Act(act) => Request::Act(*act),
            Order::Raw(packet) => Request::Raw(packet.clone()),
            Order::Stop(latch) => Request::Command {
                serial,
                count: 0,
                text: Text::clean(&format!("{}_stop", latch.name())),
            },
            Order::Command { text, count } => {
                Request::Command { serial, count: *count, text: text.clone() }
            }
        };
        if let (Some(script), Request::Command { text, .. }) = (command.script, &request) {
            self.note_latch(script, text);
        }
        if let Some(delegation) = &mut self.delegation {
            delegation.hand_over(&command, serial, self.window);
        } else if !matches!(request, Request::Command { .. }) {
            self.dropped.extend(command.ticket);
            return Some(request);
        }
        self.serial = serial;
        self.unanswered.push_back(Sent { command, serial, at: now });
        Some(request)
    }

    /// On a relay, it gives the command's ticket.
    pub fn acknowledge(
        &mut self,
        Acknowledgement { serial, action_time }: Acknowledgement,
        now: Instant,
    ) -> Option<u16> {
        let index = self.unanswered.iter().position(|sent| sent.serial == serial)?;
        let sent = self.unanswered.remove(index)?;
        let took = now.saturating_duration_since(sent.at);
        self.fastest_answer = Some(self.fastest_answer.map_or(took, |fastest| fastest.min(took)));
        self.action_time = action_time;
        // The server answers in order, but a relay lets the player's commands overtake.
        if self.delegation.is_none() {
            self.dropped
                .extend(self.unanswered.drain(..index).filter_map(|sent| sent.command.ticket));
        }
        sent.command.ticket
    }

    /// The server has stopped taking commands, and discards those that are on their way.
    pub fn handle_interruption(&mut self) {
        if self.delegation.is_none() {
            for lost in self.unanswered.drain(..).rev() {
                self.waiting.push_front(Command { script: None, ..lost.command });
            }
        }
        self.cancel_all();
    }
}
