//! `sounds.conf`, whose lines are `action:volume:file`.
//!
//! The server's name for an action is only ever a key here, so every path comes from this file.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub struct Entry {
    /// In percent. Debian's table goes past 100 for quiet files.
    pub volume: u32,
    pub file: PathBuf,
}

#[derive(Default)]
pub struct Table(FxHashMap<String, Entry>);

impl Table {
    /// Also gives a complaint if there is a faulty line, or no good one. `path` is where `text` is from.
    pub fn parse(text: &str, path: &Path) -> (Self, Option<String>) {
        let (mut table, mut faulty) = (Self::default(), Vec::new());
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        for (number, line) in (1..).zip(lines) {
            let fields: Vec<_> = line.splitn(3, ':').map(str::trim).collect();
            match fields[..] {
                _ if line.is_empty() || line.starts_with('#') => {}
                [action, volume, file]
                    if !file.is_empty()
                        && let Ok(volume) = volume.parse() =>
                {
                    let file = path.parent().unwrap_or(path).join(file);
                    table.0.insert(action.to_lowercase(), Entry { volume, file });
                }
                _ => faulty.push(number),
            }
        }
        let (path, advice) =
            (path.display(), "Write `action:volume:file`, as in `step:80:tap.ogg`.");
        let complaint = match faulty[..] {
            _ if table.is_empty() => Some(format!("Sound is off: {path} names no sound. {advice}")),
            [] => None,
            [line] => Some(format!("{path}: line {line} is skipped. {advice}")),
            [line, ref rest @ ..] => {
                Some(format!("{path}: line {line} and {} more are skipped. {advice}", rest.len()))
            }
        };
        (table, complaint)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, action: &str) -> Option<&Entry> {
        self.0.get(&action.trim().to_lowercase())
    }
}
