//! The screens, and which of them has the focus.
//!
//! A key becomes actions through the keymap, so no screen ever sees one. An action goes to whatever
//! is open, or else to the [`Game`]. Anything else is asked for by an [`Intent`].

mod binding;
mod dialog;
pub mod glyphs;
mod help;
mod intent;
mod key_exceptions;
mod keyboard;
mod link_gauge;
mod lobby;
mod mouse;
mod outcome;
mod page;
mod panels;
mod perform;
mod pickers;
mod pictures;
mod play;
mod scrollback;
mod sequence;
mod sheet;
mod style;
mod terminal_reports;
mod widgets;

use std::time::{Duration, Instant};

use dialog::Dialog;
use glyphs::Glyphs;
pub use intent::{Intent, Playback};
use itertools::{Itertools, chain};
use keyboard::{Keyboard, Press};
use lobby::{Lobby, Recovery};
use outcome::Input;
pub use page::Page;
use pickers::{Picker, Results};
pub use pictures::Pictures;
pub use play::CameraMode;
use play::Play;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;
use ratatui::text::Line;
use sequence::{Hints, Sequence};
use widgets::pager::Pager;
use widgets::panes::Panes;
use widgets::{Canvas, after, prose, row};

use crate::action::{Action, Panel, TileMode, Verbosity};
use crate::client::{self, Phase, Report};
use crate::game::maps::{Found, Query};
use crate::game::{Event, Game, Source};
use crate::keymap::{Keymap, Lookup, Mode};
use crate::storage::KeyTask;
use crate::terminal::key::{Code, Key, Stroke};
use crate::terminal::{FrameHints, Link};
use crate::text::Text;

const MIN_SIZE: Size = Size::new(40, 18);

/// Each new view size makes the server send the whole map, so a window being dragged must rest first.
const RESIZE_DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Options {
    pub camera: CameraMode,
    pub low_bandwidth: bool,
    pub ascii: bool,
    /// `None` leaves it to the window's width.
    pub mouse: Option<bool>,
    pub park_cursor: bool,
    pub replaying: bool,
    /// Whether the front end prints pages, and draws no frames.
    pub reader: bool,
    pub verbosity: Verbosity,
}

pub struct Ui {
    pub intents: Vec<Intent>,
    pub options: Options,
    pub keyboard: Keyboard,
    pub lobby: Lobby,
    pub pictures: Pictures,
    keymap: Keymap,
    play: Play,
    /// Stays true after a connection is lost, so that the last screen stays too.
    in_game: bool,
    dialog: Option<Dialog>,
    sequence: Sequence,
    /// Until then, an Enter on the map opens no line.
    spare_enter_until: Option<Instant>,
    /// The question whether to import keys, which outlasts the screens until it is answered.
    import_offer: Option<String>,
    /// Who has caused the input that is being handled.
    source: Source,
    nesting: u8,
    panes: Panes,
    has_wide_symbols: bool,
    size: Size,
    size_settles_at: Option<Instant>,
}

impl Ui {
    pub fn new(options: Options, keymap: Keymap, glyphs: Glyphs) -> Self {
        Self {
            intents: Vec::new(),
            keymap,
            keyboard: Keyboard::default(),
            lobby: Lobby::default(),
            pictures: Pictures::default(),
            play: Play::new(glyphs, &options),
            in_game: options.replaying,
            options,
            dialog: None,
            sequence: Sequence::default(),
            spare_enter_until: None,
            import_offer: None,
            source: Source::Player,
            nesting: 0,
            panes: Panes::default(),
            has_wide_symbols: false,
            size: Size::ZERO,
            size_settles_at: None,
        }
    }

    pub fn begin(&mut self, game: &Game) {
        if game.target().is_none() && !self.options.replaying {
            self.lobby.return_to_start();
        }
        if !self.options.replaying && !game.is_kiosk() && !game.profile().offered_import {
            self.intents.push(Intent::Keys(None, KeyTask::Survey));
        }
    }

