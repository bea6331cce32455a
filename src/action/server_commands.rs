//! The server's commands that a player may want, for help, completion and the palette.
//!
//! Unlisted commands are sent just the same. A trailing space marks a command that needs an argument.

pub static SERVER_COMMANDS: &[(&str, &str)] = &[
    ("apply", "Use what you stand on: stairs, door, lever, sign"),
    ("take", "Pick up the top item that you stand on"),
    ("examine", "Examine what you stand on"),
    ("stay", "Stay for a moment"),
    ("stay fire", "Fire or cast at yourself"),
    ("search", "Search for traps"),
    ("disarm", "Disarm the traps that you found"),
    ("brace", "Hold your ground, for worse defence and less experience; or stop"),
    ("ready_skill throwing", "Get ready to throw"),
    ("use_skill praying", "Pray"),
    ("rotateshoottype", "Ready the next ranged attack"),
    ("rotateshoottype -1", "Ready the previous ranged attack"),
    ("say ", "Say something to those nearby"),
    ("chat ", "Say something to every player"),
    ("shout ", "Shout to every player"),
    ("tell ", "Tell one player something"),
    ("reply ", "Answer the last tell"),
    ("gsay ", "Say something to your party"),
    ("me ", "Act something out"),
    ("party ", "Form, join or leave a party"),
    ("cast ", "Ready a spell by name"),
    ("invoke ", "Cast a spell at once"),
    ("ready_skill ", "Ready a skill by name"),
    ("use_skill ", "Use a skill at once"),
    ("drop ", "Drop all that matches a name"),
    ("dropall", "Drop all that is unlocked, worn gear too, but food, money, keys and gems"),
    ("get ", "Pick up all that matches a name"),
    ("mark ", "Mark an item, for a skill or scroll to work on"),
    ("lock ", "Lock or unlock an item by name"),
    ("rename ", "Name an item: <ITEM> to <NAME>, with the brackets"),
    ("empty ", "Empty a container onto the ground, or into the open one"),
    ("throw ", "Throw something by name"),
    ("use ", "Use two items together: ITEM with ITEM"),
    ("afk", "Say that you are away, or back"),
    ("applymode ", "Choose when gear is swapped for you"),
    ("body", "Show what your body can wear"),
    ("bowmode ", "Choose how arrows are aimed"),
    ("help commands", "List the server's commands"),
    ("hiscore", "Show the high scores"),
    ("killpets", "Kill all your pets"),
    ("listen ", "Choose how much the server tells you"),
    ("mapinfo", "Name this map"),
    ("maps", "List the maps in use"),
    ("motd", "Show the message of the day"),
    ("peaceful", "Switch whether you attack the players that you walk into"),
    ("petmode ", "Choose how your pets behave"),
    ("save", "Save your character now"),
    ("showpets", "List your pets"),
    ("statistics", "Show your natural and highest stats"),
    ("time", "Tell the game's time"),
    ("title ", "Choose a title"),
    ("usekeys ", "Choose which keys are tried on doors"),
    ("version", "Show the server's version"),
    ("whereabouts", "Show which regions players are in"),
    ("who", "List the players"),
    ("wimpy ", "Flee blindly below this percentage of your health"),
];

/// More of the server's commands, emotes among them, so that none is reported as a typo.
const OTHER_NAMES: &str = "account accountpasswd bleed blush bounce bow burp cackle chuckle clap \
    cointoss cough cringe cry dance delete dm fire_stop flip frown gasp giggle glare grin groan \
    growl hiccup hug inventory kiss knowledge language laugh lick nod nudge orcknuckle \
    output-count output-sync party_rejoin passwd pickup players poke pout prepare puke quest quit \
    resistances rotatespells rules run_stop scream search-items shake shiver shrug sigh sing \
    skills slap smile smirk snap sneeze snicker sniff snore sound spit strut sulk thank think \
    twiddle unarmed_skill wave whereami whistle wink yawn";

/// The first word of every command that is known here.
pub fn names() -> impl Iterator<Item = &'static str> {
    let described = SERVER_COMMANDS.iter().filter_map(|(command, _)| command.split(' ').next());
    described.chain(OTHER_NAMES.split(' '))
}
