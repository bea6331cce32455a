//! The front end for screen readers: the keys of ordinary play in, plain lines out.
//!
//! Lists, forms and cursors are [`Ui`]'s, which gives them as a [`Page`](crate::ui::Page) in place of a frame.

mod captions;
mod enemies;
mod fight;
mod narrator;
mod printer;

use std::time::Instant;

use captions::Captions;
use narrator::Narrator;
use printer::Printer;

use crate::game::{self, Game};
use crate::protocol::Extent;
use crate::terminal::{Event, Input, Link};
use crate::ui::{Intent, Ui};

pub struct Reader {
    pub(super) ui: Ui,
    pub(super) input: Input,
    printer: Printer,
    narrator: Narrator,
    captions: Captions,
    /// Whether a key has been handled since the last lines were printed.
    follows_key: bool,
    was_in_dialog: bool,
}

impl Reader {
    /// No window limits the view, and stock servers give no more than this.
    pub const VIEW: Extent = Extent::new(25, 25);

    pub fn new(ui: Ui, input: Input) -> Self {
        let (printer, narrator, captions) = Default::default();
        Self { ui, input, printer, narrator, captions, follows_key: false, was_in_dialog: false }
    }

    pub(super) fn handle_event(&mut self, event: game::Event, game: &mut Game, now: Instant) {
        if event == game::Event::TravelEnded(Ok(String::new())) && !game.client().queue.is_idle() {
            self.narrator.handle_turn(game);
        }
        match &event {
            game::Event::Caption(caption) => self.captions.push(caption, now),
            game::Event::NewMap => self.captions.clear(),
            _ => {}
        }
        self.ui.handle_event(event, game, now);
    }

    /// Answers the last key, and handles the next input. Returns whether there was one, or an event waits.
    pub(super) fn advance(&mut self, game: &mut Game, now: Instant) -> bool {
        self.ui.advance(Link::default(), game, now);
        if self.ui.intents.extract_if(.., |intent| *intent == Intent::Repaint).count() > 0 {
            self.printer.forget_page();
            self.narrator.forget_place();
        }
        if self.follows_key {
            self.print(game, now);
        }
        match self.input.poll_event() {
            Some(Event::Key(key, stroke, on_us_keyboard)) => {
                self.ui.handle_key(self.ui.meant_key(key, on_us_keyboard), stroke, game, now)
            }
            Some(Event::Paste(text)) => self.ui.handle_paste(&text, game, now),
            Some(_) => return true,
            None => return game.has_events(),
        }
        self.follows_key = true;
        true
    }

    fn print(&mut self, game: &mut Game, now: Instant) {
        let (verbosity, is_in_dialog) = (self.ui.options.verbosity, self.ui.is_browsing());
        let page = self.ui.page(game);
        if std::mem::replace(&mut self.was_in_dialog, is_in_dialog) && page == Default::default() {
            self.printer.say("Back in play.");
        }
        for line in self.narrator.poll_lines(game, &self.ui.greeting(), verbosity, now) {
            self.printer.say(&line);
        }
        // A caption would break into a list that is being read, or a line that is being typed.
        if page != Default::default() {
            self.captions.clear();
        }
        while !self.captions.is_empty()
            && let Some(line) = self.narrator.fill_silence(|| self.captions.pop(now), now)
        {
            self.printer.say(&line);
        }
        self.printer.show(page, std::mem::take(&mut self.follows_key), verbosity);
    }

    pub(super) fn poll_timeout(&self, can_print: bool) -> Option<Instant> {
        let speech = self.narrator.poll_timeout().filter(|_| can_print);
        [self.input.poll_timeout(), self.ui.poll_timeout(), speech].into_iter().flatten().min()
    }

    pub(super) fn poll_output(&mut self, game: &mut Game, now: Instant, out: &mut Vec<u8>) {
        self.print(game, now);
        out.append(&mut self.printer.output);
    }

    /// What is left to print before the terminal is given back.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.printer.finish_line();
        out.append(&mut self.printer.output);
    }
}
