//! TOML that people edit by hand, with errors that point at the place.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, ensure};
use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::text::{Text, user_file};

/// A fault in a file, laid out as a compiler would.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Diagnostic(String);

pub type Value<'a> = Spanned<DeValue<'a>>;

pub type Entries<'t, 'a> = Vec<(&'t Spanned<DeString<'a>>, &'t Value<'a>)>;
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<String>;

/// Files of one sort, each of which `extends` another: keymaps, or themes.
pub struct LayeredFiles {
    pub noun: &'static str,
    /// The built-in files' names and sources. The first is the base of every other file.
    pub shipped: &'static [(&'static str, &'static str)],
}

/// One file of a [`LayeredFiles`].
pub struct Source {
    pub path: PathBuf,
    pub is_shipped: bool,
    name: String,
    text: Cow<'static, str>,
}

impl Source {
    pub fn file(&self) -> TomlFile<'_> {
        TomlFile { name: &self.name, source: &self.text }
    }
}

impl LayeredFiles {
    const MAX_DEPTH: usize = 8;

    /// The file and its bases, the lowest first. `name` is a shipped one's, or a path from `folder`.
    pub fn chain(&self, name: &str, folder: &Path, read: ReadFile) -> anyhow::Result<Vec<Source>> {
        let mut chain = Vec::new();
        let mut next = Some((name.to_owned(), folder.to_owned()));
        while let Some((name, folder)) = next {
            ensure!(
                chain.len() <= Self::MAX_DEPTH,
                "the {} {name} extends itself, directly or through others; remove an `extends`",
                self.noun
            );
            let source = self.open(&name, &folder, read)?;
            let lowest = self.shipped.first().map(|(lowest, _)| (*lowest).to_owned());
            let base = extends(source.file())?
                .or(lowest.filter(|lowest| !lowest.eq_ignore_ascii_case(&name)));
            next = base.map(|base| (base, source.path.parent().unwrap_or(&folder).to_owned()));
            chain.push(source);
        }
        chain.reverse();
        Ok(chain)
    }

    pub fn find_shipped(&self, name: &str) -> Option<&'static str> {
        let found = self.shipped.iter().find(|(shipped, _)| shipped.eq_ignore_ascii_case(name));
        found.map(|(_, text)| *text)
    }

    fn open(&self, name: &str, folder: &Path, read: ReadFile) -> anyhow::Result<Source> {
        let (path, shipped) = (user_file::resolve(folder, name), self.find_shipped(name));
        let text = match shipped {
            Some(text) => Cow::Borrowed(text),
            None => Cow::Owned(read(&path).with_context(|| {
                let shipped = self.shipped.iter().map(|(name, _)| name).join(", ");
                format!("cannot read the {} {} (built in: {shipped})", self.noun, path.display())
            })?),
        };
        Ok(Source { name: path.display().to_string(), path, is_shipped: shipped.is_some(), text })
    }
}

/// The file's `extends` value. The version is checked first, as that decides how to read the file.
fn extends(file: TomlFile) -> Result<Option<String>, Diagnostic> {
    let document = file.parse()?;
    let setting = |wanted: &str| {
        let found = document.iter().find(|(key, _)| setting_name(key.get_ref()) == wanted);
        found.map(|(_, value)| value)
    };
    setting("version").map(|version| file.version(version)).transpose()?;
    setting("extends").map(|base| Ok(file.string(base)?.trim().to_owned())).transpose()
}

/// The members of a list; any other value is a list of one.
pub fn members<'t, 'a>(value: &'t Value<'a>) -> &'t [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |members| members)
}

/// A file that can be changed and written back as its author wrote it.
pub struct Editable {
    pub toml: toml_edit::DocumentMut,
    // toml_edit drops a byte-order mark and carriage returns, so they are put back on writing.
    has_bom: bool,
    has_crlf: bool,
}

impl Editable {
    pub fn parse(file: TomlFile) -> Result<Self, Diagnostic> {
        let text = without_bom(file.source);
        let toml = text.parse().map_err(|error: toml_edit::TomlError| {
            TomlFile { source: text, ..file }.invalid(error.span(), error.message())
        })?;
        Ok(Self { toml, has_bom: text.len() < file.source.len(), has_crlf: text.contains("\r\n") })
    }
}

