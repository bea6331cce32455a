//! The screens, and which of them has the keys.
//!
//! A key becomes actions through the keymap, so no screen ever sees one. Screens act on the
//! [`Client`], ask for anything else by an [`Intent`], and draw into a buffer.

mod context;
mod dialog;
mod help;
mod link_gauge;
mod lobby;
mod outcome;
mod panels;
mod pickers;
mod play;
mod scrollback;
mod sheet;
mod style;
mod widgets;

use std::time::{Duration, Instant};

pub use context::{Cause, Context, Input, Intent, KeyNews, KeyTask, Playback, Session, Target};
use dialog::{Confirmed, Dialog};
pub use lobby::Credentials;
use lobby::Lobby;
use outcome::Outcome;
use play::Play;
pub use play::PlayOptions;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Size};
use ratatui::text::Line;
use widgets::panes::Panes;
use widgets::{Canvas, after, prose};

use crate::client::{Client, Event, Phase};
use crate::glyphs::Glyphs;
use crate::key::{Code, Key, Stroke};
use crate::keymap::action::{Action, Motion, Panel, Step};
use crate::keymap::{Keymap, Lookup, Mode};
use crate::metaserver::Listing;
use crate::profile::Change;
use crate::protocol::stats::Stat;
use crate::terminal::{Advice, Link};
use crate::text::Text;
use crate::travel::Goal;

const SMALLEST: Size = Size::new(60, 18);

/// Each new view size makes the server send the whole map, so a window being dragged must rest first.
const RESIZE_SETTLES: Duration = Duration::from_millis(400);

/// A quick slot may name another, but not for ever.
const DEEPEST_NESTING: u8 = 8;

pub struct Options {
    pub credentials: Credentials,
    pub play: PlayOptions,
    pub kiosk: bool,
    pub ascii: bool,
    pub mouse: bool,
    pub replaying: bool,
}

pub struct Ui {
    keymap: Keymap,
    lobby: Lobby,
    play: Play,
    /// Stays true after a connection is lost, so that the last screen stays too.
    in_game: bool,
    dialog: Option<Dialog>,
    /// The start of a key sequence.
    pending_keys: Vec<Key>,
    nesting: u8,
    panes: Panes,
    size: Size,
    size_settles_at: Option<Instant>,
    ascii: bool,
    mouse: bool,
    kiosk: bool,
    replaying: bool,
}

impl Ui {
    pub fn new(options: Options, keymap: Keymap, glyphs: Glyphs) -> Self {
        let Options { credentials, play, ascii, mouse, kiosk, replaying } = options;
        Self {
            keymap,
            lobby: Lobby::new(credentials),
            play: Play::new(glyphs, play),
            in_game: replaying,
            dialog: None,
            pending_keys: Vec::new(),
            nesting: 0,
            panes: Panes::default(),
            size: Size::ZERO,
            size_settles_at: None,
            ascii,
            mouse,
            kiosk,
            replaying,
        }
    }

    pub fn begin(&mut self, context: &mut Context) {
        if !self.replaying {
            self.lobby.begin(context);
        }
    }

