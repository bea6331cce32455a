//! How many keys fixed jobs take on the real server, before and with the actions for daily play.
//!
//! Words after `--` choose the jobs. The jobs with items need an older client in `GLYPHFIRE_OLD_BINARY`.

mod fights;
mod items;
#[path = "../../tests/support/mod.rs"]
mod support;

/// Gives the keys before and after.
type Job = fn() -> (usize, usize);

fn in_both(job: fn(&str, bool) -> usize) -> (usize, usize) {
    let old = std::env::var("GLYPHFIRE_OLD_BINARY").expect("set GLYPHFIRE_OLD_BINARY");
    (job(&old, false), job(support::GLYPHFIRE, true))
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let jobs: [(_, Job); 5] = [
        ("Clear Beginners 1 with a sword", || fights::clear_beginners(false)),
        ("Clear Beginners 1 with a bow", || fights::clear_beginners(true)),
        ("Pray and rest to full", fights::rest),
        ("Pick the better of two weapons", || in_both(items::pick_weapon)),
        ("Sell the loot", || in_both(items::sell_loot)),
    ];
    println!("| Job | Before | After |\n|---|--:|--:|");
    for (name, job) in jobs.into_iter().filter(|(name, _)| is_wanted(name)) {
        let (before, after) = job();
        println!("| {name} | {before} | {after} |");
    }
    if is_wanted("peaceful") {
        let (shots, attacks) = fights::press_among_the_peaceful();
        println!("\n1,000 presses among the peaceful: {shots} shots. Attacks: {attacks:?}");
    }
}
