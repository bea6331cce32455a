//! A private world on the real Crossfire server.
//!
//! The client does not run the server itself. A supervisor process does, and outlives the client,
//! however that ends, for long enough to save the game.

mod apt;
mod backups;
mod download;
mod folder;
mod installation;
mod plugins;
mod proxy;
mod server;
mod supervisor;
mod tutorial;

use std::io::{self, BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};

pub use backups::{Backup, Backups};
pub use download::ensure_server;
pub use proxy::acknowledge_now;
pub use supervisor::{SupervisorArgs, supervise};

use crate::text::PASSWORD_VARIABLE;

/// Folders in the data folder. The backups lie outside the world, so that they outlast its deletion.
pub const WORLD: &str = "world";
pub const BACKUPS: &str = "backups";

const WARNING: &str = "warning: ";

/// A running private world. Dropping it saves and stops it too, but cannot report a failure.
#[derive(Debug)]
pub struct PrivateWorld {
    /// `None` once it has been stopped.
    supervisor: Option<Child>,
    /// Where to connect.
    pub address: SocketAddr,
    /// What the world has to do without, as sentences for the player.
    pub warnings: Vec<String>,
}

impl PrivateWorld {
    /// Starts the world kept in `data_dir`. May download the server, with progress on stderr.
    pub fn start(data_dir: &Path) -> Result<Self> {
        let installation = ensure_server(data_dir)?;
        let program = env::current_exe().context("cannot find glyphfire's own program file")?;
        let mut command = Command::new(program);
        command.arg("solo-keeper").arg("--world").arg(data_dir.join(WORLD));
        command.arg("--backups").arg(data_dir.join(BACKUPS));
        command.arg("--server-root").arg(&installation.root);
        Self::start_supervisor(&mut command)
    }

    fn start_supervisor(command: &mut Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = command.env_remove(PASSWORD_VARIABLE).spawn();
        let mut process = process.context("cannot start the private world's supervisor")?;
        let stdout = process.stdout.take().context("the supervisor has no output")?;

        let mut line = String::new();
        let read = BufReader::new(stdout).read_line(&mut line);
        let Ok(address) = line.trim().parse() else {
            read.context("cannot hear from the supervisor").and(stop_supervisor(process))?;
            bail!("the private world was stopped before it was ready");
        };
        let warnings = process.stderr.as_mut().and_then(|it| read_warnings(it).ok());
        Ok(Self { supervisor: Some(process), address, warnings: warnings.unwrap_or_default() })
    }

    /// Disconnects whoever still plays, and waits until the server has saved and gone.
    ///
    /// If the server had already died, the error holds the end of its log.
    pub fn stop(mut self) -> Result<()> {
        self.supervisor.take().map_or(Ok(()), stop_supervisor)
    }
}

impl Drop for PrivateWorld {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.supervisor.take().map(stop_supervisor) {
            log::warn!("{error:#}");
        }
    }
}

/// The supervisor writes its warnings before its address, so they are in the pipe already.
fn read_warnings(stderr: &mut ChildStderr) -> io::Result<Vec<String>> {
    let waiting = rustix::io::ioctl_fionread(&*stderr)?;
    let text = io::read_to_string(stderr.take(waiting))?;
    Ok(text.lines().map(|line| line.trim_start_matches(WARNING).into()).collect())
}

fn stop_supervisor(process: Child) -> Result<()> {
    // Waiting closes the supervisor's stdin, which is its cue to stop.
    let output = process.wait_with_output().context("cannot wait for the supervisor")?;
    match String::from_utf8_lossy(&output.stderr).trim() {
        _ if output.status.success() => Ok(()),
        "" => bail!("the private world's supervisor ended early ({})", output.status),
        report => bail!("{}", report.strip_prefix("error: ").unwrap_or(report)),
    }
}

/// Calls `poll` until it gives a value or times out. Blocks, so it is only for starting and stopping.
fn wait_for<T>(
    timeout: Duration,
    mut poll: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let deadline = Instant::now() + timeout;
    loop {
        let found = poll()?;
        if found.is_some() || Instant::now() >= deadline {
            return Ok(found);
        }
        thread::sleep(Duration::from_millis(10));
    }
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

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn dropping_the_world_waits_for_the_supervisor() {
        let folder = tempfile::tempdir().unwrap();
        let mut supervisor = shell("echo 127.0.0.1:4000; cat; touch saved");
        let world = PrivateWorld::start_supervisor(supervisor.current_dir(&folder)).unwrap();
        assert_eq!(world.address.port(), 4000);
        assert!(!folder.path().join("saved").exists());

        drop(world);
        assert!(folder.path().join("saved").exists());
    }

    #[test]
    fn the_supervisors_stderr_becomes_the_error() {
        let mut supervisor = shell("echo 'error: the world is in use' >&2; exit 1");
        let error = PrivateWorld::start_supervisor(&mut supervisor).unwrap_err();
        assert_eq!(error.to_string(), "the world is in use");
    }

    #[test]
    fn warnings_at_the_start_are_no_part_of_a_later_error() {
        let script =
            "echo 'warning: No bank.' >&2; echo 127.0.0.1:4000; cat; echo died >&2; exit 1";
        let world = PrivateWorld::start_supervisor(&mut shell(script)).unwrap();
        assert_eq!(world.warnings, ["No bank."]);
        assert_eq!(world.stop().unwrap_err().to_string(), "died");
    }

    #[test]
    fn the_supervisor_never_sees_the_password() {
        let mut supervisor = shell(r#"echo 127.0.0.1:4000; test -z "$GLYPHFIRE_PASSWORD""#);
        let world =
            PrivateWorld::start_supervisor(supervisor.env(PASSWORD_VARIABLE, "secret")).unwrap();
        assert!(world.stop().is_ok());
    }
}
