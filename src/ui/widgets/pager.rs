//! A long text to scroll through.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Canvas, after, prose, row};
use crate::action::{Action, Motion};
use crate::keymap::Mode;
use crate::text::Text;
use crate::ui::page::{Page, plain_lines};
use crate::ui::style;
use crate::world::messages::Messages;

#[derive(Default)]
pub struct Pager {
    title: String,
    lines: Vec<Line<'static>>,
    /// `lines`, wrapped for this width.
    rows: (u16, Vec<Line<'static>>),
    top: usize,
    page: usize,
    /// The serial of the newest message when the pager was first drawn.
    opened_after: Option<u64>,
    pub hints: &'static [(Action, &'static str)],
    /// The topics of the server's help that the text refers to.
    pub topics: Vec<Text>,
}

impl Pager {
    pub fn new(title: &str, lines: Vec<Line<'static>>) -> Self {
        Self { title: title.into(), lines, page: 1, ..Self::default() }
    }

    pub fn page(&self) -> Page {
        Page { title: self.title.clone(), lines: plain_lines(&self.lines), ..Page::default() }
    }

    pub fn at_end(self) -> Self {
        Self { top: usize::MAX, ..self }
    }

    /// Whether the last line was in sight in the last frame, or is to be in the next.
    pub fn is_at_end(&self) -> bool {
        self.top.saturating_add(self.page) >= self.rows.1.len()
    }

    pub fn extend(&mut self, lines: Vec<Line<'static>>) {
        self.rows.1.extend(prose::wrap(&lines, self.rows.0.saturating_sub(2)));
        self.lines.extend(lines);
    }

    pub fn scroll(&mut self, motion: Motion) {
        self.top = match motion {
            Motion::Previous => self.top.saturating_sub(1),
            Motion::Next => self.top.saturating_add(1),
            Motion::PageUp => self.top.saturating_sub(self.page),
            Motion::PageDown => self.top.saturating_add(self.page),
            Motion::First => 0,
            Motion::Last => usize::MAX,
        };
    }

    /// The rows that it takes to show everything, with the title and the hints.
    pub fn height(&mut self, width: u16) -> u16 {
        if self.rows.0 != width {
            self.rows = (width, prose::wrap(&self.lines, width.saturating_sub(2)));
        }
        u16::try_from(self.rows.1.len() + 2).unwrap_or(u16::MAX)
    }

    /// A text that scrolls covers the message pane, so what arrives meanwhile is counted on its top rule.
    pub fn draw_over_messages(&mut self, canvas: &mut Canvas, area: Rect, messages: &Messages) {
        self.draw(canvas, area);
        let new = messages.after(*self.opened_after.get_or_insert(messages.latest())).count();
        if new > 0 && self.rows.1.len() > self.page {
            draw_mark(canvas, area, &format!("{new} new in messages"));
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.height(area.width);
        let (rows, footer) = (&self.rows.1, row(after(area, 1, 0), area.height.saturating_sub(1)));
        self.page = usize::from(area.height.saturating_sub(2)).max(1);
        self.top = self.top.min(rows.len().saturating_sub(self.page));

        canvas.rule(row(area, 0), &self.title);
        canvas.lines(after(area, 1, 1), rows.iter().skip(self.top).take(self.page).cloned());
        let hints = [
            (Action::Cancel, "close"),
            (Action::Select(Motion::PageDown), "more"),
            (Action::Select(Motion::PageUp), "back"),
        ];
        let scrolls = rows.len() > self.page;
        let mut hints = [&hints[..if scrolls { 3 } else { 1 }], self.hints].concat();
        hints.extend(self.topics.first().map(|_| (Action::NextTab, "open a topic")));
        canvas.hints(footer, &[Mode::Menu], &hints);
        if scrolls {
            let place = format!("{}/{} ", self.top + self.page, rows.len());
            canvas.line(footer, Line::styled(place, style::QUIET).right_aligned());
        }
    }
}

/// Writes at the right end of a pager's top rule.
pub fn draw_mark(canvas: &mut Canvas, area: Rect, text: &str) {
    let mark = Line::from(Span::styled(format!(" {text} "), style::HEADING));
    canvas.line(row(area, 0), mark.right_aligned());
}
