//! Reads the lines of a `keys` file: `KEYSYM NUMBER FLAGS COMMAND`, and `! ROLE KEYSYM NUMBER`.

use termina::event::Modifiers;

use super::{Role, keysym};
use crate::keymap::Mode;
use crate::keymap::document::Meaning;
use crate::terminal::key::Key;
use crate::text::Text;

#[derive(Clone, Copy)]
pub struct Flags {
    pub plain: bool,
    pub held: Modifiers,
    pub any: bool,
    /// Marks a binding that came with the client. Only old clients wrote it.
    pub stock: bool,
}

pub struct Line {
    pub keysym: String,
    pub key: Key,
    /// `None` for a role.
    pub flags: Option<Flags>,
    pub mode: Mode,
    pub meaning: Meaning,
}

/// `None` if the line binds nothing.
pub fn parse(line: &str) -> Result<Option<Line>, String> {
    let line = Text::clean(line);
    let line = line.trim_start();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    if let Some(role) = line.strip_prefix('!') {
        return parse_role(role);
    }
    let (keysym, flags, command) = fields(line).ok_or("this is not `KEY NUMBER FLAGS COMMAND`")?;
    let (flags, is_edited) = parse_flags(flags)?;
    let key = keysym::key(keysym)?;
    let meaning = match command.trim_end() {
        "" if is_edited => Meaning::command("command"),
        text if is_edited && command.ends_with(' ') => Meaning::Edit(format!("{text} ")),
        text if is_edited => Meaning::Edit(text.into()),
        text if text.trim_matches([';', ' ']).is_empty() => {
            return Err("no command is given".into());
        }
        text => Meaning::of_line(text).map_err(|it| format!("`{text}` is not understood: {it}"))?,
    };
    Ok(Some(Line { keysym: keysym.into(), key, flags: Some(flags), mode: Mode::Play, meaning }))
}

/// Whether the line has the stock flag, which marks an old file. The line's key need not be valid.
pub fn is_stock(line: &str) -> bool {
    let flags = fields(line.trim_start()).and_then(|(_, flags, _)| parse_flags(flags).ok());
    !line.trim_start().starts_with(['#', '!']) && flags.is_some_and(|(flags, _)| flags.stock)
}

/// The key, the flags and the command.
fn fields(line: &str) -> Option<(&str, &str, &str)> {
    fn word(text: &str) -> (&str, &str) {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (word, rest.trim_start())
    }
    let (keysym, rest) = word(line);
    let (number, rest) = word(rest);
    let (flags, command) = word(rest);
    (number.parse::<i64>().is_ok() && !flags.is_empty()).then_some((keysym, flags, command))
}

/// Returns the flags, and whether the command is to be edited before it is sent.
fn parse_flags(letters: &str) -> Result<(Flags, bool), String> {
    let mut flags = Flags { plain: false, held: Modifiers::NONE, any: false, stock: false };
    let mut is_edited = false;
    for letter in letters.chars() {
        match letter.to_ascii_uppercase() {
            'N' => flags.plain = true,
            'F' => flags.held |= Modifiers::SHIFT,
            'R' => flags.held |= Modifiers::CONTROL,
            // Terminals send Meta as Alt.
            'L' | 'M' => flags.held |= Modifiers::ALT,
            'A' => flags.any = true,
            'S' => flags.stock = true,
            'E' => is_edited = true,
            _ => return Err(format!("`{letter}` is not one of the flags N F R L M A E S")),
        }
    }
    Ok((flags, is_edited))
}

fn parse_role(line: &str) -> Result<Option<Line>, String> {
    let mut words = line.split_whitespace();
    let (name, keysym) = words.next().zip(words.next()).ok_or("this is not `! ROLE KEY NUMBER`")?;
    let role = Role::named(name).ok_or_else(|| format!("`{name}` is not a role of a key"))?;
    let is_usual = matches!(
        (role, keysym.to_lowercase().split('_').next()),
        (Role::Fire, Some("shift"))
            | (Role::Run, Some("control"))
            | (Role::Alt | Role::Meta, Some("alt" | "meta"))
            | (_, Some("nosymbol" | "voidsymbol" | "(null)"))
    );
    if is_usual {
        return Ok(None);
    }
    let (mode, meaning) = role.binding().ok_or("a terminal has its own Alt and Meta keys")?;
    Ok(Some(Line { keysym: keysym.into(), key: keysym::key(keysym)?, flags: None, mode, meaning }))
}