impl fmt::Display for Editable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bom = if self.has_bom { "\u{feff}" } else { "" };
        let newline = if self.has_crlf { "\r\n" } else { "\n" };
        formatter.write_str(bom)?;
        self.toml.to_string().lines().try_for_each(|line| write!(formatter, "{line}{newline}"))
    }
}

/// Without the byte-order mark that Windows editors add.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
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
        DeTable::parse(self.source)
            .map(Spanned::into_inner)
            .map_err(|error| self.invalid(error.span(), error.message()))
    }

    /// The parser may notice a wrong character only lines later, so such a one is reported first.
    fn invalid(self, span: Option<Range<usize>>, message: &str) -> Diagnostic {
        if self.source.contains('\0') {
            return Diagnostic(format!(
                "cannot read {}: {}",
                Text::clean(self.name),
                user_file::NOT_UTF8
            ));
        }
        let (span, advice) =
            misplaced_character(self.source).unwrap_or((span.unwrap_or_default(), message));
        self.error(span, "this is not valid TOML", advice)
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
        let table = value.get_ref().as_table().map(in_file_order);
        table.ok_or_else(|| self.mismatch(value, "a table of `key = value`"))
    }

    pub fn boolean(self, value: &Value) -> Result<bool, Diagnostic> {
        value.get_ref().as_bool().ok_or_else(|| self.mismatch(value, "true or false"))
    }

    pub fn number(self, value: &Value, max: u32) -> Result<u32, Diagnostic> {
        let integer = value.get_ref().as_integer();
        let number =
            integer.and_then(|integer| u32::from_str_radix(integer.as_str(), integer.radix()).ok());
        let wanted = format!("a whole number from 0 to {max}");
        let expected = || match integer {
            Some(_) => {
                self.error(value.span(), "this number is out of range", &format!("write {wanted}"))
            }
            None => self.mismatch(value, &wanted),
        };
        number.filter(|&number| number <= max).ok_or_else(expected)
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
        let advice = "this glyphfire reads version 1";
        match self.number(value, u32::MAX)? {
            1 => Ok(()),
            _ => Err(self.error(value.span(), "unknown format version", advice)),
        }
    }

    pub fn mismatch(self, value: &Value, expected: &str) -> Diagnostic {
        self.error(value.span(), "this value is of the wrong kind", &format!("write {expected}"))
    }
}

/// The first character that a word processor or a web page has put in place of a quote or a space,
/// and what to do about it. In a comment or a closed string, such a character is no fault.
fn misplaced_character(source: &str) -> Option<(Range<usize>, &'static str)> {
    toml_parser::Source::new(source).lex().find_map(|token| {
        let start = token.span().start();
        let text = source.get(start..token.span().end())?;
        let is_unclosed = |quote| !text.get(1..).is_some_and(|rest| rest.ends_with(quote));
        let (is_bare, is_open_string) = match token.kind() {
            TokenKind::Atom => (true, false),
            TokenKind::BasicString => (false, is_unclosed('"')),
            TokenKind::LiteralString => (false, is_unclosed('\'')),
            _ => return None,
        };
        text.char_indices().find_map(|(at, character)| {
            let advice = match character {
                '‘'..='‟' | '«' | '»' if is_bare || is_open_string => {
                    "this is a curly quote; type a straight one, \" or '"
                }
                _ if !is_bare || character.is_ascii() => return None,
                '\u{a0}' | '\u{202f}' => "this is a no-break space; type a plain one",
                '\u{200b}' | '\u{feff}' => "an invisible character is here; delete it",
                _ if character.is_whitespace() => "this is an unusual space; type a plain one",
                _ => return None,
            };
            Some((start + at..start + at + character.len_utf8(), advice))
        })
    })
}

/// A setting's name without the differences that people do not mean: letter case, and `_` for `-`.
pub fn setting_name(key: &str) -> String {
    key.trim().to_lowercase().replace('_', "-")
}

/// The known word that `word` is most like, if it is close enough to be a misspelling.
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let word = word.to_lowercase();
    let distances = known.into_iter().map(|name| (strsim::osa_distance(&word, name), name));
    distances.min().filter(|&(distance, _)| distance <= word.len().div_ceil(3)).map(|it| it.1)
}

pub fn suggestion<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(word, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of: {}", known.join(", ")),
    }
}
