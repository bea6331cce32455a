//! An invented scene: a mill, its miller's belongings, and a moth.

use crate::client::tests::counted;

pub const PLAYER_TAG: u32 = 7;
pub const CHEST: u32 = 30;

const ROOM: [&str; 5] = ["6AAAAAAAC", "5.....k.5", "5.......5", "5..!..>.5", "3AAAAAAA9"];

const FACES: [(char, &str, u8); 10] = [
    ('.', "woodfloor.111", 0),
    ('6', "wall_6.111", 2),
    ('A', "wall_A.111", 2),
    ('C', "wall_C.111", 2),
    ('5', "wall_5.111", 2),
    ('3', "wall_3.111", 2),
    ('9', "wall_9.111", 2),
    ('k', "kobold.111", 6),
    ('!', "potiongen.111", 3),
    ('>', "stair_down.111", 2),
];

/// A tag, flags, grams, a face, a name, a count and a type.
pub type Thing<'a> = (u32, u32, i32, u32, &'a str, u32, u16);

pub fn items(location: u32, things: &[Thing]) -> Vec<u8> {
    let record = |&(tag, flags, grams, face, name, count, kind): &Thing| {
        let numbers = [tag, flags, grams as u32, face].map(u32::to_be_bytes).concat();
        [
            numbers,
            counted(&format!("{name}\0{name}s")),
            vec![0; 3],
            count.to_be_bytes().into(),
            kind.to_be_bytes().into(),
        ]
        .concat()
    };
    [b"item2 ".to_vec(), location.to_be_bytes().into(), things.iter().flat_map(record).collect()]
        .concat()
}

pub fn stats(values: &[(u8, i16)]) -> Vec<u8> {
    let pairs =
        values.iter().flat_map(|&(id, value)| [vec![id], value.to_be_bytes().into()].concat());
    b"stats ".iter().copied().chain(pairs).collect()
}

fn long(text: &str) -> Vec<u8> {
    [&[0], &counted(text)[..]].concat()
}

/// What a server sends to show the scene.
pub fn packets() -> Vec<Vec<u8>> {
    let mut packets = Vec::new();
    let others = ["sword_1.111", "chest_1.111", "goldcoin.111", "food.111"];
    for (id, name) in (1u16..).zip(FACES.iter().map(|face| face.1).chain(others)) {
        packets.push([b"face2 ", &id.to_be_bytes()[..], &[0; 5], name.as_bytes()].concat());
    }
    let mut map = b"map2 ".to_vec();
    for (y, x, mark) in (3..)
        .zip(ROOM)
        .flat_map(|(y, row)| (1..).zip(row.chars()).map(move |(x, mark)| (y, x, mark)))
    {
        let index = FACES.iter().position(|face| face.0 == mark).unwrap();
        let place: u16 = (x + 15) << 10 | (y + 15) << 4;
        map.extend(
            [
                &place.to_be_bytes()[..],
                &[0x50, 0, 1, 0x50 + FACES[index].2, 0, index as u8 + 1, 0xff],
            ]
            .concat(),
        );
    }
    let carried = [
        (20, 0x8002, 1500, 11, "flail", 1, 100),
        (21, 0xc10, 900, 11, "sickle", 1, 100),
        (22, 0, 10, 13, "groat", 40, 2001),
        (23, 0x200, 300, 14, "oatcake", 3, 601),
    ];
    let spell = [
        &[0, 0, 0, 50, 0, 1, 0, 0, 0, 5, 0, 0, 0, 4, 141, 0, 0, 0, 1, 0, 0, 0, 0][..],
        &counted("kindle"),
        &long("Lights what is dry."),
        &[2, 0],
    ];
    let quest =
        [&[0, 0, 0, 1][..], &long("The stuck wheel"), &[0; 10], &long("Find out what jams it.")];
    let knowledge = [&[0, 0, 0, 1][..], &long("recipe"), &long("Oatcakes"), &[0; 4]];
    packets.extend([
        map,
        items(PLAYER_TAG, &carried),
        items(0, &[(CHEST, 0, 9000, 12, "meal chest", 1, 51), (31, 0x4000, -1, 1, "boards", 1, 0)]),
        stats(&[
            (1, 31),
            (2, 43),
            (3, 8),
            (4, 10),
            (23, 6),
            (24, 6),
            (18, 920),
            (12, 1),
            (5, 17),
            (100, 12),
            (102, -30),
        ]),
        [
            b"stats \x1a\0\x03\0\0\x37\0\0\0\x02\x8d\x01\0\0\0\0\0\0\x01\0\x15",
            &counted("Player: Vera the newt")[..],
        ]
        .concat(),
        [b"addspell ", &spell.concat()[..]].concat(),
        [b"addquest ", &quest.concat()[..]].concat(),
        [b"addknowledge ", &knowledge.concat()[..]].concat(),
        b"drawextinfo 0 15 2 The wheel creaks.".to_vec(),
    ]);
    packets
}
