//! A server with one invented room, where any login is Vera's and each command is echoed.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::plenty::{self, counted};
use crate::support::tap::on_the_wire;

/// Gives the address.
pub fn start(port: u16) -> String {
    let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().flatten().for_each(|client| _ = serve(client)));
    address
}

fn serve(mut client: TcpStream) -> io::Result<()> {
    client.write_all(&on_the_wire(&[b"version 1023 1029 Test Server\n".into()]))?;
    loop {
        let mut length = [0; 2];
        client.read_exact(&mut length)?;
        let mut packet = vec![0; u16::from_be_bytes(length).into()];
        client.read_exact(&mut packet)?;
        client.write_all(&on_the_wire(&answer(&packet)))?;
    }
}

pub fn answer(packet: &[u8]) -> Vec<Vec<u8>> {
    let text = String::from_utf8_lossy(packet);
    match text.split_once(' ').unwrap_or_default() {
        ("setup", options) => vec![format!("setup {}", options.replace("0x0", "11x11")).into()],
        ("requestinfo", subject) => {
            vec![[format!("replyinfo {subject}\n").into(), info(subject)].concat()]
        }
        ("accountlogin", _) => vec![b"accountplayers \x01\x05\x01Vera\0".into()],
        ("accountplay", _) => room(),
        ("askface", "3") => vec![plenty::picture(3, 64)],
        ("askface", face) => vec![plenty::picture(face.parse().unwrap(), 32)],
        ("ncom", _) => {
            let done = [b"comc ", &packet[5..7], &[0, 0, 0, 120]].concat();
            match &*String::from_utf8_lossy(&packet[11..]) {
                "conjure" => vec![plenty::face(9, "wisp.111"), done],
                command => vec![plenty::message(&format!("Heard <{command}>")), done],
            }
        }
        _ => Vec::new(),
    }
}

fn info(subject: &str) -> Vec<u8> {
    match subject {
        "skill_info" => b"140:whittling\n".into(),
        "spell_paths" => b"1:Embers\n".into(),
        "exp_table" => [&[0, 3][..], &0i64.to_be_bytes(), &2000i64.to_be_bytes()].concat(),
        "startingmap" => b"\x01\0\x04mill\x02\0\x08The mill".into(),
        "newcharinfo" => {
            ["V points 84\0", "V statrange 3 18\0", "V statname Str Dex Con Wis Cha Int Pow\0"]
                .map(counted)
                .concat()
        }
        "race_list" | "class_list" => b"|miller".into(),
        "race_info miller" | "class_info miller" => b"name \x06miller".into(),
        _ => b"Be kind.\0".into(),
    }
}

/// A scene with something for each key of `replay --json`.
fn room() -> Vec<Vec<u8>> {
    let cell = |x: u16, y: u16, entries: &[u8]| {
        [&((x + 15) << 10 | (y + 15) << 4).to_be_bytes(), entries, &[0xff]].concat()
    };
    let map = [
        b"map2 ".into(),
        cell(5, 5, b"\x50\0\x01\x56\0\x02\xe2\x06\x01\x04Vera"),
        cell(6, 5, b"\x21\x80\x50\0\x01"),
        cell(11, 6, b"\x51\0\x03"),
    ];
    let stats = b"stats \x01\0\x14\x02\0\x20\x0c\0\x01\x12\x03\xe7\x66\0\x0f\x0b\0\0\0\x64\x14\x0cRange: spoon\
        \x15\x0dPlayer: Moth \x38\x04Lamp\x8c\x02\0\0\0\0\0\0\x07\xd0";
    let packets = vec![
        b"player \0\0\0\x07\0\0\x30\0\0\0\0\x02\x04Vera".into(),
        plenty::face(1, "duckboard.111"),
        plenty::face(2, "mothfolk.111"),
        plenty::face(3, "dovecote.x11"),
        b"newmap".into(),
        map.concat(),
        stats.into(),
        b"item2 \0\0\0\0\0\0\0\x15\0\0\x40\0\xff\xff\xff\xff\0\0\0\x01\x05plank\0\0\0\0\0\0\0\0\0"
            .into(),
    ];
    let last = vec![plenty::message("The [b]mill[/b] creaks.")];
    [packets, plenty::items(7, 2), plenty::spells(1, "A low note."), last].concat()
}
