//! Walking speed, the picture's delay and the overshoot, directly and through a slow link.
//!
//! A tap beside the server times the steps. The player is a dungeon master, whom nothing blocks, and
//! goes due south from Scorn's square. A Lua status, drawn with the map, says which step is shown.

use std::time::{Duration, Instant};

use crate::support::relay_host::{RelayHost, as_vera};
use crate::support::sshd::save_vera;
use crate::support::tap::Tap;
use crate::support::{Home, Player, Server, TIMEOUT};
use crate::throttle::Line;

struct Way {
    name: &'static str,
    line: Line,
    /// Whether an earlier run has walked the same ground.
    is_known: bool,
    /// How many lines of chat the server sends as the walk begins.
    shouts: usize,
}

const fn way(name: &'static str, bits_per_second: u32, millis: u64) -> Way {
    let line = Line { bits_per_second, round_trip: Duration::from_millis(millis) };
    Way { name, line, is_known: false, shouts: 0 }
}

const WIDE: u32 = 10_000_000;
const WAYS: [Way; 5] = [
    way("Wide, 300 ms", WIDE, 300),
    way("Wide, 600 ms", WIDE, 600),
    way("2,400 bit/s, 600 ms, new ground", 2_400, 600),
    Way { is_known: true, ..way("2,400 bit/s, 600 ms, known ground", 2_400, 600) },
    Way { shouts: 400, ..way("9,600 bit/s, 300 ms, chat flood", 9_600, 300) },
];

/// Further than a measured walk goes.
const KNOWN_STEPS: usize = 72;
const SIZE: (u16, u16) = (120, 40);
const WALK: Duration = Duration::from_secs(8);
const KEY_REPEAT: Duration = Duration::from_millis(33);

/// Without a step for this long, nothing more is on its way.
const STANDSTILL: Duration = Duration::from_secs(3);

const ODOMETER: &str = r#"
    game.command("odometer", function()
      local start = game.position().y
      while true do
        local y = game.position().y
        game.status("Step " .. y - start .. ".")
        game.wait_until(function() return game.position().y ~= y end)
      end
    end)"#;

struct Gait {
    name: &'static str,
    first: &'static str,
    repeated: &'static str,
    last: &'static str,
}

const GAITS: [Gait; 3] = [
    Gait { name: "Held key", first: "j", repeated: "j", last: "" },
    // Any key cuts a count short, and a digit does nothing else.
    Gait { name: "Count", first: "99j", repeated: "", last: "1" },
    Gait { name: "Run", first: "\x1b[1;5B", repeated: "\x1b[1;5B", last: "" },
];

fn step_shown(player: &Player) -> Option<usize> {
    player.screen().split_once("Step ")?.1.split_once('.')?.0.parse().ok()
}

/// Random letters, which zip badly.
fn shouts(count: usize) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    let shout = |number| {
        let noise = String::from_iter((0..60).map(|_| random.lowercase()));
        format!("drawextinfo 3 15 7 Odo shouts: {number} {noise}").into_bytes()
    };
    (0..count).map(shout).collect()
}

