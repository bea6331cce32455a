//! Dialogs: lists, texts and questions that open at the bottom of any screen and take the focus.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::outcome::Outcome;
use super::page::{self, Page, plain_lines};
use super::pickers::{HelpTopics, Picker};
use super::scrollback::Scrollback;
use super::widgets::field::Field;
use super::widgets::pager::{self, Pager};
use super::widgets::{Canvas, after, is_narrow, prose, row};
use super::{Input, Press, style};
use crate::action::Action;
use crate::client::{Client, Phase};
use crate::keymap::edit::BindRequest;
use crate::keymap::{Keymap, Mode};
use crate::protocol::Query;
use crate::text::{Secret, Text};
use crate::ui::glyphs::Glyphs;
use crate::world::World;

pub enum Dialog {
    Pager(Pager),
    Scrollback(Scrollback),
    Picker(Picker),
    /// A question, and the action that a yes performs.
    Confirm(String, Action),
    /// The server's question, and the answer so far.
    Question(Query, Field),
    /// Captures the next key, to bind or unbind it.
    Key(Capture),
    /// Why the connection ended.
    Lost(String),
}

/// What the next key is wanted for.
pub enum Capture {
    Bind(BindRequest),
    /// Holds the lines that list the player's own bindings.
    Unbind(Vec<String>),
}

impl Capture {
    fn prompt(&self) -> Vec<Line<'static>> {
        let (listed, question): (&[_], _) = match self {
            Self::Bind(it) => (&[], format!("Press the key for `{}`.", Text::clean(&it.text()))),
            Self::Unbind(own) => (own, "Press a key to unbind it, or type `unbind NUMBER`.".into()),
        };
        let listed = listed.iter().map(|line| Text::clean(line).to_string().into());
        listed.chain([Span::styled(question, style::HEADING).into()]).collect()
    }
}

impl Dialog {
    pub fn question(query: Query) -> Self {
        let answer = Field::default().hidden(query.hidden);
        Self::Question(query, answer)
    }

