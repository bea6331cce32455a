use super::*;
use crate::faces::picture::tests::png;

const ARCHETYPES: &str = "\
Object ward
invisible 1
no_pick 1
face newt.111
end
Object newt
msg
monster 0
end
endmsg
monster 1
alive 1
face newt.111
arch spit
name spit
end
end
Object newt_toy
name toy newt
type 15
face newt.111
end
Object sluice
type 91
no_pick 1
move_block all
face sluice.112
animation sluice
end
Object mill
type 66
no_pick 1
move_block all
face mill.x11
end
More
Object mill_2
face mill.x11
end
";

/// The rows without their checksums and colours.
fn rows(rules: &str) -> Vec<String> {
    rows_with_map(rules, "")
}

fn atlas(archetypes: &str, rules: &str, map: &str) -> String {
    let mut counts = ObjectCounts::new();
    maps::count_map(map.as_bytes(), &mut counts);
    let mut pictures = Vec::new();
    for (path, width) in [
        ("monster/newt.111", 32),
        ("monster/newt.131", 32),
        ("connect/sluice.111", 32),
        ("connect/sluice.112", 32),
        ("construct/mill.x11", 64),
        ("wall/wattle_C.111", 32),
    ] {
        let png = png(width, 32, [9; 3]);
        pictures.extend(format!("IMAGE {} ./arch/{path}\n", png.len()).bytes().chain(png));
    }
    let data = Data {
        archetypes: data::archetypes(archetypes),
        animations: data::animations("anim sluice\nfacings 1\nsluice.111\nsluice.112\nmina\n"),
        images: data::images(&pictures).unwrap(),
    };
    derive(&data, &counts, &Rules::parse(rules).unwrap()).unwrap()
}

fn rows_with_map(rules: &str, map: &str) -> Vec<String> {
    let table = atlas(ARCHETYPES, rules, map);
    let short = |row: &str| {
        let columns: Vec<_> = row.split('\t').collect();
        [&columns[..1], &columns[2..8], &columns[9..]].concat().join(" ")
    };
    table.lines().filter(|line| !line.starts_with('#')).map(short).collect()
}

#[test]
fn each_face_gets_a_row_for_each_layer_it_is_used_on() {
    assert_eq!(
        rows(""),
        [
            "mill.x11 2x1 fixed building - n - mill",
            "newt.111 1x1 living creature - y - newt",
            "newt.111 1x1 item item weapon n - toy newt",
            "newt.131 1x1 living creature - y - newt",
            "newt.131 1x1 item item weapon n - toy newt",
            "sluice.111 1x1 fixed door gate n - sluice",
            "sluice.112 1x1 fixed door gate y - sluice",
            "wattle_C.111 1x1 fixed wall - y C wattle C",
        ]
    );
}

#[test]
fn rule_changes_only_the_classes_and_faces_it_names() {
    let rows = rows("item | monster/*.13 | kind=key name=newt_key\nany | ill | kind=inn");
    let changed: Vec<_> = rows.iter().filter(|row| row.contains("key")).collect();
    assert_eq!(changed, ["newt.131 1x1 item item key n - newt key"]);
    assert!(!rows[0].contains("inn"));
}

#[test]
fn maps_decide_what_a_shared_face_is_and_a_secret_door_keeps_its_joins() {
    let door = "arch sluice\nx 1\ntype 23\nanimation NONE\nface wattle_C.111\nend\n";
    let rows = rows_with_map("", &format!("arch map\nend\n{door}"));
    assert_eq!(rows.last().unwrap(), "wattle_C.111 1x1 fixed door - y C wattle C");
}

/// Whether the newt is peaceful, if its archetype has these fields and a map places these newts.
fn is_newt_peaceful(fields: &str, rules: &str, newts: &[&str]) -> bool {
    let archetypes = ARCHETYPES.replace("alive 1\n", &format!("alive 1\n{fields}\n"));
    let newts: String = newts.iter().map(|fields| format!("arch newt\n{fields}\nend\n")).collect();
    let atlas = atlas(&archetypes, rules, &format!("arch map\nend\n{newts}"));
    // A client that knows nothing of these lines skips only comments.
    assert!(atlas.lines().all(|line| line.starts_with('#') || line.split('\t').count() == 10));
    atlas.contains("\n#peaceful newt.111\n")
}

#[test]
fn face_is_peaceful_if_most_monsters_placed_with_it_are() {
    assert!(is_newt_peaceful("", "", &["unaggressive 1", "friendly 1", ""]));
    assert!(!is_newt_peaceful("", "", &["unaggressive 1", ""]));
    assert!(!is_newt_peaceful("unaggressive 1", "", &["unaggressive 0", "unaggressive 0", ""]));
    assert!(!is_newt_peaceful("", "", &["monster 0", "monster 0", ""]), "statues have no say");
}

#[test]
fn archetype_decides_whether_an_unplaced_face_is_peaceful() {
    assert!(is_newt_peaceful("unaggressive 1", "", &[]));
    assert!(!is_newt_peaceful("", "", &[]));
}

#[test]
fn players_face_is_peaceful_unless_most_placed_with_it_are_hostile() {
    let worn = "creature | newt | kind=player";
    assert!(is_newt_peaceful("", worn, &[]) && is_newt_peaceful("", worn, &["friendly 1", ""]));
    assert!(!is_newt_peaceful("", worn, &["friendly 1", "", ""]));
}

#[test]
fn large_exit_lists_the_tiles_that_enter_it_unless_all_do() {
    let archetypes = ARCHETYPES.replace("Object mill_2\n", "Object mill_2\nx 1\n");
    assert!(atlas(&archetypes, "", "").contains("\n#entrance mill.x11 1\n"));
    assert!(
        !atlas(&archetypes.replace("move_block all\nface mill", "face mill"), "", "")
            .contains("#entrance")
    );
}

#[test]
fn counting_skips_prose_and_what_is_carried() {
    let mut counts = ObjectCounts::new();
    let newt = "arch newt\r\nmsg\nend\nendmsg\nhp 3\nalive 0\narch spit\ntype 1\nend\nend\n";
    maps::count_map(format!("arch map\nend\n{newt}{newt}").as_bytes(), &mut counts);
    assert_eq!(counts.get(&b"newt\nalive 0"[..]), Some(&2));
    assert!(!counts.keys().any(|object| object.starts_with(b"spit")));
}

#[test]
fn malformed_rule_is_reported_by_line() {
    let error = Rules::parse("# note\nwal | x | kind=y").err().unwrap();
    assert_eq!(error.to_string(), "line 2 of the rules is malformed");
    assert!(Rules::parse(include_str!("../rules.txt")).is_ok());
}

#[test]
fn picture_file_cut_short_is_an_error() {
    assert!(data::images(b"IMAGE 900 ./arch/misc/pebble.111\nabc").is_err());
}

#[test]
fn checksum_rotates_and_then_adds() {
    assert_eq!(picture::checksum(&[1, 2]), 0x8000_0002);
}
