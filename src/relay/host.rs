//! The files on the relay's host: an atlas for each server, and a save space for each character.
//!
//! Nothing is cached: a second relay may have changed a file since it was last read.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use crate::protocol::Address;
use crate::relay::server::Host;
use crate::relay::space::{Answer, Reply, Request, Space};
use crate::relay::wire::{MAX_ATLAS_BYTES, hash};
use crate::storage::atomic::{self, WriteError};

const MAGIC: &[u8] = b"glyphfire space ";
const VERSION: &[u8] = b"1\n";

const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

pub struct HostFiles {
    data: PathBuf,
    pub spaces: Spaces,
}

impl HostFiles {
    pub fn new(data: PathBuf) -> Self {
        Self { spaces: Spaces::new(data.join("spaces"), ""), data }
    }
}

impl Host for HostFiles {
    fn choose(&mut self, server: &Address) -> Option<Vec<u8>> {
        self.spaces.server = server.to_string();
        // An address holds no slash, so the path stays inside the folder.
        let path = self.data.join("atlases").join(format!("{server}.tsv"));
        let mut atlas = Vec::new();
        File::open(&path).ok()?.take(MAX_ATLAS_BYTES as u64 + 1).read_to_end(&mut atlas).ok()?;
        if atlas.len() > MAX_ATLAS_BYTES {
            log::warn!("{} is not sent: it has more than {MAX_ATLAS_BYTES} bytes", path.display());
            return None;
        }
        Some(atlas)
    }

    fn open_space(&mut self, character: &str) -> Answer {
        self.spaces.open(character)
    }
}

#[derive(Clone)]
pub struct Spaces {
    folder: PathBuf,
    server: String,
    opened: HashSet<String>,
}

impl Spaces {
    pub fn new(folder: PathBuf, server: &str) -> Self {
        Self { folder, server: server.into(), opened: HashSet::new() }
    }

    /// Reads the space, and allows changes to it. The server must have accepted the character.
    pub fn open(&mut self, character: &str) -> Answer {
        let reply = match read(&self.path(character)) {
            Ok(space) => {
                self.opened.insert(character.into());
                Reply::Opened(space.contents())
            }
            Err(error) => Reply::Unavailable(format!("{error:#}")),
        };
        Answer::new(character, reply)
    }

    /// Waits for a lock and for the disk, so the daemon calls it on its worker thread.
    pub fn change(&self, request: Request) -> Answer {
        let reply =
            self.apply(&request).unwrap_or_else(|error| Reply::Failed(format!("{error:#}")));
        Answer::new(&request.character, reply)
    }

    fn apply(&self, request: &Request) -> anyhow::Result<Reply> {
        ensure!(self.opened.contains(&request.character), "that character has not logged in");
        let path = self.path(&request.character);
        let _lock = atomic::lock(&path.with_extension("lock"), LOCK_TIMEOUT)
            .context(WriteError(path.clone()))?;
        let old = read(&path)?;
        if old.revision() != request.revision {
            return Ok(Reply::Stale(old.contents()));
        }
        let (new, results) = old.after(&request.operations)?;
        if new != old {
            let body = postcard::to_stdvec(&new.contents())?;
            let file = [MAGIC, VERSION, &hash(&body), &body].concat();
            atomic::replace(&path, &file).context(WriteError(path))?;
        }
        Ok(Reply::Done(new.revision(), results))
    }

    /// Named by a hash, so that long names, slashes and letter case cannot confuse the file system.
    fn path(&self, character: &str) -> PathBuf {
        let digest = Sha256::digest(format!("{}\0{character}", self.server));
        self.folder.join(hex::encode(&digest[..16])).with_extension("space")
    }
}

fn read(path: &Path) -> anyhow::Result<Space> {
    let space = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Space::default()),
        file => file.map_err(Into::into).and_then(|file| parse(&file)),
    };
    space.with_context(|| format!("cannot read {}", path.display()))
}

