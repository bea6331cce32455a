use proptest::prelude::*;

use super::*;

fn atlas() -> Atlas {
    let rows = [
        "cutter.111 item item weapon",
        "daub_1.111 fixed wall -",
        "newt.111 living creature -",
        "newt_toy.111 item item -",
        "tin_cutter.111 item item weapon",
        "zap.111 flying effect -",
    ];
    let row = |short: &str| {
        let (face, meaning) = short.split_once(' ').unwrap();
        format!("{face}\t0\t1x1\t{}\tn\t-\t808080\tthing\n", meaning.replace(' ', "\t"))
    };
    Atlas::parse(format!("# glyphfire atlas, format 1\n{}", rows.map(row).concat())).unwrap()
}

/// The class, kind and source.
fn guess(face: &str, band: impl Into<Option<Band>>) -> String {
    let atlas = atlas();
    let (facts, source) = meaning(&atlas, face, band.into());
    format!("{} {} {}", facts.class.name(), facts.kind, <&str>::from(source))
}

#[test]
fn new_frame_or_piece_is_like_its_family() {
    assert_eq!(guess("newt.172", None), "creature - likeness");
    assert_eq!(guess("zap_2.111", Band::Flying), "effect - likeness");
    assert_eq!(guess("daub_2.111", Band::Fixed), "wall - likeness");
    assert_eq!(meaning(&atlas(), "daub_C.111", Some(Band::Fixed)).0.joins, Some(12));
}

#[test]
fn shared_word_gives_a_kind() {
    assert_eq!(guess("great_woodcutter.111", Band::Item), "item weapon likeness");
}

#[test]
fn english_words_give_a_class_and_kind() {
    assert_eq!(guess("jade_stairs_up.111", Band::Fixed), "exit up words");
    assert_eq!(guess("jadewall_door.111", Band::Fixed), "door - words");
    assert_eq!(guess("newt_gen.111", Band::Item), "generator - words");
    assert_eq!(guess("jade_potion.111", None), "item potion words");
}

#[test]
fn flier_is_a_creature_unless_its_name_is_a_spells() {
    assert_eq!(guess("jadebolt.111", Band::Flying), "effect - words");
    assert_eq!(guess("storm_drake.111", Band::Flying), "creature - words");
    assert_eq!(guess("zap_gnat.111", Band::Flying), "creature - layer");
}

#[test]
fn anything_among_the_living_is_a_creature_whatever_it_resembles() {
    for face in ["cutter.112", "daub_5.111", "jade_sword.111", "wall_crawler.111"] {
        assert!(guess(face, Band::Living).starts_with("creature"), "{face}");
    }
}

#[test]
fn overlay_stays_undrawn() {
    assert_eq!(guess("hpbar_jade_3.111", Band::Living), "effect undrawn words");
}

#[test]
fn known_face_builds_no_index() {
    let atlas = atlas();
    meaning(&atlas, "newt.111", Some(Band::Fixed));
    meaning(&atlas, "newt.112", Some(Band::Living));
    assert!(!atlas.has_index());
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn any_name_gets_a_meaning(face in "(?s).{0,80}", layer in 0..10_usize) {
        let atlas = atlas();
        prop_assert!(!meaning(&atlas, &face, Some(Band::of_layer(layer))).0.name.is_empty());
    }
}
