//! Gives one of glyphfire's fuzz targets to libFuzzer. `scripts/fuzz` builds and runs it.
//!
//! Times are the processor's, so that a busy machine neither shortens a run nor makes an input slow.

#![no_main]

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, process};

use glyphfire::fuzzing::{TARGETS, Target};
use rustix::process::{Signal, getpid, kill_process};
use rustix::time::{ClockId, clock_gettime};

const SLOWEST_INPUT: Duration = Duration::from_secs(1);

static RUN: OnceLock<(&Target, Duration)> = OnceLock::new();

/// Without a target, lists them.
fn prepare() -> (&'static Target, Duration) {
    let Ok(name) = env::var("FUZZ_TARGET") else {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(0);
    };
    let Some(target) = TARGETS.iter().find(|target| target.name == name) else {
        let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
        eprintln!("There is no target `{name}`. There are: {}", names.join(", "));
        process::exit(2);
    };
    if let Some(corpus) = env::var_os("FUZZ_CORPUS") {
        for (number, seed) in (target.seeds)().iter().enumerate() {
            fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
        }
    }
    let seconds = env::var("FUZZ_SECONDS").map_or(Ok(u64::MAX), |seconds| seconds.parse());
    (target, Duration::from_secs(seconds.expect("SECONDS is a whole number")))
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}

libfuzzer_sys::fuzz_target!(init: RUN.get_or_init(prepare), |input: &[u8]| {
    let (target, allowance) = RUN.wait();
    let start = processor_time();
    (target.run)(input);
    let end = processor_time();
    assert!(end - start <= SLOWEST_INPUT, "the input took {:?}", end - start);
    if end >= *allowance {
        // libFuzzer's cue to print its totals and end.
        kill_process(getpid(), Signal::USR1).unwrap();
    }
});
