//! Today's binary opens the files that release 0.1.0 wrote, in `tests/fixtures/v1`.

mod maps;
mod mock;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use sha2::{Digest, Sha256};
use support::relay_host::{as_vera, write_script};
use support::{GLYPHFIRE, Home, Player, packets, replay_json};

/// The address of the mock server, as the fixtures name it.
const RELEASED_SERVER: &str = "127.0.0.1:13399";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1").join(name)
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn json_lines(text: &str) -> Vec<Value> {
    serde_json::Deserializer::from_str(text).into_iter().map(Result::unwrap).collect()
}

/// A home that is both the player's and the relay's, and a mock server.
struct Machine {
    home: Home,
    server: String,
}

impl Machine {
    fn with(fixtures: &[&str]) -> Self {
        let machine = Self { home: Home::new(), server: mock::start(0) };
        for name in fixtures {
            let (path, bytes) = (machine.path(name), fs::read(fixture(name)).unwrap());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            let bytes = if name.ends_with(".bin") { bytes } else { machine.released(name).into() };
            fs::write(path, bytes).unwrap();
        }
        machine
    }

    /// A fixture's text, with this machine's server in it.
    fn released(&self, name: &str) -> String {
        read(fixture(name)).replace(RELEASED_SERVER, &self.server)
    }

    /// Where the release keeps that fixture.
    fn path(&self, name: &str) -> PathBuf {
        let server = &self.server;
        let hash = |text: String, length| hex::encode(&Sha256::digest(text)[..length]);
        self.home.path(&match name {
            "keys-global.toml" => ".config/glyphfire/keys/global.toml".into(),
            "keys-server.toml" => format!(".config/glyphfire/keys/{server}.toml"),
            "keys-character.toml" => format!(".config/glyphfire/keys/{server}/Vera.toml"),
            "profile.json" => ".local/share/glyphfire/profile.json".into(),
            "pictures.jsonl" => ".cache/glyphfire/pictures-1.jsonl".into(),
            "blocks.bin" => {
                format!(
                    ".cache/glyphfire/blocks-1/{}",
                    hash(format!("the relay's host {server}"), 8)
                )
            }
            "space.bin" => {
                format!(
                    ".local/share/glyphfire/spaces/{}.space",
                    hash(format!("{server}\0Vera"), 16)
                )
            }
            _ => format!(".config/glyphfire/{name}"),
        })
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(GLYPHFIRE);
        command.env_clear().env("HOME", self.home.path("")).env("LANG", "C.UTF-8");
        command.current_dir(self.home.path("")).args(arguments.split(' ')).output().unwrap()
    }

