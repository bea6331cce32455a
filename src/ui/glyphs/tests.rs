use super::*;
use crate::protocol::Point;
use crate::protocol::map::{CellChange, Label, LabelKind, MapChange};
use crate::world::faces::{Face, FaceId};
use crate::world::map::Map;

const TABLE: &str = "\
bolt.111\t0\t1x1\tflying\teffect\t-\tn\t-\tff0000\tbolt
clay.111\t0\t1x1\tfloor\tfloor\t-\tn\t-\t808080\tclay
deck.111\t0\t1x1\tfixed\tfloor\tbridge\tn\t-\t808080\tbridge
flask.111\t0\t1x1\titem\titem\tpotion\tn\t-\t0000ff\tflask
hatch.111\t0\t1x1\tliving\tdoor\t-\ty\t-\t808080\thatch
magma.111\t0\t1x1\tfloor\twater\tlava\ty\t-\tff0000\tmagma
mill.x11\t0\t3x3\tfixed\tbuilding\tmill\tn\t-\t808080\tmill
nest.111\t0\t1x1\tliving\tgenerator\tnewt\ty\t-\t808080\tnest
newt.111\t0\t1x1\tliving\tcreature\t-\ty\t-\t00ff00\tnewt
silk.111\t0\t1x1\tfixed\tscenery\tweb\tn\t-\t808080\tsilk
steps.111\t0\t1x1\tfixed\texit\tdown\tn\t-\t808080\tsteps
wattle_6.111\t0\t1x1\tfixed\twall\t-\ty\t6\t808080\twall
wattle_C.111\t0\t1x1\tfixed\twall\t-\ty\tC\t808080\twall
yeti.x11\t0\t2x2\tliving\tcreature\t-\ty\t-\tffffff\tyeti
";

pub fn stock_theme(limits: theme::Limits) -> Theme {
    theme::choose("auto", std::path::Path::new(""), false, limits, &|_| unreachable!()).unwrap()
}

/// An 11x11 view of bare floor, with the player at 5,5.
struct Stage {
    map: Map,
    faces: Faces,
    face_count: u16,
    glyphs: Glyphs,
}

impl Stage {
    fn new(ascii: bool) -> Self {
        let glyphs = Glyphs::new(
            Atlas::from_table(TABLE),
            stock_theme(theme::Limits { ascii, few_colours: true, ignores_darkness: false }),
        );
        let mut stage =
            Self { map: Map::default(), faces: Faces::default(), face_count: 0, glyphs };
        for Point { x, y } in stage.map.view().points() {
            stage.put(x, y, 0, "clay.111");
        }
        stage
    }

    fn sprite(&mut self, name: &str) -> Sprite {
        self.face_count += 1;
        let size = self.glyphs.classifier.atlas().size(name, 0).unwrap_or(Extent::ONE);
        let face = Face { name: name.into(), checksum: 0, size, colour: None };
        self.faces.insert(FaceId(self.face_count), face);
        Sprite::Face(FaceId(self.face_count))
    }

    fn put(&mut self, x: i32, y: i32, layer: u8, name: &str) {
        let sprite = self.sprite(name);
        self.change(x, y, CellChange::Layer(layer, Some(sprite)));
    }

    fn change(&mut self, x: i32, y: i32, change: CellChange) {
        self.map.apply(vec![MapChange::Cell(Point::new(x, y), change)], &self.faces);
    }

    fn paint(&mut self, width: u16, height: u16) -> Scene {
        let size = Extent::new(width, height);
        self.glyphs.paint(&self.map, &self.faces, self.map.view_origin(), size)
    }

    /// The top left corner of the view.
    fn rows(&mut self, width: u16, height: u16) -> Vec<String> {
        let scene = self.paint(width, height);
        let row = |y| (0..width.into()).flat_map(|x| scene.glyph(Point::new(x, y)).chars).collect();
        (0..height.into()).map(row).collect()
    }
}

#[test]
fn walls_join_in_unicode_and_in_ascii() {
    for (ascii, expected) in [(false, "┌─┐ . "), (true, "#-# . ")] {
        let mut stage = Stage::new(ascii);
        stage.put(0, 0, 1, "wattle_6.111");
        stage.put(1, 0, 1, "wattle_C.111");
        assert_eq!(stage.rows(3, 1), [expected]);
    }
}

#[test]
fn building_is_a_box_with_a_sign_even_when_its_head_is_beyond_the_window() {
    let mut stage = Stage::new(false);
    stage.put(2, 2, 1, "mill.x11");
    assert_eq!(stage.rows(4, 3), ["╭────╮. ", "│Mill│. ", "╰────╯. "]);
    assert_eq!(stage.rows(2, 2), ["╭───", "│Mil"]);
}

