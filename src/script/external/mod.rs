//! External scripts, without their processes: lines in, lines and process_requests out.
//!
//! They speak the stock clients' line protocol, and run only while a character is in play.

mod answers;
mod issue;
mod map;
mod overheard;
mod program;
mod streams;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::time::Instant;

use program::Program;
pub use streams::Streams;

use crate::action::ProgramAction;
use crate::client::{Client, Phase, ScriptId};
use crate::protocol::message::Message;
use crate::protocol::passwords::Passwords;
use crate::protocol::request::Request;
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
    /// Where a character is in play.
    server: Option<String>,
    running: Vec<Program>,
    process_requests: VecDeque<ProcessRequest>,
    local_commands: VecDeque<(ScriptId, String)>,
    passwords: Passwords,
    /// Something has happened, with no event to follow it, that a script may be waiting for.
    is_stirred: bool,
}

impl Programs {
    /// `at_start` holds the command lines of `--script`.
    pub fn new(at_start: Vec<String>) -> Self {
        Self { at_start, ..Self::default() }
    }

    /// A character has entered play on `server`.
    pub fn handle_play(&mut self, server: &str, client: &mut Client) {
        if self.server.replace(server.into()).is_none() {
            self.at_start.clone().iter().for_each(|line| self.start(line, client));
        }
    }

    /// The connection has ended.
    pub fn handle_disconnected(&mut self, client: &mut Client) {
        self.server = None;
        self.end_all("has ended, because the character has left the game", client);
    }

    /// Whether it is allowed has been checked.
    pub fn perform(&mut self, action: &ProgramAction, client: &mut Client) {
        match action {
            ProgramAction::Start(line) => self.start(line, client),
            ProgramAction::List => client.print(Message::BLUE, &self.list()),
            ProgramAction::Tell(line) => {
                let (name, text) = split_word(line);
                match self.find(name) {
                    Ok(index) => self.running[index].tell(&Text::clean(text), client),
                    Err(complaint) => client.print(Message::RED, &complaint),
                }
            }
            ProgramAction::Kill(name) => match self.find(name.trim()) {
                Ok(index) => self.end(index, Message::BLUE, "has been ended", client),
                Err(complaint) => client.print(Message::RED, &complaint),
            },
            ProgramAction::KillAll if self.running.is_empty() => {
                client.print(Message::BLUE, &self.list())
            }
            ProgramAction::KillAll => self.end_all("has been ended", client),
        }
    }

    fn start(&mut self, line: &str, client: &mut Client) {
        let mut words = line.split(' ').filter(|word| !word.is_empty()).map(String::from);
        let refusal = match (&self.server, words.next()) {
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
                return self.process_requests.push_back(ProcessRequest::Start(launch));
            }
        };
        client.print(Message::RED, &refusal);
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

    /// By its number in the list, or by the start of its path or of its file's name.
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
        client.queue.cancel_script(program.id);
        self.local_commands.retain(|(id, _)| *id != program.id);
        self.process_requests.push_back(ProcessRequest::End(program.id));
        program
    }

    fn end(&mut self, index: usize, colour: u8, news: &str, client: &mut Client) {
        let name = self.remove(index, client).name;
        client.print(colour, &format!("The script {name} {news}."));
    }

    fn end_all(&mut self, news: &str, client: &mut Client) {
        while !self.running.is_empty() {
            self.end(0, Message::BLUE, news, client);
        }
    }

    /// Called just before the client handles the packet.
    pub fn handle_packet(&mut self, packet: &[u8], client: &Client) {
        if self.running.iter().any(Program::watches_anything)
            && !overheard::is_private(packet, client)
        {
            let packet = self.passwords.mask(packet);
            self.running.iter_mut().for_each(|program| program.handle_packet(&packet));
        }
    }

    /// Called for everything that is sent to the server.
    pub fn handle_request(&mut self, request: &Request) {
        self.passwords.handle_request(request);
        if self.running.is_empty() {
            return;
        }
        self.is_stirred = true;
        let must_send = self.running.iter_mut().any(|program| program.issuer.claim(request));
        if let Some(line) = overheard::monitor_line(request, must_send) {
            self.running.iter_mut().for_each(|program| program.handle_monitor_line(&line));
        }
    }

    /// Called after every event.
    pub fn advance(&mut self, client: &mut Client) {
        if client.phase() != Phase::Playing {
            self.handle_disconnected(client);
        }
        self.running.iter_mut().for_each(|program| program.advance(client));
        client.want_ticks(self.running.iter().any(Program::watches_ticks));
    }

    /// Carries out as many of the scripts' lines as their limits allow.
    pub fn work(&mut self, client: &mut Client, now: Instant) {
        let mut index = 0;
        while let Some(program) = self.running.get_mut(index) {
            match program.work(client, now) {
                Ok(command) => {
                    self.local_commands.extend(command.map(|command| (program.id, command)));
                    index += 1;
                }
                Err(ending) => self.end(index, ending.colour(), &ending.to_string(), client),
            }
        }
        self.is_stirred = !self.local_commands.is_empty();
    }

    /// When a script that has used up its ration may go on.
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.running.iter().filter_map(|program| program.rests_until).min()
    }

    /// Whether [`work`](Self::work) and [`poll_process_request`](Self::poll_process_request) are due at once.
    pub fn has_news(&self) -> bool {
        !self.is_idle() && (self.is_stirred || !self.process_requests.is_empty())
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
            _ => format!("{error}. Check that it begins with a #! line"),
        };
        client.print(Message::RED, &format!("Cannot start {path}: {advice}."));
    }

    pub fn streams(&self, id: ScriptId) -> Option<&Streams> {
        self.running.iter().find(|program| program.id == id).map(|program| &program.streams)
    }

    pub fn streams_mut(&mut self, id: ScriptId) -> Option<&mut Streams> {
        self.running.iter_mut().find(|program| program.id == id).map(|program| &mut program.streams)
    }

    /// The next `localcmd`, and who asked for it.
    pub fn poll_local_command(&mut self) -> Option<(ScriptId, String)> {
        self.local_commands.pop_front()
    }

    /// Short names of those that are running, for the screen.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        self.running.iter().map(|program| program.name.as_str())
    }
}

/// The first word, and what follows the spaces after it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
