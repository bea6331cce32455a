//! A zoomed-out view of the remembered map or of the magic map, with a cursor to travel to.

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use super::landmarks::{self, Landmark};
use super::look::next_place;
use crate::action::{Action, MapAction, Motion};
use crate::game::maps::Kind;
use crate::protocol::magic_map::{MagicMap, Square};
use crate::protocol::{Area, Extent, Point};
use crate::ui::glyphs::{Glyph, Glyphs};
use crate::ui::outcome::Outcome;
use crate::ui::style;
use crate::ui::widgets::Canvas;
use crate::world::World;
use crate::world::map::HEAD_MARGIN;
use crate::world::marks::Mark;

/// A scale is the tiles along each side of a cell of the screen.
const MAX_SCALE: i32 = 8;

/// A remembered map that needs a greater scale than this opens on the player's surroundings instead.
const MAX_FIRST_SCALE: i32 = 3;

/// How many cells a run key moves the cursor.
const RUN_DISTANCE: i32 = 8;

pub struct Overview {
    pub is_magic: bool,
    pub cursor: Point,
    pane: Rect,
    centre: Point,
    scale: i32,
    picture: Option<Picture>,
}

/// What the pane shows but for the cursor. It can take long to paint, so it is kept while its sources stay.
struct Picture {
    sources: (Area, u64, usize, u64),
    cells: Vec<Option<Symbol>>,
    landmarks: Vec<Landmark>,
}

/// Of the tiles that share a cell, the one with the greatest weight is shown.
type Symbol = (u8, char, Style);

impl Overview {
    pub fn new(is_magic: bool, pane: Rect, world: &World) -> Self {
        let (cursor, bounds, max_scale) = match world.magic_map.as_ref().filter(|_| is_magic) {
            Some(&MagicMap { size, player, .. }) => {
                let high = Point::new(size.width.into(), size.height.into()) - Point::new(1, 1);
                (player, Area { low: Point::default(), high }, MAX_SCALE)
            }
            None => (world.map.player(), world.map.remembered_bounds(), MAX_FIRST_SCALE),
        };
        let view = |centre, scale| Self { is_magic, cursor, pane, centre, scale, picture: None };
        let mut whole = (1..=max_scale).map(|scale| view(bounds.centre(), scale));
        let fitting = whole.find(|it| it.window().union(bounds) == it.window());
        fitting.unwrap_or_else(|| view(cursor, max_scale - 1))
    }

    fn cells(&self) -> Extent {
        Extent::new(self.pane.width, self.pane.height)
    }

    fn scaled(&self, cells: Point) -> Point {
        Point::new(cells.x * self.scale, cells.y * self.scale)
    }

    /// The tiles in the pane.
    pub fn window(&self) -> Area {
        let low = self.centre - self.scaled(self.cells().centre());
        let size = self.scaled(Point::new(self.pane.width.into(), self.pane.height.into()));
        Area { low, high: low + size - Point::new(1, 1) }
    }

    fn cell_of(&self, place: Point) -> Point {
        let Point { x, y } = place - self.window().low;
        Point::new(x.div_euclid(self.scale), y.div_euclid(self.scale))
    }

    /// Where `area` is on the screen, if all of it is.
    fn cells_of(&self, area: Area) -> Option<Rect> {
        let [low, high] = [area.low, area.high].map(|place| {
            let cell = Some(self.cell_of(place)).filter(|&cell| self.cells().contains(cell))?;
            Some(Rect::new(self.pane.x + cell.x as u16, self.pane.y + cell.y as u16, 1, 1))
        });
        Some(low?.union(high?))
    }

    pub fn forget_picture(&mut self) {
        self.picture = None;
    }

    pub fn handle(&mut self, action: &Action, glyphs: &mut Glyphs, world: &World) -> Outcome {
        match *action {
            Action::Move(direction) => self.move_by(direction.offset(), glyphs, world),
            Action::Hold(_, Some(direction)) => {
                let Point { x, y } = direction.offset();
                self.move_by(Point::new(x * RUN_DISTANCE, y * RUN_DISTANCE), glyphs, world)
            }
            Action::ZoomIn => (self.centre, self.scale) = (self.cursor, (self.scale - 1).max(1)),
            Action::ZoomOut => self.scale = (self.scale + 1).min(MAX_SCALE),
            Action::Select(_) if self.is_magic => *self = Self::new(false, self.pane, world),
            Action::Select(motion) => self.jump(motion, |_| true, glyphs, world),
            Action::Map(MapAction::Up) => {
                self.jump(Motion::Next, |it| it == Some(Kind::Up), glyphs, world)
            }
            Action::Map(MapAction::Down) => {
                self.jump(Motion::Next, |it| it == Some(Kind::Down), glyphs, world)
            }
            // The magic map may show a map that the player has left.
            Action::Accept if !self.is_magic => {
                return Outcome::Perform(vec![Action::Travel(self.cursor)]);
            }
            Action::Accept | Action::Cancel => return Outcome::Close,
            _ => {}
        }
        Outcome::Stay
    }

