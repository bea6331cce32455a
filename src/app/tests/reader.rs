//! The reader mode. On drawn maps `o` is an orc and `f` a farmer.

use itertools::Itertools;

use super::sounds::{GROUND, sound};
use super::*;
use crate::protocol::{Point, Stat};
use crate::testing::Land;

const HEALTH: u8 = 1;
const MAX_HEALTH: u8 = 2;
const FOOD: u8 = 18;

struct Listener {
    game: TestApp,
    heard: String,
}

impl Listener {
    fn connect() -> Self {
        Self::of(TestApp::connect("", Credentials::default()))
    }

    fn of(mut game: TestApp) -> Self {
        let keymap = crate::keymap::load_default().unwrap();
        let glyphs = Glyphs::new(
            Atlas::builtin(),
            crate::ui::glyphs::tests::stock_theme(Default::default()),
        );
        let mut ui = Ui::new(Options { reader: true, ..Options::default() }, keymap, glyphs);
        ui.lobby.handle_connected(game.app.game());
        game.app.front_end =
            FrontEnd::Reader(Reader::new(ui, Input::new(DEFAULT_ESCAPE_TIMEOUT)).into());
        Self { game, heard: String::new() }
    }

    fn playing(packets: Vec<Vec<u8>>, land: Option<Land>) -> Self {
        let mut listener = Self::connect();
        listener.game.receive(PLAYER).wait(50).server.land = land;
        for packet in packets {
            listener.game.receive(&packet);
        }
        listener.wait(10_000);
        listener
    }

    fn in_the_mill() -> Self {
        let mut listener = Self::playing(mill::packets(), None);
        listener.take();
        listener.game.take_sent();
        listener
    }

    fn on(rows: &[&str]) -> Self {
        let land = Land::new(&[("/yard", rows)]);
        let stats = mill::stats(&[(HEALTH, 100), (MAX_HEALTH, 100), (FOOD, 500)]);
        let mut listener = Self::playing([vec![stats], land.packets()].concat(), Some(land));
        let lines = listener.take();
        assert!(lines.contains(&"In yard.".into()), "{lines:?}");
        listener
    }

    /// Prints only at the deadlines that are announced.
    fn wait(&mut self, milliseconds: u32) -> &mut Self {
        let (game, end) = (&mut self.game, milliseconds * MILLISECOND);
        let end = game.now + end;
        for _ in 0..10_000 {
            let mut bytes = Vec::new();
            game.wait(0);
            game.app.poll_output(game.now, &mut bytes);
            self.heard += str::from_utf8(&bytes).unwrap();
            let due =
                game.server.poll_timeout().into_iter().chain(game.app.poll_timeout(true)).min();
            match due.filter(|&due| due <= end) {
                Some(due) => game.now = game.now.max(due),
                None => {
                    game.now = end;
                    return self;
                }
            }
        }
        panic!("the loop would spin");
    }

    /// The lines since the last call, which hold nothing but text.
    fn take(&mut self) -> Vec<String> {
        let heard = std::mem::take(&mut self.heard);
        let is_text = |it: char| !it.is_control() && !('\u{2500}'..='\u{259f}').contains(&it);
        assert!(heard.replace("\r\n", "").chars().all(is_text), "{heard:?}");
        heard.lines().filter(|line| !line.is_empty()).map(Into::into).collect()
    }

    fn press(&mut self, keys: &str) -> Vec<String> {
        self.game.input(keys);
        self.wait(3_000).take()
    }

    /// Changes tiles, counted from the map's top left corner.
    fn put(&mut self, tiles: &[(i32, i32, char)]) -> &mut Self {
        let land = self.game.server.land.as_mut().unwrap();
        land.symbols.extend(tiles.iter().map(|&(x, y, it)| (("/yard", Point::new(x, y)), it)));
        for packet in land.view(Point::default()) {
            self.game.receive(&packet);
        }
        self
    }

    fn has_health(&mut self, health: i16) -> &mut Self {
        self.game.receive(&mill::stats(&[(HEALTH, health)]));
        self
    }

