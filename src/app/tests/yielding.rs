//! Actions that give way to a Lua command of their name.

use super::*;
use crate::action::Action;

const OWN_COMMANDS: &str = "
    game.command('go', function(rest) game.send('say off ' .. rest) end)
    game.alias('resume', 'say again')
    game.alias('find', 'find all')";

fn fill_first_slot(game: &mut TestApp, line: &str) {
    game.app.game.perform(game::Source::Player, &Action::FillSlot(0, line.into()), game.now);
}

#[test]
fn lua_command_wins_from_a_key_a_typed_line_and_a_quick_slot() {
    let mut game = TestApp::in_the_mill();
    fill_first_slot(game.loads(&[OWN_COMMANDS]), "go west");
    game.press("T").types("go").types("Go home").press("q1");
    assert_eq!(game.take_sent(), ["say again", "say off ", "say off home", "say off west"]);
}

#[test]
fn lua_command_wins_on_stdin() {
    let mut game = TestApp::headless();
    assert_eq!(game.results("go\n"), ["false Not understood: write `go TEXT`."]);
    assert_eq!(game.loads(&[OWN_COMMANDS]).results("go home\n"), ["true "]);
    assert!(game.take_sent().contains(&"say off home".into()));
}

#[test]
fn script_that_takes_a_name_still_reaches_the_servers_command_by_it() {
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.loads(&[OWN_COMMANDS]).types("find keys").take_sent(), ["find all keys"]);
}

#[test]
fn game_send_reaches_the_server_and_game_run_the_action() {
    let mut game = TestApp::in_the_mill();
    game.loads(&["game.send('go far') game.run('go')"]).wait(200).shows("write `go TEXT`");
    assert_eq!(game.take_sent(), ["go far"]);
}

#[test]
fn missing_argument_is_refused_with_the_usage() {
    let mut game = TestApp::in_the_mill();
    fill_first_slot(&mut game, "find");
    game.types("go").shows("write `go TEXT`").press("q1").shows("write `find TEXT`");
    assert_eq!(game.take_sent(), [""; 0]);
}

#[test]
fn note_keeps_its_semicolons() {
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.types("search; note shut; who knows").take_sent(), ["search"]);
}

#[test]
fn help_completion_and_the_palette_know_them() {
    let mut game = TestApp::in_the_mill();
    game.types("help go").shows("go TEXT: Travel to");
    game.press("'foll\t").shows("› follow-road").press("\x1b");
    for (name, help, key) in
        [("note", "Mark this square", "!"), ("find", "Search the places", "ctrl-f")]
    {
        let screen = game.press(":").press(help).screen();
        assert!(screen.lines().any(|row| row.contains(name) && row.contains(key)), "{screen}");
        game.press("\r").press("x").shows(&format!("› {name} x")).press("\x1b");
    }
    game.resize(80, 70).press("?").shows("Travel to the note or place");
}

#[test]
fn popup_has_room_for_all_that_follows_space_on_a_laptop() {
    let mut game = TestApp::playing_with("extends = 'laptop'");
    game.press(" ").wait(1000).shows("palette").shows("avoid");
}
