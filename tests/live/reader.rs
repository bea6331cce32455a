//! A new player's first quarter of an hour in the reader mode. The route follows only what is printed.

use std::time::Duration;

use crate::support::{Home, PASSWORD, Player, server_root};

trait Listener {
    /// All that has been printed since the last [`Self::forgets`].
    fn heard(&self) -> String;
    fn hears(&mut self, text: &str) -> &mut Self;
    fn forgets(&mut self) -> &mut Self;
    fn walks(&mut self, keys: &str) -> &mut Self;
    /// Types the keys again and again, since creatures get in the way.
    fn tries(&mut self, keys: &[&str], text: &str) -> &mut Self;
}

impl Listener for Player {
    fn heard(&self) -> String {
        String::from_utf8_lossy(&self.reads.iter().flat_map(|it| it.1.clone()).collect::<Vec<_>>())
            .into()
    }

    #[track_caller]
    fn hears(&mut self, text: &str) -> &mut Self {
        self.waits_for(text, |player| player.heard().contains(text))
    }

    /// Also checks that only text was printed, apart from the bell and the two modes of input.
    fn forgets(&mut self) -> &mut Self {
        let allowed = ["\r\n", "\x07", "\x1b=\x1b[?2004h"];
        let text = allowed.iter().fold(self.heard(), |text, it| text.replace(it, ""));
        assert!(text.chars().all(|it| it.is_ascii() && !it.is_control()), "{text:?}");
        self.reads.clear();
        self
    }

    #[track_caller]
    fn walks(&mut self, keys: &str) -> &mut Self {
        keys.chars().fold(self, |player, key| player.steps(&key.to_string()))
    }

    #[track_caller]
    fn tries(&mut self, keys: &[&str], text: &str) -> &mut Self {
        self.forgets();
        for keys in keys.iter().cycle().take(400) {
            self.types(keys).watches_for(Duration::from_millis(if keys.len() > 1 {
                1_500
            } else {
                200
            }));
            if self.heard().contains(text) {
                break;
            }
        }
        self.hears(text)
    }
}

#[test]
#[ignore = "needs the real server"]
fn new_player_finishes_the_tutorial_wins_a_fight_and_sells_in_a_shop() {
    let home = Home::new();
    let solo = home.glyphfire(&["solo", "--reader"]).env("GLYPHFIRE_SERVER_ROOT", server_root());
    let mut vera = Player::recorded(solo, (80, 60), &home);
    vera.hears("Account: ")
        .types("\x1b[A")
        .hears("Create a new account\r")
        .types("\r")
        .hears("New account");
    vera.types(&format!("ada\r{PASSWORD}\r{PASSWORD}\r")).hears("Name: ");
    assert!(!vera.heard().contains(PASSWORD));
    vera.types("Vera\r").hears("In Starting House.").types("?").hears("what is around");
    vera.types("I").hears("sign");

    // The altar's gift is the thing to sell later. A newcomer's purse and a shop's stock are random.
    vera.forgets().walks("jjjjjjjjjjjjjjjnjl").types("\"food\r").hears("Food for you");
    vera.walks("j").hears("Here: food ration").does(",");
    vera.walks("ykhhjjjnl").hears("Here: trigger").does("a").hears("grate opens, 1 east.");
    vera.walks("llllkkunjjjbhhh").hears("Say 'hello world'");

    // A gate falls shut again, and ants keep coming.
    const OPEN: &str = "\"hello world\r";
    vera.tries(&[OPEN, "\t", "\t", "\t", "\t", "\t", "\t", "\t", "\t"], "Killed ");
    let to_the_door = [&[OPEN][..], &["\t"; 6], &["b"; 3], &["voak\r", "\x1b"]].concat();
    vera.tries(&to_the_door, "Here: oakdoor").tries(&["a", "voak\r", "\x1b"], "In Nexus.");

    vera.tries(&["v1\r"], "In The Kingdom of Scorn").walks("kkkkkkkkkkkk");
    vera.tries(&["Ggeneral store\r"], "Here: Scorn General Store")
        .does("a")
        .hears("In Scorn General Store.");
    vera.forgets().types("vdoormat\r").hears("In Scorn General Store.").hears("Here: ").settles();
    vera.types("$").hears("1. food ration").types("1").hears("The shop offers");
    vera.types("\r").hears("You receive").forgets();
    assert!(vera.types("\x03").ends().success());
}
