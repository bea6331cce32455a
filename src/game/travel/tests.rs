//! Journeys of the whole game, on drawn maps.

use std::time::Duration;

use super::*;
use crate::action::{Action, parse_line};
use crate::client::tests::PLAYER;
use crate::faces::things::things_at;
use crate::game::tests::Play;
use crate::testing::{Land, mill};

type Ending = Result<String, String>;

const ARRIVED: Ending = Ok(String::new());
pub const HEALTH: u8 = 1;

fn stopped(reason: &str) -> Ending {
    Err(reason.into())
}

fn explored(not_passed: &str) -> Ending {
    Ok(match not_passed {
        "" => "Nothing more to explore.".into(),
        _ => format!("Nothing more to explore. Not passed: {not_passed}."),
    })
}

pub fn yard(rows: &[&str]) -> Land {
    Land::new(&[("/yard", rows)])
}

impl Play {
    pub fn on(land: Land) -> Self {
        let mut play = Self::connect(Default::default());
        let packets = [vec![PLAYER.into(), mill::stats(&[(HEALTH, 10)])], land.packets()].concat();
        play.server.land = Some(land);
        play.receive_all(packets).wait(1000);
        play
    }

    pub fn receive_all(&mut self, packets: Vec<Vec<u8>>) -> &mut Self {
        packets.iter().fold(self, |play, packet| play.receive(packet))
    }

    pub fn land(&mut self) -> &mut Land {
        self.server.land.as_mut().unwrap()
    }

    /// Changes a tile of the present map.
    pub fn put(&mut self, x: i32, y: i32, symbol: char) -> &mut Self {
        let land = self.land();
        land.symbols.insert((land.here.0, Point::new(x, y)), symbol);
        let view = land.view(Point::default());
        self.receive_all(view)
    }

    pub fn begin(&mut self, action: &Action) -> &mut Self {
        self.events();
        self.game.perform(Source::Player, action, self.now);
        self.wait(0)
    }

    pub fn does(&mut self, line: &str) -> &mut Self {
        parse_line(line).unwrap().iter().fold(self, |play, action| play.begin(action).wait(500))
    }

    pub fn place(&mut self, x: i32, y: i32) -> Point {
        Point::new(x, y) - self.land().here.1 + self.game.world().map.player()
    }

    pub fn sets_off(&mut self, x: i32, y: i32) -> &mut Self {
        let goal = self.place(x, y);
        self.begin(&Action::Travel(goal))
    }

    pub fn ending(&mut self) -> Ending {
        let limit = self.now + Duration::from_secs(300);
        while self.game.is_travelling() {
            assert!(self.wait(100).now < limit, "the journey does not end");
        }
        let mut events = self.events().into_iter();
        events.find_map(|it| if let Event::TravelEnded(it) = it { Some(it) } else { None }).unwrap()
    }

    pub fn goes(&mut self, x: i32, y: i32) -> Ending {
        self.sets_off(x, y).ending()
    }

    pub fn ends(&mut self, line: &str) -> Ending {
        self.does(line).ending()
    }

    /// The symbols that steps have been aimed at since the last call.
    pub fn trodden(&mut self) -> String {
        self.land().trail.drain(..).map(|(_, symbol)| symbol).collect()
    }

    pub fn here(&mut self) -> (&'static str, i32, i32) {
        let (path, Point { x, y }) = self.land().here;
        (path, x, y)
    }

    pub fn names_at(&mut self, x: i32, y: i32) -> Vec<String> {
        let place = self.place(x, y);
        let looks = things_at(&self.game.client.world, &mut self.game.classifier, place);
        looks.iter().map(|look| look.name.to_string()).collect()
    }

    pub fn has_seen_all(&mut self) -> bool {
        let floor = self.land().symbols.clone().into_iter().filter(|&(_, symbol)| symbol == '.');
        let floor = floor.filter(|((path, _), _)| *path == "/yard");
        let places: Vec<_> = floor.map(|((_, at), _)| self.place(at.x, at.y)).collect();
        places.into_iter().all(|place| self.game.world().map.is_seen(place))
    }
}

