//! Held locks, full disks and damaged files, as the player of the real binary meets them.

use std::fs::{self, File};
use std::io::Write;
use std::net::TcpListener;
use std::path::PathBuf;

use rustix::process::{Pid, Resource, Rlimit, prlimit};

use crate::as_vera;
use crate::mock::{Era, Mock};
use crate::support::tap::on_the_wire;
use crate::support::{GLYPHFIRE, Home, PASSWORD, Player};

const PROFILE: &str = ".local/share/glyphfire/profile.json";

fn play(mock: &Mock, home: &Home, arguments: &[&str]) -> Player {
    let mut vera = as_vera(mock, home, PASSWORD, arguments);
    vera.resizes(200, 40).sees("17/17");
    vera
}

fn has(path: &PathBuf, text: &str) -> bool {
    fs::read(path).is_ok_and(|file| String::from_utf8_lossy(&file).contains(text))
}

fn lock(path: PathBuf) -> File {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let file = File::create(path).unwrap();
    file.lock().unwrap();
    file
}

fn leave(vera: &mut Player) -> String {
    assert!(vera.types("\x03").ends().success());
    vera.screen()
}

#[test]
fn game_goes_on_while_another_process_holds_the_profile_lock() {
    let (mock, home) = (Mock::start(Era::Of2006), Home::new());
    let lock = lock(home.path(PROFILE).with_extension("lock"));
    let mut vera = play(&mock, &home, &[]);
    vera.types("'where\r").sees("You are at").sees("Not saved yet");
    vera.types("'bind where\r").sees("Press").types("K").sees("is now");
    drop(lock);
    vera.sees("Saving works again");
    assert!(has(&home.path(PROFILE), "bind where") && !leave(&mut vera).contains("not saved"));
}

#[test]
fn key_typed_while_the_keymap_is_loading_gets_its_binding() {
    let (mock, home) = (Mock::start(Era::Of2006), Home::new());
    let keymap = home.path(&format!(".config/glyphfire/keys/{}/Vera.toml", mock.address));
    fs::create_dir_all(keymap.parent().unwrap()).unwrap();
    fs::write(keymap, "play.K = 'where'").unwrap();
    // The wait for this lock delays the keymap.
    let _lock = lock(home.path(PROFILE).with_extension("lock"));
    play(&mock, &home, &[]).types("K").sees("You are at");
}

#[test]
fn change_on_a_full_disk_is_saved_once_there_is_room_or_named_on_leaving() {
    let (mock, home) = (Mock::start(Era::Of2006), Home::new());
    let script = format!("trap '' XFSZ; exec '{GLYPHFIRE}' {} --character Vera", mock.address);
    let command = home.command("sh").args(["-c", &script]).env("GLYPHFIRE_PASSWORD", PASSWORD);
    let mut vera = Player::spawn(command, (200, 40));
    let pid = Some(Pid::from_child(&vera.sees("17/17").child));
    let limit_file_size =
        |current| prlimit(pid, Resource::Fsize, Rlimit { current, maximum: None }).unwrap();

    limit_file_size(Some(0));
    vera.types("'bind where\r").sees("Press").types("K").sees("Vera.toml");
    limit_file_size(None);
    vera.sees("is now").waits_for("the profile", |_| has(&home.path(PROFILE), "bind where"));

    limit_file_size(Some(0));
    vera.types("'where\r").sees("You are at");
    let screen = leave(&mut vera);
    assert!(screen.contains("not saved") && screen.contains("profile.json: File too"), "{screen}");
}

#[test]
fn chat_that_comes_right_behind_a_headless_failure_is_still_logged() {
    let (server, home) = (TcpListener::bind("127.0.0.1:0").unwrap(), Home::new());
    home.configure("chat-log = '~/chat.log'");
    let address = server.local_addr().unwrap().to_string();
    let command = home.glyphfire(&[&address, "--character", "Vera", "--headless"]);
    let mut vera = Player::spawn(command.env("GLYPHFIRE_PASSWORD", PASSWORD), (200, 40));
    // One write, so that the failure and the tell are handled in one turn of the loop.
    let packets = ["version 1022 1022", "query 2 Any riddle?", "drawinfo 0 Odo tells you: wait"];
    let (mut socket, _) = server.accept().unwrap();
    socket.write_all(&on_the_wire(&packets.map(Vec::from))).unwrap();
    assert!(!vera.sees("the login stopped").ends().success());
    assert!(has(&home.path("chat.log"), "Odo tells you: wait"));
}

#[test]
fn damaged_profile_is_replaced_by_its_backup() {
    let (mock, home) = (Mock::start(Era::Of2006), Home::new());
    leave(play(&mock, &home, &[]).types("'where\r").sees("You are at"));
    fs::write(home.path(PROFILE), "{\"hist").unwrap();
    let mut vera = play(&mock, &home, &[]);
    vera.sees("Your profile was damaged").types("'\x1b[A\r").sees("You are at");
    assert!(has(&home.path(PROFILE), "where"));
    assert!(home.files().iter().any(|path| fs::read(path).is_ok_and(|file| file == b"{\"hist")));
}

#[test]
fn relay_restores_a_keymap_cut_to_nothing_and_plays_on_while_its_space_is_locked() {
    let (mock, home) = (Mock::start(Era::Of2006), Home::new());
    let via = ["--via-command", &format!("'{GLYPHFIRE}' relay")];
    let find = |end: &str| home.files().into_iter().find(|it| it.to_string_lossy().ends_with(end));
    let mut vera = play(&mock, &home, &via);
    vera.types("'bind where\r").sees("Press").types("K").sees("is now");
    vera.waits_for("the upload", |_| find(".space").is_some());
    leave(&mut vera);

    let keymap = find("Vera.toml").unwrap();
    fs::write(&keymap, [0; 40]).unwrap();
    let _lock = lock(find(".space").unwrap().with_extension("lock"));
    let mut vera = play(&mock, &home, &via);
    vera.waits_for("the binding", |_| has(&keymap, "where"));
    vera.types("'bind time\r").sees("Press").types("J").sees("is now");
    vera.types("K").sees("You are at");
    assert!(!vera.screen().contains("not on the relay"), "the game waited for the lock");
    vera.sees("not on the relay");
}
