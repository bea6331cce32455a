//! What the tests of several modules share.

pub mod kitty;
mod land;
pub mod mill;
mod server;

pub use land::Land;
use proptest::test_runner::{Config, RngSeed};
pub use server::Server;

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
