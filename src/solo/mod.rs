//! A private world on the real Crossfire server.
//!
//! The client never holds the server itself. It starts a keeper, a second process that outlives
//! any end of the client for long enough to have the game saved.

mod apt;
mod download;
mod folder;
mod gate;
mod installation;
mod keeper;
mod server;

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail};

pub use download::ensure_server;
pub use keeper::{KeeperArgs, keep};

use crate::text::PASSWORD_VARIABLE;

/// A running private world. Dropping it saves and stops it too, but cannot report a failure.
#[derive(Debug)]
pub struct PrivateWorld {
    keeper: Keeper,
    address: SocketAddr,
}

impl PrivateWorld {
    /// Starts the world kept in `data_dir`. May download the server, with progress on stderr.
    pub fn start(data_dir: &Path) -> Result<Self> {
        let installation = ensure_server(data_dir)?;
        let program = env::current_exe().context("cannot find glyphfire's own program file")?;
        let mut command = Command::new(program);
        command.arg("solo-keeper").arg("--world").arg(data_dir.join("world"));
        command.arg("--server-root").arg(installation.root());
        Self::start_keeper(&mut command)
    }

    fn start_keeper(command: &mut Command) -> Result<Self> {
        let mut process = command
            .env_remove(PASSWORD_VARIABLE)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start the private world's keeper")?;
        let stdout = process.stdout.take().context("the keeper has no output")?;
        let mut keeper = Keeper(Some(process));

        let mut line = String::new();
        BufReader::new(stdout).read_line(&mut line).context("cannot hear from the keeper")?;
        let Ok(address) = line.trim().parse() else {
            keeper.dismiss()?;
            bail!("the private world was stopped before it was ready");
        };
        Ok(Self { keeper, address })
    }

    /// Where to connect.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Disconnects whoever still plays, and waits until the server has saved and gone.
    ///
    /// If the server had already died, the error holds the end of its log.
    pub fn stop(mut self) -> Result<()> {
        self.keeper.dismiss()
    }
}

/// The client's end of the keeper process.
#[derive(Debug)]
struct Keeper(Option<Child>);

impl Keeper {
    fn dismiss(&mut self) -> Result<()> {
        let Some(process) = self.0.take() else { return Ok(()) };
        // Waiting closes the keeper's stdin, which is its cue to stop.
        let output = process.wait_with_output().context("cannot wait for the keeper")?;
        if output.status.success() {
            return Ok(());
        }
        match String::from_utf8_lossy(&output.stderr).trim() {
            "" => bail!("the private world's keeper ended early ({})", output.status),
            report => bail!("{}", report.strip_prefix("error: ").unwrap_or(report)),
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Err(error) = self.dismiss() {
            log::warn!("{error:#}");
        }
    }
}

/// Asks until there is an answer or `patience` runs out. Only for starting and stopping.
fn wait_for<T>(
    patience: Duration,
    mut answer: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let deadline = Instant::now() + patience;
    loop {
        let found = answer()?;
        if found.is_some() || Instant::now() >= deadline {
            return Ok(found);
        }
        thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn dropping_the_world_waits_for_the_keeper() {
        let folder = tempfile::tempdir().unwrap();
        let mut keeper = shell("echo 127.0.0.1:4000; cat; touch saved");
        let world = PrivateWorld::start_keeper(keeper.current_dir(&folder)).unwrap();
        assert_eq!(world.address().port(), 4000);
        assert!(!folder.path().join("saved").exists());

        drop(world);
        assert!(folder.path().join("saved").exists());
    }

    #[test]
    fn the_keepers_complaint_becomes_the_error() {
        let mut keeper = shell("echo 'error: the world is in use' >&2; exit 1");
        let error = PrivateWorld::start_keeper(&mut keeper).unwrap_err();
        assert_eq!(error.to_string(), "the world is in use");
    }

    #[test]
    fn the_keeper_never_sees_the_password() {
        let mut keeper = shell(r#"echo 127.0.0.1:4000; test -z "$GLYPHFIRE_PASSWORD""#);
        let world = PrivateWorld::start_keeper(keeper.env(PASSWORD_VARIABLE, "secret")).unwrap();
        assert!(world.stop().is_ok());
    }
}
