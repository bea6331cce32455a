//! What is played. A scenario fails if the server did not let it happen.

use std::time::Duration;

use crate::support::game::Game;
use crate::support::scorn_walk;

pub struct Scenario {
    pub name: &'static str,
    /// Whether the bytes are given for each of [`STEPS`] steps, or for the whole.
    pub is_walk: bool,
    /// Sets the scene, and is not counted.
    pub prepare: fn(&mut Game),
    pub play: fn(&mut Game),
}

pub const STEPS: usize = 100;
pub const SCORN_WALK: &str = "Scorn walk";

/// Long legs to the east and west, which a terminal scrolls least well.
const SECOND_ROUTE: &str = "l13 k4 h13 j4 n3 j8 y3 k8 u4 l9 b4 h9 l12 b3 h3";
/// Never flees, and hits seldom and softly, so that the player lives.
const FEEBLE: &str = "run_away 0 dam 1 wc 24 randomitems none";
const BLOWS: usize = 60;
const CASTS: usize = 5;

pub static SCENARIOS: [Scenario; 5] = [
    Scenario {
        name: SCORN_WALK,
        is_walk: true,
        prepare: |_| {},
        play: |game| game.walks(&scorn_walk()),
    },
    Scenario { name: "second walk", is_walk: true, prepare: |_| {}, play: walk_the_second_route },
    Scenario { name: "fight", is_walk: false, prepare: summon_foes, play: fight },
    Scenario { name: "large spell", is_walk: false, prepare: ready_a_cone, play: cast },
    Scenario { name: "standing still", is_walk: false, prepare: |_| {}, play: stand_for_a_minute },
];

fn walk_the_second_route(game: &mut Game) {
    let legs = SECOND_ROUTE.split(' ').map(|leg| leg.split_at(1));
    let keys = legs.flat_map(|(key, length)| vec![key.to_owned(); length.parse().unwrap()]);
    game.walks(&keys.collect::<Vec<_>>());
}

/// An ogre to the east that outlasts the fight, and orcs that crowd round a well-warded player.
fn summon_foes(game: &mut Game) {
    game.commands(&["dm secret", "addexp Vera 500000"]);
    game.commands(&["create amulet name ward resist_physical 90", "apply ward"]);
    game.commands(&[&format!("create ogre stand_still 1 hp 9000 maxhp 9000 {FEEBLE}")]);
    game.steps("h");
    game.commands(&[format!("create orc {FEEBLE}").as_str(); 4]);
    game.commands(&["nodm"]);
}

fn fight(game: &mut Game) {
    let before = game.tally();
    (0..BLOWS).for_each(|_| game.does("l"));
    let (after, screen) = (game.tally(), game.player.screen());
    assert!(after.messages - before.messages >= BLOWS / 4, "there was no fight:\n{screen}");
    assert!(screen.contains("ogre") && after.steps == before.steps, "it broke off:\n{screen}");
}

/// Outside the town, whose streets block magic. A dungeon master never runs out of mana.
fn ready_a_cone(game: &mut Game) {
    game.commands(&["dm secret", "create skill_pyromancy can_use_skill 1"]);
    game.commands(&["addexp Vera 5000000 pyromancy", "learn_spell dragonbreath"]);
    game.commands(&["goto /world/world_106_116", "cast dragonbreath"]);
}

fn cast(game: &mut Game) {
    for _ in 0..CASTS {
        let before = game.tally().map_bytes;
        game.does("fj");
        game.player.watches_for(Duration::from_secs(4));
        let flames = game.tally().map_bytes - before;
        assert!(flames > 500, "only {flames} bytes of map:\n{}", game.player.screen());
    }
}

fn stand_for_a_minute(game: &mut Game) {
    game.player.watches_for(Duration::from_secs(60));
}
