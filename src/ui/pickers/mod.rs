//! Lists to choose from: items, spells, skills and the rest all work the same way.
//!
//! Rows are made afresh from the world each time, so a list stays true while the game goes on. The
//! choice is held by a row's id, never by its place, so it cannot slip onto a neighbour.

mod abilities;
mod company;
mod draw;
mod found;
mod help_topics;
mod items;
mod journal;
mod messages;
mod page;
mod palette;
mod pickup;
mod purpose;
mod scripts;
mod sightings;

use std::collections::BTreeSet;

pub use abilities::{Skills, Spells};
pub use company::Company;
pub use found::Results;
pub use help_topics::HelpTopics;
pub use items::{Items, Tab};
pub use journal::{Knowledge, Quests};
pub use messages::Messages;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
pub use palette::Palette;
pub use pickup::Pickup;
pub use purpose::ItemsFor;
use ratatui::text::Line;
pub use scripts::Scripts;
pub use sightings::Sightings;

use super::Input;
use super::outcome::Outcome;
use super::widgets::field::Field;
use super::widgets::selection::Selection;
use crate::action::{Action, Count, Verb};
use crate::keymap::Mode;
use crate::protocol::Tag;
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::world::World;
use crate::world::faces::Sprite;

#[derive(Default)]
pub struct Row {
    pub id: u32,
    pub letter: Option<char>,
    /// A heading, shown on the first of each run of rows that share it.
    pub group: String,
    pub text: String,
    /// Shown after the text, and searched with it.
    pub detail: String,
    /// A weight, cost or key, shown at the right edge.
    pub figure: String,
}

fn letter(index: usize) -> Option<char> {
    ('a'..='z').chain('A'..='Z').nth(index)
}

/// Gives each row a letter by its position, which suits lists that seldom change.
fn lettered(rows: impl IntoIterator<Item = Row>) -> Vec<Row> {
    rows.into_iter().enumerate().map(|(index, row)| Row { letter: letter(index), ..row }).collect()
}

/// What a list shows, and what can be done with it.
pub trait Source {
    fn title(&self, world: &World) -> String;

    fn rows(&self, world: &World) -> Vec<Row>;

    /// Called before each frame, for a list that keeps rows of its own.
    fn refresh(&mut self, _world: &World, _glyphs: &mut Glyphs) {}

    /// The verbs on offer, with their labels. If there is only one, choosing a row does it.
    fn verbs(&self, _ids: &[u32], _world: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Use, "")]
    }

    /// By default a verb performs its [`command`](Self::command).
    fn act(&mut self, verb: Verb, ids: &[u32], _count: u32, world: &World) -> Outcome {
        let command = ids.first().and_then(|&id| self.command(verb, id, world));
        command.map_or(Outcome::Stay, |it| Outcome::Perform(vec![Action::parse_or_edit(&it)]))
    }

    /// The command line that would do the same from a quick slot.
    fn command(&self, _verb: Verb, _id: u32, _world: &World) -> Option<String> {
        None
    }

    fn glyph(&self, _id: u32, _world: &World, _glyphs: &mut Glyphs) -> Option<Glyph> {
        None
    }

    /// What the row's portrait shows.
    fn sprite(&self, _id: u32, _world: &World) -> Option<Sprite> {
        None
    }

    /// The row's figure for the reader mode.
    fn spoken_figure(&self, row: &Row, _world: &World) -> String {
        row.figure.clone()
    }

    fn describe(&self, _id: u32, _world: &World) -> Vec<Line<'static>> {
        Vec::new()
    }

    /// What to show beside the list about the row that the cursor is on. `None` leaves no room for it.
    fn notes(&self, _id: Option<u32>, _world: &World) -> Option<Vec<Line<'static>>> {
        None
    }

    /// The items whose facts the list would show, the most wanted first.
    fn items_shown(&self, _current: Option<u32>, _world: &World) -> Vec<Tag> {
        Vec::new()
    }

    fn can_tick(&self, _id: u32, _world: &World) -> bool {
        true
    }

    /// The rows that come ticked. A list that has such rows acts on ticked ones only.
    fn proposed(&self, _world: &World) -> Option<Vec<u32>> {
        None
    }

    /// Words for the title, about all the ticked rows together.
    fn total(&self, _ids: &[u32], _world: &World) -> Option<String> {
        None
    }

    /// Handles an action that is special to this list, such as changing tabs.
    fn handle(&mut self, _action: &Action, _world: &World) -> Outcome {
        Outcome::Stay
    }

    /// Goes on to the list's next order, if it has several.
    fn sort(&mut self) {}

    fn hints(&self) -> Vec<(Action, &'static str)> {
        Vec::new()
    }

    fn takes_several(&self) -> bool {
        false
    }

    /// Whether a long text is cut to leave room for its detail, which for an item may hold "cursed".
    fn keeps_detail(&self) -> bool {
        self.takes_several()
    }

    /// Whether the rows are places on the map, which mean nothing on the next one.
    fn holds_places(&self) -> bool {
        false
    }

    /// Whether typing filters the list at once, by fuzzy search with the best match first.
    fn is_searched(&self) -> bool {
        false
    }
}

