//! A picker in the reader mode, where a number chooses a row and letters narrow the list.

use itertools::{Itertools, chain};

use super::{Picker, Row};
use crate::action::{Action, Motion};
use crate::keymap::{Keymap, Mode};
use crate::ui::Input;
use crate::ui::glyphs::Glyphs;
use crate::ui::outcome::Outcome;
use crate::ui::page::{self, Page, ROWS_READ, plain, plain_lines};
use crate::world::World;

/// Up to this many ticked rows are named.
const MAX_NAMED: usize = 6;

#[derive(Default)]
pub struct Numbering {
    /// A row's number is its place here, counted from 1. It stays when other rows go.
    ids: Vec<u32>,
    /// The number that has been typed so far.
    typed: usize,
    /// Whether the rows from the cursor on are to be read.
    is_due: bool,
    /// Whether the player has moved to the current row, and so wants to hear of it.
    has_moved: bool,
    notice: Option<String>,
}

impl Picker {
    pub fn handle_numbered(&mut self, input: Input, world: &World) -> Outcome {
        let digit = match input {
            _ if self.menu.is_some() => return self.handle(input, world),
            Input::Action(&Action::Count(digit)) => Some(digit.into()),
            Input::Text(text) => text.parse().ok().filter(|&digit: &usize| digit < 10),
            Input::Action(_) | Input::Row(_) => None,
        };
        let typed = std::mem::take(&mut self.numbering.typed);
        self.numbering.notice = None;
        if let Some(digit) = digit {
            self.go_to_number([typed * 10 + digit, digit], world);
            return Outcome::Stay;
        }
        match input {
            Input::Text(_) => self.filtering = true,
            // Clearing the filter first would have the whole list read again.
            Input::Action(Action::Cancel) => return Outcome::Close,
            Input::Action(Action::Accept) if self.rows(world).is_empty() => {
                self.numbering.notice =
                    Some("There is nothing to choose. Escape closes the list.".into())
            }
            Input::Action(Action::Select(motion)) => {
                let is_page = matches!(motion, Motion::PageUp | Motion::PageDown);
                (self.numbering.is_due, self.numbering.has_moved) = (is_page, !is_page);
            }
            // Of rows that come ticked, one can still be picked out.
            Input::Action(Action::Accept) if typed > 0 && self.source.proposed(world).is_some() => {
                return self.choose(Vec::from_iter(self.current), world);
            }
            // A row that was chosen by number is acted on, however many others match.
            Input::Action(Action::Accept) if self.numbering.has_moved => self.filtering = false,
            _ => {}
        }
        self.handle(input, world)
    }

    /// Whether the last key has changed the filter.
    pub fn is_narrowing(&self) -> bool {
        self.current.is_none() && !self.filter.value().is_empty()
    }

    /// Goes to the first of `numbers` that a row has.
    fn go_to_number(&mut self, numbers: [usize; 2], world: &World) {
        let rows = self.rows(world);
        let id = |number: usize| {
            let id = *self.numbering.ids.get(number.checked_sub(1)?)?;
            rows.iter().any(|row| row.id == id).then_some((number, id))
        };
        match numbers.into_iter().find_map(id) {
            Some((number, id)) => {
                (self.current, self.numbering.typed, self.numbering.has_moved) =
                    (Some(id), number, true);
                // Space ticks the row, instead of going into the filter.
                self.filtering = self.source.is_searched();
            }
            None => self.numbering.notice = Some(format!("There is no row {}.", numbers[0])),
        }
    }

    fn row_in_words(&self, row: &Row, world: &World) -> String {
        let number = self.numbering.ids.iter().position(|&id| id == row.id).unwrap_or(0) + 1;
        let figure = self.source.spoken_figure(row, world);
        let tick = if self.ticked.contains(&row.id) { "ticked" } else { "" };
        let detail = row.detail.replace(['(', ')'], "");
        let parts = [&row.text, tick, detail.trim_start_matches("- "), &figure];
        format!("{number}. {}", parts.map(plain).iter().filter(|it| !it.is_empty()).join(", "))
    }

    /// The rows from the cursor on, with their groups.
    fn listing(&self, rows: &[Row], world: &World) -> Vec<String> {
        let rest = rows.get(self.selection.index..).unwrap_or_default();
        let (read, more) = rest.split_at(rest.len().min(ROWS_READ.into()));
        let groups = read.chunk_by(|one, next| one.group == next.group).flat_map(|rows| {
            let group = rows.first().map(|it| plain(&it.group)).filter(|it| !it.is_empty());
            chain!(group.map(|it| it + ":"), rows.iter().map(|row| self.row_in_words(row, world)))
        });
        groups.chain((!more.is_empty()).then(|| format!("And {} more.", more.len()))).collect()
    }

