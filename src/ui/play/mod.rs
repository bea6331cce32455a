//! The play screen.

mod camera;
mod command_line;
mod draw;
mod fading;
mod hold;
mod in_view;
mod layout;
mod log;
mod look;
mod overview;
mod reading;
mod side;
mod signs;
mod tiles;
mod warnings;

use std::time::Instant;

use camera::Camera;
use command_line::CommandLine;
use draw::{Clickable, Picture};
use fading::Fading;
use hold::Hold;
use in_view::InView;
pub use layout::wanted_view;
use look::Look;
use overview::Overview;
use ratatui::layout::{Position, Size};
use reading::Reading;
pub use signs::ScriptSigns;
use tiles::Tiles;
use warnings::Warnings;

use super::link_gauge::LinkGauge;
use super::outcome::Outcome;
use super::pickers::Items;
use super::widgets::count::Count;
use super::widgets::pager::Pager;
use super::widgets::prose;
use super::{Cause, Context, Input, Intent};
use crate::action::Action;
use crate::cli::config::{Alerts, CameraMode};
use crate::client::Latch;
use crate::game::travel::{Goal, Progress, Travel};
use crate::keymap::Mode;
use crate::protocol::geometry::Direction;
use crate::protocol::message::{Channel, Message, Topic};
use crate::terminal::Link;
use crate::text::Text;
use crate::ui::glyphs::Glyphs;

const MAX_COUNTED_STEPS: u32 = 100;

/// What has the keys while no dialog is open.
enum Focus {
    Map,
    Command(CommandLine),
    Look(Look),
    Overview(Overview),
}

#[derive(Clone, Copy)]
pub struct PlayOptions {
    pub alerts: Alerts,
    pub camera: CameraMode,
    /// Trades polish for bytes.
    pub frugal: bool,
}

pub struct Play {
    frugal: bool,
    gauge: LinkGauge,
    fading: Fading,
    pub hold: Hold,
    pub glyphs: Glyphs,
    pub signs: ScriptSigns,
    focus: Focus,
    camera: Camera,
    in_view: InView,
    clickable: Clickable,
    picture: Option<Picture>,
    tiles: Tiles,
    reading: Reading,
    warnings: Warnings,
    travel: Option<Travel>,
    count: Count,
    /// Asked for without a direction: the next step gives it one.
    armed: Option<Latch>,
    /// How many steps in flight were to be marked, when that was last looked at.
    marked_steps: usize,
}

impl Play {
    pub fn new(glyphs: Glyphs, options: PlayOptions) -> Self {
        Self {
            frugal: options.frugal,
            gauge: LinkGauge::default(),
            fading: Fading::default(),
            hold: Hold::default(),
            glyphs,
            signs: ScriptSigns::default(),
            focus: Focus::Map,
            camera: Camera::new(options.camera),
            in_view: InView::default(),
            clickable: Clickable::default(),
            picture: None,
            tiles: Tiles::default(),
            reading: Reading::default(),
            warnings: Warnings::new(options.alerts),
            travel: None,
            count: Count::default(),
            armed: None,
            marked_steps: 0,
        }
    }

    /// For a character who enters the game.
    pub fn begin(&mut self) {
        (self.focus, self.travel, self.armed) = (Focus::Map, None, None);
        self.camera.forget();
        self.glyphs.forget_faces();
        self.picture = None;
    }

