//! Tiles and portraits, as a terminal with kitty's graphics decodes them. All art here is invented.

use std::collections::HashMap;

use super::*;
use crate::action::TileMode;
use crate::protocol::Point;
use crate::protocol::map::{CellChange, MapChange, Sprite, encode_map2};
use crate::terminal::graphics::MAX_IMAGES;
use crate::testing::kitty::{Image, Kitty};
use crate::ui::Pictures;
use crate::world::faces::FaceId;

type Colour = [u8; 4];

const GREEN: Colour = [0, 200, 0, 255];
const RED: Colour = [200, 0, 0, 255];
const BLUE: Colour = [0, 0, 200, 255];
const CLEAR: Colour = [0; 4];

const FLOOR: u16 = 1;
const ORC: u16 = 2;
const TOWER: u16 = 3;
const HERO: u16 = 4;

/// The server's view is 11 tiles a side.
const CENTRE: Point = Point::new(5, 5);

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Colour) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let pixels: Vec<_> = (0..width * height).flat_map(|it| pixel(it % width, it / width)).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

/// It compresses badly, and so takes a while on a slow link.
fn noise(seed: u16) -> Vec<u8> {
    let part = |x: u32, y: u32| {
        fastrand::Rng::with_seed(u64::from(seed) << 16 | u64::from(y * 32 + x)).u8(..16)
    };
    png(32, 32, |x, y| {
        if (x, y) == (0, 0) {
            [seed as u8, (seed >> 8) as u8, 0, 255]
        } else {
            [part(x, y) * 16, 0, 0, 255]
        }
    })
}

struct Viewer {
    game: TestApp,
    kitty: Kitty,
    pngs: HashMap<u16, Vec<u8>>,
    /// The length of each write to the terminal.
    writes: Vec<usize>,
    /// The column and row of the player's tile.
    player: (usize, usize),
}

impl Viewer {
    /// The player stands on a floor of 11 by 11 tiles.
    fn new(mode: TileMode, kitty: Kitty) -> Self {
        let mut viewer = Self {
            game: TestApp::playing(),
            kitty,
            pngs: HashMap::new(),
            writes: Vec::new(),
            player: (0, 0),
        };
        viewer.face(FLOOR, "flagstone.111", png(32, 32, |_, _| GREEN));
        viewer.face(ORC, "orc.111", png(32, 32, |x, _| if x < 16 { RED } else { CLEAR }));
        viewer.face(
            TOWER,
            "tower.x11",
            png(64, 64, |x, y| [x as u8, y as u8, 9, if y < 8 { 0 } else { 255 }]),
        );
        viewer.face(HERO, "barbarian.111", png(32, 32, |_, y| if y < 16 { BLUE } else { CLEAR }));
        let floor = (0..121).map(|it| (it % 11 - 5, it / 11 - 5, 0, FLOOR));
        viewer.put(&floor.chain([(0, 0, 6, HERO)]).collect::<Vec<_>>()).wait(1_000);
        let screen = viewer.text();
        let at = screen
            .lines()
            .enumerate()
            .find_map(|(y, row)| Some((row.chars().position(|it| it == '@')?, y)));
        viewer.player = at.unwrap();
        viewer.game.front_end().ui.pictures = Pictures::new(mode, false, 0);
        viewer.game.take_sent();
        viewer
    }

    fn with_tiles() -> Self {
        let mut viewer = Self::new(TileMode::Map, Kitty::new());
        viewer.wait(1_000);
        viewer
    }

    fn face(&mut self, id: u16, name: &str, png: Vec<u8>) -> &mut Self {
        let checksum = crate::faces::picture::checksum(&png).to_be_bytes();
        self.pngs.insert(id, png);
        self.game.receive(
            &[b"face2 ", &id.to_be_bytes()[..], &[0], &checksum, name.as_bytes()].concat(),
        );
        self
    }

    fn change(&mut self, changes: impl IntoIterator<Item = (i32, i32, CellChange)>) -> &mut Self {
        let changes =
            changes.into_iter().map(|(x, y, it)| MapChange::Cell(CENTRE + Point::new(x, y), it));
        for packet in encode_map2(&changes.collect::<Vec<_>>()) {
            self.game.receive(&packet);
        }
        self
    }

    /// Puts faces on layers, at offsets from the player.
    fn put(&mut self, faces: &[(i32, i32, u8, u16)]) -> &mut Self {
        self.change(
            faces.iter().map(|&(x, y, layer, face)| {
                (x, y, CellChange::Layer(layer, Sprite::from_word(face)))
            }),
        )
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.game.input(keys);
        self.wait(1_000)
    }

