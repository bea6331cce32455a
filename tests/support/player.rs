use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::kitty::Kitty;
use super::{GLYPHFIRE, PASSWORD, Server, TIMEOUT, packets};

/// Longer than the gap at which the client takes a key for a held one.
const BETWEEN_TAPS: Duration = Duration::from_millis(130);

pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// All the plain files in it, in order.
    pub fn files(&self) -> Vec<PathBuf> {
        let (mut folders, mut files) = (vec![self.0.path().to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path)
                } else if path.is_file() {
                    files.push(path)
                }
            }
        }
        files.sort();
        files
    }

    pub fn configure(&self, config: &str) {
        std::fs::create_dir_all(self.path(".config/glyphfire")).unwrap();
        std::fs::write(self.path(".config/glyphfire/config.toml"), config).unwrap();
    }

    /// A program with nothing of the tester's own settings in its environment.
    pub fn command(&self, program: &str) -> Command {
        let command =
            Command::new(program).env_clear().current_dir(self.0.path()).env("HOME", self.0.path());
        command
            .envs([("TERM", "xterm-256color"), ("LANG", "C.UTF-8")])
            .env("PATH", std::env::var("PATH").unwrap())
    }

    pub fn glyphfire(&self, arguments: &[&str]) -> Command {
        self.command(GLYPHFIRE).args(arguments)
    }
}

/// A program in a pty, and the terminal that shows it.
pub struct Player {
    pub child: Child,
    pub terminal: avt::Terminal,
    /// Gives the terminal kitty's graphics.
    pub kitty: Option<Kitty>,
    pub bytes_shown: usize,
    pub recording: PathBuf,
    /// Each read from the pty, and when it returned.
    pub reads: Vec<(Instant, Vec<u8>)>,
    pty: Option<Pty>,
    /// The start of a character or a query whose end has not been read yet.
    unfinished: Vec<u8>,
}

