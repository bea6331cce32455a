//! Decides what to say of the game, and when.
//!
//! Speech is slower than a fight. What is urgent or was asked for is said at once. The rest waits until
//! the voice has caught up, and is then said as things stand, so that waiting shortens it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::doors::Doors;
use super::enemies::Enemies;
use super::fight::{Fight, is_blow};
use super::voice::Voice;
use crate::action::Verbosity;
use crate::faces::Look;
use crate::game::Game;
use crate::game::describe::Underfoot;
use crate::protocol::{Point, Topic};
use crate::world::messages::Entry;

/// Older messages give way in a fight. They stay in the log.
const MAX_WAITING: usize = 3;

/// For this long after a command, what happens is taken for its effect.
const EFFECT_TIME: Duration = Duration::from_secs(3);

/// So much is said of a sign that has been read on this map before.
const WORDS_OF_A_KNOWN_SIGN: usize = 4;
const MAX_KNOWN_SIGNS: usize = 256;

const MAX_THINGS_UNDERFOOT: usize = 4;

#[derive(Default)]
pub struct Narrator {
    pub voice: Voice,
    /// The serial and the repeat count of the last message that was taken from the log, and its text.
    last_message: (u64, u32, String),
    waiting: VecDeque<String>,
    skipped: usize,
    prompt: Option<String>,
    /// Without its digits, which count the seconds.
    trouble: Option<String>,
    has_greeted: bool,
    commanded_at: Option<Instant>,
    play: Play,
}

/// What has been said of the character in play.
#[derive(Default)]
struct Play {
    /// The map's visit and name.
    place: Option<(u32, String)>,
    /// The visit and revision of the map, and the revision of the faces, when enemies were last looked for.
    followed: (u32, u64, u64),
    enemies: Enemies,
    doors: Doors,
    known_signs: FxHashSet<String>,
    fight: Fight,
    is_hungry: bool,
    failed_steps: Option<u64>,
    /// The ends of a step that has failed.
    blocked: Option<(Point, Point)>,
    was_travelling: bool,
    turn_began_at: Option<Point>,
    /// `None` if what is underfoot is to be said even if it is the same.
    underfoot: Option<(Point, Underfoot)>,
}

impl Narrator {
    /// Call when `fight` or `shoot` has taken a turn. If that was a step, the enemy's place is said.
    pub fn handle_turn(&mut self, game: &Game) {
        self.play.turn_began_at = Some(game.world().map.player());
    }

    pub fn handle_command(&mut self, now: Instant) {
        self.commanded_at = Some(now);
    }

    fn follows_command(&self, now: Instant) -> bool {
        self.commanded_at.is_some_and(|at| now < at + EFFECT_TIME)
    }

    /// Makes any trouble, the map's name and what is underfoot be said again.
    pub fn forget_place(&mut self) {
        (self.trouble, self.play.place, self.play.underfoot) = (None, None, None);
    }

    /// `greeting` is said when play first begins.
    pub fn poll_lines(
        &mut self,
        game: &mut Game,
        greeting: &str,
        verbosity: Verbosity,
        now: Instant,
    ) -> Vec<String> {
        self.voice.due = None;
        self.tell_trouble(game, now);
        let has_character =
            game.is_playing() || game.client().is_spectator() && game.client().has_player();
        let is_playing = has_character && !game.world().map.is_incomplete();
        if is_playing {
            self.tell_urgent(game, now);
        } else if !has_character {
            self.play = Play::default();
        }
        self.take_messages(game, now);
        if is_playing {
            self.tell_rest(game, verbosity, now);
            if self.play.place.is_some() && !std::mem::replace(&mut self.has_greeted, true) {
                self.voice.lines.push(greeting.into());
            }
        }
        self.tell_waiting(now);
        let prompt = game.prompt().or_else(|| game.replies().prompt());
        if self.prompt != prompt {
            self.voice.lines.extend(prompt.clone());
            self.prompt = prompt;
        }
        std::mem::take(&mut self.voice.lines)
    }

    /// Takes and counts a line that matters little, if the voice is silent and there is no fight.
    /// Call it after [`Self::poll_lines`].
    pub fn fill_silence(
        &mut self,
        line: impl FnOnce() -> Option<String>,
        now: Instant,
    ) -> Option<String> {
        let is_free = !self.is_fighting() && self.voice.is_silent(now);
        self.voice.say(is_free.then(line)??, now);
        self.voice.lines.pop()
    }