    fn output(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The rows of `keys list` that come from a file, without the file's name.
    fn own_bindings(&self, flags: &str) -> String {
        let list = self.output(&format!("keys list {} {flags}", self.server));
        let rows = list.lines().filter_map(|row| Some(row.rsplit_once(" # ")?.0));
        rows.map(|row| Vec::from_iter(row.split_whitespace()).join(" "))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn play(&self, arguments: &[&str]) -> Player {
        let login = as_vera(self.home.glyphfire(arguments), &self.server);
        let mut vera = Player::recorded(login, (120, 40), &self.home);
        vera.sees("The mill creaks.");
        vera
    }

    /// The relay's side of the link is copied to the file `link`.
    fn play_relayed(&self) -> Player {
        self.play(&["--via-command", &format!("'{GLYPHFIRE}' relay | tee link")])
    }

    /// Gives the command `recall`, which shows all that the fixtures hold in Lua's `store`.
    fn add_store_reader(&self) {
        let script = "game.command('recall', function()
            game.print('Kept', store.kills, store.title, store.seen[2], store.camp.safe, store.camp.x)
        end)";
        self.home.configure("keymap = 'reader.toml'");
        fs::write(self.path("reader.toml"), "script = 'reader.lua'").unwrap();
        fs::write(self.path("reader.lua"), script).unwrap();
    }
}

fn assert_has_slots_and_store(vera: &mut Player) {
    vera.types("q2").waits_for("the peg to be applied", |vera| vera.has_sent("apply 1073741824"));
    vera.types("q0").sees("Heard <cast");
    vera.types("'recall\r").waits_for("the store", |vera| {
        let screen = Vec::from_iter(vera.screen().split_whitespace()).join(" ");
        screen.contains("Kept 3 Lampwärden newt true -1.5")
    });
}

#[test]
fn config_logs_in_with_its_settings_and_is_saved_unchanged() {
    let machine = Machine::with(&["config.toml", "keys-imported.toml", "theme.toml", "atlas.tsv"]);
    let mut vera =
        Player::recorded(machine.home.glyphfire(&["--direct"]), (120, 40), &machine.home);
    vera.sees("The mill creaks.").sees("V!").types("d").sees("Heard <disarm>");
    vera.types("'cwindow\r").sees("The command window is 5.");
    // The program saves the values that are in force, so a setting that it misread would change.
    vera.types("'savedefaults\r").sees("config.toml");
    assert_eq!(read(machine.path("config.toml")), machine.released("config.toml"));
}

#[test]
fn keymaps_written_by_bind_give_every_binding() {
    let machine = Machine::with(&["keys-global.toml", "keys-server.toml", "keys-character.toml"]);
    assert_eq!(
        machine.own_bindings("--character Vera"),
        r#"F11 say imported, G say everywhere, W say here, X say hello, ctrl-a search; disarm, Z edit "tell Odo ", alt-r lua rest"#
    );
    let binds_s = |flags: &str| {
        let list = machine.output(&format!("keys list {}{flags}", machine.server));
        list.split("\n\n").any(|table| table.starts_with("[play]") && table.contains("\ns "))
    };
    assert!(binds_s("") && !binds_s(" --character Vera"));
}

#[test]
fn imported_keymap_gives_every_binding() {
    let machine = Machine::with(&["keys-imported.toml"]);
    assert_eq!(
        machine.own_bindings("--keymap .config/glyphfire/keys-imported.toml"),
        concat!(
            r#"F7 edit "tell Odo ", shift-F7 edit "tell Odo ", ctrl-F7 edit "tell Odo ", alt-F7 edit "tell Odo ", "#,
            "e apply -u bow; apply -a spoon, % pickup 0, z northwest, Z fire northwest, alt-z run northwest"
        )
    );
}

const EXPLAIN: &str = "glyphs explain --json --colors truecolor \
    --atlas .config/glyphfire/atlas.tsv --theme .config/glyphfire/theme.toml \
    duckboard.111 dovecote.x11 newt.111:6 newt.111:3 sluice.111 sluice.112 wattle_C.111";

#[test]
fn atlas_and_theme_explain_each_face_as_released() {
    let explained = Machine::with(&["atlas.tsv", "theme.toml"]).output(EXPLAIN);
    assert_eq!(json_lines(&explained), json_lines(&read(fixture("explained.jsonl"))));
}

#[test]
fn recordings_replay_to_the_released_json() {
    for name in ["recording.jsonl", "recording.jsonl.gz"] {
        assert_eq!([replay_json(&fixture(name), &[])], *json_lines(&read(fixture("replay.json"))));
    }
}

#[test]
fn profile_gives_its_history_slots_and_store_and_loses_nothing_when_saved() {
    let machine = Machine::with(&["profile.json"]);
    let mut start = Player::spawn(machine.home.glyphfire(&[]), (80, 24));
    assert!(start.sees(&machine.server).types("\x1b").ends().success());

    machine.add_store_reader();
    let mut vera = machine.play(&[]);
    vera.types("'\x1b[A\r").sees("Heard <say farewell>");
    assert_has_slots_and_store(&mut vera);
    assert!(vera.types("\x03").ends().success());
    let mut expected = json_lines(&machine.released("profile.json"));
    expected[0]["history"].as_array_mut().unwrap().push("recall".into());
    assert_eq!(json_lines(&read(machine.path("profile.json"))), expected);
}

#[test]
fn cached_pictures_are_not_fetched_again() {
    let machine = Machine::with(&["pictures.jsonl"]);
    let mut vera = machine.play(&[]);
    // The dovecote's head is out of view, so only its cached size can show it.
    vera.sees("; ;");
    // Pictures are fetched in order, so this new face comes after those of the room.
    vera.types("'conjure\r").waits_for("the new picture", |vera| vera.has_sent("askface 9"));
    let mut sent = packets(&vera.recording, "c2s");
    sent.retain(|packet| packet.starts_with(b"askface "));
    assert_eq!(sent, [b"askface 9"]);
}

/// What the deflated frames after the greeting hold. docs/link-encoding.md gives their format.
fn unzipped(link: &[u8]) -> String {
    let mut rest = link.splitn(2, |&byte| byte == b'\n').nth(1).unwrap();
    let mut stream = flate2::write::DeflateDecoder::new(Vec::new());
    while let Ok((frame, after)) = postcard::take_from_bytes::<&[u8]>(rest) {
        // A frame whose first byte is odd is a run, which is not deflated.
        if frame.first().is_some_and(|byte| byte % 2 == 0) {
            stream.write_all(&[frame, &[0, 0, 0xff, 0xff]].concat()).unwrap();
        }
        rest = after;
    }
    stream.flush().unwrap();
    String::from_utf8_lossy(stream.get_ref()).into()
}

#[test]
fn cached_blocks_are_used_and_not_sent_again() {
    for (fixtures, is_sent) in [(&[][..], true), (&["blocks.bin"], false)] {
        let machine = Machine::with(fixtures);
        assert!(machine.play_relayed().types("@").sees("whittling").types("\x03").ends().success());
        let link = unzipped(&fs::read(machine.home.path("link")).unwrap());
        // Static data is always left to deflate. Other packets may be in runs.
        assert_eq!(link.contains("replyinfo"), is_sent);
    }
}

#[test]
fn save_space_gives_a_new_machine_its_bindings_slots_and_store() {
    let machine = Machine::with(&["space.bin"]);
    machine.add_store_reader();
    let mut vera = machine.play_relayed();
    vera.waits_for("the bindings", |_| machine.path("keys-character.toml").exists());
    assert_has_slots_and_store(&mut vera);
    let table = |text: String| text.parse::<toml::Table>().unwrap().remove("play").unwrap();
    assert_eq!(
        table(read(machine.path("keys-character.toml"))),
        table(machine.released("keys-character.toml"))
    );
}

#[test]
fn binding_deleted_since_the_released_sync_is_deleted_from_the_save_space() {
    let machine = Machine::with(&["space.bin", "profile.json", "keys-character.toml"]);
    let keymap = machine.released("keys-character.toml").replace("X = \"say hello\"\n", "");
    fs::write(machine.path("keys-character.toml"), &keymap).unwrap();
    let space_has = |text: &str| {
        String::from_utf8_lossy(&fs::read(machine.path("space.bin")).unwrap()).contains(text)
    };
    assert!(space_has("say hello"));
    machine.play_relayed().waits_for("the deletion", |_| !space_has("say hello"));
    assert!(space_has("tell Odo"));
    assert_eq!(read(machine.path("keys-character.toml")), keymap);
}

const WORLD_FILES: [&str; 5] =
    ["format", "conf/ban_file", "conf/dm_file", "conf/metaserver2", "local/clockdata"];

/// Runs the supervisor on the folder `world`, with a server that only prints its arguments.
fn start_world(machine: &Machine) -> String {
    for folder in [
        "usr/sbin",
        "etc/crossfire/settings",
        "usr/share/games/crossfire/archetypes",
        "usr/share/games/crossfire/maps",
    ] {
        fs::create_dir_all(machine.home.path("root").join(folder)).unwrap();
    }
    write_script(&machine.home.path("root/usr/sbin/crossfire-server"), "echo \"$@\"");
    String::from_utf8(machine.run("solo-keeper --world world --server-root root").stderr).unwrap()
}

#[test]
fn private_world_is_handed_to_the_server_as_it_was() {
    let machine = Machine::with(&[]);
    let (world, released) = (machine.home.path("world"), fixture("world"));
    for name in WORLD_FILES {
        fs::create_dir_all(world.join(name).parent().unwrap()).unwrap();
        fs::copy(released.join(name), world.join(name)).unwrap();
    }
    let log = start_world(&machine);
    assert!(log.contains("-conf conf -local local -tmpdir tmp"), "{log}");
    for name in WORLD_FILES {
        assert_eq!(read(world.join(name)), read(released.join(name)));
    }
    for folder in read(fixture("world-folders.txt")).lines() {
        assert!(world.join(folder).is_dir(), "{folder} is missing");
    }
}

#[test]
fn backup_of_the_private_world_is_listed_and_restored() {
    let machine = Machine::with(&[]);
    let (data, released) = (machine.home.path(".local/share/glyphfire"), fixture("../backups-1"));
    fs::create_dir_all(&data).unwrap();
    let copied = Command::new("cp").arg("-R").arg(&released).arg(data.join("backups")).status();
    assert!(copied.unwrap().success());

    assert_eq!(machine.output("solo --backups"), "  1  2026-12-31 07:30 UTC  Vera (level 3)\n");
    assert_eq!(machine.output("solo --restore 1"), "Restored backup 1.\n");
    for name in WORLD_FILES.into_iter().chain(["local/players/Vera/Vera.pl"]) {
        assert_eq!(read(data.join("world").join(name)), read(released.join("1/world").join(name)));
    }
}
