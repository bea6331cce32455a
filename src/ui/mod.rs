//! The screens, and which of them has the keys.
//!
//! A key becomes actions through the keymap, so no screen ever sees one. Screens act on the
//! [`Client`], ask for anything else by an [`Intent`], and draw into a buffer.

mod binding;
mod context;
mod dialog;
pub mod glyphs;
mod help;
mod link_gauge;
mod lobby;
mod outcome;
mod panels;
mod perform;
mod pickers;
mod play;
mod scripting;
mod scrollback;
mod sequence;
mod sheet;
mod style;
mod widgets;

use std::time::{Duration, Instant};

pub use context::{Cause, Context, Input, Intent, Playback, Session, Target};
use dialog::Dialog;
pub use lobby::Credentials;
use lobby::Lobby;
use play::Play;
pub use play::PlayOptions;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Size};
use ratatui::text::Line;
use sequence::{Hints, Sequence};
use widgets::panes::Panes;
use widgets::{Canvas, after, prose, row};

use crate::action::{Action, Motion, Panel};
use crate::client::{Client, Event, Phase};
use crate::game::profile::Change;
use crate::keymap::{Keymap, Lookup, Mode};
use crate::protocol::metaserver::Listing;
use crate::terminal::key::{Code, Key, Stroke};
use crate::terminal::{FrameHints, Link};
use crate::text::Text;
use crate::ui::glyphs::Glyphs;

const SMALLEST: Size = Size::new(60, 18);

/// Each new view size makes the server send the whole map, so a window being dragged must rest first.
const RESIZE_SETTLES: Duration = Duration::from_millis(400);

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
    sequence: Sequence,
    /// The question whether to import keys, which outlasts the screens until it is answered.
    import_offer: Option<String>,
    /// What is said across the top row while the screen may not show the game as it is.
    trouble: Option<String>,
    nesting: u8,
    /// Whether what is being performed is a Lua script's doing.
    is_sandboxed: bool,
    /// Whether a script has done something that may show, since the last frame was asked for.
    script_has_acted: bool,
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
            sequence: Sequence::default(),
            import_offer: None,
            trouble: None,
            nesting: 0,
            is_sandboxed: false,
            script_has_acted: false,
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
            self.look_for_imports(context);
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
        (self.modes() == [Mode::Play] && self.play.is_calm(client) && !self.sequence.is_hinted())
            .then(|| client.world.messages.latest())
    }

    pub fn have_marks_changed(&mut self, client: &Client) -> bool {
        self.play.have_marks_changed(client)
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
        if self.capture(key, context) {
            return self.play.hold.finish_key(context);
        }
        let binding = match self.sequence.press(key, &self.keymap, self.modes(), context.now) {
            Lookup::Pending => return,
            Lookup::Bound(binding) => Some(binding),
            // A slow link delivers Escape and the next key together, which reads as Alt.
            Lookup::Unbound if key.alt && !self.play.hold.gets_releases() => {
                self.handle_key(Key::plain(Code::Escape), stroke, context);
                return self.handle_key(Key { alt: false, ..key }, stroke, context);
            }
            Lookup::Unbound => None,
        };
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

    /// Moves that were made blind are dropped, when a trouble begins and when it ends.
    pub fn handle_trouble(&mut self, trouble: Option<String>, context: &mut Context) {
        if std::mem::replace(&mut self.trouble, trouble).is_some() != self.trouble.is_some() {
            self.let_go(context);
            context.client.queue.discard_moves();
            self.forget_frame();
        }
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
        let scripts_changed = self.advance_programs(context);
        let changed =
            self.play.advance(link, context) | self.sequence.advance(context.now) | scripts_changed;
        let answer =
            self.play.poll_long_answer(self.size, context).filter(|_| self.modes() == [Mode::Play]);
        answer.map(|pager| self.open(Dialog::Pager(pager))).is_some() || changed
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        [self.play.poll_timeout(), self.sequence.poll_timeout(), self.size_settles_at]
            .into_iter()
            .flatten()
            .min()
    }

    fn open(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
    }

    pub fn handle_event(&mut self, event: Event, context: &mut Context) {
        match event {
            _ if self.replaying => {}
            Event::Connected => {
                self.play.glyphs.use_atlas(context.client.atlas().clone());
                self.lobby.handle_connected(context);
            }
            Event::Entered(phase) => self.enter(phase, context),
            Event::Refused(failure) => self.lobby.handle_refusal(failure, context),
            Event::Asked => {
                self.play.interrupt();
                self.dialog = context.client.query().cloned().map(Dialog::question);
            }
            Event::Said(message) => {
                context.scripts.lua.handle_message(&message);
                if self.play.handle_message(&message, context) {
                    context.scripts.lua.cancel(context.client);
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
                self.end_scripts(context);
                let server = context.session.target.as_ref().map(Target::label).unwrap_or_default();
                self.dialog = self
                    .lobby
                    .handle_failure(format!("{server}: {reason}"), context)
                    .map(Dialog::Lost);
            }
        }
    }

    fn enter(&mut self, phase: Phase, context: &mut Context) {
        if phase == Phase::Playing {
            self.begin_scripts(context);
        } else if self.in_game {
            self.leave_character(context);
        }
        (self.in_game, self.dialog) = (phase == Phase::Playing, self.offer());
        self.forget_frame();
        self.play.begin();
        self.lobby.enter(phase, context);
        if let (Phase::LoggedOut | Phase::Answering, Some(Target { address, is_private: false })) =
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
    pub fn draw(&mut self, buffer: &mut Buffer, client: &Client, session: &Session) -> FrameHints {
        let (modes, keymap, panes) = (self.modes(), &self.keymap, &mut self.panes);
        let mut canvas = Canvas { buffer, frame_hints: FrameHints::default(), keymap, panes };
        let area = canvas.buffer.area;
        if area.width < SMALLEST.width || area.height < SMALLEST.height {
            let notice = format!(
                "This window is {}. glyphfire needs {SMALLEST}; the game goes on meanwhile.",
                area.as_size()
            );
            canvas.wipe();
            canvas.lines(area, prose::wrap([&Line::raw(notice)], area.width));
            return canvas.frame_hints;
        }
        let hints = self.sequence.hints(canvas.keymap, modes, area.width);
        let dialog_rows = self.dialog.as_mut().map(|dialog| dialog.height(area));
        let wanted_rows = dialog_rows.max(hints.as_ref().map(Hints::height));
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
        if let Some(hints) = hints {
            hints.draw(&mut canvas, dialog_area);
        }
        if let Some(trouble) = &self.trouble {
            let (top, width) = (row(area, 0), area.width.into());
            canvas.clear(top);
            canvas.line(top, Line::styled(format!(" {trouble:width$}"), style::ALARM));
            canvas.touch(top);
        }
        if self.ascii {
            for &area in canvas.frame_hints.changed.as_deref().unwrap_or(&[area]) {
                style::restrict_to_ascii(canvas.buffer, area);
            }
        }
        canvas.frame_hints
    }
}
