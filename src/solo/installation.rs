//! A Crossfire server: a tree of files laid out as Debian's packages lay them out.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};

pub(super) const PROGRAM: &str = "usr/sbin/crossfire-server";
pub(super) const STOCK_CONF: &str = "etc/crossfire";
pub(super) const DATA: &str = "usr/share/games/crossfire";

/// The exit status with which the dynamic loader reports a missing library.
const LOADER_FAILED: i32 = 127;

/// A tree that holds the server, its settings, its data and its maps.
#[derive(Debug)]
pub struct Installation {
    /// The top of the tree: `/` for an installed server.
    pub root: PathBuf,
}

impl Installation {
    /// Checks that each of the three packages is there.
    pub(super) fn at(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root)?;
        let (conf, data) = (Path::new(STOCK_CONF), Path::new(DATA));
        let parts =
            [PROGRAM.into(), conf.join("settings"), data.join("archetypes"), data.join("maps")];
        for part in parts {
            let (exists, root, part) = (root.join(&part).exists(), root.display(), part.display());
            ensure!(exists, "{root} holds no complete Crossfire server: {part} is missing");
        }
        Ok(Self { root })
    }

    /// The server at `root`, if it is complete and has all its libraries.
    pub(super) fn working(root: &Path) -> Option<Self> {
        let installation = Self::at(root).ok()?;
        let mut version = Command::new(installation.root.join(PROGRAM));
        version.arg("-v").current_dir(&installation.root).stdin(Stdio::null());
        version.env_clear().env("LD_LIBRARY_PATH", installation.library_path(Path::new(".")));
        (version.output().ok()?.status.code() != Some(LOADER_FAILED)).then_some(installation)
    }

    /// The tree's library folders, for a process that reaches the tree as `alias`.
    ///
    /// The real path would not do: the loader splits it at any colon.
    pub(super) fn library_path(&self, alias: &Path) -> OsString {
        let mut folders = Vec::new();
        for parent in ["usr/lib", "lib"] {
            let entries = fs::read_dir(self.root.join(parent)).into_iter().flatten().flatten();
            let names = entries.map(|entry| entry.file_name());
            let architectures = names.filter(|name| name.to_string_lossy().contains("-linux-"));
            folders.extend(architectures.map(|name| alias.join(parent).join(name)));
        }
        env::join_paths(folders).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_without_maps_is_refused_by_name() {
        let root = tempfile::tempdir().unwrap();
        for part in [PROGRAM, "etc/crossfire/settings", "usr/share/games/crossfire/archetypes"] {
            fs::create_dir_all(root.path().join(part)).unwrap();
        }
        let error = Installation::at(root.path()).unwrap_err().to_string();
        assert!(error.ends_with("usr/share/games/crossfire/maps is missing"), "{error}");
    }

    #[test]
    fn libraries_are_named_through_the_alias() {
        let root = tempfile::Builder::new().prefix("a:b c").tempdir().unwrap();
        for folder in ["usr/lib/aarch64-linux-gnu", "lib/aarch64-linux-gnu", "lib/systemd"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let installation = Installation { root: root.path().into() };
        assert_eq!(
            installation.library_path(Path::new("server")),
            "server/usr/lib/aarch64-linux-gnu:server/lib/aarch64-linux-gnu"
        );
    }
}
