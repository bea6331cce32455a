use serde_json::{Value, json};

use super::*;
use crate::script::ScriptFile;

impl TestApp {
    pub(super) fn headless() -> Self {
        let mut game = Self::in_the_mill();
        game.app.front_end = FrontEnd::Headless(Box::default());
        game
    }

    pub(super) fn events(&mut self) -> Vec<Value> {
        let mut output = Vec::new();
        // The next line starts only when the output has been taken.
        while let before = output.len()
            && let now = self.wait(2000).now
            && let () = self.app.poll_output(now, &mut output)
            && output.len() > before
        {}
        output
            .split_inclusive(|&byte| byte == b'\n')
            .map(|it| serde_json::from_slice(it).unwrap())
            .collect()
    }

    pub(super) fn results(&mut self, lines: &str) -> Vec<String> {
        let done = self.input(lines).events().into_iter().filter(|it| it["event"] == "done");
        done.map(|it| format!("{} {}", it["ok"], it["reason"].as_str().unwrap())).collect()
    }
}

#[test]
fn ready_comes_first_and_the_query_for_the_map_stays_hidden() {
    let mut game = TestApp::headless();
    game.receive(b"drawextinfo 0 14 1 Thud.").receive(b"drawextinfo 0 14 1 Thud.");
    let thud = json!({"event": "message", "text": "Thud.", "channel": "combat"});
    let expected = [
        json!({"event": "ready", "version": 1}),
        json!({"event": "map", "id": "/mill", "name": "Old (Mill)"}),
        json!({"event": "message", "text": "The wheel creaks.", "channel": "chat"}),
        thud.clone(),
        thud,
        json!({"event": "done", "line": "north;east", "ok": true, "reason": ""}),
    ];
    assert_eq!(game.input("\u{feff}north;east\r\n").events(), expected);
    assert_eq!(game.take_sent(), ["north", "east"]);
    assert_eq!(game.server.map_queries, 3);
}

#[test]
fn every_line_gets_one_done_and_the_end_of_input_exits_after_the_last() {
    let mut game = TestApp::headless();
    let long = "x".repeat(9000);
    let results = game.results(&format!("\nitems\ndelete\nmove up\nitem drop flail\na\rb\n{long}"));
    let starts = [
        "true",
        "false That action needs the screen",
        "false A command that can erase",
        "false Not understood",
        "false Your flail is locked",
        "false End each line",
        "false A line may have",
    ];
    assert_eq!(results.len(), starts.len());
    results
        .iter()
        .zip(starts)
        .for_each(|(result, start)| assert!(result.starts_with(start), "{result}"));
    assert_eq!(game.results("the rest of the long line\nfire west"), [""; 0]);
    assert!(!game.app.take_intents().contains(&Intent::Exit));
    assert_eq!(game.results(""), ["true "]);
    assert!(game.app.take_intents().contains(&Intent::Exit));
    assert!(game.take_sent().ends_with(&["fire 7", "fire_stop"].map(String::from)));
}

#[test]
fn line_that_calls_lua_is_done_when_its_function_has_ended() {
    let mut game = TestApp::headless();
    let source = "game.command('slow', function() game.wait(1) game.send('pray') end)
                  game.command('broken', function() game.send('search') error('no flour') end)";
    game.app.game.load_scripts(
        &[ScriptFile { name: "a.lua".into(), source: source.into() }],
        false,
        game.now,
    );
    let results = game.results("slow\nbroken\nlua missing\n");
    assert_eq!(results[..2], ["true ", "false a.lua:2: no flour"]);
    assert!(results[2].starts_with("false There is no Lua function"));
    assert_eq!(game.take_sent()[..2], ["pray", "search"]);
}

#[test]
fn line_that_a_lost_connection_cuts_short_is_not_ok() {
    let mut game = TestApp::headless();
    game.events();
    game.app.handle_input(b"search\n", game.now);
    game.app.handle_disconnected("the server hung up", game.now);
    let results = game.results("north\n");
    assert!(results[0].starts_with("false") && results[0].contains("hung up"), "{results:?}");
    assert!(game.app.take_intents().iter().any(|intent| matches!(intent, Intent::Fail(_))));
}

#[test]
fn question_is_answered_only_by_a_line_that_means_to() {
    let mut game = TestApp::headless();
    game.events();
    game.take_sent();
    assert_eq!(
        game.receive(b"query 1 Sure?").events(),
        [json!({"event": "question", "text": "Sure?"})]
    );
    assert!(game.results("y\n")[0].contains("answer TEXT"));
    assert_eq!(game.results("answer n\n"), ["true "]);
    assert_eq!(game.take_sent()[0], "reply n");
}

#[test]
fn found_says_which_action_it_answers() {
    let mut game = TestApp::headless();
    let events = game.input("note oats\nfind oats\nplaces\nin-view\nfind rye\n").events();
    let found: Vec<_> = events.iter().filter(|it| it["event"] == "found").collect();
    assert!(found.iter().map(|it| &it["action"]).eq(["find", "places", "in-view", "find"]));
    let note = json!({
        "name": "oats", "kind": "note", "map": "/mill", "map_name": "Old (Mill)",
        "x": 0, "y": 0, "distance": 0,
    });
    assert_eq!((&found[0]["results"], &found[3]["results"]), (&json!([note]), &json!([])));
}

#[test]
fn reports_wait_for_the_rest_of_their_line_and_an_unasked_answer_is_not_sent() {
    let mut game = TestApp::headless();
    game.events();
    game.take_sent();
    let events = game.input("state;in-view;north\nanswer sesame\n").events();
    assert!(events.iter().map(|it| &it["event"]).eq(["found", "state", "done", "done"]));
    assert_eq!((&events[1]["stats"]["hp"], &events[3]["ok"]), (&json!(31), &json!(false)));
    assert!(game.take_sent().iter().filter(|it| !it.starts_with("askface")).eq(["north"]));
}
