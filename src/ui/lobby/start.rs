//! Where to play: the private world, a recent server, an address, or one from the public list.

use std::mem::replace;

use itertools::chain;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{NEXT_ROW, draw_error, frame, label};
use crate::action::Action;
use crate::game::profile::Profile;
use crate::keymap::Mode;
use crate::metaserver::Listing;
use crate::protocol::Address;
use crate::text::Text;
use crate::ui::widgets::field::Field;
use crate::ui::widgets::selection::Selection;
use crate::ui::widgets::{Canvas, after, row};
use crate::ui::{Input, Intent, style};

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
            (Input::Action(Action::Cancel), _) => return Some(Intent::Exit),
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

    pub fn draw(&mut self, canvas: &mut Canvas, profile: &Profile) {
        let hints = [(Action::Accept, "choose"), NEXT_ROW, (Action::Cancel, "leave")];
        let body = frame(canvas, "glyphfire: where to play Crossfire?", &[Mode::Form], &hints);
        let rows = self.rows(profile);
        let visible = self.selection.visible(rows.len(), body.height.saturating_sub(3));
        for (area, index) in body.rows().zip(visible.clone()) {
            let focused = index == self.selection.index;
            let noted = |text: &str, note: &str| -> Line {
                label(text, focused) + Span::styled(format!("  {note}"), style::QUIET)
            };
            let line = match &rows[index] {
                Row::Recent(address) => noted(&address.to_string(), "played before"),
                Row::Private => noted("Your private world", PRIVATE_NOTE),
                Row::Address => label(ADDRESS_LABEL, focused),
                Row::Fetch if self.fetching => noted("Public servers", "fetching…"),
                Row::Fetch => noted("Public servers", "fetch the list"),
                Row::Public(Listing { address, players, comment }) => {
                    noted(&format!("  {:<32}{players:>3} playing", address.to_string()), comment)
                }
            };
            canvas.line(area, line);
            if matches!(rows[index], Row::Address) {
                let field = after(row(area, 0), ADDRESS_LABEL.len() as u16 + 3, 0);
                let field = Rect { width: field.width.min(40), ..field };
                self.address.draw_underlined(canvas, field, focused);
            }
        }
        if let Some(error) = &self.error {
            draw_error(canvas, after(body, 2, visible.len() as u16 + 1), error);
        }
    }
}
