//! Whatever the other end sends, the answer is a value or an error.

use std::sync::LazyLock;

use super::varint::put_varint;
use super::*;
use crate::protocol::map::{Label, LabelKind, decode_map2};
use crate::relay::codec::zip::MAX_FRAME_BYTES;

/// What a new decoder makes of one frame with these unzipped bytes.
fn unpack(plain: &[u8]) -> Result<Vec<Piece>> {
    receive(&mut Decoder::default(), &Zipper::default().frame(plain))
}

fn full_screen(length: u32, side: u8, body: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, body).unwrap();
    let zipped = gzip.finish().unwrap();
    let lengths = [length, zipped.len() as u32].map(u32::to_le_bytes).concat();
    [&[FULL_SCREEN], &lengths[..], &[side, side], &zipped].concat()
}

/// An empty view of one cell.
const MIN_BODY: [u8; 11] = [0x11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// A piece of every kind, unzipped.
fn sample(version: Version) -> Vec<u8> {
    let mut encoder = Encoder::new(true);
    encoder.push(&ServerMessage::Version(version));
    for message in
        [packet(b"comc 1"), packet(b"comc 2"), packet(&known_face()), ServerMessage::Received(9)]
    {
        encoder.push(&message);
    }
    let mut map = map_with(Extent::new(3, 3), [put(1, 1, 0, 1), put(1, 1, 1, 2)]);
    encoder.push_screen(&map, true);
    let label = Label { kind: LabelKind::Player, text: "Al".into() };
    let label = MapChange::Cell(Point::new(1, 1), CellChange::Labels(vec![label]));
    for (step, layer) in [(1, 1), (-1, 6), (5, 9)] {
        let scroll = MapChange::Scroll(Point::new(step, 0));
        change(&mut map, [scroll, put(2, 2, 0, 1), put(4, 4, layer, 3), label.clone()]);
        encoder.push_screen(&map, false);
    }
    let mut unzipper = Unzipper::default();
    unzipper.handle_bytes(&encoder.frame());
    unzipper.poll_frame().unwrap().unwrap()
}

/// Screens that get through must still give packets that a client can read.
fn assert_harmless(outcome: Result<Vec<Piece>>) {
    for piece in outcome.unwrap_or_default() {
        if let Piece::Screen(mut screen) = piece {
            Recall::default().complete(&mut screen, &crate::world::World::default());
            for packet in screen.packets(&Map::default()) {
                decode_map2(&mut split_command(&packet).1).unwrap();
            }
        }
    }
}

#[test]
fn overlong_frame_is_refused_before_its_body_arrives() {
    let mut prefix = Vec::new();
    put_varint(&mut prefix, MAX_FRAME_BYTES + 1);
    for prefix in [&prefix[..], &[0xff; 3]] {
        assert_eq!(receive(&mut Decoder::default(), prefix), Err(LinkError::TooLarge));
    }
}

#[test]
fn frame_may_unzip_to_the_limit_and_no_further() {
    for (size, outcome) in [(0, Ok(Some(MAX_FRAME_BYTES))), (1, Err(LinkError::TooLarge))] {
        let mut unzipper = Unzipper::default();
        unzipper.handle_bytes(&Zipper::default().frame(&vec![0; MAX_FRAME_BYTES + size]));
        assert_eq!(unzipper.poll_frame().map(|plain| plain.map(|plain| plain.len())), outcome);
    }
}

#[test]
fn full_screen_must_be_as_long_as_it_says() {
    assert!(unpack(&full_screen(11, 1, &MIN_BODY)).is_ok());
    for length in [0, 10, 12] {
        assert_eq!(unpack(&full_screen(length, 1, &MIN_BODY)), Err(LinkError::Garbled));
    }
}

#[test]
fn bomb_in_a_full_screen_is_refused() {
    let bomb = vec![0; 4 << 20];
    assert_eq!(unpack(&full_screen(4 << 20, 1, &bomb)), Err(LinkError::TooLarge));
    assert_eq!(unpack(&full_screen(11, 1, &bomb)), Err(LinkError::Garbled));
}

#[test]
fn impossible_view_is_refused() {
    for side in [0, 2, 42, 255] {
        assert_eq!(unpack(&full_screen(11, side, &MIN_BODY)), Err(LinkError::Garbled));
    }
}

#[test]
fn small_pieces_cannot_multiply_into_much_memory() {
    let mut encoder = Encoder::new(true);
    encoder.push(&packet(&[0; 1024]));
    encoder.plain.extend([FIRST_PATCH, 0].repeat(20_000));
    assert_eq!(unpack(&encoder.plain), Err(LinkError::TooLarge));

    let mut encoder = Encoder::new(true);
    encoder.push_screen(&map_with(Extent::new(41, 41), []), true);
    let unchanged = [&[PARTIAL_SCREEN, 4][..], &[63; 37], &[32]].concat();
    encoder.plain.extend(unchanged.repeat(400));
    assert_eq!(unpack(&encoder.plain), Err(LinkError::TooLarge));
}

#[test]
fn reference_to_what_was_never_sent_is_refused() {
    for plain in [&[PARTIAL_SCREEN, 4][..], &[FIRST_PATCH, 0], &[FACE, 0, 0, 1], &[PACKET, 9, 0]] {
        assert_eq!(unpack(plain), Err(LinkError::Garbled));
    }
}

#[test]
fn frame_that_is_cut_short_anywhere_is_harmless() {
    for sample in [Version::One, Version::Two].map(sample) {
        assert_eq!(unpack(&sample).unwrap().len(), 9);
        for end in 0..sample.len() {
            assert_harmless(Decoder::default().pieces(&sample[..end]));
        }
    }
}

#[test]
fn run_is_refused_before_version_2_is_agreed() {
    let (mut encoder, _) = ends(true, Version::Two);
    encoder.push(&ServerMessage::Pong);
    assert_eq!(receive(&mut Decoder::default(), &encoder.frame()), Err(LinkError::Garbled));
}

#[test]
fn run_may_not_hold_another() {
    let (mut encoder, mut decoder) = ends(true, Version::Two);
    encoder.push_piece(&[RUN, 1, 1]);
    assert_eq!(receive(&mut decoder, &encoder.frame()), Err(LinkError::Garbled));
}

#[test]
fn run_that_is_cut_short_is_refused() {
    let (mut encoder, mut decoder) = ends(true, Version::Two);
    encoder.push(&packet(b"drawinfo 0 The mill wheel groans."));
    let run = &encoder.frame()[1..];
    assert_eq!(decoder.pieces(&sized_piece(RUN, &run[..run.len() / 2])), Err(LinkError::Garbled));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn garbage_is_harmless_zipped_or_not(garbage in vec(any::<u8>(), 0..200)) {
        assert_harmless(receive(&mut Decoder::default(), &garbage));
        assert_harmless(Decoder::default().pieces(&garbage));
    }

    #[test]
    fn garbage_in_a_full_screen_is_harmless(rest in vec(prop_oneof![4 => 0..2u8, 1 => any::<u8>()], 8..24)) {
        let body = [&[0x11], &rest[..]].concat();
        assert_harmless(Decoder::default().pieces(&full_screen(body.len() as u32, 1, &body)));
    }

    #[test]
    fn garbage_in_a_run_is_harmless(garbage in vec(prop_oneof![Just(0), Just(255), any::<u8>()], 0..40)) {
        assert_harmless(ends(true, Version::Two).1.pieces(&sized_piece(RUN, &garbage)));
    }

    #[test]
    fn damaged_pieces_are_harmless(
        version in any_version(),
        damage in vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        static SAMPLES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| [Version::One, Version::Two].map(sample));
        let mut plain = SAMPLES[version as usize].clone();
        for (index, byte) in damage {
            *index.get_mut(&mut plain) = byte;
        }
        assert_harmless(Decoder::default().pieces(&plain));
    }
}
