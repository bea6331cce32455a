//! Prints lines one after another, and the parts of a [`Page`] that have changed.
//!
//! Nothing is ever rewritten. Typing is echoed at the end of the last line, and after any other edit
//! the whole text comes again on a new one.

use rustc_hash::FxHashSet;

use crate::action::Verbosity;
use crate::text::Text;
use crate::ui::Page;

const MAX_HINTS_KEPT: usize = 100;

#[derive(Default)]
pub struct Printer {
    pub output: Vec<u8>,
    /// The last line, if it is being typed on.
    unfinished: String,
    page: Page,
    hints_said: FxHashSet<String>,
}

/// Signs are often framed with rows of dashes.
fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric) || (1..=3).contains(&line.len())
}

impl Printer {
    pub fn say(&mut self, text: &str) {
        for line in text.lines().map(str::trim).filter(|line| has_words(line)) {
            self.finish_line();
            self.output.extend(Text::clean(line).bytes().chain(*b"\r\n"));
        }
    }

    pub fn finish_line(&mut self) {
        if !std::mem::take(&mut self.unfinished).is_empty() {
            self.output.extend(b"\r\n");
        }
    }

    /// Makes the next page be said whole.
    pub fn forget_page(&mut self) {
        (self.page, self.hints_said) = Default::default();
    }

    /// A row may change by itself, as when a creature moves. That is said only after a key.
    pub fn show(&mut self, page: Page, follows_key: bool, verbosity: Verbosity) {
        let (last, start) = (std::mem::take(&mut self.page), self.output.len());
        let is_new = page.title != last.title;
        let is_listed = is_new || page.lines != last.lines;
        if is_new {
            self.say(&page.title);
        }
        if is_listed {
            self.say(&page.lines.join("\n"));
        }
        if is_new && self.is_hint_wanted(&page.hints, verbosity) {
            self.say(&page.hints);
        }
        // A form that is sent again may be refused for the same reason.
        let is_refused_again = follows_key && page.field.is_some() && page.field == last.field;
        let has_notice =
            (page.notice != last.notice || is_refused_again) && !page.notice.is_empty();
        if has_notice {
            self.say(&page.notice);
        }
        let is_in_listing = is_listed && page.lines.contains(&page.chosen);
        let has_moved = is_new || follows_key && (page.chosen != last.chosen || !has_notice);
        if has_moved && !is_in_listing {
            self.say(&page.chosen);
        }
        if page.details != last.details && (verbosity > Verbosity::Brief || last == Page::default())
        {
            self.say(&page.details.join("\n"));
        }
        if let Some((label, text)) = &page.field
            && (follows_key || self.output.len() > start || page.field != last.field)
        {
            self.echo(format!("{label}: {text}"));
        }
        self.page = page;
    }

    fn is_hint_wanted(&mut self, hints: &str, verbosity: Verbosity) -> bool {
        let is_first =
            self.hints_said.len() < MAX_HINTS_KEPT && self.hints_said.insert(hints.into());
        verbosity == Verbosity::Full || is_first && verbosity == Verbosity::Normal
    }

    fn echo(&mut self, line: String) {
        if !line.starts_with(&self.unfinished) {
            self.finish_line();
        }
        self.output.extend(line.bytes().skip(self.unfinished.len()));
        self.unfinished = line;
    }
}
