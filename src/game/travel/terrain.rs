//! Where it is safe to walk, and what a step costs. Tiles are classified on demand, a patch at a time.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::faces::things::Survey;
use crate::faces::{Class, Look};
use crate::game::maps::Kind;
use crate::protocol::{Area, Extent, Point};
use crate::text::Text;
use crate::world::map::Map;
use crate::world::marks::Mark;

const SIDE: i32 = 16;
const PATCH: Extent = Extent::new(SIDE as u16, SIDE as u16);

const MAX_LINE_OF_EXITS: usize = 50;

// What a route would rather walk round, in steps.
const BESIDE_HOSTILE_COST: u32 = 4;
const CREATURE_COST: u32 = 8;
const DOOR_COST: u32 = 15;
const SPELL_COST: u32 = 30;
const STAIRS_COST: u32 = 30;
const BLOCKED_COST: u32 = 200;

/// Ordered from best to worst. A tile takes the worst value of the things on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passability {
    #[default]
    Open,
    /// Stairs and buildings, which as a rule take only whoever applies them.
    Stairs,
    Door,
    /// A shut gate that has opened before.
    Gate,
    /// It looks free, but has not yielded before.
    Blocked,
    /// Stood on only when it is the goal.
    Exit,
    /// Stepped on only to be taken by it.
    Portal,
    Barred,
}

impl Passability {
    fn of(kind: Kind) -> Self {
        match kind {
            Kind::Up | Kind::Down | Kind::Building => Self::Stairs,
            Kind::Door => Self::Door,
            Kind::Exit => Self::Exit,
            Kind::Portal => Self::Portal,
            _ if kind.can_be_crossed() => Self::Open,
            _ => Self::Barred,
        }
    }
}

/// The server does not say what blocks sight, so this errs towards yes.
fn may_block_sight(look: &Look) -> bool {
    matches!(look.class, Class::Wall | Class::Door | Class::Building)
        || matches!(look.kind, "tree" | "hills" | "mountain" | "peak" | "fog" | "roof" | "shelf")
        || (look.blocks && look.class == Class::Scenery)
}

/// How many steps' worth of time or risk the ground adds. The server does not send the true figure.
fn slowness(look: &Look) -> u8 {
    match look.kind {
        "brush" | "hills" | "tree" => 1,
        "mountain" => 4,
        // A swamp can drown whoever lingers, and spikes rise.
        "swamp" | "spikes" => 8,
        _ => 0,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tile {
    pub is_seen: bool,
    pub passability: Passability,
    pub may_block_sight: bool,
    pub is_road: bool,
    pub is_built_on: bool,
    pub is_doorway: bool,
    /// A spell or a missile, which is waited for as a creature is.
    pub has_spell: bool,
    is_water: bool,
    /// Water on which no ship can sail.
    is_shoal: bool,
    has_ship: bool,
    pub is_wall: bool,
    /// It hurts, or the player has said to avoid it.
    is_hazard: bool,
    slowness: u8,
    /// How many ticks longer a step onto it takes.
    pub delay: u8,
}

impl Tile {
    /// Whether a step onto it is sure to move the player just there, unless a creature is in the way.
    pub fn is_plain(self) -> bool {
        self.passability == Passability::Open && !self.is_doorway && !self.has_spell
    }

    /// Whether a walker can cross it, and come to no harm.
    pub fn is_free(self) -> bool {
        self.passability <= Passability::Stairs
    }

    pub fn stops_shots(self) -> bool {
        match self.passability {
            Passability::Door | Passability::Gate | Passability::Blocked => true,
            Passability::Barred => self.is_wall || !(self.is_water || self.is_hazard),
            _ => false,
        }
    }

    /// Whether it must not be stepped on by accident.
    pub fn is_dangerous(self) -> bool {
        self.is_hazard || matches!(self.passability, Passability::Exit | Passability::Portal)
    }
}

/// A creature on a tile, as it was last seen.
#[derive(Clone, Debug)]
pub struct Creature {
    pub name: Text,
    pub is_hostile: bool,
}

/// What one journey may and may not step on, besides what the map says.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Exploring tries nothing again that has failed before.
    pub is_exploring: bool,
    /// A fighter stays in view, opens no door and pushes no creature.
    pub is_fighting: bool,
    /// Where the steps that are under way lead. Routes start there.
    pub ahead: Option<Point>,
    /// Exits that may be stood on.
    pub goal: Vec<Point>,
    /// Whether a goal may be stepped on even if that takes the player away.
    pub may_enter: bool,
    /// Tiles that have not yielded, or whose creature would not move.
    pub barred: FxHashSet<Point>,
    /// Tiles that probably hide an exit.
    pub suspects: FxHashSet<Point>,
    /// Creatures that have left sight stay here, so that a route does not swing back and forth.
    pub creatures: FxHashMap<Point, Creature>,
    /// The size of what the player is aboard. The server has the player on its top left tile.
    pub vessel: Option<Extent>,
}

pub struct Terrain<'a> {
    survey: Survey<'a>,
    rules: &'a Rules,
    patches: FxHashMap<Point, Vec<Tile>>,
    beside_hostiles: FxHashSet<Point>,
}

