//! Commands on their way to the server.
//!
//! The server reads in order, at the character's pace, and nothing sent can be recalled. So commands
//! wait here, where they can still be dropped, and only as many are unacknowledged as the link needs.
//! Scripts have a lane of their own, which moves only while the player's is empty.
//!
//! With a relay there are two queues. The client's forwards its commands at once
//! (`relay::client::commands`), and the relay's holds them back (`relay::server::commands`).

mod command;
mod entry;
mod pace;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

pub use command::{Command, Latch, Report};
use entry::Receipt;
pub use entry::{Batch, Cancel, Entry, ScriptId};
use pace::Pace;
pub use pace::TICK;
pub use steps::SCROLL_TIMEOUT;
use steps::StepTracker;

use crate::protocol::request::MAX_COMMAND_LEN;
use crate::protocol::{Acknowledgement, Act, Direction, Point, Request};
use crate::world::map::Map;

pub const DEFAULT_WINDOW: u8 = 2;
pub const MAX_WINDOW: u8 = 127;
const MAX_WAITING: usize = 5_000;

/// How many commands may be with a relay when the player adds one, and when a script does.
const RELAY_WINDOWS: (usize, usize) = (64, 32);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLong {
    #[error("Not sent: the server takes {MAX_COMMAND_LEN} bytes at most, and this has {0}.")]
    Command(usize),
    #[error("Not sent: {MAX_WAITING} commands are waiting already.")]
    Queue,
}

/// What a relay must be told.
#[derive(Debug)]
pub enum Forward {
    /// A command to send, and its serial.
    Command(u16, Entry),
    Cancel(Cancel),
    DiscardMoves,
}

#[derive(Debug)]
struct Sent {
    entry: Entry,
    serial: u16,
    at: Instant,
    /// How many commands were unanswered then.
    ahead: u32,
}

#[derive(Debug, Default)]
pub struct CommandQueue {
    /// How many commands may be unacknowledged. A long round trip adds to it, unless it is 1.
    pub window: u8,
    pub pace: Pace,
    pub tracker: StepTracker,
    /// Whether the relay can run a path, and drop moves when asked.
    pub has_newer_relay: bool,
    /// The latest path that has lost a step.
    pub broken_path: Option<Batch>,
    /// Keeps back the player's next command, if it is a step.
    pub holds_step: bool,
    /// Keeps back all moves.
    pub(super) is_silent: bool,
    /// Whose moves have been dropped as stale, with one entry for each move. `None` is the player.
    pub stale_moves: Vec<Option<ScriptId>>,
    /// `Some` if a relay sends the commands.
    pub forwards: Option<Vec<Forward>>,
    pub receipts: Vec<Receipt>,
    waiting: VecDeque<Entry>,
    scripted: VecDeque<Entry>,
    unanswered: VecDeque<Sent>,
    serial: u16,
    batch: Batch,
    path: Batch,
    is_repeat: bool,
    latch: Option<Latch>,
    last_script: u64,
    /// What scripts have started, to be stopped when they end.
    script_latches: Vec<(ScriptId, Latch)>,
}

impl CommandQueue {
    pub fn new(window: u8) -> Self {
        Self { window, ..Self::default() }
    }

    /// An empty queue for a new connection. No script's id is given out again.
    pub(super) fn fresh(&self) -> Self {
        Self { last_script: self.last_script, ..Self::new(self.window) }
    }

    /// Commands that are pushed from now on can be cancelled together.
    pub fn begin_batch(&mut self) -> Batch {
        (self.batch.0, self.is_repeat) = (self.batch.0 + 1, false);
        self.batch
    }

    /// Begins the batch of a key that is held.
    pub fn begin_repeat(&mut self, now: Instant) -> Batch {
        self.begin_batch();
        self.is_repeat = true;
        self.pace.handle_repeat(now);
        self.batch
    }

    pub fn wants_repeat(&self, now: Instant) -> bool {
        // On slow ground, more steps would only wait, and overshoot.
        let is_ahead = self.tracker.schedule().filter(|&(due, _)| due > now).count() > 1;
        self.waiting.is_empty() && !is_ahead && self.pace.allows_repeat(self.pending(None), now)
    }

    /// How many steps of a path may be unconfirmed, on ground with this `delay`.
    pub fn path_window(&self, delay: u8) -> usize {
        match self.forwards {
            _ if self.window == 1 || !self.pace.is_slow() => 1,
            // The relay stops a path by itself, so a long one is safe, and outlasts a hiccup of the link.
            Some(_) if self.has_newer_relay => {
                (2 * self.pace.needed_in_flight() + 2).min(RELAY_WINDOWS.1)
            }
            Some(_) => 1,
            None => self.pace.needed_on_ground(delay) + 1,
        }
    }

