//! The real binary against the real server. `scripts/test` runs these.

mod bytes;
mod company;
mod faults;
mod features;
mod headless;
mod items;
mod lag;
mod lua;
mod maps;
mod pictures;
mod play;
mod programs;
mod query_login;
mod reader;
mod relay;
mod ships;
mod solo;
mod sound;
mod ssh;
mod ssh_words;
#[path = "../support/mod.rs"]
mod support;
mod takeover;
mod tmux;

use std::path::Path;

#[test]
#[ignore = "needs the real server"]
fn built_in_atlas_is_what_the_tool_makes_of_the_stock_data() {
    let data = Path::new(support::server_root()).join("usr/share/games/crossfire");
    let built = std::process::Command::new(support::GLYPHFIRE)
        .args(["glyphs", "build"])
        .arg(data)
        .output()
        .unwrap();
    let built_in =
        [include_str!("../../src/faces/atlas.tsv"), include_str!("../../src/faces/traits.txt")];
    assert!(
        built.stdout == built_in.concat().as_bytes(),
        "see docs/atlas.md for how to rebuild it"
    );
}
