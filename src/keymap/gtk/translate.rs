//! Decides which of our keys each line of a `keys` file gets.
//!
//! The GTK client saves its defaults along with the player's bindings. Whatever our default keymap
//! has anyway is left out, so that the result also suits the other shipped keymaps.

use std::collections::BTreeMap;
use std::sync::Arc;

use termina::event::Modifiers;

use super::lines::{self, Line};
use super::{alt_runs, is_direction, under};
use crate::action::Action;
use crate::keymap::document::Meaning;
use crate::keymap::{Binding, Keymap, Lookup, Mode, reserved};
use crate::terminal::key::{Code, Key};
use crate::terminal::layout;
use crate::text::toml_file::without_bom;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Translated {
    pub line: usize,
    pub mode: Mode,
    pub key: Key,
    pub meaning: Meaning,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Translation {
    /// In the order of their lines.
    pub bindings: Vec<Translated>,
    /// The bindings that the default keymap already has.
    pub usual: Vec<Translated>,
    /// Line numbers, and what could not be carried over, or has a side effect.
    pub notes: Vec<(usize, String)>,
}

/// How explicitly a line asks for a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// Under a modifier that only the flag `A` allows.
    Implied,
    /// By one of several flags of an old file.
    Overlapping,
    Exact,
    Role,
}

struct Claim<'a> {
    binding: Translated,
    keysym: &'a str,
    strength: Strength,
    is_stock: bool,
    is_usual: bool,
}

impl Claim<'_> {
    /// The GTK client tells `KP_Add` from `plus`. A terminal has one key for both, and then the
    /// player's own choice is worth more than a default.
    fn beats(&self, earlier: &Self) -> bool {
        let is_one_key = self.keysym == earlier.keysym;
        let rank = |it: &Self| {
            (it.strength > Strength::Implied, is_one_key || !it.is_usual, it.strength, !it.is_stock)
        };
        self.binding.line != earlier.binding.line && rank(self) >= rank(earlier)
    }
}

/// `default` is our default keymap.
pub fn translate(bytes: &[u8], default: &Keymap) -> Translation {
    let text = String::from_utf8_lossy(bytes);
    let lines = without_bom(&text).split(if text.contains('\n') { '\n' } else { '\r' });
    let (mut parsed, mut notes) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(lines.clone()) {
        match lines::parse(line) {
            Ok(Some(it)) if line.contains(char::REPLACEMENT_CHARACTER) => {
                notes.push((number, "a character is not UTF-8, and was replaced; mend it".into()));
                parsed.push((number, it));
            }
            Ok(it) => parsed.extend(it.map(|it| (number, it))),
            Err(reason) => notes.push((number, format!("left out: {reason}"))),
        }
    }
    let is_old = lines.into_iter().any(lines::is_stock);
    let default = &default.without_yielding_keys();
    let mut translator = Translator { default, is_old, notes };
    let claims = translator.winning_claims(&parsed);
    translator.finish(claims)
}

struct Translator<'a> {
    default: &'a Keymap,
    /// Up to GTK client 1.70, a line applied under any one of its flags. Later, all must be held.
    is_old: bool,
    notes: Vec<(usize, String)>,
}

