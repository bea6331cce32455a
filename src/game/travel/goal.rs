//! Where a walk on one map is going, and the route that takes it there.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::road::Road;
use super::route::{NoRoute, Route};
use super::terrain::{Passability, Rules, Terrain};
use super::unseen::Voids;
use crate::faces::things::Survey;
use crate::faces::{Class, Classifier};
use crate::game::maps::Kind;
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::world::World;
use crate::world::marks::Mark;

/// Heading for a goal with no known way, a walk may lose this many tiles to look round an obstacle.
const MAX_DETOUR: u32 = 8;

/// How far `<` and `>` look.
const WAYS_RADIUS: i32 = 48;

const MAX_OBSTACLES_NAMED: usize = 5;

#[derive(Clone, Debug)]
pub enum Goal {
    /// Any tile of the area, or else a tile beside it.
    Place(Area),
    /// Like `Place`, but through the unseen too. Holds the least distance so far.
    Toward(Area, u32),
    /// All that is unseen, or on maps that adjoin without end, all within this area.
    Explore(Option<Area>),
    Fork(Box<Road>),
    /// Each gap in the walls of these areas, in the hope of a hidden exit. Holds the tiles tried.
    WayOut([Area; 2], Vec<Point>),
}

/// What a goal has to say instead of a route.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Arrived,
    /// The names of what stands between the player and the rest, with how often each does.
    Explored {
        obstacles: String,
        is_all: bool,
    },
    NoWay {
        obstacle: Option<Text>,
    },
}

impl Goal {
    /// Leaves `route` as it is if it still serves. An empty route means that the walk has arrived.
    pub fn plan(
        &mut self,
        route: &mut Route,
        terrain: &mut Terrain,
        rules: &Rules,
        voids: &Voids,
    ) -> Result<(), Ending> {
        let (player, end) = (terrain.start(), route.destination());
        let is_at_edge = |terrain: &mut Terrain| end.is_some_and(|end| voids.is_edge(terrain, end));
        *route = match self {
            Self::Place(_) if route.is_clear(terrain) => return Ok(()),
            Self::Place(area) => {
                to_area(terrain, *area, rules).map_err(|no| no_way(terrain, voids, *area, &no))?
            }
            Self::Toward(area, least) => {
                *least = area.distance(player).min(*least);
                let is_serving = is_at_edge(terrain) || end.is_some_and(|it| area.contains(it));
                if is_serving && route.is_clear(terrain) {
                    return Ok(());
                }
                toward(terrain, voids, *area, *least, rules)?
            }
            Self::Explore(_) if is_at_edge(terrain) && route.is_clear(terrain) => return Ok(()),
            Self::Explore(limit) => {
                let is_end = |terrain: &mut Terrain, place| {
                    limit.is_none_or(|limit| limit.contains(place)) && voids.is_edge(terrain, place)
                };
                Route::search(terrain, None, is_end).map_err(|no| {
                    let is_all =
                        no.is_exhausted && !no.reached.iter().any(|&it| voids.is_edge(terrain, it));
                    Ending::Explored {
                        obstacles: list(obstacles(terrain, voids, &no.reached)),
                        is_all,
                    }
                })?
            }
            Self::WayOut(areas, tried) => {
                tried.push(player);
                let is_gap = |terrain: &mut Terrain, place: Point| {
                    let mut sides = place.neighbours().into_iter().step_by(2);
                    areas.iter().any(|area| area.contains(place))
                        && !tried.contains(&place)
                        && sides.any(|side| !terrain.tile(side).is_seen)
                };
                Route::search(terrain, None, is_gap).or(Err(Ending::NoWay { obstacle: None }))?
            }
            Self::Fork(road) => {
                road.advance(terrain, voids);
                let goal = road.goal(terrain, voids);
                if end == Some(goal) && route.is_clear(terrain) {
                    return Ok(());
                }
                to_area(terrain, goal.into(), rules)
                    .map_err(|no| no_way(terrain, voids, goal.into(), &no))?
            }
        };
        Ok(())
    }
}

/// Whether `place` ends a walk to `area`: it is one of the goal's tiles, or beside it if none can be stood on.
fn arrival_test(
    terrain: &mut Terrain,
    area: Area,
    rules: &Rules,
) -> impl Fn(Point) -> bool + use<> {
    let player = terrain.start();
    let is_free = |place: &Point| {
        let is_taken = terrain.creature(*place).is_some() || terrain.tile(*place).has_spell;
        *place == player || terrain.is_walkable(*place) && !is_taken
    };
    let tiles = if rules.goal.is_empty() { area.points().collect() } else { rules.goal.clone() };
    let free = tiles.into_iter().filter(is_free).collect_vec();
    move |place| if free.is_empty() { area.distance(place) <= 1 } else { free.contains(&place) }
}

fn to_area(terrain: &mut Terrain, area: Area, rules: &Rules) -> Result<Route, NoRoute> {
    let is_there = arrival_test(terrain, area, rules);
    Route::search(terrain, Some(area), |_, place| is_there(place))
}

