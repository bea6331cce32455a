use super::atlas::SIGNATURE;
use super::facts::Band;
use super::guess::{Source, meaning};
use super::*;

#[test]
fn search_finds_every_builtin_row() {
    let (atlas, mut last_face) = (Atlas::builtin(), "");
    for (face, checksum, facts) in atlas.all_rows() {
        assert_eq!(atlas.size(face, checksum), Some(facts.size), "{face}");
        let is_commonest_use = std::mem::replace(&mut last_face, face) != face;
        let facts = corrections::correct(face, facts, is_commonest_use);
        let (found, source) = meaning(&atlas, face, Some(facts.band));
        assert_eq!(
            (facts::Facts { is_peaceful: false, entrances: None, delay: 0, ..found }, source),
            (facts, Source::Atlas)
        );
    }
}

#[test]
fn faces_are_understood_as_newer_servers_use_them() {
    let atlas = Atlas::builtin();
    for (face, band, class, kind) in [
        ("barrel.111", Band::Living, Class::Scenery, "boulder"),
        ("rock.111", Band::Living, Class::Scenery, "boulder"),
        ("jade_keg.111", Band::Living, Class::Scenery, "boulder"),
        ("rock_gnawer.111", Band::Living, Class::Creature, "-"),
        ("rune_mark.111", Band::Fixed, Class::Scenery, "sign"),
        ("scroll_praying.111", Band::Item, Class::Item, "scroll"),
    ] {
        let facts = meaning(&atlas, face, Some(band)).0;
        assert_eq!((facts.class, facts.kind), (class, kind), "{face}");
    }
}

const NEWT: &str = "newt.111\t0\t1x1\tliving\tcreature\t-\ty\t-\t00ff00\tnewt";

#[test]
fn builtin_table_is_a_valid_players_atlas() {
    Atlas::parse(BUILTIN_ATLAS.to_owned()).unwrap();
}

#[test]
fn players_atlas_survives_an_editor() {
    let (toy, eft) = (NEWT.replace("living\tcreature", "item\titem"), NEWT.replace("newt", "eft"));
    let text = format!("\u{feff}{SIGNATURE}1\r\n\r\n{NEWT}\r\n# note\r\n{eft}\r\n{toy}");
    let atlas = Atlas::parse(text).unwrap();
    assert_eq!(meaning(&atlas, "eft.111", None).0.name, "eft");
    assert_eq!(meaning(&atlas, "newt.111", None).0.class, Class::Creature);
    assert_eq!(meaning(&atlas, "newt.111", Some(Band::Item)).0.class, Class::Item);
    assert_eq!(meaning(&atlas, "orc.111", Some(Band::Living)).1, Source::Layer);
}

fn is_peaceful(atlas: &Atlas, face: &str, band: Band) -> bool {
    meaning(atlas, face, Some(band)).0.look().is_peaceful
}

#[test]
fn townsfolk_are_peaceful_but_monsters_statues_and_strangers_are_not() {
    let atlas = Atlas::builtin();
    for face in ["man.131", "sage.111", "man.999"] {
        assert!(is_peaceful(&atlas, face, Band::Living), "{face}");
        assert!(guess::stacked::meaning(&atlas, face, None, false).look().is_peaceful, "{face}");
    }
    for face in ["orc.111", "orc.999", "man_eater.111", ""] {
        assert!(!is_peaceful(&atlas, face, Band::Living), "{face}");
    }
    assert!(!is_peaceful(&atlas, "man.131", Band::Fixed));
}

#[test]
fn players_atlas_names_its_peaceful_faces_or_else_gets_the_builtin_ones() {
    let rows = format!("{SIGNATURE}1\n{NEWT}\n{}\n", NEWT.replace("newt.111", "man.131"));
    let peaceful = |more: &str| {
        let atlas = Atlas::parse(format!("{rows}{more}")).unwrap();
        ["man.131", "newt.111"].map(|face| is_peaceful(&atlas, face, Band::Living))
    };
    assert_eq!(peaceful(""), [true, false]);
    assert_eq!(peaceful("#peaceful toad.111\r\n#peaceful newt.111 \r\n"), [false, true]);
}

#[test]
fn bad_row_is_reported_by_line() {
    for (good, bad, reason) in [
        ("creature", "critter", "its `class` column is not valid"),
        ("1x1", "0x1", "its `size` column is not valid"),
        ("y\t-", "y\t1F", "its `joins` column is not valid"),
        ("\tnewt", "", "it has 9 tab-separated columns, not 10"),
        ("\tnewt", "\t\x1b[2J", "it holds a control character"),
    ] {
        let error = Atlas::parse(format!("{SIGNATURE}1\n\n{}", NEWT.replace(good, bad)));
        let expected = format!("line 3 of the atlas is malformed: {reason}");
        assert_eq!(format!("{:#}", error.err().unwrap()), expected);
    }
}

#[test]
fn other_formats_are_refused() {
    for text in ["", NEWT, "# glyphfire atlas, format 12"] {
        assert!(Atlas::parse(text.to_owned()).is_err(), "{text}");
    }
}

#[test]
fn unknown_or_redrawn_face_has_no_size() {
    let atlas = Atlas::builtin();
    let (face, checksum, _) = atlas.all_rows().next().unwrap();
    assert_eq!(atlas.size(face, checksum ^ 1), None);
    for name in ["", "#", "# face", "\n", "\t", "\u{10ffff}", &face[..1]] {
        assert_eq!(atlas.size(name, checksum), None, "{name:?}");
    }
}
