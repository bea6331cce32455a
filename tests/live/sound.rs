//! Sounds and notifications. The player command only notes what it is given.

use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, Server};

fn vera(server: &Server, home: &Home, command: &str, flags: &[&str]) -> Player {
    home.configure(&format!("sound-folder = '.'\nsound-command = '{command}'"));
    let write =
        |name, text| std::fs::write(home.path(".config/glyphfire").join(name), text).unwrap();
    write("sounds.conf", "step:50:tap.ogg\ngate moving:100:creak.wav");
    write("tap.ogg", "");
    let login = [&server.address, "--account", "ada", "--character", "Vera"];
    let command = home.glyphfire(&[&login, flags].concat()).env("GLYPHFIRE_PASSWORD", PASSWORD);
    let mut vera = Player::recorded(command, (160, 40), home);
    vera.sees("? help").sees("@").settles();
    vera
}

fn has_printed(player: &Player, text: &str) -> bool {
    let bytes: Vec<u8> = player.reads.iter().flat_map(|(_, bytes)| bytes).copied().collect();
    String::from_utf8_lossy(&bytes).contains(text)
}

#[test]
#[ignore = "needs the real server"]
fn sounds_are_played_and_captioned_and_a_tell_notifies_directly_and_through_a_relay() {
    for way in [&["--direct"][..], &["--via-command", &format!("{GLYPHFIRE} relay")]] {
        let (server, home) = (Server::start(), Home::new());
        save_vera(&server);
        let command = r#"echo "${1##*/} $2 <$GLYPHFIRE_PASSWORD>" >> played"#;
        let mut vera =
            vera(&server, &home, command, &[way, &["--sound", "--captions", "--notify"]].concat());
        vera.arranges(&["goto /world/world_106_116"]).does("j").waits_for(
            "the step's sound",
            |_| {
                let played = std::fs::read_to_string(home.path("played")).unwrap_or_default();
                played.contains("tap.ogg 0.500 <>\n")
            },
        );

        vera.arranges(&["create gate_closed_1 name sluice speed 0.5 value 1", "drop sluice"]);
        vera.sees("[a sluice moves, here]").sees("creak.wav is missing");

        vera.types("\x1b[O").commands("tell Vera oats; <b>");
        vera.waits_for("a notification", |vera| {
            has_printed(vera, "\x1b]9;glyphfire: Vera tells you: oats, (b)\x1b\\")
        });
    }
}

#[test]
#[ignore = "needs the real server"]
fn missing_player_is_named_and_sounds_are_no_longer_asked_for() {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let mut vera = vera(&server, &home, "no-such-player", &["--sound"]);
    vera.arranges(&["goto /world/world_106_116"]).does("j").types("m");
    vera.sees("Sound is off: `no-such-player` was not found");
    vera.waits_for("the request", |vera| vera.has_sent("setup sound2 2"));
}