    pub fn modes(&self) -> &'static [Mode] {
        match self {
            Self::Pager(_) | Self::Lost(_) => &[Mode::Menu],
            Self::Scrollback(scrollback) => scrollback.modes(),
            Self::Picker(picker) => picker.modes(),
            Self::Confirm(..) => &[Mode::Confirm],
            Self::Question(..) => &[Mode::Line, Mode::Form],
            Self::Key(_) => &[Mode::Form],
        }
    }

    pub fn handle(&mut self, input: Input, press: Option<Press>, client: &Client) -> Outcome {
        let reply = |answer: &str| Outcome::PerformAndStay(Action::Answer(Secret::new(answer)));
        if let (Self::Pager(pager), Input::Action(Action::NextTab)) = (&mut *self, input)
            && !pager.topics.is_empty()
        {
            *self = Self::Picker(Picker::new(HelpTopics(std::mem::take(&mut pager.topics))));
            return Outcome::Stay;
        }
        match (self, input) {
            (Self::Picker(picker), _) => return picker.handle(input, &client.world),
            (Self::Scrollback(log), _) => return log.handle(input, &client.world.messages),
            (Self::Question(query, answer), _) => {
                // Before play, one key is tapped over and over, and nothing can be lost by it.
                let is_login = client.phase() == Phase::Answering;
                let is_meant =
                    press == Some(Press::Fresh) || is_login && press == Some(Press::Again);
                match input {
                    Input::Action(Action::Accept) if !query.one_key => {
                        return reply(answer.value());
                    }
                    _ if !query.one_key => drop(answer.handle(input)),
                    Input::Action(Action::Cancel) => return reply("n"),
                    // A key that is still held, or a paste, must not answer "delete this character?".
                    Input::Text(key) if is_meant => return reply(key),
                    Input::Action(Action::Accept) if is_login && is_meant => return reply(" "),
                    _ => {}
                }
            }
            (Self::Pager(pager), Input::Action(Action::Select(motion))) => pager.scroll(*motion),
            (Self::Confirm(..), Input::Action(Action::Accept)) => return Outcome::Yes,
            (_, Input::Action(Action::Accept | Action::Cancel)) => return Outcome::Close,
            _ => {}
        }
        Outcome::Stay
    }

    fn prompt(&self, width: u16) -> Vec<Line<'static>> {
        let lines = match self {
            Self::Confirm(text, _) => vec![Span::styled(text.clone(), style::HEADING).into()],
            Self::Key(capture) => capture.prompt(),
            Self::Question(query, _) => prose::page(&query.prompt),
            Self::Lost(reason) => {
                reason.lines().map(|it| Span::styled(it.to_owned(), style::ERROR).into()).collect()
            }
            _ => Vec::new(),
        };
        pager::wrap(&lines, width)
    }

    /// The dialog's preferred height.
    pub fn height(&mut self, area: Rect) -> u16 {
        match self {
            Self::Pager(pager) => pager.height(area.width),
            Self::Scrollback(_) => area.height,
            Self::Picker(_) if is_narrow(area.width) => area.height.saturating_sub(5).min(22),
            // The same for every list, so that the map does not jump while one is narrowed.
            Self::Picker(_) => {
                (area.height * 2 / 3).saturating_sub(3).min(area.height.saturating_sub(10)).min(22)
            }
            _ => u16::try_from(self.prompt(area.width).len() + 2).unwrap_or(u16::MAX),
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, world: &World, glyphs: &mut Glyphs) {
        canvas.clear(area);
        (canvas.frame_hints.cursor, canvas.focus) = (None, Some(after(area, 1, 1).as_position()));
        canvas.may_scroll(Rect { height: area.height.saturating_sub(2), ..after(area, 0, 1) });
        let (prompt, last_row) =
            (self.prompt(area.width), row(after(area, 1, 0), area.height.saturating_sub(1)));
        let hidden_rows = (prompt.len() + 2).saturating_sub(area.height.into());
        canvas.lines(after(area, 1, 1), prompt.into_iter().skip(hidden_rows));
        match self {
            Self::Pager(pager) => return pager.draw_over_messages(canvas, area, &world.messages),
            Self::Scrollback(scrollback) => return scrollback.draw(canvas, area, &world.messages),
            Self::Picker(picker) => return picker.draw(canvas, area, world, glyphs),
            Self::Question(_, answer) => {
                canvas.line(last_row, "›");
                answer.draw(canvas, after(last_row, 2, 0), true);
            }
            _ => {}
        }
        let (title, hints) = self.title_and_hints();
        canvas.rule(row(area, 0), title);
        canvas.hints(last_row, self.modes(), &hints);
    }

    /// A list and a text have their own.
    fn title_and_hints(&self) -> (&'static str, Vec<(Action, &'static str)>) {
        let choice = |accept, cancel| vec![(Action::Accept, accept), (Action::Cancel, cancel)];
        match self {
            Self::Key(_) => ("Which key?", vec![(Action::Cancel, "give up")]),
            Self::Confirm(_, Action::Keys(_)) => ("Your keys", choice("yes", "no")),
            Self::Confirm(..) => ("Are you sure?", choice("yes", "no")),
            Self::Lost(_) => ("The connection is lost", choice("reconnect", "leave")),
            Self::Question(query, _) if query.one_key => {
                ("The server asks for one key", Vec::new())
            }
            Self::Question(..) => ("The server asks", Vec::new()),
            Self::Pager(_) | Self::Scrollback(_) | Self::Picker(_) => Default::default(),
        }
    }

    pub fn page(&mut self, keymap: &Keymap, world: &World, glyphs: &mut Glyphs) -> Page {
        let field = match self {
            Self::Pager(pager) => return pager.page(),
            Self::Picker(picker) => return picker.page(keymap, world, glyphs),
            Self::Question(query, answer) if !query.one_key => answer.labelled("Answer"),
            _ => None,
        };
        let (title, hints) = self.title_and_hints();
        let mut lines = plain_lines(&self.prompt(u16::MAX));
        // A question makes no sense without its keys, at any verbosity.
        lines.push(page::hints(keymap, self.modes(), &hints));
        Page { title: title.into(), lines, field, ..Page::default() }
    }
}
