//! Play with a long round trip, beside play with none and beside mosh.
//!
//! The parts are `keys`, `steps`, `script` and, as root, `nagle`. `--beside PROGRAM` adds another
//! glyphfire, and is then the one that mosh carries.

#[path = "../../tests/support/mod.rs"]
mod support;
#[path = "../parts/throttle.rs"]
mod throttle;
mod walks;
mod ways;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use support::relay_host::{as_vera, chosen_binary};
use support::sshd::save_vera;
use support::{Home, Player, Server, median_and_99th};
use ways::{Game, SIZE, Way};

const IN_NAMESPACE: &str = "--in-namespace";
const NAGLE_ROUND_TRIP: u64 = 300;

fn table(columns: &str, round_trip: u64, programs: &[String], measure: fn(&mut Game) -> String) {
    println!("| Client | Way | Round trip | {columns} |");
    println!("|---|---|--:|{}", "--:|".repeat(columns.split('|').count()));
    let (ours, carried) = (&programs[0], &programs[programs.len() - 1]);
    let mut rows = vec![
        (ours, Way::Direct, 0),
        (ours, Way::Direct, round_trip),
        (ours, Way::Relay, round_trip),
    ];
    rows.extend(programs.get(1).map(|other| (other, Way::Direct, round_trip)));
    rows.push((carried, Way::Mosh, round_trip));
    for (program, way, millis) in rows {
        let cells = measure(&mut Game::start(program, way, Duration::from_millis(millis)));
        let name = if program == ours { "This" } else { "The other" };
        println!("| {name} | {way:?} | {millis} ms | {cells} |");
    }
    println!();
}

/// A proxy acknowledges packets itself, and so hides Nagle's algorithm. Here the packets themselves are delayed.
fn time_lone_steps(programs: &[String]) {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let (address, mut delay) = (server.own_address(), Command::new("python3"));
    delay.args(["-c", include_str!("delay.py"), address.rsplit_once(':').unwrap().1]);
    let delay =
        delay.arg(NAGLE_ROUND_TRIP.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut delay = delay.spawn().unwrap();
    BufReader::new(delay.stdout.take().unwrap())
        .lines()
        .next()
        .expect("the delay did not start")
        .unwrap();

    println!(
        "| Client | Key to confirmed step at {NAGLE_ROUND_TRIP} ms: median, worst |\n|---|--:|"
    );
    for (name, program) in ["This", "The other"].iter().zip(programs) {
        home.configure(if *name == "This" { "predict = 'never'" } else { "" });
        let mut vera = Player::spawn(as_vera(home.command(program), &address), SIZE);
        vera.sees("? help").sees("@").watches_for(Duration::from_secs(5));
        let times = (0..30).filter_map(|step| {
            // The pauses vary, so that the keys meet the server's tick at every phase.
            vera.watches_for(Duration::from_millis(900 + 13 * step));
            walks::time_to_move(&mut vera, ["j", "k"][step as usize % 2], Duration::from_secs(2))
        });
        let (median, worst) = median_and_99th(times);
        println!("| {name} | {median:.0} ms, {worst:.0} ms |");
        vera.types("\x03").ends();
    }
    drop(server);
    delay.wait().unwrap();
}

fn main() {
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    let mut programs = vec![chosen_binary("GLYPHFIRE_CLIENT_BINARY")];
    programs.extend(words.iter().position(|it| it == "--beside").map(|at| words.remove(at + 1)));
    if words.iter().any(|word| word == IN_NAMESPACE) {
        return time_lone_steps(&programs);
    }
    words.retain(|word| !word.starts_with('-'));
    let is_wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    if is_wanted("keys") {
        let columns = "Key to moved `@`, median | Predicted; wrong | Bytes a step";
        table(columns, 600, &programs, walks::tap_scorn_walk);
    }
    if is_wanted("steps") {
        table(
            "A step of travel (steps) | Of exploring | Of a held key",
            600,
            &programs,
            walks::time_steps,
        );
    }
    if is_wanted("script") {
        table("A script's 129 steps", 200, &programs, walks::time_script);
    }
    if words.iter().any(|word| word == "nagle") {
        let mut inner = Command::new("unshare");
        inner.args(["--net", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
        inner
            .arg(std::env::current_exe().unwrap())
            .args(std::env::args().skip(1))
            .arg(IN_NAMESPACE);
        assert!(inner.status().unwrap().success());
    }
}
