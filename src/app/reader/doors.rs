//! Notices the doors and gates that open or close, which is often all that a lever or a key does.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::protocol::Point;
use crate::text::Text;
use crate::world::map::Map;

/// Townspeople open doors all day, so one that is further away is news only after a command.
const NEAR: u32 = 2;

const MAX_NEWS: usize = 2;

#[derive(Default)]
pub struct Doors {
    /// The name of each door in sight, and whether it is shut.
    known: FxHashMap<Point, (Text, bool)>,
    /// Those that have changed, and have not been told of.
    news: Vec<Point>,
}

impl Doors {
    pub fn follow(
        &mut self,
        mut in_sight: Vec<(Point, Text, bool)>,
        map: &Map,
        follows_command: bool,
    ) {
        self.known.retain(|&place, _| map.is_in_sight(place));
        // Many a door vanishes as it opens.
        let vanished =
            self.known.iter().filter(|&(place, _)| in_sight.iter().all(|it| it.0 != *place));
        in_sight
            .extend(vanished.map(|(&place, (name, _))| (place, name.clone(), false)).collect_vec());
        for (place, name, is_shut) in in_sight {
            let has_changed =
                self.known.insert(place, (name, is_shut)).is_some_and(|it| it.1 != is_shut);
            match self.news.iter().position(|&it| it == place) {
                _ if !has_changed => {}
                Some(undone) => _ = self.news.remove(undone),
                None if place == map.player() => {}
                None if follows_command || place.distance(map.player()) <= NEAR => {
                    self.news.push(place)
                }
                None => {}
            }
        }
    }

    pub fn has_opened(&self, place: Point) -> bool {
        self.known.get(&place).is_some_and(|&(_, is_shut)| !is_shut)
    }

    pub fn have_news(&self) -> bool {
        !self.news.is_empty()
    }

    /// The tiles of a wide gate are one piece of news.
    pub fn take_news(&mut self, player: Point) -> Vec<String> {
        let places = self.news.drain(..).sorted_by_key(|place| place.distance(player));
        let doors = places
            .filter_map(|place| Some((place, self.known.get(&place)?)))
            .unique_by(|&(_, door)| door);
        let line = |(place, (name, is_shut)): (Point, &(Text, bool))| {
            format!(
                "{name} {}, {}.",
                if *is_shut { "closes" } else { "opens" },
                (place - player).in_words()
            )
        };
        doors.take(MAX_NEWS).map(line).collect()
    }
}
