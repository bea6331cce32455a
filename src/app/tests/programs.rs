//! External scripts, with the test in the place of their processes.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use proptest::prelude::*;

use super::*;
use crate::client::tests::counted;
use crate::client::{AccountRequest, Command, ScriptId};
use crate::script::external::{ProcessRequest, Streams};
use crate::testing::mill::{CHEST, PLAYER_TAG, items, stats};
use crate::text::Secret;

/// A game in the mill, and one script.
struct Scripted {
    game: TestApp,
    id: ScriptId,
}

fn process_requests(game: &mut TestApp) -> Vec<ProcessRequest> {
    std::iter::from_fn(|| game.app.game.programs_mut().poll_process_request()).collect()
}

fn start(game: &mut TestApp, line: &str) -> ScriptId {
    match &process_requests(game.press(&format!("'script {line}\r")))[..] {
        [ProcessRequest::Start(launch)] => launch.id,
        other => panic!("{other:?}"),
    }
}

impl Scripted {
    fn new() -> Self {
        let mut game = TestApp::in_the_mill();
        Self { id: start(&mut game, "./bin/sieve fine"), game }
    }

    fn streams(&mut self) -> &mut Streams {
        self.game.app.game.programs_mut().streams_mut(self.id).unwrap()
    }

    fn wait(&mut self, milliseconds: u32) -> &mut Self {
        for _ in 0..milliseconds / 10 {
            let now = self.game.now;
            self.game.app.with_game(now, |game| game.run_programs(now));
            self.game.serve().wait(10);
        }
        self
    }

    fn writes(&mut self, lines: &str) -> &mut Self {
        self.streams().handle_output(lines.as_bytes());
        self.wait(200)
    }

    fn receive(&mut self, packet: &[u8]) -> &mut Self {
        self.game.receive(packet);
        self
    }

    fn exits(&mut self, wait_status: i32) -> &mut Self {
        self.streams().exit = Some(ExitStatus::from_raw(wait_status));
        self.streams().handle_end_of_output();
        self
    }

    fn heard(&mut self) -> Vec<String> {
        let heard = String::from_utf8(self.streams().unsent().into()).unwrap();
        self.streams().handle_sent(heard.len());
        heard.lines().map(String::from).collect()
    }

    fn messages(&self) -> Vec<String> {
        let entries = self.game.app.game.client().world.messages.iter();
        entries.map(|entry| entry.message.plain_text()).collect()
    }

    #[track_caller]
    fn told_the_player(&mut self, text: &str) -> &mut Self {
        let messages = self.messages();
        assert!(messages.iter().any(|message| message.contains(text)), "{messages:?}");
        self
    }

    fn was_ended(&mut self) -> bool {
        process_requests(&mut self.game) == [ProcessRequest::End(self.id)]
    }
}

#[test]
fn script_of_the_command_line_starts_once_for_each_character_and_ends_when_it_leaves() {
    let mut game = TestApp::connect("", Credentials::default());
    *game.app.game.programs_mut() = Programs::new(vec!["sieve  'a b'".into()]);
    assert_eq!(process_requests(game.receive(b"accountplayers \0")), []);
    for _ in 0..2 {
        let [ProcessRequest::Start(launch)] =
            &process_requests(game.receive(PLAYER).receive(PLAYER))[..]
        else {
            panic!("not started exactly once");
        };
        assert_eq!(launch.program, "sieve");
        assert_eq!(launch.arguments, ["'a", "b'"]);
        assert_eq!(launch.variables[0], ("CF_PLAYER_NAME", "Vera".into()));
        assert_eq!(launch.variables[1], ("CF_SERVER_NAME", "marches.test".into()));
        assert_eq!(
            process_requests(game.receive(b"accountplayers \0")),
            [ProcessRequest::End(launch.id)]
        );
    }
}