#[test]
fn open_ground_is_crossed_in_a_straight_line() {
    let mut play = Play::on(yard(&["@.....", "......", "......"]));
    assert_eq!(play.goes(5, 1), ARRIVED);
    assert!(play.land().trail.iter().map(|(at, _)| at.y).eq([0, 0, 1, 1, 1]));
}

#[test]
fn nothing_that_hurts_blocks_or_leads_away_is_stepped_on() {
    for obstacle in "#Go&_~w! ".chars() {
        let mut play = Play::on(yard(&[&format!("@.{obstacle}..")]));
        assert!(play.goes(4, 0).is_err(), "{obstacle}");
        assert_eq!(play.put(2, 1, '.').goes(4, 0), ARRIVED);
        assert_eq!(play.trodden(), "....", "{obstacle}");
    }
}

#[test]
fn goal_with_no_way_is_neared_and_the_obstacle_is_named() {
    let mut play = Play::on(yard(&["@.G.."]));
    assert_eq!(play.goes(4, 0), stopped("This is as near as you can get. A grate is in the way."));
    assert_eq!(play.here(), ("/yard", 1, 0));
}

#[test]
fn exit_is_stood_on_and_other_goals_are_stood_beside() {
    for (row, trodden) in [("@..>", "..>"), ("@..o", ".."), ("@..#", ".."), ("@..~", "..")] {
        let mut play = Play::on(yard(&[row]));
        assert_eq!(play.goes(3, 0), ARRIVED);
        assert_eq!(play.trodden(), trodden);
    }
}

#[test]
fn large_building_is_walked_round_unless_the_journey_ends_on_it() {
    let mut play = Play::on(yard(&["@.....", "...S..", "......"]));
    assert_eq!(play.goes(5, 0), ARRIVED);
    assert!(play.land().trail.iter().any(|(at, _)| at.y == 2));
    assert_eq!(play.goes(2, 1), ARRIVED);
    assert_eq!(play.here().1, 3);
}

#[test]
fn hostile_creature_is_given_a_wide_berth() {
    let mut play = Play::on(yard(&["......", "......", "@.o..."]));
    assert_eq!(play.goes(5, 2), ARRIVED);
    assert!(play.land().trail.iter().all(|(at, _)| at.distance(Point::new(2, 2)) > 1));
}

#[test]
fn townsfolk_are_walked_round_and_waited_for_in_a_doorway() {
    let mut play = Play::on(yard(&["@.f.....f..", "....#######"]));
    assert_eq!(play.goes(5, 0), ARRIVED);
    assert!(play.sets_off(10, 0).wait(3000).game.is_travelling());
    assert_eq!(play.put(8, 0, '.').ending(), ARRIVED);
    assert!(!play.trodden().contains('f'));

    let reason = "This is as near as you can get. A farmer is in the way.";
    assert_eq!(play.put(8, 0, 'f').goes(6, 0), stopped(reason));
}

#[test]
fn bridge_over_water_is_crossed_by_a_walk_and_by_a_planned_route() {
    let mut play = Play::on(yard(&["@.wHH..", "..HHw.."]));
    assert_eq!(play.does("note bank").goes(6, 0), ARRIVED);
    assert_eq!(play.ends("go bank"), ARRIVED);
    assert!(play.game.world().messages.iter().all(|it| !format!("{it:?}").contains("no way")));
}

#[test]
fn journey_to_a_building_whose_entrance_is_blocked_ends() {
    let mut land = yard(&["@.....", "...S..", "......"]);
    land.names.insert(("/yard", Point::new(3, 1)), "Barn");
    let mut play = Play::on(land);
    // The ground list never shows it, as under a picture that is larger than its building.
    play.land().lists_ground = false;
    assert_eq!(play.ends("go barn"), stopped("The entrance is blocked."));
}

#[test]
fn spell_in_a_corridor_is_waited_for() {
    let mut play = Play::on(yard(&["@.!.."]));
    assert!(play.sets_off(4, 0).wait(1000).game.is_travelling());
    assert_eq!((play.put(2, 0, '.').ending(), play.trodden()), (ARRIVED, "....".into()));
}