    pub fn new_script(&mut self) -> ScriptId {
        self.last_script += 1;
        ScriptId(self.last_script)
    }

    /// With no `script`, the command is the player's.
    pub fn push(&mut self, script: Option<ScriptId>, command: Command) -> Result<(), TooLong> {
        match &command {
            Command::Text(text, _) if text.len() > MAX_COMMAND_LEN => {
                return Err(TooLong::Command(text.len()));
            }
            // An empty command would never be acknowledged.
            Command::Text(text, _) if text.trim().is_empty() => return Ok(()),
            _ if script.is_some() => {}
            // A turn needs no stop in between.
            Command::Start(latch, _) if self.latch == Some(*latch) => {}
            // While latched, the server would take a plain step as a turn of the run.
            _ => self.release(),
        }
        let latch = if let Command::Start(latch, _) = command { Some(latch) } else { None };
        let is_repeat = self.is_repeat && script.is_none();
        self.push_entry(Entry { script, is_repeat, ..Entry::new(command, self.batch) })?;
        self.latch = if script.is_none() { latch } else { self.latch };
        Ok(())
    }

    /// Adds a step to the path. All of a path's steps share a batch, whatever keys come meanwhile.
    pub fn push_path_step(&mut self, direction: Direction, is_first: bool) -> Result<(), TooLong> {
        if is_first {
            self.path = self.begin_batch();
        }
        self.push_entry(Entry { is_path: true, ..Entry::new(Command::Step(direction), self.path) })
    }

    pub fn push_entry(&mut self, entry: Entry) -> Result<(), TooLong> {
        let lane = if entry.script.is_some() { &mut self.scripted } else { &mut self.waiting };
        (lane.len() < MAX_WAITING).then(|| lane.push_back(entry)).ok_or(TooLong::Queue)
    }

    /// Stops the character, and sends `commands` ahead of whatever else waits.
    pub fn halt(&mut self, commands: impl DoubleEndedIterator<Item = Command>) {
        self.discard_moves();
        self.waiting.retain(|entry| !entry.command.is_stop() || entry.client_serial.is_some());
        let stops = [Latch::Run, Latch::Fire].map(Command::Stop);
        for command in stops.into_iter().chain(commands).rev() {
            // Only cancelling everything reaches this batch.
            self.waiting.push_front(Entry::new(command, Batch::default()));
        }
    }

    /// The run or stream of shots that the player has started.
    pub fn latch(&self) -> Option<Latch> {
        self.latch
    }

    pub fn release(&mut self) {
        let stop = self.latch.take().map(|latch| Entry::new(Command::Stop(latch), self.batch));
        self.waiting.extend(stop);
    }

    /// A script that is cancelled also has its run or stream of shots stopped.
    pub fn cancel(&mut self, cancel: Cancel) {
        self.drop_where(|entry| cancel.covers(entry));
        let covered = self.unanswered.iter().filter(|sent| cancel.covers(&sent.entry));
        let serials: Vec<u16> = covered.map(|sent| sent.serial).collect();
        if let Some(forwards) = self.forwards.as_mut().filter(|_| !serials.is_empty()) {
            forwards.push(Forward::Cancel(cancel));
            for step in &mut self.tracker.unconfirmed {
                step.is_cancelled |= serials.contains(&step.serial);
            }
        }
        let is_cancelled = |&mut (script, _): &mut (ScriptId, Latch)| {
            [Cancel::AllScripts, Cancel::Script(script)].contains(&cancel)
        };
        let latches = self.script_latches.extract_if(.., is_cancelled);
        self.waiting.extend(latches.map(|(_, latch)| Entry::new(Command::Stop(latch), self.batch)));
    }

    /// Drops the player's unsent commands, and stops running and firing.
    pub fn cancel_all(&mut self) {
        self.cancel(Cancel::Since(Batch::default()));
        self.release();
    }

    /// Drops the unsent moves, each with its whole batch: what follows a move relies on it.
    pub fn discard_moves(&mut self) {
        let moves = self.waiting.iter().chain(&self.scripted).filter(|it| it.command.is_move());
        self.stale_moves.extend(moves.clone().filter(|it| !it.is_path).map(|it| it.script));
        let stale: HashSet<_> = moves.map(|entry| (entry.batch, entry.script)).collect();
        self.drop_where(|entry| stale.contains(&(entry.batch, entry.script)));
    }

    /// Asks the relay to drop the moves that it has been sent, which a silent link may deliver much later.
    pub(super) fn recall_moves(&mut self) {
        if let Some(forwards) = self.forwards.as_mut().filter(|_| self.has_newer_relay) {
            forwards.push(Forward::DiscardMoves);
        }
    }

