//! The server's text as styled, wrapped lines.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::protocol::markup;
use crate::text::Text;
use crate::ui::style;
use crate::world::messages::Entry;

fn styled(spans: &[markup::Span], base: Style) -> Line<'static> {
    let span = |span: &markup::Span| {
        Span::styled(span.text.to_string(), style::emphasised(base, span.emphasis))
    };
    spans.iter().map(span).collect()
}

pub fn message(entry: &Entry) -> Vec<Line<'static>> {
    let base = style::message(entry.message.colour);
    let mut lines: Vec<Line> =
        entry.message.lines.iter().map(|spans| styled(spans, base)).collect();
    if let Some(last) = lines.last_mut().filter(|_| entry.count > 1) {
        last.push_span(Span::styled(format!(" (x{})", entry.count), style::QUIET));
    }
    lines
}

/// Text with markup, line for line.
pub fn page(text: &[Text]) -> Vec<Line<'static>> {
    markup::parse(text).iter().map(|spans| styled(spans, Style::new())).collect()
}

/// A description whose line breaks were meant for another width. A break stays only where it looks
/// meant: around a blank line or a rule, and before a label such as `Skills:`.
pub fn paragraphs(text: &[Text]) -> Vec<Line<'static>> {
    let has_words = |line: &Text| line.contains(char::is_alphanumeric);
    let is_labelled =
        |line: &Text| line.split_whitespace().next().is_some_and(|word| word.ends_with(':'));
    let paragraphs =
        text.chunk_by(|line, next| has_words(line) && has_words(next) && !is_labelled(next));
    let joined = paragraphs.map(|lines| {
        let lines = lines.iter().filter(|line| has_words(line));
        Text::clean(&lines.flat_map(|line| line.split_whitespace()).join(" "))
    });
    page(&joined.collect::<Vec<_>>())
}

/// Like [`wrap`], but if a table is too wide, its columns close up and its rows wrap with an indent.
pub fn wrap_tables(lines: &[Line], width: u16) -> Vec<Line<'static>> {
    let is_tabular = |line: &Line| line.to_string().trim().contains("   ");
    if !lines.iter().any(|line| line.width() > width.into() && is_tabular(line)) {
        return wrap(lines, width);
    }
    let wrap_line = |line: &Line| match is_tabular(line) {
        true => {
            let mut rows = wrap(&[without_padding(line)], width.saturating_sub(2));
            rows.iter_mut().skip(1).for_each(|row| row.spans.insert(0, "  ".into()));
            rows
        }
        false => wrap(std::slice::from_ref(line), width),
    };
    lines.iter().flat_map(wrap_line).collect()
}

/// Shortens each run of spaces to two.
fn without_padding(line: &Line) -> Line<'static> {
    let mut run = 0;
    let mut is_kept = |character: &char| {
        run = if *character == ' ' { run + 1 } else { 0 };
        run <= 2
    };
    let shorten = |span: &Span| {
        Span::styled(span.content.chars().filter(&mut is_kept).collect::<String>(), span.style)
    };
    line.iter().map(shorten).collect()
}

/// Breaks lines at spaces, and within a word only if it is longer than a row.
pub fn wrap(lines: &[Line], width: u16) -> Vec<Line<'static>> {
    let width = usize::from(width).max(2);
    let mut rows = Vec::new();
    for line in lines {
        let (mut row, mut used) = (Line::default(), 0);
        for span in line {
            for word in span.content.split_inclusive(' ') {
                let needs = word.trim_end().width();
                if used + needs > width && (1..=width).contains(&needs) {
                    rows.push(std::mem::take(&mut row));
                    used = 0;
                }
                let mut piece = String::new();
                for character in word.chars() {
                    let columns = character.width().unwrap_or(0);
                    if used + columns > width && character != ' ' {
                        row.push_span(Span::styled(std::mem::take(&mut piece), span.style));
                        rows.push(std::mem::take(&mut row));
                        used = 0;
                    }
                    piece.push(character);
                    used += columns;
                }
                match row.spans.last_mut().filter(|last| last.style == span.style) {
                    Some(last) => last.content.to_mut().push_str(&piece),
                    None => row.push_span(Span::styled(piece, span.style)),
                }
            }
        }
        rows.push(row);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, width: u16) -> Vec<String> {
        let rows = wrap(&page(&Text::lines(text.as_bytes())), width);
        rows.iter().map(|row| row.to_string().trim_end().to_owned()).collect()
    }

    #[test]
    fn lines_break_between_words_and_keep_blanks_and_indents() {
        assert_eq!(
            wrapped("one [b]two[/b] three\n\n  four", 7),
            ["one two", "three", "", "  four"]
        );
    }

    #[test]
    fn overlong_word_is_cut_by_columns() {
        assert_eq!(wrapped("a 界界界界", 5), ["a 界", "界界", "界"]);
    }
}
