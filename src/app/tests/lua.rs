//! Lua scripts, and every snippet in their guide.

use std::cell::Cell;

use super::*;
use crate::game::profile::{Change, Profile};
use crate::script::ScriptFile;
use crate::script::shipped::SCRIPTS;
use crate::testing::mill::{PLAYER_TAG, items, stats};

const GUIDE: &str = include_str!("../../../docs/scripting.md");

/// Time passes only by being read, so that no test depends on the machine.
pub fn cpu_time() -> Duration {
    thread_local!(static TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) });
    TIME.set(TIME.get() + Duration::from_micros(20));
    TIME.get()
}

impl TestApp {
    pub(super) fn loads(&mut self, sources: &[&str]) -> &mut Self {
        let file = |(index, source): (usize, &&str)| ScriptFile {
            name: format!("/keys/{}.lua", ["vera", "other"][index]),
            source: source.to_string(),
        };
        let files: Vec<_> = sources.iter().enumerate().map(file).collect();
        self.app.game.load_scripts(&files, true, self.now);
        self.wait(20)
    }

    fn hears(&mut self, text: &str) -> &mut Self {
        self.receive(format!("drawextinfo 0 14 4 {text}").as_bytes())
    }

    /// What has been printed since it was last asked.
    pub(super) fn printed(&mut self) -> Vec<String> {
        self.wait(50);
        let messages = &self.app.game.world().messages;
        let own = messages.iter().filter(|entry| entry.message.topic.kind == 20);
        let texts = own.map(|entry| entry.message.plain_text()).collect();
        self.app.game.with_client(self.now, |client| client.world.messages.clear());
        texts
    }
}

fn with(source: &str) -> TestApp {
    let mut game = TestApp::in_the_mill();
    game.loads(&[source]);
    game
}

fn snippets(language: &str) -> Vec<&'static str> {
    let blocks = GUIDE.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)).collect()
}

#[test]
fn every_snippet_of_the_guide_does_what_it_says() {
    let ([keymap], [recover, snack, visit, reactions]) =
        (&snippets("toml")[..], &snippets("lua")[..])
    else {
        panic!("a snippet has no test");
    };
    let mut game = TestApp::with_files(&[("keys/global.toml", keymap), ("keys/vera.lua", recover)]);
    game.receive(&stats(&[(23, 4)])).input("\x1b[15~").wait(30).receive(&stats(&[(23, 6)]));
    assert_eq!(game.shows("Ready.").take_sent(), ["use_skill praying"; 2]);

    let mut game = with(snack);
    game.types("snack").receive(&stats(&[(18, 990)])).shows("Better.");
    assert_eq!(game.take_sent(), ["apply 23"]);

    let mut game = with(visit);
    game.types("note oats").types("visit oats").shows("oats is in Old (Mill)");
    assert_eq!(game.wait(1000).take_sent(), ["apply"]);
    assert_eq!(game.types("visit rye").shows("nothing like `rye`").take_sent(), [""; 0]);

    let mut game = with(reactions);
    game.hears("You killed moth.").hears("You killed newt.").shows("Kills 2, last newt");
    assert_eq!(
        game.types("sd").shows("Look out: kobold").take_sent(),
        ["search", "search", "disarm"]
    );
}

