//! Facts and prices in lists, and the actions that find their own items.

use serde_json::json;

use super::lua::with_shipped;
use super::*;
use crate::testing::mill::{PLAYER_TAG, Thing, items, stats};

const FLAIL: &str = "That is: flail * (wielded) (dam+4)(weapon speed 8)\nIt smells of chaff.";
const ADZE: &str = "That is: adze (dam+7)(weapon speed 9)\nYou reckon it is worth 3 gold coins.";

const UNIDENTIFIED: u32 = 0x10;
const CURSED: u32 = 0x800;

impl TestApp {
    /// The mill's belongings are the flail 20, the sickle 21, the groats 22 and the oatcakes 23.
    fn carries(&mut self, things: &[(Thing, &str)]) -> &mut Self {
        for &(thing, description) in things {
            self.server.descriptions.insert(thing.0, description.into());
            self.receive(&items(PLAYER_TAG, &[thing]));
        }
        self
    }

    fn with_an_adze() -> Self {
        let mut game = Self::in_the_mill();
        game.server.descriptions.insert(20, FLAIL.into());
        game.carries(&[((24, 0, 2000, 11, "adze", 1, 100), ADZE)]).wait(100).take_examined();
        game
    }

    fn in_a_shop() -> Self {
        let offer = |sum: &str| {
            format!("You reckon it is worth 1 gold coin.\nYou are offered {sum} for it.")
        };
        let mut game = Self::in_the_mill();
        let cost = "You reckon they are worth nothing.\nThey would cost you 7 gold coins.";
        game.server.descriptions.insert(23, cost.into());
        game.carries(&[
            ((24, 0, 2000, 11, "adze", 1, 100), &offer("2 gold coins")),
            ((25, 0, 100, 11, "awl", 1, 100), &offer("1 gold coin and 5 silver coins")),
            ((26, 0, 100, 14, "bun", 1, 601), &offer("3 silver coins")),
            ((27, 0, 100, 11, "rag", 1, 280), &offer("nothing")),
            ((28, 3, 100, 11, "cap", 1, 270), &offer("9 gold coins")),
            ((29, 0, 100, 11, "bag", 1, 51), &offer("9 gold coins")),
            ((32, 0, 10, 13, "gold coin", 12, 2001), &offer("9 gold coins")),
        ]);
        // Taking goods sends them anew.
        game.receive(&items(PLAYER_TAG, &[(23, 0x200, 300, 14, "oatcake", 4, 601)]));
        game
    }

    fn take_examined(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.server.examined)
    }
}

#[test]
fn list_shows_facts_that_no_message_tells_and_asks_for_them_once() {
    let mut game = TestApp::with_an_adze();
    game.press("i").shows("dam 4, weapon speed 8. It smells of chaff.");
    assert_eq!(game.take_examined(), [20, 21, 22, 23, 24]);
    game.press("\x1b").wait(1000).press("i").press("\x1b").wait(60_000);
    assert!(!game.screen().contains("chaff") && game.take_examined().is_empty());
    assert_eq!(game.app.poll_timeout(true), None);
}

#[test]
fn changed_item_is_asked_about_again() {
    let mut game = TestApp::with_an_adze();
    game.press("w").shows("better dam +3; worse weapon speed +1").take_examined();
    game.carries(&[((24, 0, 2000, 11, "adze +1", 1, 100), "That is: adze +1 (dam+9)")]).wait(100);
    assert_eq!(game.shows("better dam +5").take_examined(), [24]);
}

#[test]
fn wide_window_has_the_comparison_beside_the_list() {
    let mut game = TestApp::with_an_adze();
    game.resize(120, 40).press("i").press("\x1b[B\x1b[B");
    game.shows("│ Against your flail: better dam +3;").shows("│ Worth ~3g.");
}

#[test]
fn questions_wait_for_the_players_commands_and_go_a_few_at_a_time() {
    let mut game = TestApp::with_an_adze();
    game.server.lag = Duration::from_millis(600);
    assert_eq!(game.input("si").wait(500).take_examined(), [0; 0]);
    assert_eq!(game.wait(200).take_examined(), [20, 21]);
}

#[test]
fn item_that_a_skill_could_identify_is_left_for_the_player_to_examine() {
    let mut game = TestApp::with_an_adze();
    game.app.game.with_client(game.now, |client| {
        client.world.rules.skills.insert(141, "smithery".into());
    });
    game.press("i").press("\x1b[B").shows("Examine it to learn more.");
    assert!(!game.take_examined().contains(&21));
    game.take_sent();
    assert_eq!(game.press("be").take_sent(), ["examine 21"]);
    assert_eq!(game.take_examined(), [21]);
}

#[test]
fn shop_shows_prices_money_and_what_is_unpaid_and_the_next_map_forgets_the_prices() {
    let mut game = TestApp::in_a_shop();
    game.press("i").shows("money 2p 2g, unpaid 1p 2g").shows("1g 5s   0.1 kg").press("\x1b");
    game.server.lag = Duration::from_secs(1);
    game.receive(b"newmap").receive(b"map2 ").press("i").shows("unpaid ?");
    assert!(!game.screen().contains("1g 5s"));
}

#[test]
fn list_is_sorted_by_weight_by_value_and_by_value_for_weight() {
    let mut game = TestApp::in_a_shop();
    game.press("i").wait(500);
    game.press(";").shows("by weight").shows("› e )  adze");
    game.press(";").shows("by value").shows("12 gold coins");
    game.press(";").shows("by value for weight").shows("› k $  12 gold coins");
}

