//! What is known of a tile besides its looks: a note, a real name, or something that travel has learnt.

use rustc_hash::FxHashMap;

use super::map_name::is_overworld;
use crate::protocol::Point;
use crate::text::Text;

/// The most marks that one visit to a map holds, of its own and from earlier visits.
const MAX_MARKS: usize = 20_000;

/// The names are stored in the map file, and must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Mark {
    Note,
    /// The player forbids travel to use the tile.
    Avoid,
    /// The real name of the building, exit or sign whose head is here.
    Name,
    /// The name of the map to which the exit here has led.
    LeadsTo,
    /// What the sign here says.
    Sign,
    /// The real names of the items here, with [`ITEM_SEPARATOR`] between them.
    Items,
    /// Stepping here has led to another place.
    WalkOnExit,
    /// The tile looks free, but would not yield.
    Blocked,
    /// The player has passed the gate or the false wall here. The text is where a gate's lever lies
    /// from it, as `X Y`, if one was pulled.
    Passed,
}

pub const ITEM_SEPARATOR: &str = " | ";

/// What to call a building or an exit that has led to the map `leads_to`.
pub fn place_name(name: &str, leads_to: Option<&Text>) -> Text {
    let holds = |whole: &str, part: &str| whole.to_lowercase().contains(&part.to_lowercase());
    let is_news = |map: &&Text| !holds(name, map) && !is_overworld(map);
    match leads_to.filter(is_news) {
        Some(map) if holds(map, name) => map.clone(),
        Some(map) => format!("{name} to {map}").into(),
        None => name.into(),
    }
}

/// A mark's new text, or `None` if the mark is removed.
pub type MarkChange = (Point, Mark, Option<Text>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// What this visit has set or removed, which overrides what is recalled.
    own: FxHashMap<(Point, Mark), Option<Text>>,
    recalled: FxHashMap<(Point, Mark), Text>,
}

impl Marks {
    pub fn get(&self, place: Point, mark: Mark) -> Option<&Text> {
        let key = (place, mark);
        self.own.get(&key).map_or_else(|| self.recalled.get(&key), Option::as_ref)
    }

    pub fn has(&self, place: Point, mark: Mark) -> bool {
        self.get(place, mark).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Point, Mark, &Text)> {
        let own = self.own.iter().filter_map(|(key, text)| Some((key, text.as_ref()?)));
        let recalled = self.recalled.iter().filter(|(key, _)| !self.own.contains_key(key));
        own.chain(recalled).map(|(&(place, mark), text)| (place, mark, text))
    }

    pub fn own_changes(&self) -> impl Iterator<Item = MarkChange> {
        self.own.iter().map(|(&(place, mark), text)| (place, mark, text.clone()))
    }

    pub fn change(&mut self, (place, mark, text): MarkChange) {
        if self.own.len() >= MAX_MARKS {
            self.own.clear();
        }
        self.own.insert((place, mark), text);
    }

    pub fn recall(&mut self, marks: Vec<(Point, Mark, Text)>) {
        if self.recalled.len() >= MAX_MARKS {
            self.forget_recalled();
        }
        self.recalled.extend(marks.into_iter().map(|(place, mark, text)| ((place, mark), text)));
    }

    pub fn forget_recalled(&mut self) {
        self.recalled.clear();
    }
}
