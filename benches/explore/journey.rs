//! Walks from Scorn to Santo Dominion by the map files, and then has the client do it in one `go`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use itertools::Itertools;
use pathfinding::prelude::astar;

use crate::Options;
use crate::memory::Note;
use crate::overlay::Overlay;
use crate::stage::Stage;
use crate::support::{TIMEOUT, is_step, packets};
use crate::truth::{DIRECTIONS, Place, Point, World};

const SCORN: &str = "/world/world_105_115";
const SQUARE: Point = (5, 37);
/// Stepping on the gatehouse leads in, and its far end leads out east of the town wall.
const BEFORE_GATEHOUSE: Point = (19, 37);
const BEYOND_GATEHOUSE: Point = (23, 37);

const GATEHOUSE: &str = "/scorn/misc/gatehouse";
const GATE_PASS: &str = "card slaying gate_pass";
/// The inner grate opens for a pass on the square before it, and the outer only for this handle.
const BEFORE_INNER_GRATE: Point = (2, 7);
const HANDLE: Point = (17, 5);
const BEFORE_OUTER_GRATE: Point = (18, 6);
const EAST_END: Point = (26, 6);
/// A grate stays open for about 80 ticks, which must be long enough for a client that waits by the clock.
const GATE_TICK_MS: u64 = 30;

const SANTO_DOMINION: &str = "/world/world_102_108";
const BEFORE_TOWN: Point = (29, 11);
const WITHIN_TOWN: Point = (25, 11);
/// It has no gates.
const TOWN_GATEHOUSE: &str = "/santo_dominion/sdgatehouse";
const WEST_END: Point = (1, 9);
/// The note is on the square that has this many nearer to the town's gate.
const SQUARES_INTO_TOWN: usize = 100;

/// Returns whether `go` arrived.
pub fn run(world: &World, overlay: &Overlay, options: &Options) -> bool {
    let (start, beyond) = (Place::new(SCORN, SQUARE), Place::new(SCORN, BEYOND_GATEHOUSE));
    let before_town = Place::new(SANTO_DOMINION, BEFORE_TOWN);
    let streets = world.reached_from(&Place::new(SANTO_DOMINION, WITHIN_TOWN));
    let goal = Place::new(SANTO_DOMINION, streets[SQUARES_INTO_TOWN].0);
    let road = route(world, &beyond, &before_town, &HashSet::new()).expect("there is no road");
    let gatehouses = [GATEHOUSE, TOWN_GATEHOUSE].map(String::from);
    overlay.tame(world, road.iter().map(|it| &it.map).chain(&gatehouses));

    let mut stage = Stage::new(overlay, options, &[GATE_PASS]);
    let gate_tick = options.tick_ms.max(GATE_TICK_MS);
    stage.set_tick(gate_tick);
    let start = stage.put(&start).unwrap();
    let began = Instant::now();
    let mut walk = Walk { stage: &mut stage, world, here: start.clone(), steps: 0 };
    walk.to(&Place::new(SCORN, BEFORE_GATEHOUSE));
    walk.once_open("east");
    walk.to(&Place::new(GATEHOUSE, BEFORE_INNER_GRATE));
    walk.once_open("east");
    walk.once_open("east");
    walk.to(&Place::new(GATEHOUSE, HANDLE));
    walk.stage.walker().does("apply");
    walk.to(&Place::new(GATEHOUSE, BEFORE_OUTER_GRATE));
    walk.once_open("east");
    walk.once_open("east");
    walk.to(&Place::new(GATEHOUSE, EAST_END));
    walk.once_open("east");
    walk.stage.set_tick(options.tick_ms);
    walk.to(&before_town);
    walk.once_open("west");
    walk.to(&Place::new(TOWN_GATEHOUSE, WEST_END));
    walk.once_open("west");
    walk.to(&goal);
    println!("Walked to Santo Dominion in {} steps and {:.1?}.", walk.steps, began.elapsed());
    let note = Note::write(&mut stage, "faraway".into()).unwrap();

    stage.put(&start).unwrap();
    // As a player would find it on another day, with both grates shut.
    stage.reset(GATEHOUSE);
    stage.set_tick(gate_tick);
    let recording = stage.home.path("go.jsonl");
    stage.restart_client(&["--record", recording.to_str().unwrap()]);
    let began = Instant::now();
    let reply = stage.tries(&format!("go {}", note.text));
    let (time, end) = (began.elapsed(), stage.position());
    stage.stop_client();
    let steps = packets(&recording, "s2c").iter().filter(|it| is_step(it)).count();
    let has_arrived = end == note.place && reply.as_ref().is_some_and(|it| it.is_ok);
    let reason = reply.map_or("It outlasted the time limit.".into(), |it| it.reason);
    let verdict = if has_arrived { "arrived" } else { "FAILED" };
    println!("One `go` to {goal:?} {verdict}: {steps} steps, {time:.1?}, at {end:?}. {reason}");
    has_arrived
}

/// The squares after `from`. It prefers roads and other quick ground, and need not be the shortest.
fn route(world: &World, from: &Place, to: &Place, shut: &HashSet<Place>) -> Option<Vec<Place>> {
    let steps = |place: &Place| {
        let around = DIRECTIONS.iter().filter_map(|it| world.beside(place, it.1));
        let open = around.filter(|it| !shut.contains(it)).filter_map(|place| {
            let square = world.square(&place.map, place.at);
            square.is_plain().then_some((place, if square.is_slow { 4 } else { 1 }))
        });
        open.collect_vec()
    };
    let distance = |place: &Place| place.offset_to(to).map_or(0, |(x, y)| x.abs() + y.abs());
    let (mut places, _) = astar(from, steps, distance, |it| it == to)?;
    Some(places.split_off(1))
}

struct Walk<'a, 'b> {
    stage: &'a mut Stage<'b>,
    world: &'a World,
    here: Place,
    steps: usize,
}

impl Walk<'_, '_> {
    /// Returns whether the walker moved.
    fn step(&mut self, direction: &str) -> bool {
        self.stage.walker().does(direction);
        let has_moved = std::mem::replace(&mut self.here, self.stage.position()) != self.here;
        self.steps += usize::from(has_moved);
        has_moved
    }

    fn once_open(&mut self, direction: &str) {
        let deadline = Instant::now() + TIMEOUT;
        while !self.step(direction) {
            assert!(Instant::now() < deadline, "the way {direction} of {:?} stays shut", self.here);
        }
    }

    fn to(&mut self, goal: &Place) {
        let (mut shut, deadline) = (HashSet::new(), Instant::now() + 10 * TIMEOUT);
        while self.here != *goal {
            assert!(Instant::now() < deadline, "stuck at {:?} on the way to {goal:?}", self.here);
            let Some(route) = route(self.world, &self.here, goal, &shut) else {
                // Whoever stood in the way may have moved on.
                shut.clear();
                std::thread::sleep(Duration::from_millis(50));
                continue;
            };
            for next in route {
                let offset = self.here.offset_to(&next);
                self.step(DIRECTIONS.iter().find(|it| Some(it.1) == offset).unwrap().0);
                if self.here != next {
                    shut.extend(Some(next).filter(|it| it != goal));
                    break;
                }
            }
        }
    }
}
