//! Designing a new character.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{BACK, NEXT_ROW, draw_error, frame, label, mark_row};
use crate::action::{Action, Motion};
use crate::client::creation::Draft;
use crate::client::{AccountRequest, Client, check_name};
use crate::keymap::{Keymap, Mode};
use crate::protocol::Failure;
use crate::protocol::info::Origin;
use crate::text::Text;
use crate::ui::page::{self, Page, plain, plain_lines};
use crate::ui::widgets::field::Field;
use crate::ui::widgets::selection::Selection;
use crate::ui::widgets::taps::Tap;
use crate::ui::widgets::{Canvas, after, prose, row};
use crate::ui::{Input, style};
use crate::world::rules::Rules;

const LABEL_WIDTH: u16 = 10;
const FORM_WIDTH: u16 = 34;

/// The least rows for the description, where it stands under the form.
const DESCRIPTION_ROWS: u16 = 4;
const MAX_SCROLL: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Name,
    Race,
    Class,
    Choice(usize),
    Start,
    Stat(usize),
}

#[derive(Default)]
pub struct Create {
    name: Field,
    draft: Draft,
    selection: Selection,
    /// Once the player has moved a point, a change of class leaves the points alone.
    spread_by_hand: bool,
    /// Rows of the description that are scrolled away.
    scrolled: usize,
    /// How many of its rows are shown.
    page: usize,
    error: Option<(Row, String)>,
}

impl Create {
    pub fn new(name: &str, rules: &Rules) -> Self {
        Self { name: Field::new(name), draft: Draft::new(rules), ..Self::default() }
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.selection.index == 0 { &[Mode::Line, Mode::Form] } else { &[Mode::Form] }
    }

    fn rows(&self, rules: &Rules) -> Vec<Row> {
        let mut rows = vec![Row::Name, Row::Race, Row::Class];
        rows.extend((0..self.draft.answers.len()).map(Row::Choice));
        rows.extend((!rules.start_maps.is_empty()).then_some(Row::Start));
        rows.extend((0..self.draft.points.len()).map(Row::Stat));
        rows
    }

    pub fn handle(&mut self, input: Input, rules: &Rules) -> Option<AccountRequest> {
        let rows = self.rows(rules);
        let focus = rows.get(self.selection.index).copied().unwrap_or(Row::Name);
        if focus == Row::Name && self.name.handle(input) {
            return None;
        }
        if let Input::Row(index) = input {
            (self.selection.index, self.scrolled) = (index as usize, 0);
        }
        let Input::Action(action) = input else { return None };
        let (scrolled, step) = (std::mem::take(&mut self.scrolled), self.page.min(MAX_SCROLL));
        match action {
            Action::Select(Motion::PageDown) => self.scrolled = scrolled + step,
            Action::Select(Motion::PageUp) => self.scrolled = scrolled.saturating_sub(step),
            Action::Select(motion) => self.selection.handle(*motion, rows.len()),
            Action::Decrease => self.change(focus, -1, rules),
            Action::Increase => self.change(focus, 1, rules),
            Action::Accept => return self.submit(rules),
            _ => {}
        }
        None
    }

    fn change(&mut self, row: Row, by: i16, rules: &Rules) {
        let choices: Vec<_> = self.draft.choices(rules).collect();
        let turn = |index: &mut usize, length: usize| {
            *index =
                (*index + length).wrapping_add_signed(by.into()).checked_rem(length).unwrap_or(0);
        };
        match row {
            Row::Name => {}
            Row::Race => turn(&mut self.draft.race, rules.races.len()),
            Row::Class => turn(&mut self.draft.class, rules.classes.len()),
            Row::Start => turn(&mut self.draft.start_map, rules.start_maps.len()),
            Row::Choice(index) => {
                let count = choices.get(index).map_or(0, |choice| choice.options.len());
                self.draft.answers.get_mut(index).into_iter().for_each(|it| turn(it, count));
            }
            Row::Stat(index) => {
                self.draft.adjust(index, by, rules);
                self.spread_by_hand = true;
            }
        }
        if matches!(row, Row::Race | Row::Class) {
            if !self.draft.choices(rules).eq(choices) {
                self.draft.reset_answers(rules);
            }
            if !self.spread_by_hand {
                self.draft.spread_points(rules);
            }
        }
    }

