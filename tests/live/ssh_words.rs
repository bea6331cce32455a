//! What the player is told when ssh, or the login on the relay's host, gets in the way. A
//! released client words this otherwise, so these tests are not among those of `relay`.

use std::fs;
use std::net::TcpListener;
use std::time::Duration;

use pty_process::blocking::Command;

use crate::relay::connecting::{PASSPHRASE, answers_the_prompt};
use crate::relay::{OUT_OF_TOUCH, Stage, says};
use crate::support::relay_host::{RelayHost, as_vera, chosen_binary};
use crate::support::sshd::Sshd;
use crate::support::{Home, Player};

const WARNING: [&str; 4] = [
    "WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED!",
    "The fingerprint for the ED25519 key",
    "Offending ED25519 key",
    "Host key verification failed.",
];

/// Waits for `words`, however they are wrapped.
#[track_caller]
fn reads<'p>(player: &'p mut Player, words: &str) -> &'p mut Player {
    player.waits_for(words, |player| {
        let screen = player.screen().replace('│', " ");
        screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(words)
    })
}

fn reads_the_warning(player: &mut Player) -> &mut Player {
    WARNING.into_iter().fold(player, reads)
}

/// No relay is reached, so this is never connected to.
fn server(host: &RelayHost) -> String {
    format!("127.0.0.1:{}", host.sshd.port)
}

fn spawn(command: Command) -> Player {
    Player::spawn(command, (200, 50))
}

/// On the screen and headless, the program ends with these words, and blames the relay's host.
#[track_caller]
fn ends_with(host: &RelayHost, words: &[&str]) {
    for way in [&[][..], &["--headless"]] {
        let home = Home::new();
        let mut player = spawn(as_vera(host.client(&home), &server(host)).args(way));
        assert!(!player.ends().success());
        let screen = words.iter().copied().fold(&mut player, reads).screen();
        assert!(
            screen.contains("error: 127.0.0.1: ") && !screen.contains(&server(host)),
            "{screen}"
        );
    }
}

/// sshd runs a forced command as a shell runs its start-up file: before ours, and with our stdin.
fn host_that_starts_with(commands: &str) -> RelayHost {
    let host = RelayHost::behind(Sshd::start(
        r#"ForceCommand . "$HOME/start-up"; eval "$SSH_ORIGINAL_COMMAND""#,
    ));
    fs::write(host.sshd.home.path("start-up"), commands).unwrap();
    host
}

#[test]
#[ignore = "needs sshd"]
fn changed_host_key_is_told_whole_however_soon_ssh_ends() {
    let host = RelayHost::start();
    host.sshd.expect_another_host_key();
    ends_with(&host, &WARNING);
    // The client sleeps through all of ssh's life, and finds its words and its end at once.
    let wake = "(sleep 0.3; kill -CONT $PPID) >/dev/null 2>&1 &";
    host.wrap_ssh("trap '' HUP; kill -STOP $PPID;", &format!("; {wake} exit 255"));
    ends_with(&host, &WARNING);
}

#[test]
#[ignore = "needs sshd"]
fn changed_host_key_is_shown_over_the_list_of_servers() {
    let (host, home) = (RelayHost::start(), Home::new());
    host.sshd.expect_another_host_key();
    let mut player = spawn(host.client(&home));
    player.sees("Another server").types(&format!("{}\r", server(&host)));
    reads_the_warning(player.sees("127.0.0.1: Host key verification failed"))
        .sees("Another server");
}

#[test]
#[ignore = "needs the real server"]
fn changed_host_key_is_told_whole_and_once_on_reconnecting() {
    for way in [&[][..], &["--headless"]] {
        let stage = Stage::set();
        let login = as_vera(stage.host.client(&stage.home), &stage.server.address);
        let mut vera = spawn(login.args(way));
        vera.sees(if way.is_empty() { "? help" } else { "\"ready\"" });
        stage.host.sshd.expect_another_host_key();
        assert!(stage.kill_ssh());
        vera.waits_for("several tries", |_| stage.host.proxy.connections() > 3);
        if way.is_empty() {
            vera.sees(OUT_OF_TOUCH).types("'messages\r");
        }
        assert_eq!(reads_the_warning(&mut vera).screen().matches(WARNING[0]).count(), 1);
    }
}

