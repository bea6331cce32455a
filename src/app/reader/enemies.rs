//! What the player has been told of the hostile creatures in view.
//!
//! Creatures have no ids, so they are counted by name. One that is out of sight for a moment is no news
//! when it comes back.

use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::faces::Sighting;
use crate::game::describe;
use crate::protocol::Point;
use crate::text::Text;
use crate::world::map::Map;

const MEMORY: Duration = Duration::from_secs(4);

/// An enemy within this many steps is closing in.
const NEAR: u32 = 3;

/// So many names are said at once. The others wait for their turn.
const MAX_NAMES: usize = 2;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Threat {
    #[default]
    None,
    InView,
    Near,
    Beside,
}

/// The most that has been said, and since when it has been too much.
#[derive(Default)]
struct Told<T> {
    value: T,
    stale_since: Option<Instant>,
}

impl<T: Copy + Ord> Told<T> {
    /// Comes down to `actual` once that has been lower for a while.
    fn follow(&mut self, actual: T, now: Instant) {
        if self.stale_since.is_some_and(|since| since + MEMORY <= now) {
            self.value = self.value.min(actual);
        }
        self.stale_since = (actual < self.value).then(|| self.stale_since.unwrap_or(now));
    }
}

#[derive(Default)]
pub struct Enemies {
    /// Nearest first.
    in_view: Vec<Sighting>,
    player: Point,
    counts: FxHashMap<Text, Told<usize>>,
    threat: Told<Threat>,
}

impl Enemies {
    /// Returns the names of those that have gone without a chance to walk out of sight.
    pub fn follow(&mut self, mut sightings: Vec<Sighting>, map: &Map, now: Instant) -> Vec<Text> {
        self.age(now);
        sightings.retain(Sighting::is_hostile);
        let earlier = std::mem::replace(&mut self.in_view, sightings);
        self.player = map.player();
        let mut vanished = Vec::new();
        for (name, earlier) in earlier.into_iter().into_group_map_by(|seen| seen.name.clone()) {
            let is_exposed = |seen: &&Sighting| {
                seen.place.distance(self.player) <= 1
                    || seen.place.neighbours().iter().all(|&place| map.is_in_sight(place))
            };
            let gone = earlier.len().saturating_sub(self.count(&name));
            vanished.extend(earlier.iter().filter(is_exposed).take(gone).map(|_| name.clone()));
        }
        self.age(now);
        vanished
    }

    /// After the last of a kind has died, the next is news at once.
    pub fn handle_kills(&mut self, names: &[Text]) {
        self.counts.retain(|name, _| {
            !names.contains(name) || self.in_view.iter().any(|it| it.name == *name)
        });
        self.threat.value = if self.are_gone() { Threat::None } else { self.threat.value };
    }

    fn age(&mut self, now: Instant) {
        let in_view = self.in_view.iter().map(|seen| &seen.name).counts();
        self.counts.retain(|name, told| {
            told.follow(in_view.get(name).copied().unwrap_or(0), now);
            told.value > 0
        });
        let threat = self.actual_threat();
        self.threat.follow(threat, now);
    }

    fn count(&self, name: &Text) -> usize {
        self.in_view.iter().filter(|seen| seen.name == *name).count()
    }

    fn actual_threat(&self) -> Threat {
        match self.in_view.first().map(|seen| seen.place.distance(self.player)) {
            None => Threat::None,
            Some(0..=1) => Threat::Beside,
            Some(..=NEAR) => Threat::Near,
            Some(_) => Threat::InView,
        }
    }

    pub fn are_gone(&self) -> bool {
        self.in_view.is_empty()
    }

    pub fn are_near(&self) -> bool {
        self.actual_threat() >= Threat::Near
    }

    pub fn stands_on(&self, place: Point) -> bool {
        self.in_view.iter().any(|seen| seen.place == place)
    }

    /// Where the target or the nearest enemy is, unless it has been said to be beside the player.
    pub fn whereabouts(&self, target: Option<Point>) -> Option<String> {
        let seen = self.in_view.iter().find(|it| target.is_none_or(|place| it.place == place))?;
        (seen.place.distance(self.player) > 1)
            .then(|| describe::sighting(seen, 1, self.player) + ".")
    }

    fn newcomers(&self) -> impl Iterator<Item = &Sighting> {
        let nearest = self.in_view.iter().unique_by(|seen| &seen.name);
        // More of a kind are news only once they have doubled, or a generator would be heard all the time.
        nearest.filter(|seen| {
            self.count(&seen.name) >= 2 * self.counts.get(&seen.name).map_or(0, |it| it.value)
        })
    }

    pub fn have_news(&self) -> bool {
        self.actual_threat() > self.threat.value || self.newcomers().next().is_some()
    }

    /// Whether the first enemy has appeared, or the first has come within reach.
    pub fn are_urgent(&self) -> bool {
        let (actual, told) = (self.actual_threat(), self.threat.value);
        actual > told && (told == Threat::None || actual == Threat::Beside)
    }

    pub fn take_news(&mut self) -> Vec<String> {
        let (threat, mut lines) = (self.actual_threat(), Vec::new());
        let newcomers = self.newcomers().take(MAX_NAMES).cloned().collect_vec();
        if let Some(nearest) = self.in_view.first().filter(|it| !newcomers.contains(it))
            && threat > self.threat.value
        {
            let verb = if threat == Threat::Beside { "beside you" } else { "closing in" };
            lines.push(format!(
                "{} {verb}, {}.",
                nearest.name,
                (nearest.place - self.player).in_words()
            ));
        }
        self.threat.value = self.threat.value.max(threat);
        for seen in newcomers {
            let value = self.count(&seen.name);
            lines.push(format!("Hostile: {}.", describe::sighting(&seen, value, self.player)));
            self.counts.insert(seen.name, Told { value, stale_since: None });
        }
        lines
    }
}
