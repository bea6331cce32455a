//! Shows a client every map: all its squares, its exits' names and its signs, and some of its items.
//!
//! Each map is entered by the first exit that leads to it, and left the same way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::mock::{Mock, Packets, VIEW};
use crate::scenery::{Map, Point, Scenery};
use crate::support::Home;
use crate::support::headless::Bot;
use crate::support::plenty::counted;

const OVERWORLD: &str = "/world/world_";
const TILE_SIDE: i32 = 50;

/// On how many of a map's piles the character stands, and so learns their real names.
const PILES_OF_A_MAP: usize = 10;

/// What is in view, and the packets that bring the client there.
struct Camera<'a> {
    scenery: &'a Scenery,
    /// The overworld's maps are kept, since each view may show four.
    maps: HashMap<String, Rc<Map>>,
    path: String,
    place: Point,
    named_faces: HashSet<u16>,
    face_packets: HashMap<u16, Vec<u8>>,
}

/// Where a map's top left square is on the overworld, if it is a part of that.
fn corner(path: &str) -> Option<Point> {
    let (column, row) = path.strip_prefix(OVERWORLD)?.split_once('_')?;
    Some((column.parse::<i32>().ok()? * TILE_SIDE, row.parse::<i32>().ok()? * TILE_SIDE))
}

fn word((x, y): Point, kind: i32) -> [u8; 2] {
    (((x + 15) << 10 | (y + 15) << 4 | kind) as u16).to_be_bytes()
}

impl Camera<'_> {
    fn map(&mut self, path: &str) -> Rc<Map> {
        let scenery = self.scenery;
        self.maps.entry(path.into()).or_insert_with(|| scenery.map(path).into()).clone()
    }

    fn map_info(&mut self) -> String {
        format!("{} ({}) in the world", self.map(&self.path.clone()).name, self.path)
    }

    /// The map that holds a square, and where, even beyond the edge of a tile of the overworld.
    fn square(&mut self, (x, y): Point) -> Option<(Rc<Map>, Point)> {
        let Some((left, top)) = corner(&self.path) else {
            return Some((self.map(&self.path.clone()), (x, y)));
        };
        let (x, y) = (left + x, top + y);
        let (column, row) = (x / TILE_SIDE, y / TILE_SIDE);
        [column, row].iter().all(|it| (100..130).contains(it)).then(|| {
            (self.map(&format!("{OVERWORLD}{column}_{row}")), (x % TILE_SIDE, y % TILE_SIDE))
        })
    }

    /// Scrolls by `by`, and shows all that is in view.
    fn view(&mut self, mut by: Point) -> Packets {
        let (mut packets, mut view) = (vec![b"delinv 0".into()], b"map2 ".to_vec());
        while by != (0, 0) {
            let step = (by.0.clamp(-15, 15), by.1.clamp(-15, 15));
            view.extend(word(step, 1));
            by = (by.0 - step.0, by.1 - step.1);
        }
        for (x, y) in (0..VIEW).cartesian_product(0..VIEW) {
            let square = self.square((self.place.0 + x - VIEW / 2, self.place.1 + y - VIEW / 2));
            let Some((map, place)) = square else { continue };
            let Some(sprites) = map.sprites.get(&place) else { continue };
            view.extend(word((x, y), 0));
            for &(face, layer) in sprites {
                view.extend([0x50 + layer].into_iter().chain(face.to_be_bytes()));
                if self.named_faces.insert(face) {
                    packets.push(self.face_packets[&face].clone());
                }
            }
            // The label of 2026 saves a look at each building.
            if let Some(name) = map.exit_names.get(&place) {
                view.extend([&[0xe2, name.len() as u8 + 2, 5][..], &counted(name)].concat());
            }
            view.push(0xff);
        }
        packets.push(view);
        packets
    }
}

pub struct Tour<'a> {
    pub bot: Bot,
    /// How long the client took to be ready.
    pub start: Duration,
    camera: Camera<'a>,
    mock: &'a Mock,
}

impl<'a> Tour<'a> {
    pub fn log_in(
        program: &str,
        scenery: &'a Scenery,
        mock: &'a Mock,
        home: &Home,
        (path, place): (&str, Point),
    ) -> Self {
        let face_packets = scenery.faces.iter().map(|(name, &(number, checksum))| {
            let numbers = [&number.to_be_bytes()[..], &[0], &checksum.to_be_bytes()].concat();
            (number, [b"face2 ", &numbers[..], name.as_bytes()].concat())
        });
        let (face_packets, (maps, named_faces)) = (face_packets.collect(), Default::default());
        let mut camera =
            Camera { scenery, maps, path: path.into(), place, named_faces, face_packets };
        mock.state().next_map = [vec![b"newmap".into()], camera.view((0, 0))].concat();
        mock.state().map = camera.map_info();
        let login = [&mock.address, "--account=ada", "--character=Vera", "--bandwidth=low"];
        let (began, bot) = (Instant::now(), Bot::start(program, &login, home));
        Self { bot, start: began.elapsed(), camera, mock }
    }

