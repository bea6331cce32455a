//! Prints the survey's failures and totals.

use itertools::Itertools;

use crate::memory::Verdict;
use crate::support::median_and_99th;
use crate::survey::Outcome;

const SEEN_ALL_PERCENT: usize = 95;
const REASONS_SHOWN: usize = 12;

/// Returns whether the targets are met.
pub fn print(outcomes: &[Outcome], is_verbose: bool) -> bool {
    for outcome in outcomes {
        let verdicts = outcome.verdicts.iter().flatten().filter_map(|verdict| match verdict {
            Verdict::Wrong(how) => Some(format!("wrong position: {how}")),
            Verdict::Lost => Some("`find` knows none of its notes".into()),
            Verdict::Right | Verdict::Unknown => None,
        });
        let faults =
            [&outcome.ending, &outcome.sight].into_iter().filter_map(|it| it.clone().err());
        let faults = faults.chain(verdicts.dedup()).join("; ");
        if !faults.is_empty() {
            let last = outcome.reasons.last().map_or("", String::as_str);
            println!("{}: {faults}. {last}", outcome.draw.map);
        }
        if is_verbose {
            print!("{}", outcome.picture);
        }
    }

    println!("\n| Calls | Why `explore` ended |\n|--:|---|");
    let reasons = outcomes.iter().flat_map(|it| &it.reasons).counts();
    let commonest = reasons.iter().sorted_by_key(|&(reason, count)| (!count, reason));
    for (reason, count) in commonest.take(if is_verbose { usize::MAX } else { REASONS_SHOWN }) {
        println!("| {count} | {reason} |");
    }

    let count = |holds: &dyn Fn(&Outcome) -> bool| outcomes.iter().filter(|it| holds(it)).count();
    let all = outcomes.len();
    let (ended, saw_all) = (count(&|it| it.ending.is_ok()), count(&|it| it.sight.is_ok()));
    println!("\n| Of {all} maps | Maps | Target |\n|---|--:|--:|");
    println!("| Explore ends by itself | {ended} | {all} |");
    let enough = (all * SEEN_ALL_PERCENT).div_ceil(100);
    println!("| It has seen all that walking reaches | {saw_all} | {enough} |");

    println!("\n| Position | Right | Unknown | Wrong | Note lost | Not judged |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut is_position_sound = true;
    for (index, when) in ["By another entrance", "After one more explore"].iter().enumerate() {
        let [right, unknown, lost, unjudged] =
            [Some(Verdict::Right), Some(Verdict::Unknown), Some(Verdict::Lost), None]
                .map(|verdict| count(&|it| it.verdicts[index] == verdict));
        let wrong = all - right - unknown - lost - unjudged;
        println!("| {when} | {right} | {unknown} | {wrong} | {lost} | {unjudged} |");
        is_position_sound &= wrong + lost == 0 && unjudged < all;
    }

    let (median, slowest) = median_and_99th(outcomes.iter().map(|it| it.time));
    let calls: usize = reasons.values().sum();
    println!(
        "\n{calls} calls. A map takes {median:.0} ms at the median, {slowest:.0} at the 99th percentile."
    );
    let squares = outcomes.iter().map(|it| it.squares).sorted().collect_vec();
    let (median, total) = (squares[all / 2], squares.iter().sum::<usize>());
    println!("Walking reaches {median} squares of a map at the median, and {total} in all.");
    ended == all && saw_all >= enough && is_position_sound
}
