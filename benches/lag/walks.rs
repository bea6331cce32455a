//! What is measured: the answer to a key, and the time of a step.

use std::time::{Duration, Instant};

use crate::support::{Player, median_and_99th, scorn_walk};
use crate::ways::Game;

/// A little slower than the character walks on a road.
const BETWEEN_TAPS: Duration = Duration::from_millis(170);
const KEY_REPEAT: Duration = Duration::from_millis(33);

const KEYS: [&str; 9] = ["y", "k", "u", "h", "", "l", "b", "j", "n"];
const MAP_COLUMNS: usize = 90;

fn player_on(vera: &Player) -> Option<(usize, usize)> {
    let screen = vera.screen();
    let column = |row: &str| row.chars().take(MAP_COLUMNS).position(|it| it == '@');
    screen.lines().enumerate().find_map(|(y, row)| Some((column(row)?, y)))
}

/// How long the `@` takes to move after the key, if it does so within `limit`.
pub fn time_to_move(vera: &mut Player, key: &str, limit: Duration) -> Option<Duration> {
    let (before, start) = (player_on(vera), Instant::now());
    vera.types(key);
    while start.elapsed() < limit {
        if player_on(vera.watches_for(Duration::from_micros(200)))
            .is_some_and(|now| Some(now) != before)
        {
            return Some(vera.reads.last().unwrap().0.saturating_duration_since(start));
        }
    }
    None
}

/// Taps the Scorn walk, each key once the last has shown, and steers back after a surprise.
/// Gives the cells for the median, the share that is predicted, the share of those that is wrong, and the bytes.
pub fn tap_scorn_walk(game: &mut Game) -> String {
    let (mut times, mut wrong, mut place, mut goal) = (Vec::new(), 0, (0, 0), (0, 0));
    let (limit, bytes) = (Duration::from_millis(900) + game.round_trip, game.vera.bytes_shown);
    for key in scorn_walk() {
        let index = KEYS.iter().position(|it| **it == key).unwrap() as i32;
        goal = (goal.0 + index % 3 - 1, goal.1 + index / 3 - 1);
        for _try in 0..20 {
            let step = (i32::signum(goal.0 - place.0), i32::signum(goal.1 - place.1));
            if step == (0, 0) {
                break;
            }
            let time =
                time_to_move(&mut game.vera, KEYS[(step.0 + 1 + 3 * (step.1 + 1)) as usize], limit);
            times.extend(time);
            place = (place.0 + step.0, place.1 + step.1);
            let pause = BETWEEN_TAPS.saturating_sub(time.unwrap_or_default());
            let has_snapped_back = time_to_move(&mut game.vera, "", pause).is_some();
            if has_snapped_back || time.is_none() {
                game.rests();
                place = game.tap.traffic().place;
            }
            wrong += usize::from(has_snapped_back);
        }
    }
    game.rests();
    let steps = game.tap.traffic().steps.len();
    // A step that has shown but was never taken was predicted wrongly, even if no snap was caught.
    let wrong = wrong.max(times.len().saturating_sub(steps));
    // A step that shows sooner than a round trip has not waited for the server.
    let predicted = times.iter().filter(|&&time| time < game.round_trip).count();
    let shares = match game.round_trip.is_zero() {
        true => String::new(),
        false => format!("{predicted} of {}; {wrong}", times.len()),
    };
    let bytes = (game.vera.bytes_shown - bytes) / steps;
    format!("{:.1} ms | {shares} | {bytes}", median_and_99th(times).0)
}

/// Lets `walk` run a few times, and gives the mean time between the steps of each run.
fn time_a_step(game: &mut Game, runs: usize, mut walk: impl FnMut(&mut Player, usize)) -> String {
    let (mut time, mut gaps) = (Duration::ZERO, 0);
    for run in 0..runs {
        let before = game.tap.traffic().steps.len();
        walk(&mut game.vera, run);
        game.rests();
        if let steps @ [first, .., last] = &game.tap.traffic().steps[before..] {
            (time, gaps) = (time + (*last - *first), gaps + steps.len() as u32 - 1);
        }
    }
    format!("{} ms ({gaps})", (time / gaps).as_millis())
}

/// Explores for a while, travels between there and the start, and holds a key as a dungeon master.
pub fn time_steps(game: &mut Game) -> String {
    game.vera.types("'note anvil\r").watches_for(BETWEEN_TAPS);
    let explore = time_a_step(game, 3, |vera, _| {
        vera.types("o").watches_for(Duration::from_secs(8)).types("\x1b");
    });
    game.vera.types("'note bellows\r").watches_for(BETWEEN_TAPS);
    let travel = time_a_step(game, 4, |vera, run| {
        vera.types(["'go anvil\r", "'go bellows\r"][run % 2]).watches_for(Duration::from_secs(2));
        while vera.screen().contains("Travelling") {
            vera.watches_for(BETWEEN_TAPS);
        }
    });
    game.vera.types("'dm secret\r'goto /world/world_105_115\r");
    game.rests();
    let held = time_a_step(game, 1, |vera, _| {
        let start = Instant::now();
        for repeat in 1..=240 {
            vera.types("j").watches_for(
                (start + KEY_REPEAT * repeat).saturating_duration_since(Instant::now()),
            );
        }
    });
    format!("{travel} | {explore} | {held}")
}

/// An external script issues 129 steps at once, as a dungeon master, and waits for them.
pub fn time_script(game: &mut Game) -> String {
    let steps = (0..129).map(|step| format!("echo issue 1 1 {}\n", ["east", "west"][step / 3 % 2]));
    std::fs::write(game.home.path("walk"), steps.collect::<String>() + "echo sync 0; read -r done")
        .unwrap();
    game.vera.types("'dm secret\r");
    game.rests();
    let start = Instant::now();
    game.vera.types("'script sh walk\r").sees("has finished");
    format!("{:.1} s", start.elapsed().as_secs_f64())
}