    fn modes(&self) -> &'static [Mode] {
        match &self.dialog {
            Some(dialog) => dialog.modes(),
            None if self.replaying => &[Mode::Replay],
            None if self.in_game => self.play.modes(),
            None => self.lobby.modes(),
        }
    }

    pub fn is_typing(&self) -> bool {
        self.modes().contains(&Mode::Line)
    }

    /// The newest message, if the screen shows just the world and nothing that a key could change.
    pub fn calm(&self, client: &Client) -> Option<u64> {
        (self.modes() == [Mode::Play] && self.play.is_calm(client))
            .then(|| client.world.messages.latest())
    }

    pub fn wants_mouse(&self) -> bool {
        self.mouse
    }

    pub fn handle_key(&mut self, key: Key, stroke: Stroke, context: &mut Context) {
        if !self.play.hold.handle_key(key, stroke, self.modes() == [Mode::Play], context) {
            return;
        }
        if context.cause != Cause::HeldKey {
            self.play.interrupt();
        }
        self.pending_keys.push(key);
        let binding = match self.keymap.lookup(self.modes(), &self.pending_keys) {
            Lookup::Pending => return,
            Lookup::Bound(binding) => Some(binding),
            // A slow link delivers Escape and the next key together, which reads as Alt.
            Lookup::Unbound if key.alt && !self.play.hold.gets_releases() => {
                self.pending_keys.clear();
                self.handle_key(Key::plain(Code::Escape), stroke, context);
                return self.handle_key(Key { alt: false, ..key }, stroke, context);
            }
            Lookup::Unbound => None,
        };
        self.pending_keys.clear();
        match (binding, key.text()) {
            (Some(binding), _) => binding.steps.iter().for_each(|step| self.perform(step, context)),
            (None, Some(character)) => {
                self.deliver(Input::Text(&Text::clean(&character.to_string())), context)
            }
            (None, None) => {}
        }
        self.play.hold.finish_key(context);
    }

    /// A paste is only ever text: in play it opens the command line.
    pub fn handle_paste(&mut self, text: &str, context: &mut Context) {
        self.let_go(context);
        if self.modes().contains(&Mode::Play) {
            self.deliver(Input::Action(&Action::Command(String::new())), context);
        }
        if self.is_typing() {
            let lines: Vec<&str> =
                text.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
            self.deliver(Input::Text(&Text::clean(&lines.join(" "))), context);
        }
    }

    pub fn handle_click(&mut self, position: Position, context: &mut Context) {
        if self.modes().contains(&Mode::Play) {
            self.let_go(context);
            self.play.handle_click(position, context);
        }
    }

    pub fn handle_wheel(&mut self, motion: Motion, context: &mut Context) {
        if self.dialog.is_some() || !self.in_game {
            self.deliver(Input::Action(&Action::Select(motion)), context);
        }
    }

    /// No release will be reported now. Travel needs no key, and goes on.
    pub fn handle_focus_lost(&mut self, context: &mut Context) {
        self.play.hold.let_go(context);
    }

    /// Ends running, firing and travel.
    pub fn let_go(&mut self, context: &mut Context) {
        self.play.hold.let_go(context);
        self.play.interrupt();
    }

    pub fn expect_key_releases(&mut self) {
        self.play.hold.expect_releases();
    }

    pub fn handle_listings(&mut self, listings: Result<Vec<Listing>, String>) {
        self.lobby.handle_listings(listings);
    }

    pub fn handle_resize(&mut self, size: Size, context: &mut Context) {
        self.forget_frame();
        match std::mem::replace(&mut self.size, size) {
            Size::ZERO => context.client.want_view(play::wanted_view(size)),
            earlier if earlier != size => self.size_settles_at = Some(context.now + RESIZE_SETTLES),
            _ => {}
        }
    }

    /// Steps whatever goes on by itself, after any event. Says whether that has changed the screen.
    pub fn advance(&mut self, link: Link, context: &mut Context) -> bool {
        if self.size_settles_at.take_if(|at| *at <= context.now).is_some() {
            context.client.want_view(play::wanted_view(self.size));
        }
        context.scripts.programs.advance(context.client);
        while let Some((script, line)) = context.scripts.programs.poll_local_command() {
            context.client.queue.speak_for(Some(script));
            Step::parse(&line).iter().for_each(|step| self.perform(step, context));
            context.client.queue.speak_for(None);
        }
        // A script may have answered the question.
        let is_answered = |dialog: &mut Dialog| {
            matches!(dialog, Dialog::Question(..)) && context.client.query().is_none()
        };
        let was_answered = self.dialog.take_if(is_answered).is_some();
        let changed = self.play.advance(link, context) || was_answered;
        let answer =
            self.play.poll_long_answer(self.size, context).filter(|_| self.modes() == [Mode::Play]);
        answer.map(|pager| self.open(Dialog::Pager(pager))).is_some() || changed
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.play.poll_timeout().into_iter().chain(self.size_settles_at).min()
    }

    fn perform(&mut self, step: &Step, context: &mut Context) {
        match step {
            Step::Server(command) => match play::danger(command) {
                Some(warning) => {
                    self.open(Dialog::Confirm(warning.into(), Confirmed::Send(command.clone())))
                }
                None => self.play.send(command, context),
            },
            Step::Action(Action::Program(_)) if self.kiosk => {
                context.complain("Guests cannot run scripts here.")
            }
            Step::Action(Action::Program(action)) => {
                context.scripts.programs.perform(action, context.client)
            }
            Step::Action(Action::Exit) => self.exit(context),
            Step::Action(Action::Suspend) if self.kiosk => {
                context.inform("There is no shell here.")
            }
            Step::Action(Action::Suspend) => context.intend(Intent::Suspend),
            Step::Action(Action::Redraw) => context.intend(Intent::Repaint),
            Step::Action(Action::Pause) => context.intend(Intent::Playback(Playback::Pause)),
            Step::Action(Action::Faster) => context.intend(Intent::Playback(Playback::Faster)),
            Step::Action(Action::Slower) => context.intend(Intent::Playback(Playback::Slower)),
            Step::Action(Action::ToggleMouse) => {
                self.mouse = !self.mouse;
                context.inform(if self.mouse {
                    "The mouse is on: click to travel."
                } else {
                    "The mouse is off."
                });
            }
            // A dialog that waits for an answer is not covered by one that does not.
            Step::Action(Action::Open(_))
                if matches!(self.dialog, Some(Dialog::Lost(_) | Dialog::Question(..))) => {}
            Step::Action(Action::Open(panel)) => {
                self.dialog = panels::open(*panel, &mut self.play, &self.keymap, context)
            }
            Step::Action(action) => self.deliver(Input::Action(action), context),
        }
    }

    fn open(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
    }

    fn exit(&mut self, context: &mut Context) {
        let client = &context.client;
        let would_be_lost =
            client.phase() == Phase::Playing && client.world.stats.get(Stat::EXP) == 0;
        let was_asked = matches!(self.dialog, Some(Dialog::Confirm(_, Confirmed::Exit)));
        if would_be_lost && !was_asked && !self.replaying {
            let name = &client.world.player.name;
            let warning = format!(
                "{name} has no experience yet, so the server will not save this character. Leave anyway?"
            );
            self.open(Dialog::Confirm(warning, Confirmed::Exit));
        } else {
            context.intend(Intent::Exit);
        }
    }

    fn deliver(&mut self, input: Input, context: &mut Context) {
        let outcome = match &mut self.dialog {
            Some(dialog) => dialog.handle(input, context),
            None if self.in_game => self.play.handle(input, context),
            None => return self.lobby.handle(input, context),
        };
        if matches!(outcome, Outcome::Stay) {
            return;
        }
        // A question stays open behind whatever covered it.
        let closed = std::mem::replace(
            &mut self.dialog,
            context.client.query().cloned().map(Dialog::question),
        );
        match outcome {
            Outcome::Close if matches!(closed, Some(Dialog::Lost(_))) => {
                (self.in_game, self.dialog) = (false, None);
                self.lobby.reconnect(context);
            }
            Outcome::Asked => self.play.expect_answer(context),
            Outcome::Read(pager) => self.open(Dialog::Pager(pager)),
            Outcome::Travel(place) => self.play.set_out(Goal::Place(place), context),
            Outcome::Perform(step) if self.nesting < DEEPEST_NESTING => {
                self.nesting += 1;
                self.perform(&step, context);
                self.nesting -= 1;
            }
            _ => {}
        }
    }

    pub fn handle_event(&mut self, event: Event, context: &mut Context) {
        match event {
            _ if self.replaying => {}
            Event::Connected => self.lobby.handle_connected(context),
            Event::Entered(phase) => self.enter(phase, context),
            Event::Refused(failure) => self.lobby.handle_refusal(failure, context),
            Event::Asked => {
                self.play.interrupt();
                self.dialog = context.client.query().cloned().map(Dialog::question);
            }
            Event::Said(message) => {
                if self.play.handle_message(&message, context) {
                    self.dialog.take_if(|dialog| !matches!(dialog, Dialog::Question(..)));
                }
            }
            Event::Pictured(line) => context.intend(Intent::CachePicture(line)),
            Event::MagicMap => {
                let key = self.keymap.key_for(&[Mode::Play], &Action::Open(Panel::MagicMap));
                context.inform(&format!(
                    "A magic map has come. `{}` shows it.",
                    key.as_deref().unwrap_or("magicmap")
                ));
            }
            Event::Failed(reason) => {
                self.let_go(context);
                context.scripts.programs.handle_disconnected(context.client);
                let server = context.session.target.as_ref().map(Target::label).unwrap_or_default();
                self.dialog = self
                    .lobby
                    .handle_failure(format!("{server}: {reason}"), context)
                    .map(Dialog::Lost);
            }
        }
    }

    fn enter(&mut self, phase: Phase, context: &mut Context) {
        (self.in_game, self.dialog) = (phase == Phase::Playing, None);
        self.forget_frame();
        self.play.begin();
        self.lobby.enter(phase, context);
        if phase == Phase::Playing {
            let server = context.session.target.as_ref().map(|target| target.address.to_string());
            context.scripts.programs.handle_play(&server.unwrap_or_default(), context.client);
        }
        if let (Phase::LoggedOut, Some(Target { address, is_private: false })) =
            (phase, &context.session.target)
        {
            context.remember(Change::Visited(address.to_string()));
        }
    }

    /// Makes the next frame be drawn whole.
    pub fn forget_frame(&mut self) {
        self.panes = Panes::default();
    }

    /// `buffer` must still hold the last frame.
    pub fn draw(&mut self, buffer: &mut Buffer, client: &Client, session: &Session) -> Advice {
        let (keymap, panes) = (&self.keymap, &mut self.panes);
        let mut canvas = Canvas { buffer, advice: Advice::default(), keymap, panes };
        let area = canvas.buffer.area;
        if area.width < SMALLEST.width || area.height < SMALLEST.height {
            let notice = format!(
                "This window is {}. glyphfire needs {SMALLEST}; the game goes on meanwhile.",
                area.as_size()
            );
            canvas.wipe();
            canvas.lines(area, prose::wrap([&Line::raw(notice)], area.width));
            return canvas.advice;
        }
        let wanted_rows = self.dialog.as_mut().map(|dialog| dialog.height(area));
        let dialog_area = if self.in_game {
            self.play.draw(&mut canvas, client, wanted_rows, self.replaying)
        } else {
            canvas.wipe();
            self.lobby.draw(&mut canvas, client, session);
            after(area, 0, area.height.saturating_sub(wanted_rows.unwrap_or(0)))
        };
        if let Some(dialog) = &mut self.dialog {
            dialog.draw(&mut canvas, dialog_area, &client.world, &mut self.play.glyphs);
        }
        if self.ascii {
            for &area in canvas.advice.changed.as_deref().unwrap_or(&[area]) {
                style::restrict_to_ascii(canvas.buffer, area);
            }
        }
        canvas.advice
    }
}
