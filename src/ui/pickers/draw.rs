//! How a picker looks.

use ratatui::layout::{Position, Rect, Size};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Picker, Row};
use crate::action::Action;
use crate::keymap::Mode;
use crate::ui::glyphs::Glyphs;
use crate::ui::style;
use crate::ui::widgets::taps::Tap;
use crate::ui::widgets::{Canvas, after, cut, hint_rows, item, prose, row};
use crate::world::World;

const MAX_WIDTH: u16 = 110;
const MAX_GROUP_WIDTH: usize = 14;
const PORTRAIT_ROWS: u16 = 4;
const VERB_COLUMNS: u16 = 33;

/// The notes on a row stand beside a list that keeps this many columns, and else under one that keeps these rows.
const MIN_LIST: Size = Size::new(72, 5);
const NOTES: Size = Size::new(36, 2);

/// The mark before a row, and the style of its text.
fn highlight(is_current: bool) -> (char, Style) {
    if is_current { ('›', style::CHOSEN) } else { (' ', Style::new()) }
}

/// The areas of a list and of its notes, in a window of this `width`.
fn divide(body: Rect, width: u16) -> (Rect, Rect) {
    if let Some(columns) = width.checked_sub(NOTES.width + 3).filter(|&it| it >= MIN_LIST.width) {
        let list = Rect { width: columns.min(body.width), ..body };
        return (list, Rect { x: list.right() + 1, width: width - list.width - 3, ..body });
    }
    let rows = body.height.checked_sub(NOTES.height).filter(|&it| it >= MIN_LIST.height);
    let rows = rows.unwrap_or(body.height);
    (Rect { height: rows, ..body }, after(body, 0, rows))
}

/// All that a row says, since a narrow list cuts it short.
fn in_full(Row { text, detail, .. }: &Row) -> Line<'static> {
    Span::raw(text.trim().to_owned()) + Span::styled(format!(" {detail}"), style::DETAIL)
}

fn draw_notes(canvas: &mut Canvas, area: Rect, mut lines: Vec<Line<'static>>) {
    if area.height <= NOTES.height || canvas.is_narrow() {
        if lines.is_empty() {
            return;
        }
        let spans = lines.into_iter().flat_map(|line| {
            let Line { spans, style, .. } = line;
            spans.into_iter().map(move |span| span.patch_style(style)).chain([" ".into()])
        });
        lines = vec![spans.collect()];
    }
    canvas.fill(Rect { width: area.width.min(1), ..area }, '│');
    canvas.cut_text(after(area, 2, 0), &lines);
}

