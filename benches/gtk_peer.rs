//! glyphfire beside the GTK client: the same character, server and walk, and fresh home folders.
//!
//! Only each client's own process is measured, so neither the X server nor the terminal counts.
//! The GTK client contacts public server lists unasked, so all of this runs without a network.

#[path = "../tests/support/mod.rs"]
mod support;
#[path = "parts/tap.rs"]
mod tap;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use support::sshd::save_vera;
use support::{
    Home, PASSWORD, PATIENCE, Player, Server, cpu_time, scorn_walk, server_root, wait_until,
};
use tap::Tap;

const GTK_CLIENT: &str = "/usr/games/crossfire-client-gtk2";
const ISOLATED: &str = "--isolated";
const STARTS: usize = 5;

/// Slow enough for either client to take each key for a tap and to draw each step.
const STEP_TIME: Duration = Duration::from_millis(250);

struct Costs {
    peak_megabytes: f64,
    walk_cpu: Duration,
    start: Duration,
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _already_gone = self.0.kill();
        self.0.wait().unwrap();
    }
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

fn rerun_without_a_network() -> ! {
    let mut unshare = Command::new("unshare");
    // The server may have to be downloaded, and that must happen out here.
    unshare.arg("--net").env("GLYPHFIRE_SERVER_ROOT", server_root());
    if !rustix::process::geteuid().is_root() {
        // Not mapped to root, as whom the server will not run.
        unshare.args(["--map-current-user", "--keep-caps"]);
    }
    unshare.args(["sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    let error = unshare.arg(std::env::current_exe().unwrap()).arg(ISOLATED).exec();
    panic!("cannot run unshare: {error}");
}

fn has_only_loopback() -> bool {
    let links = output_of(Command::new("ip").args(["-brief", "link", "show", "up"])).unwrap();
    links.lines().filter_map(|link| link.split(' ').next()).eq(["lo"])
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
        let deadline = Instant::now() + PATIENCE;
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

/// An X server with no window manager.
struct Desktop {
    display: String,
    home: Home,
    _xvfb: Running,
}

impl Desktop {
    fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        // This leaves the abstract socket, which is private to our network namespace.
        xvfb.args(["-nolisten", "tcp", "-nolisten", "unix", "-noreset", "-displayfd", "1"]);
        xvfb.args(["-screen", "0", "1280x1024x24"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut xvfb = Running(xvfb.spawn().expect("install xvfb"));
        let number = BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        Self { display, home: Home::new(), _xvfb: xvfb }
    }

    fn xdotool(&self, words: &str) -> Option<String> {
        output_of(Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display))
    }

    fn does(&self, words: &str) {
        self.xdotool(words).unwrap_or_else(|| panic!("xdotool {words} failed"));
    }

    /// The id of the login window, or later of the game's.
    fn window(&self) -> Option<String> {
        self.xdotool("search --onlyvisible --name ^Crossfire")
    }

    /// Returns when the login window is up, and says how long that took.
    fn launch(&self, address: &str) -> (Running, Duration) {
        assert!(has_only_loopback(), "the GTK client may run only where there is no network");
        wait_until("the last client's window to go", || self.window().is_none());
        let mut client = Command::new(GTK_CLIENT);
        client.args(["--server", address]).env_clear().env("DISPLAY", &self.display);
        client.env("HOME", self.home.path("")).env("LANG", "C.UTF-8");
        client.stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let client = Running(client.spawn().expect("install crossfire-client"));
        wait_until("the login window", || self.window().is_some());
        (client, began.elapsed())
    }
}

fn measure_gtk() -> Costs {
    let (server, desktop) = (Server::start(), Desktop::start());
    save_vera(&server);
    let start = median_start(|| desktop.launch(&server.address).1);
    let tap = Tap::before(&server.address);
    let (client, _) = desktop.launch(&tap.address);
    let login = desktop.window().unwrap();
    // With no window manager, each window is at the top left and keys go where the pointer is.
    desktop.does("mousemove 600 53 click 1 type ada");
    desktop.does(&format!("mousemove 600 95 click 1 type {PASSWORD}"));
    desktop.does("key Return");
    wait_until("the characters", || tap.traffic().listed_characters);
    // Nothing tells when the list has been drawn, and a click before that is lost.
    wait_until("the map", || {
        desktop.does("mousemove 600 75 click --repeat 2 1 sleep 1");
        tap.traffic().in_play
    });
    wait_until("the game's window", || {
        desktop.window().is_some_and(|shown| !shown.contains(&login))
    });
    desktop.does("mousemove 300 300");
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
    if !std::env::args().any(|argument| argument == ISOLATED) {
        rerun_without_a_network();
    }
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
