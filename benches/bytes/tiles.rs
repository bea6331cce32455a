//! The Scorn walk with the map drawn from pictures, and with glyphs beside it. No peer draws pictures.

use std::time::Duration;

use crate::support::game::{DEFAULTS, Game, Setup, TILES};
use crate::support::{cpu_time, median_and_99th, scorn_walk, scorn_walk_back};

pub const LABEL: &str = "Scorn walk, 120x40 tiles";

fn images(game: &Game) -> (usize, usize) {
    game.player.kitty.as_ref().map_or((0, 0), |kitty| (kitty.images_received, kitty.bytes))
}

/// The walk's bytes, and the processor time of each step, from its key to its last frame.
fn walk(game: &mut Game) -> (usize, Vec<Duration>) {
    let (before, client) = (game.player.bytes_shown, game.player.child.id());
    let step = |key: &String| {
        let start = cpu_time(client);
        game.steps(key);
        cpu_time(client) - start
    };
    let times = scorn_walk().iter().map(step).collect();
    game.rests();
    (game.player.bytes_shown - before, times)
}

fn measure(setup: &Setup) -> String {
    let mut game = Game::start(setup);
    game.player.watches_for(Duration::from_secs(3));
    let first_screen = game.player.bytes_shown;
    let (first_walk, first_times) = walk(&mut game);
    let (count, _) = images(&game);
    game.walks(&scorn_walk_back());
    let (second_walk, second_times) = walk(&mut game);
    let [first, second] = [first_times, second_times].map(|times| median_and_99th(times).0);
    let megabytes = game.player.process_figure("VmHWM") as f64 * 1024.0 / 1e6;
    let step = second_walk / scorn_walk().len();
    format!(
        "| {} | {first_screen} | {first_walk} | {count} | {step} | {first:.2}, {second:.2} | {megabytes:.1} |",
        setup.name
    )
}

pub fn print() {
    println!(
        "\n| Terminal | First screen | First walk | Images by then | A step of the second | Its ms, first and second | MB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let low = Setup {
        name: "120x40 tiles, low",
        arguments: &["--tiles", "map", "--bandwidth", "low"],
        ..TILES
    };
    for setup in [DEFAULTS, TILES, low] {
        println!("{}", measure(&setup));
    }
}
