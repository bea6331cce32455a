//! The game with no front end, on a clock that jumps from one deadline to the next.

use std::time::Duration;

use super::*;
use crate::client::tests::{GREETING, PLAYER, SETUP};
use crate::faces::Atlas;
use crate::protocol::Point;
use crate::script::{Programs, ScriptFile};
use crate::storage::maps::MapStore;
use crate::testing::{Server, mill};
use crate::text::Secret;

pub struct Play {
    pub game: Game,
    pub server: Server,
    pub maps: MapStore,
    pub now: Instant,
}

impl Play {
    pub fn connect(credentials: Credentials) -> Self {
        let client = Client::new(Atlas::builtin(), Default::default());
        let scripts = Scripts::new(Programs::default(), Duration::default);
        let game = Game::new(
            client,
            scripts,
            Options { credentials, asks_for_names: true, ..Options::default() },
        );
        let mut play =
            Self { game, server: Server::new(), maps: MapStore::new(None), now: Instant::now() };
        play.receive(GREETING)
            .receive(SETUP)
            .server
            .received
            .retain(|it| it.starts_with("account"));
        play
    }

    fn in_the_mill() -> Self {
        let mut play = Self::connect(Credentials::default());
        for packet in [PLAYER.into()].into_iter().chain(mill::packets()) {
            play.receive(&packet);
        }
        play.sent();
        play.events();
        play
    }

    pub fn receive(&mut self, packet: &[u8]) -> &mut Self {
        self.game.handle_packet(packet, self.now);
        self.wait(0)
    }

    pub fn wait(&mut self, milliseconds: u64) -> &mut Self {
        let end = self.now + Duration::from_millis(milliseconds);
        loop {
            while let Some(packet) = self.server.poll_packet(self.now) {
                self.game.handle_packet(&packet, self.now);
            }
            self.game.handle_timeout(self.now);
            while let Some(index) =
                self.game.events.iter().position(|it| matches!(it, Event::Maps(_)))
                && let Some(Event::Maps(request)) = self.game.events.remove(index)
            {
                self.game.handle_maps_reply(self.maps.run(vec![request]).remove(0), self.now);
            }
            while let Some(request) = self.game.poll_request(self.now) {
                self.server.handle_request(request, self.now);
            }
            let next = self.game.poll_timeout().into_iter().chain(self.server.poll_timeout()).min();
            self.now = next.map_or(end, |next| next.clamp(self.now, end));
            if next.is_none_or(|next| next > end) {
                return self;
            }
        }
    }

    pub fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.game.poll_event()).collect()
    }

    pub fn sent(&mut self) -> Vec<String> {
        std::mem::take(&mut self.wait(1000).server.received)
    }
}

#[test]
fn locked_item_stays_whoever_drops_it() {
    let drop = Action::parse("item drop flail").unwrap();
    for source in [Source::Player, Source::Lua(ScriptId(1)), Source::Program(ScriptId(2))] {
        let mut play = Play::in_the_mill();
        let response = play.game.perform(source, &drop, play.now);
        assert!(matches!(response, Response::Refused(reason) if reason.contains("locked")));
        assert_eq!(play.sent(), [""; 0]);
    }
}

#[test]
fn erasing_command_needs_the_players_yes() {
    let (mut play, delete) = (Play::in_the_mill(), Action::Send("delete".into()));
    let mut perform = |source| play.game.perform(source, &delete, play.now);
    assert!(matches!(perform(Source::Player), Response::Confirm(..)));
    assert!(matches!(perform(Source::Program(ScriptId(1))), Response::Refused(_)));
    assert_eq!(perform(Source::Confirmed), Response::Accepted);
    assert_eq!(play.sent(), ["delete"]);
}

#[test]
fn lua_explores_with_no_screen_and_leaves_the_lists_to_the_front_end() {
    let mut play = Play::in_the_mill();
    let source = "game.run('items') game.run('explore')".into();
    play.game.load_scripts(&[ScriptFile { name: "a.lua".into(), source }], false, play.now);
    let events = play.wait(1000).events();
    assert!(
        matches!(
            events[..],
            [Event::Requested(Source::Lua(_), Action::Open(_)), Event::TravelEnded(_)]
        ),
        "{events:?}"
    );
}

#[test]
fn travel_outlasts_a_new_view_size_but_not_a_new_map() {
    for (packets, goes_on) in
        [(&[&b"newmap"[..], b"setup mapsize 11x11"][..], true), (&[b"newmap"], false)]
    {
        let mut play = Play::in_the_mill();
        play.game.perform(Source::Player, &Action::Travel(Point::new(-3, 0)), play.now);
        for packet in [packets, &[b"map2 "]].concat() {
            play.receive(packet);
        }
        assert_eq!(play.game.is_travelling(), goes_on);
        assert_eq!(play.events().contains(&Event::NewMap), !goes_on);
    }
}

#[test]
fn missing_account_is_created_once_and_a_wrong_password_is_the_refusal_that_counts() {
    let (account, password) = (Some("ada".into()), Some(Secret::new("oats")));
    let mut play =
        Play::connect(Credentials { account, password, character: None, create_missing: true });
    play.receive(b"failure accountlogin Wrong password").receive(b"failure accountnew Name taken");
    assert_eq!(play.sent(), ["accountlogin \x03ada\x04oats", "accountnew \x03ada\x04oats"]);
    let Some(Event::Client(client::Event::Refused(failure))) = play.events().pop() else {
        panic!()
    };
    assert_eq!(failure.reason.as_str(), "Wrong password");
}

#[test]
fn yielding_action_is_recognised_from_every_source_but_a_held_key() {
    let (mut play, go) = (Play::in_the_mill(), Action::Send("go bank".into()));
    let unknown = Event::TravelEnded(Err("You know of nothing like `bank`.".into()));
    for source in [Source::Player, Source::Lua(ScriptId(1)), Source::Program(ScriptId(2))] {
        assert_eq!(play.game.perform(source, &go, play.now), Response::Accepted);
        assert!(play.wait(1000).events().contains(&unknown));
    }
    assert_eq!(play.game.perform(Source::HeldKey, &go, play.now), Response::Accepted);
    assert!(!play.wait(1000).events().contains(&unknown));
    assert_eq!(play.sent(), [""; 0]);
}
