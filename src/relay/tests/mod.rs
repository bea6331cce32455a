//! Whole games through a relay, with no process or socket.

mod commands;
mod faults;
mod flow;
mod golden;
mod known_ground;
mod path;
mod simulation;
mod takeover;

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use simulation::Simulation;

use super::blocks::Blocks;
use super::client::{Event, Notice};
use crate::client::tests::PLAYER;
use crate::protocol::Point;
use crate::protocol::map::{CellChange, MapChange, Sprite, encode_map2};
use crate::testing::seeded;
use crate::world::json;

const SLOW_ROUND_TRIP: Duration = Duration::from_millis(600);

#[derive(Clone, Debug)]
enum Happening {
    Map(Vec<MapChange>),
    NewMap,
    Resize(u8, u8),
    RefuseResize,
    Message,
    Health(u8),
    Command,
    Wait(u64),
    Throttle([usize; 2]),
    Cut { is_noticed: bool },
}

fn any_happening() -> impl Strategy<Value = Happening> {
    let point =
        |range: std::ops::Range<i32>| (range.clone(), range).prop_map(|(x, y)| Point::new(x, y));
    let cell = prop_oneof![
        5 => (0..10u8, 0..6u16).prop_map(|(layer, word)| CellChange::Layer(layer, Sprite::from_word(word))),
        1 => any::<u8>().prop_map(CellChange::Light),
        1 => Just(CellChange::Clear),
    ];
    let change = prop_oneof![
        9 => (point(0..14), cell).prop_map(|(at, change)| MapChange::Cell(at, change)),
        1 => point(-2..3).prop_map(MapChange::Scroll),
    ];
    prop_oneof![
        8 => vec(change, 1..30).prop_map(Happening::Map),
        1 => Just(Happening::NewMap),
        1 => (9..20u8, 9..20u8).prop_map(|(width, height)| Happening::Resize(width, height)),
        1 => Just(Happening::RefuseResize),
        5 => Just(Happening::Message),
        2 => any::<u8>().prop_map(Happening::Health),
        4 => Just(Happening::Command),
        9 => (10..300u64).prop_map(Happening::Wait),
        2 => [1..40usize, 1..40].prop_map(Happening::Throttle),
        2 => any::<bool>().prop_map(|is_noticed| Happening::Cut { is_noticed }),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn clients_world_equals_the_servers_under_any_splitting_skipping_and_cutting(
        happenings in vec(any_happening(), 0..80),
    ) {
        let (mut sim, mut typed) = (Simulation::playing(Duration::from_millis(40)), Vec::new());
        for (number, happening) in happenings.into_iter().enumerate() {
            match happening {
                Happening::Map(changes) => encode_map2(&changes).iter().fold(&mut sim, |sim, packet| sim.server_says(packet)),
                Happening::NewMap => sim.server_says(b"newmap"),
                Happening::Resize(width, height) => sim.server_says(b"newmap").server_says(format!("setup mapsize {width}x{height}").as_bytes()),
                Happening::RefuseResize => sim.server_says(b"setup mapsize 25x25"),
                Happening::Message => sim.server_says(format!("drawextinfo 0 1 1 Chime {number}.").as_bytes()),
                Happening::Health(points) => sim.server_says(&[b"stats \x01\0", &[points][..]].concat()),
                Happening::Command => sim.types(&[typed.push_mut(format!("say {number}"))]),
                Happening::Wait(time) => sim.wait(time),
                Happening::Throttle(rates) => {
                    sim.bytes_a_step = rates;
                    &mut sim
                }
                Happening::Cut { is_noticed } => sim.cut(is_noticed),
            };
        }
        // A server never leaves a wiped map blank.
sim.server_says(b"map2 ").wait(30_000);
        prop_assert_eq!(json::describe(&sim.client.world), json::describe(&sim.direct.world));
        prop_assert_eq!(sim.client.world.map.player(), sim.direct.world.map.player());
        sim.done.retain(|command| command.starts_with("say"));
        prop_assert_eq!(&sim.done, &typed);
        prop_assert!(sim.client.queue.is_idle());
    }
}

#[test]
fn warm_client_downloads_no_block_and_no_atlas() {
    let mut random = fastrand::Rng::with_seed(1);
    let atlas: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(100_000).collect();
    let mut cold = Simulation::new(Blocks::parse(b"damaged"), Some(atlas.clone()));
    cold.load();
    let file = cold.link.blocks.finish().unwrap();

    let mut warm = Simulation::new(Blocks::parse(&file), Some(atlas.clone()));
    warm.load();
    assert!(
        cold.to_client.total > atlas.len() && warm.to_client.total < 250,
        "{}",
        warm.to_client.total
    );
    assert_eq!(warm.client.world.rules, cold.client.world.rules);
    assert!(warm.events.contains(&Event::Notice(Notice::Atlas(atlas))));
    assert_eq!(warm.link.blocks.finish(), None);
}

#[test]
fn long_download_on_a_thin_link_is_not_taken_for_silence() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sim = Simulation::new(
        Blocks::default(),
        Some(std::iter::repeat_with(|| random.u8(..)).take(20_000).collect()),
    );
    sim.bytes_a_step = [3, 3];
    sim.load();
    assert!(matches!(sim.events[..], [Event::Notice(Notice::Atlas(_))]), "{:?}", sim.events.last());
}

#[test]
fn save_space_opens_only_for_the_character_that_the_server_accepted() {
    let mut sim = Simulation::new(Blocks::default(), None);
    sim.load();
    sim.choose("Stranger").server_says(b"failure accountplay Not yours.").wait(100);
    sim.choose("Odo");
    assert_eq!(sim.events, []);
    sim.server_says(PLAYER).wait(100);
    assert!(matches!(&sim.events[..], [Event::Space(answer)] if answer.character == "Odo"));
}

#[test]
fn idle_link_carries_one_byte_to_the_client_every_five_seconds() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    let before = sim.to_client.total;
    assert_eq!(sim.wait(60_000).to_client.total - before, 12);
    assert!(sim.relay.poll_timeout() > Some(sim.now) && sim.link.poll_timeout() > Some(sim.now));
}
