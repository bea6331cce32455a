//! Both ends and their client, on a simulated clock, with a wire that the test controls.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::client::tests::{GREETING, PLAYER, SETUP, info};
use crate::client::{AccountRequest, Client, Phase, PictureCache};
use crate::faces::Atlas;
use crate::fuzzing::link_up::FakeHost;
use crate::protocol::{Acknowledgement, Character, Secrets, split_command};
use crate::relay::blocks::Blocks;
use crate::relay::client::{Event, Notice, Options, RelayClient};
use crate::relay::greeting::{self, GameId};
use crate::relay::server::RelayServer;
use crate::relay::wire::ClientRequest;

pub const TICK: Duration = Duration::from_millis(120);
const STEP: Duration = Duration::from_millis(10);

/// One direction of a connection. Each byte has the time when it may arrive.
#[derive(Default)]
pub struct Wire {
    pub bytes: VecDeque<(Instant, u8)>,
    pub total: usize,
    /// The rate of a line that carries each write in a packet of ssh's.
    pub bits_a_second: Option<u32>,
    free_at: Option<Instant>,
}

impl Wire {
    fn put(&mut self, bytes: &[u8], mut arrival: Instant) {
        self.total += bytes.len();
        if let Some(rate) = self.bits_a_second {
            let packet = Duration::from_secs(8 * (bytes.len() as u64 + 34).next_multiple_of(8));
            arrival = self.free_at.unwrap_or(arrival).max(arrival) + packet / rate;
            self.free_at = Some(arrival);
        }
        self.bytes.extend(bytes.iter().map(|&byte| (arrival, byte)));
    }

    fn take(&mut self, limit: usize, now: Instant) -> Option<Vec<u8>> {
        let arrived = self.bytes.iter().take(limit).take_while(|(at, _)| *at <= now).count();
        (arrived > 0).then(|| self.bytes.drain(..arrived).map(|(_, byte)| byte).collect())
    }
}

pub struct Simulation {
    pub now: Instant,
    pub client: Client,
    /// A second client, which hears the server without a relay.
    pub direct: Client,
    pub link: RelayClient,
    pub relay: RelayServer<FakeHost>,
    pub to_relay: Wire,
    pub to_client: Wire,
    /// In each step of 10 ms, to the relay and to the client.
    pub bytes_a_step: [usize; 2],
    pub round_trip: Duration,
    /// How many random letters are added to the server's welcome, and to its rules.
    pub page_length: usize,
    /// What is left of the client's greeting, which the daemon never sees.
    greeting_left: usize,
    commands: VecDeque<(u16, String)>,
    next_tick: Instant,
    /// The commands that the server has carried out, one a tick.
    pub done: Vec<String>,
    /// All but packets, screens and the transport's comings and goings.
    pub events: Vec<Event>,
    /// Other games on the relay's host.
    pub held: Vec<Simulation>,
    pub to_server: VecDeque<Vec<u8>>,
    /// Every packet that the server has had.
    pub heard: Vec<Vec<u8>>,
}

impl Simulation {
    pub fn new(blocks: Blocks, atlas: Option<Vec<u8>>) -> Self {
        let (now, server) = (Instant::now(), "marches.test".parse().unwrap());
        let options =
            Options { hold_seconds: 120, on_drop: vec!["hide".into()], wants_atlas: true };
        let client = Client::new(Atlas::builtin(), PictureCache::default());
        Self {
            now,
            client,
            direct: Client::spectator(Atlas::builtin(), PictureCache::default()),
            link: RelayClient::new(GameId(1), &server, options, blocks, now),
            relay: RelayServer::new(FakeHost(atlas), now),
            to_relay: Wire::default(),
            to_client: Wire::default(),
            bytes_a_step: [usize::MAX; 2],
            round_trip: Duration::ZERO,
            page_length: 0,
            greeting_left: 0,
            commands: VecDeque::new(),
            next_tick: now,
            done: Vec::new(),
            events: Vec::new(),
            held: Vec::new(),
            to_server: VecDeque::new(),
            heard: Vec::new(),
        }
    }

    pub fn playing(round_trip: Duration) -> Self {
        Self::playing_at(None, round_trip)
    }

    pub fn playing_at(bits_a_second: Option<u32>, round_trip: Duration) -> Self {
        let mut sim = Self { round_trip, ..Self::new(Blocks::default(), None) };
        (sim.to_client.bits_a_second, sim.to_relay.bits_a_second) = (bits_a_second, bits_a_second);
        sim.load();
        sim.choose("Vera")
            .server_says(PLAYER)
            .server_says(b"newmap")
            .server_says(b"map2 ")
            .wait(2_000);
        assert_eq!(sim.client.phase(), Phase::Playing);
        sim
    }

    pub fn load(&mut self) {
        for _ in 0..10_000 {
            if self.wait(10).client.phase() == Phase::LoggedOut {
                return;
            }
        }
        panic!("not loaded: {:?}", self.client.poll_event());
    }

    pub fn choose(&mut self, name: &str) -> &mut Self {
        let character = Character { name: name.into(), ..Character::default() };
        self.client.request(AccountRequest::Play(character), self.now);
        self.wait(1_000)
    }

