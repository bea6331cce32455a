//! The log file, which is bounded, and safe to `cat` whatever a server or a script has said.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::storage::private;
use crate::text::Text;

/// One run adds at most this much, and a longer log is begun afresh at the next start.
const MAX_BYTES: usize = 1 << 20;

struct Log<W> {
    file: W,
    room: usize,
}

/// env_logger writes each record in one call.
impl<W: Write> Write for Log<W> {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        if self.room > 0 {
            let line = Text::from_bytes(record.trim_ascii_end());
            self.room = self.room.saturating_sub(line.len() + 1);
            let end = if self.room == 0 { "\nThe rest of this run is left out.\n" } else { "\n" };
            self.file.write_all(format!("{line}{end}").as_bytes())?;
        }
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Play does not depend on the log, so a folder that cannot be written means no log.
pub fn start(folder: &Path) {
    if let Ok(file) = open(folder) {
        let filter = env_logger::Env::new().filter_or("GLYPHFIRE_LOG", "info");
        let log = Log { file, room: MAX_BYTES };
        let target = env_logger::Target::Pipe(Box::new(log));
        env_logger::Builder::from_env(filter).target(target).init();
    }
}

fn open(folder: &Path) -> io::Result<File> {
    let file = private::open(&folder.join("log"))?;
    if file.metadata()?.len() > MAX_BYTES as u64 {
        file.set_len(0)?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn record_is_one_clean_line_and_a_flood_is_cut_off() {
        let mut log = Log { file: Vec::new(), room: 20 };
        for _ in 0..9 {
            log.write_all("a\x1b[2J\nb\u{202e}cde\n".as_bytes()).unwrap();
        }
        assert_eq!(log.file, b"a[2J bcde\na[2J bcde\nThe rest of this run is left out.\n");
    }
}
