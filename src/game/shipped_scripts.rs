//! Switches the shipped scripts on and off for a character, beside those that the keymap names.

use std::time::Instant;

use serde::Serialize;

use super::Game;
use super::perform::{Result, impossible};
use super::profile::Change;
use crate::script::{ScriptFile, shipped};
use crate::text::toml_file::suggestion;

#[derive(Serialize)]
pub struct ShippedScript {
    pub name: &'static str,
    pub summary: String,
    pub is_on: bool,
    /// Such a script is always on.
    pub is_in_keymap: bool,
}

impl Game {
    pub fn shipped_scripts(&self) -> Vec<ShippedScript> {
        let chosen = self.profile.scripts.get(&self.owner().profile_key());
        let describe = |&(name, source): &(&'static str, &str)| {
            let is_in_keymap = self.keymap_scripts.iter().any(|file| file.source == source);
            let is_on = is_in_keymap || chosen.is_some_and(|names| names.contains(name));
            ShippedScript { name, summary: shipped::summary(source), is_on, is_in_keymap }
        };
        shipped::SCRIPTS.iter().map(describe).collect()
    }

    /// All that is to be loaded. The keymap's come last, so that their commands win.
    pub(super) fn script_files(&self) -> Vec<ScriptFile> {
        let chosen = self.shipped_scripts().into_iter().filter(|it| it.is_on && !it.is_in_keymap);
        chosen.filter_map(|it| shipped::find(it.name)).chain(self.keymap_scripts.clone()).collect()
    }

    pub(super) fn switch_script(
        &mut self,
        name: &str,
        is_on: Option<bool>,
        now: Instant,
    ) -> Result<()> {
        if !self.is_playing() {
            return impossible("Scripts run only while you play a character.");
        }
        let Some(script) = self.shipped_scripts().into_iter().find(|it| it.name == name) else {
            let advice = suggestion(name, shipped::names());
            return impossible(format!("No shipped script is called `{name}`; {advice}"));
        };
        let is_on = is_on.unwrap_or(!script.is_on);
        if script.is_in_keymap && !is_on {
            return impossible(format!("`{name}` stays on while your keymap's `script` names it."));
        }
        self.remember(Change::Script {
            owner: self.owner().profile_key(),
            name: name.into(),
            is_on,
        });
        self.inform(&format!("The script `{name}` is {}.", if is_on { "on" } else { "off" }));
        self.load_scripts(&self.keymap_scripts.clone(), false, now);
        Ok(())
    }
}