fn parse(file: &[u8]) -> anyhow::Result<Space> {
    const DAMAGED: &str = "it is damaged; restore or remove it";
    let versioned = file.strip_prefix(MAGIC).context(DAMAGED)?;
    let rest = versioned.strip_prefix(VERSION).context("it is newer than this relay; upgrade")?;
    let checked = rest.split_first_chunk().filter(|(sum, body)| **sum == hash(body));
    let contents = postcard::from_bytes(checked.context(DAMAGED)?.1).context(DAMAGED)?;
    Space::from_contents(contents).context(DAMAGED)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::relay::space::{MAX_ROWS, Operation, ROW};

    fn relay(home: &tempfile::TempDir) -> Spaces {
        Spaces::new(home.path().join("spaces"), "play.test")
    }

    fn open(spaces: &mut Spaces, character: &str) -> Space {
        let Reply::Opened(contents) = spaces.open(character).reply else { panic!("not opened") };
        Space::from_contents(contents).unwrap()
    }

    fn set(character: &str, space: &Space, rows: &[(u16, u8)]) -> Request {
        let operations = rows.iter().map(|&(row, byte)| Operation::Set(row, [byte; ROW])).collect();
        Request { character: character.into(), revision: space.revision(), operations }
    }

    #[test]
    fn space_opens_only_for_a_character_that_has_logged_in() {
        let home = tempfile::tempdir().unwrap();
        let mut spaces = relay(&home);
        let new = open(&mut spaces, "Vera");
        assert!(matches!(spaces.change(set("Other", &new, &[(0, 1)])).reply, Reply::Failed(_)));
        assert!(!spaces.folder.exists());
    }

    #[test]
    fn any_name_gets_a_private_file_of_its_own_inside_the_folder() {
        let home = tempfile::tempdir().unwrap();
        let mut spaces = relay(&home);
        for name in ["Vera", "vera", "../Vera", "", &"long".repeat(200)] {
            let new = open(&mut spaces, name);
            assert!(new.is_new());
            spaces.change(set(name, &new, &[(0, 1)]));
            assert_eq!(open(&mut relay(&home), name).rows()[0], [1; ROW]);
            assert_eq!(
                fs::metadata(spaces.path(name)).unwrap().permissions().mode() & 0o777,
                0o600
            );
        }
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
        assert!(open(&mut Spaces::new(spaces.folder, "other.test"), "Vera").is_new());
    }

    #[test]
    fn request_is_applied_whole_or_not_at_all() {
        let home = tempfile::tempdir().unwrap();
        let mut spaces = relay(&home);
        let new = open(&mut spaces, "Vera");
        let answer = spaces.change(set("Vera", &new, &[(0, 1), (MAX_ROWS, 1)]));
        assert!(matches!(answer.reply, Reply::Failed(_)));
        assert!(open(&mut spaces, "Vera").is_new());
    }

    #[test]
    fn of_relays_that_race_one_wins_and_the_rest_get_its_contents() {
        let home = tempfile::tempdir().unwrap();
        let race = |byte| {
            let mut spaces = relay(&home);
            spaces.open("Vera");
            spaces.change(set("Vera", &Space::default(), &[(0, byte)])).reply
        };
        let replies = std::thread::scope(|scope| {
            [1, 2, 3, 4].map(|byte| scope.spawn(move || race(byte))).map(|it| it.join().unwrap())
        });
        let stale = Reply::Stale(open(&mut relay(&home), "Vera").contents());
        assert_eq!(replies.iter().filter(|reply| **reply == stale).count(), 3);
    }

    #[test]
    fn kill_while_writing_leaves_the_old_contents() {
        let home = tempfile::tempdir().unwrap();
        let mut spaces = relay(&home);
        let new = open(&mut spaces, "Vera");
        spaces.change(set("Vera", &new, &[(0, 1)]));
        let name = format!(".{}.new", spaces.path("Vera").file_name().unwrap().display());
        fs::write(spaces.folder.join(&name), [7; 500]).unwrap();

        let old = open(&mut spaces, "Vera");
        assert_eq!(old.rows()[0], [1; ROW]);
        spaces.change(set("Vera", &old, &[(0, 2)]));
        assert_eq!(open(&mut spaces, "Vera").rows()[0], [2; ROW]);
        assert!(!spaces.folder.join(name).exists());
    }

    #[test]
    fn damaged_or_newer_file_is_never_overwritten() {
        let home = tempfile::tempdir().unwrap();
        let mut spaces = relay(&home);
        let (new, path) = (open(&mut spaces, "Vera"), spaces.path("Vera"));
        spaces.change(set("Vera", &new, &[(0, 1)]));
        let mut flipped = fs::read(&path).unwrap();
        *flipped.iter_mut().nth_back(5).unwrap() ^= 1;
        for file in [flipped, Vec::new(), b"glyphfire space 2\n".into()] {
            fs::write(&path, &file).unwrap();
            assert!(matches!(spaces.open("Vera").reply, Reply::Unavailable(_)));
            assert!(matches!(spaces.change(set("Vera", &new, &[(0, 2)])).reply, Reply::Failed(_)));
            assert_eq!(fs::read(&path).unwrap(), file);
        }
    }
}
