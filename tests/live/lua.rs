//! The shipped Lua scripts, and keys that are bound in play.

use crate::support::{Home, PASSWORD, Player, Server, replay_json};

fn with_scripts(class: &str, scripts: &str, arrangements: &[&str]) -> (Server, Home, Player) {
    let (server, home) = (Server::start(), Home::new());
    home.configure("keymap = 'mine.toml'");
    std::fs::write(home.path(".config/glyphfire/mine.toml"), format!("script = {scripts}"))
        .unwrap();
    let mut vera = Player::new_of_class(class, &server, &home, (100, 30));
    vera.arranges(&[&["goto /world/world_106_116"], arrangements].concat());
    (server, home, vera)
}

fn stat(player: &Player, name: &str) -> i64 {
    replay_json(&player.recording, &[])["stats"][name].as_i64().unwrap()
}

fn is_applied(player: &Player, name: &str) -> bool {
    let state = replay_json(&player.recording, &[]);
    let mut items = state["inventory"].as_array().unwrap().iter();
    items.any(|item| item["name"] == name && item["flags"].as_u64().unwrap() & 0xf != 0)
}

/// Sets one of the character's own fields.
fn patch(player: &mut Player, field: &str, value: i64) {
    player.arranges(&[&format!("patch me {field} {value}")]);
}

#[test]
#[ignore = "needs the real server"]
fn hungry_character_eats() {
    let (_server, _home, mut vera) = with_scripts("warrior", "'eat'", &["create 5 food"]);
    vera.types("'autoeat 300\r").sees("under 300");
    patch(&mut vera, "food", 50);
    vera.waits_for("a full stomach", |vera| stat(vera, "food") > 250 && vera.has_sent("apply "));
}

#[test]
#[ignore = "needs the real server"]
fn hurt_priest_heals_and_prays_until_full() {
    let (_server, _home, mut vera) =
        with_scripts("priest", "['heal', 'pray']", &["learn_spell minor healing"]);
    vera.waits_for("grace", |vera| stat(vera, "grace") >= 4);
    patch(&mut vera, "hp", 2);
    vera.waits_for("the prayer", |vera| {
        vera.commands_sent().contains(&"invoke minor healing".into())
    });
    vera.types("'autoheal 0\r").sees("under 0%");
    patch(&mut vera, "grace", -3);
    vera.types("'pray\r").sees("pray esc cancels").sees("Your grace is full.");
}

#[test]
#[ignore = "needs the real server"]
fn hurt_warrior_drinks_a_potion() {
    let (_server, _home, mut vera) =
        with_scripts("warrior", "'heal'", &["create potion_heal of spell_heal identified 1"]);
    patch(&mut vera, "hp", 2);
    vera.waits_for("full health", |vera| {
        vera.has_sent("apply ") && stat(vera, "hp") >= stat(vera, "max_hp")
    });
}

#[test]
#[ignore = "needs the real server"]
fn gear_set_is_saved_and_changed_into() {
    let (_server, _home, mut vera) = with_scripts(
        "warrior",
        "'gear'",
        &["create dagger name bodkin", "create club name cudgel"],
    );
    vera.commands("apply -a bodkin").waits_for("the dagger", |vera| is_applied(vera, "bodkin"));
    vera.types("'gear save sharp\r").sees("Saved as");
    vera.commands("apply -a cudgel").waits_for("the club", |vera| is_applied(vera, "cudgel"));
    vera.types("'gear sharp\r").sees("Gear  sharp");
    assert!(is_applied(&vera, "bodkin") && !is_applied(&vera, "cudgel"));
}

#[test]
#[ignore = "needs the real server"]
fn search_for_traps_ends_with_a_verdict() {
    let (_server, _home, mut vera) = with_scripts("thief", "'disarm'", &[]);
    vera.types("'traps 3\r").sees("No trap was found.");
    assert!(vera.commands_sent().ends_with(&["search".into(), "search".into(), "search".into()]));
}

#[test]
#[ignore = "needs the real server"]
fn binding_and_store_survive_a_restart_and_an_endless_loop_ends() {
    let (server, home, mut vera) = with_scripts("warrior", "[]", &["addexp Vera 100"]);
    let script = "store.games = (store.games or 0) + 1 game.status('Game ' .. store.games)
        function spin() while true do pcall(function() while true do end end) end end";
    std::fs::write(home.path(".config/glyphfire/mine.toml"), "script = 'vera.lua'").unwrap();
    std::fs::write(home.path(".config/glyphfire/vera.lua"), script).unwrap();
    vera.types("'reload\r").sees("Game 1").types("'bind lua spin\r").sees("Press the key");
    vera.types("X").sees("Vera.toml").commands("save").types("\x03").ends();

    let again = home.glyphfire(&[&server.address, "--account", "ada", "--character", "Vera"]);
    let mut vera = Player::recorded(again.env("GLYPHFIRE_PASSWORD", PASSWORD), (100, 30), &home);
    vera.sees("Game 2").types("X").sees("vera.lua:2: stopped after").settles();
}
