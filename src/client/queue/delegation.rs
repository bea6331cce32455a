//! A queue that is run by a relay.
//!
//! The client hands its commands over at once and keeps them as unanswered, so that all which asks
//! about them works as before. The relay answers each with an acknowledgement, or says that it was dropped.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{
    Batch, Command, CommandQueue, DEFAULT_WINDOW, Latch, MAX_WAITING, MAX_WINDOW, Order, ScriptId,
};
use crate::protocol::geometry::Direction;
use crate::protocol::request::{Request, Secrets};
use crate::text::Text;

/// How many commands may be with the relay when the player adds one, and when a script does.
pub const WINDOWS: (usize, usize) = (64, 32);

/// On a shorter round trip, a held key keeps walking speed by waiting for each acknowledgement.
const SHORT_ROUND_TRIP: Duration = Duration::from_millis(60);

/// Keys repeat at a pace of their own, so a repeat that comes this late is made up for by the next.
const LATENESS: Duration = Duration::from_millis(60);

/// The most that a held key may have waiting on the relay, which is what overshoots when it is let go.
const MAX_BACKLOG: Duration = Duration::from_millis(400);

/// What a client's queue tells the relay's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Directive {
    Push(Parcel),
    Recall(Recall),
    Window(u8),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parcel {
    batch: Batch,
    script: Option<ScriptId>,
    is_repeat: bool,
    /// Each with its ticket.
    orders: Vec<(u16, Order)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recall {
    /// Of the player's commands.
    Since(Batch),
    Script(ScriptId),
    Scripts,
}

impl Directive {
    /// Whether it ends something, and so must not wait for company.
    pub fn is_urgent(&self) -> bool {
        match self {
            Self::Push(parcel) => {
                parcel.orders.iter().any(|(_, order)| matches!(order, Order::Stop(_)))
            }
            Self::Recall(_) => true,
            Self::Window(_) => false,
        }
    }
}

impl Recall {
    fn covers(self, command: &Command) -> bool {
        match self {
            Self::Since(first) => command.script.is_none() && command.batch.0 >= first.0,
            Self::Script(script) => command.script == Some(script),
            Self::Scripts => command.script.is_some(),
        }
    }
}

impl Command {
    /// The same for all commands of one list.
    fn origin(&self) -> (u64, Option<ScriptId>) {
        (self.batch.0, self.script)
    }
}

impl Order {
    /// Whether it makes sense only where the player saw the character stand.
    fn is_move(&self) -> bool {
        let Self::Command { text, .. } = self else { return false };
        let word = text.split_whitespace().next().unwrap_or_default();
        let mut moves =
            Direction::ALL.into_iter().map(Direction::name).chain(["run", "fire", "stay"]);
        moves.any(|name| word.eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, Default)]
pub struct Delegation {
    directives: VecDeque<Directive>,
    told_window: Option<u8>,
    round_trip: Duration,
    /// The latest batch that came from a held key.
    repeat: Option<Batch>,
    next_repeat: Option<Instant>,
}

impl Delegation {
    /// `None` where repeats go by acknowledgements, and not by the clock.
    pub(super) fn is_repeat_due(&self, now: Instant) -> Option<bool> {
        (self.round_trip > SHORT_ROUND_TRIP)
            .then(|| self.next_repeat.is_none_or(|next| next <= now))
    }

    pub(super) fn hand_over(&mut self, command: &Command, ticket: u16, window: u8) {
        if self.told_window.replace(window).unwrap_or(DEFAULT_WINDOW) != window {
            self.directives.push_back(Directive::Window(window));
        }
        let (batch, script) = (command.batch, command.script);
        let order = match &command.order {
            Order::Act(act) => Order::Raw(Request::Act(*act).encode(Secrets::Send)),
            order => order.clone(),
        };
        match self.directives.back_mut() {
            Some(Directive::Push(last)) if (last.batch, last.script) == (batch, script) => {
                last.orders.push((ticket, order))
            }
            _ => {
                let is_repeat = script.is_none() && self.repeat == Some(batch);
                let orders = vec![(ticket, order)];
                self.directives.push_back(Directive::Push(Parcel {
                    batch,
                    script,
                    is_repeat,
                    orders,
                }));
            }
        }
    }
}

/// The client's side.
impl CommandQueue {
    /// From now on, commands and the like must be sent as [`Directive`]s, and not as requests.
    pub fn delegate(&mut self) {
        self.delegation.get_or_insert_default();
    }

    pub fn is_delegated(&self) -> bool {
        self.delegation.is_some()
    }

    pub fn poll_directive(&mut self) -> Option<Directive> {
        self.delegation.as_mut()?.directives.pop_front()
    }

    pub fn handle_round_trip(&mut self, round_trip: Duration) {
        self.delegation.iter_mut().for_each(|delegation| delegation.round_trip = round_trip);
    }

    /// A dropped move takes with it the rest of its list, which the relay may not have seen.
    pub fn handle_dropped(&mut self, serial: u16) {
        let dropped = self.unanswered.iter().position(|sent| sent.serial == serial);
        if let Some(sent) = dropped.and_then(|index| self.unanswered.remove(index))
            && sent.command.order.is_move()
        {
            self.drop_where(|command| command.origin() == sent.command.origin());
        }
    }

    /// Begins the batch of a key that is held.
    pub fn begin_repeat(&mut self, now: Instant) -> Batch {
        let batch = self.begin_batch();
        if let Some(delegation) = &mut self.delegation {
            let due = delegation.next_repeat.filter(|&due| due <= now && now < due + LATENESS);
            delegation.next_repeat =
                Some(due.unwrap_or(now) + self.action_time.min(Duration::from_secs(1)));
            delegation.repeat = Some(batch);
        }
        batch
    }

    pub(super) fn recall(&mut self, recall: Recall) {
        self.drop_where(|command| recall.covers(command));
        if let Some(delegation) = &mut self.delegation
            && self.unanswered.iter().any(|sent| recall.covers(&sent.command))
        {
            delegation.directives.push_back(Directive::Recall(recall));
        }
    }

    /// Drops the unsent moves, and all that came with one: what follows a move relies on it.
    pub fn discard_moves(&mut self) {
        let moves =
            self.waiting.iter().chain(&self.scripted).filter(|command| command.order.is_move());
        let stale: HashSet<_> = moves.map(Command::origin).collect();
        self.drop_where(|command| stale.contains(&command.origin()));
    }
}

/// The relay's side.
impl CommandQueue {
    /// One that `may_be_stale` moves nothing.
    pub fn obey(&mut self, directive: Directive, may_be_stale: bool) {
        match directive {
            Directive::Push(parcel) => self.unpack(parcel, may_be_stale),
            Directive::Recall(Recall::Since(first)) => self.cancel_since(first),
            Directive::Recall(Recall::Script(script)) => self.cancel_script(script),
            Directive::Recall(Recall::Scripts) => self.cancel_scripts(),
            Directive::Window(window) => self.window = window.clamp(1, MAX_WINDOW),
        }
    }

    fn unpack(&mut self, Parcel { batch, script, is_repeat, orders }: Parcel, may_be_stale: bool) {
        let pending = self.waiting.len() + self.players_unanswered().count();
        let is_surplus =
            is_repeat && pending > 1 && self.action_time * pending as u32 > MAX_BACKLOG;
        let is_stale = may_be_stale && orders.iter().any(|(_, order)| order.is_move());
        let lane = if script.is_some() { &mut self.scripted } else { &mut self.waiting };
        for (ticket, order) in orders {
            let command = Command { order, batch, script, ticket: Some(ticket) };
            if lane.len() >= MAX_WAITING || (is_surplus || is_stale) && !command.is_stop() {
                self.dropped.push(ticket);
            } else {
                lane.push_back(command);
            }
        }
    }

    /// Stops the character, and sends `commands` ahead of whatever else waits.
    pub fn halt(&mut self, commands: &[Text]) {
        self.discard_moves();
        // A batch that no client can recall, short of recalling all.
        let batch = Batch::default();
        for text in commands.iter().rev().filter(|text| !text.trim().is_empty()) {
            let order = Order::Command { text: text.clone(), count: 0 };
            self.waiting.push_front(Command { order, batch, script: None, ticket: None });
        }
        self.waiting.retain(|command| !command.is_stop() || command.ticket.is_some());
        for latch in [Latch::Fire, Latch::Run] {
            self.waiting.push_front(Command::stop(latch, batch));
        }
    }

    pub fn take_dropped(&mut self) -> Vec<u16> {
        std::mem::take(&mut self.dropped)
    }
}