#[test]
fn door_is_opened_unless_a_short_way_leads_round_it() {
    let mut play = Play::on(yard(&["@.+..+.", "##.####"]));
    assert_eq!(play.goes(6, 0), ARRIVED);
    assert_eq!(play.trodden(), "....++++++..");
}

#[test]
fn square_that_would_not_yield_is_not_tried_again() {
    let mut play = Play::on(yard(&["@.%..", "....."]));
    assert_eq!(play.goes(4, 0), ARRIVED);
    assert!(play.trodden().contains('%'));
    assert_eq!(play.goes(0, 0), ARRIVED);
    assert!(!play.trodden().contains('%'));
}

#[test]
fn false_wall_is_used_once_the_player_has_walked_through_it() {
    let mut play = Play::on(yard(&["@:.."]));
    assert!(play.goes(3, 0).is_err());
    assert_eq!((play.does("east;east").goes(0, 0), play.here().1), (ARRIVED, 0));
}

#[test]
fn note_is_reached_though_the_player_was_once_carried_off_from_it() {
    let mut play = Play::on(yard(&["#.@.?", "#*..#"]));
    let camp = play.does("east;note camp").place(3, 0);
    let now = play.does("west").now;
    play.game.set_mark(camp, Mark::WalkOnExit, Some(Text::default()), now);
    assert_eq!((play.ends("go camp"), play.here().1), (ARRIVED, 3));
}

#[test]
fn avoided_square_is_kept_off_until_it_is_allowed_again() {
    let mut play = Play::on(yard(&[".@..."]));
    play.does("east;avoid;east");
    assert!(play.goes(0, 0).unwrap_err().ends_with("A square to avoid is in the way."));
    assert_eq!(play.does("west;avoid;east").goes(0, 0), ARRIVED);
}

#[test]
fn on_a_fast_link_the_next_step_waits_for_the_last_one_to_show() {
    let mut play = Play::on(yard(&["@....."]));
    play.server.lag = Duration::from_millis(60);
    assert_eq!(play.sets_off(5, 0).wait(50).trodden(), ".");
    assert_eq!(play.ending(), ARRIVED);
}

#[test]
fn earlier_moves_land_before_the_first_step_is_chosen() {
    let mut play = Play::on(yard(&["@."]));
    let start = play.game.world().map.player();
    play.begin(&Action::parse("east").unwrap()).begin(&Action::Travel(start));
    assert_eq!((play.ending(), play.trodden()), (ARRIVED, "..".into()));
}

#[test]
fn damage_a_question_and_a_push_each_stop_it_and_resume_goes_on() {
    let healed_then_hurt = vec![mill::stats(&[(HEALTH, 12)]), mill::stats(&[(HEALTH, 11)])];
    for (packets, reason) in [
        (healed_then_hurt, "You are hurt."),
        (vec![b"query 0 Why?".into()], "The server asks a question."),
    ] {
        let mut play = Play::on(yard(&["@....."]));
        assert_eq!(play.sets_off(5, 0).receive_all(packets).ending(), stopped(reason));
    }
    let mut play = Play::on(yard(&["@....."]));
    play.sets_off(5, 0).server.answers.retain(|(_, packet)| packet.starts_with(b"comc"));
    play.land().here.1.x = 3;
    let pushed = play.land().view(Point::new(3, 0));
    assert_eq!(play.receive_all(pushed).ending(), stopped("You are moved off your course."));
    assert!(play.ends("go nowhere").is_err());
    assert_eq!((play.ends("resume"), play.here()), (ARRIVED, ("/yard", 5, 0)));
}

#[test]
fn no_step_is_sent_while_it_would_fire() {
    let mut play = Play::on(yard(&["@."]));
    play.receive(&mill::stats(&[(25, 1)]));
    assert_eq!(play.goes(1, 0), stopped("You cannot travel while running or firing."));
}