#[test]
fn building_and_spell_hide_no_creature_or_item() {
    let mut stage = Stage::new(false);
    stage.put(2, 2, 1, "mill.x11");
    stage.put(0, 0, 6, "newt.111");
    stage.put(1, 0, 3, "flask.111");
    for x in 0..3 {
        stage.put(x, 0, 8, "bolt.111");
    }
    assert_eq!(stage.rows(3, 1), ["ne*!* "]);
}

#[test]
fn danger_shows_beside_what_lies_on_it_unless_it_is_bridged_or_walled_in() {
    let mut stage = Stage::new(true);
    stage.put(0, 0, 1, "silk.111");
    (1..4).for_each(|x| stage.put(x, 0, 0, "magma.111"));
    stage.put(2, 0, 1, "deck.111");
    stage.put(3, 0, 1, "wattle_C.111");
    (0..3).for_each(|x| stage.put(x, 0, 3, "flask.111"));
    assert_eq!(stage.rows(4, 1), ["X!^!! # "]);
}

#[test]
fn open_container_is_a_container_and_bears_its_name() {
    let glyphs = Glyphs::new(Atlas::builtin(), stock_theme(Default::default()));
    for layer in [None, Some(1), Some(3)] {
        let open = glyphs.explain("cauldron_open.111", layer);
        assert_eq!((open.class, &*open.glyph, open.name.as_str()), ("item", "[]", "cauldron"));
    }
    for (face, ..) in Atlas::builtin().all_rows() {
        let name = glyphs.explain(face, Some(1)).name;
        assert!(!name.starts_with("close the ") && !name.starts_with("in the "), "{face}");
    }
}

#[test]
fn player_is_an_at_sign_whatever_its_face_and_is_no_sighting() {
    let mut stage = Stage::new(false);
    stage.put(5, 5, 6, "newt.111");
    let scene = stage.paint(11, 11);
    assert_eq!(scene.glyph(Point::new(5, 5)).chars, ['@', ' ']);
    assert_eq!(scene.sightings(), []);
}

#[test]
fn remembered_tiles_are_dim_and_keep_doors_but_no_creatures_or_spells() {
    let mut stage = Stage::new(false);
    for (x, layer, name) in [(0, 6, "hatch.111"), (1, 6, "newt.111"), (2, 8, "bolt.111")] {
        stage.put(x, 0, layer, name);
        stage.change(x, 0, CellChange::Clear);
    }
    assert_eq!(stage.rows(4, 1), ["+ . . . "]);
    let scene = stage.paint(4, 1);
    assert_eq!([0, 1, 2, 3].map(|x| scene.glyph(Point::new(x, 0)).dim), [true, true, true, false]);
    assert_eq!(scene.sightings(), []);
}

#[test]
fn darkness_tints_the_floor_and_leaves_creatures_alone() {
    let mut stage = Stage::new(false);
    stage.put(1, 0, 6, "newt.111");
    let lit = stage.paint(2, 1);
    stage.change(0, 0, CellChange::Light(63));
    stage.change(1, 0, CellChange::Light(63));
    let dark = stage.paint(2, 1);
    assert_eq!(dark.glyph(Point::new(0, 0)), Glyph::new(['·', ' '], Color::Indexed(61)));
    assert_eq!(dark.glyph(Point::new(1, 0)), lit.glyph(Point::new(1, 0)));
}

#[test]
fn overlays_are_not_drawn() {
    let mut stage = Stage::new(false);
    stage.put(0, 0, 9, "speech.111");
    stage.put(1, 0, 9, "hpbar_standard_7.111");
    assert_eq!(stage.rows(2, 1), [". . "]);
    assert_eq!(stage.paint(2, 1).sightings(), []);
}

#[test]
fn sightings_are_nearest_first_and_list_a_large_creature_once() {
    let mut stage = Stage::new(false);
    stage.put(11, 6, 6, "yeti.x11");
    stage.put(5, 3, 1, "steps.111");
    stage.put(6, 6, 3, "flask.111");
    let scene = stage.paint(1, 1);
    let seen = scene.sightings().iter().map(|seen| (seen.name.as_str(), seen.place.x));
    assert_eq!(seen.collect::<Vec<_>>(), [("flask", 1), ("steps", 0), ("yeti", 5)]);
}

#[test]
fn exit_under_a_wall_stays_secret() {
    let mut stage = Stage::new(false);
    stage.put(0, 0, 1, "steps.111");
    stage.put(0, 0, 2, "wattle_6.111");
    assert_eq!(stage.rows(1, 1), ["┌─"]);
    assert_eq!(stage.paint(1, 1).sightings(), []);
}

