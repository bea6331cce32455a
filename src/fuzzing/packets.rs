//! A server's packets, between keys, pauses and resizes, all the way to the terminal's bytes.

use super::game::{
    ABLE_TERMINAL, CHOOSING, CLASSIC, Game, LOGGED_OUT, LOW_BANDWIDTH, PLAYING, REPLAYING,
    STACK_PACKING,
};
use super::steps::{self, Step, kind};
use super::{classic_mill, mill};

pub fn run(input: &[u8]) {
    let (options, steps) = steps::split(input);
    let mut game = Game::with_head_start(options);
    let mut may_stretch = true;
    for step in steps {
        match step {
            (kind::LONG_PACKET, data) if std::mem::take(&mut may_stretch) => {
                game.receive(&steps::stretch(data))
            }
            step => game.take(step),
        }
    }
    game.finish();
}

/// Keys that open each list and dialog.
const KEYS_IN_PLAY: [&str; 22] = [
    "i",
    "ib",
    "g",
    "c",
    "Pe",
    "@",
    "z",
    "za",
    "Z",
    "Q\r",
    "W\r",
    "m",
    ":trav",
    "?",
    "x\tl",
    "v",
    "/",
    "M",
    "V",
    "'ex\t",
    "o3lr\x1b[A",
    "\x1b[<0;9;9M\x1b[200~a\u{202e}\x1b[201~",
];

pub fn packets<'a>(packets: &[&'a [u8]]) -> impl Iterator<Item = Step<'a>> {
    packets.iter().map(|packet| (kind::PACKET, *packet))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let keys = |keys: &'static str| (kind::KEYS, keys.as_bytes());
    let creation = [(kind::PACKET, &b"accountplayers \0"[..]), keys("Al\t\x1b[C\t\x1b[C\t\t\r")];
    let mut seeds = vec![
        steps::join(0, packets(mill::LOADING).chain([keys("\x1bOQ"), keys("q")]).chain(creation)),
        steps::join(LOGGED_OUT, [keys("ada\tpw\r"), (kind::PACKET, mill::CHARACTERS), keys("G\r")]),
        steps::join(
            CHOOSING | LOW_BANDWIDTH,
            packets(mill::SCENE).chain([(kind::RESIZE, &b"x("[..])]),
        ),
        steps::join(PLAYING, packets(mill::HAPPENINGS).chain([(kind::CUT, &b"gone"[..])])),
    ];
    let happenings = mill::HAPPENINGS.iter().chain(mill::SCENE).cycle();
    for (index, (&opening, &happening)) in KEYS_IN_PLAY.iter().zip(happenings).enumerate() {
        let options = PLAYING | [0, ABLE_TERMINAL][index % 2];
        let shown = mill::SCENE[6 + index % 7];
        let steps =
            [(kind::PACKET, shown), keys(opening), (kind::PACKET, happening), keys("\x1b[B")];
        seeds.push(steps::join(options, steps));
    }
    for long in [&b"\x04drawextinfo 0 15 2 a b\n"[..], b"\x08map2 \x40\xf1\x51\x40\x50\0\x01\xff"] {
        seeds.push(steps::join(PLAYING, [(kind::LONG_PACKET, long), keys("m")]));
    }
    seeds.extend(classic_seeds());
    seeds
}

fn classic_seeds() -> Vec<Vec<u8>> {
    let keys = |keys: &'static str| (kind::KEYS, keys.as_bytes());
    let (sights, questions) = classic_mill::HAPPENINGS.split_at(9);
    let mut seeds = Vec::new();
    for (server, [greeting, _, scene]) in (1..4).map(|it| it * CLASSIC).zip(classic_mill::SERVERS) {
        let answers = packets(questions).flat_map(|question| [keys("y\r"), question]);
        let asked = (kind::RECORDED_REQUEST, &b"setup mapsize 17x13"[..]);
        seeds.extend([
            steps::join(REPLAYING, packets(greeting).chain([asked]).chain(packets(scene))),
            steps::join(server | CHOOSING, answers),
            steps::join(server | PLAYING, packets(sights).chain([keys("llo"), keys("v")])),
            steps::join(server | PLAYING | STACK_PACKING, packets(&sights[..2]).chain([keys("i")])),
        ]);
    }
    seeds
}