#[test]
fn two_keys_sell_the_loot_and_nothing_else() {
    let mut game = TestApp::in_a_shop();
    game.press("$").shows("2 ticked, for 3g 5s").shows("bun");
    assert_eq!(game.press("\r").take_sent(), ["move 0 24 0", "move 0 25 0"]);
}

#[test]
fn nothing_is_sold_unseen_unticked_or_outside_a_shop() {
    assert_eq!(TestApp::in_a_shop().press("$\r").take_sent(), [""; 0]);
    assert_eq!(TestApp::in_a_shop().press("$").shows("ticked").press("*\r").take_sent(), [""; 0]);
    let mut game = TestApp::with_an_adze();
    game.press("$").shows("no shop buys here").press("e\r").shows("No shop buys here.");
    assert_eq!(game.types("sell adze").take_sent(), [""; 0]);
}

#[test]
fn actions_that_wait_for_facts_are_all_carried_out() {
    let mut game = TestApp::in_the_mill();
    game.carries(&[
        ((40, 0, 9, 14, "bun", 1, 601), "A bun."),
        ((41, 0, 9, 14, "plum", 1, 601), "A plum."),
    ]);
    assert_eq!(game.types("eat bun;eat plum").take_sent(), ["apply 40", "apply 41"]);
}

#[test]
fn letter_in_a_purposes_list_uses_the_item_at_once() {
    let mut game = TestApp::with_an_adze();
    assert!(!game.press("w").screen().contains("oatcake"));
    assert_eq!(game.press("e").take_sent(), ["apply 24"]);
    game.press("D").shows("You carry nothing to drink.");
}

#[test]
fn name_takes_a_safe_item_and_a_risky_one_only_if_it_says_so() {
    let mut game = TestApp::headless();
    game.carries(&[
        ((24, UNIDENTIFIED, 1, 14, "cider", 1, 611), ""),
        ((25, 0, 1, 14, "cider jug", 1, 611), ""),
        ((26, CURSED, 1, 14, "bun", 1, 601), ""),
        ((27, 0, 1, 14, "moth's wing", 1, 622), "That is: moth's wing"),
        ((28, UNIDENTIFIED, 1, 14, "whey", 1, 611), ""),
    ]);
    let lines = "quaff cider\nquaff unidentified cider\nwield flail\n";
    assert_eq!(game.results(lines), ["true "; 3]);
    let refusals = game.results("eat bun\neat oat\neat wing\nquaff whey\nread bun\n");
    let words = ["is cursed", "is unpaid", "is poisonous", "is unidentified", "nothing like"];
    assert!(refusals.iter().zip(words).all(|(it, word)| it.contains(word)), "{refusals:?}");
    game.server.received.retain(|it| it.starts_with("apply"));
    assert_eq!(game.take_sent(), ["apply 25", "apply 24"]);
}

#[test]
fn shipped_scripts_use_nothing_unknown_cursed_unpaid_or_poisonous() {
    for (script, name, kind) in [("eat", "bun", 601), ("heal", "healing potion", 651)] {
        let mut game = with_shipped(script);
        let risky = [(24, UNIDENTIFIED), (25, CURSED), (26, 0x200)];
        game.receive(&items(PLAYER_TAG, &risky.map(|(tag, is)| (tag, is, 1, 14, name, 1, kind))));
        game.receive(&items(PLAYER_TAG, &[(27, 0, 1, 14, "bun of Poison", 1, 601)]));
        assert_eq!(game.receive(&stats(&[(1, 2), (18, 9)])).wait(100).take_sent(), [""; 0]);
    }
}

#[test]
fn hunger_names_the_key() {
    TestApp::in_the_mill().receive(&stats(&[(18, 9)])).shows("LOW FOOD: E to eat");
}

#[test]
fn headless_lists_and_state_have_the_facts() {
    let mut game = TestApp::with_an_adze();
    game.app.front_end = FrontEnd::Headless(Box::default());
    let events = game.input("wield\nstate\n").events();
    let of = |kind: &str| events.iter().find(|it| it["event"] == kind).unwrap();
    assert_eq!(of("found")["results"][2]["compared"][0]["better"], json!(["dam +3"]));
    let facts = &of("state")["inventory"][0]["facts"];
    assert_eq!(
        (&facts["numbers"]["dam"], &facts["text"]),
        (&json!(4), &json!(["It smells of chaff."]))
    );
}

#[test]
fn lua_waits_for_the_facts_that_it_asks_for() {
    let source = "local function show(n) print(game.inventory()[n].facts.numbers.dam) end
        game.examine(game.inventory()[1]) show(1) game.run('appraise') show(5)";
    assert_eq!(TestApp::with_an_adze().loads(&[source]).wait(500).printed(), ["4", "7"]);
}

#[test]
fn action_gives_up_on_a_server_that_does_not_answer() {
    let mut game = TestApp::with_an_adze();
    game.server.lag = Duration::from_secs(60);
    game.types("sell all").wait(11_000).shows("The server has not described your items.");
}

#[test]
fn floor_cannot_be_ticked() {
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.press("g*").shows("+a").screen().matches('+').count(), 1);
    assert!(!game.press("b").screen().contains("+b"));
}

#[test]
fn cut_name_and_cut_pane_say_so() {
    let mut game = TestApp::in_the_mill();
    let pile = [40, 41, 42, 43].map(|tag| (tag, 0, 1, 11, "spoon", 1, 100));
    let long = "very ".repeat(20) + "old ladle";
    game.receive(b"delinv 0").receive(&items(0, &[(39, 0, 1, 11, &long, 1, 100)]));
    game.receive(&items(0, &pile)).shows("Here +2 more").shows("… 0.0 kg");
    game.press("g").shows("…");
}
