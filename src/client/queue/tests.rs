use super::*;

fn done(serial: u16) -> Acknowledgement {
    Acknowledgement { serial, action_time: Duration::from_millis(120) }
}

fn sent(queue: &mut CommandQueue, now: Instant) -> Vec<String> {
    let text = |request| match request {
        Request::Command { text, .. } => text.to_string(),
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(|| queue.poll_request(now)).map(text).collect()
}

#[test]
fn third_command_waits_for_an_acknowledgement() {
    let (mut queue, now) = (CommandQueue::new(2), Instant::now());
    for text in ["a", "", "b", "c"] {
        queue.push(None, text.into()).unwrap();
    }
    assert_eq!(sent(&mut queue, now), ["a", "b"]);
    queue.acknowledge(done(1), true, now);
    assert_eq!(sent(&mut queue, now), ["c"]);
}

#[test]
fn key_goes_ahead_of_a_script_and_never_waits_for_it() {
    let (mut queue, now) = (CommandQueue::new(2), Instant::now());
    let script = queue.new_script();
    for text in ["a", "b"] {
        queue.push(Some(script), text.into()).unwrap();
    }
    assert_eq!(sent(&mut queue, now), ["a"]);
    queue.push(None, "north".into()).unwrap();
    queue.push(None, "east".into()).unwrap();
    assert_eq!(sent(&mut queue, now), ["north"]);
    queue.acknowledge(done(2), true, now);
    assert_eq!(sent(&mut queue, now), ["east"]);
    queue.acknowledge(done(3), true, now);
    assert_eq!((sent(&mut queue, now), queue.pending(Some(script))), (vec!["b".into()], 1));
}

#[test]
fn scripts_take_turns() {
    let mut queue = CommandQueue::new(10);
    for texts in [&["a1", "a2", "a3"][..], &["b1", "b2"], &["c1"]] {
        let script = queue.new_script();
        for &text in texts {
            queue.push(Some(script), text.into()).unwrap();
        }
    }
    assert_eq!(sent(&mut queue, Instant::now()), ["a1", "b1", "c1", "a2", "b2", "a3"]);
}

#[test]
fn run_that_a_script_began_ends_with_it() {
    let (mut queue, now) = (CommandQueue::new(2), Instant::now());
    let script = queue.new_script();
    for text in ["run 3", "never sent"] {
        queue.push(Some(script), text.into()).unwrap();
    }
    sent(&mut queue, now);
    queue.cancel(Cancel::Script(script));
    queue.acknowledge(done(1), true, now);
    assert_eq!(sent(&mut queue, now), ["run_stop"]);
}

#[test]
fn stop_passes_a_full_window() {
    let (mut queue, now) = (CommandQueue::new(2), Instant::now());
    queue.push(None, Command::Start(Latch::Run, Direction::East)).unwrap();
    queue.push(None, Command::Start(Latch::Run, Direction::South)).unwrap();
    assert_eq!(sent(&mut queue, now), ["run 3", "run 5"]);
    queue.cancel_all();
    assert_eq!(sent(&mut queue, now), ["run_stop"]);
}

#[test]
fn stop_that_a_question_swallowed_is_sent_again() {
    let (mut queue, now) = (CommandQueue::new(2), Instant::now());
    queue.push(None, Command::Start(Latch::Fire, Direction::North)).unwrap();
    queue.push(None, "west".into()).unwrap();
    assert_eq!(sent(&mut queue, now), ["fire 1", "fire_stop"]);
    queue.handle_interruption();
    assert_eq!(sent(&mut queue, now), ["fire_stop"]);
}

#[test]
fn held_key_gets_a_second_command_in_flight_only_on_a_slow_link() {
    for (round_trip, expected) in [(20, false), (300, true)] {
        let (mut queue, now) = (CommandQueue::new(2), Instant::now());
        queue.push(None, "east".into()).unwrap();
        queue.push(None, "east".into()).unwrap();
        sent(&mut queue, now);
        queue.acknowledge(done(1), true, now + Duration::from_millis(round_trip));
        assert_eq!(queue.wants_repeat(now), expected);
    }
}

#[test]
fn command_that_the_server_would_cut_is_refused() {
    let refusal = CommandQueue::new(2).push(None, "é".repeat(120).as_str().into());
    assert_eq!(refusal, Err(TooLong::Command(240)));
}