    fn gains_experience(&mut self) -> &mut Self {
        let experience = self.game.app.game().world().stats.get(Stat::EXP) + 10;
        self.game.receive(&[b"stats \x1c", &experience.to_be_bytes()[..]].concat());
        self
    }
}

#[test]
fn typing_is_echoed_and_never_rewritten_and_a_password_stays_hidden() {
    let mut ada = Listener::connect();
    assert_eq!(ada.wait(0).take().last().unwrap(), "Account: ");
    assert_eq!(ada.press("adx\x7fa\rpw"), ["adx", "Account: ada", "Password: **"]);
    ada.press("\r");
    ada.game.receive(b"failure accountlogin That password is off");
    assert_eq!(
        ada.wait(0).take(),
        ["That password is off control u: empty the field.", "Password: **"]
    );
}

#[test]
fn character_is_chosen_by_number_or_by_name() {
    let mut ada = Listener::connect();
    ada.press("ada\rpw\r");
    ada.game.receive(lobby::VERA).take_sent();
    assert_eq!(
        ada.wait(0).take()[..3],
        ["Choose a character", "1. Vera level 3 newt miller", "2. Create a new character"]
    );
    assert_eq!(ada.press("2"), ["2. Create a new character"]);
    assert_eq!(ada.press("v"), ["1. Vera level 3 newt miller"]);
    ada.press("\r");
    assert_eq!(ada.game.take_sent(), ["accountplay Vera"]);
}

#[test]
fn message_that_interrupts_typing_gets_its_own_line() {
    let mut vera = Listener::in_the_mill();
    assert_eq!(vera.press("'wh"), ["Command: wh"]);
    vera.game.receive(b"drawextinfo 0 15 4 Moth tells you: \x1b[2Jhush");
    assert_eq!(vera.wait(0).take(), ["Moth tells you: [2Jhush"]);
    assert_eq!(vera.press("o"), ["Command: who"]);
}

#[test]
fn list_is_numbered_and_narrows_as_letters_are_typed() {
    let mut vera = Listener::in_the_mill();
    assert!(vera.press("i").contains(&"3. 3 oatcakes, unpaid, 0.9 kg".into()));
    vera.game.input("o");
    assert_eq!(vera.wait(500).take(), [""; 0]);
    assert_eq!(vera.press("a").last().unwrap(), "2. 40 groats, 0.4 kg");
    assert_eq!(vera.press("2"), ["2. 40 groats, 0.4 kg"]);
    assert_eq!(vera.press("\r")[0], "40 groats");
    vera.press("7d");
    assert!(vera.game.take_sent().contains(&"move 0 22 7".into()));
}

#[test]
fn row_keeps_its_number_when_another_goes() {
    let mut vera = Listener::in_the_mill();
    vera.press("i");
    vera.game.receive(b"delitem \0\0\0\x14");
    assert_eq!(vera.press("1"), ["There is no row 1."]);
    assert!(vera.press("2")[0].starts_with("2. sickle"));
    assert_eq!(vera.press("\x1b"), ["Back in play."]);
}

#[test]
fn every_key_of_play_gives_plain_lines_and_escape_leads_back() {
    for key in '!'..='~' {
        let mut vera = Listener::in_the_mill();
        for keys in [&key.to_string(), "1", "\r", "\x1b[B", "\x1b", "\x1b", "\x1b"] {
            vera.press(keys);
        }
        assert!(vera.press("%")[0].starts_with("Health 31 of 43."), "after {key}");
    }
}

#[test]
fn help_names_the_keys_in_words() {
    let help = Listener::in_the_mill().press("?").join("\n");
    assert!(help.contains("percent: vitals. capital I: what is around."), "{help}");
    assert!(help.contains("up or k: north.") && help.contains("double quote: speak"), "{help}");
}

