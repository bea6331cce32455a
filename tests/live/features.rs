//! Shops, containers, dialogue, spells, travel and reconnecting.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::support::{Home, PASSWORD, Player, Server, replay_json};

fn vera_after(commands: &[&str]) -> (Server, Home, Player) {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_in_scorn(&server, &home, (80, 24));
    vera.arranges(commands);
    (server, home, vera)
}

/// The flags of the carried item with this in its name.
fn carried(player: &Player, name: &str) -> Option<u64> {
    let state = replay_json(&player.recording, &[]);
    let mut items = state["inventory"].as_array()?.iter();
    items.find(|item| item["name"].as_str().unwrap().contains(name))?["flags"].as_u64()
}

const UNPAID: u64 = 0x200;

#[test]
#[ignore = "needs the real server"]
fn item_is_sold_and_bought_back() {
    // Starting money is random, and sometimes too little.
    let (_server, _home, mut vera) = vera_after(&[
        "create dagger name bodkin",
        "create 100 platinacoin",
        "goto /scorn/shops/generalshop",
    ]);
    vera.does("u").settles();
    vera.types("i/bodkin\rd").sees("You receive").closes();
    vera.types("g/bodkin\r").sees("unpaid").types("t").closes();
    vera.waits_for("the dagger in hand", |vera| {
        carried(vera, "bodkin").is_some_and(|flags| flags & UNPAID != 0)
    });

    vera.types("v/mat\r").sees("You paid");
    vera.waits_for("it to be hers", |vera| {
        carried(vera, "bodkin").is_some_and(|flags| flags & UNPAID == 0)
    });
}

#[test]
#[ignore = "needs the real server"]
fn coins_go_into_a_chest_on_the_ground_and_come_out() {
    let (_server, _home, mut vera) =
        vera_after(&["create chest_2", "create 50 silvercoin name groat name_pl groats"]);
    vera.types("i/chest\rd")
        .waits_for("the drop", |vera| carried(vera, "chest").is_none())
        .closes();
    vera.types("c").sees("In the chest").types("\t/groats\r20p").sees("30 groats");
    vera.types("\t\t").sees("20 groats").types("a5t").sees("15 groats");
    vera.types("\t").sees("35 groats");
}

#[test]
#[ignore = "needs the real server"]
fn carried_sack_opens_in_one_action() {
    let (_server, _home, mut vera) = vera_after(&[]);
    vera.types("i/sack\ro").sees("In the sack");
}

#[test]
#[ignore = "needs the real server"]
fn npc_reply_is_picked_by_number() {
    let (_server, _home, mut vera) = vera_after(&["goto /start/newbieshouse"]);
    for key in "jjjjjjjjhhh".chars() {
        vera.steps(&key.to_string());
    }
    vera.does("\"hi\r").sees("Press 1 to 3 to answer.").does("2");
    assert_eq!(vera.commands_sent().last().unwrap(), "say no");
}

#[test]
#[ignore = "needs the real server"]
fn spell_is_readied_from_a_quick_slot_and_cast() {
    let (server, home) = (Server::start(), Home::new());
    let mut vera = Player::new_of_class("sorcerer", &server, &home, (80, 24));
    vera.arranges(&["learn_spell magic bullet", "goto /world/world_106_116"]);
    vera.types("z/bullet\r\x1bOQ").sees("Quick slot 2").types("r").sees("Ready magic bullet");
    vera.commands("ready_skill literacy")
        .sees("Ready literacy")
        .does("q2")
        .sees("Ready magic bullet");
    assert!(
        std::fs::read_to_string(home.path(".local/share/glyphfire/profile.json"))
            .unwrap()
            .contains("cast magic bullet")
    );

    let mana = |vera: &Player| replay_json(&vera.recording, &[])["stats"]["mana"].as_i64().unwrap();
    vera.waits_for("mana", |vera| mana(vera) > 0).waits_for("a cast to spend some", |vera| {
        let before = mana(vera);
        mana(vera.does("z/bullet\ru")) < before
    });
}

