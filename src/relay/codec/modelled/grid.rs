//! The squares of one screen, each in the light of what both ends already know.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::bytes::Bytes;
use super::faces::{Clues, Faces};
use super::model::{Model, Question, context, joined};
use super::sight;
use crate::protocol::{Point, Reader};
use crate::relay::codec::Result;
use crate::relay::codec::screen::{Screen, Tile};
use crate::world::map::{FIRST_LIVING_LAYER, LAYERS, Label, with_margin};

/// More than the most labels that a screen may have.
const MAX_LABEL_BYTES: usize = 256 << 10;

type Layers = [u16; LAYERS];

/// What the screens of this visit have shown of one place.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Square {
    /// When it last had a floor.
    pub layers: Layers,
    /// When it last had faces but no floor, as a hidden square with the head of a large face has.
    heads: Layers,
    /// Two bits for each of the last answers, the latest lowest: 1 for no, 2 for yes.
    was_open: u8,
    was_unchanged: u8,
}

const LATEST: u32 = 0b11;
const NO: u32 = 1;
const EVERY_NO: u32 = 0b0101_0101;

fn with_answer(answers: u8, answer: bool) -> u8 {
    answers << 2 | (1 + u8::from(answer))
}

fn hash(faces: &[u16]) -> u32 {
    faces.iter().fold(0, |hash, &face| joined(hash, face.into()))
}

enum Sight {
    /// In a clear line from the player.
    Clear,
    /// Next to an open square.
    Beside,
    Blocked,
    Margin,
}

/// Why a square's faces may have changed.
enum Case {
    Hidden,
    Standing,
    Entered,
    Left,
    New,
    Returned,
    Watched,
}

/// A screen in the making. The vectors go by spot.
pub struct Grid<'a> {
    pub model: &'a mut Model,
    pub faces: &'a mut Faces,
    /// `None` when reading.
    pub wanted: Option<&'a Screen>,
    pub last: &'a Screen,
    pub step: Point,
    pub heading: u32,
    pub is_all_lit: bool,
    pub screen: Screen,
    pub squares: Vec<Square>,
    pub is_done: Vec<bool>,
}