    /// A click moves the cursor. A click on the cursor gives its place, to travel to.
    pub fn handle_click(
        &mut self,
        position: Position,
        glyphs: &mut Glyphs,
        world: &World,
    ) -> Option<Point> {
        let Position { x, y } = Some(position).filter(|&it| self.pane.contains(it))?;
        let cell = Point::new((x - self.pane.x).into(), (y - self.pane.y).into());
        let way = cell - self.cell_of(self.cursor);
        self.move_by(way, glyphs, world);
        (way == Point::default() && !self.is_magic).then_some(self.cursor)
    }

    /// A cell may hold many tiles, and the cursor settles on the one that matters most.
    fn move_by(&mut self, cells: Point, glyphs: &mut Glyphs, world: &World) {
        self.cursor = self.cursor + self.scaled(cells);
        let picture = self.take_picture(glyphs, world);
        let mut places = picture.landmarks.iter().map(|it| it.place);
        let landmark = places.find(|&place| self.cell_of(place) == self.cell_of(self.cursor));
        (self.cursor, self.picture) = (landmark.unwrap_or(self.cursor), Some(picture));
    }

    fn jump(
        &mut self,
        motion: Motion,
        is_wanted: fn(Option<Kind>) -> bool,
        glyphs: &mut Glyphs,
        world: &World,
    ) {
        let picture = self.take_picture(glyphs, world);
        let places = picture.landmarks.iter().filter(|it| is_wanted(it.kind)).map(|it| it.place);
        self.cursor = next_place(places.unique().collect(), self.cursor, motion);
        self.picture = Some(picture);
    }

    /// Brings the cursor into the pane, and gives the picture of that.
    fn take_picture(&mut self, glyphs: &mut Glyphs, world: &World) -> Picture {
        if self.cells_of(self.cursor.into()).is_none() {
            self.centre = self.cursor;
        }
        let (window, faces) = (self.window(), &world.faces);
        let sources = (window, world.map.revision(), faces.len(), faces.revision());
        if let Some(picture) = self.picture.take_if(|it| it.sources == sources && !self.is_magic) {
            return picture;
        }
        let mut cells = vec![None; self.cells().area()];
        let mut put = |place: Point, symbol: Option<Symbol>| {
            let cell = self.cells().index(self.cell_of(place)).and_then(|it| cells.get_mut(it));
            if let Some(cell) =
                cell.filter(|cell| cell.map(|it: Symbol| it.0) <= symbol.map(|it| it.0))
            {
                *cell = symbol;
            }
        };
        if let Some(map) = world.magic_map.as_ref().filter(|_| self.is_magic) {
            window.points().for_each(|place| put(place, magic_symbol(map, place)));
            return Picture { sources, cells, landmarks: Vec::new() };
        }
        let known = world.map.remembered_bounds().grown(HEAD_MARGIN.into());
        let known = Area { low: window.nearest(known.low), high: window.nearest(known.high) };
        let scene = glyphs.paint(&world.map, faces, known.low, known.size());
        for offset in known.size().points() {
            put(known.low + offset, remembered_symbol(scene.glyph(offset)));
        }
        let weighed = |weight, glyph: Glyph| (weight, glyph.chars[0], style::glyph(glyph));
        for (place, mark, _) in world.map.marks().iter().filter(|it| it.1 == Mark::Avoid) {
            put(place, glyphs.of_mark(mark).map(|glyph| weighed(3, glyph)));
        }
        let landmarks = landmarks::find(known, glyphs, world);
        for landmark in landmarks.iter().rev() {
            landmark.area.points().for_each(|place| put(place, Some(weighed(3, landmark.glyph))));
        }
        Picture { sources, cells, landmarks }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect, world: &World, glyphs: &mut Glyphs) {
        self.pane = pane;
        let picture = self.take_picture(glyphs, world);
        for (position, symbol) in pane.positions().zip(&picture.cells) {
            if let Some((_, character, ink)) = *symbol {
                canvas.buffer[position].set_char(character).set_style(ink);
            }
        }
        let marks = picture.landmarks.iter().map(|it| (self.cells_of(it.area), it.name.as_ref()));
        let names = marks.clone().filter_map(|(mark, name)| mark.zip(name));
        let names = names.unique_by(|&(mark, _)| mark).collect_vec();
        let [player, cursor] = [world.map.player(), self.cursor].map(|it| self.cells_of(it.into()));
        let taken = marks.filter_map(|(mark, _)| mark).chain(player).chain(cursor);
        landmarks::draw_names(canvas, pane, &names, taken.collect());
        canvas.buffer.set_style(cursor.unwrap_or_default(), style::CHOSEN);
        canvas.focus = cursor.map(Rect::as_position);
        self.picture = Some(picture);
    }
}

fn remembered_symbol(glyph: Glyph) -> Option<Symbol> {
    let weight = match glyph.chars[0] {
        ' ' => return None,
        '@' => 4,
        '.' | ',' | '"' => 1,
        _ => 2,
    };
    Some((weight, glyph.chars[0], style::glyph(glyph)))
}

fn magic_symbol(map: &MagicMap, place: Point) -> Option<Symbol> {
    match map.square(place) {
        _ if place == map.player => Some((4, '@', style::HEADING)),
        Some(Square { colour, is_wall: true }) => Some((2, '#', style::message(colour))),
        Some(Square { colour, .. }) => Some((1, '.', style::message(colour))),
        None => None,
    }
}