    fn tell_trouble(&mut self, game: &Game, now: Instant) {
        let trouble = game.trouble();
        let words = trouble.as_ref().map(|text| text.replace(char::is_numeric, ""));
        if std::mem::replace(&mut self.trouble, words.clone()) != words {
            let end = game.is_playing().then(|| "The game answers again.".into());
            trouble.or(end).into_iter().for_each(|line| self.voice.alarm(line, now));
        }
    }

    fn tell_urgent(&mut self, game: &mut Game, now: Instant) {
        let (world, low_health) = (game.world(), game.alerts().settings.low_health);
        let health = self.play.fight.handle_stats(&world.stats, low_health.into(), now);
        health.into_iter().for_each(|line| self.voice.alarm(line, now));
        let is_hungry = game.alerts().is_hungry(world);
        if !std::mem::replace(&mut self.play.is_hungry, is_hungry) && is_hungry {
            self.voice.say("You are hungry. Eat something.".into(), now);
        }

        let followed = (world.map.visit(), world.map.revision(), world.faces.revision());
        let earlier = std::mem::replace(&mut self.play.followed, followed);
        if earlier.0 != followed.0 {
            (self.play.enemies, self.play.blocked, self.play.underfoot) = Default::default();
            (self.play.doors, self.play.known_signs, self.play.failed_steps) = Default::default();
        }
        let place = (followed.0, world.whereabouts());
        if !game.client().awaits_map_name() && self.play.place.as_ref() != Some(&place) {
            let line =
                if place.1.is_empty() { "A new map.".into() } else { format!("In {}.", place.1) };
            self.voice.say(line, now);
            self.play.place = Some(place);
        }
        if earlier != followed || !self.play.enemies.are_gone() {
            let vanished = self.play.enemies.follow(game.in_view(), &game.world().map, now);
            self.play.fight.handle_vanished(vanished, now);
        }
        if earlier != followed {
            self.play.doors.follow(game.doors(), &game.world().map, self.follows_command(now));
        }
        if self.play.enemies.are_urgent() {
            self.play.enemies.take_news().into_iter().for_each(|line| self.voice.alarm(line, now));
        }
    }

    /// Many signs speak whenever they are stepped on, and are cut short the second time.
    fn read(&mut self, text: String, topic: Topic, now: Instant) {
        let known = &mut self.play.known_signs;
        if topic.is_inscription()
            && known.len() < MAX_KNOWN_SIGNS
            && !known.insert(text.clone())
            && !self.follows_command(now)
        {
            let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
            return self
                .voice
                .read(format!("Again: {}", words.take(WORDS_OF_A_KNOWN_SIGN).join(" ")), now);
        }
        self.voice.read(text, now);
    }

    fn is_fighting(&self) -> bool {
        self.play.fight.has_blows() || self.play.enemies.are_near()
    }

