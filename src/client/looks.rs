//! Asks what is on a tile, by a `lookat` that neither the player nor scripts hear.
//!
//! The server does not acknowledge `lookat`, and may not answer at all. So each one goes between
//! two requests that the server echoes, and whatever comes between the echoes is its answer.

use std::collections::VecDeque;

use super::{Client, Event};
use crate::protocol::{Message, Point, Request, Topic};
use crate::text::Text;

/// A square can hold any number of things, and the topmost ones are enough.
const MAX_NAMES: usize = 8;

#[derive(Default)]
pub(super) struct Looks {
    /// For each echo that is still to come, the place whose answer follows it.
    asked: VecDeque<Option<Point>>,
    answer: Option<(Point, Vec<Text>)>,
}

impl Client {
    /// Each answer comes as an [`Event::Looked`]. The requests cost no game time, and bypass the queue.
    pub fn look_at(&mut self, places: &[Point]) {
        for place in places.iter().copied().map(Some).chain([None]) {
            let offset = place.map(|place| place - self.world.map.player());
            self.looks.asked.push_back(place);
            self.requests.push_back(Request::Echo);
            self.requests.extend(offset.map(Request::HiddenLook));
        }
    }

    pub fn is_looking(&self) -> bool {
        self.looks.answer.is_some() || self.looks.asked.iter().any(Option::is_some)
    }

    pub(super) fn awaits_echo(&self) -> bool {
        !self.looks.asked.is_empty()
    }

    pub(super) fn handle_echo(&mut self) {
        let next = self.looks.asked.pop_front().flatten().map(|place| (place, Vec::new()));
        let answer = std::mem::replace(&mut self.looks.answer, next);
        self.events.extend(answer.map(|(place, names)| Event::Looked(place, names)));
    }

    pub(super) fn is_look(&self, message: &Message) -> bool {
        self.looks.answer.is_some() && message.topic.kind == Topic::EXAMINE.kind
    }

    /// Each thing is listed as `- NAME.`, and for a dungeon master as `- NAME (TAG).`
    pub(super) fn handle_look(&mut self, message: &Message) {
        let text = message.plain_text();
        let name = text.strip_prefix("- ").and_then(|it| it.strip_suffix('.'));
        if let Some(((_, names), name)) = self.looks.answer.as_mut().zip(name)
            && message.topic == Topic::EXAMINE
            && names.len() < MAX_NAMES
        {
            let tagged = name.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
            let untagged = tagged.filter(|(_, tag)| tag.parse::<u32>().is_ok());
            names.push(untagged.map_or(name, |(name, _)| name).into());
        }
    }
}
