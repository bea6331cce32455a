//! The files that people edit and pass around. The first byte says which sort the rest is.

use std::path::Path;

use super::checks::assert_harmless;
use crate::cli::config::{Config, with_settings};
use crate::faces::Atlas;
use crate::keymap::document::{Document, Meaning};
use crate::keymap::{self, Keymap, Lookup, Mode};
use crate::storage::Setting;
use crate::terminal::key::{Code, Key};
use crate::text::toml_file::TomlFile;
use crate::ui::glyphs::Glyphs;
use crate::ui::glyphs::theme::{self, Limits, Theme};

const KEYMAP: u8 = b'k';
const THEME: u8 = b't';
const ATLAS: u8 = b'a';
const CONFIG: u8 = b'c';

const NAME: &str = "mine.toml";

thread_local!(static STOCK: (Atlas, Theme) = (Atlas::builtin(), load_theme("").unwrap()));

pub fn run(input: &[u8]) {
    let Some((&sort, text)) = input.split_first() else { return };
    let text = &*String::from_utf8_lossy(text);
    match sort {
        KEYMAP => check_keymap(text),
        THEME if let Ok(theme) = load_theme(text) => {
            check_glyphs(STOCK.with(|stock| stock.0.clone()), theme)
        }
        ATLAS if let Ok(atlas) = Atlas::parse(text.into()) => {
            check_glyphs(atlas, STOCK.with(|stock| stock.1.clone()))
        }
        CONFIG => check_config(text),
        _ => {}
    }
}

fn load_theme(text: &str) -> anyhow::Result<Theme> {
    theme::load(NAME, Path::new(""), Limits::default(), &|_| Ok(text.into()))
}

fn check_glyphs(atlas: Atlas, theme: Theme) {
    let glyphs = Glyphs::new(atlas, theme);
    for (face, layer) in [("quern.111", None), ("quern.x12", Some(6)), ("wall_A.111", Some(2))] {
        let told = glyphs.explain(face, layer);
        assert_harmless(&serde_json::to_string(&told).unwrap());
        assert_harmless(&[told.glyph, told.kind, told.color].concat());
    }
}

/// A file that loads still does after `bind`, and has the binding.
fn check_keymap(source: &str) {
    let load = |text: &str| -> anyhow::Result<Keymap> {
        Ok(keymap::check(NAME, Path::new(""), &|_| Ok(text.into()))?.keymap)
    };
    if load(source).is_err() {
        return;
    }
    let Ok(mut document) = Document::parse(TomlFile { name: NAME, source }) else { return };
    let key = Key::plain(Code::Char('a'));
    document.set(Mode::Play, key, Some(&Meaning::command("sift")));
    let text = document.to_string();
    let found =
        load(&text).unwrap_or_else(|error| panic!("{error:#}")).lookup(&[Mode::Play], &[key]);
    assert!(matches!(found, Lookup::Bound(binding) if binding.text == "sift"), "{text}");
}

fn check_config(source: &str) {
    let file = TomlFile { name: NAME, source };
    if let Ok(source) = &with_settings(file, &[("mouse", Setting::Switch(true))]) {
        let config = Config::parse(TomlFile { source, ..file }).unwrap();
        assert_eq!(config.mouse, Some(true), "{source}");
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let keymap = "version = 1\nextends = \"wasd\"\n[play]\n# Mine\na = [\"aply\", { edit = \"say \" }]\n\
        \"q ctrl-i\" = { lua = \"eat()\" }\n\"shift-1\" = \"north; south\"\nx = false\n[List]\nj = \"next\"\n";
    let inline_keymap = "\u{feff}play = { \"a b\" = \"slot 1\" }\r\nPLAY.b.edit = \"x\"\r\n# End";
    let theme = "extends = \"light\"\nbackground = \"#fff\"\n[colors]\nflour = 230\n[class]\n\
        wall = { glyph = \"▒▒\", ascii = \"#\", color = \"flour\", bold = true }\n\
        [face]\n\"quern.*\" = { glyph = \"o\", color = \"picture\" }\n[special]\ndark = { color = 1 }\n";
    let atlas = "# glyphfire atlas, format 1\n\
        quern.111\t1dffe661\t2x3\tliving\tcreature\t-\ty\t-\t5ca62f\tquern\n\
        wall_B.111\t00000001\t1x1\titem\titem\tweapon\tn\t-\te8100f\tstone wall\n";
    let config = "server = \"marches.test:99\"\nMouse = false # no\ncolors = 256\nmax_rate = 9600\n\
        via = \"ssh://ada@relay.test:22\"\non-drop = [\"hide\"]\ncamera = \"centred\"\nlow-food = 0x10\n";
    [(KEYMAP, keymap), (KEYMAP, inline_keymap), (THEME, theme), (ATLAS, atlas), (CONFIG, config)]
        .map(|(sort, text)| [&[sort], text.as_bytes()].concat())
        .into()
}