    /// Plays the server's pictures, the disk and the terminal, at the deadlines that are announced.
    fn wait(&mut self, milliseconds: u32) -> &mut Self {
        let end = self.game.now + milliseconds * MILLISECOND;
        for _ in 0..100_000 {
            let game = self.game.wait(0);
            for intent in game.app.take_intents() {
                let size = game.front_end().display.frame().area.as_size();
                match intent {
                    Intent::ReadPngCache => game.app.handle_png_cache(Default::default(), game.now),
                    Intent::Repaint => _ = game.resize(size.width, size.height),
                    _ => {}
                }
            }
            while let Some(id) = self.game.server.pictures_asked.pop_front() {
                let png = &self.pngs[&id.0];
                let numbers =
                    [&u32::from(id.0).to_be_bytes()[..], &[0], &(png.len() as u32).to_be_bytes()];
                self.game.receive(&[b"image2 ", &numbers.concat()[..], png].concat());
            }
            let (game, mut bytes) = (&mut self.game, Vec::new());
            game.app.poll_output(game.now, &mut bytes);
            self.writes.extend(Some(bytes.len()).filter(|&it| it > 0));
            let (text, answers) = self.kitty.filter(&bytes);
            game.terminal.feed(&text);
            self.kitty.shown(&game.terminal);
            game.input(&(answers + &"\x1b[?62c".repeat(text.matches("\x1b[c").count())));
            let due =
                game.server.poll_timeout().into_iter().chain(game.app.poll_timeout(true)).min();
            let has_work = !game.server.pictures_asked.is_empty() || !game.app.intents.is_empty();
            match due.filter(|&due| due <= end) {
                _ if has_work => {}
                Some(due) => game.now = game.now.max(due),
                None => {
                    game.now = end;
                    return self;
                }
            }
        }
        panic!("the loop would spin");
    }

    fn text(&self) -> String {
        self.game.terminal.screen().visible_rows().map(|row| row.text() + "\n").collect()
    }

    fn tile(&self, x: isize, y: isize) -> Option<&Image> {
        let at = (self.player.0.strict_add_signed(2 * x), self.player.1.strict_add_signed(y));
        self.kitty.shown(&self.game.terminal).remove(&at)
    }

    #[track_caller]
    fn pixel(&self, (x, y): (isize, isize), (across, down): (usize, usize)) -> Colour {
        self.tile(x, y).unwrap_or_else(|| panic!("no picture in\n{}", self.text())).frames[0]
            .at(across, down)
    }

    /// The pixel at the top left of the one image that is larger than a tile.
    fn portrait(&self) -> Option<Colour> {
        let shown = self.kitty.shown(&self.game.terminal).into_values();
        shown.filter(|it| it.cells.1 > 1).map(|it| it.frames[0].at(0, 0)).next()
    }
}

#[test]
fn tile_is_its_layers_from_the_top_down_and_is_sent_once() {
    let mut viewer = Viewer::with_tiles();
    assert_eq!([(0, 0), (0, 31)].map(|at| viewer.pixel((0, 0), at)), [BLUE, GREEN]);
    viewer.put(&[(1, 0, 3, HERO), (1, 0, 7, ORC), (2, 0, 3, HERO), (2, 0, 7, ORC)]).wait(100);
    assert_eq!([(0, 0), (31, 0), (31, 31)].map(|at| viewer.pixel((2, 0), at)), [RED, BLUE, GREEN]);
    assert_eq!(
        (viewer.kitty.images_received, viewer.kitty.shown(&viewer.game.terminal).len()),
        (3, 121)
    );
    assert_eq!(viewer.game.app.poll_timeout(true), None);
}

#[test]
fn large_face_is_drawn_from_its_head_even_if_that_is_beyond_the_view() {
    let mut viewer = Viewer::with_tiles();
    viewer.put(&[(-2, -2, 2, TOWER), (6, 2, 2, TOWER)]).wait(100);
    assert_eq!(viewer.pixel((-2, -2), (1, 2)), [33, 34, 9, 255]);
    assert_eq!([(1, 2), (1, 20)].map(|at| viewer.pixel((-3, -3), at)), [GREEN, [1, 20, 9, 255]]);
    assert_eq!(viewer.pixel((5, 2), (1, 2)), [1, 34, 9, 255]);
}

#[test]
fn darkness_and_memory_are_shaded_and_no_creature_is_remembered() {
    let mut viewer = Viewer::with_tiles();
    viewer.put(&[(3, 0, 6, ORC)]).wait(100);
    viewer.change([(2, 0, CellChange::Light(63)), (3, 0, CellChange::Clear)]).wait(2_000);
    assert_eq!(
        [1, 2, 3].map(|x| viewer.pixel((x, 0), (0, 0))),
        [GREEN, [0, 100, 0, 255], [64, 64, 64, 255]]
    );
}

