//! What works without a relay works with one, and a character's set-up follows it.

use std::fs;

use super::{Stage, says};
use crate::support::relay_host::{as_vera, write_script};
use crate::support::{PASSWORD, Player, packets, replay_json, scorn_walk};

#[test]
#[ignore = "needs the real server"]
fn recording_of_a_relayed_walk_replays_to_what_a_direct_client_sees() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    for key in &scorn_walk()[..14] {
        vera.steps(key);
    }
    says(&mut vera, "well met");
    assert!(vera.types("\x03").ends().success());
    stage.wait_for_no_relay();
    assert_eq!(vera.steps_taken(), 14);
    assert!(!String::from_utf8_lossy(&packets(&vera.recording, "c2s").concat()).contains(PASSWORD));

    let login = as_vera(stage.home.glyphfire(&[]), &stage.server.address);
    let direct = super::in_play(Player::recorded(login, (120, 40), &stage.home));
    let floors = |player: &Player| {
        let view = &replay_json(&player.recording, &[])["view"];
        let middle = (10..15).flat_map(|x| (10..15).map(move |y| (x, y)));
        middle.map(|(x, y)| view[x][y][0].clone()).collect::<Vec<_>>()
    };
    assert!(floors(&direct).iter().filter(|floor| !floor.is_null()).count() > 9);
    assert_eq!(floors(&vera), floors(&direct));
}

#[test]
#[ignore = "needs the real server"]
fn external_script_that_watches_the_map_gets_lines() {
    let stage = Stage::set();
    let watcher = r#"echo "watch map2"; echo "draw 0 watching"
        read -r verb name number _ && echo "draw 0 heard $verb $name ${number:+and numbers}"
        cat >/dev/null"#;
    write_script(&stage.home.path("watcher"), watcher);
    let mut vera = stage.vera();
    vera.types("'script ./watcher\r").sees("watching").steps("j");
    vera.sees("heard watch map2 and numbers");
}

#[test]
#[ignore = "needs the real server"]
fn binding_and_quick_slot_follow_the_character_to_another_machine() {
    let mut stage = Stage::set();
    let mut vera = stage.vera();
    vera.types("'bind say bound elsewhere\r").sees("Press the key").types("X").sees("Vera.toml");
    vera.types("i/sack\r\x1bOQ").sees("Quick slot 2").types("e").sees("That is: sack");
    stage.change_machines(vera);

    let mut vera = stage.vera();
    vera.types("X").sees("You say: bound elsewhere");
    vera.types("q2").waits_for("the sack to be applied", |vera| vera.has_sent("apply "));
}

#[test]
#[ignore = "needs the real server"]
fn atlas_on_the_host_reaches_the_client_and_is_downloaded_once() {
    let stage = Stage::set();
    let atlases = stage.host.sshd.home.path(".local/share/glyphfire/atlases");
    let atlas =
        include_str!("../../../src/faces/atlas.tsv").replace("\tcobblestones", "\tmoonrock");
    fs::create_dir_all(&atlases).unwrap();
    fs::write(atlases.join(format!("{}.tsv", stage.server.address)), atlas).unwrap();

    let [cold, warm] = [(); 2].map(|()| {
        let [_, before] = stage.host.proxy.bytes();
        assert!(stage.vera().types("xjj").sees("moonrock").types("\x03").ends().success());
        stage.wait_for_no_relay();
        stage.host.proxy.bytes()[1] - before
    });
    assert!(warm < cold / 4, "{cold} bytes, and then {warm}");
}
