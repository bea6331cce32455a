//! The jobs of fighting and resting, and whether the keys for them spare the peaceful.
//!
//! An older client needs a key for each change of direction. So the keys before are counted from the
//! commands that this client sends: they are those of a player who aims as well, and holds every key.

use std::time::Duration;

use itertools::Itertools;

use crate::Keys;
use crate::support::{Home, Player, Server};

const KEY_REPEAT: Duration = Duration::from_millis(33);
const BETWEEN_TAPS: Duration = Duration::from_millis(140);
const MAX_HOLDS_A_ROOM: usize = 60;

/// A square in each part of Beginners 1 where monsters can be reached without a puzzle.
#[rustfmt::skip]
const ROOMS: [(u8, u8); 12] = [
    (20, 28), (20, 25), (20, 23), (20, 19), (20, 16), (20, 14), (20, 10), (20, 8), (9, 8), (6, 9), (6, 24), (4, 24),
];

const INHABITED: [&str; 5] = [
    "/world/world_105_115",
    "/scorn/taverns/inn",
    "/scorn/taverns/goths",
    "/scorn/taverns/barking_mule",
    "/scorn/taverns/inn2",
];

const BOW: [&str; 3] = ["create bow", "create 900 arrow weight 1", "apply bow"];

/// A warrior who is strong enough not to die of the measuring.
fn veteran(server: &Server, home: &Home, gear: &[&str]) -> Player {
    let mut vera = Player::new_in_scorn(server, home, (120, 40));
    vera.arranges(&[&["create ring name ward resist_physical 100", "apply ward"], gear].concat());
    vera
}

/// Holds the key until it does nothing more, and gives the commands that it has sent.
fn holds(vera: &mut Player, key: &str) -> Vec<String> {
    let start = vera.commands_sent().len();
    let mut sent = start;
    loop {
        for _ in 0..30 {
            vera.types(key).watches_for(KEY_REPEAT);
        }
        if std::mem::replace(&mut sent, vera.commands_sent().len()) == sent {
            return vera.commands_sent().split_off(start);
        }
    }
}

/// Returns whether nothing is left to explore.
fn explores(vera: &mut Player, limit: usize) -> bool {
    vera.types("'clearinfo\ro").watches_for(4 * BETWEEN_TAPS);
    for _ in 0..limit {
        if !vera.screen().contains("Travelling") {
            break;
        }
        vera.watches_for(BETWEEN_TAPS);
    }
    vera.screen().contains("Nothing more to explore")
}

/// The way into each room is not counted.
pub fn clear_beginners(has_bow: bool) -> Keys {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = veteran(&server, &home, if has_bow { &BOW } else { &[] });
    let mut keys = Keys::default();
    for (x, y) in ROOMS {
        let exit =
            format!("create exit name way{x}at{y} slaying /scorn/misc/beginners hp {x} sp {y}");
        vera.arranges(&[&exit]).commands(&format!("apply way{x}at{y}"));
        let is_cleared = (0..MAX_HOLDS_A_ROOM).any(|_| {
            let mut sent = holds(&mut vera, if has_bow { " " } else { "\t" });
            sent.retain(|command| command != "mapinfo");
            keys.before += sent.iter().dedup().count();
            keys.after += usize::from(!sent.is_empty());
            let steps = vera.steps_taken();
            let is_explored = explores(&mut vera, usize::MAX);
            // A player can see that a room has no more to explore.
            keys.exploring += usize::from(vera.steps_taken() > steps);
            is_explored && sent.is_empty()
        });
        assert!(is_cleared, "{}", vera.screen());
    }
    keys
}

/// Before, health and mana needed no key and grace a key for each prayer, or one that was held and watched.
pub fn rest() -> Keys {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_of_class("priest", &server, &home, (120, 40));
    vera.arranges(&["patch me hp 12", "patch me sp 0", "patch me grace 0"]).types("^");
    while !vera.watches_for(BETWEEN_TAPS).screen().contains("fully rested") {
        vera.waits_for("the rest to go on", |it| {
            ["Resting", "fully rested"].iter().any(|text| it.screen().contains(text))
        });
    }
    let before = vera.commands_sent().iter().filter(|it| *it == "use_skill praying").count();
    Keys { before, after: 1, exploring: 0 }
}

/// Taps `fight` and `shoot` in turn, 1,000 times, and walks on after every ten.
/// Gives the number of shots, and what the server has said of attacks.
pub fn press_among_the_peaceful() -> (usize, Vec<String>) {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = veteran(&server, &home, &BOW);
    for map in INHABITED {
        vera.arranges(&[&format!("goto {map}")]);
        for _ in 0..1000 / INHABITED.len() / 10 {
            for key in ["\t", " "].repeat(5) {
                vera.types(key).watches_for(BETWEEN_TAPS);
            }
            explores(&mut vera, 6);
        }
    }
    let shots = vera.commands_sent().iter().filter(|it| it.ends_with(" f")).count();
    let messages = vera.received("drawextinfo ");
    let attacks = messages.iter().filter_map(|packet| {
        let (_, _, kind, _, text) = str::from_utf8(packet).ok()?.splitn(5, ' ').collect_tuple()?;
        (kind == "14" || text.starts_with("You start to attack")).then(|| text.to_owned())
    });
    (shots, attacks.unique().collect())
}
