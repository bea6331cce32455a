//! What a relay needs of its host, and who can reach it there.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::{OUT_OF_TOUCH, Stage, says};

const NOBODY: u32 = 65534;

#[test]
#[ignore = "needs the real server"]
fn game_is_resumed_after_the_runtime_folder_has_vanished() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    let daemons = stage.host.daemons();
    assert_eq!(daemons.len(), 1);
    stage.strand();
    vera.sees(OUT_OF_TOUCH);
    fs::remove_dir_all(stage.host.sshd.runtime_folder()).unwrap();
    stage.host.proxy.bar(false);
    says(&mut vera, "still here");
    assert_eq!(stage.host.daemons(), daemons);
}

fn open_to_all(path: &Path) {
    fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
}

/// Gives the error, or nothing.
fn connect_as_nobody(socket: &Path) -> String {
    let mut perl = Command::new("perl");
    perl.args(["-MIO::Socket::UNIX", "-e", "IO::Socket::UNIX->new(shift) or print $!"]);
    let perl = perl.arg(socket).env("LC_ALL", "C").current_dir("/").uid(NOBODY).gid(NOBODY);
    let output = perl.output().expect("install perl-base");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs the real server"]
fn socket_folder_is_closed_to_other_users_even_if_it_was_open() {
    let stage = Stage::set();
    let (folder, home) = (stage.host.socket_folder(), stage.host.sshd.home.path(""));
    fs::create_dir_all(&folder).unwrap();
    folder.ancestors().take_while(|path| path.starts_with(&home)).for_each(open_to_all);
    let _vera = stage.vera();
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o7777, 0o700);

    // Only root can be somebody else.
    if rustix::process::geteuid().is_root() {
        let [socket] = &stage.host.sockets()[..] else { panic!("there is not just one socket") };
        open_to_all(socket);
        assert_eq!(connect_as_nobody(socket), "Permission denied");
        open_to_all(&folder);
        assert_eq!(connect_as_nobody(socket), "", "something besides the folder was in the way");
    }
}
