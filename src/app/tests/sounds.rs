//! Sounds, their captions, and desktop notifications.

use super::*;
use crate::client::tests::counted;
use crate::game::SoundSettings;
use crate::protocol::Topic;
use crate::terminal::Notifications;
use crate::testing::Land;
use crate::testing::mill::stats;

const SPELL: u8 = 2;
pub const GROUND: u8 = 4;
const HIT: u8 = 5;

const HEALTH: u8 = 1;
const MAX_HEALTH: u8 = 2;

const FOCUS_LOST: &str = "\x1b[O";
const FOCUS_GAINED: &str = "\x1b[I";
const TELL: &[u8] = b"drawextinfo 0 15 4 Odo tells you: oats?";

pub fn sound((x, y): (i8, i8), kind: u8, action: &str, source: &str) -> Vec<u8> {
    let numbers = [x.cast_unsigned(), y.cast_unsigned(), 0, 25, kind];
    [b"sound2 ", &numbers[..], &counted(action), &counted(source)].concat()
}

impl TestApp {
    pub(super) fn before_play(plays: bool, captions: bool) -> Self {
        let target = Some(Target { address: "marches.test".parse().unwrap(), is_private: false });
        let sounds = SoundSettings { plays, captions };
        let mut game =
            Self::with_options("", game::Options { target, sounds, ..Default::default() });
        game.app.handle_connected(game.now);
        game.receive(GREETING).receive(SETUP);
        assert!(!game.take_sent().contains(&"setup sound2 3".into()));
        game
    }

    fn hearing(plays: bool, captions: bool) -> Self {
        let mut game = Self::before_play(plays, captions);
        game.receive(PLAYER).wait(50).app.take_intents();
        game
    }

    fn captions(&mut self) -> Vec<String> {
        let messages = self.app.game.world().messages.iter().map(|entry| &entry.message);
        messages.filter(|it| it.topic == Topic::CAPTION).map(|it| it.plain_text()).collect()
    }

    fn notifying() -> Self {
        let mut game = Self::in_the_mill();
        game.app.notifier = Some(Notifier::new(Notifications::new(None, false, |_| String::new())));
        game.receive(&stats(&[(HEALTH, 30), (MAX_HEALTH, 30)]));
        game
    }

    fn notified(&mut self) -> Vec<String> {
        let bytes = self.app.take_intents().into_iter().flat_map(|intent| match intent {
            Intent::Notify(bytes) => bytes,
            _ => Vec::new(),
        });
        let text = String::from_utf8(bytes.collect()).unwrap().replace("\x1b]9;glyphfire: ", "");
        text.split_terminator("\x1b\\").map(Into::into).collect()
    }
}

#[test]
fn sounds_are_asked_for_only_while_something_uses_them() {
    assert_eq!(TestApp::hearing(false, false).take_sent(), [""; 0]);
    assert_eq!(TestApp::hearing(false, true).take_sent(), ["setup sound2 3"]);

    let mut game = TestApp::hearing(true, false);
    game.app.with_game(game.now, Game::stop_playing_sounds);
    assert_eq!(game.serve().take_sent(), ["setup sound2 3", "setup sound2 2"]);
}

#[test]
fn sound_is_played_without_a_frame_or_a_timer() {
    let mut game = TestApp::hearing(true, false);
    game.wait(1_000).screen();
    game.app.take_intents();
    game.receive(&sound((1, 0), GROUND, "step", "moth"));
    assert!(matches!(&game.app.take_intents()[..], [Intent::Play(it)] if it.is_step()));
    assert_eq!(game.app.poll_timeout(true), None);
}

#[test]
fn lua_gets_sounds_from_when_it_starts_listening() {
    let script = "game.command('listen', function() game.on('sound', function(s)
        print(s.action, s.source, s.kind, s.x, s.y, s.distance, s.direction, s.volume) end) end)";
    let mut game = TestApp::in_the_mill();
    assert_eq!(game.loads(&[script]).take_sent(), [""; 0]);
    assert_eq!(game.types("listen").take_sent(), ["setup sound2 3"]);
    game.receive(&sound((-5, 2), GROUND, "step", "moth"));
    assert_eq!(game.printed(), ["step moth ground -5 2 5 west 50"]);
    assert_eq!(game.loads(&[]).take_sent(), ["setup sound2 2"]);
}

