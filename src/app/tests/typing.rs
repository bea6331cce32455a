//! Half-typed lines, slips of the finger, the palette, and messages that come while others are read.

use super::*;
use crate::action::{SERVER_COMMANDS, play_actions};

const ESCAPE: &str = "\x1b";

fn chats(game: &mut TestApp, text: &str) {
    game.receive(format!("drawextinfo 0 15 8 Odo: {text}").as_bytes());
}

#[test]
fn half_typed_line_outlasts_a_fight_and_other_lines() {
    let mut game = TestApp::playing();
    game.press("'tell Odo the wh").press(ESCAPE).press("l").press("\"shoo\r");
    game.press("'").shows("› tell Odo the wh").press(ESCAPE).press("'eel\r").types("time");
    assert_eq!(game.take_sent(), ["east", "say shoo", "tell Odo the wheel", "time"]);
    assert_eq!(game.press("\"go").press(ESCAPE).press("\"od\r").take_sent(), ["say good"]);
    game.press("\rgo").press(ESCAPE).types("time").wait(5000).press("\rod\r");
    assert_eq!(game.take_sent(), ["time", "chat good"]);
}

#[test]
fn line_that_is_erased_untouched_or_secret_is_not_kept() {
    for keys in ["'who\x15", "\"", "'dm hunter", "'time;party passwd hunter"] {
        let mut game = TestApp::playing();
        assert_eq!(game.press(keys).press(ESCAPE).types("time").take_sent(), ["time"], "{keys}");
    }
}

#[test]
fn enter_too_many_swallows_no_step() {
    for keys in [":time\r", "'time\r", "m\r", "x\r"] {
        let mut game = TestApp::playing();
        game.press(keys).wait(1000).take_sent();
        assert_eq!(game.press("\r").press("\r").press("l").take_sent(), ["east"], "{keys}");
    }
    let mut game = TestApp::in_the_mill();
    game.input("xhh\r\r").shows("Travelling");
}

#[test]
fn enter_that_is_meant_opens_chat() {
    for (keys, pause) in [("l", 0), ("m\x1b", 0), ("\rhi\r", 0), ("m\r", 5000), ("m\r\r", 700)] {
        let mut game = TestApp::playing();
        game.press(keys).wait(pause).press("\rho\r");
        assert_eq!(game.take_sent().last().unwrap(), "chat ho", "{keys:?}");
    }
}

#[test]
fn palette_puts_the_exact_name_first_and_an_f_key_keeps_it() {
    let mut game = TestApp::playing();
    let commands = SERVER_COMMANDS.iter().map(|(command, _)| command.trim());
    for name in play_actions().map(|spec| spec.name).chain(commands) {
        game.press(":").press(name).press("\x1bOQ").press(ESCAPE);
        assert_eq!(game.app.game.slots()[1].trim(), name);
    }
}

#[test]
fn scrollback_follows_at_its_end_and_elsewhere_counts_what_comes() {
    let mut game = TestApp::playing();
    (0..40).for_each(|number| chats(&mut game, &format!("sack {number}")));
    chats(game.press("m").shows("sack 39"), "lunch");
    chats(game.shows("lunch").press("g").shows("sack 0"), "supper");
    game.shows("1 new below").shows("sack 0").press("j").shows("1 new below");
    assert!(!game.press("G").shows("supper").screen().contains(" new "));
    chats(game.press("\t\t\t").shows("Combat"), "bed");
    chats(game.shows("1 new elsewhere").press("q?").shows("Keys"), "up");
    game.shows("1 new in messages");
}
