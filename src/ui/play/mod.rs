//! The play screen.

mod camera;
mod command_line;
mod draw;
mod fading;
mod in_view;
mod landmarks;
mod layout;
mod log;
mod look;
mod overview;
mod pictures;
mod script_status;
mod side;
mod tiles;
mod unread;

use std::time::Instant;

use camera::Camera;
pub use camera::CameraMode;
use command_line::CommandLine;
pub use draw::REPLAY_HINTS;
use draw::{Clickable, MapView};
use fading::Fading;
use in_view::InView;
pub use layout::wanted_view;
use look::Look;
use overview::Overview;
use ratatui::layout::{Position, Rect, Size};
use script_status::ScriptStatus;
use tiles::Tiles;
use unread::Unread;

use super::Options;
use super::glyphs::Glyphs;
use super::link_gauge::LinkGauge;
use super::outcome::{Input, Outcome};
use super::page::{self, Page};
use super::widgets::pager::Pager;
use crate::action::{Action, Count, Panel};
use crate::game::Game;
use crate::keymap::{Keymap, Mode};
use crate::protocol::{Area, Point};
use crate::terminal::Link;
use crate::world::World;
use crate::world::faces::Sprite;

const SLOW_LINK_ADVICE: &str =
    "This link cannot keep up. `--bandwidth low` needs about a third of the bytes.";

/// How much more than the overview shows is recalled, so that most moves need no request.
const RECALL_MARGIN: i32 = 64;

const MAX_CURSOR_MOVES: u32 = 200;

/// What receives input while no dialog is open.
#[derive(Default)]
enum Focus {
    #[default]
    Map,
    Command(CommandLine),
    Look(Look),
    Overview(Overview),
}

#[derive(Default)]
pub struct Play {
    pub glyphs: Glyphs,
    pub unread: Unread,
    low_bandwidth: bool,
    replaying: bool,
    gauge: LinkGauge,
    fading: Fading,
    scripts: ScriptStatus,
    focus: Focus,
    /// The count for the next move of a cursor.
    count: Count,
    /// A line that was left half typed.
    draft: Option<String>,
    camera: Camera,
    in_view: InView,
    clickable: Clickable,
    /// The map's pane and its top left tile, in the last frame that had no dialog.
    uncovered_map: (Rect, Point),
    map_view: Option<MapView>,
    tiles: Tiles,
    /// What was last recalled for the overview.
    recalled: Option<Area>,
    /// The last row's text, if it says what the next key will mean.
    status: Option<String>,
    /// How many unacknowledged steps were marked on the map at the last check.
    marked_steps: usize,
    /// Who has spoken last, and the serial of that message.
    speaker: Option<(Sprite, u64)>,
}

impl Play {
    pub fn new(glyphs: Glyphs, options: &Options) -> Self {
        let Options { camera, low_bandwidth, replaying, .. } = *options;
        let (camera, fading) = (Camera::new(camera), Fading::new(low_bandwidth));
        Self { glyphs, camera, fading, low_bandwidth, replaying, ..Self::default() }
    }

    /// Call when a character enters the game.
    pub fn begin(&mut self) {
        (self.focus, self.map_view, self.draft) = (Focus::Map, None, None);
        self.camera.forget();
        self.glyphs.forget_faces();
    }

