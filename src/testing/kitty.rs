//! A terminal's side of kitty's graphics protocol, written from its specification, in front of an emulator.

use std::collections::HashMap;
use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};

const PLACEHOLDER: char = '\u{10eeee}';

/// Enough for the first instance's ids.
const MARKS: &str = "\u{305}\u{30d}\u{30e}\u{310}\u{312}\u{33d}\u{33e}\u{33f}\u{346}";

/// The emulator knows no combining marks, so it gets them added to this: the id's high byte, and the row.
const MARKED: u32 = 0xf_0000;

#[derive(Clone, Debug, PartialEq)]
pub struct Pixels {
    pub width: usize,
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    pub fn decode(file: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let rgba = bytes.chunks(frame.color_type.samples()).map(|pixel| match *pixel {
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => pixel.try_into().unwrap(),
        });
        Self { width: frame.width as usize, rgba: rgba.collect() }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.rgba[y * self.width + x]
    }
}

pub struct Image {
    pub frames: Vec<Pixels>,
    pub cells: (u16, u16),
    pub is_playing: bool,
}

#[derive(Default)]
pub struct Kitty {
    /// What it says when asked for its name; nothing if this is empty.
    pub name: &'static str,
    pub images: HashMap<u32, Image>,
    pub images_received: usize,
    /// Of all graphics commands.
    pub bytes: usize,
    unread: Vec<u8>,
    marks: Vec<u32>,
    upload: Option<(HashMap<String, String>, String)>,
}

impl Kitty {
    pub fn new() -> Self {
        Self { name: "kitty(0.41.1)", ..Self::default() }
    }

    /// Returns what is left for the emulator, and the answers.
    pub fn filter(&mut self, bytes: &[u8]) -> (String, String) {
        let unread = [&std::mem::take(&mut self.unread)[..], bytes].concat();
        let mut rest = unread.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let (whole, mut text, mut answers) = (rest.len(), String::new(), String::new());
        while let Some(character) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("\x1b[>q") {
                answers
                    .extend((!self.name.is_empty()).then(|| format!("\x1bP>|{}\x1b\\", self.name)));
                rest = after;
            } else if let Some(start) = rest.strip_prefix("\x1b_G") {
                let Some((command, after)) = start.split_once("\x1b\\") else { break };
                self.bytes += rest.len() - after.len();
                answers += self.carry_out(command);
                rest = after;
            } else if let Some((keys, _)) =
                self.upload.as_mut().filter(|_| rest.starts_with("\x1b[2J"))
            {
                // Clearing the screen frees the images that have no placement yet.
                keys.remove("a");
                self.print(character, &mut text);
                rest = &rest[1..];
            } else if "\x1b[>q".starts_with(rest) || "\x1b_G".starts_with(rest) {
                break;
            } else {
                self.print(character, &mut text);
                rest = &rest[character.len_utf8()..];
            }
        }
        self.unread = unread[whole - rest.len()..].into();
        (text, answers)
    }

    fn print(&mut self, character: char, text: &mut String) {
        let Some(number) = MARKS.chars().position(|mark| mark == character) else {
            self.marks.clear();
            return text.push(character);
        };
        self.marks.push(number as u32);
        if let [row, column, high] = self.marks[..] {
            assert_eq!(column, 0);
            text.extend(['\x08', char::from_u32(MARKED | high << 8 | row).unwrap()]);
        }
    }

    fn carry_out(&mut self, command: &str) -> &'static str {
        let (keys, data) = command.split_once(';').unwrap_or((command, ""));
        let keys = keys.split(',').map(|pair| pair.split_once('=').unwrap());
        let keys: HashMap<_, _> =
            keys.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        let has_more = keys.get("m").is_some_and(|it| it == "1");
        assert!(data.len() <= 4096 && (!has_more || data.len().is_multiple_of(4)), "{command}");
        assert!(self.upload.is_none() || !keys.contains_key("i"), "an upload was cut short");
        let (keys, mut base64) = self.upload.take().unwrap_or((keys, String::new()));
        base64 += data;
        if has_more {
            self.upload = Some((keys, base64));
            return "";
        }
        let number = |key: &str| keys[key].parse::<u32>().unwrap();
        let pixels = || Pixels::decode(&BASE64_STANDARD.decode(&base64).unwrap());
        match keys.get("a").map(String::as_str) {
            Some("q") => return "\x1b_Gi=1;OK\x1b\\",
            // A picture that was given up on ends with an empty chunk.
            Some("T" | "f") if data.is_empty() => {}
            None => {}
            Some("T") => {
                let cells = (number("c") as u16, number("r") as u16);
                self.images.insert(
                    number("i"),
                    Image { frames: vec![pixels()], cells, is_playing: false },
                );
                self.images_received += 1;
            }
            Some("f") => self.images.get_mut(&number("i")).unwrap().frames.push(pixels()),
            Some("a") => self.images.get_mut(&number("i")).unwrap().is_playing = number("s") == 3,
            Some("d") if keys["d"] == "R" => {
                self.images.retain(|id, _| !(number("x")..=number("y")).contains(id))
            }
            _ => panic!("unknown command {command}"),
        }
        assert_eq!(keys["q"], "2", "an answer was asked for");
        ""
    }

    /// Each image that the screen shows, by the column and row of its top left cell.
    pub fn shown(&self, terminal: &avt::Terminal) -> HashMap<(usize, usize), &Image> {
        let mut shown = HashMap::new();
        for (y, row) in terminal.screen().visible_rows().enumerate() {
            for (x, pair) in row.cells().windows(2).enumerate() {
                let marks = u32::from(pair[0].char()).wrapping_sub(MARKED);
                if let (..0x1000, Some(avt::Color::Indexed(low))) =
                    (marks, pair[0].pen().foreground())
                    && marks & 0xff == 0
                    && (pair[1].char(), pair[1].pen()) == (PLACEHOLDER, pair[0].pen())
                {
                    let image = self.images.get(&(marks >> 8 << 24 | u32::from(low)));
                    shown.insert((x, y), image.expect("an image is shown before it has arrived"));
                }
            }
        }
        shown
    }
}
