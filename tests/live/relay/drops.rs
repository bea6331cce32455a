//! What happens while the link is down.

use std::time::Duration;

use super::{OUT_OF_TOUCH, Stage, says};
use crate::support::proxy::Condition;
use crate::support::relay_host::{processes, write_script};
use crate::support::{Player, wait_until};

fn is_back_in_touch(player: &mut Player) -> &mut Player {
    player.waits_for("the notice to go", |player| !player.screen().contains(OUT_OF_TOUCH))
}

#[test]
#[ignore = "needs the real server"]
fn cut_stops_a_run_sends_the_commands_for_a_drop_and_discards_stale_moves() {
    let stage = Stage::set();
    stage.home.configure("on-drop = ['say link lost']");
    let (mut vera, tap) = stage.tapped_vera();
    // From a script, so that no time-out of a held key can be what stops it.
    let runner = "echo issue 0 1 run 5; cat >/dev/null";
    write_script(&stage.home.path("runner"), runner);
    vera.types("'script ./runner\r");
    vera.waits_for("the run", |_| tap.traffic().commands.contains(&"run 5".into()));

    stage.strand();
    let halted = ["run_stop", "run 5", "run_stop", "fire_stop", "say link lost"];
    vera.waits_for("the relay to act", |_| tap.traffic().commands.len() >= halted.len());
    assert_eq!(tap.traffic().commands, halted);

    vera.sees(OUT_OF_TOUCH).types("k'say typed meanwhile\r");
    vera.waits_for("the keys to be read", |vera| vera.commands_sent().len() == 4);
    stage.host.proxy.bar(false);
    vera.sees("You say: link lost").sees("You say: typed meanwhile");
    assert_eq!(tap.traffic().commands[halted.len()..], ["say typed meanwhile"]);
    is_back_in_touch(&mut vera).waits_for("a step", |vera| {
        vera.types("k").watches_for(Duration::from_millis(200));
        tap.traffic().commands.contains(&"north".into())
    });
}

#[test]
#[ignore = "needs the real server"]
fn link_that_stalls_is_shown_as_out_of_touch_and_goes_on() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    stage.host.proxy.set(Condition::Silent);
    vera.types("'say anyone there\r").sees(OUT_OF_TOUCH);
    stage.host.proxy.set(Condition::Open);
    is_back_in_touch(&mut vera).sees("You say: anyone there");
}

#[test]
#[ignore = "needs the real server"]
fn link_that_stays_silent_counts_as_dropped_and_reconnects() {
    let stage = Stage::set();
    stage.home.configure("on-drop = ['say link lost']");
    let (mut vera, tap) = stage.tapped_vera();
    stage.host.proxy.set(Condition::Silent);
    stage.host.proxy.bar(true);
    vera.types("'say anyone there\r").sees(OUT_OF_TOUCH);
    vera.waits_for("the relay to act", |_| {
        tap.traffic().commands.contains(&"say link lost".into())
    });
    stage.host.proxy.bar(false);
    vera.sees("You say: link lost").sees("You say: anyone there");
    says(is_back_in_touch(&mut vera), "there you are");
    assert_eq!(stage.host.proxy.connections(), 2);
    assert_eq!(tap.traffic().commands.iter().filter(|it| *it == "say anyone there").count(), 1);
}

#[test]
#[ignore = "needs the real server"]
fn hold_expires_leaves_nothing_behind_and_the_player_is_told() {
    let stage = Stage::set();
    stage.home.configure("hold-time = 1");
    let (mut vera, tap) = stage.tapped_vera();
    assert_eq!((stage.host.daemons().len(), stage.host.sockets().len()), (1, 1));
    stage.strand();
    vera.sees(OUT_OF_TOUCH);
    wait_until("the relay to leave the server", || tap.traffic().is_closed);
    stage.wait_for_no_relay();

    stage.host.proxy.bar(false);
    vera.sees("holds the game");
    stage.wait_for_no_relay();
}

#[test]
#[ignore = "needs the real server"]
fn closing_the_terminal_ends_the_relay_at_once() {
    let stage = Stage::set();
    stage.home.configure("hold-time = 3600");
    stage.vera().hangs_up().ends();
    stage.wait_for_no_relay();
}

#[test]
#[ignore = "needs the real server"]
fn killed_daemon_is_reported_and_its_socket_is_swept() {
    let stage = Stage::set();
    let mut vera = stage.vera();
    assert!(stage.host.kill_daemons());
    vera.sees("no longer holds the game");
    stage.wait_for_no_relay();
}

#[test]
#[ignore = "needs the real server"]
fn leaving_while_the_link_is_being_redialled_does_not_hang() {
    let stage = Stage::set();
    stage.home.configure("hold-time = 3600");
    let mut vera = stage.vera();
    stage.strand();
    assert!(vera.sees(OUT_OF_TOUCH).types("\x03").ends().success());
    assert_eq!(processes(&stage.home, "ssh"), []);
    assert_eq!(stage.host.daemons().len(), 1, "nobody could tell it to end");
}
