use std::fs;
use std::os::unix::fs::PermissionsExt;

use rusqlite::Connection;

use super::*;

fn change(folder: &TempDir, sql: &str) -> Connection {
    let connection = Connection::open(file_in(folder)).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

/// Plays, and checks that the run has a memory and that one notice names the file and `cause`.
#[track_caller]
fn plays_despite(folder: &Path, cause: &str) -> Player {
    let mut vera = Player::new(folder);
    vera.logs_in(&meadow(), FAR_END).takes(DOOR, &loft(), LADDER).notes("perch");
    assert_eq!(vera.takes(LADDER, &meadow(), DOOR).exit_towards("perch"), Some(DOOR));
    let notice = vera.store.notices.drain(..).exactly_one().unwrap();
    assert!(notice.contains("play.example.sqlite") && notice.contains(cause), "{notice}");
    vera
}

#[track_caller]
fn is_left_alone(folder: &TempDir, cause: &str) {
    let before = contents(folder);
    plays_despite(folder.path(), cause).store.close();
    let error = MapFile::of(folder.path(), SERVER).unwrap().forget(None, true).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
    let is_index = |path: &Path| path.to_string_lossy().ends_with("-shm");
    assert!(contents(folder).into_iter().filter(|it| !is_index(&it.0)).eq(before));
}

#[test]
fn damaged_file_is_named_once_and_left_alone() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| *bytes = b"Dear diary, this is no database.".into(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[..4096].fill(0),
        |bytes| bytes[3 * 4096..4 * 4096].fill(0xa5),
    ];
    for damage in damages {
        let folder = after_a_walk();
        let mut bytes = fs::read(file_in(&folder)).unwrap();
        damage(&mut bytes);
        fs::write(file_in(&folder), bytes).unwrap();
        is_left_alone(&folder, "damaged");
    }
}

#[test]
fn damaged_page_of_a_large_file_is_found_before_anything_is_written() {
    let folder = after_a_walk();
    let padding =
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers LIMIT 4000)
                   INSERT INTO chunks SELECT 99, n, 0, zeroblob(500) FROM numbers";
    drop(change(&folder, padding));
    assert_eq!(Player::new(folder.path()).logs_in(&meadow(), DOOR).store.notices, [""; 0]);
    let mut bytes = fs::read(file_in(&folder)).unwrap();
    // One page alone might be an index's.
    bytes[400 * 4096..403 * 4096].fill(0);
    fs::write(file_in(&folder), bytes).unwrap();
    is_left_alone(&folder, "damaged");
}

#[test]
fn damage_inside_a_row_is_named_when_it_is_met_and_play_goes_on() {
    for sql in [
        "UPDATE chunks SET tiles = x'789c00'",
        "DELETE FROM objects WHERE kind = 'wall'; INSERT INTO objects VALUES (99, '', 0, 0, '', '', 1, 1, 0)",
        "UPDATE maps SET x = 1 << 40",
        "UPDATE marks SET mark = 'doodle'",
        "DROP TABLE links",
    ] {
        let folder = after_a_walk();
        drop(change(&folder, sql));
        let before = contents(&folder);
        plays_despite(folder.path(), "damaged").store.close();
        assert!(contents(&folder) == before, "{sql}");
    }
}

#[test]
fn coordinates_at_the_ends_of_their_range_cause_no_panic() {
    for (edge, table) in
        [i32::MIN, i32::MAX].into_iter().cartesian_product(super::super::database::TABLES)
    {
        let folder = after_a_walk();
        Player::new(folder.path())
            .logs_in(&meadow(), FAR_END)
            .takes(DOOR, &loft(), LADDER)
            .notes("perch");
        drop(change(&folder, &format!("UPDATE OR IGNORE {table} SET x = {edge}, y = {edge}")));
        let mut vera = Player::new(folder.path());
        vera.logs_in(&meadow(), FAR_END).takes(DOOR, &loft(), LADDER).plans("beehive");
        assert_eq!(vera.finds("perch"), ["perch"]);
        let file = MapFile::of(folder.path(), SERVER).unwrap();
        let export = file.export(None).map_err(|it| it.to_string());
        assert!(export.as_ref().err().is_none_or(|it| it.contains("tiles a side")), "{table}");
        file.forget(Some("/vale/meadow"), true).unwrap();
    }
}