    /// `notes` are left on the maps that go with them. The tour ends at `end`, on the overworld.
    pub fn sees_all(&mut self, notes: &[(&str, &str)], end: (&str, Point)) {
        let (overworld, others): (Vec<_>, BTreeSet<_>) = {
            let paths = self.camera.scenery.paths().into_iter();
            paths.partition_map(|it| match corner(&it) {
                Some(_) => itertools::Either::Left(it),
                None => itertools::Either::Right(it),
            })
        };
        for path in &overworld {
            self.sees_map(path);
            for (note, _) in notes.iter().filter(|it| it.1 == path) {
                self.walks(path, (TILE_SIDE / 2, TILE_SIDE / 2), Vec::new());
                self.bot.does(&format!("note {note}"));
            }
        }
        let mut unseen = others;
        overworld.iter().for_each(|path| self.follows_exits(path, &mut unseen));
        while let Some(path) = unseen.pop_first() {
            let entry = self.camera.map(&path).entry;
            self.arrives(&path, entry, false);
            self.sees_map(&path);
            self.follows_exits(&path, &mut unseen);
        }
        // Scorn's square is not mistaken for any other place.
        self.arrives("/world/world_105_115", (5, 32), false);
        self.walks(end.0, end.1, Vec::new());
    }

    fn sees_map(&mut self, path: &str) {
        let map = self.camera.map(path);
        let stops = |side: i32| {
            (0..side).step_by(VIEW as usize).map(move |it| (it + VIEW / 2).min(side - 1))
        };
        for place in stops(map.size.0).cartesian_product(stops(map.size.1)) {
            self.walks(path, place, Vec::new());
        }
        for (&place, text) in &map.signs {
            self.walks(path, place, vec![format!("drawextinfo 0 4 0 {text}").into()]);
        }
        let gap = map.items.len().div_ceil(PILES_OF_A_MAP).max(1);
        for (&place, names) in map.items.iter().step_by(gap) {
            let items = names.iter().take(50).zip(100..).flat_map(|(name, tag)| {
                let numbers = [tag, 0, 10, 1].map(u32::to_be_bytes).concat();
                [numbers, counted(&format!("{name}\0")), vec![0, 0, 0, 0, 0, 0, 1, 0, 1]].concat()
            });
            self.walks(path, place, vec![b"item2 \0\0\0\0".iter().copied().chain(items).collect()]);
        }
    }

    fn follows_exits(&mut self, path: &str, unseen: &mut BTreeSet<String>) {
        for exit in &self.camera.map(path).exits {
            if unseen.remove(&exit.target) {
                let entry = self.camera.map(&exit.target).entry;
                let landing = if exit.landing == (0, 0) { entry } else { exit.landing };
                self.walks(path, exit.place, Vec::new());
                self.arrives(&exit.target, landing, true);
                self.sees_map(&exit.target);
                self.follows_exits(&exit.target, unseen);
                self.walks(&exit.target, landing, Vec::new());
                self.arrives(path, exit.place, true);
                self.camera.maps.remove(&exit.target);
            }
        }
    }

    /// Goes to a square of this map, or of any map of the overworld from there, and is sent `more`.
    fn walks(&mut self, path: &str, place: Point, more: Packets) {
        let on_plane = |path, (x, y): Point| corner(path).map_or((x, y), |it| (it.0 + x, it.1 + y));
        let (from, to) = (on_plane(&self.camera.path, self.camera.place), on_plane(path, place));
        let music = Vec::from_iter((self.camera.path != path).then(|| b"music NONE".to_vec()));
        (self.camera.path, self.camera.place) = (path.into(), place);
        let packets = [music, self.camera.view((to.0 - from.0, to.1 - from.1)), more].concat();
        self.mock.state().map = self.camera.map_info();
        self.mock.state().says(&packets).unwrap();
        self.bot.does("");
    }

    fn arrives(&mut self, path: &str, place: Point, is_by_exit: bool) {
        (self.camera.path, self.camera.place) = (path.into(), place);
        let view = self.camera.view((0, 0));
        self.mock.state().map = self.camera.map_info();
        match is_by_exit {
            true => self.mock.state().next_map = view,
            false => self.mock.state().says(&[vec![b"newmap".into()], view].concat()).unwrap(),
        }
        self.bot.does(if is_by_exit { "apply" } else { "" });
    }
}
