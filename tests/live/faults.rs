//! Servers that misbehave, and machines that do.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use crate::support::sshd::save_vera;
use crate::support::tap::{Tap, on_the_wire};
use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, Server, plenty};

const SIZE: (u16, u16) = (100, 30);
const LOGIN: [&str; 4] = ["--account", "ada", "--character", "Vera"];

fn server_with_vera() -> Server {
    let server = Server::start();
    save_vera(&server);
    server
}

/// `setup` is a shell's, and ends in a way to run a program.
fn vera_after(setup: &str, address: &str, home: &Home, flags: &[&str]) -> Player {
    let shell =
        home.command("sh").args(["-c", &format!("{setup} \"$@\""), "sh", GLYPHFIRE, address]);
    let mut vera =
        Player::spawn(shell.args(LOGIN).args(flags).env("GLYPHFIRE_PASSWORD", PASSWORD), SIZE);
    vera.sees("100/2.0k").sees("@");
    vera
}

fn direct_and_relayed(test: impl Fn(&Tap, &mut Player)) {
    let (server, relay) = (server_with_vera(), format!("'{GLYPHFIRE}' relay"));
    for flags in [&[][..], &["--via-command", &relay]] {
        let (home, tap) = (Home::new(), Tap::before(&server.address));
        let mut vera = vera_after("exec", &tap.address, &home, flags);
        test(&tap, &mut vera);
        assert!(vera.types("\x03").ends().success());
    }
}

fn is_heard(vera: &mut Player, words: &str) {
    vera.types(&format!("\"{words}\r")).sees(&format!("You say: {words}"));
}

#[test]
#[ignore = "needs the real server"]
fn flood_is_named_and_leaves_the_keys_working() {
    let (server, home) = (server_with_vera(), Home::new());
    let tap = Tap::before(&server.address);
    let mut vera = vera_after("exec", &tap.address, &home, &[]);
    let drivel = [plenty::messages(9_999), vec![b"nonsense".into(); 9_999]].concat();
    std::thread::spawn(move || while tap.says(&drivel).is_ok() {});
    vera.sees("flooding the connection").types("?").closes();
    assert!(vera.types("\x03").ends().success());
    assert!(home.path(".local/state/glyphfire/log").metadata().unwrap().len() < 1_100_000);
}

#[test]
#[ignore = "needs the real server"]
fn stall_in_a_packet_is_named_and_play_goes_on_after_it() {
    direct_and_relayed(|tap, vera| {
        let packet = on_the_wire(&[b"drawextinfo 0 1 1 Worth the wait.".into()]);
        let (start, end) = packet.split_at(9);
        let client = tap.client();
        (&*client.upgrade().unwrap()).write_all(start).unwrap();
        vera.sees("stalled in the middle of a packet").types("?").closes();
        (&*client.upgrade().unwrap()).write_all(end).unwrap();
        drop(client);
        vera.sees("Worth the wait.").waits_for("calm", |vera| !vera.screen().contains("stalled"));
        is_heard(vera, "still here");
    });
}

#[test]
#[ignore = "needs the real server"]
fn reset_is_named_and_reconnecting_is_offered() {
    direct_and_relayed(|tap, vera| {
        tap.resets();
        vera.sees("The connection is lost").sees("the server dropped the connection");
    });
}

#[test]
#[ignore = "needs the real server"]
fn going_past_each_limit_gives_a_message_within_a_cap_on_memory_and_time() {
    let (server, home) = (server_with_vera(), Home::new());
    let tap = Tap::before(&server.address);
    let mut vera = vera_after("ulimit -d 150000; ulimit -t 30; exec", &tap.address, &home, &[]);
    for (packets, message) in [
        (plenty::spells(1, &"x".repeat(9_000)), "a text's length is past the limit of 8192"),
        (plenty::spells(1, &"x\n".repeat(999)), "number of lines is past the limit of 200"),
        (plenty::spells(50_000, "Low."), "has sent 5000 spells"),
        (vec![plenty::face(60_000, &"x".repeat(999))], "name is past the limit of 255"),
        (
            vec![plenty::face(60_000, "moth.111"), plenty::picture(60_000, 4_000)],
            "picture that is too large",
        ),
        ([plenty::journey(3_000), plenty::messages(9_000)].concat(), "Drip 8999."),
    ] {
        tap.says(&packets).unwrap();
        vera.sees(message);
    }
    vera.types("m").sees("All messages").types("g").sees("Only the last 2000 messages").closes();
    is_heard(&mut vera, "still here");
    std::thread::spawn(move || tap.says(&plenty::items(0, 200_000)));
    vera.sees("more than 50000 items");
    assert!(vera.types("\x03").ends().success());
}

/// What would be saved, if it could be.
fn plays_and_binds(vera: &mut Player) {
    is_heard(vera, "before");
    vera.types("m").sees("Not saved").sees("Maps are not saved").closes();
    vera.types("'bind say bound\r").sees("Press").types("K").sees("Vera.toml");
    assert!(!vera.screen().contains("is now"));
    vera.types("'cwindow 3\r");
    is_heard(vera, "after");
    assert!(vera.types("\x03").ends().success());
}

