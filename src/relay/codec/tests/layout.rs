//! The bytes are as docs/link-encoding.md says.

use std::io::Read;

use super::*;

fn bytes(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The body of a full screen, whose header is checked on the way.
fn full_body(map: &Map) -> Vec<u8> {
    let mut encoder = Encoder::new(true);
    encoder.push_screen(map, true);
    let (header, zipped) = encoder.plain.split_at(11);
    let mut body = Vec::new();
    flate2::read::GzDecoder::new(zipped).read_to_end(&mut body).unwrap();
    let lengths = bytes(&[body.len() as u16, 0, zipped.len() as u16, 0]);
    let sides = [map.view().width as u8, map.view().height as u8];
    assert_eq!(header, [&[FULL_SCREEN], &lengths[..], &sides].concat());
    body
}

/// The partial screen for changes to an empty view of 2 by 2, where a column has 10 spots.
fn partial(changes: impl IntoIterator<Item = MapChange>) -> Vec<u8> {
    let (mut map, mut encoder) = (map_with(Extent::new(2, 2), []), Encoder::new(true));
    encoder.push_screen(&map, true);
    encoder.frame();
    change(&mut map, changes);
    encoder.push_screen(&map, false);
    encoder.plain
}

#[test]
fn full_screen_has_its_size_then_terrain_by_columns_then_objects() {
    let dim = MapChange::Cell(Point::new(0, 1), CellChange::Light(250));
    let changes = [put(0, 0, 0, 1), put(0, 1, 0, 2), dim, put(1, 0, 0, 0x8003), put(1, 0, 1, 7)];
    let terrain = bytes(&[1, 0, 2, 5, 0, 0, 0x8003, 0, 0, 0, 0, 0]);
    let objects = bytes(&[0x8002, 7, 0xc000 | 11]);
    assert_eq!(
        full_body(&map_with(Extent::new(2, 3), changes)),
        [&[0x23], &terrain[..], &objects, &[0; 4]].concat()
    );
}

#[test]
fn sides_over_15_follow_a_zero() {
    assert_eq!(full_body(&map_with(Extent::new(15, 15), []))[0], 0xff);
    assert_eq!(full_body(&map_with(Extent::new(16, 9), []))[..3], [0, 16, 9]);
}

#[test]
fn pile_is_packed_by_stack() {
    let locations = [0xc0, 63, 34];
    let rest = bytes(&[0, 0, 1, 0, 3, 7, 8, 9]);
    assert_eq!(
        partial([put(0, 0, 1, 7), put(0, 0, 2, 8), put(0, 0, 3, 9)]),
        [&[PARTIAL_SCREEN, 0x14], &locations[..], &rest].concat()
    );
}

#[test]
fn crowd_is_packed_by_layer() {
    let objects = bytes(&[0x8000 | 1 << 6, 7, 0, 0x8000 | 10, 8, 0xc000 | 11]);
    assert!(partial([put(0, 0, 6, 7), put(1, 0, 6, 7), put(1, 1, 6, 8)]).ends_with(&objects));
}

/// The model has no layout to check, but any change to it would garble a released end's data.
#[test]
fn model_gives_the_same_bytes_as_ever() {
    let (mut encoder, _) = ends(false, Version::Two);
    let (mut map, mut written) = (map_with(Extent::new(11, 9), []), Vec::new());
    for turn in 0..12u8 {
        let step = Point::new(i32::from(turn % 4), i32::from(turn % 3) - 1);
        change(&mut map, [MapChange::Scroll(step)]);
        let (origin, time) = (map.view_origin(), i32::from(turn));
        let cells = Extent::new(12, 9).points().flat_map(|Point { x, y }| {
            let number = (origin.x + x) * 7 + (origin.y + y).pow(2);
            let floor =
                if x > 10 || (x + y + time) % 17 == 0 { 0 } else { number.rem_euclid(3) + 1 };
            let light = CellChange::Light(if turn > 8 && x < 3 { 127 } else { 255 });
            [
                put(x, y, 0, floor as u16),
                put(x, y, 1, if number % 5 == 0 { 40 } else { 0 }),
                put(x, y, 6, if (number + time) % 31 == 0 { 50 + u16::from(turn) } else { 0 }),
                MapChange::Cell(Point::new(x, y), light),
            ]
        });
        change(&mut map, cells);
        encoder.push(&packet(&[b"face2 \0", &[50 + turn][..], b"\0\0\0\0\0moth.111"].concat()));
        encoder.push(&packet(format!("drawinfo 0 The bell strikes {turn}.").as_bytes()));
        encoder.push_screen(&map, false);
        encoder.handle_claim(&Claim { visit: 1, chunk: (1, 0), changes: [u16::MAX; 16] });
        written.extend(encoder.frame());
    }
    assert_eq!(hex::encode(crate::relay::wire::hash(&written)), "7a2415899f9dd0ce");
}