#[test]
fn scripts_are_listed_told_and_ended_by_number_or_name() {
    let mut script = Scripted::new();
    let other = start(&mut script.game, "grind");
    script.game.press("'scripts\r").shows("1 ./bin/sieve  fine").shows("2 grind");
    for id in ["1", "./b", "sie", "2", "3"] {
        script.game.press(&format!("'scripttell {id} go {id}\r"));
    }
    assert_eq!(script.heard(), ["scripttell go 1", "scripttell go ./b", "scripttell go sie"]);
    script.game.shows("There is no script `3`").press("'scriptkill\r").shows("Say which");
    assert_eq!(
        process_requests(script.game.press("'scriptkill gr\r")),
        [ProcessRequest::End(other)]
    );
    script.game.press("'scriptkill\r");
    assert!(script.was_ended());
}

#[test]
fn comc_of_the_clients_own_stop_is_not_shown() {
    let mut script = Scripted::new();
    script.game.input("\x1b[1;5C").wait(50);
    script.writes("watch comc\n").wait(1000).writes("issue 1 1 search\n");
    assert_eq!(script.game.take_sent(), ["run 3", "run_stop", "1 search"]);
    assert_eq!(script.heard(), ["watch comc 4 0"]);
}

#[test]
fn burst_of_draws_in_any_colour_is_shown_and_the_request_after_it_answered() {
    let mut script = Scripted::new();
    let draws: String = (0..=50).map(|colour| format!("draw {colour} hue {colour}\r\n")).collect();
    let heard = script.writes(&format!("{draws}request player\n")).heard();
    assert_eq!(heard, ["request player 7 Player: Vera the newt"]);
    assert_eq!(script.messages().iter().filter(|text| text.starts_with("hue")).count(), 51);
    script.game.shows("hue 50");
}

#[test]
fn message_is_heard_once_for_each_watch_and_by_old_scripts_in_the_old_shape() {
    let (old, new) = ("watch drawinfo 3 A moth.", "watch drawextinfo 3 14 1 A [b]moth.");
    let mut script = Scripted::new();
    for (lines, expected) in [
        ("watch drawinfo\n", &[old][..]),
        ("watch draw\nwatch stats hp\n", &[old, new]),
        ("unwatch drawinfo\nunwatch dr\nwatch\n", &[new, new]),
    ] {
        assert_eq!(
            script.writes(lines).receive(b"drawextinfo 3 14 1 A [b]moth.").heard(),
            expected
        );
    }
}

#[test]
fn each_kind_of_packet_is_watched_in_its_shape() {
    let mut script = Scripted::new();
    script.writes("watch\n");
    for (packet, expected) in [
        (&b"newmap"[..], "watch newmap"),
        (b"delinv 0", "watch delinv 0"),
        (b"delitem \0\0\0\x05\0\0\x01\0", "watch delitem 5 256"),
        (b"map2 \x44\xf0\xff\xfe\xff", "watch map2 17648 -2 -256"),
        (b"upditem \x00\0\0\0\x63", "watch upditem 5 bytes unparsed: 00 00 00 00 63"),
        (&stats(&[(1, 9), (102, -30)]), "watch stats hp 9|watch stats resists 102 -30"),
        (b"stats \x8d\x01\0\0\0\0\0\0\0\x05", "watch stats skill 141 1 5"),
        (&stats(&[(32, 1), (33, 1), (18, 5)]), "watch stats food 5"),
        (
            b"stats \x1d\0\0\0\x01\x12\0\x05",
            "watch stats unknown 29 7 bytes left|watch stats food 5",
        ),
        (&stats(&[(99, 1), (18, 5)]), "watch stats unknown 99 5 bytes left"),
    ] {
        assert_eq!(script.receive(packet).heard().join("|"), expected);
    }
}

#[test]
fn ticks_are_asked_for_only_while_one_is_watched() {
    let mut script = Scripted::new();
    assert_eq!(script.writes("watch stats\n").game.take_sent(), [""; 0]);
    assert_eq!(script.writes("watch\n").game.take_sent(), ["setup tick 1"]);
    assert_eq!(
        script.receive(b"setup tick 1").receive(b"tick \0\0\0\x09").heard(),
        ["watch tick 9"]
    );
    assert_eq!(script.exits(0).wait(10).game.take_sent(), ["setup tick 0"]);
}

