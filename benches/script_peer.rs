//! The same small scripts under the GTK client and under glyphfire, and what each of them hears.
//!
//! One character plays on one server, first in one client and then in the other. Each client runs
//! a shell script that passes on the lines of `parts/probes.txt` and notes the answers.

#[path = "parts/gtk.rs"]
mod gtk;
#[path = "../tests/support/mod.rs"]
mod support;
#[allow(dead_code)]
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use gtk::Desktop;
use support::sshd::save_vera;
use support::tap::Tap;
use support::{Home, PASSWORD, Player, Server, TIMEOUT};

const PROBES: &str = include_str!("parts/probes.txt");

const BRIDGE: &str = r#"exec 3<&0
echo "$CF_PLAYER_NAME on $CF_SERVER_NAME" >"$1/heard"
cat <&3 >>"$1/heard" &
exec cat "$1/lines"
"#;

/// Several of the server's ticks. Nothing else tells that a line has had no answer.
const SILENCE: Duration = Duration::from_millis(500);

/// Types at a client, and lets a moment pass.
type Keyboard<'a> = &'a mut dyn FnMut(&str);

struct Bridge<'a> {
    keyboard: Keyboard<'a>,
    lines: File,
    heard: PathBuf,
    taken: usize,
    /// Names for what differs with each login, such as the tags of items.
    tags: Vec<(String, String)>,
}

impl<'a> Bridge<'a> {
    fn start(folder: &Home, keyboard: Keyboard<'a>) -> Self {
        fs::write(folder.path("bridge"), BRIDGE).unwrap();
        assert!(Command::new("mkfifo").arg(folder.path("lines")).status().unwrap().success());
        let lines = File::options().read(true).write(true).open(folder.path("lines")).unwrap();
        keyboard(&format!("'script sh {0}bridge {0}\r", folder.path("").display()));
        Self { keyboard, lines, heard: folder.path("heard"), taken: 0, tags: Vec::new() }
    }

    fn unread(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.heard).unwrap_or_default()[self.taken..]).into()
    }

    /// Waits for a line that begins so. Says how long that took.
    fn wait_for(&mut self, start: &str) -> Duration {
        let began = Instant::now();
        while !self.unread().lines().any(|line| line.starts_with(start)) {
            assert!(began.elapsed() < TIMEOUT, "no `{start}` in:\n{}", self.unread());
            (self.keyboard)("");
        }
        began.elapsed()
    }

    fn rest(&mut self) {
        let began = Instant::now();
        while began.elapsed() < SILENCE {
            (self.keyboard)("");
        }
    }

    fn take(&mut self) -> Vec<String> {
        let heard = fs::read(&self.heard).unwrap();
        let text = String::from_utf8_lossy(&heard[self.taken..]).into_owned();
        self.taken = heard.len();
        for words in text.lines().map(|line| line.split(' ').collect::<Vec<_>>()) {
            match words[..] {
                ["request", "player", tag, ..] => self.tags.push(("$player".into(), tag.into())),
                ["request", "spells", tag, .., name] | ["request", "items", _, tag, .., name] => {
                    self.tags.insert(0, (format!("${name}"), tag.into()))
                }
                _ => {}
            }
        }
        text.lines().map(|line| self.translate(line, |(name, tag)| (tag, name))).collect()
    }

    fn translate(&self, line: &str, pair: fn(&(String, String)) -> (&String, &String)) -> String {
        let word = |word| {
            let found = self.tags.iter().map(pair).find(|(from, _)| *from == word);
            found.map_or(word, |(_, to)| to.as_str())
        };
        line.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }

    fn run(&mut self, probe: &str) -> Vec<String> {
        for line in probe.lines().skip(1) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("!rest", _) => self.rest(),
                ("!until", start) => _ = self.wait_for(start),
                ("!keys", keys) => (self.keyboard)(&keys.replace('⏎', "\r")),
                _ => {
                    let line = self.translate(line, |(name, tag)| (name, tag));
                    writeln!(self.lines, "{line}").unwrap()
                }
            }
        }
        self.rest();
        self.take()
    }

    fn time(&mut self, command: &str) -> Duration {
        self.take();
        writeln!(self.lines, "{}sync 0", format!("issue 1 1 {command}\n").repeat(20)).unwrap();
        self.wait_for("sync 0")
    }
}

fn probes() -> impl Iterator<Item = &'static str> {
    PROBES.split("\n\n").skip(1)
}

struct Findings {
    heard: Vec<Vec<String>>,
    /// The times of 20 commands that cost game time, and of 20 that are free.
    times: [Duration; 2],
}

fn examine(server: &str, keyboard: Keyboard) -> Findings {
    let folder = Home::new();
    let mut bridge = Bridge::start(&folder, keyboard);
    bridge.tags.push(("$server".into(), server.into()));
    bridge.wait_for("Vera");
    let heard = probes().map(|probe| bridge.run(probe)).collect();
    Findings { heard, times: ["search", "mapinfo"].map(|command| bridge.time(command)) }
}

fn under_gtk(server: &Server) -> Findings {
    let (desktop, tap) = (Desktop::start(), Tap::before(&server.address));
    let _client = desktop.launch(&tap.address);
    desktop.play_vera(&tap);
    examine(&tap.address, &mut |keys| {
        for key in keys.chars() {
            match key {
                '\r' => desktop.does("key Return"),
                _ => desktop.does(&format!("key U{:04X}", u32::from(key))),
            }
        }
        std::thread::sleep(Duration::from_millis(10));
    })
}

fn under_glyphfire(server: &Server) -> Findings {
    let home = Home::new();
    let command = home.glyphfire(&[&server.address, "--account", "ada", "--character", "Vera"]);
    let mut vera = Player::spawn(command.env("GLYPHFIRE_PASSWORD", PASSWORD), (120, 40));
    vera.sees("? help").sees("@");
    examine(&server.address, &mut |keys| {
        _ = vera.types(keys).watches_for(Duration::from_millis(10))
    })
}

/// The kinds of line, with each number or run of numbers taken as any other.
fn shapes(lines: &[String]) -> std::collections::BTreeSet<String> {
    let shape = |line: &String| {
        let is_number = |word: &str| word.parse::<i64>().is_ok() || hex::decode(word).is_ok();
        let mut words: Vec<_> =
            line.split(' ').map(|word| if is_number(word) { "N" } else { word }).collect();
        words.dedup();
        words.join(" ")
    };
    lines.iter().map(shape).collect()
}

fn main() {
    gtk::leave_the_network();
    let server = Server::start();
    save_vera(&server);
    let (gtk, ours) = (under_gtk(&server), under_glyphfire(&server));
    for (probe, (gtk, ours)) in probes().zip(gtk.heard.iter().zip(&ours.heard)) {
        let verdict = match (gtk == ours, shapes(gtk) == shapes(ours)) {
            (true, _) => "the same",
            (_, true) => "the same shapes",
            _ => "DIFFERENT",
        };
        println!("{}: {verdict} ({} lines)", probe.lines().next().unwrap(), gtk.len());
        for (client, lines) in [("GTK", gtk), ("glyphfire", ours)].iter().filter(|_| gtk != ours) {
            lines.iter().take(40).for_each(|line| println!("    {client:9} {line:.150}"));
        }
    }
    for (index, kind) in ["that cost game time", "that are free"].iter().enumerate() {
        let (gtk, ours) = (gtk.times[index], ours.times[index]);
        println!("20 commands {kind}: GTK {gtk:.1?}, glyphfire {ours:.1?}");
    }
}