    pub fn page(&mut self, keymap: &Keymap, world: &World, glyphs: &mut Glyphs) -> Page {
        let (starts_again, rows) = (self.current.is_none(), self.fresh_rows(world, glyphs));
        if self.menu.is_some() {
            return self.menu_page(&rows, keymap, world);
        }
        let (ids, numbering) = (rows.iter().map(|row| row.id).collect_vec(), &mut self.numbering);
        if starts_again {
            (numbering.is_due, numbering.has_moved) =
                (numbering.ids != ids || ids.is_empty(), false);
            numbering.ids.clear();
        }
        numbering.ids =
            std::mem::take(&mut numbering.ids).into_iter().chain(ids).unique().collect();
        self.selection.visible(rows.len(), ROWS_READ);
        self.select(&rows);

        // What follows a title's first rule, such as the weight carried, changes often.
        let title = self.source.title(world);
        let (title, figures) = title.split_once(" ─ ").unwrap_or((&title, ""));
        let title = match (self.filter.value().trim(), rows.is_empty()) {
            ("", false) => title.to_owned(),
            ("", true) => format!("{title}: nothing"),
            (filter, _) => format!("{filter}: {} found", rows.len()),
        };
        let is_due = std::mem::take(&mut self.numbering.is_due);
        let figures =
            Some(plain(figures)).filter(|_| starts_again && self.filter.value().is_empty());
        let lines =
            if is_due { chain!(figures, self.listing(&rows, world)).collect() } else { Vec::new() };
        let current = rows.get(self.selection.index).filter(|_| self.numbering.has_moved);
        let notes = current.and_then(|row| self.source.notes(Some(row.id), world));
        let notice = self.notice.clone().or(self.numbering.notice.clone());
        Page {
            title,
            lines,
            hints: self.hints_in_words(keymap, rows.len(), world),
            notice: notice.unwrap_or_else(|| self.ticks_in_words(&rows, world)),
            chosen: current.map(|row| self.row_in_words(row, world)).unwrap_or_default(),
            details: plain_lines(notes.iter().flatten()),
            field: None,
        }
    }

    fn ticks_in_words(&self, rows: &[Row], world: &World) -> String {
        let ticked = rows.iter().filter(|row| self.ticked.contains(&row.id)).collect_vec();
        let total = self.source.total(&ticked.iter().map(|row| row.id).collect_vec(), world);
        let names = match ticked.len() {
            0 if self.proposed.is_empty() => return String::new(),
            0 => return "Nothing is ticked.".into(),
            1..=MAX_NAMED => ticked.iter().map(|row| &row.text).join(", "),
            count => format!("{count} rows"),
        };
        plain(format!("Ticked: {}.", chain!([names], total).join(", ")))
    }

    fn hints_in_words(&self, keymap: &Keymap, rows: usize, world: &World) -> String {
        let accept = match self.source.proposed(world) {
            Some(_) => "after a number, just that row, and else all that is ticked",
            None => "choose",
        };
        let mut hints = vec![(Action::Accept, accept), (Action::Cancel, "close")];
        hints.extend(
            (rows > ROWS_READ.into()).then_some((Action::Select(Motion::PageDown), "more")),
        );
        hints.extend(self.source.takes_several().then_some((Action::Tick, "tick")));
        hints.extend(self.source.hints());
        format!("Type a number or a name. {}", page::hints(keymap, &[Mode::List], &hints))
    }

    fn menu_page(&mut self, rows: &[Row], keymap: &Keymap, world: &World) -> Page {
        let Some(menu) = &self.menu else { return Page::default() };
        let verbs = self.source.verbs(&menu.ids, world).into_iter().map(|(verb, label)| {
            let key = keymap.key_for(&[Mode::Verbs], &Action::Verb(verb)).unwrap_or_default();
            format!("{key}: {label}")
        });
        let lines = verbs.collect_vec();
        // A row's notes have been read when the cursor came to it.
        let details = match *menu.ids {
            [id] if self.source.notes(None, world).is_none() => {
                plain_lines(&self.source.describe(id, world))
            }
            _ => Vec::new(),
        };
        let back = page::hints(keymap, &[Mode::List], &[(Action::Cancel, "back")]);
        let count = if self.source.takes_several() {
            "For part of a stack, type a number first. "
        } else {
            ""
        };
        self.numbering.has_moved = false;
        Page {
            title: self.menu_title(&menu.ids, rows),
            chosen: lines.get(menu.selection.index).cloned().unwrap_or_default(),
            lines,
            hints: format!("{count}{back}"),
            notice: self.notice.clone().or(self.count.label()).unwrap_or_default(),
            details,
            field: None,
        }
    }
}
