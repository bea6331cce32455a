//! Links that go silent, and ends that misbehave.

use super::*;
use crate::relay::codec::{Encoder, Zipper};
use crate::relay::greeting;
use crate::relay::wire::{Block, ServerEvent, ServerMessage};

fn absences(rig: &Rig) -> Vec<u64> {
    let seconds = |event: &Event| match event {
        Event::Notice(Notice::OutOfTouch { seconds, .. }) => Some(*seconds),
        _ => None,
    };
    rig.events.iter().filter_map(seconds).collect()
}

fn closing(rig: &Rig) -> &str {
    match rig.events.last() {
        Some(Event::Closed(reason)) => reason,
        other => panic!("{other:?}"),
    }
}

fn silenced() -> Rig {
    let mut rig = Rig::playing(Duration::ZERO);
    rig.server_says(b"drawextinfo 0 1 1 Last words.").wait(50).bytes_a_step = [0; 2];
    rig
}

#[test]
fn silent_link_is_counted_by_the_second_and_resumed() {
    let mut rig = silenced();
    assert_eq!(absences(rig.wait(10_500)), [7, 8, 9, 10]);
    assert!(!rig.done.contains(&"hide".into()));
    assert!(rig.wait(6_000).done.contains(&"hide".into()));
    rig.server_says(b"drawextinfo 0 1 1 Missed.").bytes_a_step = [usize::MAX; 2];
    assert!(rig.wait(20_000).events.contains(&Event::Notice(Notice::InTouch)));
    assert_eq!(rig.client.world.messages, rig.direct.world.messages);
    assert!(!rig.far.is_over(rig.now + Duration::from_secs(999)));
}

#[test]
fn both_ends_give_up_after_the_hold_time() {
    let mut rig = silenced();
    rig.wait(130_000);
    assert!(!rig.far.is_over(rig.now));
    rig.wait(25_000);
    assert!(rig.far.is_over(rig.now));
    assert!(closing(&rig).contains("longer than the relay holds"));
}

#[test]
fn question_may_take_any_time_but_a_carrier_that_hangs_after_the_answer_is_replaced() {
    for (text, is_replaced) in [("Passphrase: ", false), ("\r\n", true)] {
        let mut rig = Rig::playing(Duration::ZERO);
        rig.cut(true).bytes_a_step = [0; 2];
        let Rig { near, now, .. } = rig.wait(100);
        near.handle_prompt(text, *now);
        near.handle_timeout(*now + Duration::from_secs(90));
        assert_eq!(near.poll_event() == Some(Event::HangUp), is_replaced, "{text:?}");
    }
}

#[test]
fn trouble_with_the_server_is_still_shown_after_a_drop() {
    let mut rig = Rig::playing(Duration::ZERO);
    rig.far.handle_trouble(Some("Stalled."));
    rig.wait(100).cut(true).wait(1_000);
    let is_on_top_row = |event: &&Event| matches!(event, Event::Notice(_));
    let stalled = Event::Notice(Notice::Trouble(Some("Stalled.".into())));
    assert_eq!(rig.events.iter().rfind(is_on_top_row), Some(&stalled));
}

#[test]
fn flood_while_detached_ends_the_game_and_loses_nothing_before_that() {
    let mut rig = Rig::playing(Duration::ZERO);
    let (mut sent, padding) = (0, "x".repeat(4_000));
    rig.cut(true);
    while !rig.far.is_closed() {
        sent += 1;
        rig.server_says(format!("drawextinfo 0 1 1 {sent} {padding}").as_bytes());
        assert!(sent < 2_100);
    }
    assert!(closing(rig.wait(20_000)).contains("more than it can keep"));
    assert_eq!(rig.client.world.messages, rig.direct.world.messages);
}

#[test]
fn relay_that_has_lost_the_game_says_so() {
    let mut rig = Rig::playing(Duration::ZERO);
    rig.cut(false).far = Rig::new(Blocks::default(), None).far;
    assert_eq!(closing(rig.wait(1_000)), "the relay no longer holds the game");
    rig.far.handle_line_lost(rig.now);
    assert!(rig.far.is_over(rig.now));
}

#[test]
fn farewell_ends_the_relay_at_once() {
    let Rig { near, mut far, now, .. } = Rig::playing(Duration::ZERO);
    far.handle_bytes(&near.farewell().unwrap(), now);
    assert!(far.is_over(now));
}

#[test]
fn bad_length_or_zip_bomb_is_refused_by_either_end() {
    let bomb = Zipper::default().frame(&vec![0; 20 << 20]);
    for bytes in [&bomb[..], &[0xff; 4]] {
        let mut rig = Rig::playing(Duration::ZERO);
        rig.far.handle_bytes(bytes, rig.now);
        assert!(!rig.far.has_line());
        rig.near.handle_bytes(bytes, rig.now);
        assert!(closing(rig.wait(10)).contains("more at once than the link allows"));
    }
}

/// Why the client ends the game when these frames come in one read.
fn refusal_of(blocks: Blocks, frames: Vec<Vec<ServerEvent>>) -> String {
    let (mut rig, mut encoder) = (Rig::new(blocks, None), Encoder::new(false));
    let mut bytes = greeting::of_relay().into_bytes();
    for frame in frames {
        frame.into_iter().for_each(|news| encoder.push(&ServerMessage::Event(news)));
        bytes.extend(encoder.frame());
    }
    rig.near.handle_bytes(&bytes, rig.now);
    match std::iter::from_fn(|| rig.near.poll_event()).last() {
        Some(Event::Closed(reason)) => reason,
        _ => panic!("the game goes on"),
    }
}

#[test]
fn one_read_cannot_fill_the_memory_by_naming_a_cached_block_or_a_recent_packet() {
    let blocks = Blocks::parse(&postcard::to_stdvec(&vec![vec![0u8; 60_000]]).unwrap());
    let named = vec![ServerEvent::Info(Block::Cached(0)); 1_000];
    assert!(refusal_of(blocks, vec![named]).contains("more at once"));

    let repeated = vec![ServerEvent::Packet(vec![b'a'; 1_000]); 1_000];
    assert!(refusal_of(Blocks::default(), vec![repeated; 40]).contains("more at once"));
}

#[test]
fn second_atlas_is_refused_since_none_is_ever_freed() {
    let atlas = vec![ServerEvent::Atlas(Block::Whole(b"rows".into()), 0)];
    assert!(refusal_of(Blocks::default(), vec![atlas; 2]).contains("garbled"));
}