impl Picker {
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, world: &World, glyphs: &mut Glyphs) {
        let inside = after(area, 1, 1);
        let inside = Rect { width: inside.width.saturating_sub(1).min(MAX_WIDTH), ..inside };
        let mut body = inside;
        let footer = cut(&mut body, hint_rows(area.width));
        let rows = self.fresh_rows(world, glyphs);
        let title = match &self.menu {
            None => self.title(&rows, world),
            Some(menu) => self.menu_title(&menu.ids, &rows),
        };
        match title.split_once(" ─ ").filter(|_| canvas.is_narrow()) {
            Some((title, figures)) => {
                canvas.rule(row(area, 0), title);
                let figures = prose::wrap(&[figures.replace(" ─ ", ", ").into()], body.width);
                // Under the list they can grow, and no row moves from under a finger.
                canvas.lines(cut(&mut body, figures.len() as u16), figures);
            }
            None => canvas.rule(row(area, 0), &title),
        }
        let (list, notes) = match self.source.notes(None, world) {
            _ if canvas.is_narrow() => {
                let mut list = body;
                let notes = cut(&mut list, (body.height / 4).max(NOTES.height + 1));
                (list, notes)
            }
            Some(_) => divide(body, area.width),
            None => (body, Rect::ZERO),
        };
        if self.menu.is_some() {
            self.draw_menu(canvas, body, world);
        } else {
            let is_cut = self.draw_rows(canvas, list, &rows, world, glyphs);
            let current = rows.get(self.selection.index).filter(|_| is_cut && canvas.is_narrow());
            let lines = self.source.notes(self.current, world).unwrap_or_default();
            let notes = self.draw_portrait(canvas, notes, self.current, world);
            draw_notes(canvas, notes, current.map(in_full).into_iter().chain(lines).collect());
        }
        let overflowing_rows = (rows.len() > list.height.into()).then_some(rows.len());
        // In a narrow window the hints need all their room, so the page number stands on the rule.
        let place = if canvas.is_narrow() { Rect { y: area.y, ..footer } } else { footer };
        self.draw_footer(canvas, footer, place, overflowing_rows);
    }

    fn title(&self, rows: &[Row], world: &World) -> String {
        let ticked: Vec<_> =
            rows.iter().map(|it| it.id).filter(|it| self.ticked.contains(it)).collect();
        let total = self.source.total(&ticked, world).filter(|_| !ticked.is_empty());
        let total = total.map(|total| format!(" ─ {} ticked, {total}", ticked.len()));
        self.source.title(world) + &total.unwrap_or_default()
    }

    /// Returns what is left of `area`.
    fn draw_portrait(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        id: Option<u32>,
        world: &World,
    ) -> Rect {
        let portrait = canvas.portrait(
            id.and_then(|id| self.source.sprite(id, world)),
            area.height.min(PORTRAIT_ROWS),
        );
        match (canvas.draw_portrait(area, portrait), portrait) {
            (_, Some((_, rows))) if area.height > 2 * rows => after(area, 0, rows),
            (beside, _) => beside,
        }
    }

    /// Returns whether the chosen row is cut short.
    fn draw_rows(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        rows: &[Row],
        world: &World,
        glyphs: &mut Glyphs,
    ) -> bool {
        let mut is_cut = false;
        let visible = self.selection.visible(rows.len(), area.height);
        self.select(rows);
        if rows.is_empty() {
            canvas.line(area, Span::styled("  Nothing.", style::QUIET));
        }
        let widest = rows.iter().map(|row| row.group.len()).max().unwrap_or(0).min(MAX_GROUP_WIDTH);
        for (line_area, index) in area.rows().zip(visible.clone()) {
            let Row { id, letter, group, text, detail, figure } = &rows[index];
            let begins_group = index == visible.start || rows[index - 1].group != *group;
            let group = format!("{:<widest$.widest$} ", if begins_group { group } else { "" });
            let (group, text) = match canvas.is_narrow() {
                true => (String::new(), text.trim_end()),
                false => (group, text.as_str()),
            };
            let (mark, ink) = highlight(index == self.selection.index);
            let tick = if self.ticked.contains(id) { '+' } else { ' ' };
            let letter = letter.filter(|_| !self.filtering).unwrap_or(' ');
            let marks = Span::styled(format!("{mark}{tick}{letter} "), style::KEY);

            let mut line = Span::styled(group, style::QUIET) + marks;
            let glyph = self.source.glyph(*id, world, glyphs);
            line.extend(glyph.into_iter().flat_map(|glyph| item::named(glyph, "")));
            if index == self.selection.index {
                canvas.focus = Some(Position::new(area.x + line.width() as u16, line_area.y));
                let words = text.trim_end().len() + detail.len() + figure.len() + 2;
                is_cut = line.width() + words > area.width.into();
            }
            let kept_detail = if self.source.keeps_detail() { detail.len() } else { 0 };
            let kept_detail = kept_detail.min(usize::from(area.width) / 2);
            let taken = line.width() + figure.len() + 2 + kept_detail;
            let room = usize::from(area.width).saturating_sub(taken).max(12);
            let text = match text.trim_end().chars().count() > room {
                true => format!("{text:.0$}…", room - 1),
                false => format!("{text:.room$}"),
            };
            line.push_span(Span::styled(text, ink));
            line.push_span(Span::styled(format!(" {detail}"), style::DETAIL));
            canvas.ends(line_area, line, figure.as_str());
            canvas.on_tap(line_area, Tap::Row(*id, None));
        }
        is_cut
    }

    fn draw_menu(&mut self, canvas: &mut Canvas, area: Rect, world: &World) {
        let Some(menu) = &mut self.menu else { return };
        let verbs = self.source.verbs(&menu.ids, world);
        for (line_area, index) in area.rows().zip(menu.selection.visible(verbs.len(), area.height))
        {
            let (verb, label) = verbs[index];
            let key =
                canvas.keymap.key_for(&[Mode::Verbs], &Action::Verb(verb)).unwrap_or_default();
            let (mark, ink) = highlight(index == menu.selection.index);
            let key = Span::styled(format!("{mark} {key} "), style::KEY);
            if index == menu.selection.index {
                canvas.focus = Some(Position::new(area.x + key.width() as u16, line_area.y));
            }
            canvas.line(line_area, key + Span::styled(label, ink));
            let line_area = Rect { width: line_area.width.min(VERB_COLUMNS), ..line_area };
            canvas.on_tap(line_area, Tap::Perform(Action::Verb(verb)));
        }
        if let [id] = *menu.ids {
            let (x, y) =
                if canvas.is_narrow() { (0, verbs.len() as u16 + 1) } else { (VERB_COLUMNS, 0) };
            let area = self.draw_portrait(canvas, after(area, x, y), Some(id), world);
            canvas.cut_text(area, &self.source.describe(id, world));
        }
    }

    fn draw_footer(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        place: Rect,
        overflowing_rows: Option<usize>,
    ) {
        if let Some(text) = self.notice.clone().or(self.count.label()) {
            return canvas.cut_text(area, &[Span::styled(text, style::HEADING).into()]);
        }
        if self.menu.is_some() {
            let keep = (Action::Slot(0), "keep in the first quick slot");
            let hints = [(Action::Cancel, "back"), (Action::Accept, "do it"), keep];
            return canvas.hints(area, &[Mode::List], &hints);
        }
        let number = self.selection.index + 1;
        let taken = overflowing_rows.map_or(0, |rows| canvas.page_number(place, number, rows));
        let mut area = Rect { width: area.width - taken * u16::from(place == area), ..area };
        if self.filtering {
            canvas.line(area, "Find:");
            let hints = [(Action::Cancel, "close"), (Action::Accept, "choose")];
            canvas.hints(after(area, 0, 1), self.modes(), &hints);
            return self.filter.draw(canvas, after(row(area, 0), 6, 0), true);
        }
        if !self.filter.value().is_empty() {
            let filter = Line::styled(format!("\"{}\"  ", self.filter.value()), style::HEADING);
            canvas.line(area, filter.clone());
            area = after(area, filter.width() as u16, 0);
        }
        let accept = if self.proposed.is_empty() { "choose" } else { "confirm" };
        let mut hints =
            vec![(Action::Cancel, "close"), (Action::Accept, accept), (Action::Filter, "find")];
        hints.extend(self.source.takes_several().then_some((Action::Tick, "tick")));
        hints.extend(self.source.hints());
        // In a row that is too short for all, the plainest hint gives way.
        if hints.len() > 6 && area.width < 90 {
            hints.remove(1);
        }
        canvas.hints(area, self.modes(), &hints);
    }
}
