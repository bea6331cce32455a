//! The relay, between a client and a server that may both say anything.
//!
//! A step is zipped into a frame, since random bytes seldom get past the inflater.

use std::time::Instant;

use super::steps::{self, Step, kind};
use super::{classic_mill, mill, packets};
use crate::client::{Cancel, Command, CommandQueue};
use crate::protocol::Address;
use crate::relay::client::commands;
use crate::relay::codec::{Decoder, Piece, Zipper, builtin_atlas_hash};
use crate::relay::greeting;
use crate::relay::server::{Host, RelayServer};
use crate::relay::space::{Answer, Operation, Reply, Request};
use crate::relay::wire::{
    Claim, ClientMessage, ClientRequest, Hello, ServerMessage, Version, hash,
};

/// A relay's host with this atlas and no save space.
pub struct FakeHost(pub Option<Vec<u8>>);

impl Host for FakeHost {
    fn choose(&mut self, _: &Address) -> Option<Vec<u8>> {
        self.0.take()
    }

    fn open_space(&mut self, character: &str) -> Answer {
        Answer::new(character, Reply::Unavailable("invented".into()))
    }
}

struct Relay {
    server: RelayServer<FakeHost>,
    now: Instant,
    zipper: Zipper,
    decoder: Decoder,
    /// A second refusal on one connection begins a stream of its own, but no client reads past the first.
    is_refused: bool,
}

pub fn run(input: &[u8]) {
    if let Ok(game) = greeting::read_clients(&String::from_utf8_lossy(input)) {
        assert_eq!(greeting::read_clients(&greeting::of_client(game)), Ok(game));
    }
    let now = Instant::now();
    let server = RelayServer::new(FakeHost(Some(b"an atlas".into())), now);
    let (zipper, decoder) = Default::default();
    let mut relay = Relay { server, now, zipper, decoder, is_refused: false };
    relay.server.handle_client_connected(now);
    for step in steps::split(input).1 {
        relay.take(step);
        relay.serve();
        if relay.server.is_over(relay.now) {
            break;
        }
    }
}

impl Relay {
    fn take(&mut self, step: Step) {
        match step {
            (kind::PACKET, packet) => self.server.handle_packet(packet, self.now),
            (kind::WAIT, data) => self.now += steps::pause(data),
            (kind::CUT, []) => self.server.handle_client_lost(self.now),
            (kind::CUT, _) => {
                (self.zipper, self.decoder, self.is_refused) = Default::default();
                self.server.handle_client_connected(self.now);
            }
            (kind::RAW, bytes) => self.server.handle_bytes(bytes, self.now),
            (_, plain) => self.server.handle_bytes(&self.zipper.frame(plain), self.now),
        }
    }

    fn serve(&mut self) {
        let Self { server, now, .. } = self;
        server.handle_timeout(*now);
        if server.poll_server().is_some() {
            server.handle_connected();
        }
        while let Some(request) = server.poll_request(*now) {
            // The relay stands in for the one whose game is claimed, with the state that it had.
            let is_choice = request.starts_with(b"accountplay ");
            let held = is_choice.then(|| server.describe_game()).flatten().into_iter().collect();
            server.route(request, |_| held, *now);
        }
        while let Some(bytes) = server.poll_bytes(*now) {
            self.decoder.handle_bytes(&bytes);
        }
        let would_spin =
            server.poll_timeout().is_some_and(|due| due <= *now) && !server.is_over(*now);
        assert!(!would_spin, "the loop would spin");
        while !self.is_refused
            && let Some(pieces) = self.decoder.poll_frame().expect("a client can read the relay")
        {
            self.is_refused = matches!(pieces[..], [Piece::Message(ServerMessage::Refused(_)), ..]);
        }
    }
}

fn plain(all: impl IntoIterator<Item = ClientMessage>) -> Vec<u8> {
    all.into_iter().flat_map(|it| postcard::to_stdvec(&it).unwrap()).collect()
}

