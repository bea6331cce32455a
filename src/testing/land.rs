//! Drawn maps that the simulated server lets the player walk on.

use std::collections::HashMap;

use super::mill;
use crate::faces::Atlas;
use crate::protocol::map::{CellChange, MapChange, Sprite, encode_map2};
use crate::protocol::{Act, Direction, Extent, Point, Request, Secrets};
use crate::world::faces::FaceId;

/// Each symbol's face and layer. All but the bridge and the ship stand on flagstones, and a large one is drawn at its bottom right tile.
///
/// Other symbols show bare flagstones: `%` blocks all the same, and `x` is for hidden exits. The wall `:` is false.
const LEGEND: [(char, &str, u8); 28] = [
    ('m', "marsh.111", 1),
    ('.', "flagstone.111", 0),
    ('^', "hills.111", 0),
    ('~', "lava.111", 0),
    ('w', "sea.111", 0),
    ('=', "dirtroad_A.111", 1),
    ('H', "bridge_15.111", 1),
    ('#', "wall_0.111", 1),
    (':', "wall_1.111", 1),
    ('>', "stair_down.111", 1),
    ('<', "stair_up.111", 1),
    ('_', "shop_mat.111", 1),
    ('?', "sign.111", 1),
    ('/', "lever.111", 1),
    ('G', "grate_1.118", 1),
    ('g', "grate_1.111", 1),
    ('S', "store_gene.x11", 1),
    ('C', "cathedral.x11", 1),
    ('V', "galleon.111", 1),
    ('*', "sword_1.111", 3),
    ('&', "orc_gen.111", 3),
    ('+', "door_1.111", 6),
    ('o', "orc.111", 6),
    ('e', "evoker.111", 6),
    ('f', "farmer.111", 6),
    ('@', "barbarian.111", 6),
    ('!', "fireball.111", 8),
    ('"', "speech.111", 9),
];

const VIEW: Extent = Extent::new(11, 11);
const BLOWS_TO_BREAK_A_DOOR: u32 = 6;

