//! Sums up blows, kills and wounds, and notices when health crosses a threshold.

use std::time::{Duration, Instant};

use itertools::{Itertools, chain};

use crate::action::Verbosity;
use crate::protocol::{Message, Stat, Topic};
use crate::text::Text;
use crate::text::english::counted;
use crate::world::stats::Stats;

/// The stats, the map and the messages of one blow come apart, but within this time.
const BLOW_TIME: Duration = Duration::from_millis(250);

/// In percent. The player's own `low-health` is one more.
const THRESHOLDS: [i64; 3] = [75, 50, 15];

/// Health must rise this far over a threshold before falling past it is news again.
const MARGIN: i64 = 10;

#[derive(Default)]
struct Tally {
    hits: usize,
    misses: usize,
    /// What the last hit was aimed at.
    struck: Option<Text>,
    experience: i64,
    is_wounded: bool,
    vanished: Vec<Text>,
}

#[derive(Default)]
pub struct Fight {
    tally: Tally,
    /// When the tally is whole enough to be said.
    pub due: Option<Instant>,
    /// `None` until the first stats have come.
    health_and_experience: Option<(i64, i64)>,
    /// The lowest threshold that health is known to be under.
    threshold: Option<i64>,
    health_said: Option<i64>,
}

/// Whether the message is one of the many that the tally stands for.
pub fn is_blow(topic: Topic) -> bool {
    use Topic as T;
    matches!(topic, T::DID_HIT | T::PET_HIT | T::DID_KILL | T::MISSED | T::WAS_HIT)
}

impl Fight {
    fn tally(&mut self, now: Instant) -> &mut Tally {
        self.due.get_or_insert(now + BLOW_TIME);
        &mut self.tally
    }

    pub fn handle_blows(
        &mut self,
        message: &Message,
        count: usize,
        aimed_at: Option<Text>,
        now: Instant,
    ) {
        match message.topic {
            Topic::DID_HIT => {
                let tally = self.tally(now);
                (tally.hits, tally.struck) = (tally.hits + count, aimed_at.or(tally.struck.take()));
            }
            Topic::MISSED if message.plain_text().starts_with("You ") => {
                self.tally(now).misses += count
            }
            _ => {}
        }
    }

    pub fn has_blows(&self) -> bool {
        self.tally.hits + self.tally.misses > 0
    }

    pub fn handle_vanished(&mut self, names: Vec<Text>, now: Instant) {
        if !names.is_empty() {
            self.tally(now).vanished.extend(names);
        }
    }

    /// Returns what must be said at once.
    pub fn handle_stats(&mut self, stats: &Stats, low_health: i64, now: Instant) -> Option<String> {
        let [health, most, experience] =
            [Stat::HP, Stat::MAX_HP, Stat::EXP].map(|it| stats.get(it));
        let percent = (health * 100).checked_div(most)?;
        if let Some((earlier_health, earlier)) =
            self.health_and_experience.replace((health, experience))
        {
            if health < earlier_health {
                self.tally(now).is_wounded = true;
            }
            if experience > earlier {
                let gained = &mut self.tally(now).experience;
                *gained = gained.saturating_add(experience.saturating_sub(earlier));
            }
        }
        let lowest_over =
            |percent| chain!(THRESHOLDS, [low_health]).filter(|&it| it >= percent).min();
        let (crossed, told) = (lowest_over(percent), self.threshold);
        if crossed.is_some_and(|crossed| told.is_none_or(|told| crossed < told)) {
            (self.threshold, self.tally.is_wounded) = (crossed, false);
            let subject = if percent <= low_health { "Low health!" } else { "Health" };
            return Some(format!("{subject} {health} of {most}."));
        }
        if health >= most {
            return self.threshold.take().map(|_| "Health is full.".into());
        }
        self.threshold = told.map(|told| told.max(lowest_over(percent - MARGIN).unwrap_or(100)));
        None
    }

    /// Returns the summary, which may be empty, and the names of the killed.
    ///
    /// The server often says nothing of a kill, so one is a creature that vanishes as experience is gained.
    pub fn take_summary(&mut self, stats: &Stats, verbosity: Verbosity) -> (String, Vec<Text>) {
        let Tally { hits, misses, struck, experience, is_wounded, mut vanished } =
            std::mem::take(&mut self.tally);
        self.due = None;
        vanished.retain(|_| experience > 0);
        let names =
            vanished.iter().sorted().dedup_with_count().map(|(count, name)| counted(count, name));
        let kills = Some(names.collect_vec().join(", ")).filter(|it| !it.is_empty());
        let is_said =
            verbosity == Verbosity::Full || verbosity == Verbosity::Normal && kills.is_none();
        let numbered =
            |count, name| if count == 1 { format!("1 {name}") } else { counted(count, name) };
        let struck = struck.map(|name| format!(" on {name}")).unwrap_or_default();
        let blows = chain!(
            (hits > 0).then(|| numbered(hits, "hit") + &struck),
            (misses > 0).then(|| numbered(misses, "miss")),
        );
        let health = stats.get(Stat::HP);
        let is_wounded = is_wounded
            && health < stats.get(Stat::MAX_HP)
            && self.health_said.replace(health) != Some(health);
        let gained = (experience > 0).then(|| format!("{experience} experience"));
        let details = chain!(blows, gained).filter(|_| is_said).join(", ");
        let sentences = chain!(
            kills.map(|names| format!("Killed {names}")),
            Some(details).filter(|it| !it.is_empty()),
            (is_wounded && verbosity > Verbosity::Brief).then(|| format!("Health {health}")),
        );
        (sentences.map(|it| it + ".").join(" "), vanished)
    }
}
