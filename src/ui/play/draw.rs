//! How the play screen looks.

use std::hash::Hash;

use ratatui::layout::{Offset, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::in_view::Row;
use super::layout::Layout;
use super::tiles::Tile;
use super::{Focus, Play, log, look, side};
use crate::action::{Action, Motion, Panel, Purpose, TileMode};
use crate::client::Latch;
use crate::faces::Class;
use crate::game::Game;
use crate::keymap::Mode;
use crate::protocol::{Direction, Extent, Point};
use crate::terminal::graphics::placeholder;
use crate::terminal::{Deferrable, Shift};
use crate::ui::glyphs::{Glyph, Scene};
use crate::ui::style;
use crate::ui::widgets::{Canvas, after, cut, hint_rows, item, place, prose, row};
use crate::world::World;

pub const REPLAY_HINTS: [(Action, &str); 5] = [
    (Action::Pause, "pause"),
    (Action::Faster, "faster"),
    (Action::Slower, "slower"),
    (Action::Open(Panel::Messages), "messages"),
    (Action::Exit, "leave"),
];

const PORTRAIT_ROWS: u16 = 3;
const GAUGE_COLUMNS: u16 = 23;

/// The map pane's tiles, and what is listed as in view.
pub struct MapView {
    /// The revisions of the map and the faces, and the player's and the followed place. While they stay, the view is reused.
    sources: (u64, usize, u64, Point, Point),
    scene: Scene,
    listed: Vec<Row>,
}

/// What the last frame showed where, for the mouse.
#[derive(Default)]
pub struct Clickable {
    map: Rect,
    pub origin: Point,
    in_view: Vec<(Rect, Point)>,
}

impl Clickable {
    pub fn place_at(&self, position: Position) -> Option<Point> {
        if self.map.contains(position) {
            let (x, y) = (position.x - self.map.x, position.y - self.map.y);
            return Some(self.origin + Point::new((x / 2).into(), y.into()));
        }
        self.in_view.iter().find(|(row, _)| row.contains(position)).map(|&(_, place)| place)
    }

    /// `None` for a picture, which has its highlight painted in.
    fn glyph_area(&self, canvas: &Canvas, place: Point) -> Option<Rect> {
        let tile = self.tile_area(place);
        tile.positions().all(|at| !placeholder::is_picture(&canvas.buffer[at])).then_some(tile)
    }

    fn tile_area(&self, place: Point) -> Rect {
        let Point { x, y } = place - self.origin;
        let along = |start: u16, offset: i32| {
            u16::try_from(offset).map_or(u16::MAX, |offset| start.saturating_add(offset))
        };
        Rect::new(along(self.map.x, x.saturating_mul(2)), along(self.map.y, y), 2, 1)
            .intersection(self.map)
    }
}

impl Play {
    /// The legend of the map as it was last drawn.
    pub fn legend(&mut self, world: &World) -> Vec<(Glyph, String)> {
        let (map, origin) = self.uncovered_map;
        let tiles = Extent::new(map.width / 2, map.height);
        let scene = self.glyphs.paint(&world.map, &world.faces, origin, tiles);
        self.glyphs.legend(&scene, &world.faces)
    }

    /// Draws the screen. Returns the area at the bottom that is left for a dialog of `dialog_rows`.
    pub fn draw(&mut self, canvas: &mut Canvas, game: &Game, dialog_rows: Option<u16>) -> Rect {
        let (area, world) = (canvas.buffer.area, game.world());
        let portrait_columns = if self.speaker.is_some() { 2 * PORTRAIT_ROWS + 1 } else { 0 };
        let unread_rows =
            log::rows_for_unread(game, &self.unread, area.width - 2 - portrait_columns);
        // A dialog leaves a rule and two rows of messages above it, if it can.
        let footer_rows = hint_rows(area.width);
        let log_rows =
            unread_rows.saturating_add(1 + footer_rows).min(area.height / 2 + footer_rows);
        let wanted_rows = dialog_rows.map_or(log_rows, |rows| rows.saturating_add(3));
        let layout = Layout::new(area, wanted_rows).with_status(self.scripts.status.len());
        if canvas.arrange(&layout) {
            side::draw_borders(canvas, &layout);
            self.map_view = None;
            self.tiles.forget();
        }
        self.draw_top(canvas, &layout, game);
        if dialog_rows.is_none() {
            self.uncovered_map = (layout.map, self.clickable.origin);
        }

        let bottom = layout.bottom;
        let dialog =
            after(bottom, 0, bottom.height.saturating_sub(dialog_rows.unwrap_or(footer_rows)));
        let shows_portrait = dialog_rows.is_none() && canvas.pictures.shows(TileMode::Portraits);
        let portrait = shows_portrait.then(|| self.portrayed(game)).flatten();
        let portrait = canvas.portrait(portrait, PORTRAIT_ROWS);
        if dialog_rows.is_some() || !matches!(self.focus, Focus::Map) {
            canvas.reset_pane(bottom);
        } else if !canvas.needs_redraw(
            bottom,
            (self.bottom_contents(game), &self.scripts, unread_rows, portrait),
        ) {
            return dialog;
        }
        canvas.rule(row(bottom, 0), "");
        for column in [layout.side, layout.far_side].into_iter().filter(|it| !it.is_empty()) {
            canvas.line(after(row(bottom, 0), column.x, 0), Span::styled("┴", style::QUIET));
        }
        // This row never scrolls, so a name on it costs nothing until it changes.
        let title = if unread_rows > bottom.height - 1 - footer_rows
            && let Some(key) = canvas.keymap.key_for(&[Mode::Play], &Action::Open(Panel::Messages))
        {
            format!("more above: {key}")
        } else {
            self.cursor().map_or_else(|| world.whereabouts(), |_| String::new())
        };
        // In a narrow window the hints have no room to spare, so the link's gauge takes this place.
        let (gauge, is_narrow) = (self.gauge.text(), canvas.is_narrow());
        let title = gauge.as_ref().filter(|_| is_narrow).unwrap_or(&title);
        canvas.title(Rect { width: layout.map.width, ..bottom }, title);
        self.scripts.draw_running(canvas, row(bottom, 0));
        let messages = Rect { width: bottom.width - 1, height: dialog.y - bottom.y, ..bottom };
        let mut messages = canvas.draw_portrait(after(messages, 1, 1), portrait);
        if let Some(cursor) = self.cursor() {
            let (heading, remarks) = place::describe(cursor, world, &mut self.glyphs.classifier);
            let bearing = format!(" {}: ", item::bearing(cursor - world.map.player()).trim());
            let mut line = Line::from(Span::styled(bearing, style::QUIET));
            line.extend(heading.into_iter().chain([" ".into()]));
            let area = after(row(bottom, 0), 1, 0);
            let width = u16::try_from(line.width()).unwrap_or(u16::MAX).min(area.width);
            canvas.clear(Rect { width, ..area });
            canvas.line(area, line);
            // The newest message keeps its row.
            let mut remarks = prose::wrap(remarks.as_slice(), messages.width);
            remarks.truncate(messages.height.saturating_sub(1).into());
            let rest = after(messages, 0, remarks.len() as u16);
            canvas.lines(std::mem::replace(&mut messages, rest), remarks);
        }
        log::draw(canvas, messages, game, &self.unread);
        let mut footer = Rect { height: dialog.height.min(footer_rows), ..after(dialog, 1, 0) };
        if let Some(gauge) = gauge.filter(|_| !is_narrow) {
            footer.width = footer.width.saturating_sub(GAUGE_COLUMNS);
            canvas.line(after(row(dialog, 0), footer.right() + 1, 0), gauge);
        }
        self.draw_footer(canvas, footer);
        dialog
    }

    /// The tile that the look cursor or the overview's is on.
    pub(super) fn cursor(&self) -> Option<Point> {
        match &self.focus {
            Focus::Look(look) => Some(look.cursor),
            Focus::Overview(overview) if !overview.is_magic => Some(overview.cursor),
            _ => None,
        }
    }

    /// Everything that the messages and the hints depend on while the map has the focus.
    fn bottom_contents(&self, game: &Game) -> impl Hash + use<> {
        let unread = (game.replies().count(), self.unread.tells.len(), self.sees_enemy());
        let (world, status) = (game.world(), self.status.clone());
        (world.messages.latest(), unread, status, self.gauge.text(), world.whereabouts())
    }

    /// Paints the map anew, unless nothing that it depends on has changed.
    fn compose(&mut self, canvas: &mut Canvas, layout: &Layout, game: &Game) -> MapView {
        let (world, player) = (game.world(), game.predicted_place());
        let followed = match &self.focus {
            Focus::Look(look) => look.cursor,
            _ => player,
        };
        let sources =
            (world.map.revision(), world.faces.len(), world.faces.revision(), player, followed);
        if let Some(map_view) = self.map_view.take_if(|map_view| map_view.sources == sources) {
            return map_view;
        }
        let (last, tiles) = (&self.clickable, layout.tiles());
        let mut origin = last.origin;
        let scene =
            self.glyphs.paint_with_origin(&world.map, &world.faces, tiles, player, |sightings| {
                let follows_player = followed == player;
                let creatures =
                    sightings.iter().filter(|it| follows_player && it.class == Class::Creature);
                let places = creatures.map(|seen| seen.place);
                origin = self.camera.follow(followed, world.map.visit(), tiles, places);
                origin
            });
        if origin != last.origin {
            let Point { x, y } = last.origin - origin;
            let by = Some(Offset { x: x.saturating_mul(2), y });
            canvas.frame_hints.shifts.push(Shift { area: layout.map.intersection(last.map), by });
        }
        let mut listed = self.in_view.arrange(scene.sightings());
        listed.retain(|Row { seen, .. }| {
            !self.low_bandwidth || matches!(seen.class, Class::Creature | Class::Generator)
        });
        let rows = layout.in_view.rows().skip(1).zip(listed.iter().map(|row| row.seen.place));
        self.clickable = Clickable { map: layout.map, origin, in_view: rows.collect() };
        MapView { sources, scene, listed }
    }

    fn draw_top(&mut self, canvas: &mut Canvas, layout: &Layout, game: &Game) {
        let world = game.world();
        let map_view = self.compose(canvas, layout, game);
        let (client, listed) = (game.client(), &map_view.listed);
        let warning = game.alerts().banner(world).filter(|_| layout.map.is_empty());
        side::draw(canvas, layout, client, listed, &mut self.glyphs, self.low_bandwidth, warning);
        side::draw_status(canvas, layout, &self.scripts.status);

        let player = self.clickable.tile_area(game.predicted_place());
        canvas.frame_hints.urgent.extend([player, layout.vitals]);
        let followed = self.cursor().map_or(player, |cursor| self.clickable.tile_area(cursor));
        canvas.focus = (!followed.is_empty()).then(|| followed.as_position());
        if self.fading.can_wait() {
            let faded = style::glyph(self.glyphs.remembered());
            canvas.frame_hints.deferrable = Deferrable { area: layout.map, faded };
        }

        if let Focus::Overview(overview) = &mut self.focus {
            self.tiles.forget();
            canvas.reset_pane(layout.map);
            if !layout.map.is_empty() {
                overview.draw(canvas, layout.map, world, &mut self.glyphs);
            }
        } else {
            let (origin, faded) = (self.clickable.origin, self.glyphs.remembered());
            let (scene, size) = (&map_view.scene, layout.tiles());
            let images = self.map_images(canvas.pictures, scene, size, game);
            self.tiles.draw(canvas, layout.map, |offset| {
                match size.index(offset).and_then(|index| *images.get(index)?) {
                    Some(image) => Tile::Picture(image),
                    None => Tile::Glyph(self.fading.glyph(
                        origin + offset,
                        scene.glyph(offset),
                        faded,
                        size,
                    )),
                }
            });
            self.draw_marks(canvas, game);
        }
        if let Some(banner) = game.alerts().banner(world) {
            let eat = Purpose::Eat.action("").filter(|_| game.alerts().is_hungry(world));
            let key = eat.and_then(|eat| canvas.keymap.key_for(&[Mode::Play], &eat));
            let advice = key.map(|key| format!(": {key} to eat")).unwrap_or_default();
            let banner = Span::styled(format!("  {banner}{advice}  "), style::ALARM.not_dim());
            self.tiles.cover(canvas, row(layout.map, 0));
            canvas.line(layout.map, Line::from(banner).centered());
        }
        self.map_view = Some(map_view);
    }

    pub fn is_idle(&self, game: &Game) -> bool {
        let is_all_read =
            self.unread.read == game.world().messages.latest() && self.unread.tells.is_empty();
        is_all_read && self.status.is_none() && !self.marks_steps(game)
    }

    /// Whether the marks of queued steps have changed. A step into a wall changes nothing else.
    pub fn have_marks_changed(&mut self, game: &Game) -> bool {
        let marked = self.marked_steps(game).len();
        std::mem::replace(&mut self.marked_steps, marked) != marked
    }

    /// Whether to mark queued steps. On a fast link a mark would vanish unseen, and only cost bytes.
    fn marks_steps(&self, game: &Game) -> bool {
        let queue = &game.client().queue;
        let is_slow = self.gauge.text().is_some() || queue.pace.is_slow();
        (is_slow || queue.steps().nth(queue.tracker.answered() + 1).is_some())
            && !game.is_travelling()
    }

    /// Where the queued steps lead, beyond those that the `@` has taken or is about to.
    pub(super) fn marked_steps(&self, game: &Game) -> Vec<Point> {
        let queue = &game.client().queue;
        let steps = queue.steps().filter(|_| self.marks_steps(game));
        let places = steps.scan(game.world().map.player(), |place, step| {
            *place = *place + step;
            Some(*place)
        });
        places.skip(game.predicted_steps().max(queue.tracker.answered())).collect()
    }

    /// Highlights queued steps, an overdue prediction, a player in danger, the aim and the look cursor.
    fn draw_marks(&mut self, canvas: &mut Canvas, game: &Game) {
        let (player, mut underlined) = (game.predicted_place(), self.marked_steps(game));
        underlined.extend(game.is_prediction_overdue().then_some(player));
        let mut mark = |place: Point, columns: u16, style: Style| {
            let Some(tile) = self.clickable.glyph_area(canvas, place) else { return };
            self.tiles.cover(canvas, tile);
            canvas.buffer.set_style(Rect { width: tile.width.min(columns), ..tile }, style);
        };
        underlined.into_iter().for_each(|place| mark(place, 1, Style::new().underlined()));
        if game.alerts().banner(game.world()).is_some() {
            mark(player, 2, style::ALARM);
        }
        let aim = game.aim();
        aim.target.into_iter().for_each(|place| mark(place, 2, style::CHOSEN));
        if let Focus::Look(look) = &self.focus {
            mark(look.cursor, 2, style::CHOSEN);
        }
        // A creature on the line keeps its letters.
        let line = aim.line.iter().map(|&place| (place, "*", style::DETAIL));
        for (place, sign, style) in line.chain(aim.firing_tile.map(|it| (it, "X", style::CHOSEN))) {
            let Some(tile) = self.clickable.glyph_area(canvas, place) else { continue };
            self.tiles.cover(canvas, tile);
            let is_free =
                |at: Position| !canvas.buffer[at].symbol().starts_with(char::is_alphanumeric);
            if after(tile, 1, 0).positions().all(is_free) {
                canvas.line(after(tile, 1, 0), Span::styled(sign, style));
            }
        }
    }

    fn sees_enemy(&self) -> bool {
        self.map_view.as_ref().is_some_and(|it| it.listed.iter().any(|row| row.seen.is_hostile()))
    }

    fn draw_footer(&self, canvas: &mut Canvas, mut area: Rect) {
        let edit = |text: &str| Action::Command(text.into());
        let named = |name: &'static str| (Action::Send(name.into()), name);
        if let (Focus::Map, Some(status), false) = (&self.focus, &self.status, self.replaying) {
            canvas.line(cut(&mut area, 1), Line::styled(status, style::HEADING));
        }
        let mut hints = match &self.focus {
            Focus::Command(line) => return line.draw(canvas, area),
            _ if let Some(count) = self.count.label() => {
                return canvas.line(area, Line::styled(count, style::HEADING));
            }
            Focus::Look(_) => look::HINTS.into(),
            Focus::Overview(overview) if overview.is_magic => vec![
                (Action::Cancel, "done"),
                (Action::ZoomIn, "closer"),
                (Action::ZoomOut, "wider"),
                (Action::Select(Motion::Next), "remembered map"),
                (Action::Hold(Latch::Run, Some(Direction::East)), "far"),
            ],
            Focus::Overview(_) => vec![
                (Action::Cancel, "done"),
                (Action::Accept, "travel"),
                (Action::Select(Motion::Next), "next place"),
                (Action::ZoomIn, "closer"),
                (Action::ZoomOut, "wider"),
                (Action::Hold(Latch::Run, Some(Direction::East)), "far"),
            ],
            Focus::Map if self.replaying => {
                return canvas.hints(area, &[Mode::Replay], &REPLAY_HINTS);
            }
            // These are a phone's buttons. The first four keep their places when an enemy comes.
            Focus::Map if canvas.is_narrow() => vec![
                (Action::Open(Panel::Inventory), "items"),
                named("apply"),
                (Action::Open(Panel::Spells), "spells"),
                (Action::Open(Panel::Palette), "menu"),
                (Action::Explore, "explore"),
                named("take"),
                (edit(""), "command"),
                (Action::Open(Panel::Help), "help"),
                (edit("say "), "say"),
                (Action::Look, "look"),
            ],
            Focus::Map => vec![
                (edit(""), "command"),
                (edit("say "), "say"),
                (Action::Open(Panel::Inventory), "items"),
                (Action::Open(Panel::Spells), "spells"),
                (Action::Look, "look"),
                (Action::Open(Panel::Help), "help"),
                (Action::Open(Panel::Legend), "legend"),
            ],
        };
        if matches!(self.focus, Focus::Map) && self.sees_enemy() {
            hints.splice(
                if canvas.is_narrow() { 4..5 } else { 1..2 },
                ["fight", "shoot"].map(named),
            );
        }
        if matches!(self.focus, Focus::Map) && !self.unread.tells.is_empty() {
            hints.splice(..0, [(edit("reply "), "reply"), (Action::Cancel, "dismiss")]);
        }
        canvas.hints(area, self.modes(), &hints);
    }
}
