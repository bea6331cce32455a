//! English words that say what a face depicts. The lists are model-labelled.

use wildmatch::WildMatch;

use super::Category;
use crate::faces::facts::{Band, Class, PLAIN};

/// The bands on which the words count, the class and kind that they give, and the words. A `*`
/// lets a word be the start or the end of a compound.
type Entry = (&'static [Band], Class, &'static str, &'static [&'static str]);

const FLOOR: &[Band] = &[Band::Floor];
const GROUND: &[Band] = &[Band::Floor, Band::Fixed];
const FIXED: &[Band] = &[Band::Fixed];
const ITEM: &[Band] = &[Band::Item];
const FLYING: &[Band] = &[Band::Flying];
const DOOR_BANDS: &[Band] = &[Band::Fixed, Band::Living];
const GENERATOR_BANDS: &[Band] = &[Band::Fixed, Band::Item, Band::Living];

/// The first entry that matches decides, so a `wall_door` is a door and a `lava_bridge` a bridge.
#[rustfmt::skip]
const ENTRIES: &[Entry] = &[
    (FLYING, Class::Effect, PLAIN, &["spell", "effect"]),
    (ITEM, Class::Item, "potion", &["potion*", "elixir", "balm", "vial", "phial", "flask"]),
    (GENERATOR_BANDS, Class::Generator, PLAIN, &["gen", "generator", "generate", "spawner"]),
    (ITEM, Class::Generator, PLAIN, &["*gen", "nest", "*hive", "lair", "den", "*cave"]),
    // A creature's name often has a spell's word in it.
    (FLYING, Class::Creature, PLAIN, &[
        "drag*", "*dragon", "*drake", "wyvern", "elem*", "*demon", "*devil", "*angel", "*spirit",
        "*ghost", "wraith", "witch", "giant", "golem", "*bird", "*hawk", "eagle", "crow", "bat",
        "*fly", "wasp", "moth", "beetle", "ant", "imp", "sprite", "serpent", "lord", "king", "queen",
    ]),
    (FLYING, Class::Effect, PLAIN, &[
        "*bolt", "*bullet", "*storm", "*blast", "*missile", "*arrow", "*beam", "ray", "*wave",
        "*cloud", "*burst", "*splash", "*shower", "*spray", "*breath", "explosion", "lightning",
        "fireball", "snowball", "ball", "mana*", "meteor", "comet", "aura", "cone", "nova", "rune",
    ]),
    (FLYING, Class::Scenery, "fog", &["smoke", "steam", "rain"]),
    (FIXED, Class::Scenery, "fog", &["fog", "mist", "smoke", "steam", "rain"]),

    (FIXED, Class::Scenery, "hatch", &["trapdoor", "hatch"]),
    (FIXED, Class::Door, "locked", &["locked"]),
    (DOOR_BANDS, Class::Door, PLAIN, &["*door", "door*"]),
    (FIXED, Class::Door, PLAIN, &["*door*"]),
    (FIXED, Class::Door, "gate", &["*gate", "gate*", "grate", "portcullis"]),
    (FIXED, Class::Door, "spikes", &["spike*"]),
    (GROUND, Class::Floor, "bridge", &["*bridge*", "ford", "pier", "dock", "jetty"]),
    (FIXED, Class::Wall, "hedge", &["hedge*"]),
    (FIXED, Class::Wall, PLAIN, &["*wall*", "*window*", "*fence*", "palisade", "rampart"]),
    (FIXED, Class::Exit, "down", &["stair*", "*stairs", "ladder*", "steps"]),
    (FIXED, Class::Exit, "portal", &["*portal", "teleport*", "vortex"]),
    (FIXED, Class::Exit, "pit", &["*hole", "pit", "well", "shaft"]),
    (FIXED, Class::Exit, "mat", &["mat"]),
    (FIXED, Class::Exit, PLAIN, &["exit", "entrance", "archway"]),
    (FIXED, Class::Building, PLAIN, &["ruins", "hovel*", "tent", "wagon"]),
    (FIXED, Class::Wall, "rock", &["cave", "cavern", "mine", "cliff*"]),

    (GROUND, Class::Floor, "road", &["*road*", "*path", "street", "trail"]),
    (FLOOR, Class::Floor, "lava", &["lava", "magma"]),
    (FIXED, Class::Water, "lava", &["lava"]),
    (FLOOR, Class::Water, "shallows", &["shallow*"]),
    (GROUND, Class::Water, PLAIN, &["sea", "ocean", "*lake", "river*", "*water", "moat", "stream"]),
    (FLOOR, Class::Floor, "swamp", &["*swamp*", "*marsh*", "bog", "fen", "mire"]),
    (FLOOR, Class::Floor, PLAIN, &["*floor*", "*marble*", "tile*", "carpet*", "cobble*"]),
    (FLOOR, Class::Floor, "hills", &["hill*"]),
    (FLOOR, Class::Floor, "mountain", &["*mountain*"]),
    (FLOOR, Class::Floor, "tree", &["*forest*", "woods", "*tree", "trees", "jungle", "evergreen*"]),
    (FLOOR, Class::Floor, "brush", &["*brush", "bush*", "scrub", "fern*"]),
    (FLOOR, Class::Floor, "grass", &["*grass*", "meadow", "steppe", "farm*", "lawn"]),
    (FLOOR, Class::Floor, "ice", &["ice", "snow*", "glacier", "tundra"]),
    (FLOOR, Class::Floor, "earth", &["dirt*", "earth", "sand", "beach", "desert", "dune*", "mud"]),

    (FIXED, Class::Building, "shop", &["*shop*", "store", "market*"]),
    (FIXED, Class::Building, "bank", &["bank"]),
    (FIXED, Class::Building, "inn", &["inn", "hotel"]),
    (FIXED, Class::Building, "pub", &["tavern", "pub"]),
    (FIXED, Class::Building, "guild", &["*guild*"]),
    (FIXED, Class::Building, "temple", &["*temple", "*church", "chapel", "cathedral", "shrine"]),
    (FIXED, Class::Building, "keep", &["*castle", "*palace", "keep", "fort", "fortress"]),
    (FIXED, Class::Building, "tower", &["*tower"]),
    (FIXED, Class::Building, "town", &["city", "town", "village"]),
    (FIXED, Class::Building, "ship", &["*ship", "*boat", "galleon"]),
    (FIXED, Class::Building, PLAIN, &["*house*", "hut", "cottage", "manor", "barn", "library"]),
    (FIXED, Class::Scenery, "lever", &["lever", "handle", "switch"]),
    (FIXED, Class::Scenery, "button", &["button", "pedestal"]),
    (FIXED, Class::Scenery, "sign", &["sign*", "*sign"]),
    (FIXED, Class::Scenery, "altar", &["altar*"]),
    (FIXED, Class::Scenery, "trap", &["*trap", "rune"]),
    (FIXED, Class::Scenery, "statue", &["*statue", "pillar*", "column"]),
    (FIXED, Class::Scenery, "fountain", &["*fountain"]),
    (FIXED, Class::Scenery, "grave", &["grave*", "tomb*", "coffin"]),
    (FIXED, Class::Scenery, "tree", &["*tree", "trees", "palm", "oak", "pine"]),
    (FIXED, Class::Scenery, "table", &["*table", "counter"]),
    (FIXED, Class::Scenery, "shelf", &["*shelf", "bookcase"]),
    (FIXED, Class::Scenery, "furniture", &["*chair", "bed", "bench", "desk", "throne", "barrel"]),
    (FIXED, Class::Scenery, "lamp", &["lamp*", "torch", "brazier", "candle*"]),

    (ITEM, Class::Item, "scroll", &["*scroll*", "letter", "note", "parchment"]),
    (ITEM, Class::Item, "book", &["*book*", "tome", "grimoire"]),
    (ITEM, Class::Item, "key", &["key", "keys"]),
    (ITEM, Class::Item, "ring", &["ring"]),
    (ITEM, Class::Item, "amulet", &["amulet*", "talisman", "necklace", "pendant"]),
    (ITEM, Class::Item, "wand", &["wand", "rod", "staff"]),
    (ITEM, Class::Item, "container", &["chest", "bag", "*sack", "pouch", "*box", "quiver"]),
    (ITEM, Class::Item, "missile", &["*arrow", "bolt", "dart"]),
    (ITEM, Class::Item, "bow", &["*bow", "sling"]),
    (ITEM, Class::Item, "weapon", &[
        "*sword*", "*axe", "*blade", "dagger", "knife", "mace", "*hammer", "*spear", "club", "flail",
        "halberd", "lance", "sabre", "scimitar", "whip",
    ]),
    (ITEM, Class::Item, "armour", &[
        "*armour", "*armor", "*mail", "*shield", "*helm*", "*boots", "shoes", "*cloak", "robe",
        "glove*", "gauntlet*", "bracer*", "girdle", "belt", "crown", "hat",
    ]),
    (ITEM, Class::Item, "money", &["*coin*", "money"]),
    (ITEM, Class::Item, "gem", &["gem*", "jewel", "diamond", "ruby", "emerald", "sapphire", "pearl"]),
    (ITEM, Class::Item, "food", &[
        "food", "*bread", "*cake", "cheese", "*apple", "*berry", "*fruit", "*fish", "meat", "wine",
        "mushroom",
    ]),
    (ITEM, Class::Item, "flesh", &["corpse", "heart", "liver", "eye", "wing", "skin", "tooth"]),
];

/// Only the last word counts, since a `rock_troll` is no rock.
pub(super) fn rolls(words: &[String]) -> bool {
    const THINGS: [&str; 7] = ["barrel", "boulder", "cask", "crate", "keg", "rock", "wheelbarrow"];
    words.last().is_some_and(|word| THINGS.contains(&word.as_str()))
}

pub(super) fn read(words: &[String], band: Option<Band>) -> Option<Category> {
    let has = |patterns: &[&str]| {
        let mut globs = patterns.iter().map(|pattern| WildMatch::new(pattern));
        !words.is_empty() && globs.any(|glob| words.iter().any(|word| glob.matches(word)))
    };
    let &(_, class, kind, _) = ENTRIES.iter().find(|(bands, _, _, patterns)| {
        band.is_none_or(|band| bands.contains(&band)) && has(patterns)
    })?;
    let kind = match kind {
        "down" if has(&["up", "upward*"]) => "up",
        PLAIN if class == Class::Wall && has(&["weak", "cracked"]) => "weak",
        _ => kind,
    };
    Some(Category { class, kind })
}