    fn check(&self, rules: &Rules) -> Result<(), (Row, String)> {
        let name = self.name.value().trim();
        let verdict =
            if name.is_empty() { Err("Type a name first.".into()) } else { check_name(name) };
        verdict.map_err(|error| (Row::Name, error))?;
        let mut stats = rules.points.stat_names.iter().zip(&self.draft.points);
        match stats.position(|(name, &it)| i32::from(it) + self.draft.bonus(name, rules) < 1) {
            Some(index) => Err((Row::Stat(index), "Raise this to 1 or more.".into())),
            None => Ok(()),
        }
    }

    fn submit(&mut self, rules: &Rules) -> Option<AccountRequest> {
        self.error = self.check(rules).err();
        if let Some((faulty, _)) = self.error {
            self.selection.index = self.rows(rules).iter().position(|&row| row == faulty)?;
            return None;
        }
        Some(AccountRequest::CreateCharacter(self.name.value().trim().into(), self.draft.clone()))
    }

    /// Shows a refusal beside the name, since every other field was checked before sending.
    pub fn handle_refusal(&mut self, failure: &Failure) {
        self.selection.index = 0;
        self.error = Some((Row::Name, failure.reason.to_string()));
    }

    /// A row's label, its value, and what there is to know about it.
    fn describe(&self, row: Row, rules: &Rules) -> (String, String, Vec<Line<'static>>) {
        let origin = |label: &str, origin: Option<&Origin>| {
            let Origin { name, description, .. } = origin.cloned().unwrap_or_default();
            (label.into(), name.to_string(), prose::paragraphs(&description))
        };
        let about = |text: &str| prose::paragraphs(&Text::lines(text.as_bytes()));
        match row {
            Row::Name => {
                let advice = "Type a name, and go down to change anything else.\n\n\
                              What is filled in makes a good first character.";
                ("Name".into(), String::new(), about(advice))
            }
            Row::Race => origin("Race", rules.races.get(self.draft.race)),
            Row::Class => origin("Class", rules.classes.get(self.draft.class)),
            Row::Start => origin("Start", rules.start_maps.get(self.draft.start_map)),
            Row::Choice(index) => {
                let chosen = self.draft.choices(rules).zip(&self.draft.answers).nth(index);
                let texts = chosen.and_then(|(choice, &answer)| {
                    Some((choice.question.as_str(), choice.options.get(answer)?.1.as_str()))
                });
                let (question, answer) = texts.unwrap_or_default();
                ("Choice".into(), answer.into(), about(&format!("{question}\n\n{answer}")))
            }
            Row::Stat(index) => {
                let name = rules.points.stat_names.get(index).map_or("", Text::as_str);
                let points = self.draft.points.get(index).copied().map_or(0, i32::from);
                let bonus = self.draft.bonus(name, rules);
                let advice =
                    "To raise a stat, first lower another. Race and class add the second number.";
                let value = format!("‹ {points:>2} › {bonus:>+3} = {:>2}", points + bonus);
                (name.into(), value, about(&format!("{}\n\n{advice}", stat_meaning(name))))
            }
        }
    }

