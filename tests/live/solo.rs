use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::headless::{Bot, run};
use crate::support::{GLYPHFIRE, Home, PASSWORD, Player, server_root, wait_until};

const SOLO: [&str; 5] = ["solo", "--account", "ada", "--character", "Vera"];
const WORLD: &str = ".local/share/glyphfire/world";

/// `dm secret` works in its world.
fn home_with_a_dungeon_master() -> Home {
    let home = Home::new();
    fs::create_dir_all(home.path(WORLD).join("conf")).unwrap();
    fs::write(home.path(WORLD).join("conf/dm_file"), "*:secret:*\n").unwrap();
    home
}

fn solo(home: &Home) -> Player {
    solo_on(Path::new(server_root()), home)
}

fn solo_on(server: &Path, home: &Home) -> Player {
    let command = home.glyphfire(&SOLO).env("GLYPHFIRE_PASSWORD", PASSWORD);
    let command = command.env("GLYPHFIRE_SERVER_ROOT", server);
    let mut player = Player::recorded(command, (80, 24), home);
    player.sees("Vera, human").sees("@").settles();
    player
}

/// The supervisor and the server both work in the world's folder.
fn processes_in(home: &Home) -> Vec<Pid> {
    let processes = fs::read_dir("/proc").unwrap().flatten().filter(|process| {
        process.path().join("cwd").read_link().is_ok_and(|it| it.starts_with(home.path(WORLD)))
    });
    processes.filter_map(|it| Pid::from_raw(it.file_name().to_str()?.parse().ok()?)).collect()
}

fn arranges(bot: &mut Bot, commands: &str) {
    bot.does("dm secret");
    bot.does(&format!("{commands};nodm"));
}

/// What the server says to one line.
fn hears(bot: &mut Bot, line: &str) -> String {
    Vec::from_iter(bot.does(line).lines()).join("\n")
}

#[test]
#[ignore = "needs the real server"]
fn every_way_out_saves_the_character_and_leaves_no_process() {
    let home = home_with_a_dungeon_master();
    let ways_out: [fn(&mut Player) -> &mut Player; 4] = [
        |vera| vera.types("\x03"),
        Player::hangs_up,
        |vera| vera.gets(Signal::TERM),
        |vera| vera.gets(Signal::KILL),
    ];

    for (round, leave) in ways_out.into_iter().enumerate() {
        let mut vera = solo(&home);
        vera.sees(&format!(" {}/2.0k", round * 100)).arranges(&["addexp Vera 100"]);
        assert!(!processes_in(&home).is_empty());
        leave(vera.sees(&format!(" {}/2.0k", round * 100 + 100)));
        vera.waits_for("the exit", |vera| vera.child.try_wait().unwrap().is_some());
        wait_until("the server to go", || processes_in(&home).is_empty());
    }
    solo(&home).sees(" 400/2.0k").types("\x03").ends();
}

#[test]
#[ignore = "needs the real server"]
fn a_shutdown_that_signals_every_process_loses_nothing() {
    let home = home_with_a_dungeon_master();
    let mut vera = solo(&home);
    vera.arranges(&["addexp Vera 100"]).sees(" 100/2.0k");
    let mut processes = processes_in(&home);
    assert_eq!(processes.len(), 2);
    // The server is first, as in the worst case. At a logout, systemd sends SIGHUP as well.
    processes.sort_by_key(|it| {
        let name = fs::read_to_string(format!("/proc/{}/comm", it.as_raw_pid())).unwrap();
        !name.starts_with("crossfire")
    });
    processes.push(Pid::from_child(&vera.child));
    for process in processes {
        kill_process(process, Signal::TERM).unwrap();
        let _already_gone = kill_process(process, Signal::HUP);
    }
    vera.ends();
    wait_until("the server to go", || processes_in(&home).is_empty());
    solo(&home).sees(" 100/2.0k");
}

