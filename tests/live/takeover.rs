//! A new client that takes over a held game. Both ends must speak version 2 of the link, so these
//! tests are not among those of `relay`.

use itertools::Itertools;
use rustix::process::Signal;
use serde_json::Value;

use crate::relay::{Stage, in_play, says};
use crate::support::headless::Bot;
use crate::support::relay_host::as_vera;
use crate::support::tap::Tap;
use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, replay_json, wait_until};

const RESUMED: &str = "You have resumed the game";
const TAKEN_OVER: &str = "taken over from elsewhere";

fn kill(mut player: Player) {
    player.gets(Signal::KILL).child.wait().unwrap();
}

fn state(player: &mut Player) -> Value {
    replay_json(&player.settles().settles().recording, &[])
}

/// A tag changes with each login, so an equal one shows that the character has never left.
#[track_caller]
fn assert_same_game(before: &Value, after: &Value) {
    for key in ["player", "spells"] {
        assert_eq!(before[key], after[key], "{key}");
    }
    // Headless play adds what it knows of each item to the keys that a replay has.
    for key in ["inventory", "ground"] {
        for (old, new) in
            before[key].as_array().unwrap().iter().zip_eq(after[key].as_array().unwrap())
        {
            assert!(
                old.as_object().unwrap().iter().all(|(key, value)| new[key] == *value),
                "{old} {new}"
            );
        }
    }
    assert_eq!(before["stats"]["exp"], after["stats"]["exp"]);
    assert!(after["stats"]["max_hp"].as_i64() > Some(0));
}

fn floors(state: &Value) -> Vec<Value> {
    let rows = state["view"].as_array().unwrap();
    let (y, x) = (rows.len() / 2, rows[0].as_array().unwrap().len() / 2);
    (y - 2..=y + 2).flat_map(|y| (x - 2..=x + 2).map(move |x| rows[y][x][0].clone())).collect()
}

#[test]
#[ignore = "needs the real server"]
fn killed_client_is_run_again_and_is_back_in_the_same_game() {
    let stage = Stage::set();
    stage.home.configure("on-drop = ['say link lost']");
    let (mut vera, tap) = stage.tapped_vera();
    vera.arranges(&["learn_spell small fireball", "create bed_save", "drop bed"]);
    let before = state(&mut vera);
    kill(vera);
    wait_until("the relay to act", || tap.traffic().commands.contains(&"say link lost".into()));

    let mut vera = stage.connect(&tap.address);
    vera.sees(RESUMED).sees("You say: link lost").sees("Vera, human");
    let after = state(&mut vera);
    assert_same_game(&before, &after);
    assert!(before["spells"] != Value::Array(Vec::new()));
    assert_eq!(floors(&before), floors(&after));
    assert!(tap.traffic().is_closed && !tap.traffic().listed_characters, "it logged in again");

    kill(vera);
    let mut vera = in_play(stage.connect(&tap.address));
    assert_same_game(&before, &state(vera.sees(RESUMED)));
    says(vera.steps("j"), "well met");
    assert_eq!(stage.host.sshd.home.files().iter().filter(|it| holds_password(it)).count(), 0);
}

fn holds_password(file: &std::path::Path) -> bool {
    let is_program = file.ends_with(".cargo/bin/glyphfire");
    !is_program && String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(PASSWORD)
}