#[test]
fn layer_decides_what_a_borrowed_or_unknown_face_is() {
    let mut stage = Stage::new(false);
    for (name, layer, class) in [
        ("flask.111", 6, Class::Creature),
        ("newt.111", 1, Class::Scenery),
        ("hatch.111", 6, Class::Door),
        ("nest.111", 3, Class::Generator),
        ("odd.111", 0, Class::Floor),
        ("odd.111", 4, Class::Item),
        ("odd.111", 7, Class::Creature),
    ] {
        let sprite = stage.sprite(name);
        assert_eq!(
            stage.glyphs.classifier.look(&stage.faces, sprite, layer).class,
            class,
            "{name}:{layer}"
        );
    }
    assert_eq!(
        stage.glyphs.classifier.look(&stage.faces, Sprite::Animation(9), 99).name,
        "something".into()
    );
}

#[test]
fn face_grows_when_its_picture_arrives() {
    let mut stage = Stage::new(false);
    stage.put(1, 0, 6, "wyrm.x11");
    assert_eq!(stage.rows(2, 1), [". wy"]);

    let size = Extent::new(u16::MAX, u16::MAX);
    let face = Face { name: "wyrm.x11".into(), checksum: 0, size, colour: Some([200, 0, 0]) };
    stage.faces.insert(FaceId(stage.face_count), face);
    assert_eq!(stage.rows(2, 1), ["WYWY"]);
    assert_eq!(stage.paint(1, 1).glyph(Point::default()).colour, Color::Indexed(203));
}

#[test]
fn label_makes_a_creature_a_player_and_overlays_give_its_health() {
    let mut stage = Stage::new(false);
    stage.put(0, 0, 6, "newt.111");
    stage.put(0, 0, 9, "hpbar_standard_15.111");
    stage.change(
        0,
        0,
        CellChange::Labels(vec![Label { kind: LabelKind::Player, text: "Odo".into() }]),
    );
    assert_eq!(stage.rows(1, 1), ["@O"]);
    let scene = stage.paint(1, 1);
    assert_eq!(
        (scene.sightings()[0].name.as_str(), scene.sightings()[0].health),
        ("Odo", Some(50))
    );
}

#[test]
fn health_bar_of_a_newer_server_counts_in_base_36() {
    for (bar, health) in
        [("standard.11f", 50), ("poisoned_diseased.11u", 100), ("diseased.113", 10)]
    {
        let mut stage = Stage::new(false);
        stage.put(0, 0, 6, "newt.111");
        stage.put(0, 0, 9, &format!("hpbar_{bar}"));
        assert_eq!(stage.paint(1, 1).sightings()[0].health, Some(health));
    }
}

#[test]
fn label_names_an_exit() {
    let mut stage = Stage::new(false);
    stage.put(0, 0, 1, "steps.111");
    let label = Label { kind: LabelKind::Other, text: "To the loft".into() };
    stage.change(0, 0, CellChange::Labels(vec![label]));
    assert_eq!(stage.paint(1, 1).sightings()[0].name.as_str(), "To the loft");
}

#[test]
fn legend_explains_what_is_shown_and_nothing_that_is_hidden() {
    let mut stage = Stage::new(false);
    for (x, layer, name) in [
        (0, 3, "flask.111"),
        (0, 6, "newt.111"),
        (1, 1, "wattle_6.111"),
        (2, 1, "wattle_C.111"),
        (3, 1, "steps.111"),
    ] {
        stage.put(x, 0, layer, name);
    }
    stage.change(3, 0, CellChange::Clear);
    let scene = stage.paint(5, 1);
    let legend = stage.glyphs.legend(&scene, &stage.faces);
    let lines: Vec<_> = legend
        .iter()
        .map(|(glyph, meaning)| format!("{} {meaning}", String::from_iter(glyph.chars)))
        .collect();
    let remembered = ".. anything this faint is remembered, not in sight";
    assert_eq!(
        lines,
        ["@  you", "ne hostile: newt", ">  exit: steps", "┌─ wall", ".  ground: clay", remembered]
    );
}

#[test]
fn floor_in_the_ground_list_is_a_floor_though_some_exits_wear_its_face() {
    let mut stage = Stage::new(false);
    stage.glyphs.use_atlas(Atlas::builtin());
    let sprite = stage.sprite("cobblesto2.111");
    assert_eq!(stage.glyphs.of_item(&stage.faces, sprite, false).chars, ['.', ' ']);
}

#[test]
fn every_builtin_kind_has_a_mark() {
    let theme = stock_theme(Default::default());
    for (face, _, Facts { class, kind, .. }) in Atlas::builtin().all_rows() {
        let needs_none = matches!(class, Class::Building | Class::Generator)
            || [facts::PLAIN, facts::UNDRAWN, "weak", PLAYER_KIND].contains(&kind);
        assert!(needs_none || theme.knows_kind(kind), "{face} is of kind {kind}");
    }
}
