//! The shipped scripts, to switch on and off.

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::game::{Game, ShippedScript};
use crate::ui::outcome::Outcome;
use crate::world::World;

pub struct Scripts {
    scripts: Vec<ShippedScript>,
    is_kiosk: bool,
}

impl Scripts {
    pub fn new(game: &Game) -> Self {
        Self { scripts: game.shipped_scripts(), is_kiosk: game.is_kiosk() }
    }
}

impl Source for Scripts {
    fn title(&self, _: &World) -> String {
        "Scripts for this character".into()
    }

    fn rows(&self, _: &World) -> Vec<Row> {
        lettered((0..).zip(&self.scripts).map(|(id, script)| Row {
            id,
            text: format!("[{}] {:<6}", if script.is_on { 'x' } else { ' ' }, script.name),
            detail: script.summary.clone(),
            figure: if script.is_in_keymap { "by your keymap" } else { "" }.into(),
            ..Row::default()
        }))
    }

    fn act(&mut self, _: Verb, ids: &[u32], _: u32, _: &World) -> Outcome {
        let Some(script) = ids.first().and_then(|&id| self.scripts.get_mut(id as usize)) else {
            return Outcome::Stay;
        };
        let is_on = !script.is_on;
        // Otherwise the game refuses, and says why.
        if !self.is_kiosk && !script.is_in_keymap {
            script.is_on = is_on;
        }
        Outcome::PerformAndStay(Action::SwitchScript(script.name.into(), Some(is_on)))
    }

    fn command(&self, _: Verb, id: u32, _: &World) -> Option<String> {
        self.scripts.get(id as usize).map(|script| format!("script-list {}", script.name))
    }
}
