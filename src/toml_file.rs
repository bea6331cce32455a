//! TOML that people edit by hand, with errors that point at the place.

use std::io;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, ensure};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::text::Text;

/// A fault in a file, laid out as a compiler would.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Diagnostic(String);

pub type Value<'a> = Spanned<DeValue<'a>>;

pub type Entries<'t, 'a> = Vec<(&'t Spanned<DeString<'a>>, &'t Value<'a>)>;
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<String>;
type Apply<'a> = &'a mut dyn FnMut(TomlFile, &DeTable) -> Result<(), Diagnostic>;

/// Files of one sort, each of which `extends` another: keymaps, or themes.
pub struct Family {
    pub noun: &'static str,
    /// Names and sources. Every other file lies on the first, so that it need not be complete.
    pub shipped: &'static [(&'static str, &'static str)],
}

impl Family {
    const DEEPEST: usize = 8;

    /// Applies each file, the lowest first. `name` is a shipped one's, or a path relative to `folder`.
    pub fn load(
        &self,
        name: &str,
        folder: &Path,
        read: ReadFile,
        apply: Apply,
    ) -> anyhow::Result<()> {
        self.load_at_depth(name, folder, read, apply, 0)
    }

    fn load_at_depth(
        &self,
        name: &str,
        folder: &Path,
        read: ReadFile,
        apply: Apply,
        depth: usize,
    ) -> anyhow::Result<()> {
        let (noun, path) = (self.noun, folder.join(name));
        ensure!(
            depth <= Self::DEEPEST,
            "the {noun} {name} extends itself, directly or through others; remove an `extends`"
        );
        let source =
            match self.shipped.iter().find(|(shipped, _)| shipped.eq_ignore_ascii_case(name)) {
                Some((_, source)) => (*source).to_owned(),
                None => read(&path).with_context(|| {
                    let shipped: Vec<_> = self.shipped.iter().map(|(name, _)| *name).collect();
                    format!(
                        "cannot read the {noun} {} (built in: {})",
                        path.display(),
                        shipped.join(", ")
                    )
                })?,
            };
        let file = TomlFile { name: &path.to_string_lossy(), source: &source };
        let document = file.parse()?;
        let setting = |wanted: &str| {
            document
                .iter()
                .find(|(key, _)| setting_name(key.get_ref()) == wanted)
                .map(|(_, value)| value)
        };
        setting("version").map(|version| file.version(version)).transpose()?;

        let lowest = self
            .shipped
            .first()
            .map(|(lowest, _)| *lowest)
            .filter(|lowest| !lowest.eq_ignore_ascii_case(name));
        if let Some(base) = setting("extends").map(|base| file.string(base)).transpose()?.or(lowest)
        {
            self.load_at_depth(
                base.trim(),
                path.parent().unwrap_or(folder),
                read,
                apply,
                depth + 1,
            )?;
        }
        Ok(apply(file, &document)?)
    }
}

pub fn in_file_order<'t, 'a>(table: &'t DeTable<'a>) -> Entries<'t, 'a> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

#[derive(Clone, Copy)]
pub struct TomlFile<'a> {
    pub name: &'a str,
    pub source: &'a str,
}

impl<'a> TomlFile<'a> {
    pub fn parse(self) -> Result<DeTable<'a>, Diagnostic> {
        DeTable::parse(self.source).map(Spanned::into_inner).map_err(|error| {
            self.error(error.span().unwrap_or_default(), "this is not valid TOML", error.message())
        })
    }

    pub fn error(self, span: Range<usize>, title: &str, advice: &str) -> Diagnostic {
        let (name, title, advice) =
            (Text::clean(self.name), Text::clean(title), Text::clean(advice));
        let excerpt = Snippet::source(self.source)
            .path(name.as_str())
            .annotation(AnnotationKind::Primary.span(span).label(advice.as_str()));
        let report = Level::ERROR.no_name().primary_title(title.as_str()).element(excerpt);
        Diagnostic(Renderer::plain().render(&[report]))
    }

    /// The error for a word that is none of the `known` ones. `what` says which kind of word.
    pub fn unknown<'k>(
        self,
        span: Range<usize>,
        what: &str,
        word: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Diagnostic {
        self.error(span, &format!("unknown {what} `{word}`"), &suggestion(word, known))
    }

    pub fn string<'v>(self, value: &'v Value) -> Result<&'v str, Diagnostic> {
        value.get_ref().as_str().ok_or_else(|| self.mismatch(value, "text in quotes"))
    }

    pub fn table<'t, 'v>(self, value: &'t Value<'v>) -> Result<Entries<'t, 'v>, Diagnostic> {
        value
            .get_ref()
            .as_table()
            .map(in_file_order)
            .ok_or_else(|| self.mismatch(value, "a table of `key = value`"))
    }

    pub fn boolean(self, value: &Value) -> Result<bool, Diagnostic> {
        value.get_ref().as_bool().ok_or_else(|| self.mismatch(value, "true or false"))
    }

    pub fn number(self, value: &Value, most: u32) -> Result<u32, Diagnostic> {
        let integer = value.get_ref().as_integer();
        let number =
            integer.and_then(|integer| u32::from_str_radix(integer.as_str(), integer.radix()).ok());
        let expected = || self.mismatch(value, &format!("a whole number from 0 to {most}"));
        number.filter(|&number| number <= most).ok_or_else(expected)
    }

    /// One of an enum's names, in any letter case. A name such as `256` needs no quotes.
    pub fn choice<T: clap::ValueEnum>(self, value: &Value) -> Result<T, Diagnostic> {
        let word = match value.get_ref().as_integer() {
            Some(integer) => integer.as_str(),
            None => self.string(value)?.trim(),
        };
        T::from_str(word, true).map_err(|_| {
            let names: Vec<_> =
                T::value_variants().iter().filter_map(T::to_possible_value).collect();
            self.unknown(value.span(), "value", word, names.iter().map(|name| name.get_name()))
        })
    }

    /// Checks the optional `version` key, which is 1 in every file so far.
    pub fn version(self, value: &Value) -> Result<(), Diagnostic> {
        match self.number(value, u32::MAX)? {
            1 => Ok(()),
            _ => Err(self.error(
                value.span(),
                "unknown format version",
                "this glyphfire reads version 1",
            )),
        }
    }

    pub fn mismatch(self, value: &Value, expected: &str) -> Diagnostic {
        self.error(value.span(), "this value is of the wrong kind", &format!("write {expected}"))
    }
}

/// A setting's name without the differences that people do not mean: letter case, and `_` for `-`.
pub fn setting_name(key: &str) -> String {
    key.trim().to_lowercase().replace('_', "-")
}

pub fn suggestion<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word = word.to_lowercase();
    let nearest = known.iter().map(|name| (strsim::osa_distance(&word, name), name)).min();
    match nearest {
        Some((distance, name)) if distance <= word.len().div_ceil(3) => {
            format!("did you mean `{name}`?")
        }
        _ => format!("expected one of: {}", known.join(", ")),
    }
}
