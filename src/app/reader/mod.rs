//! The front end for screen readers: the keys of ordinary play in, plain lines out.
//!
//! Lists, forms and cursors are [`Ui`]'s, which gives them as a [`Page`] in place of a frame.

mod captions;
mod doors;
mod enemies;
mod fight;
mod narrator;
mod printer;
mod voice;

use std::time::{Duration, Instant};

use captions::Captions;
use itertools::chain;
use narrator::Narrator;
use printer::Printer;

use crate::game::{self, Game};
use crate::protocol::Extent;
use crate::terminal::{Event, Input, Link, modes};
use crate::ui::{Intent, Page, Ui};

/// A list is read again only once its filter has been left alone for this long.
const TYPING_PAUSE: Duration = Duration::from_millis(700);

pub struct Reader {
    pub(super) ui: Ui,
    pub(super) input: Input,
    printer: Printer,
    narrator: Narrator,
    captions: Captions,
    /// Whether a key has been handled since the last lines were printed.
    follows_key: bool,
    was_in_dialog: bool,
    page_held_until: Option<Instant>,
}

impl Reader {
    /// No window limits the view, and stock servers give no more than this.
    pub const VIEW: Extent = Extent::new(25, 25);

    pub fn new(ui: Ui, input: Input) -> Self {
        let (printer, narrator, captions) = Default::default();
        Self {
            ui,
            input,
            printer,
            narrator,
            captions,
            follows_key: false,
            was_in_dialog: false,
            page_held_until: None,
        }
    }

    pub(super) fn handle_event(&mut self, event: game::Event, game: &mut Game, now: Instant) {
        if event == game::Event::TravelEnded(Ok(String::new())) && !game.client().queue.is_idle() {
            self.narrator.handle_turn(game);
        }
        match &event {
            game::Event::Caption(caption) => self.captions.push(caption, now),
            game::Event::NewMap => self.captions.clear(),
            game::Event::Sent(_) => self.narrator.handle_command(now),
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
                // A row's number may follow its name at once.
                if self.page_held_until.take().is_some()
                    && key.text().is_some_and(|it| it.is_ascii_digit())
                {
                    self.ui.page(game);
                }
                self.ui.handle_key(self.ui.meant_key(key, on_us_keyboard), stroke, game, now)
            }
            Some(Event::Paste(text)) => self.ui.handle_paste(&text, game, now),
            Some(_) => return true,
            None => return game.has_events(),
        }
        self.narrator.voice.handle_key();
        self.page_held_until = self.ui.is_narrowing_a_list().then_some(now + TYPING_PAUSE);
        self.follows_key = true;
        true
    }

    fn print(&mut self, game: &mut Game, now: Instant) {
        let (verbosity, is_in_dialog) = (self.ui.options.verbosity, self.ui.is_browsing());
        self.page_held_until.take_if(|until| *until <= now);
        let page = self.page_held_until.is_none().then(|| self.ui.page(game));
        if std::mem::replace(&mut self.was_in_dialog, is_in_dialog) && page == Some(Page::default())
        {
            self.printer.say("Back in play.");
        }
        for line in self.narrator.poll_lines(game, &self.ui.greeting(), verbosity, now) {
            self.printer.say(&line);
        }
        // A caption would break into a list that is being read, or a line that is being typed.
        if page != Some(Page::default()) {
            self.captions.clear();
        }
        while !self.captions.is_empty()
            && let Some(line) = self.narrator.fill_silence(|| self.captions.pop(now), now)
        {
            self.printer.say(&line);
        }
        if std::mem::take(&mut self.narrator.voice.wants_bell)
            && game.alerts().settings.bell_on_warning
        {
            self.printer.output.extend(modes::BELL);
        }
        let follows_key = std::mem::take(&mut self.follows_key);
        let start = self.printer.output.len();
        page.into_iter().for_each(|page| self.printer.show(page, follows_key, verbosity));
        self.narrator
            .voice
            .handle_reading(&String::from_utf8_lossy(&self.printer.output[start..]), now);
    }

    pub(super) fn poll_timeout(&self, can_print: bool) -> Option<Instant> {
        let speech =
            chain!(self.narrator.voice.due, self.page_held_until).min().filter(|_| can_print);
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
