use super::tests::{HEALTH, yard};
use crate::action::Action;
use crate::game::tests::Play;
use crate::game::{Response, Source};
use crate::protocol::Point;
use crate::testing::mill;

fn swords_left(play: &mut Play) -> usize {
    play.land().symbols.values().filter(|&&symbol| symbol == '*').count()
}

fn refusal(play: &mut Play) -> String {
    match play.game.perform(Source::Player, &Action::Send("loot".into()), play.now) {
        Response::Refused(reason) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn all_in_view_is_gathered_nearest_first_and_what_appears_later_is_left() {
    for lag in [20, 600] {
        let mut play = Play::on(yard(&["*...@.*.*..*"]));
        play.server.lag = std::time::Duration::from_millis(lag);
        assert_eq!(play.ends("loot"), Ok("Nothing more to gather.".into()));
        assert_eq!((swords_left(&mut play), play.here().1), (1, 0));
    }
}

#[test]
fn what_is_too_heavy_or_out_of_reach_is_tried_once_and_named() {
    let mut land = yard(&["@.*.*w*"]);
    land.sight = 9;
    land.names.insert(("/yard", Point::new(2, 0)), "anvil");
    land.here.1.x = 1;
    let mut play = Play::on(land);
    let remark = "Nothing more to gather. Too heavy: anvil. Squares out of reach: 1.";
    assert_eq!(play.ends("loot"), Ok(remark.into()));
    assert_eq!(play.sent().iter().filter(|it| it.starts_with("move ")).count(), 2);
}

#[test]
fn pickup_rules_choose_what_is_worth_the_walk() {
    let (food, weapons, paused) = (1 << 4, 1 << 17, 1 << 29);
    let mut play = Play::on(yard(&["@.*"]));
    play.begin(&Action::SetPickup(1 << 31 | food)).wait(100);
    assert!(refusal(&mut play).starts_with("You see nothing to gather."));
    play.begin(&Action::SetPickup(1 << 31 | weapons | paused)).wait(100);
    assert!(play.ends("loot").is_ok() && swords_left(&mut play) == 0);
}

#[test]
fn unpaid_goods_are_never_taken() {
    let mut play = Play::on(yard(&["@.*"]));
    play.receive(&mill::items(0, &[(50, 0x200, 10, 1, "awl", 1, 100)]));
    assert!(refusal(&mut play).contains("shop"));
}

#[test]
fn damage_stops_the_gathering() {
    let mut play = Play::on(yard(&["@....*"]));
    play.begin(&Action::Send("loot".into())).receive(&mill::stats(&[(HEALTH, 9)]));
    assert_eq!(play.ending(), Err("You are hurt.".into()));
}
