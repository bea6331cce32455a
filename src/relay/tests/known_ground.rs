//! Walks over ground that the client remembers, rightly or wrongly.

use super::*;
use crate::protocol::{Area, Extent};
use crate::world::faces::Face;
use crate::world::map::{Map, Remembered, with_margin};

const FLOORS: [&str; 8] = [
    "moss.111",
    "peat.111",
    "reed.111",
    "silt.111",
    "flint.111",
    "clay.111",
    "fern.111",
    "ash.111",
];

/// The last floor reaches the map as this animation.
const SMOULDERING: u16 = 5;

const LAND: Area = Area { low: Point::new(-20, -20), high: Point::new(70, 20) };
const EAST: Point = Point::new(1, 0);

/// Nothing but memory could predict it.
fn floor_at(place: Point) -> usize {
    usize::from(crate::relay::wire::hash(format!("{place:?}").as_bytes())[0]) % FLOORS.len()
}

fn start(round_trip: Duration) -> Simulation {
    let mut sim = Simulation::playing(round_trip);
    sim.server_says(b"newmap").server_says(b"setup mapsize 17x17");
    for (id, name) in (1..).zip(FLOORS) {
        sim.server_says(&[&b"face2 \0"[..], &[id, 0, 0, 0, 0, 0], name.as_bytes()].concat());
    }
    sim.server_says(&[&b"anim \0"[..], &[SMOULDERING as u8, 0, 0, 0, FLOORS.len() as u8]].concat());
    step(&mut sim, Point::default()).wait(2_000);
    sim
}

fn step(sim: &mut Simulation, step: Point) -> &mut Simulation {
    let map = &sim.direct.world.map;
    let cells = map.view().points().map(|offset| {
        let floor = match floor_at(map.view_origin() + step + offset) + 1 {
            last if last == FLOORS.len() => Some(Sprite::Animation(SMOULDERING)),
            face => Sprite::from_word(face as u16),
        };
        MapChange::Cell(offset, CellChange::Layer(0, floor))
    });
    let changes: Vec<_> = [MapChange::Scroll(step)].into_iter().chain(cells).collect();
    encode_map2(&changes).iter().fold(sim, |sim, packet| sim.server_says(packet))
}

/// Gives the client the land by its faces' names, as the store of maps does.
fn recall(sim: &mut Simulation, is_stale: impl Fn(Point) -> bool) {
    let world = &mut sim.client.world;
    for place in LAND.points() {
        let name = FLOORS[(floor_at(place) + usize::from(is_stale(place))) % FLOORS.len()].into();
        let mut cell = Remembered { seen: true, ..Remembered::default() };
        cell.layers[0] =
            world.faces.recall(Face { name, checksum: 0, size: Extent::ONE, colour: None });
        world.map.recall(place, cell);
    }
}

fn floors(map: &Map) -> impl Iterator<Item = (Point, Option<Sprite>)> {
    let places = with_margin(map.view()).points().map(|offset| map.view_origin() + offset);
    places.map(|place| (place, map.cell(place).and_then(|cell| cell.layers[0])))
}

/// A square may be late, but never wrong.
fn assert_nothing_is_wrong(sim: &Simulation) {
    for (place, floor) in floors(&sim.client.world.map) {
        let name = floor.map(|it| sim.client.world.faces.of_sprite(it).unwrap().name.as_str());
        assert!(name.is_none_or(|name| name == FLOORS[floor_at(place)]), "{name:?} at {place:?}");
    }
}

fn assert_settles(sim: &mut Simulation) {
    sim.wait(10_000);
    assert!(floors(&sim.client.world.map).eq(floors(&sim.direct.world.map)));
}

/// The bytes up and down of 40 steps, with a screen for every fourth.
fn walk(sim: &mut Simulation) -> [usize; 2] {
    step(sim, EAST).wait(1_000);
    step(sim, EAST).wait(1_000);
    let before = [sim.to_relay.total, sim.to_client.total];
    for _ in 0..10 {
        assert_nothing_is_wrong(step(sim, Point::new(4, 0)).wait(500));
    }
    let bytes = [sim.to_relay.total - before[0], sim.to_client.total - before[1]];
    assert_settles(sim);
    bytes
}

