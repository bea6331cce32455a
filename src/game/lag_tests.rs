//! Play on a link with a long round trip: pace, paths, prediction and silence.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;

use super::tests::Play;
use super::travel::tests::{HEALTH, village, yard};
use super::*;
use crate::protocol::{Act, Direction, Stat};
use crate::script::ScriptFile;
use crate::testing::{Land, mill, seeded};

const STEP: Duration = Duration::from_millis(120);

fn road(length: usize) -> Land {
    yard(&[&format!("@{}", ".".repeat(length))])
}

impl Play {
    /// The client has yet to notice the delay.
    fn delayed(land: Land, round_trip: u64) -> Self {
        let mut play = Self::on(land);
        (play.server.action_time, play.server.step_time) = (STEP, STEP);
        play.server.lag = Duration::from_millis(round_trip);
        play
    }

    fn far(land: Land, round_trip: u64) -> Self {
        let mut play = Self::delayed(land, round_trip);
        play.wait(3_000).taps("search").wait(round_trip + 1000).server.received.clear();
        play
    }

    fn taps(&mut self, line: &str) -> &mut Self {
        for word in line.split(' ') {
            self.game.begin_press();
            self.game.perform(Source::Player, &Action::parse(word).unwrap(), self.now);
        }
        self.wait(0)
    }

    /// Gives the steps that the server has taken meanwhile.
    fn holds_east(&mut self, milliseconds: u64) -> usize {
        self.trodden();
        for _ in 0..milliseconds / 30 {
            if self.game.begin_repeat(true, self.now, self.now) {
                self.game.perform(Source::HeldKey, &Action::Move(Direction::East), self.now);
            }
            self.wait(30);
        }
        self.trodden().len()
    }

    /// How far the picture is ahead of what the server has shown.
    fn lead(&self) -> (i32, i32) {
        let Point { x, y } = self.game.predicted_place() - self.game.world().map.player();
        (x, y)
    }

    /// Changes a tile on the server. The client sees that a round trip later.
    fn changes(&mut self, place: Point, symbol: char) -> &mut Self {
        let land = self.land();
        land.symbols.insert((land.here.0, place), symbol);
        let view = land.view(Point::default());
        self.server.says(view, self.now);
        self
    }

    fn has_read(&self, text: &str) -> bool {
        self.game.world().messages.iter().any(|entry| entry.message.plain_text().contains(text))
    }
}

#[test]
fn held_key_keeps_its_speed_as_the_round_trip_grows_and_stops_where_the_picture_is() {
    for round_trip in [0, 70, 150, 300, 480] {
        let mut play = Play::far(road(60), round_trip);
        let steps = play.holds_east(6_000);
        let seen = play.game.predicted_place();
        let overshoot = play.wait(5_000).game.world().map.player().x - seen.x;
        assert!(
            steps >= 48 && (0..=2).contains(&overshoot),
            "{round_trip} ms: {steps}, {overshoot}"
        );
    }
}

#[test]
fn held_key_follows_a_round_trip_that_grows_meanwhile() {
    let mut play = Play::delayed(road(200), 0);
    play.holds_east(2_000);
    play.server.lag = Duration::from_millis(600);
    play.holds_east(2_500);
    assert!(play.holds_east(6_000) >= 48);
}

#[test]
fn slow_ground_is_not_taken_for_a_slow_link() {
    let mut play = Play::delayed(road(200), 10);
    play.server.step_time = 5 * STEP;
    play.holds_east(20_000);
    assert!(!play.game.client().queue.pace.is_slow());
}

#[test]
fn rest_after_a_step_onto_the_slowest_ground_is_neither_a_silence_nor_a_slow_link() {
    let mut play = Play::delayed(yard(&["@mmm"]), 10);
    play.server.step_time = 16 * STEP;
    play.taps("east").wait(900).taps("east east west").wait(9_000);
    assert!(!play.events().contains(&Event::Trouble) && !play.game.client().queue.pace.is_slow());
    assert_eq!(play.here().1, 2);
}

#[test]
fn one_stall_is_not_taken_for_a_slow_link_but_two_are() {
    let mut play = Play::delayed(road(5), 4_000);
    assert!(!play.wait(3_000).taps("search").wait(8_000).game.client().queue.pace.is_slow());
    assert_eq!(play.taps("search").wait(6_000).game.client().queue.pace.round_trip().as_secs(), 4);
}

#[test]
fn script_walks_at_full_speed_and_a_key_still_goes_at_once() {
    let mut play = Play::far(road(60), 300);
    let east = Action::Queue(client::Command::Step(Direction::East));
    for _ in 0..50 {
        play.game.perform(Source::Program(ScriptId(1)), &east, play.now);
    }
    assert!(play.wait(3_000).trodden().len() >= 25);
    play.game.perform(Source::Player, &Action::Send("search".into()), play.now);
    assert!(play.game.poll_request(play.now).is_some());
}

