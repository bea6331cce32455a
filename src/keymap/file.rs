//! Reads one keymap file: its entries, and the scripts that it names.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use strum::VariantArray;
use toml::Spanned;
use toml::de::{DeString, DeValue};

use super::Mode;
use crate::action::{Action, actions, yielding_action};
use crate::protocol::Direction;
use crate::script::{ScriptFile, shipped};
use crate::terminal::key::{Key, UnknownKey};
use crate::text::toml_file::{
    Diagnostic, ReadFile, Source, TomlFile, Value, in_file_order, members, nearest, setting_name,
    suggestion, without_bom,
};
use crate::text::user_file;

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

const SETTINGS: [&str; 3] = ["extends", "script", "version"];

pub struct Entry {
    pub mode: Mode,
    pub keys: Vec<Key>,
    /// The binding's steps and text; `None` if the entry unbinds.
    pub binding: Option<(Vec<Action>, String)>,
    pub key_span: Range<usize>,
    /// One for each step.
    pub step_spans: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<Entry>,
    pub scripts: Vec<ScriptFile>,
}

pub fn parse(source: &Source, read: ReadFile) -> Result<Contents> {
    let (file, mut contents) = (source.file(), Contents::default());
    for (key, value) in in_file_order(&file.parse()?) {
        let name = setting_name(key.get_ref());
        match name.parse().ok() {
            Some(mode) => {
                for (name, value) in file.table(value)? {
                    contents.entries.push(entry(file, mode, name, value)?);
                }
            }
            None if name == "script" => {
                let folder = source.path.parent().unwrap_or(Path::new(""));
                for name in members(value) {
                    contents.scripts.push(script(file, name, folder, read)?);
                }
            }
            None if SETTINGS.contains(&name.as_str()) => {}
            None if sequence(key.get_ref()).is_ok() => {
                let advice = "put a line `[play]` above it";
                return Err(file.error(key.span(), "this binding is in no table", advice));
            }
            None => {
                let known = Mode::VARIANTS.iter().map(|mode| mode.name()).chain(SETTINGS);
                return Err(file.unknown(key.span(), "table", key.get_ref(), known));
            }
        }
    }
    Ok(contents)
}

fn script(file: TomlFile, value: &Value, folder: &Path, read: ReadFile) -> Result<ScriptFile> {
    let name = file.string(value)?.trim();
    if let Some(script) = shipped::find(name) {
        return Ok(script);
    }
    let path = user_file::resolve(folder, name);
    let source = read(&path).map_err(|error| {
        let stem = Path::new(name).with_extension("").to_string_lossy().to_lowercase();
        let advice = match path.extension() {
            _ if error.kind() != ErrorKind::NotFound => "it is named here".into(),
            None if !name.contains('/') => suggestion(name, shipped::names()),
            _ if shipped::find(&stem).is_some() => {
                format!("for the shipped script, write `{stem}`, with no `.lua`")
            }
            _ => "write its path from this keymap's folder, or from `~/`".into(),
        };
        let title = format!("cannot read the script {}: {error}", path.display());
        file.error(value.span(), &title, &advice)
    })?;
    Ok(ScriptFile { name: path.display().to_string(), source: without_bom(&source).into() })
}

fn entry(file: TomlFile, mode: Mode, name: &Spanned<DeString>, value: &Value) -> Result<Entry> {
    let keys = keys(file, name)?;
    let mut entry = Entry { mode, keys, binding: None, key_span: name.span(), step_spans: vec![] };
    if value.get_ref().as_bool() != Some(false) {
        let steps = members(value).iter().map(|member| step(file, mode, member));
        let (steps, texts): (_, Vec<String>) = steps.collect::<Result<_, _>>()?;
        entry.binding = Some((steps, texts.join("; ")));
        entry.step_spans = members(value).iter().map(Spanned::span).collect();
    }
    Ok(entry)
}