    fn modes(&self) -> &'static [Mode] {
        match &self.dialog {
            Some(dialog) => dialog.modes(),
            None if self.options.replaying => &[Mode::Replay],
            None if self.in_game => self.play.modes(),
            // Letters narrow the list of characters.
            None if self.options.reader && self.lobby.modes() == [Mode::Menu] => {
                &[Mode::Line, Mode::Form]
            }
            None => self.lobby.modes(),
        }
    }

    pub fn is_typing(&self) -> bool {
        self.modes().contains(&Mode::Line)
    }

    /// The newest message's serial, if the screen shows only the world: no dialog, prompt or unread text.
    pub fn idle_serial(&self, game: &Game) -> Option<u64> {
        (self.is_on_map() && self.play.is_idle(game) && !self.sequence.is_hinted())
            .then(|| game.world().messages.latest())
    }

    fn is_on_map(&self) -> bool {
        self.modes() == [Mode::Play]
    }

    pub fn have_marks_changed(&mut self, game: &Game) -> bool {
        self.play.have_marks_changed(game)
    }

    pub fn handle_key(&mut self, key: Key, stroke: Stroke, game: &mut Game, now: Instant) {
        if stroke != Stroke::Release && self.is_spare_enter(key, game, now) {
            return;
        }
        let pressed = self.keyboard.handle_key(key, stroke, self.is_on_map(), game, now);
        let Some((press, restarted)) = pressed else { return };
        (self.source, self.keyboard.press) = (press.source(), Some(press));
        if press != Press::Held {
            game.stop_travel("A key was pressed.");
            self.play.unread.cancel_answer();
        }
        if let Some(action) = restarted {
            self.perform(&action, game, now);
        } else if !self.capture(key, game) {
            match (self.sequence.press(key, &self.keymap, self.modes_for(key), now), key.text()) {
                (Lookup::Pending, _) => return self.leave_key(),
                (Lookup::Bound(binding), _) => self.perform_all(&binding.actions, game, now),
                // A slow link delivers Escape and the next key together, which reads as Alt.
                _ if key.alt && !self.keyboard.reports_releases => {
                    self.handle_key(Key::plain(Code::Escape), stroke, game, now);
                    return self.handle_key(Key { alt: false, ..key }, stroke, game, now);
                }
                (_, Some(typed)) => {
                    self.deliver(Input::Text(&Text::clean(&typed.to_string())), game, now)
                }
                (_, None) => {}
            }
        }
        self.leave_key();
        self.keyboard.finish_key(game);
    }

    fn leave_key(&mut self) {
        (self.source, self.keyboard.press) = (Source::Player, None);
    }

    /// A paste is only ever text: in play it opens the command line.
    pub fn handle_paste(&mut self, text: &str, game: &mut Game, now: Instant) {
        game.interrupt();
        if self.modes().contains(&Mode::Play) {
            self.perform(&Action::Command(String::new()), game, now);
        }
        if self.is_typing() {
            let line = text.split(['\r', '\n']).filter(|line| !line.is_empty()).join(" ");
            self.deliver(Input::Text(&Text::clean(&line)), game, now);
        }
    }

    pub fn handle_resize(&mut self, size: Size, now: Instant) {
        self.forget_frame();
        self.pictures.handle_repaint(self.size == size);
        match std::mem::replace(&mut self.size, size) {
            Size::ZERO => self.size_settles_at = Some(now),
            earlier if earlier != size => self.size_settles_at = Some(now + RESIZE_DELAY),
            _ => {}
        }
    }

    /// Call after any input or event. Returns whether the screen has changed by itself.
    pub fn advance(&mut self, link: Link, game: &mut Game, now: Instant) -> bool {
        if self.size_settles_at.take_if(|at| *at <= now).is_some() {
            game.with_client(now, |client| client.want_view(play::wanted_view(self.size)));
        }
        let is_answered = |dialog: &mut Dialog| {
            matches!(dialog, Dialog::Question(..)) && game.client().query().is_none()
        };
        let has_unicode = !self.options.ascii && !self.has_wide_symbols;
        let changed = self.dialog.take_if(is_answered).is_some()
            | self.play.advance(link, game, now)
            | self.pictures.advance(has_unicode, game, &mut self.intents, now)
            | self.sequence.advance(now);
        game.show_items(match &self.dialog {
            Some(Dialog::Picker(list)) => list.items_shown(game.world()),
            _ => Vec::new(),
        });
        let answer = self.play.poll_long_answer(self.size, game.world(), now);
        let answer = answer.filter(|_| self.is_on_map() && !self.options.reader);
        answer.map(|pager| self.open(Dialog::Pager(pager))).is_some() || changed
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let (play, pictures) = (self.play.poll_timeout(), self.pictures.poll_timeout());
        chain!(play, pictures, self.sequence.poll_timeout(), self.size_settles_at).min()
    }

    fn open(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
    }

    pub fn handle_event(&mut self, event: Event, game: &mut Game, now: Instant) {
        match event {
            Event::Client(event) => self.handle_client_event(event, game, now),
            Event::Connect(_) => self.lobby.handle_connecting(),
            Event::NoCharacter(name) => self.lobby.create_character(&name, game.world()),
            Event::Sent(command) => self.play.unread.ask(&command, game.world(), now),
            Event::Trouble => self.forget_frame(),
            Event::NewMap => {
                self.dialog.take_if(|it| matches!(it, Dialog::Picker(list) if list.holds_places()));
                self.play.handle_new_map(game.world());
            }
            Event::Remembered => self.play.handle_remembered(),
            Event::Found(query, found) => self.show_found(query, found, game),
            Event::Died => {
                self.dialog.take_if(|dialog| !matches!(dialog, Dialog::Question(..)));
                self.play.unread.cancel_answer();
                self.play.return_to_map();
            }
            Event::Requested(source, action) => {
                self.source = source;
                self.perform(&action, game, now);
                self.source = Source::Player;
            }
            _ => {}
        }
    }

    /// The results come a moment after the question, when the keys may be meant for something else.
    fn show_found(&mut self, query: Query, found: Vec<Found>, game: &mut Game) {
        match Results::new(query, found) {
            Err(advice) => game.inform(&advice),
            Ok(results) if self.modes().contains(&Mode::Play) => {
                self.play.return_to_map();
                self.open(Dialog::Picker(Picker::new(results)));
            }
            Ok(_) => game.inform("The results came while you were busy. Ask again to see them."),
        }
    }

    fn handle_client_event(&mut self, event: client::Event, game: &mut Game, now: Instant) {
        match event {
            client::Event::Connected => {
                self.play.glyphs.use_atlas(game.client().atlas().clone());
                self.lobby.handle_connected(game);
            }
            client::Event::Entered(phase) => {
                if phase == Phase::Playing || self.in_game {
                    self.ask_for_keys(KeyTask::Load, game);
                }
                (self.in_game, self.dialog) = (phase == Phase::Playing, self.offer());
                self.forget_frame();
                self.play.begin();
                self.pictures.forget_faces();
                self.lobby.enter(phase, game, now);
                if self.in_game {
                    self.explain_taps(game);
                }
            }
            client::Event::Refused(failure) => self.lobby.handle_refusal(&failure),
            client::Event::Asked => {
                self.dialog = game.client().query().cloned().map(Dialog::question)
            }
            client::Event::Said(message) => {
                if self.pictures.shows(TileMode::Portraits) {
                    self.play.note_speaker(&message, game);
                }
                self.play.unread.handle_message(&message, game.world().messages.latest(), now)
            }
            client::Event::Reported(Report::Players) => self.play.handle_players(game),
            client::Event::MagicMap => {
                let key = self.keymap.key_for(&[Mode::Play], &Action::Open(Panel::MagicMap));
                let key = key.as_deref().unwrap_or("magicmap");
                game.inform(&format!("A magic map has come. `{key}` shows it."));
            }
            client::Event::Failed(reason) => {
                let reason = format!("{}: {reason}", game.failed_host());
                // The game's screen hides what the transport has written to the terminal.
                let words = game.link_failure().map(|it| &it.words).filter(|it| it.len() > 1);
                let words = words.into_iter().flatten().map(|line| line.to_string());
                self.dialog = None;
                match self.lobby.handle_failure(&reason) {
                    Recovery::Reconnect => {
                        self.open(Dialog::Lost(words.chain([reason]).join("\n")))
                    }
                    Recovery::ChooseServer => {
                        let lines: Vec<_> = words.map(Into::into).collect();
                        let has_words = !lines.is_empty();
                        self.dialog = has_words
                            .then(|| Dialog::Pager(Pager::new(&game.failed_host(), lines)));
                    }
                    Recovery::Exit => self.intents.push(Intent::Fail(reason)),
                }
            }
            _ => {}
        }
    }

    /// Makes the next frame be drawn whole.
    pub fn forget_frame(&mut self) {
        self.panes = Panes::default();
    }

    /// `buffer` must still hold the last frame.
    pub fn draw(&mut self, buffer: &mut Buffer, game: &Game) -> FrameHints {
        let (modes, keymap, panes) = (self.modes(), &self.keymap, &mut self.panes);
        let (frame_hints, pictures, client) =
            (FrameHints::default(), &mut self.pictures, game.client());
        let mut canvas =
            Canvas { buffer, frame_hints, keymap, panes, pictures, client, focus: None };
        let area = canvas.buffer.area;
        if area.width < MIN_SIZE.width || area.height < MIN_SIZE.height {
            let size = area.as_size();
            let notice = format!(
                "This window is {size}. glyphfire needs {MIN_SIZE}; the game goes on meanwhile."
            );
            canvas.wipe();
            canvas.lines(area, prose::wrap(&[Line::raw(notice)], area.width));
            return canvas.frame_hints;
        }
        let hints = self.sequence.hints(canvas.keymap, modes, area.as_size());
        let dialog_rows = self.dialog.as_mut().map(|dialog| dialog.height(area));
        let wanted_rows = dialog_rows.max(hints.as_ref().map(Hints::height));
        let dialog_area = if self.in_game {
            self.play.draw(&mut canvas, game, wanted_rows)
        } else {
            canvas.wipe();
            self.lobby.draw(&mut canvas, game);
            if wanted_rows.is_some() {
                canvas.panes.taps.forget_within(area);
            }
            after(area, 0, area.height.saturating_sub(wanted_rows.unwrap_or(0)))
        };
        if let Some(dialog) = &mut self.dialog {
            dialog.draw(&mut canvas, dialog_area, game.world(), &mut self.play.glyphs);
        }
        if let Some(hints) = hints {
            hints.draw(&mut canvas, dialog_area);
        }
        if let Some(trouble) = game.trouble() {
            let (top, width) = (row(area, 0), area.width.into());
            canvas.clear(top);
            canvas.line(top, Line::styled(format!(" {trouble:width$}"), style::ALARM));
            canvas.mark_changed(top);
        }
        if self.options.park_cursor {
            canvas.frame_hints.cursor = canvas.frame_hints.cursor.or(canvas.focus);
        }
        if self.options.ascii || self.has_wide_symbols {
            let keeps =
                if self.options.ascii { |it: char| it.is_ascii() } else { style::has_one_width };
            for &area in canvas.frame_hints.changed.as_deref().unwrap_or(&[area]) {
                style::fall_back_to_ascii(canvas.buffer, area, keeps);
            }
        }
        canvas.frame_hints
    }
}
