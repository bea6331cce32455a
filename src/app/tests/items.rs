use super::*;
use crate::testing::mill::{CHEST, PLAYER_TAG, items};

fn with_the_chest_open() -> TestApp {
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.press("c").take_sent(), ["apply 30"]);
    game.receive(b"upditem \x02\0\0\0\x1e\0\0\x20\0")
        .receive(&items(CHEST, &[(40, 0, 10, 14, "crumb", 9, 601)]));
    game
}

#[test]
fn locked_item_is_not_dropped_and_the_reason_is_given() {
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.press("iad").shows("vanishes").take_sent(), [""; 0]);
    assert_eq!(with_the_chest_open().press("\tap").shows("vanishes").take_sent(), [""; 0]);
}

#[test]
fn putting_in_names_the_chest_and_taking_out_the_player() {
    assert_eq!(with_the_chest_open().press("\tc12p").take_sent(), ["move 30 22 12"]);
    assert_eq!(with_the_chest_open().press("at").take_sent(), ["move 7 40 0"]);
}

#[test]
fn list_follows_changes_inside_a_container_on_the_ground() {
    let mut game = with_the_chest_open();
    game.shows("9 crumbs").receive(b"upditem \x80\0\0\0\x28\0\0\0\x02").shows("2 crumbs");
    game.receive(b"delinv 0")
        .receive(&items(0, &[(CHEST, 0x2000, 9000, 12, "meal chest", 1, 51)]))
        .shows("2 crumbs");
    game.receive(b"delitem \0\0\0\x28").shows("Nothing.");
}

#[test]
fn magic_map_with_no_squares_is_shown_empty() {
    TestApp::in_the_mill().receive(b"magicmap 0 0 0 0 ").press("V").shows("remembered map");
}

#[test]
fn letters_stay_when_other_items_go_and_come() {
    let mut game = TestApp::in_the_mill();
    game.receive(b"delitem \0\0\0\x15").receive(&items(
        PLAYER_TAG,
        &[(24, 0, 1, 11, "awl", 1, 100), (25, 0, 1, 11, "adze", 1, 100)],
    ));
    assert_eq!(
        game.press("ide").press("ibe").press("iee").take_sent(),
        ["examine 23", "examine 24", "examine 25"]
    );
}

#[test]
fn choice_does_not_slip_onto_a_neighbour_when_its_item_goes() {
    let mut game = TestApp::in_the_mill();
    game.press("ib").shows("sickle").receive(b"delitem \0\0\0\x15");
    assert_eq!(game.press("d").take_sent(), [""; 0]);
}

#[test]
fn ticked_items_are_acted_on_together_and_filters_narrow_them() {
    assert_eq!(
        TestApp::in_the_mill().press("i*\rd").take_sent(),
        ["move 0 21 0", "move 0 23 0", "move 0 22 0"]
    );
    assert_eq!(
        TestApp::in_the_mill()
            .press("i\x1b[C\x1b[C\x1b[C")
            .shows("only unpaid")
            .press("*\re")
            .take_sent(),
        ["examine 23"]
    );
    assert_eq!(TestApp::in_the_mill().press("i/CURSED\rl").take_sent(), ["lock \x01\0\0\0\x15"]);
}

#[test]
fn entry_that_is_next_page_is_applied_at_once() {
    let mut game = TestApp::in_the_mill();
    game.receive(&items(0, &[(1 << 31 | 50, 0, -1, 1, "more", 1, 0)]));
    assert_eq!(game.press("gc").shows("On the ground").take_sent(), ["apply 2147483698"]);
}

#[test]
fn scroll_is_marked_and_written_with_the_chosen_spell() {
    let mut game = TestApp::in_the_mill();
    game.receive(&items(PLAYER_TAG, &[(24, 0, 1, 11, "scroll", 1, 661)]));
    assert_eq!(
        game.press("iewa").take_sent(),
        ["mark \0\0\0\x18", "cast 50", "use_skill inscription"]
    );
}

#[test]
fn pickup_ticks_add_up() {
    assert_eq!(
        TestApp::in_the_mill().press("Pe").press("g").take_sent(),
        ["pickup 2147483712", "pickup 2147483728"]
    );
}

#[test]
fn quick_slot_keeps_a_verb_and_asks_for_a_missing_argument() {
    let mut game = TestApp::in_the_mill();
    game.press("id\x1bOP\x1b").press("\x1b").press("za\x1b[Bq0\x1b").press("\x1b");
    assert_eq!(
        game.press("\x1bOP").press("q0").press("twig\r").take_sent(),
        ["apply 23", "invoke kindle twig"]
    );
}

#[test]
fn quick_slot_never_takes_a_cursed_twin_for_its_item() {
    let mut game = TestApp::in_the_mill();
    game.press("ia\x1bOP\x1b")
        .press("\x1b")
        .receive(&items(PLAYER_TAG, &[(24, 0x800, 1, 11, "flail", 1, 100)]));
    assert_eq!(game.press("\x1bOP").take_sent(), ["apply 20"]);
    assert_eq!(
        game.receive(b"delitem \0\0\0\x14")
            .press("\x1bOP")
            .shows("You carry no flail.")
            .take_sent(),
        [""; 0]
    );
}

#[test]
fn chest_that_spills_shows_the_ground() {
    TestApp::in_the_mill().press("c").receive(b"delitem \0\0\0\x1e").shows("On the ground");
}

#[test]
fn skill_chosen_from_the_look_cursor_is_used() {
    assert_eq!(TestApp::in_the_mill().press("xZau").take_sent(), ["use_skill kindling"]);
}

#[test]
fn escape_and_a_key_that_arrive_together_are_both_obeyed() {
    assert_eq!(TestApp::in_the_mill().press("i").press("\x1bs").take_sent(), ["search"]);
}

#[test]
fn list_of_what_is_in_view_closes_with_its_map() {
    let mut game = TestApp::in_the_mill();
    game.press("v").shows("Travel to").receive(b"newmap").receive(b"map2 ");
    assert!(!game.screen().contains("Travel to"));
}
