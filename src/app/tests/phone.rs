//! A phone's window, taps, and the parked cursor.

use insta::assert_snapshot;

use super::*;

impl TestApp {
    /// The column and row where `text` first stands, from 0.
    #[track_caller]
    fn place_of(&mut self, text: &str) -> (usize, usize) {
        let screen = self.screen();
        let mut rows = screen.lines().enumerate();
        let place = rows.find_map(|(y, row)| Some((row[..row.find(text)?].chars().count(), y)));
        place.unwrap_or_else(|| panic!("no {text:?} in\n{screen}"))
    }

    #[track_caller]
    fn taps(&mut self, text: &str) -> &mut Self {
        let (x, y) = self.place_of(text);
        self.press(&format!("\x1b[<0;{};{}M", x + 1, y + 1))
    }

    fn written(&mut self) -> String {
        let mut bytes = Vec::new();
        self.wait(40);
        self.app.poll_output(self.now, &mut bytes);
        String::from_utf8(bytes).unwrap()
    }
}

fn on_a_phone() -> TestApp {
    let mut game = TestApp::in_the_mill();
    game.resize(40, 20).wait(500).take_sent();
    game
}

#[test]
fn smallest_screens_look_as_reviewed() {
    let screens = ["", "i", "ib", "za", ":trav", "@", "x\t", "\\", "'ex\t"]
        .map(|keys| on_a_phone().press(keys).wait(200).screen());
    assert_snapshot!(screens.join("\n\n"));
}

#[test]
fn every_list_opens_and_closes_by_tap_and_leaves_the_vitals_in_sight() {
    for (columns, rows) in [(40, 18), (40, 20), (50, 40), (59, 24)] {
        let mut game = TestApp::in_the_mill();
        game.resize(columns, rows);
        for key in "igPzZQW:v@?m/xM'".chars() {
            game.press(&key.to_string()).shows("HP 31/43").taps("esc ").shows("z spells");
        }
    }
}

#[test]
fn mouse_is_on_in_a_narrow_window_unless_the_player_has_chosen() {
    let mut game = TestApp::in_the_mill();
    assert!(game.resize(50, 40).written().contains("\x1b[?1000;1006h"));
    assert!(game.resize(80, 24).written().contains("\x1b[?1000;1006l"));
    game.resize(50, 40).types("toggle-mouse");
    assert!(!game.written().contains("\x1b[?1000;1006h"));
    game.receive(b"accountplayers \0").receive(PLAYER).shows("To play by taps");
}

#[test]
fn item_is_chosen_and_dropped_by_taps() {
    let mut by_keys = on_a_phone();
    let name = by_keys.press("ib").screen().lines().nth(5).unwrap().replace('─', "");
    let expected = by_keys.press("d").take_sent();
    let mut game = on_a_phone();
    assert_eq!(game.taps("i items").taps(name.trim()).taps("Drop").take_sent(), expected);
    assert!(expected.last().unwrap().starts_with("move 0 "));
}

#[test]
fn taps_travel_and_open_what_a_pane_shows() {
    let mut game = on_a_phone();
    game.taps("HP").shows("Body").taps("esc close");
    game.taps("@").shows("On the ground").taps("esc close");
    game.taps("wheel creaks").shows("All messages").taps("esc close");
    assert_eq!(game.taps("a apply").take_sent().last().unwrap(), "apply");
    assert_eq!(game.taps(". @").take_sent(), ["west"]);
}

#[test]
fn tap_on_a_pane_does_nothing_while_a_question_is_open() {
    let mut game = on_a_phone();
    game.types("quit").taps("HP").taps("wheel creaks").shows("Are you sure?");
    assert_eq!(game.taps("n no").shows("z spells").take_sent(), [""; 0]);
}

#[test]
fn long_list_turns_its_pages_by_tap() {
    let mut game = on_a_phone();
    game.taps(": menu").shows("‹ 1/").taps("›─");
    assert!(!game.screen().contains("‹ 1/"));
    game.taps("‹").shows("‹ 1/");
}

#[test]
fn legend_and_overview_are_whole_when_chosen_from_a_list_that_covers_the_map() {
    for (key, name) in [("/", "legend"), ("M", "overview")] {
        let direct = on_a_phone().press(key).screen();
        let mut game = on_a_phone();
        game.press(":").screen();
        assert_eq!(game.press(name).press("\r").screen(), direct);
    }
}

#[test]
fn account_and_character_are_made_by_taps() {
    let mut game = TestApp::start("", Credentials::default(), None);
    game.resize(40, 20).taps("Another server").press("marches.test").taps("enter choose");
    game.receive(GREETING).receive(SETUP).taps("Create a new account");
    game.taps("Password").press("sloe").taps("Account").press("ada");
    game.taps("Once more").press("gin").taps("enter go on").shows("The two passwords differ.");
    game.receive(super::lobby::VERA).taps("Create a new character").taps("enter create");
    let before = game.shows("Type a name first.").screen();
    let strength =
        |screen: &str| screen.lines().find(|row| row.contains("Str")).unwrap()[5..].to_owned();
    let (x, y) = game.place_of("Str");
    let after =
        game.press(&format!("\x1b[<0;{};{}M", x + 9, y + 1)).shows("Points left: 1").screen();
    assert_ne!(strength(&before), strength(&after));
    game.taps("esc back").take_sent();
    assert_eq!(game.taps("Vera").take_sent(), ["accountplay Vera"]);
}

#[test]
fn parked_cursor_follows_the_player_the_look_cursor_and_the_chosen_row() {
    let mut game = TestApp::in_the_mill();
    game.front_end().ui.options.park_cursor = true;
    for (keys, text) in
        [("x\x1b[27u", "@"), ("xh", ". @"), ("\x1b[27uib", "Apply"), ("\x1b[B", "Examine")]
    {
        let place = game.press(keys).place_of(text);
        let cursor = game.terminal.cursor();
        assert_eq!(((cursor.col, cursor.row), cursor.visible), (place, true), "{text}");
    }
    game.front_end().ui.options.park_cursor = false;
    game.press("\x1b[A").screen();
    assert!(!game.terminal.cursor().visible);
}
