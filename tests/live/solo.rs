use rustix::process::Signal;

use crate::support::{Home, PASSWORD, Player, server_root, wait_until};

fn solo(home: &Home) -> Player {
    let command = home.glyphfire(&["solo", "--account", "ada", "--character", "Vera"]);
    let command =
        command.envs([("GLYPHFIRE_PASSWORD", PASSWORD), ("GLYPHFIRE_SERVER_ROOT", server_root())]);
    let mut player = Player::recorded(command, (80, 24), home);
    player.sees("Vera, human").sees("@").settles();
    player
}

/// The supervisor and the server both work in the world's folder.
fn processes_in(home: &Home) -> usize {
    let folders = std::fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.path().join("cwd").read_link().ok());
    folders.filter(|folder| folder.starts_with(home.path(".local"))).count()
}

#[test]
#[ignore = "needs the real server"]
fn every_way_out_saves_the_character_and_leaves_no_process() {
    let home = Home::new();
    std::fs::create_dir_all(home.path(".local/share/glyphfire/world/conf")).unwrap();
    std::fs::write(home.path(".local/share/glyphfire/world/conf/dm_file"), "*:secret:*\n").unwrap();
    let ways_out: [fn(&mut Player) -> &mut Player; 4] = [
        |vera| vera.types("\x03"),
        Player::hangs_up,
        |vera| vera.gets(Signal::TERM),
        |vera| vera.gets(Signal::KILL),
    ];

    for (round, leave) in ways_out.into_iter().enumerate() {
        let mut vera = solo(&home);
        vera.sees(&format!(" {}/2.0k", round * 100)).arranges(&["addexp Vera 100"]);
        assert!(processes_in(&home) > 0);
        leave(vera.sees(&format!(" {}/2.0k", round * 100 + 100)));
        vera.waits_for("the exit", |vera| vera.child.try_wait().unwrap().is_some());
        wait_until("the server to go", || processes_in(&home) == 0);
    }
    solo(&home).sees(" 400/2.0k").types("\x03").ends();
}
