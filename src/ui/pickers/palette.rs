//! Every action and common server command, found by any part of its name or purpose.

use super::{Row, Source};
use crate::action::{Action, SERVER_COMMANDS, Verb, play_actions};
use crate::keymap::{Keymap, Mode};
use crate::ui::page::spoken_key;
use crate::world::World;

pub struct Palette {
    /// A command line, what it does, and its key.
    entries: Vec<(String, &'static str, String)>,
}

impl Palette {
    pub fn new(keymap: &Keymap) -> Self {
        let actions = play_actions().map(|spec| {
            (format!("{}{}", spec.name, if spec.asks_for_argument() { " " } else { "" }), spec.help)
        });
        let commands = SERVER_COMMANDS.iter().map(|&(command, help)| (command.to_owned(), help));
        let bindings = [keymap.bindings(Mode::Play), keymap.bindings(Mode::Global)].concat();
        let with_key = |(command, help): (String, &'static str)| {
            let needs_argument = command.ends_with(' ') && Action::parse(&command).is_err();
            let does_it =
                |text: &str| text == command || needs_argument && text.starts_with(&command);
            let bound = bindings.iter().find(|(_, binding)| does_it(&binding.text));
            (command, help, bound.map(|(key, _)| key.clone()).unwrap_or_default())
        };
        Self { entries: actions.chain(commands).map(with_key).collect() }
    }
}

impl Source for Palette {
    fn title(&self, _: &World) -> String {
        "Everything you can do".into()
    }

    fn rows(&self, _: &World) -> Vec<Row> {
        let rows = (0..).zip(&self.entries).map(|(id, (command, help, key))| Row {
            id,
            text: format!("{command:<15}"),
            detail: (*help).into(),
            figure: key.clone(),
            ..Row::default()
        });
        rows.collect()
    }

    fn command(&self, _: Verb, id: u32, _: &World) -> Option<String> {
        self.entries.get(id as usize).map(|(command, ..)| command.clone())
    }

    fn spoken_figure(&self, row: &Row, _: &World) -> String {
        if row.figure.is_empty() {
            String::new()
        } else {
            format!("key {}", spoken_key(&row.figure))
        }
    }

    fn is_searched(&self) -> bool {
        true
    }
}
