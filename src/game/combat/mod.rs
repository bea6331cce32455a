//! Fighting a turn at a time, and resting afterwards.
//!
//! A turn is chosen only when the last one has shown, so nothing is ever queued behind a blow.
//! Turns and rests end as journeys do, which is how a script or a headless line learns the outcome.

mod creatures;
mod ready;
mod rest;
mod tactics;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use creatures::Creatures;
use itertools::Itertools;
pub use ready::Ready;
use rest::{Next, Rest};
use tactics::{Tactics, direction_to};

use super::perform::{self, impossible};
use super::profile::Change;
use super::travel::{Rules, Terrain, as_subject, track_creatures};
use super::{Event, Game, Source};
use crate::action::CombatAction;
use crate::client::{Cancel, Command};
use crate::faces::things::Survey;
use crate::faces::{Class, Sighting};
use crate::protocol::{Message, Point, Stat, Topic};
use crate::world::attitudes::{Attitude, Attitudes};

/// The map that shows a command's effect comes within a tick of its acknowledgement, if at all.
const MAP_DELAY: Duration = Duration::from_millis(150);

const CONFUSED: &str = "You are too confused to aim.";
const NO_ENEMY: &str = "There is nothing to fight.";
const NOTHING_READY: &str = "Nothing is ready to shoot. Wield a bow or a wand, or ready a spell.";

type Ending = Result<String, String>;

enum Task {
    Fight,
    Shoot,
    Rest(Rest),
}

/// How far the player's last command has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    Unanswered,
    /// With the map's revision, and the time at which no newer one is to be expected.
    Answered(u64, Instant),
    #[default]
    Shown,
}

/// What a front end marks on the map.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aim {
    pub target: Option<Point>,
    /// The line of fire, without the shooter's and the enemy's tiles.
    pub line: Vec<Point>,
    /// The tile that `shoot` is making for.
    pub firing_tile: Option<Point>,
}

#[derive(Default)]
pub(super) struct Combat {
    creatures: Creatures,
    /// The visit and revision of the map that was last followed, and the revision of the faces.
    followed: (u32, u64, u64),
    task: Option<Task>,
    is_key_held: bool,
    progress: Progress,
    /// Whether the last command has struck something that is still there, so that nothing has moved.
    has_struck: bool,
    /// Whether a rest has begun a prayer, which the server may be repeating.
    is_praying: bool,
    is_aiming: bool,
    /// Whether `shoot` has shown a firing tile, and may now step there.
    pub may_step: bool,
    aim: Aim,
}

impl Combat {
    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }

    /// Returns whether anything was under way.
    pub fn stop(&mut self) -> bool {
        self.task.take().is_some()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        match (&self.task, self.progress) {
            (Some(Task::Fight | Task::Shoot), Progress::Answered(_, at)) => Some(at),
            _ => None,
        }
    }
}

fn is_enemy(seen: &Sighting) -> bool {
    seen.attitude == Attitude::Hostile && matches!(seen.class, Class::Creature | Class::Generator)
}

fn doubt(seen: &Sighting) -> String {
    let what = if seen.may_be_player { "a player" } else { "peaceful, as others here are" };
    format!("The {} may be {what}. To attack it, choose it with `target`.", seen.name)
}

impl Game {
    pub fn aim(&self) -> &Aim {
        &self.combat.aim
    }

    pub fn is_resting(&self) -> bool {
        matches!(self.combat.task, Some(Task::Rest(_)))
    }

    pub(super) fn perform_in_combat(
        &mut self,
        source: Source,
        action: CombatAction,
    ) -> perform::Result<()> {
        if !self.is_playing() {
            return impossible("You are not playing a character.");
        }
        let (may_step, is_held) = (self.combat.may_step, source == Source::HeldKey);
        let task = match action {
            CombatAction::Fight => Task::Fight,
            CombatAction::Shoot => Task::Shoot,
            _ if is_held => return Ok(()),
            CombatAction::Rest { prays } => {
                let sightings = self.in_view();
                let threats =
                    sightings.iter().filter(|it| it.is_hostile() && !self.is_doubtful(it));
                let threats = threats.collect_vec();
                let nearest = threats.first().map(|it| as_subject(&it.name)).unwrap_or_default();
                if self.with_tactics(&sightings, threats, |it| it.approach()).is_some() {
                    return impossible(format!("{nearest} is in view, so you cannot rest."));
                }
                Task::Rest(Rest::new(prays, self.world(), &sightings))
            }
            CombatAction::Target(place) => return self.choose_target(place),
            CombatAction::Correct(attitude, name) => return self.correct(attitude, &name),
        };
        self.replace_journey();
        self.begin_action(source);
        self.client.queue.cancel(Cancel::Path);
        self.release();
        let is_shot = matches!(task, Task::Shoot);
        (self.combat.is_aiming, self.combat.may_step) = (is_shot, is_shot && may_step);
        (self.combat.task, self.combat.is_key_held) = (Some(task), is_held);
        self.update_aim();
        Ok(())
    }

