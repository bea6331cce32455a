//! Whole conversations with no socket. The packets are invented, and other modules' tests use them.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::protocol::face::FaceId;
use crate::protocol::{Secrets, Stat};

pub fn counted(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

/// The answer of a small server to `requestinfo`. It has no news.
pub fn info(subject: &str) -> Option<Vec<u8>> {
    let origin = |name: &str, story: &str| {
        let stats = [b"stats ", &[5, 0, 2, 22, 0xff, 0xff, 0][..]].concat();
        [b"name ".to_vec(), counted(name), b"msg \0".to_vec(), counted(story), stats].concat()
    };
    let body = match subject {
        "motd" => b"Welcome to the [b]Test Marches[/b].\n\0".to_vec(),
        "rules" => b"Be kind.\0".to_vec(),
        "startingmap" => {
            [&b"\x01\0"[..], &counted("map_mill"), b"\x02\0", &counted("The mill")].concat()
        }
        "skill_info" => b"140:whittling\n141:kindling\n".to_vec(),
        "spell_paths" => b"1:Embers\n2:Rime\n".to_vec(),
        "exp_table" => [&[0, 4][..], &[0i64, 2000, 4000].map(i64::to_be_bytes).concat()].concat(),
        "newcharinfo" => {
            ["V points 84\0", "V statrange 3 18\0", "V statname Str Dex Con Wis Cha Int Pow\0"]
                .map(counted)
                .concat()
        }
        "race_list" => b"|moth_player|newt_player".to_vec(),
        "class_list" => b"|miller_class".to_vec(),
        "race_info moth_player" => origin("mothfolk", "Drawn to lamps, and light on their feet."),
        "race_info newt_player" => origin("newt", "Damp and patient."),
        "class_info miller_class" => origin("miller", "Grinds slowly."),
        _ => return None,
    };
    Some([format!("replyinfo {subject}\n").into_bytes(), body].concat())
}

pub const GREETING: &[u8] = b"version 1023 1029 Test Server\n";
pub const SETUP: &[u8] = b"setup map2cmd 1 loginmethod 2 mapsize 25x25";
pub const PLAYER: &[u8] = b"player \0\0\0\x07\0\0\x30\0\0\0\0\x01\x04Vera";

/// Answers the client's `requestinfo`s until it has no more.
pub fn load(client: &mut Client, now: Instant, answer: impl Fn(&str) -> Option<Vec<u8>>) {
    client.handle_packet(GREETING, now);
    client.handle_packet(SETUP, now);
    while let requests @ [_, ..] =
        &*std::iter::from_fn(|| client.poll_request(now)).collect::<Vec<_>>()
    {
        for request in requests {
            if let Request::Info(subject) = request
                && let Some(packet) = answer(subject)
            {
                client.handle_packet(&packet, now);
            }
        }
    }
}

/// What the client sends now, with each command reduced to its count, if any, and its text.
pub fn sent(client: &mut Client, now: Instant) -> Vec<String> {
    let show = |request| match request {
        Request::Command { count: 0, text, .. } => text.to_string(),
        Request::Command { count, text, .. } => format!("{count} {text}"),
        other => String::from_utf8_lossy(&other.encode(Secrets::Send)).into_owned(),
    };
    std::iter::from_fn(|| client.poll_request(now)).map(show).collect()
}

fn playing(now: Instant) -> Client {
    let mut client = Client::new(Atlas::builtin(), Default::default());
    load(&mut client, now, info);
    client.handle_packet(PLAYER, now);
    client
}

fn failure(client: &mut Client) -> Option<String> {
    std::iter::from_fn(|| client.poll_event()).find_map(|event| match event {
        Event::Failed(reason) => Some(reason),
        _ => None,
    })
}

#[test]
fn loading_fetches_the_files_that_blocks_name_and_does_without_news() {
    let mut client = Client::new(Atlas::builtin(), Default::default());
    load(&mut client, Instant::now(), info);

    assert_eq!(client.phase(), Phase::LoggedOut);
    assert_eq!(client.world.rules.races[1].description, ["Damp and patient.".into()]);
    assert_eq!(client.world.rules.level_span(1), Some((0, 2000)));
    assert_eq!(client.world.rules.news, []);
    assert_eq!(client.poll_timeout(), None, "an idle client sets no timer");
}

#[test]
fn file_that_is_missing_twice_ends_the_connection() {
    let (mut client, asked) =
        (Client::new(Atlas::builtin(), Default::default()), std::cell::Cell::new(0));
    load(&mut client, Instant::now(), |subject| match subject {
        "race_info moth_player" => {
            asked.set(asked.get() + 1);
            None
        }
        _ => info(subject),
    });
    client.handle_timeout(client.poll_timeout().unwrap());

    assert_eq!(asked.get(), 2, "lacking one race is a new error after lacking both");
    let expected = "could not load the server's races: `race_info moth_player` is missing.";
    assert_eq!(failure(&mut client).unwrap(), expected);
}

#[test]
fn invalid_required_block_ends_the_connection() {
    let mut client = Client::new(Atlas::builtin(), Default::default());
    load(&mut client, Instant::now(), |subject| match subject {
        "skill_info" => Some(b"replyinfo skill_info\n".to_vec()),
        _ => info(subject),
    });
    assert_eq!(
        failure(&mut client).unwrap(),
        "could not load the server's skills: the list is empty."
    );
}

#[test]
fn silent_listener_times_out_with_the_cause() {
    let mut client = Client::new(Atlas::builtin(), Default::default());
    client.handle_connected(Instant::now());
    client.handle_timeout(client.poll_timeout().unwrap());
    assert!(failure(&mut client).unwrap().contains("no Crossfire greeting"));
}

#[test]
fn unknown_face_gets_its_size_from_a_picture_that_waits_behind_moves() {
    let now = Instant::now();
    let mut client = playing(now);
    client.queue.push(None, "east".into()).unwrap();
    client.handle_packet(b"face2 \0\x09\0\0\0\0\0windmill_of_tests.x11", now);
    assert_eq!(sent(&mut client, now), ["east"]);
    client.handle_packet(b"comc \0\x01\0\0\0\0", now);
    assert_eq!(sent(&mut client, now), ["askface 9"]);

    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, 64, 96).write_header().unwrap();
    writer.write_image_data(&[200; 64 * 96]).unwrap();
    writer.finish().unwrap();
    client.handle_packet(
        &[b"image2 \0\0\0\x09\0", &(png.len() as u32).to_be_bytes()[..], &png].concat(),
        now,
    );
    assert_eq!(client.world.faces.get(FaceId(9)).unwrap().size, Extent::new(2, 3));

    let Some(Event::Pictured(line)) = client.events.pop_back() else { panic!("nothing to cache") };
    let mut next_day =
        Client::new(Atlas::builtin(), PictureCache::parse(&format!("damaged\n{line}\n")));
    next_day.handle_packet(b"face2 \0\x04\0\0\0\0\0windmill_of_tests.x11", now);
    next_day.handle_packet(b"face2 \0\x05\0\0\0\0\x01windmill_of_tests.x11", now);
    assert_eq!(next_day.world.faces.get(FaceId(4)).unwrap().size, Extent::new(2, 3));
    assert_eq!(sent(&mut next_day, now), ["askface 5"], "only the one with another checksum");
}