#[test]
fn new_hostile_creature_stops_it_once_and_a_peaceful_one_never() {
    let mut play = Play::on(yard(&["@.....", "", "", "..o...f.o"]));
    assert_eq!(play.goes(5, 0), stopped("An orc comes into view."));
    assert_eq!(play.trodden().len(), 3);
    assert_eq!(play.goes(5, 0), ARRIVED);
}

#[test]
fn goal_at_the_end_of_the_grid_has_no_way() {
    let mut play = Play::on(yard(&["@."]));
    assert!(play.begin(&Action::Travel(Point::new(i32::MIN, i32::MAX))).ending().is_err());
}

#[test]
fn unseen_goal_is_headed_for_round_what_turns_up() {
    let mut play = Play::on(yard(&["@........#..........", "....................", ""]));
    assert_eq!((play.goes(18, 0), play.here()), (ARRIVED, ("/yard", 18, 0)));
}

#[test]
fn exploring_a_dark_maze_sees_all_of_it_and_ends() {
    let mut land = yard(&[
        "###################",
        "#.......#.........#",
        "#.#####+#.#######.#",
        "#.#>....@.......#.#",
        "#.#############.#..",
        "#.....#.........#.#",
        "####### ###########",
    ]);
    land.sight = 1;
    let mut play = Play::on(land);
    assert_eq!(play.ends("explore"), explored(""));
    assert!(play.has_seen_all());
}

#[test]
fn border_in_plain_view_is_not_walked_to() {
    let mut play = Play::on(yard(&[".......", ".......", "...@...", "......."]));
    assert_eq!((play.ends("explore"), play.trodden()), (explored(""), String::new()));
}

#[test]
fn open_field_is_explored_to_its_corners() {
    let (row, first) = (".".repeat(24), format!("@{}", ".".repeat(23)));
    let mut play = Play::on(yard(&[&[first.as_str()][..], &[row.as_str(); 23]].concat()));
    assert_eq!(play.ends("explore"), explored(""));
    assert!(play.has_seen_all());
}

#[test]
fn exploring_names_what_it_could_not_pass() {
    let mut land = yard(&["...G.@.%...", "#####.#####", "#####_#####", "#####.#####"]);
    land.sight = 1;
    assert_eq!(Play::on(land).ends("explore"), explored("blocked square, doormat, grate"));
}

#[test]
fn exploring_does_not_start_beside_a_hostile_creature_until_it_proves_harmless() {
    let (mut play, refusal) = (Play::on(yard(&["o@........."])), stopped("An orc is beside you."));
    assert_eq!(play.ends("explore"), refusal);
    assert_eq!(play.ends("explore"), refusal);
    assert_eq!(play.wait(3000).receive(b"drawextinfo 0 19 2 Ouch.").ends("explore"), refusal);
    assert_eq!(play.wait(3000).ends("explore"), explored(""));
    assert_eq!(Play::on(yard(&["f@........."])).ends("explore"), explored(""));
}

#[test]
fn hidden_exit_is_taken_once_and_never_again() {
    let land =
        Land::new(&[("/yard", &["#########", "...x.....", "#########"]), ("/lane", &["@....>"])]);
    let mut land =
        land.link(("/yard", 3, 1), ("/lane", 5, 0)).link(("/lane", 5, 0), ("/yard", 0, 1));
    land.sight = 2;
    let mut play = Play::on(land);
    let reason = "A hidden exit has led here. Exploring will keep off it.";
    assert_eq!(
        play.does("east;east;east;east;east;apply").ends("explore"),
        explored("hidden exit")
    );
    assert_eq!((play.trodden().matches('x').count(), play.here().0), (1, "/yard"));
    assert_eq!(play.ends("explore"), explored("hidden exit"));
    assert!(!play.trodden().contains('x'));

    // With no way back beside the landing, it says what has happened.
    let mut land = yard(&["@..x....."]).link(("/yard", 3, 0), ("/yard", 8, 0));
    land.sight = 2;
    assert_eq!(Play::on(land).ends("explore"), stopped(reason));
}