#[test]
fn captions_tell_what_is_neither_seen_nor_done_by_the_player() {
    let mut game = TestApp::hearing(false, true);
    for packet in Land::new(&[("/yard", &["#####", "#@..#", "#####"])]).packets() {
        game.receive(&packet);
    }
    for (offset, kind, action, source) in [
        ((0, 0), GROUND, "step", "human"),
        ((0, 0), SPELL, "spark", "human"),
        ((1, 0), GROUND, "step", "newt"),
        ((1, 0), HIT, "miss", "newt"),
        ((1, -3), GROUND, "gate moving", "gate"),
        ((3, 3), GROUND, "gate moving", "spikes"),
        ((0, 0), GROUND, "button click", "plate"),
        ((-30, 20), GROUND, "step", "orc"),
        ((30, 0), HIT, "clawing", "Grum"),
        ((2, 0), SPELL, "spark", "imp"),
        ((2, 0), 77, "[b]hum\x1b", ""),
    ] {
        game.receive(&sound(offset, kind, action, source)).wait(2_000);
    }
    let expected = [
        "[a gate moves, north]",
        "[spikes move, southeast]",
        "[a plate clicks, here]",
        "[steps of an orc, southwest]",
        "[Grum fights, east]",
        "[an imp casts spark, east]",
        "[something: [b]hum, east]",
    ];
    assert_eq!(game.shows(expected[6]).captions(), expected);
}

#[test]
fn sound_that_goes_on_has_one_caption_and_a_crowd_leaves_room_for_a_gate() {
    let mut game = TestApp::hearing(false, true);
    for _ in 0..600 {
        game.receive(&sound((30, 0), GROUND, "step", "orc")).wait(100);
    }
    assert_eq!(game.captions().len(), 1);
    for number in 0..100 {
        game.wait(100).receive(&sound((30, 0), GROUND, "step", &format!("moth {number}")));
    }
    game.receive(&sound((0, 3), GROUND, "gate moving", "gate"));
    assert_eq!(
        (game.captions().len(), game.captions().pop().unwrap()),
        (7, "[a gate moves, south]".into())
    );
}

#[test]
fn replay_plays_and_captions_what_was_recorded() {
    let client = Client::spectator(Atlas::builtin(), Default::default());
    let scripts = Scripts::new(Programs::new(Vec::new()), lua::cpu_time);
    let sounds = SoundSettings { plays: true, captions: true };
    let mut game = TestApp::start("", Credentials::default(), None);
    game.app.game = Game::new(client, scripts, game::Options { sounds, ..Default::default() });
    game.receive(GREETING).receive(SETUP).receive(PLAYER);
    game.receive(&sound((0, 3), GROUND, "gate moving", "gate"));
    assert_eq!(game.captions(), ["[a gate moves, south]"]);
    assert!(game.app.take_intents().iter().any(|it| matches!(it, Intent::Play(_))));
}

#[test]
fn only_a_window_without_the_focus_notifies() {
    let mut game = TestApp::notifying();
    assert_eq!(game.receive(TELL).notified(), [""; 0]);
    assert_eq!(game.input(FOCUS_LOST).receive(TELL).notified(), ["Odo tells you: oats?"]);
    assert_eq!(game.input(FOCUS_GAINED).receive(TELL).notified(), [""; 0]);
    assert_eq!(game.input(FOCUS_LOST).receive(TELL).notified(), ["Odo tells you: oats?"]);
}

#[test]
fn talker_is_bounded_and_hides_neither_an_attack_nor_a_lost_link() {
    let mut game = TestApp::notifying();
    game.input(FOCUS_LOST);
    for _ in 0..250 {
        game.receive(TELL).wait(100);
    }
    assert_eq!(game.notified().len(), 3);

    game.receive(&stats(&[(HEALTH, 25), (MAX_HEALTH, 25)]));
    game.receive(&stats(&[(HEALTH, 20)])).receive(&stats(&[(HEALTH, 15)]));
    game.wait(30_000).receive(b"drawextinfo 0 19 2 Odo misses you.");
    game.app.handle_trouble(Some("Out of touch."), game.now);
    game.app.handle_disconnected("the wire is cut", game.now);
    let expected = [
        "Vera is being hurt: health 20 of 25.",
        "Vera is under attack.",
        "Out of touch.",
        "The connection is lost: the wire is cut.",
    ];
    assert_eq!(game.notified(), expected);
}