    pub fn modes(&self) -> &'static [Mode] {
        match self.focus {
            Focus::Map => &[Mode::Play],
            Focus::Command(_) => &[Mode::Command, Mode::Line, Mode::Form],
            Focus::Look(_) | Focus::Overview(_) => &[Mode::Look, Mode::Play],
        }
    }

    /// The player has taken over, or has stepped away: nothing goes on by itself.
    pub fn interrupt(&mut self) {
        self.travel = None;
        self.reading.forget_question();
    }

    pub fn rings_for_hunger(&self) -> bool {
        self.warnings.rings_for_hunger()
    }

    pub fn toggle_hunger_bell(&mut self) {
        self.warnings.alerts.bell_on_hunger = Some(!self.rings_for_hunger());
    }

    pub fn return_to_map(&mut self) {
        self.focus = Focus::Map;
    }

    pub fn show_overview(&mut self, is_magic: bool) {
        self.focus = Focus::Overview(Overview::new(is_magic));
    }

    pub fn handle(&mut self, input: Input, context: &mut Context) -> Outcome {
        let outcome = match (&mut self.focus, input) {
            (Focus::Command(line), _) => line.handle(input, context),
            (_, Input::Text(_)) => Outcome::Stay,
            (Focus::Map, Input::Action(action))
            | (_, Input::Action(action @ Action::Command(_))) => {
                return self.handle_on_map(action, context);
            }
            (Focus::Look(look), Input::Action(action)) => {
                look.handle(action, &mut self.glyphs, context)
            }
            (Focus::Overview(_), Input::Action(Action::Cancel | Action::Accept)) => Outcome::Close,
            (Focus::Overview(overview), Input::Action(action)) => {
                overview.handle(action, &context.client.world);
                Outcome::Stay
            }
        };
        if !matches!(outcome, Outcome::Stay) {
            self.focus = Focus::Map;
        }
        outcome
    }

    fn handle_on_map(&mut self, action: &Action, context: &mut Context) -> Outcome {
        match (action, self.armed.take()) {
            (&Action::Move(direction), Some(latch)) | (&Action::Hold(latch, Some(direction)), _) => {
                self.act(context);
                context.record(&format!("{} {}", latch.name(), direction.name()), 0);
                self.hold.engage(latch, direction, context);
            }
            (&Action::Move(direction), None) => self.walk(direction, context),
            (&Action::Hold(latch, None), _) => self.armed = Some(latch),
            (&Action::Count(digit), _) => match self.reading.reply(digit).filter(|_| self.count.label().is_none()) {
                Some(word) => return Outcome::Perform(Action::Send(Text::clean(&format!("say {word}")))),
                None => self.count.push(digit),
            },
            (Action::Command(text), _) => self.focus = Focus::Command(CommandLine::new(text)),
            (Action::Item(verb, name), _) => return Items::act_on_named(*verb, name, self.act(context), context),
            (Action::ToggleGauge, _) => self.gauge.asked_for = !self.gauge.asked_for,
            (Action::Look, _) => self.focus = Focus::Look(Look { cursor: context.client.world.map.player() }),
            // A key that is still held must not walk on past whatever stopped it.
            (Action::Explore, _) if context.cause != Cause::HeldKey => self.set_out(Goal::Explore, context),
            (&Action::Slot(slot), _) => match context.session.slots(context.client).get(slot).filter(|command| !command.is_empty()) {
                Some(command) => return Outcome::of_command(command),
                None => context.inform(&format!("Quick slot {} is empty. To fill it, press its key on a spell, skill or item in a list.", slot + 1)),
            },
            (Action::Cancel, _) => {
                self.act(context);
                self.reading.tells.clear();
                context.client.queue.cancel_all();
            }
            _ => {}
        }
        Outcome::Stay
    }

    /// Notes that the player has done something, and gives the count that was typed for it.
    fn act(&mut self, context: &Context) -> u32 {
        self.reading.note_action(&context.client.world);
        self.armed = None;
        self.count.take()
    }

    fn walk(&mut self, direction: Direction, context: &mut Context) {
        let steps = self.act(context).clamp(1, MAX_COUNTED_STEPS);
        for _ in 0..steps {
            context.record(direction.name(), 0);
            context.send(direction.name(), 0);
        }
        if steps > 1 {
            self.hold.make_expendable();
        }
    }

    pub fn send(&mut self, command: &str, context: &mut Context) {
        // The map's keys lie under the look cursor's only to give it directions.
        if matches!(self.focus, Focus::Look(_) | Focus::Overview(_)) {
            return;
        }
        let count = self.act(context);
        context.record(command, count);
        context.send(command, count);
        self.reading.ask(command, &context.client.world, context.now);
    }

    pub fn expect_answer(&mut self, context: &Context) {
        self.reading.ask("", &context.client.world, context.now);
    }

    pub fn set_out(&mut self, goal: Goal, context: &mut Context) {
        self.act(context);
        context.client.queue.cancel_all();
        self.travel = Some(Travel::new(goal, &context.client.world, &mut self.glyphs.classifier));
    }

    pub fn handle_click(&mut self, position: Position, context: &mut Context) {
        match (&mut self.focus, self.clickable.place_at(position)) {
            (Focus::Map, Some(place)) => self.set_out(Goal::Place(place), context),
            (Focus::Look(look), Some(place)) => look.cursor = place,
            _ => {}
        }
    }

    /// Says whether it tells of the character's death.
    pub fn handle_message(&mut self, message: &Message, context: &mut Context) -> bool {
        let (alerts, world) = (self.warnings.alerts, &context.client.world);
        let is_tell = self.reading.handle_message(message, world.messages.latest(), context.now);
        let death = self.warnings.handle_message(message, world, context.now);
        if is_tell && alerts.bell_on_tell || death.is_some() && alerts.bell_on_warning {
            context.intend(Intent::Bell);
        }
        if message.topic.channel() == Channel::Chat {
            context.intend(Intent::LogChat(Text::clean(&message.plain_text()).to_string()));
        }
        let Some(explanation) = death else { return false };
        self.interrupt();
        self.return_to_map();
        context.client.queue.cancel_all();
        let explanation = Message::local(Message::RED, &explanation);
        context.client.world.messages.push(Message { topic: Topic::EXPLANATION, ..explanation });
        true
    }

    /// Steps whatever goes on by itself. Says whether that has changed the screen.
    pub fn advance(&mut self, link: Link, context: &mut Context) -> bool {
        let gauge_before = self.gauge.text();
        let advises = self.gauge.update(link) && !self.frugal;
        if advises {
            context.inform(
                "This link cannot keep up. `--bandwidth low` needs about a third of the bytes.",
            );
        }
        let has_come_to_rest = self.fading.advance(context.client.world.map.player(), context.now);
        if self.warnings.should_ring(&context.client.world) {
            context.intend(Intent::Bell);
        }
        self.hold.handle_timeout(context);
        self.advance_travel(context)
            || has_come_to_rest
            || advises
            || self.gauge.text() != gauge_before
    }

    /// Says whether it has ended.
    fn advance_travel(&mut self, context: &mut Context) -> bool {
        let Some(travel) = &mut self.travel else { return false };
        match travel.advance(
            &context.client.world,
            &mut self.glyphs.classifier,
            context.client.queue.is_idle(),
            context.now,
        ) {
            Progress::Wait => {}
            Progress::Step(direction) => context.send(direction.name(), 0),
            Progress::Arrived => self.travel = None,
            Progress::Stopped(reason) => {
                self.travel = None;
                context.inform(&reason);
            }
        }
        self.travel.is_none()
    }

    /// The answer to the player's last command, if it is too long for the message pane.
    pub fn poll_long_answer(&mut self, screen: Size, context: &Context) -> Option<Pager> {
        let lines = self.reading.poll_answer(&context.client.world, context.now)?;
        let pane_rows = layout::Layout::usual_bottom_rows(screen.height) - 2;
        (prose::wrap(&lines, screen.width.saturating_sub(2)).len() > pane_rows.into()).then(|| {
            self.reading.read = context.client.world.messages.latest();
            Pager::new("", lines)
        })
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let travel = self.travel.as_ref().and_then(Travel::poll_timeout);
        [self.hold.poll_timeout(), self.reading.poll_timeout(), self.fading.poll_timeout(), travel]
            .into_iter()
            .flatten()
            .min()
    }
}
