//! The parts of [`App`] that only play through a relay uses.

use std::time::Instant;

use super::App;
use crate::client::{CommandQueue, Phase};
use crate::game::profile::{Change, Owner, Profile};
use crate::relay::Screen;
use crate::relay::client::Notice;

impl App {
    pub fn queue_mut(&mut self) -> &mut CommandQueue {
        self.game.queue_mut()
    }

    /// What a server would have sent to bring the map to `screen`.
    pub fn packets_for(&self, screen: &Screen) -> Vec<Vec<u8>> {
        screen.packets(&self.game.world().map)
    }

    pub fn handle_notice(&mut self, notice: Notice, now: Instant) {
        self.game.with_client(now, |client| match &notice {
            Notice::Connected => client.handle_connected(now),
            Notice::Dropped(serial) => client.queue.handle_dropped(*serial),
            Notice::AtlasProgress { done, total } => client.handle_atlas_progress(*done, *total),
            Notice::Reaching(seconds) => client.reaching_relay = *seconds,
            Notice::ChatWaiting(count) => client.messages_to_come = *count,
            Notice::Atlas(file) => client.handle_atlas(file),
            Notice::RoundTrip(time) => client.queue.pace.relay_round_trip = *time,
            Notice::Delayed => {
                client.handle_delay(now);
                client.handle_sign_of_life(now);
            }
            Notice::OutOfTouch { .. } => client.handle_delay(now),
            Notice::InTouch | Notice::Trouble(_) => client.handle_sign_of_life(now),
        });
        let trouble = match notice {
            Notice::Delayed | Notice::RoundTrip(_) => return self.dispatch(now),
            Notice::OutOfTouch { seconds, cause } => {
                Some(format!("Out of touch for {seconds} s. Reconnecting… {cause}"))
            }
            Notice::InTouch => None,
            Notice::Trouble(trouble) => trouble.map(|it| it.to_string()),
            _ => return self.announce_change(now),
        };
        self.handle_trouble(trouble.as_deref(), now);
    }

    fn announce_change(&mut self, now: Instant) {
        self.screen().into_iter().for_each(|screen| screen.display.want_frame(now));
        self.dispatch(now);
    }

    pub fn has_loaded(&self) -> bool {
        let phase = self.game.client().phase();
        matches!(phase, Phase::LoggedOut | Phase::ChoosingCharacter | Phase::Playing)
    }

    /// The character in play, and the profile that holds its slots and store.
    pub fn character_to_sync(&self) -> Option<(Owner, &Profile)> {
        self.game.is_playing().then(|| (self.game.owner(), self.game.profile()))
    }

    pub fn handle_synced(&mut self, change: Change) {
        self.game.handle_saved(change);
    }
}
