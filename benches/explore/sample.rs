//! Draws the maps, and the squares by which each is entered.

use fastrand::Rng;
use itertools::Itertools;

use crate::truth::{OVERWORLD, Place, Point, World};
use crate::{Options, entrances};

/// The overworld's tiles are a third of all maps, but are much alike and slow to explore.
const MAPS_FOR_EACH_TILE: usize = 20;

pub struct Draw {
    pub map: String,
    /// Those where exits land, in a random order, and then the default entry.
    pub entrances: Vec<Place>,
    pub seed: u64,
}

pub fn draw(world: &World, options: &Options) -> Vec<Draw> {
    let all = entrances::find(&world.folder, &world.archetypes);
    let draw = |path: &String| {
        // A map is entered in the same way whether it is drawn or named.
        let seed =
            path.bytes().fold(options.seed, |seed, byte| seed.rotate_left(7) ^ u64::from(byte));
        let mut squares = all.get(path).into_iter().flatten().copied().collect_vec();
        Rng::with_seed(seed).shuffle(&mut squares);
        squares.push(world.map(path).default_entry);
        let usable = squares.into_iter().unique().filter(|&at| can_stand(world, path, at));
        let entrances = usable.map(|at| Place::new(path, at)).collect_vec();
        (!entrances.is_empty()).then(|| Draw { map: path.clone(), entrances, seed })
    };
    if !options.maps.is_empty() {
        let named =
            |path| draw(path).unwrap_or_else(|| panic!("{path} has no entrance to stand on"));
        return options.maps.iter().map(named).collect();
    }
    let mut paths = all.keys().collect_vec();
    Rng::with_seed(options.seed).shuffle(&mut paths);
    let (tiles, others): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|it| it.starts_with(OVERWORLD));
    let tile_count = options.count / MAPS_FOR_EACH_TILE;
    println!(
        "Seed {}: {tile_count} of {} overworld tiles, and {} of {} other maps that can be entered.",
        options.seed,
        tiles.len(),
        options.count - tile_count,
        others.len()
    );
    let tiles = tiles.into_iter().filter_map(draw).take(tile_count);
    tiles.chain(others.into_iter().filter_map(draw)).take(options.count).collect()
}

/// Rules out the open sea, and maps that only pass a player on to another.
pub fn can_stand(world: &World, path: &str, at: Point) -> bool {
    let square = world.square(path, at);
    world.map(path).contains(at) && square.top.is_some() && square.can_be_landed_on()
}
