//! A cheap order in which to draw edits, counting both cursor moves and changes of pen.
//!
//! It is the travelling salesman's problem, with the usual remedy: always take the cheapest next,
//! and then move short stretches to wherever they cost less.

use super::edits::Edit;
use super::screen::Screen;
use crate::terminal::colour::Pen;

/// The time grows with the square of this. More runs are ordered in bands, from the top down.
const MAX_RUNS: usize = 128;

const MAX_STRETCH: usize = 3;

/// Neighbouring edits that need one pen, or none if they are all blank.
struct Run<'e> {
    edits: &'e [Edit],
    pen: Option<Pen>,
}

fn runs(mut edits: &[Edit]) -> Vec<Run<'_>> {
    let mut runs = Vec::new();
    while let Some(first) = edits.first() {
        let mut pen = first.pen();
        let mut goes_on = |pair: &&[Edit]| {
            pair[1].follows(&pair[0]) && pair[1].pen().is_none_or(|it| *pen.get_or_insert(it) == it)
        };
        let run;
        (run, edits) = edits.split_at(1 + edits.windows(2).take_while(&mut goes_on).count());
        runs.push(Run { edits: run, pen });
    }
    runs
}

/// `edits` must be in reading order.
pub fn cheap(edits: &[Edit], screen: &Screen) -> Vec<Edit> {
    let mut ordered = Vec::with_capacity(edits.len());
    let (mut cursor, mut pen) = ((screen.column, screen.row), screen.pen);
    for band in runs(edits).chunks(MAX_RUNS) {
        for run in Costs::new(band, cursor, pen, screen).tour().into_iter().map(|at| &band[at]) {
            ordered.extend_from_slice(run.edits);
            (cursor, pen) = (run.end(), run.pen.unwrap_or(pen));
        }
    }
    ordered
}

impl Run<'_> {
    fn end(&self) -> (Option<u16>, u16) {
        self.edits.last().map_or((None, 0), Edit::end)
    }
}

/// The bytes between each run and each other. A last row is for the start, and a last column for the end.
struct Costs {
    runs: usize,
    moves: Vec<u8>,
    /// The moves together with their changes of pen.
    totals: Vec<u8>,
    /// Blanks leave the pen as it is.
    is_blank: Vec<bool>,
}

impl Costs {
    fn new(runs: &[Run], cursor: (Option<u16>, u16), pen: Pen, screen: &Screen) -> Self {
        let ends = || runs.iter().map(|run| (run.end(), run.pen)).chain([(cursor, Some(pen))]);
        let mut moves = Vec::with_capacity((runs.len() + 1).pow(2));
        for (end, pen) in ends() {
            let length = |run: &Run| {
                screen.move_length(end, run.edits[0].position(), pen.unwrap_or(Pen::PLAIN)) as u8
            };
            moves.extend(runs.iter().map(length).chain([0]));
        }
        let mut distinct: Vec<Pen> = ends().filter_map(|(_, pen)| pen).collect();
        distinct.sort();
        distinct.dedup();
        let pens = Vec::from_iter(ends().map(|(_, pen)| distinct.binary_search(&pen?).ok()));
        let from = |from: &Pen| distinct.iter().map(|&to| from.change_length(to) as u8).collect();
        let changes: Vec<Vec<u8>> = distinct.iter().map(from).collect();
        let mut totals = moves.clone();
        for (row, from) in totals.chunks_mut(runs.len() + 1).zip(&pens) {
            let Some(changes) = from.map(|from| &changes[from]) else { continue };
            for (total, to) in row.iter_mut().zip(&pens[..runs.len()]) {
                *total += to.map_or(0, |to| changes[to]);
            }
        }
        let is_blank = pens.iter().map(Option::is_none).collect();
        Self { runs: runs.len(), moves, totals, is_blank }
    }

    fn of_move(&self, from: usize, to: usize) -> i32 {
        self.moves[from * (self.runs + 1) + to].into()
    }

    fn between(&self, from: usize, to: usize) -> i32 {
        self.totals[from * (self.runs + 1) + to].into()
    }

    fn tour(&self) -> Vec<usize> {
        let (mut left, blanks): (Vec<_>, Vec<_>) =
            (0..self.runs).partition(|&run| !self.is_blank[run]);
        let mut tour = vec![self.runs];
        while let Some(next) =
            (0..left.len()).min_by_key(|&at| self.between(tour[tour.len() - 1], left[at]))
        {
            tour.push(left.remove(next));
        }
        tour.push(self.runs);
        self.improve(&mut tour);
        for blank in blanks {
            let detour = |&at: &usize| {
                let (before, after) = (tour[at - 1], tour[at]);
                self.of_move(before, blank) + self.of_move(blank, after)
                    - self.of_move(before, after)
            };
            tour.insert((1..tour.len()).min_by_key(detour).unwrap_or(1), blank);
        }
        tour.retain(|&run| run < self.runs);
        tour
    }

    /// One pass finds nearly all that there is to gain.
    fn improve(&self, tour: &mut [usize]) {
        for length in 1..=MAX_STRETCH {
            for start in 1..tour.len().saturating_sub(length) {
                let end = start + length;
                let (first, last) = (tour[start], tour[end - 1]);
                let detour = |before: usize, after: usize| {
                    self.between(before, first) + self.between(last, after)
                        - self.between(before, after)
                };
                let places = (1..start).chain(end + 1..tour.len());
                let best = places.map(|at| (detour(tour[at - 1], tour[at]), at)).min();
                if let Some((cost, at)) = best
                    && cost < detour(tour[start - 1], tour[end])
                {
                    match at < start {
                        true => tour[at..end].rotate_right(length),
                        false => tour[start..at].rotate_left(length),
                    }
                }
            }
        }
    }
}