    fn take_messages(&mut self, game: &mut Game, now: Instant) {
        if game.world().messages.latest() == self.last_message.0 {
            return;
        }
        let (tracker, player) = (&game.client().queue.tracker, game.world().map.player());
        let stepped_at = tracker.unconfirmed.front().map(|step| player + step.direction.offset());
        let aimed_at = stepped_at.and_then(|place| game.blocker(place)).filter(Look::is_in_the_way);
        for Entry { message, count, serial } in game.world().messages.after(self.last_message.0) {
            let text = match game.replies().number(*serial) {
                Some(number) => message.plain_text().replacen(" - ", &format!("{number}. "), 1),
                None => message.plain_text(),
            };
            let (_, counted, last) =
                std::mem::replace(&mut self.last_message, (*serial, *count, text.clone()));
            let (topic, is_repeat) = (message.topic, text == last);
            if is_blow(topic) {
                let new = count.saturating_sub(if is_repeat { counted } else { 0 });
                self.play.fight.handle_blows(
                    message,
                    new as usize,
                    aimed_at.clone().map(|it| it.name),
                    now,
                );
            } else if topic == Topic::CAPTION {
                // The reader has these by their events.
            } else if topic == Topic::DESCRIPTION
                || topic.is_prose()
                || game.replies().number(*serial).is_some()
            {
                self.read(text, topic, now);
            } else if self.voice.is_echo(&text, now) {
                // A key that is pressed again and again brings the same answer each time.
            } else if topic.is_harm() {
                self.voice.alarm(text, now);
            } else if !self.is_fighting() {
                self.voice.read(text, now);
            } else if topic.is_urgent() || matches!(topic, Topic::SAY | Topic::TELL) {
                self.voice.say(text, now);
            } else if !self.waiting.contains(&text) {
                self.waiting.push_back(text);
                self.skipped +=
                    self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING)).count();
            }
        }
    }

    fn tell_waiting(&mut self, now: Instant) {
        while !self.waiting.is_empty()
            && self.voice.has_time(now)
            && let Some(text) = self.waiting.pop_front()
        {
            self.voice.say(text, now);
        }
        if self.skipped > 0 && !self.is_fighting() {
            let skipped = std::mem::take(&mut self.skipped);
            self.voice.say(format!("Messages not read out: {skipped}."), now);
        }
    }

    fn tell_rest(&mut self, game: &mut Game, verbosity: Verbosity, now: Instant) {
        let tracker = &game.client().queue.tracker;
        let is_travelling = game.is_travelling();
        if self.play.failed_steps.replace(tracker.failures).is_some_and(|it| it != tracker.failures)
        {
            self.play.blocked = tracker.last_failure.filter(|_| !is_travelling);
        }
        let player = game.world().map.player();
        // A step at an enemy is a blow.
        self.play.blocked.take_if(|(from, to)| *from != player || self.play.enemies.stands_on(*to));
        if std::mem::replace(&mut self.play.was_travelling, is_travelling) && !is_travelling {
            self.play.underfoot = None;
        }

        if let Some(due) = self.play.fight.due
            && self.voice.has_come(due, now)
            && self.voice.has_time(now)
        {
            let (mut summary, killed) =
                self.play.fight.take_summary(&game.world().stats, verbosity);
            self.play.enemies.handle_kills(&killed);
            if !killed.is_empty() && self.play.enemies.are_gone() {
                summary += " No enemy in view.";
            }
            self.voice.say(summary, now);
        }
        if self.play.enemies.have_news() && self.voice.has_time(now) {
            self.play.enemies.take_news().into_iter().for_each(|line| self.voice.say(line, now));
        }
        if self.play.turn_began_at.is_some_and(|at| at != player) && self.voice.has_time(now) {
            self.play.turn_began_at = None;
            let place = self.play.enemies.whereabouts(game.aim().target);
            place
                .filter(|_| verbosity > Verbosity::Brief)
                .into_iter()
                .for_each(|it| self.voice.say(it, now));
        }
        if self.play.doors.have_news() && self.voice.has_time(now) {
            self.play
                .doors
                .take_news(player)
                .into_iter()
                .for_each(|line| self.voice.say(line, now));
        }
        if let Some((_, to)) = self.play.blocked
            && self.voice.has_time(now)
        {
            self.play.blocked = None;
            match game.blocker(to) {
                Some(look) if look.is_in_the_way() => {
                    self.voice.say(format!("Blocked: {}.", look.name), now)
                }
                _ if self.is_fighting() || self.play.doors.has_opened(to) => {}
                _ => self.voice.say("Blocked.".into(), now),
            }
        }
        let is_named =
            self.play.place.as_ref().is_some_and(|place| place.0 == game.world().map.visit());
        if is_named && (!is_travelling || verbosity == Verbosity::Full) {
            self.tell_underfoot(game, verbosity, now);
        }
    }

    fn tell_underfoot(&mut self, game: &mut Game, verbosity: Verbosity, now: Instant) {
        let (player, here) = (game.world().map.player(), game.underfoot());
        let (has_things, has_floor) = match &self.play.underfoot {
            None => (true, here.things.is_empty()),
            Some((place, told)) => {
                // A large building is one thing, and what has been picked up is no news.
                let has_things = here.things.iter().any(|thing| !told.things.contains(thing));
                let is_each = verbosity == Verbosity::Full && *place != player;
                let has_floor = verbosity > Verbosity::Brief && here.floor != told.floor;
                (has_things || is_each, has_floor && !self.is_fighting() || is_each)
            }
        };
        let things = here.things.iter().filter(|_| has_things);
        let more = things.clone().count().saturating_sub(MAX_THINGS_UNDERFOOT);
        let more = (more > 0).then(|| format!("{more} more"));
        let floor = Some(here.floor.to_string()).filter(|floor| has_floor && !floor.is_empty());
        let names = things.take(MAX_THINGS_UNDERFOOT).cloned().chain(more).chain(floor).join(", ");
        if !names.is_empty() {
            if !self.voice.has_time(now) {
                return;
            }
            self.voice.say(format!("Here: {names}."), now);
        }
        // The server empties the list before it fills it again.
        if here != Underfoot::default() {
            self.play.underfoot = Some((player, here));
        }
    }
}
