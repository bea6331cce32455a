//! A new client, with a relay of its own, that logs in while another relay holds a game.

use super::*;
use crate::client::{AccountRequest, Phase};
use crate::fuzzing::mill::{CHARACTERS, HAPPENINGS, SCENE};
use crate::relay::codec::{Zipper, builtin_atlas_hash};
use crate::relay::server::{Claim, Packets};
use crate::relay::wire::{ClientMessage, ClientRequest, Hello};
use crate::testing::mill::items;
use crate::text::Secret;
use crate::world::World;

impl Simulation {
    /// The next packet that reaches the game server. Claims go to the games in `held`.
    pub(super) fn next_request(&mut self) -> Option<Vec<u8>> {
        while self.to_server.is_empty() {
            let request = self.relay.poll_request(self.now)?;
            let ask =
                |claim: &Claim| self.held.iter_mut().filter_map(|it| it.answer(claim)).collect();
            self.to_server.extend(self.relay.route(request, ask, self.now));
        }
        self.heard.extend(self.to_server.front().cloned());
        self.to_server.pop_front()
    }

    fn answer(&mut self, claim: &Claim) -> Option<Packets> {
        let packets = self.relay.answer(claim)?;
        if claim.takes_game() {
            self.relay.handle_taken_over();
        }
        Some(packets)
    }

    fn logs_in(held: Vec<Self>, account: &str, password: &str) -> Self {
        let mut sim = Self::new(Blocks::default(), None);
        sim.held = held;
        sim.load();
        sim.client.request(AccountRequest::LogIn(account.into(), Secret::new(password)), sim.now);
        sim.wait(100);
        sim
    }

    fn in_the_mill(&mut self, name: &str) -> &mut Self {
        self.choose(name);
        SCENE.iter().fold(self, |sim, packet| sim.server_says(packet)).wait(500)
    }

    /// The commands of the packets about the account that the server has had.
    fn logins(&self) -> Vec<String> {
        let heard = self.heard.iter().filter(|packet| packet.starts_with(b"account"));
        heard
            .map(|it| String::from_utf8_lossy(crate::protocol::split_command(it).0).into())
            .collect()
    }

    fn messages(&self) -> Vec<String> {
        self.client.world.messages.iter().map(|entry| entry.message.plain_text()).collect()
    }

    fn names(&self) -> Vec<&str> {
        self.client.characters().iter().map(|character| character.name.as_str()).collect()
    }
}

fn game_of(name: &str) -> Simulation {
    let mut sim = Simulation::logs_in(Vec::new(), "ada", "moth");
    sim.server_says(CHARACTERS).wait(100).in_the_mill(name);
    sim
}

fn resume(held: Simulation) -> Simulation {
    let mut sim = Simulation::logs_in(vec![held], "ADA", "moth");
    sim.choose("Vera");
    assert_eq!(sim.client.phase(), Phase::Playing);
    std::mem::swap(&mut sim.direct, &mut sim.held[0].direct);
    sim
}

fn state(world: &World) -> impl PartialEq + std::fmt::Debug {
    let mut json = json::describe(world);
    json["messages"].take();
    let items: Vec<_> =
        world.items.iter().map(|(location, item)| (location, item.clone())).collect();
    let faces: Vec<_> =
        (0..9).map(|id| world.faces.get(crate::protocol::face::FaceId(id)).cloned()).collect();
    let World { player, stats, spells, quests, knowledge, pickup, .. } = world.clone();
    (json, items, faces, player, stats, spells, quests, knowledge, pickup)
}

