//! `glyphfire relay`, the process that a transport starts. It finds or starts the game's daemon, and
//! copies bytes between that and its stdio. It keeps nothing, so it may be killed at any time.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, ErrorKind, IsTerminal, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::handover;
use crate::relay::greeting::{self, GameId};
use crate::storage::{atomic, private};

const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// The sockets go in `folder`, which must outlast the login, as `XDG_RUNTIME_DIR` does not.
pub fn attach(folder: &Path) -> anyhow::Result<()> {
    ensure!(
        !io::stdin().is_terminal(),
        "this is started for you, and not on a terminal. On your own machine, run: glyphfire --via ssh://THIS-HOST SERVER"
    );
    // The standard handle would hold bytes back until a newline.
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    output.write_all(greeting::of_relay().as_bytes())?;

    let (mut input, mut line) = (BufReader::new(io::stdin()), Vec::new());
    if greeting::may_be_clients(input.fill_buf()?) {
        input.by_ref().take(greeting::MAX_LINE_LEN as u64).read_until(b'\n', &mut line)?;
    }
    let game = greeting::read_clients(&String::from_utf8_lossy(&line))
        .map_err(|reason| anyhow!(reason))?;
    let daemon = find_daemon(folder, game)
        .with_context(|| format!("the relay cannot work in {}", folder.display()))?;

    let to_daemon = daemon.try_clone()?;
    std::thread::Builder::new().spawn(move || {
        copy(input, &to_daemon);
        let _already_closed = to_daemon.shutdown(Shutdown::Write);
    })?;
    copy(&daemon, output);
    Ok(())
}

/// `io::copy` would splice, which locks a pipe against its reader for as long as the source is idle.
fn copy(mut from: impl Read, mut to: impl Write) {
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = from.read(&mut buffer)
        && to.write_all(&buffer[..length]).is_ok()
    {}
}

fn find_daemon(folder: &Path, game: GameId) -> io::Result<UnixStream> {
    // Each machine has its own folder, because machines can share a home but not a socket.
    let folder =
        folder.join(rustix::system::uname().nodename().to_string_lossy().replace('/', "_"));
    private::make_folder(&folder)?;
    // The folder's mode is all that keeps other users from the sockets.
    fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
    // A socket's path may have only about a hundred bytes.
    std::env::set_current_dir(&folder)?;

    // A socket that is bound but not yet listening must not be taken for a stale one.
    let _lock = atomic::lock(Path::new("lock"), LOCK_TIMEOUT)?;
    fs::create_dir_all(handover::FOLDER)?;
    [".", handover::FOLDER].into_iter().try_for_each(remove_stale_sockets)?;
    let name = game.to_string();
    match UnixListener::bind(&name) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {}
        listener => {
            let mut daemon = Command::new(std::env::current_exe()?);
            daemon.args(["relay-daemon", &name]).stdin(OwnedFd::from(listener?));
            daemon.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        }
    }
    UnixStream::connect(name)
}

/// Removes the sockets of daemons that were killed. The probe is a datagram socket, which a live
/// daemon's stream socket rejects with a different error and without seeing a connection.
fn remove_stale_sockets(folder: &str) -> io::Result<()> {
    for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        let probe = UnixDatagram::unbound()?.connect(&path).map_err(|error| error.kind());
        if probe == Err(ErrorKind::ConnectionRefused) && !path.ends_with("lock") {
            let _already_gone = fs::remove_file(path);
        }
    }
    Ok(())
}
