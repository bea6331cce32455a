//! One running script: the verbs that it writes, and the limits on them.

use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use super::issue::{self, Issuer, LineResult};
use super::streams::{MAX_LINE_LEN, RateLimiter, Streams};
use super::{Launch, answers, split_word, traffic};
use crate::action::Action;
use crate::client::{Client, ScriptId};
use crate::protocol::{Message, Topic, markup};
use crate::script::Parsed;
use crate::text::Text;

const LINE_COST: Duration = Duration::from_micros(100);
const ANSWER_LINE_COST: Duration = Duration::from_micros(20);

/// Raw packets are never acknowledged, so only this cost keeps a flood of them from delaying the player's keys.
const PACKET_COST: Duration = Duration::from_millis(10);

/// With this many commands unsent or unanswered, a script's next one waits in its pipe.
const MAX_PENDING: usize = 100;
const MAX_WATCHES: usize = 100;

/// The most messages that a script may cause in one period: half of the message log.
const MAX_MESSAGES: usize = 1_000;
const MESSAGE_PERIOD: Duration = Duration::from_secs(10);

/// Why a script has ended. The text completes a sentence that begins with its name.
#[derive(Debug, thiserror::Error)]
pub enum Ending {
    #[error("has finished")]
    Finished,
    #[error("ended with status {0}")]
    Failed(i32),
    #[error("ended with status {0}. Its errors are in glyphfire's log")]
    FailedWithErrors(i32),
    #[error("was killed by signal {0}")]
    Signalled(i32),
    #[error("has been ended: it wrote a line of over {MAX_LINE_LEN} bytes")]
    EndlessLine,
    #[error("has been ended: it caused over {MAX_MESSAGES} messages in {} seconds", MESSAGE_PERIOD.as_secs())]
    MessageFlood,
}

