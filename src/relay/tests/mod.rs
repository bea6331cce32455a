//! Whole games through a relay, with no process or socket.

mod commands;
mod faults;
mod golden;
mod rig;

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use rig::Rig;

use super::blocks::Blocks;
use super::client::{Event, Notice};
use crate::client::tests::PLAYER;
use crate::protocol::Point;
use crate::protocol::map::{CellChange, MapChange, Sprite, encode_map2};
use crate::testing::seeded;
use crate::world::json;

const FAR_AWAY: Duration = Duration::from_millis(600);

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
        let (mut rig, mut typed) = (Rig::playing(Duration::from_millis(40)), Vec::new());
        for (number, happening) in happenings.into_iter().enumerate() {
            match happening {
                Happening::Map(changes) => encode_map2(&changes).iter().fold(&mut rig, |rig, packet| rig.server_says(packet)),
                Happening::NewMap => rig.server_says(b"newmap"),
                Happening::Resize(width, height) => rig.server_says(b"newmap").server_says(format!("setup mapsize {width}x{height}").as_bytes()),
                Happening::RefuseResize => rig.server_says(b"setup mapsize 25x25"),
                Happening::Message => rig.server_says(format!("drawextinfo 0 1 1 Chime {number}.").as_bytes()),
                Happening::Health(points) => rig.server_says(&[b"stats \x01\0", &[points][..]].concat()),
                Happening::Command => rig.types(&[typed.push_mut(format!("say {number}"))]),
                Happening::Wait(time) => rig.wait(time),
                Happening::Throttle(rates) => {
                    rig.bytes_a_step = rates;
                    &mut rig
                }
                Happening::Cut { is_noticed } => rig.cut(is_noticed),
            };
        }
        // A server never leaves a wiped map blank.
rig.server_says(b"map2 ").wait(30_000);
        prop_assert_eq!(json::describe(&rig.client.world), json::describe(&rig.direct.world));
        prop_assert_eq!(rig.client.world.map.player(), rig.direct.world.map.player());
        rig.done.retain(|command| command.starts_with("say"));
        prop_assert_eq!(&rig.done, &typed);
        prop_assert!(rig.client.queue.is_idle());
    }
}

#[test]
fn warm_client_downloads_no_block_and_no_atlas() {
    let mut random = fastrand::Rng::with_seed(1);
    let atlas: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(100_000).collect();
    let mut cold = Rig::new(Blocks::parse(b"damaged"), Some(atlas.clone()));
    cold.load();
    let file = cold.near.blocks.finish().unwrap();

    let mut warm = Rig::new(Blocks::parse(&file), Some(atlas.clone()));
    warm.load();
    assert!(cold.down.total > atlas.len() && warm.down.total < 250, "{}", warm.down.total);
    assert_eq!(warm.client.world.rules, cold.client.world.rules);
    assert!(warm.events.contains(&Event::Notice(Notice::Atlas(atlas))));
    assert_eq!(warm.near.blocks.finish(), None);
}

#[test]
fn long_download_on_a_thin_link_is_not_taken_for_silence() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rig = Rig::new(
        Blocks::default(),
        Some(std::iter::repeat_with(|| random.u8(..)).take(20_000).collect()),
    );
    rig.bytes_a_step = [3, 3];
    rig.load();
    assert!(matches!(rig.events[..], [Event::Notice(Notice::Atlas(_))]), "{:?}", rig.events.last());
}

#[test]
fn save_space_opens_only_for_the_character_that_the_server_accepted() {
    let mut rig = Rig::new(Blocks::default(), None);
    rig.load();
    rig.choose("Stranger").server_says(b"failure accountplay Not yours.").wait(100);
    rig.choose("Odo");
    assert_eq!(rig.events, []);
    rig.server_says(PLAYER).wait(100);
    assert!(matches!(&rig.events[..], [Event::Space(answer)] if answer.character == "Odo"));
}

#[test]
fn idle_link_carries_one_byte_down_every_five_seconds() {
    let mut rig = Rig::playing(FAR_AWAY);
    let before = rig.down.total;
    assert_eq!(rig.wait(60_000).down.total - before, 12);
    assert!(rig.far.poll_timeout() > Some(rig.now) && rig.near.poll_timeout() > Some(rig.now));
}
