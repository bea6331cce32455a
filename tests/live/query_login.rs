//! The current server's login without accounts.

use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, Server, packets};

/// The seven stats, from a row such as `1 Str 14 2 Dex 9`.
fn rolled(player: &Player) -> Vec<String> {
    let screen = player.screen();
    let row = screen.lines().find(|row| row.contains("1 Str")).unwrap_or_default();
    row.split_whitespace()
        .skip(2)
        .step_by(3)
        .filter(|value| *value != "0")
        .map(Into::into)
        .collect()
}

fn makes_a_character_and_comes_back(way: &[&str]) {
    let (server, home) = (Server::start(), Home::new());
    let command = || home.glyphfire(&[&server.address, "--login", "query"]).args(way);
    let mut player = Player::recorded(command(), (80, 24), &home);
    player.sees("your name").types("Odo\r").sees("your password");
    player.types(&format!("{PASSWORD}\r")).sees("again").types(&format!("{PASSWORD}\r"));
    player.sees("Roll again").waits_for("a roll", |player| rolled(player).len() == 7);
    let mut expected = rolled(&player);
    for (first, second) in [(1, 7), (2, 6), (3, 5), (4, 1)] {
        expected.swap(first - 1, second - 1);
        for key in [first, second] {
            let asked = player.received("query").len();
            player.types(&key.to_string());
            player.waits_for("a question", |player| player.received("query").len() > asked);
        }
        player.waits_for("the stats to swap as numbered", |player| rolled(player) == expected);
    }
    player.types("n").sees("choose a character");
    player.types("d");
    player.sees("? help").sees("Odo").sees("@").settles();
    assert!(player.has_sent("addme") && !player.has_sent("account"));
    let sent = packets(&player.recording, "c2s").concat();
    assert!(!String::from_utf8_lossy(&sent).contains(PASSWORD));

    // Only a character with experience is saved.
    player.arranges(&["addexp Odo 100", "goto /start/newbieshouse", "create bed_save", "drop bed"]);
    player.sees("bed").types("a").sees("play again").types("A").sees("your name").types("Odo\r");
    player.sees("your password").types(&format!("{PASSWORD}\r")).sees("? help").sees("Lv 1");
    assert!(player.settles().types("\x03").ends().success());

    let given = command().args(["--character", "Odo"]).env("GLYPHFIRE_PASSWORD", PASSWORD);
    let mut player = Player::recorded(given, (80, 24), &home);
    player.sees("? help").sees("Odo").sees("@").settles();
}

#[test]
#[ignore = "needs the real server"]
fn character_is_made_and_played_without_an_account() {
    makes_a_character_and_comes_back(&[]);
}

#[test]
#[ignore = "needs the real server"]
fn login_without_an_account_goes_through_a_relay() {
    makes_a_character_and_comes_back(&["--via-command", &format!("'{GLYPHFIRE}' relay")]);
}
