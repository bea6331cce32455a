use std::fs;

use super::super::Forgotten;
use super::*;

fn file(folder: &TempDir) -> MapFile {
    MapFile::of(folder.path(), SERVER).unwrap()
}

fn paths(folder: &TempDir) -> Vec<String> {
    file(folder).maps().unwrap().iter().map(|(map, _)| map.path.to_string()).collect()
}

#[test]
fn each_server_has_a_file_of_its_own_in_the_folder() {
    let addresses = [
        "..",
        ".a",
        "[::1]:99",
        "a",
        "a.sqlite",
        "a.sqlite-wal",
        "a.toml",
        "a:99",
        "global",
        "solo",
    ];
    let (folder, strange) = (tempdir().unwrap(), ["../a", "/a", "%2Ea", "a?mode=ro"]);
    let names = addresses.iter().chain(&strange).collect_vec();
    for name in &names {
        let mut vera = Player::on_server(folder.path(), name);
        assert_eq!(vera.logs_in(&loft(), LADDER).notes("perch").finds("perch").len(), 1, "{name}");
    }
    assert_eq!(contents(&folder).len(), names.len());
    let listed = MapFile::all(folder.path()).unwrap().into_iter().map(|(server, _)| server);
    assert_eq!(listed.filter(|it| !strange.contains(&it.as_str())).collect_vec(), addresses);
}

#[test]
fn reading_sees_the_latest_save_and_changes_no_file_whether_a_client_has_left_plays_or_was_killed()
{
    let reads = |folder: &TempDir, notes| {
        let before = contents(folder);
        assert_eq!(file(folder).maps().unwrap()[0].1, notes);
        assert_eq!(file(folder).export(None).unwrap()[0].marks.len(), notes);
        // Readers tell a running client of themselves through the log's index.
        let is_shared = |path: &Path| notes == 2 && path.to_string_lossy().ends_with("-shm");
        let is_same = |(now, then): (&(PathBuf, _), _)| now == then || is_shared(&now.0);
        assert!(contents(folder).iter().zip_eq(&before).all(is_same));
    };
    let folder = after_a_walk();
    reads(&folder, 1);
    let mut vera = Player::new(folder.path());
    vera.logs_in(&meadow(), DOOR).notes("gatepost");
    reads(&folder, 2);
    vera.walks_to(at(9, 9)).notes("stile");
    for suffixes in [&["", "-wal", "-shm"][..], &["", "-wal"]] {
        let killed = tempfile::Builder::new().prefix("odd ?#% ").tempdir().unwrap();
        for name in suffixes.iter().map(|it| format!("play.example.sqlite{it}")) {
            fs::copy(folder.path().join(&name), killed.path().join(&name)).unwrap();
        }
        reads(&killed, 3);
        assert_eq!(Player::new(killed.path()).logs_in(&meadow(), DOOR).finds("stile"), ["stile"]);
    }
}

#[test]
fn forgetting_a_map_takes_its_notes_only_if_asked_and_the_ways_to_it_too() {
    let folder = after_a_walk();
    Player::new(folder.path()).logs_in(&meadow(), DOOR).takes(DOOR, &loft(), LADDER).notes("perch");
    let refusal = file(&folder).forget(Some("/vale/loft"), false).unwrap();
    assert_eq!(refusal, Forgotten::NotWithNotes(vec!["perch".into()]));
    assert_eq!(paths(&folder), ["/vale/loft", "/vale/meadow"]);

    assert_eq!(file(&folder).forget(Some("/vale/loft"), true).unwrap(), Forgotten::Done);
    assert_eq!(paths(&folder), ["/vale/meadow"]);
    let mut vera = Player::new(folder.path());
    assert_eq!(vera.logs_in(&meadow(), DOOR).locates("beehive"), Some(FAR_END));
    assert_eq!(vera.finds("perch"), [""; 0]);
}

#[test]
fn one_map_of_a_plane_is_exported_and_forgotten_without_the_rest() {
    let (folder, world) = (tempdir().unwrap(), Map::field("/world/west", (400, 20), 2));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&world, at(5, 10)).notes("well").walks_to(at(149, 10));
    vera.crosses_to("/world/middle", at(150, 10)).walks_to(at(199, 10));
    vera.crosses_to("/world/east", at(200, 10)).walks_to(at(390, 10)).notes("cairn");
    let piece = file(&folder).export(Some("/world/middle")).unwrap().remove(0);
    assert!((50..150).contains(&piece.rows[0].len()) && piece.marks.is_empty());

    assert_eq!(file(&folder).forget(Some("/world/middle"), false).unwrap(), Forgotten::Done);
    assert_eq!(paths(&folder), ["/world/east", "/world/west"]);
    let piece = file(&folder).export(None).unwrap().remove(0);
    assert_eq!(piece.rows[0], ["#".repeat(150), " ".repeat(50), "#".repeat(200)].concat());
    assert_eq!(vera.appears(&world, at(20, 10)).locates("cairn"), Some(at(390, 10)));
}

#[test]
fn client_that_plays_while_all_is_forgotten_keeps_only_its_present_visit() {
    let (folder, burrow) = (after_a_walk(), Map::field("/random/burrow", (30, 20), 3));
    let mut vera = Player::new(folder.path());
    vera.logs_in(&loft(), LADDER).takes(LADDER, &burrow, DOOR).takes(DOOR, &meadow(), DOOR);
    assert_eq!(file(&folder).forget(None, true).unwrap(), Forgotten::Done);
    assert_eq!(paths(&folder), [""; 0]);

    vera.notes("gatepost");
    assert_eq!((vera.times_lost, vera.remembered(), vera.finds("beehive").len()), (1, 0, 0));
    assert_eq!(paths(&folder), ["/vale/meadow"]);
    assert!(vera.appears(&burrow, at(9, 9)).store.notices.is_empty());
}

#[test]
fn file_of_format_1_is_recalled_searched_and_routed_over() {
    let folder = tempdir().unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/maps-1/maps.sqlite");
    fs::copy(fixture, file_in(&folder)).unwrap();
    let mut vera = Player::new(folder.path());
    assert_eq!(vera.logs_in(&loft(), at(5, 3)).locates("perch"), Some(LADDER));
    assert_eq!(vera.exit_towards("beehive"), Some(LADDER));
    vera.takes(LADDER, &meadow(), DOOR);
    assert_eq!(vera.remembered(), 798);
    assert_eq!(vera.exit_towards("ladle"), Some(DOOR + at(3, 0)));
    let cellar = Map::room("~Vera/_vale_cellar").with(at(1, 1), '*').with(at(5, 2), 'H');
    assert_eq!(vera.takes(DOOR + at(3, 0), &cellar, LADDER).locates("wax"), Some(at(1, 1)));
    assert_eq!((vera.times_lost, vera.store.notices.len()), (0, 0));
}
