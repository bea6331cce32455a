//! A host for `--via`: a private sshd behind a proxy, with the binary installed in its home.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use pty_process::blocking::Command;
use rustix::process::{Pid, Signal, kill_process};

use super::proxy::Proxy;
use super::sshd::Sshd;
use super::{GLYPHFIRE, Home, PASSWORD};

/// Release 0.1.0 uses the second.
const DAEMON_NAMES: [&str; 2] = ["relay-daemon", "relay-holder"];

pub struct RelayHost {
    pub sshd: Sshd,
    pub proxy: Proxy,
    /// Holds the `ssh` that clients find first.
    programs: Home,
}

/// The program at the absolute path in this variable, or else the one just built.
pub fn chosen_binary(variable: &str) -> String {
    let binary = std::env::var(variable).unwrap_or(GLYPHFIRE.into());
    assert!(binary.starts_with('/') && Path::new(&binary).is_file(), "{variable} is {binary}");
    binary
}

pub fn write_script(path: &Path, body: &str) {
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Plays Vera, whom `save_vera` has left on that server.
pub fn as_vera(glyphfire: Command, server: &str) -> Command {
    let arguments = [server, "--account", "ada", "--character", "Vera"];
    glyphfire.args(arguments).env("GLYPHFIRE_PASSWORD", PASSWORD)
}

/// The living processes with this argument. No other test's, and no stranger's, has the same home.
pub fn processes(home: &Home, argument: &str) -> Vec<Pid> {
    let variable = format!("HOME={}", home.path("").display());
    let has = |process: &Pid, file: &str, wanted: &str| {
        let list = fs::read(format!("/proc/{}/{file}", process.as_raw_pid())).unwrap_or_default();
        let mut entries = list.split(|&byte| byte == 0).map(String::from_utf8_lossy);
        entries.any(|entry| entry.trim_end_matches('/') == wanted.trim_end_matches('/'))
    };
    let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
    let all = names.filter_map(|name| Pid::from_raw(name.to_str()?.parse().ok()?));
    all.filter(|it| has(it, "cmdline", argument) && has(it, "environ", &variable)).collect()
}

/// Returns whether such a process was running.
pub fn kill(home: &Home, argument: &str) -> bool {
    let processes = processes(home, argument).into_iter();
    processes.filter(|&process| kill_process(process, Signal::KILL).is_ok()).count() > 0
}

impl RelayHost {
    pub fn start() -> Self {
        Self::behind(Sshd::start(""))
    }

    pub fn behind(sshd: Sshd) -> Self {
        let host = Self { proxy: Proxy::before(sshd.port), sshd, programs: Home::new() };
        fs::create_dir_all(host.binary().parent().unwrap()).unwrap();
        symlink(chosen_binary("GLYPHFIRE_RELAY_BINARY"), host.binary()).unwrap();
        host.wrap_ssh("exec", "");
        host
    }

    /// Puts shell words before and after the command that runs the real ssh.
    pub fn wrap_ssh(&self, before: &str, after: &str) {
        let config = self.sshd.ssh_config();
        let ssh = format!("ssh -F '{}' \"$@\"", config.display());
        write_script(
            &self.programs.path("ssh"),
            &format!("PATH=${{PATH#*:}}\n{before} {ssh} {after}"),
        );
    }

    pub fn binary(&self) -> PathBuf {
        self.sshd.home.path(".cargo/bin/glyphfire")
    }

    pub fn client(&self, home: &Home) -> Command {
        self.client_by(self.proxy.port, home)
    }

    pub fn client_by(&self, port: u16, home: &Home) -> Command {
        let path =
            format!("{}:{}", self.programs.path("").display(), std::env::var("PATH").unwrap());
        let client = home.command(&chosen_binary("GLYPHFIRE_CLIENT_BINARY"));
        client.args(["--via", &format!("ssh://127.0.0.1:{port}")]).env("PATH", path)
    }

    pub fn socket_folder(&self) -> PathBuf {
        let folder = self.sshd.home.path(".local/state/glyphfire/relay");
        folder.join(&*rustix::system::uname().nodename().to_string_lossy())
    }

    pub fn sockets(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.socket_folder()).unwrap().flatten();
        let sockets = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_socket()));
        sockets.map(|entry| entry.path()).collect()
    }

    pub fn daemons(&self) -> Vec<Pid> {
        DAEMON_NAMES.iter().flat_map(|name| processes(&self.sshd.home, name)).collect()
    }

    /// Returns whether there was one.
    pub fn kill_daemons(&self) -> bool {
        DAEMON_NAMES.iter().any(|name| kill(&self.sshd.home, name))
    }
}

impl Drop for RelayHost {
    fn drop(&mut self) {
        // A client that a test has killed leaves its game held.
        self.kill_daemons();
    }
}
