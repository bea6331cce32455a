//! The screens, and which of them has the keys.
//!
//! A key becomes actions through the keymap, so no screen ever sees one. Screens act on the
//! [`Client`], ask for anything else by an [`Intent`], and draw into a buffer.

mod context;
mod dialog;
mod help;
mod lobby;
mod play;
mod style;
mod widgets;

use std::time::Instant;

pub use context::{Cause, Context, Input, Intent, Playback};
use dialog::{Confirmed, Dialog};
pub use lobby::Credentials;
use lobby::{Characters, Create, Login};
use play::Play;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};
use ratatui::text::Line;
use widgets::pager::Pager;
use widgets::{Canvas, after, prose};

use crate::client::{Client, Event, Phase};
use crate::glyphs::Glyphs;
use crate::key::{Key, Stroke};
use crate::keymap::action::{Action, Step};
use crate::keymap::{Keymap, Lookup, Mode};
use crate::protocol::stats::Stat;
use crate::text::Text;

const SMALLEST: Size = Size::new(60, 18);

pub struct Options {
    /// What the server is called on the screen.
    pub server: String,
    pub credentials: Credentials,
    pub ascii: bool,
    pub replaying: bool,
}

enum Screen {
    Loading,
    Login(Login),
    Characters(Characters),
    Create(Create),
    Play,
}

pub struct Ui {
    options: Options,
    keymap: Keymap,
    screen: Screen,
    play: Play,
    dialog: Option<Dialog>,
    /// The start of a key sequence.
    pending_keys: Vec<Key>,
}

impl Ui {
    pub fn new(options: Options, keymap: Keymap, glyphs: Glyphs) -> Self {
        Self {
            screen: if options.replaying { Screen::Play } else { Screen::Loading },
            play: Play::new(glyphs),
            dialog: None,
            pending_keys: Vec::new(),
            options,
            keymap,
        }
    }

