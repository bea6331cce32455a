//! What a walk through Scorn costs: the real binary in a pty, against the real server.

#[path = "../tests/support/mod.rs"]
mod support;

use support::{Home, Player, Server, scorn_walk};

fn main() {
    println!("| Terminal | Bytes a step | Peak resident memory |\n|---|---|---|");
    for size in [(120, 40), (80, 24)] {
        let (server, home) = (Server::start(), Home::new());
        let mut player = Player::new_in_scorn(&server, &home, size);
        let (route, before) = (scorn_walk(), player.bytes_shown);
        for key in &route {
            player.steps(key);
        }
        let bytes = (player.bytes_shown - before) / route.len();
        let megabytes = player.process_figure("VmHWM") as f64 * 1024.0 / 1e6;
        println!("| {}x{} | {bytes} | {megabytes:.1} MB |", size.0, size.1);
    }
}
