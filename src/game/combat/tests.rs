//! Fights and rests of the whole game, on drawn maps. `o` is an orc, `f` a farmer and `e` perhaps a player.

use super::*;
use crate::action::Action;
use crate::game::tests::Play;
use crate::game::travel::tests::{HEALTH, yard};
use crate::protocol::StatChange;
use crate::script::ScriptFile;
use crate::testing::mill;

const MAX_HEALTH: u8 = 2;
const MANA: u8 = 3;
const GRACE: u8 = 23;
const MAX_GRACE: u8 = 24;
const FOOD: u8 = 18;

const DONE: Ending = Ok(String::new());

fn armed(rows: &[&str], range: &str) -> Play {
    let mut play = Play::on(yard(rows));
    play.receive(&mill::stats(&[(MAX_HEALTH, 10), (FOOD, 500)]));
    play.game.client.world.stats.apply(StatChange::Range(range.into()));
    play.sent();
    play
}

fn archer(rows: &[&str]) -> Play {
    armed(rows, "Range: sling bow (arrows)")
}

impl Play {
    fn fails(&mut self, line: &str, words: &str) {
        let reason = self.ends(line).unwrap_err();
        assert!(reason.contains(words), "{reason}");
        assert_eq!(self.sent(), [""; 0]);
    }

    fn attitudes(&mut self) -> Vec<&'static str> {
        self.game.in_view().iter().map(|seen| seen.attitude.name()).collect()
    }

    /// Steps east, and hears this from the server before the acknowledgement.
    fn bumps(&mut self, topic: &str, text: &str) -> &mut Self {
        self.server.lag = Duration::from_millis(50);
        self.begin(&Action::parse("east").unwrap());
        self.receive(format!("drawextinfo 0 {topic} {text}").as_bytes()).wait(1000)
    }
}

#[test]
fn fight_takes_one_step_or_blow_and_goes_round_the_peaceful() {
    let mut play = archer(&["@f.o", "...."]);
    assert_eq!(play.ends("fight"), DONE);
    assert_eq!(play.trodden(), ".");
    assert_eq!(play.does("fight").does("fight").does("fight").trodden(), ".oo");
}

#[test]
fn fight_says_why_it_does_nothing() {
    archer(&["@f"]).fails("fight", "nothing to fight");
    archer(&["@f.o"]).fails("fight", "no way to the orc");
    archer(&["@+.o"]).fails("fight", "no way to the orc");
    for line in ["fight", "shoot"] {
        archer(&["@o"]).receive(&mill::stats(&[(HEALTH, 3)])).fails(line, "too hurt");
    }
}

#[test]
fn generator_is_fought_when_no_creature_is_left() {
    let mut play = archer(&["o.@.&"]);
    assert_eq!(play.does("fight").does("fight").trodden(), ".o");
    assert_eq!(play.put(0, 0, '.').does("fight").does("fight").does("fight").trodden(), "..&");
}

#[test]
fn held_key_has_one_turn_in_flight_and_complains_once() {
    let mut play = archer(&["@o"]);
    play.server.lag = Duration::from_millis(600);
    let hold = |play: &mut Play| {
        for _ in 0..60 {
            play.game.perform(Source::HeldKey, &Action::Combat(CombatAction::Fight), play.now);
            assert!(play.wait(30).game.client.queue.pending(None) <= 1);
        }
    };
    hold(&mut play);
    assert_eq!(play.trodden(), "ooo");
    let before = play.put(1, 0, '.').game.world().messages.latest();
    hold(&mut play);
    assert_eq!(play.game.world().messages.latest(), before + 1);
}

#[test]
fn target_cycles_and_follows_its_creature() {
    let mut play = archer(&["o.@...o"]);
    let (near, far, moved) = (play.place(0, 0), play.place(6, 0), play.place(5, 0));
    assert_eq!(play.does("target").game.aim().target, Some(near));
    assert_eq!(play.does("target").game.aim().target, Some(far));
    let land = play.land();
    land.symbols.insert((land.here.0, Point::new(6, 0)), '.');
    assert_eq!(play.put(5, 0, 'o').game.aim().target, Some(moved));
    assert_eq!(play.game.aim().line.len(), 2);
    assert_eq!(play.does("shoot").does("fight").sent(), ["east f", "east"]);
    assert_eq!(play.does("cancel").game.aim(), &Aim::default());
}

#[test]
fn shoot_shows_a_square_with_a_line_and_then_steps_there() {
    let mut play = archer(&["@...", "###o"]);
    assert!(play.ends("shoot").unwrap().contains("No clear line"));
    let square = play.place(2, 0);
    assert_eq!((play.sent().len(), play.game.aim().firing_tile), (0, Some(square)));
    let sent = play.does("shoot").does("shoot").does("shoot").sent();
    assert_eq!(sent, ["east", "east", "southeast f"]);
}

#[test]
fn shot_crosses_water_but_no_door() {
    assert_eq!(archer(&["@ww.o"]).does("shoot").sent(), ["east f"]);
    archer(&["@+.o"]).fails("shoot", "No square");
    armed(&["@.o"], "Skill: praying").fails("shoot", "Nothing is ready");
    let confusion = b"drawextinfo 0 11 4 You suddenly feel very confused!";
    archer(&["@.o"]).receive(confusion).fails("shoot", "confused");
}

