//! Explores each map, reads what the client has seen, and comes back by another entrance.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;

use crate::Options;
use crate::memory::{self, Note, Verdict};
use crate::overlay::Overlay;
use crate::sample::{Draw, can_stand};
use crate::stage::Stage;
use crate::truth::{Place, Point, World};

const MAX_CALLS: usize = 100;

/// So many stops in a row for one reason and on one square mean that more calls would not help.
const MAX_REPEATS: usize = 8;

pub struct Outcome<'a> {
    pub draw: &'a Draw,
    /// Why each call of `explore` ended.
    pub reasons: Vec<String>,
    pub time: Duration,
    pub ending: Result<(), String>,
    pub sight: Result<(), String>,
    /// How many visible squares walking reaches.
    pub squares: usize,
    /// A map of the squares that were missed, if any were.
    pub picture: String,
    /// On coming back, and after one more `explore`.
    pub verdicts: [Option<Verdict>; 2],
    start: Option<Place>,
    notes: Vec<Note>,
}

/// Takes maps from `next` until there are none. They share one memory, as a player's maps do.
pub fn run<'a>(
    world: &World,
    overlay: &Overlay,
    options: &Options,
    next: impl Fn() -> Option<&'a Draw>,
) -> Vec<Outcome<'a>> {
    let mut stage = Stage::new(overlay, options, &[]);
    let mut outcomes = Vec::new();
    for draw in std::iter::from_fn(next) {
        let (began, mut outcome) = (Instant::now(), Outcome::new(draw));
        outcome.ending = outcome.explore(&mut stage, world);
        outcome.time = began.elapsed();
        if options.verbose {
            let (calls, time) = (outcome.reasons.len(), outcome.time);
            println!("{}: {calls} calls, {time:.1?}, {:?}", draw.map, outcome.ending);
        }
        outcomes.push(outcome);
    }
    // Sight is judged first, since coming back shows more.
    stage.stop_client();
    for outcome in &mut outcomes {
        outcome.sight = outcome.judge_sight(&stage, world);
    }
    stage.restart_client(&[]);
    for outcome in &mut outcomes {
        outcome.come_back(&mut stage, world);
    }
    outcomes
}

impl<'a> Outcome<'a> {
    fn new(draw: &'a Draw) -> Self {
        Self {
            draw,
            reasons: Vec::new(),
            time: Duration::ZERO,
            ending: Ok(()),
            sight: Ok(()),
            squares: 0,
            picture: String::new(),
            verdicts: [None, None],
            start: None,
            notes: Vec::new(),
        }
    }

    fn enter(&mut self, stage: &mut Stage, entrance: &Place) -> Option<Place> {
        let landing = stage.put(entrance)?;
        let text = format!("mark{:x}n{}", Rng::with_seed(self.draw.seed).u32(..), self.notes.len());
        self.notes.extend(Note::write(stage, text).filter(|it| it.place.map == entrance.map));
        Some(landing)
    }

    fn explore(&mut self, stage: &mut Stage, world: &World) -> Result<(), String> {
        let (entrance, mut here) = (self.draw.entrances.iter())
            .find_map(|it| Some((it, self.enter(stage, it)?)))
            .ok_or("the walker could not be put on it")?;
        self.start = Some(here.clone());
        let mut repeats = 0;
        while self.reasons.len() < MAX_CALLS && repeats < MAX_REPEATS {
            let reply = stage.tries("explore").ok_or("a call outlasted the time limit")?;
            let before = std::mem::replace(&mut here, stage.position());
            let is_on_a_tile = here.offset_to(entrance).is_some()
                || world.map(&entrance.map).tiles.contains(&Some(here.map.clone()));
            if !is_on_a_tile {
                self.reasons.push("(left the map)".into());
                let landing = (0..3).find_map(|_| self.enter(stage, entrance));
                here = landing.ok_or("the walker could not be put back")?;
                continue;
            }
            // A teleporter within the map can end a call too, but without a word.
            let has_ended = reply.is_ok && (!reply.reason.is_empty() || here == before);
            let is_repeat = here == before && self.reasons.last() == Some(&reply.reason);
            repeats = if is_repeat { repeats + 1 } else { 0 };
            // Some peaceful creatures have a monster's face. The client tells them by waiting.
            if reply.reason.ends_with(" is beside you.") {
                std::thread::sleep(Duration::from_secs(1));
            }
            self.reasons.push(reply.reason);
            if has_ended {
                return Ok(());
            }
        }
        let (calls, last) = (self.reasons.len(), self.reasons.last().unwrap());
        Err(format!("not done after {calls} calls, at {:?}: {last}", here.at))
    }

    fn judge_sight(&mut self, stage: &Stage, world: &World) -> Result<(), String> {
        let start = self.start.as_ref().ok_or("never entered")?;
        let top = |at| world.square(&start.map, at).top;
        let due = world.reached_from(start).into_iter().filter(|it| top(it.0).is_some());
        let due = due.collect_vec();
        self.squares = due.len();
        let seen = memory::seen(stage, &start.map, &self.notes)?;
        let missed = due.iter().filter(|it| !seen.contains(&it.0)).collect_vec();
        let Some(&&(first, before)) = missed.first() else { return Ok(()) };
        self.picture = picture(world, start, &due.iter().map(|it| it.0).collect(), &seen);
        let (missed, due, way) = (missed.len(), due.len(), top(before).unwrap_or("nothing".into()));
        Err(format!("missed {missed} of {due} squares, first {first:?}, past {way} at {before:?}"))
    }

    fn come_back(&mut self, stage: &mut Stage, world: &World) {
        let Some(start) = &self.start else { return };
        let (width, height) = world.map(&start.map).size;
        let mut squares = (0..width).cartesian_product(0..height).collect_vec();
        Rng::with_seed(self.draw.seed).shuffle(&mut squares);
        let is_free = |&at: &Point| {
            can_stand(world, &start.map, at) && world.square(&start.map, at).is_plain()
        };
        let others = squares.into_iter().filter(is_free).map(|at| Place::new(&start.map, at));
        // The first entrance is the one that was used.
        let entrances = self.draw.entrances.iter().skip(1).cloned().chain(others);
        if entrances.filter(|it| it != start).take(5).any(|it| stage.put(&it).is_some()) {
            self.verdicts[0] = memory::judge_position(stage, &self.notes);
            stage.tries("explore");
            self.verdicts[1] = memory::judge_position(stage, &self.notes);
        }
    }
}

/// `@` is the start, `.` was seen, `?` was missed, and `#` is not plain to walk on.
fn picture(world: &World, start: &Place, due: &HashSet<Point>, seen: &HashSet<Point>) -> String {
    let (width, height) = world.map(&start.map).size;
    let glyph = |at| match (due.contains(&at), seen.contains(&at)) {
        _ if at == start.at => '@',
        (true, true) => '.',
        (true, false) => '?',
        _ if world.square(&start.map, at).is_plain() => ' ',
        _ => '#',
    };
    (0..height).map(|y| String::from_iter((0..width).map(|x| glyph((x, y)))) + "\n").collect()
}
