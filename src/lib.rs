//! A terminal client for Crossfire, the multiplayer role-playing game.

mod geometry;
mod protocol;
mod text;
mod world;

use std::process::ExitCode;

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    ExitCode::SUCCESS
}