/// A map's path, and a tile counted from the map's top left corner.
pub type Place = (&'static str, Point);

pub struct Land {
    pub symbols: HashMap<Place, char>,
    /// Where each exit leads. `x` and `_` take whoever steps on them.
    pub exits: HashMap<Place, Place>,
    /// What the ground list and `lookat` call the thing whose head is there.
    pub names: HashMap<Place, &'static str>,
    pub here: Place,
    /// Sight of less than 5 tiles is darkness.
    pub sight: u32,
    /// Each tile that a step was aimed at, with the symbol that it had then.
    pub trail: Vec<(Point, char)>,
    /// How often `apply` was sent with no item named.
    pub plain_applies: u32,
    pub lists_ground: bool,
    is_aboard: bool,
    blows: u32,
}

/// The packets that a server sends before it acknowledges a command, and those after.
pub type Answers = (Vec<Vec<u8>>, Vec<Vec<u8>>);

impl Land {
    /// The player starts at the `@`. A space is a void.
    pub fn new(maps: &[(&'static str, &[&str])]) -> Self {
        let mut symbols = HashMap::new();
        for &(path, rows) in maps {
            for (row, y) in rows.iter().zip(0..) {
                let solid = row.chars().zip(0..).filter(|&(symbol, _)| symbol != ' ');
                symbols.extend(solid.map(|(symbol, x)| ((path, Point::new(x, y)), symbol)));
            }
        }
        let here = *symbols.iter().find(|(_, symbol)| **symbol == '@').unwrap().0;
        symbols.insert(here, '.');
        let (exits, names, trail) = Default::default();
        Self {
            symbols,
            exits,
            names,
            here,
            sight: 5,
            trail,
            plain_applies: 0,
            lists_ground: true,
            is_aboard: false,
            blows: 0,
        }
    }

    pub fn link(mut self, from: (&'static str, i32, i32), to: (&'static str, i32, i32)) -> Self {
        let place = |(path, x, y)| (path, Point::new(x, y));
        self.exits.insert(place(from), place(to));
        self
    }

    /// What a server sends at a login.
    pub fn packets(&self) -> Vec<Vec<u8>> {
        let faces = LEGEND.map(|(symbol, name, _)| {
            let (_, checksum, _) = Atlas::builtin().all_rows().find(|row| row.0 == name).unwrap();
            let id = (symbol as u16).to_be_bytes();
            [b"face2 ", &id[..], &[0], &checksum.to_be_bytes(), name.as_bytes()].concat()
        });
        [faces.into(), vec![b"newmap".into()], self.view(Point::default())].concat()
    }

    /// The whole view and the ground list, after a step.
    pub fn view(&self, step: Point) -> Vec<Vec<u8>> {
        let ((path, player), mut changes) = (self.here, vec![MapChange::Scroll(step)]);
        for offset in VIEW.points() {
            let place = player + offset - VIEW.centre();
            let distance = place.distance(player);
            let mut change = |change| changes.push(MapChange::Cell(offset, change));
            change(CellChange::Clear);
            let symbol = self.symbols.get(&(path, place)).filter(|_| distance <= self.sight);
            let Some(&symbol) = symbol else { continue };
            if self.sight < 5 && distance == self.sight {
                change(CellChange::Light(63));
            }
            for (shown, _, layer) in LEGEND {
                let is_below = shown == if "HV".contains(symbol) { 'w' } else { '.' };
                if is_below || shown == symbol || (shown == '@' && place == player) {
                    change(CellChange::Layer(layer, Some(Sprite::Face(FaceId(shown as u16)))));
                }
            }
        }
        let ground = self.thing_at(player).filter(|_| self.lists_ground).map(|(head, symbol)| {
            let name = self.names.get(&(path, head)).unwrap_or(&"thing");
            let (tag, grams) =
                if symbol == '*' { (100 + head.x + 100 * head.y, 900) } else { (99, -1) };
            (tag as u32, 0, grams, symbol as u32, *name, 1, 0)
        });
        let is_on_deck = self.symbols.get(&self.here) == Some(&'V') && !self.is_aboard;
        let sea = is_on_deck.then_some((98, 0, -1, 'w' as u32, "sea", 1, 0));
        let ground = Vec::from_iter(ground.into_iter().chain(sea));
        [encode_map2(&changes), vec![b"delinv 0".into(), mill::items(0, &ground)]].concat()
    }

    /// The head and symbol of what covers a tile. A building counts as two tiles a side.
    fn thing_at(&self, place: Point) -> Option<(Point, char)> {
        Extent::new(2, 2).points().find_map(|offset| {
            let symbol = *self.symbols.get(&(self.here.0, place + offset))?;
            let covers =
                "SC".contains(symbol) || offset == Point::default() && "<>?/*V".contains(symbol);
            covers.then_some((place + offset, symbol))
        })
    }

    pub fn answer(&mut self, request: &Request) -> Answers {
        match request {
            Request::Command { text, .. } if text.as_str() == "apply" => {
                self.plain_applies += 1;
                self.apply()
            }
            Request::Command { text, .. } => {
                let way = Direction::ALL.into_iter().find(|way| way.name() == text.as_str());
                way.map(|way| self.step(way.offset())).unwrap_or_default()
            }
            Request::Act(Act::Apply(_)) => self.apply(),
            // What is named `anvil` cannot be lifted.
            Request::Act(Act::Move { .. }) if self.names.get(&self.here) != Some(&"anvil") => {
                self.symbols.insert(self.here, '.');
                (vec![], self.view(Point::default()))
            }
            Request::Echo => (vec![request.encode(Secrets::Send)], vec![]),
            Request::HiddenLook(offset) => {
                let thing = self.thing_at(self.here.1 + *offset);
                let name = thing.and_then(|(head, _)| self.names.get(&(self.here.0, head)));
                (
                    Vec::from_iter(name.map(|it| format!("drawextinfo 0 10 14 - {it}.").into())),
                    vec![],
                )
            }
            _ => Answers::default(),
        }
    }

    fn step(&mut self, step: Point) -> Answers {
        let to = (self.here.0, self.here.1 + step);
        let symbol = self.symbols.get(&to).copied().unwrap_or(' ');
        self.trail.push((to.1, symbol));
        match symbol {
            'w' if self.is_aboard => {
                self.symbols.extend([(self.here, 'w'), (to, 'V')]);
                self.here = to;
                (vec![], self.view(step))
            }
            _ if self.is_aboard => Answers::default(),
            '+' => {
                self.blows += 1;
                if self.blows.is_multiple_of(BLOWS_TO_BREAK_A_DOOR) {
                    self.symbols.insert(to, '.');
                }
                (vec![b"drawextinfo 0 14 1 Thud.".into()], self.view(Point::default()))
            }
            ' ' | '#' | '%' | 'G' | 'w' | 'o' | 'e' | 'f' | '&' => Answers::default(),
            'x' | '_' => self.enter(self.exits[&to]),
            _ => {
                self.here = to;
                (vec![], self.view(step))
            }
        }
    }

    /// A lever opens every gate.
    fn apply(&mut self) -> Answers {
        match self.thing_at(self.here.1) {
            Some((_, '/')) => {
                self.symbols.values_mut().filter(|it| **it == 'G').for_each(|it| *it = 'g');
                (vec![], self.view(Point::default()))
            }
            Some((_, 'V')) => {
                self.is_aboard ^= true;
                (vec![], self.view(Point::default()))
            }
            Some((_, '?')) => (vec![b"drawextinfo 0 4 1 Mind the\nmillrace.".into()], vec![]),
            Some((head, _)) if let Some(&to) = self.exits.get(&(self.here.0, head)) => {
                self.enter(to)
            }
            _ => Answers::default(),
        }
    }

    fn enter(&mut self, place: Place) -> Answers {
        self.here = place;
        (vec![b"newmap".into()], self.view(Point::default()))
    }
}