#[test]
fn command_window_of_one_is_kept_on_any_link() {
    let mut play = Play::far(road(20), 600);
    play.game.queue_mut().window = 1;
    assert_eq!(play.sets_off(5, 0).wait(1_100).trodden().len(), 2);
}

#[test]
fn ticks_are_asked_for_only_while_the_player_acts_on_a_slow_link() {
    for (round_trip, expected) in [(20, false), (300, true)] {
        let mut play = Play::far(road(5), round_trip);
        assert_eq!(play.taps("east").wait(1_000).server.sends_ticks, expected);
        assert!(!play.wait(3_000).receive(b"tick \0\0\0\x09").server.sends_ticks);
        assert_eq!(play.wait(10_000).game.poll_timeout(), None);
    }
}

#[test]
fn travel_round_corners_takes_a_round_trip_longer_and_no_more() {
    let rows = ["@.........#", "#########.#", "..........#", ".##########", "..........."];
    let mut play = Play::far(yard(&rows), 600);
    play.goes(10, 4).unwrap();
    play.wait(1_000).trodden();
    let start = play.now;
    assert_eq!((play.goes(0, 0), play.here()), (Ok(String::new()), ("/yard", 0, 0)));
    let steps = play.trodden().len() as u32;
    assert!(
        play.now - start <= STEP * steps + Duration::from_millis(700),
        "{:?}",
        play.now - start
    );
}

#[test]
fn journeys_on_a_slow_link_end_as_on_a_fast_one() {
    let mut play = Play::far(yard(&["@...%......", "..........."]), 600);
    assert_eq!((play.goes(10, 0), play.here().1), (Ok(String::new()), 10));

    let mut play = Play::far(village(), 600);
    play.does("note home").does("east;east").wait(3_000);
    assert!(play.ends("go oats").is_ok() && play.does("apply").wait(3_000).ends(">").is_ok());
    assert_eq!((play.ends("go home"), play.here()), (Ok(String::new()), ("/yard", 0, 0)));

    let (row, first) = (".".repeat(24), format!("@{}", ".".repeat(23)));
    let mut play = Play::far(yard(&[&[first.as_str()][..], &[row.as_str(); 23]].concat()), 600);
    assert!(play.ends("explore").is_ok() && play.has_seen_all());
}

#[test]
fn hidden_exit_under_a_path_is_learnt() {
    let yard = ["#############", "...x.........", "#############"];
    let land = Land::new(&[("/yard", &yard), ("/lane", &["@>#"])]);
    let land = land.link(("/yard", 3, 1), ("/lane", 1, 0)).link(("/lane", 1, 0), ("/yard", 0, 1));
    let mut play = Play::far(land, 600);
    let ending = play.does("east;apply").wait(3_000).ends("explore");
    assert_eq!(ending.unwrap(), "Nothing more to explore. Not passed: hidden exit.");
    assert_eq!((play.trodden().matches('x').count(), play.here().0), (1, "/yard"));
}

#[test]
fn path_stops_for_damage_and_for_a_new_hostile_creature() {
    let mut play = Play::far(yard(&[&format!("@{}", ".".repeat(30)), "", "            o"]), 600);
    assert_eq!(play.goes(30, 0), Err("An orc comes into view.".into()));
    play.wait(2_000).sets_off(30, 0).wait(500).receive(&mill::stats(&[(HEALTH, 3)]));
    assert_eq!(play.ending(), Err("You are hurt.".into()));
    assert!(play.wait(5_000).here().1 < 25);
}

#[test]
fn steps_show_at_once_at_the_characters_pace_and_the_world_waits_for_the_server() {
    let mut play = Play::far(road(5), 600);
    assert_eq!(play.taps("east east east").lead(), (1, 0));
    assert!(play.events().contains(&Event::Predicted));
    assert_eq!(play.wait(120).lead(), (2, 0));
    assert_eq!((play.wait(120).lead(), play.game.world().map.player().x), ((3, 0), 0));
    assert_eq!((play.wait(1_000).lead(), play.game.world().map.player().x), ((0, 0), 3));
}

#[test]
fn slow_ground_slows_the_picture_as_it_does_the_character() {
    let mut play = Play::far(yard(&["@^.."]), 600);
    assert_eq!(play.taps("east east").wait(400).lead(), (1, 0));
    assert_eq!(play.wait(100).lead(), (2, 0));
}

#[test]
fn held_key_keeps_the_speed_of_a_character_who_flies_over_hills_and_then_lands() {
    let mut play = Play::far(yard(&[&format!("@{}", "^".repeat(120))]), 480);
    play.holds_east(1_000);
    assert!(play.holds_east(6_000) >= 48);
    play.server.step_time = 4 * STEP;
    play.holds_east(6_000);
    let seen = play.game.predicted_place();
    assert!((0..=2).contains(&(play.wait(9_000).game.world().map.player().x - seen.x)));
}

