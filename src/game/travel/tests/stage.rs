//! A drawn map, served as a server would serve it, on a simulated clock.

use super::*;
use crate::faces::Atlas;
use crate::faces::things::things_at;
use crate::protocol::map::{CellChange, MapChange};
use crate::protocol::{Extent, StatChange};
use crate::world::faces::{Face, FaceId, Sprite};

/// Each symbol's face, layer and side. A large thing is drawn at its bottom right tile.
const LEGEND: [(char, &str, u8, u16); 11] = [
    ('.', "flagstone.111", 0, 1),
    ('~', "lava.111", 0, 1),
    ('#', "wall_0.111", 1, 1),
    ('>', "stair_down.111", 1, 1),
    ('M', "a_civic.x11", 1, 3),
    ('&', "orc_gen.111", 3, 1),
    ('+', "door_1.111", 6, 1),
    ('o', "orc.111", 6, 1),
    ('@', "barbarian.111", 6, 1),
    ('!', "fireball.111", 8, 1),
    ('"', "speech.111", 9, 1),
];

pub struct Stage {
    pub world: World,
    pub classifier: Classifier,
    pub now: Instant,
    /// By place, so the player starts at 0,0. A space is a void.
    pub symbols: HashMap<Point, char>,
    pub sight: u32,
    pub trail: Vec<Point>,
}

impl Stage {
    pub fn new(rows: &[&str]) -> Self {
        Self::with_sight(5, rows)
    }

    pub fn with_sight(sight: u32, rows: &[&str]) -> Self {
        let drawn = rows.iter().zip(0..).flat_map(|(row, y)| {
            row.chars().zip(0..).map(move |(symbol, x)| (Point::new(x, y), symbol))
        });
        let (start, _) = drawn.clone().find(|&(_, symbol)| symbol == '@').unwrap();
        let solid = drawn.filter(|&(_, symbol)| symbol != ' ');
        let mut symbols: HashMap<_, _> = solid.map(|(at, symbol)| (at - start, symbol)).collect();
        symbols.insert(Point::default(), '.');
        let mut world = World::default();
        for (symbol, name, _, side) in LEGEND {
            let size = Extent::new(side, side);
            let face = Face { name: name.into(), checksum: 0, size, colour: None };
            world.faces.insert(FaceId(symbol as u16), face);
        }
        let classifier = Classifier::new(Atlas::builtin());
        let mut stage =
            Self { world, classifier, now: Instant::now(), symbols, sight, trail: vec![] };
        stage.scroll(Point::default());
        stage
    }

    /// Moves the player and sends the whole view. Short sight is darkness.
    pub fn scroll(&mut self, step: Point) {
        let (view, player) = (self.world.map.view(), self.world.map.player() + step);
        let mut changes = vec![MapChange::Scroll(step)];
        for offset in view.points() {
            let place = player + offset - view.centre();
            let distance = place.distance(player);
            changes.push(MapChange::Cell(offset, CellChange::Clear));
            let Some(&symbol) = self.symbols.get(&place).filter(|_| distance <= self.sight) else {
                continue;
            };
            if self.sight < 5 && distance == self.sight {
                changes.push(MapChange::Cell(offset, CellChange::Light(63)));
            }
            for (shown, _, layer, _) in LEGEND {
                if shown == '.' || shown == symbol || (shown == '@' && place == player) {
                    let sprite = Some(Sprite::Face(FaceId(shown as u16)));
                    changes.push(MapChange::Cell(offset, CellChange::Layer(layer, sprite)));
                }
            }
        }
        self.world.map.apply(changes, &self.world.faces);
    }

    pub fn put(&mut self, x: i32, y: i32, symbol: char) {
        self.symbols.insert(Point::new(x, y), symbol);
        self.scroll(Point::default());
    }

    pub fn set(&mut self, stat: Stat, value: i64) {
        self.world.stats.apply(StatChange::Number(stat, value));
    }

    pub fn start(&mut self, goal: Goal) -> Travel {
        Travel::new(goal, &self.world, &mut self.classifier)
    }

    pub fn advance(&mut self, travel: &mut Travel, is_answered: bool) -> Progress {
        travel.advance(&self.world, &mut self.classifier, is_answered, self.now)
    }

    pub fn go(&mut self, goal: Goal) -> Progress {
        let mut travel = self.start(goal);
        self.finish(&mut travel)
    }

    pub fn finish(&mut self, travel: &mut Travel) -> Progress {
        for _ in 0..1_000 {
            match self.advance(travel, true) {
                Progress::Step(direction) => self.scroll(direction.offset()),
                end => return end,
            }
            self.trail.push(self.world.map.player());
        }
        panic!("the journey does not end");
    }

    pub fn trodden_symbols(&self) -> String {
        self.trail.iter().map(|place| self.symbols.get(place).unwrap_or(&' ')).collect()
    }

    pub fn names_at(&mut self, x: i32, y: i32) -> Vec<String> {
        let looks = things_at(&self.world, &mut self.classifier, Point::new(x, y));
        looks.iter().map(|look| look.name.as_str().to_owned()).collect()
    }
}