    fn modes(&self) -> &'static [Mode] {
        match (&self.dialog, &self.screen) {
            (Some(dialog), _) => dialog.modes(),
            _ if self.options.replaying => &[Mode::Replay],
            (_, Screen::Loading | Screen::Characters(_)) => &[Mode::Menu],
            (_, Screen::Login(login)) => login.modes(),
            (_, Screen::Create(create)) => create.modes(),
            (_, Screen::Play) => self.play.modes(),
        }
    }

    pub fn is_typing(&self) -> bool {
        self.modes().contains(&Mode::Line)
    }

    pub fn handle_key(&mut self, key: Key, stroke: Stroke, context: &mut Context) {
        let is_playing = self.modes() == [Mode::Play];
        let takes_effect = self.play.hold.handle_key(key, stroke, context);
        if stroke == Stroke::Release || (is_playing && !takes_effect) {
            return;
        }
        self.pending_keys.push(key);
        let binding = match self.keymap.lookup(self.modes(), &self.pending_keys) {
            Lookup::Pending => return,
            Lookup::Bound(binding) => Some(binding),
            Lookup::Unbound => None,
        };
        self.pending_keys.clear();
        match (binding, key.text()) {
            (Some(binding), _) => binding.steps.iter().for_each(|step| self.perform(step, context)),
            (None, Some(character)) if self.is_typing() => {
                self.deliver(Input::Text(&Text::clean(&character.to_string())), context);
            }
            (None, _) => {}
        }
        self.play.hold.finish_key(context);
    }

    /// A paste is only ever text: in play it opens the command line.
    pub fn handle_paste(&mut self, text: &str, context: &mut Context) {
        self.play.hold.let_go(context);
        if self.modes() == [Mode::Play] {
            self.deliver(Input::Action(&Action::Command(String::new())), context);
        }
        if self.is_typing() {
            let lines: Vec<&str> =
                text.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
            self.deliver(Input::Text(&Text::clean(&lines.join(" "))), context);
        }
    }

    /// The keyboard has gone elsewhere, so no release will be reported.
    pub fn handle_focus_lost(&mut self, context: &mut Context) {
        self.play.hold.let_go(context);
    }

    pub fn expect_key_releases(&mut self) {
        self.play.hold.expect_releases();
    }

    pub fn handle_timeout(&mut self, context: &mut Context) {
        self.play.hold.handle_timeout(context);
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.play.hold.poll_timeout()
    }

    pub fn handle_resize(&mut self, size: Size, context: &mut Context) {
        context.client.want_view(play::wanted_view(size));
    }

    fn perform(&mut self, step: &Step, context: &mut Context) {
        match step {
            Step::Server(command) => match play::danger(command) {
                Some(warning) => {
                    self.open(Dialog::Confirm(warning.into(), Confirmed::Send(command.clone())))
                }
                None => self.play.send(command, context),
            },
            Step::Action(Action::Exit) => self.exit(context),
            Step::Action(Action::Suspend) => context.intend(Intent::Suspend),
            Step::Action(Action::Redraw) => context.intend(Intent::Repaint),
            Step::Action(Action::Pause) => context.intend(Intent::Playback(Playback::Pause)),
            Step::Action(Action::Faster) => context.intend(Intent::Playback(Playback::Faster)),
            Step::Action(Action::Slower) => context.intend(Intent::Playback(Playback::Slower)),
            Step::Action(Action::Help) => self.open(Dialog::Pager(help::keys(&self.keymap))),
            Step::Action(Action::News) => {
                self.open(Dialog::Pager(help::news(&context.client.world.rules)))
            }
            Step::Action(Action::Messages) => {
                let lines = context.client.world.messages.iter().flat_map(prose::message).collect();
                self.open(Dialog::Pager(Pager::new("Messages", lines).at_end()));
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
        if would_be_lost && !was_asked && !self.options.replaying {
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
        if let Some(dialog) = &mut self.dialog {
            if !dialog.handle(input, context) {
                // A question stays open behind whatever covered it.
                self.dialog = context.client.query().cloned().map(Dialog::question);
            }
            return;
        }
        let cancelled = input == Input::Action(&Action::Cancel);
        match &mut self.screen {
            Screen::Loading if cancelled => context.intend(Intent::Exit),
            Screen::Loading => {}
            Screen::Login(login) => login.handle(input, context),
            Screen::Characters(characters) => {
                if characters.handle(input, context) {
                    self.screen = Screen::Create(Create::new("", &context.client.world.rules));
                }
            }
            Screen::Create(_) if cancelled => {
                self.screen = Screen::Characters(Characters::default())
            }
            Screen::Create(create) => create.handle(input, context),
            Screen::Play => {
                if let Some(typed) = self.play.handle(input, context) {
                    self.perform(&typed, context);
                }
            }
        }
    }

    pub fn handle_event(&mut self, event: Event, context: &mut Context) {
        match (event, &mut self.screen) {
            _ if self.options.replaying => {}
            (Event::Entered(phase), _) => self.enter(phase, context),
            (Event::Refused(failure), Screen::Login(login)) => {
                login.handle_refusal(failure, context)
            }
            (Event::Refused(failure), Screen::Characters(list)) => list.handle_refusal(&failure),
            (Event::Refused(failure), Screen::Create(create)) => create.handle_refusal(&failure),
            (Event::Refused(_), _) => {}
            (Event::Asked, _) => {
                self.dialog = context.client.query().cloned().map(Dialog::question)
            }
            (Event::Failed(reason), _) => {
                context.intend(Intent::Fail(format!("{}: {reason}", self.options.server)))
            }
        }
    }

    fn enter(&mut self, phase: Phase, context: &mut Context) {
        self.screen = match phase {
            Phase::LoggedOut => Screen::Login(Login::new(&mut self.options.credentials, context)),
            Phase::ChoosingCharacter => self.choose_character(context),
            Phase::Playing => Screen::Play,
            _ => return,
        };
        self.dialog = None;
    }

    fn choose_character(&mut self, context: &mut Context) -> Screen {
        let (mut list, name) = (Characters::default(), self.options.credentials.character.take());
        let shows_list = match &name {
            Some(name) => list.play_named(name, context),
            None => !context.client.characters().is_empty(),
        };
        if shows_list {
            return Screen::Characters(list);
        }
        let mut create = Create::new(name.as_deref().unwrap_or(""), &context.client.world.rules);
        if name.is_some() && self.options.credentials.create_missing {
            create.submit(context);
        }
        Screen::Create(create)
    }

    /// Gives the place of the text cursor, if there is one.
    pub fn draw(&mut self, buffer: &mut Buffer, client: &Client) -> Option<Position> {
        let mut canvas = Canvas { buffer, cursor: None, keymap: &self.keymap };
        let area = canvas.buffer.area;
        if area.width < SMALLEST.width || area.height < SMALLEST.height {
            let notice = format!(
                "This window is {}. glyphfire needs {SMALLEST}; the game goes on meanwhile.",
                area.as_size()
            );
            canvas.lines(area, prose::wrap([&Line::raw(notice)], area.width));
            return None;
        }
        let wanted_rows = self.dialog.as_mut().map(|dialog| dialog.height(area.width));
        let mut dialog_area: Rect =
            after(area, 0, area.height.saturating_sub(wanted_rows.unwrap_or(0)));
        match &mut self.screen {
            Screen::Loading => lobby::draw_loading(&mut canvas, &self.options.server, client),
            Screen::Login(login) => login.draw(&mut canvas, &self.options.server, client),
            Screen::Characters(characters) => characters.draw(&mut canvas, client),
            Screen::Create(create) => create.draw(&mut canvas, client),
            Screen::Play => {
                dialog_area =
                    self.play.draw(&mut canvas, client, wanted_rows, self.options.replaying)
            }
        }
        if let Some(dialog) = &mut self.dialog {
            dialog.draw(&mut canvas, dialog_area);
        }
        if self.options.ascii {
            style::restrict_to_ascii(canvas.buffer);
        }
        canvas.cursor
    }
}