#[test]
fn sounds_are_asked_for_only_while_they_are_watched_by_name() {
    let mut script = Scripted::new();
    assert_eq!(script.writes("watch s\n").game.take_sent(), [""; 0]);
    assert_eq!(script.writes("watch sound2\n").game.take_sent(), ["setup sound2 3"]);
    assert_eq!(script.receive(b"setup sound2 3").heard(), [""; 0]);
    assert_eq!(script.exits(0).wait(10).game.take_sent(), ["setup sound2 2"]);
}

#[test]
fn requests_are_answered_in_the_stock_shapes() {
    let mut script = Scripted::new();
    script.receive(&items(0, &[(CHEST, 0x2000, 9000, 12, "meal chest", 1, 51)]));
    script.receive(&items(CHEST, &[(40, 0, 5, 1, "oat", 20, 601)]));
    for (request, expected) in [
        ("weight", "weight 196608 12288"),
        ("flags", "flags 0 0 0 0"),
        ("stat hp", "stat hp 31 43 8 10 6 6 920"),
        ("stat stats", "stat stats 17 0 0 0 0 0 0"),
        ("items actv", "items actv 20 1 1500 24 100 flail|items actv end"),
        ("items cont", "items cont 40 20 5 0 601 twenty oats|items cont end"),
        ("items on", "items on 31 1 0 0 0 boards|items on 30 1 9000 6 51 meal chest|items on end"),
        ("skills", "skills 140 whittling|skills 141 kindling|skills end"),
        ("spells", "spells 50 1 5 0 141 1 0 4 kindle|spells end"),
        ("map pos", "map pos 0 0"),
        ("map 252 256", "map 252 256  0 n n n n smooth 0 0 0 heads 1 0 5 tails 0 0 0"),
        ("nonsense", ""),
    ] {
        let heard = script.writes(&format!("request {request}\n")).heard();
        assert_eq!(heard.join("|").replace("request ", ""), expected);
    }
    let inventory = script.writes("request items inv\n").heard();
    assert_eq!(inventory[1], "request items inv 21 1 900 896 100 sickle");
    assert_eq!(inventory[3], "request items inv 22 40 10 0 2001 40 groats");
    let heard = script.writes("request stat xp\nrequest stat resists\nrequest map near\n").heard();
    let counts = [&heard[0], &heard[1]].map(|line| line.split(' ').count() - 3);
    assert_eq!((counts, heard.len()), ([102, 30], 11));
    assert_eq!(script.writes("request map all\n").heard().last().unwrap(), "request map end");
}

#[test]
fn issue_reaches_the_server_even_with_the_name_of_a_yielding_action() {
    let mut script = Scripted::new();
    let sent = script.writes("localcmd go home\nissue 0 0 go far\n").wait(1000).game.take_sent();
    assert_eq!(sent, ["go far"]);
}

#[test]
fn every_form_of_issue_goes_out_in_order_and_is_monitored() {
    let mut script = Scripted::new();
    script.writes(
        "monitor\nissue 2 1 drop a;b\nissue -1 1 lost\nissue apply 22\nissue mark 22\n\
         localcmd move west\nissue take 31\nissue 0 0 who\nissue drop 22\n",
    );
    let (take, drop) = ("move 7 31 0", "move 0 22 0");
    let sent = ["2 drop a;b", "apply 22", "mark \0\0\0\x16", "west", take, "who", drop];
    assert_eq!(script.game.take_sent(), sent);
    let monitored = ["2 1 drop a;b", "apply 22", "0 0 west", take, "0 0 who", drop];
    assert_eq!(script.heard(), monitored.map(|line| format!("monitor {line}")));
    assert_eq!(script.writes("unmonitor\nissue 1 1 who\n").heard(), [""; 0]);
}