#[test]
fn auto_predicts_only_on_a_slow_link() {
    for (mode, round_trip, lead) in
        [(Predict::Auto, 20, 0), (Predict::Always, 20, 1), (Predict::Never, 600, 0)]
    {
        let mut play = Play::far(road(5), round_trip);
        play.game.prediction = Prediction::new(mode);
        assert_eq!(play.taps("east").lead(), (lead, 0));
    }
}

#[test]
fn only_ground_that_is_known_to_be_free_is_predicted() {
    for symbol in "of+gG>_~w! #&".chars() {
        let mut play =
            Play::far(yard(&[&format!("@{symbol}.")]).link(("/yard", 1, 0), ("/yard", 0, 0)), 600);
        assert_eq!(play.taps("east").lead(), (0, 0), "{symbol}");
    }
    let mut play = Play::far(yard(&["@#", ".."]), 600);
    assert_eq!(play.taps("east south").wait(120).lead(), (0, 1));
    assert_eq!(play.wait(2_000).taps("east").lead(), (1, 0), "the wall was no surprise");
}

#[test]
fn nothing_is_predicted_while_steps_do_not_work_as_usual() {
    let conditions = |bits: u32| [b"stats \x37", &bits.to_be_bytes()[..]].concat();
    let says = |text: &str| format!("drawextinfo 0 10 0 {text}").into_bytes();
    for (start, end) in [
        (says("You are braced."), says("Not braced.")),
        (says("You suddenly feel very confused!"), says("You regain your senses.")),
        (says("You limbs stop moving!"), says("You can stretch your stiff joints once more.")),
        (conditions(0x1), conditions(0)),
        (conditions(0x100), conditions(0)),
        (mill::stats(&[(Stat::LATCHES.0, 1)]), mill::stats(&[(Stat::LATCHES.0, 0)])),
    ] {
        let mut play = Play::far(road(5), 600);
        assert_eq!(play.receive(&start).taps("east").lead(), (0, 0));
        assert_eq!(play.receive(&end).lead(), (1, 0));
    }
    assert_eq!(Play::far(road(5), 600).receive(b"query 0 Why?").taps("east").lead(), (0, 0));
    assert_eq!(Play::far(road(5), 600).taps("apply east").lead(), (0, 0));
    let mut play = Play::far(road(5), 600);
    play.game.perform(
        Source::Player,
        &Action::Queue(client::Command::Act(Act::Apply(Tag(5)))),
        play.now,
    );
    assert_eq!(play.taps("east").lead(), (0, 0));
    let mut sailor = Play::far(road(5), 600);
    sailor.put(0, 0, 'V').taps("apply").wait(2000);
    assert_eq!(sailor.taps("east").lead(), (0, 0));
}

#[test]
fn after_a_miss_the_picture_snaps_back_and_waits_for_a_step_that_works() {
    let mut play = Play::far(yard(&["@%", "..", ".."]), 600);
    assert_eq!(play.taps("east").wait(590).lead(), (1, 0));
    assert_eq!(play.wait(20).receive(b"tick \0\0\0\x09").lead(), (0, 0));
    assert_eq!(play.taps("south").lead(), (0, 0));
    assert_eq!(play.wait(1_000).taps("south").lead(), (0, 1));
}

#[test]
fn prediction_is_marked_once_it_is_overdue() {
    let mut play = Play::far(road(5), 300);
    play.server.lag = Duration::from_millis(1_200);
    assert!(!play.taps("east").wait(600).game.is_prediction_overdue());
    assert!(play.wait(400).game.is_prediction_overdue());
    assert!(!play.wait(400).game.is_prediction_overdue());
}

#[test]
fn step_behind_a_failed_one_never_leads_into_known_danger() {
    for round_trip in [20, 600] {
        for danger in ['~', '_'] {
            let rows = ["@.", &format!("{danger}.")];
            let land = || yard(&rows).link(("/yard", 0, 1), ("/yard", 0, 0));
            let mut play = Play::far(land(), round_trip);
            play.changes(Point::new(1, 0), 'f').taps("east south").wait(3_000);
            assert!(play.trodden() == "f" && play.has_read("into danger"));

            let mut play = Play::far(land(), round_trip);
            assert_eq!(play.taps("east south").wait(3_000).here(), ("/yard", 1, 1));
            assert!(play.taps("west").wait(3_000).trodden().ends_with(danger), "it was meant");
        }
    }
}

