//! Today's link against the bytes that release 0.1.0 wrote, in `tests/fixtures/v1/link`.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::protocol::map::{CellChange, Label, LabelKind, MapChange, Sprite, decode_map2};
use crate::protocol::{Extent, Point, Reader};
use crate::relay::codec::{Decoder, Encoder, Piece, Unzipper, Zipper};
use crate::relay::greeting::{self, GameId, SHELL_EXIT_CODE, Search};
use crate::relay::space::{Answer, Operation, OperationResult, Reply, Request, Space};
use crate::relay::wire::ServerMessage::Event;
use crate::relay::wire::{
    Batch, Block, Cancel, ClientMessage, ClientRequest, Command, Hello, Latch, QueueUpdate,
    ServerEvent, ServerMessage, hash,
};
use crate::world::faces::Faces;
use crate::world::map::{Map, with_margin};

const GAME: GameId = GameId(0x0123_4567_89ab_cdef);

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/v1/link/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn operations() -> Vec<Operation> {
    vec![
        Operation::Shape { header: Some("moth".into()), size: 300 },
        Operation::Shape { header: None, size: 200 },
        Operation::Set(130, *b"twelve bytes"),
        Operation::Move { from: 130, to: 199, count: 1 },
        Operation::Search { from: 2, count: 150, start: b"twelve".into() },
    ]
}

fn space() -> Space {
    Space::default().after(&operations()).unwrap().0
}

/// Numbers over 127 tell a varint from a byte, and unequal fields show a swap.
fn client_messages() -> Vec<(&'static str, ClientMessage)> {
    let hello = Hello {
        server: "moth.test:13328".into(),
        hold_seconds: 300,
        on_drop: vec!["say adiós".into(), "save".into()],
        cached: vec![hash(b"first"), hash(b"second")],
        builtin_atlas: hash(b"atlas"),
        wants_atlas: true,
    };
    let request = Request {
        character: "Vera".into(),
        revision: space().revision(),
        operations: operations(),
    };
    let queue = |update| ClientMessage::Request(ClientRequest::Queue(update));
    let push = |script, is_repeat, commands| {
        queue(QueueUpdate::Push(Batch { id: 400, script, is_repeat, commands }))
    };
    let command = Command::Text { text: "north".into(), count: 600 };
    let stops = vec![(501, Command::Stop(Latch::Run)), (502, Command::Stop(Latch::Fire))];
    vec![
        ("begin", ClientMessage::Begin(hello)),
        ("resume", ClientMessage::Resume(5_000_000_000)),
        ("ack", ClientMessage::Ack(70_000)),
        ("ping", ClientMessage::Ping),
        ("bye", ClientMessage::Bye),
        ("packet", ClientMessage::Request(ClientRequest::Packet(b"askface 9".into()))),
        ("push-command", push(None, true, vec![(500, command)])),
        ("push-stops", push(None, false, stops)),
        ("push-raw", push(Some(700), false, vec![(503, Command::Packet(b"apply 21".into()))])),
        ("recall-since", queue(QueueUpdate::Cancel(Cancel::Since(400)))),
        ("recall-script", queue(QueueUpdate::Cancel(Cancel::Script(700)))),
        ("recall-scripts", queue(QueueUpdate::Cancel(Cancel::AllScripts))),
        ("window", queue(QueueUpdate::Window(200))),
        ("space", ClientMessage::Request(ClientRequest::Space(request))),
        ("packing-layer", ClientMessage::Request(ClientRequest::StackPacking(false))),
        ("packing-stack", ClientMessage::Request(ClientRequest::StackPacking(true))),
    ]
}

fn relay_messages() -> Vec<(&'static str, ServerMessage)> {
    let answer = |reply| Event(ServerEvent::Space(Answer { character: "Vera".into(), reply }));
    let findings = vec![
        OperationResult::Shape { header: "moth".into(), size: 200 },
        OperationResult::Row(Some(130)),
        OperationResult::Row(None),
    ];
    vec![
        ("packet", packet(b"tick \0\0\0\x01")),
        ("info-whole", Event(ServerEvent::Info(Block::Whole(b"replyinfo motd\nHello.".into())))),
        ("info-cached", Event(ServerEvent::Info(Block::Cached(200)))),
        ("atlas-whole", Event(ServerEvent::Atlas(Block::Whole(b"moth.111".into()), 300))),
        ("atlas-cached", Event(ServerEvent::Atlas(Block::Cached(201), 0))),
        ("connected", Event(ServerEvent::Connected)),
        ("closed", Event(ServerEvent::Closed("the server left".into()))),
        ("dropped", Event(ServerEvent::Dropped(500))),
        ("space-opened", answer(Reply::Opened(Space::default().contents()))),
        ("space-unavailable", answer(Reply::Unavailable("it is damaged".into()))),
        ("space-done", answer(Reply::Done(space().revision(), findings))),
        ("space-stale", answer(Reply::Stale(space().contents()))),
        ("space-failed", answer(Reply::Failed("the disk is full".into()))),
        ("trouble", Event(ServerEvent::Trouble(Some("The server stalls.".into())))),
        ("trouble-over", Event(ServerEvent::Trouble(None))),
        ("received", ServerMessage::Received(5_000_000_000)),
        ("refused", ServerMessage::Refused("no such game".into())),
        ("pong", ServerMessage::Pong),
    ]
}

