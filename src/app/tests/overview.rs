//! The overview's cursor.

use super::*;
use crate::game::maps::Request::Recall;

#[test]
fn cursor_names_what_it_is_on_and_enter_travels_there() {
    let mut game = TestApp::in_the_mill();
    game.press("M").shows("here: wood floor").press("b").shows("1 SW: potion");
    assert_eq!(game.input("\r").shows("Travelling").take_sent(), ["southwest"]);
}

#[test]
fn cursor_on_unseen_ground_heads_that_way() {
    let mut game = TestApp::in_the_mill();
    game.press("MHHHHH").shows("40 W: You have not seen this tile.");
    let sent = game.input("\r").shows("Travelling").take_sent();
    assert!(matches!(&sent[..], [step] if step.ends_with("west")), "{sent:?}");
}

#[test]
fn notes_are_named_and_keys_jump_between_places() {
    let mut game = TestApp::in_the_mill();
    game.types("note oats").press("M").shows("@‹oats ").press("\t").shows("2 E: stairs");
    game.press("\t").shows("Note: oats").press(">").shows("2 E: stairs");
    assert_eq!(game.take_sent(), [""; 0]);
}

#[test]
fn cursor_moves_a_cell_at_any_zoom_and_settles_on_a_place_in_it() {
    let mut game = TestApp::in_the_mill();
    game.press("M-l").shows("2 E: stairs").press("--h").shows_row(&["2 W:"]);
}

#[test]
fn click_moves_the_cursor_and_a_second_travels() {
    let (mut game, click) = (TestApp::in_the_mill(), "\x1b[<0;25;11M");
    game.press("M").press(click).shows("1 SW: potion");
    assert_eq!(game.input(click).shows("Travelling").take_sent(), ["southwest"]);
}

#[test]
fn stored_ground_is_asked_for_only_when_the_view_has_moved_far() {
    let mut game = TestApp::in_the_mill();
    let mut requests = |keys: &str| {
        game.app.handle_input(keys.as_bytes(), game.now);
        let intents = game.app.intents.iter();
        let count = intents.filter(|it| matches!(it, Intent::Maps(Recall(_)))).count();
        game.wait(1000);
        count
    };
    assert_eq!(requests("M"), 1);
    assert_eq!(requests("LLLL-+"), 0);
    assert_eq!(requests(&"L".repeat(20)), 2);
    assert_eq!(requests("M"), 1, "the player's surroundings come back");
}