#[test]
fn script_reads_stats_items_spells_and_the_map() {
    let mut game = with(
        "local stats, seen = game.stats, game.in_view()
         print(stats.hp, stats.name, stats.resistances.fire, #game.inventory(), game.inventory()[1].locked)
         print(game.ground()[1].name, game.ground()[2].weight, game.container(), game.spells()[1].name)
         print(seen[2].name, seen[2].class, seen[2].x, seen[2].y, game.position().x)
         print(game.tile(0, -2).blocks, game.tile(0, -2).things[1].class, game.tile(0, 1).blocks)",
    );
    assert_eq!(
        game.printed(),
        [
            "31 Vera -30 4 true",
            "meal chest nil nil kindle",
            "kobold creature 2 -1 0",
            "true wall false"
        ]
    );
}

#[test]
fn results_that_a_script_asks_for_are_returned_and_open_no_list() {
    let mut game = with(
        "game.alias('find', 'say mine')
         local stairs = game.find('stairs')[1]
         print(stairs.kind, stairs.map, stairs.x, stairs.y, #game.places(), #game.find('rye'))",
    );
    assert!(!game.wait(200).screen().contains("Found for"));
    assert_eq!(game.printed(), ["place /mill 2 1 1 0"]);
    game.loads(&["game.alias('oats', 'find stairs')"]).types("oats").shows("Found for `stairs`");
}

#[test]
fn travel_returns_how_it_has_ended() {
    let mut game = with("function trip(line) print('ended', game.travel(line)) end");
    game.types("lua trip resume").shows("ended false There is no journey");
    game.types("lua trip go rye").shows("ended false You know of nothing like `rye`.");
    game.types("note oats").types("lua trip go oats").shows("ended true");
    game.types("lua trip >").shows("Travelling").press("%").shows("ended false A key was pressed.");
    game.types("lua trip search").shows("`game.travel` takes `go TEXT`");
}

#[test]
fn script_travels_to_the_result_that_it_has_chosen() {
    let mut game = with("function trip(line) print('ended', game.travel(line)) end");
    game.types("lua trip go-result 1").shows("ended false There is no result 1.");
    game.types("note stairs").wait(200);
    game.loads(&["local found = game.find('stairs')
         print(found[1].kind, found[2].kind, (game.travel('go-result 1')), game.travel('go-result 3'))
         game.travel('go-result 2')"]);
    assert_eq!(
        game.wait(200).shows("Travelling").printed().last().unwrap(),
        "note place true false There is no result 3. `find TEXT` and `places` give results."
    );
}

#[test]
fn journey_that_another_replaces_ends_for_its_script() {
    for other in ["game.run('go rye')", "game.travel('go rye')"] {
        let mut game = TestApp::in_the_mill();
        game.loads(&["print(game.travel('>'))", &format!("game.wait(0.05) {other}")]).wait(200);
        assert!(game.printed().contains(&"false Another journey has begun.".into()), "{other}");
    }
}

#[test]
fn handler_of_a_new_map_gets_that_maps_name() {
    let mut game = with("game.on('map', function() print(game.map().id, game.map().name) end)");
    game.server.map = "Loft (/mill/loft) in The Marches".into();
    game.receive(b"newmap").receive(b"map2 ").wait(100);
    assert_eq!(game.printed(), ["/mill/loft Loft"]);
}

#[test]
fn type_stubs_name_the_whole_api() {
    let stubs = include_str!("../../../keymaps/scripts/types/glyphfire.lua");
    let mut game = with(
        "for name in pairs(game) do print(name == 'stats' and '@field stats ' or 'game.' .. name .. '(') end
         for _, fields in ipairs { game.stats, game.inventory()[1], game.spells()[1], game.in_view()[1], game.tile(0, 0), game.map(), game.places()[1] } do
           for name in pairs(fields) do print('@field ' .. name) end
         end",
    );
    let names = game.printed();
    assert!(names.len() > 80, "{names:?}");
    for name in names {
        assert!(stubs.contains(&name), "{name}");
    }
}

#[test]
fn running_script_is_shown_gives_way_to_keys_and_ends_on_escape() {
    let mut game = with("function drone() while true do game.send('search') end end");
    game.server.lag = 300 * MILLISECOND;
    game.types("lua drone").shows("drone esc cancels").take_sent();
    assert_eq!(game.input("l").take_sent(), ["east"]);
    game.press("\x1b").take_sent();
    assert!(!game.wait(1000).screen().contains("cancels"));
    assert_eq!((game.take_sent(), game.app.game.scripts().lua.poll_timeout()), (vec![], None));
}

#[test]
fn waits_end_on_a_time_a_condition_and_a_message_that_came_before_the_acknowledgement() {
    let mut game = with(
        "game.wait(1) print('time')
         print(game.wait_until(function() return game.stats.hp == 5 end))
         game.send('look')
         print(game.wait_message('^A (%a+) and a (%a+)'))
         print(game.wait_until(function() end, 1), game.wait_message('never', 1))",
    );
    assert_eq!(game.wait(800).printed(), [""; 0]);
    assert_eq!(game.wait(200).printed(), ["time"]);
    assert_eq!(game.app.game.scripts().lua.poll_timeout(), None, "a condition needs no timer");
    game.receive(&stats(&[(1, 5)])).wait(1).hears("A moth and a newt.");
    assert_eq!(game.printed(), ["true", "moth newt"]);
    assert_eq!(game.wait(2000).printed(), ["false nil"]);
}

#[test]
fn wait_passes_through_a_coroutine_of_the_scripts_own() {
    let mut game = with(
        "for word in coroutine.wrap(function() game.send('a') coroutine.yield('one') end) do print(word) end",
    );
    assert_eq!((game.printed(), game.take_sent()), (vec!["one".into()], vec!["a".into()]));
}

#[test]
fn events_tell_of_items_and_maps_and_a_busy_handler_misses_none() {
    let mut game = with(
        "game.on('item', function(item, change) print(item.name, change) end)
         game.on('map', function() print('map') end)
         game.on('message', function(message) game.send('say ' .. message.text) end)",
    );
    game.receive(&items(PLAYER_TAG, &[(24, 0, 1, 11, "awl", 1, 100)])).wait(1);
    game.receive(b"upditem \x80\0\0\0\x18\0\0\0\x02").wait(1).receive(b"delitem \0\0\0\x18");
    assert_eq!(game.printed(), ["awl added", "awl changed", "awl removed"]);
    assert_eq!(game.receive(b"newmap").printed(), ["map"]);
    assert_eq!(
        game.hears("a").hears("b").hears("c").wait(200).take_sent(),
        ["say a", "say b", "say c"]
    );
}

#[test]
fn what_a_trigger_captures_stays_one_command_for_the_server() {
    let mut game = with("game.trigger('^echo (.*)', game.send)");
    game.hears("echo script sh").hears("echo say a;exit\nexit").wait(200);
    assert_eq!(game.take_sent(), ["script sh", "say a;exit exit"]);
}

#[test]
fn script_acts_while_a_list_is_open() {
    let mut game =
        with("game.on('map', function() game.run('item apply oatcake') game.run('north') end)");
    game.press("z").receive(b"newmap").wait(100).shows("kindle");
    assert_eq!(game.take_sent(), ["apply 23", "north"]);
}

#[test]
fn script_cannot_reach_a_file_a_program_or_a_dangerous_command() {
    assert_eq!(
        with("print(io, os, require, load, dofile, loadfile, debug, package)").printed(),
        [["nil"; 8].join(" ")]
    );
    for call in [
        "game.run('script sh')",
        "game.run('bind x')",
        "game.run('savedefaults')",
        "game.run('command script sh') game.run('accept')",
        "game.send('delete')",
        "game.run('QUIT')",
        r"game.send('del\1ete')",
        "game.run('cmd ncom 123456delete')",
        "game.run('command cmd reply y') game.run('accept')",
    ] {
        let mut game = with(&format!("\n{call} print('went on')"));
        let printed = game.printed();
        assert!(
            matches!(&printed[..], [only] if only.starts_with("vera.lua:2: ")),
            "{call}: {printed:?}"
        );
        assert_eq!(game.take_sent(), [""; 0]);
    }
}

#[test]
fn runaway_function_ends_with_its_line_and_the_rest_of_its_file_lives() {
    for (body, cause) in [
        ("while true do end", "without a wait"),
        ("while true do pcall(function() while true do end end) end", "without a wait"),
        ("while true do xpcall(error, function() while true do end end) end", "without a wait"),
        (
            "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
            "without a wait",
        ),
        ("return bad()", "without a wait"),
        ("local s = 'x' while true do s = s .. s end", "MB of memory"),
        ("while true do pcall(string.rep, 'x', 1 << 30) end", "MB of memory"),
        ("setmetatable({}, { __gc = function() while true do end end })", "`__gc`"),
        ("game.send(5)", "write `game.send"),
        ("game.on('stast', print)", "did you mean `stats`"),
        ("error({})", "table"),
    ] {
        let mut game =
            with(&format!("function good() print('fine') end\nfunction bad() {body} end"));
        let printed = game.types("lua bad").types("lua good").printed();
        let is_right = |fault: &str| fault.starts_with("vera.lua:2: ") && fault.contains(cause);
        assert!(
            matches!(&printed[..], [fault, fine] if is_right(fault) && fine == "fine"),
            "{body}: {printed:?}"
        );
    }
}

#[test]
fn runaway_handler_is_switched_off_and_a_hoarding_file_unloaded() {
    let mut game = with("game.on('message', function() while true do end end)");
    assert!(game.hears("a").printed()[0].ends_with("off until `reload`"));
    assert_eq!(game.hears("b").printed(), [""; 0]);

    let mut game =
        with("hoard = {} while true do hoard[#hoard + 1] = ('x'):rep(99999) .. #hoard end");
    assert!(game.printed()[1].contains("to free its memory"));
    assert_eq!(game.app.game.scripts().lua.poll_timeout(), None);
}

#[test]
fn file_that_no_longer_compiles_keeps_its_last_good_version() {
    let mut game = with("function hum() print('old') end");
    let printed = game.loads(&["\nfunction hum( print('new') end"]).types("lua hum").printed();
    assert!(printed[0].starts_with("vera.lua:2: ") && printed[1] == "old", "{printed:?}");
}

#[test]
fn store_is_shared_by_files_and_survives_a_restart() {
    let mut game = TestApp::in_the_mill();
    game.loads(&[
        "store.sets = { melee = { 'flail', 2, 1.5, true } } function grow() store.sets.bow = {} end",
        "store.seen = #store.sets.melee",
    ]);
    let mut profile = Profile::default();
    for intent in game.types("lua grow").app.take_intents() {
        if let Intent::Remember(change @ Change::Stored { .. }) = intent {
            profile.apply(change);
        }
    }
    let mut game = TestApp::in_the_mill();
    let profile = Profile::parse(&serde_json::to_string(&profile).unwrap()).unwrap();
    for (owner, store) in profile.stores {
        let values = store.into_iter().map(|(key, value)| (key, Some(value))).collect();
        game.app.game.handle_saved(Change::Stored { owner, values });
    }
    game.loads(&["print(store.seen, type(store.sets.bow), table.unpack(store.sets.melee))"]);
    assert_eq!(game.printed(), ["4 table flail 2 1.5 true"]);
}

#[test]
fn store_that_cannot_be_saved_says_why() {
    for (source, reason) in [
        ("store.f = print", "holds a function"),
        ("store.t = store", "inside itself"),
        ("store.t = { [7] = 1 }", "neither a list"),
        ("local t = {} for _ = 1, 30 do t = { t, t } end store.t = t", "more than 64 KB"),
    ] {
        let printed = with(source).printed();
        assert!(printed[0].contains(reason), "{printed:?}");
    }
}

#[test]
fn command_that_could_never_be_called_is_refused() {
    for name in ["north", "items", "bind", "move"] {
        let printed = with(&format!("game.alias('{name}', 'search')")).printed();
        assert!(printed.concat().ends_with("choose another name"), "{name}: {printed:?}");
    }
}

#[test]
fn alias_calls_another_scripts_command_by_lua() {
    let mut game = TestApp::in_the_mill();
    game.loads(&["game.alias('g', 'lua greet')", "game.command('greet', print)"]);
    assert_eq!(game.types("g Bob").printed(), ["Bob"]);
}

pub(super) fn with_shipped(name: &str) -> TestApp {
    with(SCRIPTS.iter().find(|(known, _)| *known == name).unwrap().1)
}

#[test]
fn shipped_heal_drinks_a_potion() {
    let mut game = with_shipped("heal");
    game.receive(&items(PLAYER_TAG, &[(24, 0, 1, 11, "healing potion", 1, 651)]));
    assert_eq!(game.receive(&stats(&[(1, 2)])).wait(100).take_sent(), ["apply 24"]);
}

#[test]
fn shipped_disarm_heeds_every_trap_of_one_try() {
    let verdict = |tries: &[&[&str]]| {
        let mut game = with_shipped("disarm");
        game.server.lag = Duration::from_millis(10);
        game.input("'traps 1\r");
        let mut answers = [&["You spot a pin!"][..]].into_iter().chain(tries.iter().copied());
        for _ in 0..100 {
            if !game.take_sent().is_empty() {
                for text in answers.next().unwrap() {
                    game.hears(text);
                }
            }
            game.wait(1);
        }
        game.printed()
    };
    let (success, failure) = ("You successfully disarm the pin!", "You fail to disarm the saw.");
    assert_eq!(verdict(&[&[success, failure], &[success]]), ["Traps disarmed: 2."]);
    assert_eq!(
        verdict(&[&[success, failure, "In fact, you set it off!"]]),
        ["A trap went off. Stopped."]
    );
}
