//! The results, as Markdown tables.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;

use crate::profile::{HEADINGS, Profile};
use crate::scenarios::{STEPS, Scenario};
use crate::support::game::Setup;

pub struct Cost {
    raw: usize,
    deflated: usize,
}

impl Cost {
    /// Deflates as `ssh -C` does: one stream at level 6, flushed after each write.
    pub fn of(writes: &[Vec<u8>]) -> Self {
        let mut stream = DeflateEncoder::new(Vec::new(), Compression::new(6));
        for write in writes {
            stream.write_all(write).and_then(|()| stream.flush()).unwrap();
        }
        Self { raw: writes.iter().map(Vec::len).sum(), deflated: stream.get_ref().len() }
    }
}

pub struct Measurement {
    pub scenario: &'static Scenario,
    pub setup: &'static Setup,
    pub frames: usize,
    pub glyphfire: Cost,
    pub ratatui: Cost,
    pub ncurses: Cost,
    pub profile: Profile,
    pub first_screen: usize,
    pub peak_kibibytes: u64,
}

impl Measurement {
    fn label(&self) -> String {
        format!("{} | {}", self.scenario.name, self.setup.name)
    }

    fn figure(&self, bytes: usize) -> String {
        let divisor = if self.scenario.is_walk { STEPS } else { 1 };
        format!("{:.0}", bytes as f64 / divisor as f64)
    }

    fn comparison(&self, bytes: fn(&Cost) -> usize) -> String {
        let costs = [&self.glyphfire, &self.ratatui, &self.ncurses].map(bytes);
        let share = match costs {
            [_, _, 0] => "-".to_owned(),
            [glyphfire, _, ncurses] => format!("{:.0}%", 100.0 * glyphfire as f64 / ncurses as f64),
        };
        let figures = costs.map(|cost| self.figure(cost)).join(" | ");
        format!("{} | {} | {figures} | {share}", self.label(), self.frames)
    }
}

fn table(title: &str, headings: &str, rows: impl Iterator<Item = String>) {
    let rule = "---|".repeat(headings.split('|').count());
    println!("### {title}\n\n| {headings} |\n|{rule}");
    rows.for_each(|row| println!("| {row} |"));
    println!();
}

pub fn print(runs: &[Measurement]) {
    let headings =
        "Scenario | Terminal | Frames | glyphfire | ratatui | ncurses | Share of ncurses";
    table(
        "Bytes: a step for walks, in all for the rest",
        headings,
        runs.iter().map(|run| run.comparison(|cost| cost.raw)),
    );
    table(
        "The same, deflated",
        headings,
        runs.iter().map(|run| run.comparison(|cost| cost.deflated)),
    );
    table(
        "Where glyphfire's bytes go",
        &format!("Scenario | Terminal | {}", HEADINGS.join(" | ")),
        runs.iter().map(|run| {
            let figures = run.profile.0.map(|bytes| run.figure(bytes));
            format!("{} | {}", run.label(), figures.join(" | "))
        }),
    );

    let mut by_setup: Vec<_> = runs.iter().collect();
    by_setup.sort_by_key(|run| run.setup.name);
    table(
        "The first full screen and memory, at their largest",
        "Terminal | Bytes of the first screen | Peak resident memory",
        by_setup.chunk_by(|one, other| one.setup.name == other.setup.name).map(|runs| {
            let first_screen = runs.iter().map(|run| run.first_screen).max().unwrap();
            let kibibytes = runs.iter().map(|run| run.peak_kibibytes).max().unwrap();
            let megabytes = kibibytes as f64 * 1024.0 / 1e6;
            format!("{} | {first_screen} | {megabytes:.1} MB", runs[0].setup.name)
        }),
    );
}
