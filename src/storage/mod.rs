//! The files that are written during play.

pub mod key_files;
pub mod private;
pub mod recording;
mod rewrite;
pub mod spaces;

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Context;

use crate::cli::config::{Setting, with_settings};
use crate::game::profile::{Change, Profile};
use crate::text::toml_file::TomlFile;
pub use key_files::KeyFiles;
pub use key_files::tasks::{KeyOutcome, KeyTask};
use rewrite::rewrite;

#[derive(Clone, Default)]
pub struct Storage {
    pub config: PathBuf,
    pub folder: PathBuf,
    pub chat_log: Option<PathBuf>,
    pub picture_cache: PathBuf,
}

impl Storage {
    fn profile_path(&self) -> PathBuf {
        self.folder.join("profile.json")
    }

    pub fn read_profile(&self) -> anyhow::Result<Profile> {
        let path = self.profile_path();
        let profile = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Profile::default()),
            json => json.map_err(Into::into).and_then(|json| Profile::parse(&json)),
        };
        profile.with_context(|| format!("cannot read {}; mend or remove it", path.display()))
    }

    /// A file that cannot be read is left as it is, and one that can is replaced whole or not at all.
    pub fn change_profile(&self, change: Change) -> anyhow::Result<()> {
        let cannot_write = || format!("cannot write in {}", self.folder.display());
        let _lock = private::lock(&self.folder.join("profile.lock")).with_context(cannot_write)?;
        let mut profile = self.read_profile()?;
        profile.apply(change);

        private::replace(&self.profile_path(), &serde_json::to_vec_pretty(&profile)?)
            .with_context(cannot_write)
    }

    pub fn save_settings(&self, settings: &[(&str, Setting)]) -> anyhow::Result<()> {
        rewrite(&self.config, |old| {
            let file =
                TomlFile { name: &self.config.to_string_lossy(), source: old.unwrap_or_default() };
            Ok(Some(with_settings(file, settings)?))
        })
    }

    pub fn log_chat(&self, line: &str) -> anyhow::Result<()> {
        let Some(path) = &self.chat_log else { return Ok(()) };
        private::append_line(path, &format!("{:.0} {line}", jiff::Timestamp::now()))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Without a cache, pictures are simply fetched again.
    pub fn cache_picture(&self, line: &str) {
        if let Err(error) = private::append_line(&self.picture_cache, line) {
            log::info!("cannot write {}: {error}", self.picture_cache.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_format_opens_and_takes_changes_from_two_clients() {
        let folder = tempfile::tempdir().unwrap();
        let storage = Storage { folder: folder.path().into(), ..Storage::default() };
        let json = r#"{"version":1,"servers":["a.test"],"history":["who"],"slots":{"solo/Vera":["","x","","","","","","","",""]}}"#;
        std::fs::write(storage.profile_path(), json).unwrap();
        storage.clone().change_profile(Change::Typed("time".into())).unwrap();
        storage.change_profile(Change::Typed("who".into())).unwrap();

        let profile = storage.read_profile().unwrap();
        assert_eq!(profile.history, ["time", "who"]);
        assert_eq!((&*profile.servers[0], &*profile.slots["solo/Vera"][1]), ("a.test", "x"));
    }

    #[test]
    fn damaged_or_newer_profile_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let storage = Storage { folder: folder.path().into(), ..Storage::default() };
        for json in ["{\"history\": [", "{\"version\": 2}"] {
            std::fs::write(storage.profile_path(), json).unwrap();
            assert!(storage.change_profile(Change::Typed("who".into())).is_err());
            assert_eq!(std::fs::read_to_string(storage.profile_path()).unwrap(), json);
        }
    }
}
