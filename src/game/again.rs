//! Repeats what the player did last.

use std::time::Instant;

use super::perform::{Result, impossible};
use super::{Game, Response, Source};
use crate::action::{Action, CombatAction, Count};
use crate::client::Batch;
use crate::protocol::request::may_hold_password;

/// The actions of one key or line, each with the count that was typed for it.
#[derive(Default)]
pub(super) struct LastPress {
    batch: Batch,
    actions: Vec<(Action, Count)>,
}

fn is_repeatable(action: &Action) -> bool {
    use Action::*;
    match action {
        Send(text) => !may_hold_password(text),
        Combat(action) => !matches!(action, CombatAction::Correct(..) | CombatAction::Target(_)),
        Hold(_, direction) => direction.is_some(),
        Move(_) | Explore | Map(_) | Items(_) | Item(..) | UseItems(..) | Queue(_) | Lua(_) => true,
        _ => false,
    }
}

impl Game {
    pub(super) fn note_for_again(&mut self, action: Action, count: Count, response: &Response) {
        let action = match *response {
            Response::Holding(latch, direction) => Action::Hold(latch, Some(direction)),
            Response::Accepted if is_repeatable(&action) => action,
            _ => return,
        };
        let (last, batch) = (&mut self.last_press, self.hold.batch());
        if std::mem::replace(&mut last.batch, batch) != batch {
            last.actions.clear();
        }
        last.actions.push((action, count));
    }

    /// A count that is typed for `again` replaces the earlier one.
    pub(super) fn again(&mut self, source: Source, now: Instant) -> Result<Response> {
        let (last, typed) = (std::mem::take(&mut self.last_press), self.count);
        if last.actions.is_empty() {
            return impossible("There is nothing to do again.");
        }
        let mut response = Response::Accepted;
        for (action, count) in &last.actions {
            // Nothing acknowledges the use of an item, so a held key would use up the stack.
            let uses_item =
                matches!(action, Action::Item(..) | Action::UseItems(..) | Action::Queue(_));
            if uses_item && source == Source::HeldKey {
                continue;
            }
            if source.script().is_none() {
                self.count = if typed.is_empty() { *count } else { typed };
            }
            response = self.perform(source, action, now);
        }
        self.last_press = last;
        Ok(response)
    }
}