fn packet(bytes: &[u8]) -> ServerMessage {
    Event(ServerEvent::Packet(bytes.into()))
}

/// The file has a line for each message: its name, and its bytes in hex.
fn assert_released<M>(file: &str, messages: Vec<(&str, M)>)
where
    M: Debug + PartialEq + Serialize + DeserializeOwned,
{
    let file = String::from_utf8(fixture(file)).unwrap();
    assert_eq!(file.lines().count(), messages.len());
    for (line, (name, message)) in file.lines().zip(messages) {
        assert_eq!(format!("{name} {}", hex::encode(postcard::to_stdvec(&message).unwrap())), line);
        let bytes = hex::decode(&line[name.len() + 1..]).unwrap();
        assert_eq!(postcard::take_from_bytes(&bytes), Ok((message, &[][..])));
    }
}

#[test]
fn every_message_of_the_client_is_read_and_written_as_released() {
    assert_released("client-messages.txt", client_messages());
}

#[test]
fn every_message_of_the_relay_is_read_and_written_as_released() {
    assert_released("relay-messages.txt", relay_messages());
}

/// The empty frame is a heartbeat.
fn client_frames() -> Vec<Vec<ClientMessage>> {
    let all: Vec<_> = client_messages().into_iter().map(|(_, message)| message).collect();
    vec![all[..1].into(), Vec::new(), all[1..].into(), all[5..9].into()]
}

fn client_stream() -> Vec<u8> {
    // The released relay reads no further than the game's id.
    let line = greeting::of_client(GAME).replace(&format!(" ; exit {SHELL_EXIT_CODE}"), "");
    let (mut stream, mut zipper) = (line.into_bytes(), Zipper::default());
    for frame in client_frames() {
        let plain = frame.iter().flat_map(|message| postcard::to_stdvec(message).unwrap());
        stream.extend(zipper.frame(&plain.collect::<Vec<_>>()));
    }
    stream
}

#[test]
fn clients_stream_is_written_as_released() {
    assert_eq!(hex::encode(client_stream()), hex::encode(fixture("client-stream.bin")));
}

#[test]
fn released_clients_stream_is_read_whole() {
    let (stream, mut unzipper) = (fixture("client-stream.bin"), Unzipper::default());
    let line = stream.split_inclusive(|&byte| byte == b'\n').next().unwrap();
    assert_eq!(greeting::read_clients(str::from_utf8(line).unwrap()), Ok(GAME));
    unzipper.handle_bytes(&stream[line.len()..]);
    for frame in client_frames() {
        let mut rest = &unzipper.poll_frame().unwrap().unwrap()[..];
        for expected in frame {
            let message: ClientMessage;
            (message, rest) = postcard::take_from_bytes(rest).unwrap();
            assert_eq!(message, expected);
        }
        assert!(rest.is_empty());
    }
    assert_eq!(unzipper.poll_frame(), Ok(None));
}

/// A frame's messages, and the map that its screen shows.
type Frame = (Vec<ServerMessage>, Option<Map>);

