use std::process::Output;

use serde_json::json;

use crate::support::headless::{events, run};
use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, PASSWORD, Server};

fn as_vera(arguments: &[&str], password: &str, input: &str) -> Output {
    let login = ["--account", "ada", "--character", "Vera", "--headless"];
    run(GLYPHFIRE, &[arguments, &login].concat(), password, input, &Home::new())
}

fn server_with_vera() -> Server {
    let server = Server::start();
    save_vera(&server);
    server
}

#[test]
#[ignore = "needs the real server"]
fn lines_are_played_in_order_directly_and_through_a_relay() {
    let server = server_with_vera();
    let lines = "dm secret\ngoto /scorn/misc/library\nnodm\nsay oats\nin-view\nitems\nstate\n";
    for way in [&["--direct"][..], &["--via-command", "glyphfire relay"]] {
        let input = format!("{lines}dm secret;goto /scorn/misc/church;nodm");
        let events = events(&as_vera(&[&[&*server.address], way].concat(), PASSWORD, &input));
        let of = |kind: &'static str| events.iter().filter(move |it| it["event"] == kind);
        let place = |key: &str, text: &str| {
            events
                .iter()
                .position(|it| it[key].as_str().is_some_and(|it| it.contains(text)))
                .unwrap()
        };
        assert_eq!(events[0], json!({"event": "ready", "version": 1}));
        assert!(of("done").map(|it| &it["line"]).eq(input.lines()));
        assert!(of("done").all(|it| it["ok"] == (it["line"] != "items")));
        assert_eq!(events[place("id", "/scorn/misc/library")]["name"], "Scorn Central Library");
        assert!(place("id", "/scorn/misc/library") < place("line", "goto"));
        assert!(place("text", "oats") < place("line", "say oats"));
        assert!(of("message").all(|it| !it["text"].as_str().unwrap().contains("(/scorn/")));
        assert_eq!(of("found").next().unwrap()["results"][0]["map"], "/scorn/misc/library");
        assert_eq!(of("state").next().unwrap()["stats"]["exp"], 100);
    }
}

#[test]
#[ignore = "needs the real server"]
fn failed_login_goes_to_stderr_with_status_1() {
    let server = server_with_vera();
    let nobody = [&*server.address, "--account", "ada", "--character", "Odo", "--headless"];
    for (output, cause) in [
        (as_vera(&[&server.address], "wrong", ""), "password"),
        (as_vera(&[&server.address], "", ""), "GLYPHFIRE_PASSWORD"),
        (run(GLYPHFIRE, &nobody, PASSWORD, "", &Home::new()), "no character Odo"),
    ] {
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b""[..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
#[ignore = "needs the real server"]
fn bot_of_the_manual_plays_in_a_new_private_world() {
    let manual = include_str!("../../docs/headless.md");
    let bot = manual.split("```").find_map(|block| block.strip_prefix("python\n")).unwrap();
    assert_eq!(bot.lines().count(), 10);
    let output = run("python3", &["-c", bot, "solo"], PASSWORD, "", &Home::new());
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("hello"), "{output:?}");
    assert!(printed.lines().last().unwrap().parse::<u32>().unwrap() > 0, "{printed}");
}

#[test]
#[ignore = "needs the real server"]
fn damaged_profile_is_reported_even_if_nothing_is_saved() {
    let home = Home::new();
    std::fs::create_dir_all(home.path(".local/share/glyphfire")).unwrap();
    std::fs::write(home.path(".local/share/glyphfire/profile.json"), "{\"vers").unwrap();
    let solo = ["solo", "--account", "ada", "--character", "Vera", "--headless"];
    let output = run(GLYPHFIRE, &solo, PASSWORD, "", &home);
    assert!(String::from_utf8_lossy(&output.stderr).contains("mend or remove"), "{output:?}");
}

/// Leaves a note in one game, and gives the servers that are listed after a second game has found it.
fn note_is_found_again(first: &[&str], second: &[&str]) -> String {
    let home = Home::new();
    let login = ["--account", "ada", "--character", "Vera", "--headless"];
    let play = |way: &[&str], input| {
        events(&run(GLYPHFIRE, &[way, &login].concat(), PASSWORD, input, &home))
    };
    play(first, "note oat bin");
    let found = play(second, "find oat bin").into_iter().find(|it| it["event"] == "found").unwrap();
    assert_eq!(found["results"][0]["name"], "oat bin");
    String::from_utf8(run(GLYPHFIRE, &["maps"], "", "", &home).stdout).unwrap()
}

#[test]
#[ignore = "needs the real server"]
fn server_has_the_same_maps_with_and_without_the_relay() {
    let server = server_with_vera();
    let relayed = [&*server.address, "--via-command", "glyphfire relay"];
    let listed = note_is_found_again(&[&server.address], &relayed);
    assert_eq!(listed, format!("{}  1 map, 1 note\n", server.address));
}

#[test]
#[ignore = "needs the real server"]
fn private_world_has_the_same_maps_whatever_its_port() {
    assert_eq!(note_is_found_again(&["solo"], &["solo"]), "solo  1 map, 1 note\n");
}