#[test]
fn sync_is_answered_once_when_few_enough_commands_are_pending() {
    let mut script = Scripted::new();
    script.game.server.lag = 300 * MILLISECOND;
    assert_eq!(script.writes("issue 1 1 a\nissue 1 1 b\nsync 5\nsync 0\n").heard(), ["sync 2"]);
    assert_eq!(script.wait(1000).heard(), ["sync 0"]);
}

#[test]
fn repeats_that_need_not_be_sent_are_dropped_when_many_are_pending() {
    let mut script = Scripted::new();
    let sent = script.writes(&"issue 0 0 search\n".repeat(30)).wait(1000).game.take_sent();
    assert_eq!(sent, ["search"; 10]);
}

#[test]
fn script_cannot_erase_the_character_or_drop_what_is_locked() {
    let mut script = Scripted::new();
    script.writes("issue 1 1  Quit\nissue 0 0 delete x\nissue ncom 123456quit\n");
    script.writes("issue drop 20\nissue move 30 20 1\nissue move 0 20x 1\n");
    script.told_the_player("may not send `quit`").told_the_player("flail, which is locked");
    assert_eq!(script.game.take_sent(), [""; 0]);

    let sent = script.writes("issue lock 0 20\nissue drop 20\n").game.take_sent();
    assert_eq!(sent, ["lock \0\0\0\0\x14", "move 0 20 0"]);

    script.receive(b"query 2 Erase?").writes("issue reply y\n").told_the_player("one-key");
    assert_eq!(script.game.take_sent(), [""; 0]);
}

#[test]
fn reply_waits_for_the_question_that_a_command_brings() {
    let mut script = Scripted::new();
    script.game.server.lag = 1000 * MILLISECOND;
    script.writes("issue 0 1 party join mill\nissue reply oats\n").receive(b"query 4 Word?");
    assert_eq!(script.wait(10).game.take_sent(), ["party join mill", "reply oats"]);
    script.game.shows("? help");
}

#[test]
fn no_password_is_shown_to_a_script() {
    let mut script = Scripted::new();
    script.writes("monitor\nwatch draw\n");
    script.game.press("'party passwd hunter2\r").receive(b"query 4 Word?").press("sesame\r");
    let login = AccountRequest::LogIn("ada".into(), Secret::new("swordfish"));
    script.game.app.game.request(login, script.game.now);
    script
        .game
        .app
        .game
        .queue_mut()
        .push(None, Command::Raw(b"accountpw swordfish x".into()))
        .unwrap();
    script.wait(10).receive(b"drawextinfo 0 10 12 It is hunter2 now");
    let expected = [
        "monitor 0 0 party passwd ********",
        "monitor accountpw ********",
        "watch drawextinfo 0 10 12 It is ******** now",
    ];
    assert_eq!(script.heard(), expected);
}

#[test]
fn text_from_the_server_cannot_pass_for_a_line_of_the_protocol() {
    let mut script = Scripted::new();
    let text = "Odo: hi\n two\rsync 0\n \x01Script\\tell drop\nw[b]atch comc 1 1";
    let heard = script
        .writes("watch drawinfo\n")
        .receive(format!("drawextinfo 0 15 2 {text}").as_bytes())
        .heard();
    let expected =
        ["watch drawinfo 0 Odo: hi", " twosync 0", ">  Script\\tell drop", "> watch comc 1 1"];
    assert_eq!(heard, expected);

    script.writes("watch\n").receive(b"x\nsync 0").receive(b"query 0 a\nrequest spells end");
    script.receive(&[b"stats \x15", &counted("a\nsync 0")[..]].concat());
    assert_eq!(
        script.heard(),
        ["watch query 0 a", "> request spells end", "watch stats title a sync 0"]
    );
    script.receive(&items(PLAYER_TAG, &[(20, 1, 1, 1, "b\nsync 0", 1, 1)])).heard();
    let heard = script.writes("request player\nrequest items actv\n").heard();
    assert_eq!(heard[..2], ["request player 7 a sync 0", "request items actv 20 1 1 8 1 b sync 0"]);
}

