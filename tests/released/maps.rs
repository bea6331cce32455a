//! `glyphfire maps`, on a file of format 1.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::support::GLYPHFIRE;
use crate::{Machine, json_lines, read};

const FOLDER: &str = ".local/share/glyphfire/maps";

fn fixture(name: &str) -> PathBuf {
    crate::fixture("../maps-1").join(name)
}

fn with_maps_of(servers: &[&str]) -> Machine {
    let machine = Machine::with(&[]);
    fs::create_dir_all(machine.home.path(FOLDER)).unwrap();
    for server in servers {
        let path = machine.home.path(&format!("{FOLDER}/{server}.sqlite"));
        fs::copy(fixture("maps.sqlite"), path).unwrap();
    }
    machine
}

#[track_caller]
fn assert_fails(machine: &Machine, arguments: &str, advice: &str) {
    let output = machine.run(arguments);
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(advice), "{output:?}");
}

#[test]
fn file_is_exported_whole_and_is_not_changed() {
    let machine = with_maps_of(&["solo"]);
    let json = machine.output("maps export solo --json");
    assert_eq!(json_lines(&json), json_lines(&read(fixture("export.json"))));
    assert_eq!(machine.output("maps export solo"), read(fixture("export.txt")));

    let files = machine.home.path(FOLDER).read_dir().unwrap();
    let files = files.map(|entry| fs::read(entry.unwrap().path()).unwrap());
    assert!(files.eq([fs::read(fixture("maps.sqlite")).unwrap()]));
}

#[test]
fn servers_and_maps_are_named_as_a_player_would() {
    let machine = with_maps_of(&["play.example", "solo"]);
    fs::write(machine.home.path(&format!("{FOLDER}/torn.sqlite")), "no database").unwrap();
    assert_eq!(
        machine.output("maps"),
        "play.example  5 maps, 2 notes\nsolo          5 maps, 2 notes\n"
    );
    let list = machine.output("maps list solo");
    assert!(list.starts_with("/vale/loft            loft (1 note)\n"), "{list}");
    assert_eq!(machine.output("maps Play.Example:13327"), list);
    let loft = machine.output("maps export solo /vale/loft");
    assert!(loft.starts_with("/vale/loft (loft)\n#######\n") && !loft.contains("beehive"));
    for name in ["LOFT", "vale/loft"] {
        assert_eq!(machine.output(&format!("maps export solo {name}")), loft);
    }
    assert_fails(&machine, "maps torn", "damaged");
    assert_fails(&machine, "maps play.example:99", "`glyphfire maps` lists the servers");
    assert_fails(&machine, "maps export solo meadwo", "/vale/meadow (meadow)");
    assert_fails(&machine, "maps export solo tundra", "`glyphfire maps list solo`");
}

#[test]
fn nothing_is_made_if_nothing_is_remembered() {
    let machine = Machine::with(&[]);
    assert_eq!(machine.output("maps"), "");
    assert_fails(&machine, "maps export solo", "no maps of solo");
    assert_fails(&machine, "maps forget solo --all", "no maps of solo");
    assert!(!machine.home.path(".local/share/glyphfire").exists());
}

#[test]
fn slip_forgets_nothing() {
    let machine = with_maps_of(&["solo"]);
    assert_fails(&machine, "maps forget solo", "--all");
    assert_fails(&machine, "maps forget solo lof --notes", "did you mean");
    assert_fails(&machine, "maps forget solo loft", "perch");
    assert_fails(&machine, "maps forget solo --all", "add --notes");
    assert_eq!(machine.output("maps"), "solo  5 maps, 2 notes\n");

    assert_eq!(machine.output("maps forget solo loft --notes"), "Forgot /vale/loft (loft).\n");
    assert_eq!(machine.output("maps forget solo --all --notes"), "Forgot 4 maps of solo.\n");
    assert_eq!(machine.output("maps"), "");
}

#[test]
fn closed_pipe_is_no_error() {
    let (machine, (reader, writer)) = (with_maps_of(&["solo"]), std::io::pipe().unwrap());
    drop(reader);
    let mut export = Command::new(GLYPHFIRE);
    export.args(["maps", "export", "solo"]).env_clear().env("HOME", machine.home.path(""));
    let output = export.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
