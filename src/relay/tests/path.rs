//! A path that the relay runs, and a silence on either of its legs.

use super::*;
use crate::protocol::{Direction, Request};
use crate::testing::{Land, mill};

const HEALTH: u8 = 1;

struct Walker {
    sim: Simulation,
    land: Land,
    is_first: bool,
}

impl Walker {
    fn on(rows: &[&str]) -> Self {
        let (mut sim, land) = (Simulation::playing(SLOW_ROUND_TRIP), Land::new(&[("/yard", rows)]));
        for packet in land.packets().into_iter().chain([mill::stats(&[(HEALTH, 10)])]) {
            sim.server_says(&packet);
        }
        sim.wait(3_000);
        Self { sim, land, is_first: true }
    }

    fn sends_east(&mut self, steps: usize) -> &mut Self {
        for _ in 0..steps {
            // As a held key does.
            self.sim.client.queue.begin_batch();
            let is_first = std::mem::take(&mut self.is_first);
            self.sim.client.queue.push_path_step(Direction::East, is_first).unwrap();
        }
        self
    }

    fn wait(&mut self, milliseconds: u64) -> &mut Self {
        for _ in 0..milliseconds / 10 {
            for command in std::mem::take(&mut self.sim.wait(10).done) {
                let request = Request::Command { serial: 0, count: 0, text: command.into() };
                let (before, after) = self.land.answer(&request);
                before.iter().chain(&after).fold(&mut self.sim, |sim, it| sim.server_says(it));
            }
        }
        self
    }

    fn steps(&mut self) -> usize {
        assert!(self.wait(5_000).sim.client.queue.is_idle());
        self.land.trail.len()
    }
}

#[test]
fn path_runs_at_full_speed_and_is_confirmed() {
    let mut walker = Walker::on(&["@...................."]);
    assert_eq!(walker.sends_east(20).wait(3_200).land.trail.len(), 20);
    let tracker = &walker.wait(2_000).sim.client.queue.tracker;
    assert!(tracker.unconfirmed.is_empty() && tracker.failures == 0);
}

#[test]
fn relay_stops_a_path_for_a_new_hostile_creature_an_obstacle_or_another_map() {
    assert_eq!(Walker::on(&["@..............", "        o"]).sends_east(12).steps(), 3);
    assert_eq!(Walker::on(&["@..............", "   o    f"]).sends_east(12).steps(), 12);
    assert_eq!(Walker::on(&["@...f.........."]).sends_east(12).steps(), 3);
    assert_eq!(Walker::on(&["@...%.........."]).sends_east(12).steps(), 4);
    let mut walker = Walker::on(&["@...x.........."]);
    walker.land = walker.land.link(("/yard", 4, 0), ("/yard", 9, 0));
    assert_eq!(walker.sends_east(12).steps(), 4);
}

#[test]
fn relay_stops_a_path_for_damage_and_drops_its_steps_that_are_still_on_their_way() {
    let mut walker = Walker::on(&["@...................."]);
    let before = walker.sends_east(12).wait(1_000).land.trail.len();
    walker.sim.server_says(&mill::stats(&[(HEALTH, 9)]));
    assert!(walker.sends_east(4).steps() <= before + 1);
    walker.is_first = true;
    let before = walker.land.trail.len();
    assert_eq!(walker.sends_east(2).steps(), before + 2);
}

#[test]
fn relay_reports_a_silent_server_and_drops_the_moves_that_wait_for_it() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.stall_server(Duration::from_secs(10)).types(&["east"; 9]).wait(4_000);
    let report =
        Notice::Trouble(Some("No answer for 2 s from the server. The relay answers.".into()));
    assert!(sim.events.contains(&Event::Notice(report)));
    assert_eq!(sim.wait(10_000).done, ["east"; 2]);
    assert_eq!(sim.events.last(), Some(&Event::Notice(Notice::Trouble(None))));
}

#[test]
fn client_counts_the_silence_of_the_link() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.bytes_a_step = [0; 2];
    assert_eq!(sim.types(&["east"]).wait(5_500).client.silence(), Some(5));
    sim.bytes_a_step = [usize::MAX; 2];
    assert_eq!(sim.wait(2_000).client.silence(), None);
    assert!(!sim.done.contains(&"east".into()), "the step was stale");
}

#[test]
fn command_that_waits_for_a_questions_answer_is_no_silence() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.server_says(b"query 1 Sure?").client.ask_map_name();
    assert_eq!(sim.wait(9_000).client.silence(), None);
}
