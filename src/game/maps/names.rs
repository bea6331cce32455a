//! Learns the real names of buildings, exits and items, and what signs say.

use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Kind;
use crate::faces::things::Survey;
use crate::faces::{Class, Classifier, Sighting};
use crate::game::Game;
use crate::protocol::{Message, Point, Tag};
use crate::text::Text;
use crate::world::World;
use crate::world::faces::Sprite;
use crate::world::map::{FULL_LIGHT, LabelKind};
use crate::world::marks::{ITEM_SEPARATOR, Mark};

/// The server takes about 25 requests a tick besides commands, and a look needs two.
const MAX_LOOKS_AT_ONCE: usize = 6;

/// How long the character must have rested before its position is certain enough to look from.
pub const REST_BEFORE_LOOKING: Duration = Duration::from_millis(250);

/// After this long, nothing waits for the answers any more.
const LOOK_TIMEOUT: Duration = Duration::from_secs(5);

const INSCRIPTION_TIMEOUT: Duration = Duration::from_millis(400);

const MAX_ITEM_NAMES: usize = 20;
const MAX_SIGN_LEN: usize = 1_000;

#[derive(Default)]
pub struct Names {
    /// The heads of the buildings that have been asked about. Each is asked about once in a visit.
    asked: FxHashSet<Point>,
    /// Where the player stood for the looks that are under way, and when to stop waiting for them.
    looking: Option<(Point, Instant)>,
    look_at: Option<Instant>,
    /// The place and the ground list that were last read.
    ground: (Point, Vec<Tag>),
    /// The text of a sign that speaks when it is stepped on, which comes before the step shows.
    inscription: Option<(Text, Instant)>,
}

impl Names {
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.looking.map(|(_, deadline)| deadline).or(self.look_at)
    }
}

/// The head of the topmost thing at `place` that can take a real name, and the names of the
/// pictures above it. `None` if a creature or an item could be mistaken for it.
fn nameable(survey: &mut Survey, place: Point) -> Option<(Point, Vec<Text>)> {
    let things = survey.covering(place, |it| Some((it.head, it.look.clone())));
    let index = things.iter().position(|(_, look)| look.is_entrance())?;
    let above = things[..index].iter().map(|(_, look)| look);
    let is_clear = above.clone().all(|look| matches!(look.class, Class::Scenery | Class::Floor));
    is_clear.then(|| (things[index].0, above.map(|look| look.name.clone()).collect()))
}

/// For each building in view that lacks a name, its head and a tile of it to look at. Nearest first.
fn unnamed<'a>(
    world: &'a World,
    classifier: &'a mut Classifier,
    names: &Names,
) -> impl Iterator<Item = (Point, Point)> + use<'a> {
    let (map, mut buildings) = (&world.map, classifier.sightings(&world.map, &world.faces));
    buildings.retain(|Sighting { class, head, .. }| {
        *class == Class::Building
            && !names.asked.contains(head)
            && !map.marks().has(*head, Mark::Name)
    });
    // 1.75 does not answer for a tile that is dim.
    let is_lit = |place| map.cell(place).is_some_and(|it| it.in_sight && it.light == FULL_LIGHT);
    let mut survey = Survey::new(world, classifier);
    buildings.into_iter().filter_map(move |Sighting { head, size, .. }| {
        let mut places = size
            .points()
            .map(|offset| head - offset)
            .filter(|&it| it != map.player() && is_lit(it));
        Some((head, places.find(|&it| nameable(&mut survey, it).is_some_and(|it| it.0 == head))?))
    })
}

impl Game {
    fn may_ask_for_names(&self) -> bool {
        let client = &self.client;
        self.maps.asks_for_names
            && !client.dialect().is_classic()
            && !client.is_looking()
            && !client.may_be_repeating()
            && client.query().is_none()
    }

    /// Plans to look at the buildings in view once the character has rested.
    pub(super) fn plan_looks(&mut self, now: Instant) {
        let may_ask = self.may_ask_for_names();
        if let Some(visit) = self.maps.visit.as_mut().filter(|_| may_ask) {
            // Each step comes here, so a plan that stands is only put off.
            let is_wanted = visit.names.look_at.is_some()
                || unnamed(&self.client.world, &mut self.classifier, &visit.names).next().is_some();
            visit.names.look_at = is_wanted.then_some(now + REST_BEFORE_LOOKING);
        }
    }

    /// Call only when no step can be under way, since a look counts from where the server has the character.
    pub(in crate::game) fn ask_for_names(&mut self, now: Instant) {
        let may_ask = self.may_ask_for_names() && self.client.queue.is_empty();
        let Some(visit) = self.maps.present(&self.client.world) else { return };
        if visit.names.look_at.take().is_some() && may_ask {
            let looks = unnamed(&self.client.world, &mut self.classifier, &visit.names);
            let looks = looks.take(MAX_LOOKS_AT_ONCE).collect_vec();
            visit.names.asked.extend(looks.iter().map(|&(head, _)| head));
            self.look_at(&looks.into_iter().map(|(_, place)| place).collect_vec(), now);
        }
    }