#[test]
fn step_says_what_blocks_it_and_what_is_underfoot_and_else_nothing() {
    let mut vera = Listener::on(&["#f#", ".@?"]);
    assert_eq!(vera.press("k"), ["Blocked: farmer."]);
    assert_eq!(vera.press("y"), ["Blocked: wall."]);
    assert_eq!(vera.press("l"), ["Here: thing sign."]);
    assert_eq!(vera.press("h"), [""; 0]);
    assert_eq!(vera.game.app.poll_timeout(true), None);
}

#[test]
fn keys_ask_for_the_surroundings() {
    let mut vera = Listener::on(&["###+####", "#..f.>.#", "#.@.....", "#*.....#", "########"]);
    assert_eq!(
        vera.press("I"),
        [
            "farmer, peaceful, 1 northeast",
            "long sword, 1 southwest",
            "stairs going down, 1 north 3 east"
        ]
    );
    assert_eq!(vera.press("[")[..2], ["door, 2 north 1 east", "stairs going down, 1 north 3 east"]);
    let distances = vera.press("]").concat();
    assert!(
        distances.starts_with("north 1. northeast 0, then farmer. east 5 or more."),
        "{distances}"
    );
    assert_eq!(vera.press("xu").last().unwrap(), "farmer, peaceful, flagstone, 1 northeast.");
}

#[test]
fn gap_in_a_wall_is_a_way_out_and_a_gap_between_pillars_is_not() {
    let rows = [
        "########", "#...#..#", "#.#....#", "#...@..#", "#......#", "#####.##", "    #.# ",
        "    #.# ",
    ];
    assert_eq!(
        Listener::on(&rows).press("[").iter().filter(|it| it.contains("passage")).collect_vec(),
        ["passage, 2 south 1 east"]
    );
}

#[test]
fn enemy_is_announced_when_it_appears_and_closes_in_but_not_when_it_flickers() {
    let mut vera = Listener::on(&["@....."]);
    assert_eq!(vera.put(&[(5, 0, 'o')]).wait(3_000).take(), ["Hostile: orc, 5 east."]);
    vera.put(&[(5, 0, '.')]).wait(1_000);
    assert_eq!(vera.put(&[(4, 0, 'o')]).wait(3_000).take(), [""; 0]);
    assert_eq!(
        vera.put(&[(4, 0, '.'), (3, 0, 'o')]).wait(3_000).take(),
        ["orc closing in, 3 east."]
    );
    assert_eq!(vera.put(&[(3, 0, '.'), (1, 0, 'o')]).wait(0).take(), ["orc beside you, 1 east."]);
    assert_eq!(
        vera.gains_experience().put(&[(1, 0, '.')]).wait(3_000).take(),
        ["Killed orc. No enemy in view."]
    );
    assert_eq!(vera.put(&[(5, 0, 'o')]).wait(0).take(), ["Hostile: orc, 5 east."]);
}

#[test]
fn health_that_hovers_at_a_threshold_is_urgent_once() {
    let mut vera = Listener::on(&["@"]);
    let mut urgent = |health| vera.has_health(health).wait(0).take().concat();
    let said = [76, 74, 77, 74, 30, 70, 50, 100].map(&mut urgent);
    assert_eq!(
        said,
        [
            "",
            "Health 74 of 100.",
            "",
            "",
            "Low health! 30 of 100.",
            "",
            "Health 50 of 100.",
            "Health is full."
        ]
    );
}

