//! Map memory, as the game sees it: it reports what each visit to a map has seen, and fills in what
//! earlier visits saw. The store is in `storage::maps`, and is reached by [`Request`]s.

mod actions;
mod arrival;
mod kind;
mod names;
mod requests;
mod tiles;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use arrival::Departure;
pub use arrival::TELEPORTER_DELAY;
pub use kind::{Kind, is_lever};
use names::Names;
pub use requests::*;
use rustc_hash::FxHashMap;

use super::travel::{Journey, Lessons};
use super::{Event, Game};
use crate::client::{Command, ScriptId};
use crate::faces::Class;
use crate::faces::things::{Survey, underfoot};
use crate::protocol::{self, Act, Area, Point, Tag};
use crate::text::Text;
use crate::world::map::Remembered;
use crate::world::marks::{Mark, MarkChange};
use crate::world::spot::{Origin, Spot, VisitId};
use crate::world::{MapName, World};

/// The longest that a change waits to be saved, and so about the most that a kill loses.
const SAVE_DELAY: Duration = Duration::from_secs(2);

/// Each save brings what is remembered around the player, so one is due after this many steps.
pub const STEPS_BETWEEN_SAVES: u32 = 16;

/// How long a visit waits for the server to name its map, before it is saved as nameless.
const NAME_TIMEOUT: Duration = Duration::from_secs(5);

/// A gate that the player passes this soon after pulling a lever, and this near it, was opened by it.
const LEVER_MEMORY: Duration = Duration::from_secs(30);
const LEVER_RANGE: u32 = 12;

/// A disk that has stalled must not make the requests pile up.
const MAX_UNANSWERED: usize = 64;

#[derive(Default)]
pub struct Maps {
    asks_for_names: bool,
    server: Option<String>,
    visit: Option<Visit>,
    last_visit: VisitId,
    /// For each unanswered request, its visit and who waits for it.
    unanswered: VecDeque<(VisitId, Asker)>,
    /// Replies wait here while the world is between two maps.
    replies: VecDeque<Reply>,
    /// Queries that wait for the visit's first save.
    deferred: Vec<(Request, Asker)>,
    /// Where the results of the latest search lie.
    results: Vec<Spot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Asker {
    Nobody,
    /// The Lua function that waits for the results, or else the front end.
    Search(Query, Option<ScriptId>),
    /// The journey with this number.
    Journey(u32),
}

/// A stay on one map, or on maps that adjoin, from one `newmap` to the next.
struct Visit {
    id: VisitId,
    /// The number that the world has for it, which starts again with each connection.
    number: u32,
    character: Text,
    arrival: Arrival,
    /// Whether the store has been told of the arrival.
    is_saved: bool,
    /// Whether the store has lost the visit, and has yet to take it up again.
    is_restarting: bool,
    map: Option<MapName>,
    /// Until then, nothing is saved unless the server has named the map.
    name_deadline: Option<Instant>,
    has_crossed_edge: bool,
    revision: u64,
    heading: Point,
    /// The lever that the player has pulled last, and when.
    lever: Option<(Point, Instant)>,
    departure: Departure,
    tiles: FxHashMap<Point, Remembered>,
    marks: Vec<MarkChange>,
    save_at: Option<Instant>,
    saved_place: Point,
    names: Names,
    lessons: Lessons,
}

impl Maps {
    pub(super) fn new(asks_for_names: bool) -> Self {
        Self { asks_for_names, ..Self::default() }
    }

    /// The visit, unless the world has gone on to the next.
    fn present(&mut self, world: &World) -> Option<&mut Visit> {
        let map = &world.map;
        self.visit.as_mut().filter(|visit| visit.number == map.visit() && !map.is_incomplete())
    }

    pub(super) fn visit(&self) -> VisitId {
        self.last_visit
    }

    pub(super) fn spot(&self, area: Area) -> Spot {
        Spot { origin: Origin::Visit(self.last_visit), area }
    }

    pub(super) fn lessons(&mut self) -> Option<&mut Lessons> {
        self.visit.as_mut().map(|visit| &mut visit.lessons)
    }

    /// Where the player came onto this map.
    pub(super) fn landing(&self) -> Point {
        self.visit.as_ref().map(|visit| visit.arrival.landing).unwrap_or_default()
    }

    /// The player's last step on this map.
    pub(super) fn heading(&self) -> Point {
        self.visit.as_ref().map(|visit| visit.heading).unwrap_or_default()
    }

