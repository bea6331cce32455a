use super::*;

const CTRL_RIGHT: &str = "\x1b[1;5C";
const KITTY: &str = "\x1b[?7u";

#[test]
fn step_goes_next_after_a_held_chain_on_a_slow_link() {
    let mut game = TestApp::playing_with(&format!("[play]\nw = {:?}", ["search"; 10]));
    game.server.lag = 300 * MILLISECOND;
    for held_for in [700, 3000] {
        game.hold("w", held_for).take_sent();
        let sent = game.input("h").wait(5000).take_sent();
        assert!(sent[0] == "west" && !sent.contains(&"search".into()), "{sent:?}");
    }
}

#[test]
fn tapped_chain_is_sent_whole_before_the_next_key() {
    let mut game = TestApp::playing_with("[play]\nw = ['one', 'two', 'three', 'four']");
    assert_eq!(game.input("wh").wait(500).take_sent(), ["one", "two", "three", "four", "west"]);
}

#[test]
fn held_key_leaves_nothing_to_send_when_it_is_let_go() {
    let mut game = TestApp::playing();
    game.press("h").server.lag = 150 * MILLISECOND;
    assert!(game.hold("l", 2000).take_sent().len() > 8);
    assert!(game.server.answers.len() <= 1);
    assert_eq!(game.wait(2000).take_sent(), [""; 0]);
}

#[test]
fn application_keypad_steps_in_eight_directions_and_stays() {
    let mut game = TestApp::playing();
    for last in 'q'..='y' {
        game.press(&format!("\x1bO{last}"));
    }
    assert_eq!(
        game.take_sent().join(" "),
        "southwest south southeast west stay east northwest north northeast"
    );
}

#[test]
fn keys_without_modifiers_run_and_fire_in_eight_directions() {
    let mut game = TestApp::playing();
    for (prefix, verb) in [("r", "run"), ("f", "fire")] {
        for (number, key) in (1..).zip(["k", "u", "l", "n", "j", "b", "h", "y"]) {
            let sent = game.press(prefix).press(key).wait(600).take_sent();
            assert_eq!(sent, [format!("{verb} {number}"), format!("{verb}_stop")]);
        }
    }
}

#[test]
fn run_lasts_while_its_key_repeats_and_ends_soon_after() {
    let mut game = TestApp::playing();
    assert_eq!(game.hold(CTRL_RIGHT, 2000).take_sent(), ["run 3"]);
    assert_eq!(game.wait(101).take_sent(), ["run_stop"]);
}

#[test]
fn tap_fires_once_and_a_held_key_keeps_firing() {
    let mut game = TestApp::playing();
    assert_eq!(game.input("L").take_sent(), ["fire 3", "fire_stop"]);
    assert_eq!(game.wait(1000).hold("L", 2000).take_sent().last().unwrap(), "fire 3");
    assert_eq!(game.wait(101).take_sent(), ["fire_stop"]);
}

#[test]
fn kitty_run_ends_on_release_even_if_the_modifier_went_first() {
    let mut game = TestApp::playing();
    assert_eq!(game.input(KITTY).input("\x1b[107;5u").wait(2000).take_sent(), ["run 1"]);
    assert_eq!(game.input("\x1b[107;1:3u").take_sent(), ["run_stop"]);
}

#[test]
fn whatever_takes_the_keys_away_ends_a_run() {
    for interruption in ["?", "'", "%", "\x1b[O", "\x1b[200~x\x1b[201~"] {
        let mut game = TestApp::playing();
        let sent = game.input(KITTY).press(CTRL_RIGHT).input(interruption).take_sent();
        assert_eq!(sent, ["run 3", "run_stop"], "{interruption:?}");
    }
}

#[test]
fn count_is_steps_or_items_and_serves_once() {
    let mut game = TestApp::playing();
    assert_eq!(
        game.press("3l").press("11,").press(",").take_sent(),
        ["east", "east", "east", "11 take", "take"]
    );
}

#[test]
fn pasted_paragraph_lands_in_the_command_line() {
    let mut game = TestApp::playing();
    game.press("\x1b[200~say hello\r\nall\x03 of you\r\x1b[201~").shows("› say hello all of you");
    assert_eq!((game.take_sent(), game.app.take_intents()), (vec![], vec![]));
    assert_eq!(game.press("\r").take_sent(), ["say hello all of you"]);
}

#[test]
fn line_that_is_too_long_is_kept_for_mending() {
    let mut game = TestApp::playing();
    game.press(&format!("\"{}\r", "x".repeat(236))).shows("this has 240");
    assert_eq!(game.press("\x7f\r").take_sent(), [format!("say {}", "x".repeat(235))]);
}

#[test]
fn commands_that_can_erase_a_character_ask_first() {
    let mut game = TestApp::playing_with("[play]\nw = 'delete'");
    for keys in ["'quit\r", "' QUIT now\r", "w"] {
        assert_eq!(
            game.press(keys).shows("Are you sure?").press("\r").press("n").take_sent(),
            [""; 0]
        );
    }
    assert_eq!(game.press("'delete\r").press("y").take_sent(), ["delete"]);
}

#[test]
fn questions_take_one_key_or_a_hidden_line() {
    let mut game = TestApp::playing();
    assert_eq!(
        game.receive(b"query 2 Ring the bell?").shows("Ring the bell?").press("y").take_sent(),
        ["reply y"]
    );
    game.receive(b"query 4 Word of passage?").press("sesame").shows("› ******");
    assert_eq!(game.press("\r").take_sent(), ["reply sesame"]);
}

#[test]
fn leaving_asks_first_only_if_the_character_would_be_lost() {
    let mut game = TestApp::playing();
    assert_eq!(game.press("\x03").shows("will not save").press("n").app.take_intents(), []);
    game.receive(b"stats \x1c\0\0\0\0\0\0\0\x05").press("\x03");
    assert_eq!((game.app.take_intents(), game.take_sent()), (vec![Intent::Exit], vec![]));
}

#[test]
fn kitty_run_ends_even_if_its_release_is_lost() {
    for keys in [CTRL_RIGHT, "'run east\r"] {
        assert_eq!(
            TestApp::playing().input(KITTY).input(keys).wait(3000).take_sent(),
            ["run 3", "run_stop"]
        );
    }
}

#[test]
fn direction_held_after_the_fire_key_keeps_firing() {
    let sent = TestApp::playing().press("f").hold("l", 2000).wait(300).take_sent();
    assert_eq!(sent.join(" "), "fire 3 fire_stop fire 3 fire_stop fire 3 fire_stop");
}

#[test]
fn neither_a_held_key_nor_a_paste_answers_a_one_key_question() {
    let mut game = TestApp::playing();
    game.press("'delete\r").input("y").receive(b"query 2 Really?").wait(500).hold("y", 1000);
    game.press("\x1b[200~y\x1b[201~").press("\x1b");
    assert_eq!(game.take_sent(), ["delete", "reply n"]);
}
