//! Asks what is on a tile or what an item is, in a way that neither the player nor scripts hear.
//!
//! The server does not acknowledge `lookat` or `examine`, and may not answer at all. So each one
//! goes between two requests that the server echoes, and whatever comes between the echoes is its answer.

use std::collections::VecDeque;

use super::{Client, Event};
use crate::protocol::{Message, Point, Request, Tag, Topic};
use crate::text::Text;

/// A square can hold any number of things, and the topmost ones are enough.
const MAX_NAMES: usize = 8;

/// An item's story can be of any length.
const MAX_LINES: usize = 40;
const MAX_LINE_LEN: usize = 1_000;

#[derive(Clone, Copy)]
enum Subject {
    Place(Point),
    Item(Tag),
}

#[derive(Default)]
pub(super) struct Looks {
    /// For each echo that is still to come, the subject whose answer follows it.
    asked: VecDeque<Option<Subject>>,
    answer: Option<(Subject, Vec<Text>)>,
}

impl Client {
    /// Each answer comes as an [`Event::Looked`].
    pub fn look_at(&mut self, places: &[Point]) {
        self.ask_between_echoes(places.iter().copied().map(Subject::Place));
    }

    /// Each answer comes as an [`Event::Examined`].
    pub fn examine(&mut self, items: &[Tag]) {
        self.ask_between_echoes(items.iter().copied().map(Subject::Item));
    }

    /// The requests cost no game time, and bypass the queue.
    fn ask_between_echoes(&mut self, subjects: impl Iterator<Item = Subject>) {
        for subject in subjects.map(Some).chain([None]) {
            self.looks.asked.push_back(subject);
            self.requests.push_back(Request::Echo);
            match subject {
                Some(Subject::Place(place)) => {
                    self.requests.push_back(Request::HiddenLook(place - self.world.map.player()))
                }
                // Asking twice gets both halves, and leaves the player's own turn as it was.
                Some(Subject::Item(tag)) if self.dialect().examines_in_turns() => {
                    self.requests.extend([Request::HiddenExamine(tag), Request::HiddenExamine(tag)])
                }
                Some(Subject::Item(tag)) => self.requests.push_back(Request::HiddenExamine(tag)),
                None => {}
            }
        }
    }

    pub fn is_looking(&self) -> bool {
        self.looks.answer.is_some() || self.looks.asked.iter().any(Option::is_some)
    }

    pub(super) fn awaits_echo(&self) -> bool {
        !self.looks.asked.is_empty()
    }

    pub(super) fn handle_echo(&mut self) {
        let next = self.looks.asked.pop_front().flatten().map(|subject| (subject, Vec::new()));
        match std::mem::replace(&mut self.looks.answer, next) {
            Some((Subject::Place(place), names)) => {
                self.events.push_back(Event::Looked(place, names))
            }
            Some((Subject::Item(tag), lines)) => {
                self.world.learn_facts(tag, &lines);
                self.events.push_back(Event::Examined);
            }
            None => {}
        }
    }

    pub(super) fn is_look(&self, message: &Message) -> bool {
        match self.looks.answer {
            Some((Subject::Item(_), _)) => {
                [Topic::EXAMINE, Topic::SPELL_INFO].contains(&message.topic)
            }
            Some(_) => message.topic.kind == Topic::EXAMINE.kind,
            None => false,
        }
    }

    pub(super) fn handle_look(&mut self, message: &Message) {
        let text = message.plain_text();
        match &mut self.looks.answer {
            Some((Subject::Item(_), lines)) => {
                let cut = |line: &str| line[..line.floor_char_boundary(MAX_LINE_LEN)].into();
                lines.extend(text.lines().map(cut).take(MAX_LINES - lines.len()));
            }
            Some((_, names)) if message.topic == Topic::EXAMINE && names.len() < MAX_NAMES => {
                names.extend(listed_name(&text).map(Text::from));
            }
            _ => {}
        }
    }
}

/// Each thing on a tile is listed as `- NAME.`, and for a dungeon master as `- NAME (TAG).`
fn listed_name(line: &str) -> Option<&str> {
    let name = line.strip_prefix("- ")?.strip_suffix('.')?;
    let tagged = name.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
    Some(tagged.filter(|(_, tag)| tag.parse::<u32>().is_ok()).map_or(name, |(name, _)| name))
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::protocol::request::ECHO;
    use crate::testing::mill;

    #[test]
    fn newer_server_is_asked_twice_and_only_its_answers_are_hidden() {
        let (mut client, now) = (Client::default(), Instant::now());
        client.handle_packet(&mill::items(0, &[(5, 0, 1, 1, "twig", 1, 711)]), now);
        client.examine(&[Tag(5)]);
        assert_eq!(client.requests.iter().filter(|it| **it != Request::Echo).count(), 2);
        for (packet, is_hidden) in [
            (ECHO, true),
            ("drawextinfo 0 10 14 That is: twig of kindle", true),
            ("drawextinfo 0 10 14 Examine again for more.", true),
            ("drawextinfo 0 19 2 A moth nips you.", false),
            ("drawextinfo 0 16 9 Lights what is dry.", true),
            (ECHO, true),
            ("drawextinfo 0 10 14 That is: something else", false),
        ] {
            assert_eq!(client.is_hidden_answer(packet.as_bytes()), is_hidden, "{packet}");
            client.handle_packet(packet.as_bytes(), now);
        }
        let facts = client.world.facts(client.world.items.get(Tag(5)).unwrap()).unwrap();
        assert_eq!(facts.text, [Text::from("Lights what is dry.")]);
    }
}