#[test]
fn silence_is_counted_until_the_answer_and_moves_made_meanwhile_are_dropped() {
    let mut play = Play::far(road(9), 20);
    play.server.lag = Duration::from_secs(20);
    assert_eq!(play.taps("east").wait(1_000).game.trouble(), None);
    assert_eq!(play.wait(1_000).game.trouble().unwrap(), "No answer for 2 s from the server.");
    play.server.lag = Duration::ZERO;
    play.taps("east east who").wait(10_000);
    assert_eq!(play.game.trouble().unwrap(), "No answer for 12 s from the server.");
    assert_eq!(play.wait(20_000).game.trouble(), None);
    assert_eq!(play.sent(), ["east", "who"]);
    assert!(play.has_read("dropped") && !play.game.client().queue.pace.is_slow());
    assert_eq!(play.game.poll_timeout(), None);
}

#[test]
fn server_that_talks_is_not_silent_and_an_item_verb_is_not_waited_for() {
    let mut play = Play::far(road(9), 20);
    play.game.perform(
        Source::Player,
        &Action::Queue(client::Command::Act(Act::Apply(Tag(5)))),
        play.now,
    );
    assert_eq!(play.wait(5_000).game.trouble(), None);
    play.server.lag = Duration::from_secs(20);
    play.taps("east");
    for _ in 0..5 {
        assert_eq!(play.receive(&mill::stats(&[(HEALTH, 9)])).wait(1_000).game.trouble(), None);
    }
}

#[test]
fn journey_outlasts_a_hiccup_but_not_a_long_silence() {
    for (silence, ending) in [(3, Ok(String::new())), (9, Err("There is no answer.".into()))] {
        let mut play = Play::far(road(5), 20);
        play.server.lag = Duration::from_secs(silence);
        play.sets_off(5, 0).server.lag = Duration::ZERO;
        assert_eq!(play.ending(), ending);
    }
}

#[test]
fn lua_function_whose_move_has_gone_stale_is_ended_with_the_reason() {
    let mut play = Play::far(road(9), 20);
    play.server.lag = Duration::from_secs(20);
    let source = "game.send('east') game.send('apply')".into();
    play.receive(&mill::stats(&[(HEALTH + 1, 10)])).taps("search").server.lag = Duration::ZERO;
    play.game.load_scripts(&[ScriptFile { name: "a.lua".into(), source }], false, play.now);
    assert_eq!(play.wait(30_000).sent(), ["search"]);
    assert!(play.has_read("a.lua:1: its move waited too long"));
}

#[derive(Clone, Debug)]
enum Happening {
    Key(Direction),
    Travel(Point),
    Wait(u64),
    Lag(u64),
    Change(Point, char),
    Teleport(Point),
    Push(Direction),
}

fn any_happening() -> impl Strategy<Value = Happening> {
    let place = || (0..8, 0..8).prop_map(|(x, y)| Point::new(x, y));
    let direction = || prop::sample::select(Direction::ALL.to_vec());
    prop_oneof![
        10 => direction().prop_map(Happening::Key),
        1 => place().prop_map(Happening::Travel),
        8 => (0..400u64).prop_map(Happening::Wait),
        2 => (0..2_500u64).prop_map(Happening::Lag),
        3 => (place(), prop::sample::select(vec!['%', 'f', '#', '.'])).prop_map(|(at, it)| Happening::Change(at, it)),
        1 => place().prop_map(Happening::Teleport),
        1 => direction().prop_map(Happening::Push),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn picture_settles_on_the_servers_whatever_is_delayed_blocked_or_teleported(
        happenings in vec(any_happening(), 0..60),
    ) {
        let mut play = Play::far(yard(&[&["@......."][..], &["........"; 7]].concat()), 400);
        let mut landing = Point::default();
        for happening in happenings {
            let (now, here) = (play.now, play.land().here.1);
            match happening {
                Happening::Key(way) => {
                    play.game.stop_travel("A key was pressed.");
                    play.taps(way.name());
                }
                Happening::Travel(Point { x, y }) => drop(play.sets_off(x, y)),
                Happening::Wait(time) => drop(play.wait(time)),
                Happening::Lag(time) => play.server.lag = Duration::from_millis(time),
                Happening::Change(place, symbol) => drop(play.changes(place, symbol)),
                Happening::Teleport(place) => {
                    (play.land().here.1, landing) = (place, place);
                    let view = play.land().view(Point::default());
                    play.server.says([vec![b"newmap".into()], view].concat(), now);
                }
                Happening::Push(way) => {
                    play.land().here.1 = here + way.offset();
                    let view = play.land().view(way.offset());
                    play.server.says(view, now);
                }
            }
        }
        play.wait(300_000);
        prop_assert_eq!(play.game.predicted_place(), play.land().here.1 - landing);
        prop_assert!(!play.game.is_prediction_overdue() && !play.game.is_busy());
        prop_assert_eq!((play.game.trouble(), play.game.poll_timeout()), (None, None));
    }
}
