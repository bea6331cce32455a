//! A small classic server with invented text. Like the real ones, it hangs up on an unknown command.
//!
//! Its world is a walled yard. It shares no code with the client.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::support::PASSWORD;

pub const FLOOR: u16 = 1;
pub const HERO: u16 = 4;
const FACES: [&str; 5] = ["flagstone.111", "wall_5.111", "wall_A.111", "elf.151", "yard_crate.111"];
const YARD: (i32, i32) = (22, 6);
const TAG: [u8; 4] = [0, 0, 0, 9];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Era {
    /// Stack packing, and no acknowledgements.
    Of1996,
    Of1999,
    /// `setup`, but no `map1a`.
    Of2001,
    Of2006,
}

pub struct Mock {
    pub address: String,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    pub fn start(era: Era) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let mock = Self { address, heard: Arc::default() };
        let heard = mock.heard.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let heard = heard.clone();
                std::thread::spawn(move || Session::new(era, stream).serve(&heard));
            }
        });
        mock
    }

    /// All packets so far, with `ncom` and `command` reduced to their text.
    pub fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Outside,
    Name,
    Password,
    PasswordAgain,
    Roll,
    Class,
    Play,
    PlayAgain,
}

struct Session {
    era: Era,
    stream: TcpStream,
    stage: Stage,
    name: String,
    strength: u8,
    place: (i32, i32),
    view: (i32, i32),
    map_command: &'static str,
    /// What the client has, by place in the yard, bottom first.
    shown: BTreeMap<(i32, i32), Vec<u16>>,
}

impl Session {
    fn new(era: Era, stream: TcpStream) -> Self {
        stream.set_nodelay(true).unwrap();
        Self {
            era,
            stream,
            stage: Stage::Outside,
            name: String::new(),
            strength: 11,
            place: (3, 3),
            view: (11, 11),
            map_command: "map",
            shown: BTreeMap::new(),
        }
    }

    fn send(&mut self, parts: &[&[u8]]) {
        let packet = parts.concat();
        let framed = [&(packet.len() as u16).to_be_bytes()[..], &packet].concat();
        let _next_read_fails_too = self.stream.write_all(&framed);
    }

    fn say(&mut self, text: &str) {
        self.send(&[text.as_bytes()]);
    }

    fn knows(&self, command: &str) -> bool {
        let has_joined = self.stage != Stage::Outside;
        match command {
            "version" | "addme" => true,
            "reply" | "command" | "apply" | "examine" | "move" => has_joined,
            "setfacemode" => self.era >= Era::Of1999,
            "ncom" | "askface" | "lookat" | "lock" | "mark" => {
                has_joined && self.era >= Era::Of1999
            }
            "setup" => self.era >= Era::Of2001,
            "requestinfo" => self.era >= Era::Of2006,
            _ => false,
        }
    }

    fn serve(&mut self, heard: &Mutex<Vec<String>>) -> io::Result<()> {
        let version = ["1020 1020", "1021 1022", "1023 1026", "1023 1027"][self.era as usize];
        self.say(&format!("version {version} Yard Server\n"));
        loop {
            let mut length = [0; 2];
            self.stream.read_exact(&mut length)?;
            let mut packet = vec![0; u16::from_be_bytes(length).into()];
            self.stream.read_exact(&mut packet)?;
            let text = String::from_utf8_lossy(&packet).into_owned();
            let (command, rest) = text.split_once(' ').unwrap_or((&text, ""));
            let typed = match command {
                "ncom" => Some(String::from_utf8_lossy(&packet[11..]).into_owned()),
                "command" => rest.split_once(' ').map(|(_count, typed)| typed.into()),
                _ => None,
            };
            heard.lock().unwrap().push(typed.clone().unwrap_or(text.clone()));
            match (command, typed) {
                _ if !self.knows(command) => return Ok(()),
                ("setup", _) => self.set_up(rest),
                ("requestinfo", _) => self.say("repl"),
                ("addme", _) => self.join(),
                ("reply", _) => self.hear(rest),
                ("askface", _) => self.send_picture(rest.parse().unwrap()),
                ("examine" | "lookat", _) => self.say("drawinfo 0 It has seen better days."),
                (_, Some(typed)) if typed == "crash" => return Ok(()),
                (_, Some(typed)) if self.stage == Stage::Play => {
                    if command == "ncom" {
                        self.send(&[b"comc ", &packet[5..7], &120_000u32.to_be_bytes()]);
                    }
                    self.play(&typed);
                }
                _ => {}
            }
        }
    }

    fn set_up(&mut self, options: &str) {
        let mut answer = String::from("setup");
        for [option, value] in options.split(' ').collect::<Vec<_>>().as_chunks().0 {
            let size = value.split_once('x').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
            let mut value = *value;
            match (*option, size) {
                ("mapsize", Some(size @ (9..=17, 9..=13))) => self.view = size,
                ("mapsize", _) => value = " 17x13",
                ("map1cmd", _) => self.map_command = "map1",
                ("map1acmd", _) if self.era == Era::Of2006 => self.map_command = "map1a",
                ("facecache", _) if self.era == Era::Of2006 => {}
                _ => value = "FALSE",
            }
            answer += &format!(" {option} {value}");
        }
        self.say(&answer);
    }

    fn ask(&mut self, stage: Stage, query: &str) {
        self.stage = stage;
        self.say(&format!("query {query}"));
    }

    fn ask_name(&mut self) {
        self.ask(Stage::Name, "0 Your name, stranger?\n:");
    }

