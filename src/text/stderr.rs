//! Messages on stderr.

use std::io::Write;

use crate::text::Text;

/// Writes `message`, cleaned because it may quote a file. Unlike `eprintln!`, never panics on a closed terminal.
pub fn print(message: &str) {
    for line in Text::lines(message.as_bytes()) {
        let _ = writeln!(std::io::stderr(), "{line}");
    }
}
