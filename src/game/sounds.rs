//! Who gets the sounds that the server reports, and which of them are worth a caption.

use std::time::{Duration, Instant};

use super::{Event, Game};
use crate::protocol::{Message, Point, Sound, SoundKind, Topic};
use crate::text::english::{looks_plural, with_article};

/// A sound that goes on has one caption. It is news again after this much quiet.
const QUIET: Duration = Duration::from_secs(3);
const QUIET_AFTER_CREATURE: Duration = Duration::from_secs(30);

/// Each caption takes this long to pay off, and a few may be owed.
const CAPTION_TIME: Duration = Duration::from_secs(2);
const MAX_OWED: Duration = Duration::from_secs(4);

const MAX_ONGOING: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct SoundSettings {
    pub plays: bool,
    pub captions: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caption {
    /// Such as "a gate moves".
    pub words: String,
    pub offset: Point,
}

#[derive(Default)]
pub(super) struct Captions {
    /// The words of the sounds that have had their caption, and until when each counts as going on.
    ongoing: Vec<(String, Instant)>,
    paid_at: Option<Instant>,
}

/// Steps and blows never stop, and the map shows them better if it shows them at all.
fn is_of_creature(sound: &Sound) -> bool {
    sound.is_step() || matches!(sound.kind, SoundKind::Living | SoundKind::Hit | SoundKind::HitBy)
}

fn words(sound: &Sound) -> String {
    let (source, action) = (with_article(&sound.source), &sound.action);
    let verb = match (action.as_str(), sound.kind) {
        ("step", _) => return format!("steps of {source}"),
        ("gate moving", _) if looks_plural(&sound.source) => "move",
        ("gate moving", _) => "moves",
        ("button click", _) => "clicks",
        ("turn handle", _) => "turns",
        ("fall hole", _) => "swallows something",
        ("open", _) => "opens",
        ("drink", _) => "drinks",
        ("fire", _) => "flies",
        ("explode", _) => "explodes",
        ("evaporate", _) => "vanishes",
        ("push", _) => "is pushed",
        ("kill" | "death", _) => "dies",
        (_, SoundKind::Hit | SoundKind::HitBy) => "fights",
        (_, SoundKind::Spell) => return format!("{source} casts {action}"),
        _ => return format!("{source}: {action}"),
    };
    format!("{source} {verb}")
}

impl Captions {
    fn caption(&mut self, sound: &Sound, is_in_sight: bool, now: Instant) -> Option<Caption> {
        let is_of_creature = is_of_creature(sound);
        // What sounds on the player's tile is the player's doing, unless it is a button or a trap.
        let is_own = sound.is_here() && sound.kind != SoundKind::Ground;
        if is_own || is_of_creature && (is_in_sight || sound.is_here()) {
            return None;
        }
        let words = words(sound);
        let until = now + if is_of_creature { QUIET_AFTER_CREATURE } else { QUIET };
        self.ongoing.retain(|&(_, until)| now < until);
        if let Some(ongoing) = self.ongoing.iter_mut().find(|(known, _)| *known == words) {
            ongoing.1 = until;
            return None;
        }
        // Creatures leave room for the rarer sounds.
        let may_owe = if is_of_creature { Duration::ZERO } else { MAX_OWED };
        let paid_at = self.paid_at.map_or(now, |at| at.max(now));
        if paid_at > now + may_owe {
            return None;
        }
        self.paid_at = Some(paid_at + CAPTION_TIME);
        self.ongoing.drain(..self.ongoing.len().saturating_sub(MAX_ONGOING));
        self.ongoing.push((words.clone(), until));
        Some(Caption { words, offset: sound.offset })
    }
}

impl Game {
    /// Call when sounds turn out not to be playable.
    pub fn stop_playing_sounds(&mut self) {
        self.sound_settings.plays = false;
        self.request_sounds();
    }

    /// Sounds cost bytes and wake-ups, so the server sends them only while something uses them.
    pub(super) fn request_sounds(&mut self) {
        if self.is_playing() {
            let SoundSettings { plays, captions } = self.sound_settings;
            let is_awaited =
                self.scripts.lua.wants_sounds() || self.scripts.programs.watch_sounds();
            self.client.want_sounds(plays || captions || is_awaited);
        }
    }

    pub(super) fn handle_sound(&mut self, sound: Sound, now: Instant) {
        self.scripts.lua.handle_sound(&sound);
        let world = &mut self.client.world;
        let is_in_sight = world.map.is_in_sight(world.map.player() + sound.offset);
        if self.sound_settings.captions
            && let Some(caption) = self.captions.caption(&sound, is_in_sight, now)
        {
            let text = format!("[{}, {}]", caption.words, caption.offset.compass());
            world
                .messages
                .push(Message { topic: Topic::CAPTION, ..Message::local(Message::GREY, &text) });
            self.events.push_back(Event::Caption(caption));
        }
        if self.sound_settings.plays {
            self.events.push_back(Event::Play(sound));
        }
    }
}