    /// Whether walking can lead from this map onto others, and so perhaps on without end.
    pub(super) fn has_adjoining_maps(&self) -> bool {
        let is_overworld = |map: &MapName| map.overworld_index().is_some();
        self.visit.as_ref().is_some_and(|it| it.has_crossed_edge || it.map.iter().any(is_overworld))
    }

    /// Whether all that is remembered of the player's surroundings has been recalled.
    pub(super) fn is_recalled(&self) -> bool {
        self.unanswered.is_empty() && self.visit.as_ref().is_none_or(|visit| visit.is_saved)
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.is_recalled()
            || self.visit.as_ref().is_some_and(|it| it.names.poll_timeout().is_some())
    }

    pub(super) fn poll_timeout(&self) -> Option<Instant> {
        let visit = self.visit.as_ref()?;
        let save = visit.save_at.filter(|_| self.unanswered.len() < MAX_UNANSWERED);
        visit.name_deadline.or(save).into_iter().chain(visit.names.poll_timeout()).min()
    }
}

impl Game {
    /// Begins to read the server's file, so that it is ready by the time of play.
    pub(super) fn open_maps(&mut self) {
        let server = self.owner().server;
        if self.maps.server.replace(server.clone()).as_ref() != Some(&server) {
            self.last_target = None;
            self.maps.results.clear();
            self.send_to_store(Request::Open(server), Asker::Nobody);
        }
    }

    /// Follows the world's map. Call after each packet.
    pub(super) fn update_maps(&mut self, now: Instant) {
        self.client.identify_map();
        let world = &self.client.world;
        if !self.is_playing() || world.map.is_incomplete() {
            return;
        }
        if self.maps.present(world).is_none() {
            self.begin_visit(now);
        }
        let world = &self.client.world;
        let Some(visit) = &mut self.maps.visit else { return };
        if world.map.is_identified()
            && (visit.name_deadline.take().is_some() || visit.map != world.map_name)
        {
            visit.has_crossed_edge |= visit.map.is_some();
            (visit.map, visit.save_at) = (world.map_name.clone(), Some(now));
        }
        if std::mem::replace(&mut visit.revision, world.map.revision()) != world.map.revision() {
            self.handle_map_change(now);
        }
        while let Some(reply) = self.maps.replies.pop_front() {
            self.use_reply(reply, now);
        }
        self.save_if_due(now);
    }

    fn begin_visit(&mut self, now: Instant) {
        let world = &self.client.world;
        let left = self.maps.visit.as_ref();
        let is_on_path = self.client.queue.forwards.is_some()
            && self.journey.as_ref().is_some_and(Journey::is_ahead);
        let path_end =
            self.client.queue.tracker.last_failure.filter(|_| is_on_path).map(|(_, to)| to);
        let cause = left.map_or(Cause::Login, |it| it.departure.cause(it.id, world, path_end, now));
        self.end_visit();
        let map = &self.client.world.map;
        let mut survey = Survey::new(&self.client.world, &mut self.classifier);
        self.maps.last_visit += 1;
        self.maps.visit = Some(Visit {
            id: self.maps.last_visit,
            number: map.visit(),
            character: self.client.world.player.name.clone(),
            arrival: arrival::arrival(cause, &mut survey),
            is_saved: false,
            is_restarting: false,
            lever: None,
            map: None,
            name_deadline: Some(now + NAME_TIMEOUT),
            has_crossed_edge: false,
            revision: map.revision().wrapping_sub(1),
            heading: Point::default(),
            departure: Departure::new(&mut survey, None),
            tiles: map.all_remembered().collect(),
            marks: Vec::new(),
            save_at: Some(now),
            saved_place: map.player(),
            names: Names::default(),
            lessons: Lessons::default(),
        });
    }

    /// Saves the rest of the visit. Call while its faces are still known.
    pub(super) fn end_visit(&mut self) {
        let has_note = |visit: &Visit| visit.marks.iter().any(|change| change.1 == Mark::Note);
        if self.maps.unanswered.len() < 2 * MAX_UNANSWERED || self.maps.visit.iter().any(has_note) {
            self.save_visit();
        }
        self.maps.visit = None;
    }