/// The keys that the name of an entry stands for.
pub fn sequence(name: &str) -> Result<Vec<Key>, UnknownKey> {
    name.split_whitespace().map(str::parse).collect()
}

fn keys(file: TomlFile, name: &Spanned<DeString>) -> Result<Vec<Key>> {
    match sequence(name.get_ref()) {
        Ok(keys) if keys.is_empty() => {
            Err(file.error(name.span(), "no key is named", "the space bar is `space`"))
        }
        Ok(keys) => Ok(keys),
        Err(UnknownKey(word)) if SETTINGS.contains(&setting_name(&word).as_str()) => {
            let title = format!("`{word}` is a setting, not a key");
            Err(file.error(name.span(), &title, "move it above the first table"))
        }
        Err(UnknownKey(word)) => {
            Err(file.error(name.span(), &format!("unknown key `{word}`"), &suggest_key(&word)))
        }
    }
}

/// Suggests a spelling for a name such as `crtl-pagup`, correcting each part separately.
fn suggest_key(word: &str) -> String {
    let corrected = || {
        let mut parts: Vec<&str> = word.split(['-', '+']).collect();
        let (last, modifiers) = parts.split_last_mut()?;
        for part in modifiers {
            *part = match part.eq_ignore_ascii_case("control") {
                true => "ctrl",
                false => nearest(part, ["ctrl", "alt", "shift"])?,
            };
        }
        if last.parse::<Key>().is_err() {
            *last = nearest(last, Key::names())?;
        }
        Some(format!("did you mean `{}`?", parts.join("-")))
    };
    corrected().unwrap_or_else(|| {
        "write a key such as a, ctrl-a, shift-up, F1 or kp7, and spaces within a sequence".into()
    })
}

/// Parses one step of a binding into its action and its text.
fn step(file: TomlFile, mode: Mode, value: &Value) -> Result<(Action, String)> {
    let form = match value.get_ref() {
        DeValue::String(line) => return Ok((command(file, mode, value)?, line.trim().into())),
        DeValue::Table(form) if form.len() == 1 => form.iter().next(),
        _ => None,
    };
    let Some((kind, text)) = form else {
        let forms =
            r#""a command", { edit = "text" }, { lua = "function" }, a list of those, or false"#;
        return Err(file.mismatch(value, forms));
    };
    match (setting_name(kind.get_ref()).as_str(), file.string(text)?) {
        ("edit", text) => Ok((Action::Command(text.into()), text.into())),
        ("lua", call) => match call.trim() {
            "" => Err(file.mismatch(text, "the name of a function")),
            call => Ok((Action::Lua(call.into()), format!("lua {call}"))),
        },
        _ => Err(file.unknown(kind.span(), "kind of binding", kind.get_ref(), ["edit", "lua"])),
    }
}

fn command(file: TomlFile, mode: Mode, value: &Value) -> Result<Action> {
    let line = file.string(value)?;
    let unknown =
        |advice: &str| file.error(value.span(), &format!("unknown action `{line}`"), advice);
    match Action::parse(line) {
        Ok(Action::Send(_))
            if mode != Mode::Play
                && let Some(spec) = yielding_action(line) =>
        {
            let title = format!("`{}` works only on the map", spec.name);
            Err(file.error(value.span(), &title, "move it to [play]"))
        }
        // Only in play can an unknown action be sent to the server as a command.
        Ok(Action::Send(_)) if mode != Mode::Play => {
            Err(unknown(&suggestion(line, actions().map(|spec| spec.name))))
        }
        Ok(step) => Ok(step),
        Err(bad) if bad.argument.contains("DIRECTION") => {
            let lines =
                Direction::ALL.map(|direction| format!("{} {}", bad.name, direction.name()));
            Err(unknown(&suggestion(line, lines.iter().map(String::as_str))))
        }
        Err(bad) => Err(unknown(&bad.to_string())),
    }
}
