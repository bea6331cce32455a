//! The screens between connecting and playing.

mod account;
pub mod answering;
mod characters;
mod create;
mod form;
mod login;
mod screen;
mod start;

use ratatui::layout::{Offset, Rect};
use ratatui::text::{Line, Span};
pub use screen::{Lobby, Recovery};

use super::style;
use super::widgets::taps::Tap;
use super::widgets::{Canvas, after, cut, hint_rows, prose, row};
use crate::action::{Action, Motion, Panel};
use crate::client::Client;
use crate::keymap::Mode;

const BAR_WIDTH: usize = 30;

const NEXT_ROW: (Action, &str) = (Action::Select(Motion::Next), "next row");
const NEWS: (Action, &str) = (Action::Open(Panel::News), "news and rules");
const BACK: (Action, &str) = (Action::Cancel, "back");

/// Draws a screen's title and hints, and gives the area between them.
fn frame(canvas: &mut Canvas, title: &str, modes: &[Mode], hints: &[(Action, &str)]) -> Rect {
    let area = canvas.buffer.area;
    canvas.rule(row(area, 0), title);
    let mut rest = after(area, 1, 1);
    canvas.hints(cut(&mut rest, hint_rows(area.width)), modes, hints);
    let margin = u16::from(!canvas.is_narrow());
    let body = after(rest, margin, margin);
    canvas.focus = Some(body.as_position());
    Rect { width: body.width.saturating_sub(1), ..body }
}

/// Has a tap on a row choose it and then perform `then`, and notes if the row has the focus.
fn mark_row(canvas: &mut Canvas, area: Rect, index: usize, focused: bool, then: Option<Action>) {
    canvas.on_tap(area, Tap::Row(index as u32, then));
    if focused {
        canvas.focus = Some(area.as_position().offset(Offset::new(2, 0)));
    }
}

/// A row's label, marked when the row has the focus.
fn label(text: &str, focused: bool) -> Line<'static> {
    match focused {
        true => Line::styled(format!("› {text}"), style::HEADING),
        false => Line::raw(format!("  {text}")),
    }
}

/// Returns the rows that it takes.
fn draw_error(canvas: &mut Canvas, area: Rect, error: &str) -> u16 {
    let line = Span::styled(error.to_owned(), style::ERROR).into();
    let rows = prose::wrap(&[line], area.width);
    let height = area.height.min(rows.len().try_into().unwrap_or(u16::MAX));
    canvas.lines(area, rows);
    height
}

fn draw_loading(canvas: &mut Canvas, server: &str, client: &Client) {
    let body = frame(canvas, "glyphfire", &[Mode::Menu], &[(Action::Cancel, "give up")]);
    draw_progress(canvas, body, server, client);
}

fn draw_progress(canvas: &mut Canvas, body: Rect, server: &str, client: &Client) {
    if let Some(seconds) = client.reaching_relay {
        let doing = format!("Connecting to the relay for {server}… {seconds} s");
        return canvas.cut_text(body, &[doing.into()]);
    }
    let progress = client.progress();
    let doing = match progress.next {
        Some(next) => format!("Loading {next} from {server}…"),
        None => format!("Connecting to {server}…"),
    };
    let filled = (BAR_WIDTH * progress.done).div_ceil(progress.total.max(1));
    let (done, left) = ("█".repeat(filled), "░".repeat(BAR_WIDTH.saturating_sub(filled)));
    let bar = Line::from_iter([Span::styled(done, style::MANA), Span::styled(left, style::QUIET)]);
    canvas.cut_text(body, &[doing.into(), Line::default(), bar]);
}