    pub fn types(&mut self, commands: &[&str]) -> &mut Self {
        self.client.queue.begin_batch();
        commands
            .iter()
            .for_each(|command| self.client.queue.push(None, (*command).into()).unwrap());
        self
    }

    pub fn server_says(&mut self, packet: &[u8]) -> &mut Self {
        self.direct.handle_packet(packet, self.now);
        self.relay.handle_packet(packet, self.now);
        self
    }

    /// Whether the server has no command to carry out.
    pub fn is_server_idle(&self) -> bool {
        self.commands.is_empty()
    }

    /// What is on the wire is lost. The relay may not notice.
    pub fn cut(&mut self, is_noticed_by_relay: bool) -> &mut Self {
        self.to_relay.bytes.clear();
        self.to_client.bytes.clear();
        self.link.handle_connection_lost("cut", self.now);
        if is_noticed_by_relay {
            self.relay.handle_client_lost(self.now);
        }
        self
    }

    pub fn stall_server(&mut self, time: Duration) -> &mut Self {
        self.next_tick = self.now + time;
        self
    }

    pub fn wait(&mut self, milliseconds: u64) -> &mut Self {
        let end = self.now + Duration::from_millis(milliseconds);
        while self.now < end {
            self.now += STEP;
            self.run_client();
            self.run_relay();
        }
        self
    }

    fn run_client(&mut self) {
        let now = self.now;
        if let Some(bytes) = self.to_client.take(self.bytes_a_step[1], now) {
            self.link.handle_bytes(&bytes, now);
        }
        self.link.handle_timeout(now);
        while let Some(event) = self.link.poll_event() {
            self.handle_event(event);
        }
        self.client.handle_timeout(now);
        while let Some(request) = self.client.poll_request(now) {
            if !request.is_queued() {
                self.link.send(ClientRequest::Packet(request.encode(Secrets::Send)), now);
            }
        }
        self.link.forward(&mut self.client.queue, now);
        if let Some(bytes) = self.link.poll_bytes(now) {
            self.to_relay.put(&bytes, now + self.round_trip / 2);
        }
    }

    fn handle_event(&mut self, event: Event) {
        let now = self.now;
        match event {
            Event::Connect => {
                self.to_relay.bytes.clear();
                self.to_client.bytes.clear();
                self.greeting_left = greeting::of_client(GameId(1)).len();
                self.to_client.put(greeting::of_relay().as_bytes(), now);
            }
            Event::Disconnect => {}
            Event::Packet(packet) => drop(self.client.handle_packet(&packet, now)),
            Event::Screen(screen) => {
                let screen = self.link.complete(screen, &self.client.world, now);
                for packet in screen.packets(&self.client.world.map) {
                    self.client.handle_packet(&packet, now);
                }
            }
            Event::Notice(Notice::Connected) => self.client.handle_connected(now),
            Event::Notice(Notice::Dropped(serial)) => self.client.queue.handle_dropped(serial),
            Event::Notice(Notice::RoundTrip(time)) => {
                self.client.queue.pace.relay_round_trip = time
            }
            Event::Notice(Notice::Reaching(seconds)) => self.client.reaching_relay = seconds,
            Event::Notice(Notice::ChatWaiting(count)) => self.client.messages_to_come = count,
            Event::Notice(Notice::Delayed) => self.client.handle_delay(now),
            other => self.events.push(other),
        }
    }

    fn run_relay(&mut self) {
        let now = self.now;
        if let Some(bytes) = self.to_relay.take(self.bytes_a_step[0], now) {
            let (greeting, link) = bytes.split_at(self.greeting_left.min(bytes.len()));
            self.greeting_left -= greeting.len();
            if greeting.ends_with(b"\n") {
                self.relay.handle_client_connected(now);
            }
            if !link.is_empty() {
                self.relay.handle_bytes(link, now);
            }
        }
        self.relay.handle_timeout(now);
        if self.relay.poll_server().is_some() {
            self.relay.handle_connected();
            self.server_says(GREETING);
        }
        self.run_server();
        if let Some(bytes) = self.relay.poll_bytes(now).filter(|_| self.greeting_left == 0) {
            self.to_client.put(&bytes, now + self.round_trip / 2);
        }
    }

    fn run_server(&mut self) {
        while let Some(request) = self.next_request() {
            let (command, mut body) = split_command(&request);
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            match command {
                b"setup" => {
                    self.server_says(SETUP);
                }
                b"requestinfo" if let Some(packet) = info(&text(body.rest())) => {
                    let is_page = packet.ends_with(b".\0") || packet.ends_with(b"\n\0");
                    let mut random = fastrand::Rng::with_seed(packet.len() as u64);
                    let page = (0..self.page_length).map(|_| random.u8(b'a'..=b'z'));
                    self.server_says(&[packet, page.filter(|_| is_page).collect()].concat());
                }
                b"ncom" => self.commands.push_back((body.u16().unwrap(), text(&body.rest()[4..]))),
                b"apply" => self.done.push(text(&request)),
                _ => {}
            }
        }
        if self.next_tick <= self.now {
            self.next_tick += TICK;
            if let Some((serial, command)) = self.commands.pop_front() {
                self.done.push(command);
                self.server_says(&Acknowledgement { serial, action_time: TICK }.encode());
            }
        }
    }
}