#[test]
fn row_of_hidden_exits_is_kept_off_after_two() {
    let mut land = Land::new(&[("/yard", &["....x..."; 9]), ("/lane", &["@>"])]);
    land = (0..9).fold(land, |land, y| land.link(("/yard", 4, y), ("/lane", 1, 0)));
    land.sight = 2;
    let mut play = Play::on(land.link(("/lane", 1, 0), ("/yard", 0, 0)));
    assert_eq!(play.does("east;apply").ends("explore"), explored("hidden exit (9)"));
    assert!((2..=3).contains(&play.trodden().matches('x').count()));
}

/// A yard with a shop, and a cellar below the shop.
pub fn village() -> Land {
    let mut land = Land::new(&[
        ("/yard", &["@.......", "......S.", "#..##..."]),
        ("/shop", &["#######", "#<...>#", "#.*..?#", "#######"]),
        ("/cellar", &["####", "#<.#####", "#..G...#", "#/.#####", "####"]),
    ]);
    land.names.insert(("/yard", Point::new(6, 1)), "Oats and Barley");
    land.names.insert(("/shop", Point::new(2, 2)), "notched sickle");
    (land.link(("/yard", 6, 1), ("/shop", 1, 1)).link(("/shop", 1, 1), ("/yard", 6, 1)))
        .link(("/shop", 5, 1), ("/cellar", 1, 1))
        .link(("/cellar", 1, 1), ("/shop", 5, 1))
}

#[test]
fn building_is_named_at_first_sight_and_go_ends_on_it() {
    let mut play = Play::on(village());
    play.does("east;east");
    assert_eq!(play.names_at(5, 0)[0], "Oats and Barley");
    assert_eq!((play.ends("go barly"), play.here().0), (ARRIVED, "/yard"));
    assert_eq!(play.does("apply").here(), ("/shop", 1, 1));
}

#[test]
fn go_crosses_maps_by_used_exits_and_pulls_the_lever_that_opened_a_gate() {
    let mut play = Play::on(village());
    play.does("note home").does("east;east");
    assert_eq!(play.ends("go oats"), ARRIVED);
    assert_eq!(play.does("apply").ends(">"), ARRIVED);
    play.does("apply;south;south;apply;northeast;east;east;east;note vault");

    play.land().plain_applies = 0;
    assert_eq!((play.ends("go home"), play.here()), (ARRIVED, ("/yard", 0, 0)));
    assert_eq!(play.land().plain_applies, 0, "it would use whatever lay on the exit");
    play.land().symbols.insert(("/cellar", Point::new(3, 2)), 'G');
    assert_eq!((play.ends("go vault"), play.here()), (ARRIVED, ("/cellar", 5, 2)));
    assert_eq!((play.ends("<"), play.here()), (ARRIVED, ("/cellar", 1, 1)));
}

#[test]
fn go_finds_the_hidden_way_out_of_a_house_on_a_first_visit() {
    let house = ["#######", "#.._..#", "#.....#", "###+###", "   x"];
    let land = Land::new(&[("/yard", &["@..>"]), ("/house", &house)]);
    let land = land.link(("/yard", 3, 0), ("/house", 2, 1)).link(("/house", 3, 4), ("/yard", 3, 0));
    let mut play = Play::on(land);
    play.does("note home");
    for _visit in 0..3 {
        assert_eq!(play.does("east;east;east;apply;south").here(), ("/house", 2, 2));
        assert_eq!((play.ends("go home"), play.here()), (ARRIVED, ("/yard", 0, 0)));
    }
}

#[test]
fn way_out_is_looked_for_again_after_an_interruption() {
    let house = ["#######", "#.....#", "#.....#", "###.###", "   x"];
    let land = Land::new(&[("/yard", &["@..>"]), ("/house", &house)]);
    let mut play = Play::on(
        land.link(("/yard", 3, 0), ("/house", 2, 1)).link(("/house", 3, 4), ("/yard", 3, 0)),
    );
    play.does("note home").does("east;east;east;apply;east");
    assert_eq!((play.ends("<"), play.here()), (ARRIVED, ("/house", 2, 1)));
    play.begin(&parse_line("go home").unwrap()[0]);
    while play.here() == ("/house", 2, 1) {
        assert!(play.wait(10).game.is_travelling());
    }
    assert_eq!(play.receive(&mill::stats(&[(HEALTH, 9)])).ending(), stopped("You are hurt."));
    assert_eq!((play.wait(1000).ends("resume"), play.here()), (ARRIVED, ("/yard", 0, 0)));
}

