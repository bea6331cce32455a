//! The real server's pictures, as a terminal with kitty's graphics decodes them.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rustix::process::Signal;

use crate::support::game::{Game, Setup, TILES};
use crate::support::kitty::{Kitty, Pixels};
use crate::support::relay_host::as_vera;
use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, Player, Server, packets, replay_json};

const TRANSPORT: &str = concat!("'", env!("CARGO_BIN_EXE_glyphfire"), "' relay");

/// A column and a row of the view, and the pixels there.
type Tile = ((usize, usize), Vec<[u8; 4]>);

/// Each square in view that holds only faces of one tile, composed here from the recording's own packets.
fn expected_tiles(recording: &Path) -> Vec<Tile> {
    let received = packets(recording, "s2c");
    let images = received.iter().filter_map(|packet| packet.strip_prefix(b"image2 "));
    let faces: HashMap<u64, Pixels> = images
        .map(|body| (u16::from_be_bytes([body[2], body[3]]).into(), Pixels::decode(&body[9..])))
        .collect();
    let view = replay_json(recording, &[])["view"].take();
    let squares = (0..25).flat_map(|x| (0..25).map(move |y| (x, y)));
    let tiles = squares.filter_map(|(x, y)| {
        let layers =
            view[y][x].as_array()?.iter().filter_map(|face| face.as_u64().filter(|&id| id > 0));
        let layers = layers.map(|id| faces.get(&id).filter(|it| it.rgba.len() == 32 * 32));
        let layers = layers.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let pixel = |index: usize| {
            let opaque = layers.iter().rev().map(|face| face.rgba[index]).find(|it| it[3] >= 128);
            opaque.map_or([0, 0, 0, 255], |[red, green, blue, _]| [red, green, blue, 255])
        };
        Some(((x, y), (0..32 * 32).map(pixel).collect()))
    });
    tiles.collect()
}

/// Waits until the screen, at some offset, has the right pixels in four of five such squares. Large
/// buildings reach into the others, and townspeople move.
fn sees_the_town(player: &mut Player, recording: &Path) {
    player.waits_for("the town's pixels", |player| {
        // The check is slow, and the terminal takes nothing meanwhile.
        player.waits_for("the pictures to stop coming", |player| {
            let before = player.bytes_shown;
            player.watches_for(Duration::from_secs(1)).bytes_shown < before + 2_000
        });
        let (expected, shown) =
            (expected_tiles(recording), player.kitty.as_ref().unwrap().shown(&player.terminal));
        let matches = |(left, top): (usize, usize)| {
            let is_right = |((x, y), pixels): &&Tile| {
                shown.get(&(2 * (left + x), top + y)).is_some_and(|it| it.frames[0].rgba == *pixels)
            };
            expected.iter().filter(is_right).count()
        };
        let best = (0..21).flat_map(|left| (0..8).map(move |top| (left, top))).map(matches).max();
        expected.len() > 150 && best > Some(expected.len() * 8 / 10)
    });
}

fn images_held(player: &Player) -> usize {
    player.kitty.as_ref().unwrap().images.len()
}

#[test]
#[ignore = "needs the real server"]
fn town_is_drawn_from_its_pictures_in_play_and_in_a_replay_and_leaving_deletes_them() {
    let mut game = Game::start(&TILES);
    let recording = game.player.recording.clone();
    sees_the_town(&mut game.player, &recording);
    game.player.types("\x1a").waits_for("a suspend to delete them", |it| images_held(it) == 0);
    sees_the_town(game.player.gets(Signal::CONT), &recording);
    assert!(game.player.gets(Signal::TERM).ends().success());
    assert_eq!(images_held(&game.player), 0);

    let home = Home::new();
    let replay =
        home.glyphfire(&["replay", "--tiles", "map"]).arg(&recording).env("TMUX_PANE", "%0");
    let mut viewer = Player::spawn(replay, TILES.size);
    viewer.kitty = Some(Kitty::new());
    sees_the_town(viewer.types("++++").sees("The recording ends"), &recording);
}

#[test]
#[ignore = "needs the real server"]
fn pictures_come_through_the_relay_and_in_a_later_run_from_the_cache() {
    let relayed = Setup { arguments: &["--tiles", "map", "--via-command", TRANSPORT], ..TILES };
    let mut game = Game::start(&relayed);
    let recording = game.player.recording.clone();
    sees_the_town(&mut game.player, &recording);

    let mut game = game.in_a_later_run(&relayed);
    sees_the_town(&mut game.player, &recording);
    let earlier = packets(&recording, "s2c");
    assert!(game.player.received("image2 ").iter().all(|image| !earlier.contains(image)));
}

#[test]
#[ignore = "needs the real server"]
fn tmux_passes_pictures_on_if_it_is_allowed_to() {
    let server = Server::start();
    save_vera(&server);
    for allows in ["on", "off"] {
        let home = Home::new();
        home.configure("tiles = 'map'");
        let config = format!(
            "set -g status off\nset -g allow-passthrough {allows}\nset -g destroy-unattached on"
        );
        std::fs::write(home.path("tmux.conf"), config).unwrap();
        let tmux = home
            .command("tmux")
            .arg("-S")
            .arg(home.path("socket"))
            .arg("-f")
            .arg(home.path("tmux.conf"));
        let mut player = Player::recorded(
            as_vera(tmux.args(["new-session", GLYPHFIRE]), &server.address),
            TILES.size,
            &home,
        );
        player.kitty = Some(Kitty::new());
        let recording = player.recording.clone();
        match allows {
            "on" => sees_the_town(player.sees("? help"), &recording),
            _ => _ = player.sees("allow-passthrough").sees("@"),
        }
        player.types("\x03").ends();
        assert_eq!(images_held(&player), 0);
    }
}