#[test]
fn target_and_line_of_fire_are_painted_in_and_a_covered_danger_stays_a_glyph() {
    let mut viewer = Viewer::with_tiles();
    viewer.face(5, "lava.111", noise(5)).face(6, "sword_1.111", noise(6));
    viewer.game.receive(
        &[b"stats \x14", &crate::client::tests::counted("Range: bow (arrows)")[..]].concat(),
    );
    viewer.put(&[(3, 0, 6, ORC), (0, 2, 0, 5), (0, 2, 3, 6), (0, 3, 0, 5)]).press("*");
    assert_eq!([(31, 9), (20, 9)].map(|at| viewer.pixel((3, 0), at)), [[255, 32, 32, 255], GREEN]);
    assert_eq!(viewer.pixel((2, 0), (16, 16)), [255; 4]);
    assert!(viewer.tile(0, 2).is_none() && viewer.tile(0, 3).is_some());
}

#[test]
fn portraits_show_the_looked_at_the_target_the_speaker_and_the_chosen_item() {
    let mut viewer = Viewer::new(TileMode::Portraits, Kitty::new());
    viewer
        .face(5, "farmer.111", png(32, 32, |_, _| BLUE))
        .put(&[(1, 0, 6, ORC), (-1, 0, 6, 5)])
        .wait(100);
    assert_eq!(viewer.portrait(), None);
    assert_eq!(viewer.press("xj").portrait(), Some(GREEN));
    assert_eq!(viewer.press("\x1b").press("*").portrait(), Some(RED));
    viewer.game.receive(b"drawextinfo 0 6 1 Hob says: Mind the wheel.");
    assert_eq!(viewer.wait(100).portrait(), Some(BLUE));
    viewer.game.receive(&mill::items(mill::PLAYER_TAG, &[(20, 0, 9, FLOOR.into(), "slab", 1, 0)]));
    assert_eq!(viewer.press("i").portrait(), Some(GREEN));
    assert!(viewer.tile(0, 0).is_none());
}

#[test]
fn slow_link_fills_in_nearest_first_in_small_writes_and_a_key_goes_ahead() {
    let mut viewer = Viewer::new(TileMode::Map, Kitty::new());
    viewer.game.front_end().display.pacer = Pacer::new(Some(9_600));
    for x in 1..=5 {
        viewer.face(10 + x, "flagstone.111", noise(x)).put(&[(x.into(), 0, 0, 10 + x)]);
    }
    viewer.writes.clear();
    let mut arrivals = Vec::new();
    for _ in 0..300 {
        viewer.wait(100);
        arrivals.extend((1..=5).filter(|&x| viewer.tile(x, 0).is_some()));
        if arrivals.len() == 1 {
            let images = viewer.kitty.bytes;
            viewer.game.input("'");
            let waited = (0..).find(|_| viewer.wait(20).text().contains('›'));
            assert!(waited < Some(20) && viewer.kitty.bytes == images, "{waited:?}");
            viewer.press("\x1b");
        }
    }
    assert_eq!(
        itertools::Itertools::unique(arrivals.into_iter()).collect::<Vec<_>>(),
        [1, 2, 3, 4, 5]
    );
    assert!(viewer.writes.iter().all(|&length| length < 450), "{:?}", viewer.writes);
}

#[test]
fn terminal_plays_animations_by_itself_unless_bandwidth_is_low() {
    for low_bandwidth in [false, true] {
        let mut viewer = Viewer::new(TileMode::Map, Kitty::new());
        viewer.game.front_end().ui.pictures = Pictures::new(TileMode::Map, low_bandwidth, 0);
        viewer.face(5, "sea.111", noise(5)).face(6, "sea.112", noise(6)).face(
            7,
            "orc.112",
            noise(7),
        );
        viewer.game.receive(b"anim \0\x09\0\0\0\x05\0\x06");
        let sea = CellChange::Layer(0, Some(Sprite::Animation(9)));
        viewer
            .change([(0, 1, sea)])
            .put(&[(1, 0, 6, ORC)])
            .wait(1_000)
            .put(&[(1, 0, 6, 7)])
            .wait(1_000);
        let sea = viewer.tile(0, 1).unwrap();
        assert_eq!(
            (sea.frames.len(), sea.is_playing),
            if low_bandwidth { (1, false) } else { (2, true) }
        );
        assert_eq!(viewer.pixel((1, 0), (0, 0)) == RED, low_bandwidth);
        assert_eq!(viewer.game.app.poll_timeout(true), None);
    }
}