#[test]
fn long_fight_is_told_in_three_words_a_second_with_nothing_urgent_late_or_lost() {
    const SECONDS: i16 = 30;
    let mut vera = Listener::on(&["ooo..", "o@o..", "ooo.."]);
    let (mut lines, mut kills) = (Vec::new(), 0);
    for tick in 0..SECONDS * 8 {
        for message in [
            "14 1 You poke orc hard.",
            "19 2 orc pokes you.",
            "14 9 You miss orc.",
            &format!("13 1 A shard {tick} breaks off."),
        ] {
            vera.game.receive(format!("drawextinfo 0 {message}").as_bytes());
        }
        match tick % 6 {
            0 => {
                vera.gains_experience().put(&[(2, 1, '.')]);
                kills += 1;
            }
            3 => _ = vera.put(&[(2, 1, 'o')]),
            _ => {}
        }
        if tick == 100 {
            vera.game.receive(b"drawextinfo 0 11 7 You feel queasy.");
        }
        let health = 100 - tick * 3 / 8;
        let said = vera.has_health(health).wait(0).take();
        let urgent = match tick {
            67 => "Health 75 of 100.",
            100 => "You feel queasy.",
            134 => "Health 50 of 100.",
            174 => "Low health! 35 of 100.",
            227 => "Low health! 15 of 100.",
            _ => "",
        };
        assert!(urgent.is_empty() || said[0] == urgent, "{tick}: {said:?}");
        lines.extend([said, vera.wait(125).take()].concat());
    }
    let words = lines.iter().flat_map(|line| line.split(' ')).count();
    assert!((60..=100).contains(&words), "{words} words: {lines:#?}");

    lines.extend(vera.wait(20_000).take());
    let killed = lines.iter().filter_map(|line| line.strip_prefix("Killed ")?.split(' ').next());
    assert_eq!(killed.map(|count| count.parse().unwrap_or(1)).sum::<usize>(), kills, "{lines:#?}");
}

#[test]
fn brief_verbosity_leaves_blows_out() {
    let mut vera = Listener::on(&["@.."]);
    let mut strikes = |level: &str| {
        vera.press(&format!("'verbosity {level}\r"));
        vera.game
            .receive(b"drawextinfo 0 14 1 You poke it.")
            .receive(b"drawextinfo 0 14 1 You poke it.");
        vera.wait(3_000).take().concat()
    };
    assert_eq!(["brief", "normal", "FULL"].map(&mut strikes), ["", "2 hits.", "2 hits."]);
}

#[test]
fn replies_are_numbered_and_the_last_messages_can_be_heard_again() {
    let mut vera = Listener::in_the_mill();
    vera.game
        .receive(b"drawextinfo 0 15 2 Moth says: Flour?")
        .receive(b"drawextinfo 0 15 2  - yes: Gladly.");
    assert_eq!(
        vera.wait(3_000).take(),
        ["Moth says: Flour?", "1. yes: Gladly.", "Press 1 to answer."]
    );
    assert_eq!(vera.press("\x10"), ["The wheel creaks.", "Moth says: Flour?", "- yes: Gladly."]);
    vera.press("1");
    assert_eq!(vera.game.take_sent().last().unwrap(), "say yes");
}

#[test]
fn door_is_named_while_it_is_struck_and_when_it_opens_and_so_is_a_far_gate_after_a_command() {
    let mut vera = Listener::on(&["+@/...G"]);
    assert_eq!(vera.press("h"), ["1 hit on door.", "Blocked: door."]);
    assert_eq!(vera.put(&[(0, 0, '.')]).wait(3_000).take(), ["door opens, 1 west."]);
    vera.press("l");
    assert_eq!(vera.press("a"), ["grate opens, 4 east."]);
    assert_eq!(vera.wait(5_000).put(&[(6, 0, 'G')]).wait(3_000).take(), [""; 0]);
}

#[test]
fn sign_is_read_whole_once_and_an_enemy_meanwhile_rings_the_bell() {
    const SIGN: &[u8] =
        b"drawextinfo 0 4 5 Mind the millrace, for it is deep and cold and runs fast.";
    let mut vera = Listener::on(&["@..."]);
    vera.game.receive(SIGN);
    assert!(vera.wait(500).take()[0].ends_with("fast."));
    assert_eq!(
        std::mem::take(&mut vera.put(&[(3, 0, 'o')]).wait(0).heard),
        "Hostile: orc, 3 east.\r\n\x07"
    );
    vera.game.receive(SIGN);
    assert_eq!(vera.wait(0).take(), ["Again: Mind the millrace, for"]);
}

