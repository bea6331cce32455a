//! Random play on the real server, directly and through a relay whose link keeps dropping.
//!
//! It fails unless memory stays flat, and the client ends with the view and inventory that a fresh
//! login shows. `cargo bench --bench soak -- MINUTES SEED` changes the 20 minutes and the seed.

#[path = "../tests/support/mod.rs"]
mod support;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use support::sshd::save_vera;
use support::{GLYPHFIRE, Home, PASSWORD, Player, Server, packets, process_figure, replay_json};

const SIZE: (u16, u16) = (120, 40);
const SAMPLES: usize = 10;

/// Between the middle of the run and its end. The remembered map and the scrollback still fill.
const MAX_GROWTH_KB: u64 = 1_024;

const TASKS: [&str; 6] = [
    "'drop torch\r",
    "'create 3 apple\r",
    "'create kobold\r",
    "'drop apple\r",
    "\"hello\r",
    "'who\r",
];

fn pick(keys: &str, random: &mut Rng) -> String {
    random.choice(keys.as_bytes()).map(|&key| char::from(key)).into_iter().collect()
}

fn act(vera: &mut Player, random: &mut Rng) {
    let direction = pick("hjklyubn", random);
    let (keys, pause) = match random.u8(..100) {
        ..40 => (format!("{}{direction}", random.u8(1..9)), 700),
        40..50 => (format!("r{direction}"), 700),
        50..55 => (format!("f{direction}"), 200),
        55..70 => (pick("a,,esd", random), 200),
        70..75 => ("o".into(), 2_000),
        75..90 => (pick("igzZxvM@QWPm/?:", random) + &pick("jk ", random), 150),
        90..98 => (random.choice(TASKS).unwrap().into(), 200),
        _ => {
            vera.resizes(random.u16(70..160), random.u16(20..50));
            (String::new(), 600)
        }
    };
    vera.types(&keys).watches_for(Duration::from_millis(pause));
    assert!(vera.child.try_wait().unwrap().is_none(), "it has ended:\n{}", vera.screen());
    // A save bed leads to the list of characters, where Escape would leave the game.
    let key = if vera.screen().contains("Choose a character") { "\r" } else { "\x1b" };
    vera.types(key).watches_for(Duration::from_millis(100)).reads.clear();
}

fn daemon_of(home: &Home) -> u32 {
    let is_it = |process: &Path| {
        let is_daemon = std::fs::read_to_string(process.join("cmdline"))
            .is_ok_and(|line| line.contains("relay-daemon"));
        is_daemon
            && process.join("cwd").read_link().is_ok_and(|folder| folder.starts_with(home.path("")))
    };
    let found = Path::new("/proc").read_dir().unwrap().flatten().find(|entry| is_it(&entry.path()));
    found.unwrap().file_name().to_str().unwrap().parse().unwrap()
}

fn cut_link(home: &Home) {
    let transport =
        std::fs::read_to_string(home.path("transport")).unwrap().trim().parse().unwrap();
    kill_process(Pid::from_raw(transport).unwrap(), Signal::KILL).unwrap();
}

/// What each face depicts, but for those that come and go by themselves between two logins.
/// The frames of an animation differ in the end of their names, which is left out.
fn lasting_faces(recording: &Path) -> HashMap<u16, String> {
    let announced = packets(recording, "s2c");
    let faces: Vec<_> =
        announced.iter().filter_map(|packet| packet.strip_prefix(b"face2 ")).collect();
    let names = faces.iter().map(|face| str::from_utf8(&face[7..]).unwrap());
    let explained = Command::new(GLYPHFIRE)
        .args(["glyphs", "explain", "--json"])
        .args(names.clone())
        .output()
        .unwrap();
    let meanings = serde_json::Deserializer::from_slice(&explained.stdout).into_iter::<Value>();
    let lasts = |meaning: Value| meaning["class"] != "creature" && meaning["class"] != "effect";
    let entry = |(face, name): (&&[u8], &str)| {
        (u16::from_be_bytes([face[0], face[1]]), name[..name.len() - 1].to_owned())
    };
    faces
        .iter()
        .zip(names)
        .map(entry)
        .zip(meanings)
        .filter_map(|(entry, meaning)| lasts(meaning.unwrap()).then_some(entry))
        .collect()
}

