//! Runs apt and dpkg with lists and caches of our own.
//!
//! This needs neither root nor an earlier `apt-get update`, and changes nothing on the system.
//! Mirrors, proxies and signing keys are still the system's.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};

use super::PASSWORD_VARIABLE;

/// Paths are relative to the scratch folder, because this syntax cannot quote every path.
/// The cleared hooks would refresh the system's catalogues.
const SETTINGS: &str = r#"
Dir::State::Lists "./lists";
Dir::Cache "./cache";
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "./sources";
Acquire::Languages "none";
Acquire::Retries "1";
Acquire::http::Timeout "20";
#clear Acquire::IndexTargets::deb::DEP-11;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"#;

pub(super) struct Apt {
    scratch: PathBuf,
    /// Every tool holds the download lock, since it may outlive a client that is killed.
    lock: fs::File,
    /// What went wrong with the sources. It matters only if a download then fails.
    source_errors: String,
}

impl Apt {
    pub fn new(scratch: &Path, lock: fs::File) -> Result<Self> {
        for folder in ["lists/partial", "cache/archives/partial", "sources"] {
            fs::create_dir_all(scratch.join(folder))?;
        }
        fs::write(scratch.join("apt.conf"), SETTINGS)?;
        Ok(Self { scratch: scratch.into(), lock, source_errors: String::new() })
    }

    /// Fetches the lists of every source that works.
    pub fn update(&mut self) -> Result<()> {
        run(self.apt("apt-get")?.arg("--version")).context("this system has no working apt")?;
        // One malformed file would stop apt from reading any, so they are admitted one by one.
        for (number, source) in system_sources().iter().enumerate() {
            let name = format!("{number:03}.{}", source.extension().unwrap_or_default().display());
            let link = self.scratch.join("sources").join(name);
            symlink(source, &link)?;
            if run(self.apt("apt-get")?.args(["update", "--print-uris"])).is_err() {
                self.source_errors += &format!("\napt cannot read {}", source.display());
                fs::remove_file(link)?;
            }
        }
        let update = self.apt("apt-get")?.arg("update").stdout(io::stderr()).output()?;
        self.source_errors += &format!("\n{}", String::from_utf8_lossy(&update.stderr));
        Ok(())
    }

    /// Downloads packages, with apt's progress on stderr, and returns their files.
    pub fn download(&self, packages: &[&str]) -> Result<Vec<PathBuf>> {
        run(self.apt("apt-get")?.arg("download").args(packages).stdout(io::stderr()))
            .map_err(|error| anyhow!("{error:#}{}", self.source_errors.trim_end()))?;
        Ok(files_in(&self.scratch, &["deb"]))
    }

    pub fn extract(&self, archive: &Path, tree: &Path) -> Result<()> {
        run(self.tool("dpkg-deb")?.arg("--extract").arg(archive).arg(tree)).map(drop)
    }

    pub fn dependencies(&self, package: &str) -> Result<Vec<String>> {
        let listing = run(self.apt("apt-cache")?.args(["depends", package]))?;
        let names = listing.lines().filter_map(|line| line.trim().strip_prefix("Depends: "));
        Ok(names.map(String::from).collect())
    }

    /// The `packages` and their dependencies that the system lacks.
    pub fn missing(&self, packages: &[&str]) -> Result<Vec<String>> {
        let options = ["install", "--simulate", "--no-install-recommends", "--no-upgrade"];
        Ok(new_packages(&run(self.apt("apt-get")?.args(options).args(packages))?))
    }

    fn apt(&self, program: &str) -> Result<Command> {
        let mut command = self.tool(program)?;
        command.args(["--config-file", "apt.conf"]);
        Ok(command)
    }

    fn tool(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(program);
        command.current_dir(&self.scratch).env("LC_ALL", "C").env_remove(PASSWORD_VARIABLE);
        command.stdin(self.lock.try_clone()?);
        Ok(command)
    }
}

/// Returns the command's stdout, or its stderr as an error.
fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{}", stderr.trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn system_sources() -> Vec<PathBuf> {
    let mut sources = files_in(Path::new("/etc/apt"), &["list"]);
    sources.retain(|path| path.ends_with("sources.list"));
    sources.extend(files_in(Path::new("/etc/apt/sources.list.d"), &["list", "sources"]));
    sources
}

fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| extensions.iter().any(|&wanted| path.extension() == Some(wanted.as_ref())));
    files.sort();
    files
}

/// Reads a simulated installation. An upgrade has its old version in brackets after the name,
/// and is left out: a private C library would not match the system's loader.
fn new_packages(simulation: &str) -> Vec<String> {
    let installs = simulation.lines().filter_map(|it| it.strip_prefix("Inst ")?.split_once(' '));
    installs.filter(|(_, versions)| versions.starts_with('(')).map(|it| it.0.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn upgrades_are_not_missing_packages() {
        let simulation = "NOTE: This is only a simulation!\n\
            Inst libc6 [2.36-8] (2.36-9 Debian:12/stable [amd64])\n\
            Inst libpsl5 (0.21.2-1 Debian:12/stable [amd64])\n\
            Conf libpsl5 (0.21.2-1 Debian:12/stable [amd64])\n";
        assert_eq!(new_packages(simulation), ["libpsl5"]);
    }
}
