//! Invented packets, in any quantity.

use std::ops::Range;

pub fn counted(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

fn in_packets(start: &[u8], records: impl Iterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
    Vec::from_iter(records).chunks(20).map(|records| [start, &records.concat()].concat()).collect()
}

pub fn message(text: &str) -> Vec<u8> {
    format!("drawextinfo 0 1 1 {text}").into()
}

pub fn messages(count: u32) -> Vec<Vec<u8>> {
    (0..count).map(|number| message(&format!("Drip {number}."))).collect()
}

/// Their tags are far from those of a real server.
pub fn items(location: u32, count: u32) -> Vec<Vec<u8>> {
    let record = |number: u32| {
        let numbers = [1 << 30 | number, 0, 10, 1].map(u32::to_be_bytes).concat();
        [numbers, counted(&format!("peg {number}\0pegs {number}")), vec![0, 0, 0, 0, 0, 0, 1, 0, 1]]
            .concat()
    };
    in_packets(&[b"item2 ", &location.to_be_bytes()[..]].concat(), (0..count).map(record))
}

pub fn spells(count: u32, description: &str) -> Vec<Vec<u8>> {
    let record = |number: u32| {
        let description =
            [&(description.len() as u16).to_be_bytes(), description.as_bytes()].concat();
        [
            number.to_be_bytes().into(),
            vec![0; 19],
            counted(&format!("hum {number}")),
            description,
            vec![0; 2],
        ]
        .concat()
    };
    in_packets(b"addspell ", (0..count).map(record))
}

pub fn face(number: u16, name: &str) -> Vec<u8> {
    [b"face2 ", &number.to_be_bytes()[..], &[0; 5], name.as_bytes()].concat()
}

pub fn faces(numbers: Range<u16>) -> Vec<Vec<u8>> {
    numbers.map(|number| face(number, &format!("moth{number}.111"))).collect()
}

pub fn picture(number: u16, side: u32) -> Vec<u8> {
    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, side, side).write_header().unwrap();
    writer
        .write_image_data(&vec![0; (side * side) as usize])
        .and_then(|()| writer.finish())
        .unwrap();
    [
        b"image2 ",
        &u32::from(number).to_be_bytes()[..],
        &[0],
        &(png.len() as u32).to_be_bytes(),
        &png,
    ]
    .concat()
}

/// Each stride goes eight tiles east, and shows eight by eight new ones.
pub fn journey(strides: u32) -> Vec<Vec<u8>> {
    let place = |x: u16, y: u16, kind: u16| ((x + 15) << 10 | (y + 15) << 4 | kind).to_be_bytes();
    let ground =
        (0..64).flat_map(|spot| [&place(spot % 8, spot / 8, 0)[..], &[0x50, 0, 1, 0xff]].concat());
    vec![b"map2 ".iter().copied().chain(place(8, 0, 1)).chain(ground).collect(); strides as usize]
}
