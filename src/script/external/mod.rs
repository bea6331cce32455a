//! External scripts, without their processes: lines in, lines and actions out.
//!
//! The scripts speak the stock clients' line protocol, and run only while a character is in play.

mod answers;
mod issue;
mod map;
mod program;
mod streams;
mod traffic;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::time::Instant;

use program::Program;
pub use streams::Streams;

use super::Parsed;
use crate::action::ProgramAction;
use crate::client::{Cancel, Client, Phase, ScriptId};
use crate::protocol::passwords::Passwords;
use crate::protocol::{Message, Request};
use crate::text::Text;

const MAX_PROGRAMS: usize = 16;

/// What the event loop is to do about a process.
#[derive(Debug, PartialEq, Eq)]
pub enum ProcessRequest {
    Start(Launch),
    End(ScriptId),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Launch {
    pub id: ScriptId,
    pub program: String,
    pub arguments: Vec<String>,
    pub variables: [(&'static str, String); 2],
}

#[derive(Default)]
pub struct Programs {
    at_start: Vec<String>,
    /// The server's address, while a character is in play.
    server: Option<String>,
    running: Vec<Program>,
    process_requests: VecDeque<ProcessRequest>,
    passwords: Passwords,
    /// Whether a request was sent that a script may be waiting for, and no other event will wake it.
    has_work: bool,
}

impl Programs {
    /// `at_start` holds the command lines of `--script`.
    pub fn new(at_start: Vec<String>) -> Self {
        Self { at_start, ..Self::default() }
    }

    /// A character has entered play on `server`.
    pub fn handle_play(&mut self, server: &str, client: &mut Client) {
        if self.server.replace(server.into()).is_none() {
            for line in self.at_start.clone() {
                self.start(&line, client).unwrap_or_else(|why| client.print(Message::RED, &why));
            }
        }
    }

    /// The connection has ended.
    pub fn handle_disconnected(&mut self, client: &mut Client) {
        self.server = None;
        self.end_all("has ended, because the character has left the game", client);
    }

    pub fn perform(&mut self, action: &ProgramAction, client: &mut Client) -> Result<(), String> {
        match action {
            ProgramAction::Start(line) => self.start(line, client)?,
            ProgramAction::Tell(line) => {
                let (name, text) = split_word(line);
                let index = self.find(name)?;
                self.running[index].tell(&Text::clean(text))?;
            }
            ProgramAction::Kill(name) => {
                self.end(self.find(name.trim())?, Message::BLUE, "has been ended", client)
            }
            ProgramAction::KillAll if !self.running.is_empty() => {
                self.end_all("has been ended", client)
            }
            ProgramAction::KillAll | ProgramAction::List => {
                client.print(Message::BLUE, &self.list())
            }
        }
        Ok(())
    }

    fn start(&mut self, line: &str, client: &mut Client) -> Result<(), String> {
        let mut words = line.split(' ').filter(|word| !word.is_empty()).map(String::from);
        Err(match (&self.server, words.next()) {
            (None, _) => "Scripts run only while you play a character.".into(),
            (_, None) => "Name the script to start: script PROGRAM [ARGUMENTS]".into(),
            _ if self.running.len() >= MAX_PROGRAMS => {
                format!("{MAX_PROGRAMS} scripts are running already. End one with `scriptkill`.")
            }
            (Some(server), Some(program)) => {
                let variables = [
                    ("CF_PLAYER_NAME", client.world.player.name.to_string()),
                    ("CF_SERVER_NAME", server.clone()),
                ];
                let id = client.queue.new_script();
                let launch = Launch { id, program, arguments: words.collect(), variables };
                self.running.push(Program::new(&launch));
                self.process_requests.push_back(ProcessRequest::Start(launch));
                return Ok(());
            }
        })
    }

    fn list(&self) -> String {
        let mut list = match self.running.len() {
            0 => "No external script is running.".into(),
            1 => "1 external script is running:".into(),
            count => format!("{count} external scripts are running:"),
        };
        for (number, Program { path, arguments, .. }) in (1..).zip(&self.running) {
            list += format!("\n{number} {path}  {arguments}").trim_end();
        }
        list
    }

    /// Finds a script by its number in the list, or by the start of its path or of its file's name.
    fn find(&self, name: &str) -> Result<usize, String> {
        let count = self.running.len();
        let found = match name.parse::<usize>() {
            _ if count == 0 => return Err(self.list()),
            _ if name.is_empty() && count > 1 => {
                return Err(format!("Say which, by number or name. {}", self.list()));
            }
            Ok(number) => number.checked_sub(1).filter(|&index| index < count),
            Err(_) => {
                let begins = |text: fn(&Program) -> &str| {
                    self.running.iter().position(|program| text(program).starts_with(name))
                };
                begins(|program| &program.path).or_else(|| begins(|program| &program.name))
            }
        };
        found.ok_or_else(|| format!("There is no script `{name}`. `scripts` lists them."))
    }

    fn remove(&mut self, index: usize, client: &mut Client) -> Program {
        let program = self.running.remove(index);
        client.queue.cancel(Cancel::Script(program.id));
        self.process_requests.push_back(ProcessRequest::End(program.id));
        program
    }

    fn end(&mut self, index: usize, colour: u8, reason: &str, client: &mut Client) {
        let name = self.remove(index, client).name;
        client.print(colour, &format!("The script {name} {reason}."));
    }

    fn end_all(&mut self, reason: &str, client: &mut Client) {
        while !self.running.is_empty() {
            self.end(0, Message::BLUE, reason, client);
        }
    }

    /// Called just before the client handles the packet.
    pub fn handle_packet(&mut self, packet: &[u8], client: &Client) {
        if self.running.iter().any(Program::watches_anything) && !client.is_own_answer(packet) {
            let packet = self.passwords.mask(packet);
            self.running.iter_mut().for_each(|program| program.handle_packet(&packet));
        }
    }

    /// Called for everything that is sent to the server.
    pub fn handle_request(&mut self, request: &Request, client: &Client) {
        self.passwords.handle_request(request);
        if self.running.is_empty() {
            return;
        }
        self.has_work = true;
        let must_send = self.running.iter_mut().any(|program| program.issuer.claim(request));
        let is_hidden = client.is_hidden_request(request);
        if let Some(line) = traffic::monitor_line(request, must_send).filter(|_| !is_hidden) {
            self.running.iter_mut().for_each(|program| program.handle_monitor_line(&line));
        }
    }

    /// Called after every event.
    pub fn advance(&mut self, client: &mut Client) {
        if client.phase() != Phase::Playing {
            self.handle_disconnected(client);
        }
        self.running.iter_mut().for_each(|program| program.advance(client));
    }

    pub fn watch_ticks(&self) -> bool {
        self.running.iter().any(Program::watches_ticks)
    }

    pub fn watch_sounds(&self) -> bool {
        self.running.iter().any(Program::watches_sounds)
    }

    /// Tells a script that `count` of its moves will never be carried out.
    pub fn handle_stale_moves(&mut self, id: ScriptId, count: usize) {
        for program in self.running.iter_mut().filter(|program| program.id == id) {
            let _not_reading = program.tell(&format!("dropped {count}").into());
        }
    }

    /// Reads the scripts' lines, as far as their limits allow, up to the next that asks for an action.
    pub fn poll_action(&mut self, client: &mut Client, now: Instant) -> Option<(ScriptId, Parsed)> {
        let mut index = 0;
        while let Some(program) = self.running.get_mut(index) {
            match program.work(client, now) {
                Ok(Some(action)) => return Some((program.id, action)),
                Ok(None) => index += 1,
                Err(ending) => self.end(index, ending.colour(), &ending.to_string(), client),
            }
        }
        self.has_work = false;
        None
    }

    pub fn refuse(&mut self, id: ScriptId, complaint: &str, client: &mut Client, now: Instant) {
        let program = self.running.iter_mut().find(|program| program.id == id);
        program.into_iter().for_each(|program| program.complain(complaint, client, now));
    }

    /// When a script that has reached its rate limit may go on.
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.running.iter().filter_map(|program| program.throttled_until).min()
    }

    /// Whether [`poll_action`](Self::poll_action) and [`poll_process_request`](Self::poll_process_request) are due at once.
    pub fn has_work(&self) -> bool {
        !self.is_idle() && (self.has_work || !self.process_requests.is_empty())
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.process_requests.is_empty()
    }

    pub fn poll_process_request(&mut self) -> Option<ProcessRequest> {
        self.process_requests.pop_front()
    }

    pub fn handle_failed_start(&mut self, id: ScriptId, error: &io::Error, client: &mut Client) {
        let Some(index) = self.running.iter().position(|program| program.id == id) else { return };
        let path = self.remove(index, client).path;
        let advice = match error.kind() {
            ErrorKind::NotFound if !path.contains('/') => {
                format!("it is not in PATH. For a file in this folder, write ./{path}")
            }
            ErrorKind::NotFound => "it is missing, or what its #! line names is".into(),
            ErrorKind::PermissionDenied => format!("it is not executable. Try `chmod +x {path}`"),
            _ => error.to_string(),
        };
        client.fail_action(format!("Cannot start {path}: {advice}."));
    }

    pub fn streams(&self, id: ScriptId) -> Option<&Streams> {
        self.running.iter().find(|program| program.id == id).map(|program| &program.streams)
    }

    pub fn streams_mut(&mut self, id: ScriptId) -> Option<&mut Streams> {
        self.running.iter_mut().find(|program| program.id == id).map(|program| &mut program.streams)
    }

    /// The file names of the running scripts, for the screen.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        self.running.iter().map(|program| program.name.as_str())
    }
}

/// The first word, and what follows the spaces after it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
