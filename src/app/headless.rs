//! The front end for programs: command lines in, JSON events out. docs/headless.md gives the format.

use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use crate::action::{Action, KeysAction, Panel, Purpose, parse_line};
use crate::client::{self, Phase};
use crate::game::maps::Query;
use crate::game::{Event, Game, Response, Source, purpose};
use crate::protocol::{Channel, Stat};
use crate::script::lua::view;
use crate::storage::{KeyOutcome, KeyTask};
use crate::text::{Secret, Text};
use crate::ui::Intent;
use crate::world::{MapName, json};

const VERSION: u32 = 1;
const MAX_LINE_LEN: usize = 8192;
const MAX_UNREAD_BYTES: usize = 16 << 20;
const MAY_ERASE: &str = "A command that can erase the character must be typed without --headless.";

/// A line of stdout. Later releases may add events and keys, but must not change or remove any.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Output<'a> {
    Ready { version: u32 },
    Message { text: &'a str, channel: &'a str },
    Map { id: &'a str, name: &'a str },
    Question { text: &'a str },
    Found { action: &'a str, results: Vec<Value> },
    State(Value),
    Done { line: &'a str, ok: bool, reason: &'a str },
}

/// A remark, which may be empty, or why a line has failed.
type Done = Result<String, String>;

/// A line that is being carried out.
struct Job {
    line: Text,
    result: Done,
}

#[derive(Default)]
pub struct Headless {
    pub(super) intents: Vec<Intent>,
    pub(super) output: Vec<u8>,
    input: Vec<u8>,
    has_input_ended: bool,
    /// The rest of a line that is too long is thrown away as it comes.
    is_skipping_line: bool,
    job: Option<Job>,
    /// Whether a `mapinfo` has been sent behind the job's commands, to tell when their effects are in.
    has_sent_fence: bool,
    /// `state` and `in-view` are printed when their line's effects are in.
    owes_state: bool,
    owes_found: bool,
    owes_items: Vec<Purpose>,
    owed_lists: Vec<Panel>,
    is_loading_scripts: bool,
    is_ready: bool,
    is_leaving: bool,
    last_message: u64,
    map: Option<MapName>,
}

impl Headless {
    /// Whether to read stdin. Nothing is read while a line waits, so a full pipe holds the writer back.
    pub fn wants_input(&self) -> bool {
        !self.has_input_ended && !self.has_line()
    }

    fn has_line(&self) -> bool {
        self.input.contains(&b'\n') || self.input.len() > MAX_LINE_LEN
    }

    /// Takes bytes from stdin. An empty slice means the end of the input.
    pub(super) fn handle_bytes(&mut self, mut bytes: &[u8]) {
        self.has_input_ended = bytes.is_empty();
        if self.is_skipping_line {
            let end = bytes.iter().position(|&byte| byte == b'\n');
            (self.is_skipping_line, bytes) =
                end.map_or((true, &[][..]), |end| (false, &bytes[end + 1..]));
        }
        self.input.extend(bytes);
        if self.has_input_ended && self.input.last().is_some_and(|&last| last != b'\n') {
            self.input.push(b'\n');
        }
    }

    pub(super) fn handle_event(&mut self, event: Event, game: &mut Game, now: Instant) {
        // With no request under way, nothing will take the login any further.
        let (server, is_stuck) = (game.failed_host(), !game.client().is_busy());
        let is_ready = self.is_ready;
        let mut fail = |reason: &str| {
            self.note(Err(reason.into()));
            self.intents.push(Intent::Fail(format!("{server}: {reason}")))
        };
        match event {
            Event::Client(client::Event::Failed(reason)) => fail(&reason),
            Event::Client(client::Event::Refused(failure)) => fail(&failure.reason),
            Event::Client(client::Event::Entered(Phase::LoggedOut)) if is_stuck => {
                fail("the server has accounts. Give a valid name with --account.")
            }
            Event::NoCharacter(name) if is_stuck => {
                fail(&format!("the account has no character {name}. Create it without --headless."))
            }
            Event::Client(client::Event::Asked) => {
                if is_ready {
                    self.write_question(game);
                } else if !game.is_playing() {
                    let text = question(game).unwrap_or_default();
                    fail(&format!("the login stopped at `{text}`. Try it without --headless."));
                }
            }
            Event::Client(client::Event::Entered(Phase::Playing)) => {
                self.load_scripts(KeyTask::Load, game)
            }
            Event::Client(client::Event::MapNamed) if self.map != game.world().map_name => {
                self.map.clone_from(&game.world().map_name);
                self.write_map();
            }
            Event::Found(query, results) => {
                let action = if query == Query::Places { "places" } else { "find" };
                let results = results.iter().map(|found| found.to_json(game.world())).collect();
                self.write(&Output::Found { action, results });
            }
            Event::TravelEnded(result) => self.note(result),
            Event::Client(client::Event::ActionFailed(reason)) => self.note(Err(reason)),
            Event::Died => self.note(Err("You have died.".into())),
            Event::Interrupted(reason) => self.note(Err(reason)),
            Event::Requested(source, action) => drop(self.perform(source, &action, game, now)),
            _ => {}
        }
    }

    fn load_scripts(&mut self, task: KeyTask, game: &Game) {
        self.is_loading_scripts = true;
        self.intents.push(Intent::Keys(Some(game.owner()), task));
    }

    /// Keymaps matter here only for the Lua scripts that they name.
    pub(super) fn handle_keymap(&mut self, outcome: KeyOutcome, game: &mut Game, now: Instant) {
        self.is_loading_scripts = false;
        match outcome {
            KeyOutcome::Loaded { task, keymap: Ok(keymap), .. } => {
                game.load_scripts(keymap.scripts(), task == KeyTask::Reload, now);
            }
            KeyOutcome::Loaded { keymap: Err(fault), .. } | KeyOutcome::Failed(fault) => {
                game.with_client(now, |client| client.fail_action(fault))
            }
            KeyOutcome::Importable(_) => {}
        }
    }

    /// Ends the job if it is over, or else starts the next. Returns whether it did either.
    pub(super) fn advance(&mut self, game: &mut Game, now: Instant) -> bool {
        self.write_messages(game);
        if self.output.len() > MAX_UNREAD_BYTES {
            let reason =
                format!("{} MB of events have not been read from stdout", MAX_UNREAD_BYTES >> 20);
            self.intents.push(Intent::Fail(reason));
        }
        if self.job.is_some() || !self.is_ready {
            if !self.has_settled(game, now) {
                return false;
            }
            self.has_sent_fence = false;
            self.write_reports(game);
            match self.job.take() {
                Some(Job { line, result }) => self.write_done(&line, &result),
                None => {
                    self.is_ready = true;
                    self.write(&Output::Ready { version: VERSION });
                    self.write_map();
                    // A resumed game may have a question open.
                    self.write_messages(game);
                    self.write_question(game);
                }
            }
        } else if self.is_leaving || self.has_input_ended && self.input.is_empty() {
            self.intents.push(Intent::Exit);
            return false;
        } else if self.has_line() && self.output.is_empty() {
            self.start_line(game, now);
        } else {
            return false;
        }
        true
    }

    /// Whether the job's effects have all come. They follow its acknowledgement, so a `mapinfo` is sent as a fence.
    fn has_settled(&mut self, game: &mut Game, now: Instant) -> bool {
        let world = game.world();
        let has_character = world.stats.is_known(Stat::MAX_HP) && !world.map.is_incomplete();
        if !game.is_playing() || game.client().query().is_some() {
            return self.is_ready || game.is_playing() && has_character && !self.is_loading_scripts;
        }
        if !has_character || self.is_loading_scripts || game.is_busy() {
            return false;
        }
        if !std::mem::replace(&mut self.has_sent_fence, true) && !game.client().may_be_repeating() {
            game.with_client(now, client::Client::ask_map_name);
        }
        !game.client().awaits_map_name()
    }

    fn start_line(&mut self, game: &mut Game, now: Instant) {
        let end = self.input.iter().position(|&byte| byte == b'\n');
        let bytes: Vec<u8> =
            self.input.drain(..end.map_or(self.input.len(), |end| end + 1)).collect();
        let line = Text::from_bytes(bytes.get(..MAX_LINE_LEN).unwrap_or(&bytes));
        let line = Text::clean(line.trim_start_matches('\u{feff}').trim());
        let (word, rest) = line.split_once(' ').unwrap_or((&line, ""));
        let is = |name: &str| line.eq_ignore_ascii_case(name);
        let is_answer = word.eq_ignore_ascii_case("answer") && !rest.is_empty();
        let actions = match game.client().query() {
            _ if end.is_none_or(|end| end > MAX_LINE_LEN) => {
                self.is_skipping_line = end.is_none();
                Err(format!("A line may have {MAX_LINE_LEN} bytes at most."))
            }
            _ if bytes.trim_ascii().contains(&b'\r') => {
                Err("End each line with LF or CRLF, not a bare CR.".into())
            }
            _ if is("") || is("state") || is("exit") => parse_line(&line),
            Some(_) if is_answer => Ok(vec![Action::Answer(Secret::new(rest))]),
            Some(_) => Err("The server has asked a question. Write `answer TEXT`.".into()),
            // The answer may be a password, so it must not go out as a command.
            None if is_answer && !game.scripts().lua.defines(word) => {
                Err("No question is open.".into())
            }
            None if !game.is_playing() => Err("The character has left the game.".into()),
            None => parse_line(&line),
        };
        match actions {
            Err(reason) => self.write_done(&line, &Err(reason)),
            Ok(actions) => {
                self.job = Some(Job { line, result: Ok(String::new()) });
                game.begin_press();
                for action in &actions {
                    let result = self.perform(Source::Player, action, game, now);
                    self.note(result);
                }
            }
        }
    }

    fn perform(&mut self, source: Source, action: &Action, game: &mut Game, now: Instant) -> Done {
        if matches!(action, Action::Send(it) if it.eq_ignore_ascii_case("state") && !game.scripts().lua.defines(it))
        {
            self.owes_state = true;
            return Ok(String::new());
        }
        match game.perform(source, action, now) {
            Response::Accepted | Response::Holding(..) => {}
            Response::Refused(reason) => return Err(reason),
            Response::Confirm(_, Action::Send(_)) => return Err(MAY_ERASE.into()),
            Response::Confirm(..) | Response::Unhandled(Action::Exit | Action::Disconnect) => {
                self.is_leaving = true
            }
            Response::Unhandled(Action::Keys(KeysAction::Reload)) => {
                self.load_scripts(KeyTask::Reload, game)
            }
            Response::Unhandled(Action::Open(Panel::InView)) => self.owes_found = true,
            Response::Unhandled(Action::Open(Panel::ItemsFor(it))) => self.owes_items.push(it),
            Response::Unhandled(Action::Open(
                panel @ (Panel::Parties | Panel::Players | Panel::Scripts),
            )) => self.owed_lists.extend((!self.owed_lists.contains(&panel)).then_some(panel)),
            Response::Unhandled(_) => return Err("That action needs the screen.".into()),
        }
        Ok(String::new())
    }

    fn write_reports(&mut self, game: &mut Game) {
        if std::mem::take(&mut self.owes_found) {
            let results = game.in_view().into_iter().map(|seen| {
                let mut result = view::sighting(&seen, game.world());
                result["map"] = self.map.as_ref().map(|map| map.path.as_str()).into();
                result
            });
            self.write(&Output::Found { action: "in-view", results: results.collect() });
        }
        for listed in std::mem::take(&mut self.owes_items).into_iter().dedup() {
            let results = purpose::to_json(listed, game.world());
            self.write(&Output::Found { action: listed.into(), results });
        }
        for panel in std::mem::take(&mut self.owed_lists) {
            let (company, scripts) = (&game.world().company, game.shipped_scripts());
            let (action, results) = match panel {
                Panel::Parties => ("party-list", company.parties_json()),
                Panel::Players => ("player-list", company.players_json()),
                _ => ("script-list", scripts.iter().map(|it| serde_json::json!(it)).collect()),
            };
            self.write(&Output::Found { action, results });
        }
        if std::mem::take(&mut self.owes_state) {
            self.write(&Output::State(json::describe_with_facts(game.world())));
        }
    }

    /// Keeps the job's first failure, or else its latest remark.
    fn note(&mut self, result: Done) {
        let job = self.job.as_mut().filter(|job| job.result.is_ok());
        if let Some(job) = job.filter(|_| result != Ok(String::new())) {
            job.result = result;
        }
    }

    /// Writes the new messages. The log folds repeats into one entry, so the serials tell how many are new.
    fn write_messages(&mut self, game: &Game) {
        let entries = game.world().messages.iter().rev();
        let new: Vec<_> =
            entries.take_while(|it| self.is_ready && it.serial > self.last_message).collect();
        for entry in new.into_iter().rev() {
            let channel = entry.message.topic.channel();
            let channel = if channel == Channel::Other { "general" } else { channel.name() };
            let since = std::mem::replace(&mut self.last_message, entry.serial);
            for _ in 0..(entry.serial - since).min(entry.count.into()) {
                self.write(&Output::Message { text: &entry.message.plain_text(), channel });
            }
        }
    }

    fn write_map(&mut self) {
        if let Some(MapName { path, name }) = self.map.clone().filter(|_| self.is_ready) {
            self.write(&Output::Map { id: &path, name: &name });
        }
    }

    fn write_question(&mut self, game: &Game) {
        question(game).inspect(|text| self.write(&Output::Question { text }));
    }

    fn write_done(&mut self, line: &str, result: &Done) {
        let (Ok(reason) | Err(reason)) = result;
        self.write(&Output::Done { line, ok: result.is_ok(), reason });
    }

    fn write(&mut self, output: &Output) {
        serde_json::to_writer(&mut self.output, output).expect("an event has only string keys");
        self.output.push(b'\n');
    }
}

fn question(game: &Game) -> Option<String> {
    Some(game.client().query()?.prompt.iter().join("\n"))
}
