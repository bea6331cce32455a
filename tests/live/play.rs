use std::time::Duration;

use crate::support::{Home, PASSWORD, Player, Server, packets, replay_json, scorn_walk};

#[test]
#[ignore = "needs the real server"]
fn new_player_walks_fights_talks_and_comes_back() {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_in_scorn(&server, &home, (80, 24));
    for key in scorn_walk() {
        vera.steps(&key);
    }
    assert_eq!(vera.steps_taken(), 100);

    vera.arranges(&["create kobold stand_still 1 speed 0"]).steps("h");
    vera.waits_for("a kill", |vera| {
        vera.does("l").screen().contains("kobold.") && !vera.screen().contains(" 0/2.0k")
    });
    vera.does("\"well met\r").sees("well met");
    assert!(vera.types("\x03").ends().success());

    let sent = packets(&vera.recording, "c2s").concat();
    for secret in [PASSWORD, "secret", "quit", "delete"] {
        assert!(!String::from_utf8_lossy(&sent).contains(secret), "{secret} was recorded");
    }
    let before = replay_json(&vera.recording, &[]);
    assert!(before["stats"]["exp"].as_i64() > Some(0));

    home.configure(&format!(
        "account = 'ada'\ncharacter = 'Vera'\npassword-command = 'echo {PASSWORD}'"
    ));
    let mut vera = Player::recorded(home.glyphfire(&["-s", &server.address]), (80, 24), &home);
    vera.sees("Vera, human").sees("@").settles();
    let after = replay_json(&vera.recording, &[]);
    assert_eq!(after["stats"]["exp"], before["stats"]["exp"]);
    assert_eq!(after["view"][12][12][0], before["view"][12][12][0]);
}

#[test]
#[ignore = "needs the real server"]
fn refusals_of_the_real_server_appear_beside_the_field() {
    let (server, home) = (Server::start(), Home::new());
    let _vera = Player::new_in_scorn(&server, &home, (80, 24));
    let command =
        home.glyphfire(&[&server.address, "--account", "ada"]).env("GLYPHFIRE_PASSWORD", "wrong");
    Player::spawn(command, (80, 24)).waits_for("the refusal", |player| {
        player
            .screen()
            .lines()
            .any(|row| row.contains("› Password      ***** ") && row.contains("password"))
    });
}

#[test]
#[ignore = "needs the real server"]
fn login_screen_sleeps_without_waking_or_writing() {
    let (server, home) = (Server::start(), Home::new());
    let mut player = Player::spawn(home.glyphfire(&[&server.address]), (80, 24));
    let activity =
        |player: &Player| (player.process_figure("voluntary_ctxt_switches"), player.bytes_shown);
    player.sees("Create a new account").waits_for("three seconds of sleep", |player| {
        activity(player) == activity(player.watches_for(Duration::from_secs(3)))
    });
    assert_eq!(player.process_figure("Threads"), 1);
}

#[test]
#[ignore = "needs the real server"]
fn closing_the_terminal_stops_the_run_and_the_client() {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_in_scorn(&server, &home, (80, 24));
    // With releases reported, no time-out can be what stops it.
    vera.does("\x1b[?7u\x1b[1;5B").hangs_up().ends();
    assert!(
        vera.commands_sent().ends_with(&["run 5".into(), "run_stop".into()]),
        "{:?}",
        vera.commands_sent()
    );
}

#[test]
#[ignore = "needs the real server"]
fn deleting_takes_a_yes_here_and_one_key_for_the_server() {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_in_scorn(&server, &home, (80, 24));
    vera.types("'delete\r")
        .sees("Are you sure?")
        .types("y")
        .sees("The server asks for one key")
        .types("n");
    vera.sees("? help").steps("j");
}
