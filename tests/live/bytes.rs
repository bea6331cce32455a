//! The Scorn walk stays near the targets for bytes in docs/performance.md.

use crate::support::game::{DEFAULTS, Game, PLAY_SCREEN, READER, SMALL_LOW, Setup};
use crate::support::relay_host::as_vera;
use crate::support::sshd::save_vera;
use crate::support::{Home, Player, Server, replay_json, scorn_walk, scorn_walk_back};

/// A busy machine walks slowly, and so sees more of the townspeople's moves for each step.
const MARGIN_PERCENT: usize = 10;

const TRANSPORT: &str = concat!("'", env!("CARGO_BIN_EXE_glyphfire"), "' relay | tee link");

/// `count` gives the bytes so far.
fn assert_step_costs_about(target: usize, setup: &Setup, count: impl Fn(&Game) -> usize) {
    assert_walk_costs_about(target, setup.name, &mut Game::start(setup), count);
}

fn assert_walk_costs_about(
    target: usize,
    name: &str,
    game: &mut Game,
    count: impl Fn(&Game) -> usize,
) {
    let (before, keys) = (count(game), scorn_walk());
    game.walks(&keys);
    game.rests();
    let cost = (count(game) - before) / keys.len();
    let report = format!("{name}: {cost} bytes a step, for a target of {target}");
    println!("{report}");
    assert!((1..=target + target * MARGIN_PERCENT / 100).contains(&cost), "{report}");
}

#[test]
#[ignore = "needs the real server"]
fn step_costs_the_terminal_little_more_than_its_target() {
    assert_step_costs_about(170, &DEFAULTS, |game| game.player.bytes_shown);
}

#[test]
#[ignore = "needs the real server"]
fn step_at_low_bandwidth_costs_the_terminal_little_more_than_its_target() {
    assert_step_costs_about(100, &SMALL_LOW, |game| game.player.bytes_shown);
}

#[test]
#[ignore = "needs the real server"]
fn step_in_the_reader_mode_costs_less_than_its_target() {
    assert_step_costs_about(54, &READER, |game| game.player.bytes_shown);
}

#[test]
#[ignore = "needs the real server"]
fn parked_cursor_adds_few_bytes_to_a_step() {
    let parked = Setup { name: "120x40 parked", config: "park-cursor = true", ..DEFAULTS };
    assert_step_costs_about(180, &parked, |game| game.player.bytes_shown);
}

#[test]
#[ignore = "needs the real server"]
fn step_on_a_phone_costs_no_more_than_in_a_large_window() {
    let phone = Setup { name: "50x40 defaults", size: (50, 40), ..DEFAULTS };
    assert_step_costs_about(170, &phone, |game| game.player.bytes_shown);
}

#[test]
#[ignore = "needs the real server"]
fn step_costs_the_link_little_more_than_its_target_on_new_ground_and_in_a_later_run() {
    let relayed = Setup { arguments: &["--via-command", TRANSPORT], ..DEFAULTS };
    let count = |game: &Game| game.home.path("link").metadata().unwrap().len() as usize;
    let mut game = Game::start(&relayed);
    assert_walk_costs_about(70, "the link, on new ground", &mut game, count);
    game.walks(&scorn_walk_back());
    assert_walk_costs_about(
        25,
        "the link, on known ground",
        &mut game.in_a_later_run(&relayed),
        count,
    );
}

#[test]
#[ignore = "needs the real server"]
fn ground_seen_in_a_direct_game_is_taken_from_memory_in_a_relayed_one() {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let floors_after_walking = |arguments: &[&str], key: &str| {
        let client = home.glyphfire(arguments).env("GLYPHFIRE_LOG", "debug");
        let mut vera = Player::recorded(as_vera(client, &server.address), DEFAULTS.size, &home);
        vera.sees(PLAY_SCREEN).sees("@");
        for _ in 0..11 {
            vera.steps(key);
        }
        assert!(vera.types("\x03").ends().success());
        let view = replay_json(&vera.recording, &[])["view"].take();
        let spots = (0..25).flat_map(|x| (0..25).map(move |y| (x, y)));
        spots.map(|(x, y)| view[y][x][0].as_u64()).collect::<Vec<_>>()
    };
    let direct = floors_after_walking(&[], "j");
    floors_after_walking(&[], "k");
    assert_eq!(floors_after_walking(&["--via-command", TRANSPORT], "j"), direct);
    assert!(direct.iter().flatten().count() > 50);

    let log = std::fs::read_to_string(home.path(".local/state/glyphfire/log")).unwrap();
    assert!(log.contains("squares taken from memory") && !log.contains("stale"), "{log}");
}
