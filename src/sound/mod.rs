//! Which file plays for a sound, how loudly, and by which command. Nothing here starts a process.

mod player;
mod table;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use player::Player;
use rustc_hash::{FxHashMap, FxHashSet};
use table::Table;

use crate::protocol::Sound;

/// Where Debian's `crossfire-client` puts its sounds.
pub const DEFAULT_FOLDER: &str = "/usr/share/games/crossfire-client/sounds";
pub const TABLE_NAME: &str = "sounds.conf";

/// At most this many sounds start in a second, or play at once. Steps get a part, so they leave room.
const MAX_SOUNDS: usize = 10;
const MAX_FOR_OWN_STEP: usize = 7;
const MAX_FOR_OTHERS_STEP: usize = 3;
const WINDOW: Duration = Duration::from_secs(1);

/// Less than a tick of the server's. The same file twice in a tick would only be louder.
const REPEAT_PAUSE: Duration = Duration::from_millis(80);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);

/// A file to play.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub file: PathBuf,
    /// A factor on the amplitude, from 0 to 1.
    pub gain: f32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    NoFile,
    /// No player could be started, for this reason.
    NoPlayer(String),
    /// The named player has ended badly, in the way that the second text says.
    Player(String, String),
}

pub struct Sounds {
    table: Table,
    /// In percent.
    volume: u32,
    started: VecDeque<Instant>,
    paused_until: FxHashMap<PathBuf, Instant>,
    /// Each is said only once.
    missing_files: FxHashSet<PathBuf>,
    has_player_failed: bool,
    complaints: Vec<String>,
    is_off: bool,
}

impl Sounds {
    /// `table` is the text of the folder's `sounds.conf`. The folder must be absolute, so that no path looks like an option.
    pub fn new(folder: &Path, table: std::io::Result<String>, volume: u32) -> Self {
        let path = folder.join(TABLE_NAME);
        let (table, complaint) = match table {
            Ok(text) => Table::parse(&text, &path),
            Err(error) => {
                let advice = "Install Debian's crossfire-client, or set `sound-folder`";
                let path = path.display();
                (
                    Table::default(),
                    Some(format!("Sound is off: cannot read {path}: {error}. {advice}.")),
                )
            }
        };
        Self {
            is_off: table.is_empty(),
            table,
            volume,
            started: VecDeque::new(),
            paused_until: FxHashMap::default(),
            missing_files: FxHashSet::default(),
            has_player_failed: false,
            complaints: complaint.into_iter().collect(),
        }
    }

    /// Whether nothing can ever be played.
    pub fn is_off(&self) -> bool {
        self.is_off
    }

    /// What to play, if anything, while `playing` other sounds have not ended.
    pub fn choose(&mut self, sound: &Sound, playing: usize, now: Instant) -> Option<Effect> {
        let entry = self.table.get(&sound.action).filter(|_| !self.is_off)?;
        let percents = [entry.volume, sound.volume.into(), self.volume];
        let gain = percents.iter().map(|&it| it as f32 / 100.0).product::<f32>().min(1.0);
        let most = match (sound.is_step(), sound.is_here()) {
            (false, _) => MAX_SOUNDS,
            (true, true) => MAX_FOR_OWN_STEP,
            (true, false) => MAX_FOR_OTHERS_STEP,
        };
        self.started.retain(|&at| now < at + WINDOW);
        let is_paused = self.paused_until.get(&entry.file).is_some_and(|&until| now < until);
        if gain == 0.0 || is_paused || self.started.len().max(playing) >= most {
            return None;
        }
        self.started.push_back(now);
        self.paused_until.insert(entry.file.clone(), now + REPEAT_PAUSE);
        Some(Effect { file: entry.file.clone(), gain })
    }

    pub fn handle_failure(&mut self, file: &Path, failure: Failure, now: Instant) {
        self.paused_until.insert(file.into(), now + PAUSE_AFTER_FAILURE);
        let path = file.display();
        self.complaints.extend(match failure {
            Failure::NoFile => (self.missing_files.insert(file.into()))
                .then(|| format!("The sound file {path} is missing. {TABLE_NAME} names it.")),
            Failure::NoPlayer(reason) => (!std::mem::replace(&mut self.is_off, true))
                .then(|| format!("Sound is off: {reason}.")),
            Failure::Player(name, how) => (!std::mem::replace(&mut self.has_player_failed, true))
                .then(|| format!("`{name}` could not play {path} ({how}). Try it in a shell, or set `sound-command`.")),
        });
    }

    pub fn take_complaints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.complaints)
    }
}
