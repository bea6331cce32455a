//! Conversations with classic servers, for what a mock that plays by the rules does not show.

use super::tests::{GREETING, PLAYER, sent};
use super::*;
use crate::protocol::Stat;

const OF_1999: &[u8] = b"version 1021 1022 Test Server\n";
const OF_2006: &[u8] = b"version 1023 1027 Test Server\n";

fn greeted(greeting: &[u8], now: Instant) -> Client {
    let mut client = Client::new(Atlas::builtin(), Default::default());
    client.want_view(Extent::new(31, 15));
    client.handle_packet(greeting, now);
    client
}

fn answer(client: &mut Client, packet: &[u8], now: Instant) -> Vec<String> {
    client.handle_packet(packet, now);
    sent(client, now)
}

#[test]
fn server_without_setup_gets_none() {
    let now = Instant::now();
    for (greeting, mode) in [(OF_1999, "setfacemode 18"), (b"version 1022 1026", "setfacemode 19")]
    {
        assert_eq!(sent(&mut greeted(greeting, now), now)[1..], [mode, "addme"]);
    }
}

#[test]
fn server_that_refuses_every_option_is_played_at_11x11() {
    let now = Instant::now();
    let mut client = greeted(b"version 1023 1026", now);
    assert_eq!(sent(&mut client, now).len(), 2);
    let next = answer(&mut client, b"setup map1acmd FALSE facecache FALSE", now);
    assert_eq!(next, ["setfacemode 19", "setup map1cmd 1"]);
    assert_eq!(answer(&mut client, b"setup map1cmd FALSE", now), ["addme"]);
}

#[test]
fn refused_view_is_asked_for_again_within_the_limit() {
    let now = Instant::now();
    let mut client = greeted(OF_2006, now);
    sent(&mut client, now);
    assert_eq!(answer(&mut client, b"setup map1acmd 1", now), ["setup mapsize 31x15"]);
    assert_eq!(answer(&mut client, b"setup mapsize  25x25", now), ["setup mapsize 25x15"]);
    assert_eq!(client.world.map.view(), Extent::new(11, 11));
    assert_eq!(answer(&mut client, b"setup mapsize 25x15", now), ["addme"]);
    assert_eq!(client.world.map.view(), Extent::new(25, 15));
}

#[test]
fn replay_tells_a_refusal_by_what_was_asked() {
    let now = Instant::now();
    let mut client = Client::spectator(Atlas::builtin(), Default::default());
    client.handle_packet(OF_2006, now);
    for (asked, side) in [("63x63", 11), ("25x25", 25)] {
        client.handle_recorded_request(format!("setup mapsize {asked}").as_bytes());
        answer(&mut client, b"setup mapsize 25x25", now);
        assert_eq!(client.world.map.view(), Extent::new(side, side));
    }
}

#[test]
fn newer_server_without_accounts_is_joined_by_questions() {
    let now = Instant::now();
    let mut client = greeted(b"version 1023 1029", now);
    sent(&mut client, now);
    let next = answer(&mut client, b"setup loginmethod FALSE map2cmd 1 mapsize 25x25", now);
    assert_eq!(next, ["setup mapsize 25x15", "addme"]);
}

#[test]
fn play_begins_by_itself_if_no_question_follows_a_new_character() {
    let now = Instant::now();
    let mut client = greeted(OF_1999, now);
    client.prepare_answers(Some("Vera".into()), Some(Secret::new("sloe")));
    sent(&mut client, now);
    for (query, reply) in [("0 Who?", "Vera"), ("4 Word?", "sloe"), ("4 Again?", "sloe")] {
        let query = format!("query {query}");
        assert_eq!(answer(&mut client, query.as_bytes(), now), [format!("reply {reply}")]);
    }
    client.handle_packet(PLAYER, now);
    assert_eq!(client.phase(), Phase::Answering);
    client.handle_timeout(client.poll_timeout().unwrap());
    assert_eq!((client.phase(), client.poll_timeout()), (Phase::Playing, None));
    assert_eq!(answer(&mut client, b"query 4 The party's word?", now), [""; 0]);
}

#[test]
fn commands_go_at_the_characters_pace_where_none_is_acknowledged() {
    let now = Instant::now();
    let mut client = greeted(b"version 1020", now);
    assert_eq!(answer(&mut client, PLAYER, now)[1..], ["addme"]);
    client.handle_packet(&[b"stats \x11", &50_000u32.to_be_bytes()[..]].concat(), now);
    (0..3).for_each(|_| client.queue.push(None, "east".into()).unwrap());
    assert_eq!(sent(&mut client, now), ["command 0 east"; 2]);

    let due = client.poll_timeout().unwrap();
    assert_eq!(due - now, Duration::from_millis(240));
    let acknowledgement = client.poll_own_packet(due).unwrap();
    assert_eq!(answer(&mut client, &acknowledgement, due), ["command 0 east"]);
}

#[test]
fn player_on_the_ground_is_only_a_weight() {
    let now = Instant::now();
    let mut client = greeted(OF_1999, now);
    client.handle_packet(PLAYER, now);
    let item = b"item1 \0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0\x63\0\0\0\x01\x04Vera\0\0\0\0\0\0\0";
    client.handle_packet(item, now);
    assert_eq!((client.world.player.weight, client.world.items.len()), (99, 0));
}

#[test]
fn old_stats_of_every_width_are_read() {
    let now = Instant::now();
    let mut client = greeted(OF_1999, now);
    client.handle_packet(b"stats \x0b\0\x01\0\0\x76\0\0\0\x05\x77\0\x02\x10\0\x1e", now);
    let stats = [Stat::EXP, Stat::ARMOUR];
    assert_eq!(stats.map(|stat| client.world.stats.get(stat)), [65_536, 30]);
}

#[test]
fn list_of_characters_amid_the_questions_leaves_no_timer_behind() {
    let now = Instant::now();
    let mut client = greeted(OF_1999, now);
    client.prepare_answers(Some("Vera".into()), Some(Secret::new("sloe")));
    for packet in [b"query 0 Who?", &b"query 4 Word?"[..], b"query 4 Again?", PLAYER] {
        answer(&mut client, packet, now);
    }
    client.handle_packet(b"accountplayers \0", now);
    client.handle_timeout(now + ANSWER_TIMEOUT);
    assert_eq!((client.phase(), client.poll_timeout()), (Phase::ChoosingCharacter, None));
}

#[test]
fn dialect_decides_how_text_is_read_whatever_its_bytes() {
    let now = Instant::now();
    for (greeting, bytes, text) in [
        (OF_1999, &b"\xe9"[..], "é"),
        (OF_1999, b"\xc3\xa9", "Ã©"),
        (GREETING, b"\xc3\xa9", "é"),
        (GREETING, b"\xc3\xa9\xe9", "é\u{fffd}"),
    ] {
        let mut client = greeted(greeting, now);
        client.handle_packet(&[b"query 0 ", bytes].concat(), now);
        assert_eq!(client.query().unwrap().prompt, [text.into()]);
    }
}

#[test]
fn command_is_written_as_its_echo_will_be_read_but_a_password_as_typed() {
    let now = Instant::now();
    let written = |greeting, text: &str| {
        let command = Request::PlainCommand { count: 0, text: text.into() };
        command.encode_for(greeted(greeting, now).dialect())
    };
    assert_eq!(written(OF_1999, "say é→"), b"command 0 say \xe9?");
    assert_eq!(written(GREETING, "say é→"), "command 0 say é→".as_bytes());
    assert_eq!(written(OF_1999, "dm é→"), "command 0 dm é→".as_bytes());
}
