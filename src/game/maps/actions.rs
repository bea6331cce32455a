//! The actions on the remembered world.

use std::time::Instant;

use super::{Asker, Query, Request};
use crate::action::MapAction;
use crate::game::perform::{Result, impossible};
use crate::game::travel::{Target, nearest_way};
use crate::game::{Game, Source};
use crate::protocol::Area;
use crate::text::Text;
use crate::world::marks::Mark;

const MAX_TEXT_LEN: usize = 200;

impl Game {
    pub(in crate::game) fn perform_on_maps(
        &mut self,
        source: Source,
        action: MapAction,
        now: Instant,
    ) -> Result<()> {
        if self.maps.present(&self.client.world).is_none() {
            return impossible("You are not on a map.");
        }
        let place = self.world().map.player();
        let has = |mark| self.world().map.marks().has(place, mark);
        match action {
            MapAction::Note(text) | MapAction::Find(text) | MapAction::Go(text)
                if text.chars().count() > MAX_TEXT_LEN =>
            {
                return impossible(format!("Write {MAX_TEXT_LEN} characters at most."));
            }
            MapAction::Note(text) if text.is_empty() && !has(Mark::Note) => {
                return impossible("This square has no note. Write `note TEXT` to make one.");
            }
            MapAction::Note(text) => {
                self.inform(&match text.is_empty() {
                    true => "The note is removed.".into(),
                    false => format!("Noted. `go {text}` leads here."),
                });
                self.set_mark(place, Mark::Note, Some(text).filter(|it| !it.is_empty()), now);
                self.save_maps();
            }
            MapAction::Avoid => {
                let avoids = !has(Mark::Avoid);
                self.inform(match avoids {
                    true => "Travel will keep off this square.",
                    false => "Travel may use this square again.",
                });
                self.set_mark(place, Mark::Avoid, avoids.then(Text::default), now);
                self.save_maps();
            }
            MapAction::Find(text) => self.find(source, Query::Text(text), now),
            MapAction::Places => self.find(source, Query::Places, now),
            MapAction::Go(text) => self.start_journey(Target::Best(text), now),
            MapAction::GoToResult(index) => match self.maps.results.get(index) {
                Some(&spot) => self.travel_to(spot, now),
                None => {
                    let number = index + 1;
                    return impossible(format!(
                        "There is no result {number}. `find TEXT` and `places` give results."
                    ));
                }
            },
            MapAction::Resume => match self.last_target.clone() {
                Some(target) => self.start_journey(target, now),
                None => return impossible("There is no journey to go on with."),
            },
            MapAction::FollowRoad => self.start_journey(Target::Fork, now),
            MapAction::Up | MapAction::Down => {
                let is_up = action == MapAction::Up;
                match nearest_way(
                    &self.client.world,
                    &mut self.classifier,
                    is_up,
                    self.maps.landing(),
                ) {
                    Some(area) => self.travel_to(self.maps.spot(area), now),
                    None if is_up && !self.maps.has_adjoining_maps() => {
                        self.inform("You see no way up or out, and go to where you came in.");
                        self.travel_to(self.maps.spot(self.maps.landing().into()), now)
                    }
                    None if is_up => return impossible("You know of no way up or out from here."),
                    None => return impossible("You know of no way down from here."),
                }
            }
        }
        Ok(())
    }

    fn find(&mut self, source: Source, query: Query, now: Instant) {
        let task = source.script().filter(|&task| self.scripts.lua.awaits_answer(task));
        self.ask_store(Request::Find(query.clone()), Asker::Search(query, task), now);
    }

    /// Fills in what is remembered of a part of this map, however far from the player it is.
    pub fn recall(&mut self, area: Area, now: Instant) {
        if self.is_playing() {
            self.ask_store(Request::Recall(area), Asker::Nobody, now);
        }
    }
}
