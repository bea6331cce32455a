//! The `[b]`-style tags in the server's text.
//!
//! Tags are switches: they do not nest, are often left open, and end with the text.

use crate::text::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Emphasis {
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    /// Whether the text names a topic of the server's `help`.
    pub is_help_topic: bool,
    pub colour: Option<[u8; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: Text,
    pub emphasis: Emphasis,
}

impl Span {
    pub fn plain(text: &str) -> Self {
        Self { text: text.into(), emphasis: Emphasis::default() }
    }
}

/// Longer than any real tag; it keeps a line full of `[` from costing quadratic time.
const MAX_TAG_LEN: usize = 40;

/// Brackets that hold no known tag stay as text: the server writes `[DM]` and `[count]` too.
pub fn parse(lines: &[Text]) -> Vec<Vec<Span>> {
    let mut emphasis = Emphasis::default();
    lines.iter().map(|line| parse_line(line, &mut emphasis)).collect()
}

fn parse_line(line: &str, emphasis: &mut Emphasis) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut push = |text: &str, emphasis: Emphasis| {
        if !text.is_empty() {
            spans.push(Span { text: text.into(), emphasis });
        }
    };
    let mut text_start = 0;
    for (open, _) in line.match_indices('[') {
        let inside = &line[open + 1..];
        let close = inside.bytes().take(MAX_TAG_LEN).position(|byte| matches!(byte, b'[' | b']'));
        let Some(close) = close.filter(|&close| inside[close..].starts_with(']')) else {
            continue;
        };
        if let Some(switched) = switch(*emphasis, &inside[..close]) {
            push(&line[text_start..open], *emphasis);
            *emphasis = switched;
            text_start = open + close + 2;
        }
    }
    push(&line[text_start..], *emphasis);
    spans
}

fn switch(mut emphasis: Emphasis, tag: &str) -> Option<Emphasis> {
    let (name, on) = tag.strip_prefix('/').map_or((tag, true), |name| (name, false));
    match name {
        "b" => emphasis.bold = on,
        "i" => emphasis.italic = on,
        "ul" => emphasis.underline = on,
        "help" => emphasis.is_help_topic = on,
        "color" => emphasis.colour = None,
        // A terminal has one font.
        "fixed" | "arcane" | "hand" | "strange" | "print" => {}
        _ => emphasis.colour = colour(name.strip_prefix("color=")?),
    }
    Some(emphasis)
}

/// An X11 colour. CSS shares nearly all of its names.
fn colour(name: &str) -> Option<[u8; 3]> {
    let css = name.replace("rgb:", "#").replace([' ', '/'], "");
    let [red, green, blue, _] = csscolorparser::parse(&css).ok()?.to_rgba8();
    Some([red, green, blue])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(text: &str) -> Vec<(String, Emphasis)> {
        let spans = parse(&Text::lines(text.as_bytes())).concat();
        spans.into_iter().map(|span| (span.text.to_string(), span.emphasis)).collect()
    }

    #[test]
    fn open_tag_carries_over_to_the_next_line() {
        let plain = Emphasis::default();
        let bold = Emphasis { bold: true, ..plain };
        let expected = [("a", plain), ("b", bold), ("c", bold), ("d", plain)];
        assert_eq!(
            spans("a[b]b\nc[/b][fixed]d"),
            expected.map(|(text, style)| (text.into(), style))
        );
    }

    #[test]
    fn colours_are_read_in_each_spelling() {
        for name in ["Dark Orange", "#ff8c00", "rgb:ff/8c/00"] {
            assert_eq!(
                spans(&format!("[color={name}]x"))[0].1.colour,
                Some([255, 140, 0]),
                "{name}"
            );
        }
    }

    #[test]
    fn brackets_that_are_not_tags_stay() {
        let text: String = spans("[[b]é[count] [").into_iter().map(|span| span.0).collect();
        assert_eq!(text, "[é[count] [");
    }
}
