//! What play costs in terminal bytes: glyphfire, ratatui's stock backend and ncurses, on the same
//! frames of a game against the real server.
//!
//! Arguments narrow the runs to those whose label has them all: `-- walk 80x24`.

#[path = "../../tests/support/mod.rs"]
mod support;

mod frames;
mod ncurses;
mod profile;
mod ratatui_backend;
mod report;
mod scenarios;
mod tiles;

use ncurses::Ncurses;
use profile::Profile;
use report::{Cost, Measurement};
use scenarios::{SCENARIOS, SCORN_WALK, Scenario};
use support::game::{self, CENTRED, DEFAULTS, Game, SMALL, SMALL_LOW, Setup};

fn measure(scenario: &'static Scenario, setup: &'static Setup, ncurses: &Ncurses) -> Measurement {
    let mut game = Game::start(setup);
    let first_screen_ends = game.player.reads.len();
    (scenario.prepare)(&mut game);
    game.rests();
    let scenario_starts = game.player.reads.len();
    (scenario.play)(&mut game);
    game.rests();
    let peak_kibibytes = game.player.process_figure("VmHWM");
    let reads = game.into_reads();

    let (before, during) = reads.split_at(scenario_starts);
    let (before, during) = (frames::writes(before), frames::writes(during));
    let frames = frames::Frames::shown_by(&before, &during, setup.size);
    let peer_cost = |name: &str, writes: Vec<Vec<u8>>| {
        frames.assert_reproduced_by(name, &writes);
        // The first write only paints the screen that the scenario starts from.
        Cost::of(&writes[1..])
    };
    let login = frames::writes(&reads[..first_screen_ends]);
    Measurement {
        scenario,
        setup,
        frames: frames.screens.len() - 1,
        glyphfire: Cost::of(&during),
        ratatui: peer_cost("ratatui", ratatui_backend::draw(&frames)),
        ncurses: peer_cost("ncurses", ncurses.draw(&frames)),
        profile: Profile::of(&during.concat()),
        first_screen: frames::bytes_from_first_showing(game::PLAY_SCREEN, &login, setup.size),
        peak_kibibytes,
    }
}

fn main() {
    let filters: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let runs = SCENARIOS.iter().flat_map(|scenario| {
        let extra = (scenario.name == SCORN_WALK).then_some(&SMALL);
        let setups = [&DEFAULTS, &CENTRED, &SMALL_LOW].into_iter().chain(extra);
        setups.map(move |setup| (scenario, setup, format!("{}, {}", scenario.name, setup.name)))
    });
    let is_wanted = |label: &str| filters.iter().all(|word| label.contains(word));
    let runs: Vec<_> = runs.filter(|(.., label)| is_wanted(label)).collect();
    let has_tiles = is_wanted(tiles::LABEL);
    assert!(!runs.is_empty() || has_tiles, "no run has all of {filters:?} in its label");
    if !runs.is_empty() {
        compare_with_peers(runs);
    }
    if has_tiles {
        tiles::print();
    }
}

fn compare_with_peers(runs: Vec<(&'static Scenario, &'static Setup, String)>) {
    let ncurses = &Ncurses::compile();
    // Each run has a world of its own, and mostly waits for that server's clock.
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let start = |(scenario, setup, label)| {
            let thread = std::thread::Builder::new().name(label);
            thread.spawn_scoped(scope, move || measure(scenario, setup, ncurses)).unwrap()
        };
        let threads: Vec<_> = runs.into_iter().map(start).collect();
        threads.into_iter().map(|thread| thread.join()).collect()
    });
    let failures = outcomes.iter().filter(|outcome| outcome.is_err()).count();
    report::print(&outcomes.into_iter().flatten().collect::<Vec<_>>());
    assert_eq!(failures, 0, "some runs failed, and are missing from the tables");
}
