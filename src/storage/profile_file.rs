//! Reads and writes `profile.json`, and the backup that replaces it if it is damaged.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::atomic::{self, LOCK_TIMEOUT, WriteError};
use crate::game::profile::{Change, Profile};

/// If the file is damaged, gives the backup's profile together with the damaged bytes.
pub fn read(path: &Path) -> anyhow::Result<(Profile, Option<Vec<u8>>)> {
    let parse = |bytes: &[u8]| Profile::parse(str::from_utf8(bytes)?);
    let profile = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Default::default()),
        Err(error) => Err(anyhow::Error::new(error)),
        Ok(bytes) => parse(&bytes).map(|profile| (profile, None)).or_else(|error| {
            let backup = fs::read(path.with_added_extension("bak")).unwrap_or_default();
            let backup = parse(&backup).ok().filter(|_| !is_newer(&bytes)).ok_or(error)?;
            Ok((backup, Some(bytes)))
        }),
    };
    profile.with_context(|| format!("cannot read {}; mend or remove it", path.display()))
}

fn is_newer(file: &[u8]) -> bool {
    serde_json::from_str::<Value>(String::from_utf8_lossy(file).trim_start_matches('\u{feff}'))
        .is_ok_and(|json| json["version"].as_u64() > Some(Profile::VERSION.into()))
}

/// Applies `changes` to the file in one write. Gives a notice if the backup had to be used.
pub fn save(path: &Path, changes: &[Change]) -> anyhow::Result<Option<String>> {
    let _lock = atomic::lock(&path.with_extension("lock"), LOCK_TIMEOUT)
        .context(WriteError(path.into()))?;
    let (mut profile, damaged) = read(path)?;
    let mut notice = None;
    if let Some(damaged) = damaged {
        // Named by its contents, so that a retry makes no second copy and none is overwritten.
        let hash = hex::encode(&Sha256::digest(&damaged)[..4]);
        let copy = path.with_added_extension(format!("damaged-{hash}"));
        atomic::replace(&copy, &damaged).context(WriteError(copy.clone()))?;
        notice = Some(format!(
            "Your profile was damaged, so its backup is in use. The damaged file is kept as {}.",
            copy.display()
        ));
    }
    changes.iter().for_each(|change| profile.apply(change.clone()));
    let json = serde_json::to_vec_pretty(&profile)?;
    atomic::replace(path, &json).context(WriteError(path.into()))?;
    if let Err(error) = atomic::replace(&path.with_added_extension("bak"), &json) {
        log::info!("cannot back up {}: {error}", path.display());
    }
    Ok(notice)
}