impl Grid<'_> {
    /// First come the squares in a clear line from the player, since they explain the others.
    pub fn code_tiles(&mut self, outwards: &[usize]) -> Result<()> {
        let mut is_open = vec![false; outwards.len()];
        let mut is_beside_open = is_open.clone();
        is_beside_open[outwards[0]] = true;
        for &spot in outwards {
            if is_beside_open[spot] && sight::in_front(&self.screen, spot).all(|it| is_open[it]) {
                self.code_tile(spot, Sight::Clear)?;
                is_open[spot] = self.code_openness(spot);
                let around = self.around(spot).into_iter().flatten();
                around.for_each(|other| is_beside_open[other] |= is_open[spot]);
            }
        }
        // Most screens have nothing where nothing is expected, and one answer says so.
        let is_likely = |&spot: &usize| {
            is_beside_open[spot]
                || self.squares[spot].heads != Layers::default()
                || self.before(spot).has_floor()
        };
        let rest = outwards.iter().copied().filter(|&spot| !self.is_done[spot]);
        let (likely, unlikely): (Vec<_>, Vec<_>) = rest.partition(is_likely);
        let has_more = |it: &Screen| unlikely.iter().any(|&spot| it.tiles[spot] != Tile::default());
        let contexts = [context([self.is_all_lit.into(), (self.step == Point::default()).into()])];
        let has_more =
            self.model.bit(Question::HasUnlikely, &contexts, self.wanted.is_some_and(has_more));
        for &spot in likely.iter().chain(if has_more { &unlikely[..] } else { &[] }) {
            let sight = match is_beside_open[spot] {
                true => Sight::Beside,
                false if self.screen.in_view(spot) => Sight::Blocked,
                false => Sight::Margin,
            };
            self.code_tile(spot, sight)?;
        }
        Ok(())
    }

    /// Clockwise from the north.
    fn around(&self, spot: usize) -> [Option<usize>; 8] {
        let (height, count) =
            (usize::from(with_margin(self.screen.view).height), self.is_done.len());
        let north = |spot: usize| (!spot.is_multiple_of(height)).then(|| spot - 1);
        let south = |spot: usize| (spot % height < height - 1).then(|| spot + 1);
        let (east, west) = (Some(spot + height).filter(|&it| it < count), spot.checked_sub(height));
        [
            north(spot),
            east.and_then(north),
            east,
            east.and_then(south),
            south(spot),
            west.and_then(south),
            west,
            west.and_then(north),
        ]
    }

    /// The tile that the last screen had at the same place.
    fn before(&self, spot: usize) -> Tile {
        let spot = self.last.spot(self.screen.offset(spot) + self.step);
        spot.map(|spot| self.last.tiles[spot]).unwrap_or_default()
    }

    /// A square at the edge of the view hides nothing, and is not asked about.
    fn code_openness(&mut self, spot: usize) -> bool {
        let (offset, view) = (self.screen.offset(spot), self.screen.view);
        if !view.contains(offset - Point::new(1, 1)) || !view.contains(offset + Point::new(1, 1)) {
            return false;
        }
        let square = self.squares[spot];
        let (past, looks) = (u32::from(square.was_open), hash(&square.layers[..3]));
        let top = square.layers[..3].iter().rfind(|&&face| face != 0).copied().unwrap_or(0);
        let front = sight::in_front(&self.screen, spot).map(|spot| self.squares[spot]);
        let (front_past, front_looks) = front.fold((0, 0), |(past, looks), it| {
            (past | u32::from(it.was_open), joined(looks, hash(&it.layers[1..3])))
        });
        let around = self.around(spot).into_iter().flatten();
        let unknown = around.clone().filter(|&it| self.squares[it].layers[0] == 0).count() as u32;
        let from_player = offset - view.centre();
        let (place, distance) = (self.screen.place(spot), from_player.distance(Point::default()));
        let Point { x, y } = from_player;
        let octant = context([x.signum() as u32, y.signum() as u32, (x.abs() > y.abs()).into()]);
        let contexts = [
            context([past, (self.step == Point::default()).into()]),
            context([looks, past & LATEST]),
            context([top.into(), square.layers[FIRST_LIVING_LAYER].into()]),
            context([past & LATEST, front_past & EVERY_NO, unknown.min(3)]),
            context([past & LATEST, front_looks]),
            context([place.x as u32, place.y as u32, octant]),
            context([past & LATEST, distance, self.screen.tiles[spot].darkness.into()]),
        ];
        let is_open =
            self.wanted.is_some_and(|it| around.clone().all(|at| it.tiles[at].has_floor()));
        let is_open = self.model.bit(Question::IsOpen, &contexts, is_open);
        self.squares[spot].was_open = with_answer(square.was_open, is_open);
        is_open
    }

    fn code_tile(&mut self, spot: usize, sight: Sight) -> Result<()> {
        self.model.check()?;
        let wanted = self.wanted.map(|wanted| wanted.tiles[spot]).unwrap_or_default();
        let (before, carried) = (self.before(spot), self.last.tiles[spot]);
        let (square, around) = (self.squares[spot], self.around(spot));
        let shown = around.iter().flatten().filter(|&&it| self.screen.tiles[it].has_floor());
        let shown = shown.count() as u32;
        let sight = sight as u32;
        let has_moved = u32::from(self.step != Point::default());
        let contexts = [
            sight,
            context([sight, shown, before.has_floor().into(), has_moved]),
            context([
                sight,
                before.has_floor().into(),
                carried.has_floor().into(),
                (square.layers[0] != 0).into(),
            ]),
        ];
        let has_floor = self.model.bit(Question::HasFloor, &contexts, wanted.has_floor());
        self.is_done[spot] = true;
        let expected = match has_floor {
            true => square.layers,
            false if self.code_has_heads(spot, sight, wanted != Tile::default()) => square.heads,
            false => return Ok(()),
        };
        let layers = self.code_layers(spot, has_floor, expected, wanted.layers);
        let square = &mut self.squares[spot];
        *(if has_floor { &mut square.layers } else { &mut square.heads }) = layers;
        let darkness =
            if self.is_all_lit { 0 } else { self.code_darkness(spot, has_floor, wanted.darkness) };
        self.screen.tiles[spot] = Tile { layers, darkness };
        Ok(())
    }

    /// The head of a large face is sent if any of the face is in sight, which lies above and left.
    fn code_has_heads(&mut self, spot: usize, sight: u32, wanted: bool) -> bool {
        let (square, offset) = (self.squares[spot], self.screen.offset(spot));
        let covered = [(1, 0), (0, 1), (1, 1)].map(|(x, y)| {
            let spot = self.screen.spot(offset - Point::new(x, y));
            u32::from(spot.is_some_and(|spot| self.screen.tiles[spot].has_floor()))
        });
        let before = self.before(spot);
        let had_heads = u32::from(!before.has_floor() && before != Tile::default());
        let (heads, is_known) = (hash(&square.heads), u32::from(square.heads != Layers::default()));
        let has_moved = u32::from(self.step != Point::default());
        let is_near = covered.into_iter().max().unwrap_or(0);
        let contexts = [
            context([sight, is_known, had_heads, has_moved]),
            context([is_known, context(covered), had_heads, (square.layers[0] != 0).into()]),
            context([heads, is_near, hash(&square.layers[1..3])]),
        ];
        self.model.bit(Question::HasHeads, &contexts, wanted)
    }

    fn code_layers(
        &mut self,
        spot: usize,
        has_floor: bool,
        expected: Layers,
        wanted: Layers,
    ) -> Layers {
        let (offset, centre) = (self.screen.offset(spot), self.screen.view.centre());
        let around = self.around(spot).map(|spot| spot.map(|spot| self.squares[spot].layers));
        let around = around.map(Option::unwrap_or_default);
        let is_new = expected == Layers::default();
        let case = match () {
            () if !has_floor => Case::Hidden,
            () if offset == centre && self.step == Point::default() => Case::Standing,
            () if offset == centre => Case::Entered,
            () if offset + self.step == centre => Case::Left,
            () if is_new => Case::New,
            () if self.before(spot).has_floor() => Case::Watched,
            () => Case::Returned,
        } as u32;
        if !is_new {
            let is_alive = |layers: &Layers| layers[FIRST_LIVING_LAYER] != 0;
            let past = self.squares[spot].was_unchanged;
            let is_stirring = |it: &usize| {
                u32::from(self.squares[*it].was_unchanged) & LATEST == NO && self.is_done[*it]
            };
            let stirring = self.around(spot).iter().flatten().filter(|it| is_stirring(it)).count();
            let living = around.iter().filter(|it| is_alive(it)).count().min(2) as u32;
            let contexts = [
                context([case, is_alive(&expected).into(), living, stirring.min(2) as u32]),
                context([case, past.into()]),
                context([case, hash(&expected[1..])]),
            ];
            let is_unchanged = self.model.bit(Question::IsUnchanged, &contexts, wanted == expected);
            self.squares[spot].was_unchanged = with_answer(past, is_unchanged);
            if is_unchanged {
                return expected;
            }
        }
        let (mut layers, mut below) = (Layers::default(), 0);
        for layer in usize::from(!has_floor)..LAYERS {
            // The player's face goes with the player. Other squares gain nothing from it.
            let carried = if offset == centre { self.last.tiles[spot].layers[layer] } else { 0 };
            // A head is the same whether its square is in sight or not.
            let square = &self.squares[spot];
            let other = if has_floor { square.heads } else { square.layers };
            let expected = if is_new { other[layer] } else { expected[layer] };
            let around = around.map(|layers| layers[layer]);
            let case = if offset == centre { context([case, self.heading]) } else { case };
            let clues = Clues { layer, expected, carried, below, around, case };
            layers[layer] = self.faces.code(self.model, &clues, wanted[layer]);
            below = if layers[layer] == 0 { below } else { layers[layer] };
        }
        layers
    }

    /// Light comes from a lamp that stays, or from one that the player carries.
    fn code_darkness(&mut self, spot: usize, has_floor: bool, wanted: u8) -> u8 {
        const UNKNOWN: u32 = 256;
        let known = |tile: Tile| if tile.has_floor() { tile.darkness.into() } else { UNKNOWN };
        let (before, carried) = (known(self.before(spot)), known(self.last.tiles[spot]));
        let around = self.around(spot).into_iter().flatten().map(|it| known(self.screen.tiles[it]));
        let (least, most) =
            around.filter(|&it| it != UNKNOWN).minmax().into_option().unwrap_or((UNKNOWN, 0));
        let contexts = [
            context([before, carried, has_floor.into()]),
            context([least, most, has_floor.into()]),
            context([before, least, most]),
            context([carried, least, most]),
        ];
        match self.model.bit(Question::IsLight, &contexts, wanted == 0) {
            true => 0,
            false => self.model.bits(Question::Darkness, contexts, 8, wanted.into()) as u8,
        }
    }

    /// Labels are expected to stay in their places, but for the player's own.
    pub fn code_labels(&mut self, bytes: &mut Bytes) -> Result<()> {
        let moved = |(&spot, labels): (&usize, &Vec<Label>)| {
            let offset = self.last.offset(spot);
            let is_own = offset == self.last.view.centre();
            let offset = if is_own { offset } else { offset - self.step };
            Some((self.screen.spot(offset).filter(|&it| self.screen.in_view(it))?, labels.clone()))
        };
        let expected: BTreeMap<_, _> = self.last.labels.iter().filter_map(moved).collect();
        let differ = self.wanted.is_some_and(|wanted| wanted.labels != expected);
        self.screen.labels = expected;
        if self.model.bit(Question::LabelsDiffer, &[0], differ) {
            let mut written = Vec::new();
            self.wanted.inspect(|wanted| wanted.write_labels(&mut written));
            let written = bytes.code(self.model, &written, MAX_LABEL_BYTES)?;
            self.screen.read_labels(&mut Reader::new(&written))?;
        }
        Ok(())
    }
}