fn any_packet() -> impl Strategy<Value = Vec<u8>> {
    let is_of_play = |it: &&[u8]| !it.starts_with(b"setup") && !it.starts_with(b"query");
    let usual: Vec<_> = [SCENE, HAPPENINGS].concat().into_iter().filter(is_of_play).collect();
    let (place, tag) = (|| prop::sample::select(&[0u32, 7, 20, 30]), || 20..32u32);
    prop_oneof![
        6 => prop::sample::select(usual).prop_map(Vec::from),
        2 => (place(), tag(), any::<(u32, i32, u32)>()).prop_map(|(place, tag, (flags, grams, count))| {
            items(place, &[(tag.max(place + 1), flags, grams, 2, "pég", count, 51)])
        }),
        1 => tag().prop_map(|tag| [&b"delitem "[..], &tag.to_be_bytes()].concat()),
        1 => (prop_oneof![Just(7), tag()], any::<[u8; 4]>())
            .prop_map(|(tag, grams)| [&b"upditem \x04"[..], &tag.to_be_bytes(), &grams].concat()),
        2 => (any::<u8>(), any::<[u8; 9]>()).prop_map(|(id, value)| {
            let mut body = crate::protocol::Reader::new(&value);
            let _maybe_short = crate::protocol::StatChange::decode(id, &mut body);
            [b"stats ", &[id][..], &value[..9 - body.len()]].concat()
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn world_equals_the_servers_after_each_of_several_takeovers(
        stretches in vec((vec(any_packet(), 0..30), any::<bool>()), 1..4),
    ) {
        let mut sim = game_of("Vera");
        for (packets, is_killed) in stretches {
            packets.iter().fold(&mut sim, |sim, packet| sim.server_says(packet));
            sim.server_says(b"map2 ");
            if is_killed {
                sim.cut(true);
            }
            sim = resume(sim);
            sim.server_says(b"map2 ").wait(100);
            prop_assert_eq!(state(&sim.client.world), state(&sim.direct.world));
            prop_assert!(sim.logins().is_empty());
        }
    }
}

#[test]
fn newcomer_gets_the_missed_messages_the_open_question_and_the_save_space() {
    let mut held = game_of("Vera");
    held.server_says(b"drawextinfo 0 1 1 Seen.").wait(100).cut(true);
    held.server_says(b"drawextinfo 0 1 1 Missed.")
        .server_says(b"drawextinfo 0 15 8 Odo chats: missed too");
    held.server_says(b"query 6 Who goes\nthere?");
    let mut sim = resume(held);
    let mut messages = sim.messages();
    messages.sort();
    assert_eq!(
        messages,
        ["Missed.", "Odo chats: missed too", "You have resumed the game that the relay held."]
    );
    assert!(sim.client.query().is_some() && sim.client.query() == sim.direct.query());
    assert!(matches!(&sim.events[..], [Event::Space(answer)] if answer.character == "Vera"));

    sim.client.reply("y");
    sim.wait(100).types(&["say hi"]).wait(1_000);
    assert_eq!(sim.done, ["run_stop", "fire_stop", "say hi"]);
}

#[test]
fn newcomer_asks_for_its_own_view_and_no_ticks() {
    let mut held = game_of("Vera");
    held.server_says(b"newmap").server_says(b"setup mapsize 19x13").server_says(b"map2 ");
    let sim = resume(held);
    assert_eq!(sim.client.world.map.view(), sim.direct.world.map.view());
    assert!(sim.heard.contains(&b"setup mapsize 11x11 tick 0 sound2 2".to_vec()));
}

#[test]
fn old_client_is_told_and_does_not_come_back() {
    for is_cut in [false, true] {
        let mut held = game_of("Vera");
        if is_cut {
            held.cut(true);
        }
        let mut old = resume(held).held.remove(0);
        let told = Event::Closed("the game was taken over from elsewhere".into());
        assert_eq!(old.wait(1_000).events.last(), Some(&told));
        assert_eq!((old.link.poll_timeout(), old.relay.offer()), (None, None));
    }
}

#[test]
fn other_account_or_wrong_password_is_left_to_the_server() {
    for (account, password) in [("odo", "moth"), ("ada", "Moth"), ("ada", "")] {
        let mut sim = Simulation::logs_in(vec![game_of("Vera")], account, password);
        assert_eq!(sim.client.phase(), Phase::LoggedOut);
        assert_eq!(sim.choose("Vera").logins(), ["accountlogin", "accountplay"]);
        assert!(sim.held[0].relay.offer().is_some());
    }
}

#[test]
fn other_character_of_the_account_logs_in_for_real_and_leaves_the_game_held() {
    let mut sim = Simulation::logs_in(vec![game_of("Vera")], "ada", "moth");
    assert_eq!((sim.client.phase(), sim.logins()), (Phase::ChoosingCharacter, vec![]));
    assert_eq!(sim.choose("Odo").logins(), ["accountlogin", "accountplay"]);
    assert!(sim.server_says(CHARACTERS).wait(100).client.is_busy(), "the list came twice");
    assert_eq!(sim.server_says(PLAYER).wait(100).client.phase(), Phase::Playing);
    assert!(sim.held[0].relay.offer().is_some());
}

#[test]
fn each_character_in_play_is_listed_first_even_a_new_one_and_only_the_chosen_is_taken() {
    let mut sim = Simulation::logs_in(vec![game_of("Odo"), game_of("Pia")], "ada", "moth");
    assert_eq!(sim.names(), ["Odo", "Pia", "Vera"]);
    assert_eq!(sim.choose("Pia").client.phase(), Phase::Playing);
    assert_eq!(Vec::from_iter(sim.held.iter().map(|it| it.relay.is_closed)), [false, true]);
}

#[test]
fn changed_password_is_the_one_that_counts_once_the_server_has_accepted_it() {
    for (answer, valid) in [(CHARACTERS, "newt"), (b"failure accountpw No.", "moth")] {
        for password in ["moth", "newt"] {
            let mut held = Simulation::logs_in(Vec::new(), "ada", "moth");
            let (old, new) = (Secret::new("moth"), Secret::new("newt"));
            held.server_says(CHARACTERS).wait(100);
            held.client.request(AccountRequest::ChangePassword { old, new }, held.now);
            held.wait(100).server_says(answer).wait(100).in_the_mill("Vera");
            let sim = Simulation::logs_in(vec![held], "ada", password);
            assert_eq!(sim.logins().is_empty(), password == valid);
        }
    }
}

#[test]
fn game_that_ends_while_the_list_is_shown_is_logged_in_to_afresh() {
    let mut sim = Simulation::logs_in(vec![game_of("Vera")], "ada", "moth");
    sim.held.clear();
    assert_eq!(sim.choose("Vera").logins(), ["accountlogin", "accountplay"]);
}

#[test]
fn long_game_is_described_in_no_more_packets_than_a_short_one() {
    let mut sim = game_of("Vera");
    let [short, long] = [1, 200].map(|rounds| {
        for packet in [SCENE, &HAPPENINGS[..13]].concat().repeat(rounds) {
            sim.server_says(packet);
        }
        sim.wait(2_000).relay.describe_game().unwrap()
    });
    assert_eq!(short, long);
}

#[test]
fn game_with_more_faces_than_can_be_kept_goes_on_but_is_not_offered() {
    let mut sim = game_of("Vera");
    for id in 0..40u16 {
        let animation = [b"anim ", &id.to_be_bytes()[..], &[0; 60_000]].concat();
        sim.relay.handle_packet(&animation, sim.now);
    }
    assert_eq!((sim.relay.offer(), sim.relay.is_closed), (None, false));
}

#[test]
fn newest_messages_are_given_if_more_were_missed_than_fit() {
    let mut held = game_of("Vera");
    held.cut(true);
    for number in 0..130 {
        let message = format!("drawextinfo 0 1 1 {number} {}", "x".repeat(60_000));
        held.relay.handle_packet(message.as_bytes(), held.now);
    }
    let packets = held.relay.describe_game().unwrap();
    assert!(packets.concat().len() < 5 << 20);
    assert!(packets[packets.len() - 2].starts_with(b"drawextinfo 0 1 1 129 "));
}

#[test]
fn released_client_neither_claims_a_game_nor_offers_one() {
    let Simulation { mut relay, now, .. } = Simulation::new(Blocks::default(), None);
    let hello = Hello {
        server: "marches.test".into(),
        hold_seconds: 60,
        on_drop: Vec::new(),
        cached: Vec::new(),
        builtin_atlas: builtin_atlas_hash(),
        wants_atlas: false,
    };
    let login = ClientRequest::Packet(b"accountlogin \x03ada\x04moth".into());
    let messages = [ClientMessage::Begin(hello), ClientMessage::Request(login)];
    let plain = messages.map(|message| postcard::to_stdvec(&message).unwrap()).concat();
    relay.handle_client_connected(now);
    relay.handle_bytes(&Zipper::default().frame(&plain), now);
    let request = relay.poll_request(now).unwrap();
    assert_eq!(relay.route(request.clone(), |_| panic!("it has asked"), now), [request]);
    relay.handle_packet(PLAYER, now);
    assert_eq!(relay.offer(), None);
}
