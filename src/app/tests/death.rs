use super::*;

fn after(messages: &[&str]) -> String {
    let mut game = TestApp::in_the_mill();
    for message in messages {
        game.receive(format!("drawextinfo 0 {message}").as_bytes());
    }
    game.resize(200, 60).screen()
}

#[test]
fn death_of_another_player_is_not_ours() {
    for news in
        ["19 5 Veranda died.", "19 5 Bob starved to death.", "19 5 /|\u{fffd}", "19 5 Young died."]
    {
        assert!(!after(&["8 3 moth killed Veranda (duel).", news]).contains("The cause"), "{news}");
    }
}

#[test]
fn only_our_own_killer_is_the_cause() {
    let ours = "8 3 Bob killed hostile Vera (pk).";
    let screen = after(&[ours, "8 3 moth killed Veranda.", "19 5 YOU ARE GONE."]);
    assert!(screen.contains("your death: Bob killed") && screen.contains("save bed"), "{screen}");
}

#[test]
fn permanent_death_and_defeat_in_an_arena_promise_no_save_bed() {
    assert!(after(&["19 5 Vera died."]).contains("death is permanent"));
    assert!(after(&["8 3 moth killed Vera.", "19 5 /|"]).contains("death is permanent"));
    assert!(after(&["19 5 You are defeated."]).contains("you lose nothing"));
}