fn log_in(server: &Server, home: &Home, flags: &[&str]) -> Player {
    let login =
        home.glyphfire(&[&server.address, "--account", "ada", "--character", "Vera"]).args(flags);
    let mut vera = Player::recorded(login.env("GLYPHFIRE_PASSWORD", PASSWORD), SIZE, home);
    vera.sees("? help");
    vera
}

/// What is on each tile of the view, and the inventory. Tags change with each login.
fn leave(mut vera: Player) -> (Vec<Vec<String>>, Vec<String>) {
    vera.resizes(SIZE.0, SIZE.1).watches_for(Duration::from_secs(3)).settles();
    assert!(vera.types("\x03").ends().success());
    let (state, names) = (replay_json(&vera.recording, &[]), lasting_faces(&vera.recording));
    let tiles =
        serde_json::from_value::<Vec<Vec<Vec<u16>>>>(state["view"].clone()).unwrap().concat();
    let tiles = tiles
        .iter()
        .map(|faces| faces.iter().filter_map(|face| names.get(face).cloned()).collect());
    let describe = |item: &Value| format!("{} {} {}", item["name"], item["count"], item["flags"]);
    let mut inventory: Vec<_> =
        state["inventory"].as_array().unwrap().iter().map(describe).collect();
    inventory.sort();
    (tiles.collect(), inventory)
}

/// Gives a report, and whether all was well.
fn soak(is_relayed: bool, time: Duration, seed: u64) -> (String, bool) {
    let (server, home, mut random) = (Server::start(), Home::new(), Rng::with_seed(seed));
    // The server renames a new character's scroll without saying so, so this one has played before.
    save_vera(&server);
    let relay = ["--via-command", &format!("echo $$ > transport; exec '{GLYPHFIRE}' relay")];
    let mut vera = log_in(&server, &home, if is_relayed { &relay } else { &[] });
    vera.commands("dm secret").commands("addexp Vera 100000");
    let (mut client, mut relay, mut actions) = (Vec::new(), Vec::new(), 0);
    for _ in 0..SAMPLES {
        if is_relayed {
            cut_link(&home);
        }
        let end = Instant::now() + time / SAMPLES as u32;
        while Instant::now() < end {
            act(&mut vera, &mut random);
            actions += 1;
        }
        client.push(vera.process_figure("VmRSS"));
        relay.extend(is_relayed.then(|| process_figure(daemon_of(&home), "VmRSS")));
    }
    let (steps, maps) = (vera.steps_taken(), vera.received("newmap").len());
    vera.commands("nodm");
    let (tiles, inventory) = leave(vera);

    let (fresh_tiles, fresh_inventory) = leave(log_in(&server, &home, &[]));
    let in_sight = tiles.iter().filter(|faces| !faces.is_empty()).count();
    let differences: Vec<_> =
        tiles.iter().zip(&fresh_tiles).enumerate().filter(|(_, (old, new))| old != new).collect();

    let is_flat = |sizes: &[u64]| {
        sizes.last().is_none_or(|&last| last <= sizes[SAMPLES / 2 - 1] + MAX_GROWTH_KB)
    };
    let report = format!(
        "{actions} actions, {steps} scrolls, {maps} new views\n  client, kB: {client:?}\n  relay, kB: {relay:?}\n  \
         {in_sight} tiles in sight; these differ: {differences:?}\n  {} items; these differ: {:?}",
        inventory.len(),
        HashSet::<&String>::from_iter(&inventory)
            .symmetric_difference(&fresh_inventory.iter().collect()),
    );
    (
        report,
        is_flat(&client)
            && is_flat(&relay)
            && in_sight > 0
            && tiles == fresh_tiles
            && inventory == fresh_inventory,
    )
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse().ok());
    let (time, seed) =
        (Duration::from_secs(60 * numbers.next().unwrap_or(20)), numbers.next().unwrap_or(1));
    let runs =
        [false, true].map(|is_relayed| std::thread::spawn(move || soak(is_relayed, time, seed)));
    let [(direct, is_direct_well), (relayed, is_relayed_well)] =
        runs.map(|run| run.join().unwrap());
    println!("Direct: {direct}\nRelayed: {relayed}");
    assert!(is_direct_well && is_relayed_well);
}
