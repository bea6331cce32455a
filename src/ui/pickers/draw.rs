//! How a picker looks.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Picker, Row};
use crate::action::Action;
use crate::keymap::Mode;
use crate::ui::glyphs::Glyphs;
use crate::ui::style;
use crate::ui::widgets::{Canvas, after, item, prose, row};
use crate::world::World;

const WIDEST: u16 = 110;
const WIDEST_GROUP: usize = 14;
const VERB_COLUMNS: u16 = 33;

impl Picker {
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, world: &World, glyphs: &mut Glyphs) {
        let inside = after(area, 1, 1);
        let inside = Rect { width: inside.width.saturating_sub(1).min(WIDEST), ..inside };
        let body = Rect { height: inside.height.saturating_sub(1), ..inside };
        let rows = self.rows(world);
        self.follow(&rows);
        let title = match self.menu.as_ref().map(|menu| menu.ids.as_slice()) {
            None => self.source.title(world),
            Some(&[id]) => rows
                .iter()
                .find(|row| row.id == id)
                .map_or("It is gone".into(), |row| row.text.clone()),
            Some(ids) => format!("{} chosen", ids.len()),
        };
        canvas.rule(row(area, 0), &title);
        match self.menu {
            Some(_) => self.draw_menu(canvas, body, world),
            None => self.draw_rows(canvas, body, &rows, world, glyphs),
        }
        self.draw_footer(
            canvas,
            row(inside, body.height),
            (rows.len() > body.height.into()).then_some(rows.len()),
        );
    }

    fn draw_rows(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        rows: &[Row],
        world: &World,
        glyphs: &mut Glyphs,
    ) {
        let visible = self.selection.visible(rows.len(), area.height);
        self.select(rows);
        if rows.is_empty() {
            canvas.line(area, Span::styled("  Nothing.", style::QUIET));
        }
        let widest = rows.iter().map(|row| row.group.len()).max().unwrap_or(0).min(WIDEST_GROUP);
        for (line_area, index) in area.rows().zip(visible.clone()) {
            let Row { id, letter, group, text, detail, figure } = &rows[index];
            let begins_group = index == visible.start || rows[index - 1].group != *group;
            let group = format!("{:<widest$.widest$} ", if begins_group { group } else { "" });
            let is_current = index == self.selection.index;
            let tick = if self.ticked.contains(id) { '+' } else { ' ' };
            let marks = format!(
                "{}{tick}{} ",
                if is_current { '›' } else { ' ' },
                letter.filter(|_| !self.filtering).unwrap_or(' ')
            );

            let mut line = Line::from_iter([
                Span::styled(group, style::QUIET),
                Span::styled(marks, style::KEY),
            ]);
            line.extend(
                self.source
                    .glyph(*id, world, glyphs)
                    .into_iter()
                    .flat_map(|glyph| item::named(glyph, "")),
            );
            // The detail may hold "cursed", so a long name is what gives way.
            let taken = line.width()
                + figure.len()
                + 2
                + if self.source.takes_several() { detail.len() } else { 0 };
            let room = usize::from(area.width).saturating_sub(taken).max(12);
            line.push_span(Span::styled(
                format!("{text:.room$}"),
                if is_current { style::CHOSEN } else { Default::default() },
            ));
            line.push_span(Span::styled(format!(" {detail}"), style::DETAIL));
            canvas.ends(line_area, line, figure.as_str());
        }
    }

    fn draw_menu(&mut self, canvas: &mut Canvas, area: Rect, world: &World) {
        let Some(menu) = &mut self.menu else { return };
        let verbs = self.source.verbs(&menu.ids, world);
        for (line_area, index) in area.rows().zip(menu.selection.visible(verbs.len(), area.height))
        {
            let (verb, label) = verbs[index];
            let key =
                canvas.keymap.key_for(&[Mode::Verbs], &Action::Verb(verb)).unwrap_or_default();
            let (mark, ink) = if index == menu.selection.index {
                ('›', style::CHOSEN)
            } else {
                (' ', Default::default())
            };
            canvas.line(
                line_area,
                Span::styled(format!("{mark} {key} "), style::KEY) + Span::styled(label, ink),
            );
        }
        if let [id] = *menu.ids {
            let area = after(area, VERB_COLUMNS, 0);
            canvas.lines(area, prose::wrap(&self.source.describe(id, world), area.width));
        }
    }

    fn draw_footer(&self, canvas: &mut Canvas, area: Rect, overflowing_rows: Option<usize>) {
        if let Some(text) = self.notice.clone().or(self.count.label()) {
            return canvas.line(area, Span::styled(text, style::HEADING));
        }
        if self.menu.is_some() {
            let hints = [
                (Action::Cancel, "back"),
                (Action::Accept, "do it"),
                (Action::Slot(0), "keep in the first quick slot"),
            ];
            return canvas.hints(area, &[Mode::List], &hints);
        }
        let place = overflowing_rows
            .map(|rows| format!("{}/{rows}", self.selection.index + 1))
            .unwrap_or_default();
        canvas.line(area, Line::styled(&place, style::QUIET).right_aligned());
        let mut area = Rect { width: area.width.saturating_sub(place.len() as u16), ..area };
        if self.filtering {
            canvas.line(area, "Find:");
            return self.filter.draw(canvas, after(area, 6, 0), true);
        }
        if !self.filter.value().is_empty() {
            let filter = Line::styled(format!("\"{}\"  ", self.filter.value()), style::HEADING);
            canvas.line(area, filter.clone());
            area = after(area, filter.width() as u16, 0);
        }
        let mut hints =
            vec![(Action::Cancel, "close"), (Action::Accept, "choose"), (Action::Filter, "find")];
        hints.extend(self.source.takes_several().then_some((Action::Tick, "tick")));
        hints.extend(self.source.hints());
        canvas.hints(area, self.modes(), &hints);
    }
}
