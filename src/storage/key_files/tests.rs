use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::keymap::edit::BindRequest;
use crate::keymap::edit::NO_COMMAND_KEY_LEFT;
use crate::keymap::tests::bound;
use crate::keymap::{Lookup, Mode};

const GLOBAL: &str = "keys/global.toml";
const SERVER: &str = "keys/play.test.toml";
const VERA: &str = "keys/play.test/Vera.toml";

struct Player {
    home: tempfile::TempDir,
    files: KeyFiles,
    owner: Owner,
}

impl Player {
    fn new(keymap: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let files = KeyFiles {
            name: keymap.into(),
            folder: home.path().into(),
            config: Some(home.path().into()),
            gtk_folders: vec![home.path().join("gtk"), home.path().join("older")],
            ..KeyFiles::default()
        };
        Self { home, files, owner: Owner { server: "play.test".into(), character: "Vera".into() } }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn keymap(&self) -> Keymap {
        self.files.load(Some(&self.owner)).unwrap()
    }

    fn does<const N: usize>(&self, keys: [&str; N]) -> [String; N] {
        let keymap = self.keymap();
        keys.map(|keys| bound(&keymap, keys))
    }

    fn save(&self, edit: &Edit) -> Result<String, String> {
        // The queue retries in the same way when another client holds the lock.
        let tries = std::iter::repeat_with(|| self.files.edit(&self.owner, edit)).take(200);
        let mut results = tries.map(|result| result.map_err(|error| format!("{error:#}")));
        results
            .find(|result| !result.as_ref().is_err_and(|it| it.contains("holds the lock")))
            .unwrap()
    }

    fn bind(&self, argument: &str, key: &str) -> Result<String, String> {
        self.save(&BindRequest::parse(argument)?.on(key.parse().unwrap(), &self.keymap())?)
    }

    fn unbind(&self, key: &str) -> Result<String, String> {
        self.save(&Edit::unbind(key.parse().unwrap(), &self.keymap())?)
    }
}

#[test]
fn layers_lie_in_order_and_shipped_keymaps_stay_at_the_bottom() {
    let player = Player::new("mine.toml");
    player
        .write(GLOBAL, "[play]\nF1 = 'global'\nF2 = 'global'\nw = 'global'")
        .write("base.toml", "extends = 'wasd'\n[play]\nF2 = 'base'\nF3 = 'base'")
        .write("mine.toml", "extends = 'base.toml'\n[play]\nF3 = 'mine'\nF4 = 'mine'")
        .write(SERVER, "[play]\nF4 = 'server'\nF5 = 'server'")
        .write(VERA, "extends = 'default'\n[play]\nF5 = 'vera'");
    assert_eq!(
        player.does(["a", "w", "F1", "F2", "F3", "F4", "F5"]),
        ["move west", "global", "global", "base", "mine", "server", "vera"]
    );
    let own = Vec::from_iter(player.keymap().own.iter().filter_map(|own| own.text.clone()));
    assert_eq!(own.join(" "), "global global global mine mine server server vera");
}

#[test]
fn global_file_that_is_also_the_chosen_one_counts_once() {
    assert_eq!(Player::new(GLOBAL).write(GLOBAL, "play.w = 'who'").keymap().own.len(), 1);
}

#[test]
fn guest_binds_keys_but_reads_no_layer_and_saves_and_imports_nothing() {
    let mut player = Player::new("mine.toml");
    player.write(GLOBAL, "play.w = 'who'").write("mine.toml", "").write("gtk/keys", "w 0 N who");
    player.files.config = None;
    assert_eq!(player.does(["w"]), ["wield"]);
    assert!(player.bind("-g time", "w").unwrap().ends_with("It lasts until you leave."));
    player.bind("maps", "F11").unwrap();
    assert_eq!(player.does(["w", "F11"]), ["time", "maps"]);
    player.save(&Edit::unbind("F11".parse().unwrap(), &player.keymap()).unwrap()).unwrap();
    assert_eq!(player.does(["F11"]), ["Unbound"]);
    assert!(player.read("mine.toml").is_empty() && !player.path(VERA).exists());
    assert!(!Path::new(GUEST_FOLDER).exists());
    assert!(player.files.importable().is_empty() && player.files.import().is_err());
}

#[test]
fn odd_names_stay_in_the_folder_and_apart() {
    let names = ["../up", "/a", "..", "Global", "global.toml", "a%2F", "[::1]:99", "Zoë"];
    assert_eq!(
        names.map(|name| file_name(name).unwrap()),
        ["%2E.%2Fup", "%2Fa", "%2E.", "%47lobal", "global%2Etoml", "a%252F", "[::1]:99", "Zoë"]
    );
}

#[test]
fn bind_saves_in_the_file_of_its_scope() {
    let player = Player::new("default");
    let said = player.bind("search;search; disarm", "F2").unwrap();
    assert!(said.contains("It was `slot 2`") && said.contains("Vera.toml"), "{said}");
    player.bind("-es tell Ada", "F3").unwrap();
    assert!(player.bind("-g who", "F2").unwrap().contains("lies over it"));
    let file = |entry: &str| format!("version = 1\n\n[play]\n{entry}\n");
    assert_eq!(player.read(VERA), file(r#"F2 = ["search", "search", "disarm"]"#));
    assert_eq!(player.read(SERVER), file(r#"F3 = { edit = "tell Ada " }"#));
    assert_eq!(player.read(GLOBAL), file(r#"F2 = "who""#));
}

#[test]
fn bind_for_all_goes_to_the_chosen_file() {
    let player = Player::new("mine.toml");
    player.write("mine.toml", "# Mine\r\n[play]\r\n").bind("-g who", "w").unwrap();
    assert_eq!(player.read("mine.toml"), "# Mine\r\n[play]\r\nw = \"who\"\r\n");
}

#[test]
fn any_modifiers_come_and_go_together_and_spare_ctrl_c() {
    let player = Player::new("default");
    player.bind("-i who", "c").unwrap();
    assert_eq!(player.does(["c", "C", "alt-c", "ctrl-c"]), ["who", "who", "who", "exit"]);
    player.unbind("c").unwrap();
    assert_eq!(player.keymap().own, []);
}

#[test]
fn bound_direction_fires_and_runs_but_a_recorded_one_only_steps() {
    let player = Player::new("default");
    player.bind("-i north", "w").unwrap();
    assert_eq!(player.does(["alt-w"]), ["run north"]);
    let recorded = BindRequest::of_commands(vec!["north".into()]);
    player.save(&recorded.on("X".parse().unwrap(), &player.keymap()).unwrap()).unwrap();
    assert_eq!(
        player.does(["w", "W", "ctrl-w", "X"]),
        ["north", "fire north", "run north", "north"]
    );
}

#[test]
fn roles_become_actions() {
    let player = Player::new("default");
    player.bind("firekey1", "space").unwrap();
    player.bind("prevkey", "pageup").unwrap();
    assert_eq!(player.does(["space", "pageup"]), ["fire", "move northeast"]);
    let found = player.keymap().lookup(&[Mode::Command], &["pageup".parse().unwrap()]);
    assert!(matches!(found, Lookup::Bound(binding) if binding.text == "previous"));
    assert!(player.bind("completekey", "a").unwrap_err().contains("for typing"));
}

#[test]
fn faulty_argument_of_bind_says_what_to_write() {
    for (argument, advice) in [
        ("-x who", "[-egis]"),
        ("-e", "[-egis]"),
        ("-gs who", "not both"),
        ("move up", "DIRECTION"),
    ] {
        assert!(BindRequest::parse(argument).unwrap_err().contains(advice), "{argument}");
    }
}

#[test]
fn unbind_brings_back_what_lay_beneath_and_then_switches_that_off() {
    let player = Player::new("default");
    player.bind("-g who", "s").unwrap();
    player.unbind("s").unwrap();
    assert_eq!(player.does(["s"]), ["search"]);
    player.unbind("s").unwrap();
    assert!(player.unbind("s").unwrap_err().contains("not bound"));
    let forget = Edit::forget(&player.keymap().own[0]);
    player.save(&forget).unwrap();
    assert_eq!(player.does(["s"]), ["search"]);
    assert!(player.save(&forget).unwrap_err().contains("`reload`"));
}

#[test]
fn escape_and_the_last_way_to_the_command_line_cannot_be_taken() {
    let player = Player::new("default");
    for key in ["esc", "'"] {
        assert!(player.bind("who", key).is_err() && player.unbind(key).is_err(), "{key}");
    }
    player.bind("commandkey", "`").unwrap();
    assert_eq!(
        player.bind("-g who", "'"),
        Err(NO_COMMAND_KEY_LEFT.into()),
        "other characters need it"
    );
    player.bind("who", "'").unwrap();
    assert_eq!(
        player.save(&Edit::forget(&player.keymap().own[0])),
        Err(NO_COMMAND_KEY_LEFT.into())
    );
}

#[test]
fn faulty_or_read_only_file_is_never_overwritten() {
    let player = Player::new("default");
    let edit =
        BindRequest::parse("who").unwrap().on("w".parse().unwrap(), &player.keymap()).unwrap();
    for text in ["[play\n", "version = 2\n", "play = 3\n", "[play]\nF0 = 'who'\n"] {
        assert!(player.write(VERA, text).save(&edit).unwrap_err().contains("Vera.toml:"), "{text}");
        assert_eq!(player.read(VERA), text);
    }
    fs::set_permissions(player.write(VERA, "").path(VERA), PermissionsExt::from_mode(0o444))
        .unwrap();
    assert!(player.save(&edit).unwrap_err().contains("read-only"));
}

#[test]
fn links_are_followed_even_to_nothing_and_the_mode_is_kept() {
    let player = Player::new("default");
    fs::create_dir(player.path("keys")).unwrap();
    symlink("../dotfiles/mine.toml", player.path(GLOBAL)).unwrap();
    player.bind("-g who", "F1").unwrap();
    fs::set_permissions(player.path(GLOBAL), PermissionsExt::from_mode(0o640)).unwrap();
    player.bind("-g time", "F2").unwrap();
    assert!(player.path(GLOBAL).is_symlink());
    assert!(player.read("dotfiles/mine.toml").ends_with("F1 = \"who\"\nF2 = \"time\"\n"));
    assert_eq!(player.path(GLOBAL).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn clients_that_save_at_once_lose_nothing() {
    let player = &Player::new("default");
    std::thread::scope(|scope| {
        for modifier in ["ctrl", "alt", "shift"] {
            scope.spawn(move || {
                for number in 1..=4 {
                    player.bind("who", &format!("{modifier}-F{number}")).unwrap();
                }
            });
        }
    });
    assert_eq!(player.keymap().own.len(), 12);
}

#[test]
fn import_fills_the_matching_layers_once_and_spares_what_was_bound_here() {
    let player = Player::new("wasd");
    player
        .write(GLOBAL, "[play]\nf1 = 'mine'\n")
        .write("gtk/keys", "a 0 N apply\nF1 0 N one\nF2 0 N two\nF3 0 N three\nt 0 N four")
        .write("gtk/Vera.play.test.keys", "F1 0 N five\nF3 0 N six\nt 0 N ready_skill throwing")
        .write("gtk/play.test.Idle.keys", "a 0 N apply")
        .write("older/keys", "F4 0 N stale");
    assert_eq!(
        player.files.importable(),
        ["gtk/keys", "gtk/Vera.play.test.keys"].map(|it| player.path(it))
    );
    let report = player.files.import().unwrap();
    assert!(report.contains(&"  line 2: left out: you have bound `F1` here".into()), "{report:?}");
    assert_eq!(
        player.does(["a", "F1", "F2", "F3", "F4", "t"]),
        ["move west", "mine", "two", "six", "slot 4", "ready_skill throwing"]
    );
    let saved = || [GLOBAL, VERA].map(|name| player.read(name));
    let first = saved();
    player.files.import().unwrap();
    assert_eq!(saved(), first);
    assert!(!player.path("keys/play.test/Idle.toml").exists());
}
