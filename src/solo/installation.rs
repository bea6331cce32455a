//! A Crossfire server: a tree of files laid out as Debian's packages lay them out.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};
use itertools::Itertools;

pub(super) const PROGRAM: &str = "usr/sbin/crossfire-server";
pub(super) const STOCK_CONF: &str = "etc/crossfire";
pub(super) const DATA: &str = "usr/share/games/crossfire";
pub(super) const PYTHON_PLUGIN: &str = "cfpython.so";
/// A tree within the tree, for a Python that was downloaded.
pub(super) const PYTHON: &str = "python";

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
        let folders = library_folders(&self.root).into_iter().map(|folder| alias.join(folder));
        env::join_paths(folders).unwrap_or_default()
    }

    /// The folder in the tree that holds `plugins`.
    pub(super) fn plugin_parent(&self) -> Option<PathBuf> {
        let libraries = library_folders(&self.root).into_iter().chain(["usr/lib".into()]);
        let mut parents = libraries.map(|folder| folder.join("crossfire"));
        parents.find(|parent| self.root.join(parent).join("plugins").is_dir())
    }

    /// Whether the Python plugin needs a library that neither the tree nor the system has.
    pub(super) fn lacks_python(&self) -> bool {
        let plugin = self.plugin_parent().map(|it| it.join("plugins").join(PYTHON_PLUGIN));
        let plugin = plugin.and_then(|it| fs::read(self.root.join(it)).ok()).unwrap_or_default();
        let mut names = plugin.split(|&byte| byte == 0);
        names.find(|name| name.starts_with(b"libpython")).is_some_and(|library| {
            ![&self.root, Path::new("/")].into_iter().any(|root| {
                let mut folders = library_folders(root).into_iter();
                folders.any(|it| root.join(it).join(OsStr::from_bytes(library)).exists())
            })
        })
    }

    /// The prefix in the tree under which Python's standard library lies, if it does.
    pub(super) fn python_home(&self) -> Option<PathBuf> {
        [Path::new(PYTHON).join("usr"), "usr".into()].into_iter().find(|prefix| {
            let entries = fs::read_dir(self.root.join(prefix).join("lib")).into_iter().flatten();
            entries.flatten().any(|entry| entry.path().join("os.py").exists())
        })
    }
}

/// Relative to `root`.
fn library_folders(root: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (tree, parent) in ["", PYTHON].into_iter().cartesian_product(["usr/lib", "lib"]) {
        let parent = Path::new(tree).join(parent);
        let entries = fs::read_dir(root.join(&parent)).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        let architectures = names.filter(|name| name.to_string_lossy().contains("-linux-"));
        folders.extend(architectures.map(|name| parent.join(name)));
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::super::folder::tests::folder_with;
    use super::*;

    #[test]
    fn python_is_lacking_until_the_version_that_the_plugin_names_is_there() {
        let plugin = ("usr/lib/a-linux-b/crossfire/plugins/cfpython.so", "\0libpython9.1.so\0");
        for (library, is_lacking) in [
            ("usr/lib/a-linux-b/libpython9.2.so", true),
            ("usr/lib/a-linux-b/libpython9.1.so", false),
            ("python/usr/lib/a-linux-b/libpython9.1.so", false),
        ] {
            let tree = folder_with(&[plugin, (library, "")]);
            assert_eq!(Installation { root: tree.path().into() }.lacks_python(), is_lacking);
        }
    }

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