    fn handle_map_change(&mut self, now: Instant) {
        let (world, classifier) = (&self.client.world, &mut self.classifier);
        let Some(visit) = &mut self.maps.visit else { return };
        let has_moved = visit.departure.place != world.map.player();
        let mut has_seen_more = has_moved;
        for (place, before) in world.map.changes() {
            if let Some(after) = world.map.remembered(*place)
                && tiles::differ([before, after], world, classifier)
            {
                visit.tiles.insert(*place, *after);
                visit.save_at.get_or_insert(now + SAVE_DELAY);
                has_seen_more = true;
            }
        }
        visit.departure.is_unsure = false;
        if has_moved {
            self.handle_move(now);
        }
        if has_seen_more {
            self.plan_looks(now);
        }
        self.read_labels(now);
    }

    /// Corrects what was learnt of the tiles that the player has left and entered.
    fn handle_move(&mut self, now: Instant) {
        let Some(visit) = &mut self.maps.visit else { return };
        let mut survey = Survey::new(&self.client.world, &mut self.classifier);
        let left = std::mem::replace(&mut visit.departure, Departure::new(&mut survey, Some(now)));
        let place = visit.departure.place;
        visit.heading =
            Point::new((place - left.place).x.signum(), (place - left.place).y.signum());
        if place.distance(visit.saved_place) >= STEPS_BETWEEN_SAVES {
            visit.save_at = Some(now);
        }
        let things = survey.covering(place, |it| Some((it.look.class, Kind::of(it.look)?)));
        let is_in_gate = things.iter().any(|&(class, _)| class == Class::Door);
        let is_in_wall = things.iter().any(|(_, kind)| matches!(kind, Kind::Wall | Kind::Obstacle));
        let lever = visit.lever.filter(|&(at, when)| {
            is_in_gate && now < when + LEVER_MEMORY && at.distance(place) <= LEVER_RANGE
        });
        if lever.is_some()
            || (is_in_gate || is_in_wall) && !self.world().map.marks().has(place, Mark::Passed)
        {
            let offset = lever.map(|(at, _)| at - place).map(|Point { x, y }| format!("{x} {y}"));
            self.set_mark(place, Mark::Passed, Some(offset.unwrap_or_default().into()), now);
        }
        self.set_mark(place, Mark::Blocked, None, now);
        self.keep_inscription(now);
        if left.was_passed_over() {
            self.set_mark(left.place, Mark::WalkOnExit, None, now);
        }
    }

    pub(super) fn set_mark(&mut self, place: Point, mark: Mark, text: Option<Text>, now: Instant) {
        if self.world().map.marks().get(place, mark) != text.as_ref() {
            self.change_mark((place, mark, text), now);
        }
    }

    /// Forgets that the exit at `place` leads anywhere.
    pub(super) fn forget_exit(&mut self, place: Point, now: Instant) {
        self.change_mark((place, Mark::WalkOnExit, None), now);
    }

    fn change_mark(&mut self, change: MarkChange, now: Instant) {
        if let Some(visit) = self.maps.present(&self.client.world) {
            visit.marks.push(change.clone());
            visit.save_at.get_or_insert(now + SAVE_DELAY);
            self.client.world.map.marks_mut().change(change);
            self.events.push_back(Event::Remembered);
        }
    }

    pub(super) fn handle_acknowledged(&mut self, command: Command, now: Instant) {
        let (map, queue) = (&self.client.world.map, &self.client.queue);
        let Some(visit) = &mut self.maps.visit else { return };
        let (has_left, is_fence) = (visit.number != map.visit(), command == Command::MapInfo);
        visit.departure.handle_acknowledged(command, has_left, queue.forwards.is_some());
        if !has_left {
            self.plan_looks(now);
        }
        // All that earlier commands caused has come before the answer to `mapinfo`.
        if is_fence && self.client.queue.forwards.is_none() {
            self.ask_for_names(now);
        }
    }

    pub(super) fn handle_maps_request(&mut self, request: &protocol::Request, now: Instant) {
        let (world, classifier) = (&self.client.world, &mut self.classifier);
        let Some(visit) = self.maps.present(world) else { return };
        let has_applied = match request {
            protocol::Request::Act(Act::Look(offset)) => {
                return self.handle_players_look(*offset, now);
            }
            protocol::Request::Act(Act::Apply(item)) => {
                world.items.at(Tag::GROUND).any(|it| it.tag == *item)
            }
            protocol::Request::Command { text, .. } => text.trim().eq_ignore_ascii_case("apply"),
            _ => false,
        };
        visit.departure.has_applied |= has_applied;
        if has_applied && underfoot(world, classifier, is_lever).is_some() {
            visit.lever = Some((world.map.player(), now));
        }
    }

