//! The GTK client, on an X server of its own.
//!
//! It contacts public server lists unasked, so it runs only where there is no network.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::tap::Tap;
use crate::support::{Home, PASSWORD, server_root, wait_until};

const GTK_CLIENT: &str = "/usr/games/crossfire-client-gtk2";
const ISOLATED: &str = "--isolated";

pub struct Running(pub Child);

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

/// Starts this program again in a network namespace of its own, unless it is in one already.
pub fn leave_the_network() {
    if std::env::args().any(|argument| argument == ISOLATED) {
        return;
    }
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

/// An X server with no window manager.
pub struct Desktop {
    display: String,
    home: Home,
    _xvfb: Running,
}

impl Desktop {
    pub fn start() -> Self {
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

    pub fn does(&self, words: &str) {
        self.xdotool(words).unwrap_or_else(|| panic!("xdotool {words} failed"));
    }

    /// The id of the login window, or later of the game's.
    fn window(&self) -> Option<String> {
        self.xdotool("search --onlyvisible --name ^Crossfire")
    }

    /// Returns when the login window is up, and says how long that took.
    pub fn launch(&self, address: &str) -> (Running, Duration) {
        assert!(has_only_loopback(), "the GTK client may run only where there is no network");
        wait_until("the last client's window to go", || self.window().is_none());
        let mut client = Command::new(GTK_CLIENT);
        client.args(["--server", address]).env_clear().env("DISPLAY", &self.display);
        client.env("HOME", self.home.path("")).env("LANG", "C.UTF-8");
        client.env("PATH", std::env::var("PATH").unwrap());
        client.stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let client = Running(client.spawn().expect("install crossfire-client"));
        wait_until("the login window", || self.window().is_some());
        (client, began.elapsed())
    }

    /// From the login window into the game.
    pub fn play_vera(&self, tap: &Tap) {
        let login = self.window().unwrap();
        // With no window manager, each window is at the top left and keys go where the pointer is.
        self.does("mousemove 600 53 click 1 type ada");
        self.does(&format!("mousemove 600 95 click 1 type {PASSWORD}"));
        self.does("key Return");
        wait_until("the characters", || tap.traffic().listed_characters);
        // Nothing tells when the list has been drawn, and a click before that is lost.
        wait_until("the map", || {
            self.does("mousemove 600 75 click --repeat 2 1 sleep 1");
            tap.traffic().in_play
        });
        wait_until("the game's window", || {
            self.window().is_some_and(|shown| !shown.contains(&login))
        });
        self.does("mousemove 300 300");
    }
}
