//! Carries out an action, whoever has asked for it.

use std::time::Instant;

use itertools::Itertools;

use super::profile::Change;
use super::travel::Target;
use super::{Event, Game};
use crate::action::KeysAction::{Bind, Macro, Unbind};
use crate::action::{Action, ClientSetting, Panel, ProgramAction, actions};
use crate::client::{Command, Latch, Phase, Report, ScriptId, TooLong};
use crate::faces::things::Survey;
use crate::protocol::request::password_command;
use crate::protocol::{Act, DeleteCommand, Direction, Point, Stat};
use crate::text::Text;
use crate::world::map::FULL_LIGHT;

const MAX_REPEATS: u32 = 100;

/// The commands that a count repeats. For the others it is a number of items.
const REPEATED: [&str; 4] = ["search", "disarm", "use_skill", "stay"];

/// Limits a chain of quick slots that name each other.
const MAX_SLOT_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A key, or a line that was typed or came on stdin.
    Player,
    HeldKey,
    /// The player, who has said yes to a [`Response::Confirm`].
    Confirmed,
    Lua(ScriptId),
    Program(ScriptId),
}

impl Source {
    pub fn script(self) -> Option<ScriptId> {
        if let Self::Lua(script) | Self::Program(script) = self { Some(script) } else { None }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Response {
    /// The action is done, or under way.
    Accepted,
    /// The reason is in the message log already.
    Refused(String),
    /// A run or a stream of shots has begun. It soon ends, unless [`Game::hold_until`] prolongs it.
    Holding(Latch, Direction),
    /// The player must confirm the action by answering this question.
    Confirm(String, Action),
    /// The action is allowed, and is the front end's to carry out.
    Unhandled(Action),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error(
        "Your {0} is locked, so it stays with you. Starting gear vanishes for good when it is \
         dropped; unlock it first if you are sure."
    )]
    Locked(Text),
    #[error("a command that can erase the character is yours to type")]
    DeleteCommand(DeleteCommand),
    #[error(transparent)]
    TooLong(#[from] TooLong),
    /// A mistake that ends a Lua function.
    #[error("{0}")]
    Invalid(String),
    /// The action cannot be done just now. A Lua function goes on.
    #[error("{0}")]
    Impossible(String),
}

pub(super) type Result<T> = std::result::Result<T, Refusal>;

pub(super) fn impossible<T>(reason: impl Into<String>) -> Result<T> {
    Err(Refusal::Impossible(reason.into()))
}

impl Game {
    pub fn perform(&mut self, source: Source, action: &Action, now: Instant) -> Response {
        let response = self.open_slot(source, action).and_then(|action| {
            let action = self.recognise(source, action)?;
            self.permit(source, &action)?;
            match self.question_for(&action).filter(|_| source != Source::Confirmed) {
                Some(question) => Ok(Response::Confirm(question, action)),
                None if source.script().is_some() => self.carry_out(source, action, now),
                None => {
                    let (count, response) =
                        (self.count, self.carry_out(source, action.clone(), now)?);
                    self.note_for_again(action, count, &response);
                    Ok(response)
                }
            }
        });
        let response = response.unwrap_or_else(|refusal| self.refuse(source, &refusal, now));
        self.update(now);
        response
    }

    /// Replaces a quick slot by the action that it holds. Other actions are returned unchanged.
    fn open_slot(&self, source: Source, action: &Action) -> Result<Action> {
        let mut action = action.clone();
        for _ in 0..MAX_SLOT_DEPTH {
            let Action::Slot(slot) = action else { return Ok(action) };
            action = match self.slots().get(slot).filter(|line| !line.is_empty()) {
                Some(line) if source.script().is_none() => Action::parse_or_edit(line),
                Some(line) => Action::parse(line).map_err(|it| Refusal::Invalid(it.to_string()))?,
                None => impossible(format!(
                    "Quick slot {} is empty. To fill it, press its key on a spell, skill or item in a list.",
                    slot + 1
                ))?,
            };
        }
        impossible("These quick slots name each other.")
    }

    /// Replaces a command by the yielding action that it names, unless a script has taken the name.
    fn recognise(&self, source: Source, action: Action) -> Result<Action> {
        let yielding = match &action {
            Action::Send(line) if !self.scripts.lua.defines(line) => Action::parse_yielding(line),
            _ => None,
        };
        yielding.unwrap_or(Ok(action)).map_err(|usage| match source.script() {
            Some(_) => Refusal::Invalid(usage.to_string()),
            None => Refusal::Invalid(format!("Not understood: {usage}.")),
        })
    }

    fn permit(&self, source: Source, action: &Action) -> Result<()> {
        let invalid = |reason: &str| Err(Refusal::Invalid(reason.into()));
        match (action, source) {
            (Action::Suspend, _) if self.kiosk => impossible("There is no shell here."),
            // A guest's bindings are kept in memory.
            (Action::Keys(Bind(_) | Unbind(_) | Macro), _) if source.script().is_none() => Ok(()),
            _ if self.kiosk && action.reaches_outside() => {
                impossible("Guests can neither run programs nor change files here.")
            }
            (_, Source::Lua(_)) if action.reaches_outside() => {
                invalid("Lua may not start a program or change a file")
            }
            // A raw packet could hold `delete`, and then the answer to the server's question.
            (Action::Raw(_), Source::Lua(_)) => {
                invalid("Lua may not send a raw packet; use `game.send`")
            }
            (Action::Send(text) | Action::Queue(Command::Text(text, _)), _)
                if source.script().is_some() =>
            {
                DeleteCommand::of(text).map_or(Ok(()), |delete| Err(Refusal::DeleteCommand(delete)))
            }
            _ => Ok(()),
        }
    }

    /// The question that the player must confirm first, if the action could lose the character.
    fn question_for(&self, action: &Action) -> Option<String> {
        let world = self.world();
        let is_unsaved = self.is_playing() && world.stats.get(Stat::EXP) == 0;
        Some(match action {
            Action::Send(text) if !self.scripts.lua.defines(text) => match DeleteCommand::of(text)? {
                DeleteCommand::Quit => "On some servers `quit` erases your character. To stop playing, type `exit`. Send `quit`?",
                DeleteCommand::Delete => "`delete` erases your character for good. Send it?",
            }
            .into(),
            Action::Exit | Action::Disconnect if is_unsaved => format!(
                "{} has no experience yet, so the server will not save this character. Leave anyway?",
                world.player.name
            ),
            _ => return None,
        })
    }

    fn carry_out(&mut self, source: Source, action: Action, now: Instant) -> Result<Response> {
        let is_player = source.script().is_none();
        match action {
            Action::Send(line) if is_player && self.scripts.lua.defines(&line) => {
                self.call_lua(source, &line)?
            }
            Action::Send(text) => {
                let count = self.begin_action(source);
                self.record(source, &text, count);
                let word = text.split(' ').next().unwrap_or_default();
                if REPEATED.iter().any(|name| name.eq_ignore_ascii_case(word)) {
                    (0..self.repeats(count))
                        .try_for_each(|_| self.enqueue(source, text.as_str().into()))?;
                } else {
                    self.enqueue(source, Command::parse(text.clone(), count))?;
                }
                self.events.extend(is_player.then_some(Event::Sent(text)));
            }
            Action::Queue(command) => {
                if let (&Command::Act(Act::Look(offset)), true) = (&command, is_player) {
                    self.describe_if_dim(offset);
                }
                self.enqueue(source, command)?
            }
            Action::Raw(packet) => self.enqueue(source, Command::Raw(packet.into()))?,
            Action::Answer(answer) => self.client.reply(answer.expose()),
            Action::Move(direction) => match self.armed.take_if(|_| is_player) {
                Some(latch) => return self.start_hold(source, latch, direction, now),
                None => self.walk(source, direction)?,
            },
            Action::Hold(latch, Some(direction)) => {
                return self.start_hold(source, latch, direction, now);
            }
            Action::Hold(latch, None) => self.armed = Some(latch),
            Action::Count(digit) => match self.replies.word(digit) {
                Some(word) if self.count.is_empty() => {
                    return self.carry_out(source, Action::Send(format!("say {word}").into()), now);
                }
                _ => {
                    self.armed = None;
                    self.count.push(digit);
                }
            },
            // A key that is still held must not walk on past whatever stopped it.
            Action::Explore | Action::Map(_) if source == Source::HeldKey => {}
            Action::Explore => self.start_journey(Target::Unseen, now),
            Action::Travel(place) => self.travel_to_tile(place, now),
            Action::TravelToSpot(spot) => self.travel_to(spot, now),
            Action::Map(action) => self.perform_on_maps(source, action, now)?,
            Action::Combat(action) => self.perform_in_combat(source, action)?,
            Action::Describe(_) if source == Source::HeldKey => {}
            Action::Describe(subject) => self.describe(subject)?,
            Action::Again => return self.again(source, now),
            Action::Cancel => {
                self.clear_target();
                if self.scripts.lua.cancel(&mut self.client) {
                    self.inform("Cancelled.");
                }
                self.begin_action(Source::Player);
                self.client.queue.cancel_all();
                self.client.stop_repeating();
                self.appraisal.cancel();
            }
            Action::Item(verb, name) => self.use_named_item(source, verb, &name)?,
            Action::UseItems(verb, tags, count) => self.use_items(source, verb, &tags, count)?,
            Action::Items(action) => return self.perform_on_items(source, action, now),
            Action::Inscribe(spell) => self.inscribe(source, spell)?,
            Action::SetPickup(bits) => {
                // Noted at once, so that a second change does not undo an unconfirmed one.
                self.client.world.pickup = bits;
                self.enqueue(source, format!("pickup {bits}").as_str().into())?;
            }
            Action::FillSlot(slot, command) => {
                self.inform(&format!("Quick slot {} is now `{command}`.", slot + 1));
                self.remember(Change::Slot { owner: self.owner().profile_key(), slot, command });
            }
            Action::Lua(line) => self.call_lua(source, &line)?,
            Action::Program(action) => {
                self.scripts.programs.perform(&action, &mut self.client).or_else(impossible)?;
                let running = self.scripts.lua.running().join(", ");
                if action == ProgramAction::List && !running.is_empty() {
                    self.inform(&format!("In Lua: {running}."));
                }
            }
            Action::SwitchScript(name, is_on) => self.switch_script(&name, is_on, now)?,
            Action::Open(panel @ (Panel::Parties | Panel::Players)) => {
                return self.list_company(panel);
            }
            Action::LearnPlayers if self.client.may_be_repeating() => {}
            Action::LearnPlayers => self.client.ask_for(&[Report::Players]),
            Action::ClearMessages => self.client.world.messages.clear(),
            Action::Explain(name) => {
                for action in actions().filter(|action| action.name == name) {
                    self.inform(&format!("{}: {}.", action.usage(), action.help));
                }
            }
            Action::Setting(ClientSetting::Window(size)) => {
                self.client.queue.window = size.unwrap_or(self.client.queue.window);
                self.inform(&format!("The command window is {}.", self.client.queue.window));
            }
            Action::Setting(ClientSetting::FoodBell) => {
                let rings = !self.alerts.rings_for_hunger();
                self.alerts.settings.bell_on_hunger = Some(rings);
                let state = if rings { "on" } else { "off" };
                self.inform(&format!("The bell for low food is {state}."));
            }
            other => {
                self.armed.take_if(|_| is_player);
                return Ok(Response::Unhandled(other));
            }
        }
        Ok(Response::Accepted)
    }

    /// Queues a command. All commands pass here, so that item locks are checked for every source.
    pub(super) fn enqueue(&mut self, source: Source, command: Command) -> Result<()> {
        match (&command, source) {
            (&Command::Act(Act::Move { item, to, .. }), _) => self.check_lock(source, item, to)?,
            (&Command::Act(Act::Lock(item, locked)), Source::Program(script)) => {
                self.pending_locks.insert((script, item), locked);
            }
            _ => {}
        }
        Ok(self.client.queue.push(source.script(), command)?)
    }

    /// Older servers do not answer a look at a tile that is less than fully lit.
    fn describe_if_dim(&mut self, offset: Point) {
        let world = &self.client.world;
        let place = world.map.player() + offset;
        let is_dim = world.map.cell(place).is_some_and(|cell| cell.light < FULL_LIGHT);
        if is_dim && !self.client.dialect().looks_in_dim_light() {
            let mut survey = Survey::new(world, &mut self.classifier);
            let names = survey.covering(place, |thing| Some(thing.name(&world.map)));
            self.inform(&format!(
                "In the dim light you make out only: {}. To see more, bring a light.",
                names.iter().dedup().join(", ")
            ));
        }
    }

    /// Notes that the player has acted, and gives the count that was typed for the action.
    pub(super) fn begin_action(&mut self, source: Source) -> u32 {
        if source.script().is_some() {
            return 0;
        }
        (self.last_read, self.armed) = (self.client.world.messages.latest(), None);
        self.combat.may_step = false;
        self.replies.clear();
        self.count.take()
    }

    /// How often to do what has this count. The next key drops the repeats that are left.
    fn repeats(&mut self, count: u32) -> u32 {
        self.hold.is_cancelled_by_next_key |= count > 1;
        count.clamp(1, MAX_REPEATS)
    }

    fn walk(&mut self, source: Source, direction: Direction) -> Result<()> {
        let count = self.begin_action(source);
        (0..self.repeats(count)).try_for_each(|_| {
            self.record(source, direction.name(), 0);
            self.enqueue(source, Command::Step(direction))
        })
    }

    pub fn is_playing(&self) -> bool {
        self.client.phase() == Phase::Playing && !self.client.is_spectator()
    }

    /// A prompt for unfinished input: a count, or a run or shot that lacks its direction.
    pub fn prompt(&self) -> Option<String> {
        let armed = self.armed.map(|latch| format!("Which direction to {}?", latch.name()));
        armed.or(self.count.label())
    }

    pub fn is_recording_macro(&self) -> bool {
        self.macro_lines.is_some()
    }

    /// Begins a macro, or ends it and gives its lines.
    pub fn toggle_macro(&mut self) -> Option<Vec<String>> {
        let lines = self.macro_lines.take();
        self.macro_lines = lines.is_none().then(Vec::new);
        lines
    }

    /// Adds what the player has just done to the macro, if one is being recorded.
    pub(super) fn record(&mut self, source: Source, line: &str, count: u32) {
        if let Some(lines) = &mut self.macro_lines
            && matches!(source, Source::Player | Source::HeldKey)
            && password_command(line).is_none()
        {
            let digits = if count == 0 { String::new() } else { count.to_string() };
            lines.extend(digits.chars().map(|digit| format!("count {digit}")).chain([line.into()]));
        }
    }
}
