//! Starts and stops one `crossfire-server` process.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail};
use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::folder::{CONF, LOCAL, TEMPORARY, WorldFolder};
use super::installation::{DATA, Installation, PROGRAM};
use super::{plugins, wait_for};
use crate::text::Text;

const LOG: &str = "server.log";
const PREVIOUS_LOG: &str = "server.log.old";
const LOG_LINES_SHOWN: usize = 8;

/// A link in the world folder to the server's tree. The server keeps paths in short buffers, so
/// it is given only relative ones.
const TREE_LINK: &str = "./server";

const SETPRIV: &str = "/usr/bin/setpriv";
const STOP_WITH_PARENT: [&str; 3] = ["--pdeathsig", "INT", "--"];

/// SIGTERM would end the server unsaved, and at a shutdown or logout every process gets one. The
/// supervisor gets it too, and stops the server properly.
const IGNORING_SIGTERM: [&str; 4] = ["/bin/sh", "-c", r#"trap '' TERM; exec "$@""#, "sh"];

/// With fewer bytes free than this, a save has probably failed.
const MIN_FREE_BYTES: u64 = 256 << 10;

const PORT_ATTEMPTS: usize = 5;
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Server {
    process: Child,
    pub address: SocketAddr,
    /// What it has to do without.
    pub warnings: Vec<String>,
    log: PathBuf,
}

/// What to run.
struct Program<'a> {
    /// Relative to the world's folder.
    path: &'a Path,
    disabled_plugins: &'a [String],
}

#[derive(Debug, PartialEq)]
enum Startup {
    Ready,
    PortTaken,
}

impl Server {
    /// Returns once the server accepts players. Changes this process's working folder.
    pub fn start(
        world: &WorldFolder,
        installation: &Installation,
        disabled_plugins: &[String],
    ) -> Result<Self> {
        // `Command` would change folder only after giving up root, when it may be out of reach.
        std::env::set_current_dir(&world.path)?;
        let cause = match plugins::copy_into(&world.path, installation) {
            Ok(path) => {
                match Self::run(world, installation, &Program { path: &path, disabled_plugins }) {
                    Ok(server) => return Ok(server),
                    Err(_) => {
                        let log = world.path.join(PREVIOUS_LOG);
                        format!("it did not start with them; see {}", log.display())
                    }
                }
            }
            Err(error) => format!("{error:#}"),
        };
        let path = &Path::new(TREE_LINK).join(PROGRAM);
        let plain = Program { path, disabled_plugins: &["All".into()] };
        let mut server = Self::run(world, installation, &plain)?;
        server.warnings.push(format!(
            "Most dialogue, quests, banks, the post office and animations are off, because the \
             server runs without plugins: {cause}"
        ));
        Ok(server)
    }

    fn run(world: &WorldFolder, installation: &Installation, program: &Program) -> Result<Self> {
        for _ in 0..PORT_ATTEMPTS {
            let port = TcpListener::bind((Ipv4Addr::UNSPECIFIED, 0))?.local_addr()?.port();
            let mut server = Self::spawn(world, installation, program, port)
                .context("cannot start the Crossfire server")?;
            if server.await_startup()? == Startup::Ready {
                server.warnings = plugins::failures(&server.read_log()).collect();
                return Ok(server);
            }
        }
        bail!("other programs took {PORT_ATTEMPTS} free ports before the server could; try again")
    }

    fn spawn(
        world: &WorldFolder,
        installation: &Installation,
        program: &Program,
        port: u16,
    ) -> Result<Self> {
        let tree = Path::new(TREE_LINK);
        let [shell, arguments @ ..] = IGNORING_SIGTERM;
        let mut command = command_that_stops_with_us(shell);
        command.args(arguments).arg(program.path);
        command.args(["-conf", CONF, "-local", LOCAL, "-tmpdir", TEMPORARY]);
        command.arg("-data").arg(tree.join(DATA)).args(["-p", &port.to_string()]);
        command.args(program.disabled_plugins.iter().flat_map(|name| ["-disable-plugin", name]));
        command.env_clear().env("LD_LIBRARY_PATH", installation.library_path(tree));
        command.envs(plugins::python_environment(installation, tree));
        // No signal for our group may reach it, because a second SIGINT cancels the first.
        command.process_group(0);

        let _ = fs::remove_file(tree);
        let _inherited_tree = if geteuid().is_root() {
            let owner =
                world.chown_for_server().context("cannot give the world to an ordinary user")?;
            command.uid(owner.user).gid(owner.group);
            // That user cannot traverse root's home, but can use a descriptor opened for it.
            let inherited = rustix::io::dup(File::open(&installation.root)?)?;
            symlink(format!("/proc/self/fd/{}", inherited.as_raw_fd()), tree)?;
            Some(inherited)
        } else {
            symlink(&installation.root, tree)?;
            None
        };

        let _ = fs::rename(LOG, PREVIOUS_LOG);
        let log = File::create_new(LOG)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        // With a copy in the server, the lock survives our death.
        let _inherited_lock = rustix::io::dup(&world.lock)?;
        let address = (Ipv4Addr::LOCALHOST, port).into();
        Ok(Self {
            process: command.spawn()?,
            address,
            warnings: Vec::new(),
            log: world.path.join(LOG),
        })
    }

