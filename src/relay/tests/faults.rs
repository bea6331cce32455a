//! Links that go silent, and ends that misbehave.

use super::*;
use crate::relay::codec::{Encoder, Zipper};
use crate::relay::greeting;
use crate::relay::wire::{Block, ServerEvent, ServerMessage};

fn absences(sim: &Simulation) -> Vec<u64> {
    let seconds = |event: &Event| match event {
        Event::Notice(Notice::OutOfTouch { seconds, .. }) => Some(*seconds),
        _ => None,
    };
    sim.events.iter().filter_map(seconds).collect()
}

fn closing(sim: &Simulation) -> &str {
    match sim.events.last() {
        Some(Event::Closed(reason)) => reason,
        other => panic!("{other:?}"),
    }
}

fn silenced() -> Simulation {
    let mut sim = Simulation::playing(Duration::ZERO);
    sim.server_says(b"drawextinfo 0 1 1 Last words.").wait(50).bytes_a_step = [0; 2];
    sim
}

#[test]
fn silent_link_is_counted_by_the_second_and_resumed() {
    let mut sim = silenced();
    assert_eq!(absences(sim.wait(10_500)), [7, 8, 9, 10]);
    assert!(!sim.done.contains(&"hide".into()));
    assert!(sim.wait(6_000).done.contains(&"hide".into()));
    sim.server_says(b"drawextinfo 0 1 1 Missed.").bytes_a_step = [usize::MAX; 2];
    assert!(sim.wait(20_000).events.contains(&Event::Notice(Notice::InTouch)));
    assert_eq!(sim.client.world.messages, sim.direct.world.messages);
    assert!(!sim.relay.is_over(sim.now + Duration::from_secs(999)));
}

#[test]
fn sounds_are_passed_on_but_not_kept_for_a_client_that_is_away() {
    let sound = b"sound2 \0\x01\0\x32\x04\x04step\x04moth";
    let mut sim = Simulation::playing(Duration::ZERO);
    sim.server_says(sound).wait(100).bytes_a_step = [0; 2];
    sim.cut(true).wait(100).server_says(sound).wait(100).bytes_a_step = [usize::MAX; 2];
    sim.wait(30_000).server_says(sound).wait(100);
    let events = std::iter::from_fn(|| sim.client.poll_event());
    assert_eq!(events.filter(|it| matches!(it, crate::client::Event::Heard(_))).count(), 2);
}

#[test]
fn both_ends_give_up_after_the_hold_time() {
    let mut sim = silenced();
    sim.wait(130_000);
    assert!(!sim.relay.is_over(sim.now));
    sim.wait(25_000);
    assert!(sim.relay.is_over(sim.now));
    assert!(closing(&sim).contains("longer than the relay holds"));
}

#[test]
fn question_may_take_any_time_but_a_transport_that_hangs_after_the_answer_is_replaced() {
    for (text, is_replaced) in [("Passphrase: ", false), ("\r\n", true)] {
        let mut sim = Simulation::playing(Duration::ZERO);
        sim.cut(true).bytes_a_step = [0; 2];
        let Simulation { link, now, .. } = sim.wait(100);
        link.handle_prompt(text, *now);
        link.handle_timeout(*now + Duration::from_secs(90));
        assert_eq!(link.poll_event() == Some(Event::Disconnect), is_replaced, "{text:?}");
    }
}

#[test]
fn trouble_with_the_server_is_still_shown_after_a_drop() {
    let mut sim = Simulation::playing(Duration::ZERO);
    sim.relay.handle_trouble(Some("Stalled."));
    sim.wait(100).cut(true).wait(1_000);
    let is_on_top_row = |event: &&Event| matches!(event, Event::Notice(_));
    let stalled = Event::Notice(Notice::Trouble(Some("Stalled.".into())));
    assert_eq!(sim.events.iter().rfind(is_on_top_row), Some(&stalled));
}

#[test]
fn flood_while_detached_ends_the_game_and_loses_nothing_before_that() {
    let mut sim = Simulation::playing(Duration::ZERO);
    let (mut sent, padding) = (0, "x".repeat(4_000));
    sim.cut(true);
    while !sim.relay.is_closed {
        sent += 1;
        sim.server_says(format!("drawextinfo 0 1 1 {sent} {padding}").as_bytes());
        assert!(sent < 2_100);
    }
    assert!(closing(sim.wait(20_000)).contains("more than it can keep"));
    assert_eq!(sim.client.world.messages, sim.direct.world.messages);
}

#[test]
fn relay_that_has_lost_the_game_says_so() {
    let mut sim = Simulation::playing(Duration::ZERO);
    sim.cut(false).relay = Simulation::new(Blocks::default(), None).relay;
    assert_eq!(closing(sim.wait(1_000)), "the relay no longer holds the game");
    sim.relay.handle_client_lost(sim.now);
    assert!(sim.relay.is_over(sim.now));
}

#[test]
fn bye_ends_the_relay_at_once() {
    let Simulation { link, mut relay, now, .. } = Simulation::playing(Duration::ZERO);
    relay.handle_bytes(&link.into_last_bytes().unwrap(), now);
    assert!(relay.is_over(now));
}

#[test]
fn bad_length_or_zip_bomb_is_refused_by_either_end() {
    let bomb = Zipper::default().frame(&vec![0; 20 << 20]);
    for bytes in [&bomb[..], &[0xff; 4]] {
        let mut sim = Simulation::playing(Duration::ZERO);
        sim.relay.handle_bytes(bytes, sim.now);
        assert!(!sim.relay.has_client());
        sim.link.handle_bytes(bytes, sim.now);
        assert!(closing(sim.wait(10)).contains("more at once than the link allows"));
    }
}

/// Why the client ends the game when these frames come in one read.
fn refusal_of(blocks: Blocks, frames: Vec<Vec<ServerEvent>>) -> String {
    let (mut sim, mut encoder) = (Simulation::new(blocks, None), Encoder::new(false));
    let mut bytes = greeting::of_relay().into_bytes();
    for frame in frames {
        frame.into_iter().for_each(|event| encoder.push(&ServerMessage::Event(event)));
        bytes.extend(encoder.frame());
    }
    sim.link.handle_bytes(&bytes, sim.now);
    match std::iter::from_fn(|| sim.link.poll_event()).last() {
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
