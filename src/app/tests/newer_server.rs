//! What servers of 2026 do, and 1.75 does not.

use super::*;

fn praying(keys: &str) -> TestApp {
    let mut game = TestApp::in_the_mill();
    game.server.repeats_skills = true;
    game.press(keys).wait(5_000);
    assert_eq!(game.server.repeated_skill.as_deref(), Some("praying"));
    game
}

#[test]
fn escape_stops_a_prayer_that_the_server_repeats() {
    let mut game = praying("p");
    assert_eq!(game.press("\x1b").take_sent(), ["use_skill praying", "fire_stop"]);
    assert_eq!(game.shows("You stop praying.").press("\x1b").take_sent(), [""; 0]);
}

#[test]
fn hidden_queries_wait_for_the_end_of_a_repeated_prayer() {
    let mut game = praying("p");
    let map_queries = game.server.map_queries;
    game.press("w").wait(1_000).press("\x1b").press("'tell \t").press("\x15\x1b");
    game.receive(b"newmap").receive(b"map2 ").wait(5_000);
    assert_eq!(game.server.repeated_skill.as_deref(), Some("praying"));
    game.press("\x1b").wait(1_000);
    assert_eq!(game.server.map_queries, map_queries + 1);
}

#[test]
fn prayer_that_the_server_repeats_is_not_begun_again_and_again() {
    let mut game = praying("20p");
    assert_eq!(game.take_sent(), ["use_skill praying"; 2]);
    let mut sent = game.hold("p", 2_000).wait(1_000).press("lp").take_sent();
    sent.retain(|it| !it.starts_with("setup tick"));
    assert_eq!(sent, ["east", "use_skill praying"]);
}

#[test]
fn help_topic_loses_its_markup_and_can_be_opened() {
    let mut game = TestApp::in_the_mill();
    game.server.prints =
        vec![("help flour", "10 8 Try [help]baking[/help] or [help]sifting[/help].")];
    game.types("help flour").wait(200).shows("Try baking or sifting.").shows("open a topic");
    assert_eq!(
        game.press("\t").shows("sifting").press("b").take_sent(),
        ["help flour", "help sifting"]
    );
}
