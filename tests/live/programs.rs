//! External scripts as real processes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::support::sshd::save_vera;
use crate::support::{Home, PASSWORD, Player, Server, wait_until};

const MANUAL: &str = include_str!("../../docs/external-scripts.md");

fn install(home: &Home, name: &str, source: &str) {
    fs::write(home.path(name), source).unwrap();
    fs::set_permissions(home.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap_or_default()
}

fn log_in(server: &Server, home: &Home, script: &str) -> Player {
    let login = [&server.address, "--account", "ada", "--character", "Vera", "--script", script];
    Player::recorded(home.glyphfire(&login).env("GLYPHFIRE_PASSWORD", PASSWORD), (120, 40), home)
}

/// An orphan stays a zombie for as long as init takes to reap it.
fn is_alive(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
#[ignore = "needs the real server"]
fn scripts_of_the_manual_do_what_it_says() {
    let (server, home) = (Server::start(), Home::new());
    let snippets = MANUAL.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let names = snippets.map(|snippet| {
        let name = snippet.split_whitespace().nth(2).unwrap();
        install(&home, name, snippet);
        name
    });
    assert_eq!(Vec::from_iter(names), ["whoami.sh", "repeat.sh", "highlight.sh"]);

    let mut vera = Player::new_in_scorn(&server, &home, (120, 40));
    vera.types("'script whoami.sh\r").sees("write ./whoami.sh");
    vera.types("'script ./whoami.sh\r").sees("Player: Vera the human, on 127.0.0.1");
    vera.sees("whoami.sh has finished");
    vera.types("'script ./repeat.sh 3 search\r").sees("Done 3 times.");
    assert_eq!(vera.commands_sent().iter().filter(|command| *command == "search").count(), 3);
    vera.types("'script ./highlight.sh oats\r").sees("Listening for oats.");
    vera.types("\"any oats\r").sees("!! You say: any oats");
}

#[test]
#[ignore = "needs the real server"]
fn scripts_that_flood_or_stall_leave_the_game_playable() {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_in_scorn(&server, &home, (120, 40));
    for (script, report) in [
        ("yes draw 3 again", "over 1000 messages"),
        ("cat /dev/zero", "a line of over 8192 bytes"),
        ("yes request map all", "yes is not reading"),
    ] {
        vera.types(&format!("'script {script}\r")).sees(report);
    }
    install(&home, "grumble", "#!/bin/sh\nexec yes \"$(printf 'gr\\033[2Jr')\" >&2");
    vera.types("'script ./grumble\r'script yes unmonitor\r'script yes issue 0 1 stay\r");
    vera.waits_for("the flood", |vera| vera.commands_sent().contains(&"stay".into()));
    vera.types("\"still here\r").sees("You say: still here");
    vera.waits_for("the log to be cut short", |_| {
        read(&home, ".local/state/glyphfire/log").contains("the rest of its stderr is left out")
    });
    let log = read(&home, ".local/state/glyphfire/log");
    assert_eq!(log.matches("script grumble: gr[2Jr\n").count(), 1000);
    assert_eq!(vera.process_figure("Threads"), 1);

    let children = format!("/proc/{0}/task/{0}/children", vera.child.id());
    vera.types("'scriptkillall\r").waits_for("every child to be reaped", |_| {
        fs::read_to_string(&children).unwrap().is_empty()
    });
}

#[test]
#[ignore = "needs the real server"]
fn script_is_kept_from_the_password_and_the_terminal_and_never_outlives_the_client() {
    const STUBBORN: &str = r#"#!/bin/sh
        trap '' HUP TERM
        env >environment
        for stream in 0 1 2; do test -t $stream && echo $stream >>terminals; done
        sleep 600 &
        echo $$ $! >processes
        echo "watch tick"
        read -r verb name _
        echo "draw 0 heard $verb $name"
        exec sleep 600"#;
    let server = Server::start();
    save_vera(&server);
    let endings: [fn(&mut Player); 4] = [
        |vera| _ = vera.types("'scriptkill\r").sees("stubborn has been ended"),
        |vera| assert!(vera.types("\x03").ends().success()),
        |vera| _ = vera.hangs_up().ends(),
        |vera| _ = vera.gets(Signal::KILL),
    ];
    for end in endings {
        let home = Home::new();
        install(&home, "stubborn", STUBBORN);
        let mut vera = log_in(&server, &home, "./stubborn");
        vera.sees("heard watch tick");
        let environment = read(&home, "environment");
        assert!(environment.contains("CF_PLAYER_NAME=Vera") && !environment.contains(PASSWORD));
        assert_eq!(read(&home, "terminals"), "");

        let processes = read(&home, "processes");
        let living = || processes.split_whitespace().filter(|process| is_alive(process)).count();
        assert_eq!(living(), 2);
        end(&mut vera);
        wait_until("the script and its child to end", || living() == 0);
    }
}
