use super::*;
use crate::text::Secret;

pub const VERA: &[u8] =
    b"accountplayers \x01\x05\x01Vera\x07\x02miller\x05\x03newt\x03\x04\0\x03\0";

fn given(create_missing: bool) -> Credentials {
    Credentials {
        account: Some("ada".into()),
        password: Some(Secret::new("pw")),
        character: Some("vera".into()),
        create_missing,
    }
}

#[test]
fn given_answers_start_play_with_no_key_press() {
    let mut game = TestApp::connect("", given(false));
    game.receive(VERA).receive(PLAYER).shows("Vera, newt miller");
    assert_eq!(game.take_sent(), ["accountlogin \x03ada\x02pw", "accountplay Vera"]);
}

#[test]
fn only_a_private_world_makes_a_missing_account_unasked() {
    for private in [false, true] {
        let mut game = TestApp::connect("", given(private));
        let sent = game.receive(b"failure accountlogin Never heard of it").take_sent();
        assert_eq!(sent.contains(&"accountnew \x03ada\x02pw".into()), private);
    }
}

#[test]
fn refusal_appears_beside_its_field_and_the_input_is_kept() {
    let mut game = TestApp::connect("", Credentials::default());
    game.press("ada\rwrong\r").receive(b"failure accountlogin That password is off");
    game.shows("Account       ada")
        .shows("› Password      *****              That password is off");
}

#[test]
fn new_account_needs_its_password_twice() {
    let mut game = TestApp::connect("", Credentials::default());
    game.press("\x1b[A\r").press("ada\rpw\rp\r").shows("The two passwords differ.");
    assert_eq!(game.press("w\r").take_sent(), ["accountnew \x03ada\x02pw"]);
}

#[test]
fn new_character_is_sent_as_designed_and_keeps_its_name() {
    let mut game = TestApp::connect("", Credentials::default());
    game.receive(b"accountplayers \0").press("Odo\t\x1b[C").shows("Damp and patient.").press("\r");
    let request = game.take_sent().concat();
    for field in
        ["createplayer \x03Odo", "race newt_player\0", "starting_map map_mill\0", "Str 18\0"]
    {
        assert!(request.contains(field), "{field:?} in {request:?}");
    }
    game.receive(b"failure createplayer Taken").shows("Odo                       Taken");
    game.press("\r").receive(PLAYER).shows("Odo, newt miller");
}

#[test]
fn login_can_be_typed_before_the_greeting_and_goes_out_after_the_loading() {
    let mut game = TestApp::connected("", Credentials::default());
    game.shows("Create a new account").shows("Connecting to marches.test");
    assert_eq!(game.press("ada\rpw\r").shows("Waiting for the server").take_sent(), [""; 0]);
    let sent = game.receive(GREETING).receive(SETUP).take_sent();
    assert_eq!(sent.last().unwrap(), "accountlogin \x03ada\x02pw");
}

#[test]
fn failure_in_the_middle_of_a_password_does_not_drop_into_the_shell() {
    let mut game = TestApp::connected("", Credentials::default());
    game.press("ada\rp").wait(15_000).shows("greeting came in 15 seconds");
    assert!(!game.app.take_intents().iter().any(|intent| matches!(intent, Intent::Fail(_))));
}
