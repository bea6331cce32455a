//! The folder that holds one world: its layout, its lock and the settings that keep it private.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::geteuid;

use super::{remove_tree, wait_for};
use crate::storage::atomic;

pub(super) const CONF: &str = "conf";
pub(super) const LOCAL: &str = "local";
pub(super) const TEMPORARY: &str = "tmp";
/// The copies of the server and its plugins, remade at each start.
pub(super) const RUNTIME: &str = "runtime";
/// All that a world stores.
pub(super) const STATE: [&str; 4] = [FORMAT_FILE, CONF, LOCAL, TEMPORARY];

const FORMAT: &str = "1";
const FORMAT_FILE: &str = "format";
const ADDRESS_FILE: &str = "address";
const LOCAL_FOLDERS: [&str; 5] =
    ["players", "account", "unique-items", "datafiles", "template-maps"];

/// The middle of Crossfire's 28-hour day.
const NOON: &str = "14";

/// The first line that matches wins, and a host matches if it *contains* the text. So all of IPv6
/// is shut out first: another machine could call itself `::127.0.0.1`.
const BAN_FILE: &str = "# glyphfire rewrites this file at every start.\n*@:\n~*@127.0.0.1\n*@*\n";
const METASERVER_FILE: &str =
    "# glyphfire rewrites this file at every start.\nmetaserver2_notification off\n";
const DM_FILE: &str = "# Nobody is a dungeon master. To allow one, add NAME:PASSWORD:*\n";

/// How long a world may take to finish starting or stopping.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a supervisor may take to notice that its client has ended.
const CLIENT_EXIT_TIMEOUT: Duration = Duration::from_secs(1);

const NOBODY: Owner = Owner { user: 65534, group: 65534 };

/// The user that the server runs as when we are root, since it refuses to run as root.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub user: u32,
    pub group: u32,
}

/// A world that no other supervisor can use while this value, or a copy of its lock, lives.
#[derive(Debug)]
pub(super) struct WorldFolder {
    pub path: PathBuf,
    pub lock: File,
}

impl WorldFolder {
    /// Creates the folder if need be, and waits for a previous server that is still stopping.
    pub fn claim(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let lock = fs::create_dir_all(&path)
            .and_then(|()| File::open(&path))
            .with_context(|| format!("cannot open the world folder {}", path.display()))?;
        let folder = Self { path, lock };

        let began = Instant::now();
        wait_for(LOCK_TIMEOUT, || match folder.lock.try_lock() {
            Ok(()) => Ok(Some(())),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the world folder"),
            Err(TryLockError::WouldBlock) => match folder.published_address() {
                Some(address) if began.elapsed() > CLIENT_EXIT_TIMEOUT => bail!(
                    "this private world is already running. Leave the other game first, \
                     or join it while it lasts with `glyphfire {address}`"
                ),
                _ => Ok(None),
            },
        })?
        .with_context(|| {
            format!("another server still uses {}; end it and try again", folder.path.display())
        })?;
        folder.remove_address();
        Ok(folder)
    }

    /// Adds whatever the world lacks, and restores the settings that keep it private.
    pub fn prepare(&self, stock_conf: &Path) -> Result<()> {
        check_format(&self.path)?;
        self.lay_out(stock_conf)
            .with_context(|| format!("cannot set up the world in {}", self.path.display()))
    }

    /// Replaces all that the world stores with the contents of `folder`, and removes that.
    pub fn take_state_from(&self, folder: &Path) -> Result<()> {
        for part in STATE {
            let (old, new) = (self.path.join(part), folder.join(part));
            if old.exists() {
                fs::rename(&old, new.with_extension("old"))?;
            }
            if new.exists() {
                fs::rename(new, old)?;
            }
        }
        self.lock.sync_all()?;
        if geteuid().is_root() {
            self.chown_for_server()?;
        }
        remove_tree(folder)
    }

    fn lay_out(&self, stock_conf: &Path) -> io::Result<()> {
        let [conf, local, temporary] = [CONF, LOCAL, TEMPORARY].map(|name| self.path.join(name));
        for private in [&conf, &local, &temporary] {
            fs::create_dir_all(private)?;
            fs::set_permissions(private, Permissions::from_mode(0o700))?;
        }
        for name in LOCAL_FOLDERS {
            fs::create_dir_all(local.join(name))?;
        }
        write_if_missing(&local.join("clockdata"), || Ok(NOON.into()))?;

        // These are written before the stock files, so that an installed server's dungeon masters
        // are never copied.
        atomic::replace(&conf.join("ban_file"), BAN_FILE.as_bytes())?;
        atomic::replace(&conf.join("metaserver2"), METASERVER_FILE.as_bytes())?;
        write_if_missing(&conf.join("dm_file"), || Ok(DM_FILE.into()))?;
        for entry in fs::read_dir(stock_conf)? {
            let entry = entry?;
            if entry.path().is_file() {
                write_if_missing(&conf.join(entry.file_name()), || fs::read(entry.path()))?;
            }
        }
        Ok(())
    }

