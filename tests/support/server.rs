use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use rustix::process::Pid;

use super::GLYPHFIRE;

/// Where the real server is, after a download if it takes one.
pub fn server_root() -> &'static str {
    static ROOT: LazyLock<String> = LazyLock::new(|| {
        let mut install = Command::new(GLYPHFIRE);
        install.args(["solo", "--install"]).env("XDG_DATA_HOME", env!("CARGO_TARGET_TMPDIR"));
        let output = install.stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "there is no Crossfire server to test against");
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    });
    &ROOT
}

/// The real server on a fresh world, where `dm secret` makes anyone a dungeon master.
pub struct Server {
    pub address: String,
    supervisor: Child,
    _world: tempfile::TempDir,
}

impl Server {
    pub fn start() -> Self {
        // Townsfolk who come at random, and bells, would spoil fixed routes and counts of bytes.
        Self::start_without(&["citylife", "cfcitybell"], Path::new(server_root()))
    }

    /// `root` is laid out as [`server_root`] is, and needs no plugins.
    pub fn start_from(root: &Path) -> Self {
        Self::start_without(&["All"], root)
    }

    fn start_without(plugins: &[&str], root: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let world = folder.path().join("world");
        std::fs::create_dir_all(world.join("conf")).unwrap();
        std::fs::write(world.join("conf/dm_file"), "*:secret:*\n").unwrap();
        let mut supervisor = Command::new(GLYPHFIRE);
        supervisor.args(["solo-keeper", "--server-root"]).arg(root).arg("--world").arg(world);
        supervisor.args(plugins.iter().flat_map(|name| ["--disable-plugin", name]));
        let mut supervisor =
            supervisor.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(supervisor.stdout.take().unwrap()).lines().next();
        Self {
            address: address.expect("the server did not start").unwrap(),
            supervisor,
            _world: folder,
        }
    }

    pub fn process(&self) -> Pid {
        let supervisor = self.supervisor.id();
        let children =
            std::fs::read_to_string(format!("/proc/{supervisor}/task/{supervisor}/children"));
        Pid::from_raw(children.unwrap().trim().parse().unwrap()).unwrap()
    }

    /// Where the server itself listens. `address` is that of its supervisor's proxy.
    pub fn own_address(&self) -> String {
        let path = format!("/proc/{}/cmdline", self.process().as_raw_pid());
        let arguments = std::fs::read_to_string(path).unwrap();
        let port = arguments.split('\0').skip_while(|&it| it != "-p").nth(1).unwrap();
        format!("127.0.0.1:{port}")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the supervisor's stdin, which is its cue to stop.
        self.supervisor.wait().unwrap();
    }
}
