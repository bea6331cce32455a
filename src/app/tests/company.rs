//! The lists of players, parties and shipped scripts.

use serde_json::json;

use super::*;
use crate::action::Action;
use crate::game::{Response, Source};

const PRINTS: [(&str, &str); 10] = [
    ("who", "10 1 All told (3) -- WIZ(0)"),
    ("who", "10 1 [fixed]Odile the moth\n</loft>"),
    ("who", "10 1 [fixed]Odo the miller\n</mill>"),
    ("who", "10 1 [fixed]Vera the elf\n</mill>"),
    ("party list", "10 12 [fixed]Name  Head\n----  ----"),
    ("party list", "10 12 [fixed]owls;exit       Odile"),
    ("party list", "10 12 [fixed]mill hands      Odo"),
    ("party who", "10 1 All told in party mill hands (2) -- WIZ(0)"),
    ("party who", "10 1 [fixed]Odo the miller\n</mill>"),
    ("party who", "10 1 [fixed]Vera the elf\n</mill>"),
];

fn in_company(mut game: TestApp) -> TestApp {
    game.server.prints = PRINTS.into();
    game
}

fn heard(game: &TestApp) -> Vec<String> {
    game.app.game.world().messages.iter().map(|it| it.message.plain_text()).collect()
}

#[test]
fn player_is_chosen_for_a_tell_and_the_query_is_unheard() {
    let mut game = in_company(TestApp::playing());
    game.press("&").shows("Odo the miller </mill>").press("bhello\r");
    assert_eq!(game.take_sent(), ["who", "tell Odo hello"]);
    assert_eq!(heard(&game), [""; 0]);
    game.wait(6000).screen();
    assert_eq!(game.app.poll_timeout(true), None);
}

#[test]
fn players_own_who_is_shown_though_a_hidden_one_is_under_way() {
    for keys in ["'who;player-list\r", "'player-list;who\r"] {
        let mut game = in_company(TestApp::playing());
        game.press(keys);
        assert_eq!((heard(&game).len(), game.app.game.world().company.names().count()), (4, 3));
    }
}

#[test]
fn entry_in_an_unknown_format_is_shown_as_it_came() {
    let mut game = TestApp::playing();
    game.server.prints = vec![("who", "10 1 3rd level: Odo"), ("who", "10 1 9th level: Vera")];
    game.press("&").shows("3rd level: Odo").press("aOdo hi\r");
    assert_eq!(game.take_sent(), ["who", "tell Odo hi"]);
}

#[test]
fn party_is_joined_by_its_name_as_text_and_the_list_follows() {
    let mut game = in_company(TestApp::playing());
    game.press("C").shows("you are in mill hands").shows("Odo the miller").take_sent();
    game.press("g");
    assert_eq!(game.take_sent(), ["party join owls;exit", "party who", "party list"]);
    game.server.prints.truncate(7);
    game.server.prints.push(("party who", "10 11 You are not a member of any party."));
    assert!(!game.press("d").shows("mill hands (led by Odo)").screen().contains("Leave it"));
    game.press("aowlets\r");
    assert!(game.take_sent().contains(&"party form owlets".into()));
    assert_eq!(heard(&game), [""; 0]);
}

#[test]
fn tab_completes_a_name_when_the_answer_has_come_unless_typing_has_gone_on() {
    let mut game = in_company(TestApp::playing());
    game.press("'tell odi\t").press("Ask o\t").shows("Odile · Odo").press("\t\t\r");
    assert_eq!(game.take_sent(), ["who", "tell Odile Ask Odo"]);
    let mut game = in_company(TestApp::playing());
    assert_eq!(game.press("'tell Odi\tx").press("\r").take_sent(), ["who", "tell Odix"]);
}

#[test]
fn lists_are_printed_headless_and_returned_to_lua() {
    let mut game = in_company(TestApp::headless());
    let events = game.input("player-list\nparty-list\nscript-list eat\nscript-list\n").events();
    let found: Vec<_> = events.iter().filter(|it| it["event"] == "found").collect();
    assert!(found.iter().map(|it| &it["action"]).eq(["player-list", "party-list", "script-list"]));
    assert_eq!(found[0]["results"][1], json!({"name": "Odo", "text": "Odo the miller </mill>"}));
    assert_eq!(found[1]["results"][1]["members"][0]["name"], "Odo");
    assert_eq!(found[2]["results"][1]["is_on"], true);

    let mut game = in_company(TestApp::in_the_mill());
    game.printed();
    game.loads(&["print(game.players()[1].name, game.parties()[2].is_yours)"]).wait(500);
    assert_eq!(game.printed(), ["Odile true"]);
}

#[test]
fn shipped_script_is_switched_in_its_list_and_outlasts_a_reload() {
    let mut game = TestApp::with_files(&[("keys/global.toml", "script = 'gear'")]);
    let defines = |game: &TestApp, name| game.app.game.scripts().lua.defines(name);
    game.press("\\l").shows("[x] gear").shows("[ ] pray").press("e").shows("[x] pray");
    game.press("c").shows("stays on").shows("[x] gear").press("\x1b");
    assert!(defines(game.types("reload"), "pray") && defines(&game, "gear"));
    assert!(
        game.app
            .take_intents()
            .iter()
            .any(|it| matches!(it, Intent::Remember(game::profile::Change::Script { .. })))
    );
    assert!(!defines(game.types("script-list Pray off"), "pray"));
    game.types("script-list prey").shows("did you mean `pray`?");
}

#[test]
fn neither_lua_nor_a_guest_switches_a_script() {
    let mut game = TestApp::in_the_mill();
    game.loads(&["game.run('script-list eat on')"]).shows("Lua may not");
    assert!(game.app.game.profile().scripts.is_empty());

    let (client, scripts) = (Client::default(), Scripts::new(Programs::default(), lua::cpu_time));
    let mut kiosk = Game::new(client, scripts, game::Options { kiosk: true, ..Default::default() });
    let response = kiosk.perform(Source::Player, &Action::Send("script-list eat".into()), game.now);
    assert!(matches!(response, Response::Refused(reason) if reason.starts_with("Guests")));
}
