//! Fuzz targets. Each takes any bytes, and panics if what is made of them breaks a promise.
//!
//! `scripts/fuzz` gives them to libFuzzer, and `cargo test` gives them mutated seeds.

mod checks;
mod classic_mill;
mod game;
mod key_decoding;
mod keys_file;
mod link_down;
pub(crate) mod link_up;
mod markup;
pub(crate) mod mill;
mod packets;
mod pictures;
mod recordings;
mod save_space;
mod script_lines;
mod server_list;
mod settings_files;
mod steps;
#[cfg(test)]
mod tests;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// Invented inputs that reach deep.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($module:ident),* $(,)?) => {
        &[$(Target { name: stringify!($module), run: $module::run, seeds: $module::seeds }),*]
    };
}

pub const TARGETS: &[Target] = targets![
    key_decoding,
    keys_file,
    link_down,
    link_up,
    markup,
    packets,
    pictures,
    recordings,
    save_space,
    script_lines,
    server_list,
    settings_files
];