#[test]
#[ignore = "needs the real server"]
fn full_disk_or_read_only_home_loses_nothing_and_play_goes_on() {
    let (server, home) = (server_with_vera(), Home::new());
    home.configure("# mine\nlow-food = 50\n");
    let mut vera = vera_after("exec", &server.address, &home, &[]);
    vera.types("'bind say first\r").sees("Press").types("J").sees("say first");
    assert!(vera.types("\x03").ends().success());
    let settings = || {
        let mut files = home.files();
        // SQLite may leave an empty log and index beside the maps.
        files.retain(|path| !path.ends_with("log") && path.metadata().unwrap().len() > 0);
        files.into_iter().map(|path| (std::fs::read(&path).unwrap(), path)).collect::<Vec<_>>()
    };
    let before = settings();

    plays_and_binds(&mut vera_after(
        "trap '' XFSZ; ulimit -f 0; exec",
        &server.address,
        &home,
        &[],
    ));
    assert_eq!(settings(), before);

    // Root has to give up its right to write anywhere.
    let read_only = "chmod -R a-w .; [ $(id -u) != 0 ] || set -- setpriv --bounding-set -dac_override \"$@\"; exec";
    plays_and_binds(&mut vera_after(read_only, &server.address, &home, &[]));
    assert_eq!(settings(), before);
    assert!(
        std::process::Command::new("chmod")
            .args(["-R", "u+w"])
            .arg(home.path(""))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[ignore = "needs the real server"]
fn damaged_caches_do_not_stop_play() {
    let (server, home, relay) = (server_with_vera(), Home::new(), format!("'{GLYPHFIRE}' relay"));
    let damages: [fn(&mut Vec<u8>); 3] = [
        |file| file.truncate(file.len() / 2),
        |file| file.iter_mut().step_by(50).for_each(|byte| *byte ^= 0x80),
        |_| {},
    ];
    for damage in damages {
        let mut vera = vera_after("exec", &server.address, &home, &["--via-command", &relay]);
        is_heard(&mut vera, "fine");
        assert!(vera.types("\x03").ends().success());
        std::fs::write(
            home.path(".cache/glyphfire/pictures-1.jsonl"),
            "[\"grass.111\",1,0,0,[1,2,3]]\n".repeat(9),
        )
        .unwrap();
        let caches: Vec<_> =
            home.files().into_iter().filter(|path| path.starts_with(home.path(".cache"))).collect();
        assert_eq!(caches.len(), 2);
        for path in caches {
            let mut file = std::fs::read(&path).unwrap();
            damage(&mut file);
            std::fs::write(path, file).unwrap();
        }
    }
}

#[test]
#[ignore = "needs the real server"]
fn two_clients_at_once_keep_each_others_settings() {
    let (servers, home) = ([server_with_vera(), server_with_vera()], Home::new());
    let mut veras =
        servers.each_ref().map(|server| vera_after("exec", &server.address, &home, &[]));
    for keys in [["A", "B"], ["C", "D"], ["E", "F"]] {
        for (vera, key) in veras.iter_mut().zip(keys) {
            vera.types(&format!("'bind -g say word {key}\r{key}"));
        }
        for (vera, key) in veras.iter_mut().zip(keys) {
            vera.sees(&format!("say word {key}"))
                .waits_for("the binding", |vera| !vera.screen().contains("Press"));
        }
    }
    veras.iter_mut().for_each(|vera| assert!(vera.types("\x03").ends().success()));
    for folder in [".config", ".local/share"] {
        let files = home.files().into_iter().filter(|path| path.starts_with(home.path(folder)));
        let saved: String = files.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
        assert!("ABCDEF".chars().all(|key| saved.contains(&format!("say word {key}"))), "{saved}");
    }
}

#[test]
#[ignore = "needs the real server"]
fn password_is_in_no_file_no_child_and_no_screen_and_every_file_is_private() {
    let (server, home) = (server_with_vera(), Home::new());
    let relay =
        format!("umask 77; env > transports-environment; umask 0; exec '{GLYPHFIRE}' relay");
    home.configure("chat-log = 'chat'");
    let config = home.path(".config/glyphfire/config.toml");
    let flags = ["--via-command", &relay, "--record", "game.jsonl"];
    let mut vera = vera_after("umask 0; GLYPHFIRE_LOG=trace exec", &server.address, &home, &flags);
    vera.recording = home.path("game.jsonl");
    vera.commands("party form moths").commands(&format!("time; party passwd {}", &PASSWORD[..8]));
    vera.commands(&format!("dm {PASSWORD}"))
        .types(&format!("'bind dm {PASSWORD}\r"))
        .sees("Press")
        .types("\x1b")
        .sees("? help");
    vera.types("'bind say hello\r").sees("Press").types("K").sees("say hello");
    is_heard(&mut vera, "all quiet");
    assert!(!vera.screen().contains(PASSWORD), "{}", vera.screen());
    assert!(vera.types("\x03").ends().success());

    let files = home.files();
    assert!(files.len() >= 9, "{files:?}");
    for path in files.into_iter().filter(|path| *path != config) {
        let content = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        assert!(
            !content.contains(&PASSWORD[..8]) && !content.contains(&hex::encode(&PASSWORD[..8])),
            "{path:?}"
        );
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{path:?}");
    }
}
