//! Builds a server tree from Debian's packages, without installing them.
//!
//! All work happens in a staging folder and one rename publishes the result, so an interrupted
//! download is never mistaken for a server. The next attempt clears it away.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::apt::Apt;
use super::installation::{Installation, PYTHON};
use super::remove_tree;
use crate::text::stderr;

const ROOT_VARIABLE: &str = "GLYPHFIRE_SERVER_ROOT";

const SERVER_PACKAGE: &str = "crossfire-server";
const PACKAGES: [&str; 3] = [SERVER_PACKAGE, "crossfire-common", "crossfire-maps"];
const PYTHON_LIBRARY: &str = "libpython";

/// From a working folder of 300 bytes or more, apt downloads into `/` instead.
const MAX_PATH_FOR_APT: usize = 250;

/// Finds a server, or else downloads one into `data_dir`, with progress on stderr.
pub fn ensure_server(data_dir: &Path) -> Result<Installation> {
    if let Some(root) = env::var_os(ROOT_VARIABLE).filter(|root| !root.is_empty()) {
        return Installation::at(Path::new(&root))
            .with_context(|| format!("correct or unset {ROOT_VARIABLE}"));
    }
    ensure!(
        cfg!(target_os = "linux"),
        "the private world runs Debian's Crossfire server, which needs Linux. \
         Run `glyphfire` alone to choose a public server"
    );
    if let Some(installed) = Installation::working(Path::new("/")) {
        return Ok(installed);
    }
    let downloaded = std::path::absolute(data_dir.join("server"))?;
    let installation = match Installation::working(&downloaded) {
        Some(installation) => installation,
        None => install(&downloaded).map_err(|error| {
            anyhow::anyhow!(
                "cannot download the Crossfire server: {error:#}\n\n\
                 Try again, or get one yourself: unpack Debian's crossfire-server, \
                 crossfire-common and crossfire-maps\n\
                 (https://packages.debian.org/crossfire-server) into one folder, \
                 and name that folder in {ROOT_VARIABLE}."
            )
        })?,
    };
    if installation.lacks_python()
        && let Err(error) = add_python(&installation)
    {
        stderr::print(&format!("warning: cannot download Python for the server: {error:#}"));
    }
    Ok(installation)
}

/// Puts a working server at `destination`, replacing a broken one.
fn install(destination: &Path) -> Result<Installation> {
    let lock = lock(destination)?;
    if let Some(installed_meanwhile) = Installation::working(destination) {
        return Ok(installed_meanwhile);
    }
    stderr::print(&format!("Getting the Crossfire server into {}", destination.display()));
    stderr::print("This happens once: about 30 MB to download, 280 MB on disk.");
    publish(destination, &lock, |apt, tree| {
        unpack(apt, &PACKAGES, tree)?;
        Installation::at(tree)?;
        if Installation::working(tree).is_none() {
            stderr::print("The server needs libraries that this system lacks.");
            let missing = apt.missing(&server_libraries(&apt.dependencies(SERVER_PACKAGE)?))?;
            unpack(apt, &missing, tree)?;
            Installation::working(tree).context(
                "the server does not run here: a library is missing, or the folder forbids programs",
            )?;
        }
        Ok(())
    })?;
    stderr::print("The server is ready.");
    Installation::at(destination)
}

/// Gives a downloaded server the Python that its maps' scripts need.
fn add_python(installation: &Installation) -> Result<()> {
    let (lock, destination) = (lock(&installation.root)?, installation.root.join(PYTHON));
    if !destination.exists() {
        stderr::print("Getting Python for the server's dialogue and quests: about 5 MB, once.");
        publish(&destination, &lock, |apt, tree| unpack(apt, &python_packages(apt)?, tree))?;
    }
    ensure!(
        !installation.lacks_python(),
        "this system offers another version than the server needs. \
         To get a server that fits, delete {}",
        installation.root.display()
    );
    Ok(())
}

/// Python's library, and the libraries that it needs and the system lacks. Its standard library
/// comes even if the system has one, because the two must be of one version.
fn python_packages(apt: &Apt) -> Result<Vec<String>> {
    let (mut packages, mut unexamined) = (Vec::new(), vec![SERVER_PACKAGE.to_owned()]);
    while let Some(package) = unexamined.pop() {
        let mut parts = apt.dependencies(&package)?;
        parts.retain(|name| name.starts_with(PYTHON_LIBRARY) && !packages.contains(name));
        packages.extend(parts.clone());
        unexamined.extend(parts);
    }
    ensure!(!packages.is_empty(), "apt names no Python library for {SERVER_PACKAGE}");
    packages.extend(apt.missing(&packages.iter().map(String::as_str).collect_vec())?);
    Ok(packages.into_iter().unique().collect())
}

/// Has `build` fill a tree with packages, and then moves that to `destination`.
fn publish(
    destination: &Path,
    lock: &File,
    build: impl FnOnce(&Apt, &Path) -> Result<()>,
) -> Result<()> {
    let staging = destination.with_extension("partial");
    remove_tree(&staging)?;
    fs::create_dir(&staging)?;
    let staging = staging.canonicalize()?;
    let attempt = || {
        let (tree, is_short) =
            (staging.join("tree"), staging.as_os_str().len() <= MAX_PATH_FOR_APT);
        let scratch =
            tempfile::tempdir_in(if is_short { staging.clone() } else { env::temp_dir() })?;
        let mut apt = Apt::new(scratch.path(), lock.try_clone()?)?;
        stderr::print("Reading the package lists...");
        apt.update()?;
        build(&apt, &tree)?;
        if destination.exists() {
            fs::rename(destination, staging.join("broken"))?;
        }
        anyhow::Ok(fs::rename(tree, destination)?)
    };
    attempt().and(remove_tree(&staging))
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
/// Python serves only a plugin, and is a download of its own.
fn server_libraries(dependencies: &[String]) -> Vec<&str> {
    let names = dependencies.iter().map(String::as_str);
    names.filter(|name| name.starts_with("lib") && !name.starts_with(PYTHON_LIBRARY)).collect()
}

fn lock(server: &Path) -> Result<File> {
    wait_for_lock(&server.with_extension("lock"))
        .with_context(|| format!("cannot write beside {}", server.display()))
}

fn wait_for_lock(path: &Path) -> io::Result<File> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_libraries_of_the_server_itself_are_wanted() {
        let all = ["bzip2", "python3", "libc6", "libcurl3t64-gnutls", "libpython3.13"];
        assert_eq!(server_libraries(&all.map(String::from)), ["libc6", "libcurl3t64-gnutls"]);
    }
}
