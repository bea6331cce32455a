//! A recording, played at its pace, and described as `replay --json` does.
//!
//! The first byte says whether the rest is plain, is to be gzipped, or claims to be gzipped already.

use std::io::{Cursor, Write};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::checks::assert_harmless_lines;
use super::{classic_mill, mill};
use crate::client::{Client, PictureCache};
use crate::faces::Atlas;
use crate::storage::recording::{Player, Recording, Sender};
use crate::world::json;

const PLAIN: u8 = 0;
const TO_BE_GZIPPED: u8 = 1;
const GZIPPED: u8 = 2;

thread_local!(static ATLAS: Atlas = Atlas::builtin());

pub fn run(input: &[u8]) {
    let Some((form, file)) = input.split_first() else { return };
    let bytes = if form % 3 == TO_BE_GZIPPED { gzip(file) } else { file.into() };
    let recording = Recording::of(String::new(), Cursor::new(bytes), form % 3 != PLAIN);
    let mut now = Instant::now();
    let Ok(mut player) = Player::new(recording, now) else { return };
    let mut client = Client::spectator(ATLAS.with(Atlas::clone), PictureCache::default());
    while let Some(due) = player.poll_timeout() {
        assert!((now..=now + Duration::from_secs(2)).contains(&due));
        now = due;
        let Ok(entry) = player.poll_entry(now) else { break };
        let entry = entry.expect("an entry is there when it is due");
        match entry.sender {
            Sender::Server => drop(client.handle_packet(&entry.packet, now)),
            Sender::Client => client.handle_recorded_request(&entry.packet),
        }
    }
    assert_harmless_lines(&json::describe(&client.world).to_string());
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let recorded = |packets: &[&[u8]]| {
        let mut text =
            "\u{feff}{\"t\":0,\"dir\":\"c2s\",\"hex\":\"61\",\"version\":1}\r\n".to_owned();
        for (index, packet) in packets.iter().enumerate() {
            let packet = hex::encode(packet);
            text += &format!("{{\"t\":{index}.5e1,\"dir\":\"s2c\",\"hex\":\"{packet}\"}}\n");
        }
        text.into_bytes()
    };
    let game = [&mill::LOADING[..2], mill::SCENE, mill::HAPPENINGS].concat();
    vec![
        [vec![PLAIN], recorded(&game)].concat(),
        [vec![PLAIN], recorded(&classic_mill::SERVERS[2].concat())].concat(),
        [vec![TO_BE_GZIPPED], recorded(&mill::LOADING[..2])].concat(),
        [vec![GZIPPED], gzip(&recorded(&mill::LOADING[..2]))].concat(),
    ]
}
