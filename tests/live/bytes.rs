//! The Scorn walk stays near the targets for bytes in docs/performance.md.

use crate::support::game::{DEFAULTS, Game, SMALL_LOW, Setup};
use crate::support::scorn_walk;

/// A busy machine walks slowly, and so sees more of the townspeople's moves for each step.
const MARGIN_PERCENT: usize = 10;

/// `count` gives the bytes so far.
fn assert_step_costs_about(target: usize, setup: &Setup, count: impl Fn(&Game) -> usize) {
    let (mut game, keys) = (Game::start(setup), scorn_walk());
    let before = count(&game);
    game.walks(&keys);
    game.rests();
    let cost = (count(&game) - before) / keys.len();
    let report = format!("{}: {cost} bytes a step, for a target of {target}", setup.name);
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
fn step_costs_the_link_little_more_than_its_target() {
    const TRANSPORT: &str = concat!("'", env!("CARGO_BIN_EXE_glyphfire"), "' relay | tee link");
    let relayed = Setup { name: "the link", arguments: &["--via-command", TRANSPORT], ..DEFAULTS };
    assert_step_costs_about(70, &relayed, |game| {
        game.home.path("link").metadata().unwrap().len() as usize
    });
}
