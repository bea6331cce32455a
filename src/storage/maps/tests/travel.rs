use super::*;

const HATCH: Point = Point::new(5, 3);

/// Vera has been from the meadow through the loft to the roof, and is back at the far end.
fn three_maps() -> (TempDir, Player) {
    let (folder, roof) = (after_a_walk(), loft().called("/vale/roof"));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow(), FAR_END).takes(DOOR, &loft(), LADDER);
    vera.takes(HATCH, &roof, LADDER).walks_to(at(1, 1)).notes("weathercock");
    vera.appears(&meadow(), FAR_END);
    (folder, vera)
}

#[test]
fn find_lists_the_nearest_first_and_those_with_no_known_way_last() {
    let (_folder, mut vera) = three_maps();
    vera.appears(&Map::room("/vale/cave"), LADDER).notes("honey nowhere");
    vera.appears(&meadow(), FAR_END).marks(at(20, 5), Mark::Note, Some("honey far"));
    vera.marks(at(50, 14), Mark::Items, Some("wax | honey pot"));
    vera.marks(at(40, 14), Mark::Sign, Some("Honey for sale"));
    vera.takes(DOOR, &loft(), LADDER).notes("honey upstairs").appears(&meadow(), FAR_END);
    assert_eq!(
        vera.finds("HONEY"),
        ["honey pot", "Honey for sale", "honey far", "honey upstairs", "honey nowhere"]
    );
}

#[test]
fn go_prefers_a_note_to_a_nearer_place_and_a_slip_counts_only_if_nothing_is_better() {
    let (_folder, mut vera) = three_maps();
    vera.marks(DOOR, Mark::Name, Some("Weather Office")).walks_to(DOOR).notes("leather");
    assert_eq!(vera.finds("weather"), ["Weather Office to loft", "weathercock"]);
    assert_eq!(vera.searches(Query::Best("weather".into()))[0].name.as_str(), "weathercock");
    assert_eq!(vera.finds("weathercokc"), ["weathercock"]);
}

#[test]
fn places_are_notes_buildings_and_exits() {
    let (_folder, mut vera) = three_maps();
    vera.marks(at(50, 14), Mark::Items, Some("wax")).marks(at(40, 14), Mark::Sign, Some("Bees"));
    let places = vera.searches(Query::Places).into_iter().map(|it| it.name.to_string());
    assert_eq!(
        places.collect_vec(),
        ["beehive", "dovecote to loft", "rope ladder", "rope ladder", "weathercock"]
    );
}

#[test]
fn route_leads_through_several_maps_and_back_by_exits_never_taken() {
    let (_folder, mut vera) = three_maps();
    assert_eq!(vera.exit_towards("weathercock"), Some(DOOR));
    assert_eq!(vera.takes(DOOR, &loft(), LADDER).exit_towards("weathercock"), Some(HATCH));
    let leg = vera.takes(HATCH, &loft().called("/vale/roof"), LADDER).plans("weathercock");
    assert_eq!(leg.unwrap().end, LegEnd::Goal(at(1, 1).into()));
    assert_eq!(vera.exit_towards("beehive"), Some(LADDER));
}

#[test]
fn avoided_exit_is_not_taken_until_it_is_allowed_again() {
    let ((_folder, mut vera), back_door) = (three_maps(), at(2, 17));
    assert_eq!(vera.marks(DOOR, Mark::Avoid, Some("")).exit_towards("weathercock"), None);
    vera.takes(back_door, &loft(), LADDER).takes(HATCH, &loft().called("/vale/roof"), LADDER);
    vera.notes("gutter").appears(&meadow(), FAR_END);
    assert_eq!(vera.exit_towards("gutter"), Some(back_door));
    assert_eq!(vera.marks(DOOR, Mark::Avoid, None).exit_towards("weathercock"), Some(DOOR));
}

#[test]
fn route_goes_round_a_wall_and_heads_as_near_as_it_can_if_the_gap_is_avoided() {
    let (folder, gap) = (tempdir().unwrap(), at(50, 98));
    let walled =
        (0..98).fold(Map::field("/vale/moor", (100, 100), 4), |it, y| it.with(at(50, y), '#'));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&walled, at(55, 5)).notes("cairn").walks_to(at(55, 98)).walks_to(at(45, 98));
    let leg = vera.walks_to(at(45, 5)).plans("cairn").unwrap();
    assert!(leg.is_complete && leg.waypoints.iter().any(|it| it.distance(gap) < 32), "{leg:?}");

    let leg = vera.marks(gap, Mark::Avoid, Some("")).plans("cairn").unwrap();
    assert_eq!((leg.is_complete, leg.end), (false, LegEnd::Toward(at(55, 5).into())));
}

#[test]
fn route_between_unjoined_parts_of_the_overworld_heads_the_way_their_paths_say() {
    let (folder, part) = (tempdir().unwrap(), |path, seed| Map::field(path, (20, 20), seed));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&part("/world/world_110_105", 5), DOOR).notes("cairn");
    let leg = vera.appears(&part("/world/world_100_105", 6), DOOR).plans("cairn").unwrap();
    assert_eq!(leg.end, LegEnd::Toward((DOOR + at(500, 0)).into()));
}