impl Player {
    pub fn spawn(command: Command, (columns, rows): (u16, u16)) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        Self {
            child: command.spawn(pts).unwrap(),
            terminal: avt::Terminal::new(columns.into(), rows.into()).unwrap(),
            kitty: None,
            bytes_shown: 0,
            recording: PathBuf::new(),
            reads: Vec::new(),
            pty: Some(pty),
            unfinished: Vec::new(),
        }
    }

    /// Plays with a recording, from which the tests learn what was sent and acknowledged.
    pub fn recorded(command: Command, size: (u16, u16), home: &Home) -> Self {
        let mut names = (0..).map(|number| home.path(&format!("game{number}.jsonl")));
        let recording = names.find(|name| !name.exists()).unwrap();
        let mut player = Self::spawn(command.arg("--record").arg(&recording), size);
        player.recording = recording;
        player
    }

    /// Makes the account `ada` and the warrior `Vera` through the screens, in Scorn's square.
    pub fn new_in_scorn(server: &Server, home: &Home, size: (u16, u16)) -> Self {
        Self::new_of_class("warrior", server, home, size)
    }

    pub fn new_of_class(class: &str, server: &Server, home: &Home, size: (u16, u16)) -> Self {
        Self::new_named(("ada", "Vera"), class, server, home, size)
    }

    pub fn new_named(
        (account, name): (&str, &str),
        class: &str,
        server: &Server,
        home: &Home,
        size: (u16, u16),
    ) -> Self {
        let mut player = Self::recorded(home.glyphfire(&[&server.address]), size, home);
        player.sees("Create a new account").types("\x1b[A\r").sees("Once more");
        player.types(&format!("{account}\r{PASSWORD}\r{PASSWORD}\r")).sees("New character");
        player
            .types(&format!("{name}\t\t"))
            .sees("› Class")
            .chooses(class)
            .types("\t")
            .sees("› Start")
            .chooses("Scorn");
        player.types("\r").sees(&format!("{name}, human")).sees("@").settles();
        player
    }

    fn chooses(&mut self, option: &str) -> &mut Self {
        let value = |player: &Self| {
            player
                .screen()
                .lines()
                .find_map(|row| Some(row.strip_prefix("  › ")?.split('›').next()?.to_owned()))
        };
        self.waits_for(option, |player| {
            let before = value(player);
            before.as_ref().is_some_and(|value| value.contains(option)) || {
                player
                    .types("\x1b[C")
                    .waits_for("the next option", |player| value(player) != before);
                false
            }
        })
    }

    /// Shows what comes within `timeout`. Returns whether the program still holds the terminal.
    fn pump(&mut self, timeout: Duration) -> bool {
        let Some(pty) = &mut self.pty else { return false };
        let timeout = Timespec::try_from(timeout).unwrap();
        if rustix::event::poll(&mut [PollFd::new(pty, PollFlags::IN)], Some(&timeout)) != Ok(1) {
            return true;
        }
        let mut buffer = vec![0; 1 << 16];
        let Ok(length @ 1..) = pty.read(&mut buffer) else { return false };
        self.reads.push((Instant::now(), buffer[..length].to_vec()));
        self.bytes_shown += length;
        let filtered = self.kitty.as_mut().map(|kitty| kitty.filter(&buffer[..length]));
        self.unfinished
            .extend(filtered.as_ref().map_or(&buffer[..length], |(text, _)| text.as_bytes()));
        let mut answers = filtered.unwrap_or_default().1;
        answers += &super::emulator::show(&mut self.terminal, &mut self.unfinished, true);
        let _gone = pty.write_all(answers.as_bytes());
        true
    }

    pub fn watches_for(&mut self, time: Duration) -> &mut Self {
        let deadline = Instant::now() + time;
        while deadline.checked_duration_since(Instant::now()).is_some_and(|left| self.pump(left)) {}
        self
    }

    #[track_caller]
    pub fn waits_for(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + TIMEOUT;
        while !holds(self) {
            assert!(Instant::now() < deadline, "waited in vain for {what}:\n{}", self.screen());
            if !self.pump(Duration::from_millis(20)) {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
        self
    }

    pub fn screen(&self) -> String {
        self.terminal.screen().visible_rows().map(avt::Row::text).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.waits_for(text, |player| player.screen().contains(text))
    }

    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.pty.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// From writing `key` until the first bytes come back. For benchmarks.
    pub fn time_to_answer(&mut self, key: &str) -> Duration {
        self.watches_for(Duration::from_millis(10));
        let start = Instant::now();
        let pty = self.types(key).pty.as_ref().unwrap();
        let timeout = Timespec::try_from(TIMEOUT).unwrap();
        assert_eq!(
            rustix::event::poll(&mut [PollFd::new(pty, PollFlags::IN)], Some(&timeout)),
            Ok(1)
        );
        start.elapsed()
    }

    pub fn commands_sent(&self) -> Vec<String> {
        let packets = packets(&self.recording, "c2s");
        let commands = packets.iter().filter_map(|packet| packet.strip_prefix(b"ncom "));
        commands.map(|command| String::from_utf8_lossy(&command[6..]).into()).collect()
    }

    pub fn received(&self, command: &str) -> Vec<Vec<u8>> {
        let mut received = packets(&self.recording, "s2c");
        received.retain(|packet| packet.starts_with(command.as_bytes()));
        received
    }

    pub fn has_sent(&self, packet_start: &str) -> bool {
        packets(&self.recording, "c2s")
            .iter()
            .any(|packet| packet.starts_with(packet_start.as_bytes()))
    }

    /// How often the server has said that the player moved.
    pub fn steps_taken(&self) -> usize {
        self.received("map2 ").iter().filter(|packet| super::is_step(packet)).count()
    }

    /// Types keys that send at least one command, and waits until the server has done them all.
    #[track_caller]
    pub fn does(&mut self, keys: &str) -> &mut Self {
        let before = self.commands_sent().len();
        self.types(keys).waits_for(&format!("{keys:?} to be done"), |player| {
            let mut sent = packets(&player.recording, "c2s");
            sent.retain(|packet| packet.starts_with(b"ncom "));
            let is_done = |last: &Vec<u8>| {
                player.received("comc ").iter().any(|answer| answer[5..7] == last[5..7])
            };
            sent[before..].last().is_some_and(is_done)
        });
        self.watches_for(BETWEEN_TAPS)
    }

    #[track_caller]
    pub fn commands(&mut self, command: &str) -> &mut Self {
        self.does(&format!("'{command}\r"))
    }

    pub fn closes(&mut self) -> &mut Self {
        self.sees("esc close").types("\x1b").sees("? help")
    }

    /// Waits until the server has handled all that was sent, by a command that changes nothing.
    pub fn settles(&mut self) -> &mut Self {
        self.commands("run_stop")
    }

    /// Tries again while somebody stands in the way.
    #[track_caller]
    pub fn steps(&mut self, key: &str) -> &mut Self {
        let before = self.steps_taken();
        self.waits_for(&format!("a step by {key}"), |player| {
            // A step's map can come after its acknowledgement, but not after the next command's.
            player.does(key).steps_taken() > before || player.settles().steps_taken() > before
        })
    }

    /// Gives commands as a dungeon master, to set a scene.
    pub fn arranges(&mut self, commands: &[&str]) -> &mut Self {
        for command in [&["dm secret"], commands, &["nodm"]].concat() {
            self.commands(command);
        }
        self
    }

    pub fn resizes(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.terminal.resize(columns.into(), rows.into());
        self.pty.as_ref().unwrap().resize(Size::new(rows, columns)).unwrap();
        self
    }

    pub fn hangs_up(&mut self) -> &mut Self {
        self.pty = None;
        self
    }

    pub fn gets(&mut self, signal: Signal) -> &mut Self {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    pub fn process_figure(&self, name: &str) -> u64 {
        super::process_figure(self.child.id(), name)
    }

    pub fn has_a_normal_terminal(&self) -> bool {
        let modes = rustix::termios::tcgetattr(self.pty.as_ref().unwrap()).unwrap().local_modes;
        modes.contains(rustix::termios::LocalModes::ECHO | rustix::termios::LocalModes::ICANON)
            && self.terminal.active_screen_kind() == avt::ScreenKind::Primary
            && self.terminal.cursor().visible
            && !self.terminal.bracketed_paste_mode()
    }

    /// Also checks that the terminal, if there still is one, has been given back.
    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        self.waits_for("the exit", |player| player.child.try_wait().unwrap().is_some());
        self.waits_for("the terminal to be restored", |player| {
            !player.pump(Duration::ZERO) && (player.pty.is_none() || player.has_a_normal_terminal())
        });
        self.child.wait().unwrap()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        // A client that is simply killed would leave its relay holding the game.
        if self.child.try_wait().unwrap().is_none() {
            let deadline = Instant::now() + Duration::from_secs(1);
            self.hangs_up();
            while self.child.try_wait().unwrap().is_none() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        let _already_gone = self.child.kill();
        self.child.wait().unwrap();
    }
}
