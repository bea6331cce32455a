//! How many keys fixed jobs take on the real server, before and with the actions for daily play.
//!
//! Words after `--` choose the jobs. The jobs with items need an older client in `GLYPHFIRE_OLD_BINARY`.

mod fights;
mod items;
#[path = "../../tests/support/mod.rs"]
mod support;

#[derive(Default)]
struct Keys {
    before: usize,
    after: usize,
    /// Presses of `explore`, which both need besides.
    exploring: usize,
}

type Job = fn() -> Keys;

fn in_both(job: fn(&str, bool) -> usize) -> Keys {
    let old = std::env::var("GLYPHFIRE_OLD_BINARY").expect("set GLYPHFIRE_OLD_BINARY");
    Keys { before: job(&old, false), after: job(support::GLYPHFIRE, true), exploring: 0 }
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
    println!("| Job | Before | After | Exploring |\n|---|--:|--:|--:|");
    for (name, job) in jobs.into_iter().filter(|(name, _)| is_wanted(name)) {
        let Keys { before, after, exploring } = job();
        println!("| {name} | {before} | {after} | {exploring} |");
    }
    if is_wanted("peaceful") {
        let (shots, attacks) = fights::press_among_the_peaceful();
        println!("\n1,000 presses among the peaceful: {shots} shots. Attacks: {attacks:?}");
    }
}
