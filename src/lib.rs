//! A terminal client for Crossfire, the multiplayer role-playing game.
//!
//! The product is the `glyphfire` program, and [`run`] is all that this library promises.

mod address;
mod app;
mod cli;
mod client;
mod config;
mod event_loop;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod geometry;
mod glyphs;
mod key;
mod keymap;
mod launch;
mod metaserver;
mod profile;
mod protocol;
mod recording;
mod relay;
mod script;
mod solo;
mod state_json;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod toml_file;
mod travel;
mod ui;
mod world;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    let Err(error) = launch::run(cli::Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    // An error may quote a file's name or contents. After a hang-up there is nobody to tell.
    for line in text::Text::lines(format!("error: {error:#}").as_bytes()) {
        let _ = writeln!(std::io::stderr(), "{line}");
    }
    ExitCode::FAILURE
}
