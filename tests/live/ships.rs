//! Travel to and aboard the ships of Scorn's port.

use crate::support::headless::Bot;
use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, Server};

#[test]
#[ignore = "needs the real server"]
fn travel_ends_on_deck_and_a_ship_is_sailed_out_and_back() {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let login = [&*server.address, "--account", "ada", "--character", "Vera"];
    let mut vera = Bot::start(GLYPHFIRE, &login, &home);
    // A dungeon master walks through the port's gate, which is a map of its own.
    vera.does("dm secret");
    vera.does("goto /scorn/anthony/portgate");
    assert!((0..20).any(|_| vera.does("north").is_ok && vera.map.starts_with("/world")));
    vera.does("north;north;nodm");
    let ground = |vera: &mut Bot| {
        vera.does("state").of("state").next().unwrap()["ground"][0]["name"].clone()
    };
    for ship in ["Ship to Santo Dominion", "sailing galleon"] {
        let reply = vera.does(&format!("go {ship}"));
        assert!(reply.is_ok, "{reply:?}");
        assert_eq!(ground(&mut vera), ship);
    }
    assert!(vera.does("apply").lines().any(|it| it.contains("captain")));
    vera.does("note berth");
    vera.does(&["north"; 6].join(";"));
    vera.does("northwest;west;west;west");
    let reply = vera.does("go berth");
    assert!(reply.is_ok, "{reply:?}");
    assert_eq!(vera.does("find berth").of("found").next().unwrap()["results"][0]["distance"], 0);
    assert!(vera.does("go Ticket Office").reason.contains("aboard"));
}