/// Heads for the edge of the unseen that lies best on the way, and at last for the nearest tile.
fn toward(
    terrain: &mut Terrain,
    voids: &Voids,
    area: Area,
    least: u32,
    rules: &Rules,
) -> Result<Route, Ending> {
    let is_seen = area.points().any(|place| terrain.map().is_seen(place));
    // Looking for a way to what lies just behind a counter would lead out of the shop.
    let may_look = !is_seen || area.distance(terrain.start()) > 2 * MAX_DETOUR;
    let is_there = arrival_test(terrain, area, rules);
    let is_end = |terrain: &mut Terrain, place| {
        let is_near = may_look && area.distance(place) <= least.saturating_add(MAX_DETOUR);
        is_there(place) && (is_seen || !voids.is_edge(terrain, place))
            || is_near && voids.is_edge(terrain, place)
    };
    Route::search(terrain, Some(area), is_end).or_else(|no| {
        let player = terrain.start();
        let free = no.reached.iter().filter(|&&it| terrain.creature(it).is_none());
        let nearest = free.min_by_key(|&&it| (area.distance(it), it.distance(player), it.x, it.y));
        let nearest = nearest.copied().filter(|&place| place != player);
        let route =
            nearest.map(|it| Route::search(terrain, Some(it.into()), |_, place| place == it));
        route.and_then(Result::ok).ok_or_else(|| no_way(terrain, voids, area, &no))
    })
}

fn no_way(terrain: &mut Terrain, voids: &Voids, area: Area, no: &NoRoute) -> Ending {
    let obstacles = obstacles(terrain, voids, &no.reached).into_iter();
    let nearest = obstacles.min_by_key(|(place, _)| (area.distance(*place), place.x, place.y));
    Ending::NoWay { obstacle: nearest.map(|(_, name)| name) }
}

/// What stands between the reached tiles and others that are unseen or could be walked on.
fn obstacles(
    terrain: &mut Terrain,
    voids: &Voids,
    reached: &FxHashSet<Point>,
) -> Vec<(Point, Text)> {
    let around = reached.iter().flat_map(|place| place.neighbours());
    let rim: FxHashSet<_> = around.filter(|place| !reached.contains(place)).collect();
    let named = rim.into_iter().filter_map(|place| {
        let bars_the_way = place.neighbours().into_iter().any(|near| {
            !reached.contains(&near)
                && (terrain.is_walkable(near) || voids.hides_something(terrain, near))
        });
        // A mat or a teleporter leads to more of the map, though not to a tile beside it.
        let leads_on = terrain.tile(place).passability == Passability::Portal;
        Some((place, (bars_the_way || leads_on).then(|| terrain.obstacle(place))??))
    });
    named.collect()
}

fn list(obstacles: Vec<(Point, Text)>) -> String {
    let counts = obstacles.into_iter().map(|(_, name)| name).counts().into_iter();
    let commonest = counts.sorted_by_key(|(name, count)| (usize::MAX - count, name.clone()));
    let mut names = commonest.take(MAX_OBSTACLES_NAMED).map(|(name, count)| match count {
        1 => name.to_string(),
        _ => format!("{name} ({count})"),
    });
    names.join(", ")
}

/// The nearest way up or else out, or the nearest way down. One that can be reached comes first.
pub fn nearest_way(
    world: &World,
    classifier: &mut Classifier,
    is_up: bool,
    landing: Point,
) -> Option<Area> {
    let (map, mut ways) = (&world.map, Vec::new());
    let window = Area::from(map.player()).grown(WAYS_RADIUS);
    Survey::new(world, classifier).visit(window.low, window.size(), |thing| {
        let is_hole = thing.look.class == Class::Exit && thing.look.kind == "pit";
        let is_way_back = thing.area().distance(landing) <= 2;
        let rank = match (Kind::of(thing.look), is_up) {
            (Some(Kind::Up), true) | (Some(Kind::Down), false) => 0,
            _ if thing.look.kind == "mat" => return,
            (Some(Kind::Exit | Kind::Portal), true) if !is_hole => 2 - u8::from(is_way_back),
            (Some(Kind::Exit | Kind::Portal), false) if is_hole => 1,
            (Some(Kind::Exit), false) if !is_way_back => 2,
            (Some(Kind::Building), false) => 2,
            _ => return,
        };
        ways.push((rank, thing.area()));
    });
    let hidden = map.marks().iter().filter(|&(_, mark, _)| mark == Mark::WalkOnExit && is_up);
    ways.extend(hidden.map(|(place, ..)| (1, Area::from(place))));
    ways.sort_by_key(|&(rank, area)| (rank, area.distance(map.player()), area.low.y, area.low.x));

    let rules = Rules::default();
    let mut terrain = Terrain::new(Survey::new(world, classifier), &rules);
    let reachable = ways.chunk_by(|a, b| a.0 == b.0).find_map(|ways| {
        let beside =
            |place| ways.iter().map(|&(_, area)| area).find(|area| area.distance(place) <= 1);
        let route = Route::search(&mut terrain, None, |_, place| beside(place).is_some()).ok()?;
        beside(route.destination().unwrap_or(map.player()))
    });
    reachable.or(ways.first().map(|&(_, area)| area))
}
