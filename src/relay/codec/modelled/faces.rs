//! A layer's face, as a choice among the likely ones.

use arrayvec::ArrayVec;

use super::model::{Model, Question, context};
use crate::protocol::face::decode_animation;
use crate::protocol::map::Sprite;
use crate::protocol::split_command;
use crate::world::map::LAYERS;

const MAX_RECENT: usize = 32;
const MAX_ANNOUNCED: usize = 64;

/// What is known around one layer of one square. Faces are `map2` words.
pub struct Clues {
    pub layer: usize,
    /// What was last seen here.
    pub expected: u16,
    /// What the last screen had at the same offset from the player.
    pub carried: u16,
    /// The nearest face beneath.
    pub below: u16,
    /// Clockwise from the north.
    pub around: [u16; 8],
    /// What kind of square this is.
    pub case: u32,
}

/// Why a face is likely.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Square,
    Neighbour,
    Announced,
    Recent,
}

#[derive(Default)]
pub struct Faces {
    /// For each layer, the latest first.
    recent: [Vec<u16>; LAYERS],
    /// The server announces a face just before its first use.
    announced: Vec<u16>,
}

impl Faces {
    pub fn handle_packet(&mut self, packet: &[u8]) {
        let word = match split_command(packet) {
            (b"face" | b"face1" | b"face2", mut body) => body.u16().ok(),
            (b"anim", mut body) => decode_animation(&mut body).ok().map(|(id, frames)| {
                self.announced.retain(|&word| !frames.iter().any(|frame| frame.0 == word));
                Sprite::to_word(Some(Sprite::Animation(id)))
            }),
            _ => None,
        };
        self.announced.extend(word);
        if self.announced.len() > MAX_ANNOUNCED {
            self.announced.remove(0);
        }
    }

    pub fn handle_end_of_screen(&mut self) {
        self.announced.clear();
    }

    /// `wanted` is ignored when reading.
    pub fn code(&mut self, model: &mut Model, clues: &Clues, wanted: u16) -> u16 {
        let face = self.choose(model, clues, wanted).unwrap_or_else(|| {
            model.bits(Question::Face, [0, clues.layer as u32], 16, wanted.into()) as u16
        });
        self.announced.retain(|&other| other != face);
        // A creature that has left this square is about to be found on another.
        for face in [clues.expected, face].into_iter().filter(|&face| face != 0) {
            let recent = &mut self.recent[clues.layer];
            recent.retain(|&other| other != face);
            recent.insert(0, face);
            recent.truncate(MAX_RECENT);
        }
        face
    }

    /// Asks about each likely face in turn.
    fn choose(&self, model: &mut Model, clues: &Clues, wanted: u16) -> Option<u16> {
        let &Clues { layer, expected, carried, below, around, case } = clues;
        let near = [0, 2, 4, 6, 1, 3, 5, 7].map(|index| around[index]);
        // A square that is asked for its floor has one.
        let first = [expected, 0].into_iter().filter(|&face| layer > 0 || face != 0);
        let near = near.into_iter().chain([carried]).filter(|&face| face != 0);
        let candidates = (first.map(|face| (Source::Square, face)))
            .chain(near.map(|face| (Source::Neighbour, face)))
            .chain(self.announced.iter().map(|&face| (Source::Announced, face)))
            .chain(self.recent[layer].iter().map(|&face| (Source::Recent, face)));
        let [north, _, east, _, south, _, west, _] = around.map(u32::from);
        let layer = layer as u32;
        let mut refused = ArrayVec::<u16, { 11 + MAX_ANNOUNCED + MAX_RECENT }>::new();
        for (source, face) in candidates {
            if refused.contains(&face) {
                continue;
            }
            let count = |first: usize| {
                around.iter().skip(first).step_by(2).filter(|&&it| it == face).count() as u32
            };
            let (sides, corners) = (count(0), count(1));
            let rivals =
                if source == Source::Announced { self.announced.len() } else { refused.len() };
            let (source, rivals) = (source as u32, (rivals + 1).ilog2());
            let role = context([expected, carried, 0].map(|it| u32::from(it == face)));
            let this = context([layer, face.into()]);
            let contexts = [
                context([layer, source, rivals, role, case]),
                context([layer, source, role, sides, corners, (expected == 0).into()]),
                context([this, sides, (sides + corners).min(1), case]),
                context([this, below.into(), role]),
                context([this, north, south]),
                context([this, east, west]),
                context([this, expected.into(), carried.into(), case]),
            ];
            if model.bit(Question::IsFace, &contexts, face == wanted) {
                return Some(face);
            }
            refused.push(face);
        }
        None
    }
}
