//! What is wrong with the link, and what becomes of the moves that were made meanwhile.

use itertools::Itertools;

use super::{Event, Game};

/// A journey outlasts a shorter silence. After a longer one the player may no longer be watching.
const MAX_SILENCE_IN_TRAVEL: u64 = 5;

const STALE: &str = "Moves that had waited too long were dropped.";

#[derive(Default)]
pub(super) struct Trouble {
    /// What the connection or the relay has reported.
    warning: Option<String>,
    /// The seconds without an answer.
    silence: Option<u64>,
}

impl Game {
    /// Why the world may not be up to date, as when the link is down.
    pub fn trouble(&self) -> Option<String> {
        let peer = if self.client.queue.forwards.is_some() { "relay" } else { "server" };
        let silence =
            self.trouble.silence.map(|it| format!("No answer for {it} s from the {peer}."));
        silence
            .into_iter()
            .chain(self.trouble.warning.clone())
            .reduce(|one, other| one + " " + &other)
    }

    /// When a warning begins or ends, queued moves are dropped: they were made on a stale map.
    pub fn handle_trouble(&mut self, warning: Option<String>) {
        let earlier = std::mem::replace(&mut self.trouble.warning, warning.clone());
        self.events.extend((earlier != warning).then_some(Event::Trouble));
        if earlier.is_some() != warning.is_some() {
            self.interrupt();
            self.client.queue.discard_moves();
            self.events.extend(warning.map(Event::Interrupted));
        }
    }

    /// Follows the client's silence, and tells those whose moves have been dropped.
    pub(super) fn check_trouble(&mut self) {
        let silence = self.client.silence();
        if std::mem::replace(&mut self.trouble.silence, silence) != silence {
            self.events.push_back(Event::Trouble);
            self.release();
            if silence.is_some_and(|seconds| seconds >= MAX_SILENCE_IN_TRAVEL)
                && self.is_travelling()
            {
                self.end_journey(Err("There is no answer.".into()));
            }
        }
        for (script, count) in
            std::mem::take(&mut self.client.queue.stale_moves).into_iter().counts()
        {
            match script {
                None if self.is_travelling() => self.end_journey(Err(STALE.into())),
                None => self.client.fail_action(STALE.into()),
                Some(script) => {
                    self.scripts.programs.handle_stale_moves(script, count);
                    self.scripts.lua.refuse(
                        script,
                        "its move waited too long, and was dropped",
                        &mut self.client,
                    );
                }
            }
        }
    }
}