#[test]
fn face_whose_picture_never_comes_does_not_end_play() {
    let now = Instant::now();
    let mut client = playing(now);
    client.handle_packet(b"face2 \0\x09\0\0\0\0\0windmill_of_tests.x11", now);
    sent(&mut client, now);
    client.handle_timeout(client.poll_timeout().unwrap());

    assert_eq!((client.phase(), client.poll_timeout()), (Phase::Playing, None));
    assert_eq!(client.world.faces.get(FaceId(9)).unwrap().size, Extent::ONE);
}

#[test]
fn commands_wait_while_a_question_is_open() {
    let now = Instant::now();
    let mut client = playing(now);
    client.handle_packet(b"query 4 Word of passage?", now);
    client.queue.push(None, "north".into()).unwrap();
    client.reply("");
    assert_eq!(sent(&mut client, now), [""; 0]);

    client.reply("sesame");
    assert_eq!(client.poll_request(now), Some(Request::HiddenReply(Secret::new("sesame"))));
    assert_eq!(sent(&mut client, now), ["north"]);
}

#[test]
fn unknown_stat_keeps_those_before_it_and_a_cut_one_keeps_none() {
    let now = Instant::now();
    let mut client = playing(now);
    client.handle_packet(b"stats \x01\0\x09\xfe\x02\0\x20", now);
    client.handle_packet(b"stats \x01\0\x05\x02\0", now);
    assert_eq!([Stat::HP, Stat::MAX_HP].map(|stat| client.world.stats.get(stat)), [9, 0]);
}

const COMMANDS: &str = "version setup replyinfo accountplayers failure query comc player stats item2 \
    upditem delitem delinv addspell updspell delspell drawextinfo face2 image2 anim newmap map2 \
    addquest updquest addknowledge pickup magicmap item item1 drawinfo face face1 bitmap pixmap \
    image map map1 map1a map_scroll addme_failed";

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn malformed_packets_change_nothing_and_none_panics(
        packets in vec((prop::sample::select(COMMANDS.split(' ').collect::<Vec<_>>()),
                        vec(prop_oneof![any::<u8>(), 0..4u8, Just(0xff)], 0..60)), 1..30),
    ) {
        let now = Instant::now();
        let mut client = playing(now);
        for (command, data) in packets {
            let before = client.world.clone();
            let handler = handlers::find(command.as_bytes()).unwrap();
            if (handler.run)(&mut client, &mut crate::protocol::Reader::new(&data), now).is_err() {
                prop_assert!(client.world == before, "{command} {data:?}");
            }
        }
    }
}

#[test]
fn relay_keeps_no_report_of_a_packet_that_the_server_does_not_know() {
    let (mut relay, now) = (Client::relay(), Instant::now());
    relay.follow_packet(b"version 1020", now);
    while relay.poll_event().is_some() {}
    relay.forward(b"accountplay Vera".into());
    assert_eq!((relay.poll_request(now), relay.poll_event()), (None, None));
}
