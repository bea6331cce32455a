//! `glyphfire solo --backups` and `--restore`. Each gives its output, and puts its remarks on stderr.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use crate::solo::{BACKUPS, Backup, Backups, WORLD};
use crate::text::stderr;

pub fn list(data_dir: &Path) -> Result<String> {
    let backups = Backups(data_dir.join(BACKUPS)).list()?;
    if backups.is_empty() {
        stderr::print("No backups yet. One is made whenever a world with a character starts.");
    }
    let readable = backups.into_iter().filter_map(|backup| {
        backup.inspect_err(|error| stderr::print(&format!("warning: {error:#}"))).ok()
    });
    Ok(readable.map(|backup| describe(&backup)).collect())
}

fn describe(backup: &Backup) -> String {
    let characters = backup.characters().into_iter().map(|(name, level)| match level {
        Some(level) => format!("{name} (level {level})"),
        None => name,
    });
    let (number, made) = (backup.number, backup.made.strftime("%F %R UTC"));
    let remark = if backup.before_restore { "  [replaced by a restore]" } else { "" };
    format!("{number:>3}  {made}  {}{remark}\n", { characters }.join(", "))
}

pub fn restore(data_dir: &Path, number: u32) -> Result<String> {
    let backups = Backups(data_dir.join(BACKUPS));
    Ok(match backups.restore(number, &data_dir.join(WORLD), Timestamp::now())? {
        Some(kept) => format!("Restored backup {number}. The world as it was is backup {kept}.\n"),
        None => format!("Restored backup {number}.\n"),
    })
}
