use super::*;

const PONG: &str = "\x1b[?62c";

impl TestApp {
    fn frame(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.app.poll_output(self.now, &mut bytes);
        self.terminal.feed(str::from_utf8(&bytes).unwrap());
        bytes
    }

    fn hears_a_speech(&mut self, number: usize) -> &mut Self {
        let words = format!("{number}{}", char::from(b'a' + (number % 26) as u8)).repeat(70);
        self.receive(format!("drawextinfo 0 15 8 {words}").as_bytes())
    }
}

#[test]
fn terminal_that_is_behind_gets_only_the_newest_state() {
    let mut game = TestApp::in_the_mill();
    game.input(PONG);
    let drawn = (0..20).filter(|&number| !game.hears_a_speech(number).frame().is_empty()).count();
    assert_eq!(drawn, 2);

    game.receive(b"drawextinfo 0 15 8 The end.").input(PONG).shows("The end.");
}

#[test]
fn slow_link_shows_the_gauge_and_suggests_low_bandwidth_once() {
    let mut game = TestApp::in_the_mill();
    let mut ping = Vec::new();
    let now = game.now;
    game.front_end().display.ping(now, &mut ping);
    game.wait(100).input(PONG);
    for number in 0..8 {
        let bytes = game.hears_a_speech(number).frame();
        game.wait(100 + bytes.len() as u32);
        if bytes.ends_with(&ping) {
            game.input(PONG);
        }
    }
    game.shows("kbit/s");
    let advice = game
        .app
        .game
        .client()
        .world
        .messages
        .iter()
        .filter(|entry| entry.message.plain_text().contains("--bandwidth low"));
    assert_eq!(advice.map(|entry| entry.count).sum::<u32>(), 1);
}

#[test]
fn gauge_comes_when_asked_for_and_steps_in_flight_are_marked() {
    let mut game = TestApp::in_the_mill();
    game.server.lag = Duration::from_secs(5);
    game.press("=").shows("lag 0.0 s, fast").press("h").press("j").screen();
    let screen = game.terminal.screen();
    let is_marked = |x: usize, y: usize| screen.row(y).unwrap().cells()[x].pen().is_underline();
    assert_eq!([is_marked(24, 9), is_marked(22, 9), is_marked(22, 10)], [false, true, true]);
}

#[test]
fn mark_of_a_step_that_led_nowhere_goes_with_its_acknowledgement() {
    let mut game = TestApp::in_the_mill();
    game.server.lag = Duration::from_millis(500);
    game.press("=").press("h").screen();
    let is_marked =
        |game: &TestApp| game.terminal.screen().row(9).unwrap().cells()[22].pen().is_underline();
    assert!(is_marked(&game));
    game.wait(500).screen();
    assert!(!is_marked(&game));
}

#[test]
fn steps_in_flight_may_lead_out_of_the_pane_on_any_side() {
    for key in ["h", "j", "k", "l", "y", "u", "b", "n"] {
        let mut game = TestApp::in_the_mill();
        game.server.lag = Duration::from_secs(5);
        game.press("9").press("9").press(key).shows("@");
        assert_eq!(game.app.game.client().queue.steps().count(), 99);
    }
}

#[test]
fn step_within_the_dead_zone_and_a_new_message_cost_few_bytes() {
    let mut game = TestApp::in_the_mill();
    for number in 0..4 {
        game.hears_a_speech(number).screen();
    }
    assert!(game.receive(b"drawextinfo 0 15 8 Thud.").frame().len() < 40);
    assert!(game.receive(b"map2 \x40\xf1").frame().len() < 80);
}

#[test]
fn plain_step_draws_nothing_until_the_server_answers() {
    let mut game = TestApp::in_the_mill();
    game.press("l").screen();
    assert_eq!(game.input("h").front_end().display.poll_timeout(), None);
    assert_eq!(game.input("5").front_end().display.poll_timeout(), Some(game.now));
}

#[test]
fn last_row_counts_the_messages_that_a_relay_holds_back() {
    let mut game = TestApp::playing();
    game.app.handle_notice(crate::relay::client::Notice::ChatWaiting(12), game.now);
    game.shows("12 messages are still on their way.");
    game.app.handle_notice(crate::relay::client::Notice::ChatWaiting(0), game.now);
    game.shows("? help");
}
