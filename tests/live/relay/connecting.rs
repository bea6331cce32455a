//! ssh's questions, and the ways in which a relay is not reached.

use std::fs;
use std::net::{TcpListener, TcpStream};

use super::{Stage, in_play, says};
use crate::support::relay_host::{RelayHost, as_vera, processes, write_script};
use crate::support::{Home, Player};

pub const PASSPHRASE: &str = "a long passphrase";

fn is_prompted(player: &mut Player) -> &mut Player {
    player.waits_for("the prompt", |player| {
        let screen = player.screen();
        screen.trim_end().lines().last().is_some_and(|row| row.starts_with("Enter passphrase"))
            && player.terminal.cursor().col > 0
    });
    assert!(!player.screen().contains(PASSPHRASE));
    player
}

pub fn answers_the_prompt(player: &mut Player) -> &mut Player {
    is_prompted(player).types(&format!("{PASSPHRASE}\r"))
}

#[test]
#[ignore = "needs the real server"]
fn ctrl_c_at_a_prompt_gives_up_reconnecting() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    stage.host.sshd.lock_key(PASSPHRASE);
    assert!(stage.kill_ssh());
    is_prompted(&mut vera).types("\x03").sees("gave up connecting");
    vera.waits_for("ssh to end", |_| processes(&stage.home, "ssh").is_empty());
}

#[test]
#[ignore = "needs sshd"]
fn giving_up_at_the_first_prompt_is_told_on_a_line_of_its_own() {
    let (host, home) = (RelayHost::start(), Home::new());
    host.sshd.lock_key(PASSPHRASE);
    let login = as_vera(host.client(&home), &format!("127.0.0.1:{}", host.sshd.port));
    let mut player = Player::spawn(login, (200, 40));
    let screen = is_prompted(&mut player).types("\x03").sees("gave up connecting").screen();
    assert!(screen.lines().any(|row| row.starts_with("error: ")), "{screen}");
}

#[test]
#[ignore = "needs the real server"]
fn passphrase_is_asked_for_at_first_and_on_reconnecting() {
    let stage = Stage::set();
    stage.host.sshd.lock_key(PASSPHRASE);
    let mut vera = stage.connect(&stage.server.address);
    answers_the_prompt(&mut vera);
    let mut vera = in_play(vera);

    assert!(stage.kill_ssh());
    answers_the_prompt(vera.sees("reconnecting to your game")).sees("? help");
    says(&mut vera, "back again");
    assert_eq!(vera.commands_sent(), ["run_stop", "say back again"]);
    assert!(vera.types("\x03").ends().success());
}

/// Waits for `words`, however they are wrapped.
fn is_told(host: &RelayHost, ssh_port: u16, server_port: u16, words: &str) {
    let home = Home::new();
    let login = as_vera(host.client_by(ssh_port, &home), &format!("127.0.0.1:{server_port}"));
    Player::spawn(login, (200, 40)).waits_for(words, |player| {
        let screen = player.screen().replace('│', " ");
        screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(words)
    });
}

/// No relay is reached, so the server's port is never connected to.
fn fails_with(host: &RelayHost, words: &str) {
    is_told(host, host.proxy.port, host.sshd.port, words);
}

#[test]
#[ignore = "needs sshd"]
fn missing_binary_is_explained() {
    let host = RelayHost::start();
    fs::remove_file(host.binary()).unwrap();
    fails_with(&host, "Install it there");
}

#[test]
#[ignore = "needs sshd"]
fn relay_of_another_version_is_explained() {
    let host = RelayHost::start();
    fs::remove_file(host.binary()).unwrap();
    write_script(&host.binary(), "echo glyphfire relay 999; cat >/dev/null");
    fails_with(&host, "the relay version 999; update glyphfire on this machine");
}

#[test]
#[ignore = "needs sshd"]
fn refused_connection_is_explained_on_either_leg() {
    let host = RelayHost::start();
    let (_reservation, closed) = closed_port();
    is_told(&host, closed, closed, &format!("port {closed}: Connection refused"));
    is_told(&host, host.proxy.port, closed, "refused");
}

/// The connecting end of a connection keeps its port from other programs, and does not listen on it.
fn closed_port() -> (impl Sized, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let port = stream.local_addr().unwrap().port();
    ((listener, stream), port)
}
