//! Where to play: the private world, a recent server, an address, or one from the public list.

use std::mem::replace;

use itertools::chain;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{NEXT_ROW, draw_error, frame, label, mark_row};
use crate::action::Action;
use crate::game::profile::Profile;
use crate::keymap::{Keymap, Mode};
use crate::metaserver::Listing;
use crate::protocol::Address;
use crate::text::Text;
use crate::ui::page::{self, Page, plain};
use crate::ui::widgets::field::Field;
use crate::ui::widgets::selection::Selection;
use crate::ui::widgets::{Canvas, after, row};
use crate::ui::{Input, Intent, style};

const TITLE: &str = "glyphfire: where to play Crossfire?";
const ADDRESS_LABEL: &str = "Another server:";
const PRIVATE_NOTE: &str = "on this machine; the first start downloads 30 MB";

enum Row {
    Recent(Address),
    Private,
    Address,
    Fetch,
    Public(Listing),
}

#[derive(Default)]
pub struct Start {
    selection: Selection,
    address: Field,
    listings: Vec<Listing>,
    fetching: bool,
    pub error: Option<String>,
}

impl Start {
    fn rows(&self, profile: &Profile) -> Vec<Row> {
        let recent = profile.servers.iter().rev().filter_map(|server| server.parse().ok());
        let public = self.listings.iter().cloned().map(Row::Public);
        chain!(recent.map(Row::Recent), [Row::Private, Row::Address, Row::Fetch], public).collect()
    }

    pub fn handle(&mut self, input: Input, profile: &Profile) -> Option<Intent> {
        let rows = self.rows(profile);
        match (input, rows.get(self.selection.index)?) {
            // Typing an address works from any row.
            _ if self.address.handle(input) => {
                self.selection.index = rows.iter().position(|row| matches!(row, Row::Address))?
            }
            (Input::Action(Action::Select(to)), _) => self.selection.handle(*to, rows.len()),
            (Input::Row(index), _) => self.selection.index = index as usize,
            (Input::Action(Action::Cancel), _) => return Some(Intent::Exit),
            // No server's address is a small number, so it is that of a row.
            (Input::Action(Action::Accept), Row::Address)
                if let Ok(number @ 1..) = self.address.value().parse::<usize>()
                    && let Some(row) = rows.get(number - 1) =>
            {
                (self.selection.index, self.address) = (number - 1, Field::default());
                return if matches!(row, Row::Address) { None } else { self.choose(row) };
            }
            (Input::Action(Action::Accept), row) => return self.choose(row),
            _ => {}
        }
        None
    }

    fn choose(&mut self, row: &Row) -> Option<Intent> {
        self.error = None;
        match row {
            Row::Recent(address) | Row::Public(Listing { address, .. }) => {
                Some(Intent::Connect(address.clone()))
            }
            Row::Address => {
                let address = self.address.value().parse();
                self.error =
                    address.as_ref().err().map(|it| format!("That is not an address: {it}."));
                address.ok().map(Intent::Connect)
            }
            Row::Private => Some(Intent::StartPrivateWorld),
            Row::Fetch => (!replace(&mut self.fetching, true)).then_some(Intent::FetchServerList),
        }
    }

    pub fn handle_listings(&mut self, listings: Result<Vec<Listing>, String>) {
        self.fetching = false;
        let error = match listings {
            Ok(listings) if listings.is_empty() => "The list names no servers.".into(),
            Ok(listings) => return self.listings = listings,
            Err(cause) => format!("No list could be fetched: {cause}"),
        };
        self.error = Some(Text::clean(&error).to_string());
    }

    /// A row's text, and a note on it.
    fn describe(&self, row: &Row) -> (String, String) {
        let (text, note) = match row {
            Row::Recent(address) => (address.to_string(), "played before"),
            Row::Private => ("Your private world".into(), PRIVATE_NOTE),
            Row::Address => (ADDRESS_LABEL.into(), ""),
            Row::Fetch if self.fetching => ("Public servers".into(), "fetching…"),
            Row::Fetch => ("Public servers".into(), "fetch the list"),
            Row::Public(Listing { address, players, comment }) => {
                (format!("  {:<32}{players:>3} playing", address.to_string()), comment.as_str())
            }
        };
        (text, note.into())
    }

    pub fn page(&self, profile: &Profile, keymap: &Keymap) -> Page {
        let rows = self.rows(profile);
        let lines = rows.iter().zip(1..).map(|(row, number)| match self.describe(row) {
            (text, note) if note.is_empty() => format!("{number}. {text} type its address"),
            (text, note) => plain(format!("{number}. {text}, {note}")),
        });
        let lines: Vec<_> = lines.collect();
        let is_typing = matches!(rows.get(self.selection.index), Some(Row::Address));
        let hints = page::hints(
            keymap,
            &[Mode::Form],
            &[(Action::Accept, "choose"), (Action::Cancel, "leave")],
        );
        Page {
            title: TITLE.into(),
            chosen: lines
                .get(self.selection.index)
                .filter(|_| !is_typing)
                .cloned()
                .unwrap_or_default(),
            lines,
            hints: format!("Type a number or an address. {hints}"),
            notice: self.error.clone().unwrap_or_default(),
            field: self.address.labelled("Number or address").filter(|_| is_typing),
            ..Page::default()
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, profile: &Profile) {
        let hints = [(Action::Accept, "choose"), NEXT_ROW, (Action::Cancel, "leave")];
        let body = frame(canvas, TITLE, &[Mode::Form], &hints);
        let rows = self.rows(profile);
        let spare_rows = if canvas.is_narrow() { 5 } else { 3 };
        let visible = self.selection.visible(rows.len(), body.height.saturating_sub(spare_rows));
        let below = after(body, 2, visible.len() as u16 + 1);
        for (area, index) in body.rows().zip(visible.clone()) {
            let focused = index == self.selection.index;
            let (text, note) = self.describe(&rows[index]);
            if !canvas.is_narrow() {
                canvas.line(
                    area,
                    label(&text, focused) + Span::styled(format!("  {note}"), style::QUIET),
                );
            } else {
                let (name, players) = text.trim_start().split_once("  ").unwrap_or((&text, ""));
                canvas.ends(area, label(name, focused), players.trim_start());
                if focused && self.error.is_none() {
                    canvas.cut_text(below, &[Span::styled(note, style::QUIET).into()]);
                }
            }
            let is_field = matches!(rows[index], Row::Address);
            mark_row(canvas, area, index, focused, (!is_field).then_some(Action::Accept));
            if is_field {
                let field = after(row(area, 0), ADDRESS_LABEL.len() as u16 + 3, 0);
                let field = Rect { width: field.width.min(40), ..field };
                self.address.draw_underlined(canvas, field, focused);
            }
        }
        if let Some(error) = &self.error {
            draw_error(canvas, below, error);
        }
    }
}
