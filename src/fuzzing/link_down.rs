//! What a relay sends, through the client's end of the link to the terminal's bytes.
//!
//! A step is zipped into a frame, since random bytes seldom get past the inflater.

use super::checks::assert_harmless;
use super::game::{CLASSIC, Game, PLAYING, REPLAYING};
use super::mill;
use super::steps::{self, Step, kind};
use crate::protocol::map::decode_map2;
use crate::protocol::{Secrets, split_command};
use crate::relay::blocks::Blocks;
use crate::relay::client::{Event, Options, RelayClient};
use crate::relay::codec::{Encoder, Unzipper, Zipper};
use crate::relay::greeting::{self, GameId};
use crate::relay::space::{Answer, Reply, Space};
use crate::relay::wire::{Block, Claim, ClientRequest, ServerEvent, ServerMessage, Version};
use crate::world::faces::Faces;
use crate::world::map::Map;

/// With this flag, the steps must bring the relay's greeting. It reuses a bit that links ignore.
const UNGREETED: u8 = REPLAYING;

struct Fuzzed {
    game: Game,
    link: RelayClient,
    zipper: Zipper,
    greets: bool,
}

pub fn run(input: &[u8]) {
    let (flags, steps) = steps::split(input);
    let game = Game::with_head_start(flags & !UNGREETED);
    let options = Options { hold_seconds: 60, on_drop: Vec::new(), wants_atlas: true };
    let blocks = Blocks::parse(&postcard::to_stdvec(&mill::LOADING[2..]).unwrap());
    let link =
        RelayClient::new(GameId(1), &"marches.test".parse().unwrap(), options, blocks, game.now);
    let mut fuzzed =
        Fuzzed { game, link, zipper: Zipper::default(), greets: flags & UNGREETED == 0 };
    fuzzed.serve();
    for step in steps {
        fuzzed.take(step);
        fuzzed.serve();
    }
    fuzzed.game.finish();
}

impl Fuzzed {
    fn take(&mut self, step: Step) {
        let now = self.game.now;
        match step {
            (kind::KEYS | kind::WAIT, _) => self.game.take(step),
            (kind::CUT, cause) => {
                self.link.handle_connection_lost(&String::from_utf8_lossy(cause), now)
            }
            (kind::RAW, bytes) => self.link.handle_bytes(bytes, now),
            (_, plain) => self.link.handle_bytes(&self.zipper.frame(plain), now),
        }
    }

    /// A silent connection is dropped in one turn, and made again in the next.
    fn serve(&mut self) {
        let comes_to_rest = (0..2).any(|_| {
            self.take_turn();
            self.link.poll_timeout().is_none_or(|due| due > self.game.now)
        });
        assert!(comes_to_rest, "the loop would spin");
    }

    fn take_turn(&mut self) {
        let now = self.game.now;
        self.link.handle_timeout(now);
        while let Some(event) = self.link.poll_event() {
            self.handle_event(event);
        }
        for request in self.game.requests.drain(..).filter(|request| !request.is_queued()) {
            self.link.send(ClientRequest::Packet(request.encode(Secrets::Send)), now);
        }
        self.link.forward(self.game.app.queue_mut(), now);
        while self.link.poll_bytes(now).is_some() {}
    }

    fn handle_event(&mut self, event: Event) {
        let Self { game, link, .. } = self;
        match event {
            Event::Connect if self.greets => {
                self.zipper = Zipper::default();
                link.handle_bytes(greeting::of_relay().as_bytes(), game.now);
            }
            Event::Connect | Event::Disconnect | Event::Space(_) => {}
            Event::Packet(packet) => game.receive(&packet),
            Event::Screen(screen) => {
                let screen = link.complete(screen, game.app.game().world(), game.now);
                for packet in game.app.packets_for(&screen) {
                    assert!(packet.len() <= u16::MAX.into(), "a recording could not hold it");
                    if let (b"map2", mut body) = split_command(&packet) {
                        decode_map2(&mut body).expect("a screen gives sound packets");
                    }
                    game.receive(&packet);
                }
            }
            Event::Closed(reason) => {
                assert_harmless(&reason);
                game.app.handle_disconnected(&reason, game.now);
            }
            Event::Notice(notice) => game.app.handle_notice(notice, game.now),
        }
    }
}