    /// Marks the enemy on `place`, or else the next one.
    fn choose_target(&mut self, place: Option<Point>) -> perform::Result<()> {
        let (sightings, target) = (self.in_view(), self.combat.creatures.target());
        let enemies = sightings.iter().filter(|it| is_enemy(it));
        let mut enemies = enemies.sorted_by_key(|it| it.class == Class::Generator);
        let chosen = match place {
            Some(place) => enemies.find(|it| it.place == place),
            None => {
                enemies.clone().skip_while(|it| Some(it.head) != target).nth(1).or(enemies.next())
            }
        };
        let Some(chosen) = chosen else {
            return impossible(if place.is_some() { "No enemy is there." } else { NO_ENEMY });
        };
        self.begin_action(Source::Player);
        let way = (chosen.place - self.world().map.player()).in_words();
        self.inform(&format!("Target: {}, {way}.", chosen.name));
        self.combat.creatures.set_target(Some(chosen));
        self.combat.is_aiming = true;
        self.update_aim();
        Ok(())
    }

    pub(super) fn clear_target(&mut self) {
        self.combat.creatures.set_target(None);
        self.combat.is_aiming = false;
        self.update_aim();
    }

    /// With no name, befriends the target or the nearest enemy. A slip must not make a foe.
    fn correct(&mut self, attitude: Attitude, name: &str) -> perform::Result<()> {
        if name.is_empty() && attitude == Attitude::Hostile {
            return impossible(
                "Write `foe NAME`, or use `foe` with the look cursor on the creature.",
            );
        } else if self.client.awaits_map_name() {
            return impossible("The server has yet to name this map. Try again.");
        }
        let (sightings, target) = (self.in_view(), self.combat.creatures.target());
        let creatures = sightings.iter().filter(|it| it.class == Class::Creature && !it.is_player);
        let creature = match name {
            "" => creatures.filter(|it| it.is_hostile()).min_by_key(|it| Some(it.head) != target),
            _ => creatures.into_iter().find(|it| it.name.eq_ignore_ascii_case(name)),
        };
        let Some(Sighting { name, talks, .. }) = creature else {
            return impossible(match name {
                "" => "No hostile creature is in view.".into(),
                _ => format!("No creature called {name} is in view."),
            });
        };
        if *talks && attitude == Attitude::Hostile {
            return impossible(format!("The server shows that this {name} is peaceful."));
        }
        self.remember(Change::Corrected { map: self.map_key(), name: name.to_string(), attitude });
        self.inform(&format!("Every {name} on this map now counts as {}.", attitude.name()));
        Ok(())
    }

    /// The server and the map, as a key of the profile.
    fn map_key(&self) -> String {
        let world = self.world();
        let name = world.map_name.as_ref().filter(|_| world.map.is_identified());
        format!("{} {}", self.owner().server, name.map_or("", |name| &name.path))
    }

    pub(super) fn note_blows(&mut self, message: &Message) {
        let (tracker, player) = (&self.client.queue.tracker, self.world().map.player());
        let step = tracker.unconfirmed.get(tracker.answered());
        let stepped_at = step.map(|step| player + step.direction.offset());
        self.combat.creatures.handle_message(message, stepped_at);
        let text = message.plain_text();
        if matches!(message.topic, Topic::DID_HIT | Topic::MISSED) && text.starts_with("You ") {
            self.combat.has_struck = stepped_at.is_some();
        }
        self.combat.has_struck &= !text.starts_with("You killed");
    }

    /// Follows the creatures, and tells the map what is known of them.
    pub(super) fn follow_creatures(&mut self) {
        let (map, faces) = (&self.client.world.map, &self.client.world.faces);
        if map.is_incomplete() {
            return;
        }
        let followed = (map.visit(), map.revision(), faces.revision());
        let earlier = std::mem::replace(&mut self.combat.followed, followed);
        if earlier.0 != followed.0 {
            self.combat.creatures.handle_new_map();
        }
        if earlier != followed {
            self.combat.creatures.follow(self.classifier.sightings(map, faces), map);
        }
        self.combat.creatures.handle_stats(&self.client.world);
        let any = Some(&self.profile.corrections).filter(|all| !all.is_empty());
        let corrections = any.and_then(|all| all.get(&self.map_key())).cloned().unwrap_or_default();
        let attitudes = Attitudes { corrections, observed: self.combat.creatures.observed() };
        let has_changed = self.client.world.map.attitudes != attitudes;
        self.client.world.map.attitudes = attitudes;
        self.events.extend(has_changed.then_some(Event::Remembered));
        if has_changed || earlier != followed {
            self.update_aim();
        }
    }