#[test]
#[ignore = "needs the real server"]
fn travel_goes_to_the_cursor_and_explore_sets_out() {
    let (_server, _home, mut vera) = vera_after(&["goto /start/newbieshouse"]);
    vera.types("x").sees("here:").types("hhh").sees("3 W:").types("\x1b").sees("? help");
    let before = vera.steps_taken();
    // A creature that wanders into view may stop it, and then the player sets out again.
    vera.waits_for("three steps", |vera| {
        let left = 3 - (vera.steps_taken() - before).min(3);
        left == 0
            || vera.does(&format!("x{}\r", "j".repeat(left))).sees("? help").steps_taken()
                >= before + 3
    });
    assert_eq!(vera.steps_taken(), before + 3);
    vera.waits_for("ten more", |vera| vera.does("o").sees("? help").steps_taken() >= before + 13);
}

#[test]
#[ignore = "needs the real server"]
fn one_key_reconnects_and_a_changed_password_holds() {
    let (server, home, mut vera) = vera_after(&["addexp Vera 100"]);
    vera.types("\x03").ends();
    // On 1.75 a second login to an account disconnects the first.
    let login = |password: &str| {
        home.glyphfire(&[&server.address, "--account", "ada"]).env("GLYPHFIRE_PASSWORD", password)
    };
    let mut vera = Player::spawn(login(PASSWORD).args(["--character", "Vera"]), (80, 24));
    vera.sees("100/2.0k");
    let mut other = Player::spawn(login(PASSWORD), (80, 24));
    other.sees("Choose a character");
    vera.sees("The connection is lost").sees("100/2.0k");
    vera.types("\r").sees("? help").sees("100/2.0k").types("\x03").ends();

    other.sees("The connection is lost").types("\r").sees("enter play");
    other
        .types("G\r")
        .sees("Old password")
        .types(&format!("{PASSWORD}\rnewer\rnewer\r"))
        .sees("The password is changed.");
    other.types("jj\r").sees("Its password").types("Nobody\rpw").sees("**").types("\r").waits_for(
        "a refusal",
        |other| {
            other
                .screen()
                .lines()
                .any(|row| row.contains("› Character") && !row.trim_end().ends_with("Nobody"))
        },
    );
    Player::spawn(login("newer"), (80, 24)).sees("Choose a character");
}

#[test]
#[ignore = "needs the real server"]
fn public_list_is_fetched_only_when_asked_and_its_server_is_remembered() {
    let (server, home, mirror) =
        (Server::start(), Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    home.configure(&format!(
        "server-lists = ['http://127.0.0.1:1/', 'http://{}/']",
        mirror.local_addr().unwrap()
    ));
    let mut player = Player::spawn(home.glyphfire(&[]), (80, 24));
    player.sees("fetch the list");
    mirror.set_nonblocking(true).unwrap();
    assert!(mirror.accept().is_err(), "nothing was asked for yet");

    player.types("\x1b[A\r").sees("fetching");
    mirror.set_nonblocking(false).unwrap();
    let (mut request, _) = mirror.accept().unwrap();
    assert!(request.read(&mut [0; 4096]).unwrap() > 0);
    let fields = server.address.replace(':', "\nport=");
    let page = format!(
        "START_SERVER_DATA\nhostname={fields}\ntext_comment=The test marches\nEND_SERVER_DATA\n"
    );
    write!(request, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{page}", page.len()).unwrap();

    player
        .sees("The test marches")
        .types("\x1b[B\r")
        .waits_for("the visit's record", |_| {
            home.path(".local/share/glyphfire/profile.json").exists()
        })
        .types("\x03")
        .ends();
    Player::spawn(home.glyphfire(&[]), (80, 24))
        .sees(&format!("{}  played before", server.address));
}

#[test]
#[ignore = "needs the real server"]
fn save_bed_leads_to_the_list_and_another_account_can_take_the_character() {
    let (server, home, mut vera) =
        vera_after(&["addexp Vera 100", "goto /start/newbieshouse", "create bed_save", "drop bed"]);
    vera.sees("bed").types("a").sees("Choose a character").sees("level 1").types("\x03").ends();

    let mut heir = Player::spawn(home.glyphfire(&[&server.address]), (80, 24));
    heir.sees("Create a new account")
        .types("\x1b[A\rodo\rpw\rpw\r")
        .sees("New character")
        .types("\x1b");
    heir.sees("Choose a character")
        .types(&format!("j\rVera\r{PASSWORD}\r"))
        .sees("once more")
        .types("\r");
    heir.sees("The character is added.").types("\r").sees("100/2.0k");
}
