//! The command queue, with a relay running it.

use super::*;
use crate::client::{Command, Latch};
use crate::protocol::{Act, Direction, Tag};

/// Gives the steps that were taken while the key was held, and those that followed.
fn hold_key(sim: &mut Simulation, milliseconds: u64) -> (usize, usize) {
    sim.done.clear();
    for _ in 0..milliseconds / 30 {
        if sim.client.queue.wants_repeat(sim.now) {
            sim.client.queue.begin_repeat(sim.now);
            sim.client.queue.push(None, "east".into()).unwrap();
        }
        sim.wait(30);
    }
    let held = sim.wait(sim.round_trip.as_millis() as u64 / 2).done.len();
    (held, sim.wait(5_000).done.len() - held)
}

#[test]
fn held_key_walks_at_full_speed_on_any_round_trip_and_stops_promptly() {
    for round_trip in [0, 40, 100, 600, 1_500] {
        let mut sim = Simulation::playing(Duration::from_millis(round_trip));
        sim.types(&["east"]).wait(2_000);
        let (held, after) = hold_key(&mut sim, 12_000);
        assert!(
            held >= 96 && after <= 4,
            "{round_trip} ms: {held} of 100 steps, and {after} after"
        );
    }
}

#[test]
fn cancelling_takes_back_what_waits_on_the_relay() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.types(&["east"; 50]).wait(1_200).client.queue.cancel_all();
    assert!((10..=13).contains(&sim.wait(9_000).done.len()), "{}", sim.done.len());
    assert!(sim.client.queue.is_idle());
}

#[test]
fn key_overtakes_a_scripts_commands_on_the_relay() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    let script = sim.client.queue.new_script();
    for _ in 0..20 {
        sim.client.queue.push(Some(script), "pray".into()).unwrap();
    }
    sim.wait(200).types(&["north"]).wait(1_200);
    assert!(sim.done[..5].contains(&"north".into()), "{:?}", sim.done);
    assert!(sim.client.queue.pending(Some(script)) > 0);
    assert_eq!((sim.wait(3_000).done.len(), sim.client.queue.pending(Some(script))), (21, 0));
}

#[test]
fn act_is_pending_until_the_relay_has_sent_it() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.types(&["east"; 9]).client.queue.push(None, Command::Act(Act::Apply(Tag(5)))).unwrap();
    assert_eq!(sim.wait(3_000).done.iter().position(|done| done == "apply 5"), Some(8));
    assert!(sim.client.queue.is_idle());
}

#[test]
fn question_drops_what_waits_and_the_client_learns_of_it() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.types(&["east"; 30]).wait(700).server_says(b"query 1 Sure?").wait(2_000);
    sim.client.reply("n");
    assert!(sim.wait(5_000).done.len() < 8 && sim.client.queue.is_idle());
    assert_eq!(sim.types(&["west"]).wait(1_000).done.last().unwrap(), "west");
}

#[test]
fn drop_stops_the_run_and_then_sends_the_players_commands_once() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.client.queue.push(None, Command::Start(Latch::Run, Direction::East)).unwrap();
    sim.wait(1_000).cut(true).wait(10).cut(true).wait(9_000);
    assert_eq!(sim.done, ["run 3", "run_stop", "fire_stop", "hide"]);
}

#[test]
fn moves_that_a_stall_held_up_are_dropped_and_speech_is_not() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.bytes_a_step = [0, usize::MAX];
    sim.server_says(b"drawextinfo 0 1 1 A moth.").wait(1_000);
    sim.types(&["east", "drop all"]).wait(500).types(&["say late"]).wait(4_000);
    sim.bytes_a_step = [usize::MAX; 2];
    sim.wait(2_000).types(&["west"]).wait(2_000);
    assert_eq!(sim.done, ["run_stop", "fire_stop", "say late", "west"]);
    assert!(sim.client.queue.is_idle());
}

#[test]
fn list_too_long_to_hand_over_at_once_is_dropped_whole_after_a_stall() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.types(&[&["east"; 99][..], &["drop all"]].concat()).wait(1_000);
    sim.bytes_a_step = [0; 2];
    let before = sim.types(&["say late"]).wait(5_000).done.len();
    sim.bytes_a_step = [usize::MAX; 2];
    assert_eq!(sim.wait(9_000).done[before..], ["say late"]);
    assert!(sim.client.queue.is_idle());
}