impl<'a> Terrain<'a> {
    pub fn new(survey: Survey<'a>, rules: &'a Rules) -> Self {
        let hostiles = rules.creatures.iter().filter(|(_, creature)| creature.is_hostile);
        let beside_hostiles = hostiles.flat_map(|(place, _)| place.neighbours()).collect();
        Self { survey, rules, patches: FxHashMap::default(), beside_hostiles }
    }

    pub fn map(&self) -> &'a Map {
        self.survey.map()
    }

    /// Where a route starts.
    pub fn start(&self) -> Point {
        self.rules.ahead.unwrap_or(self.map().player())
    }

    /// Whether the map shows a creature on `place`.
    pub fn shows_creature(&mut self, place: Point) -> bool {
        self.survey.covering(place, |thing| Some(thing.look.class)).contains(&Class::Creature)
    }

    /// What a step onto `place` costs beyond a plain one, in steps. `None` if it must not be taken.
    pub fn extra_cost(&mut self, place: Point) -> Option<u32> {
        let (tile, rules) = (self.tile(place), self.rules);
        let ship = rules.vessel.filter(|_| self.tile(self.map().player()).is_water);
        let obstacle = match tile.passability {
            _ if !tile.is_seen || rules.barred.contains(&place) => return None,
            _ if rules.is_exploring && rules.suspects.contains(&place) => return None,
            _ if rules.is_fighting && !self.is_open_to_fighter(place, tile) => return None,
            _ if let Some(size) = ship => self.has_room_for(size, place).then_some(0)?,
            Passability::Open => 0,
            Passability::Stairs | Passability::Exit if rules.goal.contains(&place) => 0,
            Passability::Portal if rules.may_enter && rules.goal.contains(&place) => 0,
            Passability::Stairs => STAIRS_COST,
            Passability::Door => DOOR_COST,
            Passability::Gate if !rules.is_exploring => DOOR_COST,
            Passability::Blocked if !rules.is_exploring => BLOCKED_COST,
            _ => return None,
        };
        let creature = match rules.creatures.get(&place) {
            Some(creature) if creature.is_hostile && self.map().is_in_sight(place) => return None,
            creature => creature.map_or(0, |_| CREATURE_COST),
        };
        let risk = u32::from(self.beside_hostiles.contains(&place)) * BESIDE_HOSTILE_COST
            + u32::from(tile.has_spell) * SPELL_COST;
        Some(u32::from(tile.slowness) + obstacle + creature + risk)
    }

    fn is_open_to_fighter(&self, place: Point, tile: Tile) -> bool {
        let map = self.map();
        map.view().contains(place - map.view_origin())
            && tile.passability <= Passability::Stairs
            && !self.rules.creatures.contains_key(&place)
    }

    /// Whether the player's ship can float with its top left tile on `place`.
    fn has_room_for(&mut self, size: Extent, place: Point) -> bool {
        let player = self.map().player();
        size.points().map(|offset| place + offset).all(|place| {
            let tile = self.tile(place);
            let is_clear = !(tile.is_shoal || tile.is_built_on || tile.is_wall || tile.is_hazard);
            size.contains(place - player) || !tile.is_seen || tile.is_water && is_clear
        })
    }

    pub fn is_walkable(&mut self, place: Point) -> bool {
        self.extra_cost(place).is_some()
    }

    /// The creature that is on `place` now.
    pub fn creature(&self, place: Point) -> Option<&'a Creature> {
        self.rules.creatures.get(&place).filter(|_| self.map().is_in_sight(place))
    }

    /// Names what keeps a walker off `place`, unless that is a wall or the like, which needs no mention.
    pub fn obstacle(&mut self, place: Point) -> Option<Text> {
        let has = |mark| self.map().marks().has(place, mark);
        let (is_avoided, is_exit, is_blocked) =
            (has(Mark::Avoid), has(Mark::WalkOnExit), has(Mark::Blocked));
        let things = self.survey.covering(place, |thing| {
            use Kind::{Door, Exit, Gate, Hazard, Portal};
            let is_notable =
                matches!(Kind::of(thing.look), Some(Door | Gate | Hazard | Exit | Portal))
                    || matches!(thing.look.class, Class::Generator | Class::Effect)
                    || thing.look.kind == "boulder";
            is_notable.then(|| thing.look.name.clone())
        });
        let creature = self.rules.creatures.get(&place).map(|creature| creature.name.clone());
        creature.or(things.into_iter().next()).or_else(|| match () {
            _ if is_avoided => Some("square to avoid".into()),
            _ if is_exit || self.rules.suspects.contains(&place) => Some("hidden exit".into()),
            _ if is_blocked || self.rules.barred.contains(&place) => Some("blocked square".into()),
            _ => None,
        })
    }

    /// The open tiles in line with two hidden exits. A map with no wall is often ringed with them.
    pub fn suspects(&mut self) -> FxHashSet<Point> {
        let (marks, mut suspects) = (self.map().marks(), FxHashSet::default());
        let is_exit = |place| marks.has(place, Mark::WalkOnExit);
        let exits = marks.iter().filter(|&(_, mark, _)| mark == Mark::WalkOnExit);
        for ((exit, ..), step) in
            exits.cartesian_product(Point::default().neighbours().into_iter().step_by(2))
        {
            let line = std::iter::successors(Some(exit + step), |&place| Some(place + step));
            if is_exit(exit - step) || is_exit(exit - step - step) {
                suspects.extend(line.take(MAX_LINE_OF_EXITS).take_while(|&place| {
                    self.tile(place).passability == Passability::Open || is_exit(place)
                }));
            }
        }
        suspects
    }

    /// The name of the ground at `place`.
    pub fn ground(&mut self, place: Point) -> Option<Text> {
        let floor = |look: &Look| (look.class == Class::Floor).then(|| look.name.clone());
        self.survey.covering(place, |thing| floor(thing.look)).into_iter().next()
    }

    pub fn tile(&mut self, place: Point) -> Tile {
        let offset = Point::new(place.x.rem_euclid(SIDE), place.y.rem_euclid(SIDE));
        let origin = place - offset;
        let patch =
            self.patches.entry(origin).or_insert_with(|| classify_patch(&mut self.survey, origin));
        PATCH.index(offset).and_then(|index| patch.get(index)).copied().unwrap_or_default()
    }
}

