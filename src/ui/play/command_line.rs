//! The command line: editing, history and completion.

use itertools::{Itertools, chain};
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::action::{Action, Motion, SERVER_COMMANDS, parse_line, play_actions};
use crate::game::Game;
use crate::keymap::Mode;
use crate::protocol::request::may_hold_password;
use crate::protocol::{Item, Tag};
use crate::script::shipped;
use crate::ui::outcome::Outcome;
use crate::ui::page::Page;
use crate::ui::widgets::field::Field;
use crate::ui::widgets::{Canvas, after, row};
use crate::ui::{Input, style};
use crate::world::World;

/// In these, any word may be a player's name.
const SPEECH: [&str; 7] = ["chat", "gsay", "me", "reply", "say", "shout", "tell"];

/// Other commands that take a player's name: emotes, and those of a dungeon master.
const TAKE_A_PLAYER: &str = "banish bow cry dance follow freeze frown glare grin growl hug kick \
    kiss laugh lick muzzle nod nudge poke puke shake shrug slap smile sneeze sniff spit summon \
    teleport thank wave whistle wink";

pub struct CommandLine {
    field: Field,
    /// What the key that opened the line has put in it.
    start: String,
    /// Whether the server has been asked who is playing. That is done once for a line.
    has_asked: bool,
    /// The line before the last key, if that was a Tab which the server's answer may serve better.
    before_tab: Option<String>,
    /// While going through the history: what had been typed, and how far back the line is from.
    recall: Option<(String, usize)>,
    /// Whole lines, and which of them has been put in.
    completions: (Vec<String>, Option<usize>),
}

impl CommandLine {
    pub fn new(start: &str, draft: Option<String>) -> Self {
        Self {
            field: Field::new(draft.as_deref().unwrap_or(start)),
            start: start.into(),
            has_asked: false,
            before_tab: None,
            recall: None,
            completions: (Vec::new(), None),
        }
    }

    /// The line, if the player has added to it and it holds no password.
    pub fn into_draft(self) -> Option<String> {
        let line = self.field.value();
        (!self.start.starts_with(line.trim()) && !may_hold_password(line)).then(|| line.into())
    }

    pub fn is_speech(&self) -> bool {
        command(self.field.value()).is_some_and(|command| SPEECH.contains(&&*command))
    }

    pub fn handle_players(&mut self, game: &Game) {
        if let Some(line) = self.before_tab.take() {
            (self.field, self.completions) = (Field::new(&line), (Vec::new(), None));
            self.complete(game);
        }
    }

    pub fn handle(&mut self, input: Input, game: &Game) -> Outcome {
        if input != Input::Action(&Action::Complete) {
            self.completions = (Vec::new(), None);
        }
        self.before_tab = None;
        let history = &game.profile().history;
        match input {
            _ if self.field.handle(input) => self.recall = None,
            Input::Action(Action::Cancel) => return Outcome::Close,
            Input::Action(Action::Accept) => return self.submit(),
            Input::Action(Action::Complete)
                if !self.has_asked && takes_player(self.field.value()) =>
            {
                (self.has_asked, self.before_tab) = (true, Some(self.field.value().into()));
                self.complete(game);
                return Outcome::PerformAndStay(Action::LearnPlayers);
            }
            Input::Action(Action::Complete) => self.complete(game),
            Input::Action(Action::Select(Motion::Previous)) => self.recall(1, history),
            Input::Action(Action::Select(Motion::Next)) => self.recall(-1, history),
            _ => {}
        }
        Outcome::Stay
    }

    /// A line that is refused stays open, to be corrected.
    fn submit(&self) -> Outcome {
        let line = self.field.value().trim();
        parse_line(line)
            .map_or_else(Outcome::Refuse, |actions| Outcome::Submit(line.into(), actions))
    }

    /// Goes through the earlier lines that begin with what was typed.
    fn recall(&mut self, further: isize, history: &[String]) {
        let (typed, age) = self.recall.get_or_insert_with(|| (self.field.value().into(), 0));
        let earlier = history.iter().rev().filter(|line| line.starts_with(typed.as_str()));
        let lines: Vec<&String> = [&*typed].into_iter().chain(earlier).collect();
        *age = age.saturating_add_signed(further).min(lines.len() - 1);
        self.field = Field::new(lines[*age]);
    }