    /// When we are root, gives the server's folders to the world's owner, or else to `nobody`.
    pub fn chown_for_server(&self) -> io::Result<Owner> {
        let folder = self.lock.metadata()?;
        let owner = match folder.uid() {
            0 => NOBODY,
            user => Owner { user, group: folder.gid() },
        };
        self.lock.set_permissions(Permissions::from_mode(folder.mode() | 0o111))?;
        let parts = STATE.iter().chain(&[RUNTIME]).map(|name| self.path.join(name));
        for part in parts.filter(|part| part.exists()) {
            chown_tree(&part, owner)?;
        }
        Ok(owner)
    }

    /// Tells a second `glyphfire solo` that waiting is pointless, and where to join instead.
    pub fn publish_address(&self, address: SocketAddr) -> io::Result<()> {
        atomic::replace(&self.path.join(ADDRESS_FILE), format!("{address}\n").as_bytes())
    }

    pub fn remove_address(&self) {
        let _ = fs::remove_file(self.path.join(ADDRESS_FILE));
    }

    fn published_address(&self) -> Option<SocketAddr> {
        fs::read_to_string(self.path.join(ADDRESS_FILE)).ok()?.trim().parse().ok()
    }
}

/// Refuses a world of another format, and marks a new one as ours.
pub(super) fn check_format(world: &Path) -> Result<()> {
    let file = world.join(FORMAT_FILE);
    let format = write_if_missing(&file, || Ok(format!("{FORMAT}\n").into()))
        .and_then(|()| fs::read_to_string(&file))
        .with_context(|| format!("cannot use {}", file.display()))?;
    let (folder, format) = (world.display(), format.trim());
    ensure!(
        format == FORMAT,
        "the world in {folder} has format {format:?}, and this glyphfire knows only {FORMAT}. \
         Upgrade glyphfire, or move the folder away to begin a new world"
    );
    Ok(())
}

fn write_if_missing(path: &Path, contents: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<()> {
    if path.try_exists()? { Ok(()) } else { atomic::replace(path, &contents()?) }
}

fn chown_tree(path: &Path, owner: Owner) -> io::Result<()> {
    lchown(path, Some(owner.user), Some(owner.group))?;
    if path.symlink_metadata()?.is_dir() {
        for entry in fs::read_dir(path)? {
            chown_tree(&entry?.path(), owner)?;
        }
    }
    Ok(())
}

#[cfg(test)]
pub(super) mod tests {
    use tempfile::{TempDir, tempdir};

    use super::*;

    pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
        let folder = tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    fn prepare(world: &TempDir) -> Result<()> {
        let stock = folder_with(&[("motd", "stock"), ("dm_file", "*:*:*"), ("ban_file", "")]);
        WorldFolder::claim(world.path())?.prepare(stock.path())
    }

    fn read(world: &TempDir, name: &str) -> String {
        fs::read_to_string(world.path().join(name)).unwrap()
    }

    #[test]
    fn a_new_world_starts_by_day_with_no_dungeon_master() {
        let world = folder_with(&[]);
        prepare(&world).unwrap();
        assert_eq!(read(&world, "local/clockdata"), "14");
        assert_eq!(read(&world, "conf/motd"), "stock");
        assert!(read(&world, "conf/dm_file").lines().all(|line| line.starts_with('#')));
    }

    #[test]
    fn the_clock_and_edited_settings_are_kept() {
        let files = [("local/clockdata", "99"), ("conf/motd", "mine"), ("conf/dm_file", "a:b:*")];
        let world = folder_with(&files);
        prepare(&world).unwrap();
        for (name, text) in files {
            assert_eq!(read(&world, name), text);
        }
    }

    #[test]
    fn an_opened_up_world_is_made_private_again() {
        let world = folder_with(&[("conf/ban_file", ""), ("conf/metaserver2", "on")]);
        prepare(&world).unwrap();
        assert!(read(&world, "conf/ban_file").ends_with("\n*@:\n~*@127.0.0.1\n*@*\n"));
        assert!(read(&world, "conf/metaserver2").ends_with("metaserver2_notification off\n"));
    }

    #[test]
    fn a_world_of_a_later_format_is_left_alone() {
        let world = folder_with(&[("format", "2\n")]);
        assert!(prepare(&world).unwrap_err().to_string().contains("Upgrade glyphfire"));
        assert!(!world.path().join(CONF).exists());
    }

    #[test]
    fn a_running_world_is_refused_with_its_address() {
        let world = folder_with(&[]);
        let first = WorldFolder::claim(world.path()).unwrap();
        first.publish_address(([127, 0, 0, 1], 4000).into()).unwrap();
        let refusal = WorldFolder::claim(world.path()).unwrap_err().to_string();
        assert!(refusal.contains("`glyphfire 127.0.0.1:4000`"), "{refusal}");
    }

    #[test]
    fn an_address_left_by_a_crash_is_no_obstacle() {
        let world = folder_with(&[("address", "127.0.0.1:4000\n")]);
        assert_eq!(WorldFolder::claim(world.path()).unwrap().published_address(), None);
    }
}
