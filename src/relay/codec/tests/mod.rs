mod layout;
mod mirror;
mod refusals;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::protocol::map::{CellChange, MapChange, Sprite};
use crate::protocol::{Extent, Point};
use crate::testing::seeded;
use crate::world::faces::Faces;

fn packet(bytes: &[u8]) -> ServerMessage {
    ServerMessage::Event(ServerEvent::Packet(bytes.to_vec()))
}

fn put(x: i32, y: i32, layer: u8, word: u16) -> MapChange {
    MapChange::Cell(Point::new(x, y), CellChange::Layer(layer, Sprite::from_word(word)))
}

fn map_with(view: Extent, changes: impl IntoIterator<Item = MapChange>) -> Map {
    let mut map = Map::default();
    map.enter_new_map();
    map.confirm_view(view);
    change(&mut map, changes);
    map
}

fn change(map: &mut Map, changes: impl IntoIterator<Item = MapChange>) {
    map.apply(changes.into_iter().collect(), &Faces::default());
}

/// Two ends that have agreed on `version`.
fn ends(shares_atlas: bool, version: Version) -> (Encoder, Decoder) {
    let (mut encoder, mut decoder) = (Encoder::new(shares_atlas), Decoder::default());
    assert_round_trip(&mut encoder, &mut decoder, ServerMessage::Version(version));
    (encoder, decoder)
}

fn any_version() -> impl Strategy<Value = Version> {
    prop_oneof![Just(Version::One), Just(Version::Two)]
}

/// Every whole frame that the bytes complete.
fn receive(decoder: &mut Decoder, bytes: &[u8]) -> Result<Vec<Piece>> {
    decoder.handle_bytes(bytes);
    let mut pieces = Vec::new();
    while let Some(frame) = decoder.poll_frame()? {
        pieces.extend(frame);
    }
    Ok(pieces)
}

fn assert_round_trip(encoder: &mut Encoder, decoder: &mut Decoder, message: ServerMessage) {
    encoder.push(&message);
    assert_eq!(receive(decoder, &encoder.frame()), Ok(vec![Piece::Message(message)]));
}

/// The first face of the built-in atlas.
fn known_face() -> Vec<u8> {
    face_rows::expand(&mut Reader::new(&[9, 0, 17])).unwrap()
}

fn any_message() -> impl Strategy<Value = ServerMessage> {
    let altered_face = (0..known_face().len(), 0..3u8).prop_map(|(index, bits)| {
        let mut face = known_face();
        face[index] ^= bits;
        packet(&face)
    });
    prop_oneof![
        6 => vec(0..3u8, 0..8).prop_map(|similar| packet(&similar)),
        6 => vec(any::<u8>(), 0..40).prop_map(|bytes| packet(&bytes)),
        1 => (any::<u8>(), 1020..1030usize).prop_map(|(byte, size)| packet(&vec![byte; size])),
        2 => altered_face,
        1 => any::<u64>().prop_map(ServerMessage::Received),
        1 => any::<u16>().prop_map(|place| ServerMessage::Event(ServerEvent::Info(Block::Cached(place)))),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn messages_arrive_exactly_and_in_order_however_the_bytes_are_split(
        frames in vec(vec(any_message(), 0..30), 0..40),
        shares_atlas: bool,
        version in any_version(),
        read_size in 1..300usize,
    ) {
        let (mut encoder, mut decoder) = ends(shares_atlas, version);
        let mut bytes = Vec::new();
        for frame in &frames {
            frame.iter().for_each(|message| encoder.push(message));
            bytes.extend(encoder.frame());
        }
        let reads = bytes.chunks(read_size).flat_map(|read| receive(&mut decoder, read).unwrap());
        let sent: Vec<_> = frames.into_iter().flatten().map(Piece::Message).collect();
        prop_assert_eq!(reads.collect::<Vec<_>>(), sent);
    }
}

#[test]
fn heartbeat_is_one_byte_and_a_frame_without_pieces() {
    let mut decoder = Decoder::default();
    let heartbeat = Encoder::new(true).frame();
    assert_eq!(heartbeat, [0]);

    decoder.handle_bytes(&heartbeat);
    assert_eq!(decoder.poll_frame(), Ok(Some(Vec::new())));
    assert_eq!(decoder.poll_frame(), Ok(None));
}

#[test]
fn face_in_a_shared_atlas_is_sent_without_its_name() {
    for (shares_atlas, size) in [(true, 4), (false, 2 + known_face().len())] {
        let mut encoder = Encoder::new(shares_atlas);
        encoder.push(&packet(&known_face()));
        assert_eq!(encoder.len(), size);
    }
}

#[test]
fn items_and_faces_with_frames_are_told_from_ground_that_lasts() {
    let facts = |name| (face_rows::is_item(name), face_rows::has_other_frames(name));
    assert_eq!(
        ["grass.111", "unheard_of.111", "tome.111", "lever.111", "lever.112"].map(facts),
        [(false, false), (false, false), (true, false), (false, true), (false, true)]
    );
}

#[test]
fn packet_that_only_counts_up_costs_a_few_bytes() {
    let (mut encoder, mut decoder) = (Encoder::new(true), Decoder::default());
    let numbered = |serial: u8| packet(&[b"comc \0", &[serial][..], b"\0\0\0\x78"].concat());
    for serial in 0..5 {
        assert_round_trip(&mut encoder, &mut decoder, numbered(serial));
    }
    encoder.push(&numbered(5));
    assert!(encoder.frame().len() <= 7);
}

#[test]
fn step_that_is_like_the_last_ones_costs_version_2_about_its_frame() {
    let (mut encoder, mut decoder) = ends(true, Version::Two);
    let sizes = (0..20u8).map(|serial| {
        let messages = [&[b"comc \0", &[serial][..], b"\0\0\0\x78"].concat(), &b"delinv 0"[..]];
        let messages = messages.map(packet);
        messages.iter().for_each(|message| encoder.push(message));
        let frame = encoder.frame();
        assert_eq!(receive(&mut decoder, &frame), Ok(messages.map(Piece::Message).into()));
        frame.len()
    });
    assert_eq!(sizes.skip(10).max(), Some(2));
}

#[test]
fn large_frame_that_does_not_shrink_arrives_whole() {
    let noise = (0..100_000u32).flat_map(|n| crate::relay::wire::hash(&n.to_le_bytes()));
    let message = ServerMessage::Event(ServerEvent::Info(Block::Whole(noise.collect())));
    assert_round_trip(&mut Encoder::new(true), &mut Decoder::default(), message);
}
