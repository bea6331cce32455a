//! A journey's stages: finding its target, planning each map's leg, walking it, and taking its exit.

mod arrival;
mod planning;

use std::time::{Duration, Instant};

use super::goal::{Ending, Goal};
use super::lookout::Lookout;
use super::loot::Loot;
use super::terrain::{Rules, entrance_tiles};
use super::walk::{Progress, Surroundings, Walk};
use crate::client::{Command, CommandQueue, SCROLL_TIMEOUT};
use crate::faces::things::{Survey, underfoot};
use crate::faces::{Classifier, Look, Sighting};
use crate::game::maps::{Leg, LegEnd, Maps, Reply, Request, TELEPORTER_DELAY};
use crate::protocol::{Area, Direction, Extent, Point};
use crate::text::Text;
use crate::world::World;
use crate::world::spot::{Spot, VisitId};

/// How long a journey that needs no plan waits for the map to be recalled.
const RECALL_TIMEOUT: Duration = Duration::from_secs(2);

/// With this few steps left to a waypoint, the walk aims at the next, so that it cuts the corner.
const LOOKAHEAD: usize = 16;

/// On maps that adjoin, how far exploring goes from where it began. The overworld's are this wide.
const EXPLORE_RADIUS: i32 = 50;

const NO_WAY: &str = "You know of no way there.";
const STILL_ABOARD: &str = "This is as near as you can get aboard. `apply` gets you off.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// With `may_enter`, an exit there is stepped on even if that takes the player away.
    Spot {
        spot: Spot,
        may_enter: bool,
    },
    /// Whatever matches this text best.
    Best(Text),
    Unseen,
    Fork,
    Loot,
}

impl Target {
    pub fn is_place(&self) -> bool {
        matches!(self, Self::Spot { .. } | Self::Best(_))
    }
}

/// What the game is to do for the journey, before it advances it again.
pub enum Next {
    /// Nothing, until a packet, a reply or the timeout.
    Wait,
    Again,
    Send(Command),
    /// A step of a path, and whether it is the first.
    SendAhead(Direction, bool),
    SendAll(Vec<Command>),
    /// Sends a query of the client's own, whose answer comes after all that earlier commands caused.
    AwaitEffects,
    Ask(Request),
    Tell(String),
    /// The target's text has been resolved to a spot.
    Chosen(String),
    MarkBlocked(Point),
    ForgetExit(Point),
    /// With a remark, or with why the journey has stopped short.
    End(Result<String, String>),
}

enum Stage {
    /// Commands from before the journey may still move the player.
    Settling(Option<Instant>),
    /// Waits until then for the map to be recalled.
    Starting(Instant),
    Asking(Option<Reply>),
    Walking,
    Gathering,
    /// Waits until then for the ground list to show that this tile enters the building.
    AtBuilding(Instant),
    /// Waits until then for the ground list to show the exit. It comes after the map.
    AtExit(Instant),
    /// Waits for the exit to work, until some time after the last command is answered.
    Leaving(Option<Instant>),
}

pub struct Journey {
    pub target: Target,
    stage: Stage,
    visit: VisitId,
    lookout: Lookout,
    walk: Walk,
    /// `None` while the target is near enough to be walked to without a plan.
    leg: Option<Leg>,
    legs: u32,
    /// Where the player stood when a leg last failed.
    stuck_at: Option<Point>,
    has_told_no_way: bool,
    /// Whether the walk's goal has tiles that may not enter the building on them.
    has_new_goal: bool,
    /// How often a way out has been looked for.
    searches: u32,
    has_forgotten_exit: bool,
    /// Where exploring was, before a hidden exit took the player away.
    return_to: Option<Spot>,
    loot: Loot,
}

fn stop(reason: impl Into<String>) -> Next {
    Next::End(Err(reason.into()))
}

fn wait(deadline: &mut Option<Instant>, until: Instant) -> Next {
    *deadline = Some(until);
    Next::Wait
}

impl Journey {
    pub fn new(
        target: Target,
        world: &World,
        sightings: &[Sighting],
        visit: VisitId,
        is_answered: bool,
        now: Instant,
    ) -> Self {
        Self {
            target,
            stage: if is_answered {
                Stage::Starting(now + RECALL_TIMEOUT)
            } else {
                Stage::Settling(None)
            },
            visit,
            lookout: Lookout::new(world, sightings),
            walk: Walk::new(Goal::Explore(None), Rules::default()),
            leg: None,
            legs: 0,
            stuck_at: None,
            has_told_no_way: false,
            has_new_goal: false,
            searches: 0,
            has_forgotten_exit: false,
            return_to: None,
            loot: Loot::default(),
        }
    }

    pub fn handle_reply(&mut self, reply: Reply) {
        if let Stage::Asking(answer) = &mut self.stage {
            *answer = Some(reply);
        }
    }

    pub fn set_vessel(&mut self, size: Option<Extent>) {
        self.walk.rules.vessel = size;
    }

    pub fn handle_effort(&mut self) {
        self.walk.handle_effort();
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        match self.stage {
            Stage::Settling(until) | Stage::Leaving(until) => until,
            Stage::Starting(until) | Stage::AtBuilding(until) | Stage::AtExit(until) => Some(until),
            Stage::Asking(_) | Stage::Gathering => None,
            Stage::Walking => self.walk.poll_timeout(),
        }
    }

