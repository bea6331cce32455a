//! The real binary in a pty, in situations that need no game server.

mod support;

use std::io::Write;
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

#[test]
fn another_protocol_is_named_without_waiting() {
    let (home, (listener, address)) = (Home::new(), silent_listener());
    let mut player = connecting(&home, &address);
    let mut server = listener.accept().unwrap().0;
    server.write_all(b"220 moth.test ready\x1b]0;x\x07\r\n").unwrap();
    assert_eq!(player.ends().code(), Some(1));
    player
        .sees("another protocol was spoken (`220 moth.test ready]0;x`)")
        .sees("Check the address");
}

#[test]
fn no_file_name_puts_a_control_sequence_on_the_terminal_or_in_the_log() {
    const NAME: &str = "moth\x1b]0;x\x07\u{9b}2J\u{202e}.toml";
    let home = Home::new();
    let uses = [
        "_",
        "replay _",
        "replay --json _",
        "replay a _",
        "--keymap _ h",
        "--theme _ h",
        "--atlas _ h",
        "--record _/a h",
        "--colors _",
        "--via _",
        "--via-command _ h",
        "keys check _",
        "keys import _",
        "keys list --keymap _",
        "glyphs build _",
        "glyphs explain _",
    ];
    for content in [None, Some(""), Some(NAME), Some("[play]\nx = 'say x'")] {
        content.into_iter().for_each(|content| std::fs::write(home.path(NAME), content).unwrap());
        for arguments in
            uses.into_iter().filter(|arguments| content.is_none() || *arguments != "replay _")
        {
            let arguments = arguments.split(' ').map(|word| {
                if word == "h" { "127.0.0.1:1".into() } else { word.replace('_', NAME) }
            });
            let mut player = Player::spawn(home.glyphfire(&[]).args(arguments.clone()), (200, 24));
            player.ends();
            let log = std::fs::read(home.path(".local/state/glyphfire/log")).unwrap_or_default();
            let shown: Vec<u8> =
                player.reads.iter().flat_map(|(_, bytes)| bytes.clone()).chain(log).collect();
            let own_query = "\x1b]11;?\x1b\\";
            let shown = String::from_utf8_lossy(&shown).replace(own_query, "");
            assert!(
                !shown.is_empty()
                    && !shown.contains("\x1b]")
                    && !shown.contains(['\x07', '\u{9b}', '\u{202e}']),
                "{:?}: {shown:?}",
                Vec::from_iter(arguments)
            );
        }
    }
}

#[test]
fn manual_page_and_completions_name_every_public_command_and_no_other() {
    for arguments in
        [&["man"][..], &["completions", "bash"], &["completions", "zsh"], &["completions", "fish"]]
    {
        let output = std::process::Command::new(GLYPHFIRE).args(arguments).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            ["solo", "replay", "import", "relay", "bandwidth"]
                .iter()
                .all(|word| text.contains(word)),
            "{text}"
        );
        assert!(!text.contains("keeper") && !text.contains("daemon"));
    }
}
