//! Earlier messages, by channel and by search.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::outcome::Outcome;
use super::widgets::field::Field;
use super::widgets::pager::{Pager, draw_mark};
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

/// At its end the text follows new messages. Further back it does not move, and a mark counts them.
#[derive(Default)]
pub struct Scrollback {
    pager: Pager,
    channel: usize,
    search: Field,
    searching: bool,
    /// The serial of the newest message: when the pager was last added to, when its end was last in
    /// sight, and when that was so with no channel or search.
    listed: u64,
    read: u64,
    read_unfiltered: u64,
}

impl Scrollback {
    pub fn new(messages: &Messages) -> Self {
        let mut scrollback = Self::default();
        scrollback.refill(messages);
        scrollback.read_unfiltered = messages.latest();
        scrollback
    }

    /// The messages after this serial that are of the channel and match the search.
    fn wanted<'m>(
        &self,
        messages: &'m Messages,
        serial: u64,
    ) -> impl Iterator<Item = &'m Entry> + use<'m> {
        let (channel, search) = (CHANNELS[self.channel].0, self.search.value().to_lowercase());
        messages.after(serial).filter(move |entry| {
            channel.is_none_or(|channel| channel == entry.message.topic.channel())
                && entry.message.plain_text().to_lowercase().contains(&search)
        })
    }

    fn refill(&mut self, messages: &Messages) {
        let (name, search) = (CHANNELS[self.channel].1, self.search.value().to_lowercase());
        let title =
            if search.is_empty() { name.into() } else { format!("{name} with \"{search}\"") };
        let loss = messages.truncation_notice().map(|loss| Line::styled(loss, style::QUIET));
        let lines = self.wanted(messages, 0).flat_map(prose::message);
        self.pager = Pager::new(&title, loss.into_iter().chain(lines).collect()).at_end();
        self.listed = messages.latest();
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
            Input::Action(Action::Select(motion)) => {
                let new = self.wanted(messages, self.listed).flat_map(prose::message);
                self.pager.extend(new.collect());
                self.listed = messages.latest();
                self.pager.scroll(*motion)
            }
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

    /// Shows the new messages if the end is in sight, and says how many others there are.
    fn follow(&mut self, messages: &Messages) -> Option<String> {
        if self.pager.is_at_end() {
            if self.listed != messages.latest() {
                self.refill(messages);
            }
            self.read = self.listed;
            if self.channel == 0 && self.search.value().is_empty() {
                self.read_unfiltered = self.listed;
            }
        }
        let new = messages.after(self.read_unfiltered).count();
        let elsewhere = new - self.wanted(messages, self.read_unfiltered).count();
        match (self.wanted(messages, self.read).count(), elsewhere) {
            (0, 0) => None,
            (0, _) => Some(format!("{elsewhere} new elsewhere")),
            (below, _) => Some(format!("{below} new below")),
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, messages: &Messages) {
        let mark = self.follow(messages);
        self.pager.draw(canvas, area);
        if let Some(mark) = mark {
            draw_mark(canvas, area, &mark);
        }
        if self.searching {
            let footer = row(area, area.height.saturating_sub(1));
            canvas.clear(footer);
            canvas.line(footer, " Search:");
            self.search.draw(canvas, after(footer, 9, 0), true);
        }
    }
}
