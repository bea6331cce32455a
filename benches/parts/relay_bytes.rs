//! The bytes of a cold login, a warm one and the Scorn walk on new and on known ground, directly and through the relay.

use std::io::Write;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::DeflateEncoder;

use crate::support::relay_host::{RelayHost, as_vera};
use crate::support::sshd::save_vera;
use crate::support::tap::Tap;
use crate::support::{Home, Player, Server, scorn_walk, scorn_walk_back};

const SIZE: (u16, u16) = (120, 40);

/// Reads that are closer than this belong to one tick of the server.
const BURST: Duration = Duration::from_millis(10);

/// Time for the pictures that are fetched once the map is known.
const REST: Duration = Duration::from_secs(1);

/// Upstream and downstream.
type Bytes = [usize; 2];

/// For each way of counting: a cold login, a warm login, the walk, and the walk in a later run.
type Rows = [[Bytes; 4]; 2];

/// `start` gives a client, and a meter of what has passed since it was started.
fn measure<M: Fn() -> [Bytes; 2]>(start: impl Fn() -> (Player, M)) -> Rows {
    let log_in = || {
        let (mut vera, meter) = start();
        vera.sees("? help").sees("@").watches_for(REST);
        (meter(), vera, meter)
    };
    let (cold, mut vera, _) = log_in();
    assert!(vera.types("\x03").ends().success());
    let [(warm, new), (_, known)] = [scorn_walk_back(), Vec::new()].map(|way_back| {
        let (login, mut vera, meter) = log_in();
        for key in scorn_walk() {
            vera.steps(&key);
        }
        assert_eq!(vera.steps_taken(), scorn_walk().len());
        let all = meter();
        for key in way_back {
            vera.steps(&key);
        }
        assert!(vera.types("\x03").ends().success());
        (login, [0, 1].map(|row| [0, 1].map(|way| all[row][way] - login[row][way])))
    });
    [0, 1].map(|row| [cold[row], warm[row], new[row], known[row]])
}

fn deflated(reads: &[(Instant, Vec<u8>)]) -> usize {
    let mut stream = DeflateEncoder::new(Vec::new(), Compression::default());
    for burst in reads.chunk_by(|(earlier, _), (later, _)| *later - *earlier < BURST) {
        burst.iter().for_each(|(_, bytes)| stream.write_all(bytes).unwrap());
        stream.flush().unwrap();
    }
    stream.get_ref().len()
}

fn direct() -> Rows {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    measure(|| {
        let tap = Tap::before(&server.address);
        let vera = Player::recorded(as_vera(home.glyphfire(&[]), &tap.address), SIZE, &home);
        (vera, move || {
            let traffic = tap.traffic();
            [traffic.bytes(), [0, deflated(&traffic.reads)]]
        })
    })
}

fn relayed() -> Rows {
    let (server, host, home) = (Server::start(), RelayHost::start(), Home::new());
    save_vera(&server);
    host.wrap_ssh("tee sent |", "| tee received");
    measure(|| {
        let (host, home, before) = (&host, &home, host.proxy.bytes());
        let vera = Player::recorded(as_vera(host.client(home), &server.address), SIZE, home);
        (vera, move || {
            let link =
                ["sent", "received"].map(|name| home.path(name).metadata().unwrap().len() as usize);
            [link, [0, 1].map(|way| host.proxy.bytes()[way] - before[way])]
        })
    })
}

pub fn report() {
    let ([plain, zipped], [link, ssh]) = std::thread::scope(|scope| {
        let direct = scope.spawn(direct);
        let relayed = relayed();
        (direct.join().unwrap(), relayed)
    });
    println!(
        "| Bytes down (up) | Cold login | Warm login | A step: new ground | Known ground |\n|---|--:|--:|--:|--:|"
    );
    for (name, [cold, warm, new, known]) in [
        ("Direct", plain),
        ("One deflate stream of it", zipped),
        ("The link", link),
        ("The link in ssh", ssh),
    ] {
        let steps = scorn_walk().len();
        let [new, known] = [new, known].map(|walk| walk.map(|bytes| (bytes + steps / 2) / steps));
        let cells = [cold, warm, new, known].map(|it| match it {
            [0, received] => received.to_string(),
            [sent, received] => format!("{received} ({sent})"),
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
    println!("| Target for the link | | 2500 | 70 | 25 |\n");
}
