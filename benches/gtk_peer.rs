//! glyphfire beside the GTK client: the same character, server and walk, and fresh home folders.
//!
//! Only each client's own process is measured, so neither the X server nor the terminal counts.

#[path = "parts/gtk.rs"]
mod gtk;
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::time::{Duration, Instant};

use gtk::Desktop;
use support::sshd::save_vera;
use support::tap::Tap;
use support::{Home, PASSWORD, Player, Server, TIMEOUT, cpu_time, scorn_walk};

const STARTS: usize = 5;

/// Slow enough for either client to take each key for a tap and to draw each step.
const STEP_TIME: Duration = Duration::from_millis(250);

struct Costs {
    peak_megabytes: f64,
    walk_cpu: Duration,
    start: Duration,
}

fn peak_megabytes(process: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

fn median_start(time_one: impl FnMut() -> Duration) -> Duration {
    let mut times: Vec<_> = std::iter::repeat_with(time_one).take(STARTS).collect();
    times.sort();
    times[STARTS / 2]
}

/// `press` presses a vi key and lets `STEP_TIME` pass. Gives the CPU time that the walk took.
fn walk(process: u32, tap: &Tap, mut press: impl FnMut(&str)) -> Duration {
    let before = cpu_time(process);
    for (done, key) in scorn_walk().iter().enumerate() {
        let deadline = Instant::now() + TIMEOUT;
        press(key);
        while let traffic = tap.traffic()
            && traffic.steps.len() == done
        {
            assert!(Instant::now() < deadline, "step {done} is never taken");
            // Somebody stood in the way, if the server has done all that it was told.
            press(if traffic.is_at_rest() { key } else { "" });
        }
    }
    assert_eq!(tap.traffic().steps.len(), scorn_walk().len());
    cpu_time(process) - before
}

fn measure_glyphfire() -> Costs {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let launch = |address: &str| {
        let mut player = Player::spawn(home.glyphfire(&[address]), (120, 40));
        player.sees("Create a new account");
        player
    };
    let start = median_start(|| {
        let began = Instant::now();
        let _player = launch(&server.address);
        began.elapsed()
    });
    let tap = Tap::before(&server.address);
    let mut vera = launch(&tap.address);
    vera.types(&format!("ada\r{PASSWORD}\r")).sees("› Vera").types("\r").sees("? help").sees("@");
    let process = vera.child.id();
    let walk_cpu = walk(process, &tap, |key| _ = vera.types(key).watches_for(STEP_TIME));
    Costs { peak_megabytes: peak_megabytes(process), walk_cpu, start }
}

fn measure_gtk() -> Costs {
    let (server, desktop) = (Server::start(), Desktop::start());
    save_vera(&server);
    let start = median_start(|| desktop.launch(&server.address).1);
    let tap = Tap::before(&server.address);
    let (client, _) = desktop.launch(&tap.address);
    desktop.play_vera(&tap);
    let walk_cpu = walk(client.0.id(), &tap, |key| {
        let next = Instant::now() + STEP_TIME;
        if !key.is_empty() {
            desktop.does(&format!("key {key}"));
        }
        std::thread::sleep(next.saturating_duration_since(Instant::now()));
    });
    Costs { peak_megabytes: peak_megabytes(client.0.id()), walk_cpu, start }
}

fn main() {
    gtk::leave_the_network();
    let (gtk, ours) = (measure_gtk(), measure_glyphfire());
    println!("| | glyphfire | GTK client | Share | Target |\n|---|---|---|---|---|");
    let row = |name: &str, unit: &str, target: f64, figure: fn(&Costs) -> f64| {
        let (ours, gtk) = (figure(&ours), figure(&gtk));
        println!("| {name} | {ours:.1} {unit} | {gtk:.1} {unit} | {:.3} | {target} |", ours / gtk);
    };
    row("Peak resident memory", "MB", 0.1, |costs| costs.peak_megabytes);
    row("CPU time of the walk", "ms", 0.2, |costs| costs.walk_cpu.as_secs_f64() * 1e3);
    row("Start to the login screen", "ms", 0.1, |costs| costs.start.as_secs_f64() * 1e3);
}
