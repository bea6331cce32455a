//! The real binary in a pty, against a mock of each era's server.

mod mock;
#[cfg(target_os = "linux")]
mod saving;
#[path = "../support/mod.rs"]
mod support;

use mock::{Era, FLOOR, HERO, Mock};
use serde_json::json;
use support::{GLYPHFIRE, Home, PASSWORD, Player, packets, replay_json};

const ERAS: [Era; 4] = [Era::Of1996, Era::Of1999, Era::Of2001, Era::Of2006];

fn packing(era: Era) -> [&'static str; 2] {
    ["--map-packing", if era == Era::Of1996 { "stack" } else { "layer" }]
}

fn as_vera(mock: &Mock, home: &Home, password: &str, arguments: &[&str]) -> Player {
    let command = home.glyphfire(&[&mock.address, "--character", "Vera"]).args(arguments);
    Player::recorded(command.env("GLYPHFIRE_PASSWORD", password), (80, 24), home)
}

fn assert_recording_lacks(player: &Player, password: &str) {
    let all = ["c2s", "s2c"].map(|direction| packets(&player.recording, direction).concat());
    let text = String::from_utf8_lossy(&all.concat()).into_owned();
    assert!(text.contains("reply ********") && !text.contains(password), "{text:?}");
}

fn plays_a_whole_game(era: Era, way: &[&str]) {
    let (mock, home) = (Mock::start(era), Home::new());
    let mut player = as_vera(&mock, &home, PASSWORD, &[&packing(era), way].concat());
    player.sees("17/17").sees("321").sees("two crates").sees("│ . . @ . .").sees("[b] of the café");
    player.types("i").sees("3 pegs").closes();

    player.types("l").sees("│ . . . @ .").types("o").sees("Nothing more to explore");
    assert!(mock.heard().iter().filter(|it| it.contains("east")).count() > 5);

    player.types("z").sees("no list of spells").types("'cmd beat\r").sees("not know `beat`");
    player.types("'sleep\r").sees("Another round").types("a").sees("Your name, stranger?");
    player.types("Vera\r").sees("And the word?").types(&format!("{PASSWORD}\r")).sees("17/17");
    player.types("'where\r").sees("You are at").sees("@ . .");
    assert!(!mock.heard().contains(&"beat".into()));
    assert_recording_lacks(&player, PASSWORD);

    let state = replay_json(&player.recording, &packing(era));
    let (width, height) = if era >= Era::Of2001 { (17, 13) } else { (11, 11) };
    assert_eq!(state["view"].as_array().unwrap().len(), height);
    assert_eq!(state["view"][height / 2][width / 2], json!([FLOOR, HERO]));
}

#[test]
fn server_of_each_era_is_played_directly() {
    ERAS.into_iter().for_each(|era| plays_a_whole_game(era, &[]));
}

#[test]
fn server_of_each_era_is_played_through_a_relay() {
    let relay = format!("'{GLYPHFIRE}' relay");
    ERAS.into_iter().for_each(|era| plays_a_whole_game(era, &["--via-command", &relay]));
}

#[test]
fn game_on_a_server_of_each_era_is_taken_over_through_a_relay() {
    let relay = format!("'{GLYPHFIRE}' relay");
    for era in ERAS {
        let (mock, home) = (Mock::start(era), Home::new());
        let way = [packing(era), ["--via-command", &relay]].concat();
        let mut first = as_vera(&mock, &home, PASSWORD, &way);
        first.sees("│ . . @ . .").types("l").sees("│ . . . @ .");

        let mut second = as_vera(&mock, &home, PASSWORD, &way);
        second.sees("You have resumed").sees("17/17").sees("321").sees("@");
        second.types("i").sees("3 pegs").closes().types("h").sees("two crates");
        second.types("'where\r").sees("You are at");
        first.sees("taken over from elsewhere");
        let password = format!("reply {PASSWORD}");
        assert_eq!(mock.heard().iter().filter(|packet| **packet == password).count(), 1);
    }
}