/// One frame, unzipped.
fn plain(fill: impl FnOnce(&mut Encoder)) -> Vec<u8> {
    let (mut encoder, mut unzipper) = (Encoder::new(true), Unzipper::default());
    encoder.push(&ServerMessage::Received(0));
    fill(&mut encoder);
    unzipper.handle_bytes(&encoder.frame());
    unzipper.poll_frame().unwrap().unwrap()
}

fn events(all: impl IntoIterator<Item = ServerEvent>) -> Vec<u8> {
    plain(|encoder| all.into_iter().for_each(|event| encoder.push(&ServerMessage::Event(event))))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let packets =
        |all: &[&[u8]]| events(all.iter().map(|packet| ServerEvent::Packet(packet.to_vec())));
    let push_screens = |encoder: &mut Encoder| {
        let mut map = Map::default();
        let maps = [mill::SCENE, mill::HAPPENINGS, mill::SCENE].concat();
        for (_, mut body) in maps.into_iter().map(split_command).filter(|it| it.0 == b"map2") {
            map.apply(decode_map2(&mut body).unwrap(), &Faces::default());
            encoder.push_screen(&map, false);
            for chunk in [(0, 0), (0, -1), (-1, 0), (-1, -1)] {
                let changes = std::array::from_fn(|row| if row == 0 { u16::MAX } else { 0 });
                encoder.handle_claim(&Claim { visit: 1, chunk, changes });
            }
        }
    };
    let screens = plain(push_screens);
    let modelled = plain(|encoder| {
        encoder.push(&ServerMessage::Version(Version::Two));
        encoder.push_screen(&Map::default(), false);
        push_screens(encoder);
    });
    let mut encoder = Encoder::new(true);
    encoder.push(&ServerMessage::Version(Version::Two));
    let version = encoder.frame();
    encoder.push(&ServerMessage::Received(0));
    for packet in mill::HAPPENINGS.iter().filter(|packet| !packet.starts_with(b"map2")) {
        encoder.push(&ServerMessage::Event(ServerEvent::Packet(packet.to_vec())));
    }
    push_screens(&mut encoder);
    let run = encoder.frame();
    let alike = packets(&[mill::SCENE[9], &[mill::SCENE[9], b"!"].concat(), mill::SCENE[9]]);
    let space =
        Answer { character: "Vera".into(), reply: Reply::Opened(Space::default().contents()) };
    let others = events([
        ServerEvent::Atlas(Block::Whole(b"# glyphfire atlas, ".into()), 1),
        ServerEvent::Atlas(Block::Whole(b"format 2\x1b".into()), 0),
        ServerEvent::Connected,
        ServerEvent::Info(Block::Cached(0)),
        ServerEvent::Info(Block::Whole(mill::LOADING[4].into())),
        ServerEvent::Dropped(1),
        ServerEvent::Trouble(Some("It stalls.".into())),
        ServerEvent::Space(space),
        ServerEvent::Closed("gone\x1b]0;x\x07\u{202e}".into()),
    ]);
    let (pong, greeting) =
        (plain(|encoder| encoder.push(&ServerMessage::Pong)), greeting::of_relay());
    let frame = |plain| (kind::MAIN, plain);
    let absence = [(kind::KEYS, &b"ll"[..]), (kind::CUT, b"cut\x1b"), (kind::WAIT, b"Z")];
    vec![
        steps::join(PLAYING, [frame(&screens[..]), (kind::KEYS, b"x\t")]),
        steps::join(PLAYING, [frame(&pong[..])].into_iter().chain(absence).chain([frame(&alike)])),
        steps::join(CLASSIC | PLAYING, [frame(&screens[..]), (kind::KEYS, b"v")]),
        steps::join(PLAYING, [frame(&modelled[..]), (kind::KEYS, b"x\t")]),
        steps::join(PLAYING, [(kind::RAW, &version[..]), (kind::RAW, &run)]),
        steps::join(0, [(kind::MAIN, &others[..])]),
        steps::join(0, [(kind::MAIN, &packets(&[mill::LOADING, mill::SCENE].concat())[..])]),
        steps::join(
            UNGREETED | PLAYING,
            [(kind::RAW, greeting.as_bytes()), (kind::RAW, &Zipper::default().frame(&screens))],
        ),
    ]
}
