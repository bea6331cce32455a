use super::*;
use crate::protocol::Point;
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

#[test]
fn item_in_use_is_put_away_before_it_is_dropped() {
    for (flags, name, kind, applies) in [
        (0, "sack", 51, 0),
        (4, "sack", 51, 2),
        (0x2004, "sack", 51, 1),
        (4, "case", 0, 2),
        (1, "wand", 711, 1),
        (3, "ring", 391, 1),
        (2, "sickle", 100, 0),
        (5, "lantern", 1103, 0),
    ] {
        let mut game = TestApp::in_the_mill();
        game.receive(&items(PLAYER_TAG, &[(24, flags, 1, 11, name, 1, kind)]));
        let expected = [vec!["apply 24"; applies], vec!["move 0 24 0"]].concat();
        assert_eq!(game.types(&format!("item drop {name}")).take_sent(), expected, "{name}");
    }
}

#[test]
fn open_container_is_dropped_before_another_closes_it() {
    let mut game = TestApp::in_the_mill();
    game.receive(&items(
        PLAYER_TAG,
        &[(24, 4, 1, 11, "bag", 1, 51), (25, 0x2004, 1, 11, "bag", 1, 51)],
    ));
    let sent = game.press("i*\rd").take_sent();
    assert_eq!(sent[..2], ["apply 25", "move 0 25 0"]);
    assert_eq!(sent.iter().filter(|it| *it == "apply 24").count(), 2);
}

#[test]
fn container_is_not_dropped_while_its_state_is_in_doubt() {
    let mut game = TestApp::in_the_mill();
    game.receive(&items(PLAYER_TAG, &[(24, 0x2004, 1, 11, "sack", 1, 51)]));
    game.types("item apply sack").types("item drop sack").shows("still opening or closing");
    assert_eq!(game.take_sent(), ["apply 24"]);
    game.types("item apply sack").receive(b"upditem \x02\0\0\0\x18\0\0\0\0").take_sent();
    assert_eq!(game.types("item drop sack").take_sent(), ["move 0 24 0"]);
}

#[test]
fn sack_is_not_emptied_into_a_chest_on_the_ground() {
    let mut game = with_the_chest_open();
    game.receive(&items(PLAYER_TAG, &[(24, 0, 1, 11, "sack", 1, 51)]));
    assert_eq!(game.press("\tep").shows("cannot hold another").take_sent(), [""; 0]);
}

#[test]
fn container_with_no_type_is_known_by_its_face() {
    let mut game = TestApp::in_the_mill();
    game.receive(b"face2 \0\x63\0\0\0\0\0mailbox.111").receive(b"delinv 0");
    game.receive(&items(0, &[(32, 0x4000, -1, 99, "pigeonhole", 1, 0)]));
    assert_eq!(game.press("c").take_sent(), ["apply 32"]);
}

#[test]
fn weight_of_a_huge_stack_is_exact() {
    let mut game = TestApp::in_the_mill();
    game.receive(&items(PLAYER_TAG, &[(24, 0, 100, 11, "tack", 3_000_000_000, 0)]));
    game.press("i").shows("300000000.0 kg");
}

#[test]
fn pickup_by_worth_counts_in_fifties() {
    let mut game = TestApp::in_the_mill();
    game.press("P").shows("worth 50 silver a kilogram");
    game.press("\x1b[C\x1b[C\x1b[C").shows("worth 150 silver a kilogram");
}

#[test]
fn examining_a_dim_tile_names_what_can_be_made_out() {
    let mut game = TestApp::in_the_mill();
    assert!(!game.press("xe").screen().contains("dim light"));
    let Point { x, y } =
        game.app.game.world().map.player() - game.app.game.world().map.view_origin();
    let place = ((x + 15) << 10 | (y + 15) << 4) as u16;
    game.receive(&[b"map2 ", &place.to_be_bytes()[..], &[0x21, 127, 0xff]].concat());
    game.press("e").shows("In the dim light you make out only");
}
