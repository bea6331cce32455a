//! The jobs with items. Each is played from what the screen shows, and checked in the recording.

use serde_json::Value;

use crate::support::game::{DEFAULTS, PLAY_SCREEN};
use crate::support::relay_host::as_vera;
use crate::support::sshd::save_vera;
use crate::support::{Home, Player, Server, replay_json};

/// What the player has brought back from a dungeon and means to sell.
const LOOT: [&str; 6] = ["dagger", "mace", "spear", "helmet", "leather_armour", "3 gem"];

/// What the player also carries unlocked, and means to keep. The axe is wielded.
const KEPT: [(&str, &str); 3] =
    [("axe identified 1", "axe"), ("2 food", "food ration"), ("5 platinacoin", "platinum coin")];

struct Job {
    player: Player,
    keys: usize,
    _home: Home,
    _server: Server,
}

impl Job {
    /// A new warrior, for whom a dungeon master has given these commands.
    fn start(program: &str, commands: &[String]) -> Self {
        let (server, home) = (Server::start(), Home::new());
        save_vera(&server);
        let login = as_vera(home.command(program), &server.address);
        let mut player = Player::recorded(login, DEFAULTS.size, &home);
        let commands: Vec<_> = commands.iter().map(String::as_str).collect();
        player.sees(PLAY_SCREEN).sees("@").arranges(&commands);
        Self { player, keys: 0, _home: home, _server: server }
    }

    fn presses(&mut self, keys: &str) -> &mut Player {
        self.keys += keys.len();
        self.player.types(keys)
    }

    /// What follows the marks in the open list's row for this item, with the row's letter.
    fn row(&mut self, name: &str) -> (String, String) {
        let find = |player: &Player| {
            let screen = player.screen();
            let rows = screen.lines().rev().take_while(|row| !row.starts_with('─'));
            rows.into_iter().find_map(|row| {
                let (start, rest) = row.split('│').next()?.split_once(name)?;
                let mut words = start.split([' ', '+', '›']);
                let letter =
                    words.find(|it| it.len() == 1 && it.as_bytes()[0].is_ascii_alphabetic());
                Some((letter?.to_owned(), rest.to_owned()))
            })
        };
        find(self.player.waits_for(name, |player| find(player).is_some())).unwrap()
    }

    /// The names of the carried items, with whether each is in use.
    fn inventory(&mut self) -> Vec<(String, bool)> {
        let state = replay_json(&self.player.settles().recording, &[]);
        let item = |it: &Value| {
            (it["name"].as_str().unwrap().into(), it["flags"].as_u64().unwrap() & 0xf != 0)
        };
        state["inventory"].as_array().unwrap().iter().map(item).collect()
    }
}

/// The warrior has found an axe, finds out that it hits harder than the sword in hand, and wields it.
pub fn pick_weapon(program: &str, is_new: bool) -> usize {
    let mut job = Job::start(program, &["create axe identified 1 magic 2".into()]);
    if is_new {
        job.presses("w").sees("better dam +");
        let (letter, comparison) = job.row("axe +2");
        assert!(comparison.contains("better dam +"), "{comparison}");
        job.presses(&letter);
    } else {
        // The two weapons head the list, so ticking both is shorter than examining each.
        job.presses("i");
        let (letter, _) = job.row("axe +2");
        job.presses("  \re").sees("axe +2 (dam+").sees("(wielded) (dam+");
        // The answer may open a pager, which has to be closed.
        if !job.player.watches_for(std::time::Duration::from_secs(1)).screen().contains(PLAY_SCREEN)
        {
            job.presses("\x1b").sees(PLAY_SCREEN);
        }
        job.presses(&format!("i{letter}a"));
    }
    job.player.sees("You wield");
    assert!(job.inventory().contains(&("axe +2".into(), true)));
    job.keys
}

/// The warrior stands in a shop, sells six things, keeps three others, and is back on the map.
pub fn sell_loot(program: &str, is_new: bool) -> usize {
    let things = LOOT.into_iter().chain(KEPT.map(|(thing, _)| thing));
    let commands = things.map(|it| format!("create {it}"));
    let commands: Vec<_> = commands.chain(["goto /scorn/shops/generalshop".into()]).collect();
    let mut job = Job::start(program, &commands);
    job.player.commands("apply axe").does("u").does("k");
    let before = job.inventory();
    if is_new {
        job.presses("$").sees(&format!("{} ticked", LOOT.len()));
        job.presses("\r");
    } else {
        // Ticking all and sparing three beats ticking six. `dropall` is longer, keeps gems and sells the axe.
        job.presses("i*");
        for (_, name) in KEPT {
            let (letter, _) = job.row(name);
            job.presses(&letter);
        }
        job.presses("\rd").sees("You receive");
        job.presses("\x1b");
    }
    job.player.sees(PLAY_SCREEN);
    let after = job.inventory();
    let sales = job.player.received("drawextinfo 0 9 3 You receive ");
    let gone: Vec<_> = before.iter().filter(|it| !after.contains(it)).collect();
    assert_eq!((sales.len(), gone.len()), (LOOT.len(), LOOT.len()), "{gone:?}");
    assert!(gone.iter().all(|(name, _)| KEPT.iter().all(|(_, kept)| kept != name)), "{gone:?}");
    job.keys
}