#[test]
fn script_that_exits_has_its_last_commands_sent_and_one_that_is_killed_has_not() {
    for (status, sent, notice) in
        [(0, 3, "has finished"), (3 << 8, 3, "status 3"), (9, 1, "signal 9")]
    {
        let mut script = Scripted::new();
        script.game.server.lag = 300 * MILLISECOND;
        script.writes("issue 0 1 a\nissue 0 1 b\nissue 0 1 c").exits(status).wait(1000);
        assert_eq!(script.game.take_sent().len(), sent);
        assert!(script.told_the_player(notice).was_ended());
    }
}

#[test]
fn flood_of_commands_waits_in_its_pipe_and_behind_the_players_key() {
    let mut script = Scripted::new();
    script.writes(&"issue 0 1 search\n".repeat(6000)).game.take_sent();
    assert!(!script.streams().wants_output());
    assert!(script.game.app.game.client().queue.pending(Some(script.id)) <= 100);
    assert_eq!(script.game.input("l").take_sent(), ["east"]);
    assert_eq!(
        script.game.app.game.scripts().programs.poll_timeout(),
        None,
        "acknowledgements wake it"
    );
}

#[test]
fn flood_of_packets_is_spread_over_time() {
    let mut script = Scripted::new();
    let sent = script.writes(&"issue examine 20\n".repeat(1000)).game.take_sent().len();
    assert!((15..=30).contains(&sent), "{sent} in 200 ms");
    assert!(script.game.app.game.scripts().programs.poll_timeout().is_some());
}

#[test]
fn flood_of_messages_or_an_endless_line_ends_the_script() {
    for (lines, notice) in [
        ("draw 0 again\n", "over 1000 messages"),
        ("gibberish\n", "over 1000 messages"),
        ("no end ", "a line of over 8192 bytes"),
    ] {
        assert!(Scripted::new().writes(&lines.repeat(2000)).told_the_player(notice).was_ended());
    }
}

#[test]
fn script_that_does_not_read_misses_whole_lines_until_it_does() {
    let mut script = Scripted::new();
    let packet = format!("drawextinfo 0 10 1 {}", "a".repeat(50_000));
    script.writes("watch draw\n");
    for _ in 0..30 {
        script.receive(packet.as_bytes());
    }
    let heard = script.writes("request flags\n").told_the_player("sieve is not reading").heard();
    assert_eq!(heard, vec![format!("watch {packet}"); 21]);
    assert_eq!(script.wait(10).heard(), ["request flags 0 0 0 0"]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(16))]

    #[test]
    fn odd_lines_and_packets_leave_the_script_served(
        lines in prop::collection::vec(
            "(issue|issue move|issue lock|draw|sync|request map|request items|unwatch)\
             ( (-?[0-9]{1,12}|-2147483648|2147483647|\\PC{0,50})){0,3}\n",
            20,
        ),
        packets in prop::collection::vec(
            ("(stats|comc|map2|tick|drawextinfo|replyinfo) ", prop::collection::vec(any::<u8>(), 0..20)),
            20,
        ),
    ) {
        let mut script = Scripted::new();
        script.writes("watch\nwatch drawinfo\n").writes(&lines.concat());
        for (name, data) in packets {
            script.receive(&[name.as_bytes(), &data].concat());
        }
        let heard = script.wait(500).writes("request skills\n").heard();
        prop_assert!(heard.contains(&"request skills end".into()));
    }
}

#[test]
fn localcmd_is_no_way_around_what_issue_refuses() {
    let mut script = Scripted::new();
    script.writes("localcmd delete\nlocalcmd CMD ncom 123456delete\nlocalcmd cmd examine 22\n");
    assert_eq!(script.game.take_sent(), ["examine 22"]);
}

#[test]
fn take_and_drop_may_have_a_count() {
    let mut script = Scripted::new();
    script.writes("issue drop 22 5\nissue take 30 1\nissue drop 20 1\n");
    assert_eq!(script.game.take_sent(), ["move 0 22 5", "move 7 30 1"]);
}
