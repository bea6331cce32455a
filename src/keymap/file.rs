//! Reads keymap files, each on top of the one that it extends.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeValue};

use super::action::{Action, Step, actions};
use super::{Keymap, Mode};
use crate::geometry::Direction;
use crate::key::{Key, UnknownKey};
use crate::toml_file::{Diagnostic, Family, ReadFile, TomlFile, Value, setting_name, suggestion};

const KEYMAPS: Family =
    Family { noun: "keymap", shipped: &[("default", include_str!("../../keymaps/default.toml"))] };

/// `name` is a shipped keymap's, or a path relative to `folder`.
pub fn load(name: &str, folder: &Path, read: ReadFile) -> anyhow::Result<Keymap> {
    let mut keymap = Keymap::default();
    KEYMAPS.load(name, folder, read, &mut |file, document| {
        for (key, value) in document {
            let name = setting_name(key.get_ref());
            match Mode::NAMED.iter().find(|(_, known)| *known == name) {
                Some(&(mode, _)) => bind_table(&mut keymap, file, mode, value)?,
                None if name == "extends" || name == "version" => {}
                None => {
                    let known = Mode::NAMED.iter().map(|(_, name)| *name).chain(["extends"]);
                    return Err(file.unknown(key.span(), "table", key.get_ref(), known));
                }
            }
        }
        Ok(())
    })?;
    Ok(keymap)
}

fn bind_table(
    keymap: &mut Keymap,
    file: TomlFile,
    mode: Mode,
    table: &Value,
) -> Result<(), Diagnostic> {
    for (name, value) in file.table(table)? {
        let keys = keys(file, name)?;
        match value.get_ref() {
            DeValue::Boolean(false) => keymap.unbind(mode, &keys),
            DeValue::String(line) => {
                keymap.bind(mode, keys, vec![step(file, mode, value)?], line.trim().into())
            }
            DeValue::Array(lines) => {
                let steps =
                    lines.iter().map(|line| step(file, mode, line)).collect::<Result<_, _>>()?;
                let text: Vec<_> =
                    lines.iter().filter_map(|line| line.get_ref().as_str()).collect();
                keymap.bind(mode, keys, steps, text.join("; "));
            }
            DeValue::Table(form)
                if form.len() == 1
                    && let Some((_, text)) =
                        form.iter().find(|(key, _)| setting_name(key.get_ref()) == "edit") =>
            {
                let text = file.string(text)?;
                keymap.bind(
                    mode,
                    keys,
                    vec![Step::Action(Action::Command(text.into()))],
                    text.into(),
                );
            }
            _ => {
                return Err(file.mismatch(
                    value,
                    r#""a command", a list of them, { edit = "text" } or false"#,
                ));
            }
        }
    }
    Ok(())
}

fn keys(file: TomlFile, name: &Spanned<DeString>) -> Result<Vec<Key>, Diagnostic> {
    let keys: Result<Vec<Key>, _> = name.get_ref().split_whitespace().map(str::parse).collect();
    match keys {
        Ok(keys) if keys.is_empty() => {
            Err(file.error(name.span(), "no key is named", "the space bar is `space`"))
        }
        Ok(keys) => Ok(keys),
        Err(UnknownKey(word)) => {
            let examples = ["ctrl-a", "alt-a", "shift-up", "F1", "kp7"];
            Err(file.unknown(name.span(), "key", &word, Key::names().chain(examples)))
        }
    }
}

fn step(file: TomlFile, mode: Mode, value: &Value) -> Result<Step, Diagnostic> {
    let line = file.string(value)?;
    let unknown =
        |advice: &str| file.error(value.span(), &format!("unknown action `{line}`"), advice);
    match Step::parse(line) {
        // Only in play is there a server to pass the rest to.
        Ok(Step::Server(_)) if mode != Mode::Play => {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keymap::Lookup;

    fn parse(source: &str) -> Result<Keymap, String> {
        load("mine.toml", Path::new(""), &|_| Ok(source.into())).map_err(|error| error.to_string())
    }

    fn bound(keymap: &Keymap, keys: &str) -> String {
        let keys: Vec<Key> = keys.split(' ').map(|key| key.parse().unwrap()).collect();
        match keymap.lookup(&[Mode::Play], &keys) {
            Lookup::Bound(binding) => binding.text.clone(),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn own_bindings_lie_over_the_default_ones() {
        let source = "\u{feff}Extends = 'Default'\r\n[PLAY]\r\nf1 = 'cast frost'\r\n'a s' = ['search', 'disarm']\r\nd = false";
        let keymap = parse(source).unwrap();
        let found = ["F1", "a", "a s", "d", "h", "ctrl-z"].map(|keys| bound(&keymap, keys));
        assert_eq!(
            found,
            ["cast frost", "Pending", "search; disarm", "Unbound", "move west", "suspend"]
        );
    }

    #[test]
    fn misspelt_direction_gets_its_place_and_a_suggestion() {
        let error = parse("[play]\nk = 'move nort'").unwrap_err();
        assert!(
            error.contains("mine.toml:2:5") && error.contains("did you mean `move north`?"),
            "{error}"
        );
    }

    #[test]
    fn keymap_that_extends_itself_is_refused() {
        assert!(parse("extends = 'mine.toml'").unwrap_err().contains("extends itself"));
    }
}