#[test]
#[ignore = "needs the real server"]
fn second_machine_logs_in_by_hand_and_the_first_is_told() {
    let (stage, elsewhere) = (Stage::set(), Home::new());
    let mut first = stage.vera();
    first.types("'bind say bound elsewhere\r").sees("Press the key").types("X").sees("Vera.toml");
    let is_saved = |file: &std::path::PathBuf| {
        String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default())
            .starts_with("glyphfire space")
    };
    first.waits_for("the upload", |_| stage.host.sshd.home.files().iter().any(is_saved));
    let before = state(&mut first);

    let command = stage.host.client(&elsewhere).arg(&stage.server.address);
    let mut second = Player::recorded(command, (80, 24), &elsewhere);
    second.sees("Log in to").types("ada\rwrong\r").sees("Incorrect password");
    says(&mut first, "still mine");
    second.types(&format!("\x15{PASSWORD}\r")).sees("choose to resume");
    says(&mut first, "mine yet");
    let after = state(second.types("\r").sees("? help"));
    assert_same_game(&before, &after);
    assert_eq!(floors(&before), floors(&after));
    second.waits_for("the binding", |it| {
        it.types("X").settles().screen().contains("bound elsewhere")
    });

    first.sees(TAKEN_OVER);
    wait_until("the first daemon to end", || stage.host.daemons().len() == 1);
    says(&mut second, "mine now");

    first.types("\r").sees("? help");
    second.sees(TAKEN_OVER);
    assert!(first.settles().types("\x03").ends().success());
    stage.wait_for_no_relay();
    assert_eq!(stage.host.socket_folder().join("offers").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs the real server"]
fn other_person_on_the_shell_account_gets_a_game_of_their_own() {
    let (stage, home) = (Stage::set(), Home::new());
    let mut odo = Player::new_named(("bob", "Odo"), "warrior", &stage.server, &home, (80, 24));
    assert!(odo.arranges(&["addexp Odo 100"]).types("\x03").ends().success());
    let mut vera = stage.vera();
    let login = [&stage.server.address, "--account", "bob", "--character", "Odo"];
    let command = stage.host.client(&home).args(login).env("GLYPHFIRE_PASSWORD", PASSWORD);
    says(in_play(Player::recorded(command, (120, 40), &home)).sees("Odo, human"), "mine");
    says(&mut vera, "and mine");
}

#[test]
#[ignore = "needs the real server"]
fn character_that_was_never_saved_is_resumed_and_another_can_be_chosen_instead() {
    let stage = Stage::set();
    let at_the_list = || {
        let command = stage.host.client(&stage.home).arg(&stage.server.address);
        let mut player = Player::recorded(command, (120, 40), &stage.home);
        player.sees("Log in to").types(&format!("ada\r{PASSWORD}\r")).sees("Choose a character");
        player
    };
    let mut pia = at_the_list();
    pia.types("j\r").sees("New character").types("Pia\t\t\t\r").sees("? help").settles();
    kill(pia);
    let mut pia = at_the_list();
    says(pia.sees("› Pia").types("\r").sees(RESUMED), "still here");

    // The server allows an account one login.
    says(at_the_list().types("j").sees("› Vera").types("\r").sees("Vera, human"), "my turn");
    pia.sees("Another login can cause that");
}

#[test]
#[ignore = "needs the real server"]
fn open_question_is_asked_again_on_the_screen_and_headless() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    vera.types("'delete\r").sees("Are you sure?").types("y").sees("The server asks");
    kill(vera);
    let mut vera = stage.connect(&stage.server.address);
    vera.sees("The server asks").sees("@");

    let login = as_vera(stage.host.client(&stage.home), &stage.server.address);
    let mut bot = Player::spawn(login.arg("--headless"), (200, 40));
    bot.sees(r#""event":"ready""#).sees(r#""event":"question""#).types("answer n\nsay spared\n");
    bot.sees("You say: spared");
    vera.sees(TAKEN_OVER);
}

#[test]
#[ignore = "needs the real server"]
fn login_by_questions_takes_over_too_and_each_client_has_its_own_view() {
    let (stage, relay) = (Stage::set(), format!("'{GLYPHFIRE}' relay"));
    let tap = Tap::before(&stage.server.address);
    let login = [&tap.address, "--login", "query", "--character", "Vera", "--via-command", &relay];
    let command = stage.home.glyphfire(&login).env("GLYPHFIRE_PASSWORD", PASSWORD);
    let mut vera = in_play(Player::recorded(command, (120, 40), &stage.home));
    let before = state(&mut vera);

    let mut bot = Bot::start(GLYPHFIRE, &login, &stage.home);
    let reply = bot.does("state");
    let after = reply.of("state").next().unwrap();
    assert_same_game(&before, after);
    assert_eq!(floors(&before), floors(after));
    vera.sees(TAKEN_OVER).types("\r").sees(RESUMED);
    let again = state(&mut vera);
    assert_eq!(floors(&before), floors(&again));
    let rows = [&before, after, &again].map(|state| state["view"].as_array().unwrap().len());
    assert_eq!(rows, [25, 11, 25]);
}
