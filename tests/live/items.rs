//! Facts, selling and gathering, directly and through a relay.

use serde_json::{Value, json};

use crate::support::headless::{Bot, Reply};
use crate::support::sshd::save_vera;
use crate::support::{GLYPHFIRE, Home, Server, packets};

/// Plays in a new world for each way of connecting.
fn both_ways(play: impl Fn(&mut Bot)) {
    for way in [&["--direct"][..], &["--via-command", "glyphfire relay"]] {
        let (server, home) = (Server::start(), Home::new());
        save_vera(&server);
        let recording = home.path("game.jsonl");
        let login = [&server.address, "--account", "ada", "--character", "Vera", "--record"];
        let arguments = [&login[..], &[recording.to_str().unwrap()], way].concat();
        play(&mut Bot::start(GLYPHFIRE, &arguments, &home));
        let recorded = [packets(&recording, "c2s"), packets(&recording, "s2c")].concat();
        let is_query =
            |it: &Vec<u8>| it.starts_with(b"examine ") || it.starts_with(b"drawextinfo 0 10 14 ");
        assert!(!recorded.is_empty() && !recorded.iter().any(is_query));
    }
}

fn named<'v>(items: &'v Value, name: &str) -> Option<&'v Value> {
    items.as_array().unwrap().iter().find(|it| it["name"] == name)
}

fn first(reply: &Reply, kind: &str) -> Value {
    reply.of(kind).next().unwrap().clone()
}

#[test]
#[ignore = "needs the real server"]
fn gear_is_compared_and_loot_is_sold_for_what_was_offered() {
    both_ways(|vera| {
        vera.does("dm secret");
        vera.does("create axe identified 1 magic 2;create dagger;create 3 gem");
        vera.does("create poison;goto /scorn/shops/generalshop;nodm");
        let gear = vera.does("wield");
        assert_eq!(gear.lines().count(), 0);
        let gear = first(&gear, "found");
        let axe = named(&gear["results"], "axe +2").unwrap();
        assert!(axe["compared"][0]["better"][0].as_str().unwrap().starts_with("dam +"), "{axe}");
        assert!(vera.does("wield axe").is_ok && !vera.does("quaff booze").is_ok);
        assert!(vera.does("sell all").reason.starts_with("No shop buys here."));

        vera.does("northeast;north");
        let wares = first(&vera.does("sell"), "found")["results"].take();
        let loot = wares.as_array().unwrap().iter().filter(|it| it["proposed"] == true);
        let offers: Vec<_> = loot.map(|it| it["facts"]["price"].as_u64().unwrap()).collect();
        let before = first(&vera.does("state"), "state")["money"].as_u64().unwrap();
        assert!(vera.does("sell all").is_ok && offers.len() == 2, "{wares}");
        let after = first(&vera.does("state"), "state");
        assert_eq!(after["money"], json!(before + offers.iter().sum::<u64>()));
        assert!(named(&after["inventory"], "axe +2").is_some());

        assert!(!vera.does("loot").is_ok, "what was sold lies here, unpaid");
        vera.does("take dagger");
        vera.does("appraise");
        assert!(first(&vera.does("state"), "state")["unpaid"].as_u64().unwrap() > 0);
    });
}

#[test]
#[ignore = "needs the real server"]
fn scattered_loot_is_gathered_with_no_pickup_rules() {
    both_ways(|vera| {
        vera.does("dm secret");
        vera.does("goto /world/world_106_116");
        vera.does("create 3 gem;create dagger;create apple;nodm");
        for line in ["drop diamond", "south", "south", "drop dagger", "drop apple", "north"] {
            vera.does(line);
        }
        let carried = |vera: &mut Bot| {
            let state = first(&vera.does("state"), "state");
            ["diamond", "dagger", "apple"].map(|it| named(&state["inventory"], it).is_some())
        };
        assert_eq!(carried(vera), [false; 3]);
        let reply = vera.does("loot");
        assert!(reply.is_ok, "{reply:?}");
        assert_eq!(carried(vera), [true; 3]);
    });
}
