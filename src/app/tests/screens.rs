//! Each screen at 80x24. After a change, read the difference and accept it with `INSTA_UPDATE=always`.

use insta::assert_snapshot;

use super::*;

#[test]
fn screens_in_play_look_as_reviewed() {
    for (name, keys) in [
        ("play", ""),
        ("inventory", "i"),
        ("item_verbs", "ib"),
        ("ground", "g"),
        ("pickup", "Pe"),
        ("character", "@"),
        ("spells", "z"),
        ("spell_verbs", "za"),
        ("skills", "Z"),
        ("quests", "Q"),
        ("knowledge", "W"),
        ("messages", "m"),
        ("palette", ":trav"),
        ("help", "?"),
        ("look", "x\t"),
        ("in_view", "v"),
        ("legend", "/"),
        ("overview", "M"),
        ("completion", "'ex\t"),
        ("leaving", "\x03"),
    ] {
        assert_snapshot!(name, TestApp::in_the_mill().press(keys).screen());
    }
    assert_snapshot!(
        "magic_map",
        TestApp::in_the_mill().receive(b"magicmap 3 2 1 1 AAA\x07\x07\0").press("V").screen()
    );
    assert_snapshot!(
        "question",
        TestApp::in_the_mill().receive(b"query 0 Who goes there?").screen()
    );

    let mut game = TestApp::in_the_mill();
    game.app.handle_disconnected("the server closed the connection", game.now);
    assert_snapshot!("lost", game.screen());
}

#[test]
fn screens_before_play_look_as_reviewed() {
    let mut game = TestApp::start("", Credentials::default(), None);
    assert_snapshot!("start", game.screen());
    assert_snapshot!("loading", game.press("marches.test\r").screen());
    assert_snapshot!("login", game.receive(GREETING).receive(SETUP).screen());
    assert_snapshot!("news", game.press("\x1bOQ").screen());
    assert_snapshot!(
        "new_character",
        game.press("q").receive(b"accountplayers \0").press("\t").screen()
    );
    assert_snapshot!("characters", game.receive(super::lobby::VERA).screen());
    assert_snapshot!("change_password", game.press("G\r").screen());
    assert_snapshot!("add_character", game.press("\x1b").press("jj\r").screen());
}

#[test]
fn fight_shows_vitals_and_ground_at_any_size_and_resistances_when_there_is_room() {
    for (columns, rows) in [(50, 40), (60, 18), (80, 24), (120, 40), (200, 60)] {
        let mut game = TestApp::in_the_mill();
        game.resize(columns, rows).receive(b"drawextinfo 0 19 2 The kobold nips you.");
        game.shows("31/43").shows("meal chest").shows("kobold").shows("nips you");
        assert_eq!(game.screen().contains("-30%"), columns >= 120, "{columns}x{rows}");
    }
}

#[test]
fn view_size_is_asked_for_once_the_window_has_settled() {
    let mut game = TestApp::playing();
    game.resize(70, 20).wait(300).resize(60, 18).wait(300);
    assert_eq!(game.take_sent(), [""; 0]);
    assert_eq!(game.wait(200).take_sent(), ["setup mapsize 25x17"]);
}
