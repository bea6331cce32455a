//! Replays traffic of servers that no package provides. The captures are not ours to ship.

mod support;

use std::path::PathBuf;

use support::{Home, Player, replay_json};

fn capture(name: &str) -> PathBuf {
    let folder = std::env::var_os("GLYPHFIRE_CAPTURES")
        .expect("GLYPHFIRE_CAPTURES names the captures' folder");
    std::fs::canonicalize(folder).unwrap().join(name)
}

#[test]
#[ignore = "needs GLYPHFIRE_CAPTURES"]
fn capture_of_2026_replays_to_a_whole_game() {
    let path = capture("v2026-map2.jsonl");
    let (midway, end) = (replay_json(&path, &["--until", "600"]), replay_json(&path, &[]));
    for (state, (width, height)) in [(&midway, (25, 25)), (&end, (25, 15))] {
        let view: Vec<Vec<Vec<u16>>> = serde_json::from_value(state["view"].clone()).unwrap();
        assert_eq!((view[0].len(), view.len()), (width, height));
        assert!(view[height / 2][width / 2].len() >= 2, "the player stands on a floor");
        let own_label =
            serde_json::json!({ "x": width / 2, "y": height / 2, "text": state["player"]["name"] });
        assert!(state["labels"].as_array().unwrap().contains(&own_label), "{}", state["labels"]);
    }
    assert!(end["stats"]["max_hp"].as_i64() > Some(0));
    for list in ["inventory", "ground", "spells", "messages"] {
        assert!(!end[list].as_array().unwrap().is_empty(), "{list}");
    }
}

#[test]
#[ignore = "needs GLYPHFIRE_CAPTURES"]
fn capture_of_2026_can_be_watched_and_none_of_it_is_skipped() {
    let home = Home::new();
    let mut player =
        Player::spawn(home.glyphfire(&["replay"]).arg(capture("v2026-map2.jsonl")), (80, 24));
    player.sees("faster").types("++++++").sees("The recording ends here.").sees("@");
    assert!(player.types("q").ends().success());
    let log = std::fs::read_to_string(home.path(".local/state/glyphfire/log")).unwrap();
    assert!(!log.contains("WARN"), "{log}");
}
