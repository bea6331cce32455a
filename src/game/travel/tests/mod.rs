mod stage;

use self::stage::Stage;
use super::*;

const EAST: Point = Point::new(1, 0);
const STEP_EAST: Progress = Progress::Step(Direction::East);

fn place(x: i32, y: i32) -> Goal {
    Goal::Place(Point::new(x, y))
}

/// A journey along a corridor, with its first step sent.
fn under_way() -> (Stage, Travel) {
    let mut stage = Stage::new(&["@....."]);
    stage.set(Stat::HP, 10);
    let mut travel = stage.start(place(5, 0));
    assert_eq!(stage.advance(&mut travel, true), STEP_EAST);
    (stage, travel)
}

#[test]
fn open_ground_is_crossed_in_a_straight_line() {
    let mut stage = Stage::new(&["@.....", "......", "......"]);
    assert_eq!(stage.go(place(5, 1)), Progress::Arrived);
    assert_eq!(stage.trail.iter().map(|at| at.y).collect::<Vec<_>>(), [0, 0, 1, 1, 1]);
}

#[test]
fn nothing_that_hurts_blocks_or_leads_away_is_stepped_on() {
    for obstacle in "#+o&>~! ".chars() {
        let mut stage = Stage::new(&[&format!("@.{obstacle}..")]);
        assert_eq!(
            stage.go(place(4, 0)),
            stopped("You know of no way there without a door, a gate or a shop mat."),
            "{obstacle}"
        );
        stage.put(2, 1, '.');
        assert_eq!(stage.go(place(4, 0)), Progress::Arrived);
        assert_eq!(stage.trodden_symbols(), "....");
    }
}

#[test]
fn exit_is_stood_on_and_other_goals_are_stood_beside() {
    for (row, trodden) in [("@..>", "..>"), ("@..o", ".."), ("@..#", ".."), ("@..~", "..")] {
        let mut stage = Stage::new(&[row]);
        assert_eq!(stage.go(place(3, 0)), Progress::Arrived);
        assert_eq!(stage.trodden_symbols(), trodden);
    }
}

#[test]
fn large_building_is_walked_round_unless_the_journey_ends_or_starts_in_it() {
    let mut stage = Stage::new(&["......", "@.....", "...M..", "......"]);
    assert_eq!(stage.go(place(4, 0)), Progress::Arrived);
    assert!(stage.trail.contains(&Point::new(2, 2)));
    assert_eq!(stage.go(place(2, 0)), Progress::Arrived);
    assert_eq!(stage.go(place(5, 0)), Progress::Arrived);
}

#[test]
fn creature_is_given_a_wide_berth() {
    let mut stage = Stage::new(&["......", "......", "@.o..."]);
    assert_eq!(stage.go(place(5, 0)), Progress::Arrived);
    assert!(stage.trail.iter().all(|at| at.distance(Point::new(2, 0)) > 1));
}

#[test]
fn door_that_shuts_on_the_way_is_walked_round() {
    let (mut stage, mut travel) = under_way();
    stage.scroll(EAST);
    stage.put(3, 0, '+');
    stage.put(3, 1, '.');
    assert_eq!(stage.finish(&mut travel), Progress::Arrived);
    assert_eq!(stage.trodden_symbols(), "....");
}

#[test]
fn next_step_waits_for_both_the_answer_and_the_scroll() {
    let (mut stage, mut travel) = under_way();
    assert_eq!(stage.advance(&mut travel, true), Progress::Wait);
    stage.scroll(EAST);
    assert_eq!(stage.advance(&mut travel, false), Progress::Wait);
    assert_eq!(stage.advance(&mut travel, true), STEP_EAST);
    assert_eq!(travel.poll_timeout(), None);
}

#[test]
fn step_fails_only_when_no_scroll_follows_its_answer() {
    let (mut stage, mut travel) = under_way();
    stage.now += Duration::from_secs(5);
    assert_eq!(stage.advance(&mut travel, false), Progress::Wait);
    assert_eq!(stage.advance(&mut travel, true), Progress::Wait);
    stage.now = travel.poll_timeout().unwrap();
    assert_eq!(stage.advance(&mut travel, true), stopped("Something is in the way."));
}

#[test]
fn earlier_moves_land_before_the_first_step_is_chosen() {
    let mut stage = Stage::new(&["@."]);
    let mut travel = stage.start(place(0, 0));
    assert_eq!(stage.advance(&mut travel, false), Progress::Wait);
    assert_eq!(stage.advance(&mut travel, true), Progress::Wait);
    stage.scroll(EAST);
    stage.now = travel.poll_timeout().unwrap();
    assert_eq!(stage.advance(&mut travel, true), Progress::Step(Direction::West));
}

#[test]
fn damage_stops_it_even_after_healing() {
    let (mut stage, mut travel) = under_way();
    stage.set(Stat::HP, 12);
    assert_eq!(stage.advance(&mut travel, false), Progress::Wait);
    stage.set(Stat::HP, 11);
    assert_eq!(stage.advance(&mut travel, false), stopped("You are hurt."));
}