impl Translator<'_> {
    fn look_up(&self, mode: Mode, key: Key) -> Lookup {
        match mode {
            Mode::Command => self.default.lookup(&[Mode::Command, Mode::Line, Mode::Form], &[key]),
            mode => self.default.lookup(&[mode], &[key]),
        }
    }

    fn ours(&self, mode: Mode, key: Key) -> Option<Arc<Binding>> {
        match self.look_up(mode, key) {
            Lookup::Bound(binding) => Some(binding),
            _ => None,
        }
    }

    /// The modifiers under which a line applies.
    fn cases(&self, line: &Line) -> Vec<(Modifiers, Strength)> {
        let Some(flags) = line.flags else { return vec![(Modifiers::NONE, Strength::Role)] };
        let singles = [Modifiers::SHIFT, Modifiers::CONTROL, Modifiers::ALT].into_iter();
        let held = singles.clone().filter(|&it| flags.held.contains(it));
        let given = flags.plain.then_some(Modifiers::NONE).into_iter().chain(held);
        if flags.any {
            let plain = if self.is_old { Strength::Overlapping } else { Strength::Exact };
            let implied = singles.map(|held| (held, Strength::Implied));
            [(Modifiers::NONE, plain)].into_iter().chain(implied).collect()
        } else if self.is_old && given.clone().count() > 1 {
            let all = (!flags.plain).then_some((flags.held, Strength::Exact));
            given.map(|held| (held, Strength::Overlapping)).chain(all).collect()
        } else {
            vec![(flags.held, Strength::Exact)]
        }
    }

    fn claims<'l>(&self, number: usize, line: &'l Line) -> Vec<Claim<'l>> {
        let claim = |(held, strength): (Modifiers, Strength)| {
            let (key, is_implied) = (pressed(line.key, held), strength == Strength::Implied);
            let runs = held.contains(Modifiers::CONTROL) || is_implied && alt_runs(key);
            let meaning =
                under(&line.meaning, held.contains(Modifiers::SHIFT) || key.is_shifted(), runs);
            if is_implied && !self.may_imply(key, &line.meaning, &meaning) {
                return None;
            }
            let is_usual = self.ours(line.mode, key).is_some_and(|ours| is_same(&ours, &meaning));
            let binding = Translated { line: number, mode: line.mode, key, meaning };
            let is_stock = line.flags.is_some_and(|flags| flags.stock);
            Some(Claim { binding, keysym: &line.keysym, strength, is_stock, is_usual })
        };
        let mut claims: Vec<_> = self.cases(line).into_iter().filter_map(claim).collect();
        // A binding that we have by default gets no implied keys, unless it is a move.
        let is_step = is_direction(&line.meaning) && !line.key.is_shifted();
        if claims.first().is_some_and(|plain| plain.is_usual) && !is_step {
            claims.retain(|claim| claim.strength > Strength::Implied);
        }
        claims
    }

    /// A direction needs its keys for running and firing. Anything else gets only keys that are free.
    fn may_imply(&self, key: Key, plain: &Meaning, meaning: &Meaning) -> bool {
        let everywhere = self.ours(Mode::Global, key);
        let can_spare = everywhere.is_none_or(|it| it.actions == [Action::Redraw]);
        key.why_unsendable().is_none()
            && match is_direction(plain) {
                true => can_spare && meaning != plain,
                false => self.look_up(Mode::Play, key) == Lookup::Unbound,
            }
    }

    /// The claim that wins each key, in the order of the lines.
    fn winning_claims<'l>(&mut self, lines: &'l [(usize, Line)]) -> Vec<Claim<'l>> {
        let (mut winners, mut losers) = (BTreeMap::new(), Vec::new());
        let claims = lines.iter().flat_map(|(number, line)| self.claims(*number, line));
        for (order, claim) in claims.enumerate() {
            let place = (claim.binding.mode, claim.binding.key);
            match winners.get(&place) {
                Some((_, earlier)) if !claim.beats(earlier) => losers.push(claim),
                _ => losers.extend(winners.insert(place, (order, claim)).map(|(_, loser)| loser)),
            }
        }
        for Claim { binding: lost, strength, is_stock, is_usual, .. } in losers {
            let winner = &winners[&(lost.mode, lost.key)].1.binding;
            let is_missed = strength > Strength::Implied && !is_stock && !is_usual;
            if is_missed && winner.line != lost.line && winner.meaning != lost.meaning {
                let note = format!("left out: line {} binds `{}` too", winner.line, lost.key);
                self.notes.push((lost.line, note));
            }
        }
        let mut winners = Vec::from_iter(winners.into_values());
        winners.sort_by_key(|(order, _)| *order);
        winners.into_iter().map(|(_, claim)| claim).collect()
    }

    fn finish(mut self, claims: Vec<Claim>) -> Translation {
        let opens = Meaning::command("command");
        let has_command_key =
            claims.iter().any(|claim| !claim.is_usual && claim.binding.meaning == opens);
        let (mut translation, mut after) = (Translation::default(), self.default.clone());
        for claim in claims {
            let Translated { line, mode, key, ref meaning } = claim.binding;
            if claim.is_usual {
                translation.usual.push(claim.binding);
            } else if let Some(reason) = self.refusal(&claim, has_command_key) {
                if claim.strength > Strength::Implied {
                    self.notes.push((line, format!("left out: {reason}")));
                }
            } else {
                let steps = meaning.steps().unwrap_or_default();
                after.bind(mode, vec![key], (steps, String::new()), None);
                translation.bindings.push(claim.binding);
            }
        }
        for &Translated { line, mode, key, .. } in &translation.bindings {
            if let Some(ours) = self.ours(mode, key).filter(|_| mode == Mode::Play)
                && let [action] = ours.actions.as_slice()
                && !matches!(action, Action::Send(_))
                && after.key_for(&[mode], action).is_none_or(|its| its == key.to_string())
            {
                let (flag, label) = match action {
                    Action::Command(text) if !text.is_empty() => ("-e ", text.trim()),
                    _ => ("", ours.text.as_str()),
                };
                let note = format!(
                    "`{key}` no longer does `{label}` on the map; `bind {flag}{label}` gives it a key"
                );
                self.notes.push((line, note));
            }
        }
        self.notes.sort_by_key(|(line, _)| *line);
        Translation { notes: self.notes, ..translation }
    }

    fn refusal(&self, claim: &Claim, has_command_key: bool) -> Option<String> {
        let Translated { mode, key, .. } = claim.binding;
        reserved(mode, key).or_else(|| {
            let ours = self.ours(mode, key)?;
            match ours.actions.as_slice() {
                [Action::Command(text)] if text.is_empty() && !has_command_key => {
                    Some(format!("`{key}` is the only key that opens the command line"))
                }
                // Ctrl-l has always run east.
                [Action::Redraw | Action::Send(_)] => None,
                [_] if claim.is_stock => {
                    Some(format!("this old default would take `{key}` from `{}`", ours.label()))
                }
                _ => None,
            }
        })
    }
}

/// The key as a terminal reports it.
fn pressed(key: Key, held: Modifiers) -> Key {
    let [shift, ctrl, alt] =
        [Modifiers::SHIFT, Modifiers::CONTROL, Modifiers::ALT].map(|it| held.contains(it));
    let code = match key.code {
        // With Ctrl, terminals send the Latin letter of the same key.
        Code::Char(letter) if ctrl => {
            Code::Char(layout::on_us_keyboard(letter, None, false).unwrap_or(letter))
        }
        Code::Char(letter @ ('à'..='þ' | 'ά'..='ӿ')) if shift => {
            Code::Char(letter.to_uppercase().next().unwrap_or(letter))
        }
        code => code,
    };
    Key { code, shift: key.shift || shift, ctrl, alt }.normalised()
}

/// Ignores the trailing space of text to edit.
fn is_same(ours: &Binding, meaning: &Meaning) -> bool {
    match (ours.actions.as_slice(), meaning) {
        ([Action::Command(one)], Meaning::Edit(other)) => one.trim() == other.trim(),
        (steps, _) => meaning.steps().is_ok_and(|theirs| theirs == steps),
    }
}
