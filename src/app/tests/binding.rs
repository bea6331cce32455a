//! Changing keys in play, and the GTK client's commands.

use std::path::PathBuf;

use super::*;
use crate::storage::{KeyTask, Setting};

const F11: &str = "\x1b[23~";

impl TestApp {
    fn gets_a_home(&mut self, files: &[(&str, &str)]) -> &mut Self {
        let home = tempfile::tempdir().unwrap();
        let key_files = KeyFiles {
            name: "default".into(),
            folder: home.path().into(),
            config: Some(home.path().into()),
            gtk_folders: vec![home.path().join("crossfire")],
            ..KeyFiles::default()
        };
        self.home = Some((home, key_files));
        files.iter().for_each(|(name, text)| self.writes(name, text));
        self.serve()
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let mut game = Self::in_the_mill();
        let owner = game.app.game.owner();
        game.app.intents = vec![Intent::Keys(Some(owner), KeyTask::Load)];
        game.gets_a_home(files).wait(20);
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.as_ref().unwrap().0.path().join(name)
    }

    fn writes(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }
}

#[test]
fn command_that_can_erase_the_character_is_not_recorded_in_a_macro() {
    let mut game = TestApp::playing();
    assert_eq!(game.types("macro").types("delete").press("y").take_sent(), ["delete"]);
    game.types("macro").shows("Nothing was recorded.");
}

#[test]
fn bind_takes_the_next_key_and_is_in_force_at_once() {
    let mut game = TestApp::with_files(&[]);
    game.types("bind search; disarm").shows("Press the key for").press(F11);
    assert_eq!(game.take_sent(), [""; 0]);
    assert_eq!(game.wait(700).press(F11).take_sent(), ["search", "disarm"]);
}

#[test]
fn enter_that_is_still_held_is_not_bound_and_escape_gives_up() {
    let mut game = TestApp::with_files(&[]);
    game.input("'bind who")
        .hold("\r", 900)
        .shows("Press the key for")
        .press("\x1b")
        .shows("? help");
    assert!(!game.app.game.is_recording_macro() && !game.path("keys").exists());
}

#[test]
fn unbind_takes_a_key_or_a_number() {
    let mut game = TestApp::with_files(&[]);
    game.types("unbind").press("s").wait(700);
    assert_eq!(game.press("s").take_sent(), [""; 0]);
    game.types("unbind").shows("1 s ").types("unbind 1");
    assert_eq!(game.press("s").take_sent(), ["search"]);
}

#[test]
fn macro_replays_steps_counts_shots_and_items() {
    let mut game = TestApp::with_files(&[]);
    game.types("macro").shows("recording a macro");
    let played = game.press("l").press("12,").press("fk").press("ida").take_sent();
    assert_eq!(played, ["east", "12 take", "fire 1", "fire_stop", "apply 23"]);
    game.types("dm hunter2").types("macro").press(F11).wait(700).take_sent();
    assert_eq!(game.press(F11).take_sent(), played);
}

#[test]
fn faulty_keymap_is_shown_and_the_last_good_one_stays() {
    let mut game = TestApp::with_files(&[("keys/global.toml", "[play]\nF11 = 'who'")]);
    game.writes("keys/global.toml", "[play]\nF11 = 'move nort'");
    game.types("reload").shows("global.toml:2:").shows("move north").shows("still in use");
    assert_eq!(game.press("\x1b").press(F11).take_sent(), ["who"]);
    game.writes("keys/global.toml", "[play]\nF11 = 'time'");
    assert_eq!(game.types("reload").press(F11).take_sent(), ["time"]);
}

#[test]
fn one_characters_keys_do_not_pass_to_the_next() {
    let mut game = TestApp::with_files(&[]);
    game.types("bind who").press(F11).receive(b"accountplayers \0");
    let other = [&PLAYER[..PLAYER.len() - 4], b"Otto"].concat();
    assert_eq!(game.receive(&other).wait(700).press(F11).take_sent(), [""; 0]);
}

#[test]
fn hesitation_in_a_sequence_shows_how_it_can_go_on() {
    let mut game = TestApp::playing_with("[play]\n'G s' = 'search'\n'G w w' = 'who'");
    assert!(!game.input("G").screen().contains("s search"));
    game.wait(200).shows("s search").shows("w more keys follow").press("w").shows("w who");
    assert!(!game.press("w").screen().contains("w who"));
    assert_eq!(game.take_sent(), ["who"]);
}

#[test]
fn import_is_offered_on_the_first_start_until_it_is_answered() {
    let mut game = TestApp::connected("", Credentials::default());
    game.gets_a_home(&[("crossfire/keys", "F11 0 N who\n")]).shows("key bindings?");
    game.receive(GREETING).receive(SETUP).shows("key bindings?").press("y").press("\x1b");
    assert!(game.app.game.profile().offered_import);
    game.receive(PLAYER).take_sent();
    assert_eq!(game.press(F11).take_sent(), ["who"]);
}

#[test]
fn typed_line_is_divided_except_in_what_is_said() {
    let mut game = TestApp::playing();
    assert_eq!(game.types("search; north;say a; b").take_sent(), ["search", "north", "say a; b"]);
    assert_eq!(game.types("tell Ada a;exit").take_sent(), ["tell Ada a;exit"]);
    assert_eq!(game.types("who;script sh").shows("must begin its line").take_sent(), [""; 0]);
}

#[test]
fn command_window_is_set_and_saved() {
    let mut game = TestApp::playing();
    game.server.lag = Duration::from_secs(5);
    game.types("cwindow 4").shows("window is 4").types("foodbeep").shows("is off");
    assert_eq!(game.types("a;b;c;d;e").take_sent(), ["a", "b", "c", "d"]);
    let saved = game.types("savedefaults").app.take_intents().pop();
    let Some(Intent::SaveSettings(settings)) = saved else { panic!("{saved:?}") };
    assert_eq!(
        settings[..2],
        [("command-window", Setting::Number(4)), ("bell-on-hunger", Setting::Switch(false))]
    );
}

#[test]
fn show_clearinfo_and_disconnect_do_as_in_the_gtk_client() {
    let mut game = TestApp::in_the_mill();
    game.types("show unpaid").shows("only unpaid").press("\x1b");
    assert!(!game.types("clearinfo").screen().contains("creaks"));
    game.types("disconnect").shows("no experience").press("y").shows("private world");
    assert!(game.app.take_intents().contains(&Intent::Disconnect));
}

#[test]
fn list_of_bindings_that_is_too_long_for_the_dialog_can_be_read() {
    let bindings: String = (1..=12).map(|number| format!("F{number}='wave {number}'\n")).collect();
    let mut game = TestApp::with_files(&[("keys/global.toml", &format!("[play]\n{bindings}"))]);
    game.types("unbind").shows("  1 F1 ").shows("`messages` has the whole list");
    game.types("messages").shows(" 12 F");
}
