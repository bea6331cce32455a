//! Turns what the client's command queue forwards into the link's messages.

use crate::client::{Cancel, Command, Entry, Forward, Latch};
use crate::protocol::{Request, Secrets};
use crate::relay::wire::{self, QueueUpdate};

/// Neighbouring commands of one key or script share a message.
pub fn updates(forwards: Vec<Forward>) -> Vec<QueueUpdate> {
    let mut updates = Vec::new();
    for forward in forwards {
        let (serial, Entry { command, batch, script, is_repeat, is_path, .. }) = match forward {
            Forward::Command(serial, entry) => (serial, entry),
            Forward::DiscardMoves => {
                updates.push(QueueUpdate::DiscardMoves);
                continue;
            }
            Forward::Cancel(cancel) => {
                updates.push(QueueUpdate::Cancel(match cancel {
                    Cancel::Since(batch) => wire::Cancel::Since(batch.0),
                    Cancel::Script(script) => wire::Cancel::Script(script.0),
                    Cancel::AllScripts => wire::Cancel::AllScripts,
                    Cancel::Path => wire::Cancel::Path,
                }));
                continue;
            }
        };
        let command = match (&command, command.request(serial)) {
            (Command::Stop(Latch::Run), _) => wire::Command::Stop(wire::Latch::Run),
            (Command::Stop(Latch::Fire), _) => wire::Command::Stop(wire::Latch::Fire),
            (_, Request::Command { text, count, .. }) => wire::Command::Text { text, count },
            (_, packet) => wire::Command::Packet(packet.encode(Secrets::Send)),
        };
        let (id, script) = (batch.0, script.map(|script| script.0));
        match (updates.last_mut(), is_path) {
            (Some(QueueUpdate::Push(last)), false) | (Some(QueueUpdate::Path(last)), true)
                if (last.id, last.script) == (id, script) =>
            {
                last.commands.push((serial, command))
            }
            _ => {
                let batch =
                    wire::Batch { id, script, is_repeat, commands: vec![(serial, command)] };
                updates.push(if is_path {
                    QueueUpdate::Path(batch)
                } else {
                    QueueUpdate::Push(batch)
                })
            }
        }
    }
    updates
}
