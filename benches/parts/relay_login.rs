//! How the bar moves during a cold login through a narrow line.

use std::time::{Duration, Instant};

use crate::support::relay_host::RelayHost;
use crate::support::{Home, Player, Server};
use crate::throttle::Line;

const LINE: Line = Line { bits_per_second: 2_400, round_trip: Duration::from_millis(600) };

pub fn report() {
    let (server, host, home) = (Server::start(), RelayHost::start(), Home::new());
    let client = host.client_by(LINE.lead_to(host.proxy.port), &home).arg(&server.address);
    let mut ada = Player::spawn(client, (80, 24));
    let filled = |ada: &Player| {
        let screen = ada.screen();
        screen.contains('░').then(|| screen.matches('█').count())
    };
    let start = Instant::now();
    ada.sees("Connecting to the relay").waits_for("the bar", |ada| filled(ada).is_some());
    let mut moves = vec![Instant::now()];
    while let before @ Some(_) = filled(&ada) {
        ada.waits_for("the bar to move", |ada| filled(ada) != before);
        moves.push(Instant::now());
    }
    let pauses = Vec::from_iter(moves.windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()));
    println!(
        "A cold login at 2,400 bit/s counts {:.0} s to the relay, and loads for {:.0} s. The bar moves {} times: first after {:.1} s, and at least every {:.1} s.\n",
        (moves[0] - start).as_secs_f64(),
        pauses.iter().sum::<f64>(),
        pauses.len(),
        pauses[0],
        pauses.iter().copied().fold(0.0, f64::max),
    );
}
