//! `glyphfire keys`, as a player runs it.

use std::path::Path;
use std::process::Command;

const OLD_FILE: &str = "\
# from an old client
! commandkey apostrophe 0
! runkey0 Control_L 0
! nextkey Next 0
d 0 AS disarm
n 0 AS southeast
n 0 A cast small fireball
Y 0 AS northwest
minus 0 NFS rotateshoottype -1
percent 0 F pickup 0
KP_Prior 0 AS northeast
F29 0 AS northeast
Control_R 0 F invoke light
F7 0 AE tell Ada\x20
e 0 A apply -u bow; apply -a sword
no binding here
";

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn keys(home: &Path, arguments: &str) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_glyphfire"));
    command.env_clear().env("HOME", home).current_dir(home).arg("keys").args(arguments.split(' '));
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { status: output.status.code(), stdout, stderr }
}

fn home_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    home
}

/// What `keys list` says that the key does on the map.
fn listed<'a>(list: &'a Outcome, key: &str) -> &'a str {
    let play = list.stdout.split("[play]\n").nth(1).unwrap_or_else(|| panic!("{}", list.stderr));
    let row = play.lines().find_map(|row| row.strip_prefix(key)?.strip_prefix("  ")).unwrap();
    row.split(" # ").next().unwrap().trim()
}

#[test]
fn old_file_imports_and_what_is_left_out_is_reported_by_line() {
    for newline in ["\n", "\r\n"] {
        let home = home_with(&[("old", &OLD_FILE.replace('\n', newline))]);
        let import = keys(home.path(), "import old");
        let lines: Vec<_> =
            import.stderr.lines().map(|it| it.split(": ").nth(1).unwrap()).collect();
        assert_eq!((import.status, lines), (Some(0), vec!["line 12", "line 13", "line 16"]));
        assert!(import.stdout.contains(r#"e = ["apply -u bow", "apply -a sword"]"#));

        std::fs::write(home.path().join("new.toml"), import.stdout).unwrap();
        assert_eq!(keys(home.path(), "check new.toml").stderr, "");
        let list = keys(home.path(), "list --keymap new.toml");
        assert_eq!(
            ["d", "n", "Y", "-", "%", "F7"].map(|key| listed(&list, key)).join(", "),
            r#"disarm, cast small fireball, fire northwest, rotateshoottype -1, pickup 0, edit "tell Ada ""#
        );
    }
}

#[test]
fn file_of_another_kind_is_not_imported() {
    let import = keys(home_with(&[("client.ini", "[Client]\n")]).path(), "import client.ini");
    assert_eq!((import.status, &*import.stdout), (Some(1), ""));
}

#[test]
fn check_fails_on_a_fault_but_not_on_a_warning() {
    let home = home_with(&[("bad", "[play]\nk = 'move nort'"), ("odd", "[play]\nk = 'serch'")]);
    for (file, status, start, advice) in
        [("bad", 1, "error: ", "`move north`"), ("odd", 0, "warning: ", "`search`")]
    {
        let Outcome { status: got, stderr, .. } = keys(home.path(), &format!("check {file}"));
        assert_eq!(got, Some(status));
        let says_all = stderr.contains(&format!("{file}:2:5")) && stderr.contains(advice);
        assert!(stderr.starts_with(start) && says_all, "{stderr}");
    }
}

#[test]
fn list_adds_the_layers_of_the_server_and_character_that_are_named() {
    let home = home_with(&[
        (".config/glyphfire/keys/global.toml", "play.w = 'global'"),
        (".config/glyphfire/keys/play.test.toml", "play.w = 'server'"),
        (".config/glyphfire/keys/play.test/Vera.toml", "play.w = 'vera'"),
    ]);
    for (arguments, wanted) in [
        ("list --keymap wasd", "global"),
        ("list Play.Test:13327", "server"),
        ("list -s play.test --character Vera", "vera"),
    ] {
        assert_eq!(listed(&keys(home.path(), arguments), "w"), wanted);
    }
    assert_eq!(keys(home.path(), "list --character Vera").status, Some(1));
}
