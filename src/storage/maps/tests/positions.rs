use super::*;

#[test]
fn login_recalls_the_last_run() {
    let folder = after_a_walk();
    let mut vera = Player::new(folder.path());
    assert!(vera.logs_in(&meadow(), FAR_END).remembered() > 700);
    assert_eq!(vera.locates("dovecote"), Some(DOOR));
    assert_eq!(vera.store.notices, [""; 0]);
}

#[test]
fn login_in_a_plain_room_is_placed_by_where_the_character_left() {
    let folder = tempdir().unwrap();
    Player::new(folder.path()).logs_in(&loft(), LADDER).notes("perch").walks_to(at(5, 3));
    assert_eq!(
        Player::new(folder.path()).logs_in(&loft(), at(5, 3)).locates("perch"),
        Some(LADDER)
    );
}

#[test]
fn login_elsewhere_or_another_entrance_is_placed_by_the_view() {
    let folder = after_a_walk();
    let mut vera = Player::new(folder.path());
    assert_eq!(vera.logs_in(&meadow(), at(25, 8)).locates("beehive"), Some(FAR_END));
    vera.appears(&loft(), LADDER).takes(LADDER, &meadow(), at(40, 3));
    assert_eq!(vera.locates("beehive"), Some(FAR_END));
    assert!(vera.remembered() > 600);
}

#[test]
fn entrance_to_unseen_ground_is_kept_apart_until_the_views_meet() {
    let folder = tempdir().unwrap();
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow(), DOOR).notes("gatepost").appears(&meadow(), FAR_END);
    assert_eq!((vera.locates("gatepost"), vera.remembered()), (None, 0));
    assert_eq!(vera.walks_to(at(20, 10)).locates("gatepost"), Some(DOOR));
    assert!(vera.remembered() > 100);
}

#[test]
fn two_notes_on_one_square_both_outlast_a_join() {
    let folder = tempdir().unwrap();
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow(), DOOR).notes("gatepost").appears(&meadow(), FAR_END);
    vera.marks(DOOR, Mark::Note, Some("stile")).walks_to(at(20, 10));
    assert_eq!((vera.locates("gatepost"), vera.locates("stile")), (Some(DOOR), Some(DOOR)));
}

#[test]
fn death_leads_to_the_plain_room_where_a_login_has_led() {
    let folder = tempdir().unwrap();
    let mut vera = Player::new(folder.path());
    vera.logs_in(&loft(), LADDER).notes("bed").takes(LADDER, &meadow(), DOOR);
    assert_eq!(vera.arrives(Cause::Unknown, &loft(), LADDER).locates("bed"), Some(LADDER));
}

#[test]
fn same_exit_places_a_plain_room_even_if_the_landing_is_taken() {
    let folder = tempdir().unwrap();
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow(), DOOR).takes(DOOR, &loft(), LADDER).notes("perch");
    vera.takes(LADDER, &meadow(), DOOR).takes(DOOR, &loft(), LADDER + at(1, 1));
    assert_eq!(vera.locates("perch"), Some(LADDER));
}

#[test]
fn what_is_seen_now_corrects_what_was_remembered() {
    let (folder, spot) = (tempdir().unwrap(), at(7, 7));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow().with(spot, '*'), DOOR).marks(spot, Mark::Items, Some("tin ladle"));
    assert_eq!(vera.finds("ladle"), ["tin ladle"]);

    let changed = meadow().with(spot, '#');
    vera.appears(&changed, DOOR).walks_to(FAR_END);
    assert_eq!([vera.finds("ladle"), vera.finds("spoon")], [[""; 0]; 2]);
    assert!(vera.appears(&changed, FAR_END).remembered() > 0);
    assert_eq!(vera.recalled[&spot], tile('#'));
}

#[test]
fn rooms_that_look_alike_stay_apart() {
    // Two maps of one design, two parts of one map, and two maps that the server does not name.
    for paths in [["/vale/loft", "/vale/attic"], ["/vale/loft"; 2], [""; 2]] {
        let (folder, [first, second]) = (tempdir().unwrap(), paths.map(|it| loft().called(it)));
        let mut vera = Player::new(folder.path());
        vera.logs_in(&meadow(), DOOR).takes(DOOR, &first, LADDER).notes("perch");
        vera.takes(LADDER, &meadow(), DOOR).takes(FAR_END, &second, LADDER);
        assert_eq!(vera.locates("perch"), None, "{paths:?}");
        vera.takes(LADDER, &meadow(), FAR_END).takes(DOOR, &first, LADDER);
        assert_eq!(vera.locates("perch"), Some(LADDER), "{paths:?}");
    }
}

#[test]
fn plain_halls_stay_apart_however_large() {
    let (folder, hall) = (tempdir().unwrap(), Map::walled("/vale/hall", (60, 9), |_| '.'));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow(), DOOR).takes(DOOR, &hall, at(2, 4)).notes("bench").walks_to(at(57, 4));
    vera.takes(at(57, 4), &meadow(), DOOR).takes(FAR_END, &hall, at(2, 4)).walks_to(at(57, 4));
    assert_eq!(vera.locates("bench"), None);
}

