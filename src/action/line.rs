//! Divides a line into actions.

use super::Action;
use crate::client::TooLong;
use crate::protocol::request::{MAX_COMMAND_LEN, password_command};

/// The commands whose argument is free text.
pub const PROSE: [&str; 11] =
    ["chat", "gsay", "me", "note", "party", "rename", "reply", "say", "shout", "tell", "title"];

/// The commands of a line as the GTK client divides it: at each `;`, unless it begins with an action
/// that takes text, which is how `bind a;b` works.
pub fn split_line(line: &str) -> Vec<&str> {
    use Action::{Command, Keys, Lua, Program, Raw};
    match Action::parse(line) {
        Ok(Keys(_) | Program(_) | Lua(_) | Raw(_) | Command(_)) => vec![line.trim()],
        _ => line.split(';').map(str::trim).filter(|command| !command.is_empty()).collect(),
    }
}

/// A typed line is divided at `;` as in the GTK client, but never inside what is said or written.
pub fn parse_line(line: &str) -> Result<Vec<Action>, String> {
    let is_prose = |part: &str| {
        let part = part.trim_start().to_lowercase();
        password_command(&part).is_some()
            || part.split_once(' ').is_some_and(|(command, _)| PROSE.contains(&command))
            || part.starts_with("use_skill inscription ")
    };
    let mut starts = [0].into_iter().chain(line.match_indices(';').map(|(at, _)| at + 1));
    let parts = match (split_line(line), starts.find(|&start| is_prose(&line[start..]))) {
        (parts, Some(start)) if parts.len() > 1 || start == 0 => {
            split_line(&line[..start]).into_iter().chain([line[start..].trim()]).collect()
        }
        (parts, _) => parts,
    };
    let parse = |(index, part): (usize, &str)| match Action::parse(part) {
        Ok(Action::Send(text)) if text.len() > MAX_COMMAND_LEN => {
            Err(TooLong::Command(text.len()).to_string())
        }
        Ok(action) if index > 0 && action.reaches_outside() => {
            Err(format!("`{part}` must begin its line."))
        }
        parsed => parsed.map_err(|usage| format!("Not understood: {usage}.")),
    };
    parts.into_iter().enumerate().map(parse).collect()
}
