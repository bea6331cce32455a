//! One connection to the relay: what the client sends on it, and when.

use std::time::{Duration, Instant};

use crate::relay::codec::{Decoder, FULL_FRAME, Zipper};
use crate::relay::greeting::{self, GameId, Search};
use crate::relay::throttle::Throttle;
use crate::relay::wire::{ClientMessage, ClientRequest, MAX_ACK_DELAY, TimedAck, Timing};

/// Requests wait this long at most to share a write, whose overhead is larger than a command.
const MAX_COALESCING_DELAY: Duration = Duration::from_millis(250);

/// While a long frame arrives there is nothing to acknowledge, but the relay must hear from us.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(1);

const PING_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Connection {
    /// `Some` until the relay's greeting has come.
    pub search: Option<Search>,
    pub decoder: Decoder,
    /// Whether the relay has accepted the hello, so that requests may follow.
    pub is_accepted: bool,
    /// Whether the relay measures the link from timed acknowledgements, so that one ping is enough.
    pub is_timed: bool,
    /// How long the line takes over a write, once the relay has said.
    write_time: Option<Duration>,
    /// The time that the relay reckons for the last [`TimedAck`].
    clock: Option<Instant>,
    zipper: Zipper,
    output: Throttle,
    plain: Vec<u8>,
    /// When each frame arrived that is not yet acknowledged.
    arrivals: Vec<Instant>,
    send_at: Option<Instant>,
    last_sent: Option<Instant>,
    last_ping: Option<Instant>,
    /// The shorter of the last two measurements, since one pong may have waited behind a long frame.
    round_trip: Option<Duration>,
    latest_round_trip: Option<Duration>,
    awaits_pong: bool,
}

impl Connection {
    pub fn new(game: GameId, hello: &ClientMessage, now: Instant) -> Self {
        let search = Some(Search::default());
        let mut connection =
            Self { search, send_at: Some(now), clock: Some(now), ..Self::default() };
        connection.output.push(greeting::of_client(game).as_bytes());
        connection.push(hello);
        connection
    }

    fn push(&mut self, message: &ClientMessage) {
        if self.plain.len() >= FULL_FRAME {
            self.cut_frame();
        }
        self.plain.extend(postcard::to_stdvec(message).expect("every message has a postcard form"));
    }

    fn cut_frame(&mut self) {
        self.output.push(&self.zipper.frame(&std::mem::take(&mut self.plain)));
    }

    fn send_by(&mut self, time: Instant) {
        self.send_at = Some(self.send_at.map_or(time, |earlier| earlier.min(time)));
    }

    pub fn send(&mut self, request: &ClientRequest, now: Instant) {
        self.push(&ClientMessage::Request(request.clone()));
        let delay = self.write_time.unwrap_or(self.round_trip.unwrap_or_default() / 2);
        let previous = self.last_sent.filter(|_| request.can_wait());
        self.send_by(previous.map_or(now, |sent| sent + delay.min(MAX_COALESCING_DELAY)));
    }

    /// On a narrow line, an acknowledgement that went alone would hold up the next request.
    pub fn handle_frame(&mut self, now: Instant) {
        self.arrivals.push(now);
        self.send_by(now + (2 * self.write_time.unwrap_or_default()).min(MAX_ACK_DELAY));
    }

    /// Gives the round trip.
    pub fn handle_timing(&mut self, timing: Timing) -> Duration {
        self.write_time = Some(Duration::from_millis(timing.write.into()));
        Duration::from_millis(timing.round_trip.into())
    }

    pub fn handle_part_of_frame(&mut self, now: Instant) {
        if self.last_sent.is_some_and(|sent| sent + KEEPALIVE_INTERVAL <= now) {
            self.send_by(now);
        }
    }

    pub fn handle_pong(&mut self, now: Instant) -> Option<Duration> {
        let sent = self.last_ping.filter(|_| std::mem::take(&mut self.awaits_pong))?;
        let took = now.saturating_duration_since(sent);
        self.round_trip = Some(self.latest_round_trip.replace(took).unwrap_or(took).min(took));
        self.round_trip.filter(|_| self.write_time.is_none())
    }

    fn acknowledge(&mut self, now: Instant) {
        let millis = |since: Instant| (now - since).as_millis().try_into().unwrap_or(u32::MAX);
        let ages: Vec<u32> = self.arrivals.drain(..).map(millis).collect();
        if let Some(clock) = self.clock.as_mut().filter(|_| self.is_timed) {
            let since_last = millis(*clock);
            *clock += Duration::from_millis(since_last.into());
            self.push(&ClientMessage::TimedAck(TimedAck { since_last, ages }));
        } else if !ages.is_empty() {
            self.push(&ClientMessage::Ack(ages.len() as u32));
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.send_at.into_iter().chain(self.output.poll_timeout()).min()
    }

    pub fn poll_bytes(&mut self, now: Instant) -> Option<Vec<u8>> {
        if self.send_at.take_if(|at| *at <= now).is_some() {
            // A ping is sent only along with requests, so that an idle link stays idle.
            let is_due =
                |last| !self.is_timed && !self.plain.is_empty() && last + PING_INTERVAL <= now;
            if self.is_accepted && !self.awaits_pong && self.last_ping.is_none_or(is_due) {
                self.push(&ClientMessage::Ping);
                (self.last_ping, self.awaits_pong) = (Some(now), true);
            }
            // The `Ack` goes last, since the relay treats moves before the first `Ack` as stale.
            self.acknowledge(now);
            self.cut_frame();
            self.last_sent = Some(now);
        }
        self.output.poll(now)
    }

    /// The claim shares a write with the acknowledgement of its screen.
    pub fn claim(&mut self, claim: crate::relay::wire::Claim, now: Instant) {
        self.push(&ClientMessage::Claim(claim));
        self.send_by(now + MAX_COALESCING_DELAY);
    }

    /// Gives all unsent bytes, followed by a `Bye`.
    pub fn into_last_bytes(mut self) -> Vec<u8> {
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
        let mut connection = Connection::new(GameId(1), &ClientMessage::Resume(0), now);
        connection.is_accepted = true;
        let estimates = [20, 900, 20, 600, 650].map(|millis| {
            now += PING_INTERVAL;
            connection.send(&ClientRequest::Packet(b"examine 1".into()), now);
            assert!(connection.poll_bytes(now).is_some());
            connection.handle_pong(now + Duration::from_millis(millis)).unwrap().as_millis()
        });
        assert_eq!(estimates, [20, 20, 20, 20, 600]);
    }
}
