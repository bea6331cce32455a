//! Numbered copies of a world, as plain folders.
//!
//! A backup is written under another name and renamed once it is on disk, so each is whole. The
//! world's lock guards every change.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::folder::{LOCAL, STATE, WorldFolder, check_format};
use super::remove_tree;
use crate::storage::{atomic, private};

const VERSION: u32 = 1;
const LABEL_FILE: &str = "backup.json";
const WORLD: &str = "world";
/// A folder that is not whole: it is being written or removed.
const PARTIAL: &str = "partial";

const NEWEST_KEPT: usize = 5;
/// The first backup of each of the last days of play stays too, so that a few restarts after a
/// mishap do not push out every good one.
const DAYS_KEPT: usize = 5;
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// The folder that holds one world's backups.
pub struct Backups(pub PathBuf);

pub struct Backup {
    pub number: u32,
    pub made: Timestamp,
    /// It holds what a restore replaced, and is never removed.
    pub before_restore: bool,
    world: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Label {
    version: u32,
    /// Seconds since 1970.
    made: i64,
    before_restore: bool,
}

impl Backups {
    /// The backups, newest first. One that this release cannot read is an error in its place.
    pub fn list(&self) -> Result<Vec<Result<Backup>>> {
        Ok(self.numbers()?.into_iter().map(|number| self.open(number)).collect())
    }

    /// Backs up a world that has a character, and removes the backups that are then too old.
    pub(super) fn roll(&self, world: &WorldFolder, now: Timestamp) -> Result<()> {
        if characters(&world.path).is_empty() {
            return Ok(());
        }
        self.add(world, now, false)?;
        let rolling = self.list()?.into_iter().flatten().filter(|it| !it.before_restore);
        let rolling = rolling.collect_vec();
        let days = rolling.chunk_by(|one, other| one.day() == other.day()).take(DAYS_KEPT);
        let firsts = days.filter_map(|day| Some(day.last()?.number)).collect_vec();
        for old in rolling.iter().skip(NEWEST_KEPT).filter(|it| !firsts.contains(&it.number)) {
            fs::rename(self.0.join(old.number.to_string()), self.0.join(PARTIAL))?;
            remove_tree(&self.0.join(PARTIAL))?;
        }
        Ok(())
    }

    /// Puts a backup in the place of `world`. Returns the new backup of what was there, if anything.
    pub fn restore(&self, number: u32, world: &Path, now: Timestamp) -> Result<Option<u32>> {
        let is_known = self.numbers()?.contains(&number);
        ensure!(is_known, "there is no backup {number}; `glyphfire solo --backups` lists them");
        let world = WorldFolder::claim(world)?;
        let backup = self.open(number)?;
        check_format(&backup.world)?;
        check_format(&world.path)?;

        let has_state = STATE.iter().any(|part| world.path.join(part).is_dir());
        let kept = has_state.then(|| self.add(&world, now, true)).transpose();
        let kept = kept.context("cannot keep the present world, so it was left as it is")?;
        let draft = world.path.join(PARTIAL);
        copy_state(&backup.world, &draft).context("the world was left as it is")?;
        world.take_state_from(&draft).context("the restore is unfinished; run it again")?;
        Ok(kept)
    }

    fn add(&self, world: &WorldFolder, now: Timestamp, before_restore: bool) -> Result<u32> {
        let number = self.numbers()?.first().map_or(1, |newest| newest.saturating_add(1));
        let draft = self.0.join(PARTIAL);
        remove_tree(&draft)?;
        copy_state(&world.path, &draft.join(WORLD))?;
        let label = Label { version: VERSION, made: now.as_second(), before_restore };
        atomic::replace(&draft.join(LABEL_FILE), &serde_json::to_vec(&label)?)?;
        fs::rename(draft, self.0.join(number.to_string()))?;
        File::open(&self.0)?.sync_all()?;
        Ok(number)
    }

    /// Highest first.
    fn numbers(&self) -> Result<Vec<u32>> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.0.display()))?,
        };
        let numbers = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        Ok(numbers.sorted().rev().collect())
    }

    fn open(&self, number: u32) -> Result<Backup> {
        let folder = self.0.join(number.to_string());
        let read = || {
            let label: serde_json::Value =
                serde_json::from_slice(&fs::read(folder.join(LABEL_FILE))?)?;
            if let Some(version) = label["version"].as_u64().filter(|&it| it != u64::from(VERSION))
            {
                bail!("it has format {version}, and this glyphfire knows only {VERSION}; upgrade");
            }
            let Label { made, before_restore, .. } = Label::deserialize(label)?;
            let world = folder.join(WORLD);
            ensure!(world.is_dir(), "it holds no world");
            Ok(Backup { number, made: Timestamp::from_second(made)?, before_restore, world })
        };
        read().with_context(|| format!("cannot use the backup {}", folder.display()))
    }
}

impl Backup {
    /// Each saved character's name and level.
    pub fn characters(&self) -> Vec<(String, Option<u32>)> {
        characters(&self.world)
    }

    fn day(&self) -> i64 {
        self.made.as_second() / SECONDS_PER_DAY
    }
}

fn characters(world: &Path) -> Vec<(String, Option<u32>)> {
    let folders = fs::read_dir(world.join(LOCAL).join("players")).into_iter().flatten().flatten();
    let characters = folders.filter_map(|folder| {
        let name = folder.file_name().into_string().ok()?;
        let save = fs::read(folder.path().join(format!("{name}.pl"))).ok()?;
        // The character's own fields come before those of what it carries.
        let save = String::from_utf8_lossy(&save);
        Some((name, save.lines().find_map(|line| line.strip_prefix("level ")?.parse().ok())))
    });
    characters.sorted().collect()
}