#[test]
fn no_shot_goes_through_past_or_beside_the_peaceful() {
    for rows in [&["@f.o"][..], &["@.o.f"], &["@#.", "w..", "wfo"]] {
        archer(rows).does("target").fails("shoot", "No square");
    }
    archer(&["@.o.f"]).does("target").fails("shoot", "the farmer could be hit. It is your target");
    let rows = ["@ww.o", "wwwww", "wwwww", "..f.."];
    assert_eq!(archer(&rows).does("target").does("shoot").sent(), ["east f"]);
    armed(&rows, "Range: spell (sleet)").does("target").fails("shoot", "No square");
}

#[test]
fn among_the_peaceful_a_face_alone_draws_no_shot() {
    let rows = ["@.o", "...", "...", "f.."];
    archer(&rows).fails("shoot", "may be peaceful");
    let mut play = archer(&rows);
    assert_eq!(play.receive(b"drawextinfo 0 19 2 orc nips you.").does("shoot").sent(), ["east f"]);
}

#[test]
fn damage_proves_a_neighbour_hostile_and_passing_it_with_the_target_does_not() {
    let rows = ["@o", "..", "..", "f."];
    archer(&rows).does("target").does("cancel").fails("shoot", "may be peaceful");
    let mut play = archer(&rows);
    assert_eq!(play.receive(&mill::stats(&[(HEALTH, 9)])).does("shoot").sent(), ["east f"]);
}

#[test]
fn one_who_may_be_a_player_is_attacked_only_as_the_target() {
    for line in ["fight", "shoot"] {
        archer(&["@.e"]).fails(line, "may be a player");
    }
    archer(&["@.e.o"]).fails("shoot", "No square");
    assert_eq!(archer(&["@.e"]).does("target").does("shoot").sent(), ["east f"]);
}

#[test]
fn turn_waits_for_the_commands_before_it() {
    let mut play = archer(&["@.o"]);
    for line in ["cast sleet", "shoot"] {
        play.game.perform(Source::Player, &Action::parse(line).unwrap(), play.now);
    }
    assert_eq!(play.sent(), ["cast sleet", "east f"]);
}

#[test]
fn held_again_uses_no_item() {
    let mut play = archer(&["@"]);
    play.receive(&mill::items(7, &[(1, 0, 9, 1, "tonic", 5, 651)])).does("item apply tonic").sent();
    for (source, uses) in [(Source::HeldKey, 0), (Source::Player, 1)] {
        play.game.perform(source, &Action::Again, play.now);
        assert_eq!(play.sent().len(), uses);
    }
}

#[test]
fn deeds_outweigh_the_face() {
    assert_eq!(archer(&["@o"]).bumps("10 8", "You avoid attacking Ug.").attitudes(), ["peaceful"]);
    assert_eq!(archer(&["@f"]).bumps("14 1", "You nudge Bo.").attitudes(), ["hostile"]);
    assert_eq!(
        archer(&["@f"]).receive(b"drawextinfo 0 19 2 farmer nips you.").attitudes(),
        ["hostile"]
    );
    assert_eq!(
        archer(&["@f"]).receive(b"drawextinfo 0 19 2 dart nips you.").attitudes(),
        ["peaceful"]
    );
    assert_eq!(
        archer(&["@o"]).receive(b"drawextinfo 0 14 2 Your orc nips rat.").attitudes(),
        ["pet"]
    );
    assert_eq!(
        archer(&["@o"]).receive(b"drawextinfo 0 15 2 You pushed me").attitudes(),
        ["hostile"]
    );
}

#[test]
fn pet_is_known_again_until_it_dies() {
    let mut play = archer(&["@o..."]);
    play.receive(b"drawextinfo 0 14 2 Your orc nips rat.").put(1, 0, '.');
    assert_eq!(play.put(4, 0, 'o').put(1, 0, 'o').attitudes(), ["hostile", "pet"]);
    play.put(1, 0, '.').receive(b"drawextinfo 0 14 5 Your pet, the orc, is gone.").put(4, 0, '.');
    assert_eq!(play.put(1, 0, 'o').attitudes(), ["hostile"]);
}

#[test]
fn what_appears_as_a_summoner_spends_mana_is_a_pet_unless_it_bites() {
    for (paths, attitude) in [(0x40, "pet"), (0x02, "hostile")] {
        let mut play = archer(&["@."]);
        let spell = crate::protocol::Spell { paths, ..Default::default() };
        play.game.client.world.spells.insert(spell.tag, spell);
        play.receive(&mill::stats(&[(MANA, 9)])).receive(&mill::stats(&[(MANA, 2)]));
        assert_eq!(play.put(1, 0, 'o').attitudes(), [attitude]);
        assert_eq!(play.receive(&mill::stats(&[(HEALTH, 9)])).attitudes(), ["hostile"]);
    }
}

