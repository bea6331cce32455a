//! Where to step to reach an enemy, and from where a shot would hit nothing else.

use itertools::Itertools;

use crate::faces::Sighting;
use crate::game::travel::{Route, Terrain};
use crate::protocol::{Area, Direction, Point};
use crate::text::Text;
use crate::world::attitudes::Attitude;

/// How far from its line a spell may hurt: a cone widens, and a ball bursts.
const SPELL_SPREAD: u32 = 6;

/// A creature can walk a tile towards the line while an arrow flies this many.
const FLIGHT_PER_STEP: u32 = 4;

pub struct Tactics<'a> {
    pub terrain: Terrain<'a>,
    /// Those that may be attacked: creatures and then generators, each nearest first.
    pub enemies: Vec<&'a Sighting>,
    /// Those that a shot must not come near.
    pub bystanders: Vec<&'a Sighting>,
    /// Whether what is ready may spread, as a spell does.
    pub spreads: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shot {
    pub direction: Direction,
    /// The tiles up to the enemy's, and that one.
    pub line: Vec<Point>,
}

pub fn direction_to(offset: Point) -> Option<Direction> {
    Direction::ALL.into_iter().find(|direction| direction.offset() == offset)
}

impl Tactics<'_> {
    /// The tile to step at: an enemy's if one is adjacent, or else the first on the way to one.
    pub fn approach(&mut self) -> Option<Point> {
        let player = self.terrain.start();
        self.enemies.chunk_by(|one, other| one.class == other.class).find_map(|enemies| {
            let beside = |tile: Point| enemies.iter().find(|it| it.place.distance(tile) <= 1);
            beside(player).map(|enemy| enemy.place).or_else(|| {
                Route::search(&mut self.terrain, None, |_, it| beside(it).is_some())
                    .ok()?
                    .next_step()
            })
        })
    }

    /// A shot at the nearest enemy that has a clear line.
    pub fn shot(&mut self) -> Option<Shot> {
        let Self { terrain, enemies, bystanders, spreads } = self;
        shot_from(terrain.start(), terrain, enemies, bystanders, *spreads)
    }

    /// The way to the nearest tile that has a shot.
    pub fn way_to_shot(&mut self) -> Option<Route> {
        let Self { terrain, enemies, bystanders, spreads } = self;
        let has_shot = |terrain: &mut Terrain, place| {
            shot_from(place, terrain, enemies, bystanders, *spreads).is_some()
        };
        Route::search(terrain, None, has_shot).ok()
    }

    /// The name of the bystander nearest to the enemy, if only bystanders prevent every shot.
    pub fn endangered(&mut self) -> Option<Text> {
        let (bystanders, enemy) = (std::mem::take(&mut self.bystanders), *self.enemies.first()?);
        let nearest = bystanders.iter().min_by_key(|it| it.place.distance(enemy.place))?;
        (self.shot().is_some() || self.way_to_shot().is_some()).then(|| nearest.name.clone())
    }
}

fn shot_from(
    from: Point,
    terrain: &mut Terrain,
    enemies: &[&Sighting],
    bystanders: &[&Sighting],
    spreads: bool,
) -> Option<Shot> {
    enemies.iter().find_map(|enemy| {
        let (Point { x, y }, distance) = (enemy.place - from, enemy.place.distance(from) as usize);
        let is_in_line = x == 0 || y == 0 || x.abs() == y.abs();
        let direction = direction_to(Point::new(x.signum(), y.signum())).filter(|_| is_in_line)?;
        let (step, map) = (direction.offset(), terrain.map());
        let tiles = std::iter::successors(Some(from + step), |&place| Some(place + step));
        // A shot that misses flies on.
        let mut line = tiles
            .take(map.view().width.max(map.view().height).into())
            .take_while(|&place| place == enemy.place || !terrain.tile(place).is_wall)
            .collect_vec();
        let endangers = |other: &&Sighting| {
            let spread = if spreads && other.attitude != Attitude::Pet { SPELL_SPREAD } else { 0 };
            line.iter().zip(0..).any(|(&tile, flown)| {
                Area::of_head(other.head, other.size).distance(tile)
                    <= spread.max(1 + flown / FLIGHT_PER_STEP)
            })
        };
        let is_open = |&tile: &Point| map.is_in_sight(tile) && !terrain.tile(tile).stops_shots();
        let is_clear = line.len() >= distance && line[..distance - 1].iter().all(is_open);
        (is_clear && !bystanders.iter().any(endangers)).then(|| {
            line.truncate(distance);
            Shot { direction, line }
        })
    })
}
