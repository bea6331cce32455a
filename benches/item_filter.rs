//! How long a key takes to narrow a list of 2,000 items, from the pty to the new frame.
//!
//! No character can carry that many, so the packets come from here and not from a real server.

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::Write;
use std::net::TcpListener;

use support::{Home, Player};

fn item(tag: u32) -> Vec<u8> {
    let metal = ["tin", "lead", "brass", "pewter", "copper"][tag as usize % 5];
    let name = format!("{metal} spoon of the {tag}th course");
    let numbers = [tag, 0, 50, 1].map(u32::to_be_bytes).concat();
    [&numbers, &[name.len() as u8][..], name.as_bytes(), &[0; 7], &(tag as u16).to_be_bytes()]
        .concat()
}

fn main() {
    let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut player =
        Player::spawn(home.glyphfire(&[&listener.local_addr().unwrap().to_string()]), (80, 24));
    let (mut client, _) = listener.accept().unwrap();
    let items = (10..2010).map(|tag| [&b"item2 \0\0\0\x07"[..], &item(tag)].concat());
    for packet in [b"player \0\0\0\x07\0\0\0\0\0\0\0\x01\x04Vera".to_vec()].into_iter().chain(items)
    {
        client.write_all(&[&(packet.len() as u16).to_be_bytes()[..], &packet].concat()).unwrap();
    }
    player.sees("Vera").types("i").sees("/2000").types("/").sees("Find:");

    let keys = ["spoon of 19".to_owned(), "\x7f".repeat(11)].concat().repeat(20);
    let (median, slowest) =
        support::median_and_99th(keys.chars().map(|key| player.time_to_answer(&key.to_string())));
    println!("| Median | 99th percentile |\n|---|---|\n| {median:.1} ms | {slowest:.1} ms |");
}
