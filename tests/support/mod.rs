//! Runs the real binary in a pty, as a player would, and the real server beside it.

// Each test program uses a part of this.
#![allow(dead_code)]

pub mod emulator;
pub mod game;
pub mod headless;
#[path = "../../src/testing/kitty.rs"]
pub mod kitty;
mod player;
pub mod plenty;
pub mod proxy;
pub mod relay_host;
mod server;
pub mod sshd;
pub mod tap;

use std::path::Path;
use std::time::{Duration, Instant};

pub use player::{Home, Player};
#[allow(unused_imports)]
pub use server::{Server, server_root};

pub const GLYPHFIRE: &str = env!("CARGO_BIN_EXE_glyphfire");
pub const PASSWORD: &str = "opensesame";

/// Reached only by a test that is failing.
pub const TIMEOUT: Duration = Duration::from_secs(40);

/// 100 steps from Scorn's square, as vi keys.
pub fn scorn_walk() -> Vec<String> {
    let legs = "j11 l7 y8 j11 l6 h11 n1 l7 u6 h10 n5 h10 k1 n2 l2 u2".split(' ');
    legs.flat_map(|leg| vec![leg[..1].to_owned(); leg[1..].parse().unwrap()]).collect()
}

/// The keys that lead from the end of the Scorn walk to its start, by the way that it came.
pub fn scorn_walk_back() -> Vec<String> {
    let opposite = |key: &String| "jkhlynub".find(key).map(|at| "jkhlynub"[at ^ 1..][..1].into());
    scorn_walk().iter().rev().filter_map(opposite).collect()
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The packets that one side sent, from a recording that may still be growing.
pub fn packets(recording: &Path, direction: &str) -> Vec<Vec<u8>> {
    let text = std::fs::read_to_string(recording).unwrap_or_default();
    let entries =
        text.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let sent = entries.filter(|entry| entry["dir"] == direction);
    sent.map(|entry| hex::decode(entry["hex"].as_str().unwrap()).unwrap()).collect()
}

/// Whether the server's packet says that the player has moved.
pub fn is_step(packet: &[u8]) -> bool {
    packet.starts_with(b"map2 ") && packet.get(6).is_some_and(|low| low & 0xf == 1)
}

pub fn replay_json(recording: &Path, arguments: &[&str]) -> serde_json::Value {
    let mut replay = std::process::Command::new(GLYPHFIRE);
    let output = replay.args(["replay", "--json"]).arg(recording).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A number from `/proc/PID/status`.
pub fn process_figure(process: u32, name: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// The processor time of all its threads, those that have ended too.
pub fn cpu_time(process: u32) -> Duration {
    let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(process as i32));
    clock.unwrap().now().unwrap().into()
}

/// In milliseconds.
pub fn median_and_99th(times: impl IntoIterator<Item = Duration>) -> (f64, f64) {
    let mut times = Vec::from_iter(times);
    times.sort();
    [50, 99].map(|share| times[(times.len() - 1) * share / 100].as_secs_f64() * 1000.0).into()
}