    /// Whether a path of the journey's is under way.
    pub fn is_ahead(&self) -> bool {
        self.walk.is_ahead()
    }

    pub(super) fn advance(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        maps: &mut Maps,
        queue: &CommandQueue,
        now: Instant,
    ) -> Next {
        let is_answered = queue.is_idle();
        if self.lookout.is_hurt(world) {
            return stop("You are hurt.");
        }
        if world.map.is_incomplete() {
            let is_overdue = self.poll_timeout().is_some_and(|at| at <= now);
            return if is_overdue { stop("The server does not show the map.") } else { Next::Wait };
        }
        if maps.visit() != self.visit {
            return self.handle_new_map(maps.visit(), queue, now);
        }
        match &mut self.stage {
            Stage::Settling(until @ None) if is_answered => wait(until, now + SCROLL_TIMEOUT),
            Stage::Settling(Some(until)) if *until <= now => self.restart(now),
            Stage::Starting(until) if maps.is_recalled() || *until <= now => {
                self.start(world, classifier, maps)
            }
            Stage::Asking(answer) => {
                answer.take().map_or(Next::Wait, |it| self.follow_reply(it, world, maps, now))
            }
            Stage::Walking => self.advance_walk(world, classifier, maps, queue, now),
            Stage::Gathering => {
                self.loot.gather(world, classifier, queue).unwrap_or_else(|| self.restart(now))
            }
            Stage::AtBuilding(_) if underfoot(world, classifier, Look::is_entrance).is_some() => {
                Next::End(Ok(String::new()))
            }
            Stage::AtBuilding(until) if *until <= now => self.try_other_tiles(world.map.player()),
            &mut Stage::AtExit(until) => self.apply_exit(world, classifier, until <= now),
            Stage::Leaving(until @ None) if is_answered => {
                let end = self.leg.as_ref().map(|leg| leg.end);
                let is_applied = matches!(end, Some(LegEnd::Exit { is_applied: true, .. }));
                // The server does not acknowledge the applying of an item.
                let delay = SCROLL_TIMEOUT + queue.pace.step_time() + 2 * queue.pace.round_trip();
                wait(until, now + if is_applied { delay } else { TELEPORTER_DELAY })
            }
            Stage::Leaving(Some(until)) if *until <= now => {
                self.restart(now);
                (self.leg, self.has_forgotten_exit) = (None, true);
                Next::ForgetExit(world.map.player())
            }
            _ => Next::Wait,
        }
    }

    fn restart(&mut self, now: Instant) -> Next {
        self.stage = Stage::Starting(now + RECALL_TIMEOUT);
        Next::Again
    }

    fn advance_walk(
        &mut self,
        world: &World,
        classifier: &mut Classifier,
        maps: &mut Maps,
        queue: &CommandQueue,
        now: Instant,
    ) -> Next {
        let player = world.map.player();
        let is_to_waypoint =
            matches!(self.walk.goal, Goal::Place(_)) && self.walk.rules.goal.is_empty();
        if is_to_waypoint && self.walk.steps_left().is_some_and(|steps| steps <= LOOKAHEAD) {
            return self.walk_leg(player);
        }
        if let Goal::Place(area) | Goal::Toward(area, _) = self.walk.goal
            && std::mem::take(&mut self.has_new_goal)
        {
            self.walk.rules.goal = entrance_tiles(&mut Survey::new(world, classifier), area);
        }
        if let Goal::Explore(limit @ None) = &mut self.walk.goal {
            *limit = maps.has_adjoining_maps().then(|| Area::from(player).grown(EXPLORE_RADIUS));
        }
        let Some(lessons) = maps.lessons() else { return stop(NO_WAY) };
        let around = Surroundings { world, classifier, lessons, lookout: &self.lookout, queue };
        match self.walk.advance(around, now) {
            Progress::Wait => Next::Wait,
            Progress::Send(command) => Next::Send(command),
            Progress::SendAhead(direction, is_first) => Next::SendAhead(direction, is_first),
            Progress::Blocked(place) => Next::MarkBlocked(place),
            Progress::Stopped(reason) => stop(reason),
            Progress::Ended(_) if self.target == Target::Loot => {
                self.loot.end_walk(self.walk.rules.goal == [player]);
                self.stage = Stage::Gathering;
                Next::Again
            }
            Progress::Ended(Ending::Arrived) if is_to_waypoint => self.walk_leg(player),
            Progress::Ended(Ending::Arrived) => self.arrive(world, classifier, now),
            Progress::Ended(Ending::NoWay { obstacle }) => self.handle_no_way(obstacle, player),
            Progress::Ended(Ending::Explored { obstacles, is_all }) => {
                let nearby = if is_all { "" } else { " nearby" };
                Next::End(Ok(match obstacles.is_empty() {
                    true => format!("Nothing more to explore{nearby}."),
                    false => format!("Nothing more to explore{nearby}. Not passed: {obstacles}."),
                }))
            }
        }
    }
}