#[test]
#[ignore = "needs the real server"]
fn the_gate_opens_to_its_password_and_the_quest_is_finished() {
    let home = home_with_a_dungeon_master();
    let mut vera = solo(&home);
    vera.arranges(&["goto /scorn/misc/gatehouse"]).steps("l").steps("k");
    vera.does("\"open\r").sees("1 ").does("1");
    assert!(vera.commands_sent().contains(&"say people".into()));

    vera.does("\"chain\r").steps("l").steps("l").steps("l");
    vera.waits_for("the quest to be finished", |vera| {
        let messages = vera.received("drawextinfo ");
        let mut messages = messages.iter().map(|it| String::from_utf8_lossy(it));
        messages.any(|it| it.contains("Getting Out of Scorn") && it.contains("completed"))
    });
}

#[test]
#[ignore = "needs the real server"]
fn money_in_the_bank_and_mail_outlast_the_game() {
    let home = home_with_a_dungeon_master();
    let to_the_teller = "north;north;north;northwest;northwest;west;west;west;west";
    let to_the_clerk = "west;northwest;northwest;northwest";
    let mut vera = Bot::start(GLYPHFIRE, &SOLO, &home);
    arranges(&mut vera, "addexp Vera 100;create 150 platinacoin;goto /scorn/shops/bank");
    vera.does(&format!("{to_the_teller};say deposit 7 platinum"));
    drop(vera);

    // The post office knows a character only from its second login.
    let mut vera = Bot::start(GLYPHFIRE, &SOLO, &home);
    arranges(&mut vera, "goto /scorn/shops/IPO_scorn");
    vera.does(&format!("{to_the_clerk};say mailscroll Vera"));
    vera.does("say pen");
    vera.does("take mailscroll;take pen;apply pen;mark mailscroll;use_skill inscription hello");
    // A step closes the mailbox, which sends the letter.
    let heard = hears(&mut vera, "west;apply;drop mailscroll;east;west");
    assert!(heard.contains("to Vera sent"), "{heard}");
    drop(vera);

    let mut vera = Bot::start(GLYPHFIRE, &SOLO, &home);
    assert!(hears(&mut vera, "apply").contains("1 mail"));
    arranges(&mut vera, "goto /scorn/shops/bank");
    assert!(hears(&mut vera, &format!("{to_the_teller};say balance")).contains("7 platinum"));
}

#[test]
#[ignore = "needs the real server"]
fn a_scripted_animation_plays() {
    let home = home_with_a_dungeon_master();
    let mut vera = Bot::start(GLYPHFIRE, &SOLO, &home);
    arranges(&mut vera, "goto /test/cfanim");
    vera.does(&format!("east;east{}", ";southeast".repeat(7)));
    let mut heard = hears(&mut vera, "say take_drop");
    wait_until("the farmer to set out", || {
        heard += &hears(&mut vera, "run_stop");
        heard.contains("emerald")
    });
}

#[test]
#[ignore = "needs the real server"]
fn a_world_that_ran_without_plugins_says_so_and_is_whole_once_it_has_them() {
    let (home, stock) = (home_with_a_dungeon_master(), Path::new(server_root()));
    let bare = home.path("bare");
    for part in ["usr/sbin", "usr/share", "etc"] {
        fs::create_dir_all(bare.join(part).parent().unwrap()).unwrap();
        symlink(stock.join(part), bare.join(part)).unwrap();
    }
    let mut vera = solo_on(&bare, &home);
    vera.arranges(&["addexp Vera 100"]).steps("j").steps("j").steps("l").does("\"hi\r");
    assert!(vera.types("\x03").ends().success());
    vera.sees("warning: Most dialogue");

    solo(&home).steps("j").steps("j").steps("l").does("\"hi\r").sees("NPC");
}

#[test]
#[ignore = "needs the real server"]
fn a_restored_backup_is_the_world_as_it_started_then() {
    let home = home_with_a_dungeon_master();
    for experience in [" 100/2.0k", " 200/2.0k"] {
        solo(&home).arranges(&["addexp Vera 100"]).sees(experience).types("\x03").ends();
    }
    for (backup, experience) in [("1", " 100/2.0k"), ("2", " 200/2.0k")] {
        assert!(run(GLYPHFIRE, &["solo", "--restore", backup], "", "", &home).status.success());
        solo(&home).sees(experience).types("\x03").ends();
    }
}