fn with_captions() -> Listener {
    let mut listener = Listener::of(TestApp::before_play(false, true));
    listener.game.receive(PLAYER).wait(50);
    let land = Land::new(&[("/yard", &["#########", "#@......#", "#########"])]);
    for packet in land.packets() {
        listener.game.receive(&packet);
    }
    listener.game.server.land = Some(land);
    listener.wait(20_000).take();
    listener
}

#[test]
fn captions_wait_for_silence_and_go_stale() {
    let mut listener = with_captions();
    listener.game.receive(&sound((1, -3), GROUND, "gate moving", "sluice"));
    listener.game.receive(b"drawextinfo 0 8 1 You pull the lever.");
    listener.game.receive(&sound((2, 0), GROUND, "button click", "plate"));
    listener.game.receive(&sound((4, 0), GROUND, "open", "hatch"));
    assert_eq!(listener.wait(500).take(), ["You pull the lever."]);
    assert_eq!(listener.wait(2_000).take(), ["Sound: a sluice moves, 3 north 1 east."]);
    assert_eq!(listener.wait(20_000).take(), ["Sound: a plate clicks, 2 east."]);
    assert_eq!(listener.press("\x10").last().unwrap(), "You pull the lever.");

    listener.game.receive(format!("drawextinfo 0 4 5 {}", "Mind the race. ".repeat(9)).as_bytes());
    listener.game.receive(&sound((1, -3), GROUND, "gate moving", "sluice"));
    assert_eq!(listener.wait(20_000).take().len(), 1);
}

#[test]
fn captions_break_into_neither_typing_nor_a_fight() {
    let mut listener = with_captions();
    listener.press("'sa");
    listener.game.receive(&sound((1, -3), GROUND, "gate moving", "sluice"));
    assert_eq!(listener.wait(1_000).take(), [""; 0]);
    listener.press("\x1b");
    listener.game.receive(&sound((4, 0), GROUND, "open", "hatch"));
    assert_eq!(listener.wait(1_000).take(), ["Sound: a hatch opens, 4 east."]);

    listener.put(&[(2, 1, 'o')]).wait(10_000).take();
    listener.game.receive(&sound((1, -3), GROUND, "gate moving", "sluice"));
    assert_eq!(listener.wait(10_000).take(), [""; 0]);
}

#[test]
fn command_with_a_password_is_echoed_as_stars() {
    assert_eq!(Listener::in_the_mill().press("'dm secret"), ["Command: dm ******"]);
}

#[test]
fn each_new_trouble_is_said_but_not_its_seconds() {
    let mut vera = Listener::in_the_mill();
    let said =
        [Some("Lost for 1 s."), Some("Lost for 20 s."), Some("Refused."), None].map(|trouble| {
            vera.game.app.handle_trouble(trouble, vera.game.now);
            vera.wait(5_000).take().concat()
        });
    assert_eq!(said, ["Lost for 1 s.", "", "Refused.", "The game answers again."]);
}

#[test]
fn experience_is_no_fight_and_a_flood_of_tells_in_one_does_not_silence_what_follows() {
    let mut vera = Listener::on(&["@.o"]);
    for number in 0..10 {
        vera.game.receive(
            format!("drawextinfo 0 15 4 Moth tells you: {number}{}", " la".repeat(30)).as_bytes(),
        );
    }
    vera.gains_experience().put(&[(2, 0, '.')]).wait(0).take();
    assert!(vera.wait(6_000).take().concat().contains("10 experience"));

    vera.wait(10_000).gains_experience();
    for number in 0..10 {
        vera.game.receive(format!("drawextinfo 0 12 3 You know pebble {number}.").as_bytes());
    }
    assert_eq!(vera.wait(0).take().len(), 10);
}

#[test]
fn replay_has_the_keys_that_ask() {
    let mut vera = Listener::in_the_mill();
    vera.game.app.reader().unwrap().ui.options.replaying = true;
    assert!(vera.press("%")[0].starts_with("Health 31 of 43."));
    assert_eq!(vera.press("i"), [""; 0]);
}