#[test]
fn teleporter_within_a_map_keeps_the_position_and_becomes_a_way() {
    let walled = (0..20).fold(meadow(), |map, y| map.with(at(30, y), '#'));
    let (folder, pad) = (tempdir().unwrap(), at(28, 10));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&walled, DOOR).takes(pad, &walled, at(33, 10)).walks_to(FAR_END).notes("beehive");
    assert_eq!(vera.locates("dovecote"), Some(DOOR));
    assert_eq!(vera.appears(&walled, DOOR).exit_towards("beehive"), Some(pad));
}

#[test]
fn adjoining_maps_form_one_plane() {
    let (folder, goal) = (tempdir().unwrap(), at(140, 10));
    let world = Map::field("/world/world_100_100", (150, 20), 2);
    let mut vera = Player::new(folder.path());
    vera.logs_in(&world, at(5, 5)).walks_to(at(49, 10));
    vera.crosses_to("/world/world_101_100", at(99, 10));
    vera.crosses_to("/world/world_102_100", goal).notes("cairn");

    let mut vera = Player::new(folder.path());
    assert_eq!(vera.appears(&world, at(20, 10)).locates("cairn"), Some(goal));
    let found = vera.searches(Query::Best("cairn".into()));
    assert_eq!(found[0].map.path.as_str(), "/world/world_102_100");
    assert_eq!(vera.plans("cairn").unwrap().end, LegEnd::Goal(goal.into()));
}

#[test]
fn one_door_leads_each_character_to_their_own_apartment() {
    let folder = tempdir().unwrap();
    let plays = |character| {
        let mut player = Player { character, ..Player::new(folder.path()) };
        player.logs_in(&meadow(), DOOR);
        (player, loft().called(&format!("~{character}/_vale_loft")))
    };
    for character in ["Vera", "Odo"] {
        let (mut player, home) = plays(character);
        player.takes(DOOR, &home, LADDER).notes(&format!("bed of {character}"));
    }
    for character in ["Vera", "Odo"] {
        let (mut player, home) = plays(character);
        assert_eq!(player.finds("bed"), [format!("bed of {character}")]);
        assert_eq!(player.exit_towards("bed"), Some(DOOR));
        assert_eq!(player.takes(DOOR, &home, LADDER).locates("bed"), Some(LADDER));
    }
}

#[test]
fn reset_map_is_the_same_map() {
    let folder = after_a_walk();
    let restocked =
        (10..16).cartesian_product(2..18).filter(|&(x, y)| meadow().tiles[&at(x, y)] == '.');
    let restocked =
        restocked.collect_vec().into_iter().fold(meadow(), |map, (x, y)| map.with(at(x, y), '*'));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&restocked, FAR_END).walks_to(DOOR);
    assert_eq!((vera.locates("beehive"), vera.times_lost), (Some(FAR_END), 0));
}

#[test]
fn map_that_turns_out_to_differ_is_lost_and_the_old_one_keeps_its_notes() {
    let (folder, mut rebuilt) = (after_a_walk(), Map::field("/vale/meadow", (60, 20), 9));
    rebuilt.tiles.extend(meadow().tiles.into_iter().filter(|(place, _)| place.x < 20));
    let mut vera = Player::new(folder.path());
    assert_eq!(vera.appears(&rebuilt, DOOR).locates("beehive"), Some(FAR_END));
    vera.walks_to(at(30, 10));
    assert_eq!((vera.times_lost, vera.remembered(), vera.locates("beehive")), (1, 0, None));
    assert_eq!(vera.appears(&meadow(), at(50, 10)).locates("beehive"), Some(FAR_END));
}

#[test]
fn random_and_nameless_maps_last_for_the_run_only() {
    for path in ["/random/burrow0001", ""] {
        let (folder, burrow) = (tempdir().unwrap(), Map::field(path, (30, 20), 3));
        let mut vera = Player::new(folder.path());
        vera.logs_in(&meadow(), DOOR).takes(DOOR, &burrow, LADDER).notes("hoard");
        vera.takes(LADDER, &meadow(), DOOR);
        assert_eq!(vera.exit_towards("hoard"), Some(DOOR));
        assert_eq!(vera.takes(DOOR, &burrow, LADDER).locates("hoard"), Some(LADDER));

        let mut vera = Player::new(folder.path());
        assert_eq!(vera.logs_in(&burrow, LADDER).finds("hoard"), [""; 0]);
        let pieces = MapFile::of(folder.path(), SERVER).unwrap().export(None).unwrap();
        assert_eq!((pieces.len(), pieces[0].exits.len()), (1, 0));
    }
}

#[test]
fn two_clients_share_a_file_even_when_one_joins_the_piece_that_the_other_is_on() {
    let folder = tempdir().unwrap();
    let mut vera = Player::new(folder.path());
    let mut odo = Player { character: "Odo", ..Player::new(folder.path()) };
    odo.logs_in(&meadow(), FAR_END).notes("beehive");
    vera.logs_in(&meadow(), at(2, 2)).notes("gatepost");
    assert_eq!((vera.locates("beehive"), odo.locates("gatepost")), (None, None));

    vera.walks_to(at(45, 10));
    odo.walks_to(at(50, 5)).notes("stile");
    assert_eq!((odo.times_lost, odo.locates("gatepost")), (1, Some(at(2, 2))));
    assert_eq!([vera.locates("beehive"), vera.locates("stile")], [FAR_END, at(50, 5)].map(Some));
}
