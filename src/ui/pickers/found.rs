//! The results of `find` and `places`, to travel to.

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::game::maps::{Found, FoundKind, Query};
use crate::ui::outcome::Outcome;
use crate::ui::widgets::item;
use crate::world::World;

pub struct Results {
    title: String,
    nearest_first: Vec<Found>,
}

impl Results {
    /// An error tells the player that there are none.
    pub fn new(query: Query, nearest_first: Vec<Found>) -> Result<Self, String> {
        let (title, advice) = match query {
            Query::Places => ("Places".into(), "You know of no places yet.".into()),
            Query::Text(text) | Query::Best(text) => {
                (format!("Found for `{text}`"), format!("You know of nothing like `{text}`."))
            }
        };
        if nearest_first.is_empty() { Err(advice) } else { Ok(Self { title, nearest_first }) }
    }
}

impl Source for Results {
    fn title(&self, _: &World) -> String {
        self.title.clone()
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        lettered((0..).zip(&self.nearest_first).map(|(id, found)| {
            let map = found.map.title();
            let (text, detail) = match found.kind {
                FoundKind::Map => (map, String::new()),
                _ => (found.name.to_string(), format!("in {map}")),
            };
            let figure = match (found.place, found.distance) {
                (Some(place), _) => item::bearing(place - world.map.player()),
                (None, Some(steps)) => format!("about {steps}"),
                (None, None) => "no known way".into(),
            };
            Row { id, group: <&str>::from(found.kind).into(), text, detail, figure, letter: None }
        }))
    }

    fn verbs(&self, _: &[u32], _: &World) -> Vec<(Verb, &'static str)> {
        vec![(Verb::Travel, "")]
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, _: &World) -> Outcome {
        let found = ids.first().and_then(|&id| self.nearest_first.get(id as usize));
        found.map_or(Outcome::Stay, |it| Outcome::Perform(vec![Action::TravelToSpot(it.spot)]))
    }

    fn spoken_figure(&self, row: &Row, world: &World) -> String {
        let place = self.nearest_first.get(row.id as usize).and_then(|found| found.place);
        place.map_or(row.figure.clone(), |place| (place - world.map.player()).in_words())
    }

    fn keeps_detail(&self) -> bool {
        true
    }

    fn holds_places(&self) -> bool {
        true
    }
}
