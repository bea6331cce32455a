//! What the program does besides, when it plays through a relay.

use std::time::Instant;

use super::App;
use crate::client::{Directive, Phase};
use crate::game::profile::Owner;
use crate::game::profile::{Change, Profile};
use crate::relay::Screen;
use crate::relay::client::Notice;

impl App {
    pub fn delegate_commands(&mut self) {
        self.client.queue.delegate();
    }

    pub fn poll_directive(&mut self) -> Option<Directive> {
        self.client.queue.poll_directive()
    }

    /// What a server would have sent to bring the map to `screen`.
    pub fn packets_for(&self, screen: &Screen) -> Vec<Vec<u8>> {
        screen.packets(&self.client.world.map)
    }

    pub fn handle_notice(&mut self, notice: Notice, now: Instant) {
        let shows = !matches!(notice, Notice::Delayed | Notice::RoundTrip(_));
        self.with_ui(now, |ui, context| match notice {
            Notice::Connected => context.client.handle_connected(now),
            Notice::Dropped(serial) => context.client.queue.handle_dropped(serial),
            Notice::AtlasProgress { done, total } => {
                context.client.handle_atlas_progress(done, total)
            }
            Notice::Atlas(file) => context.client.handle_atlas(&file),
            Notice::RoundTrip(time) => context.client.queue.handle_round_trip(time),
            Notice::Delayed => context.client.handle_delay(now),
            Notice::OutOfTouch { seconds, cause } => {
                context.client.handle_delay(now);
                ui.handle_trouble(
                    Some(format!("Out of touch for {seconds} s. Reconnecting… {cause}")),
                    context,
                );
            }
            Notice::InTouch => ui.handle_trouble(None, context),
            Notice::Trouble(trouble) => {
                ui.handle_trouble(trouble.map(|it| it.to_string()), context)
            }
        });
        if shows {
            self.display.want_frame(now);
        }
    }

    pub fn has_loaded(&self) -> bool {
        matches!(self.client.phase(), Phase::LoggedOut | Phase::ChoosingCharacter | Phase::Playing)
    }

    /// The character in play, and where its slots and store are.
    pub fn character_to_sync(&self) -> Option<(Owner, &Profile)> {
        (self.client.phase() == Phase::Playing)
            .then(|| (self.session.owner(&self.client), &self.session.profile))
    }

    pub fn handle_synced(&mut self, change: Change, now: Instant) {
        self.session.profile.apply(change);
        self.display.want_frame(now);
    }
}
