//! The players and the parties. Their names are strangers' text, and never pass through the parser of lines.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Row, Source, lettered};
use crate::action::{Action, Verb};
use crate::client::Command;
use crate::ui::outcome::Outcome;
use crate::world::World;
use crate::world::company::ListedPlayer;

/// A row, and the command that it stands for. One that ends in a space is opened for editing.
type Choice = (Row, Option<String>);

/// The id follows from the words, so the selection stays on its row when a new answer comes.
fn choice(group: &str, text: &str, detail: &str, command: Option<String>) -> Choice {
    let id = FxBuildHasher.hash_one((group, text, detail)) as u32;
    let (group, text, detail) = (group.into(), text.into(), detail.into());
    (Row { id, group, text, detail, ..Row::default() }, command)
}

fn player(group: &str, ListedPlayer { name, text }: &ListedPlayer) -> Choice {
    let (start, rest) = text.split_at(name.as_ref().map_or(text.len(), |name| name.len()));
    choice(group, start, rest.trim_start(), name.as_ref().map(|name| format!("tell {name} ")))
}

fn players(world: &World) -> Vec<Choice> {
    world.company.players.iter().flatten().map(|it| player("", it)).collect()
}

fn parties(world: &World) -> Vec<Choice> {
    let company = &world.company;
    let deed = |text, command: &str| choice("You can", text, "", Some(command.into()));
    let mut choices = vec![deed("Form a party", "party form ")];
    if !company.members.is_empty() {
        choices.push(deed("Speak to your party", "gsay "));
        choices.push(deed("Set its password", "party passwd "));
        choices.push(deed("Leave it", "party leave"));
    }
    choices.extend(company.members.iter().map(|it| player("Members", it)));
    let own = company.own_party();
    let others = company.parties.iter().flatten().filter(|&party| Some(party) != own);
    choices.extend(others.map(|party| {
        let command = format!("party join {}", party.name);
        choice("Join", &party.name, &format!("(led by {})", party.leader), Some(command))
    }));
    choices
}

pub enum Company {
    Players,
    Parties,
}

impl Company {
    fn choices(&self, world: &World) -> Vec<Choice> {
        match self {
            Self::Players => players(world),
            Self::Parties => parties(world),
        }
    }
}

impl Source for Company {
    fn title(&self, world: &World) -> String {
        let company = &world.company;
        match (self, company.own_party()) {
            (Self::Players, _) if company.players.is_some() => "Players: choose one to tell".into(),
            (Self::Parties, Some(own)) => format!("Parties: you are in {}", own.name),
            (Self::Parties, None) if company.parties.is_some() => "Parties".into(),
            _ => "Asking the server".into(),
        }
    }

    fn rows(&self, world: &World) -> Vec<Row> {
        lettered(self.choices(world).into_iter().map(|(row, _)| row))
    }

    fn act(&mut self, verb: Verb, ids: &[u32], _: u32, world: &World) -> Outcome {
        match ids.first().and_then(|&id| self.command(verb, id, world)) {
            Some(line) if line.ends_with(' ') => Outcome::Perform(vec![Action::Command(line)]),
            Some(line) => Outcome::PerformAndStay(Action::Queue(Command::Text(line.into(), 0))),
            // This server's format does not show where the name is.
            None => Outcome::Perform(vec![Action::Command("tell ".into())]),
        }
    }

    fn command(&self, _: Verb, id: u32, world: &World) -> Option<String> {
        self.choices(world).into_iter().find(|(row, _)| row.id == id)?.1
    }
}