fn classify_patch(survey: &mut Survey, origin: Point) -> Vec<Tile> {
    let (map, marks) = (survey.map(), survey.map().marks());
    let bare = |offset| {
        let place = origin + offset;
        let is_seen = map.is_seen(place);
        let passability = match () {
            _ if !is_seen || marks.has(place, Mark::Avoid) => Passability::Barred,
            // Whoever has written a note here was not carried off at once.
            _ if marks.has(place, Mark::WalkOnExit) && marks.has(place, Mark::Note) => {
                Passability::Exit
            }
            _ if marks.has(place, Mark::WalkOnExit) => Passability::Portal,
            _ if marks.has(place, Mark::Blocked) => Passability::Blocked,
            _ => Passability::Open,
        };
        Tile { is_seen, passability, is_hazard: marks.has(place, Mark::Avoid), ..Tile::default() }
    };
    let mut tiles: Vec<_> = PATCH.points().map(bare).collect();
    survey.visit(origin, PATCH, |thing| {
        let (look, kind) = (thing.look, Kind::of(thing.look));
        for place in thing.places(map) {
            let Some(tile) = PATCH.index(place - origin).map(|index| &mut tiles[index]) else {
                continue;
            };
            let passability = match kind {
                Some(Kind::Gate | Kind::Obstacle | Kind::Wall)
                    if marks.has(place, Mark::Passed) =>
                {
                    match look.class {
                        Class::Door => Passability::Gate,
                        _ => Passability::Open,
                    }
                }
                Some(Kind::Water) => Passability::Open,
                kind => kind.map_or(Passability::Open, Passability::of),
            };
            tile.passability = tile.passability.max(passability);
            tile.may_block_sight |= may_block_sight(look);
            tile.is_road |= kind == Some(Kind::Road);
            tile.is_built_on |= kind == Some(Kind::Building);
            tile.is_wall |= kind == Some(Kind::Wall) && passability == Passability::Barred;
            tile.is_hazard |= kind == Some(Kind::Hazard);
            tile.is_water |= kind == Some(Kind::Water);
            tile.is_shoal |= matches!(look.kind, "shallows" | "lava");
            tile.has_ship |= look.kind == "ship";
            tile.has_spell |= look.class == Class::Effect;
            tile.is_doorway |= look.class == Class::Door;
            tile.delay = tile.delay.max(look.delay);
            tile.slowness = tile.slowness.max(slowness(look));
        }
    });
    // A bridge has water under it, and so has the deck of a ship.
    for tile in &mut tiles {
        match tile {
            Tile { is_road: true, .. } => {
                (tile.slowness, tile.delay, tile.is_water) = (0, 0, false)
            }
            Tile { is_water: true, has_ship: false, .. } => tile.passability = Passability::Barred,
            _ => {}
        }
    }
    tiles
}

/// The tiles of `area`, without those that are known not to enter the exit that fills it.
pub fn entrance_tiles(survey: &mut Survey, area: Area) -> Vec<Point> {
    let mut tiles: Vec<_> = area.points().collect();
    survey.visit(area.high, Extent::ONE, |thing| {
        if thing.area() == area {
            tiles.retain(|&place| thing.look.may_enter_at(thing.head - place));
        }
    });
    tiles
}

/// The building that covers `place`.
pub fn building_at(survey: &mut Survey, place: Point) -> Option<Area> {
    let buildings =
        survey.covering(place, |it| (it.look.class == Class::Building).then(|| it.area()));
    buildings.first().copied()
}
