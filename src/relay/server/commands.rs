//! Applies a client's messages to the relay's command queue.

use std::time::Duration;

use crate::client::{Batch, Cancel, Command, CommandQueue, Entry, Latch, MAX_WINDOW, ScriptId};
use crate::relay::wire::{self, QueueUpdate};

/// The most walking time that a held key may have queued, and so overshoots by when released.
const MAX_BACKLOG: Duration = Duration::from_millis(400);

/// With `may_be_stale`, the player may not have seen the present, so a batch with a move is dropped.
pub fn apply(queue: &mut CommandQueue, update: QueueUpdate, may_be_stale: bool) {
    match update {
        QueueUpdate::Push(batch) => push(queue, batch, false, may_be_stale),
        QueueUpdate::Path(batch) => push(queue, batch, true, may_be_stale),
        QueueUpdate::DiscardMoves => queue.discard_moves(),
        QueueUpdate::Window(window) => queue.window = window.clamp(1, MAX_WINDOW),
        QueueUpdate::Cancel(cancel) => queue.cancel(match cancel {
            wire::Cancel::Since(batch) => Cancel::Since(Batch(batch)),
            wire::Cancel::Script(script) => Cancel::Script(ScriptId(script)),
            wire::Cancel::AllScripts => Cancel::AllScripts,
            wire::Cancel::Path => Cancel::Path,
        }),
    }
}

fn push(queue: &mut CommandQueue, batch: wire::Batch, is_path: bool, may_be_stale: bool) {
    let wire::Batch { id, script, is_repeat, commands } = batch;
    let commands = commands.into_iter().map(|(serial, command)| match command {
        wire::Command::Text { .. } if script.map(ScriptId) == Some(ScriptId::CLIENT) => {
            (serial, Command::MapInfo)
        }
        wire::Command::Text { text, count } => (serial, Command::parse(text, count)),
        wire::Command::Stop(wire::Latch::Run) => (serial, Command::Stop(Latch::Run)),
        wire::Command::Stop(wire::Latch::Fire) => (serial, Command::Stop(Latch::Fire)),
        wire::Command::Packet(packet) => (serial, Command::Raw(packet)),
    });
    let (commands, pending) = (commands.collect::<Vec<_>>(), queue.pending(None) as u32);
    let is_surplus = is_repeat && pending > 1 && queue.pace.action_time * pending > MAX_BACKLOG;
    let is_stale = may_be_stale && commands.iter().any(|(_, command)| command.is_move());
    for (serial, command) in commands {
        let is_unwanted = (is_surplus || is_stale) && !command.is_stop();
        let (script, client_serial) = (script.map(ScriptId), Some(serial));
        let entry = Entry { script, client_serial, is_path, ..Entry::new(command, Batch(id)) };
        if is_unwanted || queue.push_entry(entry).is_err() {
            queue.receipts.push((serial, None));
        }
    }
}