    pub fn modes(&self) -> &'static [Mode] {
        match self.focus {
            Focus::Map => &[Mode::Play],
            Focus::Command(_) => &[Mode::Command, Mode::Line, Mode::Form],
            Focus::Look(_) | Focus::Overview(_) => &[Mode::Look, Mode::Play],
        }
    }

    /// What has been typed is kept for next time.
    pub fn return_to_map(&mut self) {
        if let Focus::Command(line) = std::mem::take(&mut self.focus) {
            self.draft = line.into_draft().or(self.draft.take());
        }
    }

    /// Whether something is being typed for others to hear.
    pub fn is_talking(&self) -> bool {
        matches!(&self.focus, Focus::Command(line) if line.is_speech())
    }

    /// Call when the list of players has come.
    pub fn handle_players(&mut self, game: &Game) {
        if let Focus::Command(line) = &mut self.focus {
            line.handle_players(game);
        }
    }

    pub fn show_overview(&mut self, is_magic: bool, world: &World) {
        self.focus = Focus::Overview(Overview::new(is_magic, self.uncovered_map.0, world));
    }

    /// Recalled tiles and marks change the picture with no packet.
    pub fn handle_remembered(&mut self) {
        self.map_view = None;
        if let Focus::Overview(overview) = &mut self.focus {
            overview.forget_picture();
        }
    }

    pub fn handle_new_map(&mut self, world: &World) {
        self.recalled = None;
        self.fading.forget();
        match &mut self.focus {
            Focus::Look(look) => look.cursor = world.map.player(),
            &mut Focus::Overview(Overview { is_magic, .. }) => self.show_overview(is_magic, world),
            _ => {}
        }
    }

    pub fn handle(&mut self, input: Input, game: &Game) -> Outcome {
        match input {
            Input::Action(&Action::Count(digit)) if self.modes().contains(&Mode::Look) => {
                self.count.push(digit)
            }
            Input::Action(Action::Move(_)) => {
                let moves = self.count.take().clamp(1, MAX_CURSOR_MOVES);
                (0..moves).for_each(|_| drop(self.pass_to_focus(input, game)));
            }
            _ => {
                self.count.take();
                return self.pass_to_focus(input, game);
            }
        }
        Outcome::Stay
    }

    fn pass_to_focus(&mut self, input: Input, game: &Game) -> Outcome {
        let (world, mut outcome) = (game.world(), Outcome::Stay);
        match (&mut self.focus, input) {
            (Focus::Command(line), _) => outcome = line.handle(input, game),
            (_, Input::Text(_) | Input::Row(_)) => {}
            (focus, Input::Action(action)) => match (focus, action) {
                (focus, Action::Command(start)) => {
                    // A command that is typed in haste must not go to every player.
                    let draft = self.draft.take_if(|draft| match start.as_str() {
                        "" => !draft.starts_with("chat "),
                        start => draft.starts_with(start),
                    });
                    *focus = Focus::Command(CommandLine::new(start, draft))
                }
                (Focus::Map, Action::ToggleGauge) => self.gauge.asked_for = !self.gauge.asked_for,
                (Focus::Map, Action::Look) => {
                    self.focus = Focus::Look(Look { cursor: world.map.player() })
                }
                (Focus::Look(look), _) => outcome = look.handle(action, &mut self.glyphs, world),
                (Focus::Overview(overview), _) => {
                    outcome = overview.handle(action, &mut self.glyphs, world)
                }
                _ => {}
            },
        }
        match outcome {
            Outcome::Close => self.return_to_map(),
            _ if outcome.closes() => self.focus = Focus::Map,
            _ => {}
        }
        outcome
    }

    pub fn handle_click(&mut self, position: Position, world: &World) -> Option<Action> {
        if let Focus::Overview(overview) = &mut self.focus {
            let place = overview.handle_click(position, &mut self.glyphs, world)?;
            self.focus = Focus::Map;
            return Some(Action::Travel(place));
        }
        let place = self.clickable.place_at(position)?;
        if let Focus::Look(look) = &mut self.focus {
            look.cursor = place;
        }
        let is_underfoot = place == world.map.player();
        let action = if is_underfoot { Action::Open(Panel::Ground) } else { Action::Travel(place) };
        matches!(self.focus, Focus::Map).then_some(action)
    }

    /// Follows the game and the link. Returns whether that has changed the screen.
    pub fn advance(&mut self, link: Link, game: &mut Game, now: Instant) -> bool {
        let before = self.gauge.text();
        if self.gauge.update(link) && !self.low_bandwidth {
            game.inform(SLOW_LINK_ADVICE);
        }
        self.recall(game, now);
        self.unread.read = self.unread.read.max(game.last_read());
        let (scripts, status) = (ScriptStatus::of(game), status(game));
        let has_changed =
            self.scripts != scripts || self.status != status || self.gauge.text() != before;
        (self.scripts, self.status) = (scripts, status);
        self.fading.advance(game.world().map.player(), now) || has_changed
    }

    /// Brings in the stored ground that the overview shows.
    fn recall(&mut self, game: &mut Game, now: Instant) {
        let player = game.world().map.player();
        match &self.focus {
            Focus::Overview(overview) if !overview.is_magic => {
                let window = overview.window();
                if self.recalled.is_none_or(|area| area.union(window) != area) {
                    game.recall(*self.recalled.insert(window.grown(RECALL_MARGIN)), now);
                }
            }
            // Far ground may have pushed the player's surroundings out of memory.
            _ if self.recalled.take().is_some_and(|area| !area.contains(player)) => {
                game.recall(Area::from(player).grown(RECALL_MARGIN), now)
            }
            _ => {}
        }
    }

    /// The answer to the player's last command, if it is too long for the message pane or has topics to open.
    pub fn poll_long_answer(&mut self, screen: Size, world: &World, now: Instant) -> Option<Pager> {
        let mut pager = self.unread.poll_answer(world, now)?;
        let is_long = pager.height(screen.width) > layout::Layout::usual_bottom_rows(screen);
        (is_long || !pager.topics.is_empty()).then(|| {
            self.unread.read = world.messages.latest();
            pager
        })
    }

    pub fn page(&mut self, keymap: &Keymap, world: &World) -> Page {
        match &self.focus {
            Focus::Command(line) => line.page(),
            Focus::Look(look) => Page {
                hints: page::hints(keymap, self.modes(), &look::HINTS),
                notice: self.count.label().unwrap_or_default(),
                ..look.page(&mut self.glyphs, world)
            },
            Focus::Map | Focus::Overview(_) => Page::default(),
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.unread.poll_timeout().into_iter().chain(self.fading.poll_timeout()).min()
    }
}

fn status(game: &Game) -> Option<String> {
    game.prompt().or_else(|| match game.client().messages_to_come {
        _ if game.is_travelling() => Some("Travelling. Any key stops.".into()),
        _ if game.is_resting() => Some("Resting. Any key stops.".into()),
        _ if let Some(prompt) = game.replies().prompt() => Some(prompt),
        0 => None,
        1 => Some("1 message is still on its way.".into()),
        count => Some(format!("{count} messages are still on their way.")),
    })
}