    /// Completes the prefix that all candidates share; further presses cycle through them.
    fn complete(&mut self, game: &Game) {
        let (lines, chosen) = &mut self.completions;
        if lines.len() > 1 {
            let next = chosen.map_or(0, |index| (index + 1) % lines.len());
            (self.field, *chosen) = (Field::new(&lines[next]), Some(next));
            return;
        }
        *lines = completions(self.field.value().trim_start(), game);
        if let (Some(first), Some(last)) = (lines.first(), lines.last()) {
            let pairs = first.chars().zip(last.chars());
            let shared: String = pairs.map_while(|(a, b)| (a == b).then_some(a)).collect();
            if shared.len() >= self.field.value().trim_start().len() {
                self.field = Field::new(&shared);
            }
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        canvas.line(area, "›");
        self.field.draw(canvas, after(row(area, 0), 2, 0), true);
        let hints = [
            (Action::Cancel, "close"),
            (Action::Complete, "complete"),
            (Action::Select(Motion::Previous), "earlier"),
        ];
        canvas.hints(after(area, 0, 1), &[Mode::Command, Mode::Form], &hints);

        let names = self.candidates(self.completions.1.unwrap_or(0)).join(" · ");
        if !names.is_empty() {
            let above = Rect { y: area.y.saturating_sub(1), height: 1, ..area };
            canvas.clear(above);
            canvas.line(above, Span::styled(names, style::DETAIL));
        }
    }

    pub fn page(&self) -> Page {
        let notice = self.candidates(0).join(", ");
        // What is printed stays in the terminal's history, and is said aloud.
        let text = match self.field.value().trim_start().split_once(' ') {
            Some((command, rest)) if may_hold_password(self.field.value()) => {
                format!("{command} {}", "*".repeat(rest.chars().count()))
            }
            _ => self.field.value().into(),
        };
        Page { notice, field: Some(("Command".into(), text)), ..Page::default() }
    }

    /// The words that the line may be completed with, if there are several.
    fn candidates(&self, skipped: usize) -> impl Iterator<Item = &str> {
        let (lines, _) = &self.completions;
        lines.iter().filter(|_| lines.len() > 1).skip(skipped).take(40).map(|line| {
            let words = line.trim_end();
            let parts =
                if takes_player(words) { words.rsplit_once(' ') } else { words.split_once(' ') };
            parts.map_or(words, |parts| parts.1)
        })
    }
}

/// The first word in lower case, once a space has ended it.
fn command(line: &str) -> Option<String> {
    Some(line.trim_start().split_once(' ')?.0.to_lowercase())
}

fn takes_player(line: &str) -> bool {
    let mut commands = SPEECH.into_iter().chain(TAKE_A_PLAYER.split(' '));
    command(line).is_some_and(|command| commands.any(|it| it == command))
}

/// The line with its last word made into each player's name that begins so.
fn with_players(typed: &str, world: &World) -> Vec<String> {
    let (before, start) = typed.rsplit_once(' ').unwrap_or_default();
    let fits = |name: &&str| {
        name.to_lowercase().starts_with(&start.to_lowercase())
            && !name.contains(';')
            && *name != world.player.name.as_str()
    };
    world
        .company
        .names()
        .filter(fits)
        .map(|name| format!("{before} {name} "))
        .sorted()
        .dedup()
        .collect()
}

/// The whole lines that `typed` may be meant to be, sorted.
fn completions(typed: &str, game: &Game) -> Vec<String> {
    if takes_player(typed) {
        return with_players(typed, game.world());
    }
    let typed = typed.to_lowercase();
    let lines: Vec<String> = match typed.split_once(' ') {
        None => {
            // `inv` is only another name for `items`, and would stand in the way of `invoke`.
            let actions = play_actions().map(|spec| spec.name).filter(|&name| name != "inv");
            let commands =
                SERVER_COMMANDS.iter().filter_map(|(command, _)| command.split(' ').next());
            let names = chain!(actions, commands, game.scripts().lua.commands());
            names.filter(|name| name.starts_with(&typed)).map(|name| format!("{name} ")).collect()
        }
        Some((command, start)) => {
            let mut names = arguments(command, game.world());
            // Other players can name things, and what follows a `;` would be a command.
            names.retain(|name| !name.contains(';'));
            let start = start.trim_start();
            let begins_so = |name: &str| name.to_lowercase().starts_with(start);
            // "heal" should find "potion of healing", but only if no name begins that way.
            let loosely = !names.iter().any(|name| begins_so(name));
            names.retain(|it| begins_so(it) || loosely && it.to_lowercase().contains(start));
            names.iter().map(|name| format!("{command} {name}")).collect()
        }
    };
    lines.into_iter().sorted().dedup().collect()
}

fn arguments<'w>(command: &str, world: &'w World) -> Vec<&'w str> {
    let name = |item: &'w Item| item.name.singular.as_str();
    match command {
        "cast" | "invoke" | "prepare" => {
            world.spells.values().map(|spell| spell.name.as_str()).collect()
        }
        "use_skill" | "ready_skill" => {
            world.known_skills().into_iter().map(|(_, name, _)| name.as_str()).collect()
        }
        "take" | "get" => {
            let location = world.open_container().map_or(Tag::GROUND, |container| container.tag);
            world.items.at(location).filter(|item| item.weight.is_some()).map(name).collect()
        }
        "apply" | "drop" | "examine" | "mark" | "lock" | "throw" | "use" | "empty" => {
            world.inventory().map(name).collect()
        }
        "script-list" => shipped::names().collect(),
        _ => Vec::new(),
    }
}