#[test]
fn door_is_not_forced_at_low_health_nor_a_shop_left_with_unpaid_goods() {
    let mut play = Play::on(yard(&[".@+."]));
    play.receive(&mill::stats(&[(HEALTH + 1, 40)]));
    assert_eq!(play.goes(3, 0), stopped("You are too weak to risk a trap on the door."));

    let mut play = Play::on(village());
    play.does("note home").does("east;east;east;east;east;apply");
    play.receive(&mill::items(mill::PLAYER_TAG, &[(20, 0x200, 300, 42, "sickle", 1, 100)]));
    assert!(play.ends("go home").unwrap_err().starts_with("You carry unpaid goods"));
}

#[test]
fn text_that_a_step_sets_off_is_kept_where_the_step_ends() {
    let mut play = Play::on(yard(&["@..."]));
    play.begin(&Action::parse("east").unwrap()).receive(b"drawextinfo 0 4 5 Beware of geese.");
    play.wait(500).does("east;east");
    assert_eq!((play.ends("go geese"), play.here().1), (ARRIVED, 1));
}

#[test]
fn journey_to_a_large_building_ends_on_the_square_that_enters_it() {
    let mut play = Play::on(yard(&["@.....", "......", "......", "......", "....C.", "......"]));
    assert_eq!((play.goes(2, 1), play.here()), (ARRIVED, ("/yard", 3, 4)));
}

#[test]
fn items_and_signs_are_found_from_another_map_and_a_note_comes_before_them() {
    let mut land = village();
    land.here = ("/shop", Point::new(1, 1));
    land.names.insert(("/shop", Point::new(5, 2)), "Miller's warning");
    let mut play = Play::on(land);
    play.does("southeast;east;east;east;apply;northwest;west;west;west;apply");
    assert_eq!((play.ends("go millrace"), play.here()), (ARRIVED, ("/shop", 5, 2)));
    assert_eq!((play.ends("go sickle"), play.here()), (ARRIVED, ("/shop", 2, 2)));
    assert_eq!((play.ends("go warning"), play.here()), (ARRIVED, ("/shop", 5, 2)));
    play.does("west;west;note old sickle").does("west");
    assert_eq!((play.ends("go sickle"), play.here()), (ARRIVED, ("/shop", 3, 2)));
}

#[test]
fn corridor_and_road_are_followed_to_the_next_fork() {
    let corridor = [
        "           #.#",
        "#######    #.#",
        "#@....#    #.#",
        "#####.######.#",
        "    #........#",
        "    ########.#",
        "           #.#",
        "           #.#",
        "           #.#",
    ];
    let road = corridor.map(|row| row.replace('.', "=").replace(['#', ' '], "."));
    for rows in [corridor, road.each_ref().map(String::as_str)] {
        let mut play = Play::on(yard(&rows));
        assert_eq!(play.does("east").ends("follow-road"), ARRIVED);
        assert!(play.land().here.1.distance(Point::new(12, 4)) <= 1, "{:?}", play.here());
    }
}

#[test]
fn things_are_listed_topmost_first_without_the_player_or_overlays() {
    let mut play = Play::on(yard(&["@\"o.", "..S."]));
    assert_eq!(play.names_at(0, 0), ["flagstone"]);
    assert_eq!(play.names_at(1, 0), ["general store", "flagstone"]);
    assert_eq!(play.names_at(2, 0), ["orc", "general store", "flagstone"]);
}

#[test]
fn doors_are_remembered_and_creatures_and_spells_are_not() {
    let mut play = Play::on(yard(&["+o!@........."]));
    assert_eq!(play.goes(12, 0), ARRIVED);
    assert_eq!(play.names_at(0, 0), ["door", "flagstone"]);
    assert_eq!(play.names_at(1, 0), ["flagstone"]);
    assert_eq!(play.names_at(2, 0), ["flagstone"]);
}
