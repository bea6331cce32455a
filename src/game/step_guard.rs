//! Keeps a step that is queued behind a failed one out of danger.

use rustc_hash::FxHashSet;

use super::Game;
use super::travel::{Rules, Terrain};
use crate::faces::things::Survey;
use crate::protocol::Point;

impl Game {
    /// Keeps the player's next step back while an earlier one's failure would turn it onto a known
    /// danger, and drops it if that has happened.
    pub(super) fn guard_next_step(&mut self) {
        let (queue, world, rules) = (&mut self.client.queue, &self.client.world, Rules::default());
        queue.holds_step = false;
        // A relay stops a path itself.
        let next = queue.next().filter(|next| !(next.is_path && queue.forwards.is_some()));
        let Some((direction, next)) = next.and_then(|next| Some((next.command.step()?, next)))
        else {
            return;
        };
        if queue.tracker.unconfirmed.is_empty() && !next.follows_failure {
            return;
        }
        let mut terrain = Terrain::new(Survey::new(world, &mut self.classifier), &rules);
        // The place that the player has reckoned with. There is none once a step has failed, or is a blow.
        let mut expected = Some(world.map.player()).filter(|_| !next.follows_failure);
        let mut possible = FxHashSet::from_iter([world.map.player()]);
        for step in queue.tracker.unconfirmed.iter().map(|step| step.direction.offset()) {
            let reached = possible.iter().map(|&place| place + step);
            let reached: Vec<Point> = reached.filter(|&it| !terrain.tile(it).is_wall).collect();
            possible.extend(reached);
            expected = expected.filter(|&from| !terrain.shows_creature(from + step));
            expected = expected
                .map(|from| if terrain.tile(from + step).is_wall { from } else { from + step });
        }
        let is_surprise = |&place: &Point| Some(place) != expected;
        let mut targets =
            possible.into_iter().filter(is_surprise).map(|it| it + direction.offset());
        if targets.any(|place| terrain.tile(place).is_dangerous()) {
            queue.holds_step = !queue.tracker.unconfirmed.is_empty();
            if !queue.holds_step {
                queue.discard_after_failure();
                self.client.fail_action(
                    "A step has failed, so the next ones would have led into danger.".into(),
                );
            }
        }
    }
}
