//! How the screens adapt to what the terminal reports of itself.

use super::Ui;
use crate::terminal::Report;

impl Ui {
    /// Returns whether the report calls for a frame.
    pub fn handle_terminal_report(&mut self, report: Report) -> bool {
        match report {
            Report::Releases => self.keyboard.reports_releases = true,
            Report::Background(colour) => self.play.glyphs.suit_background(colour),
            Report::WideSymbols => {
                self.has_wide_symbols = true;
                self.play.glyphs.use_ascii();
            }
            _ => return false,
        }
        self.forget_frame();
        true
    }
}