/// What a client's queue makes of some commands, a run, and a change of mind.
fn queue_updates() -> Vec<u8> {
    let mut queue = CommandQueue::new(1);
    queue.forwards = Some(Vec::new());
    for command in ["north", "say hi", "run east", "fire west", "get all"] {
        queue.push(None, Command::parse(command.into(), 2)).unwrap();
    }
    while queue.poll_request(Instant::now()).is_some() {}
    queue.cancel_all();
    queue.cancel(Cancel::AllScripts);
    let updates = commands::updates(queue.forwards.unwrap()).into_iter();
    plain(updates.map(|update| ClientMessage::Request(ClientRequest::Queue(update))))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let begin = |wants_atlas, cached| {
        plain([ClientMessage::Begin(Hello {
            server: "a.test".into(),
            hold_seconds: 60,
            on_drop: vec!["hide".into()],
            cached: vec![cached],
            builtin_atlas: builtin_atlas_hash(),
            wants_atlas,
        })])
    };
    let block = hash(mill::LOADING[2]);
    let (hello, hello_for_atlas, queue_updates) =
        (begin(false, block), begin(true, block), queue_updates());
    let operations = vec![Operation::Move { from: 0, to: 1, count: 2 }];
    let request = Request { character: "Vera".into(), revision: [0; 8], operations };
    let choice = ClientRequest::Packet(b"accountplay Vera".into());
    let login = ClientRequest::Packet(b"accountlogin \x03ada\x04moth".into());
    let requests = plain([
        ClientMessage::Request(login),
        ClientMessage::Ack(1),
        ClientMessage::Ping,
        ClientMessage::Request(choice),
        ClientMessage::Request(ClientRequest::Space(request)),
    ]);
    let (resume, bye, ack) = (
        plain([ClientMessage::Resume(1)]),
        plain([ClientMessage::Bye]),
        plain([ClientMessage::Ack(2)]),
    );
    let tick = [(kind::WAIT, &b"\x0b"[..]), (kind::WAIT, b"\x04"), (kind::MAIN, &ack)];
    let start = [(kind::MAIN, &hello[..]), (kind::MAIN, &requests), (kind::PACKET, mill::SCENE[0])];
    let game = |rest: &[Step]| steps::join(0, [&start[..], &tick, rest, &tick].concat());
    let said = |all| packets::packets(all).collect::<Vec<_>>();
    let [greeting, question, scene] = classic_mill::SERVERS[2];
    let classic = [greeting, question, scene, classic_mill::HAPPENINGS].concat();
    let packing = plain([ClientMessage::Request(ClientRequest::StackPacking(true))]);
    let start_classic = [(kind::MAIN, &hello[..]), (kind::MAIN, &queue_updates)];
    let [claims, withdrawals] = [u16::MAX, 0].map(|row| {
        let changes = std::array::from_fn(|index| if index == 0 { row } else { 0 });
        let chunks = [(0, 0), (0, -1), (-1, 0), (-1, -1)];
        plain(chunks.map(|chunk| ClientMessage::Claim(Claim { visit: 1, chunk, changes })))
    });
    let hello_for_two = begin(false, Version::offer());
    let known_ground = [
        &[(kind::MAIN, &hello_for_two[..]), start[1], start[2], (kind::PACKET, b"map2 ")][..],
        &tick,
        &[(kind::MAIN, &claims)],
        &said(&mill::SCENE[1..]).into_iter().filter(|it| it.1 != b"newmap").collect::<Vec<_>>(),
        &tick,
        &[(kind::MAIN, &withdrawals)],
        &tick,
    ];
    vec![
        steps::join(0, known_ground.concat()),
        steps::join(0, [&start_classic[..], &said(&classic), &tick].concat()),
        game(&[&[(kind::MAIN, &packing[..])], &said(&classic_mill::HAPPENINGS[..2])[..]].concat()),
        game(&[said(&mill::SCENE[1..7]), tick.into(), said(&mill::HAPPENINGS[..3])].concat()),
        game(&[&[(kind::MAIN, &queue_updates[..])], &said(&mill::HAPPENINGS[12..])[..]].concat()),
        game(&[(kind::CUT, b""), (kind::CUT, b"again"), (kind::MAIN, &resume), (kind::WAIT, b"Z")]),
        game(
            &[said(&mill::LOADING[..4]), said(&[mill::SCENE[9]; 2]), vec![(kind::MAIN, &bye)]]
                .concat(),
        ),
        steps::join(0, [(kind::RAW, &Zipper::default().frame(&hello_for_atlas)[..])]),
        greeting::of_client(greeting::GameId(7)).into(),
    ]
}
