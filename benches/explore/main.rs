//! Measures explore, map memory and travel on the real server, against its own map files.
//!
//! `cargo bench --bench explore -- --help` lists the options. It fails if a target is missed.

#[path = "../../tests/support/mod.rs"]
mod support;

mod entrances;
mod forwarder;
mod journey;
mod memory;
mod objects;
mod overlay;
mod report;
mod sample;
mod stage;
mod survey;
mod truth;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};
use itertools::Itertools;

use overlay::Overlay;
use truth::World;

#[derive(Parser)]
struct Options {
    /// Paths of maps to explore, such as /scorn/misc/library, in place of drawn ones
    maps: Vec<String>,

    /// Run one part [default: both, unless maps are named]
    #[arg(long)]
    only: Option<Part>,

    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// How many maps to draw
    #[arg(long, default_value_t = 200, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    count: usize,

    /// How many servers to play on at once
    #[arg(long, default_value_t = 3, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    jobs: usize,

    /// The server's tick, which is 120 in an ordinary game
    #[arg(long, default_value_t = 3)]
    tick_ms: u64,

    /// The time limit for one `explore` or `go`
    #[arg(long, default_value_t = 300)]
    seconds: u64,

    /// Show each map as it ends, and draw the squares that were missed
    #[arg(long)]
    verbose: bool,

    /// The client to measure, from GLYPHFIRE_CLIENT_BINARY
    #[arg(skip = std::env::var("GLYPHFIRE_CLIENT_BINARY").unwrap_or(support::GLYPHFIRE.into()))]
    binary: String,

    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Maps,
    Journey,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let only = options.only.or((!options.maps.is_empty()).then_some(Part::Maps));
    let world = World::new(Path::new(support::server_root()).join(overlay::DATA));
    let overlay = Overlay::new();
    let mut is_met = true;
    if only != Some(Part::Journey) {
        is_met &= explore_maps(&world, &overlay, &options);
    }
    if only != Some(Part::Maps) {
        is_met &= journey::run(&world, &overlay, &options);
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn explore_maps(world: &World, overlay: &Overlay, options: &Options) -> bool {
    let draws = sample::draw(world, options);
    overlay.tame(world, draws.iter().map(|it| &it.map));
    let queue = Mutex::new(draws.iter());
    let work = || survey::run(world, overlay, options, || queue.lock().unwrap().next());
    let mut outcomes = std::thread::scope(|scope| {
        let workers = (0..options.jobs.min(draws.len())).map(|_| scope.spawn(work)).collect_vec();
        workers.into_iter().flat_map(|it| it.join().unwrap()).collect_vec()
    });
    outcomes.sort_by_key(|it| &it.draw.map);
    report::print(&outcomes, options.verbose)
}
