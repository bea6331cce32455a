//! A terminal client for Crossfire, the multiplayer role-playing game.
//!
//! The product is the `glyphfire` program, and [`run`] is all that this library promises.

mod action;
mod app;
mod cli;
mod client;
mod event_loop;
mod faces;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod game;
mod keymap;
mod metaserver;
mod protocol;
mod relay;
mod script;
mod solo;
mod sound;
mod storage;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod ui;
mod world;

use std::process::ExitCode;

use clap::Parser;
use text::stderr;

const USAGE_ERROR: u8 = 2;

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    match cli::Cli::try_parse().map(cli::run) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            stderr::print(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
        // clap would quote an argument as it is, and a shell's `*` makes arguments of file names.
        Err(misuse) if misuse.use_stderr() => {
            stderr::print(&misuse.to_string());
            ExitCode::from(USAGE_ERROR)
        }
        Err(help) => help.exit(),
    }
}
