//! What a store that holds every stock map costs, beside an empty one. It fails if a target is missed.
//!
//! The real binary fills the store, by a tour on a mock server that shows the real server's map files.
//! Times are taken on the mock, which answers at once, and memory on the real server.

#[allow(dead_code)]
#[path = "../../tests/released/mock.rs"]
mod mill;
#[allow(dead_code)]
#[path = "../explore/objects.rs"]
mod objects;
#[path = "../../tests/support/mod.rs"]
mod support;

mod mock;
mod scenery;
mod tour;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use mock::Mock;
use scenery::Scenery;
use support::game::PLAY_SCREEN;
use support::relay_host::{as_vera, chosen_binary};
use support::sshd::save_vera;
use support::{Home, Player, Server, scorn_walk};
use tour::Tour;

/// Times are the best of this many, since other programs can only add to them.
const TRIES: usize = 15;

/// Outside Scorn's east gate.
const START: (&str, (i32, i32)) = ("/world/world_106_115", (37, 12));

/// The notes that the tour leaves for `go`: near Navar, 700 squares away, and on the open sea.
const NOTES: [(&str, &str); 2] =
    [("far road", "/world/world_120_116"), ("open sea", "/world/world_129_129")];

/// Each goal of `go`, and whether a way to it is known. If not, all that can be reached is searched.
const GOALS: [(&str, bool); 3] = [("far road", true), ("open sea", false), ("navar bank", false)];

#[derive(Parser)]
struct Options {
    /// Keep the filled store in this file, and skip the tour if it is there
    #[arg(long)]
    keep: Option<PathBuf>,

    /// Also measure the memory of this program, such as an earlier release
    #[arg(long)]
    beside: Option<String>,

    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn store_in(home: &Home, server: &str) -> PathBuf {
    home.path(&format!(".local/share/glyphfire/maps/{server}.sqlite"))
}

fn home_with(store: Option<&Path>, server: &str) -> Home {
    let home = Home::new();
    if let Some(store) = store {
        fs::create_dir_all(store_in(&home, server).parent().unwrap()).unwrap();
        fs::copy(store, store_in(&home, server)).unwrap();
    }
    home
}

fn fill(program: &str, scenery: &Scenery, store: &Path) {
    let (mock, home) = (Mock::start(), Home::new());
    Tour::log_in(program, scenery, &mock, &home, START).sees_all(&NOTES, START);
    fs::copy(store_in(&home, &mock.address), store).unwrap();
}

fn milliseconds(mut time: impl FnMut() -> Duration) -> f64 {
    (0..TRIES).map(|_| time()).min().unwrap().as_secs_f64() * 1e3
}

/// Each row's name, and its time.
fn times(program: &str, scenery: &Scenery, store: Option<&Path>) -> Vec<(String, f64)> {
    let mock = Mock::start();
    let home = home_with(store, &mock.address);
    let log_in = || Tour::log_in(program, scenery, &mock, &home, START);
    let mut times =
        vec![("Start, until the map is recalled".into(), milliseconds(|| log_in().start))];
    let mut tour = log_in();
    for line in ["find bank", "find long swrod", "find s", "places"] {
        let time = milliseconds(|| {
            let (began, reply) = (Instant::now(), tour.bot.does(line));
            let results = reply.of("found").next().unwrap()["results"].as_array().unwrap();
            assert!(store.is_none() || !results.is_empty(), "`{line}` finds nothing");
            began.elapsed()
        });
        times.push((format!("`{line}`"), time));
    }
    for (goal, has_way) in GOALS.into_iter().filter(|_| store.is_some()) {
        let line = format!("go {goal}");
        let time = milliseconds(|| {
            let (began, reply) = (Instant::now(), tour.bot.does(&line));
            assert_eq!(reply.lines().all(|it| !it.contains("no way")), has_way, "{reply:?}");
            mock.first_step().unwrap_or_else(|| panic!("{reply:?}")) - began
        });
        times.push((format!("`{line}`, until its first step"), time));
    }
    times
}

/// A client that has taken the Scorn walk at 120x40, and all that must outlive it.
fn after_the_walk(program: &str, store: Option<&Path>) -> (Player, Home, Server) {
    let server = Server::start();
    save_vera(&server);
    let home = home_with(store, &server.address);
    let login = as_vera(home.command(program), &server.address);
    let mut vera = Player::recorded(login, (120, 40), &home);
    vera.sees(PLAY_SCREEN).sees("@");
    scorn_walk().iter().for_each(|key| _ = vera.steps(key));
    (vera, home, server)
}

fn peak_megabytes(player: &Player) -> f64 {
    player.process_figure("VmHWM") as f64 * 1024.0 / 1e6
}

/// After the walk, and after a `go` to a place, which is a whole search and a route.
fn memory(program: &str, store: Option<&Path>) -> [f64; 2] {
    let mut game = after_the_walk(program, store);
    let of_walk = peak_megabytes(&game.0);
    [
        of_walk,
        peak_megabytes(
            game.0.types("'go shop\r").sees("Going to").watches_for(Duration::from_secs(2)),
        ),
    ]
}

fn main() -> ExitCode {
    let (options, program) = (Options::parse(), chosen_binary("GLYPHFIRE_CLIENT_BINARY"));
    let (scenery, scratch) = (Scenery::load(), tempfile::tempdir().unwrap());
    let store = options.keep.unwrap_or(scratch.path().join("store"));
    if !store.exists() {
        fill(&program, &scenery, &store);
    }
    let database = rusqlite::Connection::open(&store).unwrap();
    for rows in ["DISTINCT path FROM maps", "* FROM pieces", "* FROM links", "* FROM marks"] {
        let sql = format!("SELECT count(*) FROM (SELECT {rows})");
        println!("{rows}: {}", database.query_row(&sql, [], |row| row.get::<_, u32>(0)).unwrap());
    }

    let mut is_met = true;
    let mut row = |name: &str, unit: &str, empty: Option<f64>, full: f64, most: f64| {
        let empty = empty.map_or(String::new(), |empty| format!("{empty:.1} {unit}"));
        let bold = if full > most { "**" } else { "" };
        println!("| {name} | {empty} | {bold}{full:.1} {unit}{bold} | {most:.1} {unit} |");
        is_met &= full <= most;
    };
    println!("\n| | Empty store | Every map | Target |\n|---|--:|--:|--:|");
    row("The file", "MB", None, store.metadata().unwrap().len() as f64 / 1e6, 20.0);
    let [empty, full] = [None, Some(&*store)].map(|store| times(&program, &scenery, store));
    for (index, (name, time)) in full.iter().enumerate() {
        let most = match name {
            _ if index == 0 => empty[0].1 + 10.0,
            // With no note to match, it is a whole search and then a route.
            name if name.contains("navar") => 100.0,
            _ => 50.0,
        };
        row(name, "ms", empty.get(index).map(|it| it.1), *time, most);
    }
    let [empty, full] = [None, Some(&*store)].map(|store| memory(&program, store));
    for (index, name) in ["Peak memory of the Scorn walk", "After a `go` too"].iter().enumerate() {
        row(name, "MB", Some(empty[index]), full[index], empty[index] + 4.0);
    }
    if let Some(other) = options.beside {
        println!(
            "\nPeak memory of the Scorn walk in {other}: {:.1} MB",
            peak_megabytes(&after_the_walk(&other, None).0)
        );
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
