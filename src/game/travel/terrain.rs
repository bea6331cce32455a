//! Where it is safe to walk. Tiles are classified on demand, a square patch at a time.

use std::collections::{HashMap, HashSet};

use crate::faces::things::Survey;
use crate::faces::{Class, Look};
use crate::protocol::{Direction, Extent, Point};
use crate::world::map::{FULL_LIGHT, Map};

const SIDE: i32 = 16;
const PATCH: Extent = Extent::new(SIDE as u16, SIDE as u16);

/// Ordered from best to worst. A tile takes the worst value of the things on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Passability {
    #[default]
    Open,
    /// Stepped on only on purpose.
    Entrance,
    Barred,
}

impl Passability {
    fn of(look: &Look) -> Self {
        match (look.class, look.kind) {
            _ if look.blocks => Self::Barred,
            (Class::Creature | Class::Generator | Class::Effect, _) => Self::Barred,
            (Class::Exit | Class::Building, _) => Self::Entrance,
            (_, "lava" | "trap" | "fire" | "web") => Self::Barred,
            _ => Self::Open,
        }
    }
}

/// The server does not say what blocks sight, so this errs towards yes.
fn may_block_sight(look: &Look) -> bool {
    matches!(look.class, Class::Wall | Class::Door | Class::Building)
        || matches!(look.kind, "tree" | "hills" | "mountain" | "peak" | "fog" | "roof" | "shelf")
        || (look.blocks && look.class == Class::Scenery)
}

#[derive(Clone, Copy, Debug, Default)]
struct Tile {
    is_seen: bool,
    passability: Passability,
    may_block_sight: bool,
}

pub fn neighbours(place: Point) -> [Point; 8] {
    Direction::ALL.map(|direction| place + direction.offset())
}

pub struct Terrain<'a> {
    survey: Survey<'a>,
    patches: HashMap<Point, Vec<Tile>>,
    permitted_entrances: HashSet<Point>,
    beside_creatures: HashSet<Point>,
}

impl<'a> Terrain<'a> {
    pub fn new(mut survey: Survey<'a>, goal: Option<Point>) -> Self {
        let map = survey.map();
        let mut beside_creatures = HashSet::new();
        survey.visit(map.view_origin(), map.view(), |thing| {
            if matches!(thing.look.class, Class::Creature | Class::Generator) {
                beside_creatures.extend(thing.places(map).flat_map(neighbours));
            }
        });
        // A large building's entrance tiles are the only way to or from its middle, so they may be walked on.
        let mut permitted_entrances = HashSet::from_iter(goal);
        for end in goal.into_iter().chain([map.player()]) {
            survey.visit(end, Extent::ONE, |thing| {
                if thing.look.class == Class::Building && thing.covers(map, end) {
                    permitted_entrances.extend(thing.places(map));
                }
            });
        }
        Self { survey, patches: HashMap::new(), permitted_entrances, beside_creatures }
    }

    pub fn map(&self) -> &'a Map {
        self.survey.map()
    }

    pub fn is_seen(&mut self, place: Point) -> bool {
        self.tile(place).is_seen
    }

    pub fn is_walkable(&mut self, place: Point) -> bool {
        let tile = self.tile(place);
        match tile.passability {
            Passability::Open => tile.is_seen,
            Passability::Entrance => tile.is_seen && self.permitted_entrances.contains(&place),
            Passability::Barred => false,
        }
    }

    pub fn is_beside_creature(&self, place: Point) -> bool {
        self.beside_creatures.contains(&place)
    }

    /// The unseen places in the view that nothing hides, so that going nearer would not help.
    pub fn plain_voids(&mut self) -> Vec<Point> {
        let map = self.map();
        let places = map.view().points().map(|offset| map.view_origin() + offset);
        places.filter(|&place| !self.is_seen(place) && self.has_clear_view_of(place)).collect()
    }

    fn has_clear_view_of(&mut self, place: Point) -> bool {
        let map = self.map();
        let offset = place - map.player();
        let steps = offset.x.abs().max(offset.y.abs());
        let mut has_left_the_ground = false;
        let is_lit = |near| map.cell(near).is_none_or(|cell| cell.light == FULL_LIGHT);
        (1..steps).all(|step| {
            let along = |length: i32| (2 * length * step + steps).div_euclid(2 * steps);
            let between = map.player() + Point::new(along(offset.x), along(offset.y));
            let cell = map.cell(between).filter(|cell| cell.in_sight);
            // A slanting line meets a border a few tiles before its end.
            has_left_the_ground |= cell.is_none();
            let mut around = neighbours(between).into_iter().chain([between]);
            cell.is_none_or(|cell| cell.light == FULL_LIGHT && !has_left_the_ground)
                && around.all(|near| !self.tile(near).may_block_sight)
        }) && (steps <= 1 || neighbours(place).into_iter().all(is_lit))
    }

    fn tile(&mut self, place: Point) -> Tile {
        let offset = Point::new(place.x.rem_euclid(SIDE), place.y.rem_euclid(SIDE));
        let origin = place - offset;
        let patch =
            self.patches.entry(origin).or_insert_with(|| classify_patch(&mut self.survey, origin));
        PATCH.index(offset).and_then(|index| patch.get(index)).copied().unwrap_or_default()
    }
}

fn classify_patch(survey: &mut Survey, origin: Point) -> Vec<Tile> {
    let map = survey.map();
    let bare = |offset| {
        let is_seen = map.remembered(origin + offset).is_some_and(|cell| cell.seen);
        Tile { is_seen, ..Tile::default() }
    };
    let mut tiles: Vec<_> = PATCH.points().map(bare).collect();
    survey.visit(origin, PATCH, |thing| {
        for place in thing.places(map) {
            if let Some(tile) = PATCH.index(place - origin).and_then(|index| tiles.get_mut(index)) {
                tile.passability = tile.passability.max(Passability::of(thing.look));
                tile.may_block_sight |= may_block_sight(thing.look);
            }
        }
    });
    tiles
}
