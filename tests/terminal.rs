//! The real binary in a pty, in situations that need no game server.

mod support;

use std::net::TcpListener;

use rustix::process::Signal;
use support::{GLYPHFIRE, Home, Player};

/// Accepts connections, as the kernel does for any listener, and never says a word.
fn silent_listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

fn connecting(home: &Home, address: &str) -> Player {
    let mut player = Player::spawn(home.glyphfire(&[address]), (200, 24));
    player.sees("Connecting to");
    player
}

#[test]
fn escape_works_while_a_listener_stays_silent() {
    let (home, (_listener, address)) = (Home::new(), silent_listener());
    assert!(connecting(&home, &address).types("\x1b").ends().success());
}

#[test]
fn silent_listener_times_out_with_the_cause() {
    let (home, (_listener, address)) = (Home::new(), silent_listener());
    let mut player = connecting(&home, &address);
    assert_eq!(player.ends().code(), Some(1));
    player.sees("timed out").sees("no Crossfire greeting");
}

#[test]
fn refused_connection_is_an_error_on_a_restored_terminal() {
    let home = Home::new();
    let mut player = Player::spawn(home.glyphfire(&["127.0.0.1:1"]), (200, 24));
    assert_eq!(player.ends().code(), Some(1));
    player.sees("error: 127.0.0.1:1: the connection was refused");
}

#[test]
fn terminal_is_restored_after_each_fatal_signal() {
    let (home, (_listener, address)) = (Home::new(), silent_listener());
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        assert!(connecting(&home, &address).gets(signal).ends().success(), "{signal:?}");
    }
}

#[test]
fn ctrl_z_gives_the_shell_back_and_fg_repaints() {
    let (home, (_listener, address)) = (Home::new(), silent_listener());
    let mut shell = Player::spawn(home.command("sh").arg("-i"), (80, 24));
    shell
        .types(&format!("'{GLYPHFIRE}' {address}\n"))
        .sees("Connecting to")
        .types("\x1a")
        .sees("Stopped");
    assert!(shell.has_a_normal_terminal());
    shell.types("fg\n").sees("Connecting to").types("\x1b");
    shell.waits_for("the shell", |shell| shell.has_a_normal_terminal());
}

#[test]
fn screen_follows_a_resize() {
    let (home, (_listener, address)) = (Home::new(), silent_listener());
    connecting(&home, &address)
        .resizes(40, 10)
        .sees("This window is 40x10")
        .resizes(80, 24)
        .sees("Connecting to");
}

#[test]
fn faulty_config_is_an_error_and_a_faulty_flag_is_a_usage_error() {
    let home = Home::new();
    assert_eq!(Player::spawn(home.glyphfire(&["host:port"]), (80, 24)).ends().code(), Some(2));

    home.configure("acount = 'ada'");
    let mut player = Player::spawn(home.glyphfire(&["127.0.0.1:1"]), (80, 24));
    assert_eq!(player.ends().code(), Some(1));
    player.sees("error: unknown setting `acount`");
}