    /// Drops the player's next command, with all else that was queued before a step failed.
    pub fn discard_after_failure(&mut self) {
        self.drop_where(|entry| entry.follows_failure);
    }

    fn drop_where(&mut self, is_unwanted: impl Fn(&Entry) -> bool) {
        for lane in [&mut self.waiting, &mut self.scripted] {
            lane.retain(|entry| {
                let stays = entry.command.is_stop() || !is_unwanted(entry);
                self.receipts.extend(entry.receipt(None).filter(|_| !stays));
                if entry.is_path && !stays {
                    self.broken_path = Some(entry.batch);
                }
                stays
            });
        }
    }

    /// The unanswered and then the unsent commands of a script, or of the player.
    fn entries(&self, script: Option<ScriptId>) -> impl Iterator<Item = &Entry> {
        let unsent = if script.is_some() { &self.scripted } else { &self.waiting };
        let entries = self.unanswered.iter().map(|sent| &sent.entry).chain(unsent);
        entries.filter(move |entry| entry.script == script)
    }

    pub fn pending(&self, script: Option<ScriptId>) -> usize {
        self.entries(script).count()
    }

    /// Whether all of the player's commands are done.
    pub fn is_idle(&self) -> bool {
        self.entries(None).next().is_none()
    }

    /// Whether a move of the player's is unsent or unanswered, or a run is on.
    pub fn is_stepping(&self) -> bool {
        self.latch().is_some() || self.entries(None).any(|entry| entry.command.is_move())
    }

    pub fn is_busy_with(&self, batch: Batch) -> bool {
        self.entries(None).any(|entry| entry.batch == batch)
    }

    /// The player's next command that is unsent.
    pub fn next(&self) -> Option<&Entry> {
        self.waiting.front()
    }

    /// The unconfirmed and then the player's unsent steps, as offsets.
    pub fn steps(&self) -> impl Iterator<Item = Point> {
        let unsent = self.waiting.iter().filter_map(|entry| entry.command.step());
        self.tracker
            .unconfirmed
            .iter()
            .map(|step| step.offset())
            .chain(unsent.map(Direction::offset))
    }

    /// Whether an unanswered command other than a step could move the character, or take its time.
    pub fn has_unpredictable_command(&self) -> bool {
        let is_known =
            |it: &Command| matches!(it, Command::Step(_) | Command::Stop(_)) || it.is_hidden();
        self.unanswered.iter().any(|sent| !is_known(&sent.entry.command))
    }

    pub(super) fn oldest_unanswered(&self) -> Option<Instant> {
        self.unanswered.front().map(|sent| sent.at)
    }

    /// The unanswered command with this serial.
    pub fn sent(&self, serial: u16) -> Option<&Command> {
        self.unanswered.iter().find(|sent| sent.serial == serial).map(|sent| &sent.entry.command)
    }

    /// Oldest first.
    pub(super) fn unanswered(&self) -> impl Iterator<Item = &Command> {
        self.unanswered.iter().map(|sent| &sent.entry.command)
    }

    pub fn is_next_answer(&self, command: &Command) -> bool {
        self.unanswered.front().is_some_and(|sent| sent.entry.command == *command)
    }

    /// Whether no command of the player's or of a script's is unsent or unanswered.
    pub fn is_empty(&self) -> bool {
        self.unanswered.is_empty() && self.waiting.is_empty() && self.scripted.is_empty()
    }

