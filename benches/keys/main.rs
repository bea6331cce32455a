//! How many keys fixed jobs take on the real server, in an older client and in this one.

mod items;
#[path = "../../tests/support/mod.rs"]
mod support;

/// Plays with a program, in the new way or the old, and gives the number of keys.
type Job = fn(&str, bool) -> usize;

fn main() {
    let old = std::env::var("GLYPHFIRE_OLD_BINARY").expect("set GLYPHFIRE_OLD_BINARY");
    println!("| Job | Before | After |\n|---|--:|--:|");
    let jobs: [(_, Job); 2] = [
        ("Pick the better of two weapons", items::pick_weapon),
        ("Sell the loot", items::sell_loot),
    ];
    for (name, job) in jobs {
        println!("| {name} | {} | {} |", job(&old, false), job(support::GLYPHFIRE, true));
    }
}