#[test]
fn terminal_holds_a_bounded_number_of_images_and_none_once_they_are_off() {
    let mut viewer = Viewer::with_tiles();
    // Any two of these faces make a tile of their own.
    for id in 0..45 {
        let colour = [id as u8, 1, 1, 255];
        viewer.face(100 + id, &format!("slab{id}.111"), png(32, 32, |_, _| colour));
        viewer.face(200 + id, &format!("chip{id}.111"), png(1, 1, |_, _| [1, id as u8, 1, 255]));
    }
    for floor in 100..145 {
        let tiles = (0..45).flat_map(|it| {
            [(0, floor), (3, 200 + it)]
                .map(|(layer, face)| (i32::from(it % 9) - 4, i32::from(it / 9) - 5, layer, face))
        });
        viewer.put(&tiles.collect::<Vec<_>>()).wait(100);
    }
    assert!(viewer.kitty.images_received > MAX_IMAGES && viewer.kitty.images.len() == MAX_IMAGES);
    assert_eq!(
        [(0, 0), (31, 31)].map(|at| viewer.pixel((4, -1), at)),
        [[44, 1, 1, 255], [1, 44, 1, 255]]
    );
    assert_eq!(viewer.pixel((5, 5), (0, 0)), GREEN);
    assert!(viewer.press("'tiles off\r").kitty.images.is_empty() && viewer.text().contains('@'));
}

#[test]
fn terminal_that_cannot_or_is_silent_gets_glyphs_one_line_and_no_graphics_command() {
    for (name, reason) in
        [("WezTerm 2026", "cannot draw"), ("kitty(0.26.5)", "cannot draw"), ("", "did not say")]
    {
        let mut kitty = Kitty::new();
        kitty.name = name;
        let mut viewer = Viewer::new(TileMode::Map, kitty);
        let screen = viewer.wait(10_000).text();
        assert!(screen.matches("no pictures").count() == 1 && screen.contains(reason), "{screen}");
        assert!(screen.contains('@') && !screen.contains("(x2)"), "{screen}");
        assert_eq!((viewer.kitty.bytes, viewer.game.app.poll_timeout(true)), (0, None));
    }
}

#[test]
fn broken_or_huge_picture_leaves_its_glyph_and_text_cannot_pass_for_a_picture() {
    let mut viewer = Viewer::with_tiles();
    viewer.face(5, "kobold.111", b"\x89PNG\x1b_Gjunk".into()).face(
        6,
        "ogre.111",
        png(600, 1, |_, _| RED),
    );
    viewer.put(&[(1, 0, 6, 5), (2, 0, 6, 6)]);
    viewer.game.receive("drawextinfo 0 15 2 a\u{100100}\u{10eeee}b".as_bytes());
    let screen = viewer.wait(1_000).text();
    assert!(screen.contains("koog") && screen.contains("a??b"), "{screen}");
}

#[test]
fn cached_picture_needs_no_request_and_a_damaged_line_costs_only_itself() {
    let mut viewer = Viewer::with_tiles();
    let face = viewer.game.app.game().world().faces.get(FaceId(FLOOR)).unwrap().clone();
    let png = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &viewer.pngs[&FLOOR]);
    let cache =
        format!("[\"odd\",1,\"AAAA\"]\n[\"cut\n[\"other.111\",{},\"{png}\"]\n", face.checksum);
    let pngs = crate::client::Pngs::parse(cache.as_bytes());
    assert_eq!(pngs.revision(), 1);
    viewer.game.app.handle_png_cache(pngs, viewer.game.now);
    viewer.face(5, "other.111", viewer.pngs[&FLOOR].clone()).wait(100).pngs.clear();
    assert_eq!(viewer.put(&[(1, 0, 0, 5)]).wait(100).pixel((1, 0), (0, 0)), GREEN);
}

#[test]
fn repaint_or_switch_while_pictures_are_on_their_way_loses_none() {
    let disturbances: [fn(&mut Viewer); 3] = [
        |viewer| _ = viewer.game.resize(80, 24),
        |viewer| _ = viewer.game.resize(81, 24),
        |viewer| _ = viewer.press("\\g").press("\\g").press("\\g"),
    ];
    for disturb in disturbances {
        let mut viewer = Viewer::new(TileMode::Map, Kitty::new());
        viewer.game.front_end().display.pacer = Pacer::new(Some(9_600));
        for x in 1..=5 {
            viewer.face(10 + x, "flagstone.111", noise(x)).put(&[(x.into(), 0, 0, 10 + x)]);
        }
        for _ in 0..4 {
            disturb(viewer.wait(1_300));
        }
        viewer.wait(30_000);
        assert_eq!(viewer.kitty.shown(&viewer.game.terminal).len(), 121);
    }
}