/// Gives the cells of a row. `bytes` counts what has passed the client's end, sent and received.
fn walk(
    vera: &mut Player,
    tap: &Tap,
    gait: &Gait,
    flood: usize,
    bytes: impl Fn() -> [usize; 2],
) -> String {
    vera.sees("? help").sees("@").commands("dm secret").types("'odometer\r").sees("Step 0.");
    vera.watches_for(STANDSTILL);
    assert!(tap.traffic().steps.is_empty());

    let mut shown_at = Vec::new();
    let mut watch_until = |vera: &mut Player, end: Instant| {
        while Instant::now() < end {
            let step = step_shown(vera.watches_for(Duration::from_millis(3))).unwrap_or(0);
            shown_at.resize(step.max(shown_at.len()), Instant::now());
        }
        shown_at.len()
    };
    let (start, bytes_before) = (Instant::now(), bytes());
    let sent_before = vera.commands_sent().len();
    tap.says(&shouts(flood)).unwrap();
    vera.types(gait.first);
    for repeat in 1..=WALK.div_duration_f64(KEY_REPEAT) as u32 {
        watch_until(vera, start + KEY_REPEAT * repeat);
        vera.types(gait.repeated);
    }
    vera.types(gait.last);
    let released = Instant::now();
    assert_eq!(vera.screen().contains("still on their way"), flood > 0, "{}", vera.screen());
    let steps = loop {
        assert!(released.elapsed() < TIMEOUT, "the walk did not end:\n{}", vera.screen());
        let shown = watch_until(vera, Instant::now() + Duration::from_millis(100));
        let steps = tap.traffic().steps;
        if shown == steps.len() && steps.last().is_some_and(|last| last.elapsed() > STANDSTILL) {
            break steps;
        }
    };

    let mut delays =
        Vec::from_iter(steps.iter().zip(shown_at).map(|(&taken, shown)| shown - taken));
    delays.sort();
    let [sent, received] = [0, 1].map(|way| (bytes()[way] - bytes_before[way]) / steps.len());
    let dropped = match gait.repeated == "j" {
        true => (vera.commands_sent().len() - sent_before - steps.len()).to_string(),
        false => String::new(),
    };
    vera.waits_for("every shout, in order", |vera| {
        vera.received("drawextinfo 3 15 7 ") == shouts(flood)
    });
    format!(
        "{:.1} | {:.2} s, {:.2} s | {} | {dropped} | {received} ({sent})",
        (steps.len() - 1) as f64 / (steps[steps.len() - 1] - steps[0]).as_secs_f64(),
        delays[delays.len() / 2].as_secs_f64(),
        delays[delays.len() - 1].as_secs_f64(),
        steps.iter().filter(|&&step| step > released).count(),
    )
}

fn stage() -> (Server, Home) {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    home.configure("keymap = 'mine.toml'");
    std::fs::write(home.path(".config/glyphfire/mine.toml"), "script = 'mine.lua'").unwrap();
    std::fs::write(home.path(".config/glyphfire/mine.lua"), ODOMETER).unwrap();
    (server, home)
}

fn direct(gait: &Gait) -> String {
    let (server, home) = stage();
    let tap = Tap::before(&server.address);
    let mut vera = Player::recorded(as_vera(home.glyphfire(&[]), &tap.address), SIZE, &home);
    walk(&mut vera, &tap, gait, 0, || tap.traffic().bytes())
}

fn relayed(gait: &Gait, way: &Way) -> String {
    let ((server, home), host) = (stage(), RelayHost::start());
    let tap = Tap::before(&server.address);
    let log_in = |port| as_vera(host.client_by(port, &home), &tap.address);
    // The first login fills the cache.
    let mut vera = Player::spawn(log_in(host.proxy.port), SIZE);
    vera.sees("? help").sees("@");
    if way.is_known {
        vera.types("'dm secret\r").sees("Dungeon Master");
        for (key, steps) in [("j", KNOWN_STEPS), ("k", 2 * KNOWN_STEPS)] {
            vera.types(&format!("{KNOWN_STEPS}{key}"));
            vera.waits_for("the first walk", |_| tap.traffic().steps.len() == steps);
        }
        vera.types("'nodm\r").watches_for(STANDSTILL);
    }
    vera.types("\x03").ends();
    let mut vera = Player::recorded(log_in(way.line.lead_to(host.proxy.port)), SIZE, &home);
    vera.waits_for("ssh's handshake", |vera| !vera.received("version ").is_empty());
    walk(&mut vera, &tap, gait, way.shouts, || host.proxy.bytes())
}

/// `is_wanted` is asked about each row's first two cells.
pub fn report(is_wanted: impl Fn(&str) -> bool) {
    println!(
        "| Keys | Way | Steps a second | Picture behind, median and worst | Steps after release | Repeats dropped | Bytes a step, down (up) |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    for way in [None].into_iter().chain(WAYS.iter().map(Some)) {
        let label = |gait: &Gait| format!("{} | {}", gait.name, way.map_or("Direct", |it| it.name));
        let run = |gait| way.map_or_else(|| direct(gait), |way| relayed(gait, way));
        // The runs spend nearly all their time waiting for the link.
        std::thread::scope(|scope| {
            let gaits = GAITS.iter().filter(|gait| is_wanted(&label(gait)));
            let walks = Vec::from_iter(gaits.map(|gait| (gait, scope.spawn(move || run(gait)))));
            for (gait, walk) in walks {
                println!("| {} | {} |", label(gait), walk.join().unwrap());
            }
        });
    }
}
