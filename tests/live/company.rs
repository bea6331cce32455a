//! Two players: tells, parties, and the list of shipped scripts.

use crate::support::headless::Bot;
use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, Player, Server};

const VERA: [&str; 4] = ["--account", "ada", "--character", "Vera"];

fn odo(server: &Server, home: &Home) -> Player {
    Player::new_named(("bob", "Odo"), "warrior", server, home, (80, 24))
}

#[test]
#[ignore = "needs the real server"]
fn two_players_find_each_other_talk_and_share_a_party_with_a_password() {
    let (server, homes) = (Server::start(), [Home::new(), Home::new()]);
    let mut vera = Player::new_in_scorn(&server, &homes[0], (80, 24));
    let mut odo = odo(&server, &homes[1]);

    odo.types("m").sees("All messages");
    vera.types("'tell o\t").sees("tell Odo").does("the wheel\r");
    odo.sees("Vera tells you: the wheel").types("q&").sees("Vera the human").does("bwhich?\r");
    vera.sees("Odo tells you: which?");

    vera.types("C").sees("─ Parties").does("aowls; exit\r");
    vera.types("C").sees("you are in owls; exit").does("choot\r");
    odo.types("C").sees("owls; exit (led by Vera)").types("b").sees("The server asks");
    odo.types("hoot\r").sees("You have joined");
    odo.types("C").sees("Vera the human").types("d").sees("owls; exit (led by Vera)");
    for player in [&vera, &odo] {
        assert!(!player.commands_sent().iter().any(|it| it.ends_with("who") || it == "party list"));
        let recorded = player.received("drawextinfo ").concat();
        assert!(!String::from_utf8_lossy(&recorded).contains("Total Players"));
    }
}

#[test]
#[ignore = "needs the real server"]
fn lists_are_printed_directly_and_through_a_relay_and_a_script_stays_on() {
    let (server, homes) = (Server::start(), [Home::new(), Home::new()]);
    save_vera(&server);
    let mut odo = odo(&server, &homes[1]);
    odo.commands("party form owls");
    for (way, was_on) in [(&["--direct"][..], false), (&["--via-command", "glyphfire relay"], true)]
    {
        let mut vera =
            Bot::start(GLYPHFIRE, &[&[&*server.address], way, &VERA].concat(), &homes[0]);
        vera.does("party join owls");
        let mut list = |line| {
            let reply = vera.does(line);
            assert_eq!(reply.lines().count(), 0, "{reply:?}");
            reply.of("found").next().unwrap()["results"].clone()
        };
        assert_eq!(list("player-list")[0]["name"], "Odo");
        assert_eq!(list("party-list")[0]["members"][1]["name"], "Vera");
        assert_eq!(list("script-list")[4]["is_on"], was_on);
        assert!(vera.does("script-list pray on").is_ok);
        assert!(vera.does("pray").lines().any(|it| it.contains("how to pray")));
    }
}
