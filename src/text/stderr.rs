//! Words for the user outside the game's screen.

use std::io::Write;

use crate::text::Text;

/// They may quote a file's name or contents, so they are cleaned. Unlike `eprintln!`, this does not
/// panic once the terminal has gone.
pub fn tell(message: &str) {
    for line in Text::lines(message.as_bytes()) {
        let _ = writeln!(std::io::stderr(), "{line}");
    }
}
