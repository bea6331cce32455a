//! The remembered world on the screen: names, marks, and the lists to travel by.

use super::*;

const KOBOLD: u8 = 8;
const DOOR: u8 = 20;

/// Puts `face` on a layer of the tile at (`x`, `y`) from the player. Face 0 empties the layer.
fn change(x: i16, y: i16, layer: u8, face: u8) -> Vec<u8> {
    let place = ((x + 20) << 10 | (y + 20) << 4).to_be_bytes();
    [&b"map2 "[..], &place, &[0x50 + layer, 0, face, 0xff]].concat()
}

fn hide(x: i16, y: i16) -> Vec<u8> {
    [&b"map2 "[..], &((x + 20) << 10 | (y + 20) << 4).to_be_bytes(), &[0, 0xff]].concat()
}

impl TestApp {
    fn enters(&mut self, map: &str, view: &[u8]) -> &mut Self {
        self.begins_to_enter(map, view).wait(3000)
    }

    /// By a command, since the store knows where that has led before. The mill is too plain to be matched.
    fn begins_to_enter(&mut self, map: &str, view: &[u8]) -> &mut Self {
        self.server.map = map.into();
        self.input(&format!("'goto {map}\r")).receive(b"newmap").wait(600).receive(view)
    }

    #[track_caller]
    pub(super) fn shows_row(&mut self, parts: &[&str]) -> &mut Self {
        let screen = self.screen();
        let has_all = |row: &str| parts.iter().all(|part| row.contains(part));
        assert!(screen.lines().any(has_all), "no row with {parts:?} in\n{screen}");
        self
    }
}

#[test]
fn name_of_the_map_shows_at_any_size_and_gives_the_region_on_the_overworld() {
    let mut game = TestApp::in_the_mill();
    game.shows("─ Old (Mill) ─").resize(60, 18).shows("─ Old (Mill) ─");
    game.enters("world_101_102 (/world/world_101_102) in The Marches", b"map2 ");
    game.shows("─ The Marches (101,102) ─");
    game.enters(&format!("{} (/long) in The Marches", "Long ".repeat(30)), b"map2 ");
    game.shows_row(&["─ Long Long", "┴──"]);
}

#[test]
fn ground_and_notes_of_an_earlier_visit_show_on_return() {
    let mut game = TestApp::in_the_mill();
    let (mill, packets) = ("Barn (/barn) in The Marches", mill::packets());
    let room = packets.iter().find(|packet| packet.starts_with(b"map2 ")).unwrap();
    game.enters(mill, room).press("!oats\r").enters("Loft (/loft) in The Marches", b"map2 ");
    assert!(!game.screen().contains('§'));

    // All but the south wall is in sight. The frame is drawn before the store has answered.
    game.server.lag = 500 * MILLISECOND;
    assert!(!game.begins_to_enter(mill, &room[..room.len() - 9 * 9]).screen().contains('└'));
    game.wait(1000).shows("└───────────────┘").shows("@§");
    game.press("xjj").shows("2 S: wall, wood floor (remembered)");
}

#[test]
fn note_and_avoid_are_marked_explained_and_described() {
    let mut game = TestApp::in_the_mill();
    game.press("X").shows("@×").press("x").shows("You keep travel off it.").press("x");
    game.press("!").shows("› note").press("oats\r").shows("@§").press("x").shows("Note: oats");
    game.press("/").shows("§  your note").press("q").press("!\r").wait(1000).press("X");
    game.shows(". @ .");
}

#[test]
fn results_are_listed_nearest_first_and_a_letter_travels() {
    let mut game = TestApp::in_the_mill();
    game.press("!down tools\r").press("\x06").shows("› find").press("down\r");
    game.shows_row(&["note", "a down tools in Old (Mill)", "here"]);
    game.shows_row(&["place", "b stairs going down in Old (Mill)", "2 E"]);
    assert_eq!(game.input("b").shows("Travelling").take_sent().len(), 1);
}

#[test]
fn result_on_another_map_names_that_map_even_if_its_text_is_long() {
    let mut game = TestApp::in_the_mill();
    game.types(&format!("note {}", "oats ".repeat(30)));
    game.enters("Loft (/loft) in The Marches", b"map2 ").resize(60, 18).press("O");
    game.shows_row(&["oats oats", "in Old (Mill)", "no known way"]);
}

#[test]
fn search_that_finds_nothing_says_so_and_opens_no_list() {
    let mut game = TestApp::in_the_mill();
    game.types("find rye").shows("You know of nothing like `rye`.").shows("? help");
    game.press("G").shows("› go").press("barley\r").shows("nothing like `barley`");
}

#[test]
fn late_results_do_not_take_the_keys_from_a_prompt() {
    let mut game = TestApp::in_the_mill();
    game.input("O\"good ").shows("Ask again").press("day\r");
    assert_eq!(game.take_sent(), ["say good day"]);
}

#[test]
fn list_of_what_is_in_view_holds_doors_and_remembered_items() {
    let mut game = TestApp::in_the_mill();
    game.receive(&[b"face2 \0", &[DOOR, 0, 0, 0, 0, 0][..], b"door_1.111"].concat());
    game.receive(&change(-2, 0, 6, DOOR)).receive(&hide(-1, 1)).press("v");
    game.shows_row(&["Doors", "door", "2 W"]).shows_row(&["Remembered", "potion", "1 SW"]);
}

#[test]
fn row_keeps_its_letter_while_things_move() {
    let mut game = TestApp::in_the_mill();
    game.press("v").shows_row(&["a ko kobold", "2 E"]);
    game.receive(&change(2, -1, 6, 0)).shows_row(&["a ko kobold (last seen)", "2 E"]);
    game.receive(&change(3, 0, 6, KOBOLD)).shows_row(&["a ko kobold  ", "3 E"]);
    game.receive(&change(-2, 0, 6, KOBOLD)).shows_row(&["a ko kobold", "3 E"]);
    game.shows_row(&["d ko kobold", "2 W"]).shows("b >  stairs").shows("c !  potion");
}

#[test]
fn replay_does_no_map_work_whatever_its_keys_ask_for() {
    let mut game = TestApp::start("[replay]\nM = 'overview'", Credentials::default(), None);
    game.app.game = game::Game::new(
        Client::spectator(Atlas::builtin(), Default::default()),
        Scripts::new(Programs::new(Vec::new()), lua::cpu_time),
        Default::default(),
    );
    game.front_end().ui.options.replaying = true;
    for packet in [GREETING, SETUP, PLAYER].map(Vec::from).into_iter().chain(mill::packets()) {
        game.app.handle_packet(&packet, game.now);
    }
    game.app.handle_input(b"M", game.now);
    game.app.handle_timeout(game.now + 10_000 * MILLISECOND);
    assert!(!game.app.take_intents().iter().any(|intent| matches!(intent, Intent::Maps(_))));
    assert_eq!(game.app.game.poll_timeout(), None);
}
