//! Finds and reads the files that users name and edit.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub const NOT_UTF8: &str = "it is not UTF-8 text; save it as UTF-8";

/// A path that starts with `~/` starts at the home folder, and a relative one at `folder`.
pub fn resolve(folder: &Path, path: &str) -> PathBuf {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| folder.join(path))
}

pub fn read_to_string(path: &Path) -> io::Result<String> {
    String::from_utf8(std::fs::read(path)?)
        .map_err(|_| io::Error::new(ErrorKind::InvalidData, NOT_UTF8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_in_another_encoding_is_to_be_saved_as_utf8() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"account = 'Zo\xeb'").unwrap();
        assert!(read_to_string(file.path()).unwrap_err().to_string().ends_with("save it as UTF-8"));
    }
}