#[test]
#[ignore = "needs the real server"]
fn keys_typed_in_play_do_not_reach_the_passphrase_prompt() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    stage.host.sshd.lock_key(PASSPHRASE);
    assert!(stage.kill_ssh());
    vera.waits_for("the prompt", |vera| vera.types("l").screen().contains("reconnecting to your"));
    for key in "llll'say hi\rjj".chars() {
        vera.types(&key.to_string()).watches_for(Duration::from_millis(100));
    }
    answers_the_prompt(&mut vera).sees("? help");
    says(&mut vera, "back again");
    let shown: Vec<u8> = vera.reads.iter().flat_map(|(_, bytes)| bytes.clone()).collect();
    assert_eq!(String::from_utf8_lossy(&shown).matches("Enter passphrase").count(), 1);
}

#[test]
#[ignore = "needs the real server"]
fn forwarding_in_the_ssh_configuration_is_left_out() {
    let (stage, taken) = (Stage::set(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (path, taken) = (stage.host.sshd.ssh_config(), taken.local_addr().unwrap());
    let forwarding = format!("ExitOnForwardFailure yes\nLocalForward {taken} {taken}\n");
    fs::write(&path, fs::read_to_string(&path).unwrap() + &forwarding).unwrap();
    says(&mut stage.vera(), "well met");
}

#[test]
#[ignore = "needs sshd"]
fn kiosk_account_is_named() {
    let relay = chosen_binary("GLYPHFIRE_RELAY_BINARY");
    let host = host_that_starts_with("");
    let kiosk = format!("exec '{relay}' --kiosk {}", server(&host));
    fs::write(host.sshd.home.path("start-up"), kiosk).unwrap();
    ends_with(&host, &["that account is a kiosk"]);
}

#[test]
#[ignore = "needs sshd"]
fn start_up_file_that_starts_another_shell_is_named() {
    for shell in ["exec sh", "exec bash --norc", r#"PATH="$HOME/.cargo/bin:$PATH" exec sh"#] {
        ends_with(&host_that_starts_with(shell), &[".bashrc, starts another shell"]);
    }
}

#[test]
#[ignore = "needs sshd"]
fn start_up_file_that_reads_a_line_is_named() {
    ends_with(&host_that_starts_with("read -r answer"), &[".bashrc", "stdin"]);
}

#[test]
#[ignore = "needs sshd"]
fn start_up_file_that_reads_for_ever_is_named_while_the_client_waits() {
    let (host, home) = (host_that_starts_with("cat >/dev/null"), Home::new());
    let ways = [&[][..], &["--headless"]];
    for mut player in ways.map(|way| spawn(as_vera(host.client(&home), &server(&host)).args(way))) {
        reads(&mut player, ".bashrc, may be reading stdin");
    }
}

#[test]
#[ignore = "needs sshd"]
fn account_without_a_shell_is_quoted() {
    let host = host_that_starts_with("echo This door is shut.; exit 1");
    ends_with(&host, &["This door is shut.", "a forced command or no shell"]);
}

#[test]
#[ignore = "needs the real server"]
fn start_up_file_that_breaks_during_a_game_is_named_and_can_be_mended() {
    let stage = Stage { host: host_that_starts_with(""), ..Stage::set() };
    let (mut vera, file) = (stage.vera(), stage.host.sshd.home.path("start-up"));
    fs::write(&file, "exec sh").unwrap();
    assert!(stage.kill_ssh());
    vera.sees(OUT_OF_TOUCH).sees(".bashrc");
    fs::write(&file, "").unwrap();
    says(&mut vera, "back again");
}
