//! One connection to the relay: what goes up it, and when.

use std::time::{Duration, Instant};

use crate::relay::codec::{Decoder, FULL_FRAME, Zipper};
use crate::relay::greeting::{self, GameId, Search};
use crate::relay::throttle::Throttle;
use crate::relay::wire::{ClientMessage, ClientRequest};

/// Each write costs a transport more bytes than a command has, so those that follow closely share one.
const MAX_GATHERING: Duration = Duration::from_millis(250);

/// While a long frame arrives there is nothing to acknowledge, but the relay must hear from us.
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);

const BETWEEN_PINGS: Duration = Duration::from_secs(10);

pub struct Connection {
    pub dialled: Instant,
    /// Until the relay's greeting has come.
    pub search: Option<Search>,
    pub decoder: Decoder,
    /// Whether the hello is answered, so that orders may follow.
    pub is_answered: bool,
    zipper: Zipper,
    output: Throttle,
    plain: Vec<u8>,
    unacknowledged: u32,
    send_at: Option<Instant>,
    last_sent: Instant,
    last_ping: Option<Instant>,
    /// The shorter of the last two, for one pong may have waited behind a long frame.
    round_trip: Option<Duration>,
    latest_round_trip: Option<Duration>,
    awaits_pong: bool,
}

impl Connection {
    pub fn new(game: GameId, hello: &ClientMessage, now: Instant) -> Self {
        let mut line = Self {
            dialled: now,
            search: Some(Search::default()),
            decoder: Decoder::default(),
            is_answered: false,
            zipper: Zipper::default(),
            output: Throttle::default(),
            plain: Vec::new(),
            unacknowledged: 0,
            send_at: Some(now),
            last_sent: now,
            last_ping: None,
            round_trip: None,
            latest_round_trip: None,
            awaits_pong: false,
        };
        line.output.push(greeting::of_client(game).as_bytes());
        line.push(hello);
        line
    }

    fn push(&mut self, up: &ClientMessage) {
        if self.plain.len() >= FULL_FRAME {
            self.cut_frame();
        }
        self.plain.extend(postcard::to_stdvec(up).expect("every message has a postcard form"));
    }

    fn cut_frame(&mut self) {
        self.output.push(&self.zipper.frame(&std::mem::take(&mut self.plain)));
    }

    fn send_by(&mut self, time: Instant) {
        self.send_at = Some(self.send_at.map_or(time, |earlier| earlier.min(time)));
    }

    pub fn send(&mut self, order: &ClientRequest, now: Instant) {
        self.push(&ClientMessage::Request(order.clone()));
        let gathering = (self.round_trip.unwrap_or_default() / 2).min(MAX_GATHERING);
        self.send_by(if order.can_wait() { self.last_sent + gathering } else { now });
    }

    pub fn handle_frame(&mut self, now: Instant) {
        self.unacknowledged += 1;
        self.send_by(now);
    }

    pub fn handle_part_of_frame(&mut self, now: Instant) {
        if self.last_sent + SIGN_OF_LIFE <= now {
            self.send_by(now);
        }
    }

    pub fn handle_pong(&mut self, now: Instant) -> Option<Duration> {
        let sent = self.last_ping.filter(|_| std::mem::take(&mut self.awaits_pong))?;
        let took = now.saturating_duration_since(sent);
        self.round_trip = Some(self.latest_round_trip.replace(took).unwrap_or(took).min(took));
        self.round_trip
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.send_at.into_iter().chain(self.output.poll_timeout()).min()
    }

    pub fn poll_bytes(&mut self, now: Instant) -> Option<Vec<u8>> {
        if self.send_at.take_if(|at| *at <= now).is_some() {
            // Only beside orders, so that an idle link stays idle.
            let is_due = |last| !self.plain.is_empty() && last + BETWEEN_PINGS <= now;
            if self.is_answered && !self.awaits_pong && self.last_ping.is_none_or(is_due) {
                self.push(&ClientMessage::Ping);
                (self.last_ping, self.awaits_pong) = (Some(now), true);
            }
            // After the orders: the relay takes those before its first for stale.
            if let frames @ 1.. = std::mem::take(&mut self.unacknowledged) {
                self.push(&ClientMessage::Ack(frames));
            }
            self.cut_frame();
            self.last_sent = now;
        }
        self.output.poll(now)
    }

    /// All that is unsent, and a `Bye`.
    pub fn farewell(mut self) -> Vec<u8> {
        self.push(&ClientMessage::Bye);
        self.cut_frame();
        self.output.into_rest()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trip_follows_a_link_that_slows_down_but_not_one_late_pong() {
        let mut now = Instant::now();
        let mut line = Connection::new(GameId(1), &ClientMessage::Resume(0), now);
        line.is_answered = true;
        let estimates = [20, 900, 20, 600, 650].map(|millis| {
            now += BETWEEN_PINGS;
            line.send(&ClientRequest::Packet(b"examine 1".into()), now);
            assert!(line.poll_bytes(now).is_some());
            line.handle_pong(now + Duration::from_millis(millis)).unwrap().as_millis()
        });
        assert_eq!(estimates, [20, 20, 20, 20, 600]);
    }
}
