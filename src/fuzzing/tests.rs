use std::panic::catch_unwind;
use std::time::Instant;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use super::checks::assert_own_frame;
use super::game::{CHOOSING, CLASSIC, Game, LOGGED_OUT, PLAYING};
use super::*;
use crate::client::{Client, Redraw};
use crate::faces::Atlas;

/// Enough for the quick targets to matter, while the slow ones take a second.
const CASES: u32 = 64;

const TROUBLE: [&[u8]; 9] = [
    b"\x1b]0;x\x07",
    "\u{9b}".as_bytes(),
    "\u{202e}".as_bytes(),
    "粉".as_bytes(),
    b"\0",
    b"\n",
    b"\xff\xff\xff\xff",
    b"\x7f\xff\xff\xff",
    b"99999999999",
];

/// Each change puts its bytes in the place of a few others, or of as many.
fn mutated(seeds: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let bytes = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..3),
        select(&TROUBLE[..]).prop_map(Vec::from)
    ];
    let changes = prop::collection::vec((any::<Index>(), prop::option::of(0..3usize), bytes), 1..6);
    (select(seeds), changes).prop_map(|(mut input, changes)| {
        for (place, length, bytes) in changes {
            let start = place.index(input.len() + 1);
            input.splice(start..input.len().min(start + length.unwrap_or(bytes.len())), bytes);
        }
        input
    })
}

#[test]
fn every_target_keeps_its_promises_on_its_seeds_and_their_mutations() {
    for Target { name, run, seeds } in TARGETS {
        seeds().iter().for_each(|seed| run(seed));
        let outcome =
            TestRunner::new(crate::testing::seeded(CASES)).run(&mutated(seeds()), |input| {
                run(&input);
                Ok(())
            });
        assert_eq!(outcome, Ok(()), "{name}");
    }
}

#[test]
fn head_start_reaches_its_stage() {
    let stages = [0, LOGGED_OUT, CHOOSING, PLAYING].map(|stage| {
        let app = Game::with_head_start(stage).app;
        (app.has_loaded(), app.character_to_sync().is_some())
    });
    assert_eq!(stages, [(false, false), (true, false), (true, false), (true, true)]);
    for server in 1..4 {
        assert!(
            Game::with_head_start(server * CLASSIC + PLAYING).app.character_to_sync().is_some(),
            "{server}"
        );
    }
}

#[test]
fn invented_packets_are_well_formed() {
    let classic = [&classic_mill::SERVERS[2].concat(), classic_mill::HAPPENINGS].concat();
    let modern = [mill::LOADING, &[mill::CHARACTERS], mill::SCENE, mill::HAPPENINGS].concat();
    for packets in [classic, modern] {
        let mut client = Client::spectator(Atlas::builtin(), Default::default());
        for packet in packets {
            // A packet that is skipped asks for no frame, and these never do.
            let is_silent = ["face", "anim", "comc", "tick", "addme", "sound2"]
                .iter()
                .any(|command| packet.starts_with(command.as_bytes()));
            let redraw = client.handle_packet(packet, Instant::now());
            assert!(is_silent || redraw != Redraw::No, "{}", packet.escape_ascii());
        }
    }
}

#[test]
fn check_of_frames_refuses_what_the_encoder_never_writes() {
    assert_own_frame("\x1b[?25l\x1b[2;3H\x1b[38;5;1m粉\r\n\x1bM\x1b[c".as_bytes());
    for frame in ["\x1b]0;x\x07", "\x07", "\x1b[6n", "\x1b[?1049l", "\u{9b}m", "\u{202e}", "\x1b["]
    {
        assert!(catch_unwind(|| assert_own_frame(frame.as_bytes())).is_err(), "{frame:?}");
    }
}