fn walk_with_memory(is_stale: impl Fn(Point) -> bool) -> [usize; 2] {
    let mut sim = start(SLOW_ROUND_TRIP);
    recall(&mut sim, is_stale);
    walk(&mut sim)
}

#[test]
fn remembered_ground_is_not_sent_and_costs_less_to_claim() {
    let ([new_up, new_down], [up, down]) =
        (walk(&mut start(SLOW_ROUND_TRIP)), walk_with_memory(|_| false));
    assert!(down * 2 < new_down, "{down} bytes down against {new_down}");
    assert!(up + down < new_up + new_down, "{up} bytes up against {new_up}");
}

#[test]
fn remembered_ground_is_claimed_again_after_a_reconnection() {
    let mut sim = start(SLOW_ROUND_TRIP);
    recall(&mut sim, |_| false);
    step(&mut sim, EAST).wait(100).cut(true).wait(5_000);
    assert!(walk(&mut sim)[1] * 2 < walk(&mut start(SLOW_ROUND_TRIP))[1]);
}

#[test]
fn one_stale_square_costs_only_the_ground_of_its_screen() {
    let [_, down] = walk_with_memory(|place| place == Point::new(30, 1));
    assert!(
        (walk_with_memory(|_| false)[1] + 1..walk(&mut start(SLOW_ROUND_TRIP))[1]).contains(&down)
    );
}

#[test]
fn memory_that_keeps_proving_wrong_is_given_up() {
    let mut sim = start(Duration::from_millis(40));
    recall(&mut sim, |_| true);
    let is_late = |_: &i32| {
        // Enough for a screen to come, and not for a wrong one to be mended.
        step(&mut sim, EAST).wait(50);
        let is_late = !floors(&sim.client.world.map).eq(floors(&sim.direct.world.map));
        sim.wait(200);
        is_late
    };
    assert_eq!((0..20).filter(is_late).count(), 3);
}

#[derive(Clone, Debug)]
enum Turn {
    Step(Point),
    /// Every so many squares are stale.
    Recall(i32),
    Forget,
    NewMap,
    Wait(u64),
    Throttle([usize; 2]),
    Cut(bool),
}

fn any_turn() -> impl Strategy<Value = Turn> {
    prop_oneof![
        12 => (-2..6, -2..3).prop_map(|(x, y)| Turn::Step(Point::new(x, y))),
        2 => prop_oneof![1..4, 30..300].prop_map(Turn::Recall),
        1 => Just(Turn::Forget),
        1 => Just(Turn::NewMap),
        12 => (10..400u64).prop_map(Turn::Wait),
        1 => [2..40usize, 2..40].prop_map(Turn::Throttle),
        1 => any::<bool>().prop_map(Turn::Cut),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn map_is_never_wrong_and_ends_whole_whatever_the_client_remembers(
        turns in vec(any_turn(), 0..60),
    ) {
        let mut sim = start(Duration::from_millis(200));
        for turn in [Turn::Recall(100)].into_iter().chain(turns) {
            match turn {
                Turn::Step(by) => _ = step(&mut sim, by),
                Turn::Recall(gap) => recall(&mut sim, |at| (at.x * 7 + at.y * 31) % gap == 0),
                Turn::Forget => sim.client.world.map.forget_recalled(),
                Turn::NewMap => _ = step(sim.server_says(b"newmap"), Point::default()),
                Turn::Wait(time) => _ = sim.wait(time),
                Turn::Throttle(rates) => sim.bytes_a_step = rates,
                Turn::Cut(is_noticed) => _ = sim.cut(is_noticed),
            }
            assert_nothing_is_wrong(&sim);
        }
        assert_settles(sim.wait(20_000));
    }
}