impl Ending {
    pub fn colour(&self) -> u8 {
        if matches!(self, Self::Finished) { Message::BLUE } else { Message::RED }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StdinState {
    KeepsUp,
    Stalled,
    /// The player has been told.
    KnownToStall,
}

pub struct Program {
    pub id: ScriptId,
    pub path: String,
    pub name: Text,
    pub arguments: String,
    pub streams: Streams,
    pub issuer: Issuer,
    pub throttled_until: Option<Instant>,
    watches: Vec<String>,
    monitors: bool,
    /// The number of pending commands that `sync` waits for.
    sync: Option<usize>,
    stdin: StdinState,
    rate_limiter: RateLimiter,
    /// When the current message period began, and the count since.
    messages: Option<(Instant, usize)>,
}

impl Program {
    pub fn new(launch: &Launch) -> Self {
        let name = Text::clean(launch.program.rsplit('/').next().unwrap_or_default());
        Self {
            id: launch.id,
            path: launch.program.clone(),
            arguments: launch.arguments.join(" "),
            streams: Streams::new(&name),
            name,
            issuer: Issuer::default(),
            throttled_until: None,
            watches: Vec::new(),
            monitors: false,
            sync: None,
            stdin: StdinState::KeepsUp,
            rate_limiter: RateLimiter::default(),
            messages: None,
        }
    }

    pub fn watches_anything(&self) -> bool {
        !self.watches.is_empty()
    }

    pub fn watches_ticks(&self) -> bool {
        self.watches.iter().any(|prefix| "tick".starts_with(prefix))
    }

    /// Only a watch that names sounds counts, so that a script which watches all gets no flood of steps.
    pub fn watches_sounds(&self) -> bool {
        self.watches.iter().any(|prefix| matches!(&**prefix, "sound" | "sound2"))
    }

    pub fn handle_packet(&mut self, packet: &[u8]) {
        for index in 0..self.watches.len() {
            if let Some(lines) = traffic::watch_lines(&self.watches[index], packet) {
                self.offer(&lines);
            }
        }
    }

    pub fn handle_monitor_line(&mut self, line: &str) {
        if self.monitors {
            self.offer(line);
        }
    }

    pub fn tell(&mut self, text: &Text) -> Result<(), String> {
        let is_told = self.offer(&format!("scripttell {text}"));
        is_told.then_some(()).ok_or_else(|| format!("Not told: {} is not reading.", self.name))
    }

    /// Sends lines that the script has not asked for. Drops them and returns false if its stdin is full.
    fn offer(&mut self, lines: &str) -> bool {
        let has_room = self.has_room();
        if has_room {
            self.streams.send(lines);
        }
        has_room
    }

    fn has_room(&mut self) -> bool {
        if self.streams.is_full() && self.stdin == StdinState::KeepsUp {
            self.stdin = StdinState::Stalled;
        }
        !self.streams.is_full()
    }

    pub fn advance(&mut self, client: &mut Client) {
        if !self.issuer.must_send.is_empty() && client.queue.pending(Some(self.id)) == 0 {
            self.issuer.must_send.clear();
        }
        self.answer_sync(client);
        if self.stdin == StdinState::Stalled {
            self.stdin = StdinState::KnownToStall;
            let reason = "is not reading, and misses lines until it does. `scriptkill` ends it.";
            client.print(Message::RED, &format!("The script {} {reason}", self.name));
        } else if self.streams.unsent().is_empty() {
            self.stdin = StdinState::KeepsUp;
        }
    }

    fn answer_sync(&mut self, client: &Client) {
        if let Some(most) = self.sync
            && let pending = client.queue.pending(Some(self.id))
            && pending <= most
        {
            self.sync = None;
            self.streams.send(&format!("sync {pending}"));
        }
    }

    /// Reads lines up to the next that asks for an action, or to one whose action cannot be read.
    pub fn work(&mut self, client: &mut Client, now: Instant) -> Result<Option<Parsed>, Ending> {
        self.throttled_until = None;
        loop {
            let (line, is_whole) = self.streams.peek_line();
            if line.len() > MAX_LINE_LEN {
                return Err(Ending::EndlessLine);
            }
            if self.messages.is_some_and(|(_, count)| count > MAX_MESSAGES) {
                return Err(Ending::MessageFlood);
            }
            if !is_whole {
                break;
            }
            self.throttled_until = self.rate_limiter.refilled_at(now);
            let line = Text::from_bytes(line);
            let (verb, rest) = verb_of(&line);
            if self.throttled_until.is_some() || self.must_wait(verb, rest, client) {
                break;
            }
            self.streams.skip_line();
            self.rate_limiter.spend(LINE_COST, now);
            if verb == "localcmd" && !rest.is_empty() {
                self.count_message(now);
                return Ok(Some(Action::parse(rest).map_err(|usage| usage.to_string())));
            }
            match self.run_line(verb, rest, client, now) {
                Ok(None) => {}
                Ok(Some(action)) => return Ok(Some(Ok(action))),
                Err(complaint) => self.complain(&complaint, client, now),
            }
        }
        self.ending(client).map_or(Ok(None), Err)
    }

    /// Why the script has ended, if it has. After an exit its last lines still run; after a kill they do not.
    fn ending(&self, client: &Client) -> Option<Ending> {
        let status = self.streams.exit?;
        let Some(code) = status.code() else {
            return Some(Ending::Signalled(status.signal().unwrap_or_default()));
        };
        let is_done = self.streams.is_drained() && client.queue.pending(Some(self.id)) == 0;
        is_done.then(|| match code {
            0 => Ending::Finished,
            _ if self.streams.errors.is_empty() => Ending::Failed(code),
            _ => Ending::FailedWithErrors(code),
        })
    }

    fn must_wait(&mut self, verb: &str, rest: &str, client: &Client) -> bool {
        let pending = || client.queue.pending(Some(self.id));
        match verb {
            // The question may be the answer to a command that is still on its way.
            "issue" if split_word(rest).0 == "reply" => client.query().is_none() && pending() > 0,
            "issue" | "localcmd" => pending() >= MAX_PENDING,
            "request" | "sync" => !self.has_room(),
            _ => false,
        }
    }

    fn count_message(&mut self, now: Instant) {
        self.messages.take_if(|(since, _)| now >= *since + MESSAGE_PERIOD);
        self.messages.get_or_insert((now, 0)).1 += 1;
    }

    /// `complaint` completes a sentence that begins with the script's name.
    pub fn complain(&mut self, complaint: &str, client: &mut Client, now: Instant) {
        client.print(Message::RED, &format!("The script {} {complaint}", self.name));
        self.count_message(now);
    }

    fn run_line(
        &mut self,
        verb: &str,
        rest: &str,
        client: &mut Client,
        now: Instant,
    ) -> LineResult {
        match verb {
            "" => {}
            "watch" if self.watches.len() >= MAX_WATCHES => {
                return Err(format!("has {MAX_WATCHES} watches already; it must `unwatch` one."));
            }
            "watch" => self.watches.push(rest.into()),
            "unwatch" => {
                if let Some(index) = self.watches.iter().position(|prefix| prefix == rest) {
                    self.watches.remove(index);
                }
            }
            "monitor" => self.monitors = true,
            "unmonitor" => self.monitors = false,
            "sync" => {
                self.sync = split_word(rest).0.parse().ok();
                self.answer_sync(client);
            }
            "request" => {
                let lines = answers::answer(rest, client).ok_or_else(|| {
                    format!("asked for `{}`, which is not a request.", excerpt(rest))
                })?;
                for line in lines {
                    self.rate_limiter.spend(ANSWER_LINE_COST, now);
                    self.streams.send(&format!("request {line}"));
                }
            }
            "issue" if let Ok(repeat) = split_word(rest).0.parse() => {
                let pending = client.queue.pending(Some(self.id));
                return self.issuer.command(repeat, split_word(rest).1, pending);
            }
            "issue" => {
                self.rate_limiter.spend(PACKET_COST, now);
                return issue::packet(rest, client).map(Some);
            }
            "draw" => {
                client.world.messages.push(drawn(rest)?);
                self.count_message(now);
            }
            // The rest is left out: it may be a command that holds a password.
            _ => return Err(format!("wrote `{}`, which is not a script's verb.", excerpt(verb))),
        }
        Ok(None)
    }
}

/// The client's action for a raw packet counts as `issue`, and so meets the same checks and limits.
fn verb_of(line: &str) -> (&str, &str) {
    let (verb, rest) = split_word(line);
    match rest.split_once(char::is_whitespace) {
        Some((action, packet)) if verb == "localcmd" && action.eq_ignore_ascii_case("cmd") => {
            ("issue", packet.trim_start())
        }
        _ => (verb, rest),
    }
}

fn drawn(line: &str) -> Result<Message, String> {
    let (colour, text) = split_word(line);
    let colour: i64 = colour.parse().map_err(|_| "left out the colour: draw COLOUR TEXT")?;
    let lines = markup::parse(&[text.into()]);
    Ok(Message { colour: colour.try_into().unwrap_or(0), topic: Topic::CLIENT, lines })
}

fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(40)]
}
