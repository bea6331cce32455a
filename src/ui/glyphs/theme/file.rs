//! Reads theme files, each on top of the one that it extends.

use std::path::Path;

use itertools::Itertools;
use ratatui::style::Color;
use strum::{VariantArray, VariantNames};
use unicode_width::UnicodeWidthChar;
use wildmatch::WildMatch;

use super::{Layer, Limits, Mark, Paint, PaletteEntry, Special, Theme, ink};
use crate::faces::Class;
use crate::text::Text;
use crate::text::toml_file::{
    Diagnostic, LayeredFiles, ReadFile, TomlFile, Value, in_file_order, setting_name,
};

const THEMES: LayeredFiles = LayeredFiles {
    noun: "theme",
    shipped: &[
        ("dark", include_str!("../themes/dark.toml")),
        ("light", include_str!("../themes/light.toml")),
        ("colorblind", include_str!("../themes/colorblind.toml")),
        ("colorblind-light", include_str!("../themes/colorblind-light.toml")),
        ("ascii", include_str!("../themes/ascii.toml")),
    ],
};

/// The names that follow the terminal, and their themes for a dark and for a light background.
const PAIRS: [(&str, [&str; 2]); 2] =
    [("auto", ["dark", "light"]), ("colorblind", ["colorblind", "colorblind-light"])];

const SETTINGS: [&str; 6] = ["extends", "version", "background", "foreground", "ascii", "colors"];
const RULE_TABLES: [&str; 4] = ["special", "class", "kind", "face"];

/// As [`load`], but also takes the names that follow the terminal. `is_light` is the first guess.
pub fn choose(
    name: &str,
    folder: &Path,
    is_light: bool,
    limits: Limits,
    read: ReadFile,
) -> anyhow::Result<Theme> {
    let pair = PAIRS.iter().find(|pair| pair.0.eq_ignore_ascii_case(name)).map(|pair| pair.1);
    let name = pair.map_or(name, |pair| pair[usize::from(is_light)]);
    Ok(Theme { pair, ..load(name, folder, limits, read)? })
}

/// `name` is a shipped theme's, or a path relative to `folder`.
pub fn load(name: &str, folder: &Path, limits: Limits, read: ReadFile) -> anyhow::Result<Theme> {
    Ok(read_layers(name, folder, limits, read)?.made_legible())
}

fn read_layers(name: &str, folder: &Path, limits: Limits, read: ReadFile) -> anyhow::Result<Theme> {
    let mut theme = Theme { limits, ..Theme::default() };
    for name in ink::HUES {
        theme.define(name, Color::Reset);
    }
    for source in THEMES.chain(name, folder, read)? {
        theme.read(source.file())?;
    }
    Ok(theme)
}

impl Theme {
    /// The theme for the terminal's real background, if this one follows the terminal.
    pub fn on(&self, background: [u8; 3]) -> Option<Self> {
        let name = self.pair?[usize::from(ink::is_light(background))];
        let no_files = |_: &Path| Err(std::io::ErrorKind::NotFound.into());
        let theme = read_layers(name, Path::new(""), self.limits, &no_files).ok()?;
        Some(Self { background, pair: self.pair, ..theme }.made_legible())
    }

    fn made_legible(mut self) -> Self {
        for entry in &mut self.palette {
            entry.for_creatures =
                ink::legible(entry.colour, self.background, ink::MIN_CREATURE_CONTRAST);
            entry.colour = ink::legible(entry.colour, self.background, ink::MIN_CONTRAST);
        }
        self
    }

    /// Adds or replaces a palette entry and returns its index. An empty name always adds.
    fn define(&mut self, name: &str, colour: Color) -> usize {
        let entry = PaletteEntry { name: name.into(), colour, for_creatures: colour };
        let known = self.palette.iter().position(|known| known.name == name && !name.is_empty());
        match known {
            Some(index) => self.palette[index] = entry,
            None => self.palette.push(entry),
        }
        known.unwrap_or(self.palette.len() - 1)
    }

    fn read(&mut self, file: TomlFile) -> Result<(), Diagnostic> {
        let document = file.parse()?;
        let mut entries = in_file_order(&document);
        // Rules name colours, wherever in the file those are defined.
        entries.sort_by_key(|(key, _)| setting_name(key.get_ref()) != "colors");
        let (mut layer, known) = (Layer::default(), SETTINGS.into_iter().chain(RULE_TABLES));
        for (key, value) in entries {
            let solid = || {
                ink::rgb(colour(file, value)?)
                    .ok_or_else(|| file.mismatch(value, "a colour such as \"#1c1c1c\""))
            };
            match setting_name(key.get_ref()).as_str() {
                "extends" | "version" => {}
                "background" => self.background = solid()?,
                "foreground" => self.foreground = solid()?,
                "ascii" => self.limits.ascii |= file.boolean(value)?,
                "colors" => {
                    for (name, value) in file.table(value)? {
                        self.define(&setting_name(name.get_ref()), colour(file, value)?);
                    }
                }
                table if RULE_TABLES.contains(&table) => {
                    self.read_rules(file, table, value, &mut layer)?
                }
                _ => return Err(file.unknown(key.span(), "key", key.get_ref(), known)),
            }
        }
        self.layers.push(layer);
        Ok(())
    }