#[test]
fn displacement_or_a_new_map_stops_it() {
    let (mut stage, mut travel) = under_way();
    stage.scroll(Point::new(3, 0));
    assert_eq!(stage.advance(&mut travel, false), stopped("You are moved off your course."));
    stage.world.map.enter_new_map();
    stage.scroll(Point::default());
    assert_eq!(stage.advance(&mut travel, false), Progress::Arrived);
}

#[test]
fn no_step_is_sent_while_it_would_fire() {
    let mut stage = Stage::new(&["@."]);
    stage.set(Stat::LATCHES, 1);
    assert_eq!(stage.go(place(1, 0)), stopped("You cannot travel while running or firing."));
}

#[test]
fn new_creature_stops_it_once() {
    let mut stage = Stage::new(&["@.....", "", "", "..o....o"]);
    assert_eq!(stage.go(place(5, 0)), stopped("An orc comes into view."));
    assert_eq!(stage.trail.len(), 2);
    assert_eq!(stage.go(place(5, 0)), Progress::Arrived);
}

#[test]
fn goal_at_the_end_of_the_grid_has_no_way() {
    let mut stage = Stage::new(&["@."]);
    assert_eq!(
        stage.go(place(i32::MIN, i32::MAX)),
        stopped("You know of no way there without a door, a gate or a shop mat.")
    );
}

#[test]
fn search_of_a_vast_map_is_given_up() {
    let mut stage = Stage::new(&["@"]);
    let plain = (0..220).flat_map(|y| (0..220).map(move |x| Point::new(x, y)));
    stage
        .symbols
        .extend(plain.clone().chain([Point::new(-4, 0), Point::new(-5, 0)]).map(|at| (at, '.')));
    for lookout in plain.filter(|at| at.x % 11 == 5 && at.y % 11 == 5).chain([Point::default()]) {
        stage.scroll(lookout - stage.world.map.player());
    }
    assert_eq!(stage.go(place(-5, 0)), stopped("That is too far to find a way."));
    let mut travel = stage.start(place(219, 100));
    assert!(matches!(stage.advance(&mut travel, true), Progress::Step(_)));
}

#[test]
fn exploring_a_dark_maze_sees_all_of_it_and_ends() {
    let rows = [
        "###################",
        "#.......#.........#",
        "#.#####.#.#######.#",
        "#.#>....@.......#.#",
        "#.#############.#..",
        "#.....#.........#.#",
        "####### ###########",
    ];
    let mut stage = Stage::with_sight(1, &rows);
    assert_eq!(
        stage.go(Goal::Explore),
        Progress::Explored(
            "There is nothing left to explore, except behind doors, gates and exits."
        )
    );
    for (&at, _) in stage.symbols.iter().filter(|(_, symbol)| **symbol == '.') {
        assert!(stage.world.map.remembered(at).unwrap().seen, "{at:?}");
    }
    assert!(!stage.trodden_symbols().contains('>'));
}

#[test]
fn border_in_plain_view_is_not_walked_to() {
    let mut stage = Stage::new(&[".......", ".......", "...@...", "......."]);
    assert_eq!(
        stage.go(Goal::Explore),
        Progress::Explored(
            "There is nothing left to explore, except behind doors, gates and exits."
        )
    );
    assert_eq!(stage.trail, []);
}

#[test]
fn open_field_is_explored_to_its_corners() {
    let (row, first) = (".".repeat(24), format!("@{}", ".".repeat(23)));
    let mut rows = vec![row.as_str(); 24];
    rows[0] = &first;
    let mut stage = Stage::new(&rows);
    assert_eq!(
        stage.go(Goal::Explore),
        Progress::Explored(
            "There is nothing left to explore, except behind doors, gates and exits."
        )
    );
    let is_seen = |&at| stage.world.map.remembered(at).is_some_and(|cell| cell.seen);
    assert!(stage.symbols.keys().all(is_seen));
}

#[test]
fn things_are_listed_topmost_first_without_the_player_or_overlays() {
    let mut stage = Stage::new(&["@\"o.", "....", "...M"]);
    assert_eq!(stage.names_at(0, 0), ["flagstone"]);
    assert_eq!(stage.names_at(1, 0), ["civic building", "flagstone"]);
    assert_eq!(stage.names_at(2, 0), ["orc", "civic building", "flagstone"]);
}

#[test]
fn doors_are_remembered_and_creatures_and_spells_are_not() {
    let mut stage = Stage::new(&["+o!@"]);
    stage.scroll(Point::new(9, 0));
    assert_eq!(stage.names_at(-3, 0), ["door", "flagstone"]);
    assert_eq!(stage.names_at(-2, 0), ["flagstone"]);
    assert_eq!(stage.names_at(-1, 0), ["flagstone"]);
}