    /// The player has looked at a tile. If it has a name to give, the answer is asked for again, to keep.
    pub(super) fn handle_players_look(&mut self, offset: Point, now: Instant) {
        let (world, is_classic) = (&self.client.world, self.client.dialect().is_classic());
        let place = world.map.player() + offset;
        let thing = nameable(&mut Survey::new(world, &mut self.classifier), place);
        if thing.is_some_and(|(head, _)| !world.map.marks().has(head, Mark::Name)) && !is_classic {
            self.look_at(&[place], now);
        }
    }

    fn look_at(&mut self, places: &[Point], now: Instant) {
        if let Some(visit) = self.maps.visit.as_mut().filter(|_| !places.is_empty()) {
            visit.names.looking = Some((self.client.world.map.player(), now + LOOK_TIMEOUT));
            self.client.look_at(places);
        }
    }

    pub(in crate::game) fn handle_looked(&mut self, place: Point, names: Vec<Text>, now: Instant) {
        let world = &self.client.world;
        let Some(visit) = self.maps.present(world) else { return };
        let is_from_here = visit.names.looking.is_some_and(|(from, _)| from == world.map.player());
        visit.names.looking.take_if(|_| !self.client.is_looking());
        if let Some((head, above)) = nameable(&mut Survey::new(world, &mut self.classifier), place)
            && let Some(name) = names.into_iter().find(|name| !above.contains(name))
            && is_from_here
        {
            self.set_mark(head, Mark::Name, Some(name), now);
        }
        self.plan_looks(now);
    }

    pub(super) fn handle_names_timeout(&mut self, now: Instant) {
        let Some(visit) = self.maps.visit.as_mut() else { return };
        visit.names.looking.take_if(|(_, deadline)| *deadline <= now);
        if visit.names.look_at.is_some_and(|at| at <= now) {
            self.ask_for_names(now);
            self.maps.visit.iter_mut().for_each(|visit| visit.names.look_at = None);
        }
    }

    /// Takes names from the ground list. The list and the map come in separate packets, so a name
    /// may be read for the wrong tile, and is then corrected by the next reading.
    pub(super) fn read_ground(&mut self, now: Instant) {
        let world = &self.client.world;
        // A ship would leave its name on every square that it passes.
        let Some(visit) = self.maps.present(world).filter(|_| self.vessel.is_none()) else {
            return;
        };
        let (place, ground) = (world.map.player(), || world.items.at(Tag::GROUND));
        let reading = (place, ground().map(|item| item.tag).collect_vec());
        if std::mem::replace(&mut visit.names.ground, reading) == visit.names.ground {
            return;
        }
        let mut survey = Survey::new(world, &mut self.classifier);
        let things = survey.covering(place, |it| Some((it.head, it.sprite, Kind::of(it.look)?)));
        let mut marks = Vec::new();
        for &(head, sprite, kind) in &things {
            let listed =
                ground().find(|item| world.faces.are_alike(sprite, Sprite::Face(item.face)));
            let name = listed
                .filter(|_| kind.is_entrance() || kind == Kind::Sign)
                .map(|it| it.name.singular.clone());
            marks.extend(name.map(|name| (head, Mark::Name, name)));
        }
        if things.iter().any(|&(.., kind)| kind == Kind::Item) {
            let items = ground().filter(|item| item.weight.is_some() && !item.is_next_page());
            let names = items.map(|item| &item.name.singular).unique();
            marks.push((
                place,
                Mark::Items,
                names.take(MAX_ITEM_NAMES).join(ITEM_SEPARATOR).into(),
            ));
        }
        for (place, mark, text) in marks {
            self.set_mark(place, mark, Some(text).filter(|text| !text.is_empty()), now);
        }
    }

    /// Servers of 2026 put a label on a named exit.
    pub(super) fn read_labels(&mut self, now: Instant) {
        let world = &self.client.world;
        let mut survey = Survey::new(world, &mut self.classifier);
        let labels = world.map.all_labels().filter(|(_, label)| label.kind == LabelKind::Other);
        let names = labels.filter_map(|(place, label)| {
            let heads = survey.covering(place, |it| it.look.is_entrance().then_some(it.head));
            Some((*heads.first()?, label.text.clone()))
        });
        for (head, name) in names.collect_vec() {
            self.set_mark(head, Mark::Name, Some(name), now);
        }
    }

    /// Keeps the text of the sign that the player stands on and has read, or is stepping onto.
    pub(in crate::game) fn read_sign(&mut self, message: &Message, now: Instant) {
        let world = &self.client.world;
        let visit = self.maps.present(world).filter(|_| message.topic.is_inscription());
        let Some(visit) = visit else { return };
        let words = message.plain_text().split_whitespace().join(" ");
        let words = words.trim_start_matches(['-', '*', '=', ' ']);
        visit.names.inscription =
            Some((words[..words.floor_char_boundary(MAX_SIGN_LEN)].into(), now));
        let mut survey = Survey::new(world, &mut self.classifier);
        let kinds = survey.covering(world.map.player(), |it| Kind::of(it.look));
        if kinds.contains(&Kind::Sign) && !self.client.queue.is_stepping() {
            self.keep_inscription(now);
        }
    }

    pub(super) fn keep_inscription(&mut self, now: Instant) {
        let inscription = self.maps.visit.as_mut().and_then(|visit| visit.names.inscription.take());
        if let Some((text, _)) = inscription.filter(|&(_, at)| now < at + INSCRIPTION_TIMEOUT) {
            self.set_mark(self.world().map.player(), Mark::Sign, Some(text), now);
        }
    }
}