    fn read_rules(
        &mut self,
        file: TomlFile,
        table: &str,
        rules: &Value,
        layer: &mut Layer,
    ) -> Result<(), Diagnostic> {
        for (key, value) in file.table(rules)? {
            let (name, mark) = (setting_name(key.get_ref()), self.read_mark(file, value)?);
            let unknown = |known: Vec<&str>| file.unknown(key.span(), table, key.get_ref(), known);
            match table {
                "special" => {
                    let special = name.parse().map_err(|_| unknown(Special::VARIANTS.into()))?;
                    self.specials.insert(special, mark.over(self.special(special)));
                }
                "class" => {
                    let known = || Class::VARIANTS.iter().map(|class| class.name()).collect();
                    layer.classes.insert(name.parse().map_err(|_| unknown(known()))?, mark);
                }
                // The first file is the one that says which kinds there are.
                "kind" if self.layers.is_empty() || self.knows_kind(&name) => {
                    layer.kinds.insert(name, mark);
                }
                "kind" => {
                    let kinds = self.layers.iter().flat_map(|layer| layer.kinds.keys());
                    return Err(unknown(kinds.map(String::as_str).sorted_unstable().collect()));
                }
                _ => {
                    layer.faces.push((WildMatch::new_case_insensitive(key.get_ref().trim()), mark))
                }
            }
        }
        Ok(())
    }

    fn read_mark(&mut self, file: TomlFile, rule: &Value) -> Result<Mark, Diagnostic> {
        let mut mark = Mark::default();
        let is_ascii = |chars: &[char; 2]| chars.iter().all(char::is_ascii);
        for (key, value) in file.table(rule)? {
            match setting_name(key.get_ref()).as_str() {
                "glyph" => mark.glyph = Some(chars(file, value)?),
                "ascii" if is_ascii(&chars(file, value)?) => mark.ascii = Some(chars(file, value)?),
                "ascii" => return Err(file.mismatch(value, "ASCII characters")),
                "color" | "colour" => mark.paint = Some(self.read_paint(file, value)?),
                "bold" => mark.bold = Some(file.boolean(value)?),
                _ => {
                    let known = ["glyph", "ascii", "color", "bold"];
                    return Err(file.unknown(key.span(), "key", key.get_ref(), known));
                }
            }
        }
        mark.ascii = mark.ascii.or(mark.glyph.filter(is_ascii));
        Ok(mark)
    }

    fn read_paint(&mut self, file: TomlFile, value: &Value) -> Result<Paint, Diagnostic> {
        let name = value.get_ref().as_str().map(setting_name).filter(|name| !name.is_empty());
        Ok(match self.palette.iter().position(|entry| Some(&entry.name) == name.as_ref()) {
            _ if name.as_deref() == Some("picture") => Paint::Picture,
            Some(index) => Paint::Palette(index),
            None => Paint::Palette(self.define("", colour(file, value)?)),
        })
    }
}

fn colour(file: TomlFile, value: &Value) -> Result<Color, Diagnostic> {
    let Some(text) = value.get_ref().as_str().map(str::trim) else {
        return Ok(Color::Indexed(file.number(value, 255)? as u8));
    };
    let advice = "write a name from [colors], a CSS name, \"#rrggbb\", or a number up to 255";
    match (text.parse(), csscolorparser::parse(text).map(|colour| colour.to_rgba8())) {
        _ if text.eq_ignore_ascii_case("default") => Ok(Color::Reset),
        (Ok(index), _) => Ok(Color::Indexed(index)),
        (_, Ok([red, green, blue, _])) => Ok(Color::Rgb(red, green, blue)),
        _ => Err(file.error(value.span(), &format!("unknown colour `{text}`"), advice)),
    }
}

/// A wide or a combining character would shift the rest of its row.
fn chars(file: TomlFile, value: &Value) -> Result<[char; 2], Diagnostic> {
    let text = file.string(value)?;
    let is_narrow =
        *Text::clean(text) == *text && text.chars().all(|character| character.width() == Some(1));
    let advice = "write one or two characters, each one column wide";
    match *text.chars().collect::<Vec<_>>() {
        [only] if is_narrow => Ok([only, ' ']),
        [left, right] if is_narrow => Ok([left, right]),
        _ => Err(file.error(value.span(), "this glyph has the wrong width", advice)),
    }
}
