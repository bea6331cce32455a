//! Who else is playing, and in which parties, as the server last said. All of it is strangers' text.

use serde::Serialize;

use crate::text::Text;

/// An entry of `who`, whose format the server's operator chooses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedPlayer {
    /// `None` unless the format begins with the name.
    pub name: Option<Text>,
    /// The whole entry, on one line.
    pub text: Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub name: Text,
    pub leader: Text,
}

/// Each list is `None` until the server has been asked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Company {
    pub players: Option<Vec<ListedPlayer>>,
    pub parties: Option<Vec<Party>>,
    /// Of the player's own party. The server lists no other's.
    pub members: Vec<ListedPlayer>,
    /// The heading of that list, which names the party.
    members_heading: Text,
}

/// The heading of a list of players counts the dungeon masters, in every language.
fn split_heading(lines: &[Text]) -> (Option<&Text>, &[Text]) {
    match lines.split_first() {
        Some((heading, entries)) if heading.contains("WIZ(") => (Some(heading), entries),
        _ => (None, lines),
    }
}

/// The player's own entry shows whether the format begins with the name, and what follows that.
fn parse_players(entries: &[Text], own_name: &str) -> Vec<ListedPlayer> {
    let after_name = entries.iter().find_map(|entry| {
        let next = entry.strip_prefix(own_name)?.chars().next().unwrap_or(' ');
        (!next.is_alphanumeric() && !"-_".contains(next)).then_some(next)
    });
    let parse = |text: &Text| {
        // A name may have spaces, but `tell` takes only its first word.
        let name = after_name.and_then(|end| text.split([end, ' ']).next());
        ListedPlayer { name: name.filter(|it| !it.is_empty()).map(Text::from), text: text.clone() }
    };
    entries.iter().map(parse).collect()
}

impl Company {
    pub fn read_players(&mut self, lines: &[Text], own_name: &str) {
        self.players = Some(parse_players(split_heading(lines).1, own_name));
    }

    pub fn read_members(&mut self, lines: &[Text], own_name: &str) {
        let (heading, entries) = split_heading(lines);
        self.members_heading = heading.cloned().unwrap_or_default();
        self.members = parse_players(entries, own_name);
    }

    /// After a heading, each line has a name, padding unless that is long, and a leader.
    pub fn read_parties(&mut self, lines: &[Text]) {
        let parse = |line: &Text| {
            let (name, leader) =
                line.rsplit_once("  ").or(line.rsplit_once(' ')).unwrap_or((line, ""));
            Party { name: name.trim_end().into(), leader: leader.into() }
        };
        self.parties = Some(lines.iter().skip(1).map(parse).collect());
    }

    pub fn own_party(&self) -> Option<&Party> {
        let (words, _counts) = self.members_heading.rsplit_once(" (")?;
        let is_named = |party: &&Party| words.ends_with(&format!(" {}", party.name));
        let exact = words.split_once(" party ").map(|(_, name)| name);
        let named = self.parties.iter().flatten().filter(is_named);
        named.max_by_key(|party| (Some(party.name.as_str()) == exact, party.name.len()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.players.iter().flatten().filter_map(|player| player.name.as_deref())
    }

    pub fn players_json(&self) -> Vec<serde_json::Value> {
        self.players.iter().flatten().map(|player| serde_json::json!(player)).collect()
    }

    pub fn parties_json(&self) -> Vec<serde_json::Value> {
        let own = self.own_party();
        let describe = |party: &Party| {
            let (Party { name, leader }, is_yours) = (party, Some(party) == own);
            let members = is_yours.then_some(&self.members);
            serde_json::json!({"name": name, "leader": leader, "is_yours": is_yours, "members": members})
        };
        self.parties.iter().flatten().map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(lines: &[&str]) -> Vec<Text> {
        lines.iter().copied().map(Text::from).collect()
    }

    #[test]
    fn names_are_taken_only_from_a_format_that_begins_with_them() {
        for (lines, names) in [
            (["Odo the miller </mill>", "Vera the elf </mill>"], &["Odo", "Vera"][..]),
            (["Veranda:3", "Vera:12"], &["Veranda", "Vera"]),
            (["Odo", "Vera"], &["Odo", "Vera"]),
            (["Level 3 Odo", "Level 12 Vera"], &[]),
        ] {
            let mut company = Company::default();
            company.read_players(&texts(&lines), "Vera");
            assert_eq!(company.names().collect::<Vec<_>>(), names);
            assert!(company.players.unwrap().iter().map(|it| it.text.as_str()).eq(lines));
        }
    }

    #[test]
    fn own_party_is_told_from_others_with_a_part_of_its_name() {
        let mut company = Company::default();
        let rows =
            ["Heading", "owls    Old Tom", "barn owls (2)    Odo", "party barn owls (2) Eve"];
        company.read_parties(&texts(&rows));
        assert_eq!(company.parties.as_ref().unwrap()[0].leader.as_str(), "Old Tom");
        company.read_members(&texts(&["All in party barn owls (2) (1) -- WIZ(0)", "Vera"]), "Vera");
        assert_eq!(company.own_party().unwrap().leader.as_str(), "Odo");
        company.read_members(&[], "Vera");
        assert_eq!(company.own_party(), None);
    }
}
