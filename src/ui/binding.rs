//! Changing keys in play: `bind`, `unbind`, macros, `reload`, and the offer to import.

use std::time::Instant;

use itertools::Itertools;

use super::dialog::{Capture, Dialog};
use super::widgets::pager::Pager;
use super::{Intent, Press, Ui};
use crate::action::{Action, KeysAction};
use crate::game::Game;
use crate::keymap::edit::{BindRequest, Edit};
use crate::keymap::{Keymap, Lookup, Mode, Scope, UserEntry, names};
use crate::storage::{KeyOutcome, KeyTask};
use crate::terminal::key::Key;
use crate::text::Text;

/// The most bindings that the `unbind` dialog can list at 80x24.
const MAX_LISTED: usize = 10;
const IMPORT_QUESTION: &str =
    "Import the GTK client's key bindings? `import-keys` does it later too.";

fn describe(number: usize, UserEntry { scope, keys, text, .. }: &UserEntry) -> String {
    let scope = match scope {
        Scope::Global => "everywhere",
        Scope::Server => "this server",
        Scope::Character => "this character",
    };
    format!("{number:>3} {:<12} {} ({scope})", names(keys), text.as_deref().unwrap_or("unbound"))
}

/// The one action that `key` is bound to.
fn action_of(key: Key, mode: Mode, keymap: &Keymap) -> Option<Action> {
    let Lookup::Bound(binding) = keymap.lookup(&[mode], &[key]) else { return None };
    let [action] = binding.actions.as_slice() else { return None };
    Some(action.clone())
}

impl Ui {
    pub(super) fn ask_for_keys(&mut self, task: KeyTask, game: &Game) {
        self.intents.push(Intent::Keys(game.is_playing().then(|| game.owner()), task));
    }

    pub(super) fn change_keys(&mut self, action: &KeysAction, game: &mut Game) {
        match action {
            KeysAction::Reload => self.ask_for_keys(KeyTask::Reload, game),
            KeysAction::Import => self.ask_for_keys(KeyTask::Import, game),
            _ if !game.is_playing() => {}
            KeysAction::Bind(argument) => match BindRequest::parse(argument) {
                Ok(request) => self.open(Dialog::Key(Capture::Bind(request))),
                Err(advice) => game.warn(&advice),
            },
            KeysAction::Unbind(number) if number.is_empty() => {
                let own = (1..).zip(&self.keymap.own);
                let mut listed: Vec<_> = own.map(|(number, own)| describe(number, own)).collect();
                if listed.is_empty() {
                    listed.push("You have bound no keys of your own.".into());
                } else if listed.len() > MAX_LISTED {
                    game.inform(&listed.join("\n"));
                    listed.truncate(MAX_LISTED - 1);
                    listed.push("    `messages` has the whole list.".into());
                }
                self.open(Dialog::Key(Capture::Unbind(listed)));
            }
            KeysAction::Unbind(number) => {
                let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
                let Some(own) = index.and_then(|index| self.keymap.own.get(index)) else {
                    return game
                        .warn(&format!("There is no binding {number}. `unbind` lists them."));
                };
                self.ask_for_keys(KeyTask::Edit(Edit::forget(own)), game)
            }
            KeysAction::Macro => match game.toggle_macro() {
                None => {
                    let key = self.keymap.key_for(&[Mode::Play], &Action::Keys(KeysAction::Macro));
                    let key = key.as_deref().unwrap_or("macro");
                    game.inform(&format!("Recording. Play on, and end it with `{key}`."));
                }
                Some(lines) if lines.is_empty() => game.inform("Nothing was recorded."),
                Some(lines) => {
                    self.open(Dialog::Key(Capture::Bind(BindRequest::of_commands(lines))))
                }
            },
        }
    }

    /// Gives the key to a `bind` or `unbind` dialog, if one is open. Returns whether it was consumed.
    pub(super) fn capture(&mut self, key: Key, game: &mut Game) -> bool {
        let Some(Dialog::Key(capture)) = &self.dialog else { return false };
        // Ignore a key that is still held, such as the Enter that ended `bind`.
        if self.keyboard.press != Some(Press::Fresh) {
            return true;
        }
        let does = |mode: Mode| action_of(key, mode, &self.keymap);
        let edit = match capture {
            _ if matches!(does(Mode::Form), Some(Action::Cancel | Action::Exit)) => {
                self.dialog = None;
                return true;
            }
            Capture::Unbind(_) if does(Mode::Play) == Some(Action::Command(String::new())) => {
                self.dialog = None;
                return false;
            }
            Capture::Unbind(_) => Edit::unbind(key, &self.keymap),
            Capture::Bind(request) => request.on(key, &self.keymap),
        };
        match edit {
            Ok(edit) => {
                self.dialog = None;
                self.ask_for_keys(KeyTask::Edit(edit), game);
            }
            // The prompt stays, so that a macro is not lost to one wrong key.
            Err(refusal) => game.warn(&refusal),
        }
        true
    }

    pub fn handle_key_outcome(&mut self, outcome: KeyOutcome, game: &mut Game, now: Instant) {
        let (task, report, keymap) = match outcome {
            KeyOutcome::Loaded { task, report, keymap } => (task, report, keymap),
            KeyOutcome::Failed(reason) => return self.tell("Not saved", &reason, game),
            KeyOutcome::Importable(files) => {
                let names = Text::clean(&files.iter().map(|file| file.display()).join(", "));
                let question = format!("{IMPORT_QUESTION} Found: {names}");
                self.import_offer = (!files.is_empty()).then_some(question);
                self.dialog = self.dialog.take().or(self.offer());
                return;
            }
        };
        match task {
            KeyTask::Import => self.tell("Imported keys", &report.join("\n"), game),
            _ => report.iter().for_each(|line| game.inform(line)),
        }
        let has_loaded = keymap.is_ok();
        match keymap {
            Ok(keymap) => self.keymap = keymap,
            Err(fault) if self.in_game => {
                let text = format!("{fault}\nThe previous keymap is still in use.");
                self.tell("Faulty keymap", &text, game)
            }
            Err(_) => {}
        }
        self.sequence = Default::default();
        self.forget_frame();
        let restart = task == KeyTask::Reload && has_loaded;
        if game.load_scripts(self.keymap.scripts(), restart, now) && restart {
            game.inform("The keymaps and their scripts are reloaded.");
        }
    }

    /// Logs `text`, and also opens it in a pager if it is long or no message pane is shown.
    fn tell(&mut self, title: &str, text: &str, game: &mut Game) {
        game.inform(text);
        if self.dialog.is_none() && (text.lines().count() > 2 || !self.in_game) {
            let lines = text.lines().map(|line| Text::clean(line).to_string().into());
            self.open(Dialog::Pager(Pager::new(title, lines.collect())));
        }
    }

    pub(super) fn offer(&self) -> Option<Dialog> {
        Some(Dialog::Confirm(self.import_offer.clone()?, Action::Keys(KeysAction::Import)))
    }
}