/// A short game with every kind of piece, of run and of object list in docs/link-encoding.md.
fn relay_frames() -> Vec<Frame> {
    let cell = |x, y, change| MapChange::Cell(Point::new(x, y), change);
    let put = |x, y, layer, word| cell(x, y, CellChange::Layer(layer, Sprite::from_word(word)));
    let label = |kind, text: &str| Label { kind, text: text.into() };
    let scroll = |x, y| MapChange::Scroll(Point::new(x, y));
    let (small, wide) = (Extent::new(5, 3), Extent::new(17, 9));

    let floors = small.points().map(|at| put(at.x, at.y, 0, (10 + at.x + 5 * at.y) as u16));
    let first = floors.chain([
        put(2, 1, 6, 300),
        put(3, 0, 1, 0x8005),
        put(6, 4, 0, 301),
        put(6, 4, 2, 302),
        cell(0, 2, CellChange::Light(100)),
        cell(2, 1, CellChange::Labels(vec![label(LabelKind::Player, "Vera")])),
    ]);
    let labels = vec![
        label(LabelKind::PartyMember, "Zoë"),
        label(LabelKind::DungeonMaster, "Odo"),
        label(LabelKind::Other, "a sign"),
    ];
    let screens = [
        (small, first.collect()),
        // A step east, to a known tile and a new one.
        (small, vec![scroll(1, 0), put(4, 0, 0, 11), put(4, 1, 0, 40), put(1, 1, 6, 0)]),
        // A step back, to remembered ground.
        (
            small,
            vec![scroll(-1, 0), put(0, 0, 0, 10), put(0, 1, 0, 15), cell(1, 2, CellChange::Clear)],
        ),
        // A pile, which goes by stack.
        (small, vec![put(1, 1, 1, 50), put(1, 1, 2, 51), put(1, 1, 3, 52)]),
        // A step south, to a crowd, which goes by layer. The pile is gone.
        (
            small,
            [scroll(0, 1), cell(1, 0, CellChange::Clear), put(1, 0, 0, 41)]
                .into_iter()
                .chain((0..5).map(|x| put(x, 2, 6, 60 + x as u16 / 3)))
                .collect(),
        ),
        (small, vec![scroll(-3, 2), put(0, 0, 0, 42), cell(0, 0, CellChange::Labels(labels))]),
        (wide, vec![scroll(-2, 9), put(16, 8, 0, 43), put(8, 4, 9, 303)]),
    ];
    let packets: [&[&[u8]]; 4] = [
        &[
            b"newmap",
            b"face2 \x01\x2c\0\0\0\0\x07moth.111",
            // The second row of the built-in atlas, which goes by its number.
            b"face2 \x01\x2d\0\xec\xaa\x6c\0Bk.x12",
            b"item2 \0\0\0\x07\0\0\0\x15\0\0\0\0\0\0\0\x0a\0\0\x01\x2c\x08peg\0pegs\0\0\0\0\0\0\x03\0\x01",
            b"stats \x01\0\x14\x02\0\x20\x12\x03\xe7",
        ],
        &[b"comc \0\xff\0\0\0\x78", b"stats \x01\0\x13\x02\0\x20\x12\x03\xe6"],
        &[b"comc \x01\0\0\0\0\x78", b"stats \x01\0\x13\x02\0\x20\x12\x03\xe6"],
        &[b"delitem \0\0\0\x15"],
    ];

    let messages = relay_messages().into_iter().map(|(_, message)| message).collect();
    let (mut frames, mut map) = (vec![(messages, None), (Vec::new(), None)], Map::default());
    for (index, (view, changes)) in screens.into_iter().enumerate() {
        resize(&mut map, view);
        map.apply(changes, &Faces::default());
        let packets = packets.get(index).into_iter().copied().flatten();
        frames.push((packets.map(|bytes| packet(bytes)).collect(), Some(map.clone())));
    }
    frames
}

fn resize(map: &mut Map, view: Extent) {
    if map.view() != view {
        map.enter_new_map();
        map.confirm_view(view);
    }
}

fn relay_stream() -> Vec<u8> {
    let (mut stream, mut encoder) = (greeting::of_relay().into_bytes(), Encoder::new(true));
    for (messages, map) in relay_frames() {
        messages.iter().for_each(|message| encoder.push(message));
        map.iter().for_each(|map| encoder.push_screen(map, false));
        stream.extend(encoder.frame());
    }
    stream
}

#[test]
fn relays_stream_is_written_as_released() {
    assert_eq!(hex::encode(relay_stream()), hex::encode(fixture("relay-stream.bin")));
}

#[test]
fn released_relays_stream_is_read_whole() {
    let (stream, mut decoder) = (fixture("relay-stream.bin"), Decoder::default());
    decoder.handle_bytes(Search::default().handle_bytes(&stream).unwrap().unwrap());
    let mut shown = Map::default();
    for (messages, map) in relay_frames() {
        let mut pieces = decoder.poll_frame().unwrap().unwrap();
        if let Some(map) = map {
            let Some(Piece::Screen(screen)) = pieces.pop() else { panic!("a screen is missing") };
            resize(&mut shown, map.view());
            for packet in screen.packets(&shown) {
                let body = &mut Reader::new(packet.strip_prefix(b"map2 ").unwrap());
                shown.apply(decode_map2(body).unwrap(), &Faces::default());
            }
            assert_eq!(shown.player(), map.player());
            for place in with_margin(map.view()).points().map(|at| map.view_origin() + at) {
                assert_eq!(shown.cell(place), map.cell(place), "at {place:?}");
                assert_eq!(shown.kept_labels(place), map.kept_labels(place), "at {place:?}");
            }
        }
        assert_eq!(pieces, Vec::from_iter(messages.into_iter().map(Piece::Message)));
    }
    assert_eq!(decoder.poll_frame(), Ok(None));
}