    fn await_startup(&mut self) -> Result<Startup> {
        let startup = wait_for(TIMEOUT, || {
            // The process is checked before the log, so that a dead server's log is complete.
            let running = self.check_running();
            match read_startup(&self.read_log()) {
                None => running.map(|()| None),
                startup => Ok(startup),
            }
        })?;
        startup.ok_or_else(|| self.failure("did not get ready in time"))
    }

    pub fn check_running(&mut self) -> Result<()> {
        match self.process.try_wait()? {
            None => Ok(()),
            Some(status) => Err(self.failure(&format!("ended unexpectedly ({status})"))),
        }
    }

    /// Has the server save accounts and maps, though not connected characters, and waits for it.
    pub fn stop(mut self) -> Result<()> {
        self.interrupt()?;
        // On a full disk, the save error may not have reached the log either.
        let free = rustix::fs::statvfs(&self.log).map(|it| it.f_bavail.saturating_mul(it.f_frsize));
        let is_full = free.is_ok_and(|bytes| bytes < MIN_FREE_BYTES);
        if is_full || self.read_log().contains("Save error") {
            bail!(
                self.failure(
                    "may have lost recent progress, for the disk is full; free some space"
                )
            );
        }
        Ok(())
    }

    /// Always leaves the process reaped, so a second call sends no second signal.
    fn interrupt(&mut self) -> Result<()> {
        if self.process.try_wait()?.is_none() {
            kill_process(Pid::from_child(&self.process), Signal::INT)?;
        }
        // An empty server that is signalled just before it sleeps wakes only for a connection.
        let _wake_up = TcpStream::connect_timeout(&self.address, Duration::from_secs(1));
        match wait_for(TIMEOUT, || Ok(self.process.try_wait()?))? {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(self.failure(&format!("failed while saving ({status})"))),
            None => {
                self.process.kill()?;
                self.process.wait()?;
                Err(self.failure("did not stop and was killed; recent progress may be lost"))
            }
        }
    }

    fn read_log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    fn failure(&self, what: &str) -> Error {
        let (path, tail) = (self.log.display(), tail(&self.read_log()));
        anyhow!("the Crossfire server {what}. Its log, {path}, ends:\n{tail}")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            let _ = self.interrupt();
        }
    }
}

/// With util-linux's `setpriv`, the kernel stops the server even if the supervisor is killed.
fn command_that_stops_with_us(program: &str) -> Command {
    let mut trial = Command::new(SETPRIV);
    trial.args(STOP_WITH_PARENT).arg("true").env_clear().stderr(Stdio::null());
    if !trial.status().is_ok_and(|status| status.success()) {
        return Command::new(program);
    }
    let mut command = Command::new(SETPRIV);
    command.args(STOP_WITH_PARENT).arg(program);
    command
}

/// A server that gets its port for only one of IPv4 and IPv6 still claims to be ready.
fn read_startup(log: &str) -> Option<Startup> {
    let taken = log.contains("Address already in use").then_some(Startup::PortTaken);
    taken.or(log.contains("Waiting for connections").then_some(Startup::Ready))
}

/// The last lines, safe to print: the log quotes what players and strangers sent.
fn tail(log: &str) -> String {
    let earlier = log.lines().count().saturating_sub(LOG_LINES_SHOWN);
    let lines = log.lines().skip(earlier).map(Text::clean);
    lines.map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_with_half_of_its_port_is_not_ready() {
        assert_eq!(read_startup("loading\n"), None);
        assert_eq!(read_startup("loading\nWaiting for connections\n"), Some(Startup::Ready));
        let log = "[0.0.0.0]:4000: Address already in use\nWaiting for connections\n";
        assert_eq!(read_startup(log), Some(Startup::PortTaken));
    }

    #[test]
    fn only_the_end_of_the_log_is_shown_and_without_escapes() {
        let shown = tail(&format!("first\n{}last\x1b[2J\n", "middle\n".repeat(20)));
        assert_eq!(shown.lines().count(), LOG_LINES_SHOWN);
        assert!(shown.ends_with("  last[2J"), "{shown}");
    }
}
