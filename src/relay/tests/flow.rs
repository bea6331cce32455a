//! What goes first on a narrow line, and what waits for nothing on a wide one.

use std::time::Instant;

use super::*;

const STEP_MILLIS: u64 = 140;

fn narrow(bits_a_second: u32) -> Simulation {
    Simulation::playing_at(Some(bits_a_second), SLOW_ROUND_TRIP)
}

/// Moves the character east, and gives how long each step took to reach the client, shortest first.
fn walk(sim: &mut Simulation, steps: usize) -> Vec<Duration> {
    let (start, mut taken_at) = (sim.client.world.map.player().x, Vec::<Instant>::new());
    let (mut delays, mut random) = (Vec::new(), fastrand::Rng::with_seed(steps as u64));
    for turn in 0.. {
        if turn % (STEP_MILLIS / 10) == 0 && taken_at.len() < steps {
            let floor = CellChange::Layer(0, Sprite::from_word(random.u16(1..500)));
            let scroll = MapChange::Scroll(Point::new(1, 0));
            let changes = [scroll, MapChange::Cell(Point::new(random.i32(0..9), 3), floor)];
            taken_at.push(sim.server_says(&encode_map2(&changes)[0]).now);
        }
        let shown = (sim.wait(10).client.world.map.player().x - start) as usize;
        delays.extend(taken_at[delays.len()..shown].iter().map(|&at| sim.now - at));
        if delays.len() == steps {
            break;
        }
    }
    delays.sort();
    delays
}

/// Lines that zip badly.
fn flood(sim: &mut Simulation, lines: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..lines {
        let noise: String = std::iter::repeat_with(|| random.alphanumeric()).take(60).collect();
        sim.server_says(format!("drawextinfo 0 15 7 Odo shouts: {noise}").as_bytes());
    }
}

fn has_heard(sim: &Simulation, text: &str) -> bool {
    sim.client.world.messages.iter().any(|entry| entry.message.plain_text() == text)
}

#[test]
fn each_step_goes_at_once_on_a_wide_line_with_a_long_round_trip() {
    let delays = walk(&mut Simulation::playing(SLOW_ROUND_TRIP), 50);
    assert!(delays[49] <= Duration::from_millis(330), "{delays:?}");
}

#[test]
fn no_queue_stands_in_a_line_that_has_narrowed_and_nothing_waits_once_it_has_widened() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    sim.to_client.bits_a_second = Some(2_400);
    walk(&mut sim, 50);
    let delays = walk(&mut sim, 100);
    assert!(delays[50].as_millis() <= 650 && delays[99].as_millis() <= 800, "{delays:?}");

    sim.to_client.bits_a_second = None;
    for _ in 0..8 {
        flood(&mut sim, 1);
        walk(&mut sim, 3);
    }
    assert!(walk(&mut sim, 20)[19] <= Duration::from_millis(330));
}

#[test]
fn map_and_vitals_overtake_a_flood_of_which_nothing_is_lost_across_a_cut() {
    let mut sim = narrow(9_600);
    flood(&mut sim, 1_000);
    let delays = walk(&mut sim, 100);
    assert!(delays[99] <= Duration::from_secs(1), "{delays:?}");
    sim.server_says(b"stats \x01\0\x05").wait(1_000);
    assert_eq!(sim.client.world.stats, sim.direct.world.stats);
    assert!(sim.client.messages_to_come > 500);

    sim.cut(false).wait(3_000).cut(true).wait(80_000);
    assert_eq!(sim.client.messages_to_come, 0);
    assert_eq!(sim.client.world.messages, sim.direct.world.messages);
}

#[test]
fn chat_keeps_its_place_among_other_messages_while_the_line_has_room() {
    let mut sim = Simulation::playing(SLOW_ROUND_TRIP);
    for packet in
        ["15 2 Odo says: a", "10 0 b", "15 2 Odo says: c", "15 4 Odo tells you: d", "1 1 e"]
    {
        sim.server_says(format!("drawextinfo 0 {packet}").as_bytes());
    }
    sim.wait(400);
    assert_eq!(sim.client.world.messages, sim.direct.world.messages);
}

#[test]
fn own_words_and_the_reply_come_before_their_acknowledgement_even_in_a_flood() {
    let mut sim = narrow(9_600);
    flood(&mut sim, 500);
    sim.types(&["say hi"]);
    while sim.is_server_idle() {
        sim.wait(10);
    }
    sim.server_says(b"drawextinfo 0 15 2 You say: hi");
    sim.server_says(b"drawextinfo 0 15 2 The miller says: Good day.");
    while !sim.client.queue.is_idle() {
        sim.wait(10);
    }
    assert!(has_heard(&sim, "The miller says: Good day.") && sim.client.messages_to_come > 300);
}

#[test]
fn all_chat_comes_before_the_end_of_the_game() {
    let mut sim = narrow(9_600);
    flood(&mut sim, 100);
    sim.wait(500).relay.handle_disconnected("gone");
    assert_eq!(sim.wait(20_000).events.last(), Some(&Event::Closed("gone".into())));
    assert_eq!(sim.client.world.messages, sim.direct.world.messages);
}

#[test]
fn round_trip_follows_the_link_within_two_seconds_of_play() {
    let mut sim = Simulation::playing(Duration::from_millis(40));
    for millis in [600, 100, 300] {
        sim.round_trip = Duration::from_millis(millis);
        walk(&mut sim, 12);
        let error = sim.client.queue.pace.relay_round_trip.abs_diff(sim.round_trip);
        assert!(error <= Duration::from_millis(30), "{millis} ms, wrong by {error:?}");
        // Two changes in quick succession look like a narrow line for a second longer.
        walk(&mut sim, 24);
    }
}

#[test]
fn commands_wait_for_nothing_on_a_wide_line_and_do_not_pile_up_in_a_narrow_one() {
    let lateness = |mut sim: Simulation| {
        (0..100).for_each(|_| _ = sim.types(&["east"]).wait(STEP_MILLIS));
        let before = sim.done.len();
        sim.wait(9_000).done.len() - before
    };
    let late = [Simulation::playing(SLOW_ROUND_TRIP), narrow(2_400)].map(lateness);
    assert!(late[0] <= 2 && late[1] <= 5, "{late:?}");
}

#[test]
fn static_data_comes_in_parts_and_so_shows_progress() {
    let mut sim = Simulation::new(Blocks::default(), None);
    sim.to_client.bits_a_second = Some(2_400);
    sim.page_length = 2_500;
    let mut shares = Vec::new();
    while sim.wait(10).client.phase() != crate::client::Phase::LoggedOut {
        let progress = sim.client.progress();
        shares.push(100 * progress.done / progress.total.max(1));
    }
    shares.dedup();
    assert!(shares.len() >= 3 && shares.is_sorted(), "{shares:?}");
}

#[test]
fn wait_for_the_first_connection_is_counted_until_the_relay_answers() {
    let mut sim = Simulation::new(Blocks::default(), None);
    sim.bytes_a_step = [0; 2];
    assert_eq!(sim.wait(3_500).client.reaching_relay, Some(3));
    sim.bytes_a_step = [usize::MAX; 2];
    assert_eq!(sim.wait(2_000).client.reaching_relay, None);
}