    fn join(&mut self) {
        self.send(&[b"drawinfo 0 The yard [b] of the caf\xe9."]);
        self.ask_name();
        self.say("addme_success");
        for (id, name) in (1u16..).zip(FACES) {
            let (command, checksum): (&[u8], &[u8]) =
                if self.era >= Era::Of2001 { (b"face1 ", &[0; 4]) } else { (b"face ", &[]) };
            self.send(&[command, &id.to_be_bytes(), checksum, name.as_bytes()]);
        }
        self.send_map();
    }

    fn send_picture(&mut self, face: u32) {
        self.send(&[b"bitmap ", &face.to_be_bytes(), &[10, 12], &[0x55; 72]]);
    }

    /// Only Vera has typed before.
    fn hear(&mut self, answer: &str) {
        match (self.stage, answer) {
            (Stage::Name, _) => {
                self.name = answer.into();
                self.ask(Stage::Password, "4 And the word?\n:");
            }
            (Stage::Password, _) if self.name != "Vera" => {
                self.ask(Stage::PasswordAgain, "4 Say it once more.\n:")
            }
            (Stage::Password, PASSWORD) | (Stage::Class, "d") => self.begin_play(),
            (Stage::Password, _) => {
                self.say(&format!("drawinfo 3 No, {answer} is not the word."));
                self.ask_name();
            }
            (Stage::PasswordAgain, _) => {
                self.send_player();
                self.ask(Stage::Roll, "2 Throw the dice anew (y/n)?");
            }
            (Stage::Roll, "n") => {
                self.ask(Stage::Class, "2 Any key for another trade, d for this.")
            }
            (Stage::Roll, _) => {
                self.strength += 1;
                self.send(&[b"stats \x05\0", &[self.strength]]);
                self.ask(Stage::Roll, "2 ");
            }
            (Stage::Class, _) => {
                self.say("stats \x15\x0ePlayer: cooper");
                self.ask(Stage::Class, "2 ");
            }
            (Stage::PlayAgain, _) => self.ask_name(),
            _ => {}
        }
    }

    fn send_player(&mut self) {
        let name = self.name.clone();
        let (weight_and_face, length) = ([0, 0, 0, 0, 0, 0, 0, HERO as u8], [name.len() as u8]);
        self.send(&[b"player ", &TAG, &weight_and_face, &length, name.as_bytes()]);
    }

    fn begin_play(&mut self) {
        self.stage = Stage::Play;
        self.send_player();
        self.send(&[b"stats \x01\0\x11\x02\0\x11\x0b\0\0\x01\x41\x12\x03\0\x11\0\x01\x38\x80"]);
        let record = |tag: u8| [0, 0, 0, tag, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 5];
        self.send(&[b"item1 ", &TAG, &record(20), b"\x08peg\0pegs\0\0\0\0\0\0\x03"]);
        self.send(&[b"item \0\0\0\0", &record(21), b"\x0atwo crates"]);
        self.send_map();
    }

    fn play(&mut self, typed: &str) {
        let (east, south) = match typed {
            "sleep" => return self.ask(Stage::PlayAgain, "2 Another round (a/q)?"),
            "where" => return self.say(&format!("drawinfo 0 You are at {:?}.", self.place)),
            _ if !typed.starts_with(['n', 's', 'e', 'w']) => return,
            _ => [("east", "west"), ("south", "north")]
                .map(|(forth, back)| {
                    i32::from(typed.contains(forth)) - i32::from(typed.contains(back))
                })
                .into(),
        };
        let next = (self.place.0 + east, self.place.1 + south);
        if self.stack(next) == [FLOOR] {
            self.place = next;
            self.say(&format!("map_scroll {east} {south}"));
            self.send_map();
        }
    }

    fn stack(&self, (x, y): (i32, i32)) -> Vec<u16> {
        match (x, y) {
            _ if !(0..=YARD.0).contains(&x) || !(0..=YARD.1).contains(&y) => vec![],
            _ if y == 0 || y == YARD.1 => vec![FLOOR, 3],
            _ if x == 0 || x == YARD.0 => vec![FLOOR, 2],
            _ if (x, y) == self.place => vec![FLOOR, HERO],
            _ => vec![FLOOR],
        }
    }

    fn send_map(&mut self) {
        let (before, (width, height)) = (std::mem::take(&mut self.shown), self.view);
        let mut changed = Vec::new();
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let place = (self.place.0 - width / 2 + x, self.place.1 - height / 2 + y);
            let stack = self.stack(place);
            if before.get(&place).map_or(&[][..], Vec::as_slice) != stack {
                changed.push((x as u16, y as u16, stack.clone()));
            }
            self.shown.insert(place, stack);
        }
        let mut body = Vec::new();
        body.extend((self.era == Era::Of1999).then_some(0xff));
        for (x, y, stack) in changed {
            let (position, top_first) = ((x * 11 + y) as u8, stack.iter().rev());
            match self.era {
                Era::Of1996 => {
                    body.extend([position, stack.len() as u8]);
                    body.extend(top_first.flat_map(|face| face.to_be_bytes()));
                }
                // A layer for each face is wasteful, but within the rules.
                Era::Of1999 => {
                    body.extend(top_first.flat_map(|&face| [0x80, face as u8, 0x80 | position]))
                }
                Era::Of2001 | Era::Of2006 => {
                    let words = [x << 10 | y << 4 | 5, stack[0], *stack.get(1).unwrap_or(&0)];
                    body.extend(words.map(u16::to_be_bytes).concat());
                }
            }
        }
        self.send(&[self.map_command.as_bytes(), b" ", &body]);
    }
}