/// The second stage: what to do with the rows that were chosen.
struct VerbMenu {
    ids: Vec<u32>,
    selection: Selection,
}

pub struct Picker {
    source: Box<dyn Source>,
    selection: Selection,
    /// The row that the player has moved to or been shown as chosen.
    current: Option<u32>,
    ticked: BTreeSet<u32>,
    /// The rows that have been proposed, and so are not ticked a second time.
    proposed: BTreeSet<u32>,
    filter: Field,
    filtering: bool,
    count: Count,
    menu: Option<VerbMenu>,
    /// Shown in place of the hints, until the next key.
    notice: Option<String>,
    numbering: page::Numbering,
}

impl Picker {
    pub fn new(source: impl Source + 'static) -> Self {
        Self {
            filtering: source.is_searched(),
            source: Box::new(source),
            selection: Selection::default(),
            current: None,
            ticked: BTreeSet::new(),
            proposed: BTreeSet::new(),
            filter: Field::default(),
            count: Count::default(),
            menu: None,
            notice: None,
            numbering: page::Numbering::default(),
        }
    }

    pub fn modes(&self) -> &'static [Mode] {
        match self.menu {
            Some(_) => &[Mode::Verbs, Mode::List],
            None if self.filtering => &[Mode::Line, Mode::Form],
            None => &[Mode::List],
        }
    }

    pub fn holds_places(&self) -> bool {
        self.source.holds_places()
    }

    pub fn items_shown(&self, world: &World) -> Vec<Tag> {
        self.source.items_shown(self.current, world)
    }

    /// The rows that pass the filter.
    fn rows(&self, world: &World) -> Vec<Row> {
        let rows = self.source.rows(world);
        if self.filter.value().trim().is_empty() {
            return rows;
        }
        let kind = if self.source.is_searched() { AtomKind::Fuzzy } else { AtomKind::Substring };
        let filter = self.filter.value().to_lowercase();
        let pattern = Pattern::new(&filter, CaseMatching::Ignore, Normalization::Smart, kind);
        let (mut matcher, mut scratch) = (Matcher::default(), Vec::new());
        let scored = rows.into_iter().filter_map(|row| {
            let words = [&row.text, " ", &row.detail, " ", &row.group].concat();
            Some((pattern.score(Utf32Str::new(&words, &mut scratch), &mut matcher)?, row))
        });
        let mut scored: Vec<_> = scored.collect();
        if self.source.is_searched() {
            // What a row is called counts for more than what is said about it.
            scored.sort_by_cached_key(|(score, row)| {
                let (name, typed) = (row.text.trim().to_lowercase(), filter.trim());
                let likeness = [name == typed, name.starts_with(typed), name.contains(typed)];
                std::cmp::Reverse((likeness, *score))
            });
        }
        scored.into_iter().map(|(_, row)| row).collect()
    }

    /// The rows to be shown now, with the selection and the proposed ticks brought up to date.
    fn fresh_rows(&mut self, world: &World, glyphs: &mut Glyphs) -> Vec<Row> {
        self.source.refresh(world, glyphs);
        let rows = self.rows(world);
        self.follow(&rows);
        for id in self.source.proposed(world).into_iter().flatten() {
            self.ticked.extend(self.proposed.insert(id).then_some(id));
        }
        rows
    }

    fn menu_title(&self, ids: &[u32], rows: &[Row]) -> String {
        match *ids {
            [id] => rows.iter().find(|it| it.id == id).map_or("It is gone", |it| &it.text).into(),
            _ => format!("{} chosen", ids.len()),
        }
    }

    /// Moves the selection along with its row. If that is gone, the next frame shows a new choice.
    fn follow(&mut self, rows: &[Row]) {
        if let Some(index) = rows.iter().position(|row| Some(row.id) == self.current) {
            self.selection.index = index;
        }
    }

    fn select(&mut self, rows: &[Row]) {
        self.current = rows.get(self.selection.index).map(|row| row.id);
    }

    /// Only what can be seen is acted on, so a row that a filter hides does not count as ticked.
    fn chosen(&self, rows: &[Row], world: &World) -> Vec<u32> {
        let ids = || rows.iter().map(|row| row.id);
        let ticked: Vec<_> = ids().filter(|id| self.ticked.contains(id)).collect();
        let current = ids().find(|&id| Some(id) == self.current);
        let current = current.filter(|_| self.source.proposed(world).is_none());
        if ticked.is_empty() { Vec::from_iter(current) } else { ticked }
    }

    pub fn handle(&mut self, input: Input, world: &World) -> Outcome {
        self.notice = None;
        if self.menu.is_none() && self.filtering && self.filter.handle(input) {
            (self.selection.index, self.current) = (0, None);
            return Outcome::Stay;
        }
        let rows = self.rows(world);
        self.follow(&rows);
        if self.current.is_none() {
            self.select(&rows);
        }
        match input {
            Input::Action(Action::Count(digit)) => self.count.push(*digit),
            Input::Action(action) if self.menu.is_some() => {
                return self.handle_in_menu(action, world);
            }
            Input::Action(action) => return self.handle_in_list(action, &rows, world),
            Input::Text(_) | Input::Row(_) => {
                let is_meant = |row: &&Row| match input {
                    Input::Text(typed) => row.letter.is_some() && row.letter == typed.parse().ok(),
                    _ => input == Input::Row(row.id),
                };
                if let Some(row) = rows.iter().find(is_meant).filter(|_| self.menu.is_none()) {
                    self.current = Some(row.id);
                    if self.ticked.is_empty() && self.source.proposed(world).is_none() {
                        return self.choose(vec![row.id], world);
                    }
                    self.tick(row.id, world);
                }
            }
        }
        Outcome::Stay
    }

    fn tick(&mut self, id: u32, world: &World) {
        if !self.ticked.remove(&id) && self.source.can_tick(id, world) {
            self.ticked.insert(id);
        }
    }

    fn handle_in_list(&mut self, action: &Action, rows: &[Row], world: &World) -> Outcome {
        let several = self.source.takes_several();
        let has_filter = self.filtering || !self.filter.value().is_empty();
        match action {
            Action::Select(motion) => {
                self.selection.handle(*motion, rows.len());
                self.select(rows);
            }
            Action::Filter => self.filtering = true,
            // With many matches left, the list gets its keys back, so that several can be ticked.
            Action::Accept if self.filtering && several && rows.len() != 1 => {
                self.filtering = false
            }
            Action::Accept => return self.choose(self.chosen(rows, world), world),
            Action::Tick if !several => return self.choose(self.chosen(rows, world), world),
            Action::Tick => {
                self.current.into_iter().for_each(|id| self.tick(id, world));
                self.selection.index = (self.selection.index + 1).min(rows.len().saturating_sub(1));
                self.select(rows);
            }
            Action::TickAll if several && self.ticked.is_empty() => {
                let ids = rows.iter().map(|row| row.id);
                self.ticked = ids.filter(|&id| self.source.can_tick(id, world)).collect()
            }
            Action::TickAll => self.ticked.clear(),
            Action::Verb(Verb::Sort) => {
                (self.selection.index, self.current) = (0, None);
                self.source.sort();
            }
            Action::Verb(verb) => return self.act(*verb, &self.chosen(rows, world), world),
            Action::Slot(slot) => {
                return self.fill_slot(*slot, &self.chosen(rows, world), 0, world);
            }
            Action::Cancel if self.source.is_searched() || !has_filter => return Outcome::Close,
            Action::Cancel => (self.filter, self.filtering) = (Field::default(), false),
            Action::NextTab | Action::Increase | Action::Decrease => {
                (self.selection.index, self.current) = (0, None);
                self.ticked.clear();
                return self.source.handle(action, world);
            }
            _ => {}
        }
        Outcome::Stay
    }

    fn handle_in_menu(&mut self, action: &Action, world: &World) -> Outcome {
        let Some(menu) = &mut self.menu else { return Outcome::Stay };
        let verbs = self.source.verbs(&menu.ids, world);
        let (ids, index) = (menu.ids.clone(), menu.selection.index);
        match action {
            Action::Select(motion) => menu.selection.handle(*motion, verbs.len()),
            Action::Accept if let Some(&(verb, _)) = verbs.get(index) => {
                return self.act(verb, &ids, world);
            }
            Action::Verb(verb) => return self.act(*verb, &ids, world),
            Action::Slot(slot) => return self.fill_slot(*slot, &ids, index, world),
            Action::Cancel => (self.menu, self.count) = (None, Count::default()),
            _ => {}
        }
        Outcome::Stay
    }

    fn choose(&mut self, ids: Vec<u32>, world: &World) -> Outcome {
        match *self.source.verbs(&ids, world) {
            [] => {}
            [(only, _)] => return self.act(only, &ids, world),
            _ => self.menu = Some(VerbMenu { ids, selection: Selection::default() }),
        }
        Outcome::Stay
    }

    fn act(&mut self, verb: Verb, ids: &[u32], world: &World) -> Outcome {
        let is_offered = self.source.verbs(ids, world).iter().any(|&(it, _)| it == verb);
        if ids.is_empty() || !is_offered {
            return Outcome::Stay;
        }
        (self.menu, self.filtering, self.filter) =
            (None, self.source.is_searched(), Field::default());
        self.ticked.clear();
        // These verbs replace the rows by another list or page, so the selection starts again.
        if verb == Verb::Open || (verb == Verb::Apply && self.source.takes_several()) {
            (self.selection.index, self.current) = (0, None);
        }
        self.source.act(verb, ids, self.count.take(), world)
    }

    fn fill_slot(&mut self, slot: usize, ids: &[u32], verb_index: usize, world: &World) -> Outcome {
        let command = match (ids, self.source.verbs(ids, world).get(verb_index)) {
            (&[id], Some(&(verb, _))) => self.source.command(verb, id, world),
            _ => None,
        };
        self.notice = Some(match &command {
            Some(command) => format!("Quick slot {} is now `{}`.", slot + 1, command.trim()),
            None => "That cannot go in a quick slot.".into(),
        });
        command.map_or(Outcome::Stay, |line| Outcome::PerformAndStay(Action::FillSlot(slot, line)))
    }
}
