use super::*;
use crate::testing::mill::stats;

fn say(game: &mut TestApp, topic: &str, text: &str) {
    game.receive(format!("drawextinfo 0 {topic} {text}").as_bytes());
}

const LONG: &str = "one\ntwo\nthree\nfour\nfive\nsix";

#[test]
fn long_answer_does_not_cover_the_map_after_a_click() {
    let mut game = TestApp::in_the_mill();
    game.types("who").input("\x1b[<0;19;10M");
    game.receive(format!("drawextinfo 0 10 1 {}", "Moth\n".repeat(30)).as_bytes()).wait(200);
    assert!(!game.screen().contains("close"));
}

#[test]
fn digits_answer_an_npc_until_the_player_moves() {
    let mut game = TestApp::playing();
    for then in ["", "l"] {
        say(&mut game, "15 2", " - flour: Any flour?");
        say(&mut game, "15 2", " - bye: Good day.");
        game.shows(" 2 bye: Good day.").press(then).press("2");
    }
    assert_eq!(game.shows("Count: 2").take_sent(), ["say bye", "east"]);
}

#[test]
fn long_text_takes_the_keys_only_if_it_was_asked_for() {
    for (keys, topic, pages) in [
        ("a", "1 1", true),
        ("l", "4 1", false),
        ("a", "4 5", false),
        ("ah", "1 1", false),
        ("\"hi\r", "6 1", false),
    ] {
        let mut game = TestApp::playing();
        say(game.press(keys), topic, LONG);
        assert_eq!(
            game.wait(200).shows(" one\n").screen().contains("esc close"),
            pages,
            "{keys:?} {topic}"
        );
    }
}

#[test]
fn sign_on_a_map_just_entered_does_not_take_the_keys() {
    let mut game = TestApp::playing();
    say(game.press("a"), "4 1", LONG);
    game.receive(b"newmap").wait(200).shows("? help");
}

#[test]
fn combat_does_not_scroll_a_tell_away_and_one_key_replies() {
    let mut game = TestApp::playing();
    say(&mut game, "15 4", "Odo tells you: the wheel!");
    assert_eq!(game.app.take_intents(), [Intent::LogChat("Odo tells you: the wheel!".into())]);
    for blow in 0..9 {
        say(&mut game, "14 1", &format!("Blow {blow}."));
        assert_eq!(game.shows(&format!("Blow {blow}.")).screen().matches("the wheel!").count(), 1);
    }
    assert_eq!(game.press(";coming\r").take_sent(), ["reply coming"]);
    assert!(!game.screen().contains("the wheel!"));
}

#[test]
fn scrollback_is_narrowed_by_channel_and_by_search() {
    let mut game = TestApp::playing();
    say(&mut game, "15 8", "Odo: moths again");
    say(&mut game, "15 8", "Odo: lunch");
    say(&mut game, "14 1", "You swat a moth.");
    let screen = game.press("m\t/MOTH").screen();
    assert!(
        screen.contains("moths again") && !screen.contains("lunch") && !screen.contains("swat"),
        "{screen}"
    );
}

#[test]
fn history_recalls_by_prefix_and_holds_no_password() {
    let mut game = TestApp::playing();
    game.press("'who\r")
        .press("'time\r")
        .press("'dm hunter2\r")
        .receive(b"query 4 Word?")
        .press("sesame\r");
    assert_eq!(game.app.game.profile().history, ["who", "time"]);
    game.press("'w\x1b[A").shows("› who");
}

#[test]
fn tab_completes_commands_spells_skills_and_items() {
    let mut game = TestApp::in_the_mill();
    for keys in ["'inv\tk\t\r", "'use_s\t\t\r", "'drop cake\t\r"] {
        game.press(keys);
    }
    assert_eq!(game.take_sent(), ["invoke kindle", "use_skill kindling", "drop oatcake"]);
}

#[test]
fn low_health_shows_a_banner_over_any_list_and_rings_once() {
    let mut game = TestApp::in_the_mill();
    game.press("i").receive(&stats(&[(1, 9)])).receive(&stats(&[(1, 8)])).shows("LOW HEALTH");
    assert_eq!(game.app.take_intents().iter().filter(|intent| **intent == Intent::Bell).count(), 1);
}

#[test]
fn death_closes_a_list_and_is_explained() {
    let mut game = TestApp::in_the_mill();
    game.press("i");
    say(&mut game, "19 2", "The kobold nips you.");
    say(&mut game, "19 5", "You are no more.");
    game.shows("The cause of your death: The kobold nips you.").shows("save bed").shows("? help");
}

#[test]
fn click_travels_and_any_key_stops_it() {
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.input("\x1b[<0;19;10M").shows("Travelling").take_sent(), ["west"]);
    game.input("%").receive(b"map2 \x38\xf1").wait(1000);
    assert_eq!(game.shows("? help").take_sent(), [""; 0]);
}

#[test]
fn death_names_the_killer_that_the_server_announced() {
    let mut game = TestApp::in_the_mill();
    say(&mut game, "8 3", "Moth killed Vera by the lamp.");
    say(&mut game, "19 5", "You are no more.");
    game.shows("The cause of your death: Moth killed Vera by the lamp.");
}

#[test]
fn password_reaches_neither_the_history_nor_the_chat_log() {
    let mut game = TestApp::playing();
    game.types("accountpasswd ada sloe;gin").types("who");
    assert_eq!(game.take_sent(), ["accountpasswd ada sloe;gin", "who"]);
    assert_eq!(game.app.game.profile().history, ["who"]);
    game.receive(b"drawextinfo 0 15 6 Password for party owls is now sloe, eh").shows("sloe");
    let logged = game.app.take_intents().into_iter().find_map(|intent| match intent {
        Intent::LogChat(line) => Some(line),
        _ => None,
    });
    assert_eq!(logged.unwrap(), "Password for party owls is ********");
}
