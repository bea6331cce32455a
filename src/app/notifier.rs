//! Decides what is worth a desktop notification while the player is in another window.

use std::time::{Duration, Instant};

use crate::client;
use crate::game::{Event, Game};
use crate::protocol::{Stat, Topic};
use crate::terminal::Notifications;

/// Each has a pause of its own, so that a talker cannot hide an attack.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Tell,
    Attack,
    Death,
    Trouble,
    Disconnection,
}

impl Cause {
    fn pause(self) -> Duration {
        Duration::from_secs(if self == Self::Tell { 10 } else { 30 })
    }
}

pub struct Notifier {
    notifications: Notifications,
    /// The causes that have been notified, and until when they pause.
    paused: Vec<(Cause, Instant)>,
    /// Health and its maximum at the last check, if a character was in play.
    health: Option<(i64, i64)>,
    news: Vec<(Cause, String)>,
}

impl Notifier {
    pub fn new(notifications: Notifications) -> Self {
        Self { notifications, paused: Vec::new(), health: None, news: Vec::new() }
    }

    pub(super) fn handle_event(&mut self, event: &Event, game: &Game) {
        let name = &game.world().player.name;
        let news = match event {
            _ if self.health.is_none() => return,
            Event::Client(client::Event::Said(message)) if message.is_tell() => {
                (Cause::Tell, message.plain_text())
            }
            Event::Client(client::Event::Said(message)) if message.topic == Topic::WAS_HIT => {
                (Cause::Attack, format!("{name} is under attack."))
            }
            Event::Died => (Cause::Death, format!("{name} has died.")),
            Event::Interrupted(reason) => (Cause::Trouble, reason.clone()),
            Event::Client(client::Event::Failed(reason)) => {
                (Cause::Disconnection, format!("The connection is lost: {reason}"))
            }
            _ => return,
        };
        self.news.push(news);
    }

    /// Call after each batch of events. Gives the bytes for the terminal, which are mostly none.
    pub(super) fn poll(&mut self, game: &Game, has_focus: bool, now: Instant) -> Vec<u8> {
        let [points, most] = [Stat::HP, Stat::MAX_HP].map(|stat| game.world().stats.get(stat));
        let earlier =
            std::mem::replace(&mut self.health, game.is_playing().then_some((points, most)));
        // The server seldom reports a monster's blow. Health also falls with its maximum, which is no harm.
        if earlier.is_some_and(|earlier| points < earlier.0 && most >= earlier.1) {
            let name = &game.world().player.name;
            self.news
                .push((Cause::Attack, format!("{name} is being hurt: health {points} of {most}.")));
        }
        self.paused.retain(|&(_, until)| now < until && !has_focus);
        let mut bytes = Vec::new();
        for (cause, text) in self.news.drain(..).filter(|_| !has_focus) {
            if self.paused.iter().all(|&(paused, _)| paused != cause) {
                self.paused.push((cause, now + cause.pause()));
                bytes.extend(self.notifications.encode(&text));
            }
        }
        bytes
    }
}
