//! Map memory and travel, in Scorn.

use crate::support::headless::Bot;
use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, Server};

const SQUARE: &str = "/world/world_105_115";

fn vera(server: &Server, way: &[&str], home: &Home) -> Bot {
    let login = [&*server.address, "--account", "ada", "--character", "Vera"];
    Bot::start(GLYPHFIRE, &[&login, way].concat(), home)
}

/// A townsman may stand in the way for long, and a dog may pass for a monster.
#[track_caller]
fn travels(bot: &mut Bot, line: &str) -> String {
    let mut reasons = Vec::new();
    for _try in 0..10 {
        let reply = bot.does(line);
        if reply.is_ok {
            return reply.reason;
        }
        reasons.push(reply.reason);
    }
    panic!("`{line}` does not end: {reasons:?}");
}

fn distance_to(bot: &mut Bot, text: &str) -> Option<u64> {
    bot.does(&format!("find {text}")).of("found").next()?["results"][0]["distance"].as_u64()
}

#[test]
#[ignore = "needs the real server"]
fn what_is_learnt_through_a_relay_leads_the_way_in_a_later_direct_game() {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let mut bot = vera(&server, &["--via-command", "glyphfire relay"], &home);
    bot.does("note pump");
    // Only a hidden look can have given this name.
    travels(&mut bot, "go bank of skud");
    assert_eq!(bot.map, SQUARE);
    bot.does("apply");
    assert_eq!(bot.map, "/scorn/shops/bank");
    bot.does("note counter");
    travels(&mut bot, "go pump");
    assert_eq!(bot.map, SQUARE);
    drop(bot);

    let mut bot = vera(&server, &["--direct"], &home);
    travels(&mut bot, "go counter");
    assert_eq!(bot.map, "/scorn/shops/bank");
    assert!(distance_to(&mut bot, "counter").is_some_and(|steps| steps <= 1));
}

#[test]
#[ignore = "needs the real server"]
fn exploring_a_house_with_hidden_exits_ends_inside_it() {
    let (server, home) = (Server::start(), Home::new());
    save_vera(&server);
    let mut bot = vera(&server, &[], &home);
    bot.does("dm secret");
    bot.does("server_speed 10000");
    bot.does("nodm");
    travels(&mut bot, "go gem shop");
    bot.does("apply");
    let shop = bot.map.clone();
    assert!(travels(&mut bot, "explore").starts_with("Nothing more to explore."));
    assert!(shop != SQUARE && bot.map == shop, "{shop} {}", bot.map);
}
