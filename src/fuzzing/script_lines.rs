//! The lines of an external script in a game, and those that it is sent.

use std::time::Duration;

use super::checks::assert_harmless_lines;
use super::game::{Game, PLAYING};
use super::steps::{self, kind};
use super::{classic_mill, mill, packets};
use crate::action::{Action, ProgramAction};
use crate::client::ScriptId;
use crate::game::Source;
use crate::script::external::ProcessRequest;

/// The rate limit spreads a script's lines over several turns.
const TURNS_A_STEP: usize = 8;

pub fn run(input: &[u8]) {
    let (_, steps) = steps::split(input);
    let mut game = Game::with_head_start(PLAYING);
    let (start, now) = (Action::Program(ProgramAction::Start("sieve".into())), game.now);
    let mut started = None;
    game.app.with_game(now, |game| {
        game.perform(Source::Player, &start, now);
        started = game.programs_mut().poll_process_request();
    });
    let Some(ProcessRequest::Start(launch)) = started else { panic!("{started:?}") };
    for step in steps {
        match step {
            (kind::PACKET | kind::KEYS | kind::WAIT, _) => game.take(step),
            (_, output) => game.app.with_game(game.now, |game| {
                game.programs_mut()
                    .streams_mut(launch.id)
                    .into_iter()
                    .for_each(|it| it.handle_output(output))
            }),
        }
        (0..TURNS_A_STEP).for_each(|_| take_turn(&mut game, launch.id));
    }
    game.finish();
}

fn take_turn(game: &mut Game, id: ScriptId) {
    game.now += Duration::from_millis(1);
    let now = game.now;
    game.app.with_game(now, |game| {
        game.run_programs(now);
        if let Some(streams) = game.programs_mut().streams_mut(id) {
            // Scripts draw and log what they are sent.
            let heard = str::from_utf8(streams.unsent()).expect("a script is sent UTF-8");
            assert_harmless_lines(heard);
            assert!(heard.is_empty() || heard.ends_with('\n'));
            streams.handle_sent(heard.len());
        }
    });
    game.serve();
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds: Vec<_> = [
        "monitor\nissue 1 1 north\nissue 0 0 say hi\nsync 1\nunmonitor\nissue -1 0 x\n",
        "issue apply 20\nissue move 0 20 1\nissue lock 1 20\nissue mark 23\nissue take 30\n\
            issue drop 20\nissue lookat 1 -1\nissue reply y\n",
        "draw 3 [b]Flour\x1b]0;x\x07\u{202e}\nwatch stats\nunwatch stats\nsift\n",
        "localcmd items\nlocalcmd cmd examine 20\nlocalcmd move north\nlocalcmd count 3\n\
            localcmd bind say x\nlocalcmd scripttell 1 a\nlocalcmd lua 1\nlocalcmd slot 1\n",
        "request player\nrequest range\nrequest weight\nrequest flags\nrequest skills\n\
            request spells\nrequest items inv\nrequest items cont\nrequest items on\n",
        "request stat xp\nrequest stat cmbt\nrequest stat hp\nrequest stat resists\n\
            request map pos\nrequest map near\nrequest map 256 257\n",
    ]
    .map(|lines| {
        steps::join(0, [(kind::MAIN, lines.as_bytes()), (kind::PACKET, b"comc \0\x01\0\0\0\0")])
    })
    .into();
    for watched in [mill::SCENE, mill::HAPPENINGS, classic_mill::HAPPENINGS] {
        let watch = [(kind::MAIN, &b"watch\nwatch drawinfo\n"[..])];
        seeds.push(steps::join(0, watch.into_iter().chain(packets::packets(watched))));
    }
    seeds
}
