//! Earlier messages, by channel and by search.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::outcome::Outcome;
use super::widgets::field::Field;
use super::widgets::pager::Pager;
use super::widgets::{Canvas, after, prose, row};
use super::{Input, style};
use crate::action::Action;
use crate::keymap::Mode;
use crate::protocol::Channel;
use crate::world::messages::{Entry, Messages};

const CHANNELS: [(Option<Channel>, &str); 5] = [
    (None, "All messages"),
    (Some(Channel::Chat), "Chat"),
    (Some(Channel::Story), "Signs, books and dialogue"),
    (Some(Channel::Combat), "Combat"),
    (Some(Channel::Other), "Everything else"),
];

/// The text does not move while it is read: new messages appear only when the channel or the search changes.
#[derive(Default)]
pub struct Scrollback {
    pager: Pager,
    channel: usize,
    search: Field,
    searching: bool,
}

impl Scrollback {
    pub fn new(messages: &Messages) -> Self {
        let mut scrollback = Self::default();
        scrollback.refill(messages);
        scrollback
    }

    fn refill(&mut self, messages: &Messages) {
        let ((channel, name), search) =
            (CHANNELS[self.channel], self.search.value().to_lowercase());
        let is_wanted = |entry: &&Entry| {
            channel.is_none_or(|channel| channel == entry.message.topic.channel())
                && entry.message.plain_text().to_lowercase().contains(&search)
        };
        let title =
            if search.is_empty() { name.into() } else { format!("{name} with \"{search}\"") };
        let loss = messages.truncation_notice().map(|loss| Line::styled(loss, style::QUIET));
        let lines = messages.iter().filter(is_wanted).flat_map(prose::message);
        self.pager = Pager::new(&title, loss.into_iter().chain(lines).collect()).at_end();
        self.pager.hints = &[(Action::Filter, "search"), (Action::NextTab, "channel")];
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.searching { &[Mode::Line, Mode::Form] } else { &[Mode::Menu] }
    }

    pub fn handle(&mut self, input: Input, messages: &Messages) -> Outcome {
        if self.searching && self.search.handle(input) {
            self.refill(messages);
        }
        match input {
            Input::Action(Action::Select(motion)) => self.pager.scroll(*motion),
            Input::Action(Action::Filter) => self.searching = true,
            Input::Action(Action::NextTab) => {
                self.channel = (self.channel + 1) % CHANNELS.len();
                self.refill(messages);
            }
            Input::Action(Action::Accept) if self.searching => self.searching = false,
            Input::Action(Action::Cancel) if self.searching || !self.search.value().is_empty() => {
                (self.search, self.searching) = (Field::default(), false);
                self.refill(messages);
            }
            Input::Action(Action::Accept | Action::Cancel) => return Outcome::Close,
            _ => {}
        }
        Outcome::Stay
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.pager.draw(canvas, area);
        if self.searching {
            let footer = row(area, area.height.saturating_sub(1));
            canvas.clear(footer);
            canvas.line(footer, " Search:");
            self.search.draw(canvas, after(footer, 9, 0), true);
        }
    }
}
