//! Plays with `--headless`: all the input at once, or a line at a time. Runs that are given the same
//! [`Home`] share what the client stores.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{GLYPHFIRE, Home, PASSWORD, TIMEOUT, server_root};

fn command(program: &str, arguments: &[&str], password: &str, home: &Home) -> Command {
    let folder = Path::new(GLYPHFIRE).parent().unwrap().display();
    let mut command = Command::new(program);
    command.args(arguments).env_clear().env("HOME", home.path(""));
    command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    command.envs([("GLYPHFIRE_PASSWORD", password), ("GLYPHFIRE_SERVER_ROOT", server_root())]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

pub fn run(program: &str, arguments: &[&str], password: &str, input: &str, home: &Home) -> Output {
    let child = command(program, arguments, password, home).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

pub fn events(output: &Output) -> Vec<Value> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A client in play, which leaves when this is dropped.
pub struct Bot {
    /// The path in the latest `map` event.
    pub map: String,
    child: Child,
    events: Receiver<Value>,
}

/// What came of one line.
#[derive(Debug)]
pub struct Reply {
    pub is_ok: bool,
    pub reason: String,
    pub events: Vec<Value>,
}

impl Reply {
    pub fn of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |it| it["event"] == kind)
    }

    /// The text of its messages, line by line.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.of("message").flat_map(|it| it["text"].as_str().unwrap().lines())
    }
}

impl Bot {
    /// `arguments` name the server, the account and the character.
    pub fn start(program: &str, arguments: &[&str], home: &Home) -> Self {
        let mut command = command(program, arguments, PASSWORD, home);
        let mut child = command.arg("--headless").spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            lines
                .map(|line| serde_json::from_str(&line).unwrap())
                .try_for_each(|it| sender.send(it))
        });
        let mut bot = Self { map: String::new(), child, events };
        bot.events_until("map", TIMEOUT).expect("the client did not get into play");
        bot
    }

    #[track_caller]
    pub fn does(&mut self, line: &str) -> Reply {
        let Some(reply) = self.tries(line, TIMEOUT) else { panic!("`{line}` was never done") };
        reply
    }

    /// `None` if the line is not done in time or the client has ended. The bot is then of no more use.
    pub fn tries(&mut self, line: &str, limit: Duration) -> Option<Reply> {
        writeln!(self.child.stdin.as_ref()?, "{line}").ok()?;
        let mut events = self.events_until("done", limit)?;
        let done = events.pop()?;
        Some(Reply { is_ok: done["ok"] == true, reason: done["reason"].as_str()?.into(), events })
    }

    fn events_until(&mut self, kind: &str, limit: Duration) -> Option<Vec<Value>> {
        let (deadline, mut events) = (Instant::now() + limit, Vec::<Value>::new());
        while events.last().is_none_or(|it| it["event"] != kind) {
            let left = deadline.checked_duration_since(Instant::now())?;
            let event = self.events.recv_timeout(left).ok()?;
            if event["event"] == "map" {
                self.map = event["id"].as_str()?.into();
            }
            events.push(event);
        }
        Some(events)
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        // Closing stdin would not end a line that is stuck.
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        let deadline = Instant::now() + TIMEOUT;
        while self.child.try_wait().unwrap().is_none() {
            if Instant::now() > deadline {
                self.child.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