    pub fn page(&self, rules: &Rules, keymap: &Keymap) -> Page {
        let focus = self.rows(rules).get(self.selection.index).copied().unwrap_or(Row::Name);
        let (label, value, about) = self.describe(focus, rules);
        let value = match focus {
            Row::Stat(_) => format!("{value}. Points left: {}", self.draft.points_left(rules)),
            _ => value,
        };
        let hints = [
            (Action::Accept, "create"),
            NEXT_ROW,
            (Action::Increase, "next value"),
            (Action::Decrease, "previous value"),
            BACK,
        ];
        let is_name = focus == Row::Name;
        Page {
            title: "New character".into(),
            lines: vec![page::hints(keymap, &[Mode::Form], &hints)],
            notice: self.error.clone().map(|(_, error)| error).unwrap_or_default(),
            chosen: if is_name {
                String::new()
            } else {
                plain(format!("{label}: {}", value.replace(['‹', '›'], "")))
            },
            details: plain_lines(&about),
            field: self.name.labelled(&label).filter(|_| is_name),
            ..Page::default()
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, client: &Client) {
        let change = (Action::Increase, "change");
        let read_on = (Action::Select(Motion::PageDown), "read on");
        let hints = [(Action::Accept, "create"), NEXT_ROW, change, BACK, read_on];
        let body = frame(canvas, "New character", &[Mode::Form], &hints);
        let rules = &client.world.rules;
        let rows = self.rows(rules);
        let mut form = Rect { width: body.width.min(FORM_WIDTH), ..body };
        let mut side = after(body, FORM_WIDTH + 2, 0);
        if canvas.is_narrow() {
            form.height =
                body.height.saturating_sub(DESCRIPTION_ROWS + 1).min(rows.len() as u16 + 1);
            canvas
                .rule(Rect { x: 0, width: canvas.buffer.area.width, ..row(body, form.height) }, "");
            side = after(body, 0, form.height + 1);
        }
        self.page = side.height.into();
        let visible = self.selection.visible(rows.len(), form.height.saturating_sub(1));

        for (y, index) in (0..).zip(visible.clone()) {
            let (focused, value_area) =
                (index == self.selection.index, after(row(form, y), LABEL_WIDTH, 0));
            let (name, value, about) = self.describe(rows[index], rules);
            canvas.line(row(form, y), label(&name, focused));
            let is_option = !matches!(rows[index], Row::Name | Row::Stat(_));
            let value = if is_option { option(&value) } else { value };
            mark_row(canvas, row(form, y), index, focused, None);
            for (x, character) in (0..).zip(value.chars()) {
                let action = match character {
                    '‹' => Action::Decrease,
                    '›' => Action::Increase,
                    _ => continue,
                };
                // A finger needs more than one cell.
                let arrow = Rect { x: value_area.x + x - 1, width: 3, ..value_area };
                canvas.on_tap(arrow, Tap::Row(index as u32, Some(action)));
            }
            canvas.line(value_area, value);
            if rows[index] == Row::Name {
                self.name.draw_underlined(canvas, value_area, focused);
            }
            match &self.error {
                _ if !focused => {}
                Some((faulty, error)) if *faulty == rows[index] => {
                    draw_error(
                        canvas,
                        after(side, 0, if canvas.is_narrow() { 0 } else { y }),
                        error,
                    );
                }
                _ => {
                    let about = prose::wrap(&about, side.width);
                    self.scrolled =
                        self.scrolled.min(about.len().saturating_sub(side.height.into()));
                    canvas.lines(side, about.into_iter().skip(self.scrolled));
                }
            }
        }
        let left = format!("  Points left: {}", self.draft.points_left(rules));
        canvas.line(row(form, visible.len() as u16), Span::styled(left, style::QUIET));
    }
}

/// Formats a value as `‹ text ›`. A long one is cut; the description beside it gives it in full.
fn option(text: &str) -> String {
    let room = usize::from(FORM_WIDTH - LABEL_WIDTH) - 4;
    match text.chars().count() > room {
        true => format!("‹ {text:.shown$}… ›", shown = room - 1),
        false => format!("‹ {text} ›"),
    }
}

fn stat_meaning(name: &str) -> &'static str {
    match name {
        "Str" => "Strength: how hard you hit, and how much you can carry without slowing down.",
        "Dex" => "Dexterity: how fast you move and strike, and how hard you are to hit.",
        "Con" => "Constitution: how much health you have.",
        "Wis" => "Wisdom: your grace, and how often your prayers work.",
        "Cha" => "Charisma: the prices that you get in shops.",
        "Int" => "Intelligence: how well you learn spells, and find and disarm traps.",
        "Pow" => "Power: your mana, and part of your grace.",
        _ => "",
    }
}
