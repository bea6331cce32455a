//! A real sshd on loopback that shares no keys, settings or home folder with the machine's own.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use super::{Home, Player, Server, wait_until};

/// sshd refuses to start by a relative name.
const SSHD: &str = "/usr/sbin/sshd";
const PORT_ATTEMPTS: usize = 5;

pub struct Sshd {
    pub port: u16,
    /// What programs on the remote side get as `HOME`.
    pub home: Home,
    /// The keys and settings of both sides, kept apart so that `home` starts empty.
    files: Home,
    daemon: Child,
}

/// The only user that an sshd without privileges can let in.
pub fn user_name() -> String {
    let output = Command::new("id").arg("-un").output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}

/// Leaves `Vera` of the account `ada` in Scorn's square, for a login that cannot be recorded.
pub fn save_vera(server: &Server) {
    let home = Home::new();
    let mut vera = Player::new_in_scorn(server, &home, (80, 24));
    // The server saves no character without experience.
    assert!(vera.arranges(&["addexp Vera 100"]).types("\x03").ends().success());
}

impl Sshd {
    /// `rules` are appended to its `sshd_config`.
    pub fn start(rules: &str) -> Self {
        assert!(Path::new(SSHD).exists(), "there is no {SSHD}: install openssh-server");
        if rustix::process::geteuid().is_root() {
            // Root's sshd needs this empty folder, which only starting the service makes.
            fs::create_dir_all("/run/sshd").unwrap();
        }
        let (home, files) = (Home::new(), Home::new());
        for key in ["host_key", "user_key"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(files.path(key));
            assert!(keygen.status().expect("install openssh-client").success());
        }
        let host_key = fs::read_to_string(files.path("host_key.pub")).unwrap();
        fs::write(files.path("known_hosts"), format!("private-sshd {host_key}")).unwrap();
        let config = format!(
            "ListenAddress 127.0.0.1\nPidFile none\nStrictModes no\nUsePAM no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n\
             HostKey \"{}\"\nAuthorizedKeysFile \"{}\"\n\
             SetEnv \"HOME={}\" \"XDG_RUNTIME_DIR={}\" PATH=/usr/bin:/bin\n{rules}\n",
            files.path("host_key").display(),
            files.path("user_key.pub").display(),
            home.path("").display(),
            files.path("run").display(),
        );
        fs::write(files.path("sshd_config"), config).unwrap();
        fs::create_dir(files.path("run")).unwrap();
        let config = format!(
            "HostName 127.0.0.1\nHostKeyAlias private-sshd\nStrictHostKeyChecking yes\n\
             GlobalKnownHostsFile /dev/null\nIdentitiesOnly yes\nSendEnv LANG\n\
             UserKnownHostsFile \"{}\"\nIdentityFile \"{}\"\n",
            files.path("known_hosts").display(),
            files.path("user_key").display(),
        );
        fs::write(files.path("ssh_config"), config).unwrap();
        let listening = (0..PORT_ATTEMPTS).find_map(|_| listen(&files));
        let (daemon, port) = listening.expect("other programs took every free port first");
        Self { port, home, files, daemon }
    }

    /// Reaches this sshd at `port`, its own or a proxy's. Further arguments follow the host's name.
    pub fn ssh(&self, port: u16) -> pty_process::blocking::Command {
        let ssh = self.files.command("ssh").arg("-F").arg(self.ssh_config());
        ssh.args(["-oBatchMode=yes", "-p", &port.to_string(), "127.0.0.1"])
    }

    /// With this file, any host's name leads to loopback.
    pub fn ssh_config(&self) -> PathBuf {
        self.files.path("ssh_config")
    }

    /// What programs on the remote side get as `XDG_RUNTIME_DIR`.
    pub fn runtime_folder(&self) -> PathBuf {
        self.files.path("run")
    }

    /// From now on, ssh finds that the host's key has changed.
    pub fn expect_another_host_key(&self) {
        let key = fs::read_to_string(self.files.path("user_key.pub")).unwrap();
        fs::write(self.files.path("known_hosts"), format!("private-sshd {key}")).unwrap();
    }

    pub fn lock_key(&self, passphrase: &str) {
        let mut keygen = Command::new("ssh-keygen");
        keygen.args(["-p", "-a", "1", "-P", "", "-N", passphrase, "-f"]);
        assert!(keygen.arg(self.files.path("user_key")).output().unwrap().status.success());
    }
}

/// Gives nothing if another program took the port in the moment that it was free.
fn listen(files: &Home) -> Option<(Child, u16)> {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut sshd = Command::new(SSHD);
    sshd.args(["-D", "-e", "-p", &port.to_string(), "-f"]).arg(files.path("sshd_config"));
    let mut daemon = sshd.stderr(File::create(files.path("log")).unwrap()).spawn().unwrap();
    let log = || fs::read_to_string(files.path("log")).unwrap();
    let is_listening = || log().contains("Server listening");
    wait_until("sshd to start", || is_listening() || daemon.try_wait().unwrap().is_some());
    if is_listening() {
        return Some((daemon, port));
    }
    daemon.wait().unwrap();
    assert!(log().contains("Address already in use"), "sshd did not start:\n{}", log());
    None
}

impl Drop for Sshd {
    fn drop(&mut self) {
        let _already_gone = self.daemon.kill();
        self.daemon.wait().unwrap();
    }
}
