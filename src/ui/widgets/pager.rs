//! A long text to scroll through.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Canvas, after, cut, hint_rows, is_narrow, prose, row};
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
        self.rows.1.extend(wrap(&lines, self.rows.0));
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
            self.rows = (width, wrap(&self.lines, width));
        }
        u16::try_from(self.rows.1.len()).unwrap_or(u16::MAX).saturating_add(1 + hint_rows(width))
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
        let (rows, mut body) = (&self.rows.1, after(area, 1, 1));
        let footer = cut(&mut body, hint_rows(area.width));
        self.page = usize::from(body.height).max(1);
        canvas.focus = Some(body.as_position());
        self.top = self.top.min(rows.len().saturating_sub(self.page));

        canvas.rule(row(area, 0), &self.title);
        canvas.lines(body, rows.iter().skip(self.top).take(self.page).cloned());
        let hints = [
            (Action::Cancel, "close"),
            (Action::Select(Motion::PageDown), "more"),
            (Action::Select(Motion::PageUp), "back"),
        ];
        let scrolls = rows.len() > self.page;
        // A narrow window turns pages by their number.
        let shown = if scrolls && !canvas.is_narrow() { 3 } else { 1 };
        let mut hints = [&hints[..shown], self.hints].concat();
        hints.extend(self.topics.first().map(|_| (Action::NextTab, "open a topic")));
        canvas.hints(footer, &[Mode::Menu], &hints);
        if scrolls {
            let last_row = after(footer, 0, footer.height.saturating_sub(1));
            let last_row = Rect { width: last_row.width.saturating_sub(1), ..last_row };
            canvas.page_number(last_row, self.top + self.page, rows.len());
        }
    }
}

/// Wraps a dialog's text for a window of this `width`.
pub fn wrap(lines: &[Line], width: u16) -> Vec<Line<'static>> {
    let wrap = if is_narrow(width) { prose::wrap_tables } else { prose::wrap };
    wrap(lines, width.saturating_sub(2))
}

/// Writes at the right end of a pager's top rule.
pub fn draw_mark(canvas: &mut Canvas, area: Rect, text: &str) {
    let mark = Line::from(Span::styled(format!(" {text} "), style::HEADING));
    canvas.line(row(area, 0), mark.right_aligned());
}