#[test]
fn creature_that_blows_do_nothing_to_is_left_alone() {
    let mut play = archer(&["@o"]);
    (0..20).fold(&mut play, |play, _| play.does("fight"));
    assert_eq!((play.trodden().len(), play.attitudes()), (7, vec!["peaceful"]));
}

#[test]
fn correction_is_saved_for_this_map_and_holds_in_a_later_game() {
    let mut play = archer(&["@.o.f"]);
    assert_eq!(
        play.does("friend").does("foe").does("foe Farmer").attitudes(),
        ["peaceful", "hostile"]
    );
    let saved = serde_json::to_string(&play.game.profile).unwrap();
    for (path, attitude) in [("/yard", "peaceful"), ("/pit", "hostile")] {
        let mut later = Play::on(crate::testing::Land::new(&[(path, &["@o"])]));
        later.game.profile = crate::game::profile::Profile::parse(&saved).unwrap();
        assert_eq!(later.wait(10).attitudes(), [attitude]);
    }
}

#[test]
fn rest_waits_without_a_timer_until_all_is_full() {
    let mut play = archer(&["@w.o"]);
    play.receive(&mill::stats(&[(HEALTH, 5), (MAX_GRACE, 4), (GRACE, 2)])).does("rest").wait(9_000);
    assert!(play.game.is_resting() && play.game.poll_timeout().is_none());
    assert!(play.receive(&mill::stats(&[(HEALTH, 10)])).ending().unwrap().contains("rest pray"));
    assert_eq!(play.sent(), [""; 0]);
    assert!(play.ends("rest pray").unwrap_err().contains("no grace"));
    assert_eq!(play.sent(), ["use_skill praying"; 5]);
}

#[test]
fn rest_leaves_the_repeating_of_a_prayer_to_a_server_that_does_it_and_then_stops_it() {
    let mut play = archer(&["@"]);
    play.server.repeats_skills = true;
    play.receive(&mill::stats(&[(MAX_GRACE, 9), (GRACE, 0)]));
    play.begin(&Action::parse("rest pray").unwrap()).wait(50);
    for grace in 1..=9 {
        assert_eq!(play.server.repeated_skill.as_deref(), Some("praying"));
        play.wait(120).receive(&mill::stats(&[(GRACE, grace)]));
    }
    assert_eq!(play.ending().unwrap(), "You are fully rested.");
    assert_eq!(play.sent(), ["use_skill praying", "fire_stop"]);
}

#[test]
fn one_who_cannot_pray_just_rests() {
    let mut play = archer(&["@"]);
    let world = &mut play.game.client.world;
    world.rules.skills.insert(140, "whittling".into());
    world.stats.skills.entry(140).or_default().level = 1;
    play.receive(&mill::stats(&[(MAX_GRACE, 4), (GRACE, 2)]));
    assert_eq!(play.ends("rest pray").unwrap(), "You are rested.");
    assert_eq!(play.sent(), [""; 0]);
}

#[test]
fn rest_stops_for_damage_hunger_or_an_enemy() {
    let resting = || {
        let mut play = archer(&["@..."]);
        play.receive(&mill::stats(&[(HEALTH, 5)])).does("rest");
        play
    };
    assert_eq!(
        resting().receive(&mill::stats(&[(HEALTH, 4)])).ending().unwrap_err(),
        "You are hurt."
    );
    assert!(
        resting().receive(&mill::stats(&[(FOOD, 90)])).ending().unwrap_err().contains("hungry")
    );
    let mut play = resting();
    assert_eq!(play.put(3, 0, 'o').ending().unwrap_err(), "An orc comes into view.");
    assert!(!play.does("rest").game.is_resting());
}

#[test]
fn lua_fights_until_nothing_is_left() {
    let mut play = archer(&["@.o"]);
    let source =
        "local ok, why = true while ok do ok, why = game.fight() end game.send(why)".into();
    play.game.load_scripts(&[ScriptFile { name: "a.lua".into(), source }], false, play.now);
    play.wait(500).put(2, 0, '.');
    assert_eq!(play.sent().last().unwrap(), NO_ENEMY);
    assert!(play.trodden().starts_with(".o"));
}

#[test]
fn count_repeats_a_search_and_again_repeats_the_whole_press() {
    let mut play = archer(&["@."]);
    let mut presses = |lines: &[&str]| {
        for line in lines {
            play.game.begin_press();
            play.does(line);
        }
        play.sent()
    };
    assert_eq!(presses(&["count 3", "search"]), ["search"; 3]);
    assert_eq!(presses(&["look-around", "again", "count 2", "again"]), ["search"; 5]);
    assert_eq!(presses(&["count 3", "take;time", "again"]), ["3 take", "time", "3 take", "time"]);
}

#[test]
fn what_is_ready_comes_with_its_missiles() {
    let mut play = archer(&["@"]);
    let things = [
        (1, 0, 9, 1, "arrow", 12, 159),
        (2, 0, 9, 1, "fire arrow", 2, 159),
        (3, 0, 9, 1, "bolt", 5, 165),
    ];
    let world = play.receive(&mill::items(7, &things)).game.world();
    assert_eq!(
        (Ready::of(world).name(), &*Ready::of(world).remark(world)),
        ("sling bow", "14 arrows")
    );
}