    pub fn poll_request(&mut self, now: Instant) -> Option<Request> {
        let (window, scripts_window) = match self.forwards {
            Some(_) => RELAY_WINDOWS,
            // One place is kept free, so that a key never waits for a script's acknowledgement.
            None if self.window == 1 => (1, 1),
            None => {
                let window = usize::from(self.window).max(self.pace.needed_in_flight() + 1);
                (window, window - 1)
            }
        };
        // The client's own query takes no game time, so it needs no place in the window.
        let is_free = |entry: &Entry| entry.command.is_hidden();
        let sent = self.unanswered.iter().filter(|sent| !is_free(&sent.entry)).count();
        let is_held = |next: &Entry| {
            self.is_silent && next.command.is_move()
                || self.holds_step && next.script.is_none() && next.command.step().is_some()
        };
        // A path is fed without pause, and the query that it causes must not wait for its end.
        let yields = |next: &Entry| next.is_path && self.scripted.front().is_some_and(is_free);
        let entry = match self.waiting.front().is_none_or(yields) {
            false => self
                .waiting
                .pop_front_if(|next| sent < window && !is_held(next) || next.command.is_stop())?,
            true => self
                .scripted
                .pop_front_if(|next| sent < scripts_window && !is_held(next) || is_free(next))?,
        };
        if let Some(script) = entry.script {
            // Scripts take turns, so that a long list from one does not hold up another.
            self.scripted.make_contiguous().sort_by_key(|next| next.script == entry.script);
            for latch in [Latch::Run, Latch::Fire] {
                if let Some(starts) = entry.command.sets(latch) {
                    self.script_latches.retain(|&(_, other)| other != latch);
                    self.script_latches.extend(starts.then_some((script, latch)));
                }
            }
        }
        let serial = self.serial.wrapping_add(1);
        let request = entry.command.request(serial);
        if let Some(forwards) = &mut self.forwards {
            forwards.push(Forward::Command(serial, entry.clone()));
        } else if !matches!(request, Request::Command { .. }) {
            // Nothing will say when this is done, and it may move the character.
            if matches!(entry.command, Command::Act(Act::Apply(_)) | Command::Raw(_))
                && self.tracker.is_reliable()
            {
                self.tracker.require_streak(1);
            }
            self.receipts.extend(entry.receipt(None));
            return Some(request);
        }
        self.serial = serial;
        if let Some(direction) = entry.command.step() {
            self.tracker.push(serial, direction, self.pace.step_time(), now);
        }
        self.unanswered.push_back(Sent {
            entry,
            serial,
            at: now,
            ahead: self.unanswered.len() as u32,
        });
        Some(request)
    }

    /// With `is_real`, the server has sent the acknowledgement, so it measures the link.
    pub fn acknowledge(&mut self, done: Acknowledgement, is_real: bool, now: Instant) {
        let index = self.unanswered.iter().position(|sent| sent.serial == done.serial);
        let Some(index) = index else { return };
        // The server answers in order, but a relay lets the player's commands overtake.
        let first = if self.forwards.is_some() { index } else { 0 };
        // Nagle's algorithm can hold the server's scroll back for a round trip.
        let delay = if self.forwards.is_some() { Duration::ZERO } else { self.pace.round_trip() };
        for Sent { entry, serial, at, ahead } in self.unanswered.drain(first..=index) {
            let action_time = (serial == done.serial).then_some(done.action_time);
            if is_real && action_time.is_some() {
                self.pace.measure(at, ahead, now);
            }
            let due = now.checked_sub(self.pace.round_trip()).unwrap_or(now);
            self.tracker.acknowledge(serial, due, now + SCROLL_TIMEOUT + delay);
            self.receipts.extend(entry.receipt(action_time));
        }
        self.pace.action_time = done.action_time;
    }

    /// Call after each change of the map.
    pub(super) fn handle_map(&mut self, map: &Map) {
        self.track(|tracker| tracker.handle_map(map));
    }

    /// The server has sent all that the acknowledged steps have caused.
    pub(super) fn settle_steps(&mut self) {
        self.track(StepTracker::settle);
    }

    pub(super) fn poll_timeout(&self) -> Option<Instant> {
        self.tracker.poll_timeout()
    }

    fn track(&mut self, update: impl FnOnce(&mut StepTracker)) {
        let failures = self.tracker.failures;
        update(&mut self.tracker);
        if self.tracker.failures != failures {
            self.waiting.iter_mut().for_each(|entry| entry.follows_failure = true);
            self.cancel(Cancel::Path);
        }
    }

    /// A relay has dropped this command. If it was a move, the unsent rest of its batch goes too.
    pub fn handle_dropped(&mut self, serial: u16) {
        let index = self.unanswered.iter().position(|sent| sent.serial == serial);
        let Some((index, Sent { entry, .. })) =
            index.and_then(|it| Some((it, self.unanswered.remove(it)?)))
        else {
            return;
        };
        self.tracker.forget(serial);
        if entry.command.is_move() {
            self.stale_moves.extend(entry.script.map(Some));
            self.drop_where(|other| (other.batch, other.script) == (entry.batch, entry.script));
        }
        // The relay drops the rest of a path as it arrives, which need not be waited for.
        for later in self.unanswered.split_off(index) {
            match entry.is_path && later.entry.is_path && later.entry.batch == entry.batch {
                true => self.tracker.forget(later.serial),
                false => self.unanswered.push_back(later),
            }
        }
    }

    /// The server has stopped taking commands, and discards those that are on their way.
    pub(super) fn handle_interruption(&mut self) {
        if self.forwards.is_none() {
            for lost in self.unanswered.drain(..).rev() {
                self.tracker.forget(lost.serial);
                self.waiting.push_front(Entry { script: None, ..lost.entry });
            }
        }
        self.cancel_all();
    }
}
