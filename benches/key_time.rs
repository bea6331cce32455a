//! How long a key takes to reach the socket, with the default keys and with a heavy keymap.
//!
//! The real binary is fed a login that was recorded from the real server. The clock runs from just
//! before a key is written to the pty until its command can be read from the socket. A message goes
//! ahead of each key, for the triggers to try. `cat` passes a byte the same way, to show the floor.

#[path = "parts/subject.rs"]
mod subject;
#[path = "../tests/support/mod.rs"]
mod support;

use std::fmt::Write as _;
use std::io::{Read, Write};
use std::time::{Duration, Instant};

use subject::{Subject, on_the_wire};
use support::{Home, Player, Server, median_and_99th, packets};

const SIZE: (u16, u16) = (120, 40);
const PRESSES: usize = 300;
const BINDINGS: usize = 1_000;
const TRIGGERS: usize = 100;

fn heavy_keymap() -> (String, String) {
    let mut keymap =
        "script = 'heavy.lua'\n[play]\nX = { lua = 'one' }\nC = { lua = 'two' }\n".to_owned();
    for number in 0..BINDINGS {
        let digits = format!("{number:03}").replace("", " ");
        writeln!(keymap, "'G{}' = 'say {number}'", digits.trim_end()).unwrap();
    }
    let mut script = "function one() game.send('search') end two = one\n".to_owned();
    for number in 0..TRIGGERS {
        writeln!(script, "game.trigger('(%w+) shouts {number}', print)").unwrap();
    }
    (keymap, script + "game.status('All loaded')")
}

/// The time until something comes out of the socket, and what that is.
fn time(subject: &mut Subject, key: &str) -> (Duration, Vec<u8>) {
    let (mut bytes, start) = (vec![0; 4096], Instant::now());
    subject.player.types(key);
    let length = subject.socket.read(&mut bytes).unwrap();
    (start.elapsed(), bytes[..length].to_vec())
}

fn time_keys(login: &[Vec<u8>], is_heavy: bool, keys: [&str; 2]) -> [Vec<Duration>; 2] {
    let home = Home::new();
    if is_heavy {
        let (keymap, script) = heavy_keymap();
        home.configure("keymap = 'heavy.toml'");
        std::fs::write(home.path(".config/glyphfire/heavy.toml"), keymap).unwrap();
        std::fs::write(home.path(".config/glyphfire/heavy.lua"), script).unwrap();
    }
    let mut client = Subject::start(SIZE, |address| home.glyphfire(&[&address.to_string()]));
    let mut control = Subject::start(SIZE, |address| {
        let pass_on = format!("stty raw -echo; exec cat >/dev/tcp/127.0.0.1/{}", address.port());
        home.command("bash").args(["-c", &pass_on])
    });
    // The client must have asked for each piece of static data before it comes.
    for packets in login.split_inclusive(|packet| {
        packet.starts_with(b"version") || packet.starts_with(b"replyinfo")
    }) {
        client.socket.write_all(&on_the_wire(packets)).unwrap();
        client.player.watches_for(Duration::from_millis(20));
    }
    client
        .player
        .sees(if is_heavy { "All loaded" } else { "@" })
        .watches_for(Duration::from_secs(1));
    // The client's requests for the login, which the recording has answered.
    assert!(client.socket.read(&mut vec![0; 1 << 16]).unwrap() > 0);

    let mut times = [Vec::new(), Vec::new()];
    // Two keys in turn, so that neither counts as held.
    for key in keys.into_iter().cycle().take(PRESSES) {
        let message = b"drawextinfo 0 14 1 You swat at the moth, and it flutters off.".to_vec();
        client.socket.write_all(&on_the_wire(&[message])).unwrap();
        client.player.watches_for(Duration::from_millis(40));
        let (taken, packet) = time(&mut client, key);
        let serial = packet[2..].strip_prefix(b"ncom ");
        let serial = serial.unwrap_or_else(|| panic!("no command: {}", packet.escape_ascii()));
        let answer = [b"comc ", &serial[..2], &[0; 4]].concat();
        client.socket.write_all(&on_the_wire(&[answer])).unwrap();
        client.player.watches_for(Duration::from_millis(40));
        times[0].push(taken);
        times[1].push(time(&mut control, "s").0);
    }
    times
}

fn main() {
    let (server, home) = (Server::start(), Home::new());
    let player = Player::new_in_scorn(&server, &home, SIZE);
    let login = packets(&player.recording, "s2c");
    drop((player, server));

    println!("Median and 99th percentile of {PRESSES} keys, in ms\n");
    println!("| Keymap | Key to socket | `cat` |\n|---|--:|--:|");
    let heavy = format!("{BINDINGS} more bindings and {TRIGGERS} triggers");
    for (name, is_heavy, keys) in [
        ("Default", false, ["s", "d"]),
        (&heavy, true, ["s", "d"]),
        ("The same, through a Lua function", true, ["X", "C"]),
    ] {
        let columns = time_keys(&login, is_heavy, keys).map(|times| {
            let (median, slowest) = median_and_99th(times);
            format!("{median:.2}, {slowest:.2}")
        });
        println!("| {name} | {} |", columns.join(" | "));
    }
}
