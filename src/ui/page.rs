//! What has the focus, as plain text for the reader mode.

use itertools::Itertools;
use ratatui::layout::Size;
use ratatui::text::Line;

use super::Ui;
use super::dialog::Dialog;
use super::lobby::answering;
use super::play::REPLAY_HINTS;
use crate::action::{Action, Panel};
use crate::game::Game;
use crate::keymap::{Keymap, Mode};
use crate::world::money;

/// How many rows of a list are read at a time.
pub const ROWS_READ: u16 = 10;

/// The reader mode says each part when it changes. On the map all are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub title: String,
    pub lines: Vec<String>,
    pub hints: String,
    /// An error, or the like.
    pub notice: String,
    /// The row or the tile that the cursor is on.
    pub chosen: String,
    pub details: Vec<String>,
    /// The label and the text of what is being typed.
    pub field: Option<(String, String)>,
}

/// A screen's text without its padding, bars and rules, and with its abbreviations written out.
pub fn plain(text: impl ToString) -> String {
    let text = text.to_string().replace(" ─ ", ", ").replace("[x]", "on:").replace("[ ]", "off:");
    let is_drawing = |character: char| ('\u{2500}'..='\u{259f}').contains(&character);
    money::spell_out(&text.replace(is_drawing, "").replace('…', "..."))
}

pub fn plain_lines<'l>(lines: impl IntoIterator<Item = &'l Line<'l>>) -> Vec<String> {
    lines.into_iter().map(plain).filter(|line| !line.is_empty()).collect()
}

/// The name of a key or a sequence. A voice skips punctuation, and says `i` and `I` alike.
pub fn spoken_key(keys: &str) -> String {
    #[rustfmt::skip]
    const SIGNS: [(char, &str); 32] = [
        ('!', "exclamation mark"), ('"', "double quote"), ('#', "hash"), ('$', "dollar"), ('%', "percent"),
        ('&', "ampersand"), ('\'', "apostrophe"), ('(', "left parenthesis"), (')', "right parenthesis"),
        ('*', "star"), ('+', "plus"), (',', "comma"), ('-', "minus"), ('.', "period"), ('/', "slash"),
        (':', "colon"), (';', "semicolon"), ('<', "less than"), ('=', "equals"), ('>', "greater than"),
        ('?', "question mark"), ('@', "at sign"), ('[', "left bracket"), ('\\', "backslash"),
        (']', "right bracket"), ('^', "caret"), ('_', "underscore"), ('`', "backquote"),
        ('{', "left brace"), ('|', "bar"), ('}', "right brace"), ('~', "tilde"),
    ];
    let name = |key: &str| match key.parse::<char>() {
        Ok(letter) if letter.is_uppercase() => format!("capital {letter}"),
        Ok(sign) => SIGNS.iter().find(|it| it.0 == sign).map_or(key, |it| it.1).into(),
        Err(_) => key.replace("esc", "escape").replace("ctrl-", "control "),
    };
    keys.split(' ').map(name).join(" then ")
}

/// The keys for these actions, as the live keymap has them.
pub fn hints(keymap: &Keymap, modes: &[Mode], hints: &[(Action, &str)]) -> String {
    let hint = |(action, label): &(Action, &str)| {
        Some(format!("{}: {label}.", spoken_key(&keymap.key_for(modes, action)?)))
    };
    hints.iter().filter_map(hint).join(" ")
}

impl Ui {
    /// Whether a list or the look cursor has taken the keys of play.
    pub fn is_browsing(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Picker(_))) || self.modes().contains(&Mode::Look)
    }

    pub fn is_narrowing_a_list(&self) -> bool {
        matches!(&self.dialog, Some(Dialog::Picker(list)) if list.is_narrowing())
    }

    pub fn greeting(&self) -> String {
        if self.options.replaying {
            return hints(&self.keymap, &[Mode::Replay], &REPLAY_HINTS);
        }
        let key = self.keymap.key_for(&[Mode::Play], &Action::Open(Panel::Help));
        key.map(|key| format!("For help, press {}.", spoken_key(&key))).unwrap_or_default()
    }

    /// Call after each key. A text is given whole, so it needs no pager and is closed.
    pub fn page(&mut self, game: &Game) -> Page {
        let (modes, keymap) = (self.modes(), &self.keymap);
        let mut page = match &mut self.dialog {
            Some(dialog) => dialog.page(keymap, game.world(), &mut self.play.glyphs),
            None if self.in_game => self.play.page(keymap, game.world()),
            None => self.lobby.page(keymap, game),
        };
        if let Some(hints) = self.sequence.hints(keymap, modes, Size::MAX) {
            page.notice = hints.in_words();
        }
        if matches!(self.dialog, Some(Dialog::Question(..))) && !self.in_game {
            page.notice = answering::rolled(game.client());
        }
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Pager(_)));
        page
    }
}
