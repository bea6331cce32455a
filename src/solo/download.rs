//! Builds a server tree from Debian's packages, without installing them.
//!
//! All work happens in a staging folder and one rename publishes the result, so an interrupted
//! download is never mistaken for a server. The next attempt clears it away.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::{env, io};

use anyhow::{Context, Result};

use super::apt::Apt;
use super::installation::Installation;
use crate::text::stderr;

const ROOT_VARIABLE: &str = "GLYPHFIRE_SERVER_ROOT";

const SERVER_PACKAGE: &str = "crossfire-server";
const PACKAGES: [&str; 3] = [SERVER_PACKAGE, "crossfire-common", "crossfire-maps"];

/// From a working folder of 300 bytes or more, apt downloads into `/` instead.
const MAX_PATH_FOR_APT: usize = 250;

/// Finds a server, or else downloads one into `data_dir`, with progress on stderr.
pub fn ensure_server(data_dir: &Path) -> Result<Installation> {
    if let Some(root) = env::var_os(ROOT_VARIABLE).filter(|root| !root.is_empty()) {
        return Installation::at(Path::new(&root))
            .with_context(|| format!("correct or unset {ROOT_VARIABLE}"));
    }
    let downloaded = data_dir.join("server");
    match Installation::working(Path::new("/")).or_else(|| Installation::working(&downloaded)) {
        Some(installation) => Ok(installation),
        None => install(&downloaded).map_err(|error| {
            anyhow::anyhow!(
                "cannot download the Crossfire server: {error:#}\n\n\
                 Try again, or get one yourself: unpack Debian's crossfire-server, \
                 crossfire-common and crossfire-maps\n\
                 (https://packages.debian.org/crossfire-server) into one folder, \
                 and name that folder in {ROOT_VARIABLE}."
            )
        }),
    }
}

/// Puts a working server at `destination`, replacing a broken one.
fn install(destination: &Path) -> Result<Installation> {
    let destination = std::path::absolute(destination)?;
    let lock = lock(&destination.with_extension("lock"))
        .with_context(|| format!("cannot write beside {}", destination.display()))?;
    if let Some(installed_meanwhile) = Installation::working(&destination) {
        return Ok(installed_meanwhile);
    }

    let staging = destination.with_extension("partial");
    remove_tree(&staging)?;
    stderr::print(&format!("Getting the Crossfire server into {}", destination.display()));
    stderr::print("This happens once: about 30 MB to download, 280 MB on disk.");
    let outcome = build(&staging, lock.try_clone()?, &destination);
    let cleared = remove_tree(&staging);
    outcome.and(cleared)?;
    stderr::print("The server is ready.");
    Installation::at(&destination)
}

fn build(staging: &Path, lock: File, destination: &Path) -> Result<()> {
    fs::create_dir(staging)?;
    let staging = staging.canonicalize()?;
    let tree = staging.join("tree");
    let is_short = staging.as_os_str().len() <= MAX_PATH_FOR_APT;
    let scratch = tempfile::tempdir_in(if is_short { staging.clone() } else { env::temp_dir() })?;
    let mut apt = Apt::new(scratch.path(), lock)?;
    stderr::print("Reading the package lists...");
    apt.update()?;
    unpack(&apt, &PACKAGES, &tree)?;
    Installation::at(&tree)?;

    if Installation::working(&tree).is_none() {
        stderr::print("The server needs libraries that this system lacks.");
        let missing = apt.missing(&server_libraries(&apt.dependencies(SERVER_PACKAGE)?))?;
        unpack(&apt, &missing, &tree)?;
        Installation::working(&tree).context(
            "the server does not run here: a library is missing, or the folder forbids programs",
        )?;
    }

    if destination.exists() {
        fs::rename(destination, staging.join("broken"))?;
    }
    Ok(fs::rename(tree, destination)?)
}

fn unpack(apt: &Apt, packages: &[impl AsRef<str>], tree: &Path) -> Result<()> {
    let packages: Vec<&str> = packages.iter().map(AsRef::as_ref).collect();
    if packages.is_empty() {
        return Ok(());
    }
    stderr::print(&format!("Downloading {}...", packages.join(", ")));
    for archive in apt.download(&packages)? {
        let name = archive.file_name().unwrap_or_default().display();
        stderr::print(&format!("Unpacking {name}..."));
        apt.extract(&archive, tree)?;
        fs::remove_file(archive)?;
    }
    Ok(())
}

/// Library package names differ between releases, so they come from the server's own list.
/// Python serves only a plugin, and plugins are off.
fn server_libraries(dependencies: &[String]) -> Vec<&str> {
    let names = dependencies.iter().map(String::as_str);
    names.filter(|name| name.starts_with("lib") && !name.starts_with("libpython")).collect()
}

fn lock(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let file = File::options().read(true).append(true).create(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            stderr::print("Waiting for another glyphfire to finish getting the server...");
            file.lock()?;
        }
        other => other?,
    }
    Ok(file)
}

fn remove_tree(path: &Path) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_libraries_of_the_server_itself_are_wanted() {
        let all = ["bzip2", "python3", "libc6", "libcurl3t64-gnutls", "libpython3.13"];
        assert_eq!(server_libraries(&all.map(String::from)), ["libc6", "libcurl3t64-gnutls"]);
    }
}
