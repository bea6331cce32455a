//! Replays traffic of servers that no package provides. The captures are not ours to ship.

mod support;

use std::path::PathBuf;

use serde_json::{Value, json};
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
        let own_label = json!({ "x": width / 2, "y": height / 2, "text": state["player"]["name"] });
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

/// Each capture that has checkpoints, and what its server wrote down at them.
fn checked_captures() -> Vec<(PathBuf, Value)> {
    let files = std::fs::read_dir(capture("")).unwrap().map(|entry| entry.unwrap().path());
    let expected = files.filter(|path| path.to_string_lossy().ends_with(".expected.json"));
    let captures: Vec<_> = expected
        .map(|path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap())
        .map(|expected| (capture(expected["capture"].as_str().unwrap()), expected))
        .collect();
    assert!(!captures.is_empty(), "no capture has checkpoints");
    captures
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn without_zeros(faces: &Value) -> Value {
    members(faces).filter(|face| **face != 0).cloned().collect()
}

fn sorted(values: impl Iterator<Item = Value>) -> Vec<String> {
    let mut texts: Vec<_> = values.map(|value| value.to_string()).collect();
    texts.sort();
    texts.dedup();
    texts
}

fn compare(state: &Value, checkpoint: &Value, command: &str, place: &str) {
    let row = |row| members(row).map(without_zeros).collect::<Value>();
    assert_eq!(state["view"], members(&checkpoint["view"]).map(row).collect::<Value>(), "{place}");
    if command == "map" {
        return;
    }
    let lights = |of: &Value| members(&of["light"]).flat_map(members).cloned().collect::<Vec<_>>();
    for (light, expected) in lights(state).into_iter().zip(lights(checkpoint)) {
        assert!(expected.is_null() || light == expected, "{place}: light {light}, not {expected}");
    }
    let outside = members(&checkpoint["outside"])
        .map(|cell| json!({ "x": cell[0], "y": cell[1], "faces": without_zeros(&cell[2]) }));
    assert_eq!(sorted(members(&state["outside"]).cloned()), sorted(outside), "{place}");

    // `map1` says nothing of a large thing whose head is out of sight.
    let fields = ["face", "x", "y", "width", "height"];
    let large = sorted(members(&state["large"]).map(|it| json!(fields.map(|field| &it[field]))));
    let mut big = sorted(members(&checkpoint["big"]).cloned());
    big.retain(|thing| command == "map1a" || large.contains(thing));
    assert_eq!(large, big, "{place}");
}

#[test]
#[ignore = "needs GLYPHFIRE_CAPTURES"]
fn capture_of_each_classic_server_matches_at_every_checkpoint() {
    for (path, expected) in checked_captures() {
        assert_ne!(members(&expected["checkpoints"]).count(), 0);
        for checkpoint in members(&expected["checkpoints"]) {
            let line = checkpoint["packet"].to_string();
            let state = replay_json(&path, &["--until", &line]);
            let place = format!("{}, line {line}", path.display());
            compare(&state, checkpoint, expected["command"].as_str().unwrap(), &place);
        }
    }
}

#[test]
#[ignore = "needs GLYPHFIRE_CAPTURES"]
fn capture_of_each_classic_server_can_be_watched_and_gives_a_character() {
    for (path, _) in checked_captures() {
        let end = replay_json(&path, &[]);
        assert!(end["stats"]["max_hp"].as_i64() > Some(0), "{path:?}");
        assert!(members(&end["ground"]).all(|item| item["tag"] != end["player"]["tag"]));
        for list in ["inventory", "messages"] {
            assert_ne!(members(&end[list]).count(), 0, "{path:?}: {list}");
        }

        let home = Home::new();
        let mut player = Player::spawn(home.glyphfire(&["replay"]).arg(&path), (80, 24));
        player.sees("faster").types("++++++").sees("The recording ends here.").sees("@");
        assert!(player.types("q").ends().success());
        let log = std::fs::read_to_string(home.path(".local/state/glyphfire/log")).unwrap();
        assert!(!log.contains("WARN") && !log.contains("broken"), "{path:?}: {log}");
    }
}
