//! `glyphfire keys`. Each command gives its output, and puts its remarks on stderr.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use strum::VariantArray;

use super::settings::Settings;
use crate::game::profile::Owner;
use crate::keymap::document::Document;
use crate::keymap::gtk::{Translation, translate};
use crate::keymap::{self, Mode};
use crate::protocol::Address;
use crate::script::lua;
use crate::text::toml_file::TomlFile;
use crate::text::{Text, stderr, user_file};

pub fn list(settings: &Settings, server: Option<Address>) -> anyhow::Result<String> {
    let (flag, config) = (&settings.flags.character, &settings.config);
    let server = server.or(config.server.clone());
    ensure!(
        server.is_some() || flag.is_none(),
        "a character's keys depend on the server: glyphfire keys list HOST[:PORT] --character NAME"
    );
    let character = flag.clone().or(config.character.clone()).unwrap_or_default();
    let owner = server.map(|server| Owner { server: server.to_string(), character });
    let keymap = settings.key_files.load(owner.as_ref())?;

    let mut lines: Vec<_> =
        keymap.scripts().iter().map(|it| format!("script {}", it.name)).collect();
    for &mode in Mode::VARIANTS {
        lines.extend([String::new(), format!("[{}]", mode.name())]);
        for (keys, binding) in keymap.bindings(mode) {
            lines.push(match &binding.file {
                Some(file) => format!("{keys:<16} {:<32} # {}", binding.label(), file.display()),
                None => format!("{keys:<16} {}", binding.label()),
            });
        }
    }
    let lines = lines.iter().skip_while(|line| line.is_empty());
    Ok(lines.map(|line| format!("{}\n", Text::clean(line))).collect())
}

pub fn check(file: &str) -> anyhow::Result<String> {
    let checked = keymap::check(file, Path::new(""), &user_file::read_to_string)?;
    checked.keymap.scripts().iter().try_for_each(lua::check).map_err(anyhow::Error::msg)?;
    for warning in &checked.warnings {
        stderr::print(&format!("warning: {warning}"));
    }
    let bindings = Mode::VARIANTS.iter().map(|&mode| checked.keymap.bindings(mode).len());
    let verdict = match checked.warnings.len() {
        0 => "no warnings".into(),
        1 => "1 warning".into(),
        count => format!("{count} warnings"),
    };
    Ok(format!("{} loads: {} bindings, {verdict}\n", Text::clean(file), bindings.sum::<usize>()))
}

pub fn import(path: &Path) -> anyhow::Result<String> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let Translation { bindings, usual, notes } = translate(&bytes, &keymap::load_default()?);
    for (line, note) in &notes {
        stderr::print(&format!("{name}: line {line}: {note}"));
    }
    ensure!(
        notes.is_empty() || bindings.len() + usual.len() > 0,
        "no line of {name} could be used; name a `keys` file of the GTK client, in UTF-8"
    );
    let source = "version = 1\nextends = \"default\"\n";
    let mut document = Document::parse(TomlFile { name: "", source })?;
    for binding in &bindings {
        document.set(binding.mode, binding.key, Some(&binding.meaning));
    }
    let mut text = document.to_string();
    if !usual.is_empty() {
        text += "\n# These keys needed no entry, since the default keymap agrees:\n";
    }
    for row in usual.chunks(8) {
        let keys: Vec<_> = row.iter().map(|binding| binding.key).collect();
        text += &format!("#   {}\n", keymap::names(&keys));
    }
    Ok(text)
}