#[test]
fn new_character_is_rolled_by_hand() {
    let (mock, home) = (Mock::start(Era::Of1999), Home::new());
    let mut player = Player::recorded(home.glyphfire(&[&mock.address]), (80, 24), &home);
    player.sees("of the café").sees("Your name, stranger?").types("Odo\r").sees("And the word?");
    player.types("quince").sees("******").types("\r").sees("once more").types("quince\r");
    player.sees("Throw the dice").types("y").sees("Str 12").sees("Throw the dice");
    assert!(!player.screen().contains("? help"), "play has not begun");
    player.types("n").sees("another trade").types("\r").sees("cooper").sees("another trade");
    player.types("d").sees("Odo").sees("? help");
    assert_recording_lacks(&player, "quince");
}

#[test]
fn wrong_password_is_tried_once_and_stays_out_of_the_recording() {
    let (mock, home) = (Mock::start(Era::Of2006), Home::new());
    let mut player = as_vera(&mock, &home, "medlar", &[]);
    player.sees("is not the word").sees("Your name, stranger?").types("Vera\r");
    player.sees("And the word?").types(&format!("{PASSWORD}\r")).sees("17/17");
    assert_eq!(mock.heard().iter().filter(|packet| *packet == "reply medlar").count(), 1);
    assert_recording_lacks(&player, "medlar");
}

#[test]
fn resizing_and_a_script_that_watches_ticks_send_no_setup_in_play() {
    for era in [Era::Of1999, Era::Of2006] {
        let (mock, home) = (Mock::start(era), Home::new());
        std::fs::write(home.path("watch"), "echo watch tick; cat >/dev/null").unwrap();
        let mut player = as_vera(&mock, &home, PASSWORD, &["--script", "sh watch"]);
        player.sees("sends no ticks").resizes(120, 40).sees("keeps the view at");
        player.types("'where\r").sees("You are at");
        let in_play = mock.heard().into_iter().skip_while(|packet| packet != "addme");
        assert_eq!(in_play.filter(|packet| packet.starts_with("setup")).count(), 0);
    }
}

#[test]
fn script_that_waits_for_acknowledgements_runs_where_there_are_none() {
    let (mock, home) = (Mock::start(Era::Of1996), Home::new());
    let script = "echo watch comc; for step in 1 2 3; do echo issue 0 1 east; read done; done\n\
                  echo issue 0 1 where; read done; echo issue mark 20; cat >/dev/null";
    std::fs::write(home.path("walk"), script).unwrap();
    home.configure("map-packing = 'stack'");
    let mut player = as_vera(&mock, &home, PASSWORD, &["--script", "sh walk"]);
    player.sees("You are at (6, 3).").sees("not know `mark`");
}

#[test]
fn lost_connection_is_followed_by_the_same_login_with_no_typing() {
    let (mock, home) = (Mock::start(Era::Of1999), Home::new());
    let mut player = Player::spawn(home.glyphfire(&[&mock.address]), (80, 24));
    player.sees("Your name").types("Vera\r").sees("the word?").types(&format!("{PASSWORD}\r"));
    player.sees("17/17").types("'crash\r").sees("reconnect").types("\r");
    player.sees("? help").types("'where\r").sees("You are at");
    assert_eq!(mock.heard().iter().filter(|packet| *packet == "reply Vera").count(), 2);
}

#[test]
fn held_key_stops_soon_after_it_is_let_go_where_nothing_is_acknowledged() {
    let (mock, home) = (Mock::start(Era::Of1996), Home::new());
    let mut player = as_vera(&mock, &home, PASSWORD, &packing(Era::Of1996));
    let steps = || mock.heard().iter().filter(|it| *it == "east").count();
    player.sees("17/17").types(&"l".repeat(40)).waits_for("a step", |_| steps() > 0);
    player.types("'where\r").sees("You are at");
    assert!(steps() <= 4, "{} steps", steps());
}