    fn update_aim(&mut self) {
        let mut aim = Aim::default();
        if self.combat.is_aiming || self.combat.creatures.target().is_some() {
            let sightings = self.in_view();
            aim.target = self.target_among(&sightings).map(|target| target.place);
            self.combat.is_aiming &= sightings.iter().any(is_enemy);
            if self.combat.is_aiming && self.refusal_to_shoot().is_none() {
                let (marks, may_step) = (self.marks(&sightings), self.combat.may_step);
                self.with_tactics(&sightings, marks, |tactics| match tactics.shot() {
                    Some(mut shot) => (aim.target, aim.line) = (shot.line.pop(), shot.line),
                    None if may_step => {
                        aim.firing_tile = tactics.way_to_shot().and_then(|way| way.destination())
                    }
                    None => {}
                });
            }
        }
        if self.combat.aim != aim {
            self.combat.aim = aim;
            self.events.push_back(Event::Remembered);
        }
    }

    fn target_among<'s>(&self, sightings: &'s [Sighting]) -> Option<&'s Sighting> {
        let target = self.combat.creatures.target()?;
        sightings.iter().find(|it| it.head == target && is_enemy(it))
    }

    /// The target alone if there is one, and else the hostile creatures and then their generators.
    fn enemies<'s>(&self, sightings: &'s [Sighting]) -> Vec<&'s Sighting> {
        let all = sightings.iter().filter(|it| is_enemy(it));
        let all = all.sorted_by_key(|it| it.class == Class::Generator);
        self.target_among(sightings).map_or_else(|| all.collect(), |target| vec![target])
    }

    /// The enemies that may be shot at. The server withholds a blow from a peaceful creature, but not an arrow.
    fn marks<'s>(&self, sightings: &'s [Sighting]) -> Vec<&'s Sighting> {
        let mut enemies = self.enemies(sightings);
        enemies.retain(|enemy| !self.is_doubtful(enemy));
        enemies
    }

    fn is_doubtful(&self, seen: &Sighting) -> bool {
        let corrections = &self.world().map.attitudes.corrections;
        self.combat.creatures.is_doubtful(seen, corrections.contains_key(seen.name.as_str()))
    }

    fn with_tactics<T>(
        &mut self,
        sightings: &[Sighting],
        enemies: Vec<&Sighting>,
        decide: impl FnOnce(&mut Tactics) -> T,
    ) -> T {
        let is_bystander =
            |it: &&Sighting| it.class == Class::Creature && (!is_enemy(it) || self.is_doubtful(it));
        let bystanders = sightings.iter().filter(is_bystander).collect_vec();
        let (world, classifier) = (&self.client.world, &mut self.classifier);
        let mut rules = Rules { is_fighting: true, ..Rules::default() };
        track_creatures(&mut rules.creatures, sightings, world, classifier);
        let terrain = Terrain::new(Survey::new(world, classifier), &rules);
        let spreads = matches!(Ready::of(world), Ready::Spell(..) | Ready::Other(_));
        decide(&mut Tactics { terrain, enemies, bystanders, spreads })
    }

    pub(super) fn advance_combat(&mut self, now: Instant) {
        self.advance_task(now);
        let stats = &self.world().stats;
        let needs_grace = self.is_resting() && stats.get(Stat::GRACE) < stats.get(Stat::MAX_GRACE);
        // The player's next command ends the repeat by itself.
        if !needs_grace
            && self.client.queue.is_idle()
            && std::mem::take(&mut self.combat.is_praying)
        {
            self.client.stop_repeating();
        }
    }

    fn advance_task(&mut self, now: Instant) {
        let (world, queue, combat) = (&self.client.world, &self.client.queue, &mut self.combat);
        let revision = world.map.revision();
        combat.progress = match combat.progress {
            _ if !queue.is_idle() => Progress::Unanswered,
            Progress::Unanswered if !std::mem::take(&mut combat.has_struck) => {
                Progress::Answered(revision, now + MAP_DELAY)
            }
            waiting @ Progress::Answered(earlier, at) if earlier == revision && now < at => waiting,
            _ => Progress::Shown,
        };
        let ending = match &mut combat.task {
            None => return,
            Some(Task::Rest(_)) if self.alerts.is_hungry(world) => {
                Err("You are too hungry to rest.".into())
            }
            Some(Task::Rest(rest)) => {
                let sightings = self.classifier.sightings(&world.map, &world.faces);
                match rest.advance(world, &sightings, queue.is_idle()) {
                    Next::Wait => return,
                    Next::Pray => {
                        combat.is_praying = true;
                        return drop(self.take_turn("use_skill praying".into()));
                    }
                    Next::End(ending) => ending,
                }
            }
            Some(_) if combat.progress != Progress::Shown => return,
            // Corrections are by map, so a turn waits for its name.
            Some(_) if world.map.is_incomplete() || self.client.awaits_map_name() => return,
            // A step would turn the run, and a run attacks even the peaceful.
            Some(_) if world.stats.get(Stat::LATCHES) != 0 => {
                Err("You are still running or firing.".into())
            }
            Some(_) if self.alerts.is_too_hurt_to_fight(world) => {
                Err("You are too hurt to fight on. Flee, or strike with the direction keys.".into())
            }
            Some(Task::Fight) => self.fight(),
            Some(Task::Shoot) => self.shoot(),
        };
        let last = self.world().messages.iter().next_back().map(|it| it.message.plain_text());
        match &ending {
            // A held key says why it does nothing only once.
            Err(reason) if self.combat.is_key_held && last.as_ref() == Some(reason) => {
                self.stop_travel(reason)
            }
            _ => self.end_journey(ending),
        }
    }

    fn take_turn(&mut self, command: Command) -> Ending {
        (self.combat.progress, self.combat.has_struck) = (Progress::Unanswered, false);
        self.client.queue.push(None, command).map_err(|refusal| refusal.to_string())?;
        Ok(String::new())
    }

    fn step_at(&mut self, place: Point) -> Ending {
        let direction = direction_to(place - self.world().map.player()).ok_or(NO_ENEMY)?;
        self.combat.creatures.handle_blow(place);
        self.take_turn(Command::Step(direction))
    }

    fn fight(&mut self) -> Ending {
        let sightings = self.in_view();
        let mut enemies = self.enemies(&sightings);
        let nearest = *enemies.first().ok_or(NO_ENEMY)?;
        if self.is_confused() {
            return Err(CONFUSED.into());
        }
        // The server withholds a blow from a peaceful creature, but not from every player.
        enemies.retain(|enemy| !(enemy.may_be_player && self.is_doubtful(enemy)));
        let name = &enemies.first().ok_or_else(|| doubt(nearest))?.name;
        match self.with_tactics(&sightings, enemies, |tactics| tactics.approach()) {
            Some(place) => self.step_at(place),
            None => Err(self.with_advice(format!("There is no way to the {name}."))),
        }
    }

    /// A target keeps `fight` and `shoot` from all other enemies, which is easily forgotten.
    fn with_advice(&self, reason: String) -> String {
        match self.combat.creatures.target() {
            Some(_) => reason + " It is your target until you choose another, or cancel.",
            None => reason,
        }
    }

    fn refusal_to_shoot(&self) -> Option<&'static str> {
        let world = self.world();
        match Ready::of(world) {
            Ready::Skill(skill) if skill != "throwing" => Some(NOTHING_READY),
            Ready::Nothing => Some(NOTHING_READY),
            Ready::Spell(_, Some(spell)) if i64::from(spell.mana) > world.stats.get(Stat::MANA) => {
                Some("You have too little mana.")
            }
            _ if self.is_confused() => Some(CONFUSED),
            _ => None,
        }
    }

    fn shoot(&mut self) -> Ending {
        let sightings = self.in_view();
        let nearest = *self.enemies(&sightings).first().ok_or(NO_ENEMY)?;
        self.refusal_to_shoot().map_or(Ok(()), Err)?;
        let marks = self.marks(&sightings);
        let name = &marks.first().ok_or_else(|| doubt(nearest))?.name;
        let (shot, step, bystander) = self.with_tactics(&sightings, marks, |tactics| {
            if let Some(shot) = tactics.shot() {
                return (Some(shot), None, None);
            }
            let step = tactics.way_to_shot().and_then(|way| way.next_step());
            (None, step, step.is_none().then(|| tactics.endangered()).flatten())
        });
        match (shot, step) {
            (Some(shot), _) => {
                if self.target_among(&sightings).is_some() {
                    self.combat.creatures.add_enemy(name);
                }
                self.take_turn(format!("{} f", shot.direction.name()).as_str().into())
            }
            (None, Some(place)) if self.combat.may_step => self.step_at(place),
            (None, Some(_)) => {
                self.combat.may_step = true;
                self.update_aim();
                Ok(format!(
                    "No clear line to the {name}. Shoot again to step to the marked square."
                ))
            }
            (None, None) => {
                let cause = match bystander {
                    Some(it) if it == *name => {
                        ": another, which may be peaceful, could be hit".into()
                    }
                    Some(it) => format!(": the {it} could be hit"),
                    None => String::new(),
                };
                Err(self.with_advice(format!("No square has a clear line to the {name}{cause}.")))
            }
        }
    }
}