#[test]
fn newer_file_is_left_alone_even_with_the_log_of_a_killed_client() {
    let (folder, killed) = (after_a_walk(), tempdir().unwrap());
    let newer = change(&folder, "PRAGMA user_version = 2");
    for name in ["play.example.sqlite", "play.example.sqlite-wal"] {
        fs::copy(folder.path().join(name), killed.path().join(name)).unwrap();
    }
    drop(newer);
    is_left_alone(&folder, "format 2");
    is_left_alone(&killed, "format 2");
}

#[test]
fn other_programs_database_is_left_alone() {
    for sql in ["CREATE TABLE recipes (name)", "PRAGMA application_id = 7"] {
        let folder = tempdir().unwrap();
        drop(change(&folder, sql));
        is_left_alone(&folder, "another program");
    }
}

/// Root may write anything, so this thread gives that up.
#[cfg(target_os = "linux")]
fn heed_permissions() {
    use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
    let mut sets = capabilities(None).unwrap();
    sets.effective = CapabilitySet::empty();
    set_capabilities(None, sets).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn unwritable_file_is_still_recalled_and_is_used_again_once_it_is_mended() {
    heed_permissions();
    let folder = after_a_walk();
    let set_mode = |mode| fs::set_permissions(file_in(&folder), fs::Permissions::from_mode(mode));
    set_mode(0o400).unwrap();
    is_left_alone(&folder, "not writable");
    assert_eq!(plays_despite(folder.path(), "not writable").locates("beehive"), Some(FAR_END));

    set_mode(0o600).unwrap();
    assert_eq!(Player::new(folder.path()).logs_in(&meadow(), DOOR).store.notices, [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn unwritable_folder_is_named_once() {
    heed_permissions();
    for (folder, cause) in [(after_a_walk(), "not writable"), (tempdir().unwrap(), "denied")] {
        let set_mode = |mode| fs::set_permissions(&folder, fs::Permissions::from_mode(mode));
        let before = contents(&folder);
        set_mode(0o500).unwrap();
        plays_despite(folder.path(), cause);
        set_mode(0o700).unwrap();
        assert!(contents(&folder) == before);
    }
}

#[test]
fn locked_file_is_recalled_meanwhile_and_takes_the_saves_once_it_is_free() {
    let folder = after_a_walk();
    let lock = change(&folder, "BEGIN IMMEDIATE");
    let before = fs::read(file_in(&folder)).unwrap();
    let mut vera = plays_despite(folder.path(), "locked");
    assert_eq!(vera.locates("beehive"), Some(FAR_END));
    assert!(fs::read(file_in(&folder)).unwrap() == before);

    drop(lock);
    vera.store.close();
    assert_eq!(vera.store.notices, [""; 0]);
    assert_eq!(
        Player::new(folder.path()).logs_in(&meadow(), DOOR).exit_towards("perch"),
        Some(DOOR)
    );
}

#[test]
fn place_found_while_the_file_could_not_be_read_is_not_mistaken_for_one_of_the_files() {
    let folder = after_a_walk();
    let lock = change(&folder, "PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE");
    let mut vera = Player::new(folder.path());
    let found = vera.logs_in(&loft(), LADDER).notes("perch").searches(Query::Best("perch".into()));
    drop(lock);
    assert_eq!(vera.appears(&meadow(), DOOR).locates("beehive"), Some(FAR_END));
    assert_eq!(vera.asks(Request::Route(found[0].spot)), Reply::Nothing);
    assert_eq!(vera.finds("perch"), ["perch"]);
}

#[test]
fn saves_that_a_locked_file_never_took_are_reported_at_the_end() {
    let folder = after_a_walk();
    let _lock = change(&folder, "BEGIN IMMEDIATE");
    let mut vera = plays_despite(folder.path(), "locked");
    vera.store.close();
    let notice = vera.store.notices.iter().exactly_one().unwrap();
    assert!(notice.contains("not saved") && notice.contains("play.example.sqlite"), "{notice}");
}

#[test]
fn saves_do_not_pile_up_for_a_file_that_stays_locked() {
    let folder = after_a_walk();
    let _lock = change(&folder, "BEGIN IMMEDIATE");
    let mut vera = plays_despite(folder.path(), "locked");
    let plain = Extent::new(450, 450).points().map(|it| (it + at(100, 100), '.'));
    vera.saves(false, plain.collect(), Vec::new());
    assert!(vera.store.waiting.is_none());
    assert!(vera.store.notices.iter().exactly_one().unwrap().contains("this run only"));
    assert_eq!(vera.finds("perch"), ["perch"]);
}
