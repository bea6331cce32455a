//! The current server's login without accounts.

use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, Server, packets};

fn makes_a_character_and_comes_back(way: &[&str]) {
    let (server, home) = (Server::start(), Home::new());
    let command = || home.glyphfire(&[&server.address, "--login", "query"]).args(way);
    let mut player = Player::recorded(command(), (80, 24), &home);
    player.sees("your name").types("Odo\r").sees("your password");
    player.types(&format!("{PASSWORD}\r")).sees("again").types(&format!("{PASSWORD}\r"));
    player.sees("Roll again").sees("1 Str").types("n").sees("choose a character");
    player.types("d").sees("start").types("d");
    player.sees("? help").sees("Odo").sees("@").settles();
    assert!(player.has_sent("addme") && !player.has_sent("account"));
    let sent = packets(&player.recording, "c2s").concat();
    assert!(!String::from_utf8_lossy(&sent).contains(PASSWORD));

    // Only a character with experience is saved.
    player.arranges(&["addexp Odo 100", "goto /start/newbieshouse", "create bed_save", "drop bed"]);
    player.sees("bed").types("a").sees("play again").types("a").sees("your name").types("\x1b");
    assert!(player.ends().success());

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