/// Makes `to` a copy of all that a world stores. A failure leaves nothing, for the disk may be full.
fn copy_state(from: &Path, to: &Path) -> Result<()> {
    remove_tree(to)?;
    private::make_folder(to).with_context(|| format!("cannot make {}", to.display()))?;
    // Each part is followed if it is a link, or a backup would hold only the link.
    let mut parts =
        STATE.iter().filter_map(|part| Some((from.join(part).canonicalize().ok()?, part)));
    let copied = parts.try_for_each(|(path, part)| copy_tree(&path, &to.join(part)));
    let copied = copied.and_then(|()| Ok(File::open(to)?.sync_all()?));
    copied.inspect_err(|_| drop(remove_tree(to)))
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    let failure = || format!("cannot copy {}", from.display());
    let kind = from.symlink_metadata().with_context(failure)?.file_type();
    if kind.is_dir() {
        private::make_folder(to).with_context(failure)?;
        for entry in fs::read_dir(from).with_context(failure)? {
            let name = entry?.file_name();
            copy_tree(&from.join(&name), &to.join(&name))?;
        }
    } else if kind.is_file() {
        fs::copy(from, to).with_context(failure)?;
    } else if kind.is_symlink() {
        return symlink(fs::read_link(from)?, to).with_context(failure);
    } else {
        return Ok(());
    }
    File::open(to).and_then(|copy| copy.sync_all()).with_context(failure)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::super::folder::tests::folder_with;
    use super::*;

    const SAVE: &str = "world/local/players/Vera/Vera.pl";

    struct Data {
        folder: TempDir,
        backups: Backups,
    }

    impl Data {
        fn with(files: &[(&str, &str)]) -> Self {
            let folder = folder_with(files);
            Self { backups: Backups(folder.path().join("backups")), folder }
        }

        fn path(&self, name: &str) -> PathBuf {
            self.folder.path().join(name)
        }

        fn start_on_day(&self, day: i64) {
            let now = Timestamp::from_second(day * SECONDS_PER_DAY).unwrap();
            self.backups.roll(&WorldFolder::claim(&self.path("world")).unwrap(), now).unwrap();
        }

        fn restore(&self, number: u32) -> Result<Option<u32>> {
            self.backups.restore(number, &self.path("world"), Timestamp::UNIX_EPOCH)
        }

        fn level(&self) -> Option<u32> {
            characters(&self.path("world"))[0].1
        }
    }

    #[test]
    fn a_world_without_characters_is_not_backed_up() {
        let data = Data::with(&[("world/local/clockdata", "14")]);
        data.start_on_day(1);
        assert!(data.backups.list().unwrap().is_empty());
    }

    #[test]
    fn many_restarts_leave_the_first_backup_of_each_recent_day() {
        let data = Data::with(&[(SAVE, "level 1")]);
        for day in [1, 2, 2, 3, 40, 41].into_iter().chain([50; 8]) {
            data.start_on_day(day);
        }
        assert_eq!(data.backups.numbers().unwrap(), [14, 13, 12, 11, 10, 7, 6, 5, 4, 2]);
        assert_eq!(fs::read_dir(&data.backups.0).unwrap().count(), 10);
    }

    #[test]
    fn a_restore_can_be_undone_however_much_later() {
        let data = Data::with(&[(SAVE, "level 1")]);
        data.start_on_day(1);
        fs::write(data.path(SAVE), "level 2").unwrap();
        fs::write(data.path("world/local/bank"), "gold").unwrap();

        assert_eq!(data.restore(1).unwrap(), Some(2));
        assert_eq!(data.level(), Some(1));
        assert!(!data.path("world/local/bank").exists());

        (2..12).for_each(|day| data.start_on_day(day));
        data.restore(2).unwrap();
        assert_eq!(data.level(), Some(2));
        assert!(data.path("world/local/bank").exists());
    }

    #[test]
    fn a_deleted_world_comes_back() {
        let data = Data::with(&[(SAVE, "level 3")]);
        data.start_on_day(1);
        fs::remove_dir_all(data.path("world")).unwrap();
        assert_eq!((data.restore(1).unwrap(), data.level()), (None, Some(3)));
    }

    #[test]
    fn a_folder_that_is_a_link_is_backed_up_by_its_contents() {
        let data = Data::with(&[("away/players/Vera/Vera.pl", "level 1"), ("world/format", "1")]);
        symlink(data.path("away"), data.path("world/local")).unwrap();
        data.start_on_day(1);
        fs::write(data.path(SAVE), "level 2").unwrap();
        data.restore(1).unwrap();
        assert_eq!(data.level(), Some(1));
    }

    #[test]
    fn an_interrupted_backup_is_not_listed_and_is_no_obstacle() {
        let data = Data::with(&[(SAVE, "level 1"), ("backups/partial/world/local/old", "")]);
        assert!(data.backups.list().unwrap().is_empty());
        data.start_on_day(1);
        assert!(data.path("backups/1").join(SAVE).exists());
        assert!(!data.path("backups/1/world/local/old").exists());
    }

    #[test]
    fn backups_that_cannot_be_read_are_neither_restored_nor_removed() {
        let data = Data::with(&[
            (SAVE, "level 1"),
            ("backups/1/backup.json", r#"{"version":2}"#),
            ("backups/2/backup.json", r#"{"version":1,"made":0,"before_restore":false}"#),
        ]);
        (1..9).for_each(|day| data.start_on_day(day));
        for (number, cause) in [(1, "has format 2"), (2, "holds no world"), (99, "no backup 99")] {
            let error = format!("{:#}", data.restore(number).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(data.level(), Some(1));
    }
}