    /// The next map is not where the tile underfoot leads.
    pub(super) fn doubt_departure(&mut self) {
        self.maps.visit.iter_mut().for_each(|visit| visit.departure.is_unsure = true);
    }

    pub(super) fn handle_maps_timeout(&mut self, now: Instant) {
        self.read_ground(now);
        self.handle_names_timeout(now);
        if let Some(visit) = &mut self.maps.visit {
            visit.name_deadline.take_if(|deadline| *deadline <= now);
        }
        self.save_if_due(now);
    }

    fn save_if_due(&mut self, now: Instant) {
        let is_due =
            |it: &Visit| it.name_deadline.is_none() && it.save_at.is_some_and(|at| at <= now);
        if self.maps.visit.as_ref().is_some_and(is_due)
            && self.maps.unanswered.len() < MAX_UNANSWERED
        {
            self.save_visit();
        }
    }

    /// Saves now what would be saved soon, as before an exit.
    pub(super) fn save_maps(&mut self) {
        if self.maps.visit.as_ref().is_some_and(|visit| visit.name_deadline.is_none()) {
            self.save_visit();
        }
    }

    fn save_visit(&mut self) {
        let Some(visit) = &mut self.maps.visit else { return };
        let (world, cells) = (&self.client.world, std::mem::take(&mut visit.tiles));
        let is_first = !std::mem::replace(&mut visit.is_saved, true);
        (visit.save_at, visit.saved_place) = (None, visit.departure.place);
        let changes = Changes {
            visit: visit.id,
            map: visit.map.clone(),
            character: visit.character.clone(),
            player: visit.departure.place,
            arrival: is_first.then(|| visit.arrival.clone()),
            tiles: tiles::to_tiles(cells.into_iter(), world, &mut self.classifier),
            marks: std::mem::take(&mut visit.marks),
        };
        self.send_to_store(Request::Save(changes.into()), Asker::Nobody);
        for (request, asker) in std::mem::take(&mut self.maps.deferred) {
            self.send_to_store(request, asker);
        }
    }

    /// Asks the store, once it knows all that has been seen so far.
    pub(super) fn ask_store(&mut self, request: Request, asker: Asker, now: Instant) {
        self.read_ground(now);
        self.maps.deferred.retain(|(_, other)| *other != asker);
        self.maps.deferred.push((request, asker));
        self.maps.visit.iter_mut().for_each(|visit| visit.save_at = Some(now));
        self.save_if_due(now);
    }

    fn send_to_store(&mut self, request: Request, asker: Asker) {
        self.maps.unanswered.push_back((self.maps.last_visit, asker));
        self.events.push_back(Event::Maps(request));
    }

    pub fn handle_maps_reply(&mut self, reply: Reply, now: Instant) {
        self.maps.replies.push_back(reply);
        self.update(now);
    }

    fn use_reply(&mut self, reply: Reply, now: Instant) {
        let Some((asked_in, asker)) = self.maps.unanswered.pop_front() else { return };
        let world = &mut self.client.world;
        let visit = self.maps.present(world).filter(|visit| visit.id == asked_in);
        match (reply, asker, visit) {
            (Reply::Recalled(tiles, marks), _, Some(visit)) => {
                visit.is_restarting = false;
                tiles::recall(tiles, world);
                world.map.marks_mut().recall(marks);
                self.events.push_back(Event::Remembered);
            }
            // The saves that were on their way meanwhile are all answered so.
            (Reply::Lost, _, Some(visit)) if !visit.is_restarting => {
                visit.is_restarting = true;
                world.map.forget_recalled();
                visit.tiles = world.map.all_remembered().collect();
                visit.marks = world.map.marks().own_changes().collect();
                (visit.is_saved, visit.save_at) = (false, Some(now));
                self.events.push_back(Event::Remembered);
            }
            (reply, Asker::Search(query, task), visit) => {
                let mut results =
                    if let Reply::Found(results) = reply { results } else { Vec::new() };
                results.iter_mut().for_each(|it| it.place = it.place.filter(|_| visit.is_some()));
                self.maps.results = results.iter().map(|it| it.spot).collect();
                let described = || results.iter().map(|it| it.to_json(world)).collect();
                match task {
                    Some(task) => self.scripts.lua.answer(task, vec![described()]),
                    None => self.events.push_back(Event::Found(query, results)),
                }
            }
            (reply, Asker::Journey(number), Some(_)) => self.handle_journey_reply(number, reply),
            _ => {}
        }
    }
}
