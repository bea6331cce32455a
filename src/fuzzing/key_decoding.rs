//! The bytes of a terminal's keys, pastes and reports. The first says how a link cuts the others.

use std::time::{Duration, Instant};

use super::checks::assert_harmless;
use crate::terminal::{DEFAULT_ESCAPE_TIMEOUT, Event, Input};

const FOR_GOOD: Duration = Duration::from_secs(60);

pub fn run(input: &[u8]) {
    let Some((&piece, bytes)) = input.split_first() else { return };
    let whole = events([bytes]);
    assert_eq!(events(bytes.chunks(usize::from(piece % 8) + 1)), whole);
    assert!(whole.len() <= bytes.len());
    for event in whole {
        if let Event::Key(typed, _, on_us_keyboard) = event {
            for key in on_us_keyboard.into_iter().chain([typed]) {
                assert_eq!(key.normalised(), key);
                assert_harmless(&key.to_string());
            }
        }
    }
}

fn events<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Event> {
    let (mut input, now) = (Input::new(DEFAULT_ESCAPE_TIMEOUT), Instant::now());
    pieces.into_iter().for_each(|piece| input.handle_bytes(piece, now));
    input.handle_timeout(now + FOR_GOOD);
    assert_eq!(input.poll_timeout(), None, "an idle terminal sets no timer");
    let events = std::iter::from_fn(|| input.poll_event()).collect();

    input.handle_bytes(b"x", now + FOR_GOOD);
    let next = input.poll_event();
    assert!(matches!(next, Some(Event::Key(key, ..)) if key.text() == Some('x')), "{next:?}");
    events
}

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "0aé\r\x7f\x1bx\x1b\x1b[C\x1bOq\x1bO5x\x1b[[A\x1b[2$\x1b[27;5;13~\x1b[1;2R\x1b[15;3~\x1b",
        "1\x1b[108:76;2u\x1b[1;5:2A\x1b[57400;129u\x1b[97;1:3;97u\x1b[I\x1b[O\x1b[Z",
        "2\x1b[?7u\x1b[?62;4c\x1b[?69;2$y\x1b[?2026;1$y\x1b[2;4R\x1b[?997;1n\x1b[>1;2 q\x1b[4;5;6t",
        "3\x1b[<0;5;3M\x1b[<65;1;1m\x1b[M alz\x1b[32;5;3M\x1b[200~x\x1b[A\ry\x1b[201~b",
        "4\x1b]11;rgb:ffff/0/80\x07\x1b_Gi=1;OK\x1b\\\x1bP>|a\x1b\\\x1b[3;9Rо\x1b[1086:1054:106;2u",
    ]
    .map(Vec::from)
    .into()
}
