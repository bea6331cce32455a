//! Whether ten times the input costs about ten times the processor time, below the limits.
//!
//! The real binary plays on the real server, and is sent invented packets besides. Lists are then opened.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::Duration;

use support::sshd::save_vera;
use support::tap::Tap;
use support::{Home, PASSWORD, Player, Server, cpu_time, plenty};

type Packets = fn(u32) -> Vec<Vec<u8>>;

/// What is sent, the smaller quantity, and the key that opens its list.
const KINDS: [(&str, u32, Packets, &str); 6] = [
    ("Items on the ground", 4_500, |count| plenty::items(0, count), "g"),
    ("Spells", 450, |count| plenty::spells(count, "A low note."), "z"),
    ("Messages", 20_000, plenty::messages, "m"),
    ("Unknown faces", 5_000, |count| plenty::faces(10_000..10_000 + count as u16), "/"),
    ("Pictures", 1_000, |count| vec![plenty::picture(60_000, 64); count as usize], "/"),
    ("Strides over new ground", 100, plenty::journey, "M"),
];

fn cost(server: &Server, mut packets: Vec<Vec<u8>>, key: &str) -> Duration {
    let (home, tap) = (Home::new(), Tap::before(&server.address));
    let login = home.glyphfire(&[&tap.address, "--account", "ada", "--character", "Vera"]);
    let mut vera = Player::spawn(login.env("GLYPHFIRE_PASSWORD", PASSWORD), (120, 40));
    vera.sees("100/2.0k").watches_for(Duration::from_secs(1));
    packets.push(plenty::message("That is all."));

    let before = cpu_time(vera.child.id());
    let sender = std::thread::spawn(move || tap.says(&packets).unwrap());
    vera.sees("That is all.")
        .types(key)
        .waits_for("the list", |vera| !vera.screen().contains("? help"));
    let cost = cpu_time(vera.child.id()) - before;
    sender.join().unwrap();
    assert!(vera.types("\x03").ends().success());
    cost
}

fn main() {
    let server = Server::start();
    save_vera(&server);
    println!("| Input | Quantity | Time | For ten times as much | Ratio |\n|---|--:|--:|--:|--:|");
    for (name, count, packets, key) in KINDS {
        let [small, large] = [count, 10 * count]
            .map(|count| cost(&server, packets(count), key).as_secs_f64() * 1000.0);
        println!("| {name} | {count} | {small:.1} ms | {large:.1} ms | {:.1} |", large / small);
    }
}
